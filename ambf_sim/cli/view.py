"""The command `ambf view`, and the window that a simulator opens for itself."""

from __future__ import annotations

import argparse
import contextlib
import logging
import os
import subprocess
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ambf_sim.cli import flags, loading
from ambf_sim.errors import AmbfError
from ambf_sim.helpers import has_display, module_command, on_ending_signals, wait_or_kill

if TYPE_CHECKING:
    from ambf_sim.viewer.sources.base import Source

_NO_DISPLAY = "there is no display (DISPLAY is not set)"
_TIME_TO_CLOSE = 1.0  # s
_log = logging.getLogger("ambf_sim")


@contextlib.contextmanager
def own_window(endpoint: Path) -> Iterator[None]:
    """The viewer ends by itself when its connection closes."""
    if not has_display():
        _log.info("Running without a window, as %s. -g 0 asks for none.", _NO_DISPLAY)
        yield
        return
    command = module_command("ambf_sim.cli.main", "view", "--owner")
    viewer = subprocess.Popen(command, stdin=subprocess.DEVNULL, env=os.environ | {"AMBF_ENDPOINT": str(endpoint)})
    is_ending = threading.Event()

    def watch() -> None:
        if (status := viewer.wait()) and not is_ending.wait(0.5):
            advice = " `ambf view --control` opens another." if status < 0 else ""
            _log.warning("there is no window, and the simulator runs on.%s", advice)

    threading.Thread(target=watch, name="window watch", daemon=True).start()
    try:
        yield
    finally:
        is_ending.set()
        wait_or_kill(viewer, _TIME_TO_CLOSE)


@contextlib.contextmanager
def _recording(options: argparse.Namespace) -> Iterator[Source]:
    with loading.drawn_world(options, is_simulated=False) as (world, is_its_own):
        from ambf_sim.recording.timeline import Timeline
        from ambf_sim.render.recorded import Film
        from ambf_sim.viewer.sources.recording import Recording

        if is_its_own:
            plugins = [f"--plugins={each}" for each in options.plugins]
            yield Recording(options.bag, Timeline(world, options.bag), plugins)
        else:
            yield Recording(options.bag, Film(world, options.bag), None)


@contextlib.contextmanager
def _simulator(options: argparse.Namespace) -> Iterator[Source]:
    from ambf_client.transports.connection import Connection
    from ambf_sim.runtime.transport.attaching import wait_for_simulator
    from ambf_sim.viewer.sources.simulator import Simulator

    if options.load_multibody_files or options.load_multibodies or options.launch_file:
        raise AmbfError("models are given only with a bag. To simulate them, use ambf_simulator.")
    connection = Connection(*wait_for_simulator(options.ns or None), lambda text: None)
    yield Simulator(connection, may_control=options.control or options.owner, is_owned=options.owner)


def _port(text: str) -> int:
    if not (text.isascii() and text.isdecimal() and int(text) < 2**16):
        raise argparse.ArgumentTypeError(f"expected a number up to 65535, not {text!r}")
    return int(text)


def _interrupt() -> None:
    raise KeyboardInterrupt


def _view(options: argparse.Namespace) -> int:
    if options.port and not options.web:
        raise AmbfError("--port is for --web.")
    if not (options.web or has_display()):
        raise AmbfError(f"{_NO_DISPLAY}. Use --web for a browser, or ambf render for a picture.")
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from ambf_client import SimulatorLost
    from ambf_sim.viewer import start

    if options.web:
        start.require_web_extra()
    if options.bag:
        on_ending_signals(_interrupt)  # it may have a simulator to end
    else:
        os.nice(10)  # before the graphics driver starts its threads
    with contextlib.suppress(SimulatorLost), (_recording if options.bag else _simulator)(options) as source:
        if options.web:
            start.serve(source, options.camera, options.port)
        else:
            start.view(source, options.camera)
    return 0


def add_command(commands: Any) -> None:
    parser = commands.add_parser("view", help="watch a running simulator or a recording, in a window or a browser")
    parser.set_defaults(run=_view)
    add = parser.add_argument
    add("bag", type=Path, nargs="?", metavar="BAG", help="a recording or bag; without one, the running simulator")
    add("--control", action="store_true", help="allow dragging, sliders, pausing and resetting")
    add("--camera", metavar="NAME", help="look through this camera")
    add("--web", action="store_true", help="serve a page on loopback, and print its address")
    add("--port", type=_port, default=0, metavar="PORT", help="for that page (default: a free one)")
    add("--owner", action="store_true", help=argparse.SUPPRESS)
    flags.add_model_flags(parser)
