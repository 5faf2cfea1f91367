"""Pull down a stiff lever on a wall."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from ambf_aerial.tasks.base import ENGAGED, RATE, AerialTask, on_wall, point_on, rolled, seen_from
from ambf_aerial.tasks.route import Waypoint
from ambf_aerial.vectors import Array

_TARGET = math.radians(40)
_COLORS = [[0.05] * 3, [0.95] * 3]


class PullLever(AerialTask):
    scenes = ("wall", "lever")
    max_steps = 20 * RATE
    start = rolled(math.pi / 2)
    events = (
        *on_wall("lever/mount", 0.3, math.radians(5)),
        {"target": "lever/lever", "color": _COLORS},
        {"target": "lever/tip", "color": _COLORS},
    )

    def furnish(self) -> None:
        self._lever, self._tip = self.world["lever/lever"], self.world["lever/tip"]
        self._hinge = self.world.joints["/ambf/env/lever/hinge"]

    def is_success(self) -> bool:
        return self._hinge.position > _TARGET

    def sub_goals(self) -> dict[str, bool]:
        return {"is_engaged": self._hinge.position >= ENGAGED * _TARGET}

    def observe(self) -> dict[str, Any]:
        return {"goal_pos": self._tip.position, "lever_angle": self._hinge.position}

    def waypoints(self) -> list[Waypoint]:
        x, _, z = seen_from(self._lever, self._tip.position)

        def at(angle: float, back: float = 0.0) -> Array:
            """The fingers lie across the tip, beside the shaft."""
            cosine, sine = math.cos(angle), math.sin(angle)
            return point_on(self._lever, x * cosine - z * sine + 0.02 - back, 0.07, x * sine + z * cosine + 0.04)

        down = [Waypoint(at(angle), self.start, speed=0.05, within=0.1) for angle in np.arange(0, _TARGET + 0.5, 0.1)]
        return [Waypoint(at(-0.1, 0.15), self.start, speed=0.8), Waypoint(at(-0.1), self.start, speed=0.25), *down]
