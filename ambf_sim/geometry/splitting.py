"""Cutting a concave surface by planes until each piece is nearly convex.

Pieces are hulls of the surface itself, not of voxels, so flat faces stay flat and a peg meets its base without a
fillet. The surface need not be closed.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.spatial import ConvexHull, QhullError

from ambf_sim.geometry.cache import Arrays
from ambf_sim.poses import Array

MAX_PIECES = 48
TOLERANCE = 0.008  # of the mesh's diagonal: how far a hull may stand off the surface

_MAX_CORNERS = 64
_CORNER_TOLERANCE = 0.0005
_ON_PLANE = 1e-4  # rounding in a file must not leave slivers on the wrong side of a cut
_MOST_SAMPLES = 300
_FACE_CUTS = 5
_FLAT = 0.3  # thickness over width


class _Surface(NamedTuple):
    """Triangles and their outward normals, in a mesh whose diagonal is 1."""

    corners: Array
    normals: Array


class _Piece(NamedTuple):
    """`depths` says how far the hull stands off each of the sampled triangles; `excess` sums that over the area."""

    surface: _Surface
    points: Array
    samples: _Surface
    depths: Array
    excess: float


def _hull(points: Array) -> ConvexHull | None:
    try:
        return ConvexHull(points)
    except (QhullError, ValueError):  # flat, or a sliver
        return None


def _doubled_areas(corners: Array) -> Array:
    """`np.cross` takes several times as long for so few."""
    (a, b, c), (x, y, z) = (corners[:, 1] - corners[:, 0]).T, (corners[:, 2] - corners[:, 0]).T
    return np.column_stack((b * z - c * y, c * x - a * z, a * y - b * x))


def _depths(directions: Array, planes: Array, clearances: Array) -> Array:
    slopes = directions @ planes[:, :3].T
    depths: Array = np.where(slopes > 0.1, clearances / np.maximum(slopes, 0.1), 1.0).min(axis=1)
    return depths


def _measured(surface: _Surface) -> _Piece:
    points = surface.corners.reshape(-1, 3)
    hull = _hull(points)
    if hull is None:
        return _Piece(surface, np.unique(points, axis=0), surface, np.zeros(len(surface.normals)), 0.0)
    areas = np.cumsum(np.linalg.norm(_doubled_areas(surface.corners), axis=1)) / 2
    marks = np.searchsorted(areas, (np.arange(_MOST_SAMPLES) + 0.5) * areas[-1] / _MOST_SAMPLES)
    tally = np.bincount(marks)
    chosen, counts = np.flatnonzero(tally), tally[tally > 0]
    samples = _Surface(surface.corners[chosen], surface.normals[chosen])
    planes = hull.equations
    clearances = np.maximum(-samples.corners.mean(axis=1) @ planes[:, :3].T - planes[:, 3], 0.0)
    # Along the normal, since the nearest hull face of a thin wall lies behind it. Grazing faces say little.
    depths = _depths(samples.normals, planes, clearances)
    # And within the plane of a flat piece, or thin slices of a ring would pass for convex.
    spreads, axes = np.linalg.eigh(np.cov(points[hull.vertices].T))
    if spreads[0] < _FLAT**2 * spreads[1]:
        level = samples.normals - np.outer(samples.normals @ axes[:, 0], axes[:, 0])
        lengths = np.linalg.norm(level, axis=1, keepdims=True)
        sideways = _depths(level / np.maximum(lengths, 0.3), planes, clearances) * lengths[:, 0]
        depths = np.maximum(depths, sideways * (lengths[:, 0] > 0.3))
    return _Piece(surface, points[hull.vertices], samples, depths, float(depths @ counts * areas[-1] / _MOST_SAMPLES))


def _behind(surface: _Surface, normal: Array, offset: float) -> _Surface:
    """The part of the surface behind a plane. A face in the plane belongs to the side that its solid is on."""
    heights = surface.corners @ normal - offset
    heights[np.abs(heights) < _ON_PLANE] = 0.0
    below, above = (heights < 0).any(axis=1), (heights > 0).any(axis=1)
    is_whole = ~above & (below | (surface.normals @ normal > 0))
    corners, normals = [surface.corners[is_whole]], [surface.normals[is_whole]]
    order = np.argsort(heights[below & above], axis=1)
    low, middle, high = np.take_along_axis(surface.corners[below & above], order[:, :, None], axis=1).transpose(1, 0, 2)
    h_low, h_middle, h_high = np.take_along_axis(heights[below & above], order, axis=1).T[:, :, None]
    on_long_edge = low + (high - low) * h_low / (h_low - h_high)
    start, h_start = np.where(h_middle < 0, high, low), np.where(h_middle < 0, h_high, h_low)
    on_short_edge = start + (middle - start) * h_start / (h_start - h_middle)
    has_two = h_middle[:, 0] < 0
    corners += [
        np.stack((low, on_short_edge, on_long_edge), axis=1),
        np.stack((low, middle, on_short_edge), axis=1)[has_two],
    ]
    normals += [surface.normals[below & above], surface.normals[below & above][has_two]]
    return _Surface(np.concatenate(corners), np.concatenate(normals))


def _cuts(piece: _Piece) -> Iterator[tuple[Array, float]]:
    """Planes worth trying: across the piece, through its deepest hollow, and along its sunken faces."""
    centres = piece.samples.corners.mean(axis=1)
    deepest = int(piece.depths.argmax())
    for axis in np.eye(3):
        extent = piece.points @ axis
        yield axis, float(extent.min() + extent.max()) / 2
        yield axis, float(centres[deepest] @ axis)
        across = np.cross(axis, piece.samples.normals[deepest])
        if np.linalg.norm(across) > 0.5:
            across /= np.linalg.norm(across)
            yield across, float(centres[deepest] @ across)
    planes = np.column_stack((piece.samples.normals, np.sum(piece.samples.normals * centres, axis=1)))
    weights = piece.depths * np.linalg.norm(_doubled_areas(piece.samples.corners), axis=1)
    is_same = np.abs(planes[:, None] - planes).max(axis=2) < 0.002
    for _ in range(_FACE_CUTS):
        best = int((is_same @ weights * (weights > 0)).argmax())
        if weights[best] > 0:
            yield planes[best, :3], float(planes[best, 3])
        weights = weights * ~is_same[best]


def _halves(piece: _Piece) -> list[_Piece]:
    """The best cut; none if no plane divides the piece."""
    best: list[_Piece] = []
    for normal, offset in _cuts(piece):
        sides = _behind(piece.surface, normal, offset), _behind(piece.surface, -normal, -offset)
        if not all(len(side.normals) for side in sides):
            continue
        larger = int(len(sides[1].normals) > len(sides[0].normals))
        halves = [_measured(sides[larger])]
        if not best or _cost(halves) < _cost(best):  # most cuts have lost by now
            halves.insert(1 - larger, _measured(sides[1 - larger]))
            if not best or _cost(halves) < _cost(best):
                best = halves
    return best


def _cost(pieces: list[_Piece]) -> float:
    return float(sum(piece.excess**1.2 for piece in pieces))  # the power prefers even cuts, where all else is equal


def _merged(pieces: list[_Piece]) -> list[_Piece]:
    """Rejoin neighbours that a cut made for the sake of something else."""
    pending = list(itertools.combinations(pieces, 2))
    while pending:
        first, second = pending.pop()
        gap = np.maximum(
            first.points.min(axis=0) - second.points.max(axis=0), second.points.min(axis=0) - first.points.max(axis=0)
        )
        if gap.max() > 2 * _ON_PLANE:
            continue
        union = _measured(_Surface(*map(np.concatenate, zip(first.surface, second.surface, strict=True))))
        if union.depths.max() <= TOLERANCE and _volume(union) <= (_volume(first) + _volume(second)) * 1.1:
            pieces = [piece for piece in pieces if piece is not first and piece is not second]
            pending = [pair for pair in pending if not any(piece is first or piece is second for piece in pair)]
            pending += [(piece, union) for piece in pieces]
            pieces.append(union)
    return pieces


def _volume(piece: _Piece) -> float:
    hull = _hull(piece.points)
    return float(hull.volume) if hull else 0.0


def _fewer_corners(points: Array) -> Array:
    """The corners that matter most. Bullet looks at every one in each test."""
    chosen = list({*points.argmin(axis=0), *points.argmax(axis=0), *points.sum(axis=1).argsort()[[0, -1]]})
    while len(chosen) < min(len(points), _MAX_CORNERS):
        if hull := _hull(points[chosen]):
            distances = (points @ hull.equations[:, :3].T + hull.equations[:, 3]).max(axis=1)
        else:
            distances = np.linalg.norm(points[:, None] - points[chosen], axis=2).min(axis=1)
        if distances.max() < _CORNER_TOLERANCE:
            break
        chosen.append(distances.argmax())
    return points[sorted(chosen)]


def _natural_axes(corners: Array) -> Array:
    """The file's own axes, unless the mesh lies askew in them. Most cuts are made across these."""
    weights = np.linalg.norm(_doubled_areas(corners), axis=1)[:, None, None] + 1e-300
    offsets = corners - (corners * weights).sum(axis=(0, 1)) / (3 * weights.sum())
    spread = np.concatenate((offsets, offsets.sum(axis=1, keepdims=True)), axis=1)  # integrates over each triangle
    principal = np.linalg.eigh(np.einsum("tci,tcj->ij", spread * weights, spread))[1]
    principal[:, 0] *= np.linalg.det(principal)
    turned, as_given = (np.ptp(corners.reshape(-1, 3) @ axes, axis=0).prod() for axes in (principal, np.eye(3)))
    return principal if turned < 0.9 * as_given else np.eye(3)


