"""Turn a valve on a wall by its handle."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from ambf_aerial.tasks.base import ENGAGED, RATE, AerialTask, on_wall, point_on
from ambf_aerial.tasks.route import Waypoint
from ambf_aerial.vectors import Array

_TARGET = math.radians(170)
_RADIUS, _DEPTH = 0.2, -0.13  # m, at which the tool meets the handle


class RotateValve(AerialTask):
    scenes = ("wall", "valve")
    max_steps = 20 * RATE
    events = on_wall("valve/mount", 0.2)

    def furnish(self) -> None:
        self._mount, self._shaft = self.world["valve/mount"], self.world.joints["/ambf/env/valve/shaft"]

    def is_success(self) -> bool:
        return self._shaft.position >= _TARGET

    def sub_goals(self) -> dict[str, bool]:
        return {"is_engaged": self._shaft.position >= ENGAGED * _TARGET}

    def observe(self) -> dict[str, Any]:
        return {"goal_pos": self._mount.position, "valve_angle": self._shaft.position}

    def waypoints(self) -> list[Waypoint]:
        def at(angle: float, depth: float = _DEPTH) -> Array:
            return point_on(self._mount, depth, -_RADIUS * math.sin(angle), _RADIUS * math.cos(angle))

        round_trip = [Waypoint(at(angle), speed=0.07, within=0.08) for angle in np.arange(-0.2, _TARGET + 0.5, 0.1)]
        return [Waypoint(at(-0.3, _DEPTH - 0.12), speed=0.8), Waypoint(at(-0.3), speed=0.25), *round_trip]
