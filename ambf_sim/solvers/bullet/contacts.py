"""What touches what."""

from __future__ import annotations

from collections.abc import Container, Iterator

from ambf_sim.model.mechanisms import BodyPart
from ambf_sim.model.readings import Touch
from ambf_sim.poses import ZERO, Vector
from ambf_sim.solvers.bullet.bodies import Bodies
from ambf_sim.solvers.bullet.connection import FORCE, pybullet


def solved_contacts(bodies: Bodies) -> Iterator[tuple[BodyPart, BodyPart, Vector, Vector, float, Vector]]:
    """Of the last step: two bodies, the first's point, the second's normal, the gap, and the force on the first."""
    for _, a, b, link_a, link_b, point, _, n, gap, pressure, f, u, g, v in pybullet.getContactPoints(
        physicsClientId=bodies.bullet.id
    ):
        if (first := bodies.at.get((a, link_a))) and (second := bodies.at.get((b, link_b))):
            pressure, f, g = pressure / FORCE, f / FORCE, g / FORCE
            x, y, z = (pressure * n[axis] + f * u[axis] + g * v[axis] for axis in range(3))
            yield first, second, point, n, gap, (x, y, z)


def near_touches(
    bodies: Bodies, body: BodyPart, limit: float, known: Container[BodyPart]
) -> dict[BodyPart, list[Touch]]:
    """The nearest points of each other body that collides with this one and is within the limit."""
    client, margin, touches = bodies.bullet.id, max(limit, 0), {}
    low, high = pybullet.getAABB(*bodies.address(body), client)
    box = [part - margin for part in low], [part + margin for part in high]
    for other in filter(None, map(bodies.at.get, pybullet.getOverlappingObjects(*box, client) or ())):
        if other not in known and bodies.collide(body, other):
            points = bodies.nearest_points(body, other, margin)
            touches[other] = [Touch(each[6], each[7], each[8], ZERO) for each in points if each[8] <= limit]
    return touches
