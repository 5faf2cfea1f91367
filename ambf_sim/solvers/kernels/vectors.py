"""Three-vectors as tuples, which stay in registers."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from ambf_sim.solvers.kernels.compiling import helper

V = tuple[float, float, float]
Q = tuple[float, float, float, float]
NIL = (0.0, 0.0, 0.0)
TINY = 1e-30


@helper
def get(a: Any) -> V:
    return np.float64(a[0]), np.float64(a[1]), np.float64(a[2])


@helper
def row(a: Any, index: Any) -> V:
    return a[index, 0], a[index, 1], a[index, 2]


@helper
def put(a: Any, v: V) -> None:
    a[0], a[1], a[2] = v


@helper
def put_row(a: Any, index: Any, v: V) -> None:
    a[index, 0], a[index, 1], a[index, 2] = v


@helper
def add_to_row(a: Any, index: Any, v: V, scale: float) -> None:
    a[index, 0] += v[0] * scale
    a[index, 1] += v[1] * scale
    a[index, 2] += v[2] * scale


@helper
def add(a: V, b: V) -> V:
    return a[0] + b[0], a[1] + b[1], a[2] + b[2]


@helper
def sub(a: V, b: V) -> V:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@helper
def mul(a: V, scale: float) -> V:
    return a[0] * scale, a[1] * scale, a[2] * scale


@helper
def mad(a: V, b: V, scale: float) -> V:
    """a + b scale"""
    return a[0] + b[0] * scale, a[1] + b[1] * scale, a[2] + b[2] * scale


@helper
def dot(a: V, b: V) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@helper
def cross(a: V, b: V) -> V:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@helper
def norm(a: V) -> float:
    return math.sqrt(dot(a, a))


@helper
def unit(a: V) -> V:
    """Upwards for a vector without length."""
    size = norm(a)
    return mul(a, 1.0 / size) if size > TINY else (0.0, 0.0, 1.0)


@helper
def across(n: V) -> V:
    """A unit vector at right angles to the unit vector `n`."""
    return unit((0.0, n[2], -n[1]) if abs(n[2]) > 0.7 else (-n[1], n[0], 0.0))


@helper
def mix(a: V, b: V, c: V, weights: V) -> V:
    return mad(mad(mul(a, weights[0]), b, weights[1]), c, weights[2])


@helper
def turn(matrix: Any, v: V) -> V:
    return dot(row(matrix, 0), v), dot(row(matrix, 1), v), dot(row(matrix, 2), v)


@helper
def unturn(matrix: Any, v: V) -> V:
    return mix(row(matrix, 0), row(matrix, 1), row(matrix, 2), v)


@helper
def quaternion(a: Any) -> Q:
    return a[0], a[1], a[2], a[3]


@helper
def put_quaternion(a: Any, q: Q) -> None:
    scale = 1.0 / math.sqrt(q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3])
    a[0], a[1], a[2], a[3] = q[0] * scale, q[1] * scale, q[2] * scale, q[3] * scale


@helper
def product(a: Q, b: Q) -> Q:
    u, v = (a[0], a[1], a[2]), (b[0], b[1], b[2])
    x, y, z = mad(mad(cross(u, v), v, a[3]), u, b[3])
    return x, y, z, a[3] * b[3] - dot(u, v)


@helper
def conjugate(q: Q) -> Q:
    return -q[0], -q[1], -q[2], q[3]


@helper
def rotate(q: Q, v: V) -> V:
    u = q[0], q[1], q[2]
    twice = mul(cross(u, v), 2.0)
    return add(mad(v, twice, q[3]), cross(u, twice))


@helper
def turned_by(q: Q, angles: V) -> Q:
    """`q`, and then a rotation vector in the world."""
    angle = norm(angles)
    x, y, z = mul(angles, math.sin(angle / 2) / angle if angle > 1e-12 else 0.5)
    return product((x, y, z, math.cos(angle / 2)), q)


@helper
def angles_of(q: Q) -> V:
    """The rotation vector, the short way round."""
    u = q[0], q[1], q[2]
    sine = norm(u)
    return mul(u, math.copysign(2 * math.atan2(sine, abs(q[3])) / sine if sine > 1e-12 else 2.0, q[3]))


@helper
def put_rotation(matrix: Any, q: Q) -> None:
    back = conjugate(q)
    put_row(matrix, 0, rotate(back, (1.0, 0.0, 0.0)))
    put_row(matrix, 1, rotate(back, (0.0, 1.0, 0.0)))
    put_row(matrix, 2, rotate(back, (0.0, 0.0, 1.0)))
