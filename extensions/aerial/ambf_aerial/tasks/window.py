"""Wipe four stains off a window with a sponge."""

from __future__ import annotations

from typing import Any

import numpy as np

from ambf_aerial.tasks.base import RATE, AerialTask, point_on
from ambf_aerial.tasks.route import Waypoint
from ambf_aerial.vectors import length

_STAINS, _SPREAD = 4, 0.35
_FORCE, _REACH, _GRACE = 1.25, 0.08, 10  # N; m from the sponge's centre; steps
_HALF_SPONGE = 0.06  # m


class WipeWindow(AerialTask):
    scenes = ("window",)
    max_steps = 20 * RATE
    held = "window/sponge"
    is_shut = True
    events = ({"target": "window/pane", "shift": [0.2, 0.2, 0], "friction": [0.5, 1.5]},)

    def furnish(self) -> None:
        self._pane, self._sponge, self._touch = (self.world[f"window/{name}"] for name in ("pane", "sponge", "touch"))
        self._stains = [self.world[f"window/stain_{number + 1}"] for number in range(_STAINS)]

    def arrange(self, random: np.random.Generator) -> None:
        places = [point_on(self._pane, -0.005, *random.uniform(-_SPREAD, _SPREAD, 2)) for _ in self._stains]
        shifts = [place - stain.position for stain, place in zip(self._stains, places, strict=True)]
        for stain, shift in zip(self._stains, shifts, strict=True):
            self.world.move(stain, shift)

    def begin(self) -> None:
        self.memory["stains"] = np.array([each.position for each in self._stains])
        self.memory["visible"] = [True] * _STAINS
        super().begin()

    def advance(self) -> None:
        near = np.linalg.norm(self.memory["stains"] - self._sponge.position, axis=1) < _REACH
        if self.memory["steps"] >= _GRACE and (due := np.flatnonzero(near & self.memory["visible"])).size:
            force = sum(length(each.force) for each in self._touch.contacts if each.body is self._pane)
            for index in due if force > _FORCE else ():
                self.memory["visible"][index] = False
                self._stains[index].set_pose(self._pane.position)  # inside it, where it does not show
        super().advance()

    def is_success(self) -> bool:
        return not any(self.memory["visible"])

    def sub_goals(self) -> dict[str, bool]:
        return {f"is_stain_{index + 1}_gone": not each for index, each in enumerate(self.memory["visible"])}

    def observe(self) -> dict[str, Any]:
        return {"stain_pos": self.memory["stains"], "stain_visible": self.memory["visible"]}

    def waypoints(self) -> list[Waypoint]:
        grip = self.tool - point_on(self._sponge, _HALF_SPONGE)
        places = [each + grip for each in sorted(self.memory["stains"], key=lambda place: place[1])]
        # Pressing makes the sponge slip in the fingers, so each stroke goes deeper.
        depths = np.outer(range(1, _STAINS + 1), (0.002, 0, 0))
        strokes = [Waypoint(place, speed=0.25, pause=0.3) for place in places + depths]
        return [Waypoint(places[0] - (0.08, 0, 0)), strokes[0]._replace(speed=0.08), *strokes[1:]]
