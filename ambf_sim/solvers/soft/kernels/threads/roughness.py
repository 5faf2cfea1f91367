"""How hard a thread presses on another, or on a rigid body, at a given depth.

Between rough surfaces the force grows exponentially as they close, until the bulk gives way like a spring. So a contact
is only as stiff as its load needs. With the bulk's stiffness alone, the contacts of a slack knot would be a nanometre
deep, and each solve would shuffle which of them touch.
"""

from __future__ import annotations

import math

from ambf_sim.solvers.kernels.compiling import helper
from ambf_sim.solvers.kernels.vectors import get, mul, put
from ambf_sim.solvers.soft.kernels.records.threads import PairRow

_ROUGHNESS = 0.02  # radii of depth in which the force grows by a factor of e
_LAYERS = 11.0  # such depths, from the first touch to the bulk
_FAINT = math.exp(-_LAYERS)
NAP = 6 * _ROUGHNESS  # radii outside the surface at which it is first touched


@helper
def force_at(pair: PairRow, depth: float) -> float:
    past = depth / (_ROUGHNESS * pair.radius) - _LAYERS
    return max(pair.bulk * _ROUGHNESS * pair.radius * (math.exp(min(past, 0.0)) + max(past, 0.0) - _FAINT), 0.0)


@helper
def depth_at(pair: PairRow, force: float) -> float:
    grown = force / (pair.bulk * _ROUGHNESS * pair.radius) + _FAINT
    return _ROUGHNESS * pair.radius * (_LAYERS + (math.log(grown) if grown < 1 else grown - 1))


@helper
def press_with(pair: PairRow, force: float) -> None:
    """Makes the law linear about this force."""
    pair.stiffness = min(force / (_ROUGHNESS * pair.radius) + pair.bulk * _FAINT, pair.bulk)
    put(pair.preload, mul(get(pair.normal), force + pair.stiffness * (pair.depth - depth_at(pair, force))))
