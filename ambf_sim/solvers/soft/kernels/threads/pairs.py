"""The forces of a thread's contacts and ties, made linear for a solve and brought up to date after it.

A contact is a spring that is on or off. Its friction is a spring too, up to Coulomb's limit, so a knot that holds does
not creep.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from ambf_sim.solvers.kernels.compiling import helper, stage
from ambf_sim.solvers.kernels.records import WORLD
from ambf_sim.solvers.kernels.vectors import (
    NIL,
    TINY,
    Vec3,
    add,
    add_to_row,
    cross,
    dot,
    get,
    mad,
    mul,
    norm,
    put,
    sub,
    unit,
)
from ambf_sim.solvers.soft.kernels.quads import quad_of
from ambf_sim.solvers.soft.kernels.records.arrays import SoftArrays
from ambf_sim.solvers.soft.kernels.records.contacts import TIE, TOUCH, TRACK
from ambf_sim.solvers.soft.kernels.records.threads import NO_BLOCK, BlockRow, Blocks, PairRow, Segments
from ambf_sim.solvers.soft.kernels.threads.cholesky import add_entry, entry_at
from ambf_sim.solvers.soft.kernels.threads.elasticity import add_symmetric
from ambf_sim.solvers.soft.kernels.threads.roughness import depth_at, force_at, press_with

_NUMBERS: Any = np.arange(3)  # numba would compile a function anew for each plain constant that it is passed
SO_FAR, AFTER, USUAL = _NUMBERS
_STICKING = 0.01  # radii that friction gives way by before it slides
_GRAZE = 0.02  # radii: a contact that a solve has gone less deep into is left to the next step
_GROWTH = 4.0  # times its last force: the most that a rough contact is made linear about, if its tension is less
_DEEP = 0.5  # radii: a contact with a mesh that is deeper stays on, or solves could take turns to push it farther
_SLIDING = 0.8  # of its stiffness along its slip, that sliding friction loses. With all, stopping would overshoot
_PARALLEL = 0.1  # the square of a sine: segments that cross at less roll no farther
_ROUGHLY = 0.3  # of a contact's limit of friction
_SLIGHT = 0.05  # of the tension at a contact


@helper
def new_pair(arrays: SoftArrays, kind: int, key: int, index: int, proxy: int) -> PairRow:
    """On the segment of this index. More room is asked for early: with none left, the last pair would be lost."""
    status, segment = arrays.thread_status[0], arrays.segments[index]
    arrays.status[0].overflow |= 2 * status.pairs > len(arrays.pairs)
    status.pairs = min(status.pairs + 1, len(arrays.pairs))
    pair, thread = arrays.pairs[status.pairs - 1], arrays.threads[segment.thread]
    pair.kind, pair.key, pair.proxy, pair.count, pair.is_on, pair.piece = kind, key, proxy, 0, kind != TOUCH, -1
    pair.stiffness, pair.radius, pair.tension = (
        thread.contact_stiffness,
        arrays.bodies[thread.body].radius,
        abs(segment.tension),
    )
    pair.source, pair.bulk = 0, 0.0
    pair.segments[0], pair.segments[1], pair.friction, pair.limit, pair.gap = index, -1, 0.0, 0.0, 0.0
    for axis in range(3):
        pair.lever[axis] = pair.drift[axis] = pair.force[axis] = pair.grip[axis] = pair.slip[axis] = 0.0
    put(pair.normal, (0.0, 0.0, 1.0))
    return pair


@helper
def add_block(pair: PairRow, block: int, weight: float) -> None:
    for index in range(pair.count):
        if pair.blocks[index] == block:
            pair.weights[index] += weight
            return
    pair.blocks[pair.count], pair.weights[pair.count] = block, weight
    pair.count += 1


@helper
def _weight(pair: PairRow) -> float:
    weight = 0.0
    for index in range(pair.count):
        weight += pair.weights[index]
    return weight


@helper
def _of(block: BlockRow, which: int) -> Vec3:
    return get(block.usual) if which == USUAL else mad(get(block.moved), get(block.stride), which)


@helper
def displacement(blocks: Blocks, pair: PairRow, which: int) -> Vec3:
    """In this step: SO_FAR, AFTER the last solve's stride, or as it would be at the USUAL velocities."""
    way = get(pair.drift)
    for index in range(pair.count):
        way = mad(way, _of(blocks[pair.blocks[index]], which), pair.weights[index])
    if pair.proxy != WORLD:
        way = mad(way, _of(blocks[2 * pair.proxy], which), -_weight(pair))
        way = add(way, cross(get(pair.lever), _of(blocks[2 * pair.proxy + 1], which)))
    return way


@helper
def rubbing_part(pair: PairRow, vector: Vec3) -> Vec3:
    along = mul(get(pair.normal), dot(vector, get(pair.normal)))
    return sub(vector, along) if pair.kind == TOUCH else along if pair.kind == TRACK else NIL


