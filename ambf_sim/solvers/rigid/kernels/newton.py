"""An island's velocities, by Newton's method on an augmented Lagrangian.

Each block is a stiff damper about its last impulse, which makes the problem convex in the velocities. Its minimum gives
new impulses, and from those new limits of friction, until nothing changes. The mass matrix and all dampers are solved
at once, so a force passes through a light body as well as through a heavy one. The impulses carry over from step to
step, so what error is left does not add up to creep.
"""

from __future__ import annotations

import math

from ambf_sim.solvers.kernels.compiling import helper, outer_stage, stage
from ambf_sim.solvers.kernels.tables import Floats, Ints
from ambf_sim.solvers.kernels.vectors import NIL, TINY
from ambf_sim.solvers.rigid.kernels.cholesky import factorise, substitute
from ambf_sim.solvers.rigid.kernels.groups import bounded, friction_limit, plus, times, twist_of
from ambf_sim.solvers.rigid.kernels.island import (
    DIAGONAL,
    DIRECTION,
    MOMENTUM,
    PRODUCT,
    SCALE,
    VELOCITY,
    Island,
    multiply,
)
from ambf_sim.solvers.rigid.kernels.records import BlockRow

_PENALTIES = 1e4, 1e9  # times a block's mass: the least and the most
_YIELD = 1e-4  # m/s or rad/s, at which a loaded block's damper alone would bear the load
_COMPLIANCE = 1e-12  # over a block's mass: it bounds the impulses on a body that is crushed
_SETTLED = 5e-6  # m/s or rad/s
_EXACT = 1e-6  # of the impulses on a degree of freedom
_MOST_STEPS = 20
_MOST_TRIALS = 16  # along a direction


@helper
def _stiffness(block: BlockRow) -> float:
    return block.penalty / (1 + block.penalty * block.compliance)


@helper
def _length(pair: Floats) -> float:
    return math.sqrt(pair[0] * pair[0] + pair[1] * pair[1])


@helper
def _was_holding(block: BlockRow) -> bool:
    return block.impulses[0] > 0 if block.only_pushes else _length(block.impulses) < 0.999 * block.limit


@stage
def _find_gradient(island: Island, is_guessing: bool) -> bool:
    """Its opposite goes into `DIRECTION`. Returns whether it is negligible.

    A guess takes every block that was holding to hold on, which mostly finds the answer in one step.
    """
    vectors = island.vectors
    velocity, direction, scale = vectors[VELOCITY], vectors[DIRECTION], vectors[SCALE]
    multiply(island, velocity, vectors[PRODUCT])
    for i in range(island.size):
        vectors[PRODUCT, i] = direction[i] = vectors[MOMENTUM, i] - vectors[PRODUCT, i]
        scale[i] = vectors[DIAGONAL, i] * 1e-3 * (1 + abs(velocity[i]))
    for number in island.order:
        group = island.groups[number]
        twist, wrench = twist_of(group, island.columns, velocity), (NIL, NIL)
        for block in island.blocks[group.blocks[0] : group.blocks[1]]:
            kept = 1 / (1 + block.penalty * block.compliance)
            for row in range(2):
                error = block.targets[row] - times(block.rows[row], twist)
                block.trials[row] = (block.impulses[row] + block.penalty * error) * kept
            first, second = block.trials[0], block.trials[1]
            if not (is_guessing and _was_holding(block)):
                first, second = bounded(block, first, second)
            wrench = plus(plus(wrench, block.rows[0], first), block.rows[1], second)
        for column in island.columns[group.columns[0] : group.columns[1]]:
            impulse = times(column.screw, wrench)
            direction[column.index] += impulse
            scale[column.index] += abs(impulse)
    is_negligible = True
    for i in range(island.size):
        is_negligible &= abs(direction[i]) <= _EXACT * scale[i]
    return is_negligible


