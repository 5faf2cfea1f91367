"""Compiled mechanisms running in Bullet.

An engine is a function of its mechanisms and their coordinates and of nothing else. That is what makes a restored
run exact: Bullet's contact and broad-phase caches cannot be saved, so they are started afresh.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping, Sequence

import numpy as np

from ambf_sim.description.joints import Freedom
from ambf_sim.physics.bullet import Address, Bullet, pybullet
from ambf_sim.physics.drives import Drive, Spring
from ambf_sim.physics.feedback import Feedback, WeldRecord
from ambf_sim.physics.filters import collision_filters
from ambf_sim.physics.forces import Grip, Remainder, Tumble
from ambf_sim.physics.multibody import Mass, Multibody, shares_of
from ambf_sim.physics.parts import BodyPart, JointPart, Mechanism
from ambf_sim.physics.plan import Coordinates
from ambf_sim.physics.probes import Pull
from ambf_sim.physics.readings import Reader
from ambf_sim.physics.shapes import create_shapes
from ambf_sim.poses import Array, Numbers, Vector, invert

_TUMBLING = 5.0  # rad/s: below this, the energy that Bullet adds is well under the default damping
_GEAR_ERP = 0.5  # gears are linear, so they take a firmer correction than welds
_PULL_ACCELERATION = 100.0  # m/s^2
_AT_REST = (0.0,) * 6


def _lightest(joint: JointPart, freedom: Freedom) -> float:
    moving = [body for body in (joint.parent, joint.child) if body.spec.mass]
    return min(body.spec.mass if freedom.motion == "slide" else float(body.moments.min()) for body in moving)


class Engine:
    """Replaces whatever `bullet` held.

    Attributes:
        drives: One for each joint that has a single freedom and can move.
    """

    def __init__(self, bullet: Bullet, gravity: Vector, state: Mapping[Mechanism, Coordinates]) -> None:
        self.bullet = bullet
        self._gravity = gravity
        bodies = [body for mechanism in state for body in mechanism.bodies]
        joints = [joint for mechanism in state for joint in mechanism.joints]
        gravities = Counter(body.gravity or gravity for body in bodies if body.spec.mass)
        bullet.clear(gravities.most_common(1)[0][0] if gravities else gravity)

        self._trees: list[Multibody] = []
        for mechanism in state:
            shares = shares_of(mechanism)
            for links in mechanism.plan.trees:
                self._trees.append(Multibody(bullet, len(self._trees), mechanism, links, shares))
        self._homes = {mass.body: mass for tree in self._trees for mass in tree.masses if not mass.link.is_twin}
        self._static_bases: dict[BodyPart, list[int]] = {}
        for tree in self._trees:
            if not tree.masses[0].kilograms:
                self._static_bases.setdefault(tree.masses[0].body, []).append(tree.number)
        self._create_trees(bodies, joints, state)

        addresses = {link: address for tree in self._trees for link, address in tree.addresses.items()}
        self._welds = []
        for weld in (weld for mechanism in state for weld in mechanism.plan.welds):
            ends = addresses[weld.twin], addresses[weld.original]
            self._welds.append(WeldRecord(bullet.add_weld(*ends, weld.anchor), *ends, weld.anchor))
        for follower, leader, ratio, offset in (each for mechanism in state for each in mechanism.plan.couplings):
            bullet.add_gear(addresses[follower], addresses[leader], -ratio, offset, _GEAR_ERP)
        driven = self._create_springs()
        self.drives = {
            joint: Drive(bullet, address, _lightest(joint, joint.freedoms[0])) for joint, address in driven.items()
        }
        self.reader = Reader(bullet, self._trees, joints, driven)
        self._remainders = [
            forces.apply for tree in self._trees if (forces := Remainder(bullet, tree, self._gravity_of))
        ]
        self._feedback = Feedback(bullet, self._trees, self._gravity_of)
        self._grips: dict[BodyPart, Grip] = {}
        loose = [tree.masses[0] for tree in self._trees if len(tree.mechanism.plan.links) == 1 and tree.moving]
        self._loose = [mass for mass in loose if all(moments := mass.body.inertial.moments) and len(set(moments)) > 1]
        self._loose_rows = np.array([self.reader.body_rows[mass.body] for mass in self._loose], dtype=int)
        self._tumbles: list[Callable[[], None]] = []
        self._past_stops = [
            (tree, mechanism.within_stops)
            for tree in self._trees
            if (mechanism := tree.mechanism).within_stops
            and np.array_equal(state[mechanism].positions[1:], mechanism.initial.positions[1:])
        ]

    def _gravity_of(self, mass: Mass) -> Vector:
        return mass.body.gravity or self._gravity

    def _create_trees(
        self, bodies: Sequence[BodyPart], joints: Sequence[JointPart], state: Mapping[Mechanism, Coordinates]
    ) -> None:
        client = self.bullet.id
        placed = {
            mass.link: (body.solid, mass.link.body_frame @ invert(body.frame))
            for body, mass in self._homes.items()
            if body.solid
        }
        shapes = dict(zip(placed, create_shapes(self.bullet, list(placed.values())), strict=True))
        filters = collision_filters(bodies, joints)
        # Before the bodies exist: afterwards, each pair would cost a pass over both multibodies' contacts.
        for first, second in filters.excluded:
            a, b = self._homes[first].address, self._homes[second].address
            pybullet.setCollisionFilterPair(a.body, b.body, a.link, b.link, 0, client)
        masks = {self._homes[body].address: pair for body, pair in filters.bits_and_masks.items()}
        for tree in self._trees:
            tree.create(shapes)
            tree.write(state[tree.mechanism])
            for link in range(-1, len(tree.links) if len(tree.links) > 1 else 0):
                pybullet.setCollisionFilterGroupMask(
                    tree.number, link, *masks.get(Address(tree.number, link), (0, 0)), client
                )

    def _create_springs(self) -> dict[JointPart, Address]:
        """Returns where each joint with a position of its own is."""
        driven = {}
        for tree in self._trees:
            for link, address in tree.addresses.items():
                if link.edge is None or link.freedom is None:
                    continue
                joint = tree.mechanism.joints[link.edge]
                freedom = joint.freedoms[link.freedom]
                if freedom.is_sprung:
                    Spring(self.bullet, address, freedom.stiffness, freedom.damping, _lightest(joint, freedom)).aim(
                        freedom.equilibrium
                    )
                if joint.spec.has_position:
                    driven[joint] = address
        return driven

    def review(self, bodies: Array) -> None:
        """Given a reading now and then, picks the loose bodies that spin fast enough to need a correction."""
        if self._loose:
            fast = np.flatnonzero(np.abs(bodies[self._loose_rows, 10:]).max(axis=1) > _TUMBLING)
            self._tumbles = [Tumble(self.bullet, self._loose[index]).apply for index in fast]

    def step(self, count: int, controllers: Sequence[Callable[[], None]]) -> None:
        """`controllers` run before each step."""
        advance, client = pybullet.stepSimulation, self.bullet.id
        while self._past_stops:  # left to the solver, such a joint would be flung back
            tree, coordinates = self._past_stops.pop()
            tree.write(coordinates, with_base=False)
        hooks = [*controllers, *self._remainders, *self._tumbles]
        for remaining in range(count, 0, -1):
            for hook in hooks:
                hook()
            if remaining == 1 and self._feedback:
                self._feedback.mark()
            advance(client)

    def coordinates(self) -> dict[Mechanism, Coordinates]:
        state: dict[Mechanism, Coordinates] = {}
        for tree in self._trees:
            if tree.mechanism not in state:
                state[tree.mechanism] = Coordinates(*map(np.zeros_like, tree.mechanism.initial))
            tree.read_into(state[tree.mechanism])
        return state

    def grip(self, body: BodyPart) -> Grip:
        if body not in self._grips:
            self._grips[body] = Grip(self.bullet, self._homes[body], self._gravity_of(self._homes[body]))
        return self._grips[body]

    def pull(self, body: BodyPart, point: Array, target: Array) -> Pull:
        """`point` is in the body frame. The pull can lift the body's whole mechanism several times over."""
        address, in_inertial = self._homes[body].address, (invert(body.frame) @ (*point, 1))[:3]
        mass = sum(each.spec.mass for each in self._trees[address.body].mechanism.bodies)
        return Pull(self.bullet, address, in_inertial, target, mass * _PULL_ACCELERATION)

    def static_pose(self, body: BodyPart) -> tuple[Array, Array]:
        position, quaternion, _, _ = self.bullet.motion_of(self._homes[body].address)
        return np.array(position), np.array(quaternion)

    def move_static(self, body: BodyPart, position: Numbers, quaternion: Numbers, twist: Numbers = _AT_REST) -> None:
        """Place a static body, and with it the trees that grow from it. `twist` is only reported."""
        for number in self._static_bases[body]:
            pybullet.resetBasePositionAndOrientation(number, position, quaternion, self.bullet.id)
        self.reader.set_static(body, (*position, *quaternion, *twist))

    def reactions(self) -> dict[JointPart, Array]:
        """What each joint with feedback exerted on its parent in the last step, about the world's origin."""
        return self._feedback.measure(self._welds, list(self._grips.values())) if self._feedback else {}
