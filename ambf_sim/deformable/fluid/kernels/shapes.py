"""The smoothing kernels, times a particle's volume. Lengths are in particles, and all vanish past 2."""

from __future__ import annotations

import itertools
import math
from typing import Any

from ambf_sim.deformable.fluid.kernels.lanes import larger, root
from ambf_sim.deformable.kernels.compiling import helper

REACH = 2.0
WALL_REACH = REACH - 0.5

_SQUARES = [sum(part**2 for part in place) for place in itertools.product((-1, 0, 1), repeat=3)]
_POLY6 = 315 / (64 * math.pi * REACH**9)
LATTICE_DENSITY = _POLY6 * sum((4 - each) ** 3 for each in _SQUARES)  # of a cubic lattice; it is made the rest density
WEIGHT = _POLY6 / LATTICE_DENSITY
# These make a linear field's gradient exact on the lattice.
SPIKE = 3 / sum((2 - math.sqrt(each)) ** 2 * math.sqrt(each) for each in _SQUARES)
SLOPE = 3 / sum((4 - each) ** 2 * each for each in _SQUARES)
SPREAD = WEIGHT * sum((4 - each) ** 3 * each for each in _SQUARES) / 3  # the weights' variance along an axis

# A wall stands for the lattice's next layer, half a particle behind it.
_LAYER = WEIGHT * sum((4 - each) ** 3 for each in (1, *[2] * 4, *[3] * 4)) / 3**4


@helper
def closeness(x: Any, y: Any, z: Any) -> Any:
    """Its cube times `WEIGHT` is the poly6 kernel, and its square times `SLOPE` that one's gradient over distance."""
    return larger(4.0 - (x * x + y * y + z * z), 0.0)


@helper
def spike(x: Any, y: Any, z: Any) -> Any:
    """Times `SPIKE`, the spiky kernel's gradient over distance."""
    distance = root(x * x + y * y + z * z + 1e-12)
    rest = larger(2.0 - distance, 0.0)
    return rest * rest / distance


@helper
def wall_weight(gap: float) -> float:
    rest = max(4 - (max(gap, 0.0) + 0.5) ** 2, 0.0) ** 2
    return _LAYER * rest * rest


@helper
def wall_spike(gap: float) -> float:
    depth = max(gap, 0.0) + 0.5
    return 0.5 * depth * max(2 - depth, 0.0) ** 3


@helper
def wall_slope(gap: float) -> float:
    depth = max(gap, 0.0) + 0.5
    return 0.5 * depth * (max(4 - depth**2, 0.0) / 3) ** 3
