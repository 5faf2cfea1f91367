"""An expert's way through an episode, as plain data that a snapshot can hold."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ambf_aerial.vectors import Array, length

OPEN, SHUT = 1.0, -1.0
_TURNING = 0.8  # rad/s
_PATIENCE = 2.0  # s that it waits for a tool that has not arrived


class Waypoint(NamedTuple):
    """The gripper is set on the way there. The next leg starts once the tool is `within` so many m, and has paused."""

    position: Any
    quaternion: Any = (0.0, 0.0, 0.0, 1.0)
    gripper: float = SHUT
    speed: float = 0.6
    within: float = 0.02
    pause: float = 0.0


def start(pose: Array, waypoints: Sequence[Waypoint]) -> dict[str, Any]:
    """Each row is a pose, the gripper, the seconds to there and of the pause, and the tolerance."""
    rows = [np.append(pose, (0.0, 0.0, 0.0, 0.0))]
    for each in waypoints:
        likeness = float(rows[-1][3:7] @ each.quaternion)
        angle = 2 * math.acos(min(abs(likeness), 1.0))
        seconds = max(length(each.position - rows[-1][:3]) / each.speed, angle / _TURNING, 1e-6)
        quaternion = np.multiply(each.quaternion, math.copysign(1, likeness))
        rows.append(np.array((*each.position, *quaternion, each.gripper, seconds, each.pause, each.within)))
    return {"rows": np.array(rows), "leg": 1, "clock": 0.0}


def advance(route: dict[str, Any], tool: Array, timestep: float) -> None:
    route["clock"] += timestep
    row = route["rows"][route["leg"]]
    overtime = route["clock"] - row[8] - row[9]
    is_there = overtime >= 0 and (overtime > _PATIENCE or length(tool - row[:3]) < row[10])
    if is_there and route["leg"] + 1 < len(route["rows"]):
        route["leg"], route["clock"] = route["leg"] + 1, 0.0


def wanted(route: dict[str, Any]) -> tuple[Array, float]:
    """The pose and the gripper."""
    before, row = route["rows"][route["leg"] - 1 : route["leg"] + 1]
    pose = before[:7] + (row[:7] - before[:7]) * min(route["clock"] / row[8], 1.0)
    pose[3:] /= length(pose[3:])
    return pose, float(row[7])
