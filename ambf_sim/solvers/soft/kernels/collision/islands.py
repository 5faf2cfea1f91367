"""How fast the pieces of soft bodies may close on each other and on themselves."""

from __future__ import annotations

import math

from ambf_sim.solvers.kernels.compiling import helper, stage
from ambf_sim.solvers.kernels.records import BodyRow
from ambf_sim.solvers.kernels.vectors import NIL, add, dot, get, mul, norm, put, row, sub
from ambf_sim.solvers.soft.kernels.records.arrays import SoftArrays
from ambf_sim.solvers.soft.kernels.records.pairs import IslandRow

_USUAL = 2.0  # times the root mean square of the speeds


@helper
def closing_speed(island: IslandRow) -> float:
    """The fastest that one of its nodes may close on anything soft."""
    return float(max(island.approach, 2 * island.spread))


@helper
def closing_speed_at(arrays: SoftArrays, island: IslandRow, node: int, other: BodyRow) -> float:
    """The same for one node and body. A thread's knot lies still while its ends are whipped about."""
    own = 2 * (norm(row(arrays.velocities, node)) + other.speed)
    return min(closing_speed(island), own if arrays.bodies[island.body].is_thread else math.inf)


@helper
def _measure(arrays: SoftArrays, island: IslandRow, step: float) -> None:
    """The few nodes of a tissue that are far faster than the rest hurry only their own lookouts.

    A slow node may then be found a little behind their faces, from where it is pushed out. A sheet has no such depth.
    Each node of a thread counts its own way.
    """
    first, last = island.lookouts[0], island.lookouts[1]
    total, spread, squares = NIL, 0.0, 0.0
    low = high = row(arrays.positions, arrays.lookouts[first].node)
    for index in range(first, last):
        x, y, z = row(arrays.positions, arrays.lookouts[index].node)
        low, high = (
            (min(low[0], x), min(low[1], y), min(low[2], z)),
            (max(high[0], x), max(high[1], y), max(high[2], z)),
        )
        total = add(total, row(arrays.velocities, arrays.lookouts[index].node))
    mean = mul(total, 1 / (last - first))
    for index in range(first, last):
        offset = sub(row(arrays.velocities, arrays.lookouts[index].node), mean)
        spread, squares = max(spread, dot(offset, offset)), squares + dot(offset, offset)
    usual = _USUAL**2 * squares / (last - first) if arrays.bodies[island.body].is_solid else spread
    island.spread = math.sqrt(min(spread, usual))
    for index in range(first, last if spread > usual else first):
        offset = sub(row(arrays.velocities, arrays.lookouts[index].node), mean)
        if dot(offset, offset) > usual:
            arrays.lookouts[index].lead += 1.2 * step * (norm(offset) - island.spread)
    for index in range(first, last if arrays.bodies[island.body].is_thread else first):
        arrays.lookouts[index].lead += 1.2 * step * norm(row(arrays.velocities, arrays.lookouts[index].node))
    put(island.velocity, mean)
    put(island.low, low)
    put(island.high, high)


@stage
def survey_islands(arrays: SoftArrays, step: float) -> None:
    islands = arrays.islands
    for island in islands:
        if island.is_sociable or len(islands) > len(arrays.bodies):
            _measure(arrays, island, step)
    for first in range(len(islands)):
        island, approach = islands[first], 0.0
        body, rate = arrays.bodies[island.body], 2 * island.spread
        rate *= not body.is_thread
        for second in range(len(islands)):
            theirs = islands[second]
            if first == second or not arrays.meets_soft[island.body, theirs.body]:
                continue
            other, apart = arrays.bodies[theirs.body], -math.inf
            for axis in range(3):
                apart = max(apart, max(island.low[axis] - theirs.high[axis], theirs.low[axis] - island.high[axis]))
            speed = norm(sub(get(island.velocity), get(theirs.velocity))) + island.spread + theirs.spread
            if apart < body.radius + other.radius + body.edge_length + other.edge_length + 2 * step * speed:
                approach = max(approach, speed)
                speed = norm(get(theirs.velocity)) + theirs.spread if body.is_thread else speed
                rate = max(rate, speed) if other.has_faces or island.body == theirs.body else rate
        island.approach = approach
        island.odometer += 1.2 * step * rate


@stage
def speed_near_others(arrays: SoftArrays, body: BodyRow) -> float:
    """Of its fastest node, without those of pieces that are falling far from everything."""
    first, squared = body.nodes[0], 0.0
    while first < body.nodes[1]:
        nodes = arrays.by_component[first : arrays.by_component[first, 1], 0]
        island = arrays.islands[arrays.collision_nodes[nodes[0]].island]
        for node in nodes[: 0 if island.is_remote and not island.approach else len(nodes)]:
            squared = max(squared, dot(row(arrays.velocities, node), row(arrays.velocities, node)))
        first += len(nodes)
    return math.sqrt(squared)
