"""A mechanism's mass matrix, and the forces on its degrees of freedom."""

from __future__ import annotations

from ambf_sim.solvers.kernels.compiling import helper, stage
from ambf_sim.solvers.kernels.tables import Floats, Table
from ambf_sim.solvers.kernels.vectors import (
    NIL,
    Vec3,
    add,
    add_to_row,
    cross,
    dot,
    get,
    mad,
    mul,
    put,
    put_row,
    row,
    sub,
    turn,
    unturn,
)
from ambf_sim.solvers.rigid.kernels.kinematics import angular, linear, own_velocity_at
from ambf_sim.solvers.rigid.kernels.records import NONE, DofRow, Dofs, DriveRow, LinkRow, Links, MechanismRow

_ARMATURE = 1e-10  # of a diagonal entry: joints of three turns lose a degree of freedom where two axes line up


@helper
def _momentum(link: LinkRow, spin: Vec3) -> Vec3:
    x, y, z = unturn(link.axes, spin)
    return turn(link.axes, (x * link.moments[0], y * link.moments[1], z * link.moments[2]))


@helper
def _along(dof: DofRow, force: Vec3, torque: Vec3) -> float:
    return dot(linear(dof.screw), force) + dot(angular(dof.screw), torque)


@helper
def _load(links: Links, link: LinkRow, force: Vec3, torque: Vec3) -> None:
    put_row(link.wrench, 0, force)
    put_row(link.wrench, 1, add(torque, cross(sub(get(link.centre), get(links[link.root].centre)), force)))


@stage
def _gather_wrenches(mechanism: MechanismRow, links: Links) -> None:
    for index in range(mechanism.links[1] - 1, mechanism.links[0], -1):
        link = links[index]
        if link.parent != NONE:
            add_to_row(links[link.parent].wrench, 0, row(link.wrench, 0), 1.0)
            add_to_row(links[link.parent].wrench, 1, row(link.wrench, 1), 1.0)


@stage
def _gather_inertias(mechanism: MechanismRow, links: Links) -> None:
    for index in range(mechanism.links[0], mechanism.links[1]):
        link = links[index]
        lever, axes = sub(get(link.centre), get(links[link.root].centre)), link.axes
        link.tree_mass = link.mass
        put(link.tree_moment, mul(lever, link.mass))
        for i in range(3):
            scaled = axes[i, 0] * link.moments[0], axes[i, 1] * link.moments[1], axes[i, 2] * link.moments[2]
            put_row(link.tree_inertia, i, mad(turn(axes, scaled), lever, -link.mass * lever[i]))
            link.tree_inertia[i, i] += link.mass * dot(lever, lever)
    for index in range(mechanism.links[1] - 1, mechanism.links[0], -1):
        link = links[index]
        if link.parent != NONE:
            above = links[link.parent]
            above.tree_mass += link.tree_mass
            put(above.tree_moment, add(get(above.tree_moment), get(link.tree_moment)))
            for i in range(3):
                add_to_row(above.tree_inertia, i, row(link.tree_inertia, i), 1.0)


@stage
def find_mass_matrix(mechanism: MechanismRow, links: Links, dofs: Dofs, inertias: Floats) -> None:
    """By composite rigid bodies. Entries that no tree joins stay zero."""
    _gather_inertias(mechanism, links)
    first, count = mechanism.dofs[0], mechanism.dofs[1] - mechanism.dofs[0]
    for i in range(count):
        link, slide, spin = links[dofs[first + i].link], linear(dofs[first + i].screw), angular(dofs[first + i].screw)
        force = mad(cross(spin, get(link.tree_moment)), slide, link.tree_mass)
        torque = add(turn(link.tree_inertia, spin), cross(get(link.tree_moment), slide))
        other = first + i
        while other != NONE:
            entry, j = _along(dofs[other], force, torque), other - first
            inertias[mechanism.inertia + i * count + j] = inertias[mechanism.inertia + j * count + i] = entry
            other = dofs[other].parent
        inertias[mechanism.inertia + i * count + i] *= 1 + _ARMATURE


@stage
def find_inertial_efforts(mechanism: MechanismRow, links: Links, dofs: Dofs) -> None:
    """Into `late_inertial`, from the links' twists and biases."""
    for index in range(mechanism.links[0], mechanism.links[1]):
        link = links[index]
        centre, spin, spin_bias = get(link.centre), row(link.twist, 1), row(link.bias, 1)
        acceleration = add(row(link.bias, 0), cross(spin_bias, sub(centre, get(links[link.root].centre))))
        acceleration = add(acceleration, cross(spin, own_velocity_at(links, link, centre)))
        torque = add(_momentum(link, spin_bias), cross(spin, _momentum(link, spin)))
        _load(links, link, mul(acceleration, link.mass), torque)
    _gather_wrenches(mechanism, links)
    for index in range(mechanism.dofs[0], mechanism.dofs[1]):
        wrench = links[dofs[index].link].wrench
        dofs[index].late_inertial = _along(dofs[index], row(wrench, 0), row(wrench, 1))


@stage
def mean_motion(mechanism: MechanismRow, links: Links) -> tuple[Vec3, Vec3, float]:
    """Its centre of mass as seen from its root, that centre's velocity, and its mass."""
    moment, momentum, mass = NIL, NIL, 0.0
    for link in links[mechanism.links[0] : mechanism.links[1]]:
        moment = mad(moment, sub(get(link.centre), get(links[link.root].centre)), link.mass)
        momentum, mass = mad(momentum, own_velocity_at(links, link, get(link.centre)), link.mass), mass + link.mass
    return mul(moment, 1 / mass), mul(momentum, 1 / mass), mass


@stage
def find_applied_efforts(
    mechanism: MechanismRow,
    links: Links,
    dofs: Dofs,
    drives: Table[DriveRow],
    positions: Floats,
    pushes: Floats,
    joint_pushes: Floats,
) -> None:
    for index in range(mechanism.links[0], mechanism.links[1]):
        link = links[index]
        acceleration = mad(get(link.gravity), own_velocity_at(links, link, get(link.centre)), -link.decays[0])
        torque = mad(angular(pushes[index]), _momentum(link, row(link.twist, 1)), -link.decays[1])
        _load(links, link, mad(linear(pushes[index]), acceleration, link.mass), torque)
    _gather_wrenches(mechanism, links)
    for index in range(mechanism.dofs[0], mechanism.dofs[1]):
        dof, drive = dofs[index], drives[index]
        wrench, position = links[dof.link].wrench, positions[dof.link, 0]
        springs = dof.stiffness * (dof.equilibrium - position) + drive.stiffness * (drive.target - position)
        dof.applied = _along(dof, row(wrench, 0), row(wrench, 1)) + springs + drive.effort + joint_pushes[index]
