"""glTF files. Their +y is up, so they are turned a quarter about x, as RViz and Blender turn them."""

from __future__ import annotations

import io
import re
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np

from ambf_sim.description.side_files import files_named_by_gltf, gltf_header

__all__ = ["read_gltf"]

_Y_UP_TO_Z_UP = np.array(((1.0, 0, 0, 0), (0, 0, -1, 0), (0, 1, 0, 0), (0, 0, 0, 1)))
_COMPRESSION = re.compile(r"draco|meshopt")


def read_gltf(path: Path, data: bytes, *, has_materials: bool) -> list[Any]:
    """trimesh's meshes, without lines and points. A damaged file raises whatever it happens to trip."""
    import trimesh

    header, found = gltf_header(data), files_named_by_gltf(path, data)
    for address in (buffer.get("uri", "data:") for buffer in header.get("buffers", ())):
        if not (address.startswith("data:") or address in found):
            raise ValueError(f"its buffer {unquote(address)!r} is not in {path.parent}")
    resolver = trimesh.resolvers.ZipResolver({address: file.read_bytes() for address, file in found.items()})
    kind = "glb" if data.startswith(b"glTF") else "gltf"
    scene = trimesh.load_scene(io.BytesIO(data), kind, resolver, process=False, skip_materials=not has_materials)
    parts = [part.apply_transform(_Y_UP_TO_Z_UP) for part in scene.dump() if isinstance(part, trimesh.Trimesh)]
    # trimesh leaves what it cannot unpack as zeros.
    if _COMPRESSION.search(str(header.get("extensionsRequired"))) and not all(part.area for part in parts):
        raise ValueError("its triangles are compressed; export it without Draco or meshopt")
    return parts
