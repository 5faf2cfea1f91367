"""Who holds which command, and releasing those whose client has fallen silent."""

from __future__ import annotations

import heapq
import logging
import math
import time
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field

from ambf_client import wire
from ambf_sim.runtime.commands.orders import Order, Target
from ambf_sim.scene.objects import SceneObject

TIMEOUT = wire.WATCHDOG_TIMEOUT
MOST_TIMED = 1000  # commands of one client
_ROUNDING = 1e-9  # s
_log = logging.getLogger(__name__)


class WatchdogClock:
    """Runs with the wall clock, but with simulated time in lock-step, so that a slow client changes nothing."""

    def __init__(self, sim_time: float, is_lock_step: bool) -> None:
        self.is_lock_step = is_lock_step
        self._offset = sim_time if is_lock_step else time.monotonic()

    def now(self, sim_time: float) -> float:
        return (sim_time if self.is_lock_step else time.monotonic()) - self._offset

    def switch(self, sim_time: float, is_lock_step: bool) -> None:
        if is_lock_step != self.is_lock_step:
            now, self.is_lock_step = self.now(sim_time), is_lock_step
            self._offset += self.now(sim_time) - now


@dataclass(eq=False)
class _Hold:
    """What one client has asked of one object."""

    client: object
    owner: SceneObject
    orders: dict[Target, Order] = field(default_factory=dict)
    deadline: float = math.inf
    wrench_deadline: float = math.inf
    heard_on_wall: float = 0.0
    is_wanted: bool = True
    has_lapsed: bool = False
    is_timed: bool = False


def _is_of(holder: object, client: object) -> bool:
    return holder is client or (isinstance(holder, tuple) and holder[0] is client)


