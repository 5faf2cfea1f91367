"""A step of the soft bodies that are meshes: explicit sub-steps, each ended by moving nodes out of contact."""

from __future__ import annotations

import math
from typing import Any

from ambf_sim.solvers.kernels.compiling import helper, stage
from ambf_sim.solvers.kernels.proxies import add_response, at_lever, give_impulse, mobility
from ambf_sim.solvers.kernels.records import SLIDE, TIE, TOUCH, TRACK, WORLD, Scene
from ambf_sim.solvers.kernels.vectors import (
    NIL,
    TINY,
    V,
    add,
    add_to_row,
    cross,
    dot,
    get,
    mad,
    mul,
    norm,
    put,
    put_row,
    row,
    sub,
    turn,
)
from ambf_sim.solvers.soft.kernels.fem.elasticity import add_elastic_forces, add_gas_forces
from ambf_sim.solvers.soft.kernels.fem.shape_matching import AMBF_STEP, damp, inflate, match_shape, solve_springs

CORRECTION = 0.2  # of a contact's error, in a step
_LEAD = 0.15  # of a sub-step: forces are taken this far ahead, which damps the fastest vibrations
_STABLE = 2 / math.sqrt(1 + 2 * _LEAD)  # rad of the fastest vibration in a sub-step
_RELAXATION = 0.01  # s: a viscoelastic body also resists the part of its motion that is about this recent
_MEMORY = 0.998  # of a contact's force, so that those which contradict each other do not grow without end
_FARTHEST_PUSH = 0.3  # of an edge, in a sub-step: a larger force is not remembered
_LEAST_LEVER = 0.3  # a contact that is nearer than this to fixed nodes would fling the free ones
_MOST_STIFFENING = 900.0
_HEAVIEST_PINCH = 0.02  # kg


@helper
def _substeps_needed(status: Any, step: float) -> int:
    squared = min(status.rest_rate**2 + 2.5 * status.excess, _MOST_STIFFENING * status.rest_rate**2)
    return int(max(math.ceil(step * math.sqrt(squared) / _STABLE), math.ceil(step / AMBF_STEP - 1e-9)))


@stage
def _weigh_pinches(scene: Scene) -> None:
    """A sheet's node between two rigid bodies is made heavy. One pass could not pass their squeeze through it else."""
    marks, status, proxies = scene.marks, scene.status[0], scene.proxies
    for node in range(len(marks) if status.is_pinching else 0):
        scene.w[node] = scene.own_w[node]
    status.is_pinching = 0
    near = 0
    for proxy in proxies:
        near += proxy.is_near
    for sweep in range(3 if near > 1 else 0):
        for index in range(status.contacts):
            contact = scene.contacts[index]
            proxy = proxies[contact.proxy]
            if contact.has_link or contact.proxy == WORLD or contact.kind != TOUCH:
                continue
            for each in range(contact.count):
                node = contact.nodes[each]
                mark, mass = marks[node], min(proxy.own_mass / 8, _HEAVIEST_PINCH)
                if sweep == 0 or (sweep == 1 and proxy.inverse_mass):
                    mark.pressed_by, mark.pinch_mass = contact.proxy, mass
                    put(mark.press, get(contact.normal))
                elif sweep == 1:
                    continue
                elif mark.pressed_by != contact.proxy and dot(get(mark.press), get(contact.normal)) < -0.5:
                    scene.w[node] = min(scene.w[node], 1 / min(mass, mark.pinch_mass))
                    status.is_pinching = 1


@stage
def _prepare_contacts(scene: Scene, step: float) -> None:
    """Where the nodes outweigh a proxy, errors are corrected more slowly, as a wrong mass would make them swing."""
    contacts, count, farthest = scene.contacts, scene.status[0].contacts, 0.0
    for proxy in scene.proxies:
        proxy.load = 0.0
    for body in scene.bodies:
        farthest = max(farthest, _FARTHEST_PUSH * body.edge)
    for index in range(count):
        contact, w, free = contacts[index], 0.0, 0.0
        for each in range(0 if contact.has_link else contact.count):
            w += contact.weights[each] ** 2 * scene.w[contact.nodes[each]]
            free += abs(contact.weights[each]) * (scene.w[contact.nodes[each]] > 0)
        if contact.has_link:
            continue
        put(contact.force, NIL)
        if contact.kind == TOUCH:
            contact.limit = 0.0 if 0 < free < _LEAST_LEVER else contact.strength
        if contact.kind == TOUCH or contact.kind == TRACK:
            contact.gap = max(contact.gap, -farthest)
        contact.rate, last, normal = w, mul(get(contact.last), _MEMORY * step**2), get(contact.normal)
        if dot(last, last) * w * w > farthest**2:
            last = mul(last, farthest / (w * norm(last)))
        contact.pushed = max(dot(last, normal), 0.0) if contact.kind == TOUCH else dot(last, normal)
        put(contact.rubbed, mad(last, normal, -dot(last, normal)) if contact.kind != SLIDE else NIL)
        scene.proxies[contact.proxy].load += 1 / w if w and contact.gap <= 0 else 0.0


