"""What the bundled tasks share: a table, PSMs above it, and a script for picking things up."""

from __future__ import annotations

import math
from pathlib import Path
from typing import Any

import numpy as np

from ambf_sim import library
from ambf_sim.learning.controls import ToolControl
from ambf_sim.learning.task import Task
from ambf_sim.poses import Array, Numbers, Quaternion

OPEN = 1.0
LOOKS: tuple[dict[str, Any], ...] = (  # events that change only the pictures
    {"target": "table/top", "color": [[0.0, 0.2, 0.2], [0.3, 0.6, 0.7]]},
    {"target": "lamp", "brightness": [0.6, 1.3], "shift": [0.1, 0.1, 0.05]},
)
VIEW: dict[str, Any] = {"target": "overview", "shift": [0.005] * 3, "turn": [0.02] * 3, "zoom": [0.95, 1.05]}
_ALIGNED = (0.0004, 0.04)  # m and rad


def _sphere(count: int) -> Array:
    heights, angles = np.linspace(-1, 1, count), np.arange(count) * math.pi * (3 - math.sqrt(5))
    radii = np.sqrt(1 - heights**2)
    return np.column_stack((radii * np.cos(angles), radii * np.sin(angles), heights))


_BALL = 0.002 * _sphere(120)


def scenery(*names: str) -> tuple[Path, ...]:
    return tuple(library.ROOT / "adf" / "tasks" / f"{name}.yaml" for name in ("table", *names))


def about_z(angle: float) -> Quaternion:
    return 0.0, 0.0, math.sin(angle / 2), math.cos(angle / 2)


def heading_of(quaternion: Numbers) -> float:
    x, y, z, w = quaternion
    return math.atan2(2 * (w * z + x * y), 1 - 2 * (y * y + z * z))


def fetch(tool: ToolControl, point: Array, heading: float, hover: float) -> Array:
    """Line up `hover` above the point with open jaws, come down, and close."""
    miss, turn = point - tool.position, abs(math.remainder(heading - tool.heading, math.pi))
    aside, turn = math.hypot(miss[0], miss[1]), min(turn, abs(math.remainder(heading, math.pi) - tool.heading))
    is_closing = not tool.target[4] and not tool.is_closed
    slack = 4 if is_closing or -miss[2] < hover / 2 else 1
    if aside > slack * _ALIGNED[0] or turn > slack * _ALIGNED[1]:
        above = point + np.array((0, 0, hover))
        return tool.toward(above if -miss[2] > hover / 2 else (*tool.target[:2], above[2]), heading, jaw=OPEN)
    is_there = is_closing or (-miss[2] < 0.0003 and bool(tool.target[4]))
    return tool.toward(tool.target[:3] if is_closing else point, heading, jaw=-1.0 if is_there else OPEN)


class TheatreTask(Task):
    camera = "overview"

    def psm(self, number: int, start: Numbers, floor: float = 0.0008) -> ToolControl:
        return ToolControl(self.world[f"/PSM{number}"], start, (-0.05, -0.065, floor), (0.055, 0.065, 0.06))

    def marks(self) -> Any:
        return self.goal[:3] + _BALL
