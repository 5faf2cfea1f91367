"""What the handles of all objects share."""

from __future__ import annotations

from typing import Any, Sequence

from .handle import Handle, finite
from .messages import build, flatten
from .rotations import euler_from_quaternion, quaternion_from_euler

__all__ = ["BaseObject"]


def _arguments(a_name: str, time_out: float = 0.1) -> tuple[str, float]:
    return a_name, time_out


class BaseObject(Handle):
    """Built as `(a_name, time_out=0.1)`, or with AMBF 3.0's `ral` in front.

    Roll, pitch and yaw mean Rz(yaw) Ry(pitch) Rx(roll).
    """

    object_type = "BASE_OBJECT"
    body_type = "KINEMATIC"

    def __init__(self, *arguments: Any, ral: Any = None, **named: Any) -> None:
        has_ral = bool(arguments) and not isinstance(arguments[0], str)
        super().__init__(*_arguments(*arguments[has_ral:], **named))
        self._has_pose_command = False

    def get_pos(self) -> Any:
        return self._field("pose").position

    def get_rot(self) -> Any:
        return self._field("pose").orientation

    def get_rpy(self) -> tuple[float, float, float]:
        return euler_from_quaternion(flatten(self.get_rot()))

    def get_pose(self) -> Any:
        """A list: x, y, z, roll, pitch, yaw."""
        numbers = flatten(self._field("pose"))
        return [*numbers[:3], *euler_from_quaternion(numbers[3:])]

    def get_pos_command(self) -> Any:
        """The commanded position once a pose has been set, and the measured one until then."""
        return (
            build("geometry_msgs/Point", flatten(self._cmd.pose.position)) if self._has_pose_command else self.get_pos()
        )

    def get_rot_command(self) -> Any:
        if self._has_pose_command:
            return build("geometry_msgs/Quaternion", flatten(self._cmd.pose.orientation))
        return self.get_rot()

    def set_pos(self, px: float, py: float, pz: float) -> None:
        self._command_pose([px, py, pz, *flatten(self.get_rot_command())])

    def set_rpy(self, roll: float, pitch: float, yaw: float) -> None:
        roll, pitch, yaw = finite((roll, pitch, yaw), 3, "roll, pitch and yaw")
        self.set_rot(quaternion_from_euler(roll, pitch, yaw))

    def set_rot(self, quat: Sequence[float] | Any) -> None:
        """`quat` is x, y, z, w."""
        numbers = finite(flatten(quat) if hasattr(quat, "w") else quat, 4, "a quaternion")
        self._command_pose([*flatten(self.get_pos_command()), *numbers])

    def set_pose(self, pose: Any) -> None:
        """`pose` is a Pose message."""
        self._command_pose(flatten(pose) if hasattr(pose, "position") else pose)

    def _command_pose(self, numbers: Sequence[float]) -> None:
        self._edit(
            pose=build("geometry_msgs/Pose", finite(numbers, 7, "a position and a quaternion")), **self._pose_mode()
        )
        self._has_pose_command = True

    def _pose_mode(self) -> dict[str, Any]:
        return {"enable_position_controller": True}

    def get_identifier(self) -> str:
        return str(self._field("identifier").data)

    def get_parent_name(self) -> Any:
        """A String message."""
        return self._field("parent_name")

    def get_sim_step(self) -> int:
        return int(self._field("sim_step"))

    def get_num_of_children(self) -> int:
        return len(self.get_children_names())

    def get_children_names(self) -> list[str]:
        return list(self._field("children_names"))

    def get_msg_header(self) -> Any:
        return self._field("header")

    def get_msg_time_stamp(self) -> Any:
        return self.get_msg_header().stamp

    def get_msg_seq_num(self) -> int:
        return int(self.get_msg_header().seq)

    def get_msg_frame_id(self) -> str:
        return str(self.get_msg_header().frame_id)
