"""Actuators that act on soft bodies: a blade, and a needle."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from ambf_sim.description.layout import Entry
from ambf_sim.description.specs.attachments import BladeSpec, NeedleSpec
from ambf_sim.poses import Array, moved
from ambf_sim.scene.actuators.constraint import Switched
from ambf_sim.scene.bodies.soft_body import SoftBody
from ambf_sim.scene.objects import Site

if TYPE_CHECKING:
    from ambf_sim.solvers.coupler import DeformableEngine
    from ambf_sim.solvers.soft.suturing import Hole, Stitch

_INTERVAL = 5  # steps between two looks at the soft bodies
_CLOSING = 0.05  # rad/s or m/s


class Instrument(Switched):
    def __init__(self, entry: Entry, site: Site) -> None:
        super().__init__(entry, site)
        self._ticks = 0

    def _soft_bodies(self) -> list[SoftBody]:
        return [each for each in self._stage.touchable.values() if isinstance(each, SoftBody)]

    def _tick(self) -> None:
        self._ticks += 1
        if self._ticks % _INTERVAL == 0:
            self._act(self._soft_bodies()[0]._engine)

    def _act(self, engine: DeformableEngine) -> None:
        raise NotImplementedError

    def on_build(self) -> None:
        if self._soft_bodies():
            self._stage.agents[self.node_number] = self._tick


class Blade(Instrument):
    """A rectangle in its x-z plane. It cuts the cloth and tissue that it is in while it is actuated."""

    def __init__(self, entry: Entry, site: Site) -> None:
        super().__init__(entry, site)
        assert isinstance(entry.spec, BladeSpec)
        self._half, self._is_always_on = np.array(entry.spec.size) / 2, entry.spec.is_always_on
        self._jaw = site.joints[entry.ends[1]] if entry.spec.closing else None
        self._is_on = False
        self._sides: dict[str, Any] = {}

    @property
    def is_actuated(self) -> bool:
        jaw = self._stage.engine.drives.get(self._jaw) if self._jaw else None
        return self._is_on or self._is_always_on or (jaw is not None and jaw.state()[1] < -_CLOSING)

    def actuate(self) -> None:
        self._stage  # noqa: B018 - refuses one that has been removed
        self._is_on = True

    def _act(self, engine: DeformableEngine) -> None:
        from ambf_sim.solvers.soft.cutting import Stroke

        if not self.is_actuated:
            self._sides = {}
            return
        names = {each.part: each.name for each in self._soft_bodies()}
        known = {part: self._sides.get(name, ()) for part, name in names.items()}
        sides = {part: each for part, each in known.items() if len(each) == len(part.mesh.cells) > 0}
        engine.cut(Stroke(self.world_frame(), -self._half, self._half), sides)
        self._sides = {names[part]: each for part, each in sides.items()}

    def save_state(self) -> Any:
        return self._is_on, self._ticks, {name: each.tobytes() for name, each in self._sides.items()}

    def restore_state(self, saved: Any) -> None:
        self._is_on, self._ticks, sides = saved
        self._sides = {name: np.frombuffer(each, np.int8).copy() for name, each in sides.items()}

    def reset_state(self) -> None:
        self._is_on, self._ticks, self._sides = False, 0, {}

    def drop_command(self) -> None:
        self._is_on = False


class Needle(Instrument):
    """It makes its parent a needle: the tip punctures tissue, and the rest, with its thread, follows in the track."""

    def __init__(self, entry: Entry, site: Site) -> None:
        super().__init__(entry, site)
        assert isinstance(entry.spec, NeedleSpec)
        self._path = np.array(entry.spec.path)
        self._law = entry.spec.puncture_force, entry.spec.friction
        self._stitch: Stitch | None = None
        self._restored: list[tuple[Any, ...]] = []

    @property
    def is_actuated(self) -> bool:
        """Whether the needle or its thread is in tissue."""
        return bool(self._holes())

    @property
    def track(self) -> Array:
        """The points of tissue that the needle or its thread now runs through, in the world, the oldest first."""
        self._stage.engine  # noqa: B018 - the stitch must be the present engine's
        return self._stitch.track() if self._stitch else np.zeros((0, 3))

    def _holes(self) -> tuple[Hole, ...]:
        self._stage.engine  # noqa: B018
        return self._stitch.present() if self._stitch else ()

    def _act(self, engine: DeformableEngine) -> None:
        assert self._stitch
        engine.stitches.update(self._stitch)

    def save_state(self) -> Any:
        return self._ticks, tuple((self._stage.touchable[hole.tissue].name, *hole[1:]) for hole in self._holes())

    def restore_state(self, saved: Any) -> None:
        self._ticks, self._restored, self._stitch = saved[0], list(saved[1]), None

    def reset_state(self) -> None:
        self.restore_state((0, ()))

    def on_build(self) -> None:
        super().on_build()
        parts, before, self._stitch = {each.name: each.part for each in self._soft_bodies()}, self._stitch, None
        if parts:
            holes = before.present() if before else [(parts.get(name), *rest) for name, *rest in self._restored]
            path = moved(self.carrier_part.origin @ self.local_pose.matrix, self._path)
            self._stitch = self._soft_bodies()[0]._engine.stitches.add(self.carrier_part, path, *self._law, holes)
        self._restored = []
