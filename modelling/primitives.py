"""Bodies that are drawn as the shapes that they collide by, and so need no mesh files."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from ambf_sim.description.adf.writing import pose
from ambf_sim.poses import Numbers
from modelling.assembly import Body, Keys, Model, Shape, at, color, shapes

Painted = tuple[str, Shape]


def _corners(shape: Shape) -> Any:
    kind, size, frame = shape
    radius = size.get("radius", 0.0)
    halves = (
        np.divide(list(size.values()), 2) if kind == "box" else (radius, radius, size.get("height", 2 * radius) / 2)
    )
    reach = np.abs(frame[:3, :3]) @ halves
    return frame[:3, 3] - reach, frame[:3, 3] + reach


def plain_body(
    model: Model,
    name: str,
    mass: float,
    origin: Numbers,
    solid: Sequence[Painted],
    drawn: Sequence[Painted] = (),
    *,
    centre: Numbers | None = None,
    moments: Numbers | None = None,
    **extra: Any,
) -> Body:
    """It has a friction of 1, and no bounce or damping. `drawn` shapes collide with nothing."""
    keys: Keys = {}
    if mass:
        points = np.concatenate([_corners(shape) for _, shape in solid or drawn])
        squares = np.ptp(points, axis=0) ** 2
        moments = moments or [float(f"{each:.2g}") for each in mass * (squares.sum() - squares) / 12]
        middle = (points.min(axis=0) + points.max(axis=0)) / 2 if centre is None else centre
        keys["inertia"] = dict(zip(("ix", "iy", "iz"), moments, strict=True))
        keys["inertial offset"] = pose(at(np.subtract(middle, origin).round(5)))
        keys["damping"] = {"linear": 0, "angular": 0}
    keys["visual parts"] = [shapes([shape], origin)[0] | color(paint) for paint, shape in (*solid, *drawn)]
    if solid:
        keys |= {"compound collision shape": shapes([shape for _, shape in solid], origin), "collision margin": 0.0001}
        keys |= {"friction": {"static": 1, "rolling": 0}, "restitution": 0}
    body = model.body(name, 0, origin)
    body.keys |= {"mass": mass} | keys | {key.replace("_", " "): value for key, value in extra.items()}
    return body
