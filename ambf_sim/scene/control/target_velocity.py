"""The velocity of a target that arrives as a series of positions, for a controller's D term.

AMBF's D acts on the difference of the last two errors, so each new target is a kick of one step. On average the kicks
add up to the target's velocity, which is why its controllers follow a moving target closely; but with stiff gains a
jump flings the body. Here each stride is spread over the time between commands, and a jump counts for nothing.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

_LONGEST_PAUSE = 0.15  # s between two commands of one motion
_LONGEST_SPREAD = 0.05  # s: a slower series would otherwise be followed late
_GROWTH = 3.0  # what a stride has beyond this many times the usual one is a jump
_MEMORY = 0.9  # of the usual stride, at each command


@dataclass(slots=True)
class TargetMotion:
    """Lengths are in the coordinate's unit, and times in steps.

    Attributes:
        new: The target's change since the last step.
        last, before, usual: The lengths of the last two strides, and of the longest recent one that was no jump.
        jumped: What jumps have lately added up to.
        left, pace: What is still to be covered of the strides so far, and how much of it in a step.
        period, age: The time between strides, and since the last.
    """

    new: float = 0.0
    last: float = 0.0
    before: float = 0.0
    usual: float = 0.0
    jumped: float = 0.0
    left: float = 0.0
    pace: float = 0.0
    period: float = 0.0
    age: float = 0.0


class TargetVelocity:
    """Of one coordinate."""

    def __init__(self, timestep: float) -> None:
        self._timestep = timestep
        self._motion: TargetMotion | None = None
        self._at: int | None = None  # the step that it last advanced for
        self._covered = 0.0  # in that step

    @property
    def is_moving(self) -> bool:
        return self._motion is not None

    def stop(self) -> None:
        self._motion, self._at, self._covered = None, None, 0.0

    def note(self, stride: float) -> None:
        """The target has moved by this much."""
        if stride:
            self._motion = self._motion or TargetMotion()
            self._motion.new += stride

    def advance(self, now: int) -> float:
        """The velocity for the step with this number. While `is_moving`, call it before each that is not steady."""
        if (motion := self._motion) is None:
            return 0.0
        (motion.age, motion.left), self._at = self._after_missing(motion, now - 1), now
        motion.age += 1
        if motion.new:
            self._take_stride(motion)
        elif motion.age * self._timestep > _LONGEST_PAUSE:
            self.stop()
            return 0.0
        self._covered = covered = motion.pace if abs(motion.pace) < abs(motion.left) else motion.left
        motion.left -= covered
        return covered / self._timestep

    @property
    def steady_steps(self) -> int:
        """For how many more steps `advance` would give the same, if the target stays where it is."""
        if (motion := self._motion) is None:
            return 0
        most = max(int(_LONGEST_PAUSE / self._timestep - motion.age) - 1, 0)
        return min(int(abs(motion.left / self._covered) + 1e-9), most) if self._covered else most

    def _after_missing(self, motion: TargetMotion, now: int) -> tuple[float, float]:
        """Its age, and what is left, after the steady steps up to this one."""
        steps = 0 if self._at is None else now - self._at
        left = motion.left - steps * self._covered
        return motion.age + steps, left if abs(left) > 1e-9 * abs(self._covered) else 0.0

    def _take_stride(self, motion: TargetMotion) -> None:
        """It takes two strides to show that a target is moving, and how far it usually goes."""
        stride, interval = motion.new, motion.age
        length = min(abs(stride), _GROWTH * max(motion.usual, min(motion.last, motion.before)))
        motion.usual = max(length, _MEMORY * motion.usual)
        motion.jumped *= math.exp(-interval * self._timestep / _LONGEST_PAUSE)
        if stride * motion.jumped < 0:  # it takes back a jump, which the body has not yet followed
            length = min(length, max(abs(stride) - abs(motion.jumped), 0.0))
        motion.jumped += stride - math.copysign(length, stride)
        motion.left += math.copysign(length, stride)
        if motion.last:  # commands that cross a network come in bursts, so one short interval must not set the pace
            motion.period = (motion.period + interval) / 2 if motion.period else interval
            motion.pace = motion.left / max(min(motion.period, _LONGEST_SPREAD / self._timestep), 1.0)
        motion.new, motion.last, motion.before, motion.age = 0.0, abs(stride), motion.last, 0.0

    def save(self, now: int) -> TargetMotion | None:
        """After the step with this number."""
        if self._motion is None:
            return None
        age, left = self._after_missing(self._motion, now)
        return replace(self._motion, age=age, left=left)

    def restore(self, saved: TargetMotion | None) -> None:
        self._motion, self._at, self._covered = replace(saved) if saved else None, None, 0.0
