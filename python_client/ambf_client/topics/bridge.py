"""A client of the simulator's socket that gives every object its State and Command topics."""

from __future__ import annotations

import contextlib
import math
import threading
import time
from functools import partial
from typing import Any, Callable, NamedTuple, Sequence

from .. import ports, wire
from ..errors import CommandRefused, SimulatorLost
from ..messages import message_class
from ..transports.connection import Connection, print_notice
from ..transports.listing import Listing
from .names import AMOUNT_TYPE, AMOUNTS, RESET_ENDINGS, TopicNames
from .node import End, Publisher, RosNode
from .relay import Relay

_LOOK_INTERVAL = 0.02  # s: how soon a new subscriber or object is noticed
_EARLY = 0.0002  # s: sleeping for less than this takes longer
_FAST = 0.005  # s between messages
_STATE_DEPTH = 10
_COMMAND_DEPTH = 100


class Feed(NamedTuple):
    """A published topic.

    Attributes:
        make: The message for a frame, or None to send none.
        rates: In Hz, while the object `owner` is idle and while it is commanded.
    """

    type: str
    make: Callable[[Sequence[float]], Any]
    owner: int
    rates: Sequence[float]


def _amount(slot: int, frame: Sequence[float]) -> Any:
    return message_class(AMOUNT_TYPE)(frame[slot])


def _output(listing: Listing, name: str, frame: Sequence[float]) -> Any:
    return listing.output(name, frame).message()


