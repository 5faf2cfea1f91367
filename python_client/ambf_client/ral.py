"""AMBF 3.0's abstraction layer: topics through rospy when a master is running; time and rates always."""

from __future__ import annotations

import atexit
import time
from typing import Any, Callable, Sequence

from ambf_client import ros_environment
from ambf_client.errors import ClientError
from ambf_client.messages import Time, stamp


class Rate:
    """Sleeps so that a loop runs at `hertz` on the wall clock."""

    def __init__(self, hertz: float) -> None:
        self._period = 1.0 / hertz
        self._deadline = time.monotonic()

    def sleep(self) -> None:
        now = time.monotonic()
        self._deadline = max(self._deadline + self._period, now - self._period)
        time.sleep(max(self._deadline - now, 0.0))


class ral:  # noqa: N801 - AMBF's name
    """A node. Topic names are put under its namespace."""

    def __init__(self, node_name: str, namespace: str = "", node: Any = None) -> None:
        self._node_name = node_name
        self._namespace = namespace
        has_master = ros_environment.master_answers() and ros_environment.has_ros1()
        self._rospy = ros_environment.start_node(node_name) if has_master else None
        self._is_shut_down = False
        self._ends: list[Any] = []
        self._children: list[ral] = []
        self._callbacks: list[Callable[[], None]] = []

    @staticmethod
    def ros_version() -> int:
        return 1

    @staticmethod
    def parse_argv(argv: Sequence[str]) -> list[str]:
        return [argument for argument in argv if ":=" not in argument]

    def node_name(self) -> str:
        return self._node_name

    def namespace(self) -> str:
        return self._namespace

    def _full_name(self, name: str) -> str:
        return "/" + "/".join(filter(None, (self._namespace.strip("/"), name.strip("/"))))

    def create_child(self, child_namespace: str) -> ral:
        self._children.append(ral(self._node_name, self._full_name(child_namespace)))
        return self._children[-1]

    def _ros(self) -> Any:
        if self._rospy is None:
            raise ClientError(
                f"topics need a ROS master at {ros_environment.master_uri()}, and rospy: {ros_environment.INSTALL_HINT}"
            )
        return self._rospy

    def publisher(self, topic: str, msg_type: Any, queue_size: int = 10, latch: bool = False) -> Any:
        self._ends.append(self._ros().Publisher(self._full_name(topic), msg_type, queue_size=queue_size, latch=latch))
        return self._ends[-1]

    def subscriber(
        self, topic: str, msg_type: Any, callback: Callable[[Any], None], queue_size: int = 10, latch: bool = False
    ) -> Any:
        self._ends.append(self._ros().Subscriber(self._full_name(topic), msg_type, callback, queue_size=queue_size))
        return self._ends[-1]

    def service_client(self, name: str, srv_type: Any) -> Any:
        return self._ros().ServiceProxy(self._full_name(name), srv_type)

    def get_published_topics(self) -> list[list[str]]:
        return list(self._rospy.get_published_topics()) if self._rospy else []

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
        return self._rospy.Time.now() if self._rospy else stamp(time.time())

    def now_msg(self) -> Any:
        return self.now()

    def get_timestamp(self, t: Any) -> Any:
        """From a time, a header or a stamped message."""
        header = getattr(t, "header", t)
        return getattr(header, "stamp", header)

    def to_sec(self, t: Any) -> float:
        return float(self.get_timestamp(t).to_sec())

    def create_time(self) -> Any:
        return stamp(0.0)

    def create_duration(self, d: float) -> Any:
        return stamp(max(d, 0.0)) - stamp(max(-d, 0.0)) if ros_environment.has_ros1() else Time(d)

    def create_rate(self, rate_hz: float) -> Any:
        return self._rospy.Rate(rate_hz) if self._rospy else Rate(rate_hz)

    def sleep(self, seconds: float) -> None:
        time.sleep(seconds)

    def spin(self) -> None:
        """Returns at once: rospy runs callbacks in threads of its own."""

    def spin_and_execute(self, function: Callable[..., Any], *arguments: Any) -> None:
        function(*arguments)

    def on_shutdown(self, callback: Callable[[], None]) -> None:
        if self._rospy:
            self._rospy.on_shutdown(callback)
        else:
            if not self._callbacks:
                atexit.register(self.shutdown)
            self._callbacks.append(callback)

    def shutdown(self) -> None:
        self._is_shut_down = True
        if self._rospy:
            self._rospy.signal_shutdown("the script asked for it")
        while self._callbacks:
            self._callbacks.pop(0)()

    def is_shutdown(self) -> bool:
        return self._is_shut_down or bool(self._rospy and self._rospy.is_shutdown())
