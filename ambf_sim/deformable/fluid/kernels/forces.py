"""What acts on a particle steadily through a round: gravity, suction, viscosity, tension. And mixing."""

from __future__ import annotations

from typing import Any

from ambf_sim.deformable.fluid.kernels.carriers import velocity_of
from ambf_sim.deformable.fluid.kernels.grid import middle_of
from ambf_sim.deformable.fluid.kernels.lanes import WIDTH, gather, lanes, root, smaller, total
from ambf_sim.deformable.fluid.kernels.nozzles import suction_at
from ambf_sim.deformable.fluid.kernels.records import BLENDED, Flow
from ambf_sim.deformable.fluid.kernels.shapes import SLOPE, SPREAD, WEIGHT, closeness, wall_slope, wall_weight
from ambf_sim.deformable.kernels.compiling import helper, stage
from ambf_sim.deformable.kernels.vectors import NIL, V, add, dot, get, mad, mul, norm, put, put_row, row, sub

MOST_SMOOTHING = 0.8  # of the difference from its neighbours' velocity, that a particle may lose in a round

_CALMING = 0.004  # times a particle's size and the speed of sound: the least viscosity
_ROUGHNESS = 0.08  # 1/particle: the slope of the fluid's presence that mere disorder gives
_SURFACE = 0.5  # that slope's sum across a surface, less the roughness, in particles
_MOST_MIXING = 0.3  # in a round, so that no share overshoots even where the fluid is crushed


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
            drop.tension += share * each.surface_tension
            drop.cohesion += share * each.cohesion
            drop.friction += share * each.friction
            flow.blends[fluid // BLENDED, index, fluid % BLENDED] = share
            flow.blends[fluid // BLENDED, index, 3] = kind.mixing
        put(drop.start, row(flow.x, source))
        put(drop.velocity, row(flow.v, source))
        put(drop.moved, NIL)
        put_row(flow.middles, index, middle)
        put_row(flow.motions, index, row(flow.v, source))
        least = _CALMING * status.least_density * status.size * status.sound
        flow.motions[index, 3] = min(max(drop.viscosity, least), _thickest(status))
        flow.columns[0, index], flow.columns[1, index], flow.columns[2, index] = middle


@helper
def _thickest(status: Any) -> float:
    return float(MOST_SMOOTHING * SPREAD * status.least_density * status.size**2 / (2 * status.span))


@stage
def find_surface(flow: Flow, first: int, last: int) -> None:
    """Surface tension is a stress along the surface, and cohesion one in all directions."""
    middles, neighbours, size = flow.middles, flow.neighbours, flow.status[0].size
    for index in range(first, last):
        drop, (x, y, z), outward = flow.drops[index], row(middles, index), NIL
        if drop.tension:
            p = q = r = lanes(0.0)
            for at in range(drop.first, drop.last, WIDTH):
                a, b, c, _ = gather(middles, neighbours, at)
                a, b, c = x - a, y - b, z - c
                slope = closeness(a, b, c)
                slope *= slope
                p, q, r = p + slope * a, q + slope * b, r + slope * c
            outward = mul((total(p), total(q), total(r)), SLOPE)
            for place in range(drop.walls):
                wall = flow.walls[index, place]
                outward = mad(outward, get(wall.normal), wall.share * wall_slope(wall.gap / size))
        steepness = norm(outward)
        stress = drop.tension / size * max(steepness - _ROUGHNESS, 0.0) / _SURFACE
        put_row(flow.surfaces, index, mul(outward, stress**0.5 / steepness) if stress else NIL)
        flow.surfaces[index, 3] = stress + drop.cohesion


@helper
def _among_neighbours(flow: Flow, index: int) -> V:
    """Force for each volume."""
    drop, size, neighbours = flow.drops[index], flow.status[0].size, flow.neighbours
    (x, y, z), (u, v, w), (e, f, g) = row(flow.middles, index), row(flow.motions, index), row(flow.surfaces, index)
    own_viscosity, own_stress = flow.motions[index, 3], flow.surfaces[index, 3]
    p = q = r = lanes(0.0)
    for at in range(drop.first, drop.last, WIDTH):
        a, b, c, _ = gather(flow.middles, neighbours, at)
        a, b, c = a - x, b - y, c - z
        near = closeness(a, b, c)
        i, j, k, viscosity = gather(flow.motions, neighbours, at)
        drag = near * near * near * (viscosity + own_viscosity) * (WEIGHT / (SPREAD * size**2))
        p, q, r = p + drag * (i - u), q + drag * (j - v), r + drag * (k - w)
        i, j, k, stress = gather(flow.surfaces, neighbours, at)
        slope = near * near * (SLOPE / size)
        a, b, c, stress = a * slope, b * slope, c * slope, stress + own_stress
        theirs, own = a * i + b * j + c * k, a * e + b * f + c * g
        p += a * stress - i * theirs - e * own
        q += b * stress - j * theirs - f * own
        r += c * stress - k * theirs - g * own
    return total(p), total(q), total(r)


@helper
def _from_wall(flow: Flow, index: int, wall: Any) -> V:
    """The same from its mirror image, which moves the other way."""
    status, normal = flow.status[0], get(wall.normal)
    stress = flow.surfaces[index, 3] - dot(row(flow.surfaces, index), normal) ** 2
    slip = sub(get(flow.drops[index].velocity), velocity_of(flow, wall))
    viscosity, gap = min(flow.drops[index].viscosity, _thickest(status)), wall.gap / status.size
    drag = mul(mad(slip, normal, -dot(slip, normal)), -4 * viscosity * wall_weight(gap) / (SPREAD * status.size**2))
    return mul(mad(drag, normal, -2 * stress * wall_slope(gap) / status.size), wall.share)


@stage
def find_accelerations(flow: Flow, first: int, last: int) -> None:
    for index in range(first, last):
        drop = flow.drops[index]
        volume = drop.lightness / flow.status[0].least_density
        acceleration = mad(get(flow.kinds[drop.owner].gravity), _among_neighbours(flow, index), volume)
        for place in range(drop.walls):
            wall = flow.walls[index, place]
            put(wall.pull, mul(_from_wall(flow, index, wall), volume))
            acceleration = add(acceleration, get(wall.pull))
        put(drop.acceleration, add(acceleration, suction_at(flow, get(drop.start))))


@stage
def mix_shares(flow: Flow, first: int, last: int) -> None:
    """Each of a pair gains exactly what the other loses. Fluid that is still does not mix."""
    status, neighbours, count = flow.status[0], flow.neighbours, len(flow.kinds)
    for group in range(len(flow.blends) if count > 1 else 0):
        blends = flow.blends[group]
        for index in range(first, last):
            drop, (x, y, z), (u, v, w) = flow.drops[index], row(flow.middles, index), row(flow.motions, index)
            (e, f, g), own = row(blends, index), blends[index, 3]
            p = q = r = lanes(0.0)
            for at in range(drop.first, drop.last, WIDTH):
                a, b, c, _ = gather(flow.middles, neighbours, at)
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
