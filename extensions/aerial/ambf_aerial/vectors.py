"""Operations on single vectors, for which numpy's own are slow."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ambf_sim import CommandError
from ambf_sim.kinematics import rotation_about, rotation_of

Array = NDArray[np.float64]

UP = np.array((0.0, 0.0, 1.0))


def skew(vector: Any) -> Array:
    """skew(a) @ b is a x b."""
    x, y, z = vector.tolist()
    return np.array(((0.0, -z, y), (z, 0.0, -x), (-y, x, 0.0)))


def length(vector: Array) -> float:
    return math.hypot(*vector.tolist())


def at_most(vector: Array, most: float) -> Array:
    size = length(vector)
    return vector if size <= most else vector * (most / size)


def turned(rotation: Array, turn: Array) -> Array:
    """By a rotation vector in world axes."""
    angle = length(turn)
    return rotation_about(turn / angle, angle) @ rotation if angle > 1e-12 else rotation


def heading_of(rotation: Array) -> float:
    """Of the nearest level attitude."""
    return math.atan2(rotation[1, 0] - rotation[0, 1], rotation[0, 0] + rotation[1, 1])


def levelled(rotation: Array) -> Array:
    return rotation_about(UP, heading_of(rotation))


def rotation_from(quaternion: Array) -> Array:
    """It need not have a length of 1."""
    if (size := length(quaternion)) < 1e-6:
        raise CommandError("a quaternion cannot be all zeros. Level is 0, 0, 0, 1.")
    return rotation_of(quaternion / size)
