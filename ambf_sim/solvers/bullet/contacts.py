"""What touches what."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from ambf_sim.model.mechanisms import BodyPart
from ambf_sim.model.readings import RESTING_GAP, Touch
from ambf_sim.poses import ZERO, vector
from ambf_sim.solvers.bullet.bodies import Bodies
from ambf_sim.solvers.bullet.connection import FORCE, Bullet, pybullet

_MOST_CONTACTS = 1000


def contact_forces(bullet: Bullet) -> list[list[float]]:
    """For the strongest contacts of the last step: the point, and the normal force in N on the upper body."""
    pressed = sorted(
        (each for each in pybullet.getContactPoints(physicsClientId=bullet.id) if each[9] > 0),
        key=lambda each: -each[9],
    )
    return [
        [*each[5], *(part * each[9] / FORCE * (1 if each[7][2] >= 0 else -1) for part in each[7])]
        for each in pressed[:_MOST_CONTACTS]
    ]


def _solved(bodies: Bodies, body: BodyPart, within: float) -> dict[BodyPart, list[Touch]]:
    """From the last step. When pybullet swaps a pair to put this body first, it does not turn the friction round."""
    (number, link), client, touches = bodies.address(body), bodies.bullet.id, defaultdict(list)
    as_second = pybullet.getContactPoints(-1, number, -2, link, client)
    swapped = {(each[1], each[3], each[5]) for each in as_second}
    as_first = pybullet.getContactPoints(number, -1, link, -2, client)
    unswapped = [each for each in as_first if (each[2], each[4], each[6]) not in swapped]
    for sign, contacts in ((1, unswapped), (-1, as_second)):
        for each in contacts:
            if each[8] <= within or each[9] > 0:
                axes = zip(each[7], each[11], each[13], strict=True)
                force = vector([sign * (each[9] * a + each[10] * b + each[12] * c) / FORCE for a, b, c in axes])
                point, other = (each[6], (each[2], each[4])) if sign > 0 else (each[5], (each[1], each[3]))
                touches[bodies.at[other]].append(Touch(point, vector([sign * n for n in each[7]]), each[8], force))
    return dict(touches)


def _closest(bodies: Bodies, body: BodyPart, other: BodyPart, within: float) -> Sequence[Any]:
    """Within one multibody, pybullet cannot tell which end is which, so it is given this body's bare shape."""
    there = bodies.address(other)
    position, quaternion, _, _ = bodies.bullet.motion_of(bodies.address(body))
    points: Sequence[Any] = pybullet.getClosestPoints(
        -1,
        there.body,
        within,
        linkIndexB=there.link,
        collisionShapeA=bodies.shapes[body],
        collisionShapePositionA=position,
        collisionShapeOrientationA=quaternion,
        physicsClientId=bodies.bullet.id,
    )
    return points


def touches_of(bodies: Bodies, body: BodyPart, within: float, *, has_stepped: bool) -> dict[BodyPart, list[Touch]]:
    """The nearest points of each body that collides with this one and is `within` this distance, or pressed on it."""
    if not body.solid:
        return {}
    limit, client = within + RESTING_GAP, bodies.bullet.id
    touches = _solved(bodies, body, limit) if has_stepped else {}
    if within > 0 or not has_stepped:
        low, high = pybullet.getAABB(*bodies.address(body), client)
        box = [part - max(limit, 0) for part in low], [part + max(limit, 0) for part in high]
        for other in filter(None, map(bodies.at.get, pybullet.getOverlappingObjects(*box, client) or ())):
            if other not in touches and bodies.collide(body, other):
                points = _closest(bodies, body, other, max(limit, 0))
                touches[other] = [Touch(each[6], each[7], each[8], ZERO) for each in points if each[8] <= limit]
    return {other: sorted(found, key=lambda touch: touch.distance) for other, found in touches.items() if found}
