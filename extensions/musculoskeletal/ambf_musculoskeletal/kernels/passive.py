"""Bushings and limit forces."""

from __future__ import annotations

import math

from ambf_musculoskeletal.kernels.links import add_wrench, velocity_of
from ambf_musculoskeletal.kernels.tables import BushingRow, Efforts, LimitRow, Links, Pose, Speeds
from ambf_musculoskeletal.kernels.vectors import (
    Vector,
    column,
    cross,
    dot,
    inner,
    minus,
    origin,
    placed,
    plus,
    product,
    scaled,
    seen_from,
    turned,
    turned_back,
    vector,
    whole,
)


@inner
def _eased(x: float) -> float:
    x = min(max(x, 0.0), 1.0)
    return x**3 * (10 - 15 * x + 6 * x**2)


@inner
def add_limit(limit: LimitRow, pose: Pose, speeds: Speeds, efforts: Efforts) -> None:
    value, rate, root = vector(pose.values[limit.coordinate])
    if root >= 0:
        over, under = value - limit.upper_limit, limit.lower_limit - value
        upper, lower = _eased(over / limit.transition), _eased(under / limit.transition)
        spring = limit.lower_stiffness * lower * under - limit.upper_stiffness * upper * over
        efforts[int(root)] += rate * (spring - limit.damping * (upper + lower) * rate * speeds[int(root)])


@inner
def _in_first(bushing: BushingRow, pose: Pose, direction: Vector) -> Vector:
    return turned_back(bushing.first_frame, turned_back(pose.frames[bushing.first], direction))


@inner
def add_bushing(bushing: BushingRow, links: Links, pose: Pose, speeds: Speeds, efforts: Efforts) -> None:
    first, second, rows = pose.frames[bushing.first], pose.frames[bushing.second], bushing.rows
    point = placed(second, origin(bushing.second_frame))
    x = _in_first(bushing, pose, turned(second, column(bushing.second_frame, whole(0))))
    y = _in_first(bushing, pose, turned(second, column(bushing.second_frame, whole(1))))
    z = cross(x, y)
    angles = (math.atan2(-z[1], z[2]), math.asin(min(max(z[0], -1.0), 1.0)), math.atan2(-y[0], x[0]))
    (own_velocity, own_spin), (velocity, spin) = (
        velocity_of(links, pose, bushing.first, point, speeds),
        velocity_of(links, pose, bushing.second, point, speeds),
    )
    slip, spin = (
        _in_first(bushing, pose, minus(velocity, own_velocity)),
        _in_first(bushing, pose, minus(spin, own_spin)),
    )
    # The rows of the matrix that takes a spin to the rates of the three angles.
    middle, depth = (0.0, math.cos(angles[0]), math.sin(angles[0])), max(math.cos(angles[1]), 1e-6)
    outer, last = scaled(cross(middle, z), 1 / depth), scaled(cross((1.0, 0.0, 0.0), middle), 1 / depth)
    rates = (dot(outer, spin), dot(middle, spin), dot(last, spin))
    offset = seen_from(bushing.first_frame, seen_from(first, point))
    force = plus(product(vector(rows[0]), offset), product(vector(rows[1]), slip), 1.0)
    turning = plus(product(vector(rows[2]), angles), product(vector(rows[3]), rates), 1.0)
    torque = plus(plus(scaled(outer, turning[0]), middle, turning[1]), last, turning[2])
    force, torque = (
        turned(first, turned(bushing.first_frame, force)),
        turned(first, turned(bushing.first_frame, torque)),
    )
    add_wrench(links, pose, bushing.first, point, force, torque, efforts)
    add_wrench(links, pose, bushing.second, point, scaled(force, -1.0), scaled(torque, -1.0), efforts)
