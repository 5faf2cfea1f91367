"""The state of every body and joint, read from Bullet in a few calls."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence

import numpy as np

from ambf_sim.model.mechanisms import BodyPart, JointPart
from ambf_sim.model.readings import BODY_COLUMNS, is_wrapped
from ambf_sim.poses import NO_TURN, Array, Pose
from ambf_sim.solvers.bullet.connection import SLOWDOWN, Address, Bullet, pybullet
from ambf_sim.solvers.bullet.multibody import Multibody


def _product_table() -> Array:
    """T[i, j, k]: component k of the product of unit quaternions i and j."""
    table = np.zeros((4, 4, 4))
    table[3], table[:, 3] = np.eye(4), np.eye(4)
    for i in range(3):
        j, k = (i + 1) % 3, (i + 2) % 3
        table[i, i, 3], table[i, j, k], table[j, i, k] = -1, 1, -1
    return table


_PRODUCT = _product_table()
# R(q) v is the vector part of q v q*, so it is q_i q_j v_k _ROTATION[i, j, k].
_ROTATION = np.einsum("ika,ajb,j->ijkb", _PRODUCT, _PRODUCT, (-1, -1, -1, 1))[:, :, :3, :3]


class Reader:
    """Rows are in the order in which Bullet is cheapest to read: see `body_rows` and `joint_rows`."""

    def __init__(
        self,
        bullet: Bullet,
        trees: Sequence[Multibody],
        joints: Sequence[JointPart],
        driven: Mapping[JointPart, Address],
    ) -> None:
        self._client = bullet.id
        homes = [[mass for mass in tree.masses if not mass.link.is_twin] for tree in trees]
        self._bases = [
            mass.address.body for masses in homes for mass in masses if mass.address.link < 0 and mass.kilograms
        ]
        self._links = [
            (tree.number, links)
            for tree, masses in zip(trees, homes, strict=True)
            if (links := [mass.address.link for mass in masses if mass.address.link >= 0])
        ]
        ordered = sorted(
            (mass for masses in homes for mass in masses), key=lambda mass: (not mass.kilograms, mass.address.link >= 0)
        )
        self.body_rows: dict[BodyPart, int] = {mass.body: row for row, mass in enumerate(ordered)}
        moving = [mass.body for mass in ordered if mass.kilograms]
        self._moving = len(moving)
        offsets = [Pose.of(body.origin) for body in moving]
        shifts = np.reshape([pose.position for pose in offsets], (-1, 3))
        self._shifts = np.einsum("ijkb,nk->nijb", _ROTATION, shifts).reshape(-1, 4, 12) if shifts.any() else None
        turns = [pose.quaternion for pose in offsets]
        self._turns = np.einsum("ijk,nj->nik", _PRODUCT, turns) if any(turn != NO_TURN for turn in turns) else None
        self._bodies = np.zeros((len(ordered), BODY_COLUMNS))
        for mass in ordered[self._moving :]:
            position, quaternion, _, _ = bullet.motion_of(mass.address)
            self._bodies[self.body_rows[mass.body], :7] = (*position, *quaternion)

        by_tree: dict[int, list[int]] = {}
        for address in sorted(driven.values()):
            by_tree.setdefault(address.body, []).append(address.link)
        self._joint_links = list(by_tree.items())
        read_order = sorted(driven, key=driven.__getitem__)
        self.joint_rows = {
            joint: row for row, joint in enumerate(read_order + [joint for joint in joints if joint not in driven])
        }
        self._wrapped = [2 * row for row, joint in enumerate(read_order) if is_wrapped(joint)]
        self._rigid_joints: list[float] = []
        for joint in list(self.joint_rows)[len(read_order) :]:
            is_locked = joint.spec.has_position and joint.spec.freedoms[0].is_locked
            self._rigid_joints += joint.spec.freedoms[0].low if is_locked else 0.0, 0.0

    def static(self, body: BodyPart) -> Array:
        row: Array = self._bodies[self.body_rows[body]].copy()
        return row

    def set_static(self, body: BodyPart, values: Sequence[float]) -> None:
        self._bodies[self.body_rows[body]] = values

    def bodies(self) -> Array:
        """A new array, with the pose of each body frame and the velocity of each centre of mass."""
        client = self._client
        values: list[float] = []
        for number in self._bases:
            position, quaternion = pybullet.getBasePositionAndOrientation(number, client)
            linear, angular = pybullet.getBaseVelocity(number, client)
            values += position + quaternion + linear + angular
        for number, links in self._links:
            for state in pybullet.getLinkStates(number, links, 1, 1, client):
                values += state[0] + state[1] + state[6] + state[7]
        bodies = self._bodies.copy()
        bodies.ravel()[: len(values)] = values
        moving = bodies[: self._moving]
        moving[:, 7:] *= SLOWDOWN
        quaternions = moving[:, None, 3:7]
        if self._shifts is not None:
            moving[:, :3] += (quaternions @ (quaternions @ self._shifts).reshape(-1, 4, 3))[:, 0]
        if self._turns is not None:
            moving[:, 3:7] = (quaternions @ self._turns)[:, 0]
        return bodies

    def joints(self) -> Array:
        """A new array of positions and velocities."""
        values: list[float] = []
        for number, links in self._joint_links:
            for state in pybullet.getJointStates(number, links, self._client):
                values += state[0], state[1] * SLOWDOWN
        for index in self._wrapped:
            if math.pi < abs(values[index]) < math.inf:
                values[index] = math.remainder(values[index], math.tau)
        return np.array(values + self._rigid_joints).reshape(-1, 2)
