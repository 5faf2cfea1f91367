"""The inside of a World: what the runtime, devices, recordings and learning work with."""

from __future__ import annotations

import itertools
import logging
import os
import tempfile
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from ambf_sim.description.layout import Entry
from ambf_sim.description.sources.unpacking import without_unpacked_folders
from ambf_sim.errors import CommandError, NameLookupError, quote
from ambf_sim.kinds import KINDS
from ambf_sim.poses import Array, Pose, Vector
from ambf_sim.scene import checks, relocation
from ambf_sim.scene.bodies import joint_set
from ambf_sim.scene.bodies.joint import Joint
from ambf_sim.scene.bodies.mounted import Mounted, Posed
from ambf_sim.scene.bodies.rigid_body import list_joints
from ambf_sim.scene.bodies.static_children import static_children_of
from ambf_sim.scene.clouds import with_cloud
from ambf_sim.scene.drawing import Drawing
from ambf_sim.scene.loading import changes
from ambf_sim.scene.loading.changes import Change, LoadSettings
from ambf_sim.scene.loading.contents import Contents, key_of
from ambf_sim.scene.objects import MatterObject, Physical, Roster, SceneObject, Site
from ambf_sim.scene.plugins.running import Plugins
from ambf_sim.scene.saving import capturing
from ambf_sim.scene.saving.fit import meshed_otherwise, require_fit, with_whole_volumes
from ambf_sim.scene.saving.snapshots import Snapshot
from ambf_sim.scene.stepping.stage import Stage
from ambf_sim.scene.tree import Tree
from ambf_sim.scene.variables import variables_of
from ambf_sim.scene.variations import Variations
from ambf_sim.solvers.coupler import States
from ambf_sim.state import codec
from ambf_sim.state.journal import NOTE, WORLD, Commanded, Event, Key, command, perform

_log = logging.getLogger(__name__)


def _created(entry: Entry, site: Site) -> SceneObject:
    kind = KINDS[entry.spec.kind]
    kind.resolve("shown")  # now, while a failure still changes nothing
    create = kind.resolve("create")
    is_other_class = isinstance(create, type) and not issubclass(create, SceneObject)
    if is_other_class or not isinstance(created := create(entry, site), SceneObject):
        raise kind.error("create", "must make a MatterObject")
    return created


