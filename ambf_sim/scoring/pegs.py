"""Scoring peg transfer: each block is passed from tool to tool, to a peg on the other side, and back."""

from __future__ import annotations

import itertools
import math
from collections.abc import Mapping

from ambf_sim.poses import Pose
from ambf_sim.scene.bodies.rigid_body import RigidBody
from ambf_sim.scene.world import World
from ambf_sim.scoring.drops import count_drops, holders_of
from ambf_sim.scoring.exercise import Exercise, Figure

# In m, on the board.
BOARD = 0.008  # its top
PEGS = tuple(itertools.product((0.027, 0.0, -0.027), (0.022, 0.05)))  # those on the right. The left has their mirror
_SEATED = 0.005, 0.001  # the most from a peg's foot, aside and above


class PegTransfer(Exercise):
    title, needs = "Peg transfer", ("/pegs/board", "/pegs/block_1")

    def __init__(self, world: World) -> None:
        self._board = world["/pegs/board"]
        self._blocks = [body for name, body in world.bodies.items() if "/pegs/block_" in name]
        super().__init__(world)

    def reset(self) -> None:
        super().reset()
        self.memory |= {"drops": 0, "sides": {}, "passed": [], "transfers": {each.name: 0 for each in self._blocks}}

    def _side_of(self, block: RigidBody) -> int:
        """1 on a peg at the right, -1 on one at the left, and otherwise 0."""
        x, y, z = Pose(self._board.position.tolist(), self._board.quaternion.tolist()).inverse().apply(block.position)
        is_seated = z < BOARD + _SEATED[1] and any(math.dist((x, abs(y)), peg) < _SEATED[0] for peg in PEGS)
        return int(math.copysign(is_seated, y))

    def follow_props(self) -> None:
        memory = self.memory
        count_drops(self.world, memory, self._blocks, lambda block: bool(self._side_of(block)))
        for block in self._blocks:
            name, side = block.name, self._side_of(block)
            if not side and name not in memory["passed"] and len(holders_of(self.world, block)) > 1:
                memory["passed"].append(name)
            elif side:
                memory["transfers"][name] += name in memory["passed"] and side != memory["sides"].get(name, side)
                memory["sides"][name], memory["passed"] = side, [each for each in memory["passed"] if each != name]

    def _transfers(self) -> int:
        return sum(min(count, 2) for count in self.memory["transfers"].values())

    def is_done(self) -> bool:
        return self._transfers() == 2 * len(self._blocks)

    def figures(self) -> Mapping[str, Figure]:
        return {**super().figures(), "drops": Figure(self.memory["drops"]), "transfers": Figure(self._transfers())}

    def failures(self) -> list[str]:
        return [f"{self._transfers()} of the {2 * len(self._blocks)} transfers are done."] * (not self.is_done())
