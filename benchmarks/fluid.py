"""Fluids."""

import contextlib
import math
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import fluid_baseline
import learning
from ambf_sim import World, library
from ambf_sim.poses import transform
from report import Figure
from scenes import simulator

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests" / "support"))
from adf import write_model
from fluids import tank, water

_SIZES = {2_000: (0.05, 0.04), 20_000: (0.1, 0.2)}  # m, of tanks with 8 mm of water


def _stirring(start: np.ndarray, now: float) -> np.ndarray:
    """Joint positions: round a circle of about 1 cm, once in two seconds."""
    return start + 0.07 * np.array((math.cos(math.pi * now), math.sin(math.pi * now), 0, 0, 0, 0))


def _in_the_pool(world: World) -> np.ndarray:
    """With a straight wrist, the tool lies well into the blood."""
    mouth = transform(None, world["psm1/suction"].position)
    arm = world.kinematics("psm1/tip", offset=mouth, joints=["yaw", "pitch", "insertion"])
    return np.pad(arm.inverse((0, 0, 0.0195)).positions, (0, 3))


def suction_scene() -> Iterator[Figure]:
    with World() as world:
        world.load("suction")
        start, arm = _in_the_pool(world), world["/PSM1"]
        arm.move_jp(start)
        world.step(2000)
        assert world["psm1/suction"].world_frame()[2, 3] < world["blood"].positions[:, 2].max() - 0.002
        spans: dict[int, list[float]] = {1: [], 2: []}
        for cores in (1, 2) * 7:
            next(iter(world.fluids.values())).solver._cores, began = cores, time.perf_counter()
            for _ in range(50):
                arm.servo_jp(_stirring(start, world.time))
                world.step(10)
            spans[cores].append((time.perf_counter() - began) / 500)
        assert world["blood"].counts.present == 2000
    yield Figure("A step of `suction`, its PSM stirring 2,000 particles", 1e6 * np.median(spans[2]), "us", most=1000)
    yield Figure("The same on one core", 1e6 * np.median(spans[1]), "us")
    for what, names in (("stirring", ()), ("sucking too", ("suction",)), ("rinsing instead", ("irrigation",))):
        with simulator(library.locate("suction")) as (client, _):
            arm, remote, rate = client.get_arm("PSM1"), client.get_world_handle(), client.create_rate(100)
            arm.move_jp(start).wait()
            for name in names:
                client.get_obj_handle(f"psm1/{name}").actuate()
            steps, began = remote.get_sim_step(), time.monotonic()
            while (elapsed := time.monotonic() - began) < (2.5 if names else 10):
                arm.servo_jp(_stirring(start, elapsed))
                rate.sleep()
            speed = (remote.get_sim_step() - steps) / elapsed
            assert bool(remote.get_fluid_counts("blood")["removed"]) == ("suction" in names)
            least = None if "irrigation" in names else 990  # that ends with 3,250 particles
            yield Figure(f"That scene in a simulator, a client {what}", speed, "steps per s", least=least)


@contextlib.contextmanager
def _pool(count: int) -> Iterator[World]:
    with World() as world, tempfile.TemporaryDirectory() as folder:
        width, depth = _SIZES[count]
        fluids = {"water": water((0, 0, 0), (width, depth, 0.008))}
        world.load(write_model(Path(folder, "pool.yaml"), {"tank": tank(width, depth, 0.03)}, fluids=fluids))
        assert world["water"].counts.present == count
        world.step(600)
        yield world


def _seconds(call, count: int) -> float:
    began = time.perf_counter()
    for _ in range(count):
        call()
    return (time.perf_counter() - began) / count


def _fluid_step(world: World, cores: int, count: int) -> float:
    """The solver by itself, since nothing else in this world moves."""
    (solver := next(iter(world.fluids.values())).solver)._cores = cores
    return _seconds(lambda: [solver.step() for _ in range(solver.stride)], count)


def fluid_scaling() -> Iterator[Figure]:
    with _pool(2_000) as small, _pool(20_000) as large:
        for cores in (2, 1):
            rounds = np.array([(_fluid_step(small, cores, 100), _fluid_step(large, cores, 10)) for _ in range(15)])
            for count, seconds in zip(_SIZES, np.median(rounds, axis=0), strict=True):
                yield Figure(f"4 ms of {count:,} particles, on {cores} of the cores", 1e3 * seconds, "ms")
            ratio = np.median(rounds[:, 1] / rounds[:, 0])
            yield Figure("The second over the first", ratio, "times", most=12 if cores == 2 else None)


def fluid_against_numpy() -> Iterator[Figure]:
    with _pool(2_000) as world:
        fluid, rounds = world["water"], []
        for _ in range(15):
            state = fluid.positions, fluid.velocities, fluid_baseline.setting_of(world, fluid, *_SIZES[2_000]), 0.004
            theirs = _seconds(lambda state=state: fluid_baseline.step(*state), 10)
            rounds.append((theirs, theirs / _fluid_step(world, 2, 100), theirs / _fluid_step(world, 1, 100)))
    seconds, on_two, on_one = np.median(rounds, axis=0)
    yield Figure("4 ms of 2,000 particles in numpy and SciPy", 1e3 * seconds, "ms")
    yield Figure("That over the solver's", on_two, "times", least=10)
    yield Figure("That over the solver's on one core", on_one, "times")


def fluid_pictures() -> Iterator[Figure]:
    with World() as world:
        world.load("suction")
        world.step(500)
        for what in ("with its blood", "dry"):
            rounds = [_seconds(lambda: world["default_camera"].capture(size=(640, 480)), 5) for _ in range(9)]
            yield Figure(f"Pictures of `suction`, {what}", 1 / np.median(rounds), "per s")
            world["blood"].place([])


def fluid_tasks() -> Iterator[Figure]:
    yield from learning.task_success(("BloodSuction", "Irrigation"))
    yield from learning.task_speed(("BloodSuction", "Irrigation"))
