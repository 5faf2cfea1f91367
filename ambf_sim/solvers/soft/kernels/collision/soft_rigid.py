"""Finding where soft bodies meet rigid ones.

Contacts are found once a step, for all that could touch within it, so nothing tunnels.
"""

from __future__ import annotations

import math

from ambf_sim.solvers.kernels.box_trees import after, corners, find
from ambf_sim.solvers.kernels.compiling import helper, stage
from ambf_sim.solvers.kernels.nearest import on_triangle, support, to_feature, to_point
from ambf_sim.solvers.kernels.proxies import at_lever
from ambf_sim.solvers.kernels.records import (
    BALL,
    BodyRow,
    FeatureRow,
    PiecePoints,
    PieceRow,
    Positions,
    ProxyRow,
    Simplex,
    Velocities,
)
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
    unturn,
)
from ambf_sim.solvers.soft.kernels.collision.warm_start import mixed
from ambf_sim.solvers.soft.kernels.records import (
    TOUCH,
    TRACK,
    CollisionNodes,
    ContactRow,
    Contacts,
    SoftArrays,
    SoftStatus,
)

SLACK = 0.03  # of an edge: how much farther than its velocity says a node may get in a step
_SUNK = 0.1  # of an edge: beside a node that is deeper than this in a piece, the way out is not to be trusted
_TEARING = 0.25  # of a node's strength: past this, a needle or thread strays from its track
_SMOOTH = 0.04  # of an edge: how far a piece may bulge between nodes. Most pieces are then left to the nodes

# Less than `SoftArrays`, which is slow to pass to a function that is not inlined.
_Shared = tuple[Positions, Velocities, CollisionNodes, Contacts, SoftStatus]
_Pair = tuple[BodyRow, ProxyRow, PieceRow, tuple[int, int]]  # the last has the indices of the proxy and the piece


@helper
def new_contact(contacts: Contacts, status: SoftStatus, kind: int, proxy: int, key: int) -> ContactRow:
    """When there is no more room, the last one is used again, and the step says so."""
    index = min(status.contacts, len(contacts) - 1)
    status.overflow |= index < status.contacts
    status.contacts = index + 1
    contact = contacts[index]
    contact.kind, contact.proxy, contact.key, contact.count, contact.has_link = kind, proxy, key, 0, 0
    contact.friction = contact.limit = contact.gap = contact.thickness = 0.0
    contact.scale, contact.strength = 1.0, 1e30
    for axis in range(3):
        contact.slip[axis] = contact.force[axis] = contact.last_force[axis] = contact.lever[axis] = 0.0
    return contact


@helper
def add_node(contact: ContactRow, collision_nodes: CollisionNodes, node: int, weight: float) -> None:
    if weight != 0:
        contact.nodes[contact.count], contact.weights[contact.count] = node, weight
        contact.count += 1
        strength = collision_nodes[node].strength * (_TEARING if contact.kind == TRACK else 1.0)
        contact.strength = min(contact.strength, strength)
        contact.has_link |= collision_nodes[node].link >= 0


@helper
def _box_in_world(proxy: ProxyRow, low: Vec3, high: Vec3, padding: float) -> tuple[Vec3, Vec3]:
    middle, half = add(turn(proxy.axes, mul(add(low, high), 0.5)), get(proxy.centre)), mul(sub(high, low), 0.5)
    reach, axes = (padding, padding, padding), proxy.axes
    for axis in range(3):
        reach = mad(reach, (abs(axes[0, axis]), abs(axes[1, axis]), abs(axes[2, axis])), half[axis])
    return sub(middle, reach), add(middle, reach)


@helper
def _overlapping(
    piece: PieceRow, points: PiecePoints, a: Vec3, b: Vec3, c: Vec3, normal: Vec3, guess: Vec3
) -> tuple[float, Vec3, Vec3]:
    """For cores that overlap: the shallowest of a few ways out."""
    best, way = -math.inf, guess
    edge = sub(b, a)
    for direction in (guess, normal, mul(normal, -1.0), unit((edge[1], -edge[0], 0.0)), unit((-edge[1], edge[0], 0.0))):
        depth = min(dot(a, direction), min(dot(b, direction), dot(c, direction)))
        depth -= dot(support(piece, points, direction), direction)
        if depth > best:
            best, way = depth, direction
    return best, way, on_triangle(support(piece, points, way), a, b, c)


