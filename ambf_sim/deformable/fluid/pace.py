"""How long a fluid's steps and rounds may be, and the traits that would need shorter ones than there are."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

from ambf_sim.deformable.fluid.kernels.entries import MOST_ROUNDS, STRIDE
from ambf_sim.deformable.fluid.kernels.forces import MOST_SMOOTHING
from ambf_sim.deformable.fluid.kernels.shapes import SPREAD
from ambf_sim.description.fluids import FluidSpec

LONGEST_STEP = 0.004  # s

_RIPPLE = 0.4  # of the time in which tension moves a particle by its own size


def _rounds(spec: FluidSpec, least_density: float) -> Iterator[tuple[str, float, str, float, float]]:
    """For each trait: its key, value and unit; and the rounds in a second that a value of 1 needs, with their power."""
    size, liquid = spec.particle_size, spec.liquid
    yield "viscosity", liquid.viscosity, "Pa s", 2 / (MOST_SMOOTHING * SPREAD * least_density * size**2), 1.0
    yield "surface tension", liquid.surface_tension, "N/m", 1 / (_RIPPLE * math.sqrt(least_density * size**3)), 0.5
    yield "cohesion", liquid.cohesion, "Pa", 1 / (_RIPPLE * math.sqrt(least_density * size**2)), 0.5


def longest_round(specs: Sequence[FluidSpec]) -> float:
    least = min(spec.liquid.density for spec in specs)
    rates = (rate * value**power for spec in specs for _, value, _, rate, power in _rounds(spec, least))
    return 1 / max(*rates, 1.0)


def excesses(spec: FluidSpec, least_density: float) -> Iterator[str]:
    for key, value, unit, rate, power in _rounds(spec, least_density):
        if value > (most := (MOST_ROUNDS / LONGEST_STEP / rate) ** (1 / power)):
            problem = f"a '{key}' of {value:g} {unit} is past the {most:.3g} {unit} that particles of"
            yield f"{problem} {spec.particle_size:g} m can bear. Lower it, or raise 'particle size'."


def fastest(size: float) -> float:
    return MOST_ROUNDS * STRIDE * size / LONGEST_STEP


def disc_of(radius: float | None, size: float) -> int:
    """How many particles leave an emitter side by side."""
    return max(round(math.pi * ((radius or size) / size) ** 2), 1)
