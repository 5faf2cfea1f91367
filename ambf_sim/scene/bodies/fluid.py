"""A fluid: blood, saline, or any other liquid."""

from __future__ import annotations

import logging
import reprlib
from typing import TYPE_CHECKING, Any, NamedTuple, cast

import numpy as np

from ambf_sim.description.layout import Entry
from ambf_sim.description.specs.fluids import MAX_PARTICLES
from ambf_sim.errors import CommandError
from ambf_sim.poses import ZERO, Array, Pose
from ambf_sim.scene import checks
from ambf_sim.scene.objects import SceneObject, Site
from ambf_sim.scene.render_scene import Drops

if TYPE_CHECKING:
    from ambf_sim.solvers.coupler import DeformableEngine
    from ambf_sim.solvers.fluid.fluid_part import FluidState
    from ambf_sim.solvers.fluid.solver import FluidSolver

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


class Fluid(SceneObject):
    """Every array that it returns is a new one, with a row for each particle, the oldest first.

    A particle stays with the fluid that it started in, whatever mixes into it.
    """

    def __init__(self, entry: Entry, site: Site) -> None:
        super().__init__(entry, site)
        self.part = site.fluids[entry]
        self.local_pose, self._has_told = Pose(), False

    @property
    def particle_size(self) -> float:
        """In m. A particle stands for a cube of this edge."""
        return self.part.spec.particle_size

    @property
    def positions(self) -> Array:
        return self._state().positions

    @property
    def velocities(self) -> Array:
        return self._state().velocities

    @property
    def colors(self) -> Array:
        """Red, green, blue and opacity. Each fluid counts by its share and its opacity, so blood soon reddens water."""
        return self._colors(self._state())

    @property
    def counts(self) -> Counts:
        initial, emitted, removed, lost = self._solver.counts_of(self.part)
        return Counts(initial, emitted, self._solver.rows_of(self.part).size, removed, lost)

    @property
    def volume(self) -> float:
        """Of the particles that are present, in m^3."""
        return self.counts.present * self.particle_size**3

    def share_of(self, fluid: Fluid | str) -> Array:
        """How much of each particle is that fluid, from 0 to 1."""
        other = checks.refer(fluid, [each for each in self._stage.objects if isinstance(each, Fluid)], "a fluid")
        shares: Array = self._state().shares[:, self._solver.parts.index(other.part)].copy()
        return shares

    def place(self, positions: Any, velocities: Any = ZERO) -> None:
        """Replace its particles with unmixed ones, which should be a particle's size apart. Its counts start anew."""
        from ambf_sim.solvers.fluid.fluid_part import FluidState

        points, motion = _rows(positions, f"the positions for {self.name}"), _rows(velocities, "the velocities")
        if len(motion) not in (1, len(points)):
            raise CommandError(f"give one velocity, or one for each position: {len(points):,}, not {len(motion):,}.")
        stage, state = self._stage, self._stage.state()
        others = sum(
            each.reserved_particles(state)
            for each in stage.objects
            if hasattr(each, "reserved_particles") and each is not self
        )
        if len(points) + others > MAX_PARTICLES:
            problem = f"{len(points):,} particles, with the {others:,} of other fluids and of emitters,"
            raise CommandError(f"{problem} are past the limit of {MAX_PARTICLES:,}.")
        placed = FluidState.of(self.part.key, points, np.broadcast_to(motion, points.shape).copy())
        stage.set_state({**state, self.part: placed}, stage.loads())

    def _tell_of_loss(self) -> None:
        has_lost = bool(self._solver.counts_of(self.part)[3])
        if has_lost and not self._has_told:
            _log.warning("particles of %s have left the scene. Its counts have them as lost.", self.name)
        self._has_told |= has_lost

    def on_build(self) -> None:
        self._stage.followers.append(self._tell_of_loss)

    def reserved_particles(self, state: Any) -> int:
        return len(state[self.part].positions)

    @property
    def _solver(self) -> FluidSolver:
        solver = cast("DeformableEngine", self._stage.engine).fluids
        assert solver
        return solver

    def _state(self) -> FluidState:
        return self._solver.state_of(self.part)

    def _colors(self, state: FluidState) -> Array:
        own = np.array([each.spec.color for each in self._solver.parts])
        opacities, strengths = state.shares @ own[:, 3], state.shares * (own[:, 3] + _FAINTEST)
        colors: Array = np.column_stack((strengths @ own[:, :3] / strengths.sum(axis=1, keepdims=True), opacities))
        return colors

    def _form(self) -> Drops:
        state = self._state()
        return Drops(state.positions, self._colors(state).astype(np.float32))
