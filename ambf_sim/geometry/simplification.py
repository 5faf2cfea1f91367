"""Coarser versions of a surface, for when it is too far away for its details to show.

A vertex is merged into a neighbour while that lies near the planes of all the triangles that the two have stood for.
"""

from __future__ import annotations

import logging
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ambf_sim.geometry import cache
from ambf_sim.geometry.surfaces import Surface, distinct, surface_of, unit
from ambf_sim.poses import Array

_METHOD = b"simplified 2"
_TRIANGLES = (200, 200_000)  # fewer are quick to draw, and more are slow to simplify
_NOTICEABLE = 40_000  # triangles
LEAST_ERROR = 2.0**-12  # of the surface's size
_ERRORS = LEAST_ERROR * 2.0 ** np.arange(8)
_LEAST_PROGRESS = 0.015  # of the triangles, in a round
_WORTHWHILE = 0.8  # of the triangles of the level before
_SHARPEST_TURN = 0.5  # the cosine by which a merge may tilt a triangle
_log = logging.getLogger(__name__)

Indices = NDArray[Any]


class Level(NamedTuple):
    """`error` is in the surface's own units."""

    error: float
    vertices: NDArray[np.float32]
    indices: NDArray[np.uint32]


def _normals(triangles: Array) -> Array:
    return unit(np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0]))


def _with_area(faces: Indices) -> Any:
    return faces[(faces != np.roll(faces, 1, axis=1)).all(axis=1)]


class _Planes:
    """Those that each point stands for: of its triangles, and an upright one for each knife edge.

    Attributes:
        border: The points of open edges. They stay, or cracks would open between a mesh's materials.
    """

    def __init__(self, points: Array, faces: Indices) -> None:
        starts, ends = faces.ravel(), np.roll(faces, -1, axis=1).ravel()
        normals = np.repeat(_normals(points[faces]), 3, axis=0)
        keys, reverses = starts * len(points) + ends, ends * len(points) + starts
        order = np.argsort(keys)
        twins = order[np.searchsorted(keys[order], reverses) % len(keys)]
        is_open = keys[twins] != reverses
        self.border = np.concatenate((starts[is_open], ends[is_open]))
        is_folded = ~is_open & ((normals * normals[twins]).sum(axis=1) < -0.5)
        upright = unit(np.cross(normals, points[ends] - points[starts])[is_folded])
        normals = np.concatenate((normals, upright, upright))
        self._points = np.column_stack((points, np.ones(len(points))))
        self._owners = np.concatenate((starts, starts[is_folded], ends[is_folded]))
        self._planes = np.column_stack((normals, -(normals * points[self._owners]).sum(axis=1)))
        products = (first * second for first in self._planes.T for second in self._planes.T)
        sums = [np.bincount(self._owners, product, len(points)) for product in products]
        self._quadrics = np.stack(sums, axis=1).reshape(-1, 4, 4)

    def mean_squares(self, starts: Indices, ends: Indices) -> Any:
        """Of each end's distances from its start's planes. This is quick, and the greatest distance is not."""
        targets, counts = self._points[ends], np.bincount(self._owners)[starts]
        return np.einsum("ni,ni->n", targets, np.einsum("nij,nj->ni", self._quadrics[starts], targets)) / counts

    def strays(self, merged: Indices, error: float) -> Indices:
        """The points that would end up farther than `error` from one of their planes."""
        distances = np.einsum("ni,ni->n", self._planes, self._points[merged[self._owners]])
        far: Indices = self._owners[np.abs(distances) > error]
        return far

    def merge(self, merged: Indices) -> None:
        moved = np.flatnonzero(merged != np.arange(len(merged)))
        np.add.at(self._quadrics, merged[moved], self._quadrics[moved])
        self._owners = merged[self._owners]


def _merges(points: Array, faces: Indices, planes: _Planes, error: float, random: np.random.Generator) -> Indices:
    """The point that each becomes in this round. No triangle has more than one corner moved."""
    count = len(points)
    starts, ends = faces.ravel(), np.roll(faces, random.choice((1, -1)), axis=1).ravel()
    costs = planes.mean_squares(starts, ends) / error**2
    near, merged = np.flatnonzero(costs < 1), np.arange(count)
    best_last = near[np.argsort(-costs[near] - 0.1 * random.random(len(near)))]
    merged[starts[best_last]] = ends[best_last]
    triangles, stays_put = points[faces], merged == np.arange(count)
    stays_put[planes.border] = stays_put[planes.strays(merged, error)] = True
    normals = _normals(triangles)
    for corner, moved in enumerate(faces.T):
        tilted = np.flatnonzero(~stays_put[moved] & (merged[moved, None] != faces).all(axis=1))
        after = triangles[tilted]
        after[:, corner] = points[merged[moved[tilted]]]
        stays_put[moved[tilted[(_normals(after) * normals[tilted]).sum(axis=1) < _SHARPEST_TURN]]] = True
    ranks = np.where(stays_put, count, random.permutation(count))
    ranks[np.where(ranks[ends] < ranks[starts], starts, ends)] = count
    return np.where(ranks < count, merged, np.arange(count))


def _simplify(surface: Surface) -> list[Level]:
    points, welded = distinct(surface.vertices[:, :3].astype(float))
    faces, random = _with_area(welded[surface.indices].reshape(-1, 3)), np.random.default_rng(0)
    planes, levels, most = _Planes(points, faces), [], len(faces)
    for error in _ERRORS * np.linalg.norm(np.ptp(points, axis=0)):
        before = np.inf
        while 0 < len(faces) < before * (1 - _LEAST_PROGRESS):
            before, merged = len(faces), _merges(points, faces, planes, error, random)
            planes.merge(merged)
            faces = _with_area(merged[faces])
        if 0 < len(faces) < _WORTHWHILE * most:
            most, coarse = len(faces), surface_of(points[faces], is_closed=False, by_area=True)
            levels.append(Level(float(error), coarse.vertices, coarse.indices))
    return levels


def coarser_levels(surface: Surface) -> list[Level]:
    """From fine to coarse. They have neither colours nor texture coordinates."""
    if not _TRIANGLES[0] <= len(surface.indices) // 3 <= _TRIANGLES[1]:
        return []
    key = cache.key_of(_METHOD, surface.vertices.tobytes(), surface.indices.tobytes())
    if (stored := cache.read_rows(key, Level._fields)) is not None:
        return [Level(float(error), vertices, indices) for error, vertices, indices in stored]
    if len(surface.indices) > 3 * _NOTICEABLE:
        _log.info(
            "Simplifying a mesh of %s triangles for drawing. This is done once.", f"{len(surface.indices) // 3:,}"
        )
    levels = _simplify(surface)
    cache.write_rows(key, Level._fields, levels)
    return levels
