"""What Bullet's single gravity and damping leave over."""

from __future__ import annotations

from collections.abc import Callable

from ambf_sim.poses import Vector, rotation_of
from ambf_sim.solvers.bullet.connection import FORCE, RATE, Address, Bullet, pybullet
from ambf_sim.solvers.bullet.multibody import Mass, Multibody

_force, _torque, _WORLD = pybullet.applyExternalForce, pybullet.applyExternalTorque, pybullet.WORLD_FRAME


class Remainder:
    """For the links of one multibody whose gravity or damping is not the one that Bullet applies, the difference."""

    def __init__(self, bullet: Bullet, tree: Multibody, gravity_of: Callable[[Mass], Vector]) -> None:
        self._bullet = bullet
        self._number = tree.number
        self._terms = []
        for mass in tree.moving:
            spec = mass.body.spec
            weight = [
                (own - usual) * mass.kilograms * FORCE
                for own, usual in zip(gravity_of(mass), bullet.gravity, strict=True)
            ]
            linear = 0.0 if tree.is_rigid else bullet.decay_rate(spec.linear_damping) - tree.linear_decay
            angular = 0.0 if tree.is_rigid else bullet.decay_rate(spec.angular_damping) - tree.angular_decay
            if any(weight) or linear or angular:
                spin_drag = -angular * RATE * mass.share * mass.body.moments if angular else None
                self._terms.append((mass.address.link, weight, -linear * RATE * mass.kilograms, spin_drag))
        self._links = [term[0] for term in self._terms if term[0] >= 0]

    def __bool__(self) -> bool:
        return bool(self._terms)

    def apply(self) -> None:
        number, client = self._number, self._bullet.id
        states = iter(pybullet.getLinkStates(number, self._links, 1, 1, client) if self._links else ())
        for link, (x, y, z), drag, spin_drag in self._terms:
            if link < 0:
                position, quaternion, velocity, spin = self._bullet.motion_of(Address(number, -1))
            else:
                position, quaternion, _, _, _, _, velocity, spin = next(states)
            _force(
                number,
                link,
                (x + drag * velocity[0], y + drag * velocity[1], z + drag * velocity[2]),
                position,
                _WORLD,
                client,
            )
            if spin_drag is not None:
                rotation = rotation_of(quaternion)
                _torque(number, link, (rotation @ (spin_drag * (spin @ rotation))).tolist(), _WORLD, client)
