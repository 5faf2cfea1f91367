"""Joints of one axis, read and driven together."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ambf_sim.model.mechanisms import JointPart
from ambf_sim.poses import Array
from ambf_sim.solvers.bullet.batches import Batch
from ambf_sim.solvers.rigid.placement import Placement
from ambf_sim.solvers.rigid.pushes import Pushes


class JointBatch:
    def __init__(self, placement: Placement, joints: Sequence[JointPart], pushes: Pushes | None = None) -> None:
        layout, arrays = placement.layout, placement.arrays
        self._placement, self._pushes = placement, pushes
        self._rows = np.array([layout.axis_of[joint] for joint in joints], int)
        self._dofs = arrays.links["dof"][self._rows]
        self._mechanisms = {layout.owners[row] for row in self._rows.tolist()}
        self._geared = [number for number, joint in enumerate(joints) if joint in layout.gear_of]
        self._gears = [layout.gear_of[joints[number]] for number in self._geared]
        self._positions, self._velocities = arrays.positions[:, 0], arrays.velocities[:, 0]
        self._version = -1

    def _in_bullet(self) -> Batch:
        placement = self._placement
        if self._version != placement.version:
            rows = (row for row in self._rows.tolist() if placement.layout.owners[row] in placement.in_bullet)
            self._batch, self._version = placement.batch(rows), placement.version
            self._batch_dofs = placement.arrays.links["dof"][self._batch.rows]
        return self._batch

    def read(self) -> tuple[Array, Array]:
        if batch := self._in_bullet():
            batch.read_joints(self._positions, self._velocities)
        return self._positions[self._rows], self._velocities[self._rows]

    def push(self, efforts: Array) -> None:
        """For this step, beside the motors."""
        assert self._pushes is not None
        self._placement.arrays.joint_pushes[self._dofs] += efforts
        self._pushes.note_joints(self._mechanisms, self._hand_to_bullet)

    def _hand_to_bullet(self) -> None:
        if batch := self._in_bullet():
            efforts = self._placement.arrays.joint_pushes
            batch.push_joints(efforts[self._batch_dofs])
            efforts[self._batch_dofs] = 0.0

    def set_gears(self, ratios: Array, offsets: Array) -> None:
        placement, ratios, offsets = self._placement, ratios[self._geared], offsets[self._geared]
        gears = placement.arrays.gears
        gears["ratio"][self._gears], gears["offset"][self._gears] = ratios, offsets
        for gear in zip(self._gears, ratios.tolist(), offsets.tolist(), strict=True):
            placement.engine.set_gear(*gear)
        for index in self._mechanisms:
            placement.stir(index)
