"""A sensor that tells where named bodies are."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import ClassVar

import numpy as np

from ambf_sim.extend import CustomSensor, Parameter
from ambf_soccer.lookup import Lookup

_UNSEEN = (math.nan,) * 3


class Vision(CustomSensor):
    """Range, azimuth and elevation of each target. It looks along its x axis, z is up, and nothing hides a target."""

    parameters: ClassVar[Mapping[str, Parameter]] = {
        "targets": Parameter(list, "Bodies, by any part of their names."),
        "view": Parameter(math.radians(120), "The full angle, across and upwards.", least=0, most=6.3, unit="rad"),
        "nearest": Parameter(0.1, "Nothing nearer is seen.", least=0, unit="m"),
        "noise": Parameter(True, "False switches off the next four."),
        "range noise": Parameter(0.000965, "A standard deviation, as a share of the range.", least=0),
        "azimuth noise": Parameter(math.radians(0.1225), "A standard deviation.", least=0, unit="rad"),
        "elevation noise": Parameter(math.radians(0.148), "A standard deviation.", least=0, unit="rad"),
        "offset noise": Parameter(0.005, "The most that its mounting is off along each axis.", least=0, unit="m"),
    }

    @property
    def size(self) -> int:
        return 3 * len(self.settings["targets"])

    def reset(self) -> None:
        self._find = Lookup(self.world)
        self._offsets: dict[int, list[float]] = {}

    def _offset(self) -> list[float]:
        """The seed may change at any time, and making a generator costs as much as the rest of a reading."""
        if (seed := self.world.variables["seed"]) not in self._offsets:
            most = self.settings["offset noise"]
            self._offsets = {seed: self.random(is_fixed=True).uniform(-most, most, 3).tolist()}
        return self._offsets[seed]

    def _sight(self, x: float, y: float, z: float) -> tuple[float, float, float]:
        distance, azimuth, elevation = math.hypot(x, y, z), math.atan2(y, x), math.atan2(z, math.hypot(x, y))
        is_seen = distance > self.settings["nearest"] and max(abs(azimuth), abs(elevation)) <= self.settings["view"] / 2
        return (distance, azimuth, elevation) if is_seen else _UNSEEN

    def read(self) -> np.ndarray:
        settings, frame = self.settings, self.frame
        places = np.array([body.position if body else _UNSEEN for body in map(self._find, settings["targets"])])
        local = (places - frame[:3, 3]) @ frame[:3, :3] - (self._offset() if settings["noise"] else 0.0)
        sights = np.array([self._sight(*each) for each in local.tolist()])
        if settings["noise"]:
            errors = self.random().standard_normal(sights.shape)
            errors *= settings["range noise"], settings["azimuth noise"], settings["elevation noise"]
            errors[:, 0] *= sights[:, 0]
            sights += errors
        return sights