class Holds:
    """A joint or body follows the newest order for it. When that is withdrawn, it follows the one before, if any.

    Attributes:
        next_deadline: On the watchdog clock, the earliest moment at which `expire` has anything to do.
        revision: Changes whenever `followed` may have.
    """

    def __init__(self) -> None:
        self._holds: dict[object, dict[SceneObject, _Hold]] = {}
        self._claims: defaultdict[Target, dict[_Hold, None]] = defaultdict(dict)
        self.next_deadline = math.inf
        self.revision = 0
        self._timed: list[tuple[int, int, tuple[object, int]]] = []  # the step at which each ends, and its holder

    def followed(self) -> Iterator[tuple[SceneObject, Order]]:
        """The orders in force, each with the object through which it was given."""
        for target, claims in self._claims.items():
            if claims and (hold := next(reversed(claims))).orders[target].mode is not None:
                yield hold.owner, hold.orders[target]

    def command(
        self, client: object, owner: SceneObject, orders: Iterable[Order], now: float, wrench_timeout: float | None
    ) -> None:
        """`wrench_timeout` is the client's own watchdog, which ends a wrench and nothing else."""
        holds = self._holds.setdefault(client, {})
        hold = holds.get(owner) or holds.setdefault(owner, _Hold(client, owner))
        self._refresh(hold, now)
        for order in orders:
            if self._timed:
                self._supersede_timed(order.target)
            if order.mode is None:
                self._forget(hold, order.target)
            else:
                hold.orders[order.target] = order
                self._claim(hold, order)
            if order.target is owner:
                hold.wrench_deadline = math.inf
        if wrench_timeout is not None and owner in hold.orders and hold.orders[owner].mode == "wrench":
            hold.wrench_deadline = now + wrench_timeout
            self.next_deadline = min(self.next_deadline, hold.wrench_deadline)

    def has_room(self, client: object) -> bool:
        return sum(holder[0] is client for _, _, holder in self._timed) < MOST_TIMED

    def _supersede_timed(self, target: Target) -> None:
        for hold in [hold for hold in self._claims.get(target, ()) if hold.is_timed]:
            self._forget(hold, target)

    def command_until(self, client: object, owner: SceneObject, orders: Iterable[Order], step: int) -> None:
        """It needs no heartbeat, and may also let go of something for that long."""
        holder = client, self.revision
        hold = _Hold(holder, owner, {order.target: order for order in orders}, is_wanted=False, is_timed=True)
        self._holds[holder] = {owner: hold}
        heapq.heappush(self._timed, (step, self.revision, holder))
        for order in hold.orders.values():
            self._supersede_timed(order.target)
            self._claim(hold, order)

    def end_timed(self, step: int) -> float:
        """Those that are over at this step. Returns the steps until the next is."""
        while self._timed and self._timed[0][0] <= step:
            self.release(heapq.heappop(self._timed)[2])
        return self._timed[0][0] - step if self._timed else math.inf

    def hand_over(self, client: object, owners: Collection[SceneObject]) -> None:
        """Others' commands for these objects end, and so do this client's for all other objects."""
        for holder in list(self._holds):
            is_own = _is_of(holder, client)
            self.release(holder, [owner for owner in self._holds[holder] if (owner in owners) != is_own])

    def keep(self, client: object, owners: Collection[SceneObject], now: float, *, is_complete: bool) -> None:
        """The client still wants these. If the list `is_complete`, it no longer vouches for any others."""
        holds = self._holds.get(client, {})
        for hold in holds.values() if is_complete else ():
            hold.is_wanted = False
        for owner in owners:
            if owner in holds:
                self._refresh(holds[owner], now)

    def _refresh(self, hold: _Hold, now: float) -> None:
        hold.deadline, hold.heard_on_wall, hold.is_wanted = now + TIMEOUT, time.monotonic(), True
        self.next_deadline = min(self.next_deadline, hold.deadline)
        if hold.has_lapsed:
            hold.has_lapsed = False
            for order in hold.orders.values():
                self._claim(hold, order)

    def _claim(self, hold: _Hold, order: Order) -> None:
        claims = self._claims[order.target]
        claims.pop(hold, None)
        claims[hold] = None
        self.revision += 1
        order.act()

    def _withdraw(self, hold: _Hold, target: Target) -> None:
        claims = self._claims.get(target, {})
        if hold in claims:
            was_followed = next(reversed(claims)) is hold
            del claims[hold]
            self.revision += 1
            if was_followed and claims:
                next(reversed(claims)).orders[target].act()
            elif was_followed:
                target.drop_command()

    def _forget(self, hold: _Hold, target: Target) -> None:
        self._withdraw(hold, target)
        hold.orders.pop(target, None)

    def release(self, client: object, owners: Iterable[SceneObject] | None = None) -> None:
        """Forget a client's commands for these objects, or for all."""
        holds = self._holds.get(client, {})
        for owner in list(holds) if owners is None else owners:
            if hold := holds.pop(owner, None):
                for target in hold.orders:
                    self._withdraw(hold, target)
        if not holds:
            self._holds.pop(client, None)

    def release_with_sources(self, client: object) -> None:
        """A bridge holds commands for each node behind it, as the pair of itself and that node's name."""
        for holder in list(self._holds):
            if _is_of(holder, client):
                self.release(holder)

    def renew(self, now: float) -> None:
        """On leaving lock-step, when what is left of a deadline says nothing about when a heartbeat is due."""
        for hold in (hold for holds in self._holds.values() for hold in holds.values()):
            if hold.is_wanted and not hold.has_lapsed:
                hold.deadline = now + TIMEOUT

    def release_all(self) -> None:
        for client in list(self._holds):
            self.release(client)

    def drop_removed(self) -> None:
        """Forget the orders for objects that have left the world, and those given through them."""
        for target in [target for target in self._claims if not target.is_in_world]:
            del self._claims[target]
        for client, holds in list(self._holds.items()):
            for hold in holds.values():
                hold.orders = {target: order for target, order in hold.orders.items() if target.is_in_world}
            self.release(client, [owner for owner in holds if not owner.is_in_world])

    def reassert(self) -> None:
        """After a reset, a held pose pulls its camera or light straight back, as it does a body. Grasps end."""
        for hold in (hold for holds in self._holds.values() for hold in holds.values()):
            for order in [order for order in hold.orders.values() if order.mode == "grasp"]:
                self._forget(hold, order.target)
        for _, order in self.followed():
            order.act()

    def expire(self, now: float, steppers: Collection[object], *, is_lock_step: bool) -> None:
        self.next_deadline = math.inf
        for hold in (hold for holds in self._holds.values() for hold in holds.values()):
            if now >= hold.wrench_deadline - _ROUNDING:
                hold.wrench_deadline = math.inf
                self._forget(hold, hold.owner)
            if now >= hold.deadline - _ROUNDING:
                # Simulated time can pass faster than heartbeats come, and a client that is stepping is plainly alive.
                is_alive = hold.client in steppers or time.monotonic() - hold.heard_on_wall < TIMEOUT
                if is_lock_step and hold.is_wanted and is_alive:
                    hold.deadline = now + TIMEOUT
                else:
                    self._lapse(hold)
            self.next_deadline = min(self.next_deadline, hold.deadline, hold.wrench_deadline)

    def _lapse(self, hold: _Hold) -> None:
        hold.deadline, hold.has_lapsed = math.inf, True
        if hold.orders:
            _log.warning('WatchDog expired, Resetting "%s" command', hold.owner.name)
        for target in hold.orders:
            self._withdraw(hold, target)
