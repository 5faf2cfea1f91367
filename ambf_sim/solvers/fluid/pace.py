"""How long a fluid's steps and laps may be, and the traits that would need shorter ones than there are."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

from ambf_sim.description.specs.fluids import FluidSpec
from ambf_sim.solvers.fluid.kernels.forces import MOST_SMOOTHING
from ambf_sim.solvers.fluid.kernels.smoothing import SPREAD
from ambf_sim.solvers.fluid.kernels.step import MOST_ROUNDS, STRIDE

LONGEST_STEP = 0.004  # s

_MOST_LAPS = 64  # in a step
_TENSION = 0.11  # the surface tension that an attraction of 1 Pa gives, over the particles' size, from drops' periods
_RIPPLE = 1.2  # of the time in which attraction moves a particle by its own size: the longest lap
_FIRMNESS = 2.0  # the least bulk modulus, over the attraction


def attraction_of(spec: FluidSpec) -> float:
    """Of a particle at the surface, as a tension in Pa."""
    return spec.liquid.cohesion + spec.liquid.surface_tension / (_TENSION * spec.particle_size)


def least_sound(specs: Sequence[FluidSpec]) -> float:
    firm = math.sqrt(_FIRMNESS * max(map(attraction_of, specs)) / min(spec.liquid.density for spec in specs))
    return max(firm, specs[0].particle_size / LONGEST_STEP)


def _most(size: float, density: float, span: float) -> tuple[float, float]:
    """The viscosity and the attraction that laps this long can bear."""
    return MOST_SMOOTHING * SPREAD * density * size**2 / (2 * span), density * (_RIPPLE * size / span) ** 2


def longest_lap(specs: Sequence[FluidSpec]) -> float:
    viscosity, attraction = _most(specs[0].particle_size, min(spec.liquid.density for spec in specs), 1.0)
    thickest, stickiest = max(spec.liquid.viscosity for spec in specs), max(map(attraction_of, specs))
    return 1 / max(thickest / viscosity, math.sqrt(stickiest / attraction), 1.0)


def excesses(spec: FluidSpec, least_density: float) -> Iterator[str]:
    size, liquid = spec.particle_size, spec.liquid
    viscosity, attraction = _most(size, least_density, LONGEST_STEP / _MOST_LAPS)
    for key, value, most, unit in (
        ("viscosity", liquid.viscosity, viscosity, "Pa s"),
        ("surface tension", liquid.surface_tension, attraction * _TENSION * size, "N/m"),
        ("cohesion", liquid.cohesion, attraction - liquid.surface_tension / (_TENSION * size), "Pa"),
    ):
        if value > most:
            problem = (
                f"a '{key}' of {value:g} {unit} is past the {most:.3g} {unit} that particles of {size:g} m can bear."
            )
            yield f"{problem} Lower it, or raise 'particle size'."


def fastest(size: float) -> float:
    return MOST_ROUNDS * STRIDE * size / LONGEST_STEP


def disc_of(radius: float | None, size: float) -> int:
    """How many particles leave an emitter side by side."""
    return max(round(math.pi * ((radius or size) / size) ** 2), 1)
