"""Objects' frames in ADF's terms. Blender has single precision, so a pose that still fits its keys keeps them."""

from __future__ import annotations

import numpy as np
from mathutils import Matrix

from ambf_sim.description.adf.fields import Value
from ambf_sim.description.adf.writing import xyz
from ambf_sim.errors import AmbfError, quote
from ambf_sim.poses import IDENTITY, Array, Numbers, invert, rpy_of, transform

from .keys import Keys, get, put, read
from .storage import Object, keys_of, kind_of

PREVIEW_CONSTRAINT = "AMBF preview"

_NOISE = 4e-7  # a few steps of single precision, relative to a number's size
_TURN_NOISE = 3e-6
# Blender's axes in the ADF frame. Its cameras and lights point along -z; ADF's along -x and +x.
_AXES = {
    "camera": transform(np.array(((0, 0, 1), (1, 0, 0), (0, 1, 0)))),
    "light": transform(np.array(((0, 0, -1), (-1, 0, 0), (0, 1, 0)))),
}


def _axes(part: Object | None) -> Array:
    return _AXES.get(kind_of(part), IDENTITY)


def world_matrix(part: Object) -> Array:
    """Unlike `matrix_world`, it is right for hidden objects too, and ignores the preview."""
    is_constrained = any(each.name != PREVIEW_CONSTRAINT for each in part.constraints)
    if is_constrained or (part.parent and part.parent_type != "OBJECT"):
        return np.array(part.matrix_world)
    own = np.array(part.matrix_basis)
    return world_matrix(part.parent) @ np.array(part.matrix_parent_inverse) @ own if part.parent else own


def _rigid(part: Object) -> Array:
    matrix = world_matrix(part)
    if not np.isfinite(matrix).all() or not (volume := np.linalg.det(matrix[:3, :3])):
        raise AmbfError(f"{quote(part.name)} has a scale of 0, or no finite place. Correct its transform.")
    linear = matrix[:3, :3].copy()
    if volume < 0:  # a mirror must leave the axis that means something as it is drawn: z, or a cone's own
        linear[:, int(read(keys_of(part), "geometry.axis", Value.text, "").lower() == "x")] *= -1
    left, _, right = np.linalg.svd(linear)
    return transform(left @ right, matrix[:3, 3])


def require_sound(*parts: Object | None) -> None:
    for part in filter(None, parts):
        _rigid(part)


def frame_of(part: Object | None) -> Array:
    """In the world, without scale. None is the world."""
    return _rigid(part) @ invert(_axes(part)) if part else IDENTITY


def stretch_of(part: Object) -> Array:
    """What its matrix does besides placing it."""
    return invert(_rigid(part)) @ world_matrix(part)


def is_identity(matrix: Array) -> bool:
    return bool(np.abs(matrix - IDENTITY).max() < _TURN_NOISE)


def place(part: Object, parent: Object | None, frame_in_parent: Array) -> None:
    local = invert(_axes(parent)) @ frame_in_parent @ _axes(part)
    part.parent, part.matrix_parent_inverse, part.rotation_mode = parent, Matrix(), "XYZ"
    # Blender's own conversion from a matrix loses half the digits near a pitch of 90 degrees.
    part.location, part.rotation_euler = local[:3, 3], rpy_of(local[:3, :3])


def set_basis(part: Object, matrix: Array) -> None:
    """What a location, a rotation and a scale cannot hold goes into the parent inverse."""
    scale = np.linalg.norm(matrix[:3, :3], axis=0) * (np.sign(np.linalg.det(matrix)), 1, 1)
    left, _, right = np.linalg.svd(matrix[:3, :3] / scale)
    part.rotation_mode = "XYZ"
    part.location, part.rotation_euler, part.scale = matrix[:3, 3], rpy_of(left @ right), scale
    rest = matrix @ np.linalg.inv(np.array(part.matrix_basis))
    part.matrix_parent_inverse = Matrix(np.array(part.matrix_parent_inverse) @ rest)


def attach(part: Object, parent: Object | None) -> None:
    """It stays where it is."""
    ancestor = parent
    while ancestor:
        if ancestor == part:
            raise AmbfError(
                f"{quote(parent.name if parent else '')} cannot carry {quote(part.name)}, which carries it."
            )
        ancestor = ancestor.parent
    require_sound(part, parent)
    above = world_matrix(part) @ np.linalg.inv(np.array(part.matrix_basis))
    part.parent, part.parent_type = parent, "OBJECT"
    part.matrix_parent_inverse = Matrix(np.linalg.inv(world_matrix(parent)) @ above if parent else IDENTITY)
    if not parent and not is_identity(above):
        part.matrix_basis = Matrix(above @ np.array(part.matrix_basis))


def slack_of(*frames: Array) -> float:
    """How far a position that is worked out from these frames may be off, in m."""
    return _NOISE * max(1e-3, *(float(np.linalg.norm(frame[:3, 3])) for frame in frames))


def is_turned(now: Array, before: Array) -> bool:
    return bool(np.abs(now[:3, :3] - before[:3, :3]).max() > _TURN_NOISE)


def rounded(value: float) -> float:
    """To the digits that Blender has."""
    return float(f"{value:.7g}")


def update_point(keys: Keys, path: str, now: Numbers, before: Numbers, slack: float) -> None:
    """Only the coordinates that have changed are written."""
    has_moved = np.abs(np.subtract(now, before)) > slack
    decimals = int(np.ceil(-np.log10(slack)))
    for axis, value, is_new in zip("xyz", now, has_moved, strict=True):
        if is_new or (has_moved.any() and get(keys, f"{path}.{axis}") is None):
            put(keys, f"{path}.{axis}", round(float(value), decimals) if abs(value) > slack else 0)


def unit_keys(direction: Numbers) -> dict[str, float]:
    return xyz(np.round(direction, 6))


def _angles(frame: Array) -> dict[str, float]:
    rotation = frame[:3, :3].copy()
    if np.hypot(*rotation[:2, 0]) < _NOISE:  # roll and yaw are one turn here, and noise would split it at random
        rotation[:2, 0] = 0
    return {
        key: round(angle, 7) if abs(angle) > _NOISE else 0 for key, angle in zip("rpy", rpy_of(rotation), strict=True)
    }


def update_pose(keys: Keys, path: str, part: Object, parent: Object | None, before: Array) -> None:
    """`before` is the pose in `parent` that the keys give, or imply by their absence."""
    frame, base = frame_of(part), frame_of(parent)
    now, slack = invert(base) @ frame, slack_of(frame, base)
    if is_same_pose(part, parent, before):
        return
    if get(keys, f"{path}.position") is None and get(keys, f"{path}.orientation") is None:
        put(keys, path, {"position": xyz(before[:3, 3]), "orientation": _angles(before)})
    update_point(keys, f"{path}.position", now[:3, 3], before[:3, 3], slack)
    if is_turned(now, before):
        put(keys, f"{path}.orientation", _angles(now))


def is_same_pose(part: Object, parent: Object | None, before: Array) -> bool:
    frame, base = frame_of(part), frame_of(parent)
    now = invert(base) @ frame
    return not is_turned(now, before) and bool(np.abs(now - before)[:3, 3].max() <= slack_of(frame, base))
