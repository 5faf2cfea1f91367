"""Mechanisms that touch or are tied to each other, as one system of equations."""

from __future__ import annotations

import math
from typing import NamedTuple

from ambf_sim.solvers.kernels.compiling import helper, stage
from ambf_sim.solvers.kernels.tables import Floats, Ints
from ambf_sim.solvers.rigid.kernels.groups import times
from ambf_sim.solvers.rigid.kernels.kinematics import angular, linear
from ambf_sim.solvers.rigid.kernels.records import (
    IN_KERNEL,
    NONE,
    STATIC,
    Blocks,
    Columns,
    Dofs,
    GroupRow,
    Groups,
    Links,
    Mechanisms,
    Workspace,
)

# The rows of the workspace's vectors, and of its indices. `MOVING` and `FINAL` are for all degrees of freedom.
VELOCITY, MOMENTUM, DIRECTION, PRODUCT, SCALE, DIAGONAL, FREE_VELOCITY, STOPPED, MOVING, FINAL, VECTORS = range(11)
MEMBERS, GROUPS, STARTS, FIRSTS, LISTS = range(5)


class Island(NamedTuple):
    """`members` are rows of `mechanisms`, and `order` of `groups`. It has `size` degrees of freedom."""

    size: int
    members: Ints
    order: Ints
    mechanisms: Mechanisms
    groups: Groups
    columns: Columns
    blocks: Blocks
    inertias: Floats
    vectors: Floats


@helper
def _mechanism_at(links: Links, group: GroupRow, side: int) -> int:
    link = group.second if side else group.first
    return NONE if link == NONE or links[link].motion == STATIC else links[link].mechanism


@stage
def connect(mechanisms: Mechanisms, links: Links, groups: Groups) -> None:
    for mechanism in mechanisms:
        if mechanism.place == IN_KERNEL:
            mechanism.first_edge, mechanism.island, mechanism.is_supported = NONE, NONE, False
    for edge in range(2 * len(groups) - 1, -1, -1):
        group = groups[edge // 2]
        index = _mechanism_at(links, group, edge & 1)
        if index != NONE and mechanisms[index].place == IN_KERNEL:
            group.next_edges[edge & 1], mechanisms[index].first_edge = mechanisms[index].first_edge, edge
            is_own = group.second != NONE and links[group.first].root == links[group.second].root
            mechanisms[index].is_supported |= group.dof == NONE and group.gear == NONE and not is_own


@stage
def gather(seed: int, mechanisms: Mechanisms, links: Links, dofs: Dofs, work: Workspace) -> Island:
    """Breadth first, and numbered in reverse, which keeps the matrix narrow."""
    members, order, groups = work.indices[MEMBERS], work.indices[GROUPS], work.groups
    members[0], mechanisms[seed].island, found, visited, listed, size = seed, seed, 1, 0, 0, 0
    while visited < found:
        edge, visited = mechanisms[members[visited]].first_edge, visited + 1
        while edge != NONE:
            group = groups[edge // 2]
            other = _mechanism_at(links, group, 1 - (edge & 1))
            if other != NONE and mechanisms[other].place == IN_KERNEL and mechanisms[other].island == NONE:
                members[found], mechanisms[other].island, found = other, seed, found + 1
            if edge & 1 == 0 or other == NONE:
                order[listed], listed = edge // 2, listed + 1
            edge = group.next_edges[edge & 1]
    for number in range(found - 1, -1, -1):
        mechanism = mechanisms[members[number]]
        mechanism.offset, size = size, size + mechanism.dofs[1] - mechanism.dofs[0]
    for number in order[:listed]:
        for column in work.columns[groups[number].columns[0] : groups[number].columns[1]]:
            mechanism = mechanisms[links[dofs[column.dof].link].mechanism]
            column.index = mechanism.offset + column.dof - mechanism.dofs[0]
    tables = groups, work.columns, work.blocks, work.inertias, work.vectors
    return Island(size, members[:found], order[:listed], mechanisms, *tables)


@stage
def multiply(island: Island, vector: Floats, product: Floats) -> None:
    """By the mass matrix."""
    for member in island.members:
        mechanism = island.mechanisms[member]
        count, offset = mechanism.dofs[1] - mechanism.dofs[0], mechanism.offset
        own = vector[offset : offset + count]
        for i in range(count):
            total, entries = 0.0, island.inertias[mechanism.inertia + i * count :]
            for j in range(count):
                total += entries[j] * own[j]
            product[offset + i] = total


@stage
def weigh_blocks(island: Island) -> None:
    """A tie goes by the heaviest thing that it moves, so that a light body can be held against a strong motor."""
    diagonal = island.vectors[DIAGONAL]
    for number in island.order:
        group = island.groups[number]
        for block in island.blocks[group.blocks[0] : group.blocks[1]]:
            mobility, least = 0.0, math.inf
            for column in island.columns[group.columns[0] : group.columns[1]]:
                screw = linear(column.screw), angular(column.screw)
                along = times(block.rows[0], screw) ** 2 + times(block.rows[1], screw) ** 2
                mobility += along / diagonal[column.index]
                if along > 1e-3 * times(column.screw, screw):
                    least = min(least, along / diagonal[column.index])
            block.mass = 1 / mobility if mobility > 1e-12 else 0.0
            if group.tie != NONE and block.mass:
                block.mass = max(block.mass, 1e-3 / least)


@stage
def find_profile(island: Island, starts: Ints, firsts: Ints) -> tuple[int, int]:
    """Returns how many entries the Hessian has, and what joining the mechanisms adds to the work of factorising it."""
    work = 0
    for member in island.members:
        mechanism = island.mechanisms[member]
        for i in range(mechanism.dofs[1] - mechanism.dofs[0]):
            firsts[mechanism.offset + i], work = mechanism.offset, work - i * i
    for number in island.order:
        columns, first = (
            island.columns[island.groups[number].columns[0] : island.groups[number].columns[1]],
            island.size,
        )
        for column in columns:
            first = min(first, column.index)
        for column in columns:
            firsts[column.index] = min(firsts[column.index], first)
    entries = 0
    for i in range(island.size):
        starts[i] = entries - firsts[i]
        entries, work = entries + i + 1 - firsts[i], work + (i - firsts[i]) ** 2
    return entries, work // 2
