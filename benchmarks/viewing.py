"""Seeking in a long recording, and what a browser costs physics."""

import contextlib
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import psutil
from playwright.sync_api import sync_playwright

from ambf_sim import World, library
from ambf_sim.recording.opening import own_world
from ambf_sim.recording.timeline import Timeline
from ambf_sim.render import headless
from report import Figure
from scenes import served

_MINUTES = 10
_SEEKS = 50
_WATCHED = 15.0  # s


def _record(path: Path) -> None:
    """The organs breathe, and an arm swings."""
    with World() as world:
        world.load_launch(library.LAUNCH_FILE, [])
        world.load("cholecystectomy")
        arm = world["/PSM1"]
        start = arm.setpoint_jp()
        with world.record(path, state_rate=50):
            for second in range(60 * _MINUTES):
                arm.move_jp(start + np.eye(len(start))[3] * (-1) ** second * 0.5)
                world.step(1000)


def seeking() -> Iterator[Figure]:
    """This takes twenty minutes."""
    with tempfile.TemporaryDirectory() as folder:
        _record(path := Path(folder, "long.mcap"))
        yield Figure(f"{_MINUTES} minutes of `cholecystectomy`", path.stat().st_size / 2**20, "MiB")
        with own_world(path) as world, contextlib.closing(Timeline(world, path)) as timeline, headless.current():
            from ambf_sim.render.renderer import Renderer
            from ambf_sim.render.views import side_by_side
            from ambf_sim.viewer.model import SceneModel
            from ambf_sim.viewer.sources.recording import Recording

            start, recording = time.perf_counter(), Recording(path, timeline, [])
            timeline.read_on()
            yield Figure("Reading all of it", time.perf_counter() - start, "s")
            model, renderer, times = SceneModel(recording), Renderer(), []
            for seconds in np.random.default_rng(0).uniform(0, timeline.duration, _SEEKS + 1):
                start = time.perf_counter()
                recording.seek(seconds)
                model.follow_source()
                found = time.perf_counter()
                model.renew_moment({}, (), None)
                renderer.color(model.moment, side_by_side(*next(iter(recording.sight.cameras.values())), (640, 480))[0])
                times.append((found - start, time.perf_counter() - start))
    finding, drawing = np.max(times[1:], axis=0)
    yield Figure(f"The slowest of {_SEEKS} seeks", finding, "s")
    yield Figure("The same, until the endoscope's picture is drawn", drawing, "s", most=0.3)


def _watched(scene: str) -> Figure:
    with served("-a", scene) as (client, process), sync_playwright() as playwright:
        command = [sys.executable, "-m", "ambf_sim.cli.main", "view", "--web"]
        environment = os.environ | {"AMBF_ENDPOINT": process.environ()["AMBF_ENDPOINT"]}
        with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as viewer:
            try:
                flags = ["--enable-unsafe-swiftshader"]
                tab = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags).new_page()
                for each in psutil.Process().children(recursive=True):
                    for thread in each.threads() if "chrom" in each.name() else ():
                        with contextlib.suppress(ProcessLookupError):
                            os.setpriority(os.PRIO_PROCESS, thread.id, 10)
                tab.goto(viewer.stdout.readline().strip())
                tab.get_by_text("Scene", exact=True).wait_for()
                time.sleep(5)
                world = client.get_world_handle()
                steps, start = world.get_sim_step(), time.monotonic()
                time.sleep(_WATCHED)
                rate = (world.get_sim_step() - steps) / (time.monotonic() - start)
            finally:
                viewer.terminate()
    return Figure(
        f"`{scene}`, with Chromium drawing it in software, at a lower priority", rate, "steps per s", least=990
    )


def browser() -> Iterator[Figure]:
    yield from map(_watched, ("surgery", "cholecystectomy"))
