"""The velocity of a target that arrives as a series of positions, for a controller's D term.

AMBF's D acts on the difference of the last two errors, so each new target is a kick of one step. On average the kicks
add up to the target's velocity, which is why its controllers follow a moving target closely; but with stiff gains a
jump flings the body. Here each stride is spread over the time between commands, and a jump counts for nothing.
"""

from __future__ import annotations

import math

_LONGEST_PAUSE = 0.15  # s between two commands of one motion
_GROWTH = 3.0  # what a stride has beyond this many times the usual one is a jump
_MEMORY = 0.9  # of the usual stride, at each command

Saved = tuple[float, float, float, float, float, int]


class TargetVelocity:
    """Of one coordinate. Lengths are in its unit, and times in steps."""

    def __init__(self, timestep: float) -> None:
        self._timestep = timestep
        self._new_stride = self._usual_stride = 0.0
        self._left = self._pace = 0.0  # of the strides so far, what is still to be covered; and how much in a step
        self._period, self._age = 0.0, 0  # between strides, and since the last

    def stop(self) -> None:
        self.restore(None)

    @property
    def is_moving(self) -> bool:
        return bool(self._new_stride or self._usual_stride)

    def note(self, stride: float) -> None:
        """The target has moved by this much."""
        self._new_stride += stride

    def advance(self) -> float:
        """The velocity for the next step. Call it before each step while `is_moving`."""
        self._age += 1
        if stride := self._new_stride:
            if stride * self._usual_stride > 0:
                # Commands that cross a network come in bursts, so one short stride or interval must set neither.
                length = min(abs(stride), _GROWTH * abs(self._usual_stride))
                self._usual_stride = math.copysign(max(length, _MEMORY * abs(self._usual_stride)), stride)
                self._left += math.copysign(length, stride)
                self._period = (self._period + self._age) / 2 if self._period else self._age
                self._pace = self._left / self._period
            else:
                self._usual_stride, self._left = stride, 0.0
            self._new_stride, self._age = 0.0, 0
        elif self._age * self._timestep > _LONGEST_PAUSE:
            self.stop()
        covered = self._pace if abs(self._pace) < abs(self._left) else self._left
        self._left -= covered
        return covered / self._timestep

    def save(self) -> Saved | None:
        state = self._new_stride, self._usual_stride, self._left, self._pace, self._period, self._age
        return state if self.is_moving else None

    def restore(self, saved: Saved | None) -> None:
        state = saved or (0.0, 0.0, 0.0, 0.0, 0.0, 0)
        self._new_stride, self._usual_stride, self._left, self._pace, self._period, self._age = state
