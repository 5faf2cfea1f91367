"""A sub-step: move on, measure the density, and project once towards the rest density and out of the walls."""

from __future__ import annotations

from ambf_sim.solvers.fluid.kernels.carriers import shift_of, velocity_of
from ambf_sim.solvers.fluid.kernels.forces import look_ahead
from ambf_sim.solvers.fluid.kernels.neighbours import in_particles
from ambf_sim.solvers.fluid.kernels.records import FluidArrays, FluidStatus, ParticleRow, WallRow
from ambf_sim.solvers.fluid.kernels.simd import WIDTH, gather, lanes, total
from ambf_sim.solvers.fluid.kernels.smoothing import SPIKE, WEIGHT, closeness, spike, wall_slope, wall_weight
from ambf_sim.solvers.kernels.compiling import helper, stage
from ambf_sim.solvers.kernels.tables import Floats32
from ambf_sim.solvers.kernels.vectors import Vec3, add, dot, get, mad, mul, norm, put, put_row, row, sub

_MOST_SQUEEZE = 0.3
_BRACING = 0.5  # of a particle's attraction, that it resists at the rest density. Else the surface would be crushed
_HEAPED = 2.0  # past this density, particles are on top of each other, where pressure may have no direction
_GENTLY = 0.05  # of the speed of sound: what those gain in a sub-step
_DROPLET, _SOFTEST = 14, 0.25  # neighbours: the stiffness falls to that share between twice as many and these
_RECOVERY = 50.0  # particles a second, at which one that is inside a wall comes out


@helper
def _move_on(arrays: FluidArrays, index: int, table: Floats32) -> None:
    status, particle = arrays.status[0], arrays.particles[index]
    velocity = mad(get(particle.velocity), get(particle.acceleration), status.substep)
    put(particle.velocity, velocity)
    put(particle.moved, mad(get(particle.moved), velocity, status.substep))
    put_row(table, index, in_particles(status, add(get(particle.start), get(particle.moved))))


@stage
def set_out(arrays: FluidArrays, first: int, last: int) -> None:
    for index in range(first, last):
        _move_on(arrays, index, arrays.pressure_tables[0])


@helper
def _shift_for_pressure(status: FluidStatus) -> float:
    return float(status.substep**2 * status.per_size * status.per_density)


@helper
def firmness_of(particle: ParticleRow) -> float:
    """Tension draws a droplet so tight that a projection at full stiffness would overshoot, and burst it."""
    return min(max(particle.neighbours / _DROPLET - 1, _SOFTEST), 1.0) if particle.tension else 1.0


@stage
def measure_density(arrays: FluidArrays, first: int, last: int) -> None:
    """The multiplier has a fixed compliance, so the fluid's stiffness does not change with the sub-step."""
    status, neighbours = arrays.status[0], arrays.neighbours
    places, modulus = arrays.pressure_tables[status.buffer], status.least_density * status.sound**2
    for index in range(first, last):
        particle, (x, y, z), weights = arrays.particles[index], row(places, index), lanes(0.0)
        for at in range(particle.first, particle.last, WIDTH):
            a, b, c, _ = gather(places, neighbours, at)
            near = closeness(a - x, b - y, c - z)
            weights += near * near * near
        density = WEIGHT * total(weights)
        for place in range(particle.walls):
            wall = arrays.walls[index, place]
            wall.distance = wall.gap + dot(sub(get(particle.moved), shift_of(arrays, wall)), get(wall.normal))
            density += wall.share * wall_weight(wall.distance * status.per_size)
        particle.density = density
    scale = _shift_for_pressure(status)
    for index in range(first, last):  # apart, since a row that was just written in part is slow to load
        particle = arrays.particles[index]
        pressure = modulus * firmness_of(particle) * min(particle.density - 1, _MOST_SQUEEZE)
        pressure += _BRACING * particle.attraction
        places[index, 3] = max(pressure, 0.0) * scale


@helper
def _depth(status: FluidStatus, wall: WallRow, shift: Vec3) -> float:
    least = min(status.size / 2, wall.gap + _RECOVERY * status.size * status.elapsed)
    return float(max(least - wall.distance - dot(shift, get(wall.normal)), 0.0))


@helper
def _meet_walls(arrays: FluidArrays, index: int, pressure: float, shift: Vec3) -> Vec3:
    """Cohesion presses a particle on a wall, and so makes it stick. Surface tension does not.

    Between a tool and what it could not come back out of, a particle goes into the tool.
    """
    status = arrays.status[0]
    particle = arrays.particles[index]
    walls = arrays.walls[index]
    substep = arrays.status[0].substep
    clinging = 2 * particle.cohesion * particle.lightness * _shift_for_pressure(status)
    for place in range(particle.walls):
        wall = walls[place]
        normal, slope = get(wall.normal), wall_slope(wall.distance * status.per_size)
        pushed, pulled = 2 * pressure * wall.share * slope, mul(get(wall.pull), substep**2)
        pushed = max(pushed, _depth(status, wall, shift))
        slip = mad(shift, sub(get(particle.velocity), velocity_of(arrays, wall)), substep)
        slip, most = mad(slip, normal, -dot(slip, normal)), max(pushed + dot(pulled, normal) + clinging * slope, 0.0)
        push = mad(mul(normal, pushed), slip, -min(wall.friction * most / (norm(slip) + 1e-30), 1.0))
        put(wall.push, add(push, pulled))
        shift = add(shift, push)
    for place in range(particle.walls - 2, -1, -1):
        wall = walls[place]
        depth = _depth(status, wall, shift) * wall.is_firm
        put(wall.push, mad(get(wall.push), get(wall.normal), depth))
        shift = mad(shift, get(wall.normal), depth)
    return shift


@helper
def _any_way(index: int) -> Vec3:
    return (index * 0.8192) % 1 - 0.5, (index * 0.671) % 1 - 0.5, (index * 0.5497) % 1 - 0.5


@stage
def project(arrays: FluidArrays, first: int, last: int) -> None:
    """And set out on the next sub-step, unless the lap is over."""
    status, neighbours = arrays.status[0], arrays.neighbours
    places = arrays.pressure_tables[status.buffer]
    for index in range(first, last):
        particle, (x, y, z), own = arrays.particles[index], row(places, index), places[index, 3]
        p = q = r = lanes(0.0)
        for at in range(particle.first, particle.last, WIDTH):
            a, b, c, pressure = gather(places, neighbours, at)
            a, b, c = x - a, y - b, z - c
            push = spike(a, b, c) * (pressure + own)
            p, q, r = p + push * a, q + push * b, r + push * c
        put(particle.shift, mul((total(p), total(q), total(r)), SPIKE * particle.lightness))
    for index in range(first, last):
        particle, shift = arrays.particles[index], get(arrays.particles[index].shift)
        if particle.density > _HEAPED:
            most = _GENTLY * status.sound * status.substep
            shift = mad(mul(shift, min(most / (norm(shift) + 1e-30), 1.0)), _any_way(index), most)
        if particle.walls:
            shift = _meet_walls(arrays, index, places[index, 3] * particle.lightness, shift)
        put(particle.moved, add(get(particle.moved), shift))
        put(particle.velocity, mad(get(particle.velocity), shift, status.per_substep))
        if status.is_last:
            look_ahead(arrays, index)
        else:
            _move_on(arrays, index, arrays.pressure_tables[1 - status.buffer])
