"""Constraints between whole links: welds, the mouse's pull, and a controller's dampers."""

from __future__ import annotations

import numpy as np

from ambf_sim.poses import NO_TURN, ZERO, Array, Numbers, Pose
from ambf_sim.solvers.bullet.connection import FORCE, JOINT_ERP, RATE, UNLIMITED, Address, Bullet, pybullet

WELD_LAG = 1 / JOINT_ERP  # steps by which a weld trails a pose that moves


class Tie:
    def __init__(self, bullet: Bullet, number: int) -> None:
        self._bullet, self._number, self._client = bullet, number, bullet.id

    def effort(self) -> Array:
        """On the first link in the last step: the force, and the torque about the anchor in that link's axes."""
        effort: Array = np.divide((*pybullet.getConstraintState(self._number, self._client), *ZERO)[:6], FORCE)
        return effort

    def end(self) -> None:
        pybullet.removeConstraint(self._number, self._client)


class Weld(Tie):
    """Holds one link's inertial frame at a pose in another's. Anchored there, it converges for the lightest body."""

    def __init__(self, bullet: Bullet, held: Address, holder: Address) -> None:
        number = pybullet.createConstraint(
            *held, *holder, pybullet.JOINT_FIXED, *[ZERO] * 3, NO_TURN, NO_TURN, bullet.id
        )
        super().__init__(bullet, number)

    def move(self, pose: Pose) -> None:
        pybullet.changeConstraint(self._number, *pose, UNLIMITED, physicsClientId=self._client)


class Pull(Tie):
    """`anchor` is in the link's inertial frame."""

    def __init__(self, bullet: Bullet, link: Address, anchor: Numbers) -> None:
        kind = pybullet.JOINT_POINT2POINT
        super().__init__(
            bullet, pybullet.createConstraint(*link, -1, -1, kind, ZERO, anchor, ZERO, physicsClientId=bullet.id)
        )

    def aim(self, here: Array, velocity: Array, most: float) -> None:
        """The other end stays just ahead of the point, which gives a steady pull."""
        ahead = (here + velocity * self._bullet.timestep / JOINT_ERP).tolist()
        pybullet.changeConstraint(self._number, ahead, maxForce=most * FORCE, physicsClientId=self._client)


class Drag(Tie):
    """A weld to a free partner of mass h c, moving at the wanted velocity, is a damper, and always stable."""

    def __init__(self, bullet: Bullet, link: Address) -> None:
        self._link, self._partner, self._dampings = link, bullet.add_helper(link, 1.0), (-1.0, -1.0)
        super().__init__(bullet, bullet.add_weld(link, Address(self._partner, -1), ZERO))

    def aim(self, velocity: Array, spin: Array, dampings: tuple[float, float]) -> None:
        client, step = self._client, self._bullet.timestep
        if self._dampings != dampings:
            self._dampings, mass, moments = (
                dampings,
                max(step * dampings[0], 1e-12),
                [max(step * dampings[1], 1e-14)] * 3,
            )
            pybullet.changeDynamics(self._partner, -1, mass=mass, localInertiaDiagonal=moments, physicsClientId=client)
        pybullet.changeConstraint(self._number, maxForce=UNLIMITED, physicsClientId=client)
        pybullet.resetBasePositionAndOrientation(self._partner, *self._bullet.motion_of(self._link)[:2], client)
        before_falling = velocity - np.multiply(self._bullet.gravity, step)
        pybullet.resetBaseVelocity(self._partner, (before_falling * RATE).tolist(), (spin * RATE).tolist(), client)

    def end(self) -> None:
        """It can be aimed again."""
        pybullet.changeConstraint(self._number, maxForce=0, physicsClientId=self._client)

    def remove(self) -> None:
        super().end()
        self._bullet.remove_helper(self._link, self._partner)
