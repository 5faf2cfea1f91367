"""Finding where the nodes of soft bodies meet their faces."""

from __future__ import annotations

from ambf_sim.solvers.kernels.box_trees import after, bounds, corners, find
from ambf_sim.solvers.kernels.compiling import helper, stage
from ambf_sim.solvers.kernels.nearest import on_triangle
from ambf_sim.solvers.kernels.records import WORLD, BodyRow, FeatureRow, Positions
from ambf_sim.solvers.kernels.vectors import (
    NIL,
    TINY,
    Vec3,
    add,
    cross,
    dot,
    get,
    mad,
    mix,
    norm,
    put,
    row,
    sub,
    unit,
)
from ambf_sim.solvers.soft.kernels import quads
from ambf_sim.solvers.soft.kernels.bonds import is_bonded, play_between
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
from ambf_sim.solvers.soft.kernels.records.arrays import SoftArrays
from ambf_sim.solvers.soft.kernels.records.contacts import TOUCH
from ambf_sim.solvers.soft.kernels.records.pairs import SLOTS, CandidateRow, IslandRow, LookoutRow
from ambf_sim.solvers.soft.kernels.sizes import edge_at

_OWN_SKIN = 0.08  # of an edge: deeper than this, a node that was behind a face at rest is on a thin part's far side
_CRUMPLED = 0.55  # a crush
_ACROSS = 0.3  # the sine of a node's height over a face at rest, past which the two look at each other
_BEHIND = 0.7  # the sine of a node's depth under a face, past which it is right behind it
_THICKEST_WALL = 6.0  # edges
_TURNING = 0.05  # of an edge: how far nodes may close before a normal is taken anew
_NEW_FACE = 0.15  # of an edge: a face that an overlapping node is this much deeper behind was not there at the start
_LEEWAY = 0.1  # of the other body's edge: how far a thread's node may go on one list of candidates
_STAGGER = 0.03  # so that a surface's nodes do not all list their candidates in the same step
_NEVER = 1e30


@helper
def _backs(arrays: SoftArrays, body: BodyRow, node: int, face: FeatureRow) -> bool:
    """Whether the node is on the far side of a wall from the face. If they meet, the wall has been crushed flat."""
    offset = sub(row(arrays.rest_positions, node), row(arrays.rest_positions, face.nodes[0]))
    (a, b, c), squared = corners(arrays.rest_positions, face), dot(offset, offset)
    normal = cross(sub(b, a), sub(c, a))
    height = dot(offset, normal)
    is_behind = (height < 0) & (height * height > 0.3**2 * squared * dot(normal, normal))
    return bool(is_behind & (squared < (_THICKEST_WALL * body.edge_length) ** 2))


@helper
def _is_beyond(positions: Positions, node: int, face: FeatureRow, near: float, look: float) -> bool:
    """Whether the node is surely farther than `look` from the face; or than `near`, unless it may be right behind it.

    Most faces whose boxes are in reach are, and this is far quicker than finding the nearest point.
    """
    p = load_row(positions, node)
    a, b = p - load_row(positions, face.nodes[0]), p - load_row(positions, face.nodes[1])
    c = p - load_row(positions, face.nodes[2])
    away, normal = a + b + c, quads.cross(b - a, c - a)
    least = max(min(total(a * away), min(total(b * away), total(c * away))), 0.0)
    squared, height = least * least / (total(away * away) + TINY**2), total(a * normal)
    is_behind = (height < 0) & (height * height >= _BEHIND**2 * squared * total(normal * normal))
    return bool(squared > (look if is_behind else near) ** 2)


