"""A vehicle whose wheels are rays."""

from __future__ import annotations

import reprlib
from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from ambf_sim.description.layout import Entry
from ambf_sim.description.specs.attachments import ShownSpec, VehicleSpec, Wheel
from ambf_sim.description.specs.shapes import Appearance
from ambf_sim.errors import CommandError
from ambf_sim.model.mechanisms import BodyPart
from ambf_sim.model.readings import Hits, Motion
from ambf_sim.model.wheels import Footing, Ground, WheelCommand, solve_grip, wheel_frame, wheel_ray
from ambf_sim.poses import Array, Numbers, Pose, wrap
from ambf_sim.scene import checks
from ambf_sim.scene.bodies.mounted import Attached
from ambf_sim.scene.bodies.rigid_body import RigidBody
from ambf_sim.scene.objects import Site
from ambf_sim.scene.sensors.ray_batch import RayBatch, RaySource
from ambf_sim.state.journal import command

WheelValues = Mapping[int, float] | Numbers | float

_NO_WRENCH = (0.0,) * 6


class WheelState(NamedTuple):
    length: float
    load: float = 0.0
    grip: tuple[float, float] = (0.0, 0.0)
    turn: float = 0.0
    turn_rate: float = 0.0


class VehicleState(NamedTuple):
    commands: tuple[WheelCommand, ...]
    wrench: tuple[float, ...]
    wheels: tuple[WheelState, ...]


def _drawn_wheel(vehicle: Entry, index: int, wheel: Wheel, site: Site) -> Attached:
    label = f"wheel{index}"
    spec = ShownSpec(
        origin=vehicle.spec.origin,
        identifier=label,
        name=label,
        passive=True,
        parent=None,
        location=Pose(),
        appearance=Appearance(geometry=wheel.mesh),
    )
    return Attached(Entry(spec, f"{vehicle.key}/{label}", f"{vehicle.name}/{label}", ends=vehicle.ends[:1]), site)


