"""Finding where soft bodies meet each other and themselves, and what holds them."""

from __future__ import annotations

import math

from ambf_sim.solvers.kernels.box_trees import after, bounds, corners, find
from ambf_sim.solvers.kernels.compiling import helper, stage
from ambf_sim.solvers.kernels.nearest import between_segments, on_segment, on_triangle
from ambf_sim.solvers.kernels.records import WORLD, BodyRow, FeatureRow, Positions, Proxies, Velocities
from ambf_sim.solvers.kernels.vectors import (
    NIL,
    Vec3,
    add,
    cross,
    dot,
    get,
    mad,
    mix,
    mul,
    norm,
    put,
    row,
    sub,
    turn,
    unit,
)
from ambf_sim.solvers.soft.kernels.collision.soft_rigid import SLACK, add_node, new_contact
from ambf_sim.solvers.soft.kernels.collision.warm_start import mixed
from ambf_sim.solvers.soft.kernels.records import (
    SLIDE,
    TIE,
    TOUCH,
    TRACK,
    CollisionNodes,
    ContactRow,
    Contacts,
    GuideRow,
    HoleRow,
    Holes,
    PinRow,
    SoftArrays,
    SoftStatus,
)

_SKIN = 0.4  # of an edge: how far a node looks for its own body, and how deep it is still pushed out of a solid
_OWN_SKIN = 0.08  # of an edge: a node that is deeper behind its own body's face is on the far side of a thin part
_MOUTH = 0.3  # of an edge: how far from a hole a thread does not touch the tissue's surface
_THICKEST = 0.2  # of an edge, for a mesh against itself

_Shared = tuple[Positions, Velocities, CollisionNodes, Contacts, SoftStatus, Holes]


@helper
def _has(feature: FeatureRow, node: int) -> bool:
    return bool((feature.nodes[0] == node) | (feature.nodes[1] == node) | (feature.nodes[2] == node))


@helper
def _facing(positions: Positions, feature: FeatureRow) -> Vec3:
    a, b, c = corners(positions, feature)
    return unit(cross(sub(b, a), sub(c, a)))


@helper
def _between(positions: Positions, own: FeatureRow, theirs: FeatureRow) -> Vec3:
    (a, b, c), (d, e, f) = corners(positions, own), corners(positions, theirs)
    return sub(add(add(a, b), c), add(add(d, e), f))


@helper
def _lie_flat(arrays: SoftArrays, body: BodyRow, own: FeatureRow, facing: Vec3, theirs: FeatureRow) -> bool:
    """Two of a body's triangles that are neighbours, and face the same way, are far from touching.

    A sheet may be crumpled between them, so its triangles must also have kept their distance.
    """
    offset = sub(row(arrays.rest_positions, own.nodes[0]), row(arrays.rest_positions, theirs.nodes[0]))
    if own.size + theirs.size < 6 or dot(offset, offset) > (4 * body.edge_length) ** 2:
        return False
    a, b, c = corners(arrays.positions, theirs)
    normal = cross(sub(b, a), sub(c, a))
    if dot(normal, facing) <= 0 or dot(normal, facing) ** 2 < (0.1 if body.is_solid else 0.5) * dot(normal, normal):
        return False
    now, at_rest = _between(arrays.positions, own, theirs), _between(arrays.rest_positions, own, theirs)
    return bool(body.is_solid) or dot(now, now) >= 0.7 * dot(at_rest, at_rest)


@helper
def _closing(own: Vec3, theirs: Vec3, body: BodyRow, other: BodyRow) -> float:
    """How fast two points may approach in this step, in which one of them may be stopped, or a sheet whipped."""
    spread, is_sheet = max(body.spread, other.spread), body.has_faces and not body.is_solid
    return float(norm(sub(own, theirs)) + (spread if is_sheet else min(max(norm(own), norm(theirs)), spread)))


@stage
def _set_outwards(arrays: SoftArrays, body: BodyRow) -> None:
    for node in range(body.nodes[0], body.nodes[1]):
        put(arrays.collision_nodes[node].outward, NIL)
    for index in range(body.features[0], body.features[1]):
        a, b, c = corners(arrays.positions, arrays.features[index])
        for node in arrays.features[index].nodes:
            outward = arrays.collision_nodes[node].outward
            put(outward, add(get(outward), cross(sub(b, a), sub(c, a))))