@helper
def _add_touch(
    shared: _Shared, pair: _Pair, feature: FeatureRow, part: int, found: tuple[float, Vec3, Vec3], step: float
) -> None:
    """`found` is a distance from the piece's core, a normal in its frame, and the feature's weights."""
    (positions, velocities, collision_nodes, contacts, status) = shared
    (body, proxy, piece, keys) = pair
    (distance, normal, weights) = found
    normal, gap = turn(proxy.axes, turn(piece.axes, normal)), distance - body.radius - piece.radius
    p, q, r = corners(positions, feature)
    lever = sub(mad(mix(p, q, r, weights), normal, -body.radius), get(proxy.centre))
    p, q, r = corners(velocities, feature)
    if gap < SLACK * body.edge_length + 1.5 * step * norm(sub(mix(p, q, r, weights), at_lever(proxy.velocity, lever))):
        key = mixed(mixed(mixed(keys[1] * 7 + part + 1, feature.nodes[0]), feature.nodes[1]), feature.nodes[2])
        contact = new_contact(contacts, status, TOUCH, keys[0], key)
        for index in range(3):
            add_node(contact, collision_nodes, feature.nodes[index], weights[index])
        contact.gap, contact.friction = gap, body.friction * proxy.friction
        put(contact.normal, normal)
        put(contact.lever, lever)


@stage
def _meet_between(
    shared: _Shared,
    shape: tuple[PiecePoints, Simplex],
    pair: _Pair,
    feature: FeatureRow,
    guess: Vec3,
    most: float,
    bulge: float,
    step: float,
) -> None:
    """Where a piece comes nearer than `most` between a feature's nodes. A corner or an edge may cross several edges."""
    (points, simplex), collision_nodes, (body, _, piece, _) = shape, shared[2], pair
    a = get(collision_nodes[feature.nodes[0]].local)
    b = get(collision_nodes[feature.nodes[1]].local)
    c = get(collision_nodes[feature.nodes[2]].local)
    is_cornered = feature.size == 3 and piece.kind != BALL
    for part in range(3, 7 if is_cornered else 4):  # the whole feature, and then its edges
        if part > 3 and not feature.owns >> (part - 1) & 1:
            continue
        p, q, r = ((a, b, c), (a, b, b), (b, c, c), (c, a, a))[part - 3]
        if piece.kind == BALL:
            weights = on_triangle(NIL, a, b, c)
            distance, normal = norm(mix(a, b, c, weights)), unit(mix(a, b, c, weights))
        else:
            distance, normal, weights = to_feature(piece, points, p, q, r, guess, most, simplex)
        if part == 3:
            guess = normal
            if distance > max(most, 0.0):
                return
        outward = unit(cross(sub(b, a), sub(c, a)))
        if body.is_solid and (distance == 0 or dot(normal, outward) > 0.3):  # the piece has got under the skin
            if part > 3:
                continue
            normal = mul(outward, -1.0)
            deepest = support(piece, points, normal)
            distance, weights = dot(sub(a, deepest), normal), on_triangle(deepest, a, b, c)
        elif distance == 0:
            distance, normal, weights = _overlapping(piece, points, p, q, r, outward, guess)
        if part > 3:
            u, w = weights[0], 1 - weights[0]
            weights = ((u, w, 0.0), (0.0, u, w), (w, 0.0, u))[part - 4]
        elif is_cornered and min(weights[0], min(weights[1], weights[2])) == 0:
            continue
        if max(weights[0], max(weights[1], weights[2])) < 0.999 and -0.5 * body.edge_length < distance <= most:
            _add_touch(shared, pair, feature, part, (distance + bulge, normal, weights), step)


@helper
def _is_clear(collision_nodes: CollisionNodes, feature: FeatureRow, nearest: float, most: float) -> tuple[bool, Vec3]:
    """Whether its nodes show that all of it is farther than `most`; and else, the likeliest direction between them."""
    a = get(collision_nodes[feature.nodes[0]].local)
    b = get(collision_nodes[feature.nodes[1]].local)
    c = get(collision_nodes[feature.nodes[2]].local)
    ab, bc, ca = dot(sub(a, b), sub(a, b)), dot(sub(b, c), sub(b, c)), dot(sub(c, a), sub(c, a))
    if nearest > 0 and nearest**2 - max((ab + bc + ca) / 8, max(ab, max(bc, ca)) / 4) > most**2:
        return True, NIL
    bound, guess = -math.inf, NIL
    for corner in range(feature.size):
        collider = collision_nodes[feature.nodes[corner]]
        normal = get(collider.normal)
        lowest = min(dot(a, normal), min(dot(b, normal), dot(c, normal)))
        plane = collider.distance + lowest - dot(get(collider.local), normal)
        if plane > most:
            return True, NIL
        if plane > bound:
            bound, guess = plane, normal
    return False, guess


