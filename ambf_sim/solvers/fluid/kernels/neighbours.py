"""Finding neighbours, in a hashed grid whose rows along x stay together."""

from __future__ import annotations

import math

from ambf_sim.solvers.fluid.kernels.records import MOST_NEIGHBOURS, FluidArrays, FluidStatus
from ambf_sim.solvers.fluid.kernels.simd import WIDTH, append, below, load, pad
from ambf_sim.solvers.fluid.kernels.smoothing import REACH
from ambf_sim.solvers.kernels.compiling import helper, stage
from ambf_sim.solvers.kernels.tables import Ints
from ambf_sim.solvers.kernels.vectors import Vec3, get, mad, mul, put_row, row, sub

LEAST_SLOTS, SLOTS_EACH = 1024, 4
LIST_ROOM = MOST_NEIGHBOURS + 2 * WIDTH

_FAR = 1e9
_STRIDES = (0.7548776662, 0.5698402910)  # of the table, along y and z: rows then fall evenly, and nine never overlap


@helper
def in_particles(status: FluidStatus, point: Vec3) -> Vec3:
    return mul(sub(point, get(status.origin)), status.per_size)


@helper
def middle_of(arrays: FluidArrays, source: int) -> Vec3:
    """Neighbours are those of half-way through the round, so the few that are missed are at the kernels' rim."""
    middle = mad(row(arrays.positions, source), row(arrays.velocities, source), arrays.status[0].span / 2)
    return in_particles(arrays.status[0], middle)


@helper
def _strides(mask: int) -> tuple[int, int]:
    return int(mask * _STRIDES[0]), int(mask * _STRIDES[1])


@stage
def sort_by_cell(arrays: FluidArrays) -> None:
    status, starts, cells, count = arrays.status[0], arrays.cell_starts, arrays.cells, arrays.status[0].count
    mask = LEAST_SLOTS - 1
    while mask < SLOTS_EACH * count:
        mask = 2 * mask + 1
    status.mask, (across, up) = mask, _strides(mask)
    for slot in range(mask + 3):
        starts[slot] = 0
    for source in range(count):
        x, y, z = mul(middle_of(arrays, source), 1 / REACH)
        cells[source] = (math.floor(x) + across * math.floor(y) + up * math.floor(z)) & mask
        starts[cells[source] + 2] += 1
    passed = 0
    for slot in range(2, mask + 3):
        passed += starts[slot]
        starts[slot] = passed
    for source in range(count):
        index = starts[cells[source] + 1]
        starts[cells[source] + 1] = index + 1
        arrays.order[index], arrays.sorted_cells[index] = source, cells[source]
    for table in (arrays.lookaheads, arrays.pressure_tables[0], arrays.pressure_tables[1]):
        put_row(table, count, (_FAR, _FAR, _FAR))


@helper
def _list_candidates(arrays: FluidArrays, key: int, batches: Ints) -> int:
    """Of the 27 cells about one: where each batch of lanes starts, and a mask of those that count."""
    starts, mask, count = arrays.cell_starts, arrays.status[0].mask, 0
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
def find_neighbours(arrays: FluidArrays, first: int, last: int, batches: Ints) -> None:
    """Each list has the particle itself, and is padded to whole lanes."""
    neighbours, lane_orders, end, count = arrays.neighbours, arrays.lane_orders, first * LIST_ROOM, 0
    xs, ys, zs = arrays.midpoints[0], arrays.midpoints[1], arrays.midpoints[2]
    for index in range(first, last):
        if index == first or arrays.sorted_cells[index] != arrays.sorted_cells[index - 1]:
            count = _list_candidates(arrays, arrays.sorted_cells[index], batches)
        particle, x, y, z, full = arrays.particles[index], xs[index], ys[index], zs[index], end + MOST_NEIGHBOURS
        particle.first = end
        for batch in range(count):
            at = batches[batch, 0]
            a, b, c = load(xs, at) - x, load(ys, at) - y, load(zs, at) - z
            found = below(a * a + b * b + c * c, REACH**2) & batches[batch, 1]
            end = min(append(neighbours, end, lane_orders, found, at), full)
        if end == full or count == len(batches):  # its list may be cut short, so it would lose pigment
            for group in range(len(arrays.blends)):
                arrays.blends[group, index, 3] = 0.0
        pad(neighbours, end, arrays.status[0].count)
        particle.neighbours = end - particle.first
        particle.last = end = particle.first + (end - particle.first + WIDTH - 1) // WIDTH * WIDTH
