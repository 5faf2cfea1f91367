"""Reaching for a needle, picking it up, and passing it from one PSM to the other."""

from __future__ import annotations

import math

import numpy as np

from ambf_sim.learning.controls import ToolControl
from ambf_sim.learning.tasks.theatre import LOOKS, OPEN, VIEW, TheatreTask, about_z, fetch, heading_of, scenery
from ambf_sim.poses import Array, Numbers, Pose

_RADIUS = 0.01  # m
_MIDDLE, _TAIL, _HEAD = math.pi / 2, 0.6, math.pi - 0.6  # rad along its arc
_SHALLOW = np.array((0, 0, 0.0004))  # m: the jaws' ends must clear the table
_HOVER, _GRIP = 0.005, 0.0015  # m
_ALOFT = 0.005  # m
_MEETING = np.array((0.0, 0.0, 0.02))


class _NeedleTask(TheatreTask):
    models = ("psm", *scenery("needle"))
    events = (
        {"target": "suture/needle", "mass": [0.7, 1.5], "friction": [0.8, 1.25], "color": [[0.5] * 3, [1.0] * 3]},
        *LOOKS,
        VIEW,
    )

    def prepare(self) -> list[ToolControl]:
        self.needle, self.tool = self.world["suture/needle"], self.psm(1, (0.005, 0.025, 0.035))
        return [self.tool]

    def arrange(self, random: np.random.Generator) -> None:
        x, y, turn = random.uniform(-1, 1, 3) * (0.02, 0.025, 1.2)
        self.world.move(self.needle, (x, y, 0), about_z(turn + math.pi / 2))

    def _pose(self) -> Pose:
        return Pose(tuple(self.needle.position.tolist()), tuple(self.needle.quaternion.tolist()))

    def _point(self, angle: float) -> Array:
        radius = _RADIUS * self.scales["needle"]
        return np.array(self._pose().apply((radius * math.cos(angle), radius * math.sin(angle), 0)))

    def _holds(self, tool: ToolControl) -> bool:
        if not tool.is_closed:
            return False
        x, y, z = self._pose().inverse().apply(tool.position.tolist())
        return y > 0 and math.hypot(math.hypot(x, y) - _RADIUS * self.scales["needle"], z) < _GRIP

    def _fetch(self, tool: ToolControl, angle: float, offset: Numbers = _SHALLOW) -> Array:
        return fetch(tool, self._point(angle) + offset, heading_of(self.needle.quaternion) + angle, _HOVER)

    def _carry(self, tool: ToolControl, goal: Numbers, heading: float | None = None) -> Array:
        return tool.toward(tool.position + goal - self._point(_MIDDLE), heading)

    def _way(self, tool: ToolControl, angle: float) -> float:
        return 0.0 if self._holds(tool) else 1 + math.dist(tool.position, self._point(angle)) / 0.003

    def observe(self) -> Numbers:
        return [*self._point(_MIDDLE), *self.needle.quaternion, self._holds(self.tool)]


class NeedleReach(_NeedleTask):
    max_steps = 50

    def choose_goal(self, random: np.random.Generator) -> Numbers:
        x, y, z = self._point(_MIDDLE)
        return x, y, z + 0.003

    def achieved(self) -> Numbers:
        return self.tool.position

    def observe(self) -> Numbers:
        return self.goal - self.tool.position

    def expert(self) -> Numbers:
        return self.tool.toward(self.goal, jaw=OPEN)


class NeedlePick(_NeedleTask):
    def choose_goal(self, random: np.random.Generator) -> Numbers:
        return random.uniform((-0.02, -0.025, 0.015), (0.02, 0.025, 0.035))

    def achieved(self) -> Numbers:
        return self._point(_MIDDLE)

    def observe(self) -> Numbers:
        return [*self.needle.quaternion, self._holds(self.tool)]

    def detour(self) -> float:
        return self._way(self.tool, _MIDDLE)

    def expert(self) -> Numbers:
        return self._carry(self.tool, self.goal) if self._holds(self.tool) else self._fetch(self.tool, _MIDDLE)


class NeedleHandover(_NeedleTask):
    """The goal's last part is 1 when the left tool alone holds the needle, after both have held it aloft."""

    models = ("psm", *scenery("left_psm", "needle"))
    max_steps = 150
    tolerance = (0.003, 0.003, 0.003, 0.5)

    def prepare(self) -> list[ToolControl]:
        self.left = self.psm(2, (0.005, -0.025, 0.035))
        return [*super().prepare(), self.left]

    def arrange(self, random: np.random.Generator) -> None:
        x, y, turn = random.uniform(-1, 1, 3) * (0.015, 0.01, 0.4)
        self.world.move(self.needle, (x, y + 0.025, 0), about_z(turn + math.pi / 2))
        self.memory["was shared"] = False

    def choose_goal(self, random: np.random.Generator) -> Numbers:
        return [*random.uniform((-0.02, -0.04, 0.015), (0.02, -0.02, 0.03)), 1]

    def advance(self) -> None:
        is_shared = self._holds(self.tool) and self._holds(self.left)
        is_aloft = bool(self.needle.position[2] > _ALOFT)
        self.memory["was shared"] = is_aloft and (is_shared or self.memory["was shared"])

    def achieved(self) -> Numbers:
        is_passed = self.memory["was shared"] and self._holds(self.left) and not self._holds(self.tool)
        return [*self._point(_MIDDLE), is_passed]

    def observe(self) -> Numbers:
        return [*self.needle.quaternion, self._holds(self.tool), self._holds(self.left), self.memory["was shared"]]

    def detour(self) -> float:
        return 0.0 if self.memory["was shared"] else self._way(self.tool, _TAIL) + self._way(self.left, _HEAD)

    def expert(self) -> Numbers:
        right, left = self.tool, self.left
        if self.memory["was shared"]:
            clear = self._point(_TAIL)[2] + 0.003
            leaving = right.toward((*right.target[:2], 0.045 if right.target[4] else right.target[2]), jaw=OPEN)
            is_free = right.position[2] > clear
            return [*leaving, *(self._carry(left, self.goal[:3]) if is_free else left.toward(left.target[:3]))]
        waiting = left.toward(left.target[:3], jaw=OPEN)
        if not self._holds(right):
            return [*self._fetch(right, _TAIL), *waiting]
        if math.dist(self._point(_MIDDLE), _MEETING) > 0.002:
            return [*self._carry(right, _MEETING), *waiting]
        return [*right.toward(right.target[:3]), *self._fetch(left, _HEAD, (0, 0, 0))]
