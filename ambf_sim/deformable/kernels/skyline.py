"""A symmetric matrix of 6 x 6 blocks, stored by rows from each one's first entry to the diagonal.

`profile[link]` is the first link that this one is coupled to, and where its six rows start. A chain is a band, and
self-contact lengthens only the rows that it touches.
"""

from __future__ import annotations

import math
from typing import Any

from ambf_sim.deformable.kernels.compiling import helper, stage


@helper
def origin(profile: Any, link: int, line: int) -> int:
    """Add a column's number to this to get the place of an entry of that row."""
    first = profile[link, 0]
    return int(profile[link, 1] + line * 6 * (link - first + 1) - 6 * first)


@helper
def add_outer(
    matrix: Any, profile: Any, link: int, other: int, jacobian: Any, own: int, theirs: int, scale: float
) -> None:
    for line in range(6):
        weight = scale * jacobian[own + line]
        if weight:
            start = origin(profile, link, line) + 6 * other
            for column in range(6):
                matrix[start + column] += weight * jacobian[theirs + column]


@helper
def _inner(first: Any, second: Any) -> float:
    total = 0.0
    for index in range(len(first)):
        total += first[index] * second[index]
    return total


@stage
def solve(matrix: Any, profile: Any, values: Any) -> None:
    """By Cholesky's method, in place. The diagonal is left holding reciprocals."""
    for i in range(len(values)):
        own, first = origin(profile, i // 6, i % 6), 6 * profile[i // 6, 0]
        for j in range(first, i):
            other, start = origin(profile, j // 6, j % 6), max(first, 6 * profile[j // 6, 0])
            known = _inner(matrix[own + start : own + j], matrix[other + start : other + j])
            matrix[own + j] = (matrix[own + j] - known) * matrix[other + j]
        line, diagonal = matrix[own + first : own + i], matrix[own + i]
        matrix[own + i] = 1 / math.sqrt(max(diagonal - _inner(line, line), 1e-14 * diagonal))
        values[i] = (values[i] - _inner(line, values[first:i])) * matrix[own + i]
    for i in range(len(values) - 1, -1, -1):
        own = origin(profile, i // 6, i % 6)
        values[i] *= matrix[own + i]
        for j in range(6 * profile[i // 6, 0], i):
            values[j] -= matrix[own + j] * values[i]