def split_mesh(job: Arrays) -> Arrays:
    """From `vertices` and `faces`, the `points` of all pieces, and how many belong to each in `counts`."""
    vertices = job["vertices"]
    centre, size = vertices.mean(axis=0), float(np.linalg.norm(np.ptp(vertices, axis=0))) or 1.0
    axes = _natural_axes(vertices[job["faces"]] - centre)
    corners = (vertices[job["faces"]] - centre) @ axes / size
    normals = _doubled_areas(corners)
    lengths = np.linalg.norm(normals, axis=1)
    outwards = np.copysign(1.0, np.sum(normals * corners[:, 0]))  # a mirrored export has all its faces inside out
    is_real = lengths > 1e-12
    if not is_real.any():
        return {"points": vertices, "counts": np.array([len(vertices)])}
    pending = [_measured(_Surface(corners[is_real], outwards * normals[is_real] / lengths[is_real, None]))]
    finished: list[_Piece] = []
    while pending:
        pending.sort(key=lambda piece: piece.excess * piece.depths.max())
        piece = pending.pop()
        has_room = len(pending) + len(finished) + 2 <= MAX_PIECES
        halves = _halves(piece) if has_room and piece.depths.max() > TOLERANCE else []
        pending += halves
        finished += [] if halves else [piece]
    pieces = [_fewer_corners(piece.points) @ axes.T * size + centre for piece in _merged(finished)]
    return {"points": np.concatenate(pieces), "counts": np.array([len(piece) for piece in pieces])}
