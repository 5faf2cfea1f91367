"""Between a plan's coordinates and its bodies' poses."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence

import numpy as np

from ambf_sim.description.specs.joints import Freedom
from ambf_sim.model.compiler.plan import Edge, Link
from ambf_sim.poses import IDENTITY, Array, cross, invert, rotation_about, rotation_from_vector, rpy_of, transform, wrap

# A number for a slide or turn, a rotation for a ball, and a transform for a root.
Values = dict[Link, float | Array]
Frames = dict[Link, Array]


def displacement(motion: str, axis: Sequence[float] | Array, value: float | Array) -> Array:
    if motion == "slide":
        return transform(None, np.multiply(axis, value))
    if motion == "turn":
        return transform(rotation_about(axis, float(value)))
    return transform(np.asarray(value)) if motion == "ball" else IDENTITY


def link_frames(links: Iterable[Link], values: Values) -> Frames:
    """Each link's frame in the world. Parents must come first."""
    frames: Frames = {}
    for link in links:
        if link.parent is None:
            frames[link] = np.asarray(values[link])
        else:
            frames[link] = (
                frames[link.parent] @ link.origin @ displacement(link.motion, link.axis, values.get(link, 0.0))
            )
    return frames


def screws(link: Link, frame: Array, point: Array) -> Array:
    """Columns of linear velocity at `point` over angular velocity, for a unit rate of each of the link's freedoms."""
    if link.motion == "slide":
        return np.concatenate((frame[:3, :3] @ link.axis, (0.0, 0.0, 0.0)))[:, None]
    axes = {"turn": [frame[:3, :3] @ link.axis], "ball": list(frame[:3, :3].T)}.get(link.motion, [])
    return np.array([(*cross(axis, point - frame[:3, 3]), *axis) for axis in axes]).reshape(-1, 6).T


def advanced(link: Link, value: float | Array, step: Array) -> float | Array:
    if link.motion == "ball":
        return value @ rotation_from_vector(step)
    return min(max(float(value) + float(step[0]), link.low), link.high)


def _nearest_turn(freedom: Freedom, angle: float) -> float:
    """Of the angles that look alike, the one within the limits, and then nearest to zero."""
    if freedom.spans_a_turn:
        centre = min(max(0.0, freedom.low + math.pi), freedom.high - math.pi)
    else:
        centre = (freedom.low + freedom.high) / 2
    return centre + wrap(angle - centre)


def project(edge: Edge, parent_pose: Array, child_pose: Array) -> list[float | Array]:
    """The values of a joint's freedoms that come nearest to these poses of its bodies."""
    relative = invert(parent_pose @ edge.in_parent) @ child_pose @ edge.in_child
    rotation = relative[:3, :3]
    turns = [freedom for freedom in edge.freedoms if freedom.motion == "turn"]
    angles = list(rpy_of(rotation))
    if len(free := [turn for turn in turns if not turn.is_locked]) == 1 and not any(
        t.low for t in turns if t.is_locked
    ):
        i, j = (free[0].index + 1) % 3, (free[0].index + 2) % 3
        angles[free[0].index] = math.atan2(rotation[j, i] - rotation[i, j], rotation[i, i] + rotation[j, j])
    values: list[float | Array] = []
    for freedom in edge.freedoms:
        if freedom.motion == "turn":
            values.append(_nearest_turn(freedom, angles[freedom.index]))
        else:
            values.append(rotation if freedom.motion == "ball" else float(relative[freedom.index, 3]))
    return values


def projected_values(links: Iterable[Link], edges: Sequence[Edge], poses: Sequence[Array]) -> Values:
    """Roots keep their poses, and each joint takes the position that its two bodies' poses imply."""
    values: Values = {}
    for link in links:
        if link.parent is None and link.body is not None:
            values[link] = poses[link.body]
        elif link.edge is not None and link.freedom is not None:
            edge = edges[link.edge]
            value = project(edge, poses[edge.parent], poses[edge.child])[link.freedom]
            values[link] = np.transpose(value) if link.motion == "ball" and link.is_reversed else value
        else:
            values[link] = 0.0
    return values


def separation(edge: Edge, parent_pose: Array, child_pose: Array) -> float:
    """The distance between a joint's two pivots, across the directions in which it slides."""
    gap = (invert(parent_pose @ edge.in_parent) @ child_pose @ edge.in_child)[:3, 3]
    for freedom in edge.freedoms:
        if freedom.motion == "slide":
            gap[freedom.index] -= freedom.low if freedom.is_locked else gap[freedom.index]
    return float(np.linalg.norm(gap))
