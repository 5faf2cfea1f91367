"""What a device drives: a body with the joints below it, or an arm."""

from __future__ import annotations

import math
from collections import defaultdict

import numpy as np

from ambf_sim.description.devices import DeviceSpec, Servo
from ambf_sim.devices.grasp_assist import GraspAssist
from ambf_sim.devices.shared_buffer import Report
from ambf_sim.devices.tether import Pull, Tether
from ambf_sim.devices.triggers import Triggers
from ambf_sim.poses import ZERO, Pose, invert
from ambf_sim.scene.bodies.joint import Joint
from ambf_sim.scene.bodies.rigid_body import RigidBody
from ambf_sim.scene.control.arm import Arm

_SLOW_INTERVAL = 0.005  # s of simulated time between two solutions of an arm, or two looks of grasp assist
_CLOSED = 0.5


def _below(root: RigidBody) -> tuple[list[RigidBody], list[Joint]]:
    """The bodies, itself first, and the joints."""
    hanging = defaultdict(list)
    for joint in (each for each in root._roster.objects if isinstance(each, Joint)):
        hanging[joint.part.parent].append(joint)
    parts, joints = [root.part], []
    for part in parts:
        joints += hanging[part]
        parts += [each for each in dict.fromkeys(joint.part.child for joint in hanging[part]) if each not in parts]
    return [root._roster.owner(part, RigidBody) for part in parts], joints


class Effector:
    """`pull` has the gains, if it is drawn by a controller of its own."""

    def __init__(self, spec: DeviceSpec, target: RigidBody | Arm, root: RigidBody, phase: int) -> None:
        self._spec, self.target = spec, target
        bodies, self._joints = _below(root)
        self._assist = GraspAssist(root, bodies)
        self._triggers = Triggers(bodies, spec.nozzle_buttons)
        self._due = phase  # the step of the next slow chore; devices take turns
        self.pull: Pull | None = None

    @property
    def is_ready(self) -> bool:
        return True

    def pose(self) -> Pose:
        raise NotImplementedError

    def restart(self) -> Pose:
        """It lets go, and stays where it is until the next `follow`. Returns where it should start."""
        self._assist.open()
        return self.pose()

    def hold(self) -> None:
        """While the device says nothing."""
        self._triggers.follow(None)
        self._assist.keep()

    def follow(self, report: Report, gripper: float, *, is_assisted: bool) -> None:
        stage = self.target._stage
        if stage.steps >= self._due:
            interval = max(round(_SLOW_INTERVAL / stage.timestep), 1)
            self._due = stage.steps + interval - (stage.steps - self._due) % interval
            self._command(report.reference, gripper)
            self._triggers.follow(report.buttons, is_gripping=gripper < _CLOSED)
            if is_assisted and gripper < _CLOSED:
                self._assist.close()
            else:
                self._assist.open()
        self._assist.keep()

    def _command(self, reference: Pose, gripper: float) -> None:
        raise NotImplementedError


class BodyEffector(Effector):
    def __init__(self, spec: DeviceSpec, body: RigidBody, tether: Tether, phase: int) -> None:
        super().__init__(spec, body, body, phase)
        self._body, self._tether, own = body, tether, body.part.spec.control
        servos = spec.servos or (Servo(own.linear, own.output), Servo(own.angular, own.output))
        self.pull = self._pull = Pull(servos, self.pose())
        tether.pulls.append(self._pull)
        movable = (each for each in self._joints if each.is_motorised and each.part.spec.has_motor)
        self._fingers = [each for each in movable if math.isfinite(each.limits[1] - each.limits[0])]

    def pose(self) -> Pose:
        return Pose.of(self._body._stage.coupler.motion(self._body.part).frame)

    def restart(self) -> Pose:
        self._pull.reference = super().restart()
        return self._spec.location or self._pull.reference

    def hold(self) -> None:
        self._pull.velocity = self._pull.spin = ZERO
        self._tether.tighten()
        super().hold()

    def follow(self, report: Report, gripper: float, *, is_assisted: bool) -> None:
        self._pull.reference, self._pull.velocity, self._pull.spin = report.reference, report.velocity, report.spin
        self._tether.tighten()
        super().follow(report, gripper, is_assisted=is_assisted)

    def _command(self, reference: Pose, gripper: float) -> None:
        for joint in self._fingers if self._spec.has_joint_control else ():
            low, high = joint.limits
            target = low + gripper * (high - low)
            if joint.is_in_world and (joint.mode, joint.commanded_value) != ("position", target):
                joint.command("position", target)


class ArmEffector(Effector):
    """The reference is for the tip's frame. The arm takes other commands for as long as the hand is still."""

    def __init__(self, spec: DeviceSpec, arm: Arm, phase: int) -> None:
        super().__init__(spec, arm, arm.parts.tip, phase)
        self._arm, self._parts = arm, arm.parts
        self._parts.kinematics  # noqa: B018 - slow to find, so not in the loop
        self._tip = Pose.of(self._parts.offsets[1])
        self._commanded: tuple[Pose | None, float | None] = (None, None)

    @property
    def is_ready(self) -> bool:
        return self._arm.is_ready

    def pose(self) -> Pose:
        return Pose.of(self._arm._stage.coupler.motion(self._parts.tip.part).frame).times(self._tip)

    def restart(self) -> Pose:
        self._commanded = (None, None)
        return super().restart()

    def _command(self, reference: Pose, gripper: float) -> None:
        arm, jaw, (last_reference, last_gripper) = self._arm, self._parts.jaw, self._commanded
        if not arm.is_ready:
            self._commanded = (None, None)
            return
        if last_reference is None or math.dist(sum(reference, ()), sum(last_reference, ())) > 1e-9:
            arm._command("servo_cp", invert(self._parts.frames()[0]) @ reference.matrix)
            last_reference = reference
        if gripper != last_gripper and jaw.joints and self._spec.has_joint_control:
            closed, widest = np.clip(jaw.limits.sum(axis=0), -np.pi, np.pi)
            arm._command("jaw/servo_jp", [closed + gripper * (min(widest, self._spec.jaw_angle) - closed)])
        self._commanded = last_reference, gripper
