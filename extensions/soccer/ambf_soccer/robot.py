"""A client's side of one robot."""

from __future__ import annotations

import cmath
import math
from collections.abc import Iterator
from typing import NamedTuple

from ambf_client import Client, Message
from ambf_soccer.errors import SoccerError
from ambf_soccer.scenario import TRACK, WHEEL_RADIUS, team_of

_KICK = 0.06  # s
_GRAIN = 1 / 64  # rad/s. Multiples survive a bag's 32-bit numbers, so a replay gets the very same commands


class View(NamedTuple):
    """Places on the ground as complex numbers, in metres: real is ahead, imaginary to the left. NaN when unseen."""

    time: float
    ball: complex
    own_goal: complex
    other_goal: complex


class Robot:
    """Claims the robot `name`, such as "red1", and plays until the simulated time `until`."""

    def __init__(self, client: Client, name: str, until: float = math.inf) -> None:
        if not any(each.endswith(f"/{name}/kicker") for each in client.get_obj_names()):
            raise SoccerError(f"the simulator has no soccer robot called {name!r}. They are red1, blue1 and so on.")
        self.name, self.team = name, team_of(name)
        self.number = int(name.removeprefix(self.team))
        self._until, self._time, self._kick_ends = until, 0.0, 0.0
        self._world = client.get_world_handle()
        self._base, self._vision, self._kicker = (
            client.get_obj_handle(f"/{name}/{part}") for part in ("base", "vision", "kicker")
        )
        self._world.claim(f"/{name}/base")

    def cycles(self) -> Iterator[View]:
        """What it sees in each cycle. Asking for the next ends the turn."""
        while (time := self._world.get_sim_time()) < self._until - 1e-9:
            self._time, seen = time, self._vision.get_all_measurements()
            yield View(time, *(cmath.rect(seen[at] * math.cos(seen[at + 2]), seen[at + 1]) for at in (0, 3, 6)))
            self._world.end_turn()

    def drive(self, speed: float, turn: float) -> None:
        """In m/s, and rad/s to the left. It holds until the next call."""
        rims = speed - turn * TRACK / 2, speed + turn * TRACK / 2
        self._base.set_multiple_joint_vel([round(rim / WHEEL_RADIUS / _GRAIN) * _GRAIN for rim in rims], [0, 1])

    def kick(self) -> None:
        """It does nothing while the last kick lasts."""
        if self._time > self._kick_ends:
            self._kick_ends = self._time + _KICK + 1e-9
            with self._kicker.lasting(_KICK):
                self._kicker.actuate()

    def say(self, text: str) -> None:
        self._world.say(text, f"{self.team}_radio")

    def hear(self) -> list[Message]:
        """What team-mates have said since the last call."""
        return list(self._world.hear(f"{self.team}_radio"))
