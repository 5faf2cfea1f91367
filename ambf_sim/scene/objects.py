"""The base of everything that a World holds."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from ambf_sim.description.layout import Entry
from ambf_sim.errors import NameLookupError, quote
from ambf_sim.geometry.solids import Solid
from ambf_sim.physics.parts import BodyPart, JointPart
from ambf_sim.poses import Array
from ambf_sim.scene.stage import Stage

if TYPE_CHECKING:
    from ambf_sim.deformable.fluid.parts import FluidPart
    from ambf_sim.deformable.parts import SoftPart
    from ambf_sim.scene.world import World

__all__ = ["SceneObject"]


@dataclass(frozen=True)
class Site:
    """What a factory in the registry is given, besides the entry to build."""

    stage: Stage
    bodies: Mapping[Entry, BodyPart]
    joints: Mapping[Entry, JointPart]
    softs: Mapping[Entry, SoftPart]
    ghosts: Mapping[Entry, Solid | None]
    rays: Mapping[Entry, Array]
    numbers: Iterator[int]
    photograph: Callable[[SceneObject, Mapping[str, Any]], Any]
    fluids: Mapping[Entry, FluidPart]
    world: World

    @cached_property
    def leaders(self) -> set[JointPart]:
        """The joints that others mimic."""
        return {joint.follows[0] for joint in self.joints.values() if joint.follows}


class SceneObject:
    """An object of a World. Building one changes nothing until the World takes it in."""

    def __init__(self, entry: Entry, site: Site) -> None:
        self._entry = entry
        self._number = next(site.numbers)
        self._site_stage: Stage | None = site.stage

    @property
    def name(self) -> str:
        """The public name, such as "/ambf/env/psm/baselink"."""
        return self._entry.name

    @property
    def identifier(self) -> str:
        """The key of its block in the file, such as "BODY base link"."""
        return self._entry.spec.identifier

    @property
    def passive(self) -> bool:
        """Whether it is hidden from clients."""
        return self._entry.spec.passive

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.name}>"

    @property
    def _stage(self) -> Stage:
        if self._site_stage is None:
            raise NameLookupError(f"{quote(self.name)} has been removed from its world.")
        return self._site_stage

    def _save(self) -> Any:
        """The object's own part of a snapshot, as immutable data."""

    def _restore(self, saved: Any) -> None:
        """Take back what `_save` gave. The engine must not be touched: `_resume` follows."""

    def _reset(self) -> None:
        """Return to the state at load. Commands stay."""

    def _resume(self) -> None:
        """Give a new engine the command that is held."""

    def _release(self) -> None:
        """Drop the command that is held."""
