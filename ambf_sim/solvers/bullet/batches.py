"""Many links or joints, in a call for each multibody."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from ambf_sim.poses import Array
from ambf_sim.solvers.bullet.connection import FORCE, SLOWDOWN, Address, Bullet, pybullet

_TO_SI = np.array([1.0] * 7 + [SLOWDOWN] * 6)


class Batch:
    """`rows` says where each link or joint belongs in the caller's arrays."""

    def __init__(self, bullet: Bullet, rows: Mapping[Address, int]) -> None:
        self._client, self._trees = bullet.id, dict[int, tuple[bool, list[int]]]()
        for number, link in sorted(rows):
            self._trees.setdefault(number, (link < 0, []))[1].extend([link] * (link >= 0))
        self.rows = np.array([rows[address] for address in sorted(rows)], int)

    def __bool__(self) -> bool:
        return bool(self._trees)

    def read_motions(self, motions: Array) -> None:
        """The position, quaternion and twist of each inertial frame."""
        values: list[float] = []
        client = self._client
        for number, (has_base, links) in self._trees.items():
            if has_base:
                position, quaternion = pybullet.getBasePositionAndOrientation(number, client)
                linear, angular = pybullet.getBaseVelocity(number, client)
                values += position + quaternion + linear + angular
            for state in pybullet.getLinkStates(number, links, 1, 1, client) if links else ():
                values += state[0] + state[1] + state[6] + state[7]
        motions[self.rows] = np.array(values).reshape(-1, 13) * _TO_SI

    def read_joints(self, positions: Array, velocities: Array) -> None:
        trees, client = self._trees.items(), self._client
        states = [state for number, (_, links) in trees for state in pybullet.getJointStates(number, links, client)]
        positions[self.rows] = [state[0] for state in states]
        velocities[self.rows] = [state[1] * SLOWDOWN for state in states]

    def push_joints(self, efforts: Array) -> None:
        """For the next step, beside the motors. `efforts` are in the order of `rows`."""
        forces = (efforts * FORCE).tolist()
        for number, (_, links) in self._trees.items():
            own, forces = forces[: len(links)], forces[len(links) :]
            pybullet.setJointMotorControlArray(
                number, links, pybullet.TORQUE_CONTROL, forces=own, physicsClientId=self._client
            )
