"""A fluid's particles as ellipsoids that lie flat along its surface (Yu and Turk, 2013)."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse
from scipy.spatial import KDTree

from ambf_sim.poses import Array
from ambf_sim.render import gl
from ambf_sim.scene.render_scene import Drops

LONGEST_AXIS = 1.25  # particles

_REACH = 2.4  # particles, within which others shape one
_MOST_FLATTENING = 4.0
_LONE, _CROWDED = 0.62, 0.9  # particles: the radius of a ball of its own volume, and of one that covers the gaps
_SMOOTHING = 0.45  # of the way to its neighbours' middle
_FARTHEST = 1e6  # m
_CORNERS = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)], np.float32)


def ellipsoids(points: Array) -> tuple[Array, Array]:
    """Each one's centre, and its half-axes as rows. Lengths are in particles."""
    points, count = points - (middle := points.mean(axis=0)), len(points)
    first, second = KDTree(points, balanced_tree=False).query_pairs(_REACH, output_type="ndarray").T
    offsets = points[first] - points[second]
    weights = 1 - (np.einsum("ij,ij->i", offsets, offsets) / _REACH**2) ** 1.5
    pairs = sparse.coo_array((weights, (first, second)), shape=(count, count))
    own = np.column_stack((np.ones(count), points, (points[:, :, None] * points[:, None]).reshape(-1, 9)))
    sums = own + pairs @ own + pairs.T @ own
    means = sums[:, 1:4] / sums[:, :1]
    variances, axes = np.linalg.eigh((sums[:, 4:] / sums[:, :1]).reshape(-1, 3, 3) - means[:, :, None] * means[:, None])
    company = np.clip((sums[:, :1] - 1) / 5, 0, 1)
    ratios = np.clip(np.sqrt(np.abs(variances) / (variances[:, 2:] + 1e-9)), 1 / _MOST_FLATTENING, 1)
    ratios = 1 + np.minimum(3 * company, 1) * (ratios - 1)
    radii = (_LONE + company * (_CROWDED - _LONE)) * ratios / np.cbrt(ratios.prod(axis=1, keepdims=True))
    centres = points + _SMOOTHING * company * (means - points) + middle
    return centres, np.minimum(radii, LONGEST_AXIS)[:, :, None] * axes.transpose(0, 2, 1)


class Splats:
    """All drops at one time, given by the numbers of their nodes.

    Attributes:
        size: That of the largest.
    """

    def __init__(self, shown: Mapping[int, Drops]) -> None:
        every, counts = list(shown.values()), [len(drops.positions) for drops in shown.values()]
        self.positions = np.concatenate([drops.positions for drops in every])
        self._colors = np.concatenate([drops.colors for drops in every], dtype=float)
        self._numbers = np.repeat(np.array(list(shown), float), counts)
        self._sizes = np.repeat([drops.size for drops in every], counts)
        self.size = max(drops.size for drops in every)
        self._shown = shown

    @property
    def label_colors(self) -> dict[int, Any]:
        return {
            number: drops.label_color or tuple(drops.colors.mean(axis=0).tolist())
            for number, drops in self._shown.items()
        }

    @cached_property
    def vertices(self) -> gl.Vertices:
        """Four for each particle: a corner, its centre and number, its colour, and the way into its unit ball."""
        centres, inverses = np.empty_like(self.positions), np.empty((len(self.positions), 3, 3))
        for size in {drops.size for drops in self._shown.values()}:  # only particles of one size shape each other
            own = self._sizes == size
            middles, axes = ellipsoids(self.positions[own] / size)
            centres[own], inverses[own] = middles * size, axes / (size * (axes * axes).sum(axis=2, keepdims=True))
        rows = np.empty((len(centres), 4, 19), np.float32)
        rows[..., :2] = _CORNERS
        rows[..., 2:] = np.column_stack((centres, self._numbers, self._colors, inverses.reshape(-1, 9)))[:, None]
        indices = (4 * np.arange(len(centres))[:, None] + (0, 1, 2, 0, 2, 3)).astype(np.uint32).ravel()
        return gl.Vertices(rows.reshape(-1, 19), (2, 4, 4, 3, 3, 3), indices)

    def outline(self, number: int | None) -> list[Array]:
        """Of the fluid with this number, or of all. A few strays are left out."""
        points = self.positions if number is None else self.positions[self._numbers == number]
        if not len(points):
            return []
        low, high = np.quantile(points, (0.01, 0.99), axis=0)
        return [points[:: len(points) // 500 + 1].clip(low, high) + side * self.size for side in (-1, 1)]


def _drawable(drops: Drops) -> Drops:
    if np.abs(drops.positions).max(initial=0) < _FARTHEST:
        return drops
    is_near = np.abs(drops.positions).max(axis=1) < _FARTHEST
    return drops._replace(positions=drops.positions[is_near], colors=drops.colors[is_near])


def splats_of(every: Mapping[int, Drops]) -> Splats | None:
    visible = {
        number: _drawable(each) for number, each in every.items() if each.is_visible and 0 < each.size < _FARTHEST
    }
    shown = {number: each for number, each in visible.items() if len(each.positions)}
    return Splats(shown) if shown else None
