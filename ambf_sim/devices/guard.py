"""A guard's process. It cuts the force when its parent, a device's process, stops ticking or dies."""

from __future__ import annotations

import contextlib
import gc
import logging
import os
import select
import signal
import sys
import time
from collections.abc import Callable
from multiprocessing.connection import Connection
from pathlib import Path

from ambf_sim.devices.cutoffs import Cutoff
from ambf_sim.devices.finding import describe_failure
from ambf_sim.devices.loop import STALE
from ambf_sim.devices.pulse import Pulse
from ambf_sim.errors import quote
from ambf_sim.helpers import log_to_terminal

LOOK_INTERVAL = 0.002  # s
_LOOKS_TO_KILL = 4  # that leaves about half of 20 ms for the process to end and the device to open
_PROMISE = 0.1  # s: the loop gives no force once its guard has been silent for that long
_REPEATING = 0.1  # s for which zeros are repeated, as the last force may arrive after the first of them
_log = logging.getLogger("ambf_sim")


class Parent:
    """The device's process, as Linux's scheduler sees it."""

    def __init__(self, pid: int) -> None:
        self._pid = pid
        self._clock = ~pid << 3 | 2  # what clock_getcpuclockid gives, which Python lacks
        self._used = 0.0

    def is_starved(self) -> bool:
        """Whether it is only waiting for a processor, and has had little of one since the last call."""
        try:
            before, self._used = self._used, time.clock_gettime(self._clock)
            threads = Path(f"/proc/{self._pid}/task").iterdir()
            states = ((each / "stat").read_bytes().rpartition(b")")[2].split()[0] for each in threads)
            return self._used - before < LOOK_INTERVAL / 2 and b"R" in states
        except OSError:  # it has just ended, or one of its threads has
            return False

    def kill(self) -> None:
        if os.getppid() == self._pid:
            os.kill(self._pid, signal.SIGKILL)


class Watch:
    """Decides when a loop has hung.

    A kill costs the person a second and a press of a button. So it counts the guard's own looks rather than time,
    which a stall of the whole computer would use up, and it spares a process that the computer is too busy to run.
    """

    def __init__(self, pulse: Pulse, is_exclusive: bool, is_starved: Callable[[], bool]) -> None:
        self._pulse, self._is_exclusive, self._is_starved = pulse, is_exclusive, is_starved
        self._ticked, self._looks, self._repeats_until = 0.0, 0, 0.0

    def must_cut(self, now: float) -> bool:
        """Is called every `LOOK_INTERVAL`."""
        pulse = self._pulse
        if pulse.ticked != self._ticked or pulse.has_ended or not pulse.may_have_force:
            self._ticked, self._looks, self._repeats_until = pulse.ticked, 0, 0.0
            return False
        if self._is_exclusive:
            self._looks += not self._is_starved()
            return self._looks >= _LOOKS_TO_KILL
        if now - self._ticked <= STALE:
            return False
        self._repeats_until = self._repeats_until or now + _REPEATING
        return now < self._repeats_until


def _has_closed(connection: Connection, seconds: float) -> bool:
    return bool(select.select([connection], [], [], seconds)[0])


def _guard(name: str, cutoff: Cutoff, pulse: Pulse, parent: Parent, connection: Connection) -> None:
    cutoff.prepare()
    gc.freeze()
    with contextlib.suppress(AttributeError, PermissionError):  # it takes Linux, and an rtprio limit
        os.sched_setscheduler(0, os.SCHED_FIFO, os.sched_param(1))
    watch = Watch(pulse, cutoff.is_exclusive, parent.is_starved)
    while not _has_closed(connection, LOOK_INTERVAL):
        now = time.monotonic()
        if watch.must_cut(now):
            if cutoff.is_exclusive:
                parent.kill()
                _has_closed(connection, _REPEATING)
                cutoff.cut()
                _log.warning("device %s: its driver hung with a force on, so its process was killed.", quote(name))
                return
            cutoff.cut()
        if pulse.guarded_until - now < 0.8 * _PROMISE and cutoff.is_ready():
            pulse.guarded_until = now + _PROMISE
    if pulse.may_have_force:
        cutoff.cut()
        until = time.monotonic() + _REPEATING * (not cutoff.is_exclusive)
        while time.monotonic() < until:
            time.sleep(LOOK_INTERVAL)
            cutoff.cut()


def main() -> None:
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT):
        signal.signal(number, signal.SIG_IGN)  # what ends its parent must not end it first
    sys.setswitchinterval(0.0002)
    log_to_terminal()
    link, memory, pid = map(int, sys.argv[1:])
    connection = Connection(link)
    try:
        name, cutoff = connection.recv()
    except EOFError:  # its parent has ended before it began
        return
    try:
        _guard(name, cutoff, Pulse.in_file(memory), Parent(pid), connection)
    except Exception as error:
        _log.warning("device %s: its guard cannot reach it: %s", quote(name), describe_failure(error))


if __name__ == "__main__":
    main()
