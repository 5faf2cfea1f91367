"""The forces of wheels that are rays with springs."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ambf_sim.description.attachments import Wheel
from ambf_sim.description.joints import AMBF_STEP
from ambf_sim.physics.bodies import Motion
from ambf_sim.physics.parts import BodyPart
from ambf_sim.poses import Array, cross, rotation_about, transform

_CORNERING = 50.0  # the side force over the load, for each radian of slip
_GLANCING = 0.1  # the cosine between a ray and the ground's normal, below which the wheel does not stand on it
_SWEEPS = 20
_SETTLED = 1e-7  # m/s


class WheelCommand(NamedTuple):
    """`power` is a force in N, and `brake` an impulse in N s for each millisecond."""

    steering: float = 0.0
    power: float = 0.0
    brake: float = 0.0

    def within(self, wheel: Wheel) -> WheelCommand:
        low, high = wheel.steering_limits
        return WheelCommand(
            min(max(self.steering, low), high),
            min(max(self.power, -wheel.max_engine_power), wheel.max_engine_power),
            min(max(self.brake, 0.0), wheel.max_brake_power),
        )


def wheel_ray(wheel: Wheel) -> Array:
    return wheel.offset + np.outer((0.0, wheel.rest_length + wheel.radius), wheel.down)


def wheel_frame(wheel: Wheel, length: float, steering: float, turn: float) -> Array:
    """In the chassis frame. At rest x is forwards and z up."""
    up = np.negative(wheel.down)
    forwards = cross(up, wheel.axle)
    forwards /= math.hypot(*forwards)
    axes = np.column_stack((forwards, cross(up, forwards), up))
    return transform(rotation_about(up, steering) @ axes @ rotation_about((0, 1, 0), turn), wheel.offset - length * up)


class Ground(NamedTuple):
    """`share` is the part of a tyre's grip that it is given back, so that a pebble is not shot out from under it."""

    body: BodyPart
    motion: Motion
    share: float


def _mobility(body: BodyPart, motion: Motion, step: float) -> Array:
    """The change of its velocity and spin for a force and torque."""
    mobility, axes = np.zeros((6, 6)), motion.frame[:3, :3] @ body.frame[:3, :3]
    mobility[:3, :3], mobility[3:, 3:] = np.eye(3) * (step / body.spec.mass), (axes * (step / body.moments)) @ axes.T
    return mobility


class Footing:
    """A wheel whose ray meets the ground at this point, with this normal.

    Attributes:
        load: The spring's force along the normal.
        rows: For rolling and then for side slip, the direction and its moment about the centre of mass.
        grip: The tyre's force in those two directions, once `solve_grip` has run.
    """

    def __init__(
        self,
        wheel: Wheel,
        command: WheelCommand,
        chassis: Motion,
        mass: float,
        ground: Ground,
        point: Array,
        normal: Array,
    ) -> None:
        self.wheel, self.command, self.ground, self.point, self.normal = wheel, command, ground, point, normal
        surface = ground.motion.velocity_at(point)
        rotation, lever = chassis.frame[:3, :3], self.point - chassis.centre
        down = rotation @ wheel.down
        self.length = float((self.point - chassis.frame[:3, 3] - rotation @ wheel.offset) @ down) - wheel.radius
        velocity, facing = chassis.velocity + cross(chassis.spin, lever) - surface, -float(down @ self.normal)
        closing = -float(velocity @ self.normal) / max(facing, _GLANCING)
        damping = wheel.compression if closing > 0 else wheel.damping
        self.load = max(mass * (wheel.stiffness * (wheel.rest_length - self.length) + damping * closing), 0.0)
        self.load *= facing > _GLANCING
        forwards = cross(self.normal, rotation @ rotation_about(wheel.down, -command.steering) @ wheel.axle)
        forwards /= max(math.hypot(*forwards), 1e-12)
        side = cross(self.normal, forwards)
        raised = lever - down * (float(down @ lever) * (1 - wheel.roll_influence))
        self.rows = np.array(((*forwards, *cross(lever, forwards)), (*side, *cross(raised, side))))
        self.support = self.load * np.concatenate((self.normal, cross(lever, self.normal)))
        self.surface_speeds = self.rows[:, :3] @ surface
        self.speed = float(velocity @ forwards)
        self.grip = (0.0, 0.0)

    def ground_rows(self) -> Array:
        directions = self.rows[:, :3]
        return np.hstack((directions, [cross(self.point - self.ground.motion.centre, each) for each in directions]))

    def reaction(self) -> Array:
        """The force on the ground."""
        force: Array = -self.load * self.normal - self.ground.share * (self.grip @ self.rows[:, :3])
        return force


def _ground_coupling(footings: Sequence[Footing], step: float) -> Array:
    coupling = np.zeros((2 * len(footings),) * 2)
    for body, motion, share in {
        each.ground.body: each.ground for each in footings if each.ground.body.spec.mass
    }.values():
        rows = np.concatenate([each.ground_rows() * (each.ground.body is body) for each in footings])
        coupling += rows @ _mobility(body, motion, step * share) @ rows.T
    return coupling


def solve_grip(footings: Sequence[Footing], chassis: Motion, body: BodyPart, other: Array, step: float) -> Array:
    """The wheels' whole force and torque on the chassis. `other` is what else is known to act on it.

    Brakes and side grip are solved for the velocity at the end of the step, so a parked vehicle does not creep.
    """
    rows, mobility = np.concatenate([each.rows for each in footings]), _mobility(body, chassis, step)
    support: Array = np.sum([each.support for each in footings], axis=0)
    free = np.concatenate((chassis.velocity, chassis.spin)) + mobility @ (support + other)
    speeds = (rows @ free - np.concatenate([each.surface_speeds for each in footings])).tolist()
    coupling = (rows @ mobility @ rows.T + _ground_coupling(footings, step)).tolist()
    for _ in range(_SWEEPS):
        largest = 0.0
        for number, footing in enumerate(footings):
            first, second = coupling[2 * number], coupling[2 * number + 1]
            own = first[2 * number], second[2 * number + 1]
            rolling, side = _tyre(footing, speeds[2 * number], speeds[2 * number + 1], own)
            more, aside = rolling - footing.grip[0], side - footing.grip[1]
            footing.grip = rolling, side
            speeds = [speed + more * a + aside * b for speed, a, b in zip(speeds, first, second, strict=True)]
            largest = max(largest, abs(more) * own[0], abs(aside) * own[1])
        if largest < _SETTLED:
            break
    wrench: Array = support + np.ravel([each.grip for each in footings]) @ rows
    return wrench


def _tyre(footing: Footing, speed: float, slip: float, mobility: tuple[float, float]) -> tuple[float, float]:
    """As in AMBF, a wheel that has power ignores its brake."""
    if not footing.load:
        return 0.0, 0.0
    (rolling, side), brake = footing.grip, footing.command.brake / AMBF_STEP
    rolling = footing.command.power or min(max(rolling - speed / max(mobility[0], 1e-300), -brake), brake)
    give = abs(footing.speed) / (_CORNERING * footing.load)
    side -= (slip + give * side) / max(mobility[1] + give, 1e-300)
    scale = min(footing.wheel.friction * footing.load / max(math.hypot(rolling, side), 1e-300), 1.0)
    return rolling * scale, side * scale
