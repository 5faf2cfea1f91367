"""A hand that keys or sticks steer."""

from __future__ import annotations

import time
from collections.abc import Sequence

from ambf_sim.poses import NO_TURN, ZERO
from ambf_sim.tuple_math import plus, product, turn_by

SPEED, SPIN = 0.1, 1.0  # m/s and rad/s at the full rate
_LONGEST_STEP = 0.1  # s


class SteeredHand:
    def __init__(self) -> None:
        self.position, self.quaternion = ZERO, NO_TURN
        self._moved = time.monotonic()

    def shift(self, motion: Sequence[float]) -> None:
        """By a displacement and a turn."""
        self.position = plus(self.position, motion[:3])
        self.quaternion = product(turn_by(motion[3:]), self.quaternion)

    def steer(self, rates: Sequence[float]) -> float:
        """At rates from -1 to 1, for the seconds since the last call, which it returns."""
        now = time.monotonic()
        seconds, self._moved = min(now - self._moved, _LONGEST_STEP), now
        self.shift([rate * seconds * (SPEED if axis < 3 else SPIN) for axis, rate in enumerate(rates)])
        return seconds
