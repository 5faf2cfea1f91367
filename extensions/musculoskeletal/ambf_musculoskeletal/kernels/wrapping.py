"""The shortest way from one point to another around an obstacle, in the obstacle's frame.

Each function fills `arc` with points of the part that touches, and returns that part's length, or `MISSED`; and
whether the straight way cuts through. Nothing is kept between steps, so a length depends on the pose alone.
"""

from __future__ import annotations

import math

from ambf_musculoskeletal.kernels.tables import ARC_POINTS, CYLINDER, ELLIPSOID, SPHERE, Arc, WrapRow
from ambf_musculoskeletal.kernels.vectors import (
    Vector,
    across,
    cross,
    dot,
    inner,
    minus,
    plus,
    product,
    scaled,
    size,
    store,
    unit,
    vector,
)

MISSED = -1.0

_NOWHERE = (0.0, 0.0, 0.0)
_SHOTS = 12  # around an ellipsoid
_SLIPPED = 0.7  # of a radius onto the wrong side, before a path jumps to a long way round that it would slide off
_BEND = 0.15  # rad, in a step along it

Wrap = tuple[float, bool]


@inner
def _around_axis(
    start: Vector, end: Vector, centre: Vector, axis: Vector, radius: float, side: Vector, arc: Arc
) -> Wrap:
    """A helix on an endless cylinder."""
    a, b = minus(start, centre), minus(end, centre)
    low, high = dot(a, axis), dot(b, axis)
    a, b = plus(a, axis, -low), plus(b, axis, -high)
    near, far = size(a), size(b)
    if min(near, far) <= radius:
        return MISSED, False
    x, y = unit(a), cross(axis, unit(a))
    between = math.atan2(dot(b, y), dot(b, x))
    y, between = scaled(y, math.copysign(1.0, between)), abs(between)
    first, last = math.acos(radius / near), math.acos(radius / far)
    sweep, middle = between - first - last, (between + first - last) / 2
    is_cutting = sweep > 0
    other = -(2 * math.pi - between + first - last) / 2
    ahead, aside = dot(side, x), dot(side, y)
    if ahead * math.cos(other) + aside * math.sin(other) > ahead * math.cos(middle) + aside * math.sin(middle):
        y, sweep = scaled(y, -1.0), 2 * math.pi - between - first - last
    if sweep <= 0:
        return MISSED, False
    lead = math.sqrt(near**2 - radius**2)
    pitch = (high - low) / (lead + radius * sweep + math.sqrt(far**2 - radius**2))
    for index in range(ARC_POINTS):
        angle = sweep * index / (ARC_POINTS - 1)
        rim = plus(scaled(x, radius * math.cos(first + angle)), y, radius * math.sin(first + angle))
        store(arc[index], plus(plus(centre, rim, 1.0), axis, low + pitch * (lead + radius * angle)))
    return radius * sweep * math.sqrt(1 + pitch**2), is_cutting


@inner
def _cuts_ball(a: Vector, b: Vector) -> bool:
    """The one of radius 1, with both ends outside it."""
    way = minus(b, a)
    along = -dot(a, way) / max(dot(way, way), 1e-300)
    return min(dot(a, a), dot(b, b)) > 1 and 0 < along < 1 and size(plus(a, way, along)) < 1


