"""Actuators that act on soft bodies: a blade, and a needle."""

from __future__ import annotations

import itertools
from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ambf_sim.description.layout import Entry
from ambf_sim.description.specs.attachments import BladeSpec, NeedleSpec
from ambf_sim.model.mechanisms import BodyPart
from ambf_sim.model.soft_part import SoftPart
from ambf_sim.poses import Array, Vector, moved
from ambf_sim.scene.actuators.base import Switched
from ambf_sim.scene.actuators.scissors import Snip, jaws_of, resist, with_work
from ambf_sim.scene.bodies.soft_body import SoftBody
from ambf_sim.scene.objects import Site
from ambf_sim.solvers.soft.cutting.strokes import Memory, Stroke, count_of, drags
from ambf_sim.state.journal import command

if TYPE_CHECKING:
    from ambf_sim.solvers.soft.solver import SoftSolver
    from ambf_sim.solvers.soft.suturing import Hole, Stitch, Stitches

_INTERVAL = 5  # steps between two looks at the soft bodies
_CLOSING = 0.05  # rad/s or m/s


class Instrument(Switched):
    def __init__(self, entry: Entry, site: Site) -> None:
        super().__init__(entry, site)
        self._ticks = 0

    def _soft_bodies(self) -> list[SoftBody]:
        """Those that instruments can act on."""
        return [each for each in self._roster.of_kind("soft body").values() if not each.part.spec.uses_bullet]

    def _tick(self) -> None:
        raise NotImplementedError

    def on_build(self) -> None:
        if self._soft_bodies() and not self.is_stowed:
            self._stage.schedule.agents[self.node_number] = self._tick


class BladeState(NamedTuple):
    """`sides` and `fresh` have a byte for each cell or segment of each soft body. See `cutting.strokes.Memory`."""

    is_on: bool
    ticks: int
    sides: Mapping[str, bytes]
    fresh: Mapping[str, bytes] = {}
    snip: Snip = Snip()
    inside: tuple[str, ...] = ()  # the soft bodies that its jaws are in a cut of


class Blade(Instrument):
    """A rectangle in its x-z plane. It cuts the cloth, tissue and thread that it is in while it is actuated."""

    state_record = BladeState

    def __init__(self, entry: Entry, site: Site) -> None:
        super().__init__(entry, site)
        assert isinstance(entry.spec, BladeSpec)
        self.half_size, self._is_always_on = np.array(entry.spec.size) / 2, entry.spec.is_always_on
        self._half, self._friction = (entry.spec.size[0] / 2, entry.spec.size[1] / 2), entry.spec.friction
        self._jaw = site.contents.joints[entry.ends[1]] if entry.spec.closing else None
        self._jaws = jaws_of(self._jaw, site.contents.joints.values()) if self._jaw else []
        self._is_on, self._snip = False, Snip()
        self._inside: tuple[str, ...] = ()
        self._memories: dict[str, Memory] = {}

    @property
    def is_actuated(self) -> bool:
        jaw = self._stage.coupler.drives.get(self._jaw) if self._jaw else None
        is_closing = jaw is not None and jaw.state()[1] < -_CLOSING
        return not self.is_stowed and (self._is_on or self._is_always_on or is_closing)

    @command("actuate")
    def actuate(self) -> None:
        self.require_in_world()
        self._is_on = True

    def _tick(self) -> None:
        """A knife that drags tissue must say where in each step."""
        self._ticks += 1
        is_due, is_knife = self._ticks % _INTERVAL == 0, self._is_on or self._is_always_on
        if is_knife and self._may_drag:
            self._cut(self.carrier_part)
        elif is_due and not self.is_actuated:
            self._memories = {}
            if self._inside:
                self._set_inside(tuple(name for name in self._inside if not self._is_out_of(self._parts[name])))
        elif is_due and (work := self._cut(None)) and self._jaw and not is_knife:
            self._snip = with_work(self._snip, work, self._jaw, self._stage.coupler)
        if self._snip.work and self._jaw:
            self._snip = resist(self._snip, self._jaw, self._stage.coupler)

    def _cut(self, dragging: BodyPart | None) -> float:
        """Returns the work that it took."""
        for name, part in self._parts.items():
            if name not in self._memories:
                self._memories[name] = Memory.of(count_of(part))
        memories, cutting = (
            {part: self._memories[name] for name, part in self._parts.items()},
            self._solver.expect_cuts(),
        )
        work = cutting.cut(Stroke(self.world_frame(), self._half, dragging, self._friction), memories)
        if self._jaws and (reached := cutting.reached(memories)):
            self._set_inside(
                tuple(name for name, part in self._parts.items() if name in self._inside or part in reached)
            )
        return work

    def _is_out_of(self, part: SoftPart) -> bool:
        return all(self._solver.is_clear(part, jaw) for jaw in self._jaws)

    def _set_inside(self, names: tuple[str, ...]) -> None:
        self._inside = names
        for (name, part), jaw in itertools.product(self._parts.items(), self._jaws):
            self._solver.expect_cuts().let_pass(part, jaw, is_passing=name in names)

    def on_build(self) -> None:
        super().on_build()
        if self.is_stowed:
            self._memories, self._inside, self._snip = {}, (), Snip()
            return
        parts = self._parts = {each.name: each.part for each in self._soft_bodies()}
        self._may_drag = any(drags(self.carrier_part, part) for part in parts.values())
        known = ((name, each) for name, each in self._memories.items() if name in parts)
        self._memories = {name: each for name, each in known if set(map(len, each)) == {count_of(parts[name])}}
        for each in self._soft_bodies()[:1]:
            self._solver: SoftSolver = each.solver
            self._solver.expect_cuts()
            for body in (self.carrier_part, *self._jaws):
                self._solver.system.sharpen(body)
            self._set_inside(tuple(name for name in self._inside if name in parts))

    def save_state(self) -> BladeState:
        sides, fresh = ({name: each[column].tobytes() for name, each in self._memories.items()} for column in range(2))
        return BladeState(self._is_on, self._ticks, sides, fresh, self._snip, self._inside)

    def restore_state(self, saved: BladeState) -> None:
        self._is_on, self._ticks, self._snip, self._inside = saved.is_on, saved.ticks, saved.snip, saved.inside
        self._memories = {
            name: Memory(
                np.sign(np.frombuffer(each, np.int8)),
                np.frombuffer(saved.fresh.get(name, bytes(len(each))), np.uint8).copy(),
            )
            for name, each in saved.sides.items()
        }

    def reset_state(self) -> None:
        self.restore_state(BladeState(False, 0, {}))

    @command("release")
    def drop_command(self) -> None:
        self._is_on = False


