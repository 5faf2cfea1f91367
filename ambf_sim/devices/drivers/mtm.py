"""A dVRK's MTM, on ROS 1 or ROS 2, under CRTK's topic names or those of dVRK 1.7. It is never powered or homed."""

from __future__ import annotations

import math
import threading
import time
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from ambf_client.messages import build, message_class
from ambf_sim.devices.driver import DeviceError, Reading
from ambf_sim.devices.drivers import mtm_pedals
from ambf_sim.devices.drivers.mtm_frames import MtmFrames
from ambf_sim.devices.drivers.ros_graph import ZeroPublisher
from ambf_sim.devices.drivers.topics import POSE_TYPES, TopicDriver, is_marked_invalid, pose_in, stamp_of
from ambf_sim.poses import ZERO, Pose, Vector


class _Names(NamedTuple):
    home: str
    pose: str
    local_pose: str
    gripper: str
    pinch: str
    wrench: str
    wrench_type: str
    settings: tuple[str, str]


_CRTK = _Names(
    *("", "measured_cp", "local/measured_cp", "gripper/measured_js", "gripper/closed"),
    *("body/servo_cf", "geometry_msgs/WrenchStamped"),
    ("use_gravity_compensation", "body/set_cf_orientation_absolute"),
)
_OLD = _Names(
    *("/dvrk", "position_cartesian_current", "position_cartesian_local_current", "state_gripper_current"),
    *("gripper_closed_event", "set_wrench_body", "geometry_msgs/Wrench"),
    ("set_gravity_compensation", "set_wrench_body_orientation_absolute"),
)
_SETTLING = 0.1  # s between the settings and the first wrench, which may travel at different speeds
_PATIENCE = 2.0  # s after which a topic that nobody serves counts as absent, as with a program that poses as an MTM
_CHECK_INTERVAL = 0.02  # s
_OLD_NEWS = 0.5  # s after opening in which a pinch may be a latched one, and so is no press
_SEARCHES, _SEARCH_INTERVAL = 30, 1.0  # s, for pedals that the first look at the topics did not show
_NOT_READY = "the arm is not enabled and homed, or is busy. See to that at its console."
_NO_STATE = "nothing has published the arm's operating_state, so it is not put in effort mode and gets no force."
_NOT_HELD_UP = (
    "the arm has no gravity compensation and would drop, so it is not put in effort mode and gets no force. "
    "Give it a gravity compensation file at its console, or switch that on there."
)


