"""What a viewer draws for sensors, actuators, ghosts and vehicles: lines in the world."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from functools import singledispatch

import numpy as np

from ambf_sim.poses import Array, moved
from ambf_sim.scene.actuators.constraint import Actuator
from ambf_sim.scene.actuators.instruments import Blade, Needle
from ambf_sim.scene.actuators.nozzles import Nozzle
from ambf_sim.scene.bodies.ghost import Ghost
from ambf_sim.scene.bodies.mounted import Posed
from ambf_sim.scene.bodies.rigid_body import RigidBody
from ambf_sim.scene.bodies.vehicle import Vehicle
from ambf_sim.scene.sensors.contact import ContactSensor
from ambf_sim.scene.sensors.force_torque import ForceTorqueSensor
from ambf_sim.scene.sensors.imu import Imu
from ambf_sim.scene.sensors.rays import ProximitySensor

IDLE, ACTIVE, ARROW = range(3)
Marks = Iterator[tuple[int, Array]]  # a style, and pairs of ends

_MOST_RAYS = 1024  # of one sensor
_CORNERS = np.array(list(itertools.product((0, 1), repeat=3)))
_EDGES = [(a, b) for a, b in itertools.combinations(range(8), 2) if (_CORNERS[a] != _CORNERS[b]).sum() == 1]


def _crosses(points: Array, radius: float) -> Array:
    arms = np.stack((-np.eye(3), np.eye(3)), axis=1) * radius
    return (points.reshape(-1, 1, 1, 3) + arms).reshape(-1, 2, 3)


def _arrow(origin: Array, vector: Array, length: float) -> Marks:
    if size := float(np.linalg.norm(vector)):
        yield ARROW, np.array([(origin, origin + vector * (length / size))])


@singledispatch
def marks_of(each: Posed, length: float) -> Marks:
    """`length` suits the view."""
    return iter(())


@marks_of.register
def _rays(sensor: ProximitySensor, length: float) -> Marks:
    hits, some = sensor.hits(), slice(None, None, sensor.count // _MOST_RAYS + 1)
    lines, is_hit = np.stack((hits.starts, hits.points), axis=1)[some], sensor.triggered[some]
    yield IDLE, lines[~is_hit]
    yield ACTIVE, lines[is_hit]
    yield ACTIVE, _crosses(lines[is_hit, 1], min(sensor.mark_size, length / 10))


@marks_of.register
def _contacts(sensor: ContactSensor, length: float) -> Marks:
    for touch in (touch for _, touches in sensor.touches() for touch in touches[:8]):
        yield ACTIVE, _crosses(np.array(touch.point), length / 10)
        yield from _arrow(np.array(touch.point), np.array(touch.normal), length)


@marks_of.register(ForceTorqueSensor)
@marks_of.register(Imu)
def _reading(sensor: ForceTorqueSensor | Imu, length: float) -> Marks:
    frame, reading = sensor.world_frame(), sensor.acceleration if isinstance(sensor, Imu) else sensor.wrench[:3]
    yield IDLE, moved(frame, _crosses(np.zeros(3), length / 4))
    yield from _arrow(frame[:3, 3], frame[:3, :3] @ reading, 2 * length)


@marks_of.register
def _actuator(actuator: Actuator, length: float) -> Marks:
    frame, held = actuator.world_frame(), actuator.held
    yield ACTIVE if held else IDLE, moved(frame, _crosses(np.zeros(3), max(actuator.mark_size, length / 10)))
    if isinstance(held, RigidBody):
        yield ACTIVE, np.array([(frame[:3, 3], actuator.centre_of_held())])


@marks_of.register
def _blade(blade: Blade, length: float) -> Marks:
    corners = np.array(((-1, 0, -1), (1, 0, -1), (1, 0, 1), (-1, 0, 1))) * np.insert(blade.half_size, 1, 0)
    yield (
        ACTIVE if blade.is_actuated else IDLE,
        moved(blade.world_frame(), np.stack((corners, np.roll(corners, 1, axis=0)), axis=1)),
    )


@marks_of.register
def _needle(needle: Needle, length: float) -> Marks:
    yield IDLE, moved(needle.world_frame(), np.stack((needle.local_path[:-1], needle.local_path[1:]), axis=1))
    yield ACTIVE, _crosses(needle.track, length / 20)


@marks_of.register
def _nozzle(nozzle: Nozzle, length: float) -> Marks:
    frame = nozzle.world_frame()
    yield ACTIVE if nozzle.is_actuated else IDLE, moved(frame, _crosses(np.zeros(3), length / 10))
    yield from _arrow(frame[:3, 3], frame[:3, 2], length / 2)


@marks_of.register
def _ghost(ghost: Ghost, length: float) -> Marks:
    if ghost.solid:
        low, high = ghost.solid.bounds
        is_entered = any(body is not ghost.parent_object for body in ghost.sensed)
        yield ACTIVE if is_entered else IDLE, moved(ghost.world_frame(), np.where(_CORNERS, high, low))[_EDGES, :]


@marks_of.register
def _vehicle(vehicle: Vehicle, length: float) -> Marks:
    lines, is_loaded = moved(vehicle.world_frame(), vehicle.ray_source.rays.swapaxes(0, 1)), vehicle.wheel_loads > 0
    yield IDLE, lines[~is_loaded]
    yield ACTIVE, lines[is_loaded]


def rows_of(objects: list[Posed], length: float) -> Array:
    """Each line's two ends, and its style."""
    groups = [group for each in objects for group in marks_of(each, length)]
    rows = [np.column_stack((lines.reshape(-1, 6), np.full(len(lines), style))) for style, lines in groups]
    return np.concatenate([np.zeros((0, 7)), *rows])