@helper
def _curvature(block: BlockRow, is_guessing: bool) -> tuple[float, float, float]:
    """How its impulses change with its trials. For a sliding block it is that of Chan, Golub and Mulet (1999)."""
    length = _length(block.trials)
    if (is_guessing and _was_holding(block)) or (block.trials[0] > 0 if block.only_pushes else length < block.limit):
        return 1.0, 0.0, 1.0
    if block.only_pushes or not block.limit:
        return 0.0, 0.0, 0.0
    x, y, scale = block.trials[0] / length, block.trials[1] / length, block.limit / length
    u, v = block.duals[0], block.duals[1]
    return scale * (1 - u * x), -scale * (u * y + v * x) / 2, scale * (1 - v * y)


@stage
def _find_hessian(island: Island, matrix: Floats, starts: Ints, firsts: Ints, is_guessing: bool) -> None:
    for member in island.members:
        mechanism = island.mechanisms[member]
        count, offset = mechanism.dofs[1] - mechanism.dofs[0], mechanism.offset
        for i in range(count):
            own = starts[offset + i]
            matrix[own + firsts[offset + i] : own + offset] = 0.0
            for j in range(i + 1):
                matrix[own + offset + j] = island.inertias[mechanism.inertia + i * count + j]
    for number in island.order:
        group, is_active = island.groups[number], False
        total, columns = group.mobility, island.columns[group.columns[0] : group.columns[1]]
        size = 1 if group.dof >= 0 or group.gear >= 0 else 6
        total[:size] = 0.0
        for block in island.blocks[group.blocks[0] : group.blocks[1]]:
            a, b, c = _curvature(block, is_guessing)
            if a or c:
                stiffness, rows, is_active = _stiffness(block), block.rows, True
                for i in range(size):
                    first, second = a * rows[0, i] + b * rows[1, i], b * rows[0, i] + c * rows[1, i]
                    for j in range(6):
                        total[i, j] += stiffness * (first * rows[0, j] + second * rows[1, j])
        for column in columns[: len(columns) * is_active]:
            wrench = NIL, NIL
            for i in range(size):
                wrench = plus(wrench, total[i], column.screw[i])
            for other in columns:
                if other.index <= column.index:
                    matrix[starts[column.index] + other.index] += times(other.screw, wrench)


@stage
def _slope(island: Island, part: float) -> tuple[float, float]:
    """The blocks' share of the cost's first and second derivatives, this far along the direction."""
    slope = curvature = 0.0
    for number in island.order:
        group = island.groups[number]
        for block in island.blocks[group.blocks[0] : group.blocks[1]]:
            dx, dy = block.changes[0], block.changes[1]
            x, y = block.trials[0] + part * dx, block.trials[1] + part * dy
            if (x <= 0 if block.only_pushes else block.limit == 0) or not block.penalty:
                continue
            along, square, length = x * dx + y * dy, dx * dx + dy * dy, math.sqrt(x * x + y * y)
            if length > block.limit:
                along, square = along * block.limit / length, (square - (along / length) ** 2) * block.limit / length
            slope, curvature = slope + along / _stiffness(block), curvature + square / _stiffness(block)
    return slope, curvature


@stage
def _search(island: Island) -> float:
    """The part of the direction at which the cost is least."""
    vectors, pull, inertia = island.vectors, 0.0, 0.0
    multiply(island, vectors[DIRECTION], vectors[SCALE])
    for i in range(island.size):
        pull += vectors[DIRECTION, i] * vectors[PRODUCT, i]
        inertia += vectors[DIRECTION, i] * vectors[SCALE, i]
    start, low, high, part = abs(_slope(island, 0.0)[0] - pull), 0.0, math.inf, 1.0
    for _ in range(_MOST_TRIALS):
        slope, curvature = _slope(island, part)
        slope += part * inertia - pull
        if abs(slope) <= 1e-3 * start + 1e-13 * abs(pull):
            return part
        low, high = (part, high) if slope < 0 else (low, part)
        part -= slope / (curvature + inertia + TINY)
        if not low < part < high:
            part = (low + min(high, 4 * low + 4)) / 2
    return part if low == 0 or high == math.inf else high


