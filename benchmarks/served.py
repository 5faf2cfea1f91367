"""Measurements of a simulator process, through the client."""

import math
import random
import tempfile
import time
from collections.abc import Iterator
from typing import Any

import numpy as np

from report import Figure
from scenes import simulator

_COMMANDED = {
    "blender-kuka": "/ambf/env/base",
    "blender-psm": "psm/baselink",
    "puzzle1": "CenterPuzzle",
    "puzzle5": "PuzzleRed5",
}
_CLIENT_RATE = 100  # Hz


def command_for(client: Any, name: str, seconds: float) -> None:
    """Set every joint along a sine and read them back; or, with none that moves, push the body."""
    body = client.get_obj_handle(_COMMANDED[name])
    rate, start = client.create_rate(_CLIENT_RATE), time.monotonic()
    while (elapsed := time.monotonic() - start) < seconds:
        wave = math.sin(math.pi * elapsed)
        if name == "puzzle5":
            body.set_force(2 * wave, 0, 0)
        else:
            for index in range(body.get_num_joints()):
                body.set_joint_pos(index, 0.1 + 0.1 * wave)
        body.get_all_joint_pos()
        body.get_pos()
        rate.sleep()


def paced() -> Iterator[Figure]:
    for name in _COMMANDED:
        with simulator(name) as (client, process):
            world = client.get_world_handle()
            command_for(client, name, 2.0)
            steps, start, cpu = world.get_sim_step(), time.monotonic(), sum(process.cpu_times()[:2])
            command_for(client, name, 10.0)
            steps, elapsed = world.get_sim_step() - steps, time.monotonic() - start
            share = 100 * (sum(process.cpu_times()[:2]) - cpu) / elapsed
        yield Figure(f"Paced rate with a client commanding, {name}", steps / elapsed, "steps/s", least=990)
        yield Figure(
            f"Simulator CPU meanwhile, {name}", share, "% of a core", most=35 if name == "blender-psm" else None
        )


def latency() -> Iterator[Figure]:
    with simulator("blender-kuka") as (client, _):
        base, delays, pauses = client.get_obj_handle("/ambf/env/base"), [], random.Random(0)
        for number in range(1, 1001):
            time.sleep(pauses.uniform(0, 0.004))
            start = time.perf_counter()
            base.set_pos(number * 1e-4, 0, -1.3)
            while abs(base.get_pos().x - number * 1e-4) > 1e-6:
                pass
            delays.append((time.perf_counter() - start) * 1e3)
    yield Figure("set_pos until get_pos shows it, median", float(np.median(delays)), "ms", most=2)
    yield Figure("set_pos until get_pos shows it, p99", float(np.percentile(delays, 99)), "ms", most=4)


def lock_step() -> Iterator[Figure]:
    with simulator("blender-kuka", "--lock-step") as (client, _):
        base, world = client.get_obj_handle("/ambf/env/base"), client.get_world_handle()
        count, joints, start = 15000, range(7), time.perf_counter()
        for number in range(count):
            base.set_multiple_joint_pos([0.3 * math.sin(number * 1e-3)] * 7, joints)
            world.step(1)
            base.get_all_joint_pos()
        rate = count / (time.perf_counter() - start)
    yield Figure("Lock-step exchanges, blender-kuka", rate, "per s", least=3000)


def start_up() -> Iterator[Figure]:
    def seconds_to_first_state(cache: str) -> float:
        start = time.perf_counter()
        with simulator("blender-psm", AMBF_CACHE_DIR=cache) as (client, _):
            client.get_obj_handle("psm/baselink").get_pos()
            return time.perf_counter() - start

    with tempfile.TemporaryDirectory() as cache:
        yield Figure("Start to first state, blender-psm, cold cache", seconds_to_first_state(cache), "s", most=20)
        warm = float(np.median([seconds_to_first_state(cache) for _ in range(5)]))
        yield Figure("Start to first state, blender-psm, warm cache", warm, "s", most=1.5)


def memory() -> Iterator[Figure]:
    with simulator("blender-psm") as (client, process):
        command_for(client, "blender-psm", 10)
        before = process.memory_info().rss / 1e6
        yield Figure("Memory, blender-psm", before, "MB", most=250)
        command_for(client, "blender-psm", 600)
        yield Figure("Its growth over 10 minutes", process.memory_info().rss / 1e6 - before, "MB", most=0.1)
