"""Non-destructive testing: hold the tool still at a mark, high on a tower."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from ambf_aerial.tasks.base import RATE, AerialTask
from ambf_aerial.tasks.route import Waypoint

_PROBE = (1.77, 0.0, 7.0)
_HAND = 0.18  # m from the tool's tip back to the point that must be there
_STEPS = 100


class NDT(AerialTask):
    scenes = ("tower",)
    max_steps = 20 * RATE

    def begin(self) -> None:
        self.memory["steady"] = 0
        super().begin()

    def advance(self) -> None:
        x, y, z = (self.manipulator.frame @ (-_HAND, 0, 0, 1))[:3] - _PROBE
        self.memory["steady"] = self.memory["steady"] + 1 if abs(x) < 0.03 and math.hypot(y, z) < 0.08 else 0
        super().advance()

    def is_success(self) -> bool:
        return bool(self.memory["steady"] >= _STEPS)

    def observe(self) -> dict[str, Any]:
        return {"goal_pos": self.world["tower/mark"].position}

    def waypoints(self) -> list[Waypoint]:
        tip = np.add(_PROBE, (_HAND - 0.015, 0, 0))
        return [Waypoint(tip - (0.2, 0, 0), speed=1.2), Waypoint(tip, speed=0.15)]