class Scene(Commanded):
    """Arguments have been checked. Nothing here is promised to users.

    Attributes:
        on_change: Called when objects have come or gone, or have other parents or specs.
        names_intersections: Whether a load warns of bodies that start inside each other.
    """

    def __init__(self, world: Any, stage: Stage, empty: Contents, *, allow_plugins: bool) -> None:
        self._world, self._empty, self._journal = world, empty, stage.journal
        self.stage, self.journal = stage, stage.journal
        self.roster = Roster(empty)
        self.drawing = Drawing(stage)
        self.variations = Variations(stage, self.roster, self._index_drawing)
        self.variables = variables_of(stage, self.set_gravity, self.set_seed)
        self.plugins = Plugins(world, self.roster, self.variables, self.warn_once, may_run_files=allow_plugins)
        self.on_change: Callable[[], None] = lambda: None
        self.on_close: list[Callable[[], None]] = []
        self.names_intersections, self.resets = True, 0
        self._warned: set[str] = set()
        self._numbers = itertools.count(1)
        self._tree: Tree | None = None
        self._unpacked: tempfile.TemporaryDirectory[str] | None = None
        self._index_drawing()

    def close(self) -> None:
        while self.on_close:
            self.on_close.pop()()
        self.plugins.close()
        self.journal.listeners.clear()
        self.stage.close()
        if self._unpacked:
            self._unpacked.cleanup()

    @property
    def contents(self) -> Contents:
        return self.roster.contents

    @property
    def tree(self) -> Tree:
        self._tree = self._tree or Tree(self.roster)
        return self._tree

    def find(self, target: Any) -> SceneObject:
        """An object, or its name. A joint is meant only if no other object matches as well."""
        if not isinstance(target, str):
            return checks.refer(target, self.roster.objects, "an object")
        named = self.roster.named
        every = {**self.roster.of_kind("joint"), **named}
        others = [name for name in checks.matches(target, every) if name in named]
        found: SceneObject = checks.look_up(target, named if others else every, "an object")
        return found

    def warn_once(self, topic: str, text: str, *, is_warning: bool = True) -> None:
        if topic not in self._warned:
            self._warned.add(topic)
            _log.log(logging.WARNING if is_warning else logging.INFO, "%s", text)

    # Contents

    def state_if_run(self) -> States | None:
        return self.stage.state() if self.stage.steps else None

    def with_file(
        self, contents: Contents, path: str | os.PathLike[str], settings: LoadSettings, state: States | None = None
    ) -> Contents:
        """It changes nothing, and may run in another thread. `state` is where things are, if the world has run."""
        contents = changes.load(contents, path, settings._replace(has_run=state is not None))
        return contents.with_intersections(state or {}) if self.names_intersections else contents

    def adopt(self, contents: Contents) -> None:
        """They come from the present ones, by the functions of `changes`."""
        self.take_in(contents)
        self.plugins.follow()

    def take_in(self, contents: Contents, gravity: Vector | None = None) -> None:
        """As `adopt`, but without a word to the plugins. A launch file brings its `gravity`."""
        with self.journal.recording(WORLD, "change", contents.news, gravity):
            self._replace_objects(replace(contents, news=()))
            self.stage.gravity = gravity or self.stage.gravity
        self.on_change()  # what its listeners command is not part of the change

    @command("change")
    def repeat_changes(self, news: tuple[Change, ...], gravity: Vector | None = None) -> None:
        """From a file."""
        self._unpacked = self._unpacked or tempfile.TemporaryDirectory(prefix="ambf-models-")
        self.take_in(changes.repeat(self.contents, news, Path(self._unpacked.name)), gravity)

    @command("clear")
    def clear(self) -> None:
        self.take_in(self._empty)

    def _replace_objects(self, contents: Contents) -> None:
        stage, roster, before = self.stage, self.roster, self.contents
        site = Site(stage, roster, contents, self._numbers, self._world, self.drawing.photograph, self._respecified)
        kept = self._remounted(site)
        objects = {entry: kept.get(entry) or _created(entry, site) for entry in contents.entries}
        stage.set_members(contents.members)
        if contents.floor_height and len(contents.models) > len(before.models):
            stage.set_state(contents.with_floor_lowered(stage.state()))
        for entry in kept.keys() - objects.keys():
            kept[entry].on_removal()
            self.variables.forget(kept[entry])
        for entry, each in objects.items():
            if isinstance(each, MatterObject):
                each.part = contents.parts[entry]
        roster.update(contents, objects)
        list_joints(roster)
        self._index_drawing()
        self._tree = None
        children = static_children_of(stage, self.tree) if contents.parents else None
        stage.names = {each.part: each.name for each in roster.of_type(Physical)}
        stage.on_build = ([children.on_build] if children else []) + [each.on_build for each in roster.objects]
        stage.on_placing = children.follow if children else None
        for each in roster.objects:
            if type(each).define_variables is not SceneObject.define_variables:
                with self.variables.owned_by(each):
                    each.define_variables(self.variables)
        for notice in contents.notices:
            self.warn_once(notice.topic, without_unpacked_folders(notice.text), is_warning=notice.is_warning)

    def _remounted(self, site: Site) -> dict[Entry, SceneObject]:
        """The present objects, of which some go on under new entries."""
        objects = dict(self.roster.by_entry)
        for entry in (entry for entry in site.contents.entries if entry.is_remounted and entry not in objects):
            if isinstance(each := self.roster.by_key.get(key_of(entry)), Posed):
                self.variations.hand_over(each.scene_entry, entry)
                objects[entry] = objects.pop(each.scene_entry)
                each.remount(entry, site)
        return objects

    def _index_drawing(self) -> None:
        self.drawing.index(self.roster, self.variations.by_entry, self.variations.refitted)

    def _respecified(self) -> None:
        self._index_drawing()
        self._tree = None
        self.on_change()

    # Commands

    @command("reset")
    def reset(self, *, bodies_only: bool) -> None:
        # Joints come last. Another object may build the solvers, and a brake would then hold its joint's old position.
        for each in sorted(self.roster.objects, key=lambda each: isinstance(each, Joint)):
            if not (bodies_only and isinstance(each, Mounted)):
                each.reset_state()
        self.resets += 1
        self.stage.session.reset()
        self.stage.set_state({member: member.initial for member in self.contents.members})

    @command("release")
    def release(self) -> None:
        for each in self.roster.objects:
            each.drop_all_commands()

    @command("gravity")
    def set_gravity(self, gravity: Vector) -> None:
        state, self.stage.gravity = self.stage.state(), gravity
        self.stage.set_state(state)

    @command("seed")
    def set_seed(self, seed: int) -> None:
        self.stage.noise_key = seed

    @command("move")
    def move(self, targets: tuple[Physical, ...], motion: Pose) -> None:
        relocation.move(self.stage, self.roster, self.tree, targets, motion)

    @command("place joints")
    def place_joints(self, joints: tuple[Joint, ...], positions: Array, velocities: Array) -> None:
        joint_set.place_joints(self.stage, self.roster, joints, positions, velocities)

    @command("vary")
    def vary(self, target: SceneObject, traits: Mapping[str, Any]) -> None:
        self.variations.amend(target.scene_entry, traits)

    def show_clouds_of(self, other: Scene) -> None:
        """Which has the same objects. A snapshot has no clouds."""
        parents = {0: None} | {each.node_number: name for name, each in other.roster.named.items()}
        for name, cloud in other.drawing.clouds.items():
            if cloud.parent in parents:
                self.show_points(name, cloud.points, parent=parents[cloud.parent], size=cloud.size, color=cloud.color)

    @command("show points")
    def show_points(self, name: str, points: Any, **style: Any) -> None:
        self.drawing.clouds = with_cloud(self.drawing.clouds, self.roster.named, name, points, **style)

    # Snapshots

    def capture(self) -> Snapshot:
        return replace(capturing.capture(self.stage, self.roster, self.variations), plugins=self.plugins.save())

    def apply(self, snapshot: Snapshot) -> None:
        """One that is known to fit."""
        self._apply(snapshot.state_only())
        self.plugins.restore(snapshot.plugins)

    @command("restore")
    def _apply(self, snapshot: Snapshot) -> None:
        capturing.apply(capturing.checked(snapshot, self.roster), self.stage, self.roster, self.variations)

    def restore(self, snapshot: Snapshot) -> None:
        """If it is refused, nothing changes."""
        snapshot = with_whole_volumes(snapshot, self.contents)
        if tissues := meshed_otherwise(snapshot, self.contents):
            self._restore_remeshed(snapshot, tissues)
            return
        require_fit(snapshot, self.stage.timestep, self.contents)
        checked = capturing.checked(snapshot, self.roster)
        if checked is not snapshot:
            self._try_out(checked)
        self.apply(checked)

    def _restore_remeshed(self, snapshot: Snapshot, tissues: list[Entry]) -> None:
        require_fit(snapshot, self.stage.timestep, changes.remesh(self.contents, tissues))
        before = self.capture()
        self._remesh(tissues)
        try:
            self.restore(snapshot)
        except BaseException:
            self._remesh(tissues)
            self.apply(before)
            raise

    def _remesh(self, tissues: list[Entry]) -> None:
        self.release()  # nothing may go on holding nodes of the old meshes
        self.reset(bodies_only=True)
        self.take_in(changes.remesh(self.contents, tissues))

    def _try_out(self, snapshot: Snapshot) -> None:
        """One from a file, which may have been edited. Some of what it says is checked only by the solvers."""
        before = capturing.capture(self.stage, self.roster, self.variations)
        try:
            with self.journal.muted():
                self._apply(snapshot)
                self.stage.build()
        except BaseException as error:
            self._apply(before.state_only())
            if not isinstance(error, codec.DAMAGE):
                raise
            raise CommandError(f"the snapshot is damaged: {str(error).rstrip('.')}.") from error

    # The journal

    @property
    def journal_key(self) -> Key:
        return WORLD

    def _commanded(self, key: Key) -> Commanded:
        if key != WORLD and key not in self.roster.by_key:
            raise NameLookupError(f"the world has no {key[0]} {quote(key[1])}.")
        return self if key == WORLD else self.roster.by_key[key]

    def perform(self, target: Key, name: str, arguments: Any, keywords: Mapping[str, Any]) -> Any:
        """A command by its name, with plain data."""
        return perform(self._commanded(target), name, arguments, keywords, self._commanded)

    def repeat(self, event: Event) -> None:
        if event.target != NOTE:
            if event.was_built:
                self.stage.build()
            self.perform(event.target, event.command, *codec.unpack(event.arguments))
