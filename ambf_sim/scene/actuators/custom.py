"""The base of actuator types that other packages add."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from types import MappingProxyType
from typing import Any

import numpy as np

from ambf_sim.description.layout import Entry
from ambf_sim.description.specs.attachments import CustomActuatorSpec
from ambf_sim.errors import CommandError
from ambf_sim.poses import ZERO, Array, Numbers, cross
from ambf_sim.scene import checks
from ambf_sim.scene.actuators.constraint import Switched
from ambf_sim.scene.actuators.ports import Inlet, Port, checked_ports, find_port
from ambf_sim.scene.bodies.rigid_body import RigidBody
from ambf_sim.scene.custom import Custom
from ambf_sim.scene.objects import Site
from ambf_sim.scene.render_scene import Rods

__all__ = ["CustomActuator"]

_MOST_RODS = 100_000


class CustomActuator(Custom, Switched):
    """Override `act`. `inputs` and `outputs` map names to a `Port`, and may be properties that depend on `settings`."""

    _kind = "actuator"
    _is_on = False
    is_always_on = False
    can_be_scaled = True
    inputs: Any = MappingProxyType({})
    outputs: Any = MappingProxyType({})

    def __init__(self, entry: Entry, site: Site) -> None:
        self._commands: dict[str, Array] = {}
        self.commands: Mapping[str, Array] = MappingProxyType(self._commands)
        super().__init__(entry, site)
        self.input_ports: dict[str, Port] = self._attempt(lambda: checked_ports(self.inputs)) or {}
        self.output_ports: dict[str, Port] = self._attempt(lambda: checked_ports(self.outputs)) or {}
        self.inlets = {name: Inlet(self, name, port, self._take) for name, port in self.input_ports.items()}

    def act(self) -> None:
        """Called before each step while it is on, or holds a command."""
        raise NotImplementedError("an actuator needs a method 'act'")

    def receive(self, name: str, values: Array) -> None:
        """Called as an input that is not held arrives. It may raise `CommandError`, before it changes anything."""

    def report(self, name: str) -> Any:
        """An output's numbers. It is called only when they are wanted, so it must change nothing."""
        raise NotImplementedError("an actuator with outputs needs a method 'report'")

    def draw(self) -> tuple[Any, Any, Any, Any] | None:
        """Rods to show, in its own frame: their starts, ends, radii, and red, green and blue from 0 to 1."""

    def push(self, body: RigidBody, force: Numbers, torque: Numbers = ZERO, at: Numbers | None = None) -> None:
        """From `act`, for that step, at a point or else the centre of mass. All is in world axes."""
        if not self._stage.is_acting:
            raise CommandError(f"{self.name} can push only from its method 'act'.")
        if not (isinstance(body, RigidBody) and body._stage is self._stage):
            raise CommandError(f"{self.name} can push only a rigid body of its world, not {body!r}.")
        engine = self._stage.engine
        wrench = np.array((checks.three(force, "a force"), checks.three(torque, "a torque")))
        point = None if at is None else np.array(checks.three(at, "a point"))
        if body.part in engine.bodies.homes:
            engine.bodies.push(body.part, engine.bodies.centre(body.part) if point is None else point, *wrench)
        else:  # a link of a long chain
            wrench[1] += 0 if point is None else cross(point - body.centre_of_mass, wrench[0])
            engine.grip(body.part).push(*wrench)

    def command(self, name: str, values: Any) -> None:
        """Give an input its numbers, or let go of it with None."""
        port = find_port(self.input_ports, name, self.name, "input")
        self._take(name, None if values is None else port._checked(values, f"{name} for {self.name}"))

    def read(self, name: str) -> Array:
        """An output. NaN if the actuator has failed."""
        port = find_port(self.output_ports, name, self.name, "output")
        self._stage.engine  # noqa: B018 - a build gives joints their commands
        values = self._attempt(lambda: np.array(self.report(name), float).reshape(port.shape))
        return np.full(port.shape, np.nan) if values is None else values

    @property
    def is_actuated(self) -> bool:
        return self._is_on or self.is_always_on or bool(self._commands)

    def actuate(self) -> None:
        self._is_on = True
        self.on_build()

    def release(self) -> None:
        self._commands.clear()
        self.drop_command()

    def _take(self, name: str, values: Array | None) -> None:
        self._stage.engine  # noqa: B018
        self._commands.pop(name, None)
        if values is not None and self.input_ports[name].is_held:
            self._commands[name] = values
        elif values is not None and (refusal := self._attempt(self._refusal_of, name, values)):
            raise refusal
        self._stage.memo.clear()
        self.on_build()

    def _refusal_of(self, name: str, values: Array) -> CommandError | None:
        try:
            self.receive(name, values)
        except CommandError as error:
            return error
        return None

    @property
    def _plain_spec(self) -> CustomActuatorSpec:
        """Without what a viewer could not be sent."""
        assert isinstance(self.scene_entry.spec, CustomActuatorSpec)
        return replace(self.scene_entry.spec, data=None)

    @property
    def _draws(self) -> bool:
        return type(self).draw is not CustomActuator.draw

    def _rods(self) -> Rods:
        starts, ends, radii, colors = self.draw() or ((), (), (), ())
        positions = np.stack((np.reshape(starts, (-1, 3)), np.reshape(ends, (-1, 3))), axis=1).astype(float)
        if (count := len(positions)) > _MOST_RODS:
            raise CommandError(f"it draws {count:,} rods, past the limit of {_MOST_RODS:,}.")
        paints = np.broadcast_to(np.reshape(colors, (-1, 3)), (count, 3))
        return Rods(positions, np.broadcast_to(radii, count).astype(float), paints.astype(np.float32))

    def _form(self) -> Rods:
        return self._attempt(self._rods) or Rods(np.zeros((0, 2, 3)), np.zeros(0), np.zeros((0, 3), np.float32))

    def _act(self) -> None:
        self._attempt(self.act)

    def on_build(self) -> None:
        if self.is_actuated:
            self._stage.agents[self.node_number] = self._act
        else:
            self._stage.agents.pop(self.node_number, None)

    def drop_command(self) -> None:
        self._is_on = False
        self.on_build()

    def save_state(self) -> Any:
        return self._is_on, tuple((name, each.copy()) for name, each in self._commands.items()), super().save_state()

    def restore_state(self, saved: Any) -> None:
        self._is_on, commands, rest = saved
        self._commands.clear()
        self._commands.update((name, self.input_ports[name]._checked(each, name)) for name, each in commands)
        super().restore_state(rest)
