"""How far two convex pieces are apart. All is in the second's frame, and normals point out of the second."""

from __future__ import annotations

import math

from ambf_sim.solvers.kernels.compiling import helper, stage
from ambf_sim.solvers.kernels.nearest import shrink, support
from ambf_sim.solvers.kernels.records import BOX, CYLINDER, HULL, ROUNDED, PiecePlanes, PiecePoints, PieceRow
from ambf_sim.solvers.kernels.tables import Floats
from ambf_sim.solvers.kernels.vectors import NIL, Vec3, add, cross, dot, get, mad, mix, mul, norm, put, row, sub, unit
from ambf_sim.solvers.rigid.kernels.kinematics import AXES

Frame = tuple[Vec3, Vec3, Vec3, Vec3]  # its axes and its origin
SAME = (*AXES, NIL)

_MOST_STEPS = 48
_EXACT = 1e-11  # m
_APART = 1e-9  # m: cores that are nearer count as overlapping


@helper
def outward(frame: Frame, vector: Vec3) -> Vec3:
    return mix(frame[0], frame[1], frame[2], vector)


@helper
def inward(frame: Frame, vector: Vec3) -> Vec3:
    return dot(frame[0], vector), dot(frame[1], vector), dot(frame[2], vector)


@helper
def placed(frame: Frame, point: Vec3) -> Vec3:
    return add(frame[3], outward(frame, point))


@helper
def shifted(frame: Frame, by: Vec3) -> Frame:
    return frame[0], frame[1], frame[2], add(frame[3], by)


@stage
def farthest(piece: PieceRow, frame: Frame, points: PiecePoints, direction: Vec3) -> Vec3:
    return placed(frame, support(piece, points, inward(frame, direction)))


@stage
def separation(first: PieceRow, frame: Frame, second: PieceRow, points: PiecePoints, normal: Vec3) -> float:
    """Of the cores, along this normal."""
    return dot(normal, sub(farthest(first, frame, points, mul(normal, -1.0)), support(second, points, normal)))


@stage
def _between_cores(
    first: PieceRow, frame: Frame, second: PieceRow, points: PiecePoints, simplex: Floats, guess: Vec3, most: float
) -> tuple[float, Vec3, Vec3]:
    """By GJK: the distance, which is zero if they overlap; the normal; and the first's nearest point."""
    offset, witness, count, distance = guess, NIL, 0, math.inf
    for _ in range(_MOST_STEPS):
        normal = unit(offset)
        own = farthest(first, frame, points, mul(normal, -1.0))
        corner = sub(own, support(second, points, normal))
        least = dot(corner, normal)
        if least > most:
            return least, normal, own
        if distance - least < _EXACT + 1e-8 * least:
            break
        put(simplex[count], corner)
        put(simplex[count, 3:], own)
        count = shrink(simplex, count + 1)
        nearer, nearest = NIL, NIL
        for index in range(count):
            nearer = mad(nearer, row(simplex, index), simplex[index, -1])
            nearest = mad(nearest, get(simplex[index, 3:]), simplex[index, -1])
        if norm(nearer) < _APART:
            return 0.0, normal, own
        if norm(nearer) >= distance:
            break
        offset, witness, distance = nearer, nearest, norm(nearer)
    return distance, unit(offset), witness


@helper
def face_count(piece: PieceRow) -> int:
    if piece.kind == HULL:
        return int(piece.planes[1] - piece.planes[0])
    return 6 if piece.kind == BOX else 2 * (piece.kind == CYLINDER or piece.points[1] - piece.points[0] == 3)


@stage
def face_normal(piece: PieceRow, points: PiecePoints, planes: PiecePlanes, number: int) -> Vec3:
    """In its own frame. A triangle has a face on each side."""
    if piece.kind == HULL:
        return row(planes, piece.planes[0] + number)
    normal = AXES[2 - number // 2]
    if piece.kind == ROUNDED:
        corner = row(points, piece.points[0])
        normal = unit(
            cross(sub(row(points, piece.points[0] + 1), corner), sub(row(points, piece.points[0] + 2), corner))
        )
    return mul(normal, 1.0 - 2.0 * (number & 1))


@stage
def _least_overlap(
    first: PieceRow, frame: Frame, second: PieceRow, points: PiecePoints, planes: PiecePlanes, guess: Vec3
) -> Vec3:
    """Of the faces' normals, the guess, and the direction across both pieces' axes."""
    normal, best = guess, separation(first, frame, second, points, guess)
    own, all_faces = face_count(first), face_count(first) + face_count(second)
    for index in range(all_faces + 2):
        if index < own:
            trial = mul(outward(frame, face_normal(first, points, planes, index)), -1.0)
        elif index < all_faces:
            trial = face_normal(second, points, planes, index - own)
        else:
            side = cross(frame[2], AXES[2])
            trial = mul(unit(side) if norm(side) > 1e-6 else AXES[0], 1.0 - 2.0 * (index & 1))
        apart = separation(first, frame, second, points, trial)
        if apart > best:
            normal, best = trial, apart
    return normal


@helper
def _face_below(second: PieceRow, centre: Vec3, size: float) -> Vec3:
    """The normal of a box's face, if all within `size` of the centre is nearest to that face. Otherwise nothing."""
    depths = second.half[0] - abs(centre[0]), second.half[1] - abs(centre[1]), second.half[2] - abs(centre[2])
    for axis in range(3):
        if min(depths[(axis + 1) % 3], depths[(axis + 2) % 3]) > size + max(depths[axis] + size, 0.0):
            return mul(AXES[axis], math.copysign(1.0, centre[axis]))
    return NIL


@stage
def nearest(
    first: PieceRow,
    frame: Frame,
    ball: tuple[Vec3, float],
    second: PieceRow,
    points: PiecePoints,
    planes: PiecePlanes,
    simplex: Floats,
    most: float,
) -> tuple[float, Vec3, Vec3]:
    """The signed gap, or some gap over `most`; the normal; and the nearest point of the first's core.

    `ball` holds the first, and is in its frame.
    """
    radii, centre = first.radius + second.radius, placed(frame, ball[0])
    normal = _face_below(second, centre, ball[1]) if second.kind == BOX else NIL
    if dot(normal, normal):
        own = farthest(first, frame, points, mul(normal, -1.0))
        return dot(normal, sub(own, support(second, points, normal))) - radii, normal, own
    middle = row(points, second.points[0]) if second.points[1] > second.points[0] else NIL
    apart, normal, own = _between_cores(first, frame, second, points, simplex, sub(centre, middle), most + radii)
    if apart > 0:
        return apart - radii, normal, own
    # Drawn just clear of each other, their nearest points show a direction in which they overlap less.
    normal = _least_overlap(first, frame, second, points, planes, normal)
    apart = separation(first, frame, second, points, normal)
    for _ in range(4):
        out = mul(normal, -1.05 * apart + 100 * _APART)
        _, trial, own = _between_cores(first, shifted(frame, out), second, points, simplex, normal, math.inf)
        own, less = sub(own, out), separation(first, frame, second, points, trial)
        if less < apart + _APART:
            break
        normal, apart = trial, less
    return apart - radii, normal, own
