"""Command messages as the socket carries them: only what has changed, so that commands never erase each other."""

from __future__ import annotations

from typing import Any, Collection, NamedTuple

from .messages import fields_of, flatten, type_of

FORCE, POSITION, VELOCITY = range(3)
LEAVE_ALONE = -1  # as a joint's command type
CARTESIAN = -1  # in a set of touched joint indices, the Cartesian part
CARTESIAN_FIELDS = {FORCE: "wrench", POSITION: "pose", VELOCITY: "twist"}
LIMP = (FORCE, 0.0)


class BodyCommand(NamedTuple):
    """A RigidBodyCmd as plain data."""

    cartesian: tuple[int, list[float]]
    joints: list[tuple[int, float]]

    @classmethod
    def of(cls, message: Any) -> BodyCommand:
        mode, types, values = message.cartesian_cmd_type, message.joint_cmds_types, message.joint_cmds
        numbers = flatten(getattr(message, CARTESIAN_FIELDS[mode])) if mode in CARTESIAN_FIELDS else []
        joints = [(int(kind), float(value)) for kind, value in zip([*types, *[FORCE] * len(values)], values)]
        return cls((int(mode), [float(number) for number in numbers]), joints)

    def changes_since(self, old: BodyCommand, touched: Collection[int] = (), absent: Any = LIMP) -> dict[str, Any]:
        """`touched` parts count as changed. `absent` stands for the joints past the end of the old command."""
        changes: dict[str, Any] = {}
        mode, numbers = self.cartesian
        if mode in CARTESIAN_FIELDS and (CARTESIAN in touched or self.cartesian != old.cartesian):
            changes = {"cartesian_cmd_type": mode, CARTESIAN_FIELDS[mode]: numbers}
        joints = [
            (index, *entry)
            for index, entry in enumerate(self.joints)
            if entry[0] != LEAVE_ALONE
            and (index in touched or entry != (old.joints[index] if index < len(old.joints) else absent))
        ]
        if joints:
            changes["joint_cmds"] = joints
        return changes


NO_COMMAND = BodyCommand((FORCE, [0.0] * 6), [])


def plain_fields(message: Any) -> dict[str, Any]:
    """Any other kind's command, whole, without its header."""
    plain: dict[str, Any] = {}
    for field in fields_of(type_of(type(message))):
        value = getattr(message, field.name)
        if field.type.startswith("geometry_msgs"):
            plain[field.name] = [float(number) for number in flatten(value)]
        elif field.type == "std_msgs/String":
            plain[field.name] = value.data
        elif field.name != "header":
            convert = bool if field.type == "bool" else float if field.type.startswith("float") else int
            plain[field.name] = [convert(item) for item in value] if field.is_array else convert(value)
    return plain
