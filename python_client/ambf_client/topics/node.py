"""What the client, `ral` and the bridge need from any carrier of topics."""

from __future__ import annotations

import atexit
import time
from abc import ABC, abstractmethod
from typing import Any, Callable, Protocol

from ..errors import ClientError
from ..messages import Time, stamp
from ..ros_environment import has_ros1

Callback = Callable[[Any, str], None]  # given a message, and a name for whoever sent it


class End(Protocol):
    """A publisher or subscriber, as rospy has them."""

    name: str

    def get_num_connections(self) -> int: ...

    def unregister(self) -> None: ...


class Publisher(End, Protocol):
    def publish(self, message: Any) -> None: ...


class Rate:
    """Sleeps so that a loop runs at `hertz` on the wall clock."""

    def __init__(self, hertz: float) -> None:
        self._period = 1.0 / hertz
        self._deadline = time.monotonic()

    def sleep(self) -> None:
        now = time.monotonic()
        self._deadline = max(self._deadline + self._period, now - self._period)
        time.sleep(max(self._deadline - now, 0.0))


def legal_node_name(name: str) -> str:
    legal = "".join(letter if letter.isascii() and letter.isalnum() else "_" for letter in name)
    return legal if legal[:1].isalpha() else f"ambf{legal}"


class RosNode(ABC):
    """Topics are named in full. Callbacks run in other threads, and publishing never waits for a subscriber.

    Attributes:
        version: The ROS whose names and message layouts apply.
    """

    version = 1

    def __init__(self) -> None:
        self._is_shut_down = False
        self._farewells: list[Callable[[], None]] = []

    @abstractmethod
    def publisher(self, topic: str, message_class: Any, depth: int, latch: bool = False) -> Publisher: ...

    @abstractmethod
    def subscriber(self, topic: str, message_class: Any, callback: Callback, depth: int, latch: bool = False) -> End:
        """Of the messages that wait for `callback`, the newest `depth` are kept."""

    @abstractmethod
    def published_topics(self) -> dict[str, str]:
        """The "package/Message" of each topic."""

    def state_publisher(self, topic: str, message_class: Any, depth: int) -> Publisher:
        """A latched one, for a caller that also repeats its state to each new subscriber."""
        return self.publisher(topic, message_class, depth, True)

    def can_register(self) -> bool:
        """Whether a new publisher or subscriber can be made without waiting."""
        return True

    def from_bytes(self, data: bytes) -> Any:
        """What a publisher takes in place of a message that has already been serialised."""
        return data

    def service_client(self, name: str, service_class: Any) -> Any:
        raise ClientError(f"the service {name} needs rospy and a master, or rclpy.")

    def spin(self) -> None:  # noqa: B027
        """Start running callbacks, if that has been left to the script."""

    def now(self) -> Any:
        return stamp(time.time())

    def now_message(self) -> Any:
        return self.now()

    def zero_time(self) -> Any:
        return stamp(0.0)

    def duration(self, seconds: float) -> Any:
        return stamp(max(seconds, 0.0)) - stamp(max(-seconds, 0.0)) if has_ros1() else Time(seconds)

    def rate(self, hertz: float) -> Any:
        return Rate(hertz)

    def on_shutdown(self, callback: Callable[[], None]) -> None:
        if not self._farewells:
            atexit.register(self.shutdown)
        self._farewells.append(callback)

    def shutdown(self) -> None:
        self._is_shut_down = True
        while self._farewells:
            self._farewells.pop(0)()

    def is_shutdown(self) -> bool:
        return self._is_shut_down
