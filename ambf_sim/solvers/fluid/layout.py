"""Laying fluids out in the kernels' arrays."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ambf_sim.model.mechanisms import BodyPart
from ambf_sim.model.soft_part import SoftPart
from ambf_sim.poses import Array, Vector
from ambf_sim.solvers.fluid import pace
from ambf_sim.solvers.fluid.fluid_part import FluidPart, FluidState
from ambf_sim.solvers.fluid.kernels import records, work_sharing
from ambf_sim.solvers.fluid.kernels.entries import SQUEEZE
from ambf_sim.solvers.fluid.kernels.neighbours import LEAST_SLOTS, LIST_ROOM, SLOTS_EACH
from ambf_sim.solvers.fluid.kernels.records import Flow
from ambf_sim.solvers.fluid.kernels.simd import CHOSEN, WIDTH
from ambf_sim.solvers.kernels.records import Scene
from ambf_sim.solvers.soft.assembly import Member


def may_meet(fluid: FluidPart, other: BodyPart | Member) -> bool:
    if not isinstance(other, BodyPart | SoftPart):
        return False
    groups, theirs = fluid.spec.groups, other.spec.groups
    is_parted = groups and theirs and groups.isdisjoint(theirs)
    return not is_parted and (fluid.family is None or fluid.family is not other.family)


def _meetings(fluids: Sequence[FluidPart], others: Sequence[Any]) -> Any:
    return np.array([[may_meet(each, other) for each in fluids] for other in others], bool).reshape(
        len(others), len(fluids)
    )


def _shares(part: FluidPart, state: FluidState, keys: Sequence[str]) -> Array:
    """What came from a fluid that has been removed counts as its own."""
    shares = np.zeros((len(state.positions), len(keys)))
    for key, column in zip(state.sources, state.shares.T, strict=True):
        shares[:, keys.index(key if key in keys else part.key)] += column
    return shares


def _scratch(room: int, fluids: int) -> dict[str, Any]:
    tables = {name: np.zeros((room + 1, 4), np.float32) for name in ("aheads", "motions")}
    return tables | {
        **{name: np.zeros(room, np.int32) for name in ("keys", "cells", "order")},
        "drops": np.zeros(room, records.DROP),
        "walls": np.zeros((room, records.MOST_WALLS), records.WALL),
        "columns": np.zeros((3, room + WIDTH), np.float32),
        "blends": np.zeros((math.ceil(fluids / records.BLENDED), room + 1, 4), np.float32),
        "places": np.zeros((2, room + 1, 4), np.float32),
        "neighbours": np.zeros(room * LIST_ROOM, np.uint32),
        "pressing": np.zeros((room * records.MOST_WALLS, 2), np.int32),
        "starts": np.zeros(2 * SLOTS_EACH * room + LEAST_SLOTS + 4, np.int32),
    }


def with_room(flow: Flow, count: int) -> Flow:
    """For this many particles."""
    if count <= len(flow.x):
        return flow
    state = {name: getattr(flow, name) for name in ("x", "v", "shares", "owners")}
    grown = {name: np.resize(each, (count, *each.shape[1:])) for name, each in state.items()}
    return flow._replace(**grown, **_scratch(count, len(flow.kinds)))


def _first_sound(states: Mapping[FluidPart, FluidState], gravity: Vector) -> float:
    """What would hold up the deepest of them, if it stood on something."""
    heads = [np.ptp(each.positions @ (part.gravity or gravity)) for part, each in states.items() if len(each.positions)]
    return math.sqrt(2 / 3 * max(heads, default=0.0) / SQUEEZE)


def _status(states: Mapping[FluidPart, FluidState], gravity: Vector, x: Array, v: Array) -> Any:
    status, specs = np.zeros(1, records.STATUS), [part.spec for part in states]
    if states:
        size, gravities = specs[0].particle_size, np.array([part.gravity or gravity for part in states])
        status["size"], status["per_size"] = size, 1 / size
        status["least_density"] = min(spec.liquid.density for spec in specs)
        status["per_density"] = 1 / status["least_density"]
        sound = max(each.sound for each in states.values()) or _first_sound(states, gravity)
        status["least_sound"] = pace.least_sound(specs)
        status["sound"] = max(min(sound, pace.fastest(size)), pace.least_sound(specs))
        status["longest_lap"], status["count"] = pace.longest_lap(specs), len(x)
        downs = [each / np.linalg.norm(each) for each in gravities if each.any()]
        if downs and np.allclose(downs, downs[0]):
            status["down"] = downs[0]
    if len(x):
        status["box"], status["speed"] = (*x.min(axis=0), *x.max(axis=0)), np.linalg.norm(v, axis=1).max()
        status["pace"] = status["speed"]
    return status


def flow_of(
    states: Mapping[FluidPart, FluidState],
    rigid: Sequence[BodyPart],
    soft: Sequence[Member],
    scene: Scene,
    gravity: Vector,
) -> Flow:
    """`rigid` and `soft` are in the order of the scene's proxies and bodies."""
    fluids, keys, kinds = list(states), [part.key for part in states], np.zeros(len(states), records.KIND)
    for kind, (part, state) in zip(kinds, states.items(), strict=True):
        for name in ("density", "viscosity", "cohesion", "friction", "mixing"):
            kind[name] = getattr(part.spec.liquid, name)
        kind["attraction"], kind["gravity"] = pace.attraction_of(part.spec), part.gravity or gravity
        _, kind["emitted"], kind["removed"], kind["lost"] = state.counts
    x, v = (np.concatenate([np.zeros((0, 3)), *(each[half] for each in states.values())]) for half in (0, 1))
    shares = np.concatenate([np.zeros((0, len(keys))), *(_shares(*each, keys) for each in states.items())])
    kinds["is_present"] = shares.any(axis=0)
    flow = Flow(
        x=x,
        v=v,
        shares=shares,
        owners=np.repeat(np.arange(len(states)), [len(each.positions) for each in states.values()]),
        **_scratch(len(x), len(states)),
        kinds=kinds,
        meets_rigid=_meetings(fluids, [None, *rigid]),
        meets_soft=_meetings(fluids, soft),
        nodes=np.zeros(len(scene.x), records.CARRIER),
        halves=np.zeros((len(scene.proxies), 2), records.CARRIER),
        nozzles=np.zeros(0, records.NOZZLE),
        chosen=CHOSEN,
        scratch=np.zeros((2, 8, 5)),
        batches=np.zeros((2, 256, 2), np.int64),
        counters=np.zeros(work_sharing.COUNTERS, np.int64),
        status=_status(states, gravity, x, v),
    )
    return with_room(flow, 1)
