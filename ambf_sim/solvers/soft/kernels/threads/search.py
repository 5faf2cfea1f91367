"""Finding where threads may touch themselves, each other and rigid bodies, along the strides of their blocks."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from ambf_sim.solvers.kernels.box_trees import after, bounds, find
from ambf_sim.solvers.kernels.compiling import helper, stage
from ambf_sim.solvers.kernels.nearest import between_segments, to_feature, to_point
from ambf_sim.solvers.kernels.records import WORLD, NearProxies, PieceRow
from ambf_sim.solvers.kernels.vectors import (
    TINY,
    Vec3,
    add,
    cross,
    dot,
    get,
    mad,
    mul,
    norm,
    put,
    sub,
    turn,
    unit,
    unturn,
)
from ambf_sim.solvers.soft.kernels.collision.soft_rigid import box_in_world, deepest_on_edge
from ambf_sim.solvers.soft.kernels.collision.warm_start import mixed
from ambf_sim.solvers.soft.kernels.records.arrays import SoftArrays
from ambf_sim.solvers.soft.kernels.records.contacts import TOUCH
from ambf_sim.solvers.soft.kernels.records.threads import Blocks, PairRow, ThreadRow
from ambf_sim.solvers.soft.kernels.threads.memory import recall_pairs, remember_pairs
from ambf_sim.solvers.soft.kernels.threads.pairs import SO_FAR, add_block, displacement, new_pair
from ambf_sim.solvers.soft.kernels.threads.roughness import NAP
from ambf_sim.solvers.soft.kernels.threads.segments import ends_of

_SKIN = 1.0  # radii
_LEEWAY = 0.75  # radii by which a block may miss the sweep that pairs were sought for
_BEND = 10.0  # radii: a thread whose tension can bend it this sharply is taut
_TIGHTEST = 0.6  # of the thread between two of its points: how far apart those stay, if that is under its thickness
_STRAIGHT = 0.85  # of the thread between two near neighbours: farther apart than this, they are not folded together
_ONE: Any = np.int64(1)  # numba would compile a function anew for a plain constant
_ROCKING = 0.1  # radii by which a segment's ends are tilted, to find both ends of what it lies on


@helper
def closing_between(blocks: Blocks, first: int, second: int) -> float:
    """The most that two segments' strides change the way between them by. These are their first blocks."""
    a, b, c, d = (
        get(blocks[first].stride),
        get(blocks[first + 1].stride),
        get(blocks[second].stride),
        get(blocks[second + 1].stride),
    )
    squared = 0.0
    for change in (sub(a, c), sub(a, d), sub(b, c), sub(b, d)):
        squared = max(squared, dot(change, change))
    return math.sqrt(squared)


@helper
def in_piece(arrays: SoftArrays, proxy: int, piece: PieceRow, block: int) -> tuple[Vec3, Vec3]:
    """A node's position and its stride, in the frame of a follower's piece."""
    follower, blocks = arrays.followers[proxy], arrays.blocks
    lever = sub(get(blocks[block].position), get(follower.centre))
    stride = sub(
        sub(get(blocks[block].stride), get(blocks[2 * proxy].stride)), cross(get(blocks[2 * proxy + 1].stride), lever)
    )
    return unturn(piece.axes, sub(unturn(follower.axes, lever), get(piece.centre))), unturn(
        piece.axes, unturn(follower.axes, stride)
    )


@helper
def _press(arrays: SoftArrays, pair: PairRow, normal: Vec3, distance: float, touching: float) -> None:
    pair.distance, pair.gap = distance, distance - touching
    put(pair.normal, normal)
    pair.bulk = pair.stiffness
    pair.depth = dot(displacement(arrays.blocks, pair, SO_FAR), normal) - pair.gap + NAP * pair.radius


@helper
def _are_parted(a: Vec3, b: Vec3, c: Vec3, d: Vec3, distance: float) -> bool:
    """Along the line between their middles. It spares most pairs of segments the exact measure."""
    line = sub(add(c, d), add(a, b))
    gap = min(dot(c, line), dot(d, line)) - max(dot(a, line), dot(b, line))
    return bool(gap > 0 and gap * gap > distance * distance * dot(line, line))


