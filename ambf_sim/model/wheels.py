"""The forces of wheels that are rays with springs."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ambf_sim.description.specs.attachments import Wheel
from ambf_sim.description.specs.joints import AMBF_STEP
from ambf_sim.model.mechanisms import BodyPart
from ambf_sim.model.readings import Motion
from ambf_sim.poses import IDENTITY, Array, Vector, cross, rotation_about, transform, vector

_CORNERING = 50.0  # the side force over the load, for each radian of slip
_GLANCING = 0.1  # the cosine between a ray and the ground's normal, below which the wheel does not stand on it
_SWEEPS = 4
_SETTLED = 1e-5  # m/s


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


@lru_cache(maxsize=1024)
def _steered(wheel: Wheel, steering: float) -> Vector:
    return vector(rotation_about(wheel.down, -steering) @ wheel.axle)


class Ground(NamedTuple):
    """`share` is the part of a tyre's grip that it is given back, so that a pebble is not shot out from under it."""

    body: BodyPart
    motion: Motion
    share: float


def _mobility(body: BodyPart, axes: Array, step: float) -> Array:
    """The change of its velocity and spin for a force and torque. `axes` are those of its body frame."""
    mobility, axes = np.zeros((6, 6)), axes @ body.frame[:3, :3]
    mobility[:3, :3], mobility[3:, 3:] = np.eye(3) * (step / body.spec.mass), (axes * (step / body.moments)) @ axes.T
    return mobility


def _dot(a: Sequence[float], b: Sequence[float]) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


def _cross(a: Sequence[float], b: Sequence[float]) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


def _tyre_row(wheel: Wheel, direction: Vector, lever: Sequence[float], lift: float) -> tuple[float, ...]:
    """The part of the force that is across the chassis acts `lift` above the ground.

    Were it the part across the steered tyre, braked wheels would wedge the chassis in its lean.
    """
    across, moment, roll = lift * _dot(direction, wheel.axle), _cross(lever, direction), _cross(wheel.down, wheel.axle)
    return (*direction, moment[0] - across * roll[0], moment[1] - across * roll[1], moment[2] - across * roll[2])


class Footing:
    """A wheel on the ground. Vectors are in the chassis's axes, as plain floats, which are quicker for so few.

    Attributes:
        load: The spring's force along the normal.
        rows: For rolling, side slip and the spring: the direction, and its moment about the centre of mass.
        grip: The tyre's force in the first two. It starts as a guess, which `solve_grip` improves.
    """

    def __init__(
        self,
        wheel: Wheel,
        command: WheelCommand,
        body: BodyPart,
        ground: Ground,
        hit: Sequence[Sequence[float]],
        most_damping: float,
    ) -> None:
        """`hit` is the point from the centre of mass, the normal, and the two bodies' velocities there."""
        self.wheel, self.command, self.ground = wheel, command, ground
        (lever, normal, own, surface), down = hit, wheel.down
        velocity = own[0] - surface[0], own[1] - surface[1], own[2] - surface[2]
        height, facing = _dot(down, lever), -_dot(down, normal)
        self.length = height + _dot(down, body.inertial.frame.position) - _dot(down, wheel.offset) - wheel.radius
        closing = -_dot(velocity, normal) / max(facing, _GLANCING)
        damping = min(wheel.compression if closing > 0 else wheel.damping, most_damping)
        pushing = wheel.stiffness * (wheel.rest_length - self.length) + damping * closing
        self.load = body.spec.mass * pushing if pushing > 0 and facing > _GLANCING else 0.0

        x, y, z = _cross(normal, _steered(wheel, command.steering))
        size = max(math.hypot(x, y, z), 1e-12)
        forwards, lift = (x / size, y / size, z / size), height * (1 - wheel.roll_influence)
        side = _cross(normal, forwards)
        self.rows = (
            _tyre_row(wheel, forwards, lever, lift),
            _tyre_row(wheel, side, lever, lift),
            (*normal, *_cross(lever, normal)),
        )
        self.surface_speeds = _dot(forwards, surface), _dot(side, surface), 0.0
        self.speed = _dot(velocity, forwards)
        self.grip = (0.0, 0.0)

    def reaction(self) -> Array:
        """The force on the ground."""
        rolling, side = (self.ground.share * each for each in self.grip)
        force: Array = -np.array((rolling, side, self.load)) @ np.array(self.rows)[:, :3]
        return force


def _ground_coupling(footings: Sequence[Footing], rows: Array, chassis: Motion, step: float) -> Array | float:
    """How a ground that can move gives way to the tyres."""
    coupling: Array | float = 0.0
    for body, motion, share in {each.ground.body: each.ground for each in footings}.values():
        if body.spec.mass:
            inward, own = (
                chassis.frame[:3, :3].T,
                rows * np.repeat([each.ground.body is body for each in footings], 3)[:, None],
            )
            own[:, 3:] += np.cross(inward @ (chassis.centre - motion.centre), own[:, :3])
            coupling = coupling + own @ _mobility(body, inward @ motion.frame[:3, :3], step * share) @ own.T
    return coupling


def solve_grip(footings: Sequence[Footing], chassis: Motion, body: BodyPart, other: Array, step: float) -> Array:
    """The wheels' whole force and torque on the chassis, in world axes. `other` is what else is known to act on it.

    Brakes and side grip are solved for the velocity at the end of the step, so a parked vehicle does not creep.
    """
    axes, mobility = chassis.frame[:3, :3], _mobility(body, IDENTITY[:3, :3], step)
    rows = np.array([row for each in footings for row in each.rows])
    forces = np.array([force for each in footings for force in (*each.grip, each.load)])
    twist, known = (np.concatenate((chassis.velocity, chassis.spin, other)).reshape(4, 3) @ axes).reshape(2, 6)
    free = rows @ (twist + mobility @ (known + forces @ rows))
    speeds = (free - [speed for each in footings for speed in each.surface_speeds]).tolist()
    coupling = (rows @ mobility @ rows.T + _ground_coupling(footings, rows, chassis, step)).tolist()
    for _ in range(_SWEEPS):
        largest = 0.0
        for at, footing in zip(range(0, len(rows), 3), footings, strict=True):
            first, second = coupling[at], coupling[at + 1]
            rolling, side = _tyre(footing, speeds[at], speeds[at + 1], (first[at], second[at + 1]))
            more, aside = rolling - footing.grip[0], side - footing.grip[1]
            footing.grip = rolling, side
            speeds = [speed + more * a + aside * b for speed, a, b in zip(speeds, first, second, strict=True)]
            largest = max(largest, abs(more) * first[at], abs(aside) * second[at + 1])
        if largest < _SETTLED:
            break
    wrench: Array = (np.array([force for each in footings for force in (*each.grip, each.load)]) @ rows).reshape(2, 3)
    return (wrench @ axes.T).ravel()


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
