"""Lift a standing frame onto four pegs on a wall."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from ambf_aerial.tasks.base import RATE, AerialTask
from ambf_aerial.tasks.route import OPEN, Waypoint

_GRIP = np.array((0.0, -0.235, 0.12))  # on its right side, from its centre


class FrameAssembly(AerialTask):
    scenes = ("wall", "frame")
    max_steps = 30 * RATE
    events = (
        {"target": "wall/wall", "shift": [0.1, 0.2, 0], "with": ["frame/pegs"]},
        {"target": "frame/frame", "shift": [0.08, 0.12, 0]},
    )

    def furnish(self) -> None:
        self._load, self._pegs = self.world["frame/frame"], self.world["frame/pegs"]
        self._height = self._load.position[2]

    def is_success(self) -> bool:
        x, y, z = self._load.position - self._pegs.position
        return bool(abs(x) < 0.1 and math.hypot(y, z) < 0.05)

    def sub_goals(self) -> dict[str, bool]:
        return {"is_lifted": self._load.position[2] > self._height + 0.05}

    def observe(self) -> dict[str, Any]:
        return {"frame_pos": self._load.position, "peg_center_pos": self._pegs.position}

    def waypoints(self) -> list[Waypoint]:
        grip, goal = self._load.position + _GRIP, self._pegs.position + _GRIP
        clear = min(grip[0], goal[0] - 0.2)
        return [
            Waypoint(grip - (0.15, 0, 0), gripper=OPEN, within=0.01),
            Waypoint(grip, gripper=OPEN, speed=0.15, within=0.004),
            Waypoint(grip, pause=0.5),
            Waypoint((clear, grip[1], grip[2] + 0.1), speed=0.2),
            Waypoint((clear, goal[1], goal[2]), speed=0.4, within=0.01),
            Waypoint(goal, speed=0.1),
        ]