@inner
def _through_torus(start: Vector, end: Vector, tube: float, ring: float, arc: Arc) -> Wrap:
    """Around the cylinder that is tangent to the ring where the path touches, on the side of the hole."""
    way, best, angle = minus(end, start), math.inf, 0.0
    for index in range(36):
        point = (ring * math.cos(index * math.pi / 18), ring * math.sin(index * math.pi / 18), 0.0)
        along = min(max(dot(minus(point, start), way) / max(dot(way, way), 1e-300), 0.0), 1.0)
        gap = size(minus(plus(start, way, along), point))
        if gap < best:
            best, angle = gap, index * math.pi / 18
    found = (MISSED, False)
    for _ in range(40):
        outward, tangent = (math.cos(angle), math.sin(angle), 0.0), (-math.sin(angle), math.cos(angle), 0.0)
        found = _around_axis(start, end, scaled(outward, ring), tangent, tube, scaled(outward, -1.0), arc)
        turn = math.atan(dot(vector(arc[ARC_POINTS // 2]), tangent) / (ring + best))
        if found[0] == MISSED or abs(turn) < 1e-7:
            break
        angle += turn
    return found


@inner
def _bending(place: Vector, heading: Vector, squeeze: Vector) -> Vector:
    normal = product(squeeze, place)
    return scaled(normal, -dot(heading, product(squeeze, heading)) / dot(normal, normal))


@inner
def _slide(place: Vector, heading: Vector, squeeze: Vector, step: float) -> tuple[Vector, Vector]:
    """Along a geodesic, by Runge, Kutta and Nystrom's method."""
    first = _bending(place, heading, squeeze)
    midway = plus(plus(place, heading, step / 2), first, step**2 / 8)
    second = _bending(midway, plus(heading, first, step / 2), squeeze)
    third = _bending(midway, plus(heading, second, step / 2), squeeze)
    fourth = _bending(plus(plus(place, heading, step), third, step**2 / 2), plus(heading, third, step), squeeze)
    middle = plus(second, third, 1.0)
    ahead = plus(plus(place, heading, step), plus(first, middle, 1.0), step**2 / 6)
    heading, normal = plus(heading, plus(plus(first, fourth, 1.0), middle, 2.0), step / 6), product(squeeze, ahead)
    on_surface = scaled(ahead, 1 / math.sqrt(dot(ahead, normal)))
    return on_surface, unit(plus(heading, normal, -dot(heading, normal) / dot(normal, normal)))


@inner
def _shoot(start: Vector, end: Vector, radii: Vector, angle: float, arc: Arc) -> tuple[float, float]:
    """From the horizon at this angle until the end is in sight: by how much that lies aside, and the length gone."""
    shrink = (1 / radii[0], 1 / radii[1], 1 / radii[2])
    eye, squeeze = product(start, shrink), product(shrink, shrink)
    x, near = across(eye), 1 / dot(eye, eye)
    around = plus(scaled(x, math.cos(angle)), cross(unit(eye), x), math.sin(angle))
    place = product(radii, plus(scaled(eye, near), around, math.sqrt(1 - near)))
    heading, gone, sight = unit(minus(place, start)), 0.0, product(squeeze, end)
    store(arc[0], place)
    for _ in range(60):
        hidden = 1 - dot(sight, place)
        if abs(hidden) < 1e-9 or (hidden < 0 and not gone):
            break
        step, closing = _BEND * min(1 / size(_bending(place, heading, squeeze)), min(radii) * 2), dot(sight, heading)
        step = min(step, hidden / closing) if closing > 0 else step
        place, heading = _slide(place, heading, squeeze, step)
        gone += step
    store(arc[ARC_POINTS - 1], place)
    return dot(cross(unit(product(squeeze, place)), heading), unit(minus(end, place))), gone


@inner
def _fill_geodesic(start: Vector, radii: Vector, length: float, arc: Arc) -> None:
    squeeze, place = (radii[0] ** -2, radii[1] ** -2, radii[2] ** -2), vector(arc[0])
    heading = unit(minus(place, start))
    for index in range(1, ARC_POINTS - 1):
        for _ in range(2):
            place, heading = _slide(place, heading, squeeze, length / (2 * ARC_POINTS - 2))
        store(arc[index], place)


@inner
def _nearest_geodesic(start: Vector, end: Vector, radii: Vector, arc: Arc) -> float:
    """The one that the straight way bends into, if a path would rest there. That is so for all but deep wraps."""
    shrink = (1 / radii[0], 1 / radii[1], 1 / radii[2])
    eye, goal = product(start, shrink), product(end, shrink)
    x = across(eye)
    before = math.atan2(dot(goal, cross(unit(eye), x)), dot(goal, x))
    old_miss = _shoot(start, end, radii, before, arc)[0]
    angle = before + math.copysign(0.02, old_miss)
    for _ in range(10):
        miss, length = _shoot(start, end, radii, angle, arc)
        slope = (miss - old_miss) / (angle - before)
        if not slope < 0:
            break
        if abs(miss) < 1e-7:
            _fill_geodesic(start, radii, length, arc)
            return length
        before, old_miss, angle = angle, miss, angle - min(max(miss / slope, -0.5), 0.5)
    return MISSED


@inner
def _around_ellipsoid(start: Vector, end: Vector, radii: Vector, side: Vector, arc: Arc) -> Wrap:
    """Of all geodesics between the two horizons, the shortest that rests on that side; or else one not far from it."""
    shrink = (1 / radii[0], 1 / radii[1], 1 / radii[2])
    if not _cuts_ball(product(start, shrink), product(end, shrink)):
        return MISSED, False
    length = _nearest_geodesic(start, end, radii, arc)
    if length != MISSED and dot(side, vector(arc[ARC_POINTS // 2])) >= 0:
        return length, True
    best, chosen, right = (math.inf, math.inf), 0.0, 0.0
    right_miss = _shoot(start, end, radii, right, arc)[0]
    for index in range(1, _SHOTS + 1):
        low, low_miss, right = right, right_miss, index * 2 * math.pi / _SHOTS
        right_miss, length = _shoot(start, end, radii, right, arc)
        high, high_miss, is_stable = right, right_miss, right_miss < low_miss
        if low_miss * high_miss > 0 and index > 1 and abs(high_miss) > 1e-9:
            continue
        for _ in range(30 if low_miss * high_miss < 0 else 0):
            angle = (low * high_miss - high * low_miss) / (high_miss - low_miss)
            miss, length = _shoot(start, end, radii, angle, arc)
            low, low_miss = (high, high_miss) if miss * high_miss < 0 else (low, low_miss / 2)
            high, high_miss = angle, miss
            if abs(miss) < 1e-7:
                break
        _fill_geodesic(start, radii, length, arc)
        whole = length + size(minus(vector(arc[0]), start)) + size(minus(vector(arc[ARC_POINTS - 1]), end))
        astray = abs(high_miss) if abs(high_miss) > 1e-4 else 0.0
        wrongness = -dot(side, product(vector(arc[ARC_POINTS // 2]), shrink))
        rank = ((0.0 if is_stable and wrongness <= 0 else max(wrongness, _SLIPPED)) + 1e4 * astray, whole)
        if rank[0] < best[0] or (rank[0] == best[0] and rank[1] < best[1]):
            best, chosen = rank, high
    length = _shoot(start, end, radii, chosen, arc)[1]
    _fill_geodesic(start, radii, length, arc)
    return length, True


@inner
def wrap_around(obstacle: WrapRow, start: Vector, end: Vector, arc: Arc) -> Wrap:
    sizes, side = vector(obstacle.size), vector(obstacle.side)
    if obstacle.shape == CYLINDER:
        found = _around_axis(start, end, _NOWHERE, (0.0, 0.0, 1.0), sizes[0], side, arc)
        is_beyond = min(abs(arc[0, 2]), abs(arc[ARC_POINTS - 1, 2])) > sizes[1] / 2
        return (MISSED, False) if is_beyond else found
    if obstacle.shape == SPHERE:
        if not _cuts_ball(scaled(start, 1 / sizes[0]), scaled(end, 1 / sizes[0])):
            return MISSED, False
        normal = cross(start, end)
        if size(normal) < 1e-12:  # straight through the centre
            normal = cross(start, side) if size(cross(start, side)) > 1e-12 else across(start)
        return _around_axis(start, end, _NOWHERE, unit(normal), sizes[0], side, arc)
    if obstacle.shape == ELLIPSOID:
        return _around_ellipsoid(start, end, sizes, side, arc)
    return _through_torus(start, end, sizes[0], sizes[1], arc)
