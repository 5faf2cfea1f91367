"""The rows that say how soft bodies stand to each other: what is near, what overlaps, and what is joined."""

from __future__ import annotations

from typing import Annotated

import numpy as np

from ambf_sim.solvers.kernels.tables import Direction, Flag, Floats, Force, Ints, Length, Point, Row, Span, Speed, Table
from ambf_sim.solvers.soft.kernels.records.quantities import BodyIndex, FourNodes, FourWeights
from ambf_sim.state.schema import Field

SLOTS = 48  # candidates that a lookout keeps. A node on the lip of a closed cut has up to about 40

_Node = Annotated[int, Field(rows_of="nodes")]


class IslandRow(Row):
    """A connected piece of a body. Each has its own speeds, so one that falls away hurries no other's search."""

    spread: Speed  # the most by which an ordinary node's velocity differs from the mean
    approach: Speed  # the fastest that it may close on another island that is near
    odometer: Length  # with a node's lead, it bounds how much that has closed on any face by the end of this step
    body: BodyIndex
    is_remote: Flag  # it can reach no rigid body before the next review
    is_supported: Flag  # see `fem.weight`
    is_sociable: Flag  # its body meets a soft body, which may be itself
    squeezed_in: int  # the last step in which two layers of it were between rigid bodies
    lookouts: Span
    velocity: Annotated[Floats, Field((3,), "m/s")]  # the mean
    low: Point
    high: Point
    squeezed: Annotated[Floats, Field((2, 3), "m")]  # the box of those layers


class LookoutRow(Row):
    """A node of a surface, which watches the faces near it. Its times are its island's odometer plus its lead."""

    lead: Length  # see `islands`
    wake: Length  # the earliest of `due` and its candidates'
    due: Length  # when it must list its candidates anew
    outward_due: Length
    node: _Node
    feature: Annotated[int, Field(rows_of="features")]  # one that it is a corner of
    count: int  # of its candidates
    overlaps: Span
    outward: Direction  # of the surface at the node


class CandidateRow(Row):
    """A face that a lookout may touch before it next lists them."""

    due: Length  # the odometer's reading before which it cannot
    face: Annotated[int, Field(dtype=np.int32, rows_of="features")]
    body: Annotated[int, Field(dtype=np.int32, rows_of="bodies")]


class OverlapRow(Row):
    """A node that started inside a solid host, or too near it. See `model.soft_part.Overlap`."""

    depth: Length
    release: Length
    due: Length  # its island's odometer, before which it cannot have come out
    node: _Node
    host: BodyIndex
    is_out: Flag
    has_seat: Flag
    seat: FourNodes
    weights: FourWeights
    heights: Annotated[Floats, Field((4,), "m")]


class BondRow(Row):
    """A spring of no length, from a node to a material point of its parent. See `model.soft_part.Join`."""

    height: Length
    compliance: Annotated[float, Field(unit="m/N")]
    limit: Force  # past which it tears
    longest: Length  # more of a stretch comes from a body having been put elsewhere, and is closed gradually
    node: _Node
    parent: BodyIndex
    is_torn: Flag
    has_link: Flag  # the node is a thread's, so it is solved with the chains
    nodes: FourNodes  # of the parent
    face: Annotated[Ints, Field((3,), dtype=np.uint32, rows_of="nodes")]  # at the node, and facing the parent
    weights: FourWeights
    offset: Point  # taken off its stretch in this step
    normal: Direction  # of the parent's triangle
    tilts: Annotated[Floats, Field((3, 3))]  # how far the point moves back as each corner moves along `normal`
    response: Annotated[Floats, Field((3, 3), "kg")]  # from a stretch to the push that it causes in a sub-step
    force: Annotated[Floats, Field((3,), "N")]  # on the node, as the mean over the step


Islands = Annotated[Table[IslandRow], Field(("islands",), dtype=IslandRow.dtype)]
Lookouts = Annotated[Table[LookoutRow], Field(("lookouts",), dtype=LookoutRow.dtype)]
Candidates = Annotated[Table[CandidateRow], Field(("candidates",), dtype=CandidateRow.dtype)]
Overlaps = Annotated[Table[OverlapRow], Field(("overlaps",), dtype=OverlapRow.dtype)]
Bonds = Annotated[Table[BondRow], Field(("bonds",), dtype=BondRow.dtype)]
