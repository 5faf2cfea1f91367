"""What the drivers of devices on ROS topics share."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, TypeVar

from ambf_client import ClientError, ros_environment
from ambf_client.messages import flatten, message_class
from ambf_client.topics.node import End, Publisher
from ambf_sim.devices.driver import DeviceError, Driver, Reading
from ambf_sim.devices.drivers.ros_graph import TIME_TO_SEND, device_node, require_node
from ambf_sim.poses import ZERO, Pose, Vector
from ambf_sim.tuple_math import minus, plus

T = TypeVar("T")

# s after the node's start, by ROS version. roslaunch starts all at once, and Fast DDS announces itself every 3 s.
_DISCOVERY = {1: 3.0, 2: 7.0}
_LONGEST_PERIOD = 0.01  # s: a slower stream counts as late between its samples
_LONGEST_STRIDE = 0.01  # m between two samples: a longer one is not expected to go on
_REMINDER = 0.01  # s after which an unchanged force is sent again
_INVALID = "its ROS node marks its pose as invalid. See to that there."
POSE_TYPES = ("geometry_msgs/PoseStamped", "geometry_msgs/TransformStamped")


class _Sample(NamedTuple):
    pose: Pose
    stride: Vector  # from the one before
    time: float
    jumps: int  # so far
    is_valid: bool


def pose_in(message: Any) -> Pose:
    if hasattr(message, "pose"):
        x, y, z, qx, qy, qz, qw = flatten(message.pose)
    else:
        x, y, z, qx, qy, qz, qw = flatten(message.transform.translation) + flatten(message.transform.rotation)
    return Pose((x, y, z), (qx, qy, qz, qw))


def stamp_of(message: Any) -> float:
    stamp = message.header.stamp
    return float(stamp.sec + 1e-9 * stamp.nanosec if hasattr(stamp, "nanosec") else stamp.to_sec())


def is_marked_invalid(message: Any) -> bool:
    """cisst-ros does that with a zero stamp. It always names the frame, unlike a script that leaves the header out."""
    return bool(message.header.frame_id) and not stamp_of(message)


class TopicDriver(Driver):
    """Such devices keep their last force for ever, so each one is repeated."""

    _unit = 1.0  # m, of its positions

    def __init__(self, hardware_name: str, address: str = "") -> None:
        super().__init__(hardware_name, address)
        self._ends: list[End] = []
        self._held = [False] * 8  # each callback has a place of its own, so none undoes another's
        self._sent: tuple[Vector | None, float] = (None, 0.0)
        self._sample: _Sample | None = None
        self._period = _LONGEST_PERIOD
        self._jumps_read = 0

    def _discover(self, choose: Callable[[Mapping[str, str]], T | None]) -> T | None:
        """Gives `choose` the types of the published topics until it finds its own."""
        require_node()
        try:
            self._node, started = device_node()
        except ClientError as error:
            raise DeviceError(str(error)) from None
        if not self._node.can_register():
            raise DeviceError(f"the ROS master at {ros_environment.master_uri()} has gone.")
        deadline = started + _DISCOVERY[self._node.version]
        while not (found := choose(self._node.published_topics())) and time.monotonic() < deadline:
            time.sleep(0.05)
        return found

    def _claim_topics(self, prefix: str) -> bool:
        graph = ros_environment.master_uri() if self._node.version == 1 else ros_environment.domain_id()
        return self.claim(f"ros {graph} {prefix}")

    @property
    def _wanted_prefix(self) -> str:
        return f"/{self.address.strip('/')}" * bool(self.address)

    def _listen(
        self, topic: str, message_type: str, take: Callable[[Any], None], depth: int = 1, *, is_latched: bool = False
    ) -> End:
        made = self._node.subscriber(topic, message_class(message_type), lambda each, _: take(each), depth, is_latched)
        self._ends.append(made)
        return made

    def _publisher(self, topic: str, message_type: str, *, is_latched: bool = False) -> Publisher:
        made = self._node.publisher(topic, message_class(message_type), 1, is_latched)
        self._ends.append(made)
        return made

    def _set_button(self, number: int, is_held: bool) -> None:
        self._held[number] = is_held

    def _listen_to_button(self, topic: str, number: int) -> None:
        """A 2 follows a quick press and release."""
        self._listen(topic, "sensor_msgs/Joy", lambda joy: self._set_button(number, list(joy.buttons[:1]) == [1]), 16)

    def _take_pose(self, message: Any) -> None:
        self._add_sample(pose_in(message))

    def _add_sample(self, pose: Pose, *, is_valid: bool = True, has_jumped: bool = False) -> None:
        now, stride, jumps = time.monotonic(), ZERO, 0
        if last := self._sample:
            self._period += 0.05 * (min(now - last.time, _LONGEST_PERIOD) - self._period)
            has_jumped |= not (is_valid and last.is_valid)
            jumps = last.jumps + has_jumped
            if not has_jumped and math.dist(pose.position, last.pose.position) * self._unit < _LONGEST_STRIDE:
                stride = minus(pose.position, last.pose.position)
        self._sample = _Sample(pose, stride, now, jumps, is_valid)

    def _in_device_frame(self, pose: Pose) -> Reading:
        raise NotImplementedError

    def read(self) -> Reading | None:
        """The hand is taken to move on between samples. Holding the last one would make a wall give energy."""
        require_node()
        if not (sample := self._sample):
            return None
        buttons, age = sum(is_held << bit for bit, is_held in enumerate(self._held)), time.monotonic() - sample.time
        position = plus(sample.pose.position, sample.stride, min(age / self._period, 1.0))
        reading = self._in_device_frame(Pose(position, sample.pose.quaternion))
        has_jumped, self._jumps_read = reading.has_jumped or sample.jumps != self._jumps_read, sample.jumps
        problem = reading.problem or _INVALID * (not sample.is_valid)
        return reading._replace(buttons=buttons, overdue=age - self._period, has_jumped=has_jumped, problem=problem)

    def _send(self, force: Vector) -> None:
        raise NotImplementedError

    def write(self, force: Vector, torque: Vector) -> None:
        now = time.monotonic()
        if force != self._sent[0] or now - self._sent[1] > _REMINDER:
            self._sent = force, now
            self._send(force)

    def close(self) -> None:
        if self._sent[0] is not None:
            self._send(ZERO)
            time.sleep(TIME_TO_SEND)
        while self._ends and self._node.can_register():
            self._ends.pop().unregister()
