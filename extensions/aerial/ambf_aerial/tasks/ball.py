"""Toss a ball into a bin, from a distance."""

from __future__ import annotations

import math
from typing import Any

from ambf_aerial.tasks import route
from ambf_aerial.tasks.base import RATE, AerialTask, is_in_bin
from ambf_aerial.tasks.route import OPEN, SHUT, Waypoint
from ambf_aerial.vectors import Array, length

_STAND_OFF = 0.7  # m, from the base to the bin along x
_RELEASED = 0.12  # m from the tool
_LETTING_GO = 0.04  # s


class TossBall(AerialTask):
    scenes = ("toss",)
    max_steps = 10 * RATE
    held = "toss/ball"
    events = ({"target": "toss/bin", "shift": [0.5, 0.5, 0]},)

    def furnish(self) -> None:
        self._ball, self._bin = self.world["toss/ball"], self.world["toss/bin"]
        self._base = self.manipulator.multirotor.body

    def _is_released(self) -> bool:
        return length(self._ball.position - self.tool) >= _RELEASED

    def is_success(self) -> bool:
        is_behind = self._base.position[0] <= self._bin.position[0] - _STAND_OFF
        return is_in_bin(self._bin, self._ball) and self._is_released() and bool(is_behind)

    def sub_goals(self) -> dict[str, bool]:
        return {"is_released": self._is_released()}

    def observe(self) -> dict[str, Any]:
        ball = self._ball
        return {"ball_pos": ball.position, "ball_lin_vel": ball.linear_velocity, "target_pos": self._bin.position}

    def waypoints(self) -> list[Waypoint]:
        (x, y, _), lead = self._bin.position, self.tool[0] - self._base.position[0]
        stop = min(x - _STAND_OFF - 0.05 + lead, x)
        height = 0.7 if stop == x else 2.6
        return [Waypoint((stop - 1.4, y, height), speed=1.2, within=0.05), Waypoint((stop, y, height), speed=100)]

    def expert(self) -> Array:
        """It lets go once the ball would land in the bin."""
        (x, _, z), (ahead, _, up), gravity = self._ball.position, self._ball.linear_velocity, -self.world.gravity[2]
        flight = (up + math.sqrt(up * up + 2 * gravity * max(z - 0.1, 0))) / gravity + _LETTING_GO
        is_due = self.manipulator.opening > 0.95 or x + ahead * flight > self._bin.position[0] - 0.03
        return self._control.toward(route.wanted(self.memory["route"])[0], OPEN if is_due else SHUT)
