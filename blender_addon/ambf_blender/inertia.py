"""An imported body's centre of mass and inertia follow its mesh when that is scaled, turned or given a new origin."""

from __future__ import annotations

import numpy as np

from ambf_sim.description.adf import writing
from ambf_sim.description.adf.fields import Value
from ambf_sim.poses import IDENTITY, Array, Pose, transform

from . import frames
from .keys import Keys, get, put, read
from .mesh_export import column, final_mesh
from .storage import Object, note, notes_of

_KEYS = ("inertia", "inertial offset")
_ENTRIES = {"ix": (0, 0), "iy": (1, 1), "iz": (2, 2), "ixy": (0, 1), "ixz": (0, 2), "iyz": (1, 2)}
_SUMS = 12
_NOISE = 1e-5  # relative


def _sketch(part: Object) -> Array:
    """Randomly weighted sums of its vertices (x, y, z, 1). An affine map of the mesh maps these in the same way."""
    with final_mesh(part) as mesh:
        points = np.column_stack((column(mesh.vertices, "co", 3), np.ones(len(mesh.vertices))))
    weights = np.random.RandomState(0).standard_normal((_SUMS, len(points)))  # numpy keeps this stream for ever
    sums: Array = weights @ points @ frames.stretch_of(part).T
    return sums


def remember(body: Object, keys: Keys) -> None:
    if given := {key: get(keys, key) for key in _KEYS if get(keys, key) is not None}:
        note(body, inertial_keys=given, sketch=_sketch(body).tolist())


def _affine_change(body: Object) -> Array | None:
    """Since the import. None after any other edit, or for a flat mesh."""
    before, now = np.array(notes_of(body)["sketch"]), _sketch(body)
    fitted, _, rank, _ = np.linalg.lstsq(before, now, _NOISE)
    is_affine = rank == 4 and np.abs(before @ fitted - now).max() <= _NOISE * np.abs(now[:, :3]).max()
    return fitted.T if is_affine else None


def _tensor(keys: Keys) -> Array:
    tensor = np.zeros((3, 3))
    for name, place in _ENTRIES.items():
        tensor[place] = tensor[place[::-1]] = read(keys, f"inertia.{name}", Value.number, 0.0)
    return tensor


def _mapped(tensor: Array, linear: Array) -> Array:
    """For the same mass. It is the second moments that a linear map acts on."""
    spread = linear @ (np.trace(tensor) / 2 * np.eye(3) - tensor) @ linear.T
    mapped: Array = np.trace(spread) * np.eye(3) - spread
    return mapped


def follow_mesh(body: Object, keys: Keys) -> list[str]:
    """Updates those of the keys that the user has left as imported. Returns the ones that cannot follow."""
    notes = notes_of(body)
    if "sketch" not in notes:  # saved without one, or made in Blender
        return [key for key in _KEYS if get(keys, key) is not None and "fingerprint" in notes]
    stale = [key for key, value in notes["inertial_keys"].items() if get(keys, key) == value]
    if not stale or np.array_equal(notes["sketch"], _sketch(body)):
        return []
    if (change := _affine_change(body)) is None:
        return stale
    if np.abs(change - IDENTITY).max() < _NOISE:
        return []
    before = read(notes["inertial_keys"], "inertial offset", Value.pose, Pose()).matrix
    after = read(keys, "inertial offset", Value.pose, Pose()).matrix
    if "inertial offset" in stale:
        left, _, right = np.linalg.svd(change[:3, :3] @ before[:3, :3])
        axes = left @ right
        after = transform(axes * (np.sign(np.linalg.det(axes)), 1, 1), (change @ before)[:3, 3])
        put(keys, "inertial offset", writing.pose(after.round(7)))
    if "inertia" in stale:
        old = _tensor(keys)
        new = _mapped(old, after[:3, :3].T @ change[:3, :3] @ before[:3, :3])
        new[np.abs(new) < _NOISE * np.abs(new).max()] = 0
        # A moment of zero locks its axis, and no real body's moments turn negative.
        if np.linalg.eigvalsh(new)[0] < 0 or not np.array_equal(new.diagonal() == 0, old.diagonal() == 0):
            return ["inertia"]
        kept = {name: place for name, place in _ENTRIES.items() if new[place] or place[0] == place[1]}
        put(keys, "inertia", {name: frames.rounded(new[place]) for name, place in kept.items()})
    return []
