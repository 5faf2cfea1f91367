"""Steps of the mechanisms that are in the kernel.

A step is taken in sub-steps, within which no link turns far. A sub-step is tried again if its velocities turn out to
carry a link past where contacts were looked for.
"""

from __future__ import annotations

import math

from ambf_sim.solvers.kernels.compiling import helper, kernel, outer_stage, stage
from ambf_sim.solvers.kernels.tables import Floats
from ambf_sim.solvers.kernels.vectors import NIL, add, dot, get, mad, mul, norm, put, put_row, sub
from ambf_sim.solvers.rigid.kernels.collision.detection import bound_links, detect
from ambf_sim.solvers.rigid.kernels.collision.pairs import SLOP
from ambf_sim.solvers.rigid.kernels.constraints import build_constraints, keep_forces
from ambf_sim.solvers.rigid.kernels.dynamics import (
    find_applied_efforts,
    find_inertial_efforts,
    find_mass_matrix,
    mean_motion,
)
from ambf_sim.solvers.rigid.kernels.island import FINAL, MOVING, connect, gather
from ambf_sim.solvers.rigid.kernels.kinematics import (
    integrate,
    move_links,
    place_links,
    publish,
    read_velocities,
    spin_of,
    velocity_at,
)
from ambf_sim.solvers.rigid.kernels.records import (
    ASLEEP,
    CONTACTS_FULL,
    FREE,
    IN_KERNEL,
    NONE,
    STATIC,
    Bodies,
    Colliders,
    Dofs,
    LinkRow,
    Links,
    MechanismRow,
    Mechanisms,
    Workspace,
)
from ambf_sim.solvers.rigid.kernels.velocities import find_velocities

_LARGEST_TURN = 0.1  # rad in a sub-step
_MOST_SUBSTEPS = 64
_LONGEST_STRIDE = 0.5  # m: what goes farther has blown up, and must not be tried against a whole terrain
_LARGEST_JOLT = 1.0  # m/s more, in a heap, where some link would otherwise have every sub-step tried again
_MOST_TRIES = 6
_SUDDEN = 0.03  # m/s that a link is expected to gain in a step, at most


@helper
def _is_moving(mechanism: MechanismRow) -> bool:
    return mechanism.place == IN_KERNEL or mechanism.is_gliding != 0 or mechanism.is_stale != 0


@helper
def _spin(links: Links, link: LinkRow) -> float:
    return 0.0 if link.is_round else norm(spin_of(links, link))


@helper
def _stride(links: Links, link: LinkRow, step: float) -> float:
    """The farthest that a point of it moves."""
    slide = min(norm(velocity_at(links, link, get(link.centre))) * step, _LONGEST_STRIDE)
    return slide + min(_spin(links, link) * step, 2.0) * link.radius


@stage
def _longest_step(mechanisms: Mechanisms, links: Links) -> float:
    fastest = 1e-9
    for mechanism in mechanisms:
        if mechanism.place == IN_KERNEL:
            for link in links[mechanism.links[0] : mechanism.links[1]]:
                fastest = max(fastest, _spin(links, link))
    return _LARGEST_TURN / fastest


@stage
def _take_velocities(mechanism: MechanismRow, links: Links, dofs: Dofs, velocities: Floats) -> None:
    for index in range(mechanism.dofs[0], mechanism.dofs[1]):
        dofs[index].velocity = velocities[index]
    move_links(mechanism, links, dofs)


@stage
def _wake(mechanisms: Mechanisms, dofs: Dofs, island: int) -> None:
    for mechanism in mechanisms:
        if mechanism.place == ASLEEP and mechanism.island == island:
            mechanism.place = IN_KERNEL
            for dof in dofs[mechanism.dofs[0] : mechanism.dofs[1]]:
                dof.exerted = 0.0


@stage
def _look_ahead(bodies: Bodies, work: Workspace, step: float) -> None:
    """From the velocities at the start. A reach only grows between the tries of one sub-step."""
    links = bodies.links
    for mechanism in bodies.mechanisms:
        if _is_moving(mechanism):
            read_velocities(mechanism, links, bodies.dofs, bodies.velocities)
            move_links(mechanism, links, bodies.dofs)
            for link in links[mechanism.links[0] : mechanism.links[1]]:
                sudden = 2 * SLOP + (_SUDDEN + work.status[0].jolt) * step if link.motion != STATIC else 0.0
                link.reach = max(link.reach, 1.2 * _stride(links, link, step) + sudden)
            for dof in bodies.dofs[mechanism.dofs[0] : mechanism.dofs[1]]:
                dof.reach = max(dof.reach, (2 * abs(dof.velocity) + _SUDDEN) * step)
            bound_links(mechanism, links, work.bounds)


