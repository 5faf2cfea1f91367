"""Fluids as a World's contents hold them, and their state."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, NamedTuple

import numpy as np

from ambf_sim.description.specs.fluids import FluidSpec
from ambf_sim.model.members import MatterPart
from ambf_sim.poses import Array, Vector
from ambf_sim.state.schema import Field


class FluidState(NamedTuple):
    """A fluid's particles in the world, the oldest first.

    Attributes:
        shares: How much of each particle has come, by mixing, from each of the fluids whose keys are `sources`.
        counts: Of particles: at the start, and since then emitted, removed and lost.
        sound: The speed of sound that the solver has come to; 0 leaves it to be guessed.
        lead: By how many of the world's steps it is ahead.
    """

    positions: Annotated[Array, Field(("particles", 3), "m")]
    velocities: Annotated[Array, Field(("particles", 3), "m/s")]
    shares: Annotated[Array, Field(("particles", "sources"))]
    sources: tuple[str, ...]
    counts: tuple[int, int, int, int]
    sound: Annotated[float, Field(unit="m/s")] = 0.0
    lead: int = 0

    @classmethod
    def of(cls, key: str, positions: Array, velocities: Array) -> FluidState:
        return cls(positions, velocities, np.ones((len(positions), 1)), (key,), (len(positions), 0, 0, 0))


@dataclass(frozen=True, eq=False)
class FluidPart(MatterPart):
    """`key` is its entry's, and `lattice` where its particles start. `gravity` and `family` are as a rigid body's."""

    spec: FluidSpec
    key: str
    lattice: Array
    gravity: Vector | None
    family: object

    @property
    def structure(self) -> tuple[str, ...]:
        return "fluid", f"particles of {self.spec.particle_size} m"

    def fits(self, state: FluidState) -> bool:
        are_finite = all(np.isfinite(each).all() for each in (state.positions, state.velocities, state.shares))
        are_counts = min(*state.counts, state.lead) >= 0
        return are_finite and are_counts and state.shares.shape[1] == len(state.sources) and 0 <= state.sound < np.inf

    def traits(self) -> Iterable[tuple[str, Any]]:
        return ("gravity", self.gravity), ("ignore inter-collision", self.family is not None)

    @cached_property
    def initial(self) -> FluidState:
        return FluidState.of(self.key, self.lattice, np.zeros_like(self.lattice))
