"""A saved moment, its file, and whether it fits a World."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from ambf_sim.description.layout import Entry
from ambf_sim.errors import CommandError, DescriptionError, Origin, listing, quote
from ambf_sim.model.long_chains import STATE_COLUMNS
from ambf_sim.poses import Vector
from ambf_sim.scene.loading.contents import Contents
from ambf_sim.scene.loading.traits import Traits, differences
from ambf_sim.scene.stage import Reaction
from ambf_sim.scene.variations import Variation
from ambf_sim.state.archives import Format

__all__ = ["Snapshot"]

Key = tuple[str, str]

# These records' fields, and the order of what each object's `_save` returns, are the file format.
_FORMAT = Format(
    "ambf snapshot",
    3,
    {
        "snapshot": "ambf_sim.scene.snapshots:Snapshot",
        "anchors": "ambf_sim.model.resistance:Anchors",
        "body command": "ambf_sim.scene.control.cartesian:BodyCommand",
        "coordinates": "ambf_sim.model.compiler.plan:Coordinates",
        "exertion": "ambf_sim.scene.control.force_control:Exertion",
        "fluid state": "ambf_sim.solvers.fluid.fluid_part:FluidState",
        "glide": "ambf_sim.scene.actuators.constraint:_Glide",
        "path": "ambf_sim.scene.control.joint_trajectories:Path",
        "pinch": "ambf_sim.solvers.bullet.aids.pinches:Pinch",
        "pose": "ambf_sim.poses:Pose",
        "reaction": "ambf_sim.scene.stage:Reaction",
        "soft mesh": "ambf_sim.model.soft_mesh:SoftMesh",
        "soft state": "ambf_sim.solvers.soft.soft_part:SoftState",
        "touch": "ambf_sim.solvers.bullet.contacts:Touch",
        "variation": "ambf_sim.scene.variations:Variation",
        "wheel command": "ambf_sim.model.wheels:WheelCommand",
        "wheel state": "ambf_sim.scene.bodies.vehicle:_WheelState",
    },
    earlier={2: {"snapshot": "ambf_sim.scene.snapshots:_from_version_2"}},
)
_MOST_DIFFERENCES = 4  # that a message names


@dataclass(frozen=True, eq=False, repr=False)
class Snapshot:
    """A moment of a World. It holds no reference to the World, and fits any whose models have the same physics.

    Only `time`, `save` and `load` are public.
    """

    steps: int
    timestep: float
    gravity: Vector
    objects: Mapping[Key, Any]
    structure: tuple[tuple[str, ...], ...]
    traits: Mapping[Key, Traits]
    coordinates: tuple[Any, ...]
    reactions: Mapping[str, Reaction]
    variations: Mapping[Key, Variation]
    noise_key: int
    efforts: Mapping[str, float] = field(default_factory=dict)
    episode: Mapping[str, Any] = field(default_factory=dict)
    mounts: Mapping[Key, str] = field(default_factory=dict)
    plugins: Mapping[tuple[str, str, int], Any] = field(default_factory=dict)

    @property
    def time(self) -> float:
        """Simulated seconds."""
        return self.steps * self.timestep

    def save(self, path: str | os.PathLike[str], *, force: bool = False) -> None:
        """Whole or not at all. It replaces an earlier snapshot, but a file of another kind only with `force`."""
        _FORMAT.save(path, self, force=force)

    @staticmethod
    def load(path: str | os.PathLike[str]) -> Snapshot:
        if not isinstance(snapshot := _FORMAT.load(path), Snapshot):
            raise DescriptionError(Origin(Path(path)).describe("it is damaged: it holds no snapshot."))
        return snapshot


def _from_version_2(objects: Mapping[Key, Any], marks: Mapping[Key, tuple[float, ...]], **same: Any) -> Snapshot:
    """Its targets had no velocities, and of its scene's physics it knew only the masses and places."""
    added = {"joint": (None,), "rigid body": ((),)}
    return Snapshot(
        objects={key: saved + added[key[0]] if key[0] in added else saved for key, saved in objects.items()},
        traits={key: {"mass": mark[0], "location position": mark[1:]} for key, mark in marks.items()},
        **same,
    )


