"""Joints that are commanded together, at once or along a smooth path."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ambf_sim.poses import Array
from ambf_sim.scene.joint import Joint

_USUAL_SPEEDS = {"revolute": 4.0, "prismatic": 0.4}  # rad/s, m/s: of a joint without `max velocity`
_CRUISE = 0.75  # of a joint's top speed
_RAMP = 0.15  # s in which a joint may reach that
_SETTLING = 0.1  # s after the path's end


class Path(NamedTuple):
    """Times are in steps."""

    start: tuple[float, ...]
    goal: tuple[float, ...]
    length: int
    elapsed: int = 0


class JointGroup:
    def __init__(self, joints: Sequence[Joint]) -> None:
        self.joints = joints
        self.limits = np.array([joint._limits for joint in joints]).reshape(-1, 2)
        self.path: Path | None = None

    def setpoints(self) -> Array:
        return np.array([joint._setpoint for joint in self.joints])

    def _aim(self, positions: Sequence[float]) -> None:
        for joint, position in zip(self.joints, positions, strict=True):
            joint._set("position", position)

    def servo(self, positions: Array) -> None:
        self.path = None
        self._aim(positions.tolist())

    def move(self, positions: Array, timestep: float, ratio: float) -> None:
        """Along 3t^2 - 2t^3, whose peaks of speed and acceleration are 1.5 and 6. `ratio` scales both limits."""
        start, speeds = self.setpoints(), [joint._part.spec.max_speed for joint in self.joints]
        speeds = [_USUAL_SPEEDS[j.type] if math.isinf(top) else top for j, top in zip(self.joints, speeds, strict=True)]
        cruise = float((np.abs(positions - start) / speeds).max()) / (_CRUISE * ratio)
        seconds = max(1.5 * cruise, math.sqrt(6 * cruise * _RAMP))
        self.path = Path(tuple(start.tolist()), tuple(positions.tolist()), max(math.ceil(seconds / timestep), 1))

    def advance(self, timestep: float) -> None:
        if self.path is None:
            return
        start, goal, length, elapsed = self.path
        if elapsed < length:
            t = (elapsed + 1) / length
            left = 1 - t * t * (3 - 2 * t)
            self._aim([end - left * (end - begin) for begin, end in zip(start, goal, strict=True)])
        self.path = Path(start, goal, length, elapsed + 1) if (elapsed - length) * timestep < _SETTLING else None
