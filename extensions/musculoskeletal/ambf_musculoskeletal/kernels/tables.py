"""The records that the kernels read, and the arrays that they fill. Frames are 3 x 4, in the ground's frame."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

FIXED, SLIDE, TURN = range(3)
CYLINDER, SPHERE, ELLIPSOID, TORUS = range(4)
THELEN, MILLARD, CONSTANT, SPRING, SLACK_SPRING = range(5)
SHAPES = {"cylinder": CYLINDER, "sphere": SPHERE, "ellipsoid": ELLIPSOID, "torus": TORUS}
LAWS = {"thelen": THELEN, "millard": MILLARD, "constant": CONSTANT, "spring": SPRING, "slack spring": SLACK_SPRING}
ARC_POINTS = 7


def _record(whole: str, real: str, **arrays: tuple[Any, ...]) -> np.dtype[Any]:
    fields: list[Any] = [(name, np.int64) for name in whole.split()] + [(name, float) for name in real.split()]
    return np.dtype(fields + [(name, *kind) for name, kind in arrays.items()])


_FRAME, _VECTOR, _THREE = (float, (3, 4)), (float, (3,)), (np.int64, (3,))

# An index of -1 means none. A curve is the row of `spans` that gives its first and last piece.
COORDINATE = _record("number leader curve root", "value")
LINK = _record("parent motion coordinate curve", "", axis=_VECTOR, before=_FRAME, after=_FRAME)
POINT = _record("link condition", "low high", frame=_FRAME, curves=_THREE, drivers=_THREE, ranges=(float, (3, 2)))
WRAP = _record("link shape first last", "", frame=_FRAME, size=_VECTOR, side=_VECTOR)
PATH = _record(
    "law first_point last_point first_wrap last_wrap active velocity passive tendon is_rigid is_instant",
    "strength optimal_length slack_length width shortest top_speed least_activation first_activation "
    "rise_time fall_time damping active_shape passive_shape muscle_strain tendon_strain "
    "velocity_shape eccentric_force straight_from",
)
BUSHING = _record("first second", "", first_frame=_FRAME, second_frame=_FRAME, rows=(float, (4, 3)))
LIMIT = _record("coordinate", "upper_limit lower_limit upper_stiffness lower_stiffness damping transition")
NODE = _record("link point wrap order", "arc", place=_VECTOR)


class Curves(NamedTuple):
    """A row of `pieces` is an origin and then rising coefficients."""

    spans: Any
    pieces: Any


class Tables(NamedTuple):
    """Leaders come before the coordinates that follow them. `gears` has the link of each of the engine's joints."""

    curves: Curves
    coordinates: Any
    links: Any
    points: Any
    wraps: Any
    paths: Any
    bushings: Any
    limits: Any
    gears: Any
    paces: Any  # of each master, for a unit of its coordinate


class Pose(NamedTuple):
    """What follows from the free coordinates. A rate is by the root's, and a root is an index among the free ones."""

    values: Any  # of each coordinate: its value, rate and root
    travels: Any  # of each link: the same
    frames: Any
    screws: Any  # of each link: its axis, and a point on that
    lengths: Any
    gradients: Any  # of each path's length
    nodes: Any
    arcs: Any
    trace: Any  # rows of x, y, z and the path's number, up to one of -1
