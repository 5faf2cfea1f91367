"""Which bodies penetrate some massless volumes.

A pair that was found a distance apart, or that deep in each other, cannot change until the two have travelled that
far between them. So each body has an odometer, and few pairs are put to Bullet in any one step.
"""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ambf_sim.geometry.solids import Solid
from ambf_sim.physics.bodies import Bodies
from ambf_sim.physics.bullet import pybullet
from ambf_sim.physics.parts import BodyPart
from ambf_sim.poses import IDENTITY, Array, Pose, moved, rotation_of, transform

_TRUST = 0.9  # of a distance from Bullet
_HALVES = np.repeat(np.eye(2), (3, 4), axis=0)


class Volume(NamedTuple):
    """`pose` is in the frame of the body `carrier`, or of the world."""

    solid: Solid
    shape: int
    carrier: BodyPart | None
    pose: Array


def _frame(row: Array) -> Array:
    return transform(rotation_of(row[3:7].tolist()), row[:3])


class Overlaps:
    """`rows` says where each body is in a reading."""

    def __init__(self, bodies: Bodies, rows: Mapping[BodyPart, int], volumes: Sequence[Volume]) -> None:
        self._bodies, self._volumes = bodies, volumes
        self._parts = list(rows)
        self._carriers = [rows[each.carrier] if each.carrier else len(rows) for each in volumes]
        self._centres = [moved(each.pose, each.solid.bounds.mean(axis=0)) for each in volumes]
        self._radii = [math.dist(*each.solid.bounds) / 2 for each in volumes]
        self._reaches = np.array([part.solid.reach if part.solid else -np.inf for part in self._parts])
        levers = np.append(np.maximum(self._reaches, 0.0), 0.0)
        for carrier, centre, radius in zip(self._carriers, self._centres, self._radii, strict=True):
            levers[carrier] = max(levers[carrier], math.hypot(*centre) + radius)
        self._levers = 2 * levers[:-1]  # a turn moves a point by at most twice its lever times the quaternion's change
        self._travel = np.zeros(len(rows) + 1)
        self._due = np.full((len(volumes), len(rows)), -np.inf)
        self._poses: Array | None = None
        self._inside: list[set[BodyPart]] = [set() for _ in volumes]
        self._found: list[frozenset[BodyPart]] = [frozenset()] * len(volumes)

    def find(self, reading: Array) -> Sequence[frozenset[BodyPart]]:
        """For each volume. A set stays the same object until it changes."""
        poses, before = reading[:, :7], self._poses
        self._poses = poses
        if before is not None:
            change = poses - before
            shifts, turns = np.sqrt((change * change) @ _HALVES).T
            self._travel[:-1] += shifts + turns * self._levers
        travelled = self._travel[self._carriers][:, None] + self._travel[:-1]
        is_due = travelled > self._due
        if is_due.any():
            for index in np.flatnonzero(is_due.any(axis=1)).tolist():
                self._look(index, np.flatnonzero(is_due[index]), travelled[index], poses)
        return self._found

    def _look(self, index: int, rows: NDArray[np.intp], travelled: Array, poses: Array) -> None:
        volume, carrier, radius = self._volumes[index], self._carriers[index], self._radii[index]
        frame = _frame(poses[carrier]) if volume.carrier else IDENTITY
        centre, inside, pose = moved(frame, self._centres[index]), self._inside[index], None
        offsets = centre - poses[rows, :3]
        gaps = np.sqrt((offsets * offsets).sum(axis=1)) - self._reaches[rows] - radius
        self._due[index, rows] = travelled[rows] + gaps
        is_far = gaps > radius
        if inside:
            inside.difference_update(self._parts[row] for row in rows.tolist())
        for row, offset in zip(rows[~is_far].tolist(), offsets[~is_far], strict=True):
            part = self._parts[row]
            if not (part.solid and math.isfinite(offset.sum())):
                continue
            own, (low, high) = offset @ rotation_of(poses[row, 3:].tolist()), part.solid.bounds
            gap = math.hypot(*(own - np.minimum(np.maximum(own, low), high)).tolist()) - radius
            if gap < radius:
                pose = pose or Pose.of(frame @ volume.pose)
                gap = self._distance(volume, pose, part, radius) * _TRUST
            self._due[index, row] = np.inf if row == carrier else travelled[row] + abs(gap)
            if gap < 0:
                inside.add(part)
        if inside != self._found[index]:
            self._found[index] = frozenset(inside)

    def _distance(self, volume: Volume, pose: Pose, part: BodyPart, most: float) -> float:
        body, link = self._bodies.address(part)
        points = pybullet.getClosestPoints(
            -1,
            body,
            most,
            -2,
            link,
            volume.shape,
            -1,
            pose.position,
            None,
            pose.quaternion,
            None,
            self._bodies.bullet.id,
        )
        return float(min((each[8] for each in points), default=most))
