"""The solvers of a world, running together."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, TypeVar

import numpy as np

from ambf_sim.kinds import KINDS
from ambf_sim.model.mechanisms import BodyPart, JointPart
from ambf_sim.model.members import Member, Part
from ambf_sim.model.readings import Hits, Motion, Touch
from ambf_sim.poses import ZERO, Array, Numbers, Vector
from ambf_sim.solvers.bullet.intersections import deep_intersections
from ambf_sim.solvers.bullet.joint_batch import JointBatch
from ambf_sim.solvers.bullet.overlaps import Overlaps, Volume
from ambf_sim.solvers.bullet.session import BulletSession
from ambf_sim.solvers.bullet.solver import BulletSolver
from ambf_sim.solvers.handles import Hand
from ambf_sim.solvers.protocol import Solver

__all__ = ["BulletSession", "Coupler", "JointBatch", "Overlaps", "Volume", "deep_intersections"]

S = TypeVar("S", bound=Solver)
States = Mapping[Any, Any]  # for each member, a record like its `initial`


def _by_solver(states: States) -> defaultdict[Any, dict[Any, Any]]:
    groups: defaultdict[Any, dict[Any, Any]] = defaultdict(dict)
    for member, state in states.items():
        groups[KINDS[member.solved_as].resolve("solver")][member] = state
    return groups


def prepare_solvers(members: Iterable[Member]) -> None:
    """Does what would make the first coupler of these members slow."""
    for solver in _by_solver(dict.fromkeys(members)):
        solver.prepare()


class Coupler:
    """Holds the rigid solver and the others, and finds the one that owns a part.

    In each step the others go first, the last made first, and push on rigid bodies. The rigid solver then moves those.

    Attributes:
        body_rows, joint_rows: Where each is in `read_bodies` and `read_joints`.
        drives: One for each joint that has a single freedom and can move.
    """

    def __init__(self, session: BulletSession, gravity: Vector, states: States) -> None:
        self.gravity, self.timestep = gravity, session.timestep
        self._members, self._waiting = list(states), _by_solver(states)
        own = self._waiting.pop(BulletSolver, {})
        self.rigid = session.solver(own, gravity)
        self._others: list[Solver] = []
        self._owners: dict[object, Solver] = {}
        self._note_owner(self.rigid, own)
        for kind in list(self._waiting):
            self.require(kind)
        self._steps = [each.step for each in reversed(self._others) if not each.is_idle]
        self._jointed = [self.rigid, *(each for each in self._others if each.rigid_bodies)]
        self.body_rows = {body: row for row, body in enumerate(b for each in self._jointed for b in each.rigid_bodies)}
        self.joint_rows = {joint: row for row, joint in enumerate(j for each in self._jointed for j in each.joints)}
        self.drives = {joint: drive for each in self._jointed for joint, drive in each.drives.items()}

    def _note_owner(self, solver: Solver, members: Iterable[Member]) -> None:
        self._owners.update((each, solver) for member in members for each in (member, *member.parts))

    def find(self, kind: type[S]) -> S | None:
        return next((each for each in self._others if isinstance(each, kind)), None)

    def require(self, kind: type[S]) -> S:
        """For a solver that builds on another, while it is made. That one is made first, even with no members."""
        if (solver := self.find(kind)) is None:
            make: Callable[[States, Coupler], S] = kind
            self._others.append(solver := make(self._waiting[kind], self))
            self._note_owner(solver, self._waiting[kind])
        return solver

    def solver_of(self, owned: Part | Member) -> Solver:
        return self._owners[owned]

    def step(
        self, count: int, controllers: Sequence[Callable[[], None]], markers: Iterable[Callable[[], None]]
    ) -> None:
        """`controllers` run before each step, and `markers` before those of the last."""
        self.rigid.run(count, controllers, markers, self._steps)

    def review(self, bodies: Array) -> None:
        self.rigid.review(bodies)
        for solver in self._others:
            solver.review(bodies)

    def diverged(self) -> Member | None:
        """What has blown up without showing in `read_bodies`."""
        return next(filter(None, (each.diverged() for each in self._others)), None) if self._others else None

    def states(self) -> dict[Any, Any]:
        return {member: self._owners[member].state_of(member) for member in self._members}

    def read_bodies(self) -> Array:
        if len(self._jointed) == 1:
            return self.rigid.read_bodies()
        return np.concatenate([each.read_bodies() for each in self._jointed])

    def read_joints(self) -> Array:
        if len(self._jointed) == 1:
            return self.rigid.read_joints()
        return np.concatenate([each.read_joints() for each in self._jointed])

    def read_efforts(self) -> Array:
        return np.concatenate([each.read_efforts() for each in self._jointed])

    def reactions(self) -> dict[JointPart, Array]:
        """What each measured joint exerted on its parent in the last step, about the world's origin."""
        return self.rigid.reactions(load for each in self._others for load in each.loads())

    def motion(self, body: BodyPart) -> Motion:
        """Of a rigid body."""
        return self._owners[body].motion(body)

    def grip(self, body: BodyPart) -> Hand:
        """On a rigid body that has mass."""
        return self._owners[body].grip(body)

    def push(self, body: BodyPart, force: Numbers, torque: Numbers = ZERO, at: Numbers | None = None) -> None:
        """On a rigid body, for this step, at a point or else at its centre of mass."""
        point = None if at is None else np.array(at, float)
        self._owners[body].push(body, np.array(force, float), np.array(torque, float), point)

    def cast(self, starts: Array, ends: Array, ignoring: frozenset[BodyPart] = frozenset()) -> Hits:
        hits = self.rigid.cast(starts, ends, ignoring)
        for solver in self._others:
            hits = hits.with_nearer(solver.nearer_hits(hits))
        return hits.past(ignoring) if ignoring else hits

    def touches(self, body: BodyPart, within: float) -> dict[Part, list[Touch]]:
        found = (each.touches(body, within) for each in (self.rigid, *self._others))
        return {part: touches for own in found for part, touches in own.items()}

    def contact_forces(self) -> list[list[float]]:
        return [force for each in (self.rigid, *self._others) for force in each.contact_forces()]
