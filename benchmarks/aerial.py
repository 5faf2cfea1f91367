"""Multirotors: how well and how fast they fly, and how often the tasks' experts succeed."""

import contextlib
import multiprocessing
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
from ambf_aerial import ALL_EFFECTS

from ambf_sim import World
from report import Figure

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests" / "support"))

from flights import RATE, TASKS, VEHICLES, beside_a_wall, check_resets, flight_errors, make, play

EPISODES = 20


def flight() -> Iterator[Figure]:
    names = "hovering", "as a wind of 2 N sets in", "in that wind from 5 s on", "on a figure of eight in it"
    for vehicle in VEHICLES:
        for name, error, most in zip(names, flight_errors(vehicle), (10, None, 10, 50), strict=True):
            yield Figure(f"{vehicle}: the worst error {name}", 1e3 * error, "mm", most=most)


def _speed(world: World) -> float:
    """With a new command, and a reading, at every step."""
    rotors, start = world["rotors"], time.process_time()
    for _ in range(3 * RATE):
        rotors.command("pose", (0.3 * np.sin(world.time), 0, 1, 0, 0, 0, 1))
        world.step()
        assert rotors.body.position[2] > 0.9
    return 3 / (time.process_time() - start)


def flight_speed() -> Iterator[Figure]:
    with contextlib.ExitStack() as stack:
        worlds = [stack.enter_context(beside_a_wall(vehicle, **ALL_EFFECTS)) for vehicle in VEHICLES]
        rounds = [list(map(_speed, worlds)) for _ in range(21)]
    for vehicle, speed in zip(VEHICLES, np.median(rounds, axis=0), strict=True):
        yield Figure(f"{vehicle} with every effect, at 120 Hz", speed, "times real time", least=10)


def _reset_time(task: str) -> float:
    with make(task) as env:
        start = time.process_time()
        check_resets(env, task, 1000)
        return time.process_time() - start


def _successes(task: str, vehicle: str) -> int:
    with make(task, vehicle=vehicle) as env:
        return sum(play(env, seed)["is_success"] for seed in range(EPISODES))


def aerial_resets() -> Iterator[Figure]:
    """It fails unless all 1,000 of each task are within their ranges."""
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        for task, seconds in zip(TASKS, pool.map(_reset_time, TASKS), strict=True):
            yield Figure(f"{task}: a reset, checked", seconds, "ms")


def aerial_experts() -> Iterator[Figure]:
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        counts = {(task, vehicle): pool.submit(_successes, task, vehicle) for vehicle in VEHICLES for task in TASKS}
        for (task, vehicle), count in counts.items():
            least = 0.8 * EPISODES if vehicle == "fa_hexa" else None
            yield Figure(f"{task}, {vehicle}: the expert's successes", count.result(), f"of {EPISODES}", least=least)
