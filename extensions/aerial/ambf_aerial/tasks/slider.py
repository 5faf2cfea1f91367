"""Push a slider along its rail on a wall."""

from __future__ import annotations

from typing import Any

from ambf_aerial.tasks.base import ENGAGED, RATE, AerialTask, on_wall, point_on
from ambf_aerial.tasks.route import Waypoint

_START, _TARGET = -0.5, 0.45  # m


class PushSlider(AerialTask):
    scenes = ("wall", "slider")
    max_steps = 26 * RATE
    events = on_wall("slider/rail", 0.3)

    def furnish(self) -> None:
        self._knob, self._joint = self.world["slider/knob"], self.world.joints["/ambf/env/slider/travel"]

    def is_success(self) -> bool:
        return self._joint.position >= _TARGET

    def sub_goals(self) -> dict[str, bool]:
        return {"is_engaged": self._joint.position >= _START + ENGAGED * (_TARGET - _START)}

    def observe(self) -> dict[str, Any]:
        return {"slider_pos": self._knob.position, "slider_pushed": self.is_success()}

    def waypoints(self) -> list[Waypoint]:
        return [
            Waypoint(point_on(self._knob, -0.15, -0.09)),
            Waypoint(point_on(self._knob, 0.0, -0.09), speed=0.2),
            Waypoint(point_on(self._knob, 0.0, 1.15), speed=0.15),
        ]
