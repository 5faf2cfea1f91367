"""Finding the few planes that stand for the solids near each particle, for all that it could reach in a round."""

from __future__ import annotations

from typing import Any

import numpy as np

from ambf_sim.solvers.fluid.kernels.neighbours import in_particles
from ambf_sim.solvers.fluid.kernels.records import (
    MOST_WALLS,
    FluidArrays,
    FluidStatus,
    Midpoints,
    ParticleRow,
    Solids,
    WallRow,
)
from ambf_sim.solvers.fluid.kernels.simd import WIDTH, Lanes, below, larger, load
from ambf_sim.solvers.fluid.kernels.smoothing import WALL_REACH, wall_weight
from ambf_sim.solvers.kernels.box_trees import after, bounds, find
from ambf_sim.solvers.kernels.compiling import helper, stage
from ambf_sim.solvers.kernels.nearest import on_triangle, to_point
from ambf_sim.solvers.kernels.records import ROUNDED, WORLD, ProxyRow, Simplex
from ambf_sim.solvers.kernels.tables import Bools, Grid, Table
from ambf_sim.solvers.kernels.vectors import (
    NIL,
    Vec3,
    add,
    cross,
    dot,
    get,
    mad,
    mix,
    mul,
    norm,
    put,
    row,
    sub,
    turn,
    unit,
    unturn,
)

_FLUSH = 0.02  # particles: a point that rises less than this over a wall is part of it
_NO_NODES = (np.uint32(0),) * 3
_LONGEST_GROUP, _WIDEST_GROUP = 12.0, 3.0  # particles

# Some particles in a row: the arrays, where they start and end in those, and how far they may reach.
_Group = tuple[Table[ParticleRow], Grid[WallRow], Midpoints, FluidStatus, int, int, float]
_Found = tuple[float, float, Vec3, Vec3, Vec3]  # a wall's distance, gap, normal, point and weights
_Carrier = tuple[Any, ...]  # a wall's proxy, nodes, is_moving, is_firm and friction
_Triangle = tuple[Vec3, Vec3, Vec3, Vec3, float, int | np.int64]  # corners, velocity, radius, and whether of a solid


@helper
def _is_covered(point: Vec3, by: Vec3, normal: Vec3, size: float) -> bool:
    return dot(sub(point, by), normal) < _FLUSH * size


@stage
def _make_room(
    particle: ParticleRow, walls: Table[WallRow], distance: float, point: Vec3, normal: Vec3, size: float
) -> int:
    """The place for a new wall, in order of distance; -1 if it adds nothing. Those that it covers are dropped."""
    place = 0
    while place < particle.walls and walls[place].distance <= distance:
        if _is_covered(point, get(walls[place].point), get(walls[place].normal), size):
            return -1
        place += 1
    if place == MOST_WALLS:
        return -1
    kept = place
    for other in range(place, particle.walls):
        if not _is_covered(get(walls[other].point), point, normal, size):
            walls[kept] = walls[other]
            kept += 1
    particle.walls = min(kept + 1, MOST_WALLS)
    for other in range(particle.walls - 1, place, -1):
        walls[other] = walls[other - 1]
    return place


@helper
def _offer(particle: ParticleRow, walls: Table[WallRow], found: _Found, carrier: _Carrier, size: float) -> None:
    (distance, gap, normal, point, weights), (proxy, nodes, is_moving, is_firm, friction) = found, carrier
    place = _make_room(particle, walls, distance, point, normal, size)
    if place >= 0:
        wall = walls[place]
        wall.distance, wall.gap, wall.friction = distance, gap, friction * particle.friction
        wall.proxy, wall.is_moving, wall.is_firm = proxy, is_moving, is_firm
        put(wall.normal, normal)
        put(wall.point, point)
        put(wall.weights, weights)
        put(wall.nodes, nodes)


@helper
def _heights(points: tuple[Lanes, Lanes, Lanes], status: FluidStatus, through: Vec3, normal: Vec3) -> Lanes:
    """Over a plane, in particles."""
    x, y, z = points
    return x * normal[0] + y * normal[1] + z * normal[2] - dot(in_particles(status, through), normal)


