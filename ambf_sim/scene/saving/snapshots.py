"""A saved moment, and its file."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from ambf_sim.errors import CommandError, DescriptionError, Origin
from ambf_sim.poses import Vector
from ambf_sim.scene.loading.changes import Change
from ambf_sim.scene.saving.migrations import from_version_2
from ambf_sim.scene.stepping.joint_loads import Reaction
from ambf_sim.scene.variations import Variation
from ambf_sim.state.archives import Format
from ambf_sim.state.journal import Key
from ambf_sim.state.records import MisfitError, plain, typed
from ambf_sim.state.schema import is_record

__all__ = ["Snapshot"]

_FORMAT = Format("ambf snapshot", 3, earlier={2: from_version_2})


class Models(NamedTuple):
    """All that is needed to load a world's models again."""

    namespace: str
    takes_hulls: bool
    changes: tuple[Change, ...]


@dataclass(frozen=True, eq=False, repr=False)
class Snapshot:
    """A moment of a World. It holds no reference to the World, and fits any whose models have the same physics.

    Only `time`, `save` and `load` are public. `objects`, `members` and `rigid_solver` have the records of their owners.
    In a snapshot from a file those are still plain data, since only a world knows their types.
    """

    steps: int
    timestep: float
    gravity: Vector
    noise_key: int
    objects: Mapping[Key, Any]
    members: tuple[Any, ...]
    rigid_solver: Mapping[str, Any]
    structure: tuple[tuple[str, ...], ...] = ()
    traits: Mapping[Key, Mapping[str, Any]] = field(default_factory=dict)
    mounts: Mapping[Key, str] = field(default_factory=dict)
    reactions: Mapping[str, Reaction] = field(default_factory=dict)
    efforts: Mapping[str, float] = field(default_factory=dict)
    variations: Mapping[Key, Variation] = field(default_factory=dict)
    models: Models | None = None
    episode: Any = field(default_factory=dict)
    plugins: Any = field(default_factory=dict)

    @property
    def time(self) -> float:
        """Simulated seconds."""
        return self.steps * self.timestep

    def state_only(self) -> Snapshot:
        """What a recording needs to repeat a restore."""
        return replace(self, models=None, traits={}, plugins={}, episode={})

    def save(self, path: str | os.PathLike[str], *, force: bool = False) -> None:
        """Whole or not at all. It replaces an earlier snapshot, but a file of another kind only with `force`."""
        for state in (each for each in (*self.members, *self.objects.values()) if is_record(type(each))):
            try:
                typed(type(state), plain(state))
            except MisfitError as error:
                problem = f"a {type(state).__name__} is not as its annotations declare, so it could not be read back"
                raise CommandError(f"cannot write {path}: {problem} ({error}).") from None
        _FORMAT.save(path, plain(self), force=force)

    @staticmethod
    def load(path: str | os.PathLike[str]) -> Snapshot:
        try:
            return typed(Snapshot, _FORMAT.load(path))
        except MisfitError as error:
            raise DescriptionError(Origin(Path(path)).describe(f"it is damaged: {error}.")) from None


def as_snapshot(given: Any) -> Snapshot:
    if isinstance(given, str | os.PathLike):
        return Snapshot.load(given)
    if not isinstance(given, Snapshot):
        raise CommandError(f"restore takes what snapshot returned, or its file, not a {type(given).__name__}.")
    return given
