"""COLLADA files, the usual visual meshes of ROS. As there, the file's unit counts and its up axis does not."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote

import numpy as np

from ambf_sim.geometry import cache, workers
from ambf_sim.poses import Array, moved, transform

__all__ = ["Patch", "read_collada"]


class Patch(NamedTuple):
    """Triangles of one material. `uv` is by corner, and empty without a texture."""

    triangles: Array
    uv: Array
    color: Array
    texture: str


def read_collada(path: Path) -> list[Patch]:
    """Raises `JobError`. The reader is native code, so it runs in a process of its own."""
    arrays = workers.run_one(f"{__name__}:import_patches", {"path": np.array(os.path.abspath(path))})
    return [
        Patch(arrays[f"triangles{n}"], arrays[f"uv{n}"], arrays[f"color{n}"], str(arrays[f"texture{n}"]))
        for n in range(len(arrays) // len(Patch._fields))
    ]


def _patches(scene: Any, node: Any, to_file: Array) -> Iterator[Patch]:
    import assimp_py

    for mesh in (scene.meshes[index] for index in node.mesh_indices):
        if mesh.num_indices != 3 * mesh.num_faces:  # lines or points
            continue
        faces = np.reshape(mesh.indices, (-1, 3))[:, :: -1 if np.linalg.det(to_file) < 0 else 1]
        material = scene.materials[mesh.material_index]
        textures = material.get("TEXTURES", {}).get(assimp_py.TextureType_DIFFUSE, ()) if mesh.texcoords else ()
        yield Patch(
            moved(to_file, np.reshape(mesh.vertices, (-1, 3)))[faces],
            np.reshape(mesh.texcoords[0], (mesh.num_vertices, -1))[faces, :2] if textures else np.zeros(0),
            np.array(material.get("COLOR_DIFFUSE", (1.0, 1.0, 1.0))[:3]),
            unquote(textures[0]) if textures else "",
        )
    for child in node.children:
        yield from _patches(scene, child, to_file @ np.array(child.transformation))


def import_patches(job: cache.Arrays) -> cache.Arrays:
    import assimp_py

    scene: Any = assimp_py.import_file(str(job["path"]), assimp_py.Process_Triangulate | assimp_py.Process_SortByPType)
    unit = np.cbrt(np.linalg.det(scene.root_node.transformation))
    patches = _patches(scene, scene.root_node, transform(np.eye(3) * unit))
    return {f"{key}{n}": np.array(value) for n, patch in enumerate(patches) for key, value in patch._asdict().items()}
