"""A soft body: tissue, cloth, thread, or one of AMBF's."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, cast

from ambf_sim.description.layout import Entry
from ambf_sim.errors import CommandError
from ambf_sim.physics.parts import BodyPart
from ambf_sim.poses import Array, Pose
from ambf_sim.scene.looks import Form
from ambf_sim.scene.objects import SceneObject, Site

if TYPE_CHECKING:
    from ambf_sim.deformable.engine import DeformableEngine
    from ambf_sim.deformable.holding import Hold
    from ambf_sim.deformable.parts import SoftState

__all__ = ["SoftBody"]


class SoftBody(SceneObject):
    """Every array that it returns is a new one. A cut adds nodes at the end; the others keep their numbers."""

    def __init__(self, entry: Entry, site: Site) -> None:
        super().__init__(entry, site)
        self._part = site.softs[entry]
        self._pose = Pose()

    @property
    def positions(self) -> Array:
        """Of the nodes, in the world."""
        return self._state().positions

    @property
    def rest_positions(self) -> Array:
        """Of the nodes when nothing strains them, in the frame of the file's `location`."""
        return self._state().mesh.rest.copy()

    @property
    def velocities(self) -> Array:
        return self._state().velocities

    @property
    def masses(self) -> Array:
        """Of the nodes, in kg."""
        return self._part.masses(self._state().mesh)

    @property
    def triangles(self) -> Any:
        """The nodes of each triangle of its surface."""
        return self._state().mesh.faces.copy()

    @property
    def pieces(self) -> Any:
        """For each node, the piece that it is in, from 0."""
        return self._state().mesh.pieces.copy()

    @property
    def mass_lost(self) -> float:
        """By cutting, in kg."""
        return max(round(float(self._part.masses(self._part.mesh).sum() - self.masses.sum()), 12), 0.0)

    @property
    def _engine(self) -> DeformableEngine:
        return cast("DeformableEngine", self._stage.engine)

    def _state(self) -> SoftState:
        return self._engine.state_of(self._part)

    def _form(self) -> Form:
        state = self._state()
        return Form(self._part.mesh, state.mesh, self._part.radius, state.positions)

    def _require_own_solver(self, verb: str) -> None:
        if self._part.spec.uses_bullet:
            raise CommandError(f"{self.name} has 'solver: bullet', so it cannot be {verb}. Leave that key out.")

    def _pins_near(self, point: Array, holder: BodyPart) -> tuple[tuple[Any, ...], ...]:
        """As plain data: each has nodes, their weights, and a point in the holder's inertial frame."""
        from ambf_sim.deformable.holding import pins_near

        pins = pins_near(
            self._engine.solver, self._part, point, holder, self._engine.motion(holder).frame @ holder.frame
        )
        return tuple((pin.nodes, pin.weights, pin.point) for pin in pins)

    def _hold(self, pins: Iterable[tuple[Any, ...]], holder: BodyPart) -> Hold:
        from ambf_sim.deformable.holding import Hold
        from ambf_sim.deformable.parts import Pin

        return Hold(
            self._engine.solver, self._part, [Pin(nodes, weights, holder, point) for nodes, weights, point in pins]
        )
