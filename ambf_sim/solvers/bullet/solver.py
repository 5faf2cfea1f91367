"""Compiled mechanisms running in Bullet.

A solver is a function of its mechanisms, their coordinates and its aids, and of nothing else. That is what makes a
restored run exact: Bullet's contact and broad-phase caches cannot be saved, so they are started afresh.
"""

from __future__ import annotations

import logging
import math
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from ambf_sim.description.specs.joints import Freedom
from ambf_sim.errors import quote
from ambf_sim.geometry.solids import Solid
from ambf_sim.model.collision_filters import Filters, collision_filters
from ambf_sim.model.compiler.plan import Coordinates
from ambf_sim.model.mechanisms import BodyPart, JointPart, Mechanism
from ambf_sim.model.members import Part
from ambf_sim.model.readings import Hits, Motion, Touch, mobility_at
from ambf_sim.model.soft_part import SoftPart, SoftState
from ambf_sim.poses import IDENTITY, Array, Pose, Vector
from ambf_sim.solvers.bullet.aids.pinches import Pinch, Pinches
from ambf_sim.solvers.bullet.aids.stalls import Stalls
from ambf_sim.solvers.bullet.bodies import Bodies
from ambf_sim.solvers.bullet.connection import Address, Bullet, pybullet
from ambf_sim.solvers.bullet.contacts import contact_forces, touches_of
from ambf_sim.solvers.bullet.drives import Drive, Spring, add_dry_friction
from ambf_sim.solvers.bullet.exchange import Exchange
from ambf_sim.solvers.bullet.feedback import Feedback, Load, WeldRecord
from ambf_sim.solvers.bullet.forces import Grip, Remainder, Tumble
from ambf_sim.solvers.bullet.joint_batch import JointBatch
from ambf_sim.solvers.bullet.multibody import Mass, Multibody, homes_of, shares_of
from ambf_sim.solvers.bullet.rays import cast
from ambf_sim.solvers.bullet.readings import Reader
from ambf_sim.solvers.bullet.shapes import create_shapes
from ambf_sim.solvers.bullet.soft_bodies import BulletSoft
from ambf_sim.solvers.bullet.ties import WELD_LAG, Pull, Weld
from ambf_sim.solvers.handles import Hand, Pulling, Welding
from ambf_sim.solvers.protocol import Solver

_TUMBLING = 5.0  # rad/s: below this, the energy that Bullet adds is well under the default damping
_LARGEST_TURN = math.pi / 4  # rad: Bullet turns a free body no further in one step
_GEAR_ERP = 0.5  # gears are linear, so they take a firmer correction than welds
_log = logging.getLogger(__name__)


def _lightest(joint: JointPart, freedom: Freedom) -> float:
    moving = [body for body in (joint.parent, joint.child) if body.spec.mass]
    return min(body.spec.mass if freedom.motion == "slide" else float(body.moments.min()) for body in moving)


class Aids(NamedTuple):
    """What helps the solver with hard contacts. It outlives a solver."""

    pinches: dict[BodyPart, Pinch]
    boosts: dict[JointPart, float]


