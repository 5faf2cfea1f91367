"""A robot's CRTK interface. Readings and commands go by the names of their topics."""

from __future__ import annotations

import logging
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from ambf_client.crtk import CrtkArm
from ambf_sim.description.arms import ArmSpec
from ambf_sim.description.layout import Entry
from ambf_sim.errors import CommandError, listing, quote
from ambf_sim.kinematics.dvrk import ECM, PSM, PSM_LEAST_INSERTION, DvrkArm
from ambf_sim.kinematics.solver import RESTARTS, checked_place, checked_positions
from ambf_sim.poses import Array, cross, invert
from ambf_sim.scene.kinematics import Kinematics
from ambf_sim.scene.moves import JointGroup
from ambf_sim.scene.objects import SceneObject, Site

__all__ = ["Arm"]

_STATES = {"enable": "ENABLED", "resume": "ENABLED", "pause": "PAUSED", "disable": "DISABLED"}
_HOMING = {"home": True, "unhome": False}
_MOTIONS = ("servo_jp", "servo_jr", "servo_cp", "move_jp", "move_jr", "move_cp", "jaw/servo_jp", "jaw/move_jp")
_SAME_POSE = 1e-6
_log = logging.getLogger(__name__)


class Arm(SceneObject, CrtkArm):
    def __init__(self, entry: Entry, site: Site) -> None:
        super().__init__(entry, site)
        assert isinstance(entry.spec, ArmSpec)
        self._offsets = entry.spec.base_location.matrix, entry.spec.tip_location.matrix
        self._joint_count = len(entry.spec.joints)
        self._state, self._is_homed, self._has_commanded = "ENABLED", True, False
        self._has_missed = False

    @cached_property
    def _ends(self) -> list[Any]:
        """The base, the tip, the joints and the jaw's joints. They are made beside this object, not before it."""
        by_entry = {each._entry: each for each in self._stage.objects}
        return [by_entry[entry] for entry in self._entry.ends]

    @cached_property
    def _groups(self) -> tuple[JointGroup, JointGroup]:
        return JointGroup(self._ends[2:][: self._joint_count]), JointGroup(self._ends[2:][self._joint_count :])

    @cached_property
    def _kinematics(self) -> Kinematics | DvrkArm:
        """A closed form is twenty times quicker, so it is taken if the mechanism has its geometry."""
        loaded = Kinematics(self._ends[1], self._ends[0], self._groups[0].joints, self._offsets)
        for known in (each for each in (PSM, ECM) if len(each.limits) == self._joint_count):
            low, high = np.clip(loaded.limits, *known.limits.T[:, :, None]).T
            probes = np.random.default_rng(0).uniform(0.7 * low + 0.3 * high, 0.3 * low + 0.7 * high, (2, len(low)))
            if all(np.abs(known.forward(each) - loaded.forward(each)).max() < _SAME_POSE for each in probes):
                return known
        return loaded

    def _jaw(self) -> JointGroup:
        if not self._groups[1].joints:
            raise CommandError(f"{self.name} has no jaw.")
        return self._groups[1]

    def _frames(self) -> tuple[Array, Array]:
        base, tip = (
            self._stage.engine.motion(body._part).frame @ offset
            for body, offset in zip(self._ends[:2], self._offsets, strict=True)
        )
        return base, tip

    def _measured_cp(self) -> Array:
        base, tip = self._frames()
        return invert(base) @ tip

    def _measured_cv(self) -> Array:
        base, tip = self._frames()
        twists = [
            (
                body.linear_velocity
                + cross(body.angular_velocity, tip[:3, 3] - self._stage.inertial_pose(body._part)[:3, 3]),
                body.angular_velocity,
            )
            for body in self._ends[:2]
        ]
        twist: Array = np.subtract(twists[1], twists[0]) @ base[:3, :3]
        return twist.ravel()

    def _joint_state(self, group: JointGroup, *, is_measured: bool) -> list[Any]:
        if is_measured:
            rows = np.array([(joint.position, joint.velocity, joint._motor_effort) for joint in group.joints]).T
        else:
            rows = np.pad([group.setpoints()], ((0, 2), (0, 0)))
        if group is self._groups[1]:
            rows = rows.sum(axis=1, keepdims=True) / ((1,), (1,), (len(group.joints),))
        return [*rows.tolist(), self._stage.steps * self._stage.timestep]

    @cached_property
    def _readings(self) -> dict[str, Callable[[], Any]]:
        arm = self._groups[0]
        return {
            "joint_names": lambda: [joint._entry.spec.name for joint in arm.joints],
            "measured_js": lambda: self._joint_state(arm, is_measured=True),
            "setpoint_js": lambda: self._joint_state(arm, is_measured=False),
            "jaw/measured_js": lambda: self._joint_state(self._jaw(), is_measured=True),
            "jaw/setpoint_js": lambda: self._joint_state(self._jaw(), is_measured=False),
            "measured_cp": lambda: self._measured_cp().tolist(),
            "measured_cv": lambda: self._measured_cv().tolist(),
            "setpoint_cp": lambda: self._kinematics.forward(arm.setpoints()).tolist(),
            "operating_state": lambda: [self._state, self._is_homed, any(each.path for each in self._groups)],
        }

    def _read(self, what: str) -> Any:
        self._stage  # noqa: B018 - refuses one that has been removed
        if what not in self._readings:
            raise CommandError(f"an arm has no reading {quote(what)}; it has {listing(self._readings)}.")
        return self._readings[what]()

    def _command(self, what: str, values: Any) -> bool:
        stage = self._stage
        if what in ("state_command", "hold"):
            return self._change_state(values) if what == "state_command" else self._hold()
        if what not in _MOTIONS:
            raise CommandError(f"an arm has no command {quote(what)}; it has {listing(_MOTIONS)}.")
        if self._state != "ENABLED" or not self._is_homed:
            raise CommandError(f"{self.name} takes no {what} until it is told to {self._next_state_command()}.")
        group = self._jaw() if what.startswith("jaw/") else self._groups[0]
        try:
            goal, is_reached = self._goal(what, group, values)
        except CommandError as error:
            raise CommandError(f"{what} for {self.name}: {error}") from None
        self._has_commanded = True
        if "servo" in what:
            group.servo(goal)
        else:
            group.move(goal, stage.timestep)
            stage.controllers[self] = self._advance
        return is_reached

    def _next_state_command(self) -> str:
        return {"PAUSED": "resume", "DISABLED": "enable"}.get(self._state, "home")

    def _goal(self, what: str, group: JointGroup, values: Any) -> tuple[Array, bool]:
        if what.endswith("cp"):
            return self._solve(checked_place(values), 0 if what == "servo_cp" else RESTARTS)
        if group is self._groups[1]:  # a negative angle asks the jaws to squeeze, and so is no miss
            wanted = np.repeat(checked_positions(values, 1) / len(group.joints), len(group.joints))
            return np.clip(wanted, *group.limits.T), bool((wanted <= group.limits[:, 1] + 1e-9).all())
        wanted = checked_positions(values, len(group.joints)) + (group.setpoints() if what.endswith("jr") else 0)
        goal = np.clip(wanted, *group.limits.T)
        return goal, bool(np.abs(goal - wanted).max() < 1e-6)

    def _solve(self, target: Array, restarts: int) -> tuple[Array, bool]:
        arm = self._groups[0]
        limits = arm.limits.copy()
        if self._kinematics is PSM:
            limits[2, 0] = np.clip(PSM_LEAST_INSERTION, *limits[2])
        solution = self._kinematics._inverse(target, arm.setpoints(), limits, restarts)
        if not (solution.is_reached or self._has_missed):
            self._has_missed = True
            _log.warning(
                "%s cannot reach a pose, and stops %.1f mm and %.3f rad from it. Poses are in its base frame.",
                *(self.name, solution.position_error * 1e3, solution.angle_error),
            )
        return solution.positions, solution.is_reached

    def _hold(self) -> bool:
        for group in self._groups:
            group.path = None
        return True

    def _change_state(self, command: Any) -> bool:
        if not isinstance(command, str) or command not in _STATES | _HOMING:
            raise CommandError(f"the state commands are {listing(_STATES | _HOMING)}, not {quote(str(command))}.")
        self._state, self._is_homed = _STATES.get(command, self._state), _HOMING.get(command, self._is_homed)
        return (self._state == "ENABLED" and self._is_homed) or self._hold()

    def _advance(self) -> None:
        for group in self._groups:
            group.advance(self._stage.timestep)
        if not any(group.path for group in self._groups):
            self._stage.controllers.pop(self, None)

    def _pass_time(self) -> float:
        self._stage.step(10)
        return 10 * self._stage.timestep

    def _save(self) -> Any:
        return self._state, self._is_homed, self._has_commanded, *(group.path for group in self._groups)

    def _restore(self, saved: Any) -> None:
        self._state, self._is_homed, self._has_commanded, self._groups[0].path, self._groups[1].path = saved

    def _resume(self) -> None:
        if any(group.path for group in self._groups):
            self._stage.controllers[self] = self._advance

    def _reset(self) -> None:
        """No watchdog ends these commands, so a reset has to."""
        for joint in self._ends[2:] if self._has_commanded else ():
            joint._release()
            joint._reset()
        self._release()

    def _release(self) -> None:
        self._has_commanded = False
        self._hold()
