"""A dVRK's MTM, on ROS 1 or ROS 2, under CRTK's topic names or those of dVRK 1.7. It is never powered or homed."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from ambf_client.messages import build, message_class
from ambf_sim.devices.driver import DeviceError, Reading
from ambf_sim.devices.drivers.topics import POSE_TYPES, TopicDriver
from ambf_sim.devices.turns import inverse, minus, product, turn_by, turned
from ambf_sim.poses import ZERO, Pose, Vector


class _Names(NamedTuple):
    home: str
    pose: str
    gripper: str
    pinch: str
    wrench: str
    settings: tuple[str, str]


_CRTK = _Names(
    *("", "measured_cp", "gripper/measured_js", "gripper/closed", "body/servo_cf"),
    ("use_gravity_compensation", "body/set_cf_orientation_absolute"),
)
_OLD = _Names(
    *("/dvrk", "position_cartesian_current", "state_gripper_current", "gripper_closed_event", "set_wrench_body"),
    ("set_gravity_compensation", "set_wrench_body_orientation_absolute"),
)
_PEDALS = {"clutch": 1, "coag": 2, "operatorpresent": 3, "camera": 4, "cam_plus": 5, "cam_minus": 6}
_CONSOLE_BUTTONS = {"clutch": 1, "operator_present": 3, "camera": 4}
_FROM_BASE, _TO_HANDLE = turn_by((0, 0, math.pi / 2)), turn_by((0, math.pi / 2, 0))
_REST = (0.181025, -0.0163, -0.262)  # m, of the left one
_SETTLING = 0.1  # s between the settings and the first wrench, which may travel at different speeds
_PATIENCE = 2.0  # s for a program that poses as an MTM, and takes no settings
_CHECK_INTERVAL = 0.02  # s
_OLD_NEWS = 0.5  # s after opening in which a pinch may be a latched one, and so is no press
_STATE_TYPES = ("crtk_msgs/OperatingState", "crtk_msgs/operating_state")


class Mtm(TopicDriver):
    names = ("MTML", "MTMR")
    max_force, max_stiffness = 5.0, 1000.0

    def _choose(self, topics: Mapping[str, str]) -> tuple[str, _Names, Mapping[str, str]] | None:
        for names in (_CRTK, _OLD):
            prefix = self._wanted_prefix or f"{names.home}/{self.hardware_name.upper()}"
            if topics.get(f"{prefix}/{names.pose}") in POSE_TYPES:
                return prefix, names, topics
        return None

    def open(self) -> None:
        if not (found := self._discover(self._choose)):
            prefix = self._wanted_prefix or f"/{self.hardware_name.upper()}"
            raise DeviceError(f"nothing publishes {prefix}/measured_cp. Start the dVRK's console, and home the arm.")
        self._prefix, self._names, topics = prefix, names, _ = found
        if not self._claim_topics(prefix):
            raise DeviceError(f"{prefix} is in use by another block or simulator.")
        self._rest = (_REST[0] * (1 if self.hardware_name.upper().startswith("MTML") else -1), *_REST[1:])
        self._gripper: float | None = None
        self._problem, self._opened, self._is_pushing = "", time.monotonic(), False
        self._listeners: tuple[int, ...] = ()
        self._listen(f"{prefix}/{names.pose}", topics[f"{prefix}/{names.pose}"], self._take_pose)
        self._listen(f"{prefix}/{names.gripper}", "sensor_msgs/JointState", self._take_gripper)
        self._listen(f"{prefix}/{names.pinch}", "std_msgs/Bool", self._take_pinch, 16)
        if topics.get(state := f"{prefix}/operating_state") in _STATE_TYPES:
            for is_latched in (False, True)[: self._node.version]:  # in ROS 2, each hears only its own kind in full
                self._listen(state, _STATE_TYPES[0], self._take_state, 4, is_latched=is_latched)
        elif topics.get(state := f"{prefix}/current_state") == "std_msgs/String":
            self._listen(state, "std_msgs/String", lambda each: self._set_ready(each.data == "READY"), 4)
        for name, number in _PEDALS.items():
            self._listen_to_button(f"{names.home}/footpedals/{name}", number)
        for console in ("console", "console1"):
            for name, number in _CONSOLE_BUTTONS.items():
                self._listen_to_button(f"{names.home}/{console}/{name}", number)

    def _take_gripper(self, state: Any) -> None:
        if len(state.position):
            self._gripper = (state.position[0] + math.pi / 3) / (2 * math.pi / 3)

    def _take_pinch(self, message: Any) -> None:
        self._set_button(0, message.data and time.monotonic() - self._opened > _OLD_NEWS)

    def _take_state(self, state: Any) -> None:
        self._set_ready(state.state == "ENABLED" and state.is_homed and not state.is_busy)

    def _set_ready(self, is_ready: bool) -> None:
        self._problem = "the arm is not enabled and homed, or is busy. See to that at its console." * (not is_ready)

    def _in_device_frame(self, pose: Pose) -> Reading:
        position = turned(_FROM_BASE, minus(pose.position, self._rest))
        is_a_turn = math.hypot(*pose.quaternion) > 0
        turn = product(_FROM_BASE, pose.quaternion, _TO_HANDLE) if is_a_turn else pose.quaternion
        problem = self._problem  # meanwhile it may sag or home, which is not the hand's doing
        return Reading(position, turn, gripper=self._gripper, has_jumped=bool(problem), problem=problem)

    def start(self, tick: Callable[[], bool], rate: float) -> None:
        prefix, names = self._prefix, self._names
        self._wrench_type = "geometry_msgs/WrenchStamped" if names is _CRTK else "geometry_msgs/Wrench"
        self._wrenches = self._publisher(f"{prefix}/{names.wrench}", self._wrench_type)
        self._settings = [self._publisher(f"{prefix}/{each}", "std_msgs/Bool") for each in names.settings]
        self._checked, self._sends_from = 0.0, math.inf
        super().start(tick, rate)

    def _prepare(self, now: float) -> None:
        """A wrench makes the arm limp, so gravity compensation has to be on first, and the wrench's axes agreed."""
        self._checked = now
        listeners = tuple(each.get_num_connections() for each in (self._wrenches, *self._settings))
        if listeners != self._listeners:
            self._listeners = listeners
            for setting in self._settings:
                setting.publish(message_class("std_msgs/Bool")(data=True))
            wait = _SETTLING if all(listeners) else _PATIENCE
            self._sends_from = min(self._sends_from, now + wait) if listeners[0] else math.inf

    def _send(self, force: Vector) -> None:
        if self._problem:  # even a zero would take an arm that is homing out of position control
            if self._is_pushing:
                self._publish(ZERO)
            self._listeners, self._sends_from = (), math.inf  # it may forget its settings
            return
        if (now := time.monotonic()) - self._checked > _CHECK_INTERVAL:
            self._prepare(now)
        if now >= self._sends_from:
            self._publish(force)

    def _publish(self, force: Vector) -> None:
        message = build("geometry_msgs/Wrench", [*turned(inverse(_FROM_BASE), force), 0.0, 0.0, 0.0])
        self._wrenches.publish(message_class(self._wrench_type)(wrench=message) if self._names is _CRTK else message)
        self._is_pushing = force != ZERO
