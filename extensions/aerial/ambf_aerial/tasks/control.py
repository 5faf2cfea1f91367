"""The three action modes. Quaternions in actions and observations are w, x, y, z."""

from __future__ import annotations

from typing import Any

import numpy as np

from ambf_aerial.manipulator import Manipulator
from ambf_aerial.vectors import Array, at_most, length, rotation_from
from ambf_sim.kinematics import quaternion_of, rotation_vector
from ambf_sim.learning import Control

MODES = ("tool_pose", "tool_step", "base_and_joints")
_REACH = 10.0  # m from the origin
_STRIDES = (0.02, 0.05)  # m and rad
_W_FIRST, _W_LAST = [3, 0, 1, 2], [1, 2, 3, 0]


class FlightControl(Control):
    def __init__(self, manipulator: Manipulator, mode: str, *, is_shut: bool) -> None:
        self._manipulator, self._mode, self._is_shut = manipulator, mode, is_shut
        most = [*np.repeat(_STRIDES, 3)] if mode == "tool_step" else [*[_REACH] * 3, *[1.0] * 4]
        limits = [np.clip(each.limits, -_REACH, _REACH) for each in manipulator.joints if mode == "base_and_joints"]
        self.low, self.high = np.array([*((-each, each) for each in most), *limits, (-1, 1)]).T
        self.size = len(most) + len(limits) + 1

    def read(self) -> dict[str, Any]:
        manipulator, base = self._manipulator, self._manipulator.multirotor.body
        pose, twist = manipulator.read("tool_pose"), manipulator.read("tool_twist")
        frame = manipulator.multirotor.frame
        return {
            "ee_pos": pose[:3],
            "ee_quat": _w_first(pose[3:]),
            "ee_lin_vel": twist[:3],
            "ee_ang_vel": twist[3:],
            "base_pos": frame[:3, 3],
            "base_quat": _w_first(np.array(quaternion_of(frame[:3, :3]))),
            "base_lin_vel": base.linear_velocity,
            "base_ang_vel": base.angular_velocity,
            "gripper_width": manipulator.read("gripper_width"),
            "arm_joint_pos": [each.position for each in manipulator.joints],
            "arm_joint_vel": [each.velocity for each in manipulator.joints],
        }

    def act(self, action: list[float]) -> None:
        values = np.array(action)
        if self._mode != "tool_step":  # a policy that starts at zero asks for no turn
            values[3:7] = values[3:7][_W_LAST] if length(values[3:7]) > 0.01 else (0, 0, 0, 1)
        values[-1] = -1.0 if self._is_shut else values[-1]
        self._manipulator.command(self._mode, values)

    def toward(self, pose: Array, gripper: float) -> Array:
        """The action that takes the tool to this position and quaternion."""
        if self._mode == "tool_step":
            target = self._manipulator.target
            turn = rotation_vector(rotation_from(pose[3:]) @ rotation_from(target[3:]).T)
            turn = at_most(turn, _STRIDES[1]) * (length(turn) > 1e-6)
            return np.array((*at_most(pose[:3] - target[:3], _STRIDES[0]), *turn, gripper))
        whole = self._manipulator.solve(pose) if self._mode == "base_and_joints" else pose
        return np.array((*whole[:3], *_w_first(whole[3:7]), *whole[7:], gripper))


def _w_first(quaternion: Array) -> Array:
    """With w at 0 or above, so that the sign does not jump in level flight."""
    return quaternion[_W_FIRST] * (-1.0 if quaternion[3] < 0 else 1.0)
