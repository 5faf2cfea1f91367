"""An island's velocities over a sub-step, and after any bounce at its end."""

from __future__ import annotations

import math

from ambf_sim.solvers.kernels.compiling import helper, outer_stage, stage
from ambf_sim.solvers.kernels.vectors import TINY, norm, row
from ambf_sim.solvers.rigid.kernels.dynamics import find_inertial_efforts
from ambf_sim.solvers.rigid.kernels.groups import aim_block, find_bend, times, twist_of
from ambf_sim.solvers.rigid.kernels.island import (
    DIAGONAL,
    DIRECTION,
    FINAL,
    FIRSTS,
    FREE_VELOCITY,
    MOMENTUM,
    MOVING,
    PRODUCT,
    STARTS,
    STOPPED,
    VELOCITY,
    Island,
    find_profile,
    multiply,
    weigh_blocks,
)
from ambf_sim.solvers.rigid.kernels.kinematics import move_links
from ambf_sim.solvers.rigid.kernels.newton import improve, prepare_blocks
from ambf_sim.solvers.rigid.kernels.records import MATRIX_FULL, NONE, Bodies, Workspace
from ambf_sim.solvers.rigid.kernels.sweeps import sweep

_MOST_WORK = 200_000  # multiplications in one factorisation
_FASTEST = 1e5  # m/s or rad/s: only a blow-up gets there, and it must stay finite to be reported
_TURN_AT_IMPACT = 0.01  # rad in a sub-step that ends in a bounce, which is worked out for the poses at its start
_MOST_ROUNDS = 16
_ENOUGH = 3e-7  # of a velocity, that the inertial terms may still change it by


@helper
def _finite(velocity: float) -> float:
    return min(max(velocity, -_FASTEST), _FASTEST)


@stage
def _set_out(island: Island, bodies: Bodies, step: float) -> None:
    """The momenta that the sub-step would end with, and the dampers as part of the mass matrix."""
    vectors = island.vectors
    for member in island.members:
        mechanism = island.mechanisms[member]
        for index in range(mechanism.dofs[0], mechanism.dofs[1]):
            vectors[VELOCITY, mechanism.offset + index - mechanism.dofs[0]] = bodies.dofs[index].velocity
    multiply(island, vectors[VELOCITY], vectors[MOMENTUM])
    for member in island.members:
        mechanism = island.mechanisms[member]
        count = mechanism.dofs[1] - mechanism.dofs[0]
        for i in range(count):
            dof, entry = bodies.dofs[mechanism.dofs[0] + i], mechanism.inertia + i * count + i
            dof.inertial, dof.late_inertial = dof.late_inertial, dof.late_inertial + dof.trend
            vectors[MOMENTUM, mechanism.offset + i] += step * (dof.applied - dof.inertial - dof.trend / 2)
            island.inertias[entry] += step * (dof.damping + bodies.drives[mechanism.dofs[0] + i].damping)
            vectors[DIAGONAL, mechanism.offset + i] = max(island.inertias[entry], 1e-30)


@stage
def _aim_blocks(island: Island, bodies: Bodies, step: float) -> None:
    for number in island.order:
        group = island.groups[number]
        if group.dof == NONE and group.gear == NONE:
            find_bend(group, bodies.links, step)
        for block in island.blocks[group.blocks[0] : group.blocks[1]]:
            aim_block(group, block)


@stage
def _follow_turning(island: Island, bodies: Bodies, step: float) -> bool:
    """Takes the inertial terms as the mean of those at both ends, which keeps energy and momentum.

    Returns whether that has changed anything.
    """
    vectors, links, dofs, has_changed = island.vectors, bodies.links, bodies.dofs, False
    for member in island.members:
        mechanism = island.mechanisms[member]
        first = mechanism.offset - mechanism.dofs[0]
        for index in range(mechanism.dofs[0], mechanism.dofs[1]):
            dofs[index].velocity = _finite(vectors[VELOCITY, first + index])
            vectors[PRODUCT, first + index] = dofs[index].late_inertial
        move_links(mechanism, links, dofs)
        find_inertial_efforts(mechanism, links, dofs)
        for index in range(mechanism.dofs[0], mechanism.dofs[1]):
            change = (vectors[PRODUCT, first + index] - dofs[index].late_inertial) * step / 2
            vectors[MOMENTUM, first + index] += change
            has_changed |= abs(change) > _ENOUGH * vectors[DIAGONAL, first + index] * (1 + abs(dofs[index].velocity))
    return has_changed


