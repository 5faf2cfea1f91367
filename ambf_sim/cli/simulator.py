"""The `ambf_simulator` command."""

from __future__ import annotations

import argparse
import contextlib
import dataclasses
import gc
import itertools
import logging
import os
import re
import shlex
import signal
import sys
import threading
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from ambf_sim.cli import flags, loading
from ambf_sim.cli.view import own_window
from ambf_sim.errors import AmbfError, nearest, quote
from ambf_sim.helpers import log_to_terminal, on_ending_signals

_BAD_LAUNCH_FILE = 255  # AMBF's exit status
_EVIDENT_SLIP = 0.85  # how like a flag a word must be
_log = logging.getLogger("ambf_sim")


def _interrupt() -> None:
    on_ending_signals(lambda: None)  # a second signal must not cut the clean-up short
    raise KeyboardInterrupt


def _end_with_owner() -> None:
    """The viewer that has started this one holds its standard input, which closes however the viewer ends."""
    os.read(0, 1)
    os.kill(os.getpid(), signal.SIGTERM)


def _rates(options: argparse.Namespace) -> tuple[float, float] | None:
    low, high = options.override_min_comm_freq, options.override_max_comm_freq
    if high is not None and high < 50:
        _log.warning("--override_max_comm_freq must be 50 or more, so it is ignored.")
        high = None
    if low is not None and low > (high or 1000):
        _log.warning("--override_min_comm_freq must not be above the maximum of %g, so it is ignored.", high or 1000)
        low = None
    return (low or 50.0, high or 1000.0) if low or high else None


def _other_options(unknown: Sequence[str]) -> dict[str, str]:
    """Each with its value, which is "true" if it has none."""
    options = [word for word in unknown if re.match(r"-+[^\d.]", word)]
    if unknown and unknown[0] not in options:
        word = unknown[0]
        advice = "Separate indices by commas: -l 0,1" if word.isdigit() else f"To load a model, write: -a {word}"
        if not options:
            raise AmbfError(f"unexpected argument {word!r}. {advice}")
        _log.warning("argument %r is ignored. %s", word, advice)
    following = dict(itertools.pairwise(unknown))
    values = {each: "true" if following.get(each, each) in options else following[each] for each in options}
    return {each.partition("=")[0]: each.partition("=")[2] or value for each, value in values.items()}


def _mention_unused(options: Iterable[str]) -> None:
    """A plugin may read the command line by itself, so only an evident slip gets a spelling."""
    for option in options:
        known = {flag.lstrip("-"): flag for flag in flags.known_flags()}
        slip = nearest(option.lstrip("-"), known, _EVIDENT_SLIP)
        hint = f" Did you mean {quote(known[slip])}?" if slip else ""
        _log.warning("unknown option %s is ignored, unless a plugin reads it.%s", option, hint)


def _run(options: argparse.Namespace, others: Mapping[str, str]) -> int:
    from ambf_sim.ros.launcher import BridgeKeeper, bridge_version
    from ambf_sim.runtime.commands.scripts import lines_of
    from ambf_sim.runtime.loop import LoopSettings
    from ambf_sim.runtime.service import Service
    from ambf_sim.runtime.transport.endpoint import choose_endpoint, listening
    from ambf_sim.runtime.transport.gate import open_gate
    from ambf_sim.runtime.transport.server import Access
    from ambf_sim.scoring.live import exercise_in
    from ambf_sim.solvers.rigid.islands import prepare_without_waiting

    settings = LoopSettings(
        frequency=options.phx_frequency,
        speed=options.sim_speed_factor,
        is_free_running=options.free_run,
        starts_paused=options.paused,
        starts_in_lock_step=options.lock_step,
        rates=_rates(options),
        agents=options.agents,
    )
    script = [(f"--set {name}: ", shlex.join(["set", name, value])) for name, value in options.set]
    script += (line for path in options.script for line in lines_of(path))
    extras = [name for name in ("clock", "tf", "joint_states") if getattr(options, f"ros_{name}")]
    ros_version, endpoint = bridge_version(options.ros, is_needed=bool(extras)), choose_endpoint(options.ns)
    plugins = loading.import_plugins(options)
    # The socket closes first, which is what tells the bridge and the viewer to end.
    with (
        contextlib.ExitStack() as helpers,
        listening(endpoint) as listener,
        loading.first_world(options) as world,
    ):
        world.scene.plugins.flags = {option.lstrip("-"): value for option, value in others.items()}
        with world.scene.plugins.loading():
            try:
                if not options.start_from:
                    world.load_launch(loading.launch_file(options))
            except AmbfError as error:
                _log.error("%s", error)
                return _BAD_LAUNCH_FILE
            if options.load_multibody_files or options.load_multibodies or not options.start_from:
                loading.load_models(world, options)
            asks_for_score = plugins.pop("score", None)
            loading.add_plugins(world, plugins)
        _mention_unused(each for each in others if each.lstrip("-") not in world.scene.plugins.taken_flags)
        if asks_for_score or exercise_in(world):
            world.add_plugin("score")
        gate = helpers.enter_context(open_gate(options.listen, Path(f"{endpoint}.token"))) if options.listen else None
        devices, steering = None, world.scene.plugins.steering()
        has_devices = options.load_devices or options.ndevs > 0 or (steering and steering.finds_device)
        if has_devices or any(each.is_loose for each in world.scene.contents.mechanisms):
            prepare_without_waiting()  # or else the first contact would hold up the clock
        if has_devices:
            from ambf_sim.cli.teleoperation import running_devices

            devices = helpers.enter_context(running_devices(world, options, steering))
        if ros_version:
            helpers.enter_context(contextlib.closing(BridgeKeeper(endpoint, ros_version, extras)))
        if options.show_gui:
            helpers.enter_context(own_window(endpoint))
        gc.collect()
        gc.freeze()  # a full collection of everything loaded would take several steps' time
        settings = dataclasses.replace(settings, duration=world.time + options.duration)
        service = Service(world, listener, settings, devices, gate, Access[options.grant.upper()])
        on_ending_signals(service.stop)
        _log.info(
            "Running %d bodies and %d joints. Clients connect at %s", len(world.bodies), len(world.joints), endpoint
        )
        service.run(script)
        return int(service.loop.has_diverged)


def main(arguments: Sequence[str] | None = None) -> int:
    on_ending_signals(_interrupt)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads spin, and the matrices here are tiny
    log_to_terminal()
    try:
        options, unknown = flags.parse(arguments)
        if options.owned:
            threading.Thread(target=_end_with_owner, name="owner watch", daemon=True).start()
        return _run(options, _other_options(unknown))
    except AmbfError as error:
        _log.error("%s", error)
        return 1
    except KeyboardInterrupt:
        return 0


if __name__ == "__main__":
    sys.exit(main())
