"""What moves a soft body's nodes directly: AMBF's links and shape matching, inflation, and damping."""

from __future__ import annotations

import math
from typing import Any

from ambf_sim.solvers.kernels.compiling import helper, stage
from ambf_sim.solvers.kernels.records import Scene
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
    put_quaternion,
    put_row,
    quaternion,
    rotate,
    row,
    sub,
    turned_by,
)
from ambf_sim.solvers.soft.kernels.fem.elasticity import add_pressure, volume_and_area

AMBF_STEP = 0.001  # s, for which a file's fractions are meant
_CRUSH_DAMPING = 3000.0  # 1/s: what crushed tissue has stored would otherwise be let loose at many m/s
_FASTEST_FALL = 20.0  # m/s: a piece that has dropped out of the scene is no divergence
_INFLATING = 5.0  # rest volumes per second


@stage
def solve_springs(scene: Scene, body: Any, step: float) -> None:
    """Bullet's law, with each sweep's share scaled so that the stiffness is the same at any step."""
    x, w, springs, ratio = scene.x, scene.w, scene.springs, step / AMBF_STEP
    sweeps = max(math.ceil(body.iterations * ratio - 1e-9), 1)
    whole = body.link_stiffness / (1 - body.link_stiffness / 2) * body.iterations * ratio**2 / sweeps
    share = whole / (1 + whole / 2)
    for _ in range(sweeps):
        for index in range(body.springs[0], body.springs[1]):
            spring = springs[index]
            i, j = spring.nodes[0], spring.nodes[1]
            line = sub(row(x, j), row(x, i))
            squared = dot(line, line)
            pull = share * (squared - spring.rest_squared) / ((squared + spring.rest_squared) * (w[i] + w[j]) + TINY)
            add_to_row(x, i, line, pull * w[i])
            add_to_row(x, j, line, -pull * w[j])


@stage
def match_shape(scene: Scene, body: Any, step: float) -> None:
    """Towards the best rigid fit of the rest shape. As in Bullet, fixed nodes all but decide that fit."""
    x, rest, w, first, last = scene.x, scene.rest, scene.own_w, body.nodes[0], body.nodes[1]
    total, centre, rest_centre = 0.0, NIL, NIL
    for node in range(first, last):
        weight = 1.0 if w[node] else 1000.0 * (last - first)
        total, centre, rest_centre = (
            total + weight,
            mad(centre, row(x, node), weight),
            mad(rest_centre, row(rest, node), weight),
        )
    centre, rest_centre = mul(centre, 1 / total), mul(rest_centre, 1 / total)
    a = b = c = NIL
    for node in range(first, last):
        here, there = (
            mul(sub(row(x, node), centre), 1.0 if w[node] else 1000.0 * (last - first)),
            sub(row(rest, node), rest_centre),
        )
        a, b, c = mad(a, here, there[0]), mad(b, here, there[1]), mad(c, here, there[2])
    for _ in range(200):  # Mueller and others 2016, from the last step's rotation
        q = quaternion(body.turn)
        i, j, k = rotate(q, (1.0, 0.0, 0.0)), rotate(q, (0.0, 1.0, 0.0)), rotate(q, (0.0, 0.0, 1.0))
        size = max(abs(dot(i, a) + dot(j, b) + dot(k, c)), 0.5 * (norm(a) + norm(b) + norm(c))) + TINY
        twist = mul(add(add(cross(i, a), cross(j, b)), cross(k, c)), 1 / size)
        put_quaternion(body.turn, turned_by(q, twist))
        if norm(twist) < 1e-10:
            break
    share = body.matching * (step / AMBF_STEP) ** 2
    for node in range(first, last):
        goal = add(centre, rotate(quaternion(body.turn), sub(row(rest, node), rest_centre)))
        add_to_row(x, node, sub(goal, row(x, node)), share * scene.w[node] * scene.mass[node])


@stage
def inflate(scene: Scene, body: Any, step: float) -> None:
    """The volume is held exactly, once it has been brought to its goal at a gentle rate."""
    x, gradient, w, most = scene.x, scene.force, scene.w, _INFLATING * body.rest_volume * step
    was = volume_and_area(body, scene.features, scene.before)[0]
    goal = was + min(max(body.inflation * body.rest_volume - was, -most), most)
    for node in range(body.nodes[0], body.nodes[1]):
        put_row(gradient, node, NIL)
    add_pressure(body, scene.features, x, gradient, 1.0)
    mobility = TINY
    for node in range(body.nodes[0], body.nodes[1]):
        mobility += w[node] * dot(row(gradient, node), row(gradient, node))
    push = (goal - volume_and_area(body, scene.features, x)[0]) / mobility
    for node in range(body.nodes[0], body.nodes[1]):
        add_to_row(x, node, row(gradient, node), push * w[node])


@helper
def _damp_piece(scene: Scene, body: Any, first: int, last: int, step: float) -> None:
    x, v, mass, nodes = scene.x, scene.v, scene.mass, scene.by_piece
    centre = velocity = spin = a = b = c = NIL
    total = 0.0
    for index in range(first, last):
        node = nodes[index, 0]
        centre, velocity = mad(centre, row(x, node), mass[node]), mad(velocity, row(v, node), mass[node])
        total += mass[node]
    centre, velocity = mul(centre, 1 / total), mul(velocity, 1 / total)
    for index in range(first, last):
        node = nodes[index, 0]
        r = sub(row(x, node), centre)
        spin = mad(spin, cross(r, row(v, node)), mass[node])
        a, b, c = mad(a, r, -r[0] * mass[node]), mad(b, r, -r[1] * mass[node]), mad(c, r, -r[2] * mass[node])
    trace = -(a[0] + b[1] + c[2]) * (1 + 1e-9) + TINY
    a, b, c = add(a, (trace, 0.0, 0.0)), add(b, (0.0, trace, 0.0)), add(c, (0.0, 0.0, trace))
    spin = mul((dot(spin, cross(b, c)), dot(spin, cross(c, a)), dot(spin, cross(a, b))), 1 / dot(a, cross(b, c)))
    lost, kept = 1 - math.exp(-(body.damping + _CRUSH_DAMPING * body.crush**2) * step), math.exp(-body.drag * step)
    gravity = get(body.gravity)
    relief = mul(gravity, -step * (dot(velocity, gravity) > _FASTEST_FALL * norm(gravity)))
    for index in range(first, last):
        node = nodes[index, 0]
        if scene.own_w[node]:
            own, rigid = row(v, node), add(velocity, cross(spin, sub(row(x, node), centre)))
            put_row(v, node, mad(relief, mad(own, sub(rigid, own), lost), kept))


@stage
def damp(scene: Scene, body: Any, step: float) -> None:
    """`damping` slows only the motion that is not a piece's rigid one, so it keeps momentum. `drag` slows all."""
    first = body.nodes[0]
    while first < body.nodes[1]:
        _damp_piece(scene, body, first, scene.by_piece[first, 1], step)
        first = scene.by_piece[first, 1]
    for node in range(body.nodes[0], body.nodes[1] if body.crush else 0):
        put_row(scene.lag, node, NIL)
