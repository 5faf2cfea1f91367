"""What a script commands in process, as the orders that a client would have given. They fill the Command topics."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ambf_sim.model.wheels import WheelCommand
from ambf_sim.runtime.commands.orders import Order, Target
from ambf_sim.scene.actuators.ports import Delivery, Inlet
from ambf_sim.scene.bodies.joint import Joint
from ambf_sim.scene.bodies.rigid_body import RigidBody
from ambf_sim.scene.objects import Roster, SceneObject
from ambf_sim.state import codec
from ambf_sim.state.journal import WORLD, Event


def _given(target: Target, mode: str | None, values: Any) -> Order:
    """It has been carried out already."""
    return Order(target, mode, values, lambda: None)


class ScriptOrders:
    def __init__(self, roster: Roster) -> None:
        self._roster = roster
        self._orders: dict[Target, Order] = {}

    def _order_of(self, target: Any, event: Event) -> Order | None:
        """None for a command that AMBF's messages cannot hold."""
        arguments, keywords = codec.unpack(event.arguments)
        match event.target[0], event.command, (*arguments, *keywords.values()):
            case "joint", "set", (mode, value):
                return _given(target, mode, value)
            case "joint", "jump", (position,):
                return _given(target, "position", position)
            case "rigid body", "set", ({"mode": mode, "first": first, "second": second},):
                return _given(target, mode, (first, second))
            case "camera" | "light", "set", (pose,):
                return _given(target, "pose", pose)
            case "vehicle", "drive", (wheels, wrench):
                return _given(target, "drive", (tuple(WheelCommand(**each) for each in wheels), wrench))
            case "actuator", "hold", ({"object": key}, offset, *_):
                return _given(target, "grasp", (self._roster.by_key[key], offset))
            case "actuator", "input", (name, values):
                return _given(target.input_inlets[name], None if values is None else "input", Delivery(values))
            case ("actuator", "actuate", _) | ("actuator", "switch", (True,)):
                return _given(target, "on", ())
            case (_, "release" | "release inputs" | "switch" | "reset", _) | ("rigid body", "set", _):
                return _given(target, None, ())
        return None

    def take(self, event: Event) -> bool:
        """Returns whether the orders in force may have changed."""
        before = self._orders
        if event.target == WORLD and event.command in ("release", "reset"):
            kept = () if event.command == "release" else before.items()
            self._orders = {target: order for target, order in kept if order.mode != "grasp"}
            return True
        target = self._roster.by_key.get(event.target)
        if event.source == "plugin" or not (target and (order := self._order_of(target, event))):
            return False
        if event.command == "release inputs":
            self._orders = {key: own for key, own in before.items() if getattr(key, "owner", None) is not target}
        if order.mode is None:
            return self._orders.pop(order.target, None) is not None or self._orders is not before
        self._orders[order.target] = order
        return True

    def followed(self) -> Iterator[tuple[SceneObject, Order]]:
        """Each with an object that clients see, through which it could have been given."""
        self._orders = {target: order for target, order in self._orders.items() if target.is_in_world}
        bodies = [each for each in self._roster.of_type(RigidBody) if not each.passive]
        listers: dict[Target, SceneObject] = {joint: body for body in bodies[::-1] for joint in body.listed_joints}
        for target, order in self._orders.items():
            own = target.owner if isinstance(target, Inlet) else target
            if (owner := listers.get(target) if isinstance(target, Joint) else own) and not owner.passive:
                yield owner, order
