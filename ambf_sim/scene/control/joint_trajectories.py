"""Joints that are commanded together, at once or along a smooth path."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ambf_sim.poses import Array
from ambf_sim.scene.bodies.joint import Joint

_USUAL_SPEEDS = {"revolute": 4.0, "prismatic": 0.4}  # rad/s, m/s: of a joint without `max velocity`
_CRUISE = 0.75  # of a joint's top speed
_RAMP = 0.15  # s in which a joint may reach that
_SETTLING = 0.1  # s after the path's end


class Path(NamedTuple):
    """Times are in steps."""

    start: tuple[float, ...]
    goal: tuple[float, ...]
    coasting: tuple[float, ...]  # how far the velocities at the start would carry in `length`
    length: int
    elapsed: int = 0

    def at(self, elapsed: int) -> list[float]:
        t = min(elapsed / self.length, 1.0)
        left, coasted = 1 - t * t * (3 - 2 * t), t * (1 - t) ** 2
        ways = zip(self.start, self.goal, self.coasting, strict=True)
        return [end - left * (end - begin) + coasted * coast for begin, end, coast in ways]


class JointGroup:
    def __init__(self, joints: Sequence[Joint]) -> None:
        self.joints = joints
        self.limits = np.array([joint.limits for joint in joints]).reshape(-1, 2)
        self.path: Path | None = None
        self.will_arrive = True  # whether the last move's goal was within reach, and nothing cut it short

    def setpoints(self) -> Array:
        return np.array([joint.setpoint for joint in self.joints])

    def _aim(self, positions: Sequence[float]) -> None:
        for joint, position in zip(self.joints, positions, strict=True):
            joint.command("position", position)

    def servo(self, positions: Array) -> None:
        self.abandon()
        self._aim(positions.tolist())

    def abandon(self) -> None:
        self.will_arrive, self.path = self.will_arrive and not self.path, None

    def move(self, positions: Array, timestep: float, ratio: float) -> None:
        """Along 3t^2 - 2t^3, whose peaks of speed and acceleration are 1.5 and 6. `ratio` scales both limits.

        It takes over the velocity of a move that it replaces.
        """
        before, goal = self.path, tuple(positions.tolist())
        if before and np.allclose(before.goal, goal, rtol=0, atol=1e-9):
            return
        start, speeds = self.setpoints(), [joint.part.spec.max_speed for joint in self.joints]
        speeds = [_USUAL_SPEEDS[j.type] if math.isinf(top) else top for j, top in zip(self.joints, speeds, strict=True)]
        cruise = float((np.abs(positions - start) / speeds).max()) / (_CRUISE * ratio)
        seconds = max(1.5 * cruise, math.sqrt(6 * cruise * _RAMP))
        length = max(math.ceil(seconds / timestep), 1)
        stride = np.subtract(before.at(before.elapsed + 1), before.at(before.elapsed)) if before else 0 * start
        self.path = Path(tuple(start.tolist()), goal, tuple((stride * length).tolist()), length)

    def stop(self) -> None:
        """Where the joints are, whatever they were told."""
        self.servo(np.array([joint.position for joint in self.joints]))

    def advance(self, timestep: float) -> None:
        if self.path is None:
            return
        length, elapsed = self.path.length, self.path.elapsed
        if elapsed < length:
            self._aim(self.path.at(elapsed + 1))
        is_over = (elapsed - length) * timestep >= _SETTLING
        self.path = None if is_over else self.path._replace(elapsed=elapsed + 1)
