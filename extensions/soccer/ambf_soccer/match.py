"""A match: a simulator, and a client process for each robot."""

from __future__ import annotations

import contextlib
import math
import os
import subprocess
import sys
import sysconfig
import tempfile
import time
from pathlib import Path
from typing import Any

from ambf_client import Client, ClientError, SimulatorNotFound
from ambf_soccer import scenario
from ambf_soccer.errors import SoccerError
from ambf_soccer.strategies import find_strategy

RESULT_FORMAT = 1
_PACKAGES = ("ambf-soccer", "ambf-sim", "pybullet", "numpy")
_TURN_TIMEOUT = 5  # s of wall time
_GRACE = 10  # s for a process to end by itself


def _program(name: str) -> str:
    """This Python's own, which need not be on the PATH."""
    beside = Path(sysconfig.get_path("scripts"), name)
    return str(beside) if beside.exists() else name


def _end(process: subprocess.Popen[str]) -> None:
    process.terminate()
    try:
        process.communicate(timeout=_GRACE)
    except subprocess.TimeoutExpired:
        process.kill()
        process.communicate()


class Match:
    """Entering it starts the simulator, and leaving it ends every process that it started.

    Attributes:
        endpoint: The simulator's socket: `AMBF_ENDPOINT`, or a private one.
        client: A connection that controls no robot.
        players: The clients' processes by robot, after `start`.
    """

    endpoint: str
    client: Client

    def __init__(
        self,
        players: int = 3,
        seed: int = 0,
        seconds: float = 60.0,
        *,
        red: str = "team",
        blue: str = "team",
        is_paced: bool = False,
    ) -> None:
        if not 0 < seconds < math.inf:
            raise SoccerError(f"a match lasts more than 0 seconds, and ends; not {seconds}.")
        if not 0 <= seed <= 10**12:
            raise SoccerError(f"a seed is from 0 to 10^12, not {seed}.")
        self._robots, self._strategies = scenario.robot_names(players), {"red": red, "blue": blue}
        for name in (red, blue):
            find_strategy(name)
        self._size, self._seed, self._seconds, self._is_paced = players, seed, seconds, is_paced
        self._stack = contextlib.ExitStack()
        self.players: dict[str, subprocess.Popen[str]] = {}

    def __enter__(self) -> Match:
        with contextlib.ExitStack() as self._stack:
            folder = Path(self._stack.enter_context(tempfile.TemporaryDirectory(prefix="ambf-soccer-")))
            self.endpoint = os.environ.get("AMBF_ENDPOINT") or str(folder / "match.sock")
            self.client = Client("ambf_soccer", 0, transport="socket", endpoint=self.endpoint)
            self._stack.callback(self.client.clean_up)
            if self._connects():
                raise SoccerError(f"a simulator is already running at {self.endpoint}. Unset AMBF_ENDPOINT.")
            self._start_simulator(scenario.write_scenario(folder / "soccer.yaml", self._size))
            self._stack = self._stack.pop_all()
        return self

    def __exit__(self, *exception: object) -> None:
        self._stack.close()

    def _spawn(self, *command: object, **options: Any) -> subprocess.Popen[str]:
        environment = {"OPENBLAS_NUM_THREADS": "1", **os.environ, "AMBF_ENDPOINT": self.endpoint, "AMBF_ROS": "off"}
        process = subprocess.Popen(list(map(str, command)), env=environment, text=True, **options)
        self._stack.callback(_end, process)
        return process

    def _connects(self) -> bool:
        try:
            self.client.connect()
        except SimulatorNotFound:
            return False
        return True

    def _start_simulator(self, model: Path) -> None:
        settings = {"seed": self._seed, "agents.cycle": scenario.CYCLE, "agents.timeout": _TURN_TIMEOUT}
        simulator = self._spawn(
            *(_program("ambf_simulator"), "-g0", "--ros=off", "-a", model, "--agents", len(self._robots)),
            *("--timestep", scenario.TIMESTEP, "-p", round(1 / scenario.CYCLE)),
            *(f"--set={name}={value}" for name, value in settings.items()),
            *([] if self._is_paced else ["--free-run"]),
        )
        while not self._connects():
            if simulator.poll() is not None:
                raise SoccerError(f"the simulator ended with status {simulator.returncode} before the match.")
            time.sleep(0.02)

    def watch(self) -> None:
        """Open a viewer."""
        self._spawn(_program("ambf"), "view")

    def record(self, bag: str | os.PathLike[str], *, force: bool = False) -> None:
        """Call it before `start`. The file is complete once the match has been left."""
        flags = ["--force"] if force else []
        recorder = self._spawn(_program("ambf"), "record", os.path.abspath(bag), *flags, stderr=subprocess.PIPE)
        assert recorder.stderr
        if "Recording" not in (line := recorder.stderr.readline()):
            raise SoccerError(f"the match cannot be recorded: {line.strip()}")

    def start(self) -> None:
        """Start the players. Play begins once all have claimed their robots."""
        for robot in (each for each in self._robots if each not in self.players):
            strategy = self._strategies[scenario.team_of(robot)]
            command = (sys.executable, "-m", "ambf_soccer", "play", strategy, robot, "--seconds", self._seconds)
            self.players[robot] = self._spawn(*command)

    def finish(self) -> dict[str, Any]:
        """Start the players if need be, wait for the end, and return the result."""
        self.start()
        world, deadline = self.client.get_world_handle(), math.inf
        try:
            while len(gone := self._gone()) < len(self.players) and time.monotonic() < deadline:
                if not (now := world.get_sim_time()) and gone:
                    raise SoccerError(f"the client of {gone[0]} ended before the match began.")
                if now >= self._seconds - 1e-9:  # a client that hangs must not keep the result back
                    deadline = min(deadline, time.monotonic() + _GRACE)
                time.sleep(0.05)
            return self._result(world)
        except ClientError as error:
            raise SoccerError(f"the match was cut short: {error}") from error

    def _gone(self) -> list[str]:
        return [robot for robot, process in self.players.items() if process.poll() is not None]

    def _result(self, world: Any) -> dict[str, Any]:
        from importlib.metadata import version  # slow, and every player imports this module

        return {
            "format": RESULT_FORMAT,
            "scenario": scenario.VERSION,
            "versions": {name: version(name) for name in _PACKAGES},
            "seed": self._seed,
            "players": self._size,
            "strategies": dict(self._strategies),
            "seconds": round(world.get_sim_time(), 9),
            "score": {team: world.get_variable(f"score.{team}") for team in scenario.TEAMS},
            "failed": [robot for robot, process in self.players.items() if process.returncode != 0],
        }