class Mtm(TopicDriver):
    names = ("MTML", "MTMR")
    max_force, max_stiffness = 5.0, 1000.0

    def __init__(self, hardware_name: str, address: str = "") -> None:
        super().__init__(hardware_name, address)
        self._frames = MtmFrames(is_left=hardware_name.upper().startswith("MTML"))
        self._gripper: float | None = None
        self._is_ready: bool | None = None
        self._is_held_up: bool | None = None
        self._has_state = self._names_frame = False
        self._pedals: set[str] = set()
        self._is_closing, self._searching = threading.Event(), threading.Lock()
        self._listeners: tuple[int, ...] = ()
        self._checked, self._sends_from, self._is_pushing = 0.0, math.inf, False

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
        self._opened = time.monotonic()
        self._listen_to_state()
        self._listen_to_compensation()
        pose_type = topics[f"{prefix}/{names.pose}"]
        self._listen(f"{prefix}/{names.local_pose}", pose_type, self._take_local_pose)
        self._listen(f"{prefix}/{names.pose}", pose_type, self._take_pose)
        self._listen(f"{prefix}/{names.gripper}", "sensor_msgs/JointState", self._take_gripper)
        self._listen(f"{prefix}/{names.pinch}", "std_msgs/Bool", self._take_pinch, 16)
        if not mtm_pedals.has_own_console(prefix, topics):
            self._listen_to_pedals(mtm_pedals.usual_topics(names.home))
        if not self._listen_to_pedals(mtm_pedals.console_topics(prefix, topics)):
            threading.Thread(target=self._search_for_console, name="pedal search", daemon=True).start()

    def _listen_to_state(self) -> None:
        if self._names is _OLD:
            self._states = [self._listen(f"{self._prefix}/current_state", "std_msgs/String", self._take_old_state, 4)]
        else:
            topic, kind = f"{self._prefix}/operating_state", "crtk_msgs/OperatingState"
            self._states = [  # in ROS 2, each hears only its own kind in full
                self._listen(topic, kind, self._take_state, 4, is_latched=is_latched)
                for is_latched in (False, True)[: self._node.version]
            ]

    def _listen_to_compensation(self) -> None:
        """From 2.3 on, the dVRK publishes the efforts that hold the arm up. Earlier ones give no sign."""
        topic = f"{self._prefix}/gravity_compensation/setpoint_js"
        self._efforts = self._listen(topic, "sensor_msgs/JointState", self._take_efforts)
        self._listen(f"{self._prefix}/warning", "std_msgs/String", self._take_warning, 4)

    def _listen_to_pedals(self, buttons: Mapping[str, int]) -> bool:
        for topic in buttons.keys() - self._pedals:
            self._listen_to_button(topic, buttons[topic])
        self._pedals.update(buttons)
        return bool(buttons)

    def _search_for_console(self) -> None:
        for _ in range(_SEARCHES):
            if self._is_closing.wait(_SEARCH_INTERVAL):
                return
            with self._searching:
                if self._is_closing.is_set() or not self._node.can_register():
                    return
                if self._listen_to_pedals(mtm_pedals.console_topics(self._prefix, self._node.published_topics())):
                    return

    def _take_local_pose(self, message: Any) -> None:
        self._frames.note_local(pose_in(message), stamp_of(message))

    def _take_pose(self, message: Any) -> None:
        pose, is_valid = pose_in(message), not is_marked_invalid(message)
        self._names_frame = bool(message.header.frame_id)
        has_jumped = is_valid and self._frames.note(message.header.frame_id, pose, stamp_of(message))
        self._add_sample(self._frames.hand(pose), is_valid=is_valid, has_jumped=has_jumped)

    def _take_gripper(self, state: Any) -> None:
        if len(state.position) and not is_marked_invalid(state):
            self._gripper = (state.position[0] + math.pi / 3) / (2 * math.pi / 3)

    def _take_pinch(self, message: Any) -> None:
        self._set_button(0, message.data and time.monotonic() - self._opened > _OLD_NEWS)

    def _take_state(self, state: Any) -> None:
        self._is_ready = state.state == "ENABLED" and state.is_homed and not state.is_busy
        self._has_state = True

    def _take_old_state(self, state: Any) -> None:
        self._is_ready = state.data == "READY"
        self._has_state = True

    def _take_efforts(self, state: Any) -> None:
        self._is_held_up = any(state.effort)

    def _take_warning(self, warning: Any) -> None:
        if "gravity compensation is not loaded" in warning.data:
            self._is_held_up = False

    @property
    def _may_be_homing(self) -> bool:
        """A dVRK names its frame. Its state may be found at any time, so only a script can do without one."""
        return self._names_frame and not self._has_state

    def _has_had_time(self) -> bool:
        return time.monotonic() > self._opened + _PATIENCE

    def read(self) -> Reading | None:
        if self._is_ready is None:
            if not self._has_had_time():
                return None
            if not any(each.get_num_connections() for each in self._states):
                self._is_ready = True
        return super().read()

    def _in_device_frame(self, pose: Pose) -> Reading:
        if not self._is_ready:  # meanwhile it may sag or home, which is not the hand's doing
            return Reading(*pose, gripper=self._gripper, has_jumped=True, problem=_NOT_READY)
        would_drop = self._is_held_up is False and time.monotonic() > self._sends_from + _SETTLING
        return Reading(
            *pose, gripper=self._gripper, problem=_NO_STATE if self._may_be_homing else _NOT_HELD_UP * would_drop
        )

    def start(self, tick: Callable[[], bool], rate: float) -> None:
        prefix, names = self._prefix, self._names
        self._wrenches = self._publisher(f"{prefix}/{names.wrench}", names.wrench_type)
        self._settings = [self._publisher(f"{prefix}/{each}", "std_msgs/Bool") for each in names.settings]
        super().start(tick, rate)

    def remote_cutoff(self) -> ZeroPublisher:
        return ZeroPublisher(f"{self._prefix}/{self._names.wrench}", self._names.wrench_type, {})

    def _send_settings(self, now: float) -> None:
        """A wrench makes the arm limp, so gravity compensation has to be on first, and the wrench's axes agreed."""
        self._checked = now
        listeners = tuple(each.get_num_connections() for each in (self._wrenches, *self._settings))
        if listeners != self._listeners:
            self._listeners = listeners
            for setting in self._settings:
                setting.publish(message_class("std_msgs/Bool")(data=True))
            wait = _SETTLING if all(listeners) else _PATIENCE
            self._sends_from = min(self._sends_from, now + wait) if listeners[0] else math.inf
        if self._is_held_up is None and self._has_had_time() and not self._efforts.get_num_connections():
            self._is_held_up = True

    def _send(self, force: Vector) -> None:
        now = time.monotonic()
        if self._may_be_homing or not (self._is_ready and self._sample and self._sample.is_valid):
            self._listeners, self._sends_from = (), math.inf  # it may forget its settings
        elif now - self._checked > _CHECK_INTERVAL:
            self._send_settings(now)
        if now >= self._sends_from and self._is_held_up:
            self._publish(force)
        elif self._is_pushing:  # otherwise even a zero would take an arm that is homing out of position control
            self._publish(ZERO)

    def _publish(self, force: Vector) -> None:
        message = build("geometry_msgs/Wrench", [*self._frames.wrench_force(force), 0.0, 0.0, 0.0])
        is_stamped = self._names is _CRTK
        self._wrenches.publish(message_class(self._names.wrench_type)(wrench=message) if is_stamped else message)
        self._is_pushing = force != ZERO

    def close(self) -> None:
        self._is_closing.set()
        with self._searching:
            super().close()