@helper
def _shift(contact: Any, proxy: Any, x: Any, w: Any, push: V, step: float) -> None:
    """`push` is a force times the square of the sub-step."""
    for each in range(contact.count):
        add_to_row(x, contact.nodes[each], push, contact.weights[each] * w[contact.nodes[each]])
    put(contact.force, add(get(contact.force), push))
    if proxy.inverse_mass:
        torque = cross(get(contact.lever), push)
        give_impulse(proxy, push, torque, -1 / step)
        for half in range(2):
            change = mul(push, -proxy.inverse_mass) if half == 0 else mul(turn(proxy.inverse_inertia, torque), -1.0)
            add_to_row(proxy.moved, half, change, 1.0)
            add_to_row(proxy.stepped, half, change, 1.0)
            add_to_row(proxy.velocity, half, change, 1 / step)


@stage
def _repeat_pushes(scene: Scene, step: float) -> None:
    """Each sub-step starts from the last one's, so a steady contact converges over time and does not creep."""
    for index in range(scene.status[0].contacts):
        contact = scene.contacts[index]
        if not contact.has_link and (contact.pushed or contact.kind != TOUCH):
            push = mad(get(contact.rubbed), get(contact.normal), contact.pushed)
            _shift(contact, scene.proxies[contact.proxy], scene.x, scene.w, push, step)


@stage
def _solve_contacts(scene: Scene, step: float, elapsed: float) -> None:
    """`elapsed` is the part of the whole step that this sub-step completes."""
    x, w, start, before, contacts, proxies = scene.x, scene.w, scene.start, scene.before, scene.contacts, scene.proxies
    for index in range(scene.status[0].contacts):
        contact = contacts[index]
        if contact.has_link:
            continue
        proxy, normal, lever, kind = proxies[contact.proxy], get(contact.normal), get(contact.lever), contact.kind
        moved, stepped = mul(at_lever(proxy.moved, lever), -1.0), mul(at_lever(proxy.stepped, lever), -1.0)
        for each in range(contact.count):
            node, weight = contact.nodes[each], contact.weights[each]
            moved = mad(moved, sub(row(x, node), row(start, node)), weight)
            stepped = mad(stepped, sub(row(x, node), row(before, node)), weight)
        share = elapsed * CORRECTION / max(CORRECTION * proxy.load * proxy.inverse_mass, 1.0)
        error = contact.gap * (elapsed if kind == TOUCH and contact.gap > 0 else share) + dot(moved, normal)
        if kind == TOUCH and error >= 0 and contact.pushed == 0:
            continue
        giving = contact.rate + TINY + (mobility(proxy, normal, cross(lever, normal)) if proxy.inverse_mass else 0.0)
        pushed = contact.pushed - (dot(stepped, normal) if kind == TRACK else error) / giving
        if kind == TOUCH:
            pushed = min(max(pushed, 0.0), contact.limit * step**2)
        else:
            most = (contact.limit if kind == TRACK else contact.strength) * step**2
            pushed = min(max(pushed, -most), most)
        slip = mad(moved, get(contact.slip), share) if kind in (TIE, TRACK) else stepped
        slip, rubbed = mad(slip, normal, -dot(slip, normal)), NIL
        if kind != SLIDE and (kind != TOUCH or contact.friction):
            giving = contact.rate + TINY
            if proxy.inverse_mass:
                giving += mobility(proxy, slip, cross(lever, slip)) / (dot(slip, slip) + TINY)
            rubbed = mad(get(contact.rubbed), slip, -1 / giving)
            most = contact.friction * pushed if kind == TOUCH else contact.strength * step**2
            if dot(rubbed, rubbed) > most**2:
                rubbed = mul(rubbed, most / norm(rubbed))
        if contact.rate or proxy.inverse_mass:
            push = mad(sub(rubbed, get(contact.rubbed)), normal, pushed - contact.pushed)
            _shift(contact, proxy, x, w, push, step)
            contact.pushed = pushed
            put(contact.rubbed, rubbed)


