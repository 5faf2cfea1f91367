"""A rigid body's handle."""

from __future__ import annotations

from typing import Any, Sequence

from .commands import FORCE, POSITION, VELOCITY
from .errors import CommandRefused
from .handle import finite
from .jointed import JointedBody
from .messages import build, flatten

__all__ = ["RigidBody"]


class RigidBody(JointedBody):
    """Commands hold for as long as the client lives, except a wrench. The last Cartesian setter decides the mode."""

    _kind = "RigidBody"
    object_type = "RIGID_BODY"

    def __init__(self, *arguments: Any, **named: Any) -> None:
        super().__init__(*arguments, **named)
        self._has_twist_command = False

    def _pose_mode(self) -> dict[str, Any]:
        return {"cartesian_cmd_type": POSITION}

    def _wrench_mode(self) -> dict[str, Any]:
        return {"cartesian_cmd_type": FORCE}

    def get_linear_vel(self) -> Any:
        """Of the centre of mass, in world axes."""
        return self._field("twist").linear

    def get_angular_vel(self) -> Any:
        return self._field("twist").angular

    def _twist_command(self) -> list[float]:
        return flatten(self._cmd.twist if self._has_twist_command else self._field("twist"))

    def get_linear_velocity_command(self) -> Any:
        """The commanded velocity once a twist has been set, and the measured one until then."""
        return build("geometry_msgs/Vector3", self._twist_command()[:3])

    def get_angular_velocity_command(self) -> Any:
        return build("geometry_msgs/Vector3", self._twist_command()[3:])

    def set_linear_vel(self, vx: float, vy: float, vz: float) -> None:
        self.set_twist([vx, vy, vz, *self._twist_command()[3:]])

    def set_angular_vel(self, ax: float, ay: float, az: float) -> None:
        self.set_twist([*self._twist_command()[:3], ax, ay, az])

    def velocity_command(self, vx: float, vy: float, vz: float, ax: float, ay: float, az: float) -> None:
        self.set_twist([vx, vy, vz, ax, ay, az])

    def set_twist(self, twist: Any) -> None:
        numbers = finite(flatten(twist) if hasattr(twist, "linear") else twist, 6, "a linear and an angular velocity")
        self._edit(twist=build("geometry_msgs/Twist", numbers), cartesian_cmd_type=VELOCITY)
        self._has_twist_command = True

    def get_joint_vel(self, joint_name_or_idx: str | int) -> float | None:
        return self._joint_value("joint_velocities", joint_name_or_idx)

    def get_joint_effort(self, joint_name_or_idx: str | int) -> float | None:
        """The reaction on the joint's parent; 0 without `enable feedback`."""
        return self._joint_value("joint_efforts", joint_name_or_idx)

    def get_all_joint_vel(self) -> list[float]:
        return list(self._field("joint_velocities"))

    def get_all_joint_effort(self) -> list[float]:
        return list(self._field("joint_efforts"))

    def set_joint_pos(self, joint_name_or_idx: str | int, p: float) -> None:
        self._command_joints(POSITION, [joint_name_or_idx], [p])

    def set_joint_vel(self, joint_name_or_idx: str | int, v: float) -> None:
        self._command_joints(VELOCITY, [joint_name_or_idx], [v])

    def set_joint_effort(self, joint_name_or_idx: str | int, f: float) -> None:
        self._command_joints(FORCE, [joint_name_or_idx], [f])

    def set_multiple_joint_pos(self, p_list: Sequence[float], index_list: Sequence[int]) -> None:
        """Joint i gets `p_list[i]` when every index fits that list, as in AMBF. Otherwise the lists are paired."""
        self._command_several(POSITION, p_list, index_list)

    def set_multiple_joint_vel(self, v_list: Sequence[float], index_list: Sequence[int]) -> None:
        self._command_several(VELOCITY, v_list, index_list)

    def set_multiple_joint_effort(self, f_list: Sequence[float], index_list: Sequence[int]) -> None:
        self._command_several(FORCE, f_list, index_list)

    def _command_several(self, mode: int, values: Sequence[float], indices: Sequence[int]) -> None:
        if not (hasattr(values, "__len__") and hasattr(indices, "__len__")):
            raise CommandRefused(f"expected a list of values and a list of indices, not {values!r} and {indices!r}.")
        if all(hasattr(index, "__index__") and 0 <= index < len(values) for index in indices):
            values = [values[index] for index in indices]
        elif len(values) != len(indices):
            raise CommandRefused(f"{len(values)} values do not fit the joints {list(indices)} of {self._name}.")
        self._command_joints(mode, indices, values)

    def _command_joints(self, mode: int, joints: Sequence[Any], values: Sequence[float]) -> None:
        numbers = finite(values, None, "joint commands")
        count = self.get_num_joints()
        found = (joint if type(joint) is int and 0 <= joint < count else self._joint_index(joint) for joint in joints)
        indices = [index for index in found if index is not None]
        if not indices or len(indices) < len(joints):
            return
        with self._transport.lock:
            self._begin_edit(*indices)
            self._resize(max(len(self._cmd.joint_cmds), max(indices) + 1))
            for index, number in zip(indices, numbers):
                self._cmd.joint_cmds[index], self._cmd.joint_cmds_types[index] = number, mode

    def _resize(self, length: int) -> None:
        self._cmd.joint_cmds = [*self._cmd.joint_cmds, *[0.0] * length][:length]
        self._cmd.joint_cmds_types = [*self._cmd.joint_cmds_types, *[FORCE] * length][:length]

    def resize_joint_cmd_array(self, req_len: int, compress_cmd_array: bool = True) -> bool:
        """Pad the command with zero efforts, or cut it short. Joints past its end keep what they had."""
        if not 0 <= req_len <= self.get_num_joints():
            print(f"ERROR! {self._name} has {self.get_num_joints()} joints, so its command cannot hold {req_len}.")
            return False
        with self._transport.lock:
            self._resize(req_len if compress_cmd_array else max(req_len, len(self._cmd.joint_cmds)))
        return True
