"""Forces on whole bodies: what Bullet's single gravity and damping leave over, and what controllers ask for."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from ambf_sim.poses import ZERO, Array, Vector, cross, rotation_of
from ambf_sim.solvers.bullet.connection import FORCE, RATE, UNLIMITED, Address, Bullet, pybullet
from ambf_sim.solvers.bullet.multibody import Mass, Multibody
from ambf_sim.solvers.handles import Hand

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


class Tumble:
    """The midpoint correction to Bullet's explicit gyroscopic term, without which a tumbling body speeds up."""

    def __init__(self, bullet: Bullet, mass: Mass) -> None:
        self._bullet = bullet
        self._address = mass.address
        self._moments = mass.body.moments

    def apply(self) -> None:
        _, quaternion, _, spin = self._bullet.motion_of(self._address)
        rotation, moments = rotation_of(quaternion), self._moments
        own_spin = (spin @ rotation) / RATE
        explicit = cross(moments * own_spin, own_spin)
        midway = own_spin + explicit / moments * self._bullet.timestep / 2
        correction = rotation @ (cross(moments * midway, midway) - explicit)
        _torque(*self._address, (correction * FORCE).tolist(), _WORLD, self._bullet.id)


class Grip(Hand):
    """On a body in Bullet."""

    def __init__(self, bullet: Bullet, mass: Mass, gravity: Vector) -> None:
        super().__init__(mass.body, gravity, bullet.timestep)
        self._bullet = bullet
        self.mass = mass
        self._partner: int | None = None
        self._dampings = (-1.0, -1.0)
        self.weld: int | None = None
        self.wrench: Array = np.zeros(6)

    def _state(self) -> tuple[Array, Array, Array, Array]:
        position, quaternion, velocity, spin = map(np.array, self._bullet.motion_of(self.mass.address))
        return position, quaternion, velocity / RATE, spin / RATE

    def push(self, force: Array, torque: Array) -> None:
        self.wrench = np.concatenate((force, torque))
        _force(*self.mass.address, (force * FORCE).tolist(), self._position.tolist(), _WORLD, self._bullet.id)
        _torque(*self.mass.address, (torque * FORCE).tolist(), _WORLD, self._bullet.id)

    def drag(self, velocity: Array, spin: Array, linear_damping: float, angular_damping: float) -> None:
        """A weld to a free partner of mass h c, moving at the wanted velocity, is that damper, and always stable."""
        client, step = self._bullet.id, self._bullet.timestep
        if self._partner is None:
            self._partner = self._bullet.add_helper(1.0)
            self.weld = self._bullet.add_weld(self.mass.address, Address(self._partner, -1), ZERO)
        if self._dampings != (linear_damping, angular_damping):
            self._dampings = linear_damping, angular_damping
            mass, moments = max(step * linear_damping, 1e-12), [max(step * angular_damping, 1e-14)] * 3
            pybullet.changeDynamics(self._partner, -1, mass=mass, localInertiaDiagonal=moments, physicsClientId=client)
        pybullet.changeConstraint(self.weld, maxForce=UNLIMITED, physicsClientId=client)
        pybullet.resetBasePositionAndOrientation(
            self._partner, self._position.tolist(), self._quaternion.tolist(), client
        )
        before_falling = velocity - np.multiply(self._bullet.gravity, step)
        pybullet.resetBaseVelocity(self._partner, (before_falling * RATE).tolist(), (spin * RATE).tolist(), client)

    def release(self) -> None:
        self.wrench = np.zeros(6)
        if self.weld is not None:
            pybullet.changeConstraint(self.weld, maxForce=0, physicsClientId=self._bullet.id)
