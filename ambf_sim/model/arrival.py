"""A model on its way into a world, as each kind sees it while it makes its parts."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from ambf_sim.description.layout import Entry, PlacedModel
from ambf_sim.description.specs.common import ObjectSpec
from ambf_sim.model.mechanisms import Mechanism
from ambf_sim.poses import Vector

__all__ = ["Arrival"]

S = TypeVar("S", bound=ObjectSpec)
P = TypeVar("P")


def of_type(parts: Mapping[Entry, Any], kind: type[P]) -> dict[Entry, P]:
    return {entry: part for entry, part in parts.items() if isinstance(part, kind)}


@dataclass
class Arrival:
    """Rigid bodies and joints make their parts first, then the other built-in kinds, then packages' alphabetically.

    Attributes:
        earlier: The entries that the world already has.
        parts: Those made so far, of this model and of earlier ones.
        mechanisms: Of all the bodies and joints.
        family: The parts of a model with `ignore inter-collision` share one that is not None.
        warnings: For the user. Add to them.
    """

    placed: PlacedModel
    earlier: Sequence[Entry]
    parts: dict[Entry, Any]
    takes_hulls: bool
    family: object
    warnings: list[str]
    mechanisms: Sequence[Mechanism] = ()

    @property
    def gravity(self) -> Vector | None:
        """The model's own."""
        return self.placed.spec.gravity

    def specs(self, kind: type[S]) -> dict[Entry, S]:
        """The model's blocks of one kind."""
        return {entry: entry.spec for entry in self.placed.entries if isinstance(entry.spec, kind)}

    def parts_of(self, kind: type[P]) -> dict[Entry, P]:
        return of_type(self.parts, kind)
