"""The force law of a resistance sensor: rays that push, and that stick to what they hit."""

from __future__ import annotations

from typing import Annotated, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ambf_sim.description.specs.sensors import Resistance
from ambf_sim.model.readings import Hits, Motion
from ambf_sim.poses import Array, moved
from ambf_sim.state.schema import Field

_STIFFEST = 0.25  # of mass / step^2, for all rays together
_THICKEST = 0.5  # of mass / step


class Anchors(NamedTuple):
    """For every ray, with respect to one body: its first hit in each of the two frames, and its last two slips."""

    is_set: Annotated[NDArray[np.bool_], Field(("rays",), dtype=bool)]
    own: Annotated[Array, Field(("rays", 3), "m")]
    other: Annotated[Array, Field(("rays", 3), "m")]
    slip: Annotated[Array, Field(("rays", 3), "m")]
    older_slip: Annotated[Array, Field(("rays", 3), "m")]

    @classmethod
    def none(cls, count: int) -> Anchors:
        return cls(np.zeros(count, bool), *np.zeros((4, count, 3)))


def _dot(first: Array, second: Array) -> Array:
    products: Array = np.einsum("ij,ij->i", first, second)[:, None]
    return products


def _local(frame: Array, points: Array) -> Array:
    return (points - frame[:3, 3]) @ frame[:3, :3]


def resist(
    law: Resistance, hits: Hits, is_hit: Any, pair: tuple[Motion, Motion], anchors: Anchors, mass: float, step: float
) -> tuple[Array, Anchors]:
    """Each ray's force on the second body of the pair. `is_hit` picks the rays that meet it.

    The forces are explicit, so springs and dampers too strong for the pair's reduced `mass` are weakened. A weakened
    spring gets damping, and stretches farther before it slips, which it does at the same force.
    """
    (own, other), points, lines = pair, hits.points, hits.ends - hits.starts
    directions = lines / np.sqrt(_dot(lines, lines))
    pushes = (law.stiffness * (1 - hits.fractions) * is_hit)[:, None]
    weights = np.abs(pushes) if law.is_variable else is_hit[:, None] * 1.0
    total = float(weights.sum())
    softening = min(_STIFFEST * mass / step**2 / max(total * law.static_friction, 1e-300), 1.0)

    slip = moved(own.frame, anchors.own) - moved(other.frame, anchors.other)
    slip -= directions * _dot(slip, directions)
    was_stuck = anchors.is_set & is_hit
    is_stuck = was_stuck & (np.sqrt(_dot(slip, slip)[:, 0]) * softening <= law.slip_distance)
    slip *= is_stuck[:, None]
    slip_damping = min(law.friction_damping, _THICKEST * mass / step**2 / 4 / max(is_stuck.sum(), 1))
    sticking = weights * (law.static_friction * softening) * slip + slip_damping * (slip - anchors.older_slip)

    sliding = own.velocity_at(points) - other.velocity_at(points)
    sliding -= hits.normals * _dot(sliding, hits.normals)
    thickest = _THICKEST * mass / step / max(total, 1e-300)
    viscosity = np.minimum(law.dynamic_friction + thickest * (1 - softening) * is_stuck[:, None], thickest)

    is_new = (is_hit & ~was_stuck)[:, None]
    return pushes * directions + sticking * is_stuck[:, None] + weights * viscosity * sliding, Anchors(
        is_stuck | is_new[:, 0],
        np.where(is_new, _local(own.frame, points), anchors.own),
        np.where(is_new, _local(other.frame, points), anchors.other),
        slip,
        anchors.slip * is_stuck[:, None],
    )
