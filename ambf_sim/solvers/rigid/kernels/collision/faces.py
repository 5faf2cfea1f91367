"""Where two convex pieces face each other: one's face or edge, clipped to the other's."""

from __future__ import annotations

import math

from ambf_sim.solvers.kernels.compiling import helper, stage
from ambf_sim.solvers.kernels.nearest import support
from ambf_sim.solvers.kernels.records import BALL, BOX, CYLINDER, HULL, PiecePlanes, PiecePoints, PieceRow
from ambf_sim.solvers.kernels.tables import Floats
from ambf_sim.solvers.kernels.vectors import NIL, Vec3, across, add, cross, dot, mad, mul, norm, put_row, row, sub, unit
from ambf_sim.solvers.rigid.kernels.collision.distance import SAME, Frame, inward, outward, placed
from ambf_sim.solvers.rigid.kernels.kinematics import AXES

MOST_CORNERS = 256
_FLAT = 1e-5  # of a hull's size: corners that near to a face lie on it
ALIGNED = 1 - 2e-6  # the cosine from which a normal is taken for a face's
_FACING = 0.3  # the cosine from which a face is clipped against
_PARALLEL = 0.1  # the sine up to which edges are


@stage
def _wrap(corners: Floats, count: int, normal: Vec3) -> int:
    """Puts the corners of their convex outline first, in order, and counts them."""
    side, first = unit(add(across(normal), mul(cross(normal, across(normal)), 0.31))), 0
    for index in range(count):
        if dot(row(corners, index), side) > dot(row(corners, first), side):
            first = index
    for done in range(count):
        here = row(corners, first)
        put_row(corners, first, row(corners, done))
        put_row(corners, done, here)
        first = 0
        for index in range(done + 1, count):
            edge, other = sub(row(corners, first), here), sub(row(corners, index), here)
            if done == first or dot(cross(edge, other), normal) < 0:
                first = index
        if first == 0:
            return done + 1
    return count


@stage
def _hull_face(
    piece: PieceRow, points: PiecePoints, planes: PiecePlanes, direction: Vec3, corners: Floats
) -> tuple[int, Vec3]:
    top, best, normal, count = support(piece, points, direction), -math.inf, direction, 0
    flat = _FLAT * norm(sub(top, support(piece, points, mul(direction, -1.0)))) + 1e-7 * norm(top) + 1e-9
    for index in range(piece.planes[0], piece.planes[1]):
        own = row(planes, index)
        if dot(own, direction) > best and dot(own, top) + planes[index, 3] > -flat:
            best, normal = dot(own, direction), own
    for index in range(piece.points[0], piece.points[1]):
        if dot(normal, sub(row(points, index), top)) > -flat and count < MOST_CORNERS // 2:
            put_row(corners, count, row(points, index))
            count += 1
    return _wrap(corners, count, normal) if count > 3 else count, normal


@stage
def _own_face(
    piece: PieceRow, points: PiecePoints, planes: PiecePlanes, direction: Vec3, corners: Floats
) -> tuple[int, Vec3]:
    x, y, z = direction
    if piece.kind == HULL:
        return _hull_face(piece, points, planes, direction, corners)
    if piece.kind == BOX:
        axis = 0 if abs(x) >= max(abs(y), abs(z)) else 1 if abs(y) >= abs(z) else 2
        normal, i, j = mul(AXES[axis], math.copysign(1.0, direction[axis])), (axis + 1) % 3, (axis + 2) % 3
        for index in range(4):
            corner = mad(mul(normal, piece.half[axis]), AXES[i], piece.half[i] * (1.0, -1.0, -1.0, 1.0)[index])
            put_row(corners, index, mad(corner, AXES[j], piece.half[j] * (1.0, 1.0, -1.0, -1.0)[index]))
        return 4, normal
    if piece.kind == CYLINDER:
        rim, height = mul(unit((x, y, 0.0)) if abs(z) < ALIGNED else AXES[0], piece.half[0]), piece.half[2]
        if abs(z) < math.sqrt(0.5):
            put_row(corners, 0, (rim[0], rim[1], -height))
            put_row(corners, 1, (rim[0], rim[1], height))
            return 2, NIL
        for index in range(8):
            put_row(corners, index, (rim[0], rim[1], math.copysign(height, z)))
            rim = mul((rim[0] - rim[1], rim[0] + rim[1], 0.0), math.sqrt(0.5))
        return 8, (0.0, 0.0, math.copysign(1.0, z))
    count = 1 if piece.kind == BALL else piece.points[1] - piece.points[0]
    for index in range(count):
        put_row(corners, index, row(points, piece.points[0] + index))
    if count < 3:
        return count, NIL
    normal = unit(cross(sub(row(corners, 1), row(corners, 0)), sub(row(corners, 2), row(corners, 0))))
    return count, mul(normal, math.copysign(1.0, dot(normal, direction)))


