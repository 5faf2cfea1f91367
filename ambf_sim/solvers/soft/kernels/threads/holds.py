"""The pairs that last for a whole step: a thread's contacts with meshes and chains, and its pins."""

from __future__ import annotations

from ambf_sim.solvers.kernels.compiling import helper, stage
from ambf_sim.solvers.kernels.records import WORLD
from ambf_sim.solvers.kernels.vectors import TINY, add, add_to_row, dot, get, mad, mul, norm, put, row, sub, turn
from ambf_sim.solvers.soft.kernels.chains.coupling import correction_rate, memory_against_mesh, mesh_side, push_mesh
from ambf_sim.solvers.soft.kernels.collision.contact_list import add_node, new_contact
from ambf_sim.solvers.soft.kernels.records.arrays import SoftArrays
from ambf_sim.solvers.soft.kernels.records.contacts import TIE, TOUCH, TRACK
from ambf_sim.solvers.soft.kernels.records.threads import PairRow
from ambf_sim.solvers.soft.kernels.threads.pairs import USUAL, add_block, displacement, new_pair, rubbing_part

_FIRM = 10.0  # times a line's own stiffness: a pin's
_NEAR, _CLOSING = 0.1, 0.02  # a pin closes in a step by these radii, and by this share of the rest of its error
_MEMORY = 0.99  # of a pin's force, which it starts from. With all, those that contradict each other would grow for ever


@helper
def _add_node(arrays: SoftArrays, pair: PairRow, node: int, weight: float) -> None:
    collider = arrays.collision_nodes[node]
    for end, share in enumerate((1 - collider.share, collider.share)):
        if share:
            add_block(pair, arrays.segments[collider.segment].block + end, weight * share)


@helper
def _weigh_loads(arrays: SoftArrays) -> None:
    """What each thread weighs with the bodies that hang freely from it."""
    for thread in arrays.threads:
        arrays.bodies[thread.body].hanging_mass = arrays.bodies[thread.body].mass
    for pin in arrays.pins:
        segment = arrays.collision_nodes[pin.nodes[0]].segment
        if segment >= 0:
            body = arrays.bodies[arrays.threads[arrays.segments[segment].thread].body]
            body.hanging_mass += min(arrays.proxies[pin.proxy].loose_mass, norm(get(pin.force)) / 5)


@helper
def _take_contact(arrays: SoftArrays, index: int, step: float) -> None:
    contact, nodes, segment = arrays.contacts[index], arrays.collision_nodes, -1
    for node in contact.nodes[: contact.count]:
        segment = max(segment, nodes[node].segment)
    pair = new_pair(arrays, contact.kind, contact.key, segment, WORLD)
    expected, giving = mesh_side(arrays, contact, max(pair.tension, norm(get(contact.last_force)) / 2), step)
    for each in range(contact.count):
        node, weight = contact.nodes[each], contact.weights[each]
        if nodes[node].segment >= 0:
            _add_node(arrays, pair, node, weight)
        elif nodes[node].link >= 0:
            expected = mad(expected, row(arrays.velocities, node), weight)
            giving += 4 * step * weight * weight / arrays.masses[node]
    body = arrays.bodies[arrays.threads[arrays.segments[segment].thread].body]
    normal, last = get(contact.normal), get(contact.last_force)
    rate = 1.0 if contact.kind == TOUCH and contact.gap > 0 else correction_rate(body, 1.0, giving, step)
    pair.source, pair.friction, pair.gap = index, contact.friction, contact.gap
    pair.stiffness = 1 / (giving * step + 1 / pair.stiffness)
    put(pair.normal, normal)
    put(pair.drift, mul(expected, step))
    error = mad(get(contact.slip), normal, contact.gap)
    put(pair.preload, mad(mul(last, memory_against_mesh(contact.kind)), error, -rate * pair.stiffness))
    put(pair.slip, displacement(arrays.blocks, pair, USUAL))
    put(pair.force, last)
    put(pair.grip, rubbing_part(pair, last))
    pair.limit = contact.friction * max(dot(last, normal), 0.0) if contact.kind == TOUCH else contact.limit
    pair.is_on |= dot(last, normal) > 0 or contact.gap < 0
    put(contact.expected, expected)


