"""The joints and contacts of chains, as scalar forces that are linear in the links' new velocities.

Where the other side is a rigid body or a mesh, a row also gives way by that side's mobility, starting from the last
step's force. That mobility is shared out among all the rows on that side, so it is never underestimated.
"""

from __future__ import annotations

import math
from typing import Any

from ambf_sim.solvers.kernels.compiling import helper, stage
from ambf_sim.solvers.kernels.proxies import at_lever, mobility
from ambf_sim.solvers.kernels.records import FIRM, FRICTION, GRIP, LIMIT, SLIDE, TIE, TOUCH, TRACK, Scene
from ambf_sim.solvers.kernels.vectors import (
    NIL,
    V,
    across,
    add,
    angles_of,
    conjugate,
    cross,
    dot,
    get,
    mad,
    mul,
    product,
    put_row,
    quaternion,
    rotate,
    row,
    sub,
    turned_by,
    unit,
)
from ambf_sim.solvers.soft.kernels.fem.integrator import CORRECTION

_FIRM = 1e4  # times mass / step: the damping of a row that should not give way
_MEMORY = 0.999  # of a row's force, so that rows which contradict each other do not grow without end
_CAUTION = 3.0  # a side that proves immovable is a spring, and correcting it any faster would pump the mass on it
_NEAR_STOP = 0.1  # rad
_X, _Y, _Z = (1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0)


@helper
def _aim(line: Any, side: int, linear: V, angular: V) -> None:
    for axis in range(3):
        line.jacobian[6 * side + axis], line.jacobian[6 * side + 3 + axis] = linear[axis], angular[axis]


@helper
def pivot_levers(scene: Scene, joint: Any) -> tuple[V, V]:
    first = scene.links[joint.first].quaternion if joint.first >= 0 else scene.proxies[joint.proxy].quaternion
    second = scene.links[joint.second].quaternion
    return rotate(quaternion(first), row(joint.pivots, 0)), rotate(quaternion(second), row(joint.pivots, 1))


@helper
def _angles(joint: Any, first: Any, second: Any) -> tuple[V, V, V, V]:
    """The joint's angles, and the axes whose products with the relative spin are their rates."""
    own, other = (
        product(quaternion(first), quaternion(joint.frames[0])),
        product(quaternion(second), quaternion(joint.frames[1])),
    )
    if joint.is_swapped:
        own, other = other, own
    relative = product(conjugate(own), other)
    if joint.is_isotropic:
        angles = angles_of(relative)
        middle = turned_by(own, mul(rotate(own, angles), 0.5))
        return angles, rotate(middle, _X), rotate(middle, _Y), rotate(middle, _Z)
    x, y, z = rotate(relative, _X), rotate(relative, _Y), rotate(relative, _Z)
    level = max(math.sqrt(x[0] * x[0] + x[1] * x[1]), 1e-3)
    angles = math.atan2(y[2], z[2]), math.atan2(-x[2], level), math.atan2(x[1], x[0])
    flat = x[0] / level**2, x[1] / level**2, 0.0
    pitch = -x[1] / level, x[0] / level, 0.0
    return angles, rotate(own, flat), rotate(own, pitch), rotate(own, mad(_Z, flat, -x[2]))


@helper
def _joint_row(
    line: Any, joint: Any, proxy: Any, law: tuple[int, int, int, float, float], axes: Any, step: float
) -> None:
    """`axes` are the direction of the force on the second link, and those of the torques on both."""
    (line.kind, line.owner, line.part, bias, damping), (force, first, second) = law, axes
    line.first, line.second, line.scale, line.limit = joint.first, joint.second, 1.0, 0.0
    _aim(line, 0, mul(force, -1.0), mul(first, -1.0))
    _aim(line, 1, force, second)
    put_row(line.direction, 0, force)
    put_row(line.direction, 1, first)
    last = joint.forces[line.part] if line.part >= 0 else 0.0
    if joint.first < 0:
        bias += damping * (dot(force, row(proxy.velocity, 0)) + dot(first, row(proxy.velocity, 1)))
        giving = damping * step * proxy.crowd * mobility(proxy, force, first)
        bias, damping = (bias + giving * _MEMORY * last) / (1 + giving), damping / (1 + giving)
    line.bias, line.damping, line.force = bias, damping, last


@stage
def measure_joints(scene: Scene, step: float) -> None:
    """After a step, which the proxies have yet to take."""
    for joint in scene.joints:
        second, proxy = scene.links[joint.second], scene.proxies[joint.proxy]
        first = scene.links[joint.first].quaternion if joint.first >= 0 else proxy.quaternion
        own_spin = row(scene.links[joint.first].twist if joint.first >= 0 else proxy.twist, 1)
        angles, _, _, z = _angles(joint, first, second.quaternion)
        z = mul(z, -1.0 if joint.is_swapped else 1.0)
        joint.angle = angles[2] - (joint.first < 0) * step * dot(z, own_spin)
        joint.rate = dot(z, sub(row(second.twist, 1), own_spin))


