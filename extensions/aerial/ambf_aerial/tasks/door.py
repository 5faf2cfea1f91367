"""Push a hinged door open."""

from __future__ import annotations

import math
from typing import Any

from ambf_aerial.tasks.base import ENGAGED, RATE, AerialTask, point_on
from ambf_aerial.tasks.route import Waypoint

_TARGET = math.radians(20)


class OpenDoor(AerialTask):
    scenes = ("door",)
    max_steps = 15 * RATE
    events = (
        {"target": "door/casing", "shift": [0.3, 0.3, 0], "turn": [0, 0, math.radians(15)]},
        {"target": "door/hinge", "damping": [0.5, 2]},
    )

    def furnish(self) -> None:
        self._leaf, self._hinge = self.world["door/leaf"], self.world.joints["/ambf/env/door/hinge"]

    def is_success(self) -> bool:
        return self._hinge.position > _TARGET

    def sub_goals(self) -> dict[str, bool]:
        return {"is_engaged": self._hinge.position >= ENGAGED * _TARGET}

    def observe(self) -> dict[str, Any]:
        return {"door_joint_pos": self._hinge.position, "door_pos": self._leaf.position}

    def waypoints(self) -> list[Waypoint]:
        leaf = self._leaf
        return [
            Waypoint(point_on(leaf, -0.15, -0.55, 0.15), leaf.quaternion),
            Waypoint(point_on(leaf, 0.4, -0.5, 0.15), leaf.quaternion, speed=0.1),
        ]
