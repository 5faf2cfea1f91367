"""What a thread's contacts keep when they are found anew, within a step and from one to the next."""

from __future__ import annotations

from ambf_sim.solvers.kernels.compiling import helper, stage
from ambf_sim.solvers.kernels.vectors import dot, get, put
from ambf_sim.solvers.soft.kernels.collision.warm_start import mixed
from ambf_sim.solvers.soft.kernels.records.arrays import SoftArrays
from ambf_sim.solvers.soft.kernels.records.threads import PairMemories, PairMemory, ThreadStatus
from ambf_sim.solvers.soft.kernels.threads.pairs import USUAL, displacement
from ambf_sim.solvers.soft.kernels.threads.roughness import NAP, depth_at, force_at, press_with

_EASING = 0.1  # radii in a solve, by which a contact comes out if it is deeper than its force explains


@helper
def _slot(table: PairMemories, status: ThreadStatus, key: int) -> PairMemory:
    """That of the key, or the free one where it belongs."""
    at = mixed(key ^ (key >> 29), 0) >> 16 & status.mask
    while table[at].stamp == status.stamp and table[at].key != key:
        at = (at + 1) & status.mask
    return table[at]


@stage
def remember_pairs(arrays: SoftArrays) -> None:
    status = arrays.thread_status[0]
    status.stamp, status.mask = status.stamp + 1, 15
    while status.mask < 2 * status.pairs:
        status.mask = 2 * status.mask + 1
    for pair in arrays.pairs[status.held_pairs : status.pairs]:
        if pair.is_on:
            memory = _slot(arrays.pair_memories, status, pair.key)
            memory.key, memory.stamp = pair.key, status.stamp
            put(memory.force, get(pair.force))
            put(memory.grip, get(pair.grip))
            put(memory.slip, get(pair.slip))


@stage
def recall_pairs(arrays: SoftArrays, is_new_step: bool) -> None:
    status = arrays.thread_status[0]
    for pair in arrays.pairs[status.held_pairs : status.pairs]:
        depth = NAP * pair.radius - pair.gap
        pair.is_on, force = depth > 0, 0.0
        memory = _slot(arrays.pair_memories, status, pair.key) if status.stamp else arrays.pair_memories[0]
        if status.stamp and memory.stamp == status.stamp:
            pair.is_on, force = 1, max(dot(get(memory.force), get(pair.normal)), 0.0)
            pair.limit = pair.friction * force
            put(pair.force, get(memory.force))
            put(pair.grip, get(memory.grip))
            put(pair.slip, get(memory.slip))
        if pair.is_on:
            pair.depth -= max(depth - _EASING * pair.radius - depth_at(pair, 2 * force + pair.tension), 0.0)
            if is_new_step or not force:
                put(pair.slip, displacement(arrays.blocks, pair, USUAL))
            force = force or min(force_at(pair, depth), pair.tension)
        press_with(pair, force)
