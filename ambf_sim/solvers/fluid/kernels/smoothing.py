"""The smoothing kernels, times a particle's volume. Lengths are in particles, and all vanish past 2."""

from __future__ import annotations

import itertools
import math

from ambf_sim.solvers.fluid.kernels.simd import Lanes, larger, root
from ambf_sim.solvers.kernels.compiling import helper

REACH = 2.0
WALL_REACH = REACH / 2

_SQUARES = [sum(part**2 for part in place) for place in itertools.product((-1, 0, 1), repeat=3)]
_POLY6 = 315 / (64 * math.pi * REACH**9)
LATTICE_DENSITY = _POLY6 * sum((4 - each) ** 3 for each in _SQUARES)  # of a cubic lattice; it is made the rest density
WEIGHT = _POLY6 / LATTICE_DENSITY
SPIKE = 45 / (math.pi * REACH**6)
SHELL = 3 / (4 * math.pi * (4 * REACH**7 / 7 - REACH**9 / 9))
SPREAD = WEIGHT * sum((4 - each) ** 3 * each for each in _SQUARES) / 3  # the weights' variance along an axis

# A wall stands for a layer of the lattice, where the particle's mirror image is.
_NEAREST_IMAGE = 0.75
_CROWDING = 1.2  # as a liquid packs closer along a wall than a lattice does, and would lose volume there
LAYER = _CROWDING * WEIGHT * sum((4 - each) ** 3 for each in (1, *[2] * 4, *[3] * 4)) / 3**4


@helper
def closeness(x: Lanes, y: Lanes, z: Lanes) -> Lanes:
    """Its cube times `WEIGHT` is the poly6 kernel."""
    return larger(4.0 - (x * x + y * y + z * z), 0.0)


@helper
def spike(x: Lanes, y: Lanes, z: Lanes) -> Lanes:
    """Times `SPIKE`, the spiky kernel's gradient over distance."""
    distance = root(x * x + y * y + z * z + 1e-12)
    rest = larger(2.0 - distance, 0.0)
    return rest * rest / distance


@helper
def shell_weight(near: Lanes) -> Lanes:
    """Of a `closeness`, and to be multiplied by `SHELL`. It is flat on top, so that nothing is gained by pairing up."""
    return near * near * (1.0 - near * (1 / 6))


@helper
def shell_slope(near: Lanes) -> Lanes:
    """Its gradient over distance."""
    return near * (4.0 - near)


@helper
def _mirrored(gap: float) -> float:
    return min(max(2 * gap, _NEAREST_IMAGE), REACH)


@helper
def wall_weight(gap: float) -> float:
    rest = (4 - _mirrored(gap) ** 2) ** 2
    return LAYER * rest * rest


@helper
def wall_slope(gap: float) -> float:
    """Half of how fast its weight falls with the gap."""
    distance = _mirrored(gap)
    return 8 * LAYER * distance * (4 - distance**2) ** 3