@helper
def _meet_segments(arrays: SoftArrays, first: int, second: int) -> None:
    own, theirs, blocks = arrays.segments[first], arrays.segments[second], arrays.blocks
    body, other = arrays.bodies[arrays.threads[own.thread].body], arrays.bodies[arrays.threads[theirs.thread].body]
    (a, b), (c, d), thickness = ends_of(blocks, own), ends_of(blocks, theirs), body.radius + other.radius
    between = theirs.arc - own.arc - own.rest if own.thread == theirs.thread else math.inf
    farthest = _STRAIGHT * between
    if between >= 2 * thickness:
        farthest = thickness + _SKIN * body.radius + closing_between(blocks, own.block, theirs.block)
    if _are_parted(a, b, c, d, farthest):
        return
    s, t = between_segments(a, b, c, d)
    offset = sub(mad(a, sub(b, a), s), mad(c, sub(d, c), t))
    distance = norm(offset)
    if distance > farthest:
        return
    thickness = min(thickness, _TIGHTEST * (between + (1 - s) * own.rest + t * theirs.rest))
    is_taut = max(own.tension, theirs.tension) * (_BEND * body.radius) ** 2 > arrays.threads[own.thread].bending
    if is_taut and distance < thickness + body.radius / 2:
        own.is_close = theirs.is_close = 1
    pair = new_pair(arrays, TOUCH, mixed(mixed(-1, blocks[own.block].node), blocks[theirs.block].node), first, WORLD)
    pair.count, pair.segments[1], pair.friction = 4, second, body.friction * other.friction
    pair.stiffness = min(pair.stiffness, arrays.threads[theirs.thread].contact_stiffness)
    pair.tension = max(pair.tension, abs(theirs.tension))
    for index, (block, weight) in enumerate(
        ((own.block, 1 - s), (own.block + 1, s), (theirs.block, t - 1), (theirs.block + 1, -t))
    ):
        pair.blocks[index], pair.weights[index] = block, weight
    _press(arrays, pair, unit(offset if distance > TINY else cross(sub(b, a), sub(d, c))), distance, thickness)


@stage
def _meet_thread(arrays: SoftArrays, own: ThreadRow, theirs: ThreadRow) -> None:
    body, other = arrays.bodies[own.body], arrays.bodies[theirs.body]
    padding = (1 + _SKIN) * body.radius + other.radius
    for index in range(own.segments[0], own.segments[1] - (own.body == theirs.body)):
        box = arrays.boxes[body.tree + body.leaves + index - own.segments[0]]
        low, high = bounds(get(box), get(box[3:]), get(box), padding)
        start = after(other.leaves + index + 1 - own.segments[0]) if own.body == theirs.body else 1
        at = find(arrays.boxes, other.tree, other.leaves, start, low, high)
        while at:
            _meet_segments(arrays, index, theirs.segments[0] + at - other.leaves)
            at = find(arrays.boxes, other.tree, other.leaves, after(at), low, high)


@stage
def _add_touch(arrays: SoftArrays, where: tuple[int, int, int], side: int, found: tuple[float, Vec3, float]) -> None:
    """`where` is a segment, a proxy and its piece. `found` is a distance, a normal and the way along the segment."""
    (index, proxy, piece), (distance, normal, along) = where, found
    segment, follower, status = arrays.segments[index], arrays.followers[proxy], arrays.thread_status[0]
    last, shape = arrays.pairs[status.pairs - 1], arrays.pieces[piece]
    along = along if 1e-6 < along < 1 - 1e-6 else 1.0 * (along > 0.5)
    is_repeat = status.pairs > status.held_pairs and last.piece == piece and last.count == 1
    if is_repeat and not (side or along) and last.blocks[0] == segment.block:
        last.bulk *= 2
        return
    is_node = along == side
    key = mixed(3 * piece + (2 if is_node else side), arrays.blocks[segment.block + side * is_node].node)
    pair = new_pair(arrays, TOUCH, key, index, proxy)
    pair.piece, pair.source, pair.stiffness = piece, side, pair.stiffness / 2
    pair.friction = arrays.bodies[arrays.threads[segment.thread].body].friction * arrays.proxies[proxy].friction
    for end, weight in enumerate((1 - along, along)):
        if weight:
            add_block(pair, segment.block + end, weight)
    a, b = ends_of(arrays.blocks, segment)
    put(pair.lever, sub(mad(a, sub(b, a), along), get(follower.centre)))
    _press(arrays, pair, turn(follower.axes, turn(shape.axes, normal)), distance, pair.radius + shape.radius)