@stage
def _meet_piece(arrays: SoftArrays, pair: _Pair, leaf: int, low: Vec3, high: Vec3, reach: float, step: float) -> None:
    """From `leaf` on, in this box. A node's distance is kept while the stamp stays the same."""
    (body, proxy, piece, keys), collision_nodes, status = pair, arrays.collision_nodes, arrays.status[0]
    shared = arrays.positions, arrays.velocities, collision_nodes, arrays.contacts, status
    most, origin = body.radius + piece.radius + reach, add(turn(proxy.axes, get(piece.centre)), get(proxy.centre))
    status.stamp += 1
    is_ball = piece.kind == BALL
    allowed = min(_SMOOTH * body.edge_length, body.radius, (body.radius + piece.radius) / 2)
    while leaf:
        feature = arrays.features[body.features[0] - body.leaves + leaf]
        leaf, nearest = find(arrays.boxes, body.tree, body.leaves, after(leaf), low, high), math.inf
        if feature.ignores == keys[0]:
            continue
        for corner in range(feature.size):
            collider = collision_nodes[feature.nodes[corner]]
            if collider.stamp != status.stamp:
                offset = sub(row(arrays.positions, feature.nodes[corner]), origin)
                local = unturn(piece.axes, unturn(proxy.axes, offset))
                if is_ball:
                    collider.distance, normal = norm(local), unit(local)
                else:
                    collider.distance, normal = to_point(
                        piece, arrays.points, arrays.planes, local, most, arrays.simplex
                    )
                collider.stamp = status.stamp
                put(collider.local, local)
                put(collider.normal, normal)
            nearest = min(nearest, collider.distance)
            if collider.distance <= most and feature.owns >> corner & 1:
                weights = 1.0 * (corner == 0), 1.0 * (corner == 1), 1.0 * (corner == 2)
                _add_touch(shared, pair, feature, corner, (collider.distance, get(collider.normal), weights), step)
        bulge = allowed if feature.size == 3 else _SMOOTH * body.radius
        within = min(most, nearest - bulge * (0.9 if is_ball else 0.5))  # with a margin, or a contact would come and go
        is_clear, guess = _is_clear(collision_nodes, feature, nearest, within)
        if not is_clear and nearest > piece.radius - _SUNK * body.edge_length:
            _meet_between(shared, (arrays.points, arrays.simplex), pair, feature, guess, within, bulge, step)


@stage
def find_rigid_contacts(arrays: SoftArrays, body_index: int, proxy_index: int, step: float) -> None:
    body, proxy, boxes = arrays.bodies[body_index], arrays.proxies[proxy_index], arrays.boxes
    box, centre = boxes[body.tree + 1], get(proxy.centre)
    low, high = (box[0], box[1], box[2]), (box[3], box[4], box[5])
    lever = norm(sub(mul(add(low, high), 0.5), centre)) + norm(sub(high, low)) / 2
    speed = body.speed + norm(row(proxy.velocity, 0)) + norm(row(proxy.velocity, 1)) * lever
    reach = SLACK * body.edge_length + 1.5 * step * speed
    at, padding = 1, body.radius + reach + body.drift
    while at:
        box, leaf = boxes[proxy.tree + at], 0
        if box[0] <= box[3]:
            low, high = _box_in_world(proxy, (box[0], box[1], box[2]), (box[3], box[4], box[5]), padding)
            leaf = find(boxes, body.tree, body.leaves, 1, low, high)
        if leaf and at < proxy.leaves:
            at *= 2
            continue
        if leaf:
            piece = proxy.first_piece + at - proxy.leaves
            _meet_piece(arrays, (body, proxy, arrays.pieces[piece], (proxy_index, piece)), leaf, low, high, reach, step)
        at = after(at)
