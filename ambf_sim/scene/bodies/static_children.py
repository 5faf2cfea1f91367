"""Static bodies that keep their pose in the frame of the body that they are under."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ambf_sim.poses import Array, Pose, invert
from ambf_sim.scene.bodies.rigid_body import RigidBody
from ambf_sim.scene.graph import Tree
from ambf_sim.scene.stage import Stage


class Riders:
    """Each is moved as its parent has moved, so they have no state that a snapshot would need."""

    def __init__(self, stage: Stage, pairs: Sequence[tuple[RigidBody, RigidBody]]) -> None:
        """Pairs of a rider and its parent, from the top of the tree down."""
        self._stage, self.pairs = stage, pairs
        self._seen: list[Array] = []

    def _frame(self, body: RigidBody) -> Array:
        return self._stage.engine.motion(body.part).frame

    def resume(self) -> None:
        self._seen = [self._frame(parent) for _, parent in self.pairs]
        self._stage.agents[0] = self.follow
        self._stage.followers.append(self.follow)

    def follow(self) -> None:
        for index, (rider, parent) in enumerate(self.pairs):
            before, now = self._seen[index], self._frame(parent)
            if not np.array_equal(before, now) and np.isfinite(now).all():
                self._seen[index] = now
                rider.controller.carry(Pose.of(now @ invert(before) @ self._frame(rider)))


def riders_of(stage: Stage, tree: Tree) -> Riders | None:
    static = [each for each in tree.below(None) if isinstance(each, RigidBody) and not each.mass]
    pairs = [(each, parent) for each in static if isinstance(parent := tree.parents[each], RigidBody)]
    return Riders(stage, pairs) if pairs else None
