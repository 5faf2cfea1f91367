"""Finding where the edges of soft bodies cross."""

from __future__ import annotations

import math

from ambf_sim.solvers.kernels.box_trees import after, bounds, corners, find
from ambf_sim.solvers.kernels.compiling import helper, stage
from ambf_sim.solvers.kernels.nearest import between_segments
from ambf_sim.solvers.kernels.records import WORLD, BodyRow, Boxes, FeatureRow, Features, Positions, Velocities
from ambf_sim.solvers.kernels.vectors import NIL, Vec3, add, cross, dot, mad, mix, mul, norm, put, row, sub, unit
from ambf_sim.solvers.soft.kernels import quads
from ambf_sim.solvers.soft.kernels.collision.contact_list import SLACK, add_node, new_contact
from ambf_sim.solvers.soft.kernels.collision.holds import is_at_hole
from ambf_sim.solvers.soft.kernels.collision.islands import closing_speed_at
from ambf_sim.solvers.soft.kernels.collision.proximity import (
    SKIN,
    THICKEST,
    closing_of,
    creased,
    facing_of,
    has_node,
    is_joined_to,
    lie_flat,
    spread_at,
)
from ambf_sim.solvers.soft.kernels.collision.warm_start import mixed
from ambf_sim.solvers.soft.kernels.quads import load_row, total
from ambf_sim.solvers.soft.kernels.records.arrays import SoftArrays, SoftStatus
from ambf_sim.solvers.soft.kernels.records.contacts import TOUCH, CollisionNodes, Contacts, Holes
from ambf_sim.solvers.soft.kernels.records.pairs import Islands

_ASKEW = 0.3  # the sine by which a way out may miss the angle between an edge's two normals
_Surface = tuple[Positions, Features, Boxes]
_Shared = tuple[Positions, Positions, Velocities, CollisionNodes, Contacts, SoftStatus, Holes, Islands, _Surface]


@stage
def _side_of_edge(surface: _Surface, tissue: BodyRow, face: FeatureRow, edge: int, direction: Vec3) -> float:
    """For a direction from an edge that is behind this one of its faces.

    1 if it is outside the other face. -1 if it is inside, and the way out is back over the edge. Otherwise 0.
    """
    (positions, features, boxes), start, end = surface, face.nodes[edge], face.nodes[(edge + 1) % 3]
    a, b = row(positions, start), row(positions, end)
    along, middle, own = unit(sub(b, a)), mul(add(a, b), 0.5), facing_of(positions, face)
    is_over = dot(direction, cross(own, along)) > -_ASKEW
    low, high = bounds(middle, middle, middle, tissue.drift + 1e-6 * tissue.edge_length)
    at = find(boxes, tissue.tree, tissue.leaves, 1, low, high)
    while at:
        other = features[tissue.features[0] + at - tissue.leaves]
        if has_node(other, start) and has_node(other, end) and not has_node(other, face.nodes[(edge + 2) % 3]):
            theirs = facing_of(positions, other)
            if dot(direction, theirs) > 0:
                return 1.0 * (dot(theirs, cross(own, along)) < 0)
            return -1.0 * (is_over and dot(direction, cross(along, theirs)) > -_ASKEW)
        at = find(boxes, tissue.tree, tissue.leaves, after(at), low, high)
    return 0.0


@helper
def _is_well_clear(positions: Positions, segment: FeatureRow, face: FeatureRow, look: float) -> bool:
    """Whether it is in front of the face, and surely farther than `look`. Most faces whose boxes are in reach are."""
    p, q = load_row(positions, segment.nodes[0]), load_row(positions, segment.nodes[1])
    a, b, c = load_row(positions, face.nodes[0]), load_row(positions, face.nodes[1]), load_row(positions, face.nodes[2])
    normal, away = quads.cross(b - a, c - a), (p + q) * 1.5 - a - b - c
    height = min(total((p - a) * normal), total((q - a) * normal))
    gap = min(total(p * away), total(q * away)) - max(total(a * away), max(total(b * away), total(c * away)))
    is_above = height * height > look * look * total(normal * normal)
    return bool((height > 0) & (is_above | ((gap > 0) & (gap * gap > look * look * total(away * away)))))


