"""Pluck a lemon from among limes, and drop it into a bin."""

from __future__ import annotations

from typing import Any

import numpy as np

from ambf_aerial.tasks.base import RATE, AerialTask, is_in_bin
from ambf_aerial.tasks.route import OPEN, Waypoint
from ambf_aerial.vectors import Array, length

_STRENGTH = 10.0  # N or N m, at which the stem breaks
_LIMES, _APART = 6, 0.15
_CLOSED, _WIDE = 0.545, 0.9977  # of the opening: widths of 0.05 and 0.0898 m on the hexarotors
_INSIDE_WALL = (2.0, 0.0, 1.0)


class LemonHarvesting(AerialTask):
    scenes = ("wall", "orchard")
    max_steps = 30 * RATE

    def furnish(self) -> None:
        names = ("lemon", "bin", "twig", "stalk", "strain")
        self._lemon, self._bin, self._twig, self._stalk, self._strain = (
            self.world[f"orchard/{name}"] for name in names
        )
        self._stalk.actuate(self._lemon)

    def arrange(self, random: np.random.Generator) -> None:
        places: list[Array] = []
        count, x = 1 + random.integers(_LIMES + 1), self._twig.position[0]
        while len(places) < count:
            place = np.array((x, random.uniform(-0.5, 0.5), random.uniform(1.1, 1.5)))
            places += [place] * all(length(place - other) >= _APART for other in places)
        fruit = [self._twig, *(self.world[f"orchard/lime_{number + 1}"] for number in range(_LIMES))]
        shifts = [(places[at] if at < count else _INSIDE_WALL) - each.position for at, each in enumerate(fruit)]
        for each, shift in zip(fruit, shifts, strict=True):
            self.world.move(each, shift)

    def advance(self) -> None:
        if self._stalk.held and max(map(length, self._strain.wrench.reshape(2, 3))) > _STRENGTH:
            self._stalk.release()
        is_gripped = self.manipulator.opening < _CLOSED and length(self._lemon.position - self.tool) < 0.12
        since = self.memory.get("gripped_at") if is_gripped else None
        self.memory["gripped_at"] = since or ([self.tool, self._lemon.position] if is_gripped else None)
        super().advance()

    def is_success(self) -> bool:
        return is_in_bin(self._bin, self._lemon) and self.manipulator.opening > _WIDE

    def sub_goals(self) -> dict[str, bool]:
        here = np.array((self.tool, self._lemon.position))
        tool, lemon = here - (self.memory.get("gripped_at") or here)
        have_moved = min(length(tool), length(lemon)) >= 0.02
        return {"is_grasped": have_moved and tool @ lemon >= 0.75 * length(tool) * length(lemon)}

    def observe(self) -> dict[str, Any]:
        return {"lemon_pos": self._lemon.position, "container_pos": self._bin.position}

    def waypoints(self) -> list[Waypoint]:
        lemon = self._lemon.position - (0, 0.004, 0)  # or else the finger of a hinged jaw would knock it off
        drop = self._bin.position + np.array((0, 0, 0.3))
        return [
            Waypoint(lemon - (0.15, 0, 0), gripper=OPEN, within=0.01),
            Waypoint(lemon, gripper=OPEN, speed=0.15, within=0.004),
            Waypoint(lemon, pause=0.5),
            Waypoint(lemon - (0.15, 0, 0), speed=0.08),
            Waypoint(drop, speed=0.4),
            Waypoint(drop, gripper=OPEN),
        ]
