"""The one ROS node of a device's process or of its guard, and how a guard cuts a force with it."""

from __future__ import annotations

import os
import threading
import time
from dataclasses import dataclass
from functools import cache
from typing import Any

from ambf_client import ros_environment
from ambf_client.messages import message_class
from ambf_client.topics.choice import ros_node, what_is_missing
from ambf_client.topics.loopback import confine_rospy
from ambf_client.topics.node import RosNode
from ambf_sim.devices.driver import DeviceError
from ambf_sim.devices.guard.cutoff import Cutoff

TIME_TO_SEND = 0.1  # s
_dismissed = threading.Event()


def _dismiss() -> None:
    """As by `rosnode kill`. Once this returns, rospy drops whatever is published."""
    _dismissed.set()
    time.sleep(3 * TIME_TO_SEND)


def require_node() -> None:
    if _dismissed.is_set():
        raise DeviceError("its ROS node was told to shut down. Start the simulator again.")


@cache
def device_node() -> tuple[RosNode, float]:
    """And when it started."""
    version = ros_environment.wanted_version()
    if problem := what_is_missing(version):
        raise DeviceError(f"{problem}.")
    if version == 2:
        node = ros_node("ambf_device", 2)
    elif ros_environment.master_answers():
        from ambf_client.topics.rospy_node import RospyNode

        if ros_environment.is_localhost_only():
            confine_rospy()
        node = RospyNode(f"ambf_device_{os.getpid()}", is_daemon=True)
        node.on_shutdown(_dismiss)
    else:
        raise DeviceError(f"no ROS master answers at {ros_environment.master_uri()}. Start the device's ROS node.")
    assert node
    node.spin()
    return node, time.monotonic()


@dataclass
class ZeroPublisher(Cutoff):
    """`fields` are those of the message that must not stay at their defaults."""

    topic: str
    message_type: str
    fields: dict[str, Any]
    is_exclusive = False

    def prepare(self) -> None:
        kind = message_class(self.message_type)
        self._publisher, self._zero = device_node()[0].publisher(self.topic, kind, 1), kind(**self.fields)

    def is_ready(self) -> bool:
        require_node()
        return self._publisher.get_num_connections() > 0

    def cut(self) -> None:
        self._publisher.publish(self._zero)