@helper
def _is_crumpled(arrays: SoftArrays, index: int, lookout: LookoutRow, face: FeatureRow) -> bool:
    """Whether the two are neighbours in tissue that is crushed nearly flat. Their contact would lock it in a tangle."""
    rest, crush = arrays.rest_positions, arrays.paces[index].crush
    if max(crush[0], crush[1]) < _CRUMPLED:
        return False
    offset, facing = sub(row(rest, lookout.node), row(rest, face.nodes[0])), facing_of(rest, face)
    is_opposite = dot(facing_of(rest, arrays.features[lookout.feature]), facing) < -0.5  # as the lips of a cut are
    is_opposite &= dot(offset, facing) > -_OWN_SKIN * arrays.bodies[index].edge_length
    is_opposite |= dot(offset, facing) > _ACROSS * norm(offset)  # as the walls of a tube are
    return bool(norm(offset) < _THICKEST_WALL * arrays.bodies[index].edge_length and not is_opposite)


@helper
def _own_skin(arrays: SoftArrays, body: BodyRow, node: int, face: FeatureRow) -> float:
    """How deep a node may be behind a face of its own body, and still be pushed out."""
    offset = sub(row(arrays.rest_positions, node), row(arrays.rest_positions, face.nodes[0]))
    edge = min(body.edge_length, edge_at(body, arrays.collision_nodes[face.nodes[0]]))
    was_behind = dot(offset, facing_of(arrays.rest_positions, face)) < -_OWN_SKIN * edge
    return float((_OWN_SKIN if was_behind else SKIN) * edge)


@helper
def _margins(body: BodyRow, other: BodyRow, is_own: bool, travel: float) -> tuple[float, float, float]:
    """How far a node stays from a face; how much nearer than foreseen it may get; and how far it looks."""
    thickness, slack = body.radius + other.radius, SLACK * min(body.edge_length, other.edge_length)
    if is_own:
        thickness = 0.0 if body.is_solid else min(thickness, THICKEST * body.edge_length)
    return thickness, slack, thickness + max(slack + travel, SKIN * other.edge_length)


@helper
def _outward(arrays: SoftArrays, island: IslandRow, lookout: LookoutRow) -> Vec3:
    """The mean normal of the faces at its node. It is kept while they can hardly have turned."""
    if lookout.outward_due <= island.odometer + lookout.lead:
        body, p, summed = arrays.bodies[island.body], row(arrays.positions, lookout.node), NIL
        low, high = bounds(p, p, p, body.drift + 1e-6 * body.edge_length)
        at = find(arrays.boxes, body.tree, body.leaves, 1, low, high)
        while at:
            face = arrays.features[body.features[0] + at - body.leaves]
            if has_node(face, lookout.node):
                a, b, c = corners(arrays.positions, face)
                summed = add(summed, cross(sub(b, a), sub(c, a)))
            at = find(arrays.boxes, body.tree, body.leaves, after(at), low, high)
        put(lookout.outward, unit(summed))
        lookout.outward_due = island.odometer + lookout.lead + _TURNING * body.edge_length
    return get(lookout.outward)