@stage
def _meet_piece(arrays: SoftArrays, where: tuple[int, int, int], radius: float) -> None:
    """With two contacts, at the ends of the stretch that lies on it. One would rock, and jump from end to end."""
    block, piece, points, simplex = (
        arrays.segments[where[0]].block,
        arrays.pieces[where[2]],
        arrays.points,
        arrays.simplex,
    )
    (a, first), (b, second) = in_piece(arrays, where[1], piece, block), in_piece(arrays, where[1], piece, block + 1)
    touching, line = radius + piece.radius, sub(b, a)
    most = touching + _SKIN * radius + max(norm(first), norm(second))
    own, facing = to_point(piece, points, arrays.planes, a, most, simplex)
    if own + min(dot(line, facing), 0.0) > most:
        return
    theirs, way = to_point(piece, points, arrays.planes, b, most, simplex)
    if theirs + min(-dot(line, way), 0.0) > most:
        return
    if min(own, theirs) <= 0 or (dot(facing, way) > 1 - 1e-9 and max(own, theirs) <= most):
        for side in range(2):
            _add_touch(arrays, where, side, (theirs, way, 1.0) if side else (own, facing, 0.0))
        return
    distance, normal, weights = (own, facing, (1.0, 0.0, 0.0)) if own < theirs else (theirs, way, (0.0, 1.0, 0.0))
    if dot(line, facing) < 0 < dot(line, way):  # it is nearer still between its ends
        distance, normal, weights = to_feature(piece, points, a, b, b, normal, most, simplex)
    if distance == 0:
        distance, normal, weights = deepest_on_edge(piece, (points, arrays.planes, simplex), a, b)
    if distance <= 0 or touching + radius / 2 < distance <= most:
        _add_touch(arrays, where, _ONE, (distance, normal, 1 - weights[0]))
    elif distance <= most:
        arrays.segments[where[0]].is_close = 1
        for side in range(2):
            tilt = mul(normal, 2 * _ROCKING * radius * (2 * side - 1))
            if weights[0] * (1 - weights[0]) == 0 and (2 * weights[0] - 1) * dot(sub(line, tilt), normal) >= 0:
                _add_touch(arrays, where, side, (distance, normal, 1 - weights[0]))  # that end is still the nearest
                continue
            p, q = mad(a, tilt, 1 - weights[0]), mad(b, tilt, -weights[0])
            along = 1 - to_feature(piece, points, p, q, q, normal, math.inf, simplex)[2][0]
            height, outward = to_point(piece, points, arrays.planes, mad(a, line, along), math.inf, simplex)
            _add_touch(arrays, where, side, (height, outward, along))


