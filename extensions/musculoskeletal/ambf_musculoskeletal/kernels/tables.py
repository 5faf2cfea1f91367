"""The tables that the kernels read, and the arrays that they fill. An index of -1 means none."""

from __future__ import annotations

from typing import Annotated, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ambf_sim.extend import Field, Row, Table

FIXED, SLIDE, TURN = range(3)
CYLINDER, SPHERE, ELLIPSOID, TORUS = range(4)
THELEN, MILLARD, CONSTANT, SPRING, SLACK_SPRING = range(5)
SHAPES = {"cylinder": CYLINDER, "sphere": SPHERE, "ellipsoid": ELLIPSOID, "torus": TORUS}
LAWS = {"thelen": THELEN, "millard": MILLARD, "constant": CONSTANT, "spring": SPRING, "slack spring": SLACK_SPRING}
ARC_POINTS = 7

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Length = Annotated[float, Field(unit="m")]
Value = Annotated[float, Field(unit="rad or m")]  # of a coordinate
Transform = Annotated[Floats, Field((3, 4), "1, 1, 1, m")]
LinkIndex = Annotated[int, Field(rows_of="links")]
CurveIndex = Annotated[int, Field(rows_of="curves")]
CoordinateIndex = Annotated[int, Field(rows_of="coordinates")]


class CoordinateRow(Row):
    """It is free, or follows another, or is locked."""

    number: CoordinateIndex  # its row in the pose's `values`
    leader: CoordinateIndex
    curve: CurveIndex  # from the leader's value to its own
    root: Annotated[int, Field(rows_of="roots")]  # its place among the free ones
    value: Value  # if it is locked


class LinkRow(Row):
    parent: LinkIndex
    motion: int  # FIXED, SLIDE or TURN
    coordinate: CoordinateIndex
    curve: CurveIndex  # from the coordinate's value to its travel
    axis: Annotated[Floats, Field((3,))]
    before: Transform  # of the axis's frame, in the parent's
    after: Transform  # of its own frame, in the axis's


class PointRow(Row):
    """A point of a path. One that moves has a curve for each axis of its frame."""

    link: LinkIndex
    condition: CoordinateIndex  # it is on the path only while this is from `low` to `high`
    low: Value
    high: Value
    frame: Transform  # in the link's
    curves: Annotated[Ints, Field((3,), dtype=np.int64, rows_of="curves")]
    drivers: Annotated[Ints, Field((3,), dtype=np.int64, rows_of="coordinates")]
    ranges: Annotated[Floats, Field((3, 2), "rad or m")]  # of the drivers


class WrapRow(Row):
    """An obstacle that one path wraps around, between its points `first` and `last`."""

    link: LinkIndex
    shape: int  # one of SHAPES
    first: int
    last: int
    frame: Transform  # in the link's
    size: Annotated[Floats, Field((3,), "m")]
    side: Annotated[Floats, Field((3,))]  # on which the path must pass; zero for either


class PathRow(Row):
    """A muscle, or another force along a path. Millard's muscle has curves, and Thelen's the last seven numbers."""

    law: int  # one of LAWS
    first_point: int
    last_point: int  # the one after its last
    first_wrap: int
    last_wrap: int  # likewise
    active: CurveIndex  # force by the fibre's length
    velocity: CurveIndex  # force by the fibre's speed
    passive: CurveIndex  # force by the fibre's length
    tendon: CurveIndex  # force by the tendon's length
    is_rigid: int  # its tendon does not stretch
    is_instant: int  # its activation is its excitation
    strength: Annotated[float, Field(unit="N or N/m")]  # the most isometric force, or a spring's stiffness
    optimal_length: Length  # of the fibre
    slack_length: Length  # of the tendon, or of a spring
    width: Length  # across the tendon, which the fibre keeps as its pennation changes
    shortest: Length  # of the fibre
    top_speed: Annotated[float, Field(unit="m/s")]  # of the fibre
    least_activation: float
    first_activation: float
    rise_time: Annotated[float, Field(unit="s")]  # of the activation
    fall_time: Annotated[float, Field(unit="s")]
    damping: Annotated[float, Field(unit="1 or s/m")]  # of the fibre, or of a spring
    active_shape: float
    passive_shape: float
    muscle_strain: float  # at which the passive force is the strength
    tendon_strain: float  # at which the tendon's force is the strength
    velocity_shape: float
    eccentric_force: float  # the most while it is lengthened, over the strength
    straight_from: float  # the share of that past which the law is a straight line