@stage
def _advance(scene: Scene, body: Any, step: float, is_gauged: bool) -> None:
    x, v, w, force, ahead, gravity = scene.x, scene.v, scene.w, scene.force, scene.ahead, get(body.gravity)
    kept = math.exp(-step / _RELAXATION)
    for node in range(body.nodes[0], body.nodes[1]):
        lag = mul(mad(row(scene.lag, node), row(v, node), step * body.viscosity), kept)
        put_row(scene.lag, node, lag)
        put_row(ahead, node, add(mad(row(x, node), row(v, node), _LEAD * step), lag))
        put_row(force, node, mad(row(scene.external, node), gravity, scene.mass[node]))
    add_elastic_forces(scene, body, ahead, is_gauged)
    if body.pressure or body.gas or body.firmness:
        add_gas_forces(scene, body)
    for node in range(body.nodes[0], body.nodes[1]):
        put_row(scene.before, node, row(x, node))
        add_to_row(x, node, mad(row(v, node), row(force, node), step * w[node]), step)
    if body.matching:
        match_shape(scene, body, step)
    if body.link_stiffness:
        solve_springs(scene, body, step)
    if body.inflation:
        inflate(scene, body, step)


@stage
def _try_step(scene: Scene, whole: float, count: int) -> None:
    status, x, v, step = scene.status[0], scene.x, scene.v, whole / count
    _prepare_contacts(scene, step)
    for proxy in scene.proxies:
        for half in range(2 * proxy.is_near):
            put_row(proxy.velocity, half, row(proxy.twist, half))
            put_row(proxy.moved, half, NIL)
            put_row(proxy.impulse, half, row(proxy.chain_impulse, half))
    for node in range(len(x)):
        scene.excess[node] = 0.0
    sweeps = 1
    for index in range(status.contacts):  # more are needed only where contacts act on each other
        contact = scene.contacts[index]
        if contact.proxy == WORLD or scene.proxies[contact.proxy].inverse_mass:
            sweeps = 2
    for number in range(count):
        for proxy in scene.proxies:
            for half in range(2 * proxy.is_near):
                add_to_row(proxy.velocity, half, row(proxy.gain, half), 1 / count)
                put_row(proxy.stepped, half, mul(row(proxy.velocity, half), step))
                add_to_row(proxy.moved, half, row(proxy.stepped, half), 1.0)
        for body in scene.bodies:
            if not body.is_chain:
                _advance(scene, body, step, number == count - 1)
        _repeat_pushes(scene, step)
        for _ in range(3 if status.is_pinching else sweeps):
            _solve_contacts(scene, step, (number + 1) / count)
        for body in scene.bodies:
            for node in range(body.nodes[0], body.nodes[0] if body.is_chain else body.nodes[1]):
                put_row(v, node, mul(sub(row(x, node), row(scene.before, node)), 1 / step))
    status.excess = 0.0
    for body in scene.bodies:
        for node in range(body.nodes[0], body.nodes[0] if body.is_chain else body.nodes[1]):
            excess = scene.excess[node] * scene.own_w[node] * (1 + body.viscosity)
            status.excess = max(status.excess, excess if math.isfinite(excess) else math.inf)


@stage
def step_particles(scene: Scene, whole: float) -> None:
    """If the elements have stiffened too much for its sub-steps, the step is taken again with more."""
    status, x = scene.status[0], scene.x
    _weigh_pinches(scene)
    for proxy in scene.proxies:
        if proxy.is_near:
            add_response(proxy, proxy.gain, proxy.last_impulse, -1.0)
            add_response(proxy, proxy.gain, proxy.impulse, 1.0)
            for half in range(2):
                put_row(proxy.chain_impulse, half, row(proxy.impulse, half))
    for node in range(len(x)):
        put_row(scene.start, node, row(x, node))
        put_row(scene.kept[node], 0, row(scene.v, node))
        put_row(scene.kept[node], 1, row(scene.lag, node))
    count = _substeps_needed(status, whole)
    while True:
        _try_step(scene, whole, count)
        if _substeps_needed(status, whole) <= count + count // 8:
            break
        count = min(_substeps_needed(status, whole), 2 * count)
        for node in range(len(x)):
            put_row(x, node, row(scene.start, node))
            put_row(scene.v, node, row(scene.kept[node], 0))
            put_row(scene.lag, node, row(scene.kept[node], 1))
    step = whole / count
    for body in scene.bodies:
        if not body.is_chain:
            damp(scene, body, whole)
            for node in range(body.nodes[0], body.nodes[1]):
                put_row(scene.external, node, NIL)
            for node in range(body.nodes[0], body.nodes[1] if len(scene.links) else 0):
                stride = mul(sub(row(x, node), row(scene.start, node)), 1 / whole)
                put_row(scene.strides[node], 1, mad(stride, sub(stride, row(scene.strides[node], 0)), 0.5))
                put_row(scene.strides[node], 0, stride)
    for index in range(status.contacts):
        contact = scene.contacts[index]
        if not contact.has_link:
            put(contact.force, mul(get(contact.force), 1 / (step * whole)))
            put(contact.last, mul(mad(get(contact.rubbed), get(contact.normal), contact.pushed), 1 / step**2))
