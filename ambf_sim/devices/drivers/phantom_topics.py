"""The Geomagic Touch through one of its three ROS drivers, which their topics tell apart."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from ambf_client.messages import build, message_class
from ambf_sim.devices.driver import DeviceError, Reading
from ambf_sim.devices.drivers import phantom
from ambf_sim.devices.drivers.topics import POSE_TYPES, TopicDriver
from ambf_sim.devices.turns import conjugated, inverse, product, scaled, turn_by, turned
from ambf_sim.poses import NO_TURN, Pose, Quaternion, Vector


class _Dialect(NamedTuple):
    """`axes` are those of its positions and forces. Orientations are in OpenHaptics' axes, but for `roll`."""

    button_topic: str
    button_type: str
    pose_topic: str
    force_topic: str
    force_type: str
    unit: float = 1.0
    axes: Quaternion = phantom.AXES
    roll: Quaternion = NO_TURN


_QUARTER = turn_by((0, 0, math.pi / 2))
_GEOMAGIC_CONTROL = _Dialect(
    "button", "geomagic_control/DeviceButtonEvent", "pose", "force_feedback", "geomagic_control/DeviceFeedback", 0.001
)
_OMNI = _Dialect(
    "button", "omni_msgs/OmniButtonEvent", "pose", "force_feedback", "omni_msgs/OmniFeedback", 1.0, _QUARTER, _QUARTER
)
_SAW = _Dialect("button1", "sensor_msgs/Joy", "measured_cp", "servo_cf", "geometry_msgs/WrenchStamped")


class PhantomTopics(TopicDriver):
    names = phantom.NAMES

    def _choose(self, topics: Mapping[str, str]) -> tuple[str, _Dialect, str] | None:
        for topic, message_type in sorted(topics.items()):
            prefix, _, name = topic.rpartition("/")
            for dialect in (_GEOMAGIC_CONTROL, _OMNI, _SAW):
                pose_type = topics.get(f"{prefix}/{dialect.pose_topic}", "")
                fits = (name, message_type) == dialect[:2] and pose_type in POSE_TYPES
                if fits and self._wanted_prefix in ("", prefix) and self._claim_topics(prefix):
                    return prefix, dialect, pose_type
        return None

    def open(self) -> None:
        if not (found := self._discover(self._choose)):
            place = f" under {self._wanted_prefix}" * bool(self.address)
            raise DeviceError(f"no free node of ros_geomagic, omni_common or sawSensablePhantom is running{place}.")
        self._prefix, self._dialect, pose_type = prefix, dialect, _ = found
        self._unit = dialect.unit
        self.max_force, self.max_stiffness = phantom.limits_of(self.hardware_name)
        self._listen(f"{prefix}/{dialect.pose_topic}", pose_type, self._take_pose)
        if dialect is _SAW:
            self._listen_to_button(f"{prefix}/button1", 0)
            self._listen_to_button(f"{prefix}/button2", 1)
        else:
            self._listen(f"{prefix}/button", dialect.button_type, self._take_buttons, 16)

    def _take_buttons(self, event: Any) -> None:
        self._held[:2] = bool(event.grey_button), bool(event.white_button)

    def _in_device_frame(self, pose: Pose) -> Reading:
        dialect, is_a_turn = self._dialect, math.hypot(*pose.quaternion) > 0
        turn = conjugated(phantom.AXES, product(pose.quaternion, dialect.roll)) if is_a_turn else pose.quaternion
        return Reading(turned(dialect.axes, scaled(pose.position, self._unit)), turn)

    def start(self, tick: Callable[[], bool], rate: float) -> None:
        self._forces = self._publisher(f"{self._prefix}/{self._dialect.force_topic}", self._dialect.force_type)
        super().start(tick, rate)

    def _send(self, force: Vector) -> None:
        dialect = self._dialect
        message = message_class(dialect.force_type)()
        carrier = message.wrench if dialect is _SAW else message
        carrier.force = build("geometry_msgs/Vector3", turned(inverse(dialect.axes), force))
        if dialect is _GEOMAGIC_CONTROL:
            message.lock = [False] * 3  # its node reads three, however many there are
        self._forces.publish(message)
