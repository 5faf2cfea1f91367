"""When updates are due, and how many physics steps each one is."""

from __future__ import annotations

import logging
import math
import time

from ambf_sim.runtime.commands.arbitration import TIMEOUT

_LONGEST_BACKLOG = 0.1  # s: a shorter hold-up is made good, and a longer one is written off
_MOST_STEPS = 1000  # in an update, during which no client or signal is heard
_WARNING_INTERVAL = 30.0  # s
_log = logging.getLogger(__name__)


class Pacer:
    """An update spans `speed` / `frequency` simulated seconds, in from 1 to 1000 fixed steps.

    Attributes:
        due: When the next update should start, on the monotonic clock.
        rate: The updates made in the last second.
    """

    def __init__(self, frequency: float, speed: float, timestep: float, is_free_running: bool) -> None:
        self._frequency, self._timestep, self._is_free_running = frequency, timestep, is_free_running
        self.set_speed(speed)
        self.updates = 0
        self.rate = 0.0
        self._counted_from = time.monotonic()
        self._counted_updates = 0
        self._has_slipped = False
        self._warned_at = -math.inf

    def set_speed(self, speed: float) -> None:
        self.speed = speed
        self._steps_per_update = min(max(speed / self._frequency / self._timestep, 1.0), _MOST_STEPS)
        self.span = self._steps_per_update * self._timestep
        self.period = 0.0 if self._is_free_running else self.span / speed
        self.due = time.monotonic()

    def steps_in(self, updates: int) -> int:
        """The physics steps that the next `updates` hold. A remainder is carried over."""
        before, after = (
            math.floor(count * self._steps_per_update + 1e-6) for count in (self.updates, self.updates + updates)
        )
        return after - before

    def restart(self) -> None:
        """After standing still, there is nothing to catch up with."""
        self.due = time.monotonic()

    def advance(self, now: float) -> None:
        self.due += self.period
        if now - self.due > max(_LONGEST_BACKLOG, self.period):
            self.due, self._has_slipped = now, bool(self.period)

    def measure(self, now: float) -> None:
        if now - self._counted_from < 1.0:
            return
        self.rate = (self.updates - self._counted_updates) / (now - self._counted_from)
        if self._has_slipped and self.rate * self.period < 0.98 and now - self._warned_at > _WARNING_INTERVAL:
            self._warned_at = now
            _log.warning(
                "simulated time is falling behind: it runs at %.2f times real time, not %.2f.",
                self.rate * self.span,
                self.span / self.period,
            )
        self._counted_from, self._counted_updates, self._has_slipped = now, self.updates, False


class Throttle:
    """AMBF's lock-step through WorldCmd: each change of `step_clock` lets `n_skip_steps` updates pass."""

    def __init__(self) -> None:
        self.client: object = None  # who switched it on
        self._remaining = 0
        self._clock = False
        self._deadline = math.inf

    def command(self, client: object, is_enabled: bool, clock: bool, skips: int) -> None:
        if is_enabled and (self.client is None or (self._remaining == 0 and clock != self._clock)):
            self._remaining = max(skips, 1)
        self.client = client if is_enabled else None
        self._clock = clock
        self.keep(client)

    def keep(self, client: object) -> None:
        if client is self.client:
            self._deadline = time.monotonic() + TIMEOUT

    def is_holding(self, now: float) -> bool:
        if self.client is not None and now > self._deadline:
            _log.warning('WatchDog expired, Resetting "World" command')
            self.client = None
        return self.client is not None and self._remaining == 0

    @property
    def is_granting(self) -> bool:
        return self.client is not None and self._remaining > 0

    def count_update(self) -> None:
        self._remaining = max(self._remaining - 1, 0)