@stage
def find_nodes_on_faces(arrays: SoftArrays, first: int, second: int, step: float) -> None:
    """The first body's nodes against the second's triangles."""
    body, other, status, is_own = arrays.bodies[first], arrays.bodies[second], arrays.status[0], first == second
    positions = arrays.positions
    velocities = arrays.velocities
    collision_nodes = arrays.collision_nodes
    features = arrays.features
    boxes = arrays.boxes
    thickness, slack = body.radius + other.radius, SLACK * min(body.edge_length, other.edge_length)
    if is_own:
        thickness = 0.0 if body.is_solid else min(thickness, _THICKEST * body.edge_length)
    reach = thickness + slack + 1.5 * step * (body.speed + other.speed)
    look = max(reach, thickness + _SKIN * other.edge_length) if is_own or other.is_solid else reach
    has_outwards = False
    for index in range(body.features[0], body.features[1]):
        own = features[index]
        for corner in range(3):
            node = own.nodes[corner]
            if not own.owns >> corner & 1 or own.is_buried or (is_own and collision_nodes[node].due > body.odometer):
                continue
            p, clearance, facing = row(positions, node), look, _facing(positions, own)
            low, high = bounds(p, p, p, look + other.drift)
            at = find(boxes, other.tree, other.leaves, 1, low, high)
            while at:
                number = other.features[0] + at - other.leaves
                face, at = features[number], find(boxes, other.tree, other.leaves, after(at), low, high)
                if face.size < 3 or _has(face, node) or (is_own and _lie_flat(arrays, body, own, facing, face)):
                    continue
                a, b, c = corners(positions, face)
                weights, outward = on_triangle(p, a, b, c), unit(cross(sub(b, a), sub(c, a)))
                offset = sub(p, mix(a, b, c, weights))
                distance, normal = norm(offset), unit(offset)
                clearance = min(clearance, distance)
                if distance > look:
                    continue
                if other.is_solid:
                    if body.is_solid and not has_outwards:
                        _set_outwards(arrays, body)
                        has_outwards = True
                    if body.is_solid and dot(unit(get(collision_nodes[node].outward)), outward) > -0.3:
                        continue
                    if body.is_chain and _is_at_hole(arrays.holes, positions, p, other):
                        continue
                    if body.is_solid or dot(normal, outward) < 0:
                        aside = mad(offset, outward, -dot(offset, outward))
                        if norm(aside) > (slack if body.is_solid else 1e-3 * slack):
                            continue
                        distance, normal = dot(offset, outward), outward
                        if is_own and distance < -_OWN_SKIN * body.edge_length:
                            continue
                a, b, c = corners(velocities, face)
                speed = _closing(row(velocities, node), mix(a, b, c, weights), body, other)
                if distance - thickness < slack + 1.5 * step * speed:
                    contact = new_contact(arrays.contacts, status, TOUCH, WORLD, mixed(mixed(-2, number), node))
                    add_node(contact, collision_nodes, node, 1.0)
                    for each in range(3):
                        add_node(contact, collision_nodes, face.nodes[each], -weights[each])
                    contact.gap, contact.friction = distance - thickness, body.friction * other.friction
                    contact.thickness = thickness * (body.has_faces and not (body.is_solid or other.is_solid))
                    put(contact.normal, normal)
            if is_own:
                collision_nodes[node].due = body.odometer + (clearance - thickness - slack) / 2


