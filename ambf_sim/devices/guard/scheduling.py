"""What a guard asks of Linux's scheduler, for itself and about its parent."""

from __future__ import annotations

import contextlib
import os
import signal
import time
from pathlib import Path

_ENDING_FLAGS = 0x404  # PF_EXITING and PF_SIGNALED
_LITTLE = 0.0005  # s of a processor between two looks


def hurry(thread: int) -> None:
    with contextlib.suppress(AttributeError, OSError):  # it takes Linux, and an rtprio limit
        os.sched_setscheduler(thread, os.SCHED_FIFO, os.sched_param(1))


class Parent:
    def __init__(self, pid: int) -> None:
        self._pid, self._threads = pid, Path(f"/proc/{pid}/task")
        self._clock = ~pid << 3 | 2  # what clock_getcpuclockid gives, which Python lacks
        self._used = 0.0

    def _facts(self, thread: Path) -> list[bytes]:
        """The fields of `stat` from the third on, which is the state."""
        return (thread / "stat").read_bytes().rpartition(b")")[2].split()

    def is_dying(self) -> bool:
        try:
            facts = self._facts(self._threads / str(self._pid))
        except OSError:
            return os.getppid() != self._pid
        return bool(int(facts[6]) & _ENDING_FLAGS or int(facts[28]) >> signal.SIGKILL - 1 & 1)

    def is_halted(self) -> bool:
        """Whether it is stopped or dying, so that it is sure not to tick."""
        with contextlib.suppress(OSError):
            if self._facts(self._threads / str(self._pid))[0] in b"Tt":
                return True
        return self.is_dying()

    def is_starved(self) -> bool:
        """Whether it is only waiting for a processor, and has had little of one since the last call."""
        try:
            before, self._used = self._used, time.clock_gettime(self._clock)
            is_runnable = any(self._facts(each)[0] == b"R" for each in self._threads.iterdir())
        except OSError:  # it has just ended, or one of its threads has
            return False
        return is_runnable and self._used - before < _LITTLE

    def wait_for_its_processors(self) -> None:
        """A virtual machine's host may hold one processor up. A thread that is due to wake on it then looks hung."""
        with contextlib.suppress(AttributeError, OSError), contextlib.ExitStack() as stack:
            stack.callback(os.sched_setaffinity, 0, os.sched_getaffinity(0))
            threads = map(self._facts, self._threads.iterdir())
            for processor in {int(facts[36]) for facts in threads if facts[0] == b"S"}:
                os.sched_setaffinity(0, {processor})

    def kill(self) -> None:
        if os.getppid() == self._pid:
            threads = [int(each.name) for each in self._threads.glob("*")]
            os.kill(self._pid, signal.SIGKILL)
            for thread in threads:  # the device is free only when each has run to its end
                hurry(thread)
