"""Inverse kinematics for an arm on a base that flies. That can be anywhere, so only the attitude is solved for."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from ambf_aerial.vectors import UP, Array, length, skew
from ambf_sim.kinematics import rotation_about, rotation_vector

_MOST_ROUNDS = 12
_OUTWARD = 4.0  # how much more readily each joint moves than the one before it
_DAMPING = 1e-7


class Posture(NamedTuple):
    """`offset` is from the base to the tool, in world axes."""

    rotation: Array
    joints: Array
    offset: Array


class Arm:
    """A chain, given by its tool's frame and Jacobian in the base with the joints at `posture`."""

    def __init__(self, posture: Array, limits: Array, tool: Array, jacobian: Array, *, can_tilt: bool) -> None:
        self._posture, self._limits, self._tool, self._can_tilt = posture, limits, tool, can_tilt
        self._speeds, self._axes = jacobian[:3].T, jacobian[3:].T
        self._mobility = np.append(_OUTWARD ** np.arange(1 - len(posture), 1), 1e3)  # the last is the heading's

    def _forward(self, joints: Array) -> tuple[Array, Array, Array]:
        """The tool's position and rotation, and the joints' axes."""
        rotation, shift, axes = np.eye(3), np.zeros(3), np.zeros((len(joints), 3))
        for index, travel in enumerate((joints - self._posture).tolist()):
            axis, speed = self._axes[index], self._speeds[index]
            if axis.any():
                turn, pivot = rotation_about(axis, travel), self._tool[:3, 3] + skew(axis) @ speed
                axes[index], shift, rotation = (
                    rotation @ axis,
                    shift + rotation @ (pivot - turn @ pivot),
                    rotation @ turn,
                )
            else:
                shift = shift + rotation @ speed * travel
        return shift + rotation @ self._tool[:3, 3], rotation @ self._tool[:3, :3], axes

    def solve(self, wanted: Array) -> Posture:
        """The joints nearest their posture that give the tool this rotation, or come nearest to that."""
        ahead, own = (each[:, 0] - each[:, 2] * each[2, 0] * 1e-3 for each in (wanted, self._tool[:3, :3]))
        heading = math.atan2(ahead[1], ahead[0]) - math.atan2(own[1], own[0])
        values, mobility = np.append(self._posture, heading), self._mobility.copy()
        rest = values.copy()
        for _ in range(_MOST_ROUNDS):
            _, rotation, axes = self._forward(values[:-1])
            miss = rotation_vector(rotation_about(UP, -values[-1]) @ wanted @ rotation.T)
            if length(miss) < 1e-6:
                break
            rates, rest[-1] = np.vstack((axes, UP)).T, values[-1]
            gram = rates * mobility @ rates.T + _DAMPING * np.eye(3)
            free = rest + mobility * (np.linalg.solve(gram, miss + rates @ (values - rest)) @ rates)
            within = np.append(free[:-1].clip(*self._limits.T), free[-1])
            is_stopped, change, values = within != free, np.abs(within - values).max(), within
            rest[is_stopped], mobility[is_stopped] = within[is_stopped], 0.0
            if change < 1e-6 and not is_stopped.any():
                break
        position, rotation, _ = self._forward(values[:-1])
        base = wanted @ rotation.T if self._can_tilt else rotation_about(UP, values[-1])
        return Posture(base, values[:-1], base @ position)

    def tool_of(self, joints: Array) -> tuple[Array, Array]:
        return self._forward(joints.clip(*self._limits.T))[:2]
