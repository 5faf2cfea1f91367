"""What solvers report, in SI units and world axes."""

from __future__ import annotations

from collections.abc import Container, Mapping
from typing import NamedTuple, Protocol

import numpy as np

from ambf_sim.model.mechanisms import BodyPart, JointPart
from ambf_sim.model.members import Part
from ambf_sim.poses import Array, Numbers, Vector

__all__ = ["Motion", "RayHit", "Touch"]

BODY_COLUMNS = 13  # of a body's row in a reading: position, quaternion, linear velocity, angular velocity
RESTING_GAP = 1e-5  # m: what lies at rest is at a distance of zero only within this


class Motion(NamedTuple):
    """A body's frame, its centre of mass, and their velocities, all in the world."""

    frame: Array
    centre: Array
    velocity: Array
    spin: Array

    def velocity_at(self, points: Array) -> Array:
        x, y, z = self.spin.tolist()
        velocities: Array = self.velocity + (points - self.centre) @ np.array(((0, z, -y), (-z, 0, x), (y, -x, 0)))
        return velocities


def mobility_at(body: BodyPart, motion: Motion, points: Array) -> float:
    """The most acceleration that 1 N at one of these points could give that point, were the body free of its joints."""
    if not body.spec.mass:
        return 0.0
    levers = ((points - motion.centre) @ (motion.frame[:3, :3] @ body.frame[:3, :3])) ** 2
    return 1 / body.spec.mass + float(((levers.sum() - levers.sum(axis=0)) / body.moments).sum()) / len(points)


class Touch(NamedTuple):
    """A point on another body, that body's outward normal there, the signed distance, and the force from it."""

    point: Vector
    normal: Vector
    distance: float
    force: Vector


class RayHit(NamedTuple):
    """`fraction` is of the ray's length."""

    fraction: float
    part: Part
    normal: Numbers


class Hits(Protocol):
    """What some rays met, with a row for each ray."""

    starts: Array
    ends: Array

    @property
    def fractions(self) -> Array:
        """Of each ray's length; 1 without a hit."""

    @property
    def bodies(self) -> list[Part | None]: ...

    @property
    def points(self) -> Array:
        """A ray's end without a hit."""

    @property
    def normals(self) -> Array: ...

    def part(self, first: int, last: int) -> Hits: ...

    def with_nearer(self, nearer: Mapping[int, RayHit]) -> Hits:
        """With these in place of some rays' hits."""

    def refined(self, ignored: Container[Part | None] = ()) -> Hits:
        """Exact where a quick cast is not."""

    def past(self, ignored: Container[Part | None]) -> Hits:
        """With what lies behind those bodies in place of them."""


def is_wrapped(joint: JointPart) -> bool:
    """Whether its position is reported within [-pi, pi]."""
    return joint.spec.has_position and joint.spec.freedoms[0].motion == "turn" and not joint.spec.freedoms[0].has_stops