@helper
def _take_pin(arrays: SoftArrays, index: int) -> None:
    pin, follower = arrays.pins[index], arrays.followers[arrays.pins[index].proxy]
    number = arrays.collision_nodes[pin.nodes[0]].segment
    pair, segment, lever = (
        new_pair(arrays, TIE, 0, number, pin.proxy),
        arrays.segments[number],
        turn(follower.axes, get(pin.point)),
    )
    thread, error = arrays.threads[segment.thread], mul(add(get(follower.centre), lever), -1.0)
    for each in range(pin.count):
        _add_node(arrays, pair, pin.nodes[each], pin.weights[each])
        error = mad(error, row(arrays.positions, pin.nodes[each]), pin.weights[each])
    for block in pair.blocks[: pair.count]:
        arrays.blocks[block].is_pinned = 1
    pair.source, pair.stiffness = (
        index,
        pin.stiffness or _FIRM * thread.stretching / arrays.lines[segment.lines[0]].length,
    )
    put(pair.lever, lever)
    error = mul(error, 1.0 if pin.stiffness else min(_CLOSING + _NEAR * pair.radius / (norm(error) + TINY), 1.0))
    put(pair.preload, mad(mul(get(pin.force), 0.0 if pin.stiffness else _MEMORY), error, -pair.stiffness))
    if pin.clamped >= 0:
        number = arrays.collision_nodes[arrays.lines[pin.clamped].nodes[0]].segment
        pair, segment = new_pair(arrays, TIE, 0, number, pin.proxy), arrays.segments[number]
        add_block(pair, segment.block, -1 / segment.rest)
        add_block(pair, segment.block + 1, 1 / segment.rest)
        pair.source, pair.stiffness = -1, 2 * thread.bending / segment.rest
        put(pair.lever, turn(follower.axes, row(pin.clamp, 0)))
        put(pair.preload, mul(sub(get(pair.lever), get(segment.tangent)), pair.stiffness))


@stage
def hold_threads(arrays: SoftArrays, step: float) -> None:
    status = arrays.thread_status[0]
    status.pairs = 0
    _weigh_loads(arrays)
    for index in range(arrays.status[0].contacts):
        if arrays.contacts[index].has_thread and status.pairs + 2 * len(arrays.pins) + 1 >= len(arrays.pairs):
            arrays.status[0].overflow = 1
        elif arrays.contacts[index].has_thread:
            _take_contact(arrays, index, step)
    status.mesh_pairs = status.pairs
    for index, pin in enumerate(arrays.pins):
        if arrays.collision_nodes[pin.nodes[0]].segment >= 0:
            _take_pin(arrays, index)
    status.held_pairs = status.pairs


@stage
def push_meshes(arrays: SoftArrays, step: float, taken: float) -> None:
    status = arrays.thread_status[0]
    for pair in arrays.pairs[: status.mesh_pairs]:
        contact = arrays.contacts[pair.source]
        force = mad(mul(get(contact.last_force), 1 - taken), get(pair.force), taken)
        damping = step * pair.is_on * (norm(force) < contact.strength)
        along = pair.rubbing if pair.kind == TRACK else pair.stiffness
        across = pair.rubbing if pair.kind == TOUCH else pair.stiffness
        contact.dampers[0], contact.dampers[1] = damping * along, damping * across
        push_mesh(arrays, contact, force)
        for each in range(contact.count):
            link = arrays.collision_nodes[contact.nodes[each]].link
            if link >= 0:
                add_to_row(arrays.links[link].load, 0, force, contact.weights[each])
    for pair in arrays.pairs[status.mesh_pairs : status.held_pairs]:
        if pair.source >= 0:
            pin = arrays.pins[pair.source]
            put(pin.force, mad(mul(get(pin.force), 1 - taken), get(pair.force), taken))


@stage
def report_contacts(arrays: SoftArrays) -> None:
    """Adds the threads' other pairs to the step's contacts, for sensors to read."""
    status = arrays.thread_status[0]
    for pair in arrays.pairs[status.mesh_pairs : status.pairs]:
        is_own = (
            pair.segments[1] >= 0
            and arrays.segments[pair.segments[0]].thread == arrays.segments[pair.segments[1]].thread
        )
        if not is_own and pair.source >= 0 and (pair.is_on or pair.gap < pair.radius / 2):
            contact = new_contact(arrays.contacts, arrays.status[0], pair.kind, pair.proxy, pair.key)
            for each in range(pair.count):
                add_node(contact, arrays.collision_nodes, arrays.blocks[pair.blocks[each]].node, pair.weights[each])
            contact.gap = pair.gap
            put(contact.normal, get(pair.normal))
            put(contact.lever, mad(get(pair.lever), get(pair.normal), -pair.radius * (pair.kind == TOUCH)))
            put(contact.force, get(pair.force))