@stage
def joint_rows(scene: Scene, step: float) -> int:
    """Returns how many there are."""
    count, rows, links = 0, scene.rows, scene.links
    for index in range(len(scene.joints)):
        joint = scene.joints[index]
        second, proxy = links[joint.second], scene.proxies[joint.proxy]
        own, other = pivot_levers(scene, joint)
        centre = get(links[joint.first].centre) if joint.first >= 0 else get(proxy.centre)
        error, rate = sub(add(get(second.centre), other), add(centre, own)), 0.5
        if joint.first < 0 and proxy.inverse_mass:
            side = cross(own, across(unit(own)))
            load = (
                _CAUTION
                * (scene.bodies[second.body].burden - 1 / proxy.inverse_mass)
                * proxy.crowd
                * mobility(proxy, _X, side)
            )
            rate = min(CORRECTION, 1 / max(load, proxy.crowd))
        stiffness = joint.stretching or _FIRM * second.mass / step**2
        for axis in range(3):
            d, law = (_X, _Y, _Z)[axis], (FIRM, index, axis, -stiffness * error[axis], stiffness * step / rate)
            _joint_row(rows[count], joint, proxy, law, (d, cross(own, d), cross(other, d)), step)
            count += 1
        first = links[joint.first].quaternion if joint.first >= 0 else proxy.quaternion
        angles, x, y, z = _angles(joint, first, second.quaternion)
        if joint.is_swapped:
            x, y, z = mul(x, -1.0), mul(y, -1.0), mul(z, -1.0)
        spin = sub(row(second.twist, 1), row(links[joint.first].twist if joint.first >= 0 else proxy.twist, 1))
        firm = (
            _FIRM * (second.moments[0] + second.mass * dot(other, other)) / step
            + step * stiffness * dot(other, other) / 100
        )
        for axis in range(3):
            d, angle, low, high = (x, y, z)[axis], angles[axis], joint.low[axis], joint.high[axis]
            bias = joint.stiffness[axis] * (joint.rest[axis] - angle)
            damping = joint.stiffness[axis] * step + joint.damping[axis]
            if axis == 2:
                bias += joint.effort
            if low == high:
                bias, damping = firm * rate * (low - angle) / step, firm
            if bias or damping:
                _joint_row(rows[count], joint, proxy, (FIRM, index, 3 + axis, bias, damping), (NIL, d, d), step)
                count += 1
            if axis == 2 and joint.most_effort:
                _joint_row(
                    rows[count],
                    joint,
                    proxy,
                    (FRICTION, index, -1, firm * (joint.speed + joint.approach * (joint.goal - angle)), firm),
                    (NIL, d, d),
                    step,
                )
                rows[count].limit = joint.most_effort
                count += 1
            sign, room = (1.0, angle - low) if angle - low < high - angle else (-1.0, high - angle)
            if low < high and room < _NEAR_STOP + 2 * step * abs(dot(d, spin)):
                d, law = mul(d, sign), (LIMIT, index, -1, -firm * room * (1.0 if room > 0 else CORRECTION) / step, firm)
                _joint_row(rows[count], joint, proxy, law, (NIL, d, d), step)
                rows[count].scale = 1.0 * (room < 1e-3)
                count += 1
    return count


@stage
def contact_rows(scene: Scene, count: int, step: float) -> int:
    """Three for each contact of a link: along its normal, and then across it."""
    links, marks = scene.links, scene.marks
    for index in range(scene.status[0].contacts):
        contact = scene.contacts[index]
        if not contact.has_link:
            continue
        if count + 3 > len(scene.rows):
            scene.status[0].overflow = 1
            break
        proxy, lever = scene.proxies[contact.proxy], get(contact.lever)
        first = second = -1
        own = other = NIL  # the weighted levers
        own_weight = other_weight = giving = 0.0
        velocity, crowd = mul(at_lever(proxy.velocity, lever), -1.0), proxy.crowd if proxy.inverse_mass else 1.0
        for each in range(contact.count):
            node, weight = contact.nodes[each], contact.weights[each]
            link = marks[node].link
            if link < 0:
                velocity, crowd = mad(velocity, row(scene.strides[node], 1), weight), max(crowd, 2 * marks[node].crowd)
                giving += step * abs(weight) * scene.w[node] * 2 * marks[node].crowd
            elif second in (-1, link):
                second, other_weight = link, other_weight + weight
                other = mad(other, sub(row(scene.x, node), get(links[link].centre)), weight)
            else:
                first, own_weight = link, own_weight + weight
                own = mad(own, sub(row(scene.x, node), get(links[link].centre)), weight)
        normal, body = get(contact.normal), scene.bodies[links[second].body]
        if contact.kind == TOUCH:  # on the surface, so that friction rolls it
            other = mad(other, normal, -body.radius * abs(other_weight))
            own = mad(own, normal, -scene.bodies[links[max(first, 0)].body].radius * abs(own_weight))
        side = across(normal)
        for axis in range(3):
            line, d = scene.rows[count + axis], (normal, side, cross(normal, side))[axis]
            line.first, line.second, line.owner, line.part, line.limit = first, second, index, axis, contact.limit
            _aim(line, 0, mul(d, own_weight), cross(own, d))
            _aim(line, 1, mul(d, other_weight), cross(other, d))
            put_row(line.direction, 0, d)
            yielding = giving + step * proxy.crowd * mobility(proxy, d, cross(lever, d))
            rate = min(CORRECTION, 1 / max(crowd, _CAUTION * body.loose_burden * yielding / step))
            error, line.kind, line.scale = contact.gap if axis == 0 else dot(get(contact.slip), d), FIRM, 1.0
            if contact.kind == TOUCH:
                line.kind, line.scale = GRIP if axis == 0 else FRICTION, contact.scale
                rate = 1.0 if error > 0 else rate
            elif contact.kind == (TRACK if axis == 0 else SLIDE):
                line.kind, line.scale = FRICTION, contact.scale * (contact.kind == TRACK)
            line.damping = 1 / (yielding + 1 / links[second].firmness)
            line.force = dot(get(contact.last), d)
            memory = (
                1.0 if line.kind == FRICTION or contact.kind == TIE else 1 - (1 - _MEMORY) * min(rate / CORRECTION, 1.0)
            )
            line.bias = memory * line.force - line.damping * (rate * error / step + dot(velocity, d))
        count += 3
    return count
