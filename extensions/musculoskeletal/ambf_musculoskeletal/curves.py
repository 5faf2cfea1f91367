"""Functions of one number, all as polynomials in pieces."""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Knot = tuple[float, float, float]  # x, y and slope

_SAMPLES = np.linspace(0, 1, 65)  # of each Bezier piece
_BERNSTEIN = np.array([math.comb(5, k) * _SAMPLES**k * (1 - _SAMPLES) ** (5 - k) for k in range(6)]).T
_BERNSTEIN_RATES = np.array([5 * math.comb(4, k) * _SAMPLES**k * (1 - _SAMPLES) ** (4 - k) for k in range(5)]).T


@dataclass(frozen=True, eq=False)
class Curve:
    """Each piece starts at its origin, but for the first, which has all before the second. Powers rise along a row."""

    origins: Array
    coefficients: Array

    def __call__(self, x: float) -> tuple[float, float]:
        """The value and the slope."""
        piece = int(np.searchsorted(self.origins[1:], x, "right"))
        own = np.polynomial.Polynomial(self.coefficients[piece])
        return float(own(x - self.origins[piece])), float(own.deriv()(x - self.origins[piece]))

    def times(self, factor: float) -> Curve:
        return replace(self, coefficients=self.coefficients * factor)

    @property
    def line(self) -> tuple[float, float] | None:
        """Its intercept and slope, if it is straight."""
        slopes = self.coefficients[:, 1]
        is_bent = np.abs(self.coefficients[:, 2:]).max(initial=0) > 1e-14 or np.ptp(slopes) > 1e-14
        return None if is_bent else self(0.0)


def polynomial(*rising: float) -> Curve:
    return Curve(np.zeros(1), np.array([[*rising, 0.0, 0.0][: max(len(rising), 2)]]))


def _continued(x: Any, y: Any, slopes: Any, inner: Array) -> Curve:
    """Straight beyond its ends."""
    before, after = ([y[end], slopes[end], 0.0, 0.0] for end in (0, -1))
    return Curve(np.array([x[0], *x]), np.array([before, *inner, after]))


def _hermite(x: Array, y: Array, slopes: Any) -> Curve:
    widths, rises = np.diff(x), np.diff(y) / np.diff(x)
    squares, cubes = (
        (3 * rises - 2 * slopes[:-1] - slopes[1:]) / widths,
        (slopes[:-1] + slopes[1:] - 2 * rises) / widths**2,
    )
    return _continued(x, y, slopes, np.column_stack((y[:-1], slopes[:-1], squares, cubes)))


def broken_line(x: Array, y: Array) -> Curve:
    rises = np.diff(y) / np.diff(x)
    return _continued(x, y, rises, np.column_stack((y[:-1], rises, 0 * rises, 0 * rises)))


def simm_spline(x: Array, y: Array) -> Curve:
    """At each end, its third derivative is that of the cubic through the four knots there."""
    if len(x) == 2:
        return broken_line(x, y)
    widths, rises, count = np.diff(x), np.diff(y) / np.diff(x), len(x)
    bends = np.diff(rises) / (x[2:] - x[:-2])
    thirds = np.diff(bends) / (x[3:] - x[:-3]) if count > 3 else np.zeros(1)
    matrix, wanted, inner = np.zeros((count, count)), np.zeros(count), np.arange(1, count - 1)
    matrix[inner, inner - 1], matrix[inner, inner + 1] = widths[1:], widths[:-1]
    matrix[inner, inner] = 2 * (widths[1:] + widths[:-1])
    wanted[inner] = 3 * (widths[1:] * rises[:-1] + widths[:-1] * rises[1:])
    matrix[0, :2] = matrix[-1, -2:] = 1.0
    wanted[[0, -1]] = 2 * rises[[0, -1]] + thirds[[0, -1]] * widths[[0, -1]] ** 2
    return _hermite(x, y, np.linalg.solve(matrix, wanted))


def _bezier(start: Knot, end: Knot, curviness: float) -> Array:
    """Rows of x, y and slope."""
    (x0, y0, slope0), (x1, y1, slope1) = start, end
    is_straight = abs(slope0 - slope1) < 1e-8
    x = (x0 + x1) / 2 if is_straight else (y1 - y0 - x1 * slope1 + x0 * slope0) / (slope0 - slope1)
    if not x0 < x < x1:
        raise ValueError(x)
    ends, corner = np.array(((x0, y0), (x1, y1))), np.array((x, y1 + (x - x1) * slope1))
    near = ends + (0.1 + 0.8 * curviness) * (corner - ends)
    points = np.array((ends[0], near[0], near[0], near[1], near[1], ends[1]))
    rates = _BERNSTEIN_RATES @ np.diff(points, axis=0)
    return np.column_stack((_BERNSTEIN @ points, rates[:, 1] / rates[:, 0]))


@lru_cache(maxsize=256)
def smooth_segments(knots: Sequence[Knot], curvinesses: Sequence[float]) -> Curve:
    """Millard's quintic Bezier curves. Raises `ValueError` if two knots' tangents do not cross between them."""
    pieces = [_bezier(*pair, each) for pair, each in zip(itertools.pairwise(knots), curvinesses, strict=True)]
    return _hermite(*np.concatenate([pieces[0][:1], *(each[1:] for each in pieces)]).T)
