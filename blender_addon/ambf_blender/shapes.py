"""Primitive shapes. A collision shape or an anchor is a wire object on its owner, which is moved like any other."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from typing import Any

import bmesh
import bpy
import numpy as np

from ambf_sim.description.adf.fields import Value
from ambf_sim.description.specs.joints import align
from ambf_sim.description.specs.shapes import Primitive, read_appearance, read_primitive
from ambf_sim.description.specs.soft_bodies import read_soft_body
from ambf_sim.geometry.primitives import hull_points
from ambf_sim.poses import IDENTITY, Array, Pose, Z, moved, transform

from . import frames
from .joints import scale_of
from .keys import NO_FOLDERS, Keys, block_of, drop, get, put, read
from .mesh_export import column, fingerprint
from .storage import Object, keys_of, kind_of, note, notes_of, pieces_of, store

_PLANE_REACH = 2.0  # m: as much of it as is drawn
_FIT = 1e-5  # of the largest coordinate: what several transforms in single precision may lose
_SINGLE = {"shape": "collision shape", "geometry": "collision geometry", "offset": "collision offset"}
_SQUARE = np.array(((-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)))


def _add_shape(whole: Any, shape: Primitive) -> None:
    if shape.kind == "plane":
        frame = shape.offset.matrix @ transform(align(Z, shape.normal), np.multiply(shape.normal, shape.distance))
        corners = moved(frame, _SQUARE * _PLANE_REACH)
    elif shape.kind == "box" and not shape.size[2]:
        corners = moved(shape.offset.matrix, _SQUARE * shape.size / 2)
    else:
        points = hull_points(shape)
        middle, size = points.mean(axis=0), np.ptp(points, axis=0).max() or 1.0
        vertices = [whole.verts.new(point) for point in (points - middle) / size]  # the hull has absolute tolerances
        bmesh.ops.convex_hull(whole, input=vertices)
        for vertex, point in zip(vertices, points, strict=True):
            vertex.co = point
        return
    whole.faces.new([whole.verts.new(corner) for corner in corners])


def _fill(mesh: Any, shapes: Sequence[Primitive], path: Sequence[Sequence[float]] = ()) -> None:
    whole = bmesh.new()
    for shape in shapes:
        _add_shape(whole, shape)
    whole.normal_update()
    bmesh.ops.join_triangles(whole, faces=whole.faces, angle_face_threshold=1e-3, angle_shape_threshold=np.pi)
    for ends in itertools.pairwise([whole.verts.new(point) for point in path]):
        whole.edges.new(ends)
    whole.to_mesh(mesh)
    whole.free()
    mesh.shade_smooth()
    mesh.set_sharp_from_angle(angle=0.6)


def _points_of(mesh: Any) -> Array:
    """A flat shape gets one more, off its plane, so that they fix a whole matrix."""
    points: Array = column(mesh.vertices, "co", 3).astype(float)
    if len(points) != len(_SQUARE):
        return points
    normal = np.cross(points[1] - points[0], points[3] - points[0])
    return np.vstack((points, points.mean(axis=0) + normal / (np.sqrt(np.linalg.norm(normal)) or 1.0)))


def lift_transform(piece: Object) -> bool:
    """Object > Apply and Set Origin move a shape's transform into its mesh. This moves it back to the object.

    Returns whether the mesh is still the shape that its keys describe.
    """
    if piece.type != "MESH":
        return False
    if piece.data.is_editmode:
        piece.update_from_editmode()
    if fingerprint(piece.data) == notes_of(piece).get("fingerprint"):
        return True
    keys = notes_of(piece).get("drawn") or keys_of(piece)
    drop(keys, "offset")
    shape = read_primitive(block_of(keys, piece.name))
    scratch = bpy.data.meshes.new("AMBF scratch")
    _fill(scratch, (shape,))
    drawn, now = _points_of(scratch), _points_of(piece.data)
    bpy.data.meshes.remove(scratch)
    if len(now) != len(drawn) or piece.data.is_editmode or not np.isfinite(now).all():
        return False
    matrix = np.eye(4)
    matrix[:3] = np.linalg.lstsq(np.column_stack((drawn, np.ones(len(drawn)))), now, rcond=None)[0].T
    basis = np.array(piece.matrix_basis) @ matrix
    if np.abs(moved(matrix, drawn) - now).max() > _FIT * np.abs(now).max() or np.linalg.matrix_rank(basis) < 4:
        return False
    frames.set_basis(piece, basis)
    _draw(piece, (shape,))
    return True


def _draw(part: Object, shapes: Sequence[Primitive], path: Sequence[Sequence[float]] = ()) -> None:
    if part.data.users > 1:
        part.data = part.data.copy()
    _fill(part.data, shapes, path)
    note(part, fingerprint=fingerprint(part.data))


def draw_from_keys(part: Object) -> None:
    """Gives it the mesh that its keys describe, unless it has one from a file or from the user."""
    if part.data.is_editmode:
        return
    keys = keys_of(part)
    if kind_of(part) in ("shape", "anchor"):
        drop(keys, "offset")
        shape = read_primitive(block_of(keys, part.name))
        if part.data.vertices:
            lift_transform(part)
        _draw(part, (shape,))
        note(part, drawn=keys)
    elif notes_of(part).get("is_drawn_from_keys") and notes_of(part)["fingerprint"] == fingerprint(part.data):
        drop(keys, "mesh", "collision mesh")
        block = block_of(keys, part.name)
        geometry = read_appearance(block, NO_FOLDERS).geometry
        matter = read_soft_body(block, NO_FOLDERS).matter if kind_of(part) == "soft_body" else None
        _draw(part, geometry if isinstance(geometry, tuple) else (), matter.path if matter else ())


def add_piece(owner: Object, kind: str, keys: Keys, mesh: Any = None, **notes: Any) -> Object:
    name = f"{owner.name} {kind.replace('_', ' ')}"
    piece = bpy.data.objects.new(name, mesh or bpy.data.meshes.new(name))
    store(piece, kind, keys, **notes)
    owner.users_collection[0].objects.link(piece)
    piece.parent, piece.display_type, piece.hide_render = owner, "WIRE", True
    if not mesh:
        draw_from_keys(piece)
    return piece


def _usual_scale(piece: Object) -> float:
    return scale_of(piece.parent) if kind_of(piece) == "shape" else 1.0


def add_shape(owner: Object, kind: str, keys: Keys, offset: Array, order: int) -> Object:
    piece = add_piece(owner, kind, keys, order=order)
    frames.place(piece, owner, offset)
    piece.scale = (_usual_scale(piece),) * 3
    return piece


def offset_of(keys: Keys) -> Array:
    return read(keys, "offset", Value.pose, Pose()).matrix


def _is_plane(keys: Keys) -> bool:
    return read(keys, "shape", Value.text, "").lower() == "plane"


def _single_offset(owner: Object, owner_keys: Keys, keys: Keys) -> Array:
    if _is_plane(keys):
        return IDENTITY
    has_mass = kind_of(owner) == "body" and get(owner_keys, "mass") is not None
    usual = read(owner_keys, "inertial offset", Value.pose, Pose()) if has_mass else Pose()
    return read(keys, "offset", Value.pose, usual).matrix


def add_collision_shapes(owner: Object, keys: Keys) -> list[Object]:
    if get(keys, "collision shape"):
        single = {own: get(keys, key) for own, key in _SINGLE.items() if get(keys, key) is not None}
        return [add_shape(owner, "shape", single, _single_offset(owner, keys, single), 0)]
    parts = get(keys, "compound collision shape") or ()
    return [add_shape(owner, "shape", part, offset_of(part), order) for order, part in enumerate(parts)]


def shape_keys(piece: Object) -> Keys:
    """With the scale of the object worked into its sizes. Round shapes stay round."""
    keys, factors = keys_of(piece), np.linalg.norm(frames.stretch_of(piece)[:3, :3], axis=0) / _usual_scale(piece)
    shape = read_primitive(block_of(keys, piece.name))
    across = factors if shape.kind == "sphere" else np.delete(factors, shape.axis)
    sizes = dict(zip("xyz", zip(shape.size, factors, strict=True), strict=True))
    sizes |= {"radius": (shape.radius, across.max()), "height": (shape.height, factors[shape.axis])}
    for key, (size, factor) in sizes.items():
        if size and abs(factor - 1) > 1e-5:
            put(keys, f"geometry.{key}", frames.rounded(size * factor))
    return keys


def write_collision_shapes(owner: Object, keys: Keys) -> bool:
    """Returns whether it has any."""
    pieces = pieces_of(owner, "shape")
    parts, was_single = list(map(shape_keys, pieces)), bool(get(keys, "collision shape"))
    was_compound = not was_single and bool(get(keys, "compound collision shape"))
    is_single = len(parts) == 1 and not was_compound
    if is_single and (not _is_plane(parts[0]) or frames.is_same_pose(pieces[0], owner, IDENTITY)):
        frames.update_pose(parts[0], "offset", pieces[0], owner, _single_offset(owner, keys, parts[0]))
        for own, key in _SINGLE.items():
            drop(keys, key) if get(parts[0], own) is None else put(keys, key, get(parts[0], own))
        return True
    for piece, part in zip(pieces, parts, strict=True):
        frames.update_pose(part, "offset", piece, owner, offset_of(part))
    if was_single or was_compound:
        drop(keys, *_SINGLE.values() if was_single else (), *() if parts else ["compound collision shape"])
    if parts:
        put(keys, "compound collision shape", parts)
    return bool(parts)
