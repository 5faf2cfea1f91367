"""The ROS 1 bridge: a client of the simulator's socket that gives every object its State and Command topics.

It is a process of its own, so that rospy's threads and slow subscribers never hold up physics.
"""

from __future__ import annotations

import contextlib
import math
import os
import re
import resource
import signal
import sys
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from ambf_client import ros_environment
from ambf_client.commands import NO_COMMAND, BodyCommand, plain_fields
from ambf_client.errors import ClientError, SimulatorLost
from ambf_client.transports.connection import Connection, Listing, find_simulator
from ambf_client.transports.ros1 import advertise, subscribe
from ambf_sim.description.fields import LARGEST_NUMBER
from ambf_sim.runtime.watchdogs import TIMEOUT

_LOOK_INTERVAL = 0.02  # s: how soon a new subscriber or object is noticed
_TOUCH_INTERVAL = 0.01  # s: a repeated command reaches the simulator no more often than this
_RESETS = {"Reset": "reset", "Reset/Bodies": "reset_bodies", "ResetBodies": "reset_bodies"}


@dataclass
class _Sender:
    """A node that publishes on a Command topic. Each has a watchdog of its own."""

    heard: float
    divergences: int
    last: Any = None
    forwarded: float = -math.inf


def _changes(message: Any, sender: _Sender) -> dict[str, Any]:
    """Only what differs from the sender's last message is passed on, so repeating a command overrides nobody."""
    if message._type != "ambf_msgs/RigidBodyCmd":
        last, sender.last = sender.last, plain_fields(message)
        return sender.last if sender.last != last else {}
    command = BodyCommand.of(message)
    changes = command.changes_since(sender.last or NO_COMMAND, absent=None)
    numbers = (*command.cartesian[1], *(value for _, value in command.joints))
    if all(abs(number) <= LARGEST_NUMBER for number in numbers) and all(-1 <= mode <= 2 for mode, _ in command.joints):
        sender.last = command  # the simulator refuses any other whole, so it must not become the baseline
    return changes


class Topics:
    """The topics of one object."""

    def __init__(self, rospy: Any, connection: Connection, listing: Listing) -> None:
        self._connection = connection
        self._id = listing.id
        self._rates = listing.rates
        self._lock = threading.Lock()
        self._senders: dict[str, _Sender] = {}
        self._heard = self.due = -math.inf
        base = re.sub(r"[:\s]", "_", listing.name)  # the master refuses these
        self.publisher = advertise(rospy, f"{base}/State", f"ambf_msgs/{listing.kind}State", 10)
        self._ends = [
            self.publisher,
            subscribe(rospy, f"{base}/Command", f"ambf_msgs/{listing.kind}Cmd", self._on_command, None),
        ]
        for ending, request in _RESETS.items() if listing.kind == "World" else ():
            self._ends.append(
                subscribe(rospy, f"{base}/Command/{ending}", "std_msgs/Empty", partial(self._ask, request), 1)
            )

    def schedule(self, now: float) -> None:
        period = 1 / self._rates[now - self._heard < TIMEOUT]
        self.due = self.due + period if now - self.due < period else now + period

    def _ask(self, request: str, message: Any) -> None:
        with contextlib.suppress(SimulatorLost):
            self._connection.call(request, {})

    def _on_command(self, message: Any) -> None:
        node, connection = message._connection_header.get("callerid", ""), self._connection
        with self._lock, contextlib.suppress(SimulatorLost):
            now = time.monotonic()
            for name, other in list(self._senders.items()):
                if now - other.heard > TIMEOUT or other.divergences != connection.divergences:
                    connection.send({"source": name, "release": [self._id]})
                    del self._senders[name]
            if not self._senders:
                self.due = now
            sender = self._senders.setdefault(node, _Sender(now, connection.divergences))
            sender.heard = self._heard = now
            changes = _changes(message, sender)
            if changes or now - sender.forwarded > _TOUCH_INTERVAL:
                sender.forwarded = now
                commands = [(self._id, changes)] if changes else []
                connection.send({"source": node, "commands": commands, "touch": [self._id]})

    def close(self) -> None:
        for end in self._ends:
            end.unregister()


class Bridge:
    def __init__(self, rospy: Any, connection: Connection) -> None:
        self._rospy = rospy
        self._connection = connection
        self._catalogue: dict[str, Listing] = {}
        self._topics: dict[int, Topics] = {}

    def _follow(self, catalogue: dict[str, Listing]) -> None:
        listings = {listing.id: listing for listing in catalogue.values()}
        for number in self._topics.keys() - listings.keys():
            self._topics.pop(number).close()
        for number, listing in reversed(listings.items()):  # the world last, so whoever sees it sees them all
            if number not in self._topics:
                self._topics[number] = Topics(self._rospy, self._connection, listing)
        self._catalogue = catalogue

    def run(self) -> None:
        while not self._rospy.is_shutdown():
            self._connection.refresh(1.0)
            catalogue, frame = self._connection.view
            if catalogue is not self._catalogue:
                self._follow(catalogue)
                continue
            now = time.monotonic()
            wake = now + _LOOK_INTERVAL
            for listing in catalogue.values():
                topics = self._topics[listing.id]
                if topics.publisher.get_num_connections():
                    if topics.due <= now + 0.0002:
                        topics.publisher.publish(listing.state(frame))
                        topics.schedule(now)
                    wake = min(wake, topics.due)
            time.sleep(max(wake - time.monotonic(), 0.0))


def _say_once(said: set[str], text: str) -> None:
    if text.startswith("refused") and text not in said and len(said) < 100:
        said.add(text)
        print(f"warning: over ROS, {text}", file=sys.stderr)


def main(arguments: Sequence[str]) -> int:
    """Runs until the simulator at the given socket stops."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the simulator closes the socket, and then the topics go
    os.nice(10)
    with contextlib.suppress(ValueError, OSError):  # a peer takes about four descriptors for each object
        hard = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
        resource.setrlimit(resource.RLIMIT_NOFILE, (hard, hard))
    rospy, said = None, set[str]()
    try:
        if not (found := find_simulator(Path(arguments[0]))) or not ros_environment.has_ros1():
            return 1
        connection = Connection(*found, lambda text: _say_once(said, text))
        while not ros_environment.master_answers():
            connection.refresh(1.0)
            time.sleep(0.2)
        rospy = ros_environment.start_node("ambf_comm_node", handles_signals=False)
        Bridge(rospy, connection).run()
    except SimulatorLost:
        pass
    except (ClientError, ImportError, OSError) as error:
        print(f"error: the ROS bridge has stopped: {error}", file=sys.stderr)
        return 1
    finally:
        if rospy:
            rospy.signal_shutdown("the simulator has stopped")
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
