"""Loading what the model flags name."""

from __future__ import annotations

import argparse
import contextlib
import logging
import os
import time
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from ambf_sim import library
from ambf_sim.errors import AmbfError, Origin, quote

if TYPE_CHECKING:
    from ambf_sim.scene.plugins.hooks import PluginHooks
    from ambf_sim.scene.world import World

_PROGRESS = 2.0  # s between two reports
_log = logging.getLogger("ambf_sim")


def launch_file(options: argparse.Namespace) -> Path:
    if options.launch_file:
        return Path(options.launch_file)
    root = os.environ.get("AMBF_ROOT_PATH")
    return Path(root, "ambf_models/descriptions/launch.yaml") if root else library.LAUNCH_FILE


def import_plugins(options: argparse.Namespace) -> dict[str, type[PluginHooks]]:
    """Before any model is read, since a file may register types. One that fails is reported and left out."""
    from ambf_sim.description.extensions import PluginSpec
    from ambf_sim.scene.plugins import hooks

    classes: dict[str, type[PluginHooks]] = {}
    for text in options.plugins:
        path = Path(text)
        try:
            if hooks.is_python(path):
                found = hooks.plugins_in(hooks.import_file(path))
                classes |= {name: hooks.checked_class(each) for name, each in found.items()}
            else:
                is_native = ".so" in path.suffixes
                name = hooks.library_name(path) if is_native else text
                spec = PluginSpec(Origin(path), name, path if is_native else None)
                classes[name] = hooks.find_class(spec, may_run_files=True)
        except AmbfError as error:
            _log.warning("going on without %s: %s", quote(text), error)
    return classes


def _world_at(path: Path, seconds: float) -> World:
    from ambf_sim.recording.formats.base import require_extra

    require_extra()
    from ambf_sim.recording.replay import Replay
    from ambf_sim.scene.world import World

    with Replay(path) as replay:
        start, due = replay.world.time, time.monotonic() + _PROGRESS

        def report() -> None:
            nonlocal due
            if time.monotonic() > due:
                due = time.monotonic() + _PROGRESS
                _log.info("Simulating the recording again: %.1f of %.1f s.", replay.world.time - start, seconds)

        replay.after_change = report
        replay.run_to(seconds)
        world = World.from_snapshot(replay.world.snapshot())
        world.scene.show_clouds_of(replay.world.scene)
        return world


def first_world(options: argparse.Namespace) -> World:
    """A simulator's. It is empty, unless it goes on from a recording."""
    from ambf_sim.scene.world import World

    if not options.start_from:
        if options.start_at is not None:
            raise AmbfError("--start-at needs a recording to --start-from.")
        return World(
            timestep=options.timestep, hulls=options.hulls, namespace=options.ns, allow_plugins=options.allow_plugins
        )
    if options.ns or options.hulls or options.timestep != 0.001:
        raise AmbfError("a recording has its own settings, so --start-from takes no --ns, --hulls or --timestep.")
    return _world_at(options.start_from, options.start_at or 0.0)


def add_plugins(world: World, classes: Mapping[str, type[PluginHooks]]) -> None:
    for name, kind in classes.items():
        try:
            world.add_plugin(kind)
        except AmbfError as error:
            _log.warning("going on without %s: %s List it in a file, with its keys.", quote(name), error)


def load_models(world: World, options: argparse.Namespace) -> None:
    """As in AMBF, a model that fails is skipped. If all fail, there is nothing to run."""
    from ambf_sim.description.adf.launch import read_launch

    files, indices = options.load_multibody_files, options.load_multibodies
    is_bundled = os.path.realpath(launch_file(options)) == str(library.LAUNCH_FILE)
    usual = library.models()[library.DEFAULT_SCENE] if is_bundled else 1
    wanted = [*files, *([usual] if indices is None and not files else indices or [])]
    launch = read_launch(launch_file(options))
    loaded = 0
    for choice in wanted:
        try:
            world.load(launch.entry(choice) if isinstance(choice, int) else choice)
            loaded += 1
        except AmbfError as error:
            _log.error("%s", error)
    if wanted and not loaded and (files or indices):
        raise AmbfError("no model could be loaded.")


def _recordings_world(options: argparse.Namespace) -> World | None:
    """Unless models are given, or it has none."""
    from ambf_sim.recording.formats.base import require_extra

    require_extra()
    from ambf_sim.recording.opening import own_world

    are_given = options.load_multibody_files or options.load_multibodies is not None or options.launch_file
    return None if are_given else own_world(options.bag)


@contextlib.contextmanager
def drawn_world(options: argparse.Namespace, *, is_simulated: bool) -> Iterator[tuple[World, bool]]:
    """The world, and whether a recording has brought it."""
    from ambf_sim.scene.world import World

    hulls, plugins = options.hulls or not is_simulated, import_plugins(options)
    own = _recordings_world(options) if options.bag else None
    with own or World(hulls=hulls, namespace=options.ns, allow_plugins=options.allow_plugins) as world:
        if not own:
            with world.scene.plugins.loading():
                world.load_launch(launch_file(options))
                load_models(world, options)
                add_plugins(world, plugins)
        yield world, bool(own)
