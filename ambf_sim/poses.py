"""Rigid transforms. SI units; quaternions are x, y, z, w; a transform is a 4 x 4 matrix."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Vector = tuple[float, float, float]
Quaternion = tuple[float, float, float, float]
Numbers = Sequence[float] | Array

ZERO: Vector = (0.0, 0.0, 0.0)
X: Vector = (1.0, 0.0, 0.0)
Y: Vector = (0.0, 1.0, 0.0)
Z: Vector = (0.0, 0.0, 1.0)
NO_TURN: Quaternion = (0.0, 0.0, 0.0, 1.0)
IDENTITY: Array = np.eye(4)
IDENTITY.flags.writeable = False


class Pose(NamedTuple):
    """A transform as plain, hashable data."""

    position: Vector = ZERO
    quaternion: Quaternion = NO_TURN

    @classmethod
    def of(cls, matrix: Array) -> Pose:
        return cls(vector(matrix[:3, 3]), quaternion_of(matrix[:3, :3]))

    @property
    def matrix(self) -> Array:
        return transform(rotation_of(self.quaternion), self.position)

    def apply(self, point: Numbers) -> Vector:
        """This and the next two need a unit quaternion. For one pose, they are much quicker than matrices."""
        (x, y, z, w), (px, py, pz), (ox, oy, oz) = self.quaternion, point, self.position
        a, b, c = 2 * (y * pz - z * py), 2 * (z * px - x * pz), 2 * (x * py - y * px)
        return ox + px + w * a + y * c - z * b, oy + py + w * b + z * a - x * c, oz + pz + w * c + x * b - y * a

    def times(self, inner: Pose) -> Pose:
        (x, y, z, w), (a, b, c, d) = self.quaternion, inner.quaternion
        turn = (
            w * a + x * d + y * c - z * b,
            w * b + y * d + z * a - x * c,
            w * c + z * d + x * b - y * a,
            w * d - x * a - y * b - z * c,
        )
        return Pose(self.apply(inner.position), turn)

    def inverse(self) -> Pose:
        (x, y, z, w), (px, py, pz) = self.quaternion, self.position
        return Pose(Pose(ZERO, (-x, -y, -z, w)).apply((-px, -py, -pz)), (-x, -y, -z, w))


def vector(values: Numbers) -> Vector:
    x, y, z = values
    return float(x), float(y), float(z)


def cross(a: Numbers, b: Numbers) -> Array:
    """For single vectors, where `numpy.cross` is ten times slower."""
    return np.array((a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]))


def transform(rotation: Array | None = None, position: Numbers = ZERO) -> Array:
    matrix = IDENTITY.copy()
    if rotation is not None:
        matrix[:3, :3] = rotation
    matrix[:3, 3] = position
    return matrix


def invert(matrix: Array) -> Array:
    rotation = matrix[:3, :3].T
    return transform(rotation, -rotation @ matrix[:3, 3])


def moved(frame: Array, points: Array) -> Array:
    return points @ frame[:3, :3].T + frame[:3, 3]


def rotation_of(quaternion: Numbers) -> Array:
    x, y, z, w = quaternion
    s = 2.0 / (x * x + y * y + z * z + w * w)
    return np.array(
        (
            (1 - s * (y * y + z * z), s * (x * y - z * w), s * (x * z + y * w)),
            (s * (x * y + z * w), 1 - s * (x * x + z * z), s * (y * z - x * w)),
            (s * (x * z - y * w), s * (y * z + x * w), 1 - s * (x * x + y * y)),
        )
    )


def _product_table() -> Array:
    table = np.zeros((4, 4, 4))
    table[3], table[:, 3] = np.eye(4), np.eye(4)
    for i in range(3):
        j, k = (i + 1) % 3, (i + 2) % 3
        table[i, i, 3], table[i, j, k], table[j, i, k] = -1, 1, -1
    return table


QUATERNION_PRODUCT = _product_table()  # [i, j, k]: component k of the product of the unit quaternions i and j
# R(q) v is the vector part of q v q*, so R is linear in the products of q's components.
_ROTATION = np.einsum("ika,ajb,j->ijbk", QUATERNION_PRODUCT, QUATERNION_PRODUCT, (-1, -1, -1, 1))[..., :3, :3].reshape(
    16, 9
)


def rotations_of(quaternions: Array) -> Array:
    """For many rows at once."""
    products = np.einsum("ni,nj->nij", quaternions, quaternions).reshape(-1, 16)
    rotations: Array = (products @ _ROTATION / np.einsum("ni,ni->n", quaternions, quaternions)[:, None]).reshape(
        -1, 3, 3
    )
    return rotations


def quaternion_of(rotation: Array) -> Quaternion:
    """The unit quaternion with w >= 0."""
    (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = rotation.tolist()
    # Each row is the quaternion times one of its components; the largest component is the safest to divide by.
    rows = (
        (1 + xx - yy - zz, xy + yx, xz + zx, zy - yz),
        (xy + yx, 1 - xx + yy - zz, yz + zy, xz - zx),
        (xz + zx, yz + zy, 1 - xx - yy + zz, yx - xy),
        (zy - yz, xz - zx, yx - xy, 1 + xx + yy + zz),
    )
    x, y, z, w = rows[max(range(4), key=lambda index: rows[index][index])]
    norm = math.copysign(math.hypot(x, y, z, w), w)
    return x / norm, y / norm, z / norm, w / norm


def rotation_about(axis: Numbers, angle: float) -> Array:
    x, y, z = axis
    length = math.hypot(x, y, z)
    if length == 0.0:
        return np.eye(3)
    s = math.sin(angle / 2) / length
    return rotation_of((x * s, y * s, z * s, math.cos(angle / 2)))


def rotation_from_vector(turn: Numbers) -> Array:
    return rotation_about(turn, math.hypot(*turn))


def rotation_vector(rotation: Array) -> Array:
    """Axis times angle, the short way round."""
    x, y, z, w = quaternion_of(rotation)
    sine = math.hypot(x, y, z)
    scale = 2 * math.atan2(sine, w) / sine if sine > 1e-12 else 2.0
    return np.array((x * scale, y * scale, z * scale))


def rotation_from_rpy(roll: float, pitch: float, yaw: float) -> Array:
    """Rz(yaw) Ry(pitch) Rx(roll)."""
    return rotation_about(Z, yaw) @ rotation_about(Y, pitch) @ rotation_about(X, roll)


def rpy_of(rotation: Array) -> Vector:
    level = math.hypot(rotation[0, 0], rotation[1, 0])
    pitch = math.atan2(-rotation[2, 0], level)
    if level < 1e-9:
        return 0.0, pitch, math.atan2(-rotation[0, 1], rotation[1, 1])
    return math.atan2(rotation[2, 1], rotation[2, 2]), pitch, math.atan2(rotation[1, 0], rotation[0, 0])


def wrap(angle: float) -> float:
    """The same angle within [-pi, pi]."""
    return math.remainder(angle, math.tau)
