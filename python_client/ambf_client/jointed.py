"""What the handles of RigidBody and of the older Object topics share."""

from __future__ import annotations

from typing import Any, Sequence

from .ambf_base_object import BaseObject
from .handle import finite
from .messages import build, flatten
from .rotations import quaternion_from_euler


class JointedBody(BaseObject):
    """A joint is a name or an index. For an invalid one, getters print why and return None; setters do nothing."""

    body_type = "DYNAMIC"

    def get_inertia(self) -> Any:
        return self._field("pInertia")

    def get_joint_names(self) -> list[str]:
        return list(self._field("joint_names"))

    def get_num_joints(self) -> int:
        return len(self._field("joint_names")) or len(self._field("joint_positions"))

    def is_joint_idx_valid(self, joint_idx: int) -> bool:
        count = self.get_num_joints()
        if hasattr(joint_idx, "__index__") and 0 <= joint_idx < count:
            return True
        print(f"ERROR! {self._name} has {count} joints, so there is no joint {joint_idx!r}.")
        return False

    def get_joint_idx_from_name(self, joint_name: str) -> int | None:
        names = self.get_joint_names()
        if joint_name in names:
            return names.index(joint_name)
        print(f"ERROR! {self._name} has no joint {joint_name!r}. It has {names}.")
        return None

    def get_joint_name_from_idx(self, joint_idx: int) -> str | None:
        return self.get_joint_names()[joint_idx] if self.is_joint_idx_valid(joint_idx) else None

    def _joint_index(self, joint: Any) -> int | None:
        if isinstance(joint, str):
            return self.get_joint_idx_from_name(joint)
        return int(joint) if self.is_joint_idx_valid(joint) else None

    def _joint_value(self, field: str, joint: Any) -> float | None:
        index = self._joint_index(joint)
        return None if index is None else float(self._field(field)[index])

    def get_joint_pos(self, joint_name_or_idx: str | int) -> float | None:
        return self._joint_value("joint_positions", joint_name_or_idx)

    def get_all_joint_pos(self) -> list[float]:
        return list(self._field("joint_positions"))

    def get_force_command(self) -> Any:
        return build("geometry_msgs/Vector3", self._wrench_command()[:3])

    def get_torque_command(self) -> Any:
        return build("geometry_msgs/Vector3", self._wrench_command()[3:])

    def _wrench_command(self) -> list[float]:
        self.check_watchdog()
        return flatten(self._cmd.wrench)

    def set_force(self, fx: float, fy: float, fz: float) -> None:
        """In world axes. It lasts until 0.1 s after this handle's last setter. Zero lets go of a posed body."""
        self._command_wrench([fx, fy, fz, *self._wrench_command()[3:]])

    def set_torque(self, nx: float, ny: float, nz: float) -> None:
        self._command_wrench([*self._wrench_command()[:3], nx, ny, nz])

    def set_wrench(self, wrench: Any) -> None:
        self._command_wrench(flatten(wrench) if hasattr(wrench, "force") else wrench)

    def wrench_command(self, fx: float, fy: float, fz: float, nx: float, ny: float, nz: float) -> None:
        self._command_wrench([fx, fy, fz, nx, ny, nz])

    def _command_wrench(self, numbers: Sequence[float]) -> None:
        self._edit(
            wrench=build("geometry_msgs/Wrench", finite(numbers, 6, "a force and a torque")), **self._wrench_mode()
        )

    def _wrench_mode(self) -> dict[str, Any]:
        return {"enable_position_controller": False}

    def _on_expiry(self) -> None:
        self._cmd.wrench = build("geometry_msgs/Wrench", [0.0] * 6)

    def pose_command(
        self, px: float, py: float, pz: float, roll: float, pitch: float, yaw: float, *jnt_cmds: float
    ) -> None:
        """Unlike `set_rpy`, and as in AMBF, the rotation is Rx(yaw) Ry(pitch) Rz(roll)."""
        first, second, third = finite((roll, pitch, yaw), 3, "roll, pitch and yaw")
        self._command_pose([px, py, pz, *quaternion_from_euler(first, second, third, "szyx")])

    def get_publish_children_name_flag(self) -> bool:
        return bool(self._cmd.publish_children_names)

    def get_publish_joint_names_flag(self) -> bool:
        return bool(self._cmd.publish_joint_names)

    def get_publish_joint_positions_flag(self) -> bool:
        return bool(self._cmd.publish_joint_positions)

    def set_publish_children_names_flag(self, state: bool) -> None:
        self._cmd.publish_children_names = bool(state)

    def set_publish_joint_names_flag(self, state: bool) -> None:
        self._cmd.publish_joint_names = bool(state)

    def set_publish_joint_positions_flag(self, state: bool) -> None:
        self._cmd.publish_joint_positions = bool(state)
