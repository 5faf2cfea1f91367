"""The points at which two links touch, or could within a sub-step.

A point that is still apart lets the two close just that gap, so nothing tunnels. Its plane is the one on which they
would meet if they kept their velocities. If they would only graze, it is one that lets them pass, which is what makes
the joints between triangles and tiles smooth.
"""

from __future__ import annotations

import math

from ambf_sim.solvers.kernels.box_trees import after, find
from ambf_sim.solvers.kernels.compiling import helper, stage
from ambf_sim.solvers.kernels.records import CYLINDER, PiecePlanes, PiecePoints, PieceRow
from ambf_sim.solvers.kernels.tables import Floats, Rotation
from ambf_sim.solvers.kernels.vectors import (
    NIL,
    Vec3,
    add,
    cross,
    dot,
    get,
    mad,
    mul,
    norm,
    row,
    sub,
    turn,
    unit,
    unturn,
)
from ambf_sim.solvers.rigid.kernels.collision.distance import (
    Frame,
    face_count,
    face_normal,
    farthest,
    inward,
    nearest,
    outward,
    placed,
    separation,
    shifted,
)
from ambf_sim.solvers.rigid.kernels.collision.faces import ALIGNED, facing_points
from ambf_sim.solvers.rigid.kernels.collision.patches import add_point
from ambf_sim.solvers.rigid.kernels.kinematics import AXES, spin_of, velocity_at
from ambf_sim.solvers.rigid.kernels.records import STATIC, Colliders, LinkRow, Links

SLOP = 5e-6  # m: overlaps up to this are left as they are. Bullet leaves resting bodies nearly as deep
_MOST_ADVANCES = 12
_GLANCING = 1e-3  # the sine of the angle from which a body counts as approaching


@helper
def slop_of(first: LinkRow, second: LinkRow) -> float:
    thinnest = min(first.half[0], first.half[1], first.half[2])
    if second.motion != STATIC:
        thinnest = min(thinnest, second.half[0], second.half[1], second.half[2])
    return min(SLOP, 0.005 * thinnest + 1e-7)


@helper
def _frame(axes: Rotation, origin: Vec3) -> Frame:
    return get(axes[:, 0]), get(axes[:, 1]), get(axes[:, 2]), origin


@stage
def _within(outer: Frame, inner: Frame) -> Frame:
    """`inner` as seen from `outer`."""
    origin = inward(outer, sub(inner[3], outer[3]))
    return inward(outer, inner[0]), inward(outer, inner[1]), inward(outer, inner[2]), origin


@stage
def _piece_frame(link: LinkRow, piece: PieceRow) -> Frame:
    own, origin = _frame(piece.axes, NIL), add(get(link.centre), turn(link.axes, get(piece.centre)))
    return turn(link.axes, own[0]), turn(link.axes, own[1]), turn(link.axes, own[2]), origin


@stage
def box_around(frame: Frame, middle: Vec3, half: Vec3, margin: float) -> tuple[Vec3, Vec3]:
    size = margin, margin, margin
    for axis in range(3):
        size = mad(size, (abs(frame[axis][0]), abs(frame[axis][1]), abs(frame[axis][2])), half[axis])
    return sub(placed(frame, middle), size), add(placed(frame, middle), size)


@helper
def link_frame(link: LinkRow) -> Frame:
    return _frame(link.axes, get(link.centre))


@stage
def _sweep(
    first: PieceRow,
    frame: Frame,
    ball: tuple[Vec3, float],
    second: PieceRow,
    points: PiecePoints,
    planes: PiecePlanes,
    simplex: Floats,
    start: tuple[float, Vec3, Vec3],
    stride: Vec3,
    graze: float,
) -> tuple[float, tuple[float, Vec3, Vec3]]:
    """By conservative advancement: the part of its stride after which the first hits, and how the two then lie.

    That part is negative if it passes, and the normal is then across the stride.
    """
    done, part, now, hit = 0.0, 0.0, start, start
    for _ in range(_MOST_ADVANCES):
        closing = -dot(stride, now[1])
        if now[0] + graze < 0.1 * graze:
            break
        if closing < _GLANCING * norm(stride):
            normal = unit(mad(now[1], stride, closing / dot(stride, stride)))
            gap = separation(first, frame, second, points, normal) - first.radius - second.radius
            if gap > -graze:
                return -1.0, (gap + graze, normal, farthest(first, frame, points, mul(normal, -1.0)))
            break
        done += (now[0] + graze) / closing
        now = nearest(first, shifted(frame, mul(stride, done)), ball, second, points, planes, simplex, math.inf)
        if done <= 1 and dot(stride, now[1]) < 0:
            part, hit = done, now
    return part, hit


@stage
def _flush_face(
    first: PieceRow,
    frame: Frame,
    second: PieceRow,
    points: PiecePoints,
    planes: PiecePlanes,
    start: tuple[float, Vec3, Vec3],
    stride: Vec3,
    graze: float,
) -> tuple[float, Vec3]:
    """The gap and normal of a face that the first is level with and beside, and stays level with. Or else no normal."""
    radii, found = first.radius + second.radius, (0.0, NIL)
    for number in range(face_count(second)):
        normal = face_normal(second, points, planes, number)
        if dot(normal, start[1]) > ALIGNED:
            return 0.0, NIL
        is_level = dot(normal, stride) > -max(_GLANCING * norm(stride), 0.1 * graze)
        if is_level and dot(normal, start[1]) > -_GLANCING and dot(normal, found[1]) == 0:
            gap = separation(first, frame, second, points, normal) - radii
            found = (gap + graze / 2, normal) if abs(gap) < graze else found
    return found


