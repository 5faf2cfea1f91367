"""Reading and pushing a fixed set of bodies in every step, for a solver that runs beside Bullet."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from ambf_sim.model.mechanisms import BodyPart
from ambf_sim.poses import Array
from ambf_sim.solvers.bullet.bodies import Bodies
from ambf_sim.solvers.bullet.connection import FORCE, SLOWDOWN, pybullet
from ambf_sim.solvers.bullet.feedback import about_origin

_force, _torque, _WORLD = pybullet.applyExternalForce, pybullet.applyExternalTorque, pybullet.WORLD_FRAME


class Exchange:
    """`readings` and `impulses` have a row for each of `bodies`, which are in the order that is cheapest to read.

    Attributes:
        readings: The pose of each inertial frame, and its twist.
        impulses: For the solver to fill in: linear, and angular about the centre of mass.
    """

    def __init__(self, access: Bodies, bodies: Sequence[BodyPart]) -> None:
        self._access, self._client = access, access.bullet.id
        still = [body for body in bodies if not body.spec.mass and body not in access.moved]
        self.bodies = sorted((body for body in bodies if body not in still), key=access.address) + still
        self._addresses = [access.address(body) for body in self.bodies]
        self._trees: dict[int, tuple[bool, list[int]]] = {}
        for number, link in self._addresses[: len(bodies) - len(still)]:
            self._trees.setdefault(number, (link < 0, []))[1].extend([link] * (link >= 0))
        self.readings, self.impulses = np.zeros((len(bodies), 13)), np.zeros((len(bodies), 6))
        for row in range(len(bodies) - len(still), len(bodies)):
            self.readings[row] = np.concatenate(access.bullet.motion_of(self._addresses[row]))
        self.readings[:, 7:] *= SLOWDOWN
        self._changing = self.readings.ravel()[: 13 * (len(bodies) - len(still))]
        self._to_si = np.tile([1.0] * 7 + [SLOWDOWN] * 6, len(bodies) - len(still))
        self._moving = [row for row, body in enumerate(self.bodies) if body.spec.mass]
        self.moved = frozenset(access.moved)

    def read(self) -> None:
        values: list[float] = []
        client = self._client
        for number, (has_base, links) in self._trees.items():
            if has_base:
                position, quaternion = pybullet.getBasePositionAndOrientation(number, client)
                linear, angular = pybullet.getBaseVelocity(number, client)
                values += position + quaternion + linear + angular
            for state in pybullet.getLinkStates(number, links, 1, 1, client) if links else ():
                values += state[0] + state[1] + state[6] + state[7]
        if values:
            self._changing[:] = values
            self._changing *= self._to_si

    def push(self) -> None:
        if self._moving:
            wrenches = (self.impulses * (FORCE / self._access.bullet.timestep)).tolist()
            for row in self._moving:
                if any(wrench := wrenches[row]):
                    number, link = self._addresses[row]
                    _force(number, link, wrench[:3], self.readings[row, :3].tolist(), _WORLD, self._client)
                    _torque(number, link, wrench[3:], _WORLD, self._client)

    def push_again(self) -> None:
        """In a later step. Bullet takes a force's lever from where its link was last read, so that is read anew."""
        if self._moving and self.impulses[self._moving].any():
            self.read()
            self.push()

    def loads(self) -> Iterator[tuple[BodyPart, Array]]:
        for row in self._moving:
            wrench = self.impulses[row] / self._access.bullet.timestep
            yield self.bodies[row], about_origin(wrench[:3], self.readings[row, :3], wrench[3:])