@stage
def _list_candidates(
    arrays: SoftArrays, island: IslandRow, index: int, second: int, at: int, step: float
) -> tuple[int, int]:
    """From this node of the second body's tree on. Returns where it has got to, as its slots may be too few."""
    lookout, body, positions = arrays.lookouts[index], arrays.bodies[island.body], arrays.positions
    own, p = arrays.features[lookout.feature], row(positions, lookout.node)
    facing, lookout.count = facing_of(positions, own), 0
    while second < len(arrays.bodies):
        other, is_own = arrays.bodies[second], second == island.body
        if arrays.meets_soft[island.body, second] and other.has_faces:
            speed = closing_speed_at(arrays, island, lookout.node, other)
            thickness, slack, look = _margins(body, other, is_own, 1.5 * step * speed)
            near = _margins(other, body, is_own, 1.5 * step * speed + _LEEWAY * other.edge_length * body.is_thread)[2]
            near, look = min(near, look), look if other.is_solid else min(near, look)
            approach = speed if body.is_thread else island.approach
            margin = (near - thickness - slack) * (1 - _STAGGER * (index % 16)) - 1.5 * step * approach
            lookout.due = min(lookout.due, island.odometer + lookout.lead + margin)
            if lookout.overlaps[1] > lookout.overlaps[0] and not is_own:
                look += near
            low, high = bounds(p, p, p, look + other.drift)
            at = find(arrays.boxes, other.tree, other.leaves, at, low, high)
            while at:
                number = other.features[0] + at - other.leaves
                face = arrays.features[number]
                if not (
                    face.size < 3
                    or has_node(face, lookout.node)
                    or _is_beyond(positions, lookout.node, face, near, look)
                    or (is_own and lie_flat(arrays, body, own, facing, face))
                    or (is_own and body.is_solid and _backs(arrays, body, lookout.node, face))
                ):
                    a, b, c = corners(positions, face)
                    offset = sub(p, mix(a, b, c, on_triangle(p, a, b, c)))
                    is_behind = dot(offset, unit(cross(sub(b, a), sub(c, a)))) < -_BEHIND * norm(offset)
                    if norm(offset) <= (look if is_behind else near):
                        if lookout.count == SLOTS:
                            return second, at
                        candidate = arrays.candidates[SLOTS * index + lookout.count]
                        candidate.due, candidate.face, candidate.body = 0.0, number, second
                        lookout.count += 1
                at = find(arrays.boxes, other.tree, other.leaves, after(at), low, high)
        second, at = second + 1, 1
    return second, at


@helper
def _eased(arrays: SoftArrays, first: int, lookout: LookoutRow, candidate: CandidateRow, gap: float) -> float:
    """A gap, with the depth that the node has had from the start, and the play of a bond."""
    body, other, nodes = arrays.bodies[first], arrays.bodies[candidate.body], arrays.collision_nodes
    for index in range(lookout.overlaps[0], lookout.overlaps[1]):
        overlap = arrays.overlaps[index]
        if overlap.host == candidate.body and not overlap.is_out:
            gap += overlap.depth
            gap *= gap > -_NEW_FACE * min(body.edge_length, other.edge_length)
    has_play = is_bonded(nodes, lookout.node, candidate.body) | is_joined_to(
        nodes, arrays.features[candidate.face], first
    )
    return gap + (other.edge_length if body.is_chain else play_between(body, other)) * has_play


@stage
def _has_nearer_face(arrays: SoftArrays, index: int, body: int, distance: float) -> bool:
    """Just under a sharp edge a node is behind both sides, and must leave by the nearer."""
    p, is_nearer = row(arrays.positions, arrays.lookouts[index].node), False
    for candidate in arrays.candidates[SLOTS * index : SLOTS * index + arrays.lookouts[index].count]:
        a, b, c = corners(arrays.positions, arrays.features[candidate.face])
        is_nearer |= candidate.body == body and norm(sub(p, mix(a, b, c, on_triangle(p, a, b, c)))) < distance
    return is_nearer