@stage
def _meet_edges(
    shared: _Shared, body: BodyRow, other: BodyRow, own: FeatureRow, theirs: FeatureRow, thickness: float, step: float
) -> float:
    """Returns the least distance between them."""
    (positions, velocities, collision_nodes, contacts, status, holes) = shared
    clearance = math.inf
    slack = SLACK * min(body.edge_length, other.edge_length)
    for pair in range(9):
        first, second = pair // 3, pair % 3
        if not (own.owns >> (3 + first) & 1 and theirs.owns >> (3 + second) & 1):
            continue
        i, j, k, n = own.nodes[first], own.nodes[(first + 1) % 3], theirs.nodes[second], theirs.nodes[(second + 1) % 3]
        if i == k or i == n or j == k or j == n:  # noqa: SIM109 - numba would build a tuple
            continue
        a, b, c, d = row(positions, i), row(positions, j), row(positions, k), row(positions, n)
        s, t = between_segments(a, b, c, d)
        offset = sub(mad(a, sub(b, a), s), mad(c, sub(d, c), t))
        distance, normal = norm(offset), unit(offset)
        clearance = min(clearance, distance)
        if (theirs.size == 3 and not 0 < s < 1) or (own.size == 3 and not 0 < t < 1):
            continue  # a node against a face
        if other.is_solid and _is_at_hole(holes, positions, mad(a, sub(b, a), s), other):
            continue
        if other.is_solid and dot(normal, _facing(positions, theirs)) < 0:
            if not 0 < t < 1 or dot(normal, _facing(positions, theirs)) > -0.7 or distance > thickness + slack:
                continue
            distance, normal = -distance, mul(normal, -1.0)
        speed = _closing(
            mix(row(velocities, i), row(velocities, j), NIL, (1 - s, s, 0.0)),
            mix(row(velocities, k), row(velocities, n), NIL, (1 - t, t, 0.0)),
            body,
            other,
        )
        if distance - thickness < slack + 1.5 * step * speed + (0.0 if other.has_faces else thickness):
            contact = new_contact(contacts, status, TOUCH, WORLD, mixed(mixed(mixed(mixed(-1, i), j), k), n))
            add_node(contact, collision_nodes, i, 1 - s)
            add_node(contact, collision_nodes, j, s)
            add_node(contact, collision_nodes, k, t - 1)
            add_node(contact, collision_nodes, n, -t)
            contact.gap, contact.friction = distance - thickness, body.friction * other.friction
            contact.thickness = thickness * (body.has_faces and not other.is_solid)
            put(contact.normal, normal)
    return clearance


@stage
def find_crossing_edges(arrays: SoftArrays, first: int, second: int, step: float) -> None:
    """A segment against any edge, and a sheet's edges against another's. Each pair is found once."""
    body, other, is_own = arrays.bodies[first], arrays.bodies[second], first == second
    positions, features, boxes = arrays.positions, arrays.features, arrays.boxes
    shared = positions, arrays.velocities, arrays.collision_nodes, arrays.contacts, arrays.status[0], arrays.holes
    thickness, slack = body.radius + other.radius, SLACK * min(body.edge_length, other.edge_length)
    if is_own and body.has_faces:
        thickness = min(thickness, _THICKEST * body.edge_length)
    reach = thickness * (1 if other.has_faces else 2) + slack
    look = max(reach + 1.5 * step * (body.speed + other.speed), reach + _SKIN * body.edge_length if is_own else 0.0)
    for index in range(body.features[0], body.features[1]):
        own = features[index]
        if (other.is_solid and (own.is_buried or own.size == 3)) or (is_own and own.due > body.odometer):
            continue
        (a, b, c), clearance, facing = corners(positions, own), look, _facing(positions, own)
        low, high = bounds(a, b, c, look + other.drift)
        at = find(boxes, other.tree, other.leaves, 1, low, high)
        while at:
            number = other.features[0] + at - other.leaves
            theirs, at = features[number], find(boxes, other.tree, other.leaves, after(at), low, high)
            if theirs.size < own.size or (theirs.size == own.size and number <= index):
                continue
            if (
                is_own
                and own.size == 2
                and theirs.size == 2
                and 0 < theirs.nodes[0] - float(own.nodes[0]) <= body.self_gap
            ):
                continue
            if not (is_own and _lie_flat(arrays, body, own, facing, theirs)):
                clearance = min(clearance, _meet_edges(shared, body, other, own, theirs, thickness, step))
        if is_own:
            own.due = body.odometer + (clearance - reach) / 2


