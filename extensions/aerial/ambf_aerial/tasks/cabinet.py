"""Slide a cabinet's door open, take out a can, and put it on top."""

from __future__ import annotations

from typing import Any

import numpy as np

from ambf_aerial.tasks.base import RATE, AerialTask
from ambf_aerial.tasks.route import OPEN, Waypoint
from ambf_aerial.vectors import length

_ON_TOP = (1.67, 1.72)  # m


class CabinetPickAndPlace(AerialTask):
    scenes = ("cabinet",)
    max_steps = 60 * RATE
    events = ({"target": "cabinet/can", "shift": [0.02, 0.05, 0]},)

    def furnish(self) -> None:
        self._can, self._door = self.world["cabinet/can"], self.world["cabinet/door"]
        self._slide, self._height = self.world.joints["/ambf/env/cabinet/slide"], self._can.position[2]

    def is_success(self) -> bool:
        return bool(_ON_TOP[0] <= self._can.position[2] < _ON_TOP[1]) and length(self._can.linear_velocity) < 0.1

    def sub_goals(self) -> dict[str, bool]:
        return {"is_door_open": self._slide.position >= 0.2, "is_lifted": self._can.position[2] > self._height + 0.05}

    def observe(self) -> dict[str, Any]:
        return {"pulling_door_pos": self._door.position, "can_pos": self._can.position}

    def waypoints(self) -> list[Waypoint]:
        handle, (x, y, z) = self._door.position, self._can.position
        return [
            Waypoint(handle + np.array((-0.15, 0.08, 0))),
            Waypoint(handle + np.array((0, 0.08, 0)), speed=0.2),
            Waypoint(handle + np.array((0, -0.5, 0)), speed=0.2),
            Waypoint(handle + np.array((-0.15, -0.45, 0))),
            Waypoint((x - 0.35, y, z), gripper=OPEN, within=0.01),
            Waypoint((x, y, z), gripper=OPEN, speed=0.2, within=0.004),
            Waypoint((x, y, z), pause=0.5),
            Waypoint((x, y, z + 0.1), speed=0.2),
            Waypoint((x - 0.35, y, z + 0.1), speed=0.3),
            Waypoint((x - 0.35, y, 1.85)),
            Waypoint((x, y, 1.85), speed=0.3),
            Waypoint((x, y, 1.69), speed=0.2),
        ]
