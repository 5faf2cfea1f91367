"""A URDF link's mass and inertia as ADF keys. There, a mass of 0 is static and a moment of 0 cannot turn."""

from __future__ import annotations

from typing import Any

import numpy as np

from ambf_sim.description.adf import writing
from ambf_sim.description.urdf.tags import Tag
from ambf_sim.poses import Array

__all__ = ["STAND_IN_MASS", "inertial_keys", "mass_of"]

STAND_IN_MASS = 0.1  # kg, for a moving piece that would have none
_STAND_IN_GYRATION = 0.05  # m
_NEGLIGIBLE_MASS = 1e-6  # kg
_LEAST_GYRATION = 1e-5  # m
_FRAME_GYRATION = 1e-3  # m, of a link that is only a frame
_ENTRIES = {"xx": (0, 0), "yy": (1, 1), "zz": (2, 2), "xy": (0, 1), "xz": (0, 2), "yz": (1, 2)}


def mass_of(link: Tag) -> float:
    inertial = link.find("inertial")
    return inertial.require("mass").number("value", least=0) if inertial and inertial.element.children else 0.0


def _stated_tensor(inertia: Tag) -> Array:
    tensor = np.zeros((3, 3))
    inertia.known(*(f"i{axes}" for axes in _ENTRIES), "iyx", "izx", "izy")
    for axes, (row, column) in _ENTRIES.items():
        tensor[row, column] = tensor[column, row] = inertia.number(f"i{axes}", 0.0)
    return tensor


def _tensor_keys(tensor: Array) -> dict[str, float]:
    noise = 1e-14 * tensor.max()
    return {
        f"i{axes[0] if row == column else axes}": float(tensor[row, column])
        for axes, (row, column) in _ENTRIES.items()
        if row == column or abs(tensor[row, column]) > noise
    }


def inertial_keys(link: Tag, *, has_shape: bool, needs_mass: bool) -> dict[str, Any]:
    """The tensor is written in the link's own axes, since turned axes would also turn the link's joints in AMBF."""
    inertial = link.child("inertial").known("origin", "mass", "inertia")
    frame, tensor, stated = inertial.origin(), _stated_tensor(inertial.child("inertia")), mass_of(link)
    mass = stated or (STAND_IN_MASS if needs_mass else _NEGLIGIBLE_MASS)
    keys = {"mass": mass, "inertial offset": {"position": writing.xyz(frame[:3, 3])}}
    if not tensor.any():
        if stated and has_shape:
            inertial.warn("it has a mass but no inertia, so that of a box around its collision shapes is used.")
        if (needs_mass or stated) and has_shape:
            return keys
        gyration = _LEAST_GYRATION if stated else _STAND_IN_GYRATION if needs_mass else _FRAME_GYRATION
        tensor = np.eye(3) * mass * gyration**2
    moments, axes = np.linalg.eigh(tensor)
    if moments[0] < -1e-6 * moments[2]:
        inertial.child("inertia").warn("this inertia has a negative principal moment, which is taken as positive.")
    if moments[0] < (least := max(mass * _LEAST_GYRATION**2, 1e-9 * np.abs(moments).max())):
        tensor = axes @ np.diag(np.maximum(np.abs(moments), least)) @ axes.T
    return keys | {"inertia": _tensor_keys(frame[:3, :3] @ tensor @ frame[:3, :3].T)}
