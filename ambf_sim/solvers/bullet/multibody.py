"""One tree of a plan as a Bullet multibody."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from ambf_sim.model.compiler.plan import Coordinates, Link
from ambf_sim.model.mechanisms import BodyPart, Mechanism
from ambf_sim.poses import IDENTITY, ZERO, Array, Pose
from ambf_sim.solvers.bullet.connection import RATE, UNLIMITED, Address, Bullet, pybullet

_JOINT_TYPES = {
    "fixed": pybullet.JOINT_FIXED,
    "slide": pybullet.JOINT_PRISMATIC,
    "turn": pybullet.JOINT_REVOLUTE,
    "ball": pybullet.JOINT_SPHERICAL,
}
_LONGEST_STRIDE = 100.0  # rad or m in a step: only a blow-up gets there, and it must stay finite to be reported
_FLAGS = pybullet.URDF_USE_SELF_COLLISION | pybullet.URDF_USE_SELF_COLLISION_INCLUDE_PARENT


class Mass(NamedTuple):
    """The share of a body that one link carries."""

    link: Link
    address: Address
    body: BodyPart
    share: float

    @property
    def kilograms(self) -> float:
        return self.body.spec.mass * self.share


def shares_of(mechanism: Mechanism) -> Counter[int | None]:
    """How many links carry each body."""
    return Counter(link.body for link in mechanism.plan.links)


def homes_of(trees: Sequence[Multibody]) -> dict[BodyPart, Mass]:
    """The link that has each body's shape."""
    return {mass.body: mass for tree in trees for mass in tree.masses if not mass.link.is_twin}


