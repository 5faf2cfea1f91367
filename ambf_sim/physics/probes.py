"""What a viewer does to a running engine: pulling at a point, and reading contacts."""

from __future__ import annotations

import numpy as np

from ambf_sim.physics.bullet import FORCE, JOINT_ERP, Address, Bullet, pybullet
from ambf_sim.poses import ZERO, Array, rotation_of

_RATE = 20.0  # 1/s, at which the point closes on its target
_FASTEST = 5.0  # m/s
_MOST_CONTACTS = 1000


class Pull:
    """Draws a point, given in a link's inertial frame, towards `target` with at most `force` N."""

    def __init__(self, bullet: Bullet, address: Address, point: Array, target: Array, force: float) -> None:
        self._bullet, self._address, self._point, self._force = bullet, address, point, force
        self.target = target
        self._constraint = pybullet.createConstraint(
            *address,
            -1,
            -1,
            pybullet.JOINT_POINT2POINT,
            ZERO,
            point.tolist(),
            target.tolist(),
            physicsClientId=bullet.id,
        )

    def apply(self) -> None:
        """The anchor stays just ahead of the point, so that a far target gives a steady pull and no fling."""
        position, quaternion, _, _ = self._bullet.motion_of(self._address)
        here = rotation_of(quaternion) @ self._point + position
        offset, step = self.target - here, self._bullet.timestep
        rate = min(_RATE, 0.5 / step, _FASTEST / max(float(np.linalg.norm(offset)), 1e-9))
        anchor = (here + offset * rate * step / JOINT_ERP).tolist()
        pybullet.changeConstraint(
            self._constraint, anchor, maxForce=self._force * FORCE, physicsClientId=self._bullet.id
        )

    def end(self) -> None:
        pybullet.removeConstraint(self._constraint, self._bullet.id)


def contact_forces(bullet: Bullet) -> list[list[float]]:
    """For the strongest contacts of the last step: the point, and the normal force in N on the upper body."""
    pressed = sorted(
        (each for each in pybullet.getContactPoints(physicsClientId=bullet.id) if each[9] > 0),
        key=lambda each: -each[9],
    )
    return [
        [*each[5], *(part * each[9] / FORCE * (1 if each[7][2] >= 0 else -1) for part in each[7])]
        for each in pressed[:_MOST_CONTACTS]
    ]
