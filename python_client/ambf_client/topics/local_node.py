"""Topics with no ROS: they reach this process, and the objects of a simulator on its socket."""

from __future__ import annotations

import contextlib
import copy
import queue
import sys
import threading
import time
import traceback
from collections import deque
from functools import lru_cache
from pathlib import Path
from typing import Any

from ..errors import ClientError
from ..messages import type_of
from ..transports.connection import Connection, find_simulator, print_notice
from .bridge import Bridge
from .node import Callback, End, Publisher, RosNode

_RETRY_INTERVAL = 0.2  # s


class _Bus:
    def __init__(self) -> None:
        self.lock = threading.RLock()
        self.publishers: dict[str, list[_Publisher]] = {}
        self.subscribers: dict[str, list[_Subscriber]] = {}
        self.ready: queue.SimpleQueue[_Subscriber] = queue.SimpleQueue()
        threading.Thread(target=self._dispatch, name="ambf_topics", daemon=True).start()

    def _dispatch(self) -> None:
        while True:
            self.ready.get().deliver()


class _Subscriber:
    def __init__(self, bus: _Bus, name: str, callback: Callback, depth: int) -> None:
        self.name = name
        self._bus, self._callback = bus, callback
        self._waiting: deque[tuple[Any, str]] = deque(maxlen=max(depth, 1))
        with bus.lock:
            bus.subscribers.setdefault(name, []).append(self)
            for publisher in bus.publishers.get(name, ()):
                if publisher.latched is not None:
                    self.receive(publisher.latched, publisher)

    def receive(self, message: Any, sender: _Publisher) -> None:
        """Under the bus's lock."""
        if not self._waiting:
            self._bus.ready.put(self)
        self._waiting.append((message, str(id(sender))))

    def deliver(self) -> None:
        with self._bus.lock:
            waiting = list(self._waiting)
            self._waiting.clear()
        for message, sender in waiting:
            try:
                self._callback(message, sender)
            except Exception:
                traceback.print_exc()

    def get_num_connections(self) -> int:
        return len(self._bus.publishers.get(self.name, ()))

    def unregister(self) -> None:
        with self._bus.lock, contextlib.suppress(ValueError):
            self._waiting.clear()
            self._bus.subscribers[self.name].remove(self)


class _Publisher:
    def __init__(self, bus: _Bus, name: str, message_class: Any, latch: bool) -> None:
        self.name = name
        self.type = type_of(message_class)
        self.latched: Any = None
        self._bus, self._latch = bus, latch
        with bus.lock:
            bus.publishers.setdefault(name, []).append(self)

    def publish(self, message: Any) -> None:
        message = copy.deepcopy(message)  # scripts edit one message and publish it again
        with self._bus.lock:
            self.latched = message if self._latch else None
            for subscriber in self._bus.subscribers.get(self.name, ()):
                subscriber.receive(message, self)

    def get_num_connections(self) -> int:
        return len(self._bus.subscribers.get(self.name, ()))

    def unregister(self) -> None:
        with self._bus.lock, contextlib.suppress(ValueError):
            self._bus.publishers[self.name].remove(self)


class LocalNode(RosNode):
    """Nothing runs until the first use of a topic, which also prints `notice`."""

    def __init__(self, endpoint: Path | None, bus: _Bus | None = None, notice: str = "") -> None:
        super().__init__()
        self._endpoint, self._own_bus, self._notice = endpoint, bus, notice

    @property
    def _bus(self) -> _Bus:
        with _starting:
            if self._notice:
                print(self._notice, file=sys.stderr)
                self._notice = ""
            return self._own_bus or _bridged_bus(self._endpoint)

    def publisher(self, topic: str, message_class: Any, depth: int, latch: bool = False) -> Publisher:
        return _Publisher(self._bus, topic, message_class, latch)

    def subscriber(self, topic: str, message_class: Any, callback: Callback, depth: int, latch: bool = False) -> End:
        return _Subscriber(self._bus, topic, callback, depth)

    def published_topics(self) -> dict[str, str]:
        bus = self._bus
        with bus.lock:
            return {topic: publishers[0].type for topic, publishers in bus.publishers.items() if publishers}


def _bridge_to(endpoint: Path | None, bus: _Bus) -> Bridge | None:
    with contextlib.suppress(ClientError):
        if found := find_simulator(endpoint):
            return Bridge(LocalNode(endpoint, bus), Connection(*found, print_notice))
    return None


def _keep_bridging(bridge: Bridge | None, endpoint: Path | None, bus: _Bus) -> None:
    while True:
        if bridge:
            with contextlib.suppress(ClientError), contextlib.closing(bridge):
                bridge.run()
        time.sleep(_RETRY_INTERVAL)
        bridge = _bridge_to(endpoint, bus)


_starting = threading.RLock()


@lru_cache(maxsize=None)
def _bridged_bus(endpoint: Path | None) -> _Bus:
    bus = _Bus()
    first = _bridge_to(endpoint, bus)  # before returning, so that a script's first message is not lost
    threading.Thread(target=_keep_bridging, args=(first, endpoint, bus), name="ambf_bridge", daemon=True).start()
    return bus
