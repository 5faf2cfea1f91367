"""glTF files. Their +y is up, so they are turned a quarter about x, as RViz and Blender turn them."""

from __future__ import annotations

import io
import json
import re
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np

from ambf_sim.description.paths import named_file

__all__ = ["GLTF_SUFFIXES", "files_named_by_gltf", "read_gltf"]

GLTF_SUFFIXES = (".glb", ".gltf")

_Y_UP_TO_Z_UP = np.array(((1.0, 0, 0, 0), (0, 0, -1, 0), (0, 1, 0, 0), (0, 0, 0, 1)))
_COMPRESSION = re.compile(r"draco|meshopt")


def _header(data: bytes) -> Any:
    return json.loads(data[20 : 20 + int.from_bytes(data[12:16], "little")] if data.startswith(b"glTF") else data)


def files_named_by_gltf(path: Path, data: bytes) -> dict[str, Path]:
    """The buffers and textures that lie outside it and are found, by their address. A damaged file names none."""
    try:
        header = _header(data)
        addresses = [each.get("uri", "data:") for kind in ("buffers", "images") for each in header.get(kind, ())]
        outside = [address for address in addresses if not address.startswith("data:")]
    except (ValueError, TypeError, AttributeError, RecursionError):
        return {}
    return {address: found for address in outside if (found := named_file(unquote(address), path.parent))}


def read_gltf(path: Path, data: bytes, *, has_materials: bool) -> list[Any]:
    """trimesh's meshes, without lines and points. A damaged file raises whatever it happens to trip."""
    import trimesh

    header, found = _header(data), files_named_by_gltf(path, data)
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
