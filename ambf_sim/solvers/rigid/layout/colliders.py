"""Bodies' solids, and the pairs that collide against their masks, as the island kernel reads them."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from ambf_sim.model.collision_filters import Filters
from ambf_sim.model.mechanisms import BodyPart
from ambf_sim.solvers.convex_pieces import pieces_of
from ambf_sim.solvers.kernels.records import BOX, CYLINDER, PieceRow
from ambf_sim.solvers.rigid.kernels.records import Colliders

_ROUNDING = 0.01  # of a box's or a cylinder's least half extent: it tips over that much too soon
_COLUMNS = ("first_piece", "piece_count", "tree", "leaves")


def _exceptions(link_of: Mapping[BodyPart, int], count: int, filters: Filters) -> list[int]:
    keys, masks = set(), filters.bits_and_masks
    for collides, pairs in enumerate((filters.excluded, filters.included)):
        for first, second in (pair for pair in pairs if pair[0] in masks and pair[1] in masks):
            if collides != bool(masks[first][0] & masks[second][1] and masks[second][0] & masks[first][1]):
                keys.add(min(link_of[first], link_of[second]) * count + max(link_of[first], link_of[second]))
    return sorted(keys)


def lay_out_colliders(
    link_of: Mapping[BodyPart, int], count: int, filters: Filters
) -> tuple[Colliders, dict[str, Any]]:
    """`count` is of the links. Also returns their columns that point into the colliders."""
    rows = [row for body, row in link_of.items() if body.solid]
    solids = [pieces_of(body) for body in link_of if body.solid]
    sizes = np.array([(len(a), len(b), len(c), len(d)) for a, b, c, d in solids], np.int64).reshape(-1, 4)
    starts = np.cumsum(sizes, axis=0) - sizes
    pieces = PieceRow.joined(each.pieces for each in solids)
    pieces["points"] += np.repeat(starts[:, 1], sizes[:, 0])[:, None]
    pieces["planes"] += np.repeat(starts[:, 2], sizes[:, 0])[:, None]
    is_sharp = np.isin(pieces["kind"], (BOX, CYLINDER))
    whole = pieces["half"][is_sharp] + pieces["radius"][is_sharp, None]
    rounding = np.minimum(pieces["radius"][is_sharp], _ROUNDING * whole.min(axis=1, initial=np.inf))
    pieces["radius"][is_sharp], pieces["half"][is_sharp] = rounding, whole - rounding[:, None]
    points, planes, boxes = (
        np.concatenate([np.zeros((0, width)), *(each[number] for each in solids)])
        for number, width in ((1, 3), (2, 4), (3, 6))
    )
    columns = np.zeros((4, count), int)
    columns[:, rows] = starts[:, 0], sizes[:, 0], starts[:, 3], sizes[:, 3] // 2
    exceptions = np.array(_exceptions(link_of, count, filters), np.int64)
    return Colliders(pieces, points, planes, boxes, exceptions), dict(zip(_COLUMNS, columns, strict=True))
