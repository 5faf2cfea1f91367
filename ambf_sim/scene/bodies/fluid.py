"""A fluid: blood, saline, or any other liquid."""

from __future__ import annotations

import logging
import reprlib
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ambf_sim.description.layout import Entry
from ambf_sim.description.specs.fluids import MAX_PARTICLES
from ambf_sim.errors import CommandError
from ambf_sim.poses import ZERO, Array
from ambf_sim.scene import checks
from ambf_sim.scene.objects import MatterObject, Site
from ambf_sim.scene.render_scene import Drops
from ambf_sim.solvers.fluid.fluid_part import FluidPart, FluidState
from ambf_sim.state.journal import command

if TYPE_CHECKING:
    from ambf_sim.solvers.fluid.solver import FluidSolver  # which imports numba

__all__ = ["Fluid"]

_FAINTEST = 1e-6  # so that what is quite clear still has a colour
_FARTHEST = 1e4  # m, and m/s
_log = logging.getLogger(__name__)


class Counts(NamedTuple):
    """Of particles. Always, initial + emitted = present + removed + lost."""

    initial: int
    emitted: int
    present: int
    removed: int
    lost: int


def _rows(given: Any, what: str) -> Array:
    try:
        rows = np.array(given, float, order="C")
    except (TypeError, ValueError, OverflowError):
        rows = np.zeros(1)
    if (rows.size and (rows.ndim > 2 or rows.shape[-1:] != (3,))) or not (np.abs(rows) < _FARTHEST).all():
        raise CommandError(f"{what} must be rows of x, y and z, each under {_FARTHEST:g}, not {reprlib.repr(given)}.")
    return rows.reshape(-1, 3)


class Fluid(MatterObject):
    """Every array that it returns is a new one, with a row for each particle, the oldest first.

    A particle stays with the fluid that it started in, whatever mixes into it.
    """

    part: FluidPart
    state: FluidState
    solver: FluidSolver
    is_touchable = False

    def __init__(self, entry: Entry, site: Site) -> None:
        super().__init__(entry, site)
        self._has_told = False

    @property
    def particle_size(self) -> float:
        """In m. A particle stands for a cube of this edge."""
        return self.part.spec.particle_size

    @property
    def positions(self) -> Array:
        return self.state.positions

    @property
    def velocities(self) -> Array:
        return self.state.velocities

    @property
    def colors(self) -> Array:
        """Red, green, blue and opacity. Each fluid counts by its share and its opacity, so blood soon reddens water."""
        return self._colors(self.state)

    @property
    def counts(self) -> Counts:
        initial, emitted, removed, lost = self.solver.counts_of(self.part)
        return Counts(initial, emitted, self.solver.rows_of(self.part).size, removed, lost)

    @property
    def volume(self) -> float:
        """Of the particles that are present, in m^3."""
        return self.counts.present * self.particle_size**3

    def share_of(self, fluid: Fluid | str) -> Array:
        """How much of each particle is that fluid, from 0 to 1."""
        other = checks.refer(fluid, [each for each in self._roster.objects if isinstance(each, Fluid)], "a fluid")
        shares: Array = self.state.shares[:, self.solver.parts.index(other.part)].copy()
        return shares

    def place(self, positions: Any, velocities: Any = ZERO) -> None:
        """Replace its particles with unmixed ones, which should be a particle's size apart. Its counts start anew."""
        self._place(_rows(positions, f"the positions for {self.name}"), _rows(velocities, "the velocities"))

    @command("place")
    def _place(self, positions: Any, velocities: Any = ZERO) -> None:
        """Clients and files reach this too, so it checks all."""
        points, motion = _rows(positions, f"the positions for {self.name}"), _rows(velocities, "the velocities")
        if len(motion) not in (1, len(points)):
            raise CommandError(f"give one velocity, or one for each position: {len(points):,}, not {len(motion):,}.")
        state = self._stage.state()
        others = sum(
            each.reserved_particles(state)
            for each in self._roster.objects
            if hasattr(each, "reserved_particles") and each is not self
        )
        if len(points) + others > MAX_PARTICLES:
            problem = f"{len(points):,} particles, with the {others:,} of other fluids and of emitters,"
            raise CommandError(f"{problem} are past the limit of {MAX_PARTICLES:,}.")
        self.set_state(FluidState.of(self.part.key, points, np.broadcast_to(motion, points.shape).copy()))

    def _tell_of_loss(self) -> None:
        has_lost = bool(self.solver.counts_of(self.part)[3])
        if has_lost and not self._has_told:
            _log.warning("particles of %s have left the scene. Its counts have them as lost.", self.name)
        self._has_told |= has_lost

    def on_build(self) -> None:
        self._stage.schedule.followers.append(self._tell_of_loss)

    def reserved_particles(self, state: Any) -> int:
        return len(state[self.part].positions)

    def _colors(self, state: FluidState) -> Array:
        own = np.array([each.spec.color for each in self.solver.parts])
        opacities, strengths = state.shares @ own[:, 3], state.shares * (own[:, 3] + _FAINTEST)
        colors: Array = np.column_stack((strengths @ own[:, :3] / strengths.sum(axis=1, keepdims=True), opacities))
        return colors

    def shown_state(self) -> Drops:
        state, spec = self.state, self.part.spec
        colors = self._colors(state).astype(np.float32)
        return Drops(state.positions, colors, spec.particle_size, spec.color, spec.visible)
