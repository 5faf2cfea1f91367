"""Blender's meshes as OBJ files, with the vertices in Blender's order, since soft bodies name nodes by it."""

from __future__ import annotations

import hashlib
import re
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ambf_sim.poses import Array, moved

from .materials import Finish
from .storage import Object

Bundle = dict[str, bytes]  # a mesh file, and then the files that it names

HAS_MESH = ("MESH", "CURVE", "SURFACE", "FONT")
_RESERVED_ON_WINDOWS = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.I)


def column(items: Any, name: str, width: int = 1, dtype: Any = np.float32) -> Any:
    values = np.empty(len(items) * width, dtype)
    items.foreach_get(name, values)
    return values.reshape(-1, width)


@contextmanager
def final_mesh(part: Object) -> Iterator[Any]:
    """With its modifiers, and with what edit mode has done so far."""
    if part.type == "MESH" and not (part.modifiers or part.data.shape_keys or part.data.is_editmode):
        yield part.data
        return
    if part.mode == "EDIT":
        part.update_from_editmode()
    with ExitStack() as cleanup:
        if not part.visible_get():  # Blender evaluates nothing that is disabled or excluded
            part = part.copy()
            cleanup.callback(bpy.data.objects.remove, part)
            part.property_unset("ambf")
            part.hide_viewport = False
            bpy.context.scene.collection.objects.link(part)
        graph = bpy.context.evaluated_depsgraph_get()
        evaluated = part.evaluated_get(graph)
        cleanup.callback(evaluated.to_mesh_clear)
        if not (mesh := evaluated.to_mesh(preserve_all_data_layers=True, depsgraph=graph)):  # a curve without points
            mesh = bpy.data.meshes.new("AMBF scratch")
            cleanup.callback(bpy.data.meshes.remove, mesh)
        yield mesh


def fingerprint(mesh: Any) -> str:
    digest = hashlib.sha256(b"%d %d" % (len(mesh.edges), len(mesh.polygons)))
    digest.update(column(mesh.vertices, "co", 3))
    digest.update(column(mesh.loops, "vertex_index", dtype=np.int32))
    digest.update(column(mesh.polygons, "material_index", dtype=np.int32))
    if mesh.uv_layers.active:
        digest.update(column(mesh.uv_layers.active.uv, "vector", 2))
    return digest.hexdigest()


def file_stem(name: str) -> str:
    """Safe as one part of a path, on every system."""
    stem = re.sub(r"[^\w.-]", "_", name, flags=re.ASCII).strip(".") or "mesh"
    return f"_{stem}" if _RESERVED_ON_WINDOWS.fullmatch(stem) else stem


def _rows(template: str, values: Any) -> str:
    return str((template + "\n") * len(values) % tuple(values.ravel().tolist()))


def _png_of(image: Any) -> bytes:
    """Through a copy, since saving would tie the user's image to the file."""
    copy, pixels = bpy.data.images.new("AMBF scratch", *image.size, alpha=True), np.empty(len(image.pixels), np.float32)
    image.pixels.foreach_get(pixels)
    copy.pixels.foreach_set(pixels)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "texture.png")
        copy.save(filepath=str(path))
        bpy.data.images.remove(copy)
        return path.read_bytes()


def _texture(name: str) -> Bundle:
    image = bpy.data.images[name]
    path = Path(bpy.path.abspath(image.filepath, library=image.library))
    if not image.is_dirty and (image.packed_file or path.is_file()):
        data = bytes(image.packed_file.data) if image.packed_file else path.read_bytes()
        return {file_stem(path.name or f"{name}.png"): data}
    return {f"{file_stem(Path(name).stem)}.png": _png_of(image)} if image.size[0] else {}


def _library(stem: str, finishes: list[Finish]) -> Bundle:
    lines = []
    textures: Bundle = {}
    for number, finish in enumerate(finishes):
        r, g, b, a = finish.rgba
        lines += [f"newmtl m{number}", f"Ka {r / 2:g} {g / 2:g} {b / 2:g}", f"Kd {r:g} {g:g} {b:g}", "Ks 0.3 0.3 0.3"]
        lines += [f"Ns {1000 * (1 - finish.roughness) ** 2:g}", f"d {a:g}"]
        for name, data in (_texture(finish.image) if finish.image else {}).items():
            name = name if textures.get(name, data) == data else f"{number}_{name}"
            textures[name] = data
            lines.append(f"map_Kd {name}")
    return {f"{stem}.mtl": "\n".join((*lines, "")).encode()} | textures


def obj_files(mesh: Any, matrix: Array, name: str, finishes: list[Finish]) -> Bundle:
    """Nothing, if it has neither faces nor edges."""
    if not mesh.edges:
        return {}
    stem, linear = file_stem(name), matrix[:3, :3]
    points = moved(matrix, column(mesh.vertices, "co", 3))
    text = f"mtllib {stem}.mtl\n" * bool(finishes) + _rows("v %.8g %.8g %.8g", points.round(10) + 0.0)
    loops = column(mesh.loop_triangles, "loops", 3, np.int32)[:, :: 1 if np.linalg.det(linear) > 0 else -1]
    corners = [column(mesh.loops, "vertex_index", dtype=np.int32)[:, 0]]
    normals = column(mesh.corner_normals, "vector", 3) @ np.linalg.inv(linear)
    normals /= np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), 1e-300)
    uv = [("vt %.6g %.6g", column(layer.uv, "vector", 2)) for layer in [mesh.uv_layers.active] if layer]
    for template, values in (*uv, ("vn %g %g %g", normals.round(4) + 0.0)):
        distinct, numbers = np.unique(values, axis=0, return_inverse=True)
        text += _rows(template, distinct)
        corners.append(numbers.ravel())
    faces, template = np.column_stack(corners)[loops] + 1, "f" + (" %d/%d/%d" if uv else " %d//%d") * 3
    slots = np.minimum(column(mesh.loop_triangles, "material_index", dtype=np.int32)[:, 0], max(len(finishes) - 1, 0))
    for slot in np.unique(slots):
        text += f"usemtl m{slot}\n" * bool(finishes) + _rows(template, faces[slots == slot])
    is_loose = np.ones(len(mesh.edges), bool)
    is_loose[column(mesh.loops, "edge_index", dtype=np.int32)] = False
    text += _rows("l %d %d", column(mesh.edges, "vertices", 2, np.int32)[is_loose] + 1)
    return {f"{stem}.obj": text.encode()} | (_library(stem, finishes) if finishes else {})


@contextmanager
def reduced(mesh: Any, most_triangles: int) -> Iterator[Any]:
    scratch = bpy.data.objects.new("AMBF scratch", mesh.copy())
    bpy.context.scene.collection.objects.link(scratch)
    try:
        scratch.modifiers.new("weld", "WELD").merge_threshold = 1e-7  # or seams would open
        scratch.modifiers.new("reduce", "DECIMATE").ratio = most_triangles / len(mesh.loop_triangles)
        with final_mesh(scratch) as result:
            yield result
    finally:
        bpy.data.batch_remove((scratch, scratch.data))
