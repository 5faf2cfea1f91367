"""Lifting a flap of tissue by its free edge."""

from __future__ import annotations

import math

import numpy as np

from ambf_sim.learning.controls import ToolControl
from ambf_sim.learning.tasks.theatre import LOOKS, OPEN, VIEW, TheatreTask, about_z, fetch, scenery
from ambf_sim.poses import Array, Numbers

_REACH = 0.003  # m from a node, within which closing jaws take hold
_ABOVE = np.array((0, 0, 0.001))  # m: where the jaws' ends just touch


class TissueRetract(TheatreTask):
    """Jaws that close near the tissue are fixed to it until they open."""

    models = ("psm", *scenery("flap"))
    events = (
        {"target": "tissue/flap", "stiffness": [0.6, 1.3], "mass": [0.9, 1.2], "damping": [0.7, 1.5]},
        {"target": "tissue/flap", "color": [[0.6, 0.2, 0.2], [1.0, 0.6, 0.5]]},
        *LOOKS,
        VIEW,
    )

    def prepare(self) -> list[ToolControl]:
        self.flap, self.grasp = self.world["tissue/flap"], self.world["psm1/grasp"]
        self.tool, rest = self.psm(1, (0.005, 0.025, 0.035), floor=0.004), self.flap.rest_positions
        (low, high), top = np.sort(rest[:, 0])[[0, -1]], rest[:, 2].max()
        self._edge, self._root = (
            int(np.linalg.norm(rest - (x, 0, top), axis=1).argmin()) for x in (high - 0.1 * (high - low), low)
        )
        return [self.tool]

    def arrange(self, random: np.random.Generator) -> None:
        x, y, turn = random.uniform(-1, 1, 3) * (0.008, 0.015, 0.5)
        self.world.move("tissue/bed", (x, y, 0), about_z(turn))
        self.memory["was open"] = True

    def choose_goal(self, random: np.random.Generator) -> Numbers:
        edge, root = self.flap.positions[[self._edge, self._root]]
        back, up = random.uniform((0.2, 0.4), (0.35, 0.55))
        goal: Array = edge + back * (root - edge) + (0, 0, up * math.dist(root, edge))
        return goal

    def _is_within_reach(self) -> bool:
        return bool(np.linalg.norm(self.flap.positions - self.tool.position, axis=1).min() < _REACH)

    def advance(self) -> None:
        is_open = bool(self.tool.target[4])
        if is_open and self.grasp.held:
            self.grasp.release()
        elif self.memory["was open"] and not is_open and self._is_within_reach():
            self.grasp.actuate(self.flap)
        self.memory["was open"] = is_open

    def achieved(self) -> Numbers:
        edge: Array = self.flap.positions[self._edge]
        return edge

    def observe(self) -> Numbers:
        return [*self.flap.positions[self._root], self.grasp.is_actuated]

    def detour(self) -> float:
        return 0.0 if self.grasp.held else 1 + math.dist(self.tool.position, self.achieved()) / 0.003

    def expert(self) -> Numbers:
        tool = self.tool
        if self.grasp.held:
            return tool.toward(tool.position + 0.5 * (self.goal - self.achieved()))
        if not tool.target[4]:
            return tool.toward(tool.target[:3], jaw=OPEN)
        return fetch(tool, self.achieved() + _ABOVE, 0.0, 0.004)
