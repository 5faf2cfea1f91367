"""The rows of threads.

A thread's mesh is a row of lines. A step uses only some of its nodes. A segment is the straight run of lines between
two of those, and the dormant nodes along it follow.
"""

from __future__ import annotations

from typing import Annotated

import numpy as np

from ambf_sim.solvers.kernels.records import ProxyIndex
from ambf_sim.solvers.kernels.tables import Direction, Flag, Floats, Force, Ints, Length, Mass, Point, Row, Span, Table
from ambf_sim.solvers.soft.kernels.records.quantities import Angle, BodyIndex, ForceVector, Stiffness, TwoNodes
from ambf_sim.state.schema import Field

PAIRED_BLOCKS = 4  # blocks of thread in a pair
NO_BLOCK = -1

BlockIndex = Annotated[int, Field(rows_of="blocks")]
SegmentIndex = Annotated[int, Field(rows_of="room for segments")]
Displacement = Annotated[Floats, Field((3,), "m or rad")]
Rigidity = Annotated[float, Field(unit="N m^2")]


class ThreadRow(Row):
    stretching: Force  # EA
    bending: Rigidity  # EI
    twisting: Rigidity  # GJ
    density: Annotated[float, Field(unit="kg/m")]
    contact_stiffness: Stiffness
    peak_tension: Force  # in the last step; 0 if that did not converge
    body: BodyIndex
    is_adaptive: Flag  # or else no node is ever dormant
    lines: Span
    segments: Span
    blocks: Span


class LineRow(Row):
    """Between two neighbouring nodes of a thread's mesh."""

    length: Length
    tension: Force
    twist: Angle  # only its sum between two clamps counts
    ignores: ProxyIndex  # a rigid body that it passes through
    is_buried: Flag  # it is inside tissue
    nodes: TwoNodes


class SegmentRow(Row):
    rest: Length
    length: Length
    arc: Length  # of its thread, before it
    tension: Force
    bracing: Force  # what its contacts add to `tension` in resisting its turning
    load: Force  # of its contacts, in so far as they are between its ends
    thread: Annotated[int, Field(rows_of="threads")]
    block: BlockIndex  # of its first node. The next block is its second's
    follows: Flag  # it is joined to the segment before it
    is_close: Flag  # to a taut thread, or to a rigid body that is not flat there
    ignores: ProxyIndex
    lines: Span
    tangent: Direction


class BlockRow(Row):
    """Three unknowns: how far a node of a thread moves in a step, or how far a rigid body moves or turns.

    Proxy k has the blocks 2 k and 2 k + 1. Those of the threads follow.
    """

    mass: Mass  # of a node
    load: Force  # of a node's contacts
    node: Annotated[int, Field(rows_of="nodes")]
    place: int  # in the matrix; NO_BLOCK for one whose motion is given
    edge: int  # the first of its list of neighbours
    is_pinned: Flag
    position: Point  # of a node, where it has got to
    usual: Displacement  # at its velocity
    aim: Displacement  # if no force on it changed
    moved: Displacement  # so far
    stride: Displacement  # what the last solve adds to that
    sweep: Displacement  # the stride for which the pairs were sought


class PairRow(Row):
    """A contact or a tie of a thread. Its displacement is that of its weighted blocks from a point of a proxy.

    Its force on those blocks is `preload` less `stiffness` times that, in the directions that it holds. Along the
    others it has friction. A TOUCH holds along `normal`, a TRACK across it, and a TIE in all directions.
    """

    stiffness: Stiffness
    bulk: Stiffness  # of a contact between rough surfaces, which is its most. It is 0 for any other pair
    depth: Length  # of such a contact at no displacement, from where it first touches
    friction: float
    limit: Force  # of its friction
    gap: Length  # when it was found
    distance: Length  # then, between middle lines or from a piece's core
    radius: Length  # of its thread
    tension: Force  # of its thread there
    rubbing: Stiffness  # of its friction, where that was made linear
    yielding: Stiffness  # what sliding takes off that, along `slip_direction`
    kind: int  # TOUCH, TIE or TRACK
    key: int  # the same in each step while it lasts
    count: int  # of its blocks
    proxy: ProxyIndex
    piece: int  # of the proxy; -1 for none
    segments: Annotated[Ints, Field((2,), dtype=np.int64, rows_of="room for segments")]  # -1 for none
    source: int  # the contact with a mesh or the pin that it stands for; -1 for a clamp; or its side of a segment
    is_on: Flag
    blocks: Annotated[Ints, Field((PAIRED_BLOCKS,), dtype=np.int64, rows_of="blocks")]
    weights: Annotated[Floats, Field((PAIRED_BLOCKS,), "1 or 1/m")]
    normal: Direction
    lever: Annotated[Floats, Field((3,), "m or 1")]  # from the proxy's centre
    drift: Point  # the displacement that a mesh is expected to add
    preload: Annotated[Floats, Field((3,), "N or N m")]
    base: Annotated[Floats, Field((3,), "N or N m")]  # the force at no displacement, with friction made linear
    force: Annotated[Floats, Field((3,), "N or N m")]
    grip: ForceVector  # its friction when the step began
    slip: Point  # the displacement at which friction is made linear
    slip_direction: Direction


class PairMemory(Row):
    """A slot of a hash table, with what a pair that bears a load hands on to the next one with its key."""

    key: int
    stamp: int  # the slot is free unless this is the status's
    force: ForceVector
    grip: ForceVector
    slip: Point


class ThreadStatus(Row):
    blocks: int  # in use
    places: int  # in the matrix
    segments: int
    pairs: int
    mesh_pairs: int  # the first ones
    held_pairs: int  # those and the pins', which last for the whole step
    stamp: int  # counts the times that pairs have been remembered
    mask: int  # one less than the slots that their memory uses
    solves: int  # in the last step
    columns: int  # of their matrices


Threads = Annotated[Table[ThreadRow], Field(("threads",), dtype=ThreadRow.dtype)]
Lines = Annotated[Table[LineRow], Field(("lines",), dtype=LineRow.dtype)]
Segments = Annotated[Table[SegmentRow], Field(("room for segments",), dtype=SegmentRow.dtype)]
Blocks = Annotated[Table[BlockRow], Field(("blocks",), dtype=BlockRow.dtype)]
Pairs = Annotated[Table[PairRow], Field(("room for pairs",), dtype=PairRow.dtype)]
PairMemories = Annotated[Table[PairMemory], Field(("pair slots",), dtype=PairMemory.dtype)]
# For each place: its first column, where its column 0 would be among the entries, its block, and the last row that
# reaches back to it. The fifth numbers list the rows that a place is being eliminated from.
Envelope = Annotated[Ints, Field(("blocks", 5), dtype=np.int64)]
Entries = Annotated[Floats, Field(("columns", 4), "N/m or N or N m")]  # three columns for each entry
Values = Annotated[Floats, Field(("blocks", 4), "N or m or rad")]  # by place. A solve turns forces into strides
Edges = Annotated[Ints, Field(("edges", 2), dtype=np.int64)]  # a neighbour, and the next edge of the same list