class Bridge:
    """Only topics that have subscribers cost anything."""

    def __init__(self, node: RosNode, connection: Connection) -> None:
        self._node = node
        self._connection = connection
        self._names = TopicNames(node.version)
        self._catalogue: dict[str, Listing] = {}
        self._listings: dict[str, Listing] = {}
        self._feeds: dict[str, Feed] = {}
        self._publishers: dict[str, Publisher] = {}
        self._due: dict[str, float] = {}  # of the topics that have subscribers
        self._outbox: dict[str, Any] = {}
        self._relays: dict[int, Relay] = {}
        self._subscribers: dict[int, list[End]] = {}
        self._wake = threading.Event()
        self._follow(connection.view[0])

    def _state_maker(self, listing: Listing) -> Callable[[Sequence[float]], Any]:
        return listing.state

    def _feeds_for(self, listings: dict[str, Listing]) -> dict[str, Feed]:
        """`listings` are by what comes before `/State`."""
        amounts = {
            f"{base}/{name}": Feed(AMOUNT_TYPE, partial(_amount, listing.slots[name]), listing.id, listing.rates)
            for base, listing in listings.items()
            for name in AMOUNTS
            if name in listing.slots
        }
        states = {
            f"{base}/State": Feed(listing.type, self._state_maker(listing), listing.id, listing.rates)
            for base, listing in listings.items()
        }
        outputs = {
            f"{base}/{name}": Feed(ports.ARRAY_TYPE, partial(_output, listing, name), listing.id, listing.rates)
            for base, listing in listings.items()
            for name in listing.outputs
        }
        return {**amounts, **outputs, **states}

    def _follow(self, catalogue: dict[str, Listing]) -> None:
        bases = self._names.assign(catalogue)
        # The world comes last, so whoever sees it sees them all.
        self._listings = {bases[name]: listing for name, listing in reversed(list(catalogue.items()))}
        feeds = self._feeds_for(self._listings)
        for number in self._relays.keys() - {listing.id for listing in catalogue.values()}:
            del self._relays[number]
            for subscriber in self._subscribers.pop(number):
                subscriber.unregister()
        for topic in list(self._publishers):
            if topic not in feeds or feeds[topic].owner != self._feeds[topic].owner:
                self._publishers.pop(topic).unregister()
        self._catalogue, self._feeds, self._due, self._outbox = catalogue, feeds, {}, {}
        self._register()

    def _register(self) -> None:
        """While the master is away, the topics that exist go on and new ones wait."""
        if len(self._publishers) == len(self._feeds) or not self._node.can_register():
            return
        for topic, feed in self._feeds.items():
            if topic not in self._publishers:
                self._publishers[topic] = self._node.publisher(topic, message_class(feed.type), _STATE_DEPTH)
        for base, listing in self._listings.items():
            if listing.id not in self._relays:
                self._listen(base, listing)

    def _listen(self, base: str, listing: Listing) -> None:
        relay = self._relays[listing.id] = Relay(self._connection, listing.id)
        subscribe, command_class = self._node.subscriber, message_class(f"ambf_msgs/{listing.kind}Cmd")
        ends = [subscribe(f"{base}/Command", command_class, partial(self._on_command, relay), _COMMAND_DEPTH)]
        for ending, request in RESET_ENDINGS.items() if listing.kind == "World" else ():
            ends.append(subscribe(base + ending, message_class("std_msgs/Empty"), partial(self._ask, request), 1))
        for name in listing.inputs:
            hear = partial(self._on_command, relay, port=name)
            ends.append(subscribe(f"{base}/Command/{name}", message_class(ports.ARRAY_TYPE), hear, _COMMAND_DEPTH))
        self._subscribers[listing.id] = ends

    def _ask(self, request: str, message: Any, sender: str) -> None:
        with contextlib.suppress(SimulatorLost):
            self._connection.call(request, {})

    def _on_command(self, relay: Relay, message: Any, sender: str, port: str = "") -> None:
        now = time.monotonic()
        was_idle = now - relay.heard > wire.WATCHDOG_TIMEOUT
        try:
            relay.hear(message, sender, now, port)
        except CommandRefused as error:
            print_notice(f"refused a command: {error}")
        except SimulatorLost:
            return
        if was_idle:
            self._wake.set()

    def _period(self, feed: Feed, now: float) -> float:
        return 1 / feed.rates[now - self._relays[feed.owner].heard < wire.WATCHDOG_TIMEOUT]

    def _look(self, now: float) -> None:
        self._register()
        self._due = {
            topic: min(self._due.get(topic, now), now + self._period(self._feeds[topic], now))
            for topic, publisher in self._publishers.items()
            if publisher.get_num_connections()
        }

    def _publish(self, frame: Sequence[float]) -> None:
        """Topics of one rate share a frame. Their messages then leave between those of the fastest topics."""
        now, fastest = time.monotonic(), []
        for topic, due in self._due.items():
            if due <= now + _EARLY:
                feed = self._feeds[topic]
                period = self._period(feed, now)
                self._due[topic] = (math.floor((now + _EARLY) / period) + 1) * period
                if (message := feed.make(frame)) is not None:
                    self._outbox[topic] = message
                    fastest += [topic] * (period < _FAST)
        for topic in fastest:
            self._publishers[topic].publish(self._outbox.pop(topic))
        next_due = min(self._due.values(), default=math.inf)
        for count, topic in enumerate(list(self._outbox)):
            if count > len(fastest) and time.monotonic() > next_due - _EARLY:
                break
            self._publishers[topic].publish(self._outbox.pop(topic))

    def run(self) -> None:
        """Until the node shuts down. Raises `SimulatorLost` when the simulator stops."""
        next_look = 0.0
        while not self._node.is_shutdown():
            self._connection.refresh(1.0)
            catalogue, frame = self._connection.view
            if catalogue is not self._catalogue:
                self._follow(catalogue)
                continue
            now = time.monotonic()
            if now >= next_look or self._wake.is_set():
                self._wake.clear()
                self._look(now)
                next_look = now + _LOOK_INTERVAL
            self._publish(frame)
            self._wake.wait(max(min([next_look, *self._due.values()]) - time.monotonic(), 0.0))

    def close(self) -> None:
        for ends in (self._publishers.values(), *self._subscribers.values()):
            for end in ends:
                end.unregister()
        self._connection.close()