class SavedHole(NamedTuple):
    tissue: str
    cell: int
    weights: tuple[float, ...]
    guide: int


class SavedFurrow(NamedTuple):
    tissue: str
    node: int
    normal: Vector


class NeedleState(NamedTuple):
    ticks: int
    holes: tuple[SavedHole, ...]
    furrows: tuple[SavedFurrow, ...] = ()


class Needle(Instrument):
    """It makes its parent a needle: the tip punctures tissue, and the rest, with its thread, follows in the track."""

    state_record = NeedleState

    def __init__(self, entry: Entry, site: Site) -> None:
        super().__init__(entry, site)
        assert isinstance(entry.spec, NeedleSpec)
        self.local_path = np.array(entry.spec.path)
        self._law = entry.spec.puncture_force, entry.spec.friction
        self._stitch: Stitch | None = None
        self._restored = NeedleState(0, ())

    @property
    def is_actuated(self) -> bool:
        """Whether the needle or its thread is in tissue."""
        return bool(self._holes())

    @property
    def track(self) -> Array:
        """The points of tissue that the needle or its thread now runs through, in the world, the oldest first."""
        self._stage.build()  # the stitch must be the present solver's
        return self._stitch.track() if self._stitch else np.zeros((0, 3))

    def track_in(self, tissue: SoftBody) -> Array:
        """The part of `track` that is in one tissue, in the frame of its `rest_positions`."""
        mesh = tissue.mesh
        holes = (hole for hole in self._holes() if hole.tissue is tissue.part)
        return np.reshape([np.dot(hole.weights, mesh.rest[mesh.cells[hole.cell]]) for hole in holes], (-1, 3))

    def _holes(self) -> tuple[Hole, ...]:
        self._stage.build()
        return self._stitch.present() if self._stitch else ()

    def _tick(self) -> None:
        self._ticks += 1
        if self._ticks % _INTERVAL == 0 and self._stitch:
            self._stitches.update(self._stitch)

    def save_state(self) -> NeedleState:
        holes = (SavedHole(self._roster.touchable[hole.tissue].name, *hole[1:]) for hole in self._holes())
        furrows = self._stitch.furrows if self._stitch else ()
        saved = (SavedFurrow(self._roster.touchable[each.tissue].name, *each[1:]) for each in furrows)
        return NeedleState(self._ticks, tuple(holes), tuple(saved))

    def restore_state(self, saved: NeedleState) -> None:
        self._ticks, self._restored, self._stitch = saved.ticks, saved, None

    def reset_state(self) -> None:
        self.restore_state(NeedleState(0, ()))

    def on_build(self) -> None:
        super().on_build()
        parts, before, self._stitch = {each.name: each.part for each in self._soft_bodies()}, self._stitch, None
        if parts:
            saved = ([(parts.get(name), *rest) for name, *rest in each] for each in self._restored[1:])
            holes, furrows = (before.present(), before.furrows) if before else saved
            path = moved(self.carrier_part.origin @ self.local_pose.matrix, self.local_path)
            self._stitches: Stitches = self._soft_bodies()[0].solver.stitches
            self._stitch = self._stitches.add(self.carrier_part, path, *self._law, holes, furrows)
        self._restored = NeedleState(0, ())
