"""What acts on a particle steadily through a lap: gravity, suction, viscosity, tension. And mixing."""

from __future__ import annotations

from typing import Any

from ambf_sim.solvers.fluid.kernels.carriers import velocity_of
from ambf_sim.solvers.fluid.kernels.neighbours import in_particles, middle_of
from ambf_sim.solvers.fluid.kernels.nozzles import suction_at
from ambf_sim.solvers.fluid.kernels.records import BLENDED, Flow, Solids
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
from ambf_sim.solvers.kernels.vectors import NIL, V, add, dot, get, mad, mul, put, put_row, row, sub

MOST_SMOOTHING = 0.8  # of the difference from its neighbours' velocity, that a particle may lose in a lap

_CALMING = 0.004  # times a particle's size and the speed of sound: the least viscosity
_LEAD = 0.8  # of a lap: forces are taken this far ahead. What is past half damps the fastest ripples
_MOST_MIXING = 0.3  # in a round, so that no share overshoots even where the fluid is crushed


@helper
def look_ahead(flow: Flow, index: int) -> None:
    status, drop = flow.status[0], flow.drops[index]
    ahead = mad(add(get(drop.start), get(drop.moved)), get(drop.velocity), _LEAD * status.lap)
    put_row(flow.aheads, index, in_particles(status, ahead))
    put_row(flow.motions, index, get(drop.velocity))


@stage
def take_up(flow: Flow, first: int, last: int) -> None:
    """From the state, with the traits of each particle's blend."""
    status = flow.status[0]
    for index in range(first, last):
        drop, source = flow.drops[index], flow.order[index]
        kind, middle = flow.kinds[flow.owners[source]], middle_of(flow, source)
        drop.owner, drop.lightness = flow.owners[source], status.least_density / kind.density
        drop.viscosity = drop.tension = drop.cohesion = drop.friction = 0.0
        for fluid, each in enumerate(flow.kinds):
            share = flow.shares[source, fluid]
            drop.viscosity += share * each.viscosity
            drop.tension += share * each.attraction
            drop.cohesion += share * each.cohesion
            drop.friction += share * each.friction
            flow.blends[fluid // BLENDED, index, fluid % BLENDED] = share
            flow.blends[fluid // BLENDED, index, 3] = kind.mixing
        put(drop.start, row(flow.x, source))
        put(drop.velocity, row(flow.v, source))
        put(drop.moved, NIL)
        look_ahead(flow, index)
        least = _CALMING * status.least_density * status.size * status.sound
        flow.motions[index, 3] = min(max(drop.viscosity, least), _thickest(status))
        flow.columns[0, index], flow.columns[1, index], flow.columns[2, index] = middle


@helper
def _thickest(status: Any) -> float:
    return float(MOST_SMOOTHING * SPREAD * status.least_density * status.size**2 / (2 * status.lap))


@stage
def find_surface(flow: Flow, first: int, last: int) -> None:
    """A particle attracts by as much as it lacks neighbours. Inside, attraction would only make the fluid jam."""
    aheads, neighbours, size = flow.aheads, flow.neighbours, flow.status[0].size
    for index in range(first, last):
        drop, (x, y, z), weights = flow.drops[index], row(aheads, index), lanes(0.0)
        for at in range(drop.first, drop.last if drop.tension else 0, WIDTH):
            a, b, c, _ = gather(aheads, neighbours, at)
            weights += shell_weight(closeness(a - x, b - y, c - z))
        company = SHELL * total(weights)
        for place in range(drop.walls):
            company += flow.walls[index, place].share * wall_weight(flow.walls[index, place].distance / size)
        drop.attraction = drop.tension * min(max(2 * (1 - company), 0.0), 1.0)
    for index in range(first, last):
        aheads[index, 3] = flow.drops[index].attraction


@helper
def _among_neighbours(flow: Flow, index: int) -> V:
    """Force for each volume."""
    drop, size, neighbours = flow.drops[index], flow.status[0].size, flow.neighbours
    (x, y, z), (u, v, w) = row(flow.aheads, index), row(flow.motions, index)
    own_attraction, own_viscosity = flow.aheads[index, 3], flow.motions[index, 3]
    p = q = r = lanes(0.0)
    for at in range(drop.first, drop.last, WIDTH):
        a, b, c, attraction = gather(flow.aheads, neighbours, at)
        i, j, k, viscosity = gather(flow.motions, neighbours, at)
        a, b, c = a - x, b - y, c - z
        near = closeness(a, b, c)
        drag = near * near * near * (viscosity + own_viscosity) * (WEIGHT / (SPREAD * size**2))
        pull = shell_slope(near) * (attraction + own_attraction) * (SHELL / size)
        p, q, r = p + drag * (i - u) + pull * a, q + drag * (j - v) + pull * b, r + drag * (k - w) + pull * c
    return total(p), total(q), total(r)


@helper
def _from_wall(flow: Flow, index: int, wall: Any) -> V:
    """The same from its mirror image, which moves the other way."""
    status, drop, normal = flow.status[0], flow.drops[index], get(wall.normal)
    slip = sub(get(drop.velocity), velocity_of(flow, wall))
    viscosity, gap = min(drop.viscosity, _thickest(status)), wall.distance / status.size
    drag = mul(mad(slip, normal, -dot(slip, normal)), -4 * viscosity * wall_weight(gap) / (SPREAD * status.size**2))
    return mul(mad(drag, normal, -2 * drop.attraction * wall_slope(gap) / status.size), wall.share)


@stage
def find_accelerations(flow: Flow, solids: Solids, first: int, last: int, scratch: Any) -> None:
    for index in range(first, last):
        drop = flow.drops[index]
        volume = drop.lightness * flow.status[0].per_density
        acceleration = mad(get(flow.kinds[drop.owner].gravity), _among_neighbours(flow, index), volume)
        for place in range(drop.walls):
            wall = flow.walls[index, place]
            put(wall.pull, mul(_from_wall(flow, index, wall), volume))
            acceleration = add(acceleration, get(wall.pull))
        put(drop.acceleration, add(acceleration, suction_at(flow, solids, get(drop.start), drop.owner, scratch)))


@stage
def mix_shares(flow: Flow, first: int, last: int) -> None:
    """Each of a pair gains exactly what the other loses. Fluid that is still does not mix."""
    status, neighbours, count, present = flow.status[0], flow.neighbours, len(flow.kinds), 0
    for kind in flow.kinds:
        present += kind.is_present
    for group in range(len(flow.blends) if present > 1 else 0):
        blends = flow.blends[group]
        for index in range(first, last):
            drop, (x, y, z), (u, v, w) = flow.drops[index], row(flow.aheads, index), row(flow.motions, index)
            (e, f, g), own = row(blends, index), blends[index, 3]
            p = q = r = lanes(0.0)
            for at in range(drop.first, drop.last, WIDTH):
                a, b, c, _ = gather(flow.aheads, neighbours, at)
                near = closeness(a - x, b - y, c - z)
                a, b, c, _ = gather(flow.motions, neighbours, at)
                a, b, c = a - u, b - v, c - w
                i, j, k, mixing = gather(blends, neighbours, at)
                rate = root(a * a + b * b + c * c) * smaller(mixing, own) * (status.span / status.size)
                rate = smaller(rate, _MOST_MIXING) * near * near * near
                p, q, r = p + rate * (i - e), q + rate * (j - f), r + rate * (k - g)
            gains = mul((total(p), total(q), total(r)), WEIGHT)
            for fluid in range(BLENDED * group, min(BLENDED * (group + 1), count)):
                flow.shares[flow.order[index], fluid] += gains[fluid % BLENDED]
