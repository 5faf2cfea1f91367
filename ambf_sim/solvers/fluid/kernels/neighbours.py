"""Finding neighbours, in a hashed grid whose rows along x stay together."""

from __future__ import annotations

import math
from typing import Any

from ambf_sim.solvers.fluid.kernels.records import MOST_NEIGHBOURS, Flow
from ambf_sim.solvers.fluid.kernels.simd import WIDTH, append, below, load, pad
from ambf_sim.solvers.fluid.kernels.smoothing import REACH
from ambf_sim.solvers.kernels.compiling import helper, stage
from ambf_sim.solvers.kernels.vectors import V, get, mad, mul, put_row, row, sub

LEAST_SLOTS, SLOTS_EACH = 1024, 4
LIST_ROOM = MOST_NEIGHBOURS + 2 * WIDTH

_FAR = 1e9
_STRIDES = (0.7548776662, 0.5698402910)  # of the table, along y and z: rows then fall evenly, and nine never overlap


@helper
def in_particles(status: Any, point: V) -> V:
    return mul(sub(point, get(status.origin)), status.per_size)


@helper
def middle_of(flow: Flow, source: int) -> V:
    """Neighbours are those of half-way through the round, so the few that are missed are at the kernels' rim."""
    return in_particles(flow.status[0], mad(row(flow.x, source), row(flow.v, source), flow.status[0].span / 2))


@helper
def _strides(mask: int) -> tuple[int, int]:
    return int(mask * _STRIDES[0]), int(mask * _STRIDES[1])


@stage
def sort_by_cell(flow: Flow) -> None:
    status, starts, cells, count = flow.status[0], flow.starts, flow.cells, flow.status[0].count
    mask = LEAST_SLOTS - 1
    while mask < SLOTS_EACH * count:
        mask = 2 * mask + 1
    status.mask, (across, up) = mask, _strides(mask)
    for slot in range(mask + 3):
        starts[slot] = 0
    for source in range(count):
        x, y, z = mul(middle_of(flow, source), 1 / REACH)
        cells[source] = (math.floor(x) + across * math.floor(y) + up * math.floor(z)) & mask
        starts[cells[source] + 2] += 1
    passed = 0
    for slot in range(2, mask + 3):
        passed += starts[slot]
        starts[slot] = passed
    for source in range(count):
        index = starts[cells[source] + 1]
        starts[cells[source] + 1] = index + 1
        flow.order[index], flow.keys[index] = source, cells[source]
    for table in (flow.aheads, flow.places[0], flow.places[1]):
        put_row(table, count, (_FAR, _FAR, _FAR))


@helper
def _list_candidates(flow: Flow, key: int, batches: Any) -> int:
    """Of the 27 cells about one: where each batch of lanes starts, and a mask of those that count."""
    starts, mask, count = flow.starts, flow.status[0].mask, 0
    across, up = _strides(mask)
    for line in range(9):
        slot = (key - 1 + (line % 3 - 1) * across + (line // 3 - 1) * up) & mask
        for wrap in range(1 + (slot + 2 > mask)):
            at, stop = 0 if wrap else starts[slot], starts[slot + 2 - mask if wrap else min(slot + 3, mask + 1)]
            while at < stop and count < len(batches):
                batches[count, 0], batches[count, 1] = at, (1 << min(stop - at, WIDTH)) - 1
                at, count = at + WIDTH, count + 1
    return count


@stage
def find_neighbours(flow: Flow, first: int, last: int, batches: Any) -> None:
    """Each list has the particle itself, and is padded to whole lanes."""
    neighbours, chosen, end, count = flow.neighbours, flow.chosen, first * LIST_ROOM, 0
    xs, ys, zs = flow.columns[0], flow.columns[1], flow.columns[2]
    for index in range(first, last):
        if index == first or flow.keys[index] != flow.keys[index - 1]:
            count = _list_candidates(flow, flow.keys[index], batches)
        drop, x, y, z, full = flow.drops[index], xs[index], ys[index], zs[index], end + MOST_NEIGHBOURS
        drop.first = end
        for batch in range(count):
            at = batches[batch, 0]
            a, b, c = load(xs, at) - x, load(ys, at) - y, load(zs, at) - z
            found = below(a * a + b * b + c * c, REACH**2) & batches[batch, 1]
            end = min(append(neighbours, end, chosen, found, at), full)
        if end == full or count == len(batches):  # its list may be cut short, so it would lose pigment
            for group in range(len(flow.blends)):
                flow.blends[group, index, 3] = 0.0
        pad(neighbours, end, flow.status[0].count)
        drop.neighbours = end - drop.first
        drop.last = end = drop.first + (end - drop.first + WIDTH - 1) // WIDTH * WIDTH