class BushingRow(Row):
    first: LinkIndex
    second: LinkIndex
    first_frame: Transform  # in its link's
    second_frame: Transform
    rows: Annotated[Floats, Field((4, 3), "N/m, N s/m, N m/rad, N m s/rad")]  # stiffness and damping, for each axis


class LimitRow(Row):
    coordinate: CoordinateIndex
    upper_limit: Value
    lower_limit: Value
    upper_stiffness: Annotated[float, Field(unit="N m/rad or N/m")]
    lower_stiffness: Annotated[float, Field(unit="N m/rad or N/m")]
    damping: Annotated[float, Field(unit="N m s/rad or N s/m")]
    transition: Value  # past a limit, over which its force sets in


class NodeRow(Row):
    """Where the path that is being measured bends: at one of its points, or on meeting or leaving an obstacle."""

    link: LinkIndex
    point: Annotated[int, Field(rows_of="points")]
    wrap: Annotated[int, Field(rows_of="wraps")]
    order: int  # the place in the path of the last point so far
    arc: Length  # along the obstacle to the next node; negative if the way there is straight
    place: Annotated[Floats, Field((3,), "m")]


Links = Annotated[Table[LinkRow], Field(("links",), dtype=LinkRow.dtype)]
Nodes = Annotated[Table[NodeRow], Field(("nodes",), dtype=NodeRow.dtype)]
Arc = Annotated[Floats, Field((ARC_POINTS, 3), "m")]
# Each of these has a number for each free coordinate.
Values = Annotated[Floats, Field(("roots",), "rad or m")]
Speeds = Annotated[Floats, Field(("roots",), "rad/s or m/s")]
Efforts = Annotated[Floats, Field(("roots",), "N m or N")]
Gradient = Annotated[Floats, Field(("roots",), "m/rad or 1")]


class Curves(NamedTuple):
    """Polynomials in pieces."""

    spans: Annotated[Ints, Field(("curves", 2), dtype=np.int64, rows_of="pieces")]  # the first and the last
    pieces: Annotated[Floats, Field(("pieces", "terms"))]  # an origin, and then rising coefficients


class Tables(NamedTuple):
    """Leaders come before the coordinates that follow them."""

    curves: Curves
    coordinates: Annotated[Table[CoordinateRow], Field(("coordinates",), dtype=CoordinateRow.dtype)]
    links: Links
    points: Annotated[Table[PointRow], Field(("points",), dtype=PointRow.dtype)]
    wraps: Annotated[Table[WrapRow], Field(("wraps",), dtype=WrapRow.dtype)]
    paths: Annotated[Table[PathRow], Field(("paths",), dtype=PathRow.dtype)]
    bushings: Annotated[Table[BushingRow], Field(("bushings",), dtype=BushingRow.dtype)]
    limits: Annotated[Table[LimitRow], Field(("limits",), dtype=LimitRow.dtype)]
    gears: Annotated[Ints, Field(("joints",), dtype=np.int64, rows_of="links")]  # of each of the world's joints
    paces: Annotated[Floats, Field(("roots",))]  # of each master, for a unit of its coordinate


class Pose(NamedTuple):
    """What follows from the free coordinates, in the ground's frame.

    A rate is by the root's, and a root is an index among the free ones.
    """

    values: Annotated[Floats, Field(("coordinates", 3))]  # value, rate and root
    travels: Annotated[Floats, Field(("links", 3))]  # the same
    frames: Annotated[Floats, Field(("links", 3, 4), "1, 1, 1, m")]
    screws: Annotated[Floats, Field(("links", 2, 3), "1, m")]  # an axis, and a point on it
    lengths: Annotated[Floats, Field(("paths",), "m")]
    gradients: Annotated[Floats, Field(("paths", "roots"), "m/rad or 1")]  # of the lengths
    nodes: Nodes
    arcs: Annotated[Floats, Field(("arcs", ARC_POINTS, 3), "m")]  # one for each wrap, and one for trials
    trace: Annotated[Floats, Field(("traced", 4), "m, m, m, 1")]  # a point and its path's number, up to one of -1
