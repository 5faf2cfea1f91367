"""Rotation helpers with the names and conventions of `tf.transformations`.

Quaternions are x, y, z, w, and matrices are 4 x 4. `axes` is "s" for fixed axes or "r" for moving ones, then the
three axes in the order of the angles.
"""

from __future__ import annotations

import math
from typing import Any

import numpy as np

__all__ = [
    "concatenate_matrices",
    "euler_from_matrix",
    "euler_from_quaternion",
    "euler_matrix",
    "identity_matrix",
    "inverse_matrix",
    "quaternion_about_axis",
    "quaternion_conjugate",
    "quaternion_from_euler",
    "quaternion_from_matrix",
    "quaternion_inverse",
    "quaternion_matrix",
    "quaternion_multiply",
    "quaternion_slerp",
    "rotation_matrix",
    "translation_from_matrix",
    "translation_matrix",
]


def _fixed_axes(axes: str) -> list[int]:
    """The axes in the order in which turns about fixed axes are made."""
    frame, letters = axes[:1].lower(), axes[1:].lower()
    if frame not in ("s", "r") or len(letters) != 3 or not set(letters) <= set("xyz") or letters[1] in letters[::2]:
        raise ValueError(f"axes must be like 'sxyz' or 'rzxz', not {axes!r}")
    return ["xyz".index(letter) for letter in (letters if frame == "s" else letters[::-1])]


def quaternion_multiply(quaternion1: Any, quaternion0: Any) -> Any:
    """The rotation `quaternion0` followed by `quaternion1`."""
    (a, b, c, d), (x, y, z, w) = quaternion1, quaternion0
    return np.array(
        (
            d * x + a * w + b * z - c * y,
            d * y + b * w + c * x - a * z,
            d * z + c * w + a * y - b * x,
            d * w - a * x - b * y - c * z,
        ),
        dtype=float,
    )


def quaternion_conjugate(quaternion: Any) -> Any:
    return np.multiply(quaternion, (-1.0, -1.0, -1.0, 1.0))


def quaternion_inverse(quaternion: Any) -> Any:
    return quaternion_conjugate(quaternion) / np.dot(quaternion, quaternion)


def quaternion_about_axis(angle: float, axis: Any) -> Any:
    x, y, z = axis[:3]
    scale = math.sin(angle / 2) / (math.hypot(x, y, z) or 1.0)
    return np.array((x * scale, y * scale, z * scale, math.cos(angle / 2)))


def quaternion_from_euler(ai: float, aj: float, ak: float, axes: str = "sxyz") -> Any:
    result: Any = (0.0, 0.0, 0.0, 1.0)
    for axis, angle in zip(_fixed_axes(axes), (ai, aj, ak) if axes[0] in "sS" else (ak, aj, ai)):
        result = quaternion_multiply(quaternion_about_axis(angle, [axis == index for index in range(3)]), result)
    return result


def euler_from_quaternion(quaternion: Any, axes: str = "sxyz") -> tuple[float, float, float]:
    i, j, last = _fixed_axes(axes)
    k = 3 - i - j
    handedness = 1.0 if j == (i + 1) % 3 else -1.0
    w, first, second, third = (
        float(quaternion[3]),
        float(quaternion[i]),
        float(quaternion[j]),
        handedness * float(quaternion[k]),
    )
    if not (w or first or second or third):
        return 0.0, 0.0, 0.0
    if last != i:  # a quarter turn about the middle axis makes the outer two axes the same
        w, first, second, third = w - second, first + third, second + w, third - first
    middle = 2 * math.atan2(math.hypot(second, third), math.hypot(w, first))
    half_sum, half_difference = math.atan2(first, w), math.atan2(third, second)
    if middle < 1e-7 or middle > math.pi - 1e-7:  # only one of the two is defined, and the first angle takes it all
        start, end = 2 * half_sum if middle < 1 else -2 * half_difference, 0.0
    else:
        start, end = half_sum - half_difference, half_sum + half_difference
    if last != i:
        middle, end = middle - math.pi / 2, end * handedness
    start, end = math.remainder(start, math.tau), math.remainder(end, math.tau)
    return (start, middle, end) if axes[0] in "sS" else (end, middle, start)


def quaternion_matrix(quaternion: Any) -> Any:
    x, y, z, w = quaternion[:4]
    skew = np.array(((0, -z, y), (z, 0, -x), (-y, x, 0)), dtype=float)
    matrix = identity_matrix()
    matrix[:3, :3] += 2 * (w * skew + skew @ skew) / (x * x + y * y + z * z + w * w or 1.0)
    return matrix


def quaternion_from_matrix(matrix: Any) -> Any:
    rotation = np.asarray(matrix, dtype=float)[:3, :3]
    outer = np.empty((4, 4))  # four times the quaternion's outer product with itself
    outer[:3, :3] = rotation + rotation.T + (1 - np.trace(rotation)) * np.eye(3)
    outer[3, :3] = outer[:3, 3] = (rotation - rotation.T)[(2, 0, 1), (1, 2, 0)]
    outer[3, 3] = 1 + np.trace(rotation)
    row = outer[3 if outer[3, 3] > 1 else np.argmax(outer.diagonal())]
    return row / np.linalg.norm(row)


def quaternion_slerp(quat0: Any, quat1: Any, fraction: float, spin: int = 0, shortestpath: bool = True) -> Any:
    start, end = (np.divide(quaternion, np.linalg.norm(quaternion)) for quaternion in (quat0, quat1))
    if shortestpath and start @ end < 0:
        end = -end
    angle = math.acos(min(max(float(start @ end), -1.0), 1.0)) + spin * math.pi
    if abs(math.sin(angle)) < 1e-9:
        return start
    return (math.sin((1 - fraction) * angle) * start + math.sin(fraction * angle) * end) / math.sin(angle)


def euler_matrix(ai: float, aj: float, ak: float, axes: str = "sxyz") -> Any:
    return quaternion_matrix(quaternion_from_euler(ai, aj, ak, axes))


def euler_from_matrix(matrix: Any, axes: str = "sxyz") -> tuple[float, float, float]:
    return euler_from_quaternion(quaternion_from_matrix(matrix), axes)


def identity_matrix() -> Any:
    return np.eye(4)


def translation_matrix(direction: Any) -> Any:
    matrix = identity_matrix()
    matrix[:3, 3] = direction[:3]
    return matrix


def translation_from_matrix(matrix: Any) -> Any:
    return np.array(matrix, dtype=float)[:3, 3]


def rotation_matrix(angle: float, direction: Any, point: Any = None) -> Any:
    matrix = quaternion_matrix(quaternion_about_axis(angle, direction))
    if point is not None:
        matrix[:3, 3] = point[:3] - matrix[:3, :3] @ point[:3]
    return matrix


def concatenate_matrices(*matrices: Any) -> Any:
    result = identity_matrix()
    for matrix in matrices:
        result = result @ matrix
    return result


def inverse_matrix(matrix: Any) -> Any:
    return np.linalg.inv(matrix)
