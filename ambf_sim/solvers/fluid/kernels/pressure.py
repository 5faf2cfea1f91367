"""A sub-step: move on, measure the density, and project once towards the rest density and out of the walls."""

from __future__ import annotations

from typing import Any

from ambf_sim.solvers.fluid.kernels.carriers import shift_of, velocity_of
from ambf_sim.solvers.fluid.kernels.forces import look_ahead
from ambf_sim.solvers.fluid.kernels.neighbours import in_particles
from ambf_sim.solvers.fluid.kernels.records import Flow
from ambf_sim.solvers.fluid.kernels.simd import WIDTH, gather, lanes, total
from ambf_sim.solvers.fluid.kernels.smoothing import SPIKE, WEIGHT, closeness, spike, wall_slope, wall_weight
from ambf_sim.solvers.kernels.compiling import helper, stage
from ambf_sim.solvers.kernels.vectors import V, add, dot, get, mad, mul, norm, put, put_row, row, sub

_MOST_SQUEEZE = 0.3
_BRACING = 0.5  # of a particle's attraction, that it resists at the rest density. Else the surface would be crushed
_HEAPED = 2.0  # past this density, particles are on top of each other, where pressure may have no direction
_GENTLY = 0.05  # of the speed of sound: what those gain in a sub-step
_DROPLET, _SOFTEST = 14, 0.25  # neighbours: the stiffness falls to that share between twice as many and these
_RECOVERY = 50.0  # particles a second, at which one that is inside a wall comes out


@helper
def _move_on(flow: Flow, index: int, table: Any) -> None:
    status, drop = flow.status[0], flow.drops[index]
    velocity = mad(get(drop.velocity), get(drop.acceleration), status.substep)
    put(drop.velocity, velocity)
    put(drop.moved, mad(get(drop.moved), velocity, status.substep))
    put_row(table, index, in_particles(status, add(get(drop.start), get(drop.moved))))


@stage
def set_out(flow: Flow, first: int, last: int) -> None:
    for index in range(first, last):
        _move_on(flow, index, flow.places[0])


@helper
def _shift_for_pressure(status: Any) -> float:
    return float(status.substep**2 * status.per_size * status.per_density)


@helper
def firmness_of(drop: Any) -> float:
    """Tension draws a droplet so tight that a projection at full stiffness would overshoot, and burst it."""
    return min(max(drop.neighbours / _DROPLET - 1, _SOFTEST), 1.0) if drop.tension else 1.0


@stage
def measure_density(flow: Flow, first: int, last: int) -> None:
    """The multiplier has a fixed compliance, so the fluid's stiffness does not change with the sub-step."""
    status, neighbours = flow.status[0], flow.neighbours
    places, modulus = flow.places[status.buffer], status.least_density * status.sound**2
    for index in range(first, last):
        drop, (x, y, z), weights = flow.drops[index], row(places, index), lanes(0.0)
        for at in range(drop.first, drop.last, WIDTH):
            a, b, c, _ = gather(places, neighbours, at)
            near = closeness(a - x, b - y, c - z)
            weights += near * near * near
        density = WEIGHT * total(weights)
        for place in range(drop.walls):
            wall = flow.walls[index, place]
            wall.distance = wall.gap + dot(sub(get(drop.moved), shift_of(flow, wall)), get(wall.normal))
            density += wall.share * wall_weight(wall.distance * status.per_size)
        drop.density = density
    scale = _shift_for_pressure(status)
    for index in range(first, last):  # apart, since a row that was just written in part is slow to load
        drop = flow.drops[index]
        pressure = modulus * firmness_of(drop) * min(drop.density - 1, _MOST_SQUEEZE) + _BRACING * drop.attraction
        places[index, 3] = max(pressure, 0.0) * scale


@helper
def _depth(status: Any, wall: Any, shift: V) -> float:
    least = min(status.size / 2, wall.gap + _RECOVERY * status.size * status.elapsed)
    return float(max(least - wall.distance - dot(shift, get(wall.normal)), 0.0))


@helper
def _meet_walls(flow: Flow, index: int, pressure: float, shift: V) -> V:
    """Cohesion presses a particle on a wall, and so makes it stick. Surface tension does not.

    Between a tool and what it could not come back out of, a particle goes into the tool.
    """
    status, drop, walls, substep = flow.status[0], flow.drops[index], flow.walls[index], flow.status[0].substep
    clinging = 2 * drop.cohesion * drop.lightness * _shift_for_pressure(status)
    for place in range(drop.walls):
        wall = walls[place]
        normal, slope = get(wall.normal), wall_slope(wall.distance * status.per_size)
        pushed, pulled = 2 * pressure * wall.share * slope, mul(get(wall.pull), substep**2)
        pushed = max(pushed, _depth(status, wall, shift))
        slip = mad(shift, sub(get(drop.velocity), velocity_of(flow, wall)), substep)
        slip, most = mad(slip, normal, -dot(slip, normal)), max(pushed + dot(pulled, normal) + clinging * slope, 0.0)
        push = mad(mul(normal, pushed), slip, -min(wall.friction * most / (norm(slip) + 1e-30), 1.0))
        put(wall.push, add(push, pulled))
        shift = add(shift, push)
    for place in range(drop.walls - 2, -1, -1):
        wall = walls[place]
        depth = _depth(status, wall, shift) * wall.is_firm
        put(wall.push, mad(get(wall.push), get(wall.normal), depth))
        shift = mad(shift, get(wall.normal), depth)
    return shift


@helper
def _any_way(index: int) -> V:
    return (index * 0.8192) % 1 - 0.5, (index * 0.671) % 1 - 0.5, (index * 0.5497) % 1 - 0.5


@stage
def project(flow: Flow, first: int, last: int) -> None:
    """And set out on the next sub-step, unless the lap is over."""
    status, neighbours = flow.status[0], flow.neighbours
    places = flow.places[status.buffer]
    for index in range(first, last):
        drop, (x, y, z), own = flow.drops[index], row(places, index), places[index, 3]
        p = q = r = lanes(0.0)
        for at in range(drop.first, drop.last, WIDTH):
            a, b, c, pressure = gather(places, neighbours, at)
            a, b, c = x - a, y - b, z - c
            push = spike(a, b, c) * (pressure + own)
            p, q, r = p + push * a, q + push * b, r + push * c
        put(drop.shift, mul((total(p), total(q), total(r)), SPIKE * drop.lightness))
    for index in range(first, last):
        drop, shift = flow.drops[index], get(flow.drops[index].shift)
        if drop.density > _HEAPED:
            most = _GENTLY * status.sound * status.substep
            shift = mad(mul(shift, min(most / (norm(shift) + 1e-30), 1.0)), _any_way(index), most)
        if drop.walls:
            shift = _meet_walls(flow, index, places[index, 3] * drop.lightness, shift)
        put(drop.moved, add(get(drop.moved), shift))
        put(drop.velocity, mad(get(drop.velocity), shift, status.per_substep))
        if status.is_last:
            look_ahead(flow, index)
        else:
            _move_on(flow, index, flow.places[1 - status.buffer])
