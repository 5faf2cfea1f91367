"""Static bodies that keep their pose in the frame of the body that they are under."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ambf_sim.poses import Array, Pose, invert
from ambf_sim.scene.bodies.rigid_body import RigidBody
from ambf_sim.scene.stepping.stage import Stage
from ambf_sim.scene.tree import Tree


class StaticChildren:
    """Each is moved as its parent has moved, so they have no state that a snapshot would need."""

    def __init__(self, stage: Stage, pairs: Sequence[tuple[RigidBody, RigidBody]]) -> None:
        """Pairs of a child and its parent, from the top of the tree down."""
        self._stage, self._pairs = stage, pairs
        self._seen: list[Array] = []

    def _frame(self, body: RigidBody) -> Array:
        return self._stage.coupler.motion(body.part).frame

    def on_build(self) -> None:
        self._seen = [self._frame(parent) for _, parent in self._pairs]
        self._stage.schedule.agents[0] = self.follow
        self._stage.schedule.followers.append(self.follow)

    def follow(self) -> None:
        for index, (child, parent) in enumerate(self._pairs):
            before, now = self._seen[index], self._frame(parent)
            if not np.array_equal(before, now) and np.isfinite(now).all():
                self._seen[index] = now
                child.controller.carry(Pose.of(now @ invert(before) @ self._frame(child)))


def static_pairs(tree: Tree) -> list[tuple[RigidBody, RigidBody]]:
    static = [each for each in tree.below(None) if isinstance(each, RigidBody) and not each.mass]
    return [(each, parent) for each in static if isinstance(parent := tree.parents[each], RigidBody)]


def static_children_of(stage: Stage, tree: Tree) -> StaticChildren | None:
    return StaticChildren(stage, pairs) if (pairs := static_pairs(tree)) else None
