"""Symmetric matrices by their profile: entry (i, j) is at `starts[i] + j`, for j from `firsts[i]` to i."""

from __future__ import annotations

import math

from ambf_sim.solvers.kernels.compiling import helper, stage
from ambf_sim.solvers.kernels.tables import Floats, Ints


@helper
def _inner(first: Floats, second: Floats) -> float:
    total = 0.0
    for index in range(len(first)):
        total += first[index] * second[index]
    return total


@stage
def factorise(matrix: Floats, starts: Ints, firsts: Ints, count: int) -> None:
    """In place. The diagonal gets its reciprocals."""
    for i in range(count):
        own = starts[i]
        for j in range(firsts[i], i):
            first, other = max(firsts[i], firsts[j]), starts[j]
            known = _inner(matrix[own + first : own + j], matrix[other + first : other + j])
            matrix[own + j] = (matrix[own + j] - known) * matrix[other + j]
        known = _inner(matrix[own + firsts[i] : own + i], matrix[own + firsts[i] : own + i])
        matrix[own + i] = 1 / math.sqrt(max(matrix[own + i] - known, 1e-15 * matrix[own + i], 1e-300))


@stage
def substitute(matrix: Floats, starts: Ints, firsts: Ints, count: int, vector: Floats) -> None:
    """Solves for `vector`, in place."""
    for i in range(count):
        own = starts[i]
        vector[i] = (vector[i] - _inner(matrix[own + firsts[i] : own + i], vector[firsts[i] : i])) * matrix[own + i]
    for i in range(count - 1, -1, -1):
        vector[i] = solved = vector[i] * matrix[starts[i] + i]
        for j in range(firsts[i], i):
            vector[j] -= matrix[starts[i] + j] * solved
