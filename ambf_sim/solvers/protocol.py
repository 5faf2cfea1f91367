"""What every solver offers."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import Any

import numpy as np

from ambf_sim.errors import CommandError
from ambf_sim.model.mechanisms import BodyPart, JointPart
from ambf_sim.model.members import Member, Part
from ambf_sim.model.readings import BODY_COLUMNS, Hits, Motion, RayHit, Touch
from ambf_sim.poses import IDENTITY, Array, Pose
from ambf_sim.solvers.handles import Attachment, Driven, Hand, HoldPoint, Pulling, Welding

__all__ = ["Solver"]


class Solver:
    """All the members of one kind of matter, running. Everything is in SI units and world axes.

    It is made as `Solver(states, coupler)`, from a state for each member, and must depend on nothing else: the world
    makes a new one after each load, reset and restore. Only `step` and `state_of` must be overridden.

    Attributes:
        rigid_bodies, joints, drives: The rigid bodies and joints that it moves, in the order of its readings.
    """

    rigid_bodies: Sequence[BodyPart] = ()
    joints: Sequence[JointPart] = ()
    drives: Mapping[JointPart, Driven] = MappingProxyType({})

    @classmethod
    def prepare(cls) -> None:
        """Any slow work that the first one needs, such as compiling. It may run in another thread."""

    def step(self) -> None:
        """Advance by one time step, and push on rigid bodies. They take their own step afterwards."""
        raise NotImplementedError

    def state_of(self, member: Any) -> Any:
        """A record like the member's `initial`, which later steps do not change."""
        raise NotImplementedError

    @property
    def is_idle(self) -> bool:
        """Whether all its steps can be left out. It is asked once, when the solvers have been made."""
        return False

    def review(self, bodies: Array) -> None:
        """For what need not be done in every step. It is given the reading of all rigid bodies now and then."""

    def diverged(self) -> Member | None:
        """A member that has blown up."""
        return None

    # Sensing

    def nearer_hits(self, hits: Hits) -> Mapping[int, RayHit]:
        """By ray, where it is hit before the ray's hit so far."""
        return {}

    def touches(self, body: BodyPart, within: float) -> Mapping[Part, list[Touch]]:
        """Its parts that pressed on this rigid body in the last step, or came `within` this distance."""
        return {}

    def contact_forces(self) -> list[list[float]]:
        """For its strongest contacts in the last step: the point, and the normal force on the upper body."""
        return []

    def surface(self, part: Any, points: Array) -> tuple[Motion, float]:
        """How a part moves at these points, and the acceleration that 1 N would give it there."""
        return Motion(IDENTITY, *np.zeros((3, 3))), 0.0

    # Acting on its parts

    def push_at(self, part: Any, centre: Array, points: Array, forces: Array) -> None:
        """For this step. `centre` is that of the motion that `surface` gave."""

    def hold_points(self, part: Any, near: Array, holder: BodyPart) -> tuple[HoldPoint, ...]:
        """What `attach` needs to hold the part where it now is, near this point."""
        raise CommandError("its solver cannot hold it")

    def attach(self, part: Any, points: Sequence[HoldPoint], holder: BodyPart) -> Attachment:
        raise NotImplementedError

    def pull(self, part: Any, point: Array, target: Array) -> Pulling:
        """As a mouse does. `point` is in a rigid body's frame, or else in the world."""
        raise CommandError("its solver cannot drag it")

    # Only for a solver that has `rigid_bodies`

    def read_bodies(self) -> Array:
        return np.zeros((0, BODY_COLUMNS))

    def read_joints(self) -> Array:
        """A position and a velocity for each."""
        return np.zeros((0, 2))

    def read_efforts(self) -> Array:
        """Of the drives in the last step, on their children."""
        return np.zeros(0)

    def motion(self, body: BodyPart) -> Motion:
        raise NotImplementedError

    def push(self, body: BodyPart, force: Array, torque: Array, at: Array | None = None) -> None:
        """For this step, at a point or else at the centre of mass."""
        raise NotImplementedError

    def grip(self, body: BodyPart) -> Hand:
        raise NotImplementedError

    def weld(self, held: BodyPart, holder: BodyPart, pose: Pose) -> Welding:
        """Hold one body's inertial frame at `pose` in another's."""
        raise NotImplementedError
