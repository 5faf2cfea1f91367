"""COLLADA files, the usual visual meshes of ROS. As there, the file's unit counts and its up axis does not."""

from __future__ import annotations

import itertools
import os
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote
from xml.etree import ElementTree

import numpy as np

from ambf_sim.description.text import text_of
from ambf_sim.geometry import cache, workers
from ambf_sim.poses import Array, moved, transform

__all__ = ["Patch", "read_collada"]

_COMMENT = re.compile(rb"<!--.*?-->", re.DOTALL)
_LINES = re.compile(rb"<(lines|linestrips)\b(?:[^>]*/>|.*?</\1\s*>)", re.DOTALL)
_POLYGONS = re.compile(rb"<(polylist|polygons)\b(?:[^>]*/>|.*?</\1\s*>)", re.DOTALL)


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


def _without_short_polygons(match: re.Match[bytes]) -> bytes:
    """Some exporters write a loose edge or point as a polygon of two corners, or of one."""
    element = ElementTree.fromstring(text_of(match[0]))
    stride = 1 + max((int(each.get("offset", 0)) for each in element.iter("input")), default=0)
    lists, counts = element.findall("p"), element.find("vcount")
    polygons = [(each.text or "").split() for each in lists]
    if counts is not None and polygons:
        ends = list(itertools.accumulate((stride * int(count) for count in (counts.text or "").split()), initial=0))
        polygons = [polygons[0][start:end] for start, end in itertools.pairwise(ends)]
    kept = [polygon for polygon in polygons if len(polygon) >= 3 * stride]
    if len(kept) == len(polygons):
        return match[0]
    result = ElementTree.Element("polylist", element.attrib, count=str(len(kept)))
    result.extend(element.iter("input"))
    ElementTree.SubElement(result, "vcount").text = " ".join(str(len(polygon) // stride) for polygon in kept)
    ElementTree.SubElement(result, "p").text = " ".join(map(" ".join, kept))
    return bytes(ElementTree.tostring(result)) if kept else b""


def _imported(path: Path) -> Any:
    """assimp_py refuses a whole file for one loose line, and cannot be told to drop them."""
    import assimp_py

    steps, whole = assimp_py.Process_Triangulate | assimp_py.Process_SortByPType, _COMMENT.sub(b"", path.read_bytes())
    faces = _POLYGONS.sub(_without_short_polygons, _LINES.sub(b"", whole))
    if faces == whole:
        return assimp_py.import_file(str(path), steps)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "faces.dae").write_bytes(faces)
        return assimp_py.import_file(os.path.join(folder, "faces.dae"), steps)


def _patches(scene: Any, node: Any, to_file: Array) -> Iterator[Patch]:
    import assimp_py

    for mesh in (scene.meshes[index] for index in node.mesh_indices):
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
    scene = _imported(Path(str(job["path"])))
    unit = np.cbrt(np.linalg.det(scene.root_node.transformation))
    patches = _patches(scene, scene.root_node, transform(np.eye(3) * unit))
    return {f"{key}{n}": np.array(value) for n, patch in enumerate(patches) for key, value in patch._asdict().items()}
