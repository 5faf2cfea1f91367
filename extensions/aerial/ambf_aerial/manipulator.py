"""The actuator type `aerial manipulator`: a vehicle, its arm and its gripper, commanded together."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from ambf_aerial.multirotor import Multirotor
from ambf_aerial.posture import Arm, Posture
from ambf_aerial.vectors import Array, at_most, rotation_from, turned
from ambf_sim import CommandError
from ambf_sim.extend import CustomActuator, Parameter, Port, SettingError, command
from ambf_sim.kinematics import quaternion_of, rotation_vector

_LEASH = (0.5, 1.0)  # m and rad by which steps may lead the tool
_JOINT = {
    "joint": Parameter(str, refers_to="joints"),
    "posture": Parameter(0.0, "The position that inverse kinematics stays near."),
}
_FINGER = {"joint": Parameter(str, refers_to="joints"), "closed": Parameter(float), "open": Parameter(float)}


class Manipulator(CustomActuator):
    """Its frame is the tool's tip: x points ahead, and the fingers part along y. Each command ends with the gripper."""

    parameters = {
        "multirotor": Parameter(str, refers_to="actuators", of_class=Multirotor),
        "arm": Parameter([], "From the base outwards.", items=_JOINT),
        "fingers": Parameter([], items=_FINGER),
        "can tilt": Parameter(False, "Whether the base may leave the level, for what the arm cannot reach."),
    }
    is_always_on = True
    can_be_scaled = False
    outputs = {"tool_pose": Port(7), "tool_twist": Port(6), "gripper_width": Port(1)}
    _has_commanded = False

    @classmethod
    def check(cls, settings: Mapping[str, Any]) -> None:
        seen = set()
        for key, index, each in ((own, *pair) for own in ("arm", "fingers") for pair in enumerate(settings[own])):
            if each["joint"] in seen:
                raise SettingError("is listed twice.", key, index, "joint")
            if key == "fingers" and each["open"] == each["closed"]:
                raise SettingError("must differ from 'closed'.", key, index, "open")
            seen.add(each["joint"])

    @property
    def inputs(self) -> dict[str, Port]:
        sizes = {"tool_pose": 8, "tool_step": 7, "base_and_joints": 8 + len(self.settings["arm"])}
        return {name: Port(size, is_held=False) for name, size in sizes.items()}

    def prepare(self) -> None:
        self.multirotor: Multirotor = self.find(self.settings["multirotor"])
        if not isinstance(self.multirotor, Multirotor):
            raise CommandError(f"its 'multirotor' is {self.multirotor.name}, which has another type.")
        self.joints, self.fingers = ([self.find(e["joint"]) for e in self.settings[key]] for key in ("arm", "fingers"))
        self.posture = np.array([each["posture"] for each in self.settings["arm"]])
        self._measures: Array | None = None  # the tool's frame in the base, flat, and then its Jacobian
        self._known_arm: Arm | None = None
        self._solved: tuple[bytes, Posture] | None = None

    def reset(self) -> None:
        self._target: Array | None = None  # the tool's pose, and the base's position for that
        self._is_new = True

    def save(self) -> Any:
        return [self._target, self._is_new, self._has_commanded, self._measures]

    def restore(self, saved: Any) -> None:
        self._target, self._is_new, self._has_commanded, *rest = saved
        for measures in rest:  # a snapshot of version 2 has none
            if self._measures is None or not np.array_equal(measures, self._measures):
                self._measures, self._known_arm, self._solved = measures, None, None

    def act(self) -> None:
        """A reset ends its commands, as it does the vehicle's goal."""
        if self._is_new and self._has_commanded:
            for joint in (*self.joints, *self.fingers):
                joint.release()
            self._has_commanded = False

    @command("measure")
    def _measure(self) -> None:
        """Its rounding depends on where the vehicle is, so snapshots hold the result, and recordings the moment."""
        own, base = (_placed(each) for each in (self, self.multirotor))
        inward, tool, jacobian = np.linalg.inv(base), own, np.zeros((6, 0))
        if self.joints:
            chain = self.world.kinematics(self.body, self.multirotor.body, offset=own, joints=self.joints)
            tool, jacobian = chain.forward(self.posture), chain.jacobian(self.posture)
        rates = np.vstack((inward[:3, :3] @ jacobian[:3], inward[:3, :3] @ jacobian[3:]))
        self._measures = np.append(inward @ tool, rates)

    @property
    def _arm(self) -> Arm:
        if self._known_arm is None:
            if self._measures is None:
                self._measure()
            assert self._measures is not None
            tool, rates = self._measures[:16].reshape(4, 4), self._measures[16:].reshape(6, len(self.joints))
            limits = np.array([joint.limits for joint in self.joints]).reshape(-1, 2)
            can_tilt = self.settings["can tilt"] and self.multirotor.settings["actuation"] != "under"
            self._known_arm = Arm(self.posture, limits, tool, rates, can_tilt=can_tilt)
        return self._known_arm

    @property
    def opening(self) -> float:
        """From 0, closed, to 1."""
        ways = zip(self.fingers, self.settings["fingers"], strict=True)
        parts = [(joint.position - each["closed"]) / (each["open"] - each["closed"]) for joint, each in ways]
        return float(sum(parts) / max(len(parts), 1))

    @property
    def target(self) -> Array:
        """The tool's last commanded position and quaternion, or else its present ones."""
        is_followed = self._target is not None and (self._target[7:] == self.multirotor.read("goal")[:3]).all()
        return self._target[:7].copy() if self._target is not None and is_followed else self.read("tool_pose")

    def solve(self, pose: Any) -> Array:
        """For a tool's position and quaternion: the base's, and then the arm's joints."""
        if np.shape(pose) != (7,) or not np.isfinite(pose).all():
            raise CommandError(f"a pose must be 7 finite numbers: a position and a quaternion. It is {pose!r}.")
        position, quaternion = np.array(pose[:3], float), np.array(pose[3:], float)
        if self._solved is None or self._solved[0] != quaternion.tobytes():
            self._solved = quaternion.tobytes(), self._arm.solve(rotation_from(quaternion))
        rotation, joints, offset = self._solved[1]
        nearest = [_nearest_turn(joint, angle) for joint, angle in zip(self.joints, joints.tolist(), strict=True)]
        return np.array((*(position - offset).tolist(), *quaternion_of(rotation), *nearest))

    def _stepped(self, step: Array) -> Array:
        frame, target = self.frame, self.target
        position = frame[:3, 3] + at_most(target[:3] + step[:3] - frame[:3, 3], _LEASH[0])
        rotation = turned(rotation_from(target[3:]), step[3:6])
        lead = rotation_vector(rotation @ frame[:3, :3].T)
        if (allowed := at_most(lead, _LEASH[1])) is not lead:
            return np.array((*position, *quaternion_of(turned(frame[:3, :3], allowed))))
        return np.array((*position, *(quaternion_of(rotation) if step[3:6].any() else target[3:])))

    def receive(self, name: str, values: Array) -> None:
        if name == "base_and_joints":
            whole, (position, rotation), base = values[:-1], self._arm.tool_of(values[7:-1]), rotation_from(values[3:7])
            target = np.array((*(values[:3] + base @ position), *quaternion_of(base @ rotation)))
        else:
            target = self._stepped(values) if name == "tool_step" else values[:7]
            whole = self.solve(target)
        self.multirotor.command("pose", whole[:7])
        for joint, position in zip(self.joints, whole[7:].tolist(), strict=True):
            joint.set_position(position)
        opening = min(max((float(values[-1]) + 1) / 2, 0.0), 1.0)
        for joint, each in zip(self.fingers, self.settings["fingers"], strict=True):
            joint.set_position(each["closed"] + opening * (each["open"] - each["closed"]))
        self._target, self._is_new, self._has_commanded = np.append(target, whole[:3]), False, True

    def report(self, name: str) -> Any:
        if name == "gripper_width":
            return sum(joint.position for joint in self.fingers)
        frame, velocity, spin = self.motion()
        if name == "tool_pose":
            return (*frame[:3, 3].tolist(), *quaternion_of(frame[:3, :3]))
        return velocity, spin


def _placed(actuator: CustomActuator) -> Array:
    """In its parent."""
    frame = np.eye(4)
    frame[:3, :3], frame[:3, 3] = rotation_from(actuator.quaternion), actuator.position
    return frame


def _nearest_turn(joint: Any, angle: float) -> float:
    low, high = joint.limits
    if joint.type != "revolute" or high - low <= math.tau:
        return angle
    nearest: float = joint.position + math.remainder(angle - joint.position, math.tau)
    return nearest if low <= nearest <= high else angle