@helper
def _friction(pair: PairRow, slip: Vec3) -> tuple[Vec3, float]:
    """And how much of a change in its slip it resists, if it did not go on sliding the same way."""
    stiffness = min(pair.stiffness, pair.limit / (_STICKING * pair.radius))
    trial = rubbing_part(pair, mad(get(pair.grip), slip, -stiffness))
    scale = min(pair.limit / (norm(trial) + TINY), 1.0)
    return mul(trial, scale), stiffness * scale


@helper
def _linearise(pair: PairRow) -> None:
    friction, pair.rubbing = _friction(pair, get(pair.slip))
    direction, slip = unit(friction), rubbing_part(pair, get(pair.slip))
    is_sliding = pair.rubbing * 1.5 < min(pair.stiffness, pair.limit / (_STICKING * pair.radius))
    agreement = min(max(dot(get(pair.force), direction) / (pair.limit + TINY), 0.0), 1.0)
    pair.yielding = _SLIDING * pair.rubbing * agreement * is_sliding
    put(pair.slip_direction, direction)
    held = sub(get(pair.preload), rubbing_part(pair, get(pair.preload)))
    put(pair.base, mad(mad(add(held, friction), slip, pair.rubbing), direction, -pair.yielding * dot(direction, slip)))


@helper
def _resistance(pair: PairRow, way: Vec3) -> Vec3:
    """The force that this displacement takes off `base`."""
    force = mad(mul(way, pair.stiffness), rubbing_part(pair, way), pair.rubbing - pair.stiffness)
    return mad(force, get(pair.slip_direction), -pair.yielding * dot(get(pair.slip_direction), way))


@helper
def _add_turned(arrays: SoftArrays, angular: int, other: int, rows: tuple[Vec3, Vec3, Vec3], scale: float) -> None:
    """An entry that is not symmetric. `rows` are by the axes of `other`."""
    a, b, c = rows
    if angular < other:
        a, b, c = (a[0], b[0], c[0]), (a[1], b[1], c[1]), (a[2], b[2], c[2])
    at = entry_at(arrays.envelope, max(angular, other), min(angular, other))
    add_entry(arrays.entries, at, (quad_of(a), quad_of(b), quad_of(c)), scale)


@stage
def _add_proxy(arrays: SoftArrays, pair: PairRow, force: Vec3, a: Vec3, b: Vec3, c: Vec3) -> None:
    """`a`, `b` and `c` are the columns of its stiffness."""
    linear, angular = arrays.blocks[2 * pair.proxy].place, arrays.blocks[2 * pair.proxy + 1].place
    lever, weight, columns = get(pair.lever), _weight(pair), (quad_of(a), quad_of(b), quad_of(c))
    a, b, c = turned = cross(a, lever), cross(b, lever), cross(c, lever)
    for index in range(pair.count):
        place = arrays.blocks[pair.blocks[index]].place
        add_symmetric(arrays, linear, place, columns, -weight * pair.weights[index])
        _add_turned(arrays, angular, place, turned, pair.weights[index])
    add_symmetric(arrays, linear, linear, columns, weight * weight)
    _add_turned(arrays, angular, linear, turned, -weight)
    twice = cross((a[0], b[0], c[0]), lever), cross((a[1], b[1], c[1]), lever), cross((a[2], b[2], c[2]), lever)
    _add_turned(arrays, angular, angular, twice, 1.0)
    add_to_row(arrays.values, linear, force, -weight)
    add_to_row(arrays.values, angular, cross(force, lever), 1.0)


@helper
def _brace(segments: Segments, pair: PairRow) -> None:
    """A contact rolls along a segment that tilts, and so tilts it back. Without that, Newton's method would swing."""
    own, pressure = segments[pair.segments[0]], max(dot(get(pair.force), get(pair.normal)), 0.0)
    if pair.segments[1] >= 0:
        theirs = segments[pair.segments[1]]
        rolling = 2 * pair.radius * pressure / max(1 - dot(get(own.tangent), get(theirs.tangent)) ** 2, _PARALLEL)
        own.bracing += rolling / own.rest
        theirs.bracing += rolling / theirs.rest
    elif pair.piece >= 0 and pair.count == 2 and pressure:
        own.bracing += pair.radius * pressure / own.rest + abs(own.tension) / 2


@stage
def add_pairs(arrays: SoftArrays) -> None:
    """The strides of the unknowns must be zero. Those of static bodies are given."""
    blocks = arrays.blocks
    for pair in arrays.pairs[: arrays.thread_status[0].pairs]:
        if not pair.is_on:
            continue
        _linearise(pair)
        _brace(arrays.segments, pair)
        force = sub(get(pair.base), _resistance(pair, displacement(blocks, pair, AFTER)))
        a, b, c = (
            _resistance(pair, (1.0, 0.0, 0.0)),
            _resistance(pair, (0.0, 1.0, 0.0)),
            _resistance(pair, (0.0, 0.0, 1.0)),
        )
        columns = quad_of(a), quad_of(b), quad_of(c)
        for i in range(pair.count):
            place = blocks[pair.blocks[i]].place
            add_to_row(arrays.values, place, force, pair.weights[i])
            for j in range(i + 1):
                add_symmetric(arrays, place, blocks[pair.blocks[j]].place, columns, pair.weights[i] * pair.weights[j])
        if blocks[2 * pair.proxy].place != NO_BLOCK:
            _add_proxy(arrays, pair, force, a, b, c)