@helper
def _visible(piece: PieceRow, axis: Vec3, turn: Vec3) -> Vec3:
    """The part of a turn that moves its outline."""
    return mad(turn, axis, -dot(turn, axis)) if piece.kind == CYLINDER else turn


@stage
def _meet(
    first: PieceRow,
    frame: Frame,
    ball: tuple[Vec3, float],
    second: PieceRow,
    outer: Frame,
    motion: tuple[Vec3, Vec3, Vec3],
    margins: tuple[float, float],
    points: PiecePoints,
    planes: PiecePlanes,
    scratch: Floats,
    patches: Floats,
    count: int,
) -> tuple[int, float]:
    """Adds two pieces' points. Returns the number of patches, and when they meet if they slide far before that.

    `motion` is how the first's centre moves against the second's within the sub-step, and how each of them turns.
    """
    (reach, graze), simplex, radii = margins, scratch[3], first.radius + second.radius
    gap, normal, witness = nearest(first, frame, ball, second, points, planes, simplex, reach)
    if gap > reach:
        return count, 1.0
    stride = add(motion[0], cross(_visible(first, frame[2], motion[1]), sub(witness, frame[3])))
    stride = sub(stride, cross(_visible(second, AXES[2], motion[2]), mad(witness, normal, -gap - radii)))
    closing, part, found = -dot(stride, normal), 0.0, 0
    start = gap, normal, witness
    flush_gap, flush = _flush_face(first, frame, second, points, planes, start, stride, graze)
    if dot(flush, flush):
        part, gap, normal, witness = -1.0, flush_gap, flush, farthest(first, frame, points, mul(flush, -1.0))
    elif closing > max(gap, _GLANCING * norm(stride), 1e-4 * graze) and closing < 0.9999 * norm(stride):
        part, (gap, normal, witness) = _sweep(first, frame, ball, second, points, planes, simplex, start, stride, graze)
    ahead = mul(stride, max(part, 0.0))
    if part >= 0:
        found, normal = facing_points(first, shifted(frame, ahead), second, points, planes, normal, scratch)
    corners, is_deepest, world_normal = scratch[0], True, outward(outer, normal)
    for index in range(found + 1):
        point, own_gap = (row(corners, index), corners[index, 3] - radii) if index < found else (witness, gap)
        is_deepest &= index == found or own_gap > gap + 0.02 * graze
        own_gap -= dot(ahead, normal)
        if own_gap <= reach + graze and (index < found or is_deepest):
            count = add_point(
                patches, count, placed(outer, sub(point, ahead)), world_normal, first.radius, own_gap, graze
            )
    return count, part if norm(cross(ahead, normal)) > 0.02 * ball[1] else 1.0


@stage
def find_patches(
    links: Links, first: LinkRow, second: LinkRow, step: float, colliders: Colliders, scratch: Floats, patches: Floats
) -> tuple[int, float]:
    """As `_meet`, for all their pieces."""
    pieces, points, planes, boxes, _ = colliders
    margins, count, soonest = (first.reach + second.reach, 2 * slop_of(first, second)), 0, 1.0
    turns = mul(spin_of(links, first), step), mul(spin_of(links, second), step)
    seen = _within(link_frame(second), link_frame(first))
    low, high = box_around(
        _within(link_frame(first), link_frame(second)), get(second.middle), get(second.half), margins[0]
    )
    leaf = find(boxes, first.tree, first.leaves, 1, low, high)
    while leaf:
        box, piece = boxes[first.tree + leaf], pieces[first.first_piece + leaf - first.leaves]
        middle, half = mul(add(get(box), get(box[3:])), 0.5), mul(sub(get(box[3:]), get(box)), 0.5)
        own_low, own_high = box_around(seen, middle, half, margins[0])
        frame, ball = _piece_frame(first, piece), (unturn(piece.axes, sub(middle, get(piece.centre))), norm(half))
        other_leaf = find(boxes, second.tree, second.leaves, 1, own_low, own_high)
        while other_leaf:
            other = pieces[second.first_piece + other_leaf - second.leaves]
            outer = _piece_frame(second, other)
            stride = mul(sub(velocity_at(links, first, frame[3]), velocity_at(links, second, outer[3])), step)
            motion = inward(outer, stride), inward(outer, turns[0]), inward(outer, turns[1])
            inner = _within(outer, frame)
            count, part = _meet(
                piece, inner, ball, other, outer, motion, margins, points, planes, scratch, patches, count
            )
            soonest = min(soonest, part)
            other_leaf = find(boxes, second.tree, second.leaves, after(other_leaf), own_low, own_high)
        leaf = find(boxes, first.tree, first.leaves, after(leaf), low, high)
    return count, soonest
