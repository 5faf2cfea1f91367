"""Thinning out the points at which two links meet, however many pieces and triangles they come from.

Points with nearly one normal make a patch, which keeps its deepest point and its outermost in eight directions.
"""

from __future__ import annotations

import math

from ambf_sim.solvers.kernels.compiling import helper, stage
from ambf_sim.solvers.kernels.tables import Floats
from ambf_sim.solvers.kernels.vectors import Vec3, across, cross, dot, get, mad, put, sub

MOST_PATCHES = 32
SLOTS = 9  # and one more row, for the patch's normal, whether it touches, and its first point
POINT, NORMAL, GAP, SCORE = 0, 3, 6, 7  # a slot's columns
_ALIKE = 0.9995  # the cosine between normals of one patch
_NEARER = 2.0  # how much more a small gap counts than being far out: a thin wall's back must not stand for its front
_DIRECTIONS = tuple((math.cos(0.3 + number * math.pi / 4), math.sin(0.3 + number * math.pi / 4)) for number in range(8))


@helper
def _patch_for(patches: Floats, count: int, normal: Vec3, is_touching: bool) -> int:
    """Points that touch are kept apart from the rest, since they carry the load."""
    best, chosen = -math.inf, 0
    for index in range(count):
        heading = patches[index, SLOTS]
        likeness = dot(get(heading[NORMAL:]), normal) - 2.0 * (heading[GAP] != is_touching)
        if likeness > best:
            best, chosen = likeness, index
    return count if best < _ALIKE and count < MOST_PATCHES else chosen


@stage
def add_point(patches: Floats, count: int, core: Vec3, normal: Vec3, radius: float, gap: float, touching: float) -> int:
    """Returns how many patches there now are. `touching` is the gap up to which a point counts as that.

    The point is `radius` from `core`. How far out it is goes by that, since a round end has only one nearest point.
    """
    index = _patch_for(patches, count, normal, gap < touching)
    patch, heading = patches[index], patches[index, SLOTS]
    if index == count:
        put(heading, core)
        put(heading[NORMAL:], normal)
        heading[GAP] = gap < touching
    side, offset = across(get(heading[NORMAL:])), sub(core, get(heading))
    x, y = dot(offset, side), dot(offset, cross(get(heading[NORMAL:]), side))
    for slot in range(SLOTS):
        score = (x * _DIRECTIONS[slot][0] + y * _DIRECTIONS[slot][1] if slot < SLOTS - 1 else 0.0) - _NEARER * gap
        if index == count or score > patch[slot, SCORE]:
            put(patch[slot], mad(core, normal, -radius))
            put(patch[slot, NORMAL:], normal)
            patch[slot, GAP], patch[slot, SCORE] = gap, score
    return max(count, index + 1)


@stage
def is_needed(patch: Floats, slot: int, touching: float) -> bool:
    """Whether it adds to the slots before it."""
    deepest = math.inf
    for earlier in range(slot):
        offset = sub(get(patch[slot]), get(patch[earlier]))
        if dot(offset, offset) < (0.1 * touching) ** 2 and patch[earlier, GAP] < patch[slot, GAP] + 0.01 * touching:
            return False
        deepest = min(deepest, patch[earlier, GAP])
    return slot < SLOTS - 1 or patch[slot, GAP] < deepest - 0.01 * touching
