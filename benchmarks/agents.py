"""Measurements of many agents in lock-step, and of speed factors."""

import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ambf_soccer import Match

from report import Figure
from scenes import boxes, simulator


def moment_after(world: Any, simulated: float, nap: float) -> tuple[float, float]:
    """The simulated time and the wall time, as soon as the first has passed `simulated`."""
    while (now := world.get_sim_time()) < simulated:
        time.sleep(nap)
    return now, time.perf_counter()


def many_agents() -> Iterator[Figure]:
    """Soccer with the sample teams: every agent sees, thinks and drives in each cycle, and talks in every tenth."""
    for players, least in ((3, None), (11, 1)):
        with Match(players, seed=1, seconds=21) as match:
            match.start()
            world = match.client.get_world_handle()
            (first, start), (last, end) = (moment_after(world, each, 0.05) for each in (0.5, 20.5))
            if failed := match.finish()["failed"]:
                raise RuntimeError(f"the clients of {failed} failed, so the figure would be of fewer agents")
        name = f"{2 * players} agents in lock-step, 50 cycles per simulated second"
        yield Figure(name, (last - first) / (end - start), "times real time", least=least)


def speed_factors() -> Iterator[Figure]:
    for factor in (0.5, 4):
        flags = "-s", str(factor), "--paused"
        with tempfile.TemporaryDirectory() as folder, simulator(boxes(1, Path(folder)), *flags) as (client, _):
            world, start = client.get_world_handle(), time.perf_counter()
            world.resume()
            seconds = moment_after(world, 2.0, 0.002)[1] - start
        yield Figure(f"2 simulated seconds at -s {factor}, which should take {2 / factor:g} s", seconds, "s")
        yield Figure("Its error", 100 * abs(seconds * factor / 2 - 1), "%", most=10)
