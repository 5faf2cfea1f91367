"""The real-time loop: it paces a World, runs the watchdogs, and waits for a client only in lock-step."""

from __future__ import annotations

import logging
import math
import os
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

from ambf_client import wire
from ambf_sim.errors import CommandError, DivergenceError
from ambf_sim.parameters import Parameter
from ambf_sim.runtime.commands.agents import Agents
from ambf_sim.runtime.commands.arbitration import Holds, WatchdogClock
from ambf_sim.runtime.companion import Companion
from ambf_sim.runtime.pacing import Pacer, Throttle
from ambf_sim.runtime.publishing.streams import Streams
from ambf_sim.scene.world import World

_IDLE_WAIT = 0.02  # s: how soon a signal or a deadline is noticed while nothing else happens
_LONGEST_BATCH = 0.005  # s of wall time that a long lock-step request may keep other clients waiting
_ALERT = 0.0003  # s awake after a lock-step reply: a quick client then keeps its own core, and warm caches
_log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class LoopSettings:
    """How a simulator runs.

    Attributes:
        frequency: Updates per wall second.
        speed: Simulated seconds per wall second.
        duration: Simulated seconds after which the loop ends; wall seconds count instead while it stands still.
        rates: Replace every object's idle and commanded publishing rates.
        agents: How many must have claimed a robot before the first cycle of a lock-step between them; 0 for none.
    """

    frequency: float = 1000.0
    speed: float = 1.0
    is_free_running: bool = False
    starts_paused: bool = False
    starts_in_lock_step: bool = False
    duration: float = math.inf
    rates: tuple[float, float] | None = None
    agents: int = 0


@dataclass
class _StepRequest:
    client: object
    remaining: int
    finish: Callable[[str | None], None]  # given an error, or None


