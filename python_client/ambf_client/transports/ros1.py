"""Handles over ROS 1 topics."""

from __future__ import annotations

import copy
import time
import warnings
from typing import TYPE_CHECKING, Any, Callable

from ambf_client import commands
from ambf_client.errors import ClientError, SimulatorLost
from ambf_client.messages import message_class, names_in
from ambf_client.transports.base import Transport

if TYPE_CHECKING:
    from ambf_client.handle import Handle

_CONNECT_TIMEOUT = 10.0  # s
_SILENCE = 0.5  # s without a State, after which a getter looks whether the publisher is still there
_RESET_TOPICS = {"reset": "/Command/Reset", "reset_bodies": "/Command/Reset/Bodies"}


def advertise(rospy: Any, topic: str, message_type: str, queue_size: int) -> Any:
    with warnings.catch_warnings():  # AMBF's names may hold a '-', which rospy frowns on but carries
        warnings.simplefilter("ignore")
        return rospy.Publisher(topic, message_class(message_type), queue_size=queue_size, tcp_nodelay=True)


def subscribe(
    rospy: Any, topic: str, message_type: str, callback: Callable[[Any], None], queue_size: int | None
) -> Any:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return rospy.Subscriber(topic, message_class(message_type), callback, queue_size=queue_size, tcp_nodelay=True)


def published_objects(rospy: Any) -> dict[str, str]:
    kinds = {f"ambf_msgs/{name}": name[: -len("State")] for name in names_in("ambf_msgs") if name.endswith("State")}
    topics = sorted(rospy.get_published_topics())
    return {
        topic[: -len("/State")]: kinds[kind] for topic, kind in topics if kind in kinds and topic.endswith("/State")
    }


class Ros1Transport(Transport):
    """As in AMBF, every active handle's whole command is published at each tick."""

    def __init__(self, rospy: Any) -> None:
        super().__init__()
        self._rospy = rospy
        self._subscribers: dict[Handle, Any] = {}
        self._publishers: dict[str, Any] = {}
        self._edited: dict[Handle, None] = {}
        self._joints_sent: dict[Handle, list[tuple[int, float]]] = {}
        self._is_closed = False

    def discover(self) -> dict[str, str]:
        return published_objects(self._rospy)

    def attach(self, handle: Handle) -> None:
        super().attach(handle)
        topic = handle._topic
        self._subscribers[handle] = subscribe(
            self._rospy, f"{topic}/State", f"ambf_msgs/{handle._kind}State", handle.ros_cb, 1
        )
        self._publishers[f"{topic}/Command"] = advertise(self._rospy, f"{topic}/Command", handle._cmd._type, 10)
        for ending in _RESET_TOPICS.values() if handle._kind == "World" else ():
            self._publishers[topic + ending] = advertise(self._rospy, topic + ending, "std_msgs/Empty", 1)

    def _wait(self, is_done: Callable[[], Any], what: str) -> None:
        deadline = time.monotonic() + _CONNECT_TIMEOUT
        while not is_done():
            if self._is_closed or self._rospy.is_shutdown():
                raise SimulatorLost("this client has been closed, or ROS has shut down.")
            if time.monotonic() > deadline:
                raise SimulatorLost(f"{what} within {_CONNECT_TIMEOUT:.0f} s. Is the simulator still running?")
            time.sleep(0.0005)

    def state(self, handle: Handle) -> Any:
        self._wait(lambda: handle._received_at, f"no State came from {handle._topic}")
        self._require_alive(handle)
        return handle._received

    def _is_gone(self, handle: Handle) -> bool:
        is_silent = handle._received_at and time.monotonic() - handle._received_at > _SILENCE
        return bool(is_silent) and not self._subscribers[handle].get_num_connections()

    def _require_alive(self, handle: Handle) -> None:
        if self._is_closed:
            raise SimulatorLost("this client has been closed. Call connect() and get new handles.")
        if self.is_lost or self._is_gone(handle):
            raise SimulatorLost(
                f"nothing publishes {handle._topic}/State any more. Start the simulator again, then call refresh()."
            )

    def editing(self, handle: Handle) -> None:
        self._require_alive(handle)
        self._edited.pop(handle, None)
        self._edited[handle] = None
        self.wake.set()

    def _outgoing(self, handle: Handle) -> list[Any]:
        message = copy.copy(handle._cmd)
        touched, handle._touched = handle._touched, set()
        if hasattr(message, "header"):
            message.header = message_class("std_msgs/Header")(stamp=self._rospy.get_rostime())
        if handle._kind != "RigidBody" or not message.joint_cmds:
            return [message]
        joints, before = commands.BodyCommand.of(message).joints, self._joints_sent.get(handle, [])
        self._joints_sent[handle] = joints
        if len(self._joints_sent) == 1:
            return [message]
        # Other handles may reach the same joints, so this one's padding must leave them alone.
        message.joint_cmds_types = [
            commands.LEAVE_ALONE if entry == commands.LIMP and index not in handle._ever_touched else entry[0]
            for index, entry in enumerate(joints)
        ]
        # The simulator acts on changes, so a value that is set again is first withdrawn.
        again = {index for index, (old, new) in enumerate(zip(before, joints)) if index in touched and old == new}
        withdrawal = copy.copy(message)
        withdrawal.joint_cmds_types = [
            commands.LEAVE_ALONE if index in again else mode for index, mode in enumerate(message.joint_cmds_types)
        ]
        return [withdrawal, message] if again else [message]

    def publish(self, handles: list[Handle], *, is_tick: bool) -> None:
        if self._rospy.is_shutdown() or any(h._kind == "World" and self._is_gone(h) for h in list(self._subscribers)):
            raise SimulatorLost("ROS or the simulator has shut down.")
        with self.lock:
            due = {**self._edited, **dict.fromkeys(handles if is_tick else ())}
            self._edited.clear()
            for handle in due:
                for message in self._outgoing(handle) if handle.pub_flag else ():
                    self._publishers[f"{handle._topic}/Command"].publish(message)

    def _connected(self, topic: str) -> Any:
        """A message that is published only once would be lost before the simulator has subscribed."""
        self._wait(self._publishers[topic].get_num_connections, f"nothing subscribed to {topic}")
        return self._publishers[topic]

    def send_now(self, handle: Handle) -> None:
        self._connected(f"{handle._topic}/Command")
        with self.lock:
            self._edited[handle] = None
            self.publish([], is_tick=False)

    def call(self, world: Handle, request: str, **arguments: Any) -> Any:
        if request not in _RESET_TOPICS:
            raise ClientError(
                f"'{request}' has no ROS topic. Connect through the simulator's socket"
                + (", or use enable_throttling() and update()." if request == "step" else ".")
            )
        self._connected(world._topic + _RESET_TOPICS[request]).publish(message_class("std_msgs/Empty")())

    def close(self) -> None:
        super().close()
        self._is_closed = True
        for end in (*self._subscribers.values(), *self._publishers.values()):
            end.unregister()
