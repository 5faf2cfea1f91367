"""Three-vectors as tuples, which stay in registers."""

from __future__ import annotations

import math

import numpy as np

from ambf_sim.solvers.kernels.compiling import helper
from ambf_sim.solvers.kernels.tables import Numbers, Rotation

Vec3 = tuple[float, float, float]
Quat = tuple[float, float, float, float]
NIL = (0.0, 0.0, 0.0)
TINY = 1e-30


@helper
def get(a: Numbers) -> Vec3:
    return np.float64(a[0]), np.float64(a[1]), np.float64(a[2])


@helper
def row(a: Numbers, index: int) -> Vec3:
    return a[index, 0], a[index, 1], a[index, 2]


@helper
def put(a: Numbers, v: Vec3) -> None:
    a[0], a[1], a[2] = v


@helper
def put_row(a: Numbers, index: int, v: Vec3) -> None:
    a[index, 0], a[index, 1], a[index, 2] = v


@helper
def add_to_row(a: Numbers, index: int, v: Vec3, scale: float) -> None:
    a[index, 0] += v[0] * scale
    a[index, 1] += v[1] * scale
    a[index, 2] += v[2] * scale


@helper
def add(a: Vec3, b: Vec3) -> Vec3:
    return a[0] + b[0], a[1] + b[1], a[2] + b[2]


@helper
def sub(a: Vec3, b: Vec3) -> Vec3:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@helper
def mul(a: Vec3, scale: float) -> Vec3:
    return a[0] * scale, a[1] * scale, a[2] * scale


@helper
def mad(a: Vec3, b: Vec3, scale: float) -> Vec3:
    """a + b scale"""
    return a[0] + b[0] * scale, a[1] + b[1] * scale, a[2] + b[2] * scale


@helper
def dot(a: Vec3, b: Vec3) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@helper
def cross(a: Vec3, b: Vec3) -> Vec3:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@helper
def norm(a: Vec3) -> float:
    return math.sqrt(dot(a, a))


@helper
def unit(a: Vec3) -> Vec3:
    """Upwards for a vector without length."""
    size = norm(a)
    return mul(a, 1.0 / size) if size > TINY else (0.0, 0.0, 1.0)


@helper
def across(n: Vec3) -> Vec3:
    """A unit vector at right angles to the unit vector `n`."""
    return unit((0.0, n[2], -n[1]) if abs(n[2]) > 0.7 else (-n[1], n[0], 0.0))


@helper
def mix(a: Vec3, b: Vec3, c: Vec3, weights: Vec3) -> Vec3:
    return mad(mad(mul(a, weights[0]), b, weights[1]), c, weights[2])


@helper
def turn(matrix: Rotation, v: Vec3) -> Vec3:
    return dot(row(matrix, 0), v), dot(row(matrix, 1), v), dot(row(matrix, 2), v)


@helper
def unturn(matrix: Rotation, v: Vec3) -> Vec3:
    return mix(row(matrix, 0), row(matrix, 1), row(matrix, 2), v)


@helper
def quaternion(a: Numbers) -> Quat:
    return a[0], a[1], a[2], a[3]


@helper
def put_quaternion(a: Numbers, q: Quat) -> None:
    scale = 1.0 / math.sqrt(q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3])
    a[0], a[1], a[2], a[3] = q[0] * scale, q[1] * scale, q[2] * scale, q[3] * scale


@helper
def product(a: Quat, b: Quat) -> Quat:
    u, v = (a[0], a[1], a[2]), (b[0], b[1], b[2])
    x, y, z = mad(mad(cross(u, v), v, a[3]), u, b[3])
    return x, y, z, a[3] * b[3] - dot(u, v)


@helper
def conjugate(q: Quat) -> Quat:
    return -q[0], -q[1], -q[2], q[3]


@helper
def rotate(q: Quat, v: Vec3) -> Vec3:
    u = q[0], q[1], q[2]
    twice = mul(cross(u, v), 2.0)
    return add(mad(v, twice, q[3]), cross(u, twice))


@helper
def turned_by(q: Quat, angles: Vec3) -> Quat:
    """`q`, and then a rotation vector in the world."""
    angle = norm(angles)
    x, y, z = mul(angles, math.sin(angle / 2) / angle if angle > 1e-12 else 0.5)
    return product((x, y, z, math.cos(angle / 2)), q)


@helper
def angles_of(q: Quat) -> Vec3:
    """The rotation vector, the short way round."""
    u = q[0], q[1], q[2]
    sine = norm(u)
    return mul(u, math.copysign(2 * math.atan2(sine, abs(q[3])) / sine if sine > 1e-12 else 2.0, q[3]))


@helper
def put_rotation(matrix: Rotation, q: Quat) -> None:
    back = conjugate(q)
    put_row(matrix, 0, rotate(back, (1.0, 0.0, 0.0)))
    put_row(matrix, 1, rotate(back, (0.0, 1.0, 0.0)))
    put_row(matrix, 2, rotate(back, (0.0, 0.0, 1.0)))
