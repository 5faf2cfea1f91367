"""A step of threads and long chains: rigid links, whose new velocities are solved for all at once.

The solve is direct, so a chain neither stretches nor slows down however light its links are. It is repeated a few
times when contacts make, break or start to slide.
"""

from __future__ import annotations

import math
from typing import Any

from ambf_sim.solvers.kernels.compiling import helper, stage
from ambf_sim.solvers.kernels.proxies import give_impulse
from ambf_sim.solvers.kernels.records import FIRM, FRICTION, GRIP, LIMIT, Scene
from ambf_sim.solvers.kernels.vectors import (
    NIL,
    TINY,
    add,
    add_to_row,
    cross,
    dot,
    get,
    mad,
    mul,
    norm,
    put,
    put_quaternion,
    put_row,
    quaternion,
    rotate,
    row,
    turned_by,
)
from ambf_sim.solvers.soft.kernels.rods.constraints import contact_rows, joint_rows, pivot_levers
from ambf_sim.solvers.soft.kernels.rods.skyline import add_outer, origin, solve

_FREE_SOLVES = 3  # after these, contacts that touch may not break
_USUAL_SOLVES = 6  # after these, none may make, and only one that pulls across a gap has the solve repeated
_MOST_SOLVES = 16
_FASTEST_TURN = 0.5  # rad in a step


@stage
def place_nodes(scene: Scene) -> None:
    for link in scene.links:
        for end in range(2):
            lever = rotate(quaternion(link.quaternion), row(link.ends, end))
            put_row(scene.x, link.node + end, add(get(link.centre), lever))
            put_row(scene.v, link.node + end, add(row(link.twist, 0), cross(row(link.twist, 1), lever)))


@stage
def _count_users(scene: Scene) -> None:
    """And what each chain weighs with the bodies that it is tied to, and with those that hang freely from it."""
    for body in scene.bodies:
        body.burden = body.loose_burden = body.mass
    for joint in scene.joints:
        proxy = scene.proxies[joint.proxy]
        if joint.first < 0 and proxy.inverse_mass:
            proxy.crowd += 2.0
            scene.bodies[scene.links[joint.second].body].burden += 1 / proxy.inverse_mass
            scene.bodies[scene.links[joint.second].body].loose_burden += min(
                proxy.loose_mass, norm(get(joint.forces)) / 5
            )
    for sweep in range(2):
        for index in range(scene.status[0].contacts):
            contact = scene.contacts[index]
            for each in range(contact.count if contact.has_link else 0):
                mark = scene.marks[contact.nodes[each]]
                mark.crowd = sweep * (mark.crowd + abs(contact.weights[each]))
            scene.proxies[contact.proxy].crowd += sweep * contact.has_link


@stage
def _lay_out(scene: Scene, count: int) -> int:
    """Returns the matrix's size. Rows that are switched off couple nothing."""
    profile, size = scene.profile, 0
    for link in range(len(profile)):
        profile[link, 0] = link
    for index in range(count):
        line = scene.rows[index]
        if line.first >= 0 and line.scale:
            later = max(line.first, line.second)
            profile[later, 0] = min(profile[later, 0], min(line.first, line.second))
    for link in range(len(profile)):
        profile[link, 1] = size
        size += 36 * (link - profile[link, 0] + 1)
    return size


@helper
def _add_spin(matrix: Any, profile: Any, link: int, axis: Any, along: float, overall: float) -> None:
    for line in range(3):
        start = origin(profile, link, 3 + line) + 6 * link + 3
        matrix[start + line] += overall
        for column in range(3):
            matrix[start + column] += along * axis[line] * axis[column]


