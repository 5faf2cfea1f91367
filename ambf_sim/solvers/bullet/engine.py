"""Compiled mechanisms running in Bullet.

A mechanism can be parked: Bullet then neither moves it nor lets anything touch it, but rays and queries still see it.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Mapping, Sequence

import numpy as np

from ambf_sim.geometry.solids import Solid
from ambf_sim.model.collision_filters import Filters
from ambf_sim.model.compiler.plan import Coordinates, Link
from ambf_sim.model.mechanisms import BodyPart, JointPart, Mechanism
from ambf_sim.model.soft_part import SoftPart, SoftState
from ambf_sim.poses import IDENTITY, Array, Numbers, Vector
from ambf_sim.solvers.bullet.bodies import Bodies
from ambf_sim.solvers.bullet.connection import FORCE, UNLIMITED, Address, Bullet, pybullet
from ambf_sim.solvers.bullet.drives import NO_RATIO, Drive, Spring, add_dry_friction
from ambf_sim.solvers.bullet.forces import Remainder
from ambf_sim.solvers.bullet.multibody import Mass, Multibody, homes_of, shares_of
from ambf_sim.solvers.bullet.shapes import create_shapes
from ambf_sim.solvers.bullet.soft_bodies import BulletSoft
from ambf_sim.solvers.bullet.ties import Drag, Tie

_GEAR_ERP = 0.5  # gears are linear, so they take a firmer correction than welds
_PARKED = pybullet.ACTIVATION_STATE_ENABLE_SLEEPING | pybullet.ACTIVATION_STATE_SLEEP
_WORLD = pybullet.WORLD_FRAME


class Engine:
    """Replaces whatever `bullet` held. Everything is in SI units and world axes.

    `moments` take the place of bodies' own.

    Attributes:
        closures: The welds of each mechanism's plan in turn.
        markers: What must run before the last step of a batch.
    """

    def __init__(
        self,
        bullet: Bullet,
        gravity: Vector,
        state: Mapping[Mechanism, Coordinates],
        soft: Mapping[SoftPart, SoftState],
        filters: Filters,
        moments: Mapping[BodyPart, Array],
    ) -> None:
        self.bullet = bullet
        self.gravity, self._moments = gravity, moments
        gravities = Counter(body.gravity or gravity for each in state for body in each.bodies if body.spec.mass)
        bullet.clear(gravities.most_common(1)[0][0] if gravities else gravity, has_soft_bodies=bool(soft))

        self._trees: list[Multibody] = []
        self._trees_of: dict[Mechanism, list[Multibody]] = {mechanism: [] for mechanism in state}
        for mechanism in state:
            shares = shares_of(mechanism)
            for links in mechanism.plan.trees:
                self._trees.append(Multibody(bullet, len(self._trees), mechanism, links, shares))
                self._trees_of[mechanism].append(self._trees[-1])
        self._create_trees(filters, state)

        addresses = self.addresses = {link: at for tree in self._trees for link, at in tree.addresses.items()}
        self.closures = [
            Tie(bullet, bullet.add_weld(addresses[weld.twin], addresses[weld.original], weld.anchor))
            for mechanism in state
            for weld in mechanism.plan.welds
        ]
        self._couplings = [coupling for mechanism in state for coupling in mechanism.plan.couplings]
        self._gears = [
            bullet.add_gear(addresses[follower], addresses[leader], -ratio, offset, _GEAR_ERP)
            for follower, leader, ratio, offset in self._couplings
        ]
        self.drives = {joint: Drive(bullet, at, joint.spec.max_speed) for joint, at in self._create_springs().items()}
        self._springs = [number for own in bullet.helpers.values() for number in own]
        self._drags: dict[Address, Drag] = {}
        self.restarts = 0
        self._shapes: dict[Solid, int] = {}
        self._all_remainders = {tree: own for tree in self._trees if (own := Remainder(bullet, tree, self._gravity_of))}
        self._parked: set[Mechanism] = set()
        self._list_remainders()
        self.soft = {part: self._create_soft_body(part) for part in soft}
        if any(not np.array_equal(value.positions, part.initial.positions) for part, value in soft.items()):
            self._spend_step(state)  # Bullet takes a soft body's lengths at rest from where it is in its first step
        for part, value in soft.items():
            self.soft[part].place(value.positions, value.velocities.mean(axis=0))
        self.markers = [each.mark for each in self.soft.values()]

    def _create_soft_body(self, part: SoftPart) -> BulletSoft:
        fixed = [pin.nodes[0] for pin in part.pins]
        soft = BulletSoft(self.bullet, part.initial.positions, part.mesh.cells, part.spec.mass, part.radius, fixed)
        self.bodies.met[soft.number, -1] = part
        return soft

    def _gravity_of(self, mass: Mass) -> Vector:
        return mass.body.gravity or self.gravity

    def _create_trees(self, filters: Filters, state: Mapping[Mechanism, Coordinates]) -> None:
        client, homes = self.bullet.id, homes_of(self._trees)
        placed = {body: (body.solid, mass.link.body_frame @ body.origin) for body, mass in homes.items() if body.solid}
        shapes = dict(zip(placed, create_shapes(self.bullet, list(placed.values())), strict=True))
        by_link = {homes[body].link: shape for body, shape in shapes.items()}
        # Before the bodies exist: afterwards, each pair would cost a pass over both multibodies' contacts.
        for collides, pairs in enumerate((filters.excluded, filters.included)):
            for first, second in pairs:
                a, b = homes[first].address, homes[second].address
                pybullet.setCollisionFilterPair(a.body, b.body, a.link, b.link, collides, client)
        self.bodies = Bodies(self.bullet, self._trees, filters, shapes)
        for tree in self._trees:
            tree.create(by_link, self._moments)
            self._place(tree, state)  # at once, or all would overlap at the origin

    def _place(self, tree: Multibody, state: Mapping[Mechanism, Coordinates]) -> None:
        """Setting a link's filters drops its contacts, and sets its place in the order in which pairs are solved."""
        tree.write(state[tree.mechanism])
        for link in range(-1, len(tree.links) if len(tree.links) > 1 else 0):
            self.bodies.apply_filters(Address(tree.number, link))

    def restart(self, state: Mapping[Mechanism, Coordinates]) -> None:
        """Makes it just what a new one of the same mechanisms would be, which is several times quicker.

        The ties that were added must have ended, and it must have no soft bodies.
        """
        self.restarts += 1
        while self._drags:
            self._drags.popitem()[1].remove()
        for drive in self.drives.values():
            drive.reset()
        for number, (_, _, ratio, offset) in enumerate(self._couplings):
            self.set_gear(number, ratio, offset)
        if self._parked:
            self.resume({mechanism: state[mechanism] for mechanism in self._parked}, ())
        for flywheel in self._springs:
            pybullet.resetJointState(flywheel, 0, 0.0, 0.0, self.bullet.id)
        self.bodies.reset()
        self.bullet.set_tolerance(0.0)
        for tree in self._trees:
            self._place(tree, state)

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
                    damping = joint.stable_damping(freedom, freedom.stiffness, freedom.damping, self.bullet.timestep)
                    Spring(self.bullet, address, freedom.stiffness, damping).aim(freedom.equilibrium)
                if joint.spec.has_position:
                    driven[joint] = address
                    if joint.spec.viscous_friction:
                        Spring(self.bullet, address, 0.0, joint.spec.viscous_friction)
                    if joint.spec.dry_friction:
                        add_dry_friction(self.bullet, address, joint.spec.dry_friction)
        return driven

    def _list_remainders(self) -> None:
        remainders = self._all_remainders.items()
        self._remainders = [own.apply for tree, own in remainders if tree.mechanism not in self._parked]

    def _spend_step(self, state: Mapping[Mechanism, Coordinates]) -> None:
        """One that leaves the mechanisms in this state."""
        pybullet.stepSimulation(self.bullet.id)
        self.bullet.steps += 1
        for mechanism, coordinates in state.items():
            self.write(mechanism, coordinates)

    def step(self, count: int) -> None:
        for _ in range(count):
            for apply in self._remainders:
                apply()
            pybullet.stepSimulation(self.bullet.id)
        self.bullet.steps += count

    def _activate(self, mechanism: Mechanism, state: int) -> None:
        for tree in self._trees_of[mechanism]:
            for number in (tree.number, *self.bullet.helpers.get(tree.number, ())):
                pybullet.changeDynamics(number, -1, activationState=state, physicsClientId=self.bullet.id)
        for body in mechanism.bodies:
            if body.solid and body.spec.mass:
                self.bodies.hide(body, state == _PARKED)

    def park(self, mechanisms: Collection[Mechanism]) -> None:
        """Bullet still moves them in its next step."""
        for mechanism in mechanisms:
            self._activate(mechanism, _PARKED)
        self._parked.update(mechanisms)
        self._list_remainders()

    def resume(self, parked: Mapping[Mechanism, Coordinates], running: Collection[Mechanism]) -> None:
        """Bullet wakes a multibody only at the end of a step, so one is spent on that."""
        state = {**parked, **{mechanism: self.coordinates(mechanism) for mechanism in running}}
        for mechanism, coordinates in parked.items():
            self.write(mechanism, coordinates)
            self._activate(mechanism, pybullet.ACTIVATION_STATE_DISABLE_SLEEPING)
        self._parked.difference_update(parked)
        self._list_remainders()
        self._spend_step(state)

    def coordinates(self, mechanism: Mechanism) -> Coordinates:
        state = Coordinates(*map(np.zeros_like, mechanism.initial))
        for tree in self._trees_of[mechanism]:
            tree.read_into(state)
        return state

    def write(self, mechanism: Mechanism, coordinates: Coordinates) -> None:
        for tree in self._trees_of[mechanism]:
            tree.write(coordinates)

    def place_base(self, link: Link, position: Numbers, quaternion: Numbers) -> None:
        """A static one, with the tree that grows from it."""
        pybullet.resetBasePositionAndOrientation(self.addresses[link].body, position, quaternion, self.bullet.id)

    def push(self, link: Link, wrench: Sequence[float]) -> None:
        """For the next step, about its centre of mass. Bullet takes a force's lever from where it was last read."""
        address, (x, y, z, *torque), client = self.addresses[link], (part * FORCE for part in wrench), self.bullet.id
        pybullet.applyExternalForce(*address, (x, y, z), self.bullet.motion_of(address)[0], _WORLD, client)
        pybullet.applyExternalTorque(*address, torque, _WORLD, client)

    def drag(self, link: Address) -> Drag:
        return self._drags.get(link) or self._drags.setdefault(link, Drag(self.bullet, link))

    def set_gear(self, number: int, ratio: float, offset: float) -> None:
        """Of the couplings of each mechanism's plan in turn."""
        gear = self._gears[number]
        pybullet.changeConstraint(gear, None, None, UNLIMITED, -ratio or NO_RATIO, -1, offset, -1.0, self.bullet.id)

    def shapes_for(self, solids: Sequence[Solid]) -> list[int]:
        """For `Volume` and `Overlaps`. They take no part in the simulation."""
        new = [solid for solid in solids if solid not in self._shapes]
        self._shapes |= zip(new, create_shapes(self.bullet, [(solid, IDENTITY) for solid in new]), strict=True)
        return [self._shapes[solid] for solid in solids]
