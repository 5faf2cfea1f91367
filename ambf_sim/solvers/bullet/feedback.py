"""The force and torque in a joint, from the balance of momentum of everything that hangs on it.

Bullet's own joint sensor leaves out the reaction of motors and limits, so it is wrong in a driven chain.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from ambf_sim.model.compiler.plan import Link
from ambf_sim.model.mechanisms import JointPart
from ambf_sim.poses import ZERO, Array, Numbers, Vector, cross, rotation_of
from ambf_sim.solvers.bullet.connection import FORCE, RATE, Address, Bullet, pybullet
from ambf_sim.solvers.bullet.forces import Grip
from ambf_sim.solvers.bullet.multibody import Mass, Multibody


class WeldRecord(NamedTuple):
    number: int
    first: Address
    second: Address | None
    anchor: Vector


class Load(NamedTuple):
    """A force and torque on a link, about the world's origin."""

    address: Address
    wrench: Array


class _Motion(NamedTuple):
    position: Array
    rotation: Array
    momentum: Array
    spin_momentum: Array


def about_origin(force: Numbers, point: Numbers, torque: Numbers = ZERO) -> Array:
    return np.concatenate((force, cross(point, force) + torque))


class Feedback:
    """Measures the joints that have `enable feedback` or a sensor, over the step that follows `mark`."""

    def __init__(self, bullet: Bullet, trees: Iterable[Multibody], gravity_of: Callable[[Mass], Vector]) -> None:
        self._bullet = bullet
        self._gravity_of = gravity_of
        self._first_links: dict[JointPart, Link] = {}
        self._trees = []
        for tree in trees:
            count = len(self._first_links)
            for link in tree.links:
                if link.edge is not None and tree.mechanism.plan.edges[link.edge].has_feedback:
                    self._first_links.setdefault(tree.mechanism.joints[link.edge], link)
            if len(self._first_links) > count:
                self._trees.append(tree)
        self._masses = [mass for tree in self._trees for mass in tree.masses]
        self._before: list[tuple[Numbers, ...]] = []

    def __bool__(self) -> bool:
        return bool(self._trees)

    def _read(self) -> list[tuple[Numbers, ...]]:
        return [self._bullet.motion_of(mass.address) for mass in self._masses]

    def mark(self) -> None:
        self._before = self._read()

    def _motions(self, readings: Sequence[tuple[Numbers, ...]]) -> dict[Address, _Motion]:
        motions = {}
        for mass, (position, quaternion, velocity, spin) in zip(self._masses, readings, strict=True):
            rotation = rotation_of(quaternion)
            spin_momentum = rotation @ (mass.body.moments * (spin @ rotation)) * mass.share / RATE
            motions[mass.address] = _Motion(
                np.array(position), rotation, np.multiply(velocity, mass.kilograms / RATE), spin_momentum
            )
        return motions

    def _external(
        self, before: dict[Address, _Motion], welds: Iterable[WeldRecord], grips: Sequence[Grip]
    ) -> dict[Address, Array]:
        """What contacts, welds and controllers exerted on each link, about the world's origin."""
        wrenches: dict[Address, Array] = defaultdict(lambda: np.zeros(6))
        for contact in pybullet.getContactPoints(physicsClientId=self._bullet.id):
            first, second = Address(contact[1], contact[3]), Address(contact[2], contact[4])
            if first in before or second in before:
                force = np.dot((contact[9], contact[10], contact[12]), (contact[7], contact[11], contact[13])) / FORCE
                wrenches[first] += about_origin(force, contact[5])
                wrenches[second] -= about_origin(force, contact[6])
        dampers = [WeldRecord(grip.weld, grip.mass.address, None, ZERO) for grip in grips if grip.weld is not None]
        for weld in (*welds, *dampers):
            if motion := before.get(weld.first) or (weld.second and before.get(weld.second)):
                state = np.divide(pybullet.getConstraintState(weld.number, self._bullet.id), FORCE)
                wrench = about_origin(
                    state[:3], motion.position + motion.rotation @ weld.anchor, motion.rotation @ state[3:]
                )
                wrenches[weld.first] += wrench
                if weld.second:
                    wrenches[weld.second] -= wrench
        for grip in grips:
            if motion := before.get(grip.mass.address):
                wrenches[grip.mass.address] += about_origin(grip.wrench[:3], motion.position, grip.wrench[3:])
        return wrenches

    def measure(
        self, welds: Iterable[WeldRecord], grips: Sequence[Grip], loads: Iterable[Load]
    ) -> dict[JointPart, Array]:
        """For each joint, the force and torque that it exerted on its parent, about the world's origin."""
        before, after = self._motions(self._before), self._motions(self._read())
        external = self._external(before, welds, grips)
        for address, wrench in loads:
            external[address] += wrench
        step = self._bullet.timestep
        needed: dict[Link | None, Array] = defaultdict(lambda: np.zeros(6))
        for mass in self._masses:
            spec, old, new = mass.body.spec, before[mass.address], after[mass.address]
            force = (new.momentum - old.momentum * (1 - spec.linear_damping) ** step) / step
            torque = (new.spin_momentum - old.spin_momentum * (1 - spec.angular_damping) ** step) / step
            weight = np.multiply(self._gravity_of(mass), mass.kilograms)
            needed[mass.link] = about_origin(force - weight, old.position, torque) - external[mass.address]
        for tree in self._trees:
            for link in reversed(tree.links[1:]):
                needed[link.parent] += needed[link]
        return {joint: needed[link] * (1 if link.is_reversed else -1) for joint, link in self._first_links.items()}
