"""Fluids as a World's contents hold them, and their state."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ambf_sim.description.specs.fluids import FluidSpec
from ambf_sim.poses import Array, Vector


class FluidState(NamedTuple):
    """A fluid's particles in the world, the oldest first.

    Attributes:
        shares: How much of each particle has come, by mixing, from each of the fluids whose keys are `sources`.
        counts: Of particles: at the start, and since then emitted, removed and lost.
        sound: The speed of sound that the solver has come to; 0 leaves it to be guessed.
        lead: By how many of the world's steps it is ahead.
    """

    positions: Array
    velocities: Array
    shares: Array
    sources: tuple[str, ...]
    counts: tuple[int, int, int, int]
    sound: float = 0.0
    lead: int = 0

    @classmethod
    def of(cls, key: str, positions: Array, velocities: Array) -> FluidState:
        return cls(positions, velocities, np.ones((len(positions), 1)), (key,), (len(positions), 0, 0, 0))

    def is_sound(self) -> bool:
        """Compiled code trusts these sizes."""
        count, arrays = len(self.positions), (self.positions, self.velocities, self.shares)
        shapes = (count, 3), (count, 3), (count, len(self.sources))
        if not all(isinstance(each, np.ndarray) and each.dtype == float for each in arrays):
            return False
        are_whole = len(self.counts) == 4 and all(type(each) is int and each >= 0 for each in (*self.counts, self.lead))
        is_shaped = tuple(each.shape for each in arrays) == shapes and all(np.isfinite(each).all() for each in arrays)
        return are_whole and is_shaped and isinstance(self.sound, float) and 0 <= self.sound < np.inf


@dataclass(frozen=True, eq=False)
class FluidPart:
    """`key` is its entry's. `gravity` and `family` are as a rigid body's."""

    spec: FluidSpec
    key: str
    points: Array
    gravity: Vector | None
    family: object

    @property
    def structure(self) -> tuple[str, ...]:
        return "fluid", f"particles of {self.spec.particle_size} m"

    @cached_property
    def initial(self) -> FluidState:
        return FluidState.of(self.key, self.points, np.zeros_like(self.points))