@helper
def _meet_face(arrays: SoftArrays, island: IslandRow, index: int, candidate: CandidateRow, step: float) -> float:
    """Returns how far a lookout and the face may close before they must be looked at again."""
    lookout = arrays.lookouts[index]
    positions, collision_nodes, node = arrays.positions, arrays.collision_nodes, lookout.node
    body, other, is_own = arrays.bodies[island.body], arrays.bodies[candidate.body], island.body == candidate.body
    travel = 1.5 * step * closing_speed_at(arrays, island, node, other)
    face, p = arrays.features[candidate.face], row(positions, node)
    thickness, slack, look = _margins(body, other, is_own, travel)
    a, b, c = corners(positions, face)
    weights, outward = on_triangle(p, a, b, c), unit(cross(sub(b, a), sub(c, a)))
    offset = sub(p, mix(a, b, c, weights))
    distance, normal = norm(offset), unit(offset)
    clearance = distance - thickness - slack - travel
    if distance > look:
        return clearance
    if other.is_solid:
        if body.is_solid and dot(_outward(arrays, island, lookout), outward) > -0.3:
            return max(clearance, _TURNING * body.edge_length)
        if is_own and _is_crumpled(arrays, island.body, lookout, face):
            return slack
        if body.is_chain and is_at_hole(arrays.holes, positions, p, other, dot(normal, outward) < 0):
            return 0.0
        if body.is_solid or dot(normal, outward) < 0:
            aside = norm(mad(offset, outward, -dot(offset, outward))) - (slack if body.is_solid else 1e-3 * slack)
            if aside > 0:
                return max(clearance, aside) if body.is_solid else clearance
            distance, normal = dot(offset, outward), outward
            if body.is_chain and _has_nearer_face(arrays, index, candidate.body, -distance - slack):
                return 0.0
            if is_own and -distance > _own_skin(arrays, body, node, face):
                return slack
    a, b, c = corners(arrays.velocities, face)
    spread = spread_at(arrays.islands, collision_nodes, node, face.nodes[0])
    speed = closing_of(row(arrays.velocities, node), mix(a, b, c, weights), body, spread)
    if is_own and body.has_faces and not body.is_solid:
        a, b, c = corners(arrays.rest_positions, face)
        thickness *= creased(sub(row(arrays.rest_positions, node), mix(a, b, c, weights)), body)
    gap = distance - thickness if is_own else _eased(arrays, island.body, lookout, candidate, distance - thickness)
    if gap < slack + 1.5 * step * speed:
        contact = new_contact(arrays.contacts, arrays.status[0], TOUCH, WORLD, mixed(mixed(-2, candidate.face), node))
        add_node(contact, collision_nodes, node, 1.0)
        for each in range(3):
            add_node(contact, collision_nodes, face.nodes[each], -weights[each])
        contact.gap, contact.friction = gap, body.friction * other.friction
        contact.thickness = thickness * (body.has_faces and not (body.is_solid or other.is_solid))
        put(contact.normal, normal)
    return gap - slack - 1.5 * step * speed


@helper
def _is_exposed(arrays: SoftArrays, lookout: LookoutRow) -> bool:
    """Whether a thread's node is in use, and outside tissue. Its feature changes with the thread's resolution."""
    node = arrays.collision_nodes[lookout.node]
    thread = arrays.threads[arrays.segments[node.segment].thread]
    lookout.feature = arrays.bodies[thread.body].features[0] + node.segment - thread.segments[0]
    return not (node.is_dormant or arrays.features[lookout.feature].is_buried)


@stage
def find_nodes_on_faces(arrays: SoftArrays, step: float) -> None:
    """Each node of a surface keeps a list of the faces near it, and looks only at those that it may have reached."""
    for island in arrays.islands:
        for index in range(island.lookouts[0], island.lookouts[1] if island.is_sociable else 0):
            lookout, now = arrays.lookouts[index], island.odometer + arrays.lookouts[index].lead
            if lookout.wake > now or (arrays.bodies[island.body].is_thread and not _is_exposed(arrays, lookout)):
                continue
            second, at, wake, batches = len(arrays.bodies), 1, _NEVER, 0
            if lookout.due <= now:
                second, lookout.due = 0, _NEVER
            while True:
                if second < len(arrays.bodies):
                    second, at = _list_candidates(arrays, island, index, second, at, step)
                for slot in range(SLOTS * index, SLOTS * index + lookout.count):
                    candidate = arrays.candidates[slot]
                    if candidate.due <= now:
                        candidate.due = now + max(_meet_face(arrays, island, index, candidate, step), 0.0)
                    wake = min(wake, candidate.due)
                batches += 1
                if second == len(arrays.bodies):
                    break
            lookout.wake = min(wake, lookout.due)
            if batches > 1:  # it has kept only the last of them
                lookout.due = lookout.wake