@stage
def _meet_edges(
    shared: _Shared, body: BodyRow, other: BodyRow, own: FeatureRow, theirs: FeatureRow, thickness: float, step: float
) -> float:
    """Returns the least distance between them."""
    (positions, rest, velocities, collision_nodes, contacts, status, holes, islands, surface) = shared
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
        if other.is_solid and dot(normal, facing_of(positions, theirs)) < 0:
            side = _side_of_edge(surface, other, theirs, second, normal) if distance < SKIN * other.edge_length else 0
            if not side or (side < 0 and not 0 < t < 1):
                continue
            distance, normal = side * distance, mul(normal, side)
        speed = closing_of(
            mix(row(velocities, i), row(velocities, j), NIL, (1 - s, s, 0.0)),
            mix(row(velocities, k), row(velocities, n), NIL, (1 - t, t, 0.0)),
            body,
            spread_at(islands, collision_nodes, i, k),
        )
        kept = thickness
        if body.has_faces and body.nodes[0] == other.nodes[0]:
            start, end = mix(row(rest, i), row(rest, j), NIL, (1 - s, s, 0.0)), row(rest, k)
            kept *= creased(sub(start, mad(end, sub(row(rest, n), end), t)), body)
        if distance - kept < slack + 1.5 * step * speed + (0.0 if other.has_faces else thickness):
            if other.is_solid and is_at_hole(holes, positions, mad(a, sub(b, a), s), other, distance < 0):
                continue
            contact = new_contact(contacts, status, TOUCH, WORLD, mixed(mixed(mixed(mixed(-1, i), j), k), n))
            add_node(contact, collision_nodes, i, 1 - s)
            add_node(contact, collision_nodes, j, s)
            add_node(contact, collision_nodes, k, t - 1)
            add_node(contact, collision_nodes, n, -t)
            contact.gap, contact.friction = distance - kept, body.friction * other.friction
            contact.thickness = kept * (body.has_faces and not other.is_solid)
            put(contact.normal, normal)
    return clearance


@stage
def find_crossing_edges(arrays: SoftArrays, first: int, second: int, step: float) -> None:
    """A segment against any edge, and a sheet's edges against another's. Each pair is found once."""
    body, other, is_own = arrays.bodies[first], arrays.bodies[second], first == second
    positions, features, boxes = arrays.positions, arrays.features, arrays.boxes
    nodes, islands = arrays.collision_nodes, arrays.islands
    rest, status, surface = arrays.rest_positions, arrays.status[0], (positions, features, boxes)
    shared = positions, rest, arrays.velocities, nodes, arrays.contacts, status, arrays.holes, islands, surface
    thickness, slack = body.radius + other.radius, SLACK * min(body.edge_length, other.edge_length)
    if is_own and body.has_faces:
        thickness = min(thickness, THICKEST * body.edge_length)
    reach = thickness * (1 if other.has_faces else 2) + slack
    for index in range(body.features[0], body.features[1]):
        own = features[index]
        island = islands[nodes[own.nodes[0]].island]
        if (other.is_solid and (own.is_buried or own.size == 3)) or (is_own and own.due > island.odometer):
            continue
        if not is_own and is_joined_to(nodes, own, second):
            continue
        speed = max(
            closing_speed_at(arrays, island, own.nodes[0], other), closing_speed_at(arrays, island, own.nodes[1], other)
        )
        look = reach + max(1.5 * step * speed, SKIN * body.edge_length if is_own else 0.0)
        (a, b, c), clearance, facing = corners(positions, own), look, facing_of(positions, own)
        low, high = bounds(a, b, c, look + other.drift)
        at = find(boxes, other.tree, other.leaves, 1, low, high)
        while at:
            number = other.features[0] + at - other.leaves
            theirs, at = features[number], find(boxes, other.tree, other.leaves, after(at), low, high)
            if theirs.size < own.size or (theirs.size == own.size and number <= index):
                continue
            if other.is_solid and _is_well_clear(positions, own, theirs, look):
                continue
            if (
                is_own
                and own.size == 2
                and theirs.size == 2
                and 0 < theirs.nodes[0] - float(own.nodes[0]) <= body.self_gap
            ):
                continue
            if not (lie_flat(arrays, body, own, facing, theirs) if is_own else is_joined_to(nodes, theirs, first)):
                clearance = min(clearance, _meet_edges(shared, body, other, own, theirs, thickness, step))
        if is_own:
            own.due = island.odometer + clearance - reach - 1.5 * step * island.approach
