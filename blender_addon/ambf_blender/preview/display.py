"""Showing the motion without touching a transform or a mesh of the user's.

A body follows a stand-in through a constraint. A soft body turns to wire, and its stand-in is the moving surface.
Stand-ins are marked, so they can be cleared away after an undo or a crash too.
"""

from __future__ import annotations

from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from ambf_sim.poses import Pose

from .. import frames
from ..keys import get, read
from ..mesh_import import new_mesh
from ..storage import Object, keys_of

_STANDS_FOR, _WAS = "ambf stands for", "ambf was"


def stand_ins() -> dict[Object, Object]:
    return {each[_STANDS_FOR]: each for each in bpy.data.objects if each.get(_STANDS_FOR)}


def _new_stand_in(part: Object, data: Any = None) -> Object:
    stand_in = bpy.data.objects.new(f"{part.name} (preview)", data)
    stand_in[_STANDS_FOR], stand_in.hide_select = part, True
    return stand_in


def show_pose(part: Object, stand_in: Object | None, position: Any, quaternion: Any) -> None:
    if not stand_in:
        stand_in = _new_stand_in(part)
        constraint = part.constraints.get(frames.PREVIEW_CONSTRAINT) or part.constraints.new("COPY_TRANSFORMS")
        constraint.name, constraint.target = frames.PREVIEW_CONSTRAINT, stand_in
        stand_in["stretch"] = frames.stretch_of(part).ravel().tolist()
    stand_in.matrix_basis = Matrix(Pose(position, quaternion).matrix @ np.reshape(stand_in["stretch"], (4, 4)))


def _thread_curve(part: Object, count: int) -> Any:
    curve = bpy.data.curves.new(part.name, "CURVE")
    curve.dimensions, curve.bevel_depth = "3D", read(keys_of(part), "thread.radius", lambda value: value.number(), 0.0)
    curve.splines.new("POLY").points.add(count - 1)
    return curve


def show_surface(part: Object, stand_in: Object | None, points: Any, triangles: Any) -> None:
    count, is_thread = len(points), get(keys_of(part), "thread") is not None
    if stand_in and list(stand_in["size"]) != [count, len(triangles)]:  # it has been cut
        _remove(stand_in)
        stand_in = None
    if not stand_in:
        line = () if triangles else np.arange(count - 1)[:, None] + (0, 1)
        data = _thread_curve(part, count) if is_thread else new_mesh(part.name, points, line, triangles)
        data.materials.append(part.active_material)
        stand_in = _new_stand_in(part, data)
        stand_in["size"] = count, len(triangles)
        part.users_collection[0].objects.link(stand_in)
        if _WAS not in part:  # on the part itself, so that a duplicate has it too
            part[_WAS] = {"display_type": part.display_type, "hide_render": part.hide_render}
        part.display_type, part.hide_render = "WIRE", True
    if stand_in.type == "CURVE":
        stand_in.data.splines[0].points.foreach_set("co", np.column_stack((points, np.ones(count))).ravel())
    else:
        stand_in.data.vertices.foreach_set("co", np.ravel(points))
        stand_in.data.update()
    stand_in.data.update_tag()


def _remove(stand_in: Object) -> None:
    bpy.data.batch_remove([each for each in (stand_in, stand_in.data) if each])


def clear() -> None:
    for each in list(bpy.data.objects):
        if _STANDS_FOR in each:
            _remove(each)
            continue
        if constraint := each.constraints.get(frames.PREVIEW_CONSTRAINT):
            each.constraints.remove(constraint)
        if was := each.get(_WAS):
            each.display_type, each.hide_render = was["display_type"], bool(was["hide_render"])
            del each[_WAS]


def put_away() -> None:
    """The preview's next frame brings it back."""
    clear()
    if bpy.context.view_layer:  # there is none while Blender quits
        bpy.context.view_layer.update()