@stage
def _face(
    piece: PieceRow, frame: Frame, points: PiecePoints, planes: PiecePlanes, direction: Vec3, corners: Floats
) -> tuple[int, Vec3]:
    """The face, edge or point of a core that is turned most this way: how many corners it has, and any normal."""
    count, normal = _own_face(piece, points, planes, inward(frame, direction), corners)
    for index in range(count):
        put_row(corners, index, placed(frame, row(corners, index)))
    return count, outward(frame, normal) if count > 2 else NIL


@stage
def _clip(corners: Floats, count: int, point: Vec3, out: Vec3, spare: Floats) -> int:
    """Keeps what is behind a plane."""
    kept = 0
    for index in range(count):
        here, there = row(corners, index), row(corners, (index + 1) % count)
        height, next_height = dot(sub(here, point), out), dot(sub(there, point), out)
        if height <= 0:
            put_row(spare, kept, here)
            kept += 1
        if height * next_height < 0 and (count > 2 or index == 0):
            put_row(spare, kept, mad(here, sub(there, here), height / (height - next_height)))
            kept += 1
    kept = min(kept, MOST_CORNERS - 2)
    for index in range(kept):
        put_row(corners, index, row(spare, index))
    return kept


@helper
def _edge(corners: Floats) -> Vec3:
    return unit(sub(row(corners, 1), row(corners, 0)))


@stage
def facing_points(
    first: PieceRow,
    frame: Frame,
    second: PieceRow,
    points: PiecePoints,
    planes: PiecePlanes,
    normal: Vec3,
    scratch: Floats,
) -> tuple[int, Vec3]:
    """Fills `scratch[0]` with points of the first's core, each with its distance along the normal from the second's.

    Returns how many there are, and the normal, which is a face's if it was nearly that.
    """
    found, own, other = scratch[0], scratch[1], scratch[2]
    own_count, own_normal = _face(first, frame, points, planes, mul(normal, -1.0), own)
    other_count, other_normal = _face(second, SAME, points, planes, normal, other)
    is_swapped = -dot(own_normal, normal) > dot(other_normal, normal) + 1e-6
    plane = mul(own_normal, -1.0) if is_swapped else other_normal
    if dot(plane, normal) > ALIGNED:
        normal = plane
        if first.kind == CYLINDER:
            own_count, _ = _face(first, frame, points, planes, mul(normal, -1.0), own)
        if second.kind == CYLINDER:
            other_count, _ = _face(second, SAME, points, planes, normal, other)
    reference, sides, incident, count = other, other_count, own, own_count
    if is_swapped:
        reference, sides, incident, count = own, own_count, other, other_count
    if sides == 2 and count == 2 and norm(cross(_edge(own), _edge(other))) < _PARALLEL:
        along = _edge(reference)
        plane = unit(mad(normal, along, -dot(normal, along)))
        count = _clip(incident, count, row(reference, 0), mul(along, -1.0), found)
        count = _clip(incident, count, row(reference, 1), along, found)
    elif sides > 2 and count > 1 and dot(plane, normal) > _FACING:
        inside = mul(add(add(row(reference, 0), row(reference, 1)), row(reference, 2)), 1 / 3)
        for index in range(sides):
            corner = row(reference, index)
            out = unit(cross(sub(row(reference, (index + 1) % sides), corner), normal))
            out = mul(out, math.copysign(1.0, dot(out, sub(corner, inside))))
            count = _clip(incident, count, mad(corner, out, 1e-7), out, found)
    else:
        return 0, normal
    if dot(plane, normal) <= _FACING:
        return 0, normal
    for index in range(count):
        point = row(incident, index)
        height = dot(sub(point, row(reference, 0)), plane) / dot(plane, normal)
        put_row(found, index, mad(point, normal, -height) if is_swapped else point)
        found[index, 3] = -height if is_swapped else height
    return count, normal
