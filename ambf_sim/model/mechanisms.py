"""Bodies and joints as solvers need them, and their grouping into mechanisms."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ambf_sim.description.specs.bodies import BodySpec
from ambf_sim.description.specs.joints import AMBF_STEP, Freedom, JointSpec
from ambf_sim.geometry.solids import Inertial, Solid
from ambf_sim.model.compiler.link_frames import link_frames
from ambf_sim.model.compiler.placement import place, place_beyond_stops, values_of
from ambf_sim.model.compiler.plan import Coordinates, Edge, Gear, Link, Plan
from ambf_sim.model.compiler.trees import compile_mechanism
from ambf_sim.model.members import Member, Part, moved_poses, turned
from ambf_sim.model.partition import Partition
from ambf_sim.poses import Array, Pose, Vector, invert

_ROLLING = 0.01  # of its radius
_FLUTTER = 30.0  # m/s^2: the load, as an acceleration of the mass that a link bears
_BEARABLE = 10.0  # times its own mass, that any link can bear
_IMMOVABLE = 1e6  # m^2: the squared radius of gyration that stands for ADF's "cannot rotate"


@dataclass(frozen=True, eq=False)
class BodyPart(Part):
    """A rigid body.

    Attributes:
        gravity: None where the world's applies.
        family: Bodies with the same family, other than None, do not collide.
        mesh_outline: Of its collision meshes as their files had them.
    """

    spec: BodySpec
    inertial: Inertial
    solid: Solid | None = None
    gravity: Vector | None = None
    family: object = None
    mesh_outline: tuple[float, ...] = ()

    @cached_property
    def frame(self) -> Array:
        """The inertial frame in the body frame."""
        return self.inertial.frame.matrix

    @cached_property
    def origin(self) -> Array:
        """The body frame in the inertial frame."""
        return invert(self.frame)

    @cached_property
    def moments(self) -> Array:
        return np.array([moment or self.spec.mass * _IMMOVABLE for moment in self.inertial.moments])

    @cached_property
    def rolling_friction(self) -> float:
        """Where its file gives none, it suits its size. A contact adds both bodies', so only what can roll gets any."""
        if self.spec.rolling_friction is not None:
            return self.spec.rolling_friction
        solid = self.solid if self.spec.mass else None
        can_roll = solid and (solid.hulls or any(each.kind != "box" for each in solid.primitives))
        return _ROLLING * float(np.ptp(solid.bounds, axis=0).min()) / 2 if solid and can_roll else 0.0

    @property
    def initial_pose(self) -> Array:
        """Of the inertial frame."""
        return self.spec.location.matrix @ self.frame


@dataclass(frozen=True, eq=False)
class JointPart:
    """`follows` has the joint that it mimics, the ratio and the offset."""

    spec: JointSpec
    parent: BodyPart
    child: BodyPart
    follows: tuple[JointPart, float, float] | None = None

    @cached_property
    def frames(self) -> tuple[Array, Array]:
        """The joint frame in each body's inertial frame."""
        in_parent, in_child = self.spec.frames(self.parent.spec.scale, self.child.spec.scale)
        return self.parent.origin @ in_parent, self.child.origin @ in_child

    @cached_property
    def freedoms(self) -> tuple[Freedom, ...]:
        """With springs capped as Bullet caps them in AMBF. Light chains were tuned with the caps acting."""
        return tuple(self._capped(freedom) if freedom.is_sprung else freedom for freedom in self.spec.freedoms)

    def _capped(self, freedom: Freedom) -> Freedom:
        mobility = 0.0
        for body, frame in zip((self.parent, self.child), self.frames, strict=True):
            if body.spec.mass and freedom.motion == "slide":
                mobility += 1 / body.spec.mass
            elif body.spec.mass:
                own = 1 / np.linalg.norm(frame[:3, freedom.index] / body.moments)
                mobility += 1 / float(body.spec.mass * frame[:3, 3] @ frame[:3, 3] + own)
        reduced = 1 / mobility if mobility else math.inf
        stiffness = min(freedom.stiffness, reduced / (16 * AMBF_STEP**2))
        return replace(freedom, stiffness=stiffness, damping=min(freedom.damping, reduced / AMBF_STEP))

    def stable_damping(self, freedom: Freedom, stiffness: float, damping: float, step: float) -> float:
        """A spring too stiff for the step needs the damping that implicit integration would give it."""
        moving = [body for body in (self.parent, self.child) if body.spec.mass]
        lightest = min(body.spec.mass if freedom.motion == "slide" else float(body.moments.min()) for body in moving)
        return max(damping, step * stiffness - lightest / (4 * step), 1e-4 * step * stiffness)

    def edge(self, parent: int = 0, child: int = 1, is_measured: bool = False) -> Edge:
        return Edge(parent, child, *self.frames, self.freedoms, self.spec.passive, is_measured)


