"""Groups of constraints: their rows, and the columns that join those to the degrees of freedom."""

from __future__ import annotations

import math

from ambf_sim.solvers.kernels.compiling import helper, stage
from ambf_sim.solvers.kernels.tables import Floats
from ambf_sim.solvers.kernels.vectors import NIL, Vec3, add, cross, dot, get, mul, put, row, sub
from ambf_sim.solvers.rigid.kernels.kinematics import angular, glide_at, linear, put_six, spin_of, velocity_at
from ambf_sim.solvers.rigid.kernels.records import (
    COLUMNS_FULL,
    NONE,
    BlockRow,
    Blocks,
    Columns,
    Dofs,
    GroupRow,
    Groups,
    Links,
    StatusRow,
)

Spatial = tuple[Vec3, Vec3]  # a twist or a wrench


@helper
def times(six: Floats, other: Spatial) -> float:
    return dot(linear(six), other[0]) + dot(angular(six), other[1])


@helper
def plus(total: Spatial, six: Floats, scale: float) -> Spatial:
    return add(total[0], mul(linear(six), scale)), add(total[1], mul(angular(six), scale))


@helper
def twist_of(group: GroupRow, columns: Columns, velocities: Floats) -> Spatial:
    twist = NIL, NIL
    for index in range(group.columns[0], group.columns[1]):
        twist = plus(twist, columns[index].screw, velocities[columns[index].index])
    return twist


@stage
def new_group(groups: Groups, status: StatusRow, first: int, second: int, origin: Vec3) -> GroupRow:
    group = groups[status.groups]
    status.groups += 1
    group.first, group.second = first, second
    group.tie = group.gear = group.dof = NONE
    group.contacts[0] = group.contacts[1] = 0
    put(group.origin, origin)
    put(group.torque, NIL)
    put_six(group.glide, NIL, NIL)
    put_six(group.bend, NIL, NIL)
    return group


@helper
def open_group(group: GroupRow, status: StatusRow) -> None:
    group.columns[0] = group.columns[1] = status.columns
    group.blocks[0] = group.blocks[1] = status.blocks


@stage
def add_column(group: GroupRow, columns: Columns, status: StatusRow, dof: int, slide: Vec3, spin: Vec3) -> None:
    if status.columns == len(columns):
        status.full = COLUMNS_FULL
        return
    columns[status.columns].dof = dof
    put_six(columns[status.columns].screw, slide, spin)
    status.columns = group.columns[1] = status.columns + 1


@stage
def join_links(group: GroupRow, links: Links, dofs: Dofs, columns: Columns, status: StatusRow) -> None:
    """The columns of the degrees of freedom between its two links, and its glide."""
    origin, first = get(group.origin), links[group.first]
    slide, spin = glide_at(links, first, origin), row(links[first.root].glide, 1)
    own, other = first.last_dof, NONE
    if group.second != NONE:
        second = links[group.second]
        slide, spin = sub(slide, glide_at(links, second, origin)), sub(spin, row(links[second.root].glide, 1))
        other = second.last_dof
    put_six(group.glide, slide, spin)
    while own != other:
        index, sign = max(own, other), 1.0 if own > other else -1.0
        dof = dofs[index]
        lever, axis = sub(origin, get(links[links[dof.link].root].centre)), mul(angular(dof.screw), sign)
        add_column(group, columns, status, index, add(mul(linear(dof.screw), sign), cross(axis, lever)), axis)
        own, other = (dof.parent, other) if own > other else (own, dof.parent)


@stage
def find_bend(group: GroupRow, links: Links, step: float) -> None:
    """Bodies move in straight lines within a step, so equal velocities alone would let turning ones drift apart."""
    slide, spin = NIL, NIL
    for index, sign in ((group.first, -step / 2), (group.second, step / 2)):
        if index != NONE:
            link, root = links[index], links[links[index].root]
            own = add(row(link.bias, 0), cross(row(root.glide, 0), row(root.glide, 1)))
            own = add(own, cross(row(link.bias, 1), sub(get(group.origin), get(root.centre))))
            own = add(own, cross(spin_of(links, link), velocity_at(links, link, get(group.origin))))
            slide, spin = add(slide, mul(own, sign)), add(spin, mul(row(link.bias, 1), sign))
    put_six(group.bend, slide, spin)


@stage
def add_block(
    group: GroupRow, blocks: Blocks, status: StatusRow, rows: Spatial, aim: float, impulse: float
) -> BlockRow:
    """An equality of one row, for the caller to amend."""
    block = blocks[status.blocks]
    status.blocks = group.blocks[1] = status.blocks + 1
    block.size, block.limit = 1, math.inf
    block.only_pushes = block.follows_bend = False
    block.friction = block.compliance = block.rebound = 0.0
    block.normals[0] = block.normals[1] = 0
    put_six(block.rows[0], rows[0], rows[1])
    put_six(block.rows[1], NIL, NIL)
    block.aims[0], block.aims[1], block.impulses[0], block.impulses[1] = aim, 0.0, impulse, 0.0
    return block


@helper
def add_second_row(block: BlockRow, rows: Spatial, impulse: float) -> None:
    block.size, block.impulses[1] = 2, impulse
    put_six(block.rows[1], rows[0], rows[1])


@helper
def aim_block(group: GroupRow, block: BlockRow) -> None:
    known = plus(plus((NIL, NIL), group.glide, -1.0), group.bend, block.follows_bend)
    for number in range(2):
        block.targets[number] = block.aims[number] + times(block.rows[number], known)


@helper
def friction_limit(blocks: Blocks, block: BlockRow) -> float:
    pressed = 0.0
    for index in range(block.normals[0], block.normals[1]):
        pressed += blocks[index].impulses[0] * blocks[index].only_pushes
    return block.friction * pressed


@helper
def bounded(block: BlockRow, first: float, second: float) -> tuple[float, float]:
    if block.only_pushes:
        return max(first, 0.0), 0.0
    length = math.sqrt(first * first + second * second)
    return (first * block.limit / length, second * block.limit / length) if length > block.limit else (first, second)
