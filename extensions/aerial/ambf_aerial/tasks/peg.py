"""Put a peg into a square hole on a wall."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from ambf_aerial.tasks.base import RATE, WALL_FACE, AerialTask, on_wall, point_on, seen_from
from ambf_aerial.tasks.route import Waypoint

_HALF_LENGTH, _HALF_SIDE = 0.075, 0.03  # m


class PegInHole(AerialTask):
    scenes = ("wall", "hole", "peg")
    max_steps = 20 * RATE
    held = "peg/peg"
    events = (
        *on_wall("hole/hole", 0.3, math.radians(30)),
        {"target": "hole", "scale": [0.75, 1.5], "when": "startup"},
    )

    def furnish(self) -> None:
        self._hole, self._peg = self.world["hole/hole"], self.world["peg/peg"]
        self.world.move(self._hole, np.subtract(WALL_FACE, (0.02 * self.scales["hole"], 0, 0)))

    def is_success(self) -> bool:
        x, y, z = seen_from(self._hole, point_on(self._peg, _HALF_LENGTH))
        return bool(0 < x < 0.05 and max(abs(y), abs(z)) < _HALF_SIDE * self.scales["hole"])

    def observe(self) -> dict[str, Any]:
        return {"goal_pos": self._hole.position}

    def waypoints(self) -> list[Waypoint]:
        hole, (x, y, z) = self._hole, self.tool - point_on(self._peg, _HALF_LENGTH)
        return [
            Waypoint(point_on(hole, x - 0.15, y, z), hole.quaternion),
            Waypoint(point_on(hole, x - 0.05, y, z), hole.quaternion, speed=0.15, within=0.002, pause=0.5),
            Waypoint(point_on(hole, x + 0.012, y, z), hole.quaternion, speed=0.05),
        ]
