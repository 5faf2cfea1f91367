"""What all sensors share."""

from __future__ import annotations

import zlib

import numpy as np

from ambf_sim.description.layout import Entry
from ambf_sim.description.specs.sensors import Noise, SensorSpec
from ambf_sim.poses import Array
from ambf_sim.registry import SENSORS
from ambf_sim.scene.bodies.mounted import Attached
from ambf_sim.scene.objects import SceneObject, Site


class Sensor(Attached):
    can_be_remounted = True

    def __init__(self, entry: Entry, site: Site) -> None:
        super().__init__(entry, site)
        assert isinstance(entry.spec, SensorSpec)
        self._type, self.mark_size = entry.spec.type, entry.spec.visible_size

    @property
    def type(self) -> str:
        """One of "proximity", "resistance", "contact", "force torque" and "imu", or one that a package adds."""
        return self._type

    def _noisy(self, values: Array, noise: Noise) -> Array:
        """The noise follows from the seed and the step, so it repeats however often the sensor is read."""
        if not (noise.linear or noise.angular):
            return values
        seed = zlib.crc32(self.name.encode(errors="replace")) if noise.seed is None else noise.seed
        random = np.random.default_rng((seed, self._stage.steps, self._stage.noise_key))
        noisy: Array = random.normal(values, np.repeat(noise[:2], 3))
        return noisy


def create_sensor(entry: Entry, site: Site) -> SceneObject:
    assert isinstance(entry.spec, SensorSpec)
    sensor: SceneObject = SENSORS[entry.spec.type](entry, site)
    return sensor
