"""Each path's length, and how that changes with the free coordinates."""

from __future__ import annotations

import math

from ambf_musculoskeletal.kernels.links import add_wrench
from ambf_musculoskeletal.kernels.tables import ARC_POINTS, Gradient, NodeRow, Nodes, PointRow, Pose, Tables
from ambf_musculoskeletal.kernels.vectors import (
    Vector,
    column,
    curve_at,
    dot,
    inner,
    minus,
    placed,
    scaled,
    seen_from,
    size,
    store,
    turned,
    unit,
    vector,
    whole,
)
from ambf_musculoskeletal.kernels.wrapping import MISSED, wrap_around

_MOST_PASSES = 8
_SETTLED = 1e-7  # m
_LEEWAY = 1e-5  # at the ends of a conditional point's range


@inner
def _mover(tables: Tables, pose: Pose, point: PointRow, axis: int) -> tuple[float, float]:
    """A moving point's place along one axis, and its rate by the root of the coordinate that drives it."""
    curve, driver = point.curves[axis], point.drivers[axis]
    if curve < 0:
        return 0.0, 0.0
    if driver < 0:
        return curve_at(tables.curves, curve, 0.0)[0], 0.0
    value, low, high = pose.values[driver, 0], point.ranges[axis, 0], point.ranges[axis, 1]
    place, slope = curve_at(tables.curves, curve, min(max(value, low), high))
    return place, slope * pose.values[driver, 1] if low <= value <= high else 0.0


@inner
def place_of(tables: Tables, pose: Pose, point: PointRow) -> Vector:
    own = (
        _mover(tables, pose, point, whole(0))[0],
        _mover(tables, pose, point, whole(1))[0],
        _mover(tables, pose, point, whole(2))[0],
    )
    return placed(pose.frames[point.link], placed(point.frame, own))


@inner
def _set_node(node: NodeRow, link: int, point: int, wrap: int, order: int, arc: float, place: Vector) -> None:
    node.link, node.point, node.wrap, node.order, node.arc = link, point, wrap, order, arc
    store(node.place, place)


@inner
def _move_node(nodes: Nodes, source: int, target: int) -> None:
    old = nodes[source]
    _set_node(nodes[target], old.link, old.point, old.wrap, old.order, old.arc, vector(old.place))


@inner
def _rewrap(tables: Tables, pose: Pose, number: int, count: int) -> int:
    """Moves one obstacle's two nodes into the piece that it bends, if any. Returns how many there now are."""
    obstacle, nodes, kept, arc = tables.wraps[number], pose.nodes, 0, pose.arcs[number]
    for index in range(count):
        if nodes[index].wrap != number:
            _move_node(nodes, index, kept)
            kept += 1
    body, own, least, chosen, length, trial = (
        pose.frames[obstacle.link],
        obstacle.frame,
        math.inf,
        -1,
        0.0,
        pose.arcs[-1],
    )
    for index in range(kept - 1):
        here, there = nodes[index], nodes[index + 1]
        if here.arc >= 0 or there.order - (there.point >= 0) < obstacle.first or here.order >= obstacle.last:
            continue
        start, end = (
            seen_from(own, seen_from(body, vector(here.place))),
            seen_from(own, seen_from(body, vector(there.place))),
        )
        touching, is_cutting = wrap_around(obstacle, start, end, trial)
        added = (
            size(minus(vector(trial[0]), start))
            + touching
            + size(minus(vector(trial[-1]), end))
            - size(minus(end, start))
        )
        if touching != MISSED and (is_cutting or added < least):
            least, chosen, length = added, index, touching
            for at in range(ARC_POINTS):
                store(arc[at], placed(body, placed(own, vector(trial[at]))))
            if is_cutting:
                break
    if chosen < 0:
        return kept
    for index in range(kept - 1, chosen, -1):
        _move_node(nodes, index, index + 2)
    for after, touching, at in ((1, length, 0), (2, MISSED, ARC_POINTS - 1)):
        _set_node(
            nodes[chosen + after], obstacle.link, whole(-1), number, nodes[chosen].order, touching, vector(arc[at])
        )
    return kept + 2


@inner
def _length(nodes: Nodes, count: int) -> float:
    total = 0.0
    for index in range(count - 1):
        here = nodes[index]
        total += here.arc if here.arc >= 0 else size(minus(vector(nodes[index + 1].place), vector(here.place)))
    return total


@inner
def _pull(tables: Tables, pose: Pose, node: NodeRow, direction: Vector, is_shared: bool, gradient: Gradient) -> None:
    """Where it touches an obstacle may slide, but that changes no length."""
    if not is_shared:
        add_wrench(tables.links, pose, node.link, vector(node.place), direction, (0.0, 0.0, 0.0), gradient)
    if node.point >= 0 and tables.points[node.point].curves[0] >= 0:
        point = tables.points[node.point]
        for axis in range(3):
            rate = _mover(tables, pose, point, axis)[1]
            if rate:
                along = dot(direction, turned(pose.frames[point.link], column(point.frame, axis)))
                gradient[int(pose.values[point.drivers[axis], 2])] += rate * along


@inner
def _trace(pose: Pose, number: int, count: int, traced: int) -> int:
    for index in range(count):
        node = pose.nodes[index]
        for at in range(ARC_POINTS - 1 if node.arc >= 0 else 1):
            store(pose.trace[traced], vector(pose.arcs[node.wrap, at]) if at else vector(node.place))
            pose.trace[traced, 3] = number
            traced += 1
    return traced


@inner
def measure_paths(tables: Tables, pose: Pose) -> None:
    nodes, traced = pose.nodes, whole(0)
    for number in range(len(tables.paths)):
        path, count, gradient = tables.paths[number], whole(0), pose.gradients[number]
        for index in range(path.first_point, path.last_point):
            point = tables.points[index]
            if point.condition < 0 or point.low - _LEEWAY <= pose.values[point.condition, 0] <= point.high + _LEEWAY:
                _set_node(
                    nodes[count],
                    point.link,
                    index,
                    whole(-1),
                    index - path.first_point,
                    MISSED,
                    place_of(tables, pose, point),
                )
                count += 1
        length = math.inf
        for _ in range(_MOST_PASSES if path.last_wrap - path.first_wrap > 1 else 1):
            for wrap in range(path.first_wrap, path.last_wrap):
                count = _rewrap(tables, pose, wrap, count)
            before, length = length, _length(nodes, count)
            if abs(before - length) < _SETTLED:
                break
        pose.lengths[number] = length
        for index in range(len(gradient)):
            gradient[index] = 0.0
        for index in range(count - 1):
            here, there = nodes[index], nodes[index + 1]
            if here.arc < 0:
                direction, is_shared = unit(minus(vector(there.place), vector(here.place))), here.link == there.link
                _pull(tables, pose, there, direction, is_shared, gradient)
                _pull(tables, pose, here, scaled(direction, -1.0), is_shared, gradient)
        traced = _trace(pose, number, count, traced)
    pose.trace[traced, 3] = -1
