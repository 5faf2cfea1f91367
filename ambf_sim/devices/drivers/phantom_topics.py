"""The Geomagic Touch through one of its three ROS drivers, which their topics tell apart."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from ambf_client.messages import build, message_class
from ambf_sim.devices.driver import DeviceError, Reading
from ambf_sim.devices.drivers import phantom
from ambf_sim.devices.drivers.ros_graph import ZeroPublisher
from ambf_sim.devices.drivers.topics import POSE_TYPES, TopicDriver, is_marked_invalid, pose_in
from ambf_sim.poses import NO_TURN, Pose, Quaternion, Vector
from ambf_sim.tuple_math import conjugated, inverse, product, scaled, turn_by, turned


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
    second_button_topic: str = ""


_QUARTER = turn_by((0, 0, math.pi / 2))
_GEOMAGIC_CONTROL = _Dialect(
    "button", "geomagic_control/DeviceButtonEvent", "pose", "force_feedback", "geomagic_control/DeviceFeedback", 0.001
)
_OMNI = _Dialect(
    "button", "omni_msgs/OmniButtonEvent", "pose", "force_feedback", "omni_msgs/OmniFeedback", 1.0, _QUARTER, _QUARTER
)
_SAW = _Dialect(
    "front", "sensor_msgs/Joy", "measured_cp", "servo_cf", "geometry_msgs/WrenchStamped", second_button_topic="back"
)
_SAW_BEFORE_2025 = _SAW._replace(button_topic="button1", second_button_topic="button2")


class PhantomTopics(TopicDriver):
    names = phantom.NAMES

    def _choose(self, topics: Mapping[str, str]) -> tuple[str, _Dialect, str] | None:
        for topic, message_type in sorted(topics.items()):
            prefix, _, name = topic.rpartition("/")
            for dialect in (_GEOMAGIC_CONTROL, _OMNI, _SAW, _SAW_BEFORE_2025):
                pose_type = topics.get(f"{prefix}/{dialect.pose_topic}", "")
                fits = (name, message_type) == dialect[:2] and pose_type in POSE_TYPES
                if fits and self._wanted_prefix in ("", prefix) and self._claim_topics(prefix):
                    return prefix, dialect, pose_type
        return None

    def open(self) -> None:
        if not (found := self._discover(self._choose)):
            place = f" under {self._wanted_prefix}" * bool(self.address)
            raise DeviceError(f"no free node of ros_geomagic, omni_common or sawSensablePhantom is running{place}.")
        prefix, dialect, pose_type = found
        self._dialect = dialect
        self._unit = dialect.unit
        self.max_force, self.max_stiffness = phantom.limits_of(self.hardware_name)
        self._is_saw = dialect.button_type == _SAW.button_type
        self._force_topic = f"{prefix}/{dialect.force_topic}"
        # geomagic_control reads three locks, however many there are
        self._other_fields = {"lock": [False] * 3} if dialect is _GEOMAGIC_CONTROL else {}
        self._listen(f"{prefix}/{dialect.pose_topic}", pose_type, self._take_pose)
        if self._is_saw:
            self._listen_to_button(f"{prefix}/{dialect.button_topic}", 0)
            self._listen_to_button(f"{prefix}/{dialect.second_button_topic}", 1)
        else:
            self._listen(f"{prefix}/{dialect.button_topic}", dialect.button_type, self._take_buttons, 16)

    def _take_pose(self, message: Any) -> None:
        self._add_sample(pose_in(message), is_valid=not (self._is_saw and is_marked_invalid(message)))

    def _take_buttons(self, event: Any) -> None:
        self._held[:2] = bool(event.grey_button), bool(event.white_button)

    def _in_device_frame(self, pose: Pose) -> Reading:
        dialect, is_a_turn = self._dialect, math.hypot(*pose.quaternion) > 0
        turn = conjugated(phantom.AXES, product(pose.quaternion, dialect.roll)) if is_a_turn else pose.quaternion
        return Reading(turned(dialect.axes, scaled(pose.position, self._unit)), turn)

    def start(self, tick: Callable[[], bool], rate: float) -> None:
        self._forces = self._publisher(self._force_topic, self._dialect.force_type)
        super().start(tick, rate)

    def remote_cutoff(self) -> ZeroPublisher:
        return ZeroPublisher(self._force_topic, self._dialect.force_type, self._other_fields)

    def _send(self, force: Vector) -> None:
        message = message_class(self._dialect.force_type)(**self._other_fields)
        carrier = message.wrench if self._is_saw else message
        carrier.force = build("geometry_msgs/Vector3", turned(inverse(self._dialect.axes), force))
        self._forces.publish(message)