@stage
def _assemble(scene: Scene, count: int, size: int, step: float) -> None:
    matrix, profile, values = scene.matrix, scene.profile, scene.solution
    for index in range(size):
        matrix[index] = 0.0
    for index in range(len(scene.links)):
        link, momentum = scene.links[index], NIL
        for axis in range(3):
            d = rotate(quaternion(link.quaternion), (1.0 * (axis == 0), 1.0 * (axis == 1), 1.0 * (axis == 2)))
            _add_spin(matrix, profile, index, d, link.moments[axis], 0.0)
            momentum = mad(momentum, d, link.moments[axis] * dot(d, row(link.twist, 1)) * link.angular_decay)
            matrix[origin(profile, index, axis) + 6 * index + axis] = link.mass
        for axis in range(3):
            velocity = link.twist[0, axis] * link.linear_decay + step * link.gravity[axis]
            values[6 * index + axis] = link.mass * velocity + step * link.load[0, axis]
            values[6 * index + 3 + axis] = momentum[axis] + step * link.load[1, axis]
    for joint in scene.joints:  # tension resists turning; without this, a taut thread would zigzag
        tension, levers = step**2 * norm(get(joint.forces)), pivot_levers(scene, joint)
        for side in range(joint.first < 0, 2):
            length = norm(levers[side]) + TINY
            _add_spin(
                matrix,
                profile,
                joint.second if side else joint.first,
                levers[side],
                -tension / length,
                tension * length,
            )
    for index in range(count):
        line = scene.rows[index]
        if line.scale:
            weight, first, second, jacobian = step * line.scale * line.damping, line.first, line.second, line.jacobian
            add_outer(matrix, profile, second, second, jacobian, 6, 6, weight)
            for axis in range(6):
                values[6 * second + axis] += step * line.scale * line.bias * jacobian[6 + axis]
            if first >= 0:
                add_outer(matrix, profile, first, first, jacobian, 0, 0, weight)
                own = 6 * (second > first)
                add_outer(matrix, profile, max(first, second), min(first, second), jacobian, own, 6 - own, weight)
                for axis in range(6):
                    values[6 * first + axis] += step * line.scale * line.bias * jacobian[axis]


@helper
def _trial(line: Any, values: Any) -> float:
    """The row's force if it were fully on."""
    speed = 0.0
    for axis in range(6):
        speed += line.jacobian[6 + axis] * values[6 * line.second + axis]
        speed += line.jacobian[axis] * values[6 * line.first + axis] if line.first >= 0 else 0.0
    return float(line.bias - line.damping * speed)


@stage
def _take_forces(scene: Scene, count: int, step: float) -> bool:
    """Those of the last solve. Says whether a tension has grown so much that the solve should be repeated."""
    has_jumped = False
    for index in range(count):
        line = scene.rows[index]
        line.force = line.scale * _trial(line, scene.solution) if line.scale else 0.0
    for index in range(count):
        line = scene.rows[index]
        if line.kind == FIRM and line.part == 0 and index < scene.status[0].joint_rows:
            joint, link = scene.joints[line.owner], scene.links[line.second]
            force = line.force, scene.rows[index + 1].force, scene.rows[index + 2].force
            bearable = link.mass * norm(row(joint.pivots, 1)) / (8 * step**2)
            has_jumped |= norm(force) > 1.5 * norm(get(joint.forces)) + bearable
            put(joint.forces, force)
    return has_jumped


@stage
def _switch(scene: Scene, count: int, step: float, number: int) -> bool:
    """Turns one-sided rows on and off, and scales friction into its cone. Says whether that mattered.

    `number` counts the solves so far. Before the first, it is a guess.
    """
    rows, values, has_changed, has_let_go, is_guess = scene.rows, scene.solution, False, False, number == 0
    for index in range(count):
        line = rows[index]
        slight = 1e-6 * scene.links[line.second].mass / step
        if line.kind == FRICTION and line.limit:
            trial = abs(_trial(line, values))
            scale = min(line.limit / (trial + TINY), 1.0)
            has_changed |= abs(scale - line.scale) * trial > 0.2 * line.limit
            line.scale = line.scale if is_guess and line.part >= 0 else scale
        elif line.kind in (GRIP, LIMIT):
            trial = _trial(line, values)
            if is_guess:
                is_on = trial > 0 or line.force > 0 or (line.kind == LIMIT and line.scale > 0)
            else:
                is_apart = line.bias < -1e-3 * line.damping
                is_on = trial > 0 and (line.scale > 0 or number < _USUAL_SOLVES)
                is_on |= line.scale > 0 and number > _FREE_SOLVES and not is_apart
                has_changed |= is_on != (line.scale > 0) and abs(trial) > slight + 1e-6 * line.damping * is_on
                has_let_go |= line.scale > 0 and not is_on
            was_on, line.scale = line.scale > 0, 1.0 * is_on
            if line.kind == GRIP:
                contact = scene.contacts[line.owner]
                pressed = line.force if is_guess or was_on else 0.0
                rubbing = math.sqrt(_trial(rows[index + 1], values) ** 2 + _trial(rows[index + 2], values) ** 2)
                most = contact.friction * max(pressed, 0.0) * is_on
                scale = contact.scale * (most > 0) if is_guess else min(most / (rubbing + TINY), 1.0)
                change = abs(scale - rows[index + 1].scale) * rubbing
                has_changed |= change > 0.25 * most + slight and is_on
                rows[index + 1].scale = rows[index + 2].scale = scale
    return has_changed if number < _USUAL_SOLVES else has_let_go