class Multibody:
    """Bullet numbers multibodies in order of creation, so `number` is known before `create`.

    Link 0 is always an empty fixed link. Bullet takes whatever is fixed to link 0 for static, and spring drives read
    its position, which must be zero.
    """

    def __init__(
        self, bullet: Bullet, number: int, mechanism: Mechanism, links: Sequence[Link], shares: Counter[int | None]
    ) -> None:
        self._bullet = bullet
        self.number = number
        self.mechanism = mechanism
        self.links = links
        self.addresses = {link: Address(number, index or -1) for index, link in enumerate(links)}
        self.masses = [
            Mass(link, self.addresses[link], mechanism.bodies[link.body], 1 / shares[link.body])
            for link in links
            if link.body is not None
        ]
        self.moving = [mass for mass in self.masses if mass.kilograms]
        self._joints = [
            (number, mechanism.plan.index[link], link.motion == "ball")
            for number, link in enumerate(links)
            if number and link.motion != "fixed"
        ]
        self.is_rigid = all(link.motion == "fixed" for link in links[1:])
        self.linear_decay = self._usual_decay([mass.body.spec.linear_damping for mass in self.moving])
        self.angular_decay = self._usual_decay([mass.body.spec.angular_damping for mass in self.moving])

    def _usual_decay(self, dampings: list[float]) -> float:
        """Bullet has one rate for a whole multibody. Welded bodies move as one, so their mean serves them all."""
        if not dampings:
            return 0.0
        rates = [self._bullet.decay_rate(damping) for damping in dampings]
        if self.is_rigid and len(set(rates)) > 1:
            return float(np.average(rates, weights=[mass.kilograms for mass in self.moving]))
        return Counter(rates).most_common(1)[0][0]

    def create(self, shapes: Mapping[Link, int], moments: Mapping[BodyPart, Array]) -> None:
        client = self._bullet.id
        masses = {mass.link: mass for mass in self.masses}
        base = self.links[0]
        created = pybullet.createMultiBody(
            masses[base].kilograms,
            shapes.get(base, -1),
            **self._link_arguments(masses, shapes),
            flags=_FLAGS,
            physicsClientId=client,
        )
        assert created == self.number
        pybullet.changeDynamics(
            self.number,
            -1,
            linearDamping=self.linear_decay * RATE,
            angularDamping=self.angular_decay * RATE,
            maxJointVelocity=_LONGEST_STRIDE * RATE / self._bullet.timestep,
            physicsClientId=client,
        )
        for mass in self.masses:
            spec = mass.body.spec
            pybullet.changeDynamics(
                *mass.address,
                localInertiaDiagonal=(moments.get(mass.body, mass.body.moments) * mass.share).tolist(),
                lateralFriction=spec.friction,
                rollingFriction=mass.body.rolling_friction,
                restitution=spec.restitution,
                physicsClientId=client,
            )
        for link in self.links[1:]:
            self._free_joint(link)

    def _link_arguments(self, masses: Mapping[Link, Mass], shapes: Mapping[Link, int]) -> dict[str, Any]:
        if len(self.links) == 1:
            return {}
        links = [Link(self.links[0], IDENTITY, "fixed", IDENTITY), *self.links[1:]]
        origins, inertials = zip((Pose(), Pose()), *(link.poses for link in links[1:]), strict=True)
        return {
            "linkMasses": [masses[link].kilograms if link in masses else 0.0 for link in links],
            "linkCollisionShapeIndices": [shapes.get(link, -1) for link in links],
            "linkVisualShapeIndices": [-1] * len(links),
            "linkPositions": [pose.position for pose in origins],
            "linkOrientations": [pose.quaternion for pose in origins],
            "linkInertialFramePositions": [pose.position for pose in inertials],
            "linkInertialFrameOrientations": [pose.quaternion for pose in inertials],
            "linkParentIndices": [self.addresses[link.parent or link].link + 1 for link in links],
            "linkJointTypes": [_JOINT_TYPES[link.motion] for link in links],
            "linkJointAxis": [link.axis for link in links],
        }

    def _free_joint(self, link: Link) -> None:
        """Switch off the motor that Bullet gives every joint, and set its stops."""
        address, client = self.addresses[link], self._bullet.id
        if link.body is None:
            pybullet.changeDynamics(*address, localInertiaDiagonal=ZERO, physicsClientId=client)
        if link.motion == "ball":
            pybullet.setJointMotorControlMultiDof(
                *address, pybullet.POSITION_CONTROL, (0, 0, 0, 1), force=[0], physicsClientId=client
            )
        elif link.motion != "fixed":
            pybullet.setJointMotorControl2(*address, pybullet.VELOCITY_CONTROL, force=0, physicsClientId=client)
        if math.isfinite(link.low) or math.isfinite(link.high):
            low, high = max(link.low, -UNLIMITED), min(link.high, UNLIMITED)
            pybullet.changeDynamics(
                *address, jointLowerLimit=low, jointUpperLimit=high, jointLimitForce=UNLIMITED, physicsClientId=client
            )

    def write(self, coordinates: Coordinates) -> None:
        client, index = self._bullet.id, self.mechanism.plan.index
        positions, velocities = coordinates.positions.tolist(), (coordinates.velocities * RATE).tolist()
        position, velocity = positions[index[self.links[0]]], velocities[index[self.links[0]]]
        pybullet.resetBasePositionAndOrientation(self.number, position[:3], position[3:], client)
        if self.masses[0].kilograms:
            pybullet.resetBaseVelocity(self.number, velocity[:3], velocity[3:], client)
        if joints := self._joints:
            pybullet.resetJointStatesMultiDof(
                self.number,
                [number for number, _, _ in joints],
                [positions[row][: 4 if is_ball else 1] for _, row, is_ball in joints],
                [velocities[row][: 3 if is_ball else 1] for _, row, is_ball in joints],
                client,
            )

    def read_into(self, coordinates: Coordinates) -> None:
        client = self._bullet.id
        for link, address in self.addresses.items():
            if address.link < 0:
                position, quaternion, linear, angular = self._bullet.motion_of(address)
                position, velocity = (*position, *quaternion), (*linear, *angular)
            elif link.motion != "fixed":
                position, velocity = pybullet.getJointStateMultiDof(*address, client)[:2]
            else:
                continue
            row = self.mechanism.plan.index[link]
            coordinates.positions[row, : len(position)] = position
            coordinates.velocities[row, : len(velocity)] = np.divide(velocity, RATE)