@stage
def _meet_proxy(arrays: SoftArrays, thread: ThreadRow, index: int) -> None:
    body, proxy, follower, boxes = (
        arrays.bodies[thread.body],
        arrays.proxies[index],
        arrays.followers[index],
        arrays.boxes,
    )
    box = boxes[body.tree + 1]
    lever = (
        norm(sub(mul(add(get(box), get(box[3:])), 0.5), get(follower.centre))) + norm(sub(get(box[3:]), get(box))) / 2
    )
    stride = norm(get(arrays.blocks[2 * index].stride)) + norm(get(arrays.blocks[2 * index + 1].stride)) * lever
    at, padding = 1, (1 + _SKIN) * body.radius + stride
    while at:
        box, leaf = boxes[proxy.tree + at], 0
        if box[0] <= box[3]:
            low, high = box_in_world(follower, get(box), get(box[3:]), padding)
            leaf = find(boxes, body.tree, body.leaves, 1, low, high)
        if leaf and at < proxy.leaves:
            at *= 2
            continue
        while leaf:
            number = thread.segments[0] + leaf - body.leaves
            if arrays.segments[number].ignores != index:
                _meet_piece(arrays, (number, index, proxy.first_piece + at - proxy.leaves), body.radius)
            leaf = find(boxes, body.tree, body.leaves, after(leaf), low, high)
        at = after(at)


@stage
def _fit_to_strides(arrays: SoftArrays, thread: ThreadRow) -> None:
    """Its tree, so that each leaf holds all that its segment sweeps."""
    body = arrays.bodies[thread.body]
    for leaf, segment in enumerate(arrays.segments[thread.segments[0] : thread.segments[1]]):
        first, second = arrays.blocks[segment.block], arrays.blocks[segment.block + 1]
        box = arrays.boxes[body.tree + body.leaves + leaf]
        for axis in range(3):
            a, b = first.position[axis], second.position[axis]
            c, d = a + first.stride[axis], b + second.stride[axis]
            box[axis], box[axis + 3] = min(min(a, b), min(c, d)), max(max(a, b), max(c, d))
    for at in range(body.leaves - 1, 0, -1):
        box, left, right = arrays.boxes[body.tree + at], body.tree + 2 * at, body.tree + 2 * at + 1
        for axis in range(3):
            box[axis] = min(arrays.boxes[left, axis], arrays.boxes[right, axis])
            box[axis + 3] = max(arrays.boxes[left, axis + 3], arrays.boxes[right, axis + 3])


@stage
def find_pairs(arrays: SoftArrays, near: NearProxies, is_new_step: bool) -> None:
    status = arrays.thread_status[0]
    if not is_new_step:
        remember_pairs(arrays)
    status.pairs = status.held_pairs
    for block in arrays.blocks[: status.blocks]:
        put(block.sweep, get(block.stride))
    for thread in arrays.threads:
        _fit_to_strides(arrays, thread)
    for first, thread in enumerate(arrays.threads):
        for other in arrays.threads[first:]:
            if arrays.meets_soft[thread.body, other.body]:
                _meet_thread(arrays, thread, other)
        for proxy in near:
            if arrays.meets_rigid[thread.body, proxy]:
                _meet_proxy(arrays, thread, proxy)
    recall_pairs(arrays, is_new_step)


@stage
def are_pairs_complete(arrays: SoftArrays, near: NearProxies) -> bool:
    """Whether the strides are near enough to some share of those that the pairs were sought for."""
    along = squares = 0.0
    for block in arrays.blocks[2 * len(arrays.proxies) : arrays.thread_status[0].blocks]:
        along, squares = (
            along + dot(get(block.stride), get(block.sweep)),
            squares + dot(get(block.sweep), get(block.sweep)),
        )
    share = min(max(along / (squares + TINY), 0.0), 1.0)
    for thread in arrays.threads:
        body, miss = arrays.bodies[thread.body], 0.0
        for block in arrays.blocks[thread.blocks[0] : thread.blocks[1]]:
            miss = max(miss, norm(mad(get(block.stride), get(block.sweep), -share)))
        if miss > _LEEWAY * body.radius:
            return False
        for proxy in near:
            linear, angular, box = arrays.blocks[2 * proxy], arrays.blocks[2 * proxy + 1], arrays.boxes[body.tree + 1]
            lever = norm(sub(get(box), get(arrays.followers[proxy].centre))) + norm(sub(get(box[3:]), get(box)))
            way = norm(sub(get(linear.stride), get(linear.sweep))) + lever * norm(
                sub(get(angular.stride), get(angular.sweep))
            )
            if way > _LEEWAY * body.radius:
                return False
    return True
