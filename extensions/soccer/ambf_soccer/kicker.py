"""An actuator that pushes a ball."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import ClassVar

from ambf_sim.extend import CustomActuator, Parameter
from ambf_soccer.lookup import Lookup


class Kicker(CustomActuator):
    """While it is on, it pushes a ball that is within reach along its own x axis. The robot feels no recoil."""

    parameters: ClassVar[Mapping[str, Parameter]] = {
        "ball": Parameter("ball", "A body, by any part of its name."),
        "force": Parameter(20.0, "On the ball's centre.", least=0, unit="N"),
        "reach": Parameter(0.12, "From the kicker to the ball's centre.", least=0, unit="m"),
    }

    def reset(self) -> None:
        self._find = Lookup(self.world)

    def act(self) -> None:
        ball, frame = self._find(self.settings["ball"]), self.frame
        if ball and math.dist(ball.position, frame[:3, 3]) <= self.settings["reach"]:
            self.push(ball, self.settings["force"] * frame[:3, 0])
