"""Joints of one axis, read and driven in a call for each multibody."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np

from ambf_sim.poses import Array
from ambf_sim.solvers.bullet.connection import FORCE, SLOWDOWN, UNLIMITED, Address, Bullet, pybullet
from ambf_sim.solvers.bullet.drives import NO_RATIO


class JointBatch:
    def __init__(self, bullet: Bullet, addresses: Sequence[Address], gears: Mapping[Address, int]) -> None:
        """`gears` are by follower."""
        self._client, self._count = bullet.id, len(addresses)
        self._gears = [gears.get(address) for address in addresses]
        self._trees = []
        for number in dict.fromkeys(address.body for address in addresses):
            rows = [row for row, address in enumerate(addresses) if address.body == number]
            self._trees.append((number, [addresses[row].link for row in rows], np.array(rows)))

    def read(self) -> tuple[Array, Array]:
        states = np.empty((self._count, 2))
        for number, links, rows in self._trees:
            states[rows] = [state[:2] for state in pybullet.getJointStates(number, links, self._client)]
        return states[:, 0].copy(), states[:, 1] * SLOWDOWN

    def push(self, efforts: Array) -> None:
        """For this step, beside the motors."""
        for number, links, rows in self._trees:
            forces = (efforts[rows] * FORCE).tolist()
            pybullet.setJointMotorControlArray(
                number, links, pybullet.TORQUE_CONTROL, forces=forces, physicsClientId=self._client
            )

    def set_gears(self, ratios: Array, offsets: Array) -> None:
        for gear, ratio, offset in zip(self._gears, ratios.tolist(), offsets.tolist(), strict=True):
            if gear is not None:
                pybullet.changeConstraint(
                    gear, None, None, UNLIMITED, -ratio or NO_RATIO, -1, offset, -1.0, self._client
                )
