"""A soft body: tissue, cloth, thread, or one of AMBF's."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, cast

from ambf_sim.description.layout import Entry
from ambf_sim.errors import CommandError
from ambf_sim.model.mechanisms import BodyPart
from ambf_sim.poses import Array, Pose
from ambf_sim.scene.objects import SceneObject, Site
from ambf_sim.scene.render_scene import Form

if TYPE_CHECKING:
    from ambf_sim.solvers.coupler import DeformableEngine
    from ambf_sim.solvers.soft.holding import Hold
    from ambf_sim.solvers.soft.soft_part import SoftState

__all__ = ["SoftBody"]


class SoftBody(SceneObject):
    """Every array that it returns is a new one. A cut adds nodes at the end; the others keep their numbers."""

    def __init__(self, entry: Entry, site: Site) -> None:
        super().__init__(entry, site)
        self.part = site.softs[entry]
        self.local_pose = Pose()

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
        return self.part.masses(self._state().mesh)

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
        return max(round(float(self.part.masses(self.part.mesh).sum() - self.masses.sum()), 12), 0.0)

    @property
    def _engine(self) -> DeformableEngine:
        return cast("DeformableEngine", self._stage.engine)

    def _state(self) -> SoftState:
        return self._engine.state_of(self.part)

    def _form(self) -> Form:
        state = self._state()
        return Form(self.part.mesh, state.mesh, self.part.radius, state.positions)

    def require_own_solver(self, verb: str) -> None:
        if self.part.spec.uses_bullet:
            raise CommandError(f"{self.name} has 'solver: bullet', so it cannot be {verb}. Leave that key out.")

    def pins_near(self, point: Array, holder: BodyPart) -> tuple[tuple[Any, ...], ...]:
        """As plain data: each has nodes, their weights, and a point in the holder's inertial frame."""
        from ambf_sim.solvers.soft.holding import pins_near

        pins = pins_near(
            self._engine.solver, self.part, point, holder, self._engine.motion(holder).frame @ holder.frame
        )
        return tuple((pin.nodes, pin.weights, pin.point) for pin in pins)

    def _hold(self, pins: Iterable[tuple[Any, ...]], holder: BodyPart) -> Hold:
        from ambf_sim.solvers.soft.holding import Hold
        from ambf_sim.solvers.soft.soft_part import Pin

        return Hold(
            self._engine.solver, self.part, [Pin(nodes, weights, holder, point) for nodes, weights, point in pins]
        )
