"""A guard's process. It cuts the force when its parent, a device's process, stops ticking or dies."""

from __future__ import annotations

import gc
import logging
import math
import os
import select
import signal
import sys
import threading
import time
from multiprocessing.connection import Connection

from ambf_sim.devices.finding import describe_failure
from ambf_sim.devices.guard.cutoff import Cutoff
from ambf_sim.devices.guard.pulse import SLOWEST_RATE, STALE, Pulse
from ambf_sim.devices.guard.scheduling import Parent, hurry
from ambf_sim.errors import quote
from ambf_sim.helpers import log_to_terminal

_LONGEST_PERIOD = 1 / SLOWEST_RATE  # s after a tick from which the next is overdue
_LOOK_INTERVAL = 0.001  # s, from then on
_LOOKS = 5  # so it decides after 8 ms, which leaves time for a process to end and a device to open
_PROMISE = 0.1  # s: the loop gives no force once its guard has been silent for that long
_REPEATING = 0.5  # s for which zeros are repeated, as the last force may arrive after the first of them
_TIME_TO_CUT = 5.0  # s
_log = logging.getLogger("ambf_sim")


class Watch:
    """Decides when a loop has hung.

    A kill costs the person a second and a press of a button. So it counts the guard's own looks rather than time,
    which a stall of the whole computer would use up, and it spares a process that the computer is too busy to run.
    """

    def __init__(self, pulse: Pulse, is_exclusive: bool, parent: Parent) -> None:
        self._pulse, self._is_exclusive, self._parent = pulse, is_exclusive, parent
        self._ticked, self._looks, self._repeats_until = 0.0, 0, math.inf
        self.interval = _LONGEST_PERIOD

    def must_cut(self, now: float) -> bool:
        """Also sets `interval`, after which it is to be called again."""
        pulse, ticked = self._pulse, self._pulse.ticked
        if ticked != self._ticked:
            self._ticked, self._looks, self._repeats_until = ticked, 0, math.inf
        if pulse.has_ended or not pulse.may_have_force or now > self._repeats_until:
            self.interval = _LONGEST_PERIOD
            return False
        self.interval = max(ticked + _LONGEST_PERIOD - now, _LOOK_INTERVAL)
        if now < ticked + _LONGEST_PERIOD:
            return False
        if self._looks < _LOOKS and self._parent.is_halted():
            self._looks = _LOOKS
        elif self._looks < _LOOKS and not self._parent.is_starved():
            self._looks += 1
            if self._is_exclusive and self._looks == _LOOKS - 2:  # early enough for a thread that wakes to be seen
                self._parent.wait_for_its_processors()
        if has_hung := self._looks >= _LOOKS or (now > ticked + STALE and not self._is_exclusive):
            self._repeats_until = min(self._repeats_until, now + _REPEATING)
        return has_hung and pulse.ticked == ticked


def _has_closed(connection: Connection, seconds: float) -> bool:
    return bool(select.select([connection], [], [], seconds)[0])


def _give_up(name: str) -> None:
    """A call that never returns would keep the device from every other process."""
    _log.error("device %s: it does not answer its guard either, and its force may still be on.", quote(name))
    os._exit(1)


def _guard(name: str, cutoff: Cutoff, pulse: Pulse, parent: Parent, connection: Connection) -> None:
    cutoff.prepare()
    gc.freeze()
    hurry(0)
    watch, has_hung = Watch(pulse, cutoff.is_exclusive, parent), False
    while not _has_closed(connection, watch.interval):
        now = time.monotonic()
        if watch.must_cut(now):
            if cutoff.is_exclusive:
                has_hung = not parent.is_dying()
                parent.kill()
                break
            pulse.was_cut = True
            cutoff.cut()
        if pulse.guarded_until - now < 0.8 * _PROMISE and cutoff.is_ready():
            pulse.guarded_until = now + _PROMISE
    if has_hung:
        _log.warning("device %s: its driver hung with a force on, so its process was killed.", quote(name))
    if pulse.may_have_force:
        deadline = threading.Timer(_TIME_TO_CUT, _give_up, [name])
        deadline.daemon = True
        deadline.start()
        _has_closed(connection, _REPEATING)
        cutoff.cut()
        until = time.monotonic() + _REPEATING * (not cutoff.is_exclusive)
        while time.monotonic() < until:
            time.sleep(_LOOK_INTERVAL)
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
