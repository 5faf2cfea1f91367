"""The base of everything that a World holds."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from ambf_sim.description.layout import Entry
from ambf_sim.errors import NameLookupError, quote
from ambf_sim.geometry.solids import Solid
from ambf_sim.model.mechanisms import BodyPart, JointPart
from ambf_sim.poses import Array
from ambf_sim.scene.stage import Stage

if TYPE_CHECKING:
    from ambf_sim.scene.world import World
    from ambf_sim.solvers.fluid.fluid_part import FluidPart
    from ambf_sim.solvers.soft.soft_part import SoftPart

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
        self.scene_entry = entry
        self.node_number = next(site.numbers)
        self._site_stage: Stage | None = site.stage

    @property
    def name(self) -> str:
        """The public name, such as "/ambf/env/psm/baselink"."""
        return self.scene_entry.name

    @property
    def identifier(self) -> str:
        """The key of its block in the file, such as "BODY base link"."""
        return self.scene_entry.spec.identifier

    @property
    def passive(self) -> bool:
        """Whether it is hidden from clients."""
        return self.scene_entry.spec.passive

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.name}>"

    @property
    def is_in_world(self) -> bool:
        return self._site_stage is not None

    @property
    def _stage(self) -> Stage:
        if self._site_stage is None:
            raise NameLookupError(f"{quote(self.name)} has been removed from its world.")
        return self._site_stage

    def save_state(self) -> Any:
        """The object's own part of a snapshot, as immutable data."""

    def restore_state(self, saved: Any) -> None:
        """Take back what `_save` gave. The engine must not be touched: `_resume` follows."""

    def reset_state(self) -> None:
        """Return to the state at load. Commands stay."""

    def on_build(self) -> None:
        """Give a new engine the command that is held."""

    def drop_command(self) -> None:
        """Drop the command that is held."""
