"""What acts on a particle steadily through a lap: gravity, suction, viscosity, tension. And mixing."""

from __future__ import annotations

from ambf_sim.solvers.fluid.kernels.carriers import velocity_of
from ambf_sim.solvers.fluid.kernels.neighbours import in_particles, middle_of
from ambf_sim.solvers.fluid.kernels.nozzles import suction_at
from ambf_sim.solvers.fluid.kernels.records import BLENDED, FluidArrays, FluidStatus, Solids, WallRow
from ambf_sim.solvers.fluid.kernels.simd import WIDTH, gather, lanes, root, smaller, total
from ambf_sim.solvers.fluid.kernels.smoothing import (
    SHELL,
    SPREAD,
    WEIGHT,
    closeness,
    shell_slope,
    shell_weight,
    wall_slope,
    wall_weight,
)
from ambf_sim.solvers.kernels.compiling import helper, stage
from ambf_sim.solvers.kernels.records import Simplex
from ambf_sim.solvers.kernels.vectors import NIL, Vec3, add, dot, get, mad, mul, put, put_row, row, sub

MOST_SMOOTHING = 0.8  # of the difference from its neighbours' velocity, that a particle may lose in a lap

_CALMING = 0.004  # times a particle's size and the speed of sound: the least viscosity
_LEAD = 0.8  # of a lap: forces are taken this far ahead. What is past half damps the fastest ripples
_MOST_MIXING = 0.3  # in a round, so that no share overshoots even where the fluid is crushed


@helper
def look_ahead(arrays: FluidArrays, index: int) -> None:
    status, particle = arrays.status[0], arrays.particles[index]
    ahead = mad(add(get(particle.start), get(particle.moved)), get(particle.velocity), _LEAD * status.lap)
    put_row(arrays.lookaheads, index, in_particles(status, ahead))
    put_row(arrays.motions, index, get(particle.velocity))


