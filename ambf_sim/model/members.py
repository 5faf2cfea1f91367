"""What a solver runs."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ambf_sim.description.specs.common import ObjectSpec
from ambf_sim.errors import CommandError, quote
from ambf_sim.poses import Array, Pose, rotation_of

__all__ = ["SimplePart"]


class Part:
    """What rays and contacts can meet: a rigid body, or a piece of other matter."""


class Member:
    """Something with a state of its own, such as a mechanism or a soft body. It is known by its identity.

    Attributes:
        initial: Its state at load, as a record.
    """

    initial: Any

    @property
    def solved_as(self) -> str:
        """The kind whose solver runs it."""
        raise NotImplementedError

    @property
    def parts(self) -> Sequence[Part]:
        raise NotImplementedError

    @property
    def structure(self) -> tuple[str, ...]:
        """A saved state fits only a member with the same."""
        return ()

    def fits(self, state: Any) -> bool:
        """Whether a state from a file, which agrees with its schema, also has the sizes of this member."""
        return True

    def moved(self, state: Any, motion: Pose) -> Any:
        """That state after a rigid motion."""
        raise NotImplementedError


def turned(vectors: Array, motion: Pose) -> Array:
    return (vectors.reshape(-1, 3) @ rotation_of(motion.quaternion).T).reshape(vectors.shape)


def moved_poses(rows: Array, motion: Pose) -> Array:
    """Rows of a position and a quaternion."""
    return np.reshape([sum(motion.times(Pose(tuple(row[:3]), tuple(row[3:]))), ()) for row in rows.tolist()], (-1, 7))


class MatterPart(Member, Part):
    """A member that is one object of a world, and is not rigid."""

    spec: ObjectSpec

    @property
    def solved_as(self) -> str:
        return self.spec.kind

    @property
    def parts(self) -> Sequence[Part]:
        return (self,)

    def points(self, state: Any) -> Array:
        """Where it is, in the world: by default, its state's `positions`."""
        return np.reshape(getattr(state, "positions", ()), (-1, 3))

    def moved(self, state: Any, motion: Pose) -> Any:
        """By default, its state's `positions` and `velocities` move."""
        if not hasattr(state, "positions"):
            raise CommandError(f"the {self.spec.kind} {quote(self.spec.name)} cannot be moved.")
        velocities = {"velocities": turned(state.velocities, motion)} if hasattr(state, "velocities") else {}
        return state._replace(positions=turned(state.positions, motion) + motion.position, **velocities)

    def traits(self) -> Iterable[tuple[str, Any]]:
        """Named values that bear on its physics and are not in its spec."""
        return ()


@dataclass(frozen=True, eq=False)
class SimplePart(MatterPart):
    """The part of a kind that needs no more than its spec and its state at load."""

    spec: ObjectSpec
    initial: Any
