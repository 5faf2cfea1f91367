"""Making parts of Blender's own objects, and adding new ones."""

from __future__ import annotations

from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from ambf_sim.description.adf.writing import xyz
from ambf_sim.errors import AmbfError, quote
from ambf_sim.poses import ZERO, Z, moved, transform

from . import frames, models, shapes, tables
from .importing import show_as_marker
from .joints import scale_of
from .keys import Keys, put_all
from .mesh_export import HAS_MESH, column, final_mesh, reduced
from .storage import SOLIDS, Collection, Object, kind_of, leave_edit_mode, pieces_of, store

_MOST_TRIANGLES = 2000
_TYPES = {
    "body": (*HAS_MESH, "EMPTY"),
    "soft_body": HAS_MESH,
    "ghost": (*HAS_MESH, "EMPTY"),
    "camera": ("CAMERA",),
    "light": ("LIGHT",),
}
_STARTERS: dict[str, Keys] = {
    "body": {"mass": 1},
    "joint": {"type": "revolute"},
    "sensor": {"type": "Proximity", "range": 0.1, "array": [{"offset": xyz(ZERO), "direction": xyz(Z)}]},
    "actuator": {"type": "Constraint"},
}


def _keys(values: Keys) -> Keys:
    keys: Keys = {}
    put_all(keys, values)
    return keys


def start_model(context: Any, name: str = "model") -> Collection:
    return models.new_model(context.scene, name, {"namespace": "/ambf/env/"})


def _enrol(part: Object, model: Collection, kind: str, values: Keys) -> None:
    store(part, kind, _keys(values), order=models.next_order(model.all_objects))
    if part not in models.objects_of(model):
        for collection in part.users_collection:
            collection.objects.unlink(part)
        model.objects.link(part)


def _matter_for(part: Object) -> Keys:
    """A line is a thread, a closed surface is tissue, and any other is cloth."""
    with final_mesh(part) as mesh:
        uses = np.bincount(column(mesh.loops, "edge_index", dtype=np.int32)[:, 0])
    kind = "thread" if not len(uses) else "tissue" if (uses == 2).all() else "cloth"
    return {kind: tables.MATTERS[kind]}


def make_parts(context: Any, kind: str) -> None:
    chosen = [each for each in context.selected_objects if each.type in _TYPES[kind] and not kind_of(each)]
    if not chosen:
        raise AmbfError(f"select a {_TYPES[kind][0].lower()} that is not yet part of a model.")
    model = models.current_model(context) or start_model(context)
    for part in sorted(chosen, key=lambda each: str(each.name)):
        _enrol(part, model, kind, _matter_for(part) if kind == "soft_body" else _STARTERS.get(kind, {}))
        part.ambf.most_triangles = _MOST_TRIANGLES
        if kind == "camera":
            part.data.sensor_fit = "HORIZONTAL" if part.data.type == "ORTHO" else "VERTICAL"


def _active(context: Any, kinds: tuple[str, ...], what: str) -> Object:
    if kind_of(context.object) not in kinds:
        raise AmbfError(f"select the {kinds[0].replace('_', ' ')} that gets the {what.replace('_', ' ')}.")
    return context.object


def _add_marker(context: Any, kind: str, parent: Object, name: str) -> Object:
    """At the 3D cursor."""
    if not (model := models.model_of(parent, context.scene)):
        raise AmbfError(f"{quote(parent.name)} is in no model's collection. Move it into one.")
    frames.require_sound(parent)
    part = bpy.data.objects.new(name, None)
    _enrol(part, model, kind, _STARTERS[kind])
    frames.place(part, None, np.array(context.scene.cursor.matrix))
    frames.attach(part, parent)
    show_as_marker(part, parent)
    return part


def _add_joint(context: Any) -> Object:
    parent = context.object
    children = [each for each in context.selected_objects if each != parent and kind_of(each) == "body"]
    if kind_of(parent) != "body" or len(children) != 1:
        raise AmbfError("a joint needs two bodies. Select the child, and then the parent with Shift.")
    joint = _add_marker(context, "joint", parent, f"{parent.name}-{children[0].name}")
    joint.ambf.target = children[0]
    return joint


def _add_box(owner: Object, kind: str) -> Object:
    """Around the owner's mesh."""
    frames.require_sound(owner)
    points = np.zeros((0, 3))
    if owner.type != "EMPTY":
        with final_mesh(owner) as mesh:
            points = moved(frames.stretch_of(owner), column(mesh.vertices, "co", 3))
    low, high = (points.min(axis=0), points.max(axis=0)) if len(points) else (np.full(3, -0.05), np.full(3, 0.05))
    size = np.maximum(high - low, (high - low).max() / 50) / (scale_of(owner) if kind == "shape" else 1)
    keys = _keys({"shape": "box", "geometry": dict(zip("xyz", map(frames.rounded, size), strict=True))})
    piece = shapes.add_shape(owner, kind, keys, transform(position=(low + high) / 2), models.next_order(owner.children))
    piece.matrix_parent_inverse = Matrix(np.linalg.inv(frames.stretch_of(owner)))
    return piece


def _add_collision_mesh(owner: Object) -> Object:
    if owner.type == "EMPTY" or pieces_of(owner, "collision_mesh") or pieces_of(owner, "shape"):
        raise AmbfError(f"{quote(owner.name)} needs a mesh, and no collision mesh or shapes yet. Delete those first.")
    most = owner.ambf.most_triangles or _MOST_TRIANGLES
    with final_mesh(owner) as mesh:
        if len(mesh.loop_triangles) <= most:
            return shapes.add_piece(owner, "collision_mesh", {}, mesh.copy())
        with reduced(mesh, most) as coarse:
            copy = coarse.copy()
    return shapes.add_piece(owner, "collision_mesh", {}, copy)


def add_part(context: Any, kind: str) -> None:
    leave_edit_mode(context)
    if kind == "joint":
        part = _add_joint(context)
    elif kind in ("sensor", "actuator"):
        parent = _active(context, ("body",), kind)
        part = _add_marker(context, kind, parent, f"{parent.name} {kind}")
    elif kind == "collision_mesh":
        part = _add_collision_mesh(_active(context, SOLIDS, kind))
    else:
        part = _add_box(_active(context, ("soft_body",) if kind == "anchor" else SOLIDS, kind), kind)
    context.view_layer.update()
    for each in context.selected_objects:
        each.select_set(False)
    part.select_set(True)
    context.view_layer.objects.active = part
