"""Command messages, checked and split into orders: one for each joint, and one for the object itself."""

from __future__ import annotations

import reprlib
from typing import Any, NamedTuple

from ambf_client.commands import CARTESIAN_FIELDS, FORCE, POSITION, VELOCITY
from ambf_sim.errors import CommandError
from ambf_sim.model.wheels import WheelCommand
from ambf_sim.poses import ZERO, Pose
from ambf_sim.scene import checks
from ambf_sim.scene.actuators.constraint import Actuator
from ambf_sim.scene.actuators.custom import CustomActuator
from ambf_sim.scene.actuators.instruments import Blade
from ambf_sim.scene.actuators.nozzles import Nozzle
from ambf_sim.scene.actuators.ports import Delivery, Inlet, find_port
from ambf_sim.scene.bodies.joint import Joint, Mode
from ambf_sim.scene.bodies.mounted import Mounted
from ambf_sim.scene.bodies.rigid_body import RigidBody
from ambf_sim.scene.bodies.vehicle import Vehicle
from ambf_sim.scene.objects import Physical, SceneObject

_SWITCHED = (Blade, Nozzle, CustomActuator)
_JOINT_MODES: dict[Any, Mode] = {FORCE: "effort", POSITION: "position", VELOCITY: "velocity"}
_JOINT_TYPES = {mode: number for number, mode in _JOINT_MODES.items()}
_CARTESIAN_TYPES = {field: number for number, field in CARTESIAN_FIELDS.items()}


Target = SceneObject | Inlet


class Order(NamedTuple):
    """`target` is told `mode`, with the checked `values`."""

    target: Target
    mode: Any
    values: Any

    def carry_out(self) -> None:
        if self.mode is None:
            self.target.drop_command()
        elif isinstance(self.target, Joint):
            self.target.command(self.mode, self.values)
        elif isinstance(self.target, Inlet):
            self.target.deliver(self.values)
        elif isinstance(self.target, Actuator):
            self.target.request(*self.values)
        elif isinstance(self.target, _SWITCHED):
            self.target.actuate()
        elif isinstance(self.target, Vehicle):
            self.target.drive(*self.values)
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
            if index < len(body.listed_joints):  # as in AMBF, surplus entries are ignored
                orders.append(
                    Order(body.listed_joints[index], _JOINT_MODES[mode], checks.finite(value, "a joint command"))
                )
    except CommandError as error:
        raise CommandError(str(error) if body.name in str(error) else f"{body.name}: {error}") from None
    except (LookupError, TypeError, ValueError):
        raise CommandError(f"a command for {body.name} is not laid out as a RigidBodyCmd.") from None
    return orders


def _grasp_order(actuator: Actuator, fields: dict[str, Any]) -> Order:
    if not fields.get("actuate"):
        return Order(actuator, None, ())
    if fields.get("use_sensor_data"):
        return Order(actuator, "grasp", (actuator.find_sensor(fields.get("sensor_identifier", "")), None))
    body, offset = actuator.find_body(fields.get("body_name", ""), has_offset=bool(fields.get("use_offset"))), None
    if fields.get("use_offset"):
        offset = checks.pose(*_halves(fields.get("body_offset"), 7, f"the offset for {actuator.name}"), actuator.name)
    return Order(actuator, "grasp", (body, offset))


def _wheel_values(vehicle: Vehicle, fields: dict[str, Any], field: str) -> list[float]:
    """Wheels past the end of the array get 0, and surplus entries are ignored."""
    values, what = fields.get(field, []), f"{field} for {vehicle.name}"
    if not isinstance(values, list):
        raise CommandError(f"{what} must be a list of numbers, not {reprlib.repr(values)}.")
    return [checks.finite(value, what) for value in [*values, *[0.0] * vehicle.wheel_count][: vehicle.wheel_count]]


def _drive_order(vehicle: Vehicle, fields: dict[str, Any]) -> Order:
    steering, power, brake = (_wheel_values(vehicle, fields, f"wheel_{name}") for name in WheelCommand._fields)
    if fields.get("brake"):
        power, brake = [0.0] * vehicle.wheel_count, [wheel.max_brake_power for wheel in vehicle.wheels]
    force, torque = _cartesian_order(vehicle, "wrench", fields.get("chassis_wrench", [0.0] * 6)).values
    is_idle = not any((*steering, *power, *brake, *force, *torque))
    return Order(
        vehicle, None if is_idle else "drive", (tuple(map(WheelCommand, steering, power, brake)), force + torque)
    )


def _input_orders(actuator: SceneObject, inputs: Any) -> list[Order]:
    """No numbers let go of an input."""
    if not (isinstance(actuator, CustomActuator) and isinstance(inputs, dict)):
        raise CommandError(f"{actuator.name} has no inputs.")
    orders = []
    for name, values in inputs.items():
        port, inlet = find_port(actuator.input_ports, name, actuator.name, "input"), actuator.inlets[name]
        delivery = None if values == [] else Delivery(port.checked(values, f"{name} for {actuator.name}"))
        orders.append(Order(inlet, "input" if delivery else None, delivery))
    return orders


def orders_for(target: SceneObject, fields: dict[str, Any]) -> list[Order]:
    """All of a command's orders, or an error and none. An order whose mode is None lets go of its target."""
    if "inputs" in fields:
        rest = {key: value for key, value in fields.items() if key != "inputs"}
        return _input_orders(target, fields["inputs"]) + (orders_for(target, rest) if "actuate" in rest else [])
    if isinstance(target, RigidBody):
        return _body_orders(target, fields)
    if isinstance(target, Actuator):
        return [_grasp_order(target, fields)]
    if isinstance(target, _SWITCHED) and fields.get("actuate"):
        return [Order(target, "on", ())]
    if isinstance(target, Vehicle):
        return [_drive_order(target, fields)]
    if isinstance(target, Mounted) and fields.get("enable_position_controller"):
        return [_cartesian_order(target, "pose", fields.get("pose"))]
    return [Order(target, None, ())]


def add_to_command(fields: dict[str, Any], owner: SceneObject, order: Order) -> None:
    """The reverse of `orders_for`: `fields` is a command for `owner`."""
    if isinstance(owner, RigidBody) and isinstance(order.target, Joint):
        entry = (owner.listed_joints.index(order.target), _JOINT_TYPES[order.mode], order.values)
        fields.setdefault("joint_cmds", []).append(entry)
    elif isinstance(order.target, Inlet):
        fields.setdefault("inputs", {})[order.target.key] = order.values.serial, order.values.values.ravel().tolist()
    elif isinstance(owner, Actuator):
        fields |= _grasp_fields(*order.values)
    elif isinstance(owner, _SWITCHED):
        fields["actuate"] = True
    elif isinstance(owner, Vehicle):
        commands, wrench = order.values
        fields |= {f"wheel_{name}": [getattr(each, name) for each in commands] for name in WheelCommand._fields}
        fields["chassis_wrench"] = list(wrench)
    else:
        fields[order.mode] = [float(number) for half in order.values for number in half]
        if isinstance(owner, RigidBody):
            fields["cartesian_cmd_type"] = _CARTESIAN_TYPES[order.mode]
        else:
            fields["enable_position_controller"] = True


def _grasp_fields(target: SceneObject, offset: Pose | None) -> dict[str, Any]:
    if not isinstance(target, Physical):
        return {"actuate": True, "use_sensor_data": True, "sensor_identifier": target.scene_entry.key}
    fields = {"actuate": True, "body_name": target.scene_entry.key}
    return fields | {"use_offset": True, "body_offset": list(sum(offset, ()))} if offset else fields
