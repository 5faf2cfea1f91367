"""Catching the few particles that a round took through something thin, which their walls did not foresee."""

from __future__ import annotations

from typing import Any

from ambf_sim.solvers.fluid.kernels.records import Flow, Solids
from ambf_sim.solvers.kernels.box_trees import after, find_along
from ambf_sim.solvers.kernels.compiling import helper, stage
from ambf_sim.solvers.kernels.nearest import through_triangle, to_feature, to_point
from ambf_sim.solvers.kernels.records import ROUNDED
from ambf_sim.solvers.kernels.vectors import (
    V,
    add,
    cross,
    dot,
    get,
    mad,
    mul,
    norm,
    put_row,
    row,
    sub,
    turn,
    unit,
    unturn,
)

_BACK = 0.5  # of the way to what it would cross


@helper
def _through_piece(solids: Solids, piece: Any, start: V, line: V, scratch: Any) -> tuple[float, V]:
    """The fraction of the line at which it enters, which is over 1 if it does not; and a normal there."""
    at = piece.points[0]
    if piece.kind == ROUNDED and piece.points[1] - at == 3:
        a, b, c = row(solids.points, at), row(solids.points, at + 1), row(solids.points, at + 2)
        return through_triangle(start, line, a, b, c)[0], unit(cross(sub(b, a), sub(c, a)))
    start, line = unturn(piece.axes, sub(start, get(piece.centre))), unturn(piece.axes, line)
    distance, normal = to_point(piece, solids.points, solids.planes, start, norm(line), scratch)
    if 0 < distance < -dot(line, normal):
        end = add(start, line)
        if to_feature(piece, solids.points, start, end, end, normal, 0.0, scratch)[0] == 0:
            return -distance / dot(line, normal), turn(piece.axes, normal)
    return 2.0, normal


@helper
def _stopped(start: V, end: V, velocity: V, fraction: float, normal: V, theirs: V) -> tuple[V, V]:
    return mad(start, sub(end, start), _BACK * fraction), mad(velocity, normal, -dot(sub(velocity, theirs), normal))


@helper
def _by_rigid(flow: Flow, solids: Solids, number: int, motion: Any, scratch: Any) -> tuple[V, V]:
    (start, end, velocity), proxy = motion, solids.proxies[number]
    linear, angular, lever = flow.halves[number, 0], flow.halves[number, 1], sub(start, get(proxy.centre))
    local = unturn(proxy.axes, sub(sub(lever, get(linear.moved)), cross(get(angular.moved), lever)))
    start = add(add(start, get(linear.shift)), cross(get(angular.shift), lever))
    line, at = unturn(proxy.axes, sub(end, start)), 1
    while at:
        at = find_along(solids.boxes, proxy.tree, proxy.leaves, at, local, line, 0.0)
        if at:
            piece, at = solids.pieces[proxy.first_piece + at - proxy.leaves], after(at)
            fraction, normal = _through_piece(solids, piece, local, line, scratch)
            if fraction <= 1:
                theirs = add(get(linear.velocity), cross(get(angular.velocity), lever))
                end, velocity = _stopped(start, end, velocity, fraction, turn(proxy.axes, normal), theirs)
                line = mul(line, _BACK * fraction)
    return end, velocity


@helper
def _by_soft(flow: Flow, solids: Solids, body: Any, motion: Any) -> tuple[V, V]:
    (start, end, velocity), status, at = motion, flow.status[0], 1
    padding, line = body.drift + status.stray + status.span * body.speed, sub(end, start)
    while at:
        at = find_along(solids.boxes, body.tree, body.leaves, at, start, line, padding)
        if at:
            nodes, at = solids.features[body.features[0] + at - body.leaves].nodes, after(at)
            p, q, r = flow.nodes[nodes[0]], flow.nodes[nodes[1]], flow.nodes[nodes[2]]
            carried = mad(start, add(add(get(p.shift), get(q.shift)), get(r.shift)), 1 / 3)
            a, b, c = get(p.place), get(q.place), get(r.place)
            fraction = through_triangle(start, sub(end, carried), a, b, c)[0]
            normal = unit(cross(sub(b, a), sub(c, a)))
            if fraction <= 1 and not (body.is_solid and dot(sub(end, carried), normal) > 0):
                end, velocity = _stopped(carried, end, velocity, fraction, normal, get(p.velocity))
    return end, velocity


@stage
def write_back(flow: Flow, solids: Solids, first: int, last: int, scratch: Any) -> None:
    """To the state. What has moved less far than its nearest wall was cannot have crossed anything."""
    for index in range(first, last):
        drop = flow.drops[index]
        start, end, velocity = get(drop.start), add(get(drop.start), get(drop.moved)), get(drop.velocity)
        if norm(get(drop.moved)) > (flow.walls[index, 0].gap if drop.walls else drop.reach):
            for number in solids.near:
                if solids.proxies[number].piece_count and flow.meets_rigid[number, drop.owner]:
                    end, velocity = _by_rigid(flow, solids, number, (start, end, velocity), scratch)
            for number in range(len(solids.bodies)):
                if solids.bodies[number].has_faces and flow.meets_soft[number, drop.owner]:
                    end, velocity = _by_soft(flow, solids, solids.bodies[number], (start, end, velocity))
        put_row(flow.x, flow.order[index], end)
        put_row(flow.v, flow.order[index], velocity)
