"""The arrays that the fluid's kernels work on."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from ambf_sim.solvers.kernels.records import record

CHUNK = 64  # particles that a thread takes at a time
MOST_NEIGHBOURS = 96  # three times the usual
MOST_WALLS = 3
BLENDED = 3  # fluids in one row of `blends`


def _compact(place: str, floats: str, integers: str, vectors: str, *more: Any) -> np.dtype[Any]:
    """All but the place have 32 bits, since a pass over the particles is as slow as their records are long."""
    scalars = [(name, kind) for names, kind in ((floats, "f4"), (integers, "i4")) for name in names.split()]
    return np.dtype([(place, "f8", 3), *scalars, *((name, "f4", 3) for name in vectors.split()), *more], align=True)


# `attraction` is in Pa, and stands for both surface tension and cohesion.
KIND = record("density viscosity attraction cohesion friction mixing", "emitted removed lost is_present", gravity=3)
# A particle during one round. Its neighbours are from `first` to `last`, and `density` is over the rest density.
# `attraction` is the part of its `tension` that its exposure calls up.
DROP = _compact(
    "start",
    "lightness friction viscosity cohesion tension attraction reach density",
    "owner walls neighbours first last",
    "moved shift velocity acceleration",
)
# A plane that was `gap` from a particle's start, at `point`. A proxy carries it, or else `nodes` with `weights`.
# `distance` is the latest gap, `pull` a steady acceleration, and `push` all that it moved the particle in a sub-step.
WALL = _compact(
    "point", "gap distance share friction", "proxy is_moving is_firm", "normal weights pull push", ("nodes", "u4", 3)
)
# A soft body's node, or the linear or angular half of a proxy. It is at `place`, having `moved` in earlier rounds of
# this step, and `shift` is in this one. `force` is the fluid's, and `others` all the rest.
CARRIER = record(
    "load added",
    "",
    **dict.fromkeys(("place", "moved", "shift", "velocity", "impulse", "force", "others"), 3),
)
# `pose` has the axes and then the origin, in its proxy's frame. `credit` is in particles, or in discs of `disc`.
NOZZLE = record(
    "radius rate range cosine strength credit",
    "is_on is_suction proxy fluid disc count most",
    pose=(4, 3),
    placed=(4, 3),
    velocity=3,
)
STATUS = record(
    "size per_size least_density per_density least_sound sound "
    "span lap substep per_substep elapsed longest_lap speed pace stray bottom",
    "count phase buffer mask pressing is_last",
    origin=3,
    down=3,
    box=6,
)


class Solids(NamedTuple):
    """What fluid can meet. The proxies are its own; the rest is the soft-body solver's."""

    proxies: Any
    near: Any
    pieces: Any
    points: Any
    planes: Any
    boxes: Any
    bodies: Any
    features: Any
    x: Any
    v: Any
    mass: Any
    own_w: Any
    w: Any


class Flow(NamedTuple):
    """The first group is the state, in the order of birth. The second is sorted by cell, anew in each round.

    Tables of float32 measure lengths in particles, from `origin`. Their last row is far away, and pads the lists.
    """

    x: Any
    v: Any
    shares: Any  # of each fluid, in each particle
    owners: Any

    drops: Any
    walls: Any
    keys: Any
    columns: Any  # x, y and z half-way through the round
    aheads: Any  # where forces are taken, with the attraction
    motions: Any  # velocity and viscosity
    blends: Any  # shares, and readiness to mix
    places: Any  # two tables in turn, of position and pressure
    neighbours: Any
    pressing: Any  # the particle and place of each wall whose carrier can be pushed

    cells: Any
    order: Any
    starts: Any

    kinds: Any
    meets_rigid: Any
    meets_soft: Any
    nodes: Any
    halves: Any
    nozzles: Any

    chosen: Any
    scratch: Any  # this and the next have a table for each thread
    batches: Any
    counters: Any
    status: Any
