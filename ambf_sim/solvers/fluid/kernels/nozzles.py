"""Particles that come and go: from emitters, into suction, and out of the scene."""

from __future__ import annotations

import math
from typing import Any

from ambf_sim.solvers.fluid.kernels.line_of_sight import is_hidden
from ambf_sim.solvers.fluid.kernels.records import Flow, Solids
from ambf_sim.solvers.kernels.compiling import helper, stage
from ambf_sim.solvers.kernels.vectors import (
    NIL,
    V,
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
def place_nozzles(flow: Flow, solids: Solids) -> None:
    for nozzle in flow.nozzles:
        axes, linear, angular = (
            solids.proxies[nozzle.proxy].axes,
            flow.halves[nozzle.proxy, 0],
            flow.halves[nozzle.proxy, 1],
        )
        for part in range(4):
            turned = turn(axes, row(nozzle.pose, part))
            put_row(nozzle.placed, part, add(turned, cross(get(angular.moved), turned)))
        put(nozzle.velocity, add(get(linear.velocity), cross(get(angular.velocity), row(nozzle.placed, 3))))
        put_row(nozzle.placed, 3, add(row(nozzle.placed, 3), get(linear.place)))


@helper
def suction_at(flow: Flow, solids: Solids, point: V, fluid: int, scratch: Any) -> V:
    acceleration = NIL
    for nozzle in flow.nozzles:
        if nozzle.is_on and nozzle.is_suction:
            way = sub(point, row(nozzle.placed, 3))
            distance = norm(way)
            is_ahead = 0 < distance < nozzle.range and dot(way, row(nozzle.placed, 2)) >= nozzle.cosine * distance
            if is_ahead and not is_hidden(flow, solids, nozzle, point, fluid, scratch):
                strength = nozzle.strength * (nozzle.range / max(distance, nozzle.radius) - 1)
                acceleration = mad(acceleration, way, -strength / distance)
    return acceleration


@helper
def _bear(flow: Flow, fluid: int, position: V, velocity: V) -> None:
    status = flow.status[0]
    put_row(flow.x, status.count, position)
    put_row(flow.v, status.count, velocity)
    for other in range(len(flow.kinds)):
        flow.shares[status.count, other] = other == fluid
    flow.owners[status.count] = fluid
    flow.kinds[fluid].emitted += 1
    flow.kinds[fluid].is_present = 1
    status.count += 1


@stage
def emit(flow: Flow) -> None:
    """In discs, a particle apart along the stream."""
    status = flow.status[0]
    for nozzle in flow.nozzles:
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
                    _bear(flow, nozzle.fluid, mad(position, row(nozzle.placed, 1), radius * math.sin(angle)), velocity)
                    nozzle.count += 1


@helper
def _is_sucked_up(flow: Flow, solids: Solids, point: V, fluid: int) -> bool:
    for nozzle in flow.nozzles:
        way = sub(point, row(nozzle.placed, 3))
        is_near = nozzle.is_on and nozzle.is_suction and nozzle.credit >= 1 and dot(way, way) < nozzle.radius**2
        if is_near and not is_hidden(flow, solids, nozzle, point, fluid, flow.scratch[0]):
            nozzle.credit -= 1
            nozzle.count += 1
            return True
    return False


@stage
def drain(flow: Flow, solids: Solids) -> None:
    """The rest keep their order."""
    status, x, kept = flow.status[0], flow.x, 0
    for nozzle in flow.nozzles:
        if nozzle.is_suction:
            nozzle.credit = min(nozzle.credit, 1.0) + nozzle.rate * status.span / status.size**3
    for source in range(status.count):
        point = row(x, source)
        if not (dot(point, point) < _FARTHEST**2 and dot(point, get(status.down)) < status.bottom):
            flow.kinds[flow.owners[source]].lost += 1
        elif _is_sucked_up(flow, solids, point, flow.owners[source]):
            flow.kinds[flow.owners[source]].removed += 1
        else:
            if kept < source:
                put_row(x, kept, point)
                put_row(flow.v, kept, row(flow.v, source))
                flow.owners[kept] = flow.owners[source]
                for fluid in range(len(flow.kinds)):
                    flow.shares[kept, fluid] = flow.shares[source, fluid]
            kept += 1
    status.count = kept