@stage
def _meet_triangle(group: _Group, triangle: _Triangle, carrier: _Carrier, meets: Bools) -> None:
    """A solid's triangle faces outwards. Any other has the particle on the side that it is on."""
    (particles, walls, midpoints, status, first, last, farthest) = group
    (a, b, c, velocity, radius, is_solid) = triangle
    outward, margin = unit(cross(sub(b, a), sub(c, a))), radius + status.span * norm(velocity)
    ab, bc, ca = unit(cross(sub(b, a), outward)), unit(cross(sub(c, b), outward)), unit(cross(sub(a, c), outward))
    for at in range(first, last, WIDTH):
        points = load(midpoints[0], at), load(midpoints[1], at), load(midpoints[2], at)
        height, aside = _heights(points, status, a, outward), larger(_heights(points, status, a, ab), 0.0)
        aside = larger(aside, larger(_heights(points, status, b, bc), _heights(points, status, c, ca)))
        likely = below(height * height + aside * aside, ((farthest + margin) * status.per_size) ** 2)
        for index in range(at, min(at + WIDTH, last) if likely else at):
            particle = particles[index]
            if not (likely >> (index - at) & 1 and meets[particle.owner]):
                continue
            weights = on_triangle(get(particle.start), a, b, c)
            offset = sub(get(particle.start), mix(a, b, c, weights))
            distance = norm(offset)
            if distance <= particle.reach + margin:
                side = -1.0 if is_solid and dot(offset, outward) < -0.7 * distance else 1.0
                normal, gap = mul(offset, side / distance) if distance > 1e-12 else outward, side * distance - radius
                found = distance - radius, gap, normal, mad(get(particle.start), normal, -gap), weights
                _offer(particle, walls[index], found, carrier, status.size)


@helper
def _in_world(proxy: ProxyRow, centre: Vec3, local: Vec3) -> Vec3:
    return add(centre, turn(proxy.axes, local))


@helper
def _meet_rigid(
    arrays: FluidArrays, solids: Solids, group: _Group, box: tuple[Vec3, Vec3], number: int, simplex: Simplex
) -> None:
    proxy, (particles, walls, _, status, first, last, _), (middle, half) = solids.proxies[number], group, box
    linear, angular, meets = arrays.proxy_halves[number, 0], arrays.proxy_halves[number, 1], arrays.meets_rigid[number]
    lever = sub(middle, get(proxy.centre))
    centre = add(add(get(proxy.centre), get(linear.moved)), cross(get(angular.moved), lever))
    velocity = add(get(linear.velocity), cross(get(angular.velocity), lever))
    margin, axes = status.span * norm(velocity), proxy.axes
    reach = margin, margin, margin
    for axis in range(3):
        reach = mad(reach, (abs(axes[axis, 0]), abs(axes[axis, 1]), abs(axes[axis, 2])), half[axis])
    local = unturn(axes, sub(middle, centre))
    low, high = sub(local, reach), add(local, reach)
    is_moving = proxy.inverse_mass > 0 or margin > 0
    leaf = find(solids.boxes, proxy.tree, proxy.leaves, 1, low, high)
    while leaf:
        piece = solids.pieces[proxy.first_piece + leaf - proxy.leaves]
        leaf, at = find(solids.boxes, proxy.tree, proxy.leaves, after(leaf), low, high), piece.points[0]
        is_triangle = piece.kind == ROUNDED and piece.points[1] - at == 3
        carrier = number, _NO_NODES, is_moving, is_triangle or not is_moving, proxy.friction
        if is_triangle:
            a, b, c = row(solids.points, at), row(solids.points, at + 1), row(solids.points, at + 2)
            a, b, c = _in_world(proxy, centre, a), _in_world(proxy, centre, b), _in_world(proxy, centre, c)
            _meet_triangle(group, (a, b, c, velocity, piece.radius, np.int64(False)), carrier, meets)
            continue
        origin = _in_world(proxy, centre, get(piece.centre))
        for index in range(first, last):
            particle = particles[index]
            start, most = get(particle.start), particle.reach + margin + piece.radius
            place = unturn(piece.axes, unturn(axes, sub(start, origin)))
            distance, normal = to_point(piece, solids.points, solids.planes, place, most, simplex)
            if distance <= most and meets[particle.owner]:
                normal, gap = turn(axes, turn(piece.axes, normal)), distance - piece.radius
                found = gap, gap, normal, mad(start, normal, -gap), NIL
                _offer(particle, walls[index], found, carrier, status.size)


