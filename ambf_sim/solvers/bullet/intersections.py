"""Bodies that start deep inside each other, which a solver must force apart."""

from __future__ import annotations

import contextlib
from collections.abc import Collection, Mapping

import numpy as np

from ambf_sim.model.collision_filters import collision_filters
from ambf_sim.model.compiler.plan import Coordinates
from ambf_sim.model.mechanisms import BodyPart, Mechanism
from ambf_sim.poses import ZERO, Array
from ambf_sim.solvers.bullet.connection import Bullet, pybullet
from ambf_sim.solvers.bullet.engine import Engine

_DEEP = 0.005  # m
_DEEP_FRACTION = 0.25  # of a small body's thickness


def _box_around(mechanism: Mechanism, coordinates: Coordinates) -> Array:
    frames = mechanism.initial_frames if coordinates is mechanism.initial else mechanism.frames(coordinates)
    corners = [np.full(3, np.inf)], [np.full(3, -np.inf)]
    for body, frame in frames.items():
        if body.solid:
            low, high = body.solid.bounds
            centre, half = frame[:3, :3] @ (low + high) / 2 + frame[:3, 3], np.abs(frame[:3, :3]) @ (high - low) / 2
            corners[0].append(centre - half)
            corners[1].append(centre + half)
    return np.array((np.min(corners[0], axis=0), np.max(corners[1], axis=0)))


def _is_deep(depth: float, *bodies: BodyPart) -> bool:
    thinnest = min(float(np.ptp(body.solid.bounds, axis=0).min()) for body in bodies if body.solid and body.spec.mass)
    return depth > min(_DEEP, _DEEP_FRACTION * thinnest)


def deep_intersections(
    state: Mapping[Mechanism, Coordinates], new: Collection[BodyPart]
) -> dict[tuple[BodyPart, BodyPart], float]:
    """The depth in m of each such pair that collides and has a new body in it, the deepest first."""
    boxes = {mechanism: _box_around(mechanism, coordinates) for mechanism, coordinates in state.items()}
    own = [box for mechanism, box in boxes.items() if any(body in new for body in mechanism.bodies)]
    if not own:
        return {}
    low, high = np.min(own, axis=0)[0], np.max(own, axis=0)[1]
    near = {each: state[each] for each, box in boxes.items() if (box[0] <= high).all() and (low <= box[1]).all()}
    solid = [body for mechanism in near for body in mechanism.bodies if body.solid]
    if len(solid) < 2 or not any(body.spec.mass for body in solid):
        return {}
    depths: dict[tuple[BodyPart, BodyPart], float] = {}
    with contextlib.closing(Bullet(0.001)) as bullet:  # one of its own, as looking leaves traces in the contact caches
        filters = collision_filters(solid, [joint for mechanism in near for joint in mechanism.joints])
        met = Engine(bullet, ZERO, near, {}, filters, {}).bodies.met
        pybullet.performCollisionDetection(bullet.id)
        for contact in sorted(pybullet.getContactPoints(physicsClientId=bullet.id), key=lambda each: each[8]):
            first, second = met[contact[1], contact[3]], met[contact[2], contact[4]]
            assert isinstance(first, BodyPart) and isinstance(second, BodyPart)
            if (
                (first in new or second in new)
                and (second, first) not in depths
                and _is_deep(-contact[8], first, second)
            ):
                depths.setdefault((first, second), -contact[8])
    return depths