@outer_stage
def _solve(bodies: Bodies, colliders: Colliders, work: Workspace, step: float) -> None:
    mechanisms, links, dofs, status = bodies.mechanisms, bodies.links, bodies.dofs, work.status[0]
    while True:
        _look_ahead(bodies, work, step)
        touched = detect(mechanisms, links, step, colliders, work)
        if touched == NONE:
            break
        _wake(mechanisms, dofs, mechanisms[touched].island)
    if not status.full:
        build_constraints(bodies, work, step)
    if status.full:
        return
    for mechanism in mechanisms:
        if mechanism.place == IN_KERNEL:
            find_mass_matrix(mechanism, links, dofs, work.inertias)
            find_inertial_efforts(mechanism, links, dofs)
            find_applied_efforts(
                mechanism, links, dofs, bodies.drives, bodies.positions, bodies.pushes, bodies.joint_pushes
            )
    connect(mechanisms, links, work.groups[: status.groups])
    for index, mechanism in enumerate(mechanisms):
        if mechanism.place == IN_KERNEL and mechanism.island == NONE:
            find_velocities(gather(index, mechanisms, links, dofs, work), bodies, work, step)


@stage
def _stays_in_reach(bodies: Bodies, work: Workspace, step: float) -> bool:
    """At the velocities that were found. The reaches grow to suit them."""
    links, stays = bodies.links, True
    for mechanism in bodies.mechanisms:
        if mechanism.place == IN_KERNEL:
            _take_velocities(mechanism, links, bodies.dofs, work.vectors[MOVING])
            for link in links[mechanism.links[0] : mechanism.links[1]]:
                if link.piece_count and _stride(links, link, step) > link.reach + 1e-12:
                    link.reach, stays = 1.5 * _stride(links, link, step), False
            for dof in bodies.dofs[mechanism.dofs[0] : mechanism.dofs[1]]:
                after = bodies.positions[dof.link, 0] + dof.velocity * step
                if abs(dof.velocity) * step > dof.reach and not dof.low <= after <= dof.high:
                    dof.reach, stays = math.inf, False
    return stays


@stage
def _keep_contacts(links: Links, work: Workspace, step: float, is_last: bool) -> None:
    status = work.status[0]
    for group in work.cached_groups[: status.cached_groups]:
        links[group.first].first_cached = NONE
    status.cached_groups = 0
    for group in work.groups[: status.groups]:
        if group.contacts[1] > group.contacts[0]:
            kept = work.cached_groups[status.cached_groups]
            kept.first, kept.second, kept.next_cached = group.first, group.second, links[group.first].first_cached
            kept.contacts[0], kept.contacts[1] = group.contacts[0], group.contacts[1]
            put(kept.torque, get(group.torque))
            links[group.first].first_cached, status.cached_groups = status.cached_groups, status.cached_groups + 1
    for index, contact in enumerate(work.contacts[: status.contacts]):
        work.cached_contacts[index] = contact
        if is_last or dot(get(contact.force), get(contact.force)) > 0:
            work.felt[status.felt] = contact
            put(work.felt[status.felt].force, mul(get(contact.force), step / status.timestep))
            status.felt += 1


@stage
def _refresh(mechanism: MechanismRow, links: Links, dofs: Dofs, positions: Floats, velocities: Floats) -> None:
    place_links(mechanism, links, dofs, positions)
    read_velocities(mechanism, links, dofs, velocities)
    move_links(mechanism, links, dofs)


@helper
def _floats(mechanism: MechanismRow, links: Links) -> bool:
    first, last = mechanism.links[0], mechanism.links[1] - 1
    is_one_tree = last > first and links[first].motion == FREE and links[last].root == first
    return is_one_tree and mechanism.place == IN_KERNEL and not mechanism.is_supported