@helper
def _weighted(positions: Positions, holder: PinRow | HoleRow, count: int) -> Vec3:
    point = NIL
    for index in range(count):
        point = mad(point, row(positions, holder.nodes[index]), holder.weights[index])
    return point


@stage
def _is_at_hole(holes: Holes, positions: Positions, point: Vec3, tissue: BodyRow) -> bool:
    is_near = False
    for hole in holes:
        is_near |= hole.guide >= 0 and norm(sub(_weighted(positions, hole, 4), point)) < _MOUTH * tissue.edge_length
    return is_near


@helper
def _hold(contact: ContactRow, error: Vec3, normal: Vec3) -> None:
    contact.gap = dot(error, normal)
    put(contact.normal, normal)
    put(contact.slip, mad(error, normal, -contact.gap))


@stage
def add_pins(arrays: SoftArrays) -> None:
    for index in range(len(arrays.pins)):
        pin = arrays.pins[index]
        proxy, is_sliding = arrays.proxies[pin.proxy], norm(get(pin.direction)) > 0
        contact = new_contact(
            arrays.contacts,
            arrays.status[0],
            SLIDE if is_sliding else TIE,
            pin.proxy,
            mixed(mixed(-3, pin.proxy + 4096 * is_sliding), pin.nodes[0]),
        )
        for each in range(pin.count):
            add_node(contact, arrays.collision_nodes, pin.nodes[each], pin.weights[each])
        lever = sub(_weighted(arrays.positions, pin, pin.count), get(proxy.centre))
        put(contact.lever, lever)
        _hold(contact, sub(lever, turn(proxy.axes, get(pin.point))), unit(turn(proxy.axes, get(pin.direction))))


@helper
def _guide_ends(guide: GuideRow, proxies: Proxies, positions: Positions) -> tuple[Vec3, Vec3]:
    if guide.proxy == WORLD:
        return row(positions, guide.nodes[0]), row(positions, guide.nodes[1])
    axes, centre = proxies[guide.proxy].axes, get(proxies[guide.proxy].centre)
    return add(turn(axes, row(guide.ends, 0)), centre), add(turn(axes, row(guide.ends, 1)), centre)


@stage
def add_holes(arrays: SoftArrays) -> None:
    """Each follows the nearest point of its guides, which run from the needle's tip to the thread's end."""
    for hole in arrays.holes:
        if hole.guide < 0:
            continue
        p, best, chosen = _weighted(arrays.positions, hole, 4), math.inf, hole.guide
        for index in range(max(hole.guide - 1, hole.guides[0]), min(hole.guide + 2, hole.guides[1])):
            a, b = _guide_ends(arrays.guides[index], arrays.proxies, arrays.positions)
            distance = norm(sub(mad(a, sub(b, a), on_segment(p, a, b)), p))
            if distance < best:
                best, chosen = distance, index
        guide, hole.guide = arrays.guides[chosen], chosen
        a, b = _guide_ends(guide, arrays.proxies, arrays.positions)
        t, line = on_segment(p, a, b), sub(b, a)
        along = dot(sub(p, a), line) / dot(line, line)
        if (chosen == hole.guides[0] and along < -0.5) or (chosen == hole.guides[1] - 1 and along > 1):
            hole.guide = -1
            continue
        contact = new_contact(arrays.contacts, arrays.status[0], TRACK, guide.proxy, mixed(-4, hole.key))
        for each in range(4):
            add_node(contact, arrays.collision_nodes, hole.nodes[each], hole.weights[each])
        if guide.proxy == WORLD:
            add_node(contact, arrays.collision_nodes, guide.nodes[0], t - 1)
            add_node(contact, arrays.collision_nodes, guide.nodes[1], -t)
        put(contact.lever, sub(p, get(arrays.proxies[guide.proxy].centre)))
        error = sub(p, mad(a, line, t))
        is_at_bend = (t == 0 or t == 1) and norm(error) > 0 and hole.guides[0] < chosen < hole.guides[1] - 1
        bend = mad(line, error, -dot(line, error) / dot(error, error)) if is_at_bend else line
        _hold(contact, error, unit(bend if norm(bend) > 0.5 * norm(line) else line))
        contact.gap, contact.limit = 0.0, hole.limit