@helper
def _pressure(pair: PairRow, way: Vec3) -> float:
    return dot(mad(get(pair.preload), way, -pair.stiffness), get(pair.normal))


@helper
def _deepen(pair: PairRow, way: Vec3, force: float, slight: float) -> bool:
    """A rough contact, to where a solve has taken it with this force. Says whether that is much too deep."""
    depth = pair.depth - dot(way, get(pair.normal))
    press_with(pair, min(force_at(pair, depth), max(_GROWTH * force, pair.tension)))
    return bool(depth - depth_at(pair, force + slight) > _GRAZE * pair.radius)


@helper
def _review_friction(pair: PairRow, way: Vec3, slight: float) -> bool:
    """Says whether the solve had it much wrong."""
    used, before = rubbing_part(pair, get(pair.force)), get(pair.slip_direction)
    true = _friction(pair, way)[0]
    has_stopped = pair.yielding > 0 and dot(true, before) < 0
    put(pair.slip, NIL if has_stopped else way)
    return norm(sub(true, used)) > _ROUGHLY * pair.limit + slight


@stage
def review_pairs(arrays: SoftArrays, step: float, may_let_go: bool) -> tuple[int, int]:
    """Those that were on in the last solve. Returns how many contacts, and how many frictions, were far off."""
    blocks, contacts, frictions = arrays.blocks, 0, 0
    for pair in arrays.pairs[: arrays.thread_status[0].pairs]:
        if not pair.is_on:
            continue
        way = displacement(blocks, pair, AFTER)
        put(pair.force, sub(get(pair.base), _resistance(pair, way)))
        slight = _SLIGHT * pair.tension + blocks[pair.blocks[0]].mass * _GRAZE * pair.radius / step**2
        if pair.kind == TOUCH:
            pressure = _pressure(pair, way)
            pair.limit = pair.friction * max(pressure, 0.0)
            if pair.bulk:
                is_touching = pair.depth > dot(way, get(pair.normal))
                if pressure < 0 and (may_let_go or not is_touching):
                    pair.is_on, contacts = is_touching, contacts + (pressure < -slight)
                    press_with(pair, 0.0)
                    continue
                contacts += _deepen(pair, way, max(pressure, 0.0), slight)
            elif pressure < 0 and pair.gap > (-_DEEP if may_let_go else _GRAZE) * pair.radius:
                pair.is_on, contacts = 0, contacts + (pressure < -slight)
                continue
        frictions += pair.kind != TIE and _review_friction(pair, way, slight)
    return contacts, frictions


@stage
def switch_on_pairs(arrays: SoftArrays, is_whole: bool) -> int:
    """Those that the strides go into. Returns how many they go far into.

    Strides that are not `is_whole` may end in a contact that they are leaving.
    """
    count = 0
    for pair in arrays.pairs[: arrays.thread_status[0].pairs]:
        if not pair.is_on:
            way = displacement(arrays.blocks, pair, AFTER)
            pressure = _pressure(pair, way)
            if pressure > (0.0 if is_whole else max(_pressure(pair, displacement(arrays.blocks, pair, SO_FAR)), 0.0)):
                pair.is_on, pair.limit = 1, 0.0
                if pair.bulk:
                    count += _deepen(pair, way, 0.0, _SLIGHT * pair.tension)
                else:
                    count += pressure > _GRAZE * pair.radius * pair.stiffness
                put(pair.slip, way)
                put(pair.force, NIL)
    return count


@stage
def farthest_slide(arrays: SoftArrays) -> float:
    """Of any contact with a thread or a rigid body that is on, along the strides. It is in radii."""
    status, farthest = arrays.thread_status[0], 0.0
    for pair in arrays.pairs[status.held_pairs : status.pairs]:
        if pair.is_on:
            way = sub(displacement(arrays.blocks, pair, AFTER), displacement(arrays.blocks, pair, SO_FAR))
            farthest = max(farthest, norm(way) / pair.radius)
    return farthest


@stage
def settle_pairs(arrays: SoftArrays) -> None:
    """After the last solve: no contact pulls, or rubs past its limit. That friction is the next step's `grip`."""
    for pair in arrays.pairs[: arrays.thread_status[0].pairs]:
        friction = rubbing_part(pair, get(pair.force))
        held = sub(get(pair.force), friction)
        if pair.kind == TOUCH and dot(held, get(pair.normal)) <= 0:
            held = NIL
        put(pair.grip, mul(friction, pair.is_on * min(pair.limit / (norm(friction) + TINY), 1.0)))
        put(pair.force, mad(get(pair.grip), held, pair.is_on))
