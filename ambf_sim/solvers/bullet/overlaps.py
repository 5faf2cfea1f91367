"""Which bodies penetrate some massless volumes.

A pair that was found a distance apart, or that deep in each other, cannot change until the two have moved that far.
So each body has an odometer. Only the pairs whose odometers have run out are looked at, and only those that have also
moved that far against each other are put to Bullet.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ambf_sim.geometry.solids import Solid
from ambf_sim.model.mechanisms import BodyPart
from ambf_sim.poses import Array, Pose, vector
from ambf_sim.solvers.bullet.bodies import Bodies
from ambf_sim.solvers.bullet.connection import pybullet

_ONES = np.ones(7)
_TRUST = 0.9  # of a distance from Bullet


class Volume(NamedTuple):
    """`pose` is in the frame of the body `carrier`, or of the world."""

    solid: Solid
    shape: int
    carrier: BodyPart | None
    pose: Pose


class _Ball(NamedTuple):
    """One around a volume, in its carrier's frame."""

    centre: Pose
    radius: float


def _pose(row: Array) -> Pose:
    x, y, z, qx, qy, qz, qw = row.tolist()
    return Pose((x, y, z), (qx, qy, qz, qw))


class Overlaps:
    """`rows` says where each body is in a reading. Those that are not in Bullet have `shapes`, in their own frames.

    `catch_up` gives Bullet the poses of the bodies that it does not move.

    Attributes:
        inside: For each volume, as of the last `update`.
    """

    def __init__(
        self,
        bodies: Bodies,
        catch_up: Callable[[], None],
        rows: Mapping[BodyPart, int],
        volumes: Sequence[Volume],
        shapes: Mapping[BodyPart, int],
    ) -> None:
        self._catch_up = catch_up
        self._bodies, self._volumes, self._parts, self._shapes = bodies, volumes, list(rows), shapes
        self._carriers = np.array([rows[each.carrier] if each.carrier else len(rows) for each in volumes], int)[:, None]
        self._balls = [
            _Ball(each.pose.times(Pose(vector(each.solid.bounds.mean(axis=0)))), math.dist(*each.solid.bounds) / 2)
            for each in volumes
        ]
        levers = np.array([part.solid.reach if part.solid else 0.0 for part in rows] + [0.0])
        for (carrier,), ball in zip(self._carriers, self._balls, strict=True):
            levers[carrier] = max(levers[carrier], math.hypot(*ball.centre.position) + ball.radius)
        # A turn moves a point by at most its lever times twice the change of the quaternion.
        self._weights = np.column_stack((np.ones((len(rows), 3)), np.tile(2 * levers[:-1, None], 4)))
        self._odometers = np.zeros(len(rows) + 1)
        self._travel = self._odometers[:-1]
        self._due = np.tile([-np.inf if part.solid else np.inf for part in rows], (len(volumes), 1))
        self._poses: Array | None = None
        self._asked: dict[tuple[int, int], tuple[Pose, float]] = {}
        self.inside: list[set[BodyPart]] = [set() for _ in volumes]

    def update(self, reading: Array) -> set[int]:
        """Returns the volumes whose contents have changed."""
        poses, before = reading[:, :7], self._poses
        self._poses, changed = poses, set()
        if before is not None:
            self._travel += (abs(poses - before) * self._weights) @ _ONES
        travelled = self._odometers.take(self._carriers) + self._travel
        for pair in (travelled > self._due).ravel().nonzero()[0].tolist():
            index, row = divmod(pair, len(poses))
            carrier = self._carriers.item(index)
            gap = self._gap(index, row, _pose(poses[carrier]) if carrier < len(poses) else Pose(), _pose(poses[row]))
            self._due[index, row] = math.inf if row == carrier else travelled.item(pair) + abs(gap)
            if (gap < 0) != (self._parts[row] in self.inside[index]):
                self.inside[index] ^= {self._parts[row]}
                changed.add(index)
        return changed

    def _gap(self, index: int, row: int, carrier: Pose, body: Pose) -> float:
        """The signed distance, or less in size."""
        volume, part, (centre, radius) = self._volumes[index], self._parts[row], self._balls[index]
        assert part.solid
        here = body.inverse().times(carrier.times(centre))
        if known := self._asked.get((index, row)):
            there, gap = known
            moved = math.dist(here.position, there.position) + 2 * radius * math.dist(here.quaternion, there.quaternion)
            if moved < abs(gap):
                return gap - math.copysign(moved, gap)
        bounds = zip(here.position, *part.solid.bounds.tolist(), strict=True)
        gap = math.hypot(*(at - min(max(at, low), high) for at, low, high in bounds)) - radius
        if gap < radius:
            self._catch_up()
            shape, (position, quaternion) = self._shapes.get(part, -1), carrier.times(volume.pose)
            number, link = self._bodies.address(part) if shape < 0 else (-1, -2)
            poses = position, body.position, quaternion, body.quaternion
            points = pybullet.getClosestPoints(
                -1, number, radius, -2, link, volume.shape, shape, *poses, self._bodies.bullet.id
            )
            gap = min((each[8] for each in points), default=radius) * _TRUST
            self._asked[index, row] = here, gap
        return gap
