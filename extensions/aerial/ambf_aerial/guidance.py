"""The smooth path that a vehicle is led along to a pose."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ambf_aerial.vectors import Array, at_most, length, turned
from ambf_sim.kinematics import rotation_vector

_BRAKING = 0.7  # of the greatest acceleration, which leaves some to correct with


class Reference(NamedTuple):
    """In world axes."""

    position: Array
    rotation: Array
    velocity: Array
    acceleration: Array
    spin: Array
    spin_rate: Array

    @classmethod
    def moving(cls, position: Array, rotation: Array, velocity: Array, spin: Array) -> Reference:
        return cls(position, rotation, velocity, np.zeros(3), spin, np.zeros(3))


def _acceleration(way: Array, velocity: Array, rate: float, top_speed: float, most: float) -> Array:
    """Near the goal it is critically damped, and trails one that moves by 1 / `rate` seconds."""
    wanted = at_most(way * rate, min(top_speed, math.sqrt(2 * _BRAKING * most * length(way))))
    return at_most((wanted - velocity) * (4 * rate), most)


def advanced(
    now: Reference,
    position: Array,
    rotation: Array,
    rate: float,
    limits: Sequence[tuple[float, float]],
    timestep: float,
) -> Reference:
    """One step towards a pose. `limits` are of speed and acceleration: linear, and then angular."""
    rate = min(rate, 0.1 / timestep)
    velocity, spin = now.velocity + now.acceleration * timestep, now.spin + now.spin_rate * timestep
    here, attitude = now.position + velocity * timestep, turned(now.rotation, spin * timestep)
    acceleration = _acceleration(position - here, velocity, rate, *limits[0])
    spin_rate = _acceleration(rotation_vector(rotation @ attitude.T), spin, rate, *limits[1])
    return Reference(here, attitude, velocity, acceleration, spin, spin_rate)
