"""Scoring a world while it runs."""

from __future__ import annotations

import math
from typing import Any

from ambf_sim.parameters import Parameter
from ambf_sim.scene.plugins.plugin import Plugin
from ambf_sim.scene.world import World
from ambf_sim.scoring.exercise import INTERVAL, Exercise
from ambf_sim.scoring.gallbladder import GallbladderRemoval
from ambf_sim.scoring.gauze import PatternCutting
from ambf_sim.scoring.pegs import PegTransfer
from ambf_sim.scoring.stitches import KnotTying, WoundClosure

EXERCISES: list[type[Exercise]] = [KnotTying, WoundClosure, PatternCutting, GallbladderRemoval, PegTransfer]
REPORT, FIGURES = "exercise.report", "exercise.figures"  # variables


def exercise_in(world: World) -> type[Exercise] | None:
    return next((kind for kind in EXERCISES if kind.is_in(world)), None)


class Score(Plugin):
    """It scores whichever exercise the world has."""

    _time: float
    _resets: int

    def init(self, owner: Any, description: dict[str, Any]) -> None:
        self._exercise: Exercise | None = None
        self._contents: object = None
        self._props: list[object] = []
        self.reset()
        define = self.world.variables.define
        define(REPORT, Parameter("", "The score so far."), lambda: self.exercise.report() if self.exercise else "")
        define(FIGURES, Parameter({}, "Those that can be measured yet, in the report's units."), self._figures)

    @property
    def exercise(self) -> Exercise | None:
        """It is a new one once any of its own objects has come or gone."""
        if self._resets != self.world.scene.resets:  # plugins are not told of a reset of the bodies alone
            self.reset()
        if (contents := self.world.scene.contents) is not self._contents:
            kind, self._contents = exercise_in(self.world), contents
            if (props := kind.props_in(self.world) if kind else []) != self._props:
                self._exercise, self._props = kind(self.world) if kind else None, props
        return self._exercise

    def _figures(self) -> dict[str, float]:
        figures = self.exercise.figures() if self.exercise else {}
        return {name: float(value) for name, (value, _) in figures.items() if not math.isnan(value)}

    def physicsUpdate(self, dt: float) -> None:
        if abs(self.world.time - self._time - dt) > dt / 2:  # a snapshot without a score has been restored
            self.reset()
        self._time, period = self.world.time, max(round(INTERVAL / dt), 1)
        if exercise := self.exercise:  # each part has a step to itself, and none is one that reviews the solvers
            phase = self.world.scene.stage.steps % period
            if phase == period // 4:
                exercise.follow_tools(period * dt)
            if phase == period // 2:
                exercise.follow_props()
            if phase == 3 * period // 4:
                exercise.look_for_end()

    def reset(self) -> None:
        self._resets, self._time = self.world.scene.resets, self.world.time
        if self.exercise:
            self.exercise.reset()

    def save(self) -> Any:
        return self.exercise and {"memory": self.exercise.memory}

    def restore(self, saved: Any) -> None:
        self.reset()
        if self.exercise and saved:
            self.exercise.memory = saved["memory"]
