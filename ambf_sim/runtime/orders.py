"""Command messages, checked and split into orders: one for each joint, and one for the object itself."""

from __future__ import annotations

import reprlib
from typing import Any, NamedTuple

from ambf_client.commands import CARTESIAN_FIELDS, FORCE, POSITION, VELOCITY
from ambf_sim.errors import CommandError
from ambf_sim.poses import ZERO
from ambf_sim.scene import checks
from ambf_sim.scene.joint import Joint, Mode
from ambf_sim.scene.mounted import Mounted
from ambf_sim.scene.objects import SceneObject
from ambf_sim.scene.rigid_body import RigidBody

_JOINT_MODES: dict[Any, Mode] = {FORCE: "effort", POSITION: "position", VELOCITY: "velocity"}
_JOINT_TYPES = {mode: number for number, mode in _JOINT_MODES.items()}
_CARTESIAN_TYPES = {field: number for number, field in CARTESIAN_FIELDS.items()}


class Order(NamedTuple):
    """`target` is told `mode`, with the checked `values`."""

    target: SceneObject
    mode: Any
    values: Any

    def carry_out(self) -> None:
        if isinstance(self.target, Joint):
            self.target._set(self.mode, self.values)
        else:
            getattr(self.target, f"set_{self.mode}")(*self.values)


def _halves(values: Any, count: int, what: str) -> tuple[Any, Any]:
    if not isinstance(values, list) or len(values) != count:
        raise CommandError(f"{what} must be {count} numbers, not {reprlib.repr(values)}.")
    return values[:3], values[3:]


def _cartesian_order(target: SceneObject, field: str, values: Any) -> Order:
    what = f"the {field} for {target.name}"
    if field == "pose":
        return Order(target, field, checks.pose(*_halves(values, 7, what), target.name))
    halves = tuple(checks.three(half, what) for half in _halves(values, 6, what))
    return Order(target, None if field == "wrench" and halves == (ZERO, ZERO) else field, halves)


def _body_orders(body: RigidBody, fields: dict[str, Any]) -> list[Order]:
    orders = []
    try:
        if "cartesian_cmd_type" in fields:
            field = CARTESIAN_FIELDS[fields["cartesian_cmd_type"]]
            orders.append(_cartesian_order(body, field, fields[field]))
        for index, mode, value in fields.get("joint_cmds", ()):
            if mode not in _JOINT_MODES:
                raise CommandError(
                    f"joint {index} of {body.name} got command type {reprlib.repr(mode)}; the types are 0, 1 and 2."
                )
            if index < 0:
                raise IndexError(index)
            if index < len(body._joints):  # as in AMBF, surplus entries are ignored
                orders.append(Order(body._joints[index], _JOINT_MODES[mode], checks.finite(value, "a joint command")))
    except CommandError as error:
        raise CommandError(str(error) if body.name in str(error) else f"{body.name}: {error}") from None
    except (LookupError, TypeError, ValueError):
        raise CommandError(f"a command for {body.name} is not laid out as a RigidBodyCmd.") from None
    return orders


def orders_for(target: SceneObject, fields: dict[str, Any]) -> list[Order]:
    """All of a command's orders, or an error and none. An order whose mode is None lets go of its target."""
    if isinstance(target, RigidBody):
        return _body_orders(target, fields)
    if isinstance(target, Mounted) and fields.get("enable_position_controller"):
        return [_cartesian_order(target, "pose", fields.get("pose"))]
    return [Order(target, None, ())]


def add_to_command(fields: dict[str, Any], owner: SceneObject, order: Order) -> None:
    """The reverse of `orders_for`: `fields` is a command for `owner`."""
    if isinstance(owner, RigidBody) and isinstance(order.target, Joint):
        entry = (owner._joints.index(order.target), _JOINT_TYPES[order.mode], order.values)
        fields.setdefault("joint_cmds", []).append(entry)
        return
    fields[order.mode] = [float(number) for half in order.values for number in half]
    if isinstance(owner, RigidBody):
        fields["cartesian_cmd_type"] = _CARTESIAN_TYPES[order.mode]
    else:
        fields["enable_position_controller"] = True
