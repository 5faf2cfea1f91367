"""Mesh files as Blender meshes, with the simulator's axes, and with vertices numbered as a soft body's nodes are."""

from __future__ import annotations

import struct
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import bmesh
import bpy
import numpy as np

from ambf_sim.errors import AmbfError

_3DS_CONTAINERS = (0x4D4D, 0x3D3D, 0x4100)
_3DS_OBJECT, _3DS_VERTICES, _3DS_FACES = 0x4000, 0x4110, 0x4120


def new_mesh(name: str, points: Any = (), edges: Any = (), faces: Any = ()) -> Any:
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata(*(np.asarray(each).tolist() for each in (points, edges, faces)))
    return mesh


def _3ds_triangles(data: bytes) -> Iterator[Any]:
    start, vertices = 0, np.zeros((0, 3))
    while start < len(data):
        tag, length = struct.unpack_from("<HI", data, start)
        if tag in (_3DS_VERTICES, _3DS_FACES):
            count = struct.unpack_from("<H", data, start + 6)[0]
            if tag == _3DS_VERTICES:
                vertices = np.frombuffer(data, "<f4", 3 * count, start + 8).reshape(-1, 3)
            else:
                yield vertices[np.frombuffer(data, "<u2", 4 * count, start + 8).reshape(-1, 4)[:, :3]]
        if tag == _3DS_OBJECT:
            start = data.index(b"\0", start + 6) + 1
        else:
            start += 6 if tag in _3DS_CONTAINERS else max(length, 6)


def _read_3ds(path: Path) -> Any:
    """Blender has no importer for these."""
    try:
        corners = np.concatenate(list(_3ds_triangles(path.read_bytes()))).reshape(-1, 3)
    except (struct.error, ValueError, IndexError, OSError):
        raise AmbfError("it is not a readable 3DS file") from None
    numbers: dict[tuple[float, ...], int] = {}
    faces = [numbers.setdefault(tuple(corner), len(numbers)) for corner in corners.tolist()]
    mesh = new_mesh(path.stem, list(numbers), faces=np.reshape(faces, (-1, 3)))
    mesh.validate()
    return mesh


def _run_importer(path: Path) -> None:
    extension, options = path.suffix.lower(), {"filepath": str(path), "forward_axis": "Y", "up_axis": "Z"}
    if extension == ".obj":
        bpy.ops.wm.obj_import(**options, use_split_objects=False)
    elif extension == ".stl":
        bpy.ops.wm.stl_import(**options)
    elif extension == ".ply":
        bpy.ops.wm.ply_import(**options)
    elif extension in (".glb", ".gltf"):
        bpy.ops.import_scene.gltf(filepath=str(path))
    else:
        raise AmbfError("the add-on shows only STL, OBJ, 3DS, PLY and glTF")


def _joined(objects: list[Any]) -> Any:
    if len(objects) == 1 and not objects[0].parent:
        objects[0].data.transform(objects[0].matrix_basis)
        return objects[0].data
    bpy.context.view_layer.update()
    mesh, whole = new_mesh("joined"), bmesh.new()
    for each in objects:
        piece, first = each.data.copy(), len(whole.faces)
        piece.transform(each.matrix_world)
        whole.from_mesh(piece)
        for face in list(whole.faces)[first:]:
            face.material_index += len(mesh.materials)
        for material in piece.materials or [None]:
            mesh.materials.append(material)
        bpy.data.meshes.remove(piece)
    whole.to_mesh(mesh)
    whole.free()
    return mesh


def read_mesh(path: Path) -> Any:
    if path.suffix.lower() == ".3ds":
        return _read_3ds(path)
    before = set(bpy.data.objects)
    try:
        _run_importer(path)
        if not (found := [each for each in bpy.data.objects if each not in before and each.type == "MESH"]):
            raise AmbfError("Blender finds no mesh in it")
        return _joined(found)
    except RuntimeError as error:
        raise AmbfError(str(error).strip().rstrip(".")) from None
    finally:
        for each in set(bpy.data.objects) - before:
            bpy.data.objects.remove(each)