@stage
def _follow_direction(island: Island) -> None:
    for number in island.order:
        group = island.groups[number]
        twist = twist_of(group, island.columns, island.vectors[DIRECTION])
        for block in island.blocks[group.blocks[0] : group.blocks[1]]:
            dx, dy = -_stiffness(block) * times(block.rows[0], twist), -_stiffness(block) * times(block.rows[1], twist)
            block.changes[0], block.changes[1] = dx, dy
            if 0 < block.limit < math.inf:
                x, y, length = block.trials[0] + dx, block.trials[1] + dy, max(_length(block.trials), block.limit)
                if length > block.limit:
                    outward = (block.trials[0] * dx + block.trials[1] * dy) / length
                    x, y = x - block.duals[0] * outward, y - block.duals[1] * outward
                length = max(length, math.sqrt(x * x + y * y))
                block.duals[0], block.duals[1] = x / length, y / length


@helper
def _tune(block: BlockRow) -> None:
    load = max(_length(block.impulses), block.limit if block.friction else 0.0)
    block.penalty = min(max(load / _YIELD, _PENALTIES[0] * block.mass), _PENALTIES[1] * block.mass)


@stage
def prepare_blocks(island: Island) -> None:
    for number in island.order:
        group = island.groups[number]
        for block in island.blocks[group.blocks[0] : group.blocks[1]]:
            if block.friction:
                block.limit = friction_limit(island.blocks, block)
            first, second = bounded(block, block.impulses[0], block.impulses[1]) if block.mass else (0.0, 0.0)
            block.impulses[0], block.impulses[1] = first, second
            block.duals[0], block.duals[1] = first / (block.limit + TINY), second / (block.limit + TINY)
            block.compliance = max(block.compliance, _COMPLIANCE / block.mass) if block.mass else 0.0
            _tune(block)


@stage
def _update_impulses(island: Island, trust: float) -> bool:
    """Returns whether they have settled. `trust` is how much of a change in a limit of friction is followed."""
    is_settled = True
    for number in island.order:
        group = island.groups[number]
        for block in island.blocks[group.blocks[0] : group.blocks[1]]:
            first, second = bounded(block, block.trials[0], block.trials[1])
            change = abs(first - block.impulses[0]) + abs(second - block.impulses[1])
            is_settled &= change <= _SETTLED * block.penalty
            block.impulses[0], block.impulses[1] = first, second
            if block.friction:
                limit, wanted = friction_limit(island.blocks, block), _length(block.trials)
                change = abs(min(wanted, limit) - min(wanted, block.limit))
                is_settled &= change <= 3e-3 * limit + _SETTLED * block.mass / 10
                block.limit += trust * (limit - block.limit)
            _tune(block)
    return is_settled


@outer_stage
def improve(island: Island, matrix: Floats, starts: Ints, firsts: Ints, number: int) -> bool:
    """One round. Returns whether the island has settled."""
    velocity, direction = island.vectors[VELOCITY], island.vectors[DIRECTION]
    is_lost = False
    for attempt in range(_MOST_STEPS + 1):
        is_guessing = number == 0 and attempt == 0
        if _find_gradient(island, is_guessing) or is_lost:
            if is_guessing:
                continue
            break
        if attempt == _MOST_STEPS:
            return False
        _find_hessian(island, matrix, starts, firsts, is_guessing)
        factorise(matrix, starts, firsts, island.size)
        substitute(matrix, starts, firsts, island.size, direction)
        _follow_direction(island)
        part, change = 1.0 if is_guessing else _search(island), 0.0
        for i in range(island.size):
            velocity[i] += part * direction[i]
            change = max(change, abs(direction[i]) / (1 + abs(velocity[i])))
        is_lost = change < 1e-13 and not is_guessing  # in rounding
    return _update_impulses(island, 1.0 if number < 6 else 0.5)
