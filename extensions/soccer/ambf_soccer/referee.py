"""A plugin that keeps the score and restarts play."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any, ClassVar

import numpy as np

from ambf_sim.extend import Parameter, Plugin

_STIR = 0.2  # m that the ball must move to count as in play


@dataclass
class _Notes:
    red: int = 0
    blue: int = 0
    kick_offs: int = 0
    still_for: float = 0.0
    still_x: float = 0.0
    still_y: float = 0.0


class Referee(Plugin):
    """Red attacks towards +x."""

    parameters: ClassVar[Mapping[str, Parameter]] = {
        "ball": Parameter("ball", "A body, by any part of its name."),
        "goal line": Parameter(3.06, "The |x| past which the ball's centre is in a goal.", least=0, unit="m"),
        "goal width": Parameter(1.6, "Between the posts.", least=0, unit="m"),
        "scatter": Parameter(0.6, "The largest |y| of the ball at a kick-off.", least=0, unit="m"),
        "head start": Parameter(0.45, "Its |x| then, in each team's half by turns.", least=0, unit="m"),
        "patience": Parameter(3.0, "For a ball that is stuck, before a new kick-off.", least=0.1, unit="s"),
    }

    def init(self, owner: Any, description: dict[str, Any]) -> None:
        self._ball, self._notes = self.world[self.settings["ball"]], _Notes()
        self.world.variables.define("score.red", Parameter(0, "Goals for red."), lambda: self._notes.red)
        self.world.variables.define("score.blue", Parameter(0, "Goals for blue."), lambda: self._notes.blue)

    def physicsUpdate(self, dt: float) -> None:
        notes, settings, (x, y, _) = self._notes, self.settings, self._ball.position.tolist()
        notes.still_for += dt
        if math.hypot(x - notes.still_x, y - notes.still_y) > _STIR:
            notes.still_for, notes.still_x, notes.still_y = 0.0, x, y
        is_out = abs(x) > settings["goal line"]
        if is_out and abs(y) < settings["goal width"] / 2:
            notes.red, notes.blue = notes.red + (x > 0), notes.blue + (x < 0)
            self.log.info("Goal at %.2f s: red %d, blue %d.", self.world.time, notes.red, notes.blue)
        # The first kick-off waits for a step, because the seed is set after `init`.
        if is_out or not notes.kick_offs or notes.still_for > settings["patience"]:
            self._kick_off()

    def _kick_off(self) -> None:
        notes, scatter, seed = self._notes, self.settings["scatter"], self.world.variables["seed"]
        x = self.settings["head start"] * (-1) ** (seed + notes.kick_offs)
        y = np.random.default_rng((seed, notes.kick_offs)).uniform(-scatter, scatter)
        self.world.reset(bodies_only=True)
        self.world.move(self._ball, (x, y, 0.0))
        notes.kick_offs += 1
        notes.still_for, notes.still_x, notes.still_y = 0.0, x, y

    def reset(self) -> None:
        self._notes = _Notes()

    def save(self) -> dict[str, Any]:
        return asdict(self._notes)

    def restore(self, saved: dict[str, Any]) -> None:
        self._notes = _Notes(**saved)
