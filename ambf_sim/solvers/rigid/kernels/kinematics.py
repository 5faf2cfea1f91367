"""From a mechanism's coordinates to the poses and twists of its links, and on to the next coordinates."""

from __future__ import annotations

from ambf_sim.solvers.kernels.compiling import helper, stage
from ambf_sim.solvers.kernels.tables import Floats
from ambf_sim.solvers.kernels.vectors import (
    NIL,
    Quat,
    Vec3,
    add,
    cross,
    get,
    mad,
    mul,
    product,
    put,
    put_quaternion,
    put_rotation,
    put_row,
    quaternion,
    rotate,
    row,
    sub,
    turned_by,
)
from ambf_sim.solvers.rigid.kernels.records import (
    BALL_JOINT,
    FREE,
    NONE,
    SLIDE,
    STATIC,
    TURN,
    Dofs,
    LinkRow,
    Links,
    MechanismRow,
)

AXES = ((1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0))
DEGREES = (0, 6, 0, 1, 1, 3)  # of each motion


@helper
def linear(six: Floats) -> Vec3:
    return six[0], six[1], six[2]


@helper
def angular(six: Floats) -> Vec3:
    return six[3], six[4], six[5]


@helper
def put_six(six: Floats, first: Vec3, second: Vec3) -> None:
    six[0], six[1], six[2] = first
    six[3], six[4], six[5] = second


@helper
def own_velocity_at(links: Links, link: LinkRow, point: Vec3) -> Vec3:
    return add(row(link.twist, 0), cross(row(link.twist, 1), sub(point, get(links[link.root].centre))))


@helper
def glide_at(links: Links, link: LinkRow, point: Vec3) -> Vec3:
    root = links[link.root]
    return add(row(root.glide, 0), cross(row(root.glide, 1), sub(point, get(root.centre))))


@helper
def velocity_at(links: Links, link: LinkRow, point: Vec3) -> Vec3:
    return add(own_velocity_at(links, link, point), glide_at(links, link, point))


@helper
def spin_of(links: Links, link: LinkRow) -> Vec3:
    return add(row(link.twist, 1), row(links[link.root].glide, 1))


@stage
def place_links(mechanism: MechanismRow, links: Links, dofs: Dofs, positions: Floats) -> None:
    """Their poses, and the screw of each degree of freedom."""
    for index in range(mechanism.links[0], mechanism.links[1]):
        link, own = links[index], positions[index]
        position, turn = get(own), (own[3], own[4], own[5], own[6])
        if link.parent != NONE:
            above = quaternion(links[link.parent].turn)
            position = add(get(links[link.parent].position), rotate(above, get(link.origin)))
            turn = product(above, quaternion(link.origin_turn))
            axis, lever = rotate(turn, get(link.axis)), sub(position, get(links[link.root].centre))
            if link.motion == SLIDE:
                position = mad(position, axis, own[0])
                put_six(dofs[link.dof].screw, axis, NIL)
            elif link.motion == TURN:
                turn = turned_by(turn, mul(axis, own[0]))
                put_six(dofs[link.dof].screw, cross(lever, axis), axis)
            elif link.motion == BALL_JOINT:
                turn = product(turn, quaternion(own))
                for number in range(3):
                    axis = rotate(turn, AXES[number])
                    put_six(dofs[link.dof + number].screw, cross(lever, axis), axis)
        elif link.motion == FREE:
            for number in range(3):
                put_six(dofs[link.dof + number].screw, AXES[number], NIL)
                put_six(dofs[link.dof + 3 + number].screw, NIL, AXES[number])
        put(link.position, position)
        put_quaternion(link.turn, turn)
        put(link.centre, add(position, rotate(turn, get(link.offset))))
        put_quaternion(link.quaternion, product(turn, quaternion(link.offset_turn)))
        put_rotation(link.axes, quaternion(link.quaternion))


@stage
def move_links(mechanism: MechanismRow, links: Links, dofs: Dofs) -> None:
    """Their twists and biases, from the velocities of the degrees of freedom."""
    for index in range(mechanism.links[0], mechanism.links[1]):
        link, slide, spin = links[index], NIL, NIL
        for dof in range(link.dof, link.dof + DEGREES[link.motion]):
            slide = mad(slide, linear(dofs[dof].screw), dofs[dof].velocity)
            spin = mad(spin, angular(dofs[dof].screw), dofs[dof].velocity)
        bias, spin_bias = cross(slide, spin), NIL
        if link.parent != NONE:
            above = links[link.parent]
            velocity, turning = row(above.twist, 0), row(above.twist, 1)
            bias = add(row(above.bias, 0), add(cross(turning, slide), cross(velocity, spin)))
            spin_bias = add(row(above.bias, 1), cross(turning, spin))
            slide, spin = add(velocity, slide), add(turning, spin)
        put_row(link.twist, 0, slide)
        put_row(link.twist, 1, spin)
        put_row(link.bias, 0, bias)
        put_row(link.bias, 1, spin_bias)


@stage
def read_velocities(mechanism: MechanismRow, links: Links, dofs: Dofs, velocities: Floats) -> None:
    for dof in range(mechanism.dofs[0], mechanism.dofs[1]):
        link = dofs[dof].link
        dofs[dof].velocity = velocities[link, dof - links[link].dof]


@stage
def integrate(link: LinkRow, position: Floats, velocity: Floats, step: float) -> None:
    """A static root moves by its glide."""
    if link.parent == NONE:
        slide, spin = linear(velocity), angular(velocity)
        if link.motion == STATIC:
            slide, spin = row(link.glide, 0), row(link.glide, 1)
        put(position, mad(get(position), slide, step))
        put_quaternion(position[3:], turned_by(quaternion(position[3:]), mul(spin, step)))
    elif link.motion == BALL_JOINT:
        turn = quaternion(position)
        put_quaternion(position, turned_by(turn, rotate(turn, mul(get(velocity), step))))
    else:
        position[0] += velocity[0] * step


@helper
def _as_in_bullet(turn: Quat) -> Quat:
    """Of a quaternion and its opposite, the one that Bullet gives, so that a change of place does not show."""
    x, y, z, w = turn
    lead = w if abs(w) > 0.5 else x if abs(x) >= max(abs(y), abs(z)) else y if abs(y) >= abs(z) else z
    return (x, y, z, w) if lead > 0 else (-x, -y, -z, -w)


@stage
def publish(mechanism: MechanismRow, links: Links, motions: Floats) -> None:
    for index in range(mechanism.links[0], mechanism.links[1]):
        link, motion = links[index], motions[index]
        if link.motion != STATIC:
            put(motion, get(link.centre))
            put_quaternion(motion[3:], _as_in_bullet(quaternion(link.quaternion)))
            put_six(motion[7:], own_velocity_at(links, link, get(link.centre)), row(link.twist, 1))