@helper
def _meet_soft(arrays: FluidArrays, solids: Solids, group: _Group, box: tuple[Vec3, Vec3], number: int) -> None:
    body, status, (middle, half) = solids.bodies[number], arrays.status[0], box
    margin = body.radius + body.drift + status.stray + status.span * body.speed
    low, high = bounds(sub(middle, half), add(middle, half), middle, margin)
    leaf = find(solids.boxes, body.tree, body.leaves, 1, low, high)
    while leaf:
        feature = solids.features[body.features[0] + leaf - body.leaves]
        leaf = find(solids.boxes, body.tree, body.leaves, after(leaf), low, high)
        if feature.size == 3:
            nodes = feature.nodes[0], feature.nodes[1], feature.nodes[2]
            p, q, r = arrays.nodes[nodes[0]], arrays.nodes[nodes[1]], arrays.nodes[nodes[2]]
            velocity = mul(add(add(get(p.velocity), get(q.velocity)), get(r.velocity)), 1 / 3)
            triangle = get(p.place), get(q.place), get(r.place), velocity, body.radius, body.is_solid
            carrier = np.int64(WORLD), nodes, np.bool_(True), np.bool_(True), body.friction
            _meet_triangle(group, triangle, carrier, arrays.meets_soft[number])


@helper
def _share_out(particle: ParticleRow, walls: Table[WallRow], size: float) -> None:
    """Walls that face the same way, or meet in a corner, must not count the same space twice."""
    for place in range(particle.walls):
        wall = walls[place]
        wall.share, wall.distance = 1.0, wall.gap
        for other in range(particle.walls):
            alike = dot(get(wall.normal), get(walls[other].normal))
            wall.share *= 1 - (1 - abs(alike)) * wall_weight(walls[other].gap / size) / 2
            wall.share *= 1 - max(alike, 0.0) * (other < place)


@stage
def find_walls(arrays: FluidArrays, solids: Solids, first: int, last: int, simplex: Simplex) -> None:
    """The particles of a few cells in a row go down the trees together."""
    status, particles = arrays.status[0], arrays.particles
    while first < last:
        end, low, high, speed = first, get(particles[first].start), get(particles[first].start), 0.0
        while end < last:
            particle = particles[end]
            x, y, z = mul(sub(get(particle.start), get(particles[first].start)), status.per_size)
            if max(abs(x) / _LONGEST_GROUP, max(abs(y), abs(z)) / _WIDEST_GROUP) > 1:
                break
            particle.walls, particle.reach = 0, WALL_REACH * status.size + status.span * norm(get(particle.velocity))
            (low, high), speed = bounds(low, high, get(particle.start), 0.0), max(speed, norm(get(particle.velocity)))
            end += 1
        reach = WALL_REACH * status.size + status.span * speed
        box = mul(add(low, high), 0.5), mad((reach, reach, reach), sub(high, low), 0.5)
        group = particles, arrays.walls, arrays.midpoints, status, first, end, reach + status.span * speed / 2
        for number in solids.near:
            if solids.proxies[number].piece_count:
                _meet_rigid(arrays, solids, group, box, number, simplex)
        for number in range(len(solids.bodies)):
            if solids.bodies[number].has_faces:
                _meet_soft(arrays, solids, group, box, number)
        for index in range(first, end):
            _share_out(particles[index], arrays.walls[index], status.size)
        first = end
