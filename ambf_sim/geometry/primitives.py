"""Primitive shapes as extents and as points."""

from __future__ import annotations

import itertools

import numpy as np

from ambf_sim.description.specs.shapes import Primitive
from ambf_sim.poses import Array, moved, transform

_SEGMENTS = 32
_CORNERS = np.array(list(itertools.product((-1, 1), repeat=3)))


def frame_of(shape: Primitive) -> Array:
    """The frame in the body whose z is the shape's axis."""
    return shape.offset.matrix @ transform(np.roll(np.eye(3), shape.axis + 1, axis=0))


def half_extents(shape: Primitive) -> Array:
    """Along the axes of `frame_of`."""
    if shape.kind == "box":
        return np.divide(shape.size, 2)
    half_height = {"sphere": shape.radius, "capsule": max(shape.height / 2, shape.radius)}.get(
        shape.kind, shape.height / 2
    )
    return np.array((shape.radius, shape.radius, half_height))


def box_corners(shape: Primitive, scale: float = 1.0, padding: float = 0.0) -> Array:
    """The corners of the shape's bounding box, in the body frame."""
    return moved(frame_of(shape), _CORNERS * (half_extents(shape) * scale + padding))


def hull_points(shape: Primitive, inset: float = 0.0) -> Array:
    """Points in the body frame whose hull is the shape, made smaller by `inset` on every side."""
    half = np.maximum(half_extents(shape) - inset, 0.0)
    if shape.kind == "box":
        return moved(frame_of(shape), _CORNERS * half)
    radius, top = half[0], half[2]
    if shape.kind == "cone":
        rings = [(radius, -top), (0.0, top)]
    elif shape.kind == "cylinder":
        rings = [(radius, -top), (radius, top)]
    else:
        cap = [(radius * np.cos(tilt), top - radius + radius * np.sin(tilt)) for tilt in np.linspace(0, np.pi / 2, 6)]
        rings = cap + [(ring, -height) for ring, height in cap]
    angles = np.linspace(0, 2 * np.pi, _SEGMENTS, endpoint=False)
    points = [(ring * np.cos(angle), ring * np.sin(angle), height) for ring, height in rings for angle in angles]
    return moved(frame_of(shape), np.unique(np.round(points, 12), axis=0))