def as_snapshot(given: Any) -> Snapshot:
    if isinstance(given, str | os.PathLike):
        return Snapshot.load(given)
    if not isinstance(given, Snapshot):
        raise CommandError(f"restore takes what snapshot returned, or its file, not a {type(given).__name__}.")
    return given


def key_of(entry: Entry) -> Key:
    return entry.spec.kind, entry.key


def mounts_of(entries: Iterable[Entry], parents: Mapping[Entry, Entry]) -> dict[Key, str]:
    """The parents of bodies, and of what has been given another."""
    specs: dict[Key, Any] = {key_of(entry): entry.spec for entry in entries if entry.is_remounted}
    remounted = {key: spec.parent.text if spec.parent else "" for key, spec in specs.items()}
    return remounted | {key_of(body): parent.key for body, parent in parents.items()}


def _is_like(value: Any, initial: Any) -> bool:
    """Compiled code trusts these sizes and indices."""
    if type(value) is not type(initial):
        return False
    if isinstance(initial, np.ndarray):
        return bool(value.shape == initial.shape and value.dtype == initial.dtype)
    if hasattr(initial, "is_sound"):
        return bool(value.is_sound())
    if not hasattr(initial, "mesh"):
        return all(map(_is_like, value, initial))
    mesh, uncut = value.mesh, initial.mesh
    nodes, links = np.zeros((len(mesh.rest), 3)), np.zeros((len(uncut.lines), STATE_COLUMNS))
    pairs: list[tuple[Any, Any]] = [(each, nodes) for each in (value.positions, value.velocities, mesh.rest, mesh.trim)]
    pairs += [(mesh.cells, uncut.cells), (mesh.lines, uncut.lines), (mesh.sources, np.arange(len(nodes)))]
    pairs += [pair for pair in ((value.lag, nodes), (value.links, links)) if pair[0] is not None]
    limits = [(mesh.cells, len(nodes)), (mesh.lines, len(nodes)), (mesh.sources, len(uncut.rest))]
    limits += [(mesh.severed, len(uncut.sides[0]))] if len(mesh.severed) else []
    return all(_is_like(*pair) for pair in pairs) and all(((each >= 0) & (each < end)).all() for each, end in limits)


def _unlike_physics(entries: Iterable[Entry], here: Mapping[Key, Traits], saved: Mapping[Key, Traits]) -> list[str]:
    """Each object's first difference comes before any object's second."""
    ranked = [
        (rank, f"{quote(entry.name)} has {phrase}")
        for entry in (() if here == saved else entries)
        for rank, phrase in enumerate(differences(here[key_of(entry)], saved.get(key_of(entry), {})))
    ]
    return [text for _, text in sorted(ranked, key=lambda each: each[0])]


def require_fit(snapshot: Snapshot, timestep: float, entries: Sequence[Entry], contents: Contents) -> None:
    members, mounts = contents.members, mounts_of(entries, contents.parents)
    if snapshot.timestep != timestep:
        raise CommandError(f"the snapshot was taken with a timestep of {snapshot.timestep} s, not {timestep} s.")
    here, problem = list(map(key_of, entries)), ""
    if here != list(snapshot.objects):
        differing = sorted(key for _, key in set(here) ^ set(snapshot.objects))
        problem = f"only one of them has {listing(differing)}" if differing else "they were loaded in another order"
    elif mounts != snapshot.mounts:
        differing = sorted({key for (_, key), _ in mounts.items() ^ snapshot.mounts.items()})
        problem = f"they give {listing(differing)} another parent or place"
    elif differing := _unlike_physics(entries, contents.traits, snapshot.traits):
        rest = len(differing[_MOST_DIFFERENCES:])
        problem = "; ".join(differing[:_MOST_DIFFERENCES]) + f"; and {rest} more" * bool(rest)
    elif tuple(member.structure for member in members) != snapshot.structure:
        problem = "they differ in their joints or elements"
    if problem:
        raise CommandError(f"the snapshot is of other models than this world holds: {problem}.")
    is_whole = isinstance(snapshot.steps, int) and len(snapshot.coordinates) == len(members)
    if not (is_whole and all(map(_is_like, snapshot.coordinates, (member.initial for member in members)))):
        raise CommandError("the snapshot is damaged: its numbers do not fit its models.")