class BulletSolver(Solver):
    """Replaces whatever `bullet` held.

    Attributes:
        bodies: For reading, pushing and placing them one at a time.
        body_rows: Where each is in `read_bodies`.
        weld_lag: The steps by which a weld trails a pose that moves.
    """

    weld_lag = WELD_LAG

    def __init__(self, bullet: Bullet, gravity: Vector, states: Mapping[Any, Any], aids: Aids) -> None:
        state = {each: value for each, value in states.items() if isinstance(each, Mechanism)}
        soft = {each: value for each, value in states.items() if isinstance(each, SoftPart)}
        self._bullet, self._aids = bullet, aids
        self.has_stepped = False
        self._gravity = gravity
        bodies = [body for mechanism in state for body in mechanism.bodies]
        joints = [joint for mechanism in state for joint in mechanism.joints]
        gravities = Counter(body.gravity or gravity for body in bodies if body.spec.mass)
        bullet.clear(gravities.most_common(1)[0][0] if gravities else gravity, has_soft_bodies=bool(soft))

        self._trees: list[Multibody] = []
        for mechanism in state:
            shares = shares_of(mechanism)
            for links in mechanism.plan.trees:
                self._trees.append(Multibody(bullet, len(self._trees), mechanism, links, shares))
        filters = collision_filters(bodies, joints)
        shapes = self._create_trees(filters, state)

        addresses = {link: address for tree in self._trees for link, address in tree.addresses.items()}
        self._welds = []
        for weld in (weld for mechanism in state for weld in mechanism.plan.welds):
            ends = addresses[weld.twin], addresses[weld.original]
            self._welds.append(WeldRecord(bullet.add_weld(*ends, weld.anchor), *ends, weld.anchor))
        self._gears: dict[Address, int] = {}
        for mechanism in state:
            for follower, leader, ratio, offset in mechanism.plan.couplings:
                gear = bullet.add_gear(addresses[follower], addresses[leader], -ratio, offset, _GEAR_ERP)
                if mechanism.joints[follower.edge or 0].follows:
                    self._gears.setdefault(addresses[follower], gear)
        driven = self._driven = self._create_springs()
        drives = {
            joint: Drive(bullet, address, _lightest(joint, joint.freedoms[0]), joint.spec.max_speed)
            for joint, address in driven.items()
        }
        self._reader = Reader(bullet, self._trees, joints, driven)
        self.drives = drives
        self.body_rows: Mapping[BodyPart, int] = self._reader.body_rows
        self.rigid_bodies, self.joints = list(self.body_rows), list(self._reader.joint_rows)
        self._read_drives = [drives[joint] for joint in self.joints if joint in drives]
        self.bodies = Bodies(bullet, self._trees, self._reader, filters, shapes)
        self._pinches = Pinches(self.bodies, self._reader.body_rows, aids.pinches)
        self._stalls = Stalls(bullet, drives, aids.boosts)
        self._remainders = [
            forces.apply for tree in self._trees if (forces := Remainder(bullet, tree, self._gravity_of))
        ]
        self._feedback = Feedback(bullet, self._trees, self._gravity_of)
        self._grips: dict[BodyPart, Grip] = {}
        loose = [tree.masses[0] for tree in self._trees if len(tree.mechanism.plan.links) == 1 and tree.moving]
        self._loose = [mass for mass in loose if all(moments := mass.body.inertial.moments) and len(set(moments)) > 1]
        self._loose_rows = np.array([self._reader.body_rows[mass.body] for mass in self._loose], dtype=int)
        self._free = [tree.masses[0].body for tree in self._trees if tree.masses[0].kilograms]
        self._free_rows = np.array([self.body_rows[body] for body in self._free], dtype=int)
        self._tumbles: list[Callable[[], None]] = []
        self._past_stops = [
            (tree, mechanism.within_stops)
            for tree in self._trees
            if (mechanism := tree.mechanism).within_stops
            and np.array_equal(state[mechanism].positions[1:], mechanism.initial.positions[1:])
        ]
        self._trees_of: dict[Mechanism, list[Multibody]] = {}
        for tree in self._trees:
            self._trees_of.setdefault(tree.mechanism, []).append(tree)
        self._soft = {part: self._create_soft_body(part) for part in soft}
        if any(not np.array_equal(value.positions, part.initial.positions) for part, value in soft.items()):
            self._spend_step(state)  # Bullet takes a soft body's lengths at rest from where it is in its first step
        for part, value in soft.items():
            self._soft[part].place(value.positions, value.velocities.mean(axis=0))
        self._soft_markers = [each.mark for each in self._soft.values()]

    def _create_soft_body(self, part: SoftPart) -> BulletSoft:
        fixed = [pin.nodes[0] for pin in part.pins]
        soft = BulletSoft(self._bullet, part.initial.positions, part.mesh.cells, part.spec.mass, part.radius, fixed)
        self.bodies.met[soft.number, -1] = part
        return soft

    def _gravity_of(self, mass: Mass) -> Vector:
        return mass.body.gravity or self._gravity

    def _create_trees(self, filters: Filters, state: Mapping[Mechanism, Coordinates]) -> dict[BodyPart, int]:
        """Returns each body's shape."""
        client, homes = self._bullet.id, homes_of(self._trees)
        placed = {body: (body.solid, mass.link.body_frame @ body.origin) for body, mass in homes.items() if body.solid}
        shapes = dict(zip(placed, create_shapes(self._bullet, list(placed.values())), strict=True))
        by_link = {homes[body].link: shape for body, shape in shapes.items()}
        # Before the bodies exist: afterwards, each pair would cost a pass over both multibodies' contacts.
        for collides, pairs in enumerate((filters.excluded, filters.included)):
            for first, second in pairs:
                a, b = homes[first].address, homes[second].address
                pybullet.setCollisionFilterPair(a.body, b.body, a.link, b.link, collides, client)
        masks = {homes[body].address: pair for body, pair in filters.bits_and_masks.items()}
        for tree in self._trees:
            tree.create(by_link)
            tree.write(state[tree.mechanism])
            for link in range(-1, len(tree.links) if len(tree.links) > 1 else 0):
                pybullet.setCollisionFilterGroupMask(
                    tree.number, link, *masks.get(Address(tree.number, link), (0, 0)), client
                )
        return shapes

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
                    spring = Spring(
                        self._bullet, address, freedom.stiffness, freedom.damping, _lightest(joint, freedom)
                    )
                    spring.aim(freedom.equilibrium)
                if joint.spec.has_position:
                    driven[joint] = address
                    if joint.spec.viscous_friction:
                        Spring(self._bullet, address, 0.0, joint.spec.viscous_friction, _lightest(joint, freedom))
                    if joint.spec.dry_friction:
                        add_dry_friction(self._bullet, address, joint.spec.dry_friction)
        return driven

    def _spend_step(self, state: Mapping[Mechanism, Coordinates]) -> None:
        """One that leaves the mechanisms in this state."""
        pybullet.stepSimulation(self._bullet.id)
        for tree in self._trees:
            tree.write(state[tree.mechanism])

    def review(self, bodies: Array) -> None:
        """Given a reading now and then, picks what may need a correction: pinches, stalls and fast spins."""
        self._stalls.review()
        self._pinches.review(bodies, (*self._grips, *self.bodies.moved))
        if self._free and not self._bullet.has_cut_a_turn:
            self._tell_of_cut_turns(bodies[self._free_rows, 10:])
        if self._loose:
            fast = np.flatnonzero(np.abs(bodies[self._loose_rows, 10:]).max(axis=1) > _TUMBLING)
            self._tumbles = [Tumble(self._bullet, self._loose[index]).apply for index in fast]

    def _tell_of_cut_turns(self, spins: Array) -> None:
        squares = np.einsum("ij,ij->i", spins, spins)
        if (_LARGEST_TURN / self._bullet.timestep) ** 2 < squares.max() < math.inf:
            self._bullet.has_cut_a_turn, spin = True, math.sqrt(squares.max())
            _log.warning(
                "%s spins at %.0f rad/s, which is too fast for its pose to follow. Use a time step under %.2g s.",
                *(quote(self._free[int(squares.argmax())].spec.name), spin, _LARGEST_TURN / spin),
            )

    def step(self) -> None:
        self.run(1, (), (), ())

    def run(
        self,
        count: int,
        controllers: Sequence[Callable[[], None]],
        markers: Iterable[Callable[[], None]],
        other_solvers: Sequence[Callable[[], None]],
    ) -> None:
        """Takes `count` steps. `controllers` and then `other_solvers` go before each, and `markers` before the last."""
        advance, client = pybullet.stepSimulation, self._bullet.id
        while self._past_stops:  # left to the solver, such a joint would be flung back
            tree, coordinates = self._past_stops.pop()
            tree.write(coordinates, with_base=False)
        hooks = [*controllers, *self._remainders, *self._tumbles]
        for aid in (self._pinches, self._stalls):
            if aid:
                hooks.append(aid.apply)
        hooks += other_solvers
        for _ in range(count - 1):
            for hook in hooks:
                hook()
            advance(client)
            self.has_stepped = True
        self.bodies.pushes.clear()
        for hook in (*markers, *self._soft_markers, *hooks):
            hook()
        if self._feedback:
            self._feedback.mark()
        advance(client)
        self.has_stepped = True

    def read_bodies(self) -> Array:
        return self._reader.bodies()

    def read_joints(self) -> Array:
        return self._reader.joints()

    def read_efforts(self) -> Array:
        efforts = np.zeros(len(self._reader.joint_rows))
        efforts[: len(self._read_drives)] = [drive.motor_effort() for drive in self._read_drives]
        return efforts

    def motion(self, body: BodyPart) -> Motion:
        return self.bodies.motion(body)

    def state_of(self, member: Mechanism | SoftPart) -> Coordinates | SoftState:
        if isinstance(member, SoftPart):
            return SoftState(member.mesh, *self._soft[member].motion())
        return self.coordinates(member)

    def coordinates(self, mechanism: Mechanism) -> Coordinates:
        state = Coordinates(*map(np.zeros_like, mechanism.initial))
        for tree in self._trees_of[mechanism]:
            tree.read_into(state)
        return state

    def write(self, mechanism: Mechanism, coordinates: Coordinates) -> None:
        """All but the first base, which stays as it is."""
        self._past_stops = [each for each in self._past_stops if each[0].mechanism is not mechanism]
        for tree in self._trees_of[mechanism]:
            tree.write(coordinates, with_base=tree.links[0].starts_tree)

    def cast(self, starts: Array, ends: Array, ignoring: frozenset[BodyPart]) -> Hits:
        """The rays may still hit those of `ignoring` that cannot be told from others at once."""
        return cast(self.bodies, starts, ends, self.bodies.mask_without(ignoring) if ignoring else -1)

    def touches(self, body: BodyPart, within: float) -> Mapping[Part, list[Touch]]:
        return dict(touches_of(self.bodies, body, within, has_stepped=self.has_stepped).items())

    def contact_forces(self) -> list[list[float]]:
        return contact_forces(self._bullet)

    def surface(self, part: BodyPart | SoftPart, points: Array) -> tuple[Motion, float]:
        if isinstance(part, SoftPart):
            return super().surface(part, points)
        motion = self.motion(part)
        return motion, mobility_at(part, motion, points)

    def reactions(self, other_loads: Iterable[tuple[BodyPart, Array]]) -> dict[JointPart, Array]:
        """What each measured joint exerted on its parent in the last step, about the world's origin."""
        if not self._feedback:
            return {}
        loads = (*self.bodies.loads(), *(Load(self.bodies.address(body), wrench) for body, wrench in other_loads))
        return self._feedback.measure(self._welds, list(self._grips.values()), loads)

    def push(self, body: BodyPart, force: Array, torque: Array, at: Array | None = None) -> None:
        centre = self.bodies.centre(body)  # also with `at`: Bullet takes the lever from where the link was last read
        self.bodies.push(body, centre if at is None else at, force, torque)

    def push_at(self, part: BodyPart | SoftPart, centre: Array, points: Array, forces: Array) -> None:
        if isinstance(part, BodyPart):
            self.bodies.push_at(part, centre, points, forces)

    def grip(self, body: BodyPart) -> Hand:
        if body not in self._grips:
            self._grips[body] = Grip(self._bullet, self.bodies.homes[body], self._gravity_of(self.bodies.homes[body]))
        return self._grips[body]

    def weld(self, held: BodyPart, holder: BodyPart, pose: Pose) -> Welding:
        return Weld(self.bodies, held, holder, pose)

    def pull(self, part: BodyPart | SoftPart, point: Array, target: Array) -> Pulling:
        if isinstance(part, SoftPart):
            return super().pull(part, point, target)
        return Pull(self.bodies, part, point, target)

    def mass_factor(self, body: BodyPart) -> float:
        """How many times its own mass a body has at present."""
        pinch = self._aids.pinches.get(body)
        return pinch.factor if pinch and pinch.is_on else 1.0

    def exchange(self, bodies: Sequence[BodyPart]) -> Exchange:
        return Exchange(self.bodies, bodies)

    def joint_batch(self, joints: Sequence[JointPart]) -> JointBatch:
        """Of joints that have drives."""
        return JointBatch(self._bullet, [self._driven[each] for each in joints], self._gears)

    def shapes_for(self, solids: Sequence[Solid]) -> list[int]:
        """For `Volume` and `Overlaps`. They take no part in the simulation."""
        return create_shapes(self._bullet, [(solid, IDENTITY) for solid in solids])
