"""AMBF 3.0's abstraction layer: topics, time and rates on ROS 1, on ROS 2 and with neither."""

from __future__ import annotations

import time
from typing import Any, Callable, Sequence

from . import ros_environment, wire
from .conversion import seconds_and_nanoseconds
from .topics import choice
from .topics.node import End, RosNode


class ral:  # noqa: N801 - AMBF's name
    """A node. Topic names are put under its namespace. `node` is an rclpy node to use in place of a new one."""

    def __init__(self, node_name: str, namespace: str = "", node: Any = None) -> None:
        self._node_name = node_name
        self._namespace = namespace
        self._node = node if isinstance(node, RosNode) else choice.any_node(node_name, wire.named_endpoint(), node)
        self._ends: list[End] = []
        self._children: list[ral] = []

    @staticmethod
    def ros_version() -> int:
        return ros_environment.wanted_version()

    @staticmethod
    def parse_argv(argv: Sequence[str]) -> list[str]:
        return ros_environment.without_ros_arguments(argv)

    def node_name(self) -> str:
        return self._node_name

    def namespace(self) -> str:
        return self._namespace

    def _full_name(self, name: str) -> str:
        return "/" + "/".join(filter(None, (self._namespace.strip("/"), name.strip("/"))))

    def create_child(self, child_namespace: str) -> ral:
        self._children.append(ral(self._node_name, self._full_name(child_namespace), self._node))
        return self._children[-1]

    def publisher(self, topic: str, msg_type: Any, queue_size: int = 10, latch: bool = False) -> Any:
        self._ends.append(self._node.publisher(self._full_name(topic), msg_type, queue_size, latch))
        return self._ends[-1]

    def subscriber(
        self, topic: str, msg_type: Any, callback: Callable[[Any], None], queue_size: int = 10, latch: bool = False
    ) -> Any:
        name = self._full_name(topic)
        self._ends.append(self._node.subscriber(name, msg_type, lambda got, sender: callback(got), queue_size, latch))
        return self._ends[-1]

    def service_client(self, name: str, srv_type: Any) -> Any:
        return self._node.service_client(self._full_name(name), srv_type)

    def get_published_topics(self) -> list[list[str]]:
        middle = "/msg/" if self._node.version == 2 else "/"
        return [[topic, name.replace("/", middle)] for topic, name in self._node.published_topics().items()]

    def get_topic_name(self, pubsub: Any) -> str:
        return str(pubsub.name)

    def check_connections(self, timeout_seconds: float = 5.0, check_children: bool = True) -> None:
        deadline = time.monotonic() + timeout_seconds
        while lonely := [end.name for end in self._ends if not end.get_num_connections()]:
            if time.monotonic() > deadline:
                raise TimeoutError(f"no peer connected to {lonely} within {timeout_seconds} s")
            time.sleep(0.01)
        for child in self._children if check_children else ():
            child.check_connections(deadline - time.monotonic())

    def now(self) -> Any:
        return self._node.now()

    def now_msg(self) -> Any:
        """As a header takes it."""
        return self._node.now_message()

    def get_timestamp(self, t: Any) -> Any:
        """From a time, a header or a stamped message."""
        header = getattr(t, "header", t)
        return getattr(header, "stamp", header)

    def to_sec(self, t: Any) -> float:
        seconds, nanoseconds = seconds_and_nanoseconds(self.get_timestamp(t))
        return seconds + nanoseconds * 1e-9

    def create_time(self) -> Any:
        return self._node.zero_time()

    def create_duration(self, d: float) -> Any:
        return self._node.duration(d)

    def create_rate(self, rate_hz: float) -> Any:
        return self._node.rate(rate_hz)

    def sleep(self, seconds: float) -> None:
        time.sleep(seconds)

    def spin(self) -> None:
        """Returns at once: callbacks run in other threads."""
        self._node.spin()

    def spin_and_execute(self, function: Callable[..., Any], *arguments: Any) -> None:
        """Ctrl-C ends the function and the node."""
        self.spin()
        try:
            function(*arguments)
        except KeyboardInterrupt:
            self.shutdown()

    def on_shutdown(self, callback: Callable[[], None]) -> None:
        self._node.on_shutdown(callback)

    def shutdown(self) -> None:
        self._node.shutdown()

    def is_shutdown(self) -> bool:
        return self._node.is_shutdown()
