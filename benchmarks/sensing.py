"""The cost of sensors, ghosts, actuators and wheels, and how still the needle lies."""

import functools
import math
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from ambf_sim import World
from ambf_sim.solvers.bullet.connection import pybullet
from in_process import microseconds_per_step
from report import Figure
from scenes import SRC, SRC_MENU, boxes

CAR = Path(__file__).resolve().parents[1] / "adf" / "car.yaml"
SCANNER = """
bodies: [mast]
sensors: [scanner]
mast: {name: mast, mass: 0, location: {position: {x: %g, y: %g, z: %g}}}
scanner:
  {name: scanner, type: proximity, parent: mast, range: %g, location: {orientation: {r: 0, p: 1.5708, y: 0}},
   parametric: {resolution: 16, horizontal angle: 1.2, vertical angle: 1.2}}
"""


def _microseconds(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return (time.perf_counter() - start) * 1e6


def _wave(world: World, step: int) -> None:
    swing = math.sin(2 * math.pi * step * world.timestep)
    for arm in ("psm1", "psm2"):
        world[f"{arm}/baselink"].set_joint_positions([0.1 * swing, 0.1 * swing, 0.2, swing, 0, 0.3 * swing, 0.3, 0.3])


def _ghost_reading(interval: int) -> float:
    with World() as world:
        world.load_launch(SRC, SRC_MENU)
        ghosts, costs = (
            [each for each in world.scene.roster.named.values() if each.scene_entry.spec.kind == "ghost object"],
            [],
        )
        for step in range(0, 2000, interval):
            _wave(world, step)
            world.step(interval)
            world.scene.stage.bodies()  # every frame has these anyway
            costs.append(_microseconds(lambda: [each.sensed for each in ghosts]))
    return float(np.mean(costs[len(costs) // 2 :])) / interval


def _grasps(count: int) -> float:
    """Without the phantom, whose thread varies by more from step to step than a weld costs."""
    with World(gravity=(0, 0, 0)) as world, tempfile.TemporaryDirectory() as folder:
        world.load_launch(SRC, SRC_MENU[2:])
        (Path(folder) / "loads.yaml").write_text("{bodies: [a, b], a: {name: load1}, b: {name: load2}}")
        world.load(Path(folder) / "loads.yaml")
        _wave(world, 0)
        world.step(1000)
        costs = []
        for _ in range(15):
            free = microseconds_per_step(world.step, 200)
            for number in range(1, count + 1):
                world[f"psm{number}/Actuator0"].actuate(f"load{number}")
            world.step(200)
            costs.append(microseconds_per_step(world.step, 200) - free)
            world["psm1/Actuator0"].release()
            world["psm2/Actuator0"].release()
    return float(np.median(costs))


def ghosts() -> Iterator[Figure]:
    """The Challenge publishes at 100 Hz."""
    for interval, count, case in (
        (10, 1, "read at 100 Hz, one arm holding"),
        (1, 2, "read in each step, both holding"),
    ):
        reading, holding = _ghost_reading(interval), _grasps(count)
        yield Figure(f"The SRC scene's ghosts and actuators, {case}", reading + holding, "us per step", most=100)
        yield Figure("Of that, the 12 ghosts", reading, "us per step")


def _ray_ratio(folder: Path, place: tuple[float, float, float], length: float) -> tuple[float, float]:
    with World() as world:
        world.load(boxes(100, folder))
        (folder / "scanner.yaml").write_text(SCANNER % (*place, length))
        world.load(folder / "scanner.yaml")
        scanner, rounds = world["scanner"], []
        hits, client = scanner.hits(), world.scene.stage.coupler.rigid.engine.bullet.id
        bare = functools.partial(pybullet.rayTestBatch, hits.starts, hits.ends, physicsClientId=client)
        for number in range(400):
            world.step()
            actions = [lambda: scanner.measurements, bare][:: 1 if number % 2 else -1]  # the first warms the caches
            rounds.append([_microseconds(action) for action in actions][:: 1 if number % 2 else -1])
        ours, theirs = np.mean([np.median(rounds[first::2], axis=0) for first in (0, 1)], axis=0)
    return ours, ours / theirs


def rays() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        cost, ratio = _ray_ratio(Path(folder), (1.5, 0.45, 1), 2)
        yield Figure("Reading 256 rays over 100 boxes", cost, "us")
        yield Figure("Over a bare rayTestBatch", ratio, "x", most=1.5)
        yield Figure("The same for rays of 0.1 m, made exact", _ray_ratio(Path(folder), (0.05, 0, 0.15), 0.1)[1], "x")


def vehicle() -> Iterator[Figure]:
    with World() as world:
        world.load_launch(CAR.parents[1] / "launch" / "launch.yaml", [2])
        world["car/drive"].set_steering(0.3)
        world["car/drive"].set_power(0.5)
        cost = np.median([microseconds_per_step(world.step, 500) for _ in range(9)])
    yield Figure("The bundled car driving in a circle", float(cost), "us per step")


def needle_drift() -> Iterator[Figure]:
    with World() as world:
        world.load_launch(SRC, SRC_MENU)
        world.step(1000)
        settled, drift = world["Needle"].position, 0.0
        for _ in range(600):
            world.step(100)
            drift = max(drift, float(np.linalg.norm(world["Needle"].position - settled)))
    yield Figure("Drift of the SRC needle in 60 s", drift * 1e3, "mm", most=0.1)
