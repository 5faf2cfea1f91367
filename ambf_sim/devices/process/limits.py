"""What every force and torque passes through on its way to a device."""

from __future__ import annotations

import math

from ambf_sim.poses import ZERO, Vector
from ambf_sim.tuple_math import capped, minus, plus, scaled

RAMP = 0.5  # s from nothing to full strength


class Limiter:
    """`most_rate` is per second."""

    def __init__(self, most: float, most_rate: float, deadband: float) -> None:
        self._most, self._most_rate, self._deadband = most, most_rate, deadband
        self._strength = 0.0
        self.output = ZERO

    def cut(self) -> None:
        self._strength, self.output = 0.0, ZERO

    def fade(self, seconds: float) -> None:
        self._strength = 0.0
        self._approach(ZERO, seconds)

    def pass_on(self, wanted: Vector, seconds: float) -> None:
        self._strength = min(self._strength + seconds / RAMP, 1.0)
        goal = scaled(capped(wanted, self._most), self._strength)
        self._approach(goal if math.hypot(*goal) >= self._deadband else ZERO, seconds)

    def _approach(self, goal: Vector, seconds: float) -> None:
        change = minus(goal, self.output)
        step = capped(change, self._most_rate * seconds)
        self.output = goal if step is change else plus(self.output, step)
