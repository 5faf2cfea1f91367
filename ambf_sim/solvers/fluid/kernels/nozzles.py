"""Particles that come and go: from emitters, into suction, and out of the scene."""

from __future__ import annotations

import math

from ambf_sim.solvers.fluid.kernels.line_of_sight import is_hidden
from ambf_sim.solvers.fluid.kernels.records import FluidArrays, Solids
from ambf_sim.solvers.kernels.compiling import helper, stage
from ambf_sim.solvers.kernels.records import Simplex
from ambf_sim.solvers.kernels.vectors import (
    NIL,
    Vec3,
    add,
    cross,
    dot,
    get,
    mad,
    norm,
    put,
    put_row,
    row,
    sub,
    turn,
)

_FARTHEST = 1e4  # m from the world's origin
_GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))
_WOBBLE = 0.03  # particles, or a stream of single ones would pile up into a pillar


@stage
def place_nozzles(arrays: FluidArrays, solids: Solids) -> None:
    for nozzle in arrays.nozzles:
        axes = solids.proxies[nozzle.proxy].axes
        linear = arrays.proxy_halves[nozzle.proxy, 0]
        angular = arrays.proxy_halves[nozzle.proxy, 1]
        for part in range(4):
            turned = turn(axes, row(nozzle.pose, part))
            put_row(nozzle.placed, part, add(turned, cross(get(angular.moved), turned)))
        put(nozzle.velocity, add(get(linear.velocity), cross(get(angular.velocity), row(nozzle.placed, 3))))
        put_row(nozzle.placed, 3, add(row(nozzle.placed, 3), get(linear.place)))


@helper
def suction_at(arrays: FluidArrays, solids: Solids, point: Vec3, fluid: int, simplex: Simplex) -> Vec3:
    acceleration = NIL
    for nozzle in arrays.nozzles:
        if nozzle.is_on and nozzle.is_suction:
            way = sub(point, row(nozzle.placed, 3))
            distance = norm(way)
            is_ahead = 0 < distance < nozzle.range and dot(way, row(nozzle.placed, 2)) >= nozzle.cosine * distance
            if is_ahead and not is_hidden(arrays, solids, nozzle, point, fluid, simplex):
                strength = nozzle.strength * (nozzle.range / max(distance, nozzle.radius) - 1)
                acceleration = mad(acceleration, way, -strength / distance)
    return acceleration


@helper
def _bear(arrays: FluidArrays, fluid: int, position: Vec3, velocity: Vec3) -> None:
    status = arrays.status[0]
    put_row(arrays.positions, status.count, position)
    put_row(arrays.velocities, status.count, velocity)
    for other in range(len(arrays.liquids)):
        arrays.shares[status.count, other] = other == fluid
    arrays.owners[status.count] = fluid
    arrays.liquids[fluid].emitted += 1
    arrays.liquids[fluid].is_present = 1
    status.count += 1


@stage
def emit(arrays: FluidArrays) -> None:
    """In discs, a particle apart along the stream."""
    status = arrays.status[0]
    for nozzle in arrays.nozzles:
        if nozzle.is_on and not nozzle.is_suction:
            speed = nozzle.rate / (nozzle.disc * status.size**2)
            velocity = mad(get(nozzle.velocity), row(nozzle.placed, 2), speed)
            nozzle.credit += speed * status.span / status.size
            while nozzle.credit >= 1:
                nozzle.credit -= 1
                centre = mad(row(nozzle.placed, 3), row(nozzle.placed, 2), (0.5 + nozzle.credit) * status.size)
                for place in range(min(nozzle.disc, nozzle.most - nozzle.count)):
                    angle = _GOLDEN_ANGLE * nozzle.count
                    radius = status.size * (math.sqrt((place + 0.5) / math.pi) if nozzle.disc > 1 else _WOBBLE)
                    position = mad(centre, row(nozzle.placed, 0), radius * math.cos(angle))
                    position = mad(position, row(nozzle.placed, 1), radius * math.sin(angle))
                    _bear(arrays, nozzle.fluid, position, velocity)
                    nozzle.count += 1


@helper
def _is_sucked_up(arrays: FluidArrays, solids: Solids, point: Vec3, fluid: int) -> bool:
    for nozzle in arrays.nozzles:
        way = sub(point, row(nozzle.placed, 3))
        is_near = nozzle.is_on and nozzle.is_suction and nozzle.credit >= 1 and dot(way, way) < nozzle.radius**2
        if is_near and not is_hidden(arrays, solids, nozzle, point, fluid, arrays.simplices[0]):
            nozzle.credit -= 1
            nozzle.count += 1
            return True
    return False


@stage
def drain(arrays: FluidArrays, solids: Solids) -> None:
    """The rest keep their order."""
    status, positions, kept = arrays.status[0], arrays.positions, 0
    for nozzle in arrays.nozzles:
        if nozzle.is_suction:
            nozzle.credit = min(nozzle.credit, 1.0) + nozzle.rate * status.span / status.size**3
    for source in range(status.count):
        point = row(positions, source)
        if not (dot(point, point) < _FARTHEST**2 and dot(point, get(status.down)) < status.bottom):
            arrays.liquids[arrays.owners[source]].lost += 1
        elif _is_sucked_up(arrays, solids, point, arrays.owners[source]):
            arrays.liquids[arrays.owners[source]].removed += 1
        else:
            if kept < source:
                put_row(positions, kept, point)
                put_row(arrays.velocities, kept, row(arrays.velocities, source))
                arrays.owners[kept] = arrays.owners[source]
                for fluid in range(len(arrays.liquids)):
                    arrays.shares[kept, fluid] = arrays.shares[source, fluid]
            kept += 1
    status.count = kept
