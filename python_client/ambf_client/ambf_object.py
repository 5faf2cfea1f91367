"""The handle for ObjectState topics, which early AMBF versions and their bags use for rigid bodies."""

from __future__ import annotations

from .handle import finite
from .jointed import JointedBody

__all__ = ["Object"]


class Object(JointedBody):
    object_type = "DEFAULT_OBJECT"

    def set_joint_pos(self, joint_name_or_idx: str | int, q: float) -> None:
        self._command_joint(joint_name_or_idx, q, is_position=True)

    def set_joint_effort(self, joint: str | int, effort: float) -> None:
        self._command_joint(joint, effort, is_position=False)

    def _command_joint(self, joint: str | int, value: float, *, is_position: bool) -> None:
        (number,), index, count = finite([value], 1, "a joint command"), self._joint_index(joint), self.get_num_joints()
        if index is not None:
            with self._transport.lock:
                values = [*self._cmd.joint_cmds, *[0.0] * count][:count]
                mask = [*self._cmd.position_controller_mask, *[False] * count][:count]
                values[index], mask[index] = number, is_position
                self._edit(joint_cmds=values, position_controller_mask=mask)

    def pose_command(
        self, px: float, py: float, pz: float, roll: float, pitch: float, yaw: float, *jnt_cmds: float
    ) -> None:
        """`jnt_cmds` replaces the joint values."""
        values = finite(jnt_cmds, None, "joint commands")
        with self._transport.lock:
            super().pose_command(px, py, pz, roll, pitch, yaw)
            self._edit(joint_cmds=values)