@stage
def _move(mechanism: MechanismRow, bodies: Bodies, vectors: Floats, step: float, share: float) -> None:
    """The centre of mass of a mechanism that floats is put just where the forces on the whole take it."""
    links, dofs, positions, velocities = bodies.links, bodies.dofs, bodies.positions, bodies.velocities
    root, first, last = mechanism.links[0], mechanism.dofs[0], mechanism.dofs[1] * (mechanism.place == IN_KERNEL)
    centre, velocity = NIL, NIL
    if _floats(mechanism, links):
        read_velocities(mechanism, links, dofs, velocities)
        move_links(mechanism, links, dofs)
        centre, velocity, mass = mean_motion(mechanism, links)
        velocity = mad(velocity, (dofs[first].applied, dofs[first + 1].applied, dofs[first + 2].applied), step / mass)
        centre = mad(add(centre, get(positions[root])), velocity, step)
    for index in range(first, last):
        dof, drive = dofs[index], bodies.drives[index]
        servo = drive.stiffness * (drive.target - positions[dof.link, 0]) - drive.damping * vectors[MOVING, index]
        dof.exerted += share * (drive.effort + servo)
        dof.trend, dof.reach = dof.late_inertial - dof.inertial, 0.0
        velocities[dof.link, index - links[dof.link].dof] = vectors[MOVING, index]
    for index in range(root, mechanism.links[1]):
        if mechanism.place == IN_KERNEL or links[index].motion == STATIC:
            integrate(links[index], positions[index], velocities[index], step)
        links[index].reach = 0.0
    for index in range(first, last):
        velocities[dofs[index].link, index - links[dofs[index].link].dof] = vectors[FINAL, index]
    _refresh(mechanism, links, dofs, positions, velocities)
    if _floats(mechanism, links):
        offset, found, _ = mean_motion(mechanism, links)
        put(positions[root], sub(centre, offset))
        put(velocities[root], add(get(velocities[root]), sub(velocity, found)))
        _refresh(mechanism, links, dofs, positions, velocities)
    mechanism.is_stale = False


@outer_stage
def _substep(bodies: Bodies, colliders: Colliders, work: Workspace) -> None:
    status, mechanisms, links = work.status[0], bodies.mechanisms, bodies.links
    shortest, longest = status.timestep / _MOST_SUBSTEPS, _longest_step(mechanisms, links)
    step = status.left / max(math.ceil(status.left / max(longest, shortest) - 1e-9), 1)
    for attempt in range(_MOST_TRIES):
        _solve(bodies, colliders, work, step)
        if status.felt + status.contacts > len(work.felt):
            status.full = CONTACTS_FULL
        if status.full:
            return
        stays, longest = _stays_in_reach(bodies, work, step), _longest_step(mechanisms, links)
        shorter = max(min(step if step < 2 * longest else longest, step * status.until_impact), shortest)
        if attempt == _MOST_TRIES - 1 or (stays and shorter >= 0.99 * step):
            break
        status.jolt = status.jolt if stays else min(2 * status.jolt + _SUDDEN, _LARGEST_JOLT)
        step = min(step, 0.98 * shorter) if shorter < 0.99 * step else step
    status.left = status.left - step if status.left - step > 1e-6 * status.timestep else 0.0
    keep_forces(bodies, work, step)
    _keep_contacts(links, work, step, status.left == 0)
    for mechanism in mechanisms:
        if _is_moving(mechanism):
            _move(mechanism, bodies, work.vectors, step, step / status.timestep)


@stage
def _begin_step(bodies: Bodies, work: Workspace) -> None:
    status, links, dofs = work.status[0], bodies.links, bodies.dofs
    status.left, status.felt, status.jolt = status.timestep, 0, 0.95 * status.jolt
    for mechanism in bodies.mechanisms:
        if mechanism.is_stale:
            _refresh(mechanism, links, dofs, bodies.positions, bodies.velocities)
        if mechanism.place == IN_KERNEL:
            for dof in dofs[mechanism.dofs[0] : mechanism.dofs[1]]:
                dof.exerted = 0.0
    for tie in bodies.ties:
        put_row(tie.wrench, 0, NIL)
        put_row(tie.wrench, 1, NIL)


@kernel
def advance(bodies: Bodies, colliders: Colliders, work: Workspace) -> bool:
    """Takes the steps that are left. Returns false if the workspace must grow first; the next call then goes on."""
    status = work.status[0]
    while status.steps_left:
        if status.left == 0:
            _begin_step(bodies, work)
        _substep(bodies, colliders, work)
        if status.full:
            return False
        status.steps_left -= status.left == 0
        for mechanism in bodies.mechanisms:
            if mechanism.place == IN_KERNEL and status.left == 0:
                bodies.pushes[mechanism.links[0] : mechanism.links[1]] = 0.0
                bodies.joint_pushes[mechanism.dofs[0] : mechanism.dofs[1]] = 0.0
                publish(mechanism, bodies.links, bodies.motions)
    return True