@stage
def take_up(arrays: FluidArrays, first: int, last: int) -> None:
    """From the state, with the traits of each particle's blend."""
    status = arrays.status[0]
    for index in range(first, last):
        particle, source = arrays.particles[index], arrays.order[index]
        liquid, middle = arrays.liquids[arrays.owners[source]], middle_of(arrays, source)
        particle.owner, particle.lightness = arrays.owners[source], status.least_density / liquid.density
        particle.viscosity = particle.tension = particle.cohesion = particle.friction = 0.0
        for fluid, each in enumerate(arrays.liquids):
            share = arrays.shares[source, fluid]
            particle.viscosity += share * each.viscosity
            particle.tension += share * each.attraction
            particle.cohesion += share * each.cohesion
            particle.friction += share * each.friction
            arrays.blends[fluid // BLENDED, index, fluid % BLENDED] = share
            arrays.blends[fluid // BLENDED, index, 3] = liquid.mixing
        put(particle.start, row(arrays.positions, source))
        put(particle.velocity, row(arrays.velocities, source))
        put(particle.moved, NIL)
        look_ahead(arrays, index)
        least = _CALMING * status.least_density * status.size * status.sound
        arrays.motions[index, 3] = min(max(particle.viscosity, least), _thickest(status))
        arrays.midpoints[0, index], arrays.midpoints[1, index], arrays.midpoints[2, index] = middle


@helper
def _thickest(status: FluidStatus) -> float:
    return float(MOST_SMOOTHING * SPREAD * status.least_density * status.size**2 / (2 * status.lap))


@stage
def find_surface(arrays: FluidArrays, first: int, last: int) -> None:
    """A particle attracts by as much as it lacks neighbours. Inside, attraction would only make the fluid jam."""
    lookaheads, neighbours, size = arrays.lookaheads, arrays.neighbours, arrays.status[0].size
    for index in range(first, last):
        particle, (x, y, z), weights = arrays.particles[index], row(lookaheads, index), lanes(0.0)
        for at in range(particle.first, particle.last if particle.tension else 0, WIDTH):
            a, b, c, _ = gather(lookaheads, neighbours, at)
            weights += shell_weight(closeness(a - x, b - y, c - z))
        company = SHELL * total(weights)
        for place in range(particle.walls):
            company += arrays.walls[index, place].share * wall_weight(arrays.walls[index, place].distance / size)
        particle.attraction = particle.tension * min(max(2 * (1 - company), 0.0), 1.0)
    for index in range(first, last):
        lookaheads[index, 3] = arrays.particles[index].attraction


@helper
def _among_neighbours(arrays: FluidArrays, index: int) -> Vec3:
    """Force for each volume."""
    particle, size, neighbours = arrays.particles[index], arrays.status[0].size, arrays.neighbours
    (x, y, z), (u, v, w) = row(arrays.lookaheads, index), row(arrays.motions, index)
    own_attraction, own_viscosity = arrays.lookaheads[index, 3], arrays.motions[index, 3]
    p = q = r = lanes(0.0)
    for at in range(particle.first, particle.last, WIDTH):
        a, b, c, attraction = gather(arrays.lookaheads, neighbours, at)
        i, j, k, viscosity = gather(arrays.motions, neighbours, at)
        a, b, c = a - x, b - y, c - z
        near = closeness(a, b, c)
        drag = near * near * near * (viscosity + own_viscosity) * (WEIGHT / (SPREAD * size**2))
        pull = shell_slope(near) * (attraction + own_attraction) * (SHELL / size)
        p, q, r = p + drag * (i - u) + pull * a, q + drag * (j - v) + pull * b, r + drag * (k - w) + pull * c
    return total(p), total(q), total(r)


@helper
def _from_wall(arrays: FluidArrays, index: int, wall: WallRow) -> Vec3:
    """The same from its mirror image, which moves the other way."""
    status, particle, normal = arrays.status[0], arrays.particles[index], get(wall.normal)
    slip = sub(get(particle.velocity), velocity_of(arrays, wall))
    viscosity, gap = min(particle.viscosity, _thickest(status)), wall.distance / status.size
    drag = mul(mad(slip, normal, -dot(slip, normal)), -4 * viscosity * wall_weight(gap) / (SPREAD * status.size**2))
    return mul(mad(drag, normal, -2 * particle.attraction * wall_slope(gap) / status.size), wall.share)


@stage
def find_accelerations(arrays: FluidArrays, solids: Solids, first: int, last: int, simplex: Simplex) -> None:
    for index in range(first, last):
        particle = arrays.particles[index]
        volume = particle.lightness * arrays.status[0].per_density
        acceleration = mad(get(arrays.liquids[particle.owner].gravity), _among_neighbours(arrays, index), volume)
        for place in range(particle.walls):
            wall = arrays.walls[index, place]
            put(wall.pull, mul(_from_wall(arrays, index, wall), volume))
            acceleration = add(acceleration, get(wall.pull))
        suction = suction_at(arrays, solids, get(particle.start), particle.owner, simplex)
        put(particle.acceleration, add(acceleration, suction))


@stage
def mix_shares(arrays: FluidArrays, first: int, last: int) -> None:
    """Each of a pair gains exactly what the other loses. Fluid that is still does not mix."""
    status, neighbours, count, present = arrays.status[0], arrays.neighbours, len(arrays.liquids), 0
    for liquid in arrays.liquids:
        present += liquid.is_present
    for group in range(len(arrays.blends) if present > 1 else 0):
        blends = arrays.blends[group]
        for index in range(first, last):
            particle = arrays.particles[index]
            (x, y, z) = row(arrays.lookaheads, index)
            (u, v, w) = row(arrays.motions, index)
            (e, f, g), own = row(blends, index), blends[index, 3]
            p = q = r = lanes(0.0)
            for at in range(particle.first, particle.last, WIDTH):
                a, b, c, _ = gather(arrays.lookaheads, neighbours, at)
                near = closeness(a - x, b - y, c - z)
                a, b, c, _ = gather(arrays.motions, neighbours, at)
                a, b, c = a - u, b - v, c - w
                i, j, k, mixing = gather(blends, neighbours, at)
                rate = root(a * a + b * b + c * c) * smaller(mixing, own) * (status.span / status.size)
                rate = smaller(rate, _MOST_MIXING) * near * near * near
                p, q, r = p + rate * (i - e), q + rate * (j - f), r + rate * (k - g)
            gains = mul((total(p), total(q), total(r)), WEIGHT)
            for fluid in range(BLENDED * group, min(BLENDED * (group + 1), count)):
                arrays.shares[arrays.order[index], fluid] += gains[fluid % BLENDED]
