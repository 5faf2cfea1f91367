"""What the ground and walls do to the rotors' thrust. Everything is in world axes."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from ambf_aerial.vectors import Array

_FAN = np.linspace(-math.pi / 4, math.pi / 4, 10)
_EPSILON = float(np.finfo(float).eps)


class Surroundings(NamedTuple):
    """For each rotor: its distances, and the direction of the nearest wall, which is zero without one."""

    ground: Array
    wall: Array
    towards_wall: Array


def look_around(
    settings: Mapping[str, Any], cast: Callable[[Array, Array], Array], origin: Array, offsets: Array, axes: Array
) -> Surroundings:
    """All the rays that are needed go in one batch."""
    count, reach = len(offsets), settings["max raycast distance"]
    has_ground, has_walls = settings["enable ground effect"], settings["enable wall effect"]
    directions = np.zeros((count, 1 + len(_FAN), 3))
    directions[:, 0] = -axes
    if has_walls:
        x, y = offsets[:, 0], offsets[:, 1]
        angles = (np.arctan2(y, x) * (np.hypot(x, y) >= 1e-6))[:, None] + _FAN
        directions[:, 1:, 0], directions[:, 1:, 1] = np.cos(angles), np.sin(angles)
    wanted, distances = slice(not has_ground, None if has_walls else 1), np.full(directions.shape[:2], np.inf)
    starts = (origin + offsets)[:, None]
    ends = starts + reach * directions[:, wanted]
    distances[:, wanted] = cast(starts.repeat(ends.shape[1], axis=1).reshape(-1, 3), ends.reshape(-1, 3)).reshape(
        count, -1
    )
    nearest = np.arange(count), distances[:, 1:].argmin(axis=1) + 1
    wall, ground = distances[nearest], np.minimum(distances[:, 0], reach)
    return Surroundings(
        np.maximum(ground, settings["propeller radius"] / 4),
        np.minimum(wall, reach),
        directions[nearest] * (wall < np.inf)[:, None],
    )


def ground_gains(settings: Mapping[str, Any], distances: Array) -> Array:
    """In Cheeseman and Bennett's form."""
    nearness = settings["propeller radius"] / (4 * distances)
    divisors = settings["ground effect b"] - settings["ground effect k"] * nearness * nearness
    gains: Array = 1 / np.minimum(np.maximum(divisors, _EPSILON), 1.0)
    return gains


def wall_forces(settings: Mapping[str, Any], around: Surroundings, vectors: Array) -> Array:
    radius, lifts = settings["propeller radius"], vectors[:, 2]
    gaps = np.maximum(around.wall - radius, 0.0) / radius
    pulls = settings["wall effect a1"] * settings["wall effect b1"] ** gaps * np.abs(lifts)
    forces: Array = around.towards_wall * pulls[:, None]
    forces[:, 2] = settings["wall effect a2"] * settings["wall effect b2"] ** gaps * lifts
    return forces
