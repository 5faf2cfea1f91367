"""Casting rays."""

from __future__ import annotations

import itertools
import math
from collections.abc import Container, Iterator, Mapping, Sequence
from functools import cached_property
from operator import itemgetter
from typing import Any

import numpy as np

from ambf_sim.model.members import Part
from ambf_sim.model.readings import RayHit
from ambf_sim.poses import ZERO, Array
from ambf_sim.solvers.bullet.bodies import POINT_RADIUS, Bodies
from ambf_sim.solvers.bullet.connection import pybullet

Hit = tuple[Any, ...]  # multibody, link, fraction, point, normal

_LARGEST_BATCH = 16_000
_EARLY = 0.001  # m: Bullet takes a ray to have hit a convex shape once it is this near
_EXACT = 1e-7  # m
_NEAR = 0.1  # m
_MOST_ADVANCES = 40
_MOST_HITS = 16
_NOT_IN_BULLET = -2  # in place of a multibody's number
_MISS: Hit = (-1, -1, 1.0, ZERO, ZERO)
_ADDRESS, _FRACTION, _NORMAL = itemgetter(0, 1), itemgetter(2), itemgetter(4)


class BulletHits:
    """What some rays met. Each part is unpacked when it is first wanted."""

    def __init__(self, bodies: Bodies, starts: Array, ends: Array, hits: Sequence[Hit]) -> None:
        self._bodies, self.starts, self.ends, self._hits = bodies, starts, ends, hits

    @cached_property
    def fractions(self) -> Array:
        """Of each ray's length; 1 without a hit."""
        return np.fromiter(map(_FRACTION, self._hits), float, len(self._hits))

    @cached_property
    def bodies(self) -> list[Part | None]:
        return list(map(self._bodies.met.get, map(_ADDRESS, self._hits)))

    @cached_property
    def points(self) -> Array:
        """A ray's end without a hit."""
        points: Array = self.starts + (self.ends - self.starts) * self.fractions[:, None]
        return points

    @cached_property
    def normals(self) -> Array:
        return np.array(list(map(_NORMAL, self._hits))).reshape(-1, 3)

    def part(self, first: int, last: int) -> BulletHits:
        return BulletHits(self._bodies, self.starts[first:last], self.ends[first:last], self._hits[first:last])

    def with_nearer(self, nearer: Mapping[int, RayHit]) -> BulletHits:
        for _, part, _ in nearer.values():
            self._bodies.met[_NOT_IN_BULLET, id(part)] = part
        return self._with(
            {ray: (_NOT_IN_BULLET, id(part), at, None, normal) for ray, (at, part, normal) in nearer.items()}
        )

    def _with(self, nearer: Mapping[int, Hit]) -> BulletHits:
        hits = [nearer.get(index, hit) for index, hit in enumerate(self._hits)] if nearer else self._hits
        return BulletHits(self._bodies, self.starts, self.ends, hits)

    def refined(self, ignored: Container[Part | None] = ()) -> BulletHits:
        """Without Bullet's error of up to a millimetre, where that is much: near a ray's start, or on a thin body.

        Each such hit costs a query or two, which is six times what the ray did.
        """
        spans, thin = self.ends - self.starts, self._bodies.thin
        is_near = self.fractions**2 * np.einsum("ij,ij->i", spans, spans) <= _NEAR**2
        chosen = {*np.flatnonzero(is_near & (self.fractions < 1)).tolist()}
        if thin:
            chosen.update(index for index, address in enumerate(map(_ADDRESS, self._hits)) if address in thin)
        rays = {index: (self.starts[index].tolist(), self.ends[index].tolist(), self._hits[index]) for index in chosen}
        return self._with({i: _exact(self._bodies, *ray, ignored) for i, ray in rays.items()}) if rays else self

    def past(self, ignored: Container[Part | None]) -> BulletHits:
        """With what lies behind those bodies in place of them."""
        if not any(body in ignored for body in self.bodies):
            return self
        hits, at = list(self._hits), self._bodies.met
        for index in [index for index, body in enumerate(self.bodies) if body in ignored]:
            every = _every_hit(self._bodies, self.starts[index].tolist(), self.ends[index].tolist())
            hits[index] = min((hit for hit in every if at[_ADDRESS(hit)] not in ignored), key=_FRACTION, default=_MISS)
        return BulletHits(self._bodies, self.starts, self.ends, hits)


def cast(bodies: Bodies, starts: Array, ends: Array, mask: int = -1) -> BulletHits:
    hits: tuple[Hit, ...] = ()
    for first in range(0, len(starts), _LARGEST_BATCH):
        batch = slice(first, first + _LARGEST_BATCH)
        hits += pybullet.rayTestBatch(
            starts[batch], ends[batch], collisionFilterMask=mask, physicsClientId=bodies.bullet.id
        )
    return BulletHits(bodies, starts, ends, hits)


def _along(start: Sequence[float], end: Sequence[float], fraction: float) -> list[float]:
    return [first + (last - first) * fraction for first, last in zip(start, end, strict=True)]


def _advance(bodies: Bodies, start: Sequence[float], end: Sequence[float], hit: Hit) -> Hit:
    """Follows a ray on from an early hit, until it meets that body or has passed it."""
    body = bodies.at.get(_ADDRESS(hit))
    if body is None or (body.solid and body.solid.triangles is not None):
        return hit
    fraction, (x, y, z) = hit[2], (last - first for first, last in zip(start, end, strict=True))
    reach = 2 * _EARLY / math.hypot(x, y, z)
    for _ in range(_MOST_ADVANCES):
        here = _along(start, end, fraction)
        near = pybullet.getClosestPoints(
            -1, hit[0], 2 * _EARLY, -2, hit[1], bodies.point_shape, -1, here, None, None, None, bodies.bullet.id
        )
        if not near:
            break
        leeway = reach
        for each in near:  # each convex piece lies wholly behind its nearest plane
            gap, closing = each[8] + POINT_RADIUS, -(each[7][0] * x + each[7][1] * y + each[7][2] * z)
            if gap < _EXACT:
                return (*hit[:2], fraction, here, each[7])
            leeway = min(leeway, gap / closing if closing > 0 else reach)
        fraction += leeway
        if fraction >= 1:
            break
    return _MISS


def _every_hit(bodies: Bodies, start: Sequence[float], end: Sequence[float]) -> Iterator[Hit]:
    """In no order."""
    hits = (pybullet.rayTest(start, end, -1, number, bodies.bullet.id)[0] for number in range(_MOST_HITS))
    return itertools.takewhile(lambda hit: hit[0] >= 0, hits)


def _exact(
    bodies: Bodies, start: Sequence[float], end: Sequence[float], hit: Hit, ignored: Container[Part | None]
) -> Hit:
    best = _advance(bodies, start, end, hit)
    if best[2] - hit[2] > _EXACT:  # something else may lie in the stretch that was added, or behind a near miss
        for other in _every_hit(bodies, start, end):
            if hit[2] < other[2] < best[2] and bodies.met[_ADDRESS(other)] not in ignored:
                best = min(best, _advance(bodies, start, end, other), key=_FRACTION)
    return best