@stage
def _hand_out(scene: Scene, count: int, step: float) -> None:
    """Gives the other sides their reactions, and remembers each force."""
    status = scene.status[0]
    for index in range(status.joint_rows):
        line = scene.rows[index]
        joint = scene.joints[line.owner]
        if line.part >= 0:
            joint.forces[line.part] = line.force
        if joint.first < 0:
            give_impulse(scene.proxies[joint.proxy], row(line.direction, 0), row(line.direction, 1), -line.force * step)
    for index in range(status.joint_rows, count, 3):
        contact, force = scene.contacts[scene.rows[index].owner], NIL
        for axis in range(3):
            force = mad(force, row(scene.rows[index + axis].direction, 0), scene.rows[index + axis].force)
        force = mul(force, min(contact.strength / (norm(force) + TINY), 1.0))
        put(contact.force, force)
        give_impulse(scene.proxies[contact.proxy], force, cross(get(contact.lever), force), -step)
        for each in range(contact.count):
            if scene.marks[contact.nodes[each]].link < 0:
                add_to_row(scene.external, contact.nodes[each], force, contact.weights[each])
        contact.scale = scene.rows[index + (scene.rows[index].kind != FRICTION)].scale
        put(contact.last, force)


@stage
def step_chains(scene: Scene, step: float) -> None:
    status, links, values = scene.status[0], scene.links, scene.solution
    _count_users(scene)
    status.joint_rows = joint_rows(scene, step)
    count = contact_rows(scene, status.joint_rows, step)
    for index in range(len(links)):
        for axis in range(3):
            values[6 * index + axis] = links[index].twist[0, axis]
            values[6 * index + 3 + axis] = links[index].twist[1, axis]
    _switch(scene, count, step, 0)
    for number in range(_MOST_SOLVES):
        size = _lay_out(scene, count)
        if size > len(scene.matrix):  # until it has grown, links do not touch each other
            status.overflow = 1
            for index in range(status.joint_rows, count):
                scene.rows[index].scale *= scene.rows[index].first < 0
            size = _lay_out(scene, count)
        _assemble(scene, count, size, step)
        solve(scene.matrix, scene.profile, values)
        has_jumped = _take_forces(scene, count, step)
        if not (_switch(scene, count, step, number + 1) | (has_jumped and number < _USUAL_SOLVES)):
            break
    _hand_out(scene, count, step)
    for index in range(len(links)):
        link, at = links[index], 6 * index
        velocity, spin = (values[at], values[at + 1], values[at + 2]), (values[at + 3], values[at + 4], values[at + 5])
        spin = mul(spin, min(_FASTEST_TURN / (step * norm(spin) + TINY), 1.0))
        put_row(link.twist, 0, velocity)
        put_row(link.twist, 1, spin)
        put_row(link.load, 0, NIL)
        put_row(link.load, 1, NIL)
        put(link.centre, mad(get(link.centre), velocity, step))
        put_quaternion(link.quaternion, turned_by(quaternion(link.quaternion), mul(spin, step)))
