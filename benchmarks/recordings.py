"""Measurements of whole recordings: their size, what they cost, and that they replay."""

import math
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import psutil

from ambf_sim import World, library
from ambf_sim.recording.formats.reading import read_bag
from ambf_sim.recording.replay import Replay
from report import Figure
from scenes import simulator

_SECONDS = 60
_COMMAND_RATE = 100  # Hz
_ARMS = ("PSM1", "PSM2")


def sway(seconds: float) -> list[float]:
    """What is added to an arm's joints, of which every one moves."""
    return [size * math.sin(2 * seconds) for size in (0.05, 0.05, -0.003, 0.3, 0.2, 0.2)]


def _served_minute(arms: tuple[str, ...], what: str, *flags: str, most: float | None = None) -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as folder, simulator(library.locate("suturing")) as (client, process):
        path, world = Path(folder, "suturing.mcap"), client.get_world_handle()
        starts = {arm: arm.measured_jp() for arm in map(client.get_arm, arms)}
        command = [sys.executable, "-m", "ambf_sim.cli.main", "record", str(path), f"--duration={_SECONDS}", *flags]
        with subprocess.Popen(command, env=process.environ(), stderr=subprocess.PIPE) as recorder:
            recorder.stderr.readline()
            meter, first, began = psutil.Process(recorder.pid), world.get_sim_time(), time.monotonic()
            while (seconds := world.get_sim_time() - first) < _SECONDS - 0.5:
                for arm, start in starts.items():
                    arm.servo_jp(start + sway(seconds))
                time.sleep(1 / _COMMAND_RATE)
            busy, elapsed = sum(meter.cpu_times()[:2]), time.monotonic() - began
        yield Figure(f"A minute of `suturing` as MCAP, {what}", path.stat().st_size / 1e6, "MB", most=most)
        if not flags:
            states = sum(entry.channel.topic.endswith("/World/State") for entry in read_bag(path))
            yield Figure("Steps lost", float(1000 * _SECONDS + 1 - states), "steps", most=0)
        yield Figure("Paced rate meanwhile", 1000 * seconds / elapsed, "steps/s")
        yield Figure("Recorder CPU", 100 * busy / seconds, "% of a core")
        if flags:
            with Replay(path) as replay:
                yield Figure("Replays that differ", float(not replay.run().is_same), "replays", most=0)


def whole_recordings() -> Iterator[Figure]:
    yield from _served_minute((), "arms at rest", most=100)
    yield from _served_minute(_ARMS, "both arms moving")
    yield from _served_minute(_ARMS, "both arms moving, `--state-rate 250`", "--state-rate=250", most=100)


def _seconds_for(world: World, steps: int) -> float:
    starts, began = {world[name]: world[name].measured_jp() for name in _ARMS}, time.process_time()
    for tick in range(steps // 10):
        for arm, start in starts.items():
            arm.servo_jp(start + sway(tick / _COMMAND_RATE))
        for _ in range(10):
            world.step()
    return time.process_time() - began


def _served_cost() -> Figure:
    """The simulator's own CPU time for a step, with a recorder and without, by turns."""
    scene = library.locate("suturing")
    with tempfile.TemporaryDirectory() as folder, simulator(scene, "--free-run") as (client, process):
        world, plain, recorded = client.get_world_handle(), [], []

        def cost() -> float:
            first, busy = world.get_sim_step(), sum(process.cpu_times()[:2])
            while world.get_sim_step() < first + 2000:
                time.sleep(0.2)
            return (sum(process.cpu_times()[:2]) - busy) / (world.get_sim_step() - first)

        command = [sys.executable, "-m", "ambf_sim.cli.main", "record", f"{folder}/run.mcap", "--force"]
        for _ in range(3):
            plain.append(cost())
            with subprocess.Popen(command, env=process.environ(), stderr=subprocess.PIPE) as recorder:
                recorder.stderr.readline()
                recorded.append(cost())
                recorder.terminate()
                recorder.wait()
    return Figure("A simulator's steps of `suturing` with `ambf record`", min(recorded) / min(plain), "times as long")


def recording_cost() -> Iterator[Figure]:
    """In CPU time. In process, over the same steps from the same snapshot."""
    yield _served_cost()
    with World() as world, tempfile.TemporaryDirectory() as folder:
        world.load("suturing")
        world.step(500)
        start, times = world.snapshot(), {"plain": [], "recorded": [], "snapshot": [], "start": []}
        for _ in range(3):
            world.restore(start)
            times["plain"].append(_seconds_for(world, 2000))
            began = time.process_time()
            world.snapshot()
            world.step()
            times["snapshot"].append(time.process_time() - began)
            world.restore(start)
            began = time.process_time()
            with world.record(Path(folder, "run.mcap"), force=True):
                times["start"].append(time.process_time() - began)
                times["recorded"].append(_seconds_for(world, 2000))
    best = {name: min(own) for name, own in times.items()}
    yield Figure("Steps of `suturing` within `world.record`", best["recorded"] / best["plain"], "times as long")
    yield Figure("Starting that recording, with its file", 1e3 * best["start"], "ms")
    yield Figure("A snapshot and the step after it", 1e3 * best["snapshot"], "ms")