@dataclass(frozen=True, eq=False)
class Mechanism(Member):
    """Bodies connected by joints, compiled. The plan's indices refer to `bodies` and `joints`.

    Attributes:
        measured: The joints whose load is wanted.
        initial: The state at load.
        within_stops: Where the first step starts from, if the file places a joint past a stop.
    """

    bodies: tuple[BodyPart, ...]
    joints: tuple[JointPart, ...]
    measured: frozenset[JointPart]
    plan: Plan
    initial: Coordinates
    within_stops: Coordinates | None

    @property
    def solved_as(self) -> str:
        return "rigid body"

    @property
    def parts(self) -> Sequence[Part]:
        return self.bodies

    @property
    def structure(self) -> tuple[str, ...]:
        return tuple(link.motion for link in self.plan.links)

    @property
    def is_loose(self) -> bool:
        """Whether nothing static holds it."""
        return self.plan.links[0].motion == "free"

    @property
    def root_rows(self) -> list[int]:
        """The rows of its coordinates that hold a pose in the world."""
        return [row for row, link in enumerate(self.plan.links) if link.parent is None or link.starts_tree]

    def fits(self, state: Coordinates) -> bool:
        return len(state.positions) == len(self.plan.links)

    def moved(self, state: Coordinates, motion: Pose) -> Coordinates:
        roots, (positions, velocities) = self.root_rows, (each.copy() for each in state)
        positions[roots], velocities[roots] = moved_poses(positions[roots], motion), turned(velocities[roots], motion)
        return Coordinates(positions, velocities)

    def frames(self, coordinates: Coordinates) -> dict[BodyPart, Array]:
        """Each body's frame in the world."""
        frames = link_frames(self.plan.links, values_of(self.plan, coordinates))
        homes = {link: self.bodies[link.body] for link in frames if link.body is not None and not link.is_twin}
        return {body: frames[link] @ link.body_frame @ body.origin for link, body in homes.items()}

    def steady_moments(self, step: float) -> dict[BodyPart, Array]:
        """Each body's, but enough that the weight which it may bear cannot make it flutter faster than the step."""
        levers: dict[BodyPart, float] = defaultdict(float)
        for joint in self.joints:
            for body, frame in zip((joint.parent, joint.child), joint.frames, strict=True):
                levers[body] = max(levers[body], math.hypot(*frame[:3, 3]))
        borne: dict[Link | None, float] = defaultdict(float)
        loads = dict.fromkeys(self.bodies, 0.0)
        for link in reversed(self.plan.links):
            if link.body is not None:
                body = self.bodies[link.body]
                loads[body] = sum(each.spec.mass for each in self.bodies) if self.plan.loops else borne[link]
                borne[link] += body.spec.mass
            borne[link.parent] += borne[link]
        excess = {body: (load - _BEARABLE * body.spec.mass) * bool(body.spec.mass) for body, load in loads.items()}
        return {body: np.maximum(body.moments, _FLUTTER * step**2 * excess[body] * levers[body]) for body in loads}

    @cached_property
    def initial_frames(self) -> dict[BodyPart, Array]:
        return self.frames(self.initial)


def _compile(bodies: tuple[BodyPart, ...], joints: tuple[JointPart, ...], measured: frozenset[JointPart]) -> Mechanism:
    index = {body: number for number, body in enumerate(bodies)}
    poses = [body.initial_pose for body in bodies]
    # The first file's own root stays put, so a later file's bodies come to it even when they are the parents.
    first_file = bodies[0].spec.origin.file
    children = {joint.child for joint in joints if joint.parent.spec.origin.file == first_file}
    root = next((index[body] for body in bodies if body not in children), None)
    edges = [joint.edge(index[joint.parent], index[joint.child], joint in measured) for joint in joints]
    numbers = {joint: number for number, joint in enumerate(joints)}
    for number, joint in enumerate(joints):
        if joint.follows and joint.follows[0] in numbers:
            edges[number] = replace(edges[number], gear=Gear(numbers[joint.follows[0]], *joint.follows[1:]))
    plan = compile_mechanism([body.spec.mass for body in bodies], poses, edges, root=root)
    placed, stated = place(plan, poses), place_beyond_stops(plan, poses) if joints else None
    return Mechanism(bodies, joints, measured, plan, stated or placed, placed if stated else None)


def mechanisms_of(
    bodies: Sequence[BodyPart],
    joints: Sequence[JointPart],
    known: Iterable[Mechanism] = (),
    sensed: Container[JointPart] = (),
) -> list[Mechanism]:
    """Compile each connected group, reusing those of `known` that have not changed. `sensed` joints have a sensor."""
    groups: Partition[BodyPart] = Partition()
    for joint in joints:
        groups.join(joint.parent, joint.child)
    members: Mapping[BodyPart, tuple[list[BodyPart], list[JointPart]]] = defaultdict(lambda: ([], []))
    for body in bodies:
        members[groups.find(body)][0].append(body)
    for joint in joints:
        members[groups.find(joint.parent)][1].append(joint)
    unchanged = {(mechanism.bodies, mechanism.joints, mechanism.measured): mechanism for mechanism in known}
    keys = [
        (tuple(own_bodies), tuple(own), frozenset(each for each in own if each.spec.has_feedback or each in sensed))
        for own_bodies, own in members.values()
    ]
    return [unchanged.get(key) or _compile(*key) for key in keys]