class Vehicle(Attached):
    """Wheels are numbered as in the file. Commands are cut to each wheel's limits, and held until replaced."""

    state_record = VehicleState

    def __init__(self, entry: Entry, site: Site) -> None:
        super().__init__(entry, site)
        assert isinstance(entry.spec, VehicleSpec)
        self.wheels = entry.spec.wheels
        bodies = [site.contents.bodies[end] for end in entry.ends[1:]]
        self._shown: list[BodyPart | Attached] = [
            bodies.pop(0) if wheel.body else _drawn_wheel(entry, index, wheel, site)
            for index, wheel in enumerate(self.wheels)
        ]
        self.drawn_pieces = [each for each in self._shown if isinstance(each, Attached)]
        self.ray_source = RaySource(
            self.carrier_part, np.reshape(list(map(wheel_ray, self.wheels)), (-1, 2, 3)).swapaxes(0, 1)
        )
        self._commands = (WheelCommand(),) * len(self.wheels)
        self._wrench: tuple[float, ...] = _NO_WRENCH
        self._states: tuple[WheelState, ...] = ()
        self.reset_state()

    @property
    def chassis(self) -> RigidBody:
        return self._roster.owner(self.carrier_part, RigidBody)

    @property
    def wheel_count(self) -> int:
        return len(self.wheels)

    @property
    def wheel_loads(self) -> Array:
        """Each spring's force in the last step, in N; 0 in the air."""
        return np.array([state.load for state in self._states])

    @property
    def suspension_lengths(self) -> Array:
        """From each wheel's `offset` to its centre."""
        return np.array([state.length for state in self._states])

    def set_steering(self, angles: WheelValues) -> None:
        """In rad, positive to the left. Give a dict by index, a value for each wheel, or one value for all."""
        self._change("steering", angles)

    def set_power(self, forces: WheelValues) -> None:
        """In N, along the ground. A wheel that has power ignores its brake."""
        self._change("power", forces)

    def set_brake(self, impulses: WheelValues) -> None:
        """As in AMBF, in N s for each millisecond: 1 brakes with 1,000 N."""
        self._change("brake", impulses)

    def release(self) -> None:
        """Straighten the wheels, and let them roll."""
        self.drop_command()

    def _change(self, field: str, values: Any) -> None:
        count = len(self.wheels)
        if isinstance(values, Real):
            values = [values] * count
        if isinstance(values, Sequence | np.ndarray) and getattr(values, "ndim", 1) == 1 and len(values) == count:
            values = dict(enumerate(values))
        if not isinstance(values, Mapping) or not all(key in range(count) for key in values):
            raise CommandError(
                f"{self.name} has {count} wheels, but got {reprlib.repr(values)}. "
                f"Give one value for all, one for each, or a dict with indices from 0 to {count - 1}."
            )
        checked = {key: {field: checks.finite(value, f"the {field} for {self.name}")} for key, value in values.items()}
        self.drive(
            tuple(old._replace(**checked.get(index, {})) for index, old in enumerate(self._commands)), self._wrench
        )

    @command("drive")
    def drive(self, commands: tuple[WheelCommand, ...], wrench: tuple[float, ...]) -> None:
        self.require_in_world()
        self._commands = tuple(each.within(wheel) for each, wheel in zip(commands, self.wheels, strict=True))
        self._wrench = wrench

    def _footings(self, chassis: Motion, hits: Hits) -> dict[int, Footing]:
        rigid, surfaces, grounds = self._stage.coupler.rigid, np.zeros_like(hits.points), {}
        for part in {each for each in hits.bodies if isinstance(each, BodyPart)}:
            share = min(rigid.free_mass(part) * len(self.wheels) / self.carrier_part.spec.mass, 1.0)
            grounds[part] = Ground(part, rigid.motion(part), share)
            if part.spec.mass or part in rigid.statics.moved:
                is_on = [each is part for each in hits.bodies]
                surfaces[is_on] = grounds[part].motion.velocity_at(hits.points[is_on])
        vectors = hits.points - chassis.centre, hits.normals, chassis.velocity_at(hits.points), surfaces
        local, footings = (np.array(vectors) @ chassis.frame[:3, :3]).swapaxes(0, 1).tolist(), {}
        most_damping = 0.25 / (max(len(self.wheels), 1) * self._stage.timestep)  # more would overshoot in a step
        for index, ground in enumerate(hits.bodies):
            if isinstance(ground, BodyPart):
                footing = Footing(
                    self.wheels[index],
                    self._commands[index],
                    self.carrier_part,
                    grounds[ground],
                    local[index],
                    most_damping,
                )
                footings[index], footing.grip = footing, self._states[index].grip
        return footings

    def _act(self) -> None:
        stage, (chassis, hits) = self._stage, self._stage.shared(RayBatch).hits(self.ray_source)
        wrench, rigid = np.array(self._wrench), stage.coupler.rigid
        soft = (part for part in hits.bodies if part and part not in rigid.body_rows)
        hits = hits.past((*rigid.mechanism_of(self.carrier_part).bodies, *soft))
        if footings := self._footings(chassis, hits):
            weight = np.multiply((*(self.carrier_part.gravity or stage.gravity), 0, 0, 0), self.carrier_part.spec.mass)
            wrench += solve_grip(list(footings.values()), chassis, self.carrier_part, wrench + weight, stage.timestep)
        rigid.push(self.carrier_part, wrench[:3], wrench[3:])
        states = []
        for index, (wheel, old) in enumerate(zip(self.wheels, self._states, strict=True)):
            length, load, grip, rate = wheel.rest_length, 0.0, (0.0, 0.0), old.turn_rate
            if footing := footings.get(index):
                length, load, grip, rate = footing.length, footing.load, footing.grip, footing.speed / wheel.radius
                if (ground := footing.ground).body.spec.mass:
                    force = chassis.frame[:3, :3] @ footing.reaction()
                    rigid.push_at(ground.body, ground.motion.centre, hits.points[index, None], force[None])
            states.append(WheelState(length, load, grip, wrap(old.turn + rate * stage.timestep), rate))
        self._states = tuple(states)

    def wheel_frames(self) -> list[Array]:
        """In the chassis frame."""
        wheels = zip(self.wheels, self._states, self._commands, strict=True)
        return [wheel_frame(wheel, state.length, command.steering, state.turn) for wheel, state, command in wheels]

    def _place_wheels(self) -> None:
        rigid = self._stage.coupler.rigid
        chassis = rigid.motion(self.carrier_part)
        for shown, local, state in zip(self._shown, self.wheel_frames(), self._states, strict=True):
            if isinstance(shown, Attached):
                shown.local_pose = Pose.of(local)
            else:
                frame = chassis.frame @ local
                spin = chassis.spin + frame[:3, 1] * state.turn_rate
                rigid.carry(shown, frame, chassis.velocity_at(frame[:3, 3]), spin)

    def save_state(self) -> VehicleState:
        return VehicleState(self._commands, self._wrench, self._states)

    def restore_state(self, saved: VehicleState) -> None:
        self._commands, self._wrench, self._states = saved.commands, saved.wrench, saved.wheels

    def reset_state(self) -> None:
        self._states = tuple(WheelState(wheel.rest_length) for wheel in self.wheels)

    def on_build(self) -> None:
        stage = self._stage
        stage.shared(RayBatch).needs[self] = self.ray_source
        stage.schedule.agents[self.node_number] = self._act
        stage.schedule.followers.append(self._place_wheels)
        for shown in self._shown:
            if isinstance(shown, BodyPart):
                stage.coupler.rigid.make_intangible(shown)

    def drop_command(self) -> None:
        self.drive((WheelCommand(),) * len(self.wheels), _NO_WRENCH)
