"""Vectors as tuples, which cost no allocation."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

from ambf_musculoskeletal.kernels.tables import Curves, Floats, Transform
from ambf_sim.extend import cached_kernel

F = TypeVar("F", bound=Callable[..., Any])
Vector = tuple[float, float, float]
whole: Callable[[int], int] = numba.int64  # numba compiles a function anew for each literal that it is given

# No kernel allocates, and counting the references to the tables would take most of their time.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "_nrt": False}


def kernel(function: F) -> F:
    """One that Python calls."""
    return cached_kernel(function, **_OPTIONS)


def inner(function: F) -> F:
    """One that only kernels call, which makes it quicker to compile."""
    return cast("F", numba.njit(**_OPTIONS, no_cpython_wrapper=True, no_cfunc_wrapper=True)(function))


@inner
def vector(row: Floats) -> Vector:
    return row[0], row[1], row[2]


@inner
def store(row: Floats, a: Vector) -> None:
    row[0], row[1], row[2] = a


@inner
def plus(a: Vector, b: Vector, times: float) -> Vector:
    return a[0] + times * b[0], a[1] + times * b[1], a[2] + times * b[2]


@inner
def minus(a: Vector, b: Vector) -> Vector:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@inner
def scaled(a: Vector, factor: float) -> Vector:
    return a[0] * factor, a[1] * factor, a[2] * factor


@inner
def product(a: Vector, b: Vector) -> Vector:
    return a[0] * b[0], a[1] * b[1], a[2] * b[2]


@inner
def dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@inner
def cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@inner
def size(a: Vector) -> float:
    return math.sqrt(dot(a, a))


@inner
def unit(a: Vector) -> Vector:
    """Zero stays zero."""
    return scaled(a, 1 / max(size(a), 1e-150))


@inner
def across(a: Vector) -> Vector:
    """Any unit vector at right angles."""
    return unit(cross(a, (1.0, 0.0, 0.0) if abs(a[0]) < 0.6 * size(a) else (0.0, 1.0, 0.0)))


@inner
def column(frame: Transform, index: int) -> Vector:
    return frame[0, index], frame[1, index], frame[2, index]


@inner
def turned(frame: Transform, a: Vector) -> Vector:
    return (
        frame[0, 0] * a[0] + frame[0, 1] * a[1] + frame[0, 2] * a[2],
        frame[1, 0] * a[0] + frame[1, 1] * a[1] + frame[1, 2] * a[2],
        frame[2, 0] * a[0] + frame[2, 1] * a[1] + frame[2, 2] * a[2],
    )


@inner
def turned_back(frame: Transform, a: Vector) -> Vector:
    return (
        frame[0, 0] * a[0] + frame[1, 0] * a[1] + frame[2, 0] * a[2],
        frame[0, 1] * a[0] + frame[1, 1] * a[1] + frame[2, 1] * a[2],
        frame[0, 2] * a[0] + frame[1, 2] * a[1] + frame[2, 2] * a[2],
    )


@inner
def origin(frame: Transform) -> Vector:
    return frame[0, 3], frame[1, 3], frame[2, 3]


@inner
def placed(frame: Transform, a: Vector) -> Vector:
    return plus(origin(frame), turned(frame, a), 1.0)


@inner
def seen_from(frame: Transform, a: Vector) -> Vector:
    return turned_back(frame, minus(a, origin(frame)))


@inner
def curve_at(curves: Curves, curve: int, x: float) -> tuple[float, float]:
    """The value and the slope."""
    pieces, low, high = curves.pieces, curves.spans[curve, 0], curves.spans[curve, 1]
    while low < high:
        middle = (low + high + 1) // 2
        if pieces[middle, 0] <= x:
            low = middle
        else:
            high = middle - 1
    value, slope, along = 0.0, 0.0, x - pieces[low, 0]
    for power in range(pieces.shape[1] - 1, 0, -1):
        value, slope = value * along + pieces[low, power], slope * along + value
    return value, slope
