"""Moving a block from a peg on the left to one on the right."""

from __future__ import annotations

import math

import numpy as np

from ambf_sim.learning.controls import ToolControl
from ambf_sim.learning.tasks.theatre import LOOKS, OPEN, VIEW, TheatreTask, about_z, fetch, heading_of, scenery
from ambf_sim.poses import Array, Numbers, Pose
from ambf_sim.scene.bodies.rigid_body import RigidBody

_ROWS, _COLUMNS = (0.027, 0.0, -0.027), (0.022, 0.05)  # m, of the pegs on the right
_BOARD, _PEG = 0.008, 0.018  # m high
_WALL, _BITE = 0.00575, 0.006  # m from the block's middle and foot, where it is gripped
_WALLS = (0.0, math.tau / 3, -math.tau / 3)
_LINED_UP = 0.0008  # m


class PegTransfer(TheatreTask):
    """The goal's last part is 0 when the jaws have let go."""

    models = ("psm", *scenery("pegs"))
    max_steps = 150
    tolerance = (0.004, 0.004, 0.001, 0.5)
    events = (
        {"target": "pegs/board", "shift": [0.004, 0.004, 0], "turn": [0, 0, 0.1], "with": ["pegs/block_1"]},
        {"target": "pegs/block_1", "mass": [0.7, 1.5], "friction": [0.8, 1.25], "color": [[0.0] * 3, [1.0] * 3]},
        *LOOKS,
        VIEW,
    )

    def prepare(self) -> list[ToolControl]:
        self.block, self.board, self._size = self.world["pegs/block_1"], self.world["pegs/board"], self.scales["pegs"]
        self.tool = self.psm(1, (0.005, 0.01, 0.045), floor=(_BOARD + 0.001) * self._size)
        self._home = self._peg(0, 0, -1)
        self._pegs = {(row, column): self._peg(row, column, -1) for row in range(3) for column in range(2)}
        return [self.tool]

    def _on(self, body: RigidBody, point: Numbers) -> Array:
        pose = Pose(tuple(body.position.tolist()), tuple(body.quaternion.tolist()))
        return np.array(pose.apply(np.multiply(point, self._size).tolist()))

    def _peg(self, row: int, column: int, side: int) -> Array:
        return self._on(self.board, (_ROWS[row], side * _COLUMNS[column], _BOARD))

    def arrange(self, random: np.random.Generator) -> None:
        peg = self._pegs[int(random.integers(3)), int(random.integers(2))]
        self.world.move(self.block, peg - self._home, about_z(random.uniform(-0.8, 0.8)))

    def choose_goal(self, random: np.random.Generator) -> Numbers:
        return [*self._peg(int(random.integers(3)), int(random.integers(2)), 1), 0]

    def _grip(self, wall: float) -> Array:
        return self._on(self.block, (_WALL * math.cos(wall), _WALL * math.sin(wall), _BITE))

    def _gap(self) -> float:
        return min(math.dist(self.tool.position, self._grip(wall)) for wall in _WALLS)

    def _is_held(self) -> bool:
        return self.tool.is_closed and self._gap() < 0.003

    def achieved(self) -> Numbers:
        return [*self.block.position, self._is_held()]

    def observe(self) -> Numbers:
        return list(self.block.quaternion)

    def detour(self) -> float:
        return 0.0 if self._is_held() else self._gap() / 0.004

    def expert(self) -> Numbers:
        tool, miss = self.tool, self.goal[:3] - self.block.position
        aside, clearance = math.hypot(miss[0], miss[1]), _PEG * self._size
        if aside < 0.003 and -miss[2] < 0.0005:
            return tool.toward(tool.target[:3], jaw=OPEN)
        if not self._is_held():
            heading = heading_of(self.block.quaternion)
            wall = max(_WALLS, key=lambda wall: math.sin(heading + wall))  # at a far one, the shaft would hit the peg
            return fetch(tool, self._grip(wall), heading + wall, 1.4 * clearance)
        if aside > (0.003 if -miss[2] < clearance else _LINED_UP):
            is_clear = -miss[2] > clearance + 0.002
            miss = np.array((miss[0] * is_clear, miss[1] * is_clear, miss[2] + clearance + 0.005))
        return tool.toward(tool.position + miss)
