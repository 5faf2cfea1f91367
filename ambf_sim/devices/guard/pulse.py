"""What a device's loop and its guard know of each other."""

from __future__ import annotations

import ctypes
import math
import mmap

STALE = 0.015  # s without news from the simulator or the device, after which there is no force
SLOWEST_RATE = 250.0  # Hz at which a tick still comes within 20 ms of the last news
_LINGER = 0.1  # s for which a force counts as on after a zero, which may still have been on its way


class Pulse(ctypes.Structure):
    """Times on the monotonic clock, in memory that both processes share.

    Attributes:
        ticked: The start of the last tick.
        pushed: The start of the last tick that had a force or a torque.
        guarded_until: The guard keeps this a little ahead for as long as it could cut the force.
        was_cut: The guard has sent a zero, and the loop has yet to notice.
        has_ended: The loop has sent its last zero, so no more ticks are due.
    """

    _fields_ = (
        ("ticked", ctypes.c_double),
        ("pushed", ctypes.c_double),
        ("guarded_until", ctypes.c_double),
        ("was_cut", ctypes.c_bool),
        ("has_ended", ctypes.c_bool),
    )

    @classmethod
    def in_file(cls, descriptor: int) -> Pulse:
        return cls.from_buffer(mmap.mmap(descriptor, ctypes.sizeof(cls)))

    @classmethod
    def needing_no_guard(cls) -> Pulse:
        return cls(guarded_until=math.inf)

    @property
    def may_have_force(self) -> bool:
        return bool(self.pushed and self.ticked - self.pushed < _LINGER)
