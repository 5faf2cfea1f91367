"""Projected Gauss-Seidel from the last step's impulses, for a heap that is too large for Newton's method."""

from __future__ import annotations

from ambf_sim.solvers.kernels.compiling import helper, stage
from ambf_sim.solvers.kernels.tables import Floats, Ints
from ambf_sim.solvers.kernels.vectors import NIL, mad
from ambf_sim.solvers.rigid.kernels.cholesky import factorise, substitute
from ambf_sim.solvers.rigid.kernels.groups import Spatial, bounded, friction_limit, plus, times, twist_of
from ambf_sim.solvers.rigid.kernels.island import DIRECTION, MOMENTUM, SCALE, VELOCITY, Island
from ambf_sim.solvers.rigid.kernels.records import GroupRow

_MOST_SWEEPS = 16
_SETTLED = 1e-7  # m/s or rad/s


@stage
def _invert_masses(island: Island, matrix: Floats, starts: Ints, firsts: Ints) -> None:
    """Each inverse goes after its matrix. `starts` then has where each of their rows is, and `firsts` its offset."""
    vectors = island.vectors
    for member in island.members:
        mechanism = island.mechanisms[member]
        count, own = mechanism.dofs[1] - mechanism.dofs[0], island.inertias[mechanism.inertia :]
        for i in range(count):
            starts[i], firsts[i] = i * (i + 1) // 2, 0
            for j in range(i + 1):
                matrix[starts[i] + j] = own[i * count + j]
        factorise(matrix, starts, firsts, count)
        for i in range(count):
            inverse = own[(count + i) * count : (count + i + 1) * count]
            inverse[:] = 0.0
            inverse[i] = 1.0
            substitute(matrix, starts, firsts, count, inverse)
    for member in island.members:
        mechanism = island.mechanisms[member]
        count = mechanism.dofs[1] - mechanism.dofs[0]
        for i in range(mechanism.offset, mechanism.offset + count):
            starts[i], firsts[i] = mechanism.inertia + (count + i - mechanism.offset) * count, mechanism.offset
            vectors[SCALE, i], vectors[VELOCITY, i], vectors[DIRECTION, i] = count, 0.0, 0.0


@helper
def _kick(island: Island, starts: Ints, firsts: Ints, index: int, impulse: float, velocity: Floats) -> None:
    inverse, own = island.inertias[starts[index] :], velocity[firsts[index] :]
    for j in range(int(island.vectors[SCALE, index])):
        own[j] += inverse[j] * impulse


@stage
def _apply(island: Island, starts: Ints, firsts: Ints, group: GroupRow, wrench: Spatial, velocity: Floats) -> None:
    for column in island.columns[group.columns[0] : group.columns[1]]:
        _kick(island, starts, firsts, column.index, times(column.screw, wrench), velocity)


@helper
def _response(group: GroupRow, six: Floats) -> Spatial:
    twist = NIL, NIL
    for i in range(6):
        twist = plus(twist, group.mobility[i], six[i])
    return twist


@stage
def _prepare(island: Island, starts: Ints, firsts: Ints, group: GroupRow) -> None:
    """Its mobility, each block's mass, and the velocities that its impulses so far give."""
    columns, wrench = island.columns[group.columns[0] : group.columns[1]], (NIL, NIL)
    group.mobility[:] = 0.0
    for column in columns:
        twist = NIL, NIL
        for other in columns:
            if firsts[other.index] == firsts[column.index]:
                twist = plus(
                    twist, other.screw, island.inertias[starts[column.index] + other.index - firsts[other.index]]
                )
        for i in range(6):
            for j in range(3):
                group.mobility[i, j] += column.screw[i] * twist[0][j]
                group.mobility[i, j + 3] += column.screw[i] * twist[1][j]
    for block in island.blocks[group.blocks[0] : group.blocks[1]]:
        mobility = max(times(block.rows[0], _response(group, block.rows[0])), 0.0)
        mobility = max(times(block.rows[1], _response(group, block.rows[1])), mobility)
        block.penalty = 1 / (mobility + block.compliance) if block.mass else 0.0
        wrench = plus(plus(wrench, block.rows[0], block.impulses[0]), block.rows[1], block.impulses[1])
    _apply(island, starts, firsts, group, wrench, island.vectors[VELOCITY])


@stage
def sweep(island: Island, matrix: Floats, starts: Ints, firsts: Ints) -> None:
    velocity = island.vectors[VELOCITY]
    _invert_masses(island, matrix, starts, firsts)
    for i in range(island.size):
        _kick(island, starts, firsts, i, island.vectors[MOMENTUM, i], velocity)
    for number in island.order:
        _prepare(island, starts, firsts, island.groups[number])
    for _ in range(_MOST_SWEEPS):
        worst = 0.0
        for number in island.order:
            group, wrench = island.groups[number], (NIL, NIL)
            twist = twist_of(group, island.columns, velocity)
            for block in island.blocks[group.blocks[0] : group.blocks[1]]:
                if block.friction:
                    block.limit = friction_limit(island.blocks, block)
                if not (block.limit or block.impulses[0] or block.impulses[1]):
                    continue
                block.trials[1] = 0.0
                for row in range(block.size):
                    error = block.targets[row] - times(block.rows[row], twist) - block.compliance * block.impulses[row]
                    block.trials[row] = block.impulses[row] + block.penalty * error
                impulses = bounded(block, block.trials[0], block.trials[1])
                for row in range(block.size):
                    change = impulses[row] - block.impulses[row]
                    if change:
                        slide, spin = _response(group, block.rows[row])
                        twist = mad(twist[0], slide, change), mad(twist[1], spin, change)
                        wrench, block.impulses[row] = plus(wrench, block.rows[row], change), impulses[row]
                        worst = max(worst, abs(change) / block.penalty)
            _apply(island, starts, firsts, group, wrench, velocity)
        if worst < _SETTLED:
            return