class Loop:
    """`turn` does one update if one is due, and says how long nothing more will be."""

    def __init__(
        self,
        world: World,
        settings: LoopSettings,
        streams: Streams,
        companion: Companion,
        on_divergence: Callable[[str], None],
    ) -> None:
        self._streams = streams
        self._on_divergence = on_divergence
        self.world = world
        self.companion = companion
        self.pacer = Pacer(settings.frequency, settings.speed, world.timestep, settings.is_free_running)
        self.throttle = Throttle()
        self.holds = Holds()
        self._pausers: set[object] = {self} if settings.starts_paused else set()
        self._waits_for_steps = settings.starts_in_lock_step
        self._clock = WatchdogClock(world.time, settings.starts_in_lock_step or bool(settings.agents))
        self.agents = Agents(world, settings.agents)
        self._steppers: set[object] = set()
        self._requests: deque[_StepRequest] = deque()
        self._batch = 1
        self._alert_until = 0.0
        self._divergence: str | None = None
        self._duration = settings.duration
        self._started = self._last_turn = time.monotonic()
        self._time_still = 0.0
        self._is_by_clock = False
        self._session = world.scene.stage.session
        # Steps that are asked for, or recorded, must repeat exactly.
        self._session.may_wait = lambda: not self._is_by_clock or bool(world.scene.journal.listeners)
        self._define_variables()

    def _define_variables(self) -> None:
        define, pacer = self.world.variables.define, self.pacer
        speed = Parameter(1.0, "Simulated seconds per wall second.", least=1e-4, most=1e4)
        define("speed", speed, lambda: pacer.speed, pacer.set_speed)
        define("speed.achieved", Parameter(0.0, "In the last second."), lambda: pacer.rate * pacer.span)
        paused = Parameter(False, "It lasts when the client that set it has gone.")
        define("paused", paused, lambda: self.is_paused, lambda is_on: self.pause(self) if is_on else self.resume())

    def begin(self) -> None:
        """The time until now was spent on starting."""
        self._last_turn = time.monotonic()
        self.pacer.restart()

    @property
    def is_finished(self) -> bool:
        return self.world.time + self._time_still >= self._duration - 1e-9

    @property
    def is_paused(self) -> bool:
        return bool(self._pausers)

    @property
    def has_diverged(self) -> bool:
        return self._divergence is not None

    def watchdog_time(self) -> float:
        return self._clock.now(self.world.time)

    def frame_header(self) -> tuple[float, ...]:
        wall_time = time.monotonic() - self._started
        return (
            0.0,
            self.pacer.updates,
            self.world.time,
            wall_time,
            time.time(),
            wire.BY_AGENTS if self.agents.count and not self._steppers else self._clock.is_lock_step,
            self.is_paused,
            self.pacer.rate,
        )

    def _update_mode(self) -> None:
        was_lock_step = self._clock.is_lock_step
        self._clock.switch(self.world.time, self._waits_for_steps or bool(self._steppers or self.agents.count))
        if was_lock_step and not self._clock.is_lock_step:
            self.holds.renew(self.watchdog_time())

    def request_steps(self, client: object, count: int, finish: Callable[[str | None], None]) -> None:
        if self._divergence:
            raise CommandError(self._divergence)
        self._steppers.add(client)
        self._update_mode()
        self._requests.append(_StepRequest(client, count, finish))

    def end_turn(self, client: object, finish: Callable[..., None]) -> None:
        if self._divergence:
            raise CommandError(self._divergence)
        self.agents.end_turn(client, finish)

    def pause(self, client: object) -> None:
        self._pausers.add(client)

    def end_pause(self, client: object) -> None:
        """Only its own."""
        self._pausers.discard(client)

    def raise_divergence(self) -> None:
        """If there has been one. It is then the caller's to mend."""
        report, self._divergence = self._divergence, None
        if report:
            raise DivergenceError(report)

    def resume(self) -> None:
        if self._divergence:
            raise CommandError(self._divergence)
        self._pausers.clear()
        self._waits_for_steps = False
        self._steppers = {request.client for request in self._requests}
        self._update_mode()

    def reset(self, *, bodies_only: bool) -> None:
        self.world.reset(bodies_only=bodies_only)
        with self.world.scene.journal.commands_from("client"):
            self.holds.reassert()
        self.companion.reset()
        self._streams.send_reset(self.holds, bodies_only=bodies_only)
        self._divergence = None

    def forget(self, client: object) -> None:
        self.holds.release_with_sources(client)
        self._streams.forget(client)
        self.agents.forget(client)
        self._pausers.discard(client)
        self._requests = deque(request for request in self._requests if request.client is not client)
        self._steppers.discard(client)
        self._update_mode()
        if self.throttle.client is client:
            self.throttle.client = None

    def turn(self) -> float:
        now = time.monotonic()
        elapsed, self._last_turn = now - self._last_turn, now
        self.pacer.measure(now)
        if (watchdog_time := self.watchdog_time()) >= self.holds.next_deadline - 1e-9:
            self.holds.expire(
                watchdog_time, {*self._steppers, *self.agents.by_client}, is_lock_step=self._clock.is_lock_step
            )
        if self._streams and (self._requests or not self.pacer.period) and self._streams.are_behind(now):
            return _IDLE_WAIT
        if self._requests:
            self._serve_steps(self._requests[0], watchdog_time, now)
            self._alert_until = time.monotonic() + _ALERT
            return 0.0
        if now < self._alert_until:
            os.sched_yield()  # the client may be waiting for this core
            return 0.0
        if self._session.lacks_kernel:  # no time counts, not even towards the duration
            self._streams.flush()
            self.companion.stand_still()
            self.pacer.restart()
            return _IDLE_WAIT
        agents, is_halted = self.agents, self.is_paused or self._divergence
        is_granted = (not is_halted and agents.may_run(now)) if agents.count else self.throttle.is_granting
        if is_halted or self.throttle.is_holding(now) or (self._clock.is_lock_step and not is_granted):
            self._streams.flush()  # no update comes to do it
            self._time_still += 0.0 if self._steppers or agents.are_awaited else elapsed
            if is_halted:
                self.companion.stand_still()
            elif agents.are_playing:  # the time that they think is made good
                return min(agents.patience(now) or _IDLE_WAIT, _IDLE_WAIT)
            self.pacer.restart()
            return _IDLE_WAIT
        if now >= self.pacer.due:
            self._advance(1, is_by_clock=True)
            self.throttle.count_update()
            self.pacer.advance(now)
        return min(max(self.pacer.due - time.monotonic(), 0.0), _IDLE_WAIT)

    def _serve_steps(self, request: _StepRequest, watchdog_time: float, now: float) -> None:
        until_event = min(
            self.holds.next_deadline - watchdog_time, self._duration - self._time_still - self.world.time, 1e6
        )
        updates = min(request.remaining, self._batch, max(int(until_event / self.pacer.span + 1e-6), 1))
        updates = min(updates, 1) if self._streams else updates
        self._advance(updates)
        request.remaining -= updates
        self._batch = max(int(updates * _LONGEST_BATCH / max(time.monotonic() - now, 1e-6)), 1)
        if not request.remaining or self._divergence:
            self._requests.popleft().finish(self._divergence)

    def _step(self, count: int) -> None:
        """In parts, so that timed commands end at their step."""
        while True:
            steps = int(min(self.holds.end_timed(self.world.scene.stage.steps), count))
            if not steps:
                return
            self.world.step(steps)
            count -= steps

    def _advance(self, updates: int, *, is_by_clock: bool = False) -> None:
        if self._divergence:
            return
        if self._streams:
            self._streams.send_commands(self.holds)
        self._is_by_clock = is_by_clock
        try:
            self.companion.before_update()
            most = self.agents.steps_left() if is_by_clock and self.agents.count else math.inf
            self._step(int(min(self.pacer.steps_in(updates), most)))
            self.companion.after_update()
        except DivergenceError as error:
            self._divergence = str(error)
            self.holds.release_all()
            report = f"{error} It stands still until then, and all commands have been released."
            _log.error("%s", report)
            self._on_divergence(report)
            self.agents.fail(self._divergence)
        self.pacer.updates += updates
        if self._streams and updates:
            self._streams.send_state(self.frame_header())
        self.agents.after_steps()