@stage
def _settle(island: Island, bodies: Bodies, work: Workspace, step: float, is_large: bool, is_bouncing: bool) -> None:
    starts, firsts = work.indices[STARTS], work.indices[FIRSTS]
    _aim_blocks(island, bodies, step)
    prepare_blocks(island)
    if is_large:
        sweep(island, work.matrix, starts, firsts)
        if not is_bouncing:
            _follow_turning(island, bodies, step)  # for the next step's trend
        return
    for number in range(_MOST_ROUNDS):
        is_settled = improve(island, work.matrix, starts, firsts, number)
        if not is_bouncing and number < _MOST_ROUNDS // 2 and _follow_turning(island, bodies, step):
            _aim_blocks(island, bodies, step)
        elif is_settled:
            return


@stage
def _aim_impacts(island: Island, is_rebounding: bool) -> bool:
    """Has the contacts that were hit stop dead, or rebound. Returns whether any of them bounces."""
    bounces = False
    for number in island.order:
        group = island.groups[number]
        for block in island.blocks[group.blocks[0] : group.blocks[1]]:
            if not is_rebounding and not block.impulses[0]:
                block.rebound = 0.0
            if block.rebound:
                block.aims[0], bounces = block.rebound * is_rebounding, True
    return bounces


@stage
def _energy_between(island: Island, first: int, second: int) -> float:
    vectors, total = island.vectors, 0.0
    for i in range(island.size):
        vectors[DIRECTION, i] = vectors[first, i] - vectors[second, i]
    multiply(island, vectors[DIRECTION], vectors[PRODUCT])
    for i in range(island.size):
        total += vectors[DIRECTION, i] * vectors[PRODUCT, i]
    return total


@stage
def _most_restitution(island: Island) -> float:
    most = 0.0
    for number in island.order:
        group = island.groups[number]
        twist = twist_of(group, island.columns, island.vectors[FREE_VELOCITY])
        for block in island.blocks[group.blocks[0] : group.blocks[1]]:
            if block.rebound:
                speed = block.targets[0] - block.aims[0] - times(block.rows[0], twist)
                most = max(most, block.rebound / max(speed, TINY))
    return most


@stage
def _fastest_spin(island: Island, bodies: Bodies) -> float:
    fastest = TINY
    for member in island.members:
        for link in bodies.links[island.mechanisms[member].links[0] : island.mechanisms[member].links[1]]:
            fastest = max(fastest, 0.0 if link.is_round else norm(row(link.twist, 1)))
    return fastest


@helper
def _copy(island: Island, source: int, target: int) -> None:
    for i in range(island.size):
        island.vectors[target, i] = island.vectors[source, i]


@helper
def _hand_out(island: Island, target: int) -> None:
    for member in island.members:
        mechanism = island.mechanisms[member]
        for index in range(mechanism.dofs[0], mechanism.dofs[1]):
            island.vectors[target, index] = _finite(
                island.vectors[VELOCITY, mechanism.offset + index - mechanism.dofs[0]]
            )


@outer_stage
def find_velocities(island: Island, bodies: Bodies, work: Workspace, step: float) -> None:
    """Into `MOVING` and `FINAL`."""
    entries, cost = find_profile(island, work.indices[STARTS], work.indices[FIRSTS])
    vectors, is_large = island.vectors, cost > _MOST_WORK
    if entries > len(work.matrix) and not is_large:
        work.status[0].full = MATRIX_FULL
        return
    _set_out(island, bodies, step)
    _copy(island, VELOCITY, FREE_VELOCITY)
    weigh_blocks(island)
    for phase in range(3):  # to move, to stop what was hit, and to rebound
        _settle(island, bodies, work, step, is_large, phase > 0)
        if phase == 0:
            _hand_out(island, MOVING)
        if phase == 1:
            status = work.status[0]
            status.until_impact = min(status.until_impact, _TURN_AT_IMPACT / (_fastest_spin(island, bodies) * step))
            _copy(island, VELOCITY, STOPPED)
        if phase < 2 and not _aim_impacts(island, phase == 1):
            break
    else:
        # With friction, or at several points, Newton's law of impact can give back more than the stop took.
        lost, gained = _energy_between(island, FREE_VELOCITY, STOPPED), _energy_between(island, VELOCITY, STOPPED)
        part = min(_most_restitution(island) * math.sqrt(lost / (gained + TINY)), 1.0)
        for i in range(island.size):
            vectors[VELOCITY, i] = vectors[STOPPED, i] + part * (vectors[VELOCITY, i] - vectors[STOPPED, i])
    _hand_out(island, FINAL)
