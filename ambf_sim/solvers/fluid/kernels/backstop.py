"""Catching the few particles that a round took through something thin, which their walls did not foresee."""

from __future__ import annotations

from ambf_sim.solvers.fluid.kernels.records import FluidArrays, Solids
from ambf_sim.solvers.kernels.box_trees import after, find_along
from ambf_sim.solvers.kernels.compiling import helper, stage
from ambf_sim.solvers.kernels.nearest import through_triangle, to_feature, to_point
from ambf_sim.solvers.kernels.records import ROUNDED, BodyRow, PieceRow, Simplex
from ambf_sim.solvers.kernels.vectors import (
    Vec3,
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
def _through_piece(solids: Solids, piece: PieceRow, start: Vec3, line: Vec3, simplex: Simplex) -> tuple[float, Vec3]:
    """The fraction of the line at which it enters, which is over 1 if it does not; and a normal there."""
    at = piece.points[0]
    if piece.kind == ROUNDED and piece.points[1] - at == 3:
        a, b, c = row(solids.points, at), row(solids.points, at + 1), row(solids.points, at + 2)
        return through_triangle(start, line, a, b, c)[0], unit(cross(sub(b, a), sub(c, a)))
    start, line = unturn(piece.axes, sub(start, get(piece.centre))), unturn(piece.axes, line)
    distance, normal = to_point(piece, solids.points, solids.planes, start, norm(line), simplex)
    if 0 < distance < -dot(line, normal):
        end = add(start, line)
        if to_feature(piece, solids.points, start, end, end, normal, 0.0, simplex)[0] == 0:
            return -distance / dot(line, normal), turn(piece.axes, normal)
    return 2.0, normal


@helper
def _stopped(start: Vec3, end: Vec3, velocity: Vec3, fraction: float, normal: Vec3, theirs: Vec3) -> tuple[Vec3, Vec3]:
    return mad(start, sub(end, start), _BACK * fraction), mad(velocity, normal, -dot(sub(velocity, theirs), normal))


@helper
def _by_rigid(
    arrays: FluidArrays, solids: Solids, number: int, motion: tuple[Vec3, Vec3, Vec3], simplex: Simplex
) -> tuple[Vec3, Vec3]:
    (start, end, velocity), proxy = motion, solids.proxies[number]
    linear = arrays.proxy_halves[number, 0]
    angular = arrays.proxy_halves[number, 1]
    lever = sub(start, get(proxy.centre))
    local = unturn(proxy.axes, sub(sub(lever, get(linear.moved)), cross(get(angular.moved), lever)))
    start = add(add(start, get(linear.shift)), cross(get(angular.shift), lever))
    line, at = unturn(proxy.axes, sub(end, start)), 1
    while at:
        at = find_along(solids.boxes, proxy.tree, proxy.leaves, at, local, line, 0.0)
        if at:
            piece, at = solids.pieces[proxy.first_piece + at - proxy.leaves], after(at)
            fraction, normal = _through_piece(solids, piece, local, line, simplex)
            if fraction <= 1:
                theirs = add(get(linear.velocity), cross(get(angular.velocity), lever))
                end, velocity = _stopped(start, end, velocity, fraction, turn(proxy.axes, normal), theirs)
                line = mul(line, _BACK * fraction)
    return end, velocity


@helper
def _by_soft(arrays: FluidArrays, solids: Solids, body: BodyRow, motion: tuple[Vec3, Vec3, Vec3]) -> tuple[Vec3, Vec3]:
    (start, end, velocity), status, at = motion, arrays.status[0], 1
    padding, line = body.drift + status.stray + status.span * body.speed, sub(end, start)
    while at:
        at = find_along(solids.boxes, body.tree, body.leaves, at, start, line, padding)
        if at:
            nodes, at = solids.features[body.features[0] + at - body.leaves].nodes, after(at)
            p, q, r = arrays.nodes[nodes[0]], arrays.nodes[nodes[1]], arrays.nodes[nodes[2]]
            carried = mad(start, add(add(get(p.shift), get(q.shift)), get(r.shift)), 1 / 3)
            a, b, c = get(p.place), get(q.place), get(r.place)
            fraction = through_triangle(start, sub(end, carried), a, b, c)[0]
            normal = unit(cross(sub(b, a), sub(c, a)))
            if fraction <= 1 and not (body.is_solid and dot(sub(end, carried), normal) > 0):
                end, velocity = _stopped(carried, end, velocity, fraction, normal, get(p.velocity))
    return end, velocity


@stage
def write_back(arrays: FluidArrays, solids: Solids, first: int, last: int, simplex: Simplex) -> None:
    """To the state. What has moved less far than its nearest wall was cannot have crossed anything."""
    for index in range(first, last):
        particle = arrays.particles[index]
        start = get(particle.start)
        end = add(get(particle.start), get(particle.moved))
        velocity = get(particle.velocity)
        if norm(get(particle.moved)) > (arrays.walls[index, 0].gap if particle.walls else particle.reach):
            for number in solids.near:
                if solids.proxies[number].piece_count and arrays.meets_rigid[number, particle.owner]:
                    end, velocity = _by_rigid(arrays, solids, number, (start, end, velocity), simplex)
            for number in range(len(solids.bodies)):
                if solids.bodies[number].has_faces and arrays.meets_soft[number, particle.owner]:
                    end, velocity = _by_soft(arrays, solids, solids.bodies[number], (start, end, velocity))
        put_row(arrays.positions, arrays.order[index], end)
        put_row(arrays.velocities, arrays.order[index], velocity)
