"""The inertial measurement unit."""

from __future__ import annotations

from typing import Annotated, NamedTuple

import numpy as np

from ambf_sim.description.layout import Entry
from ambf_sim.description.specs.sensors import ImuSpec
from ambf_sim.poses import Array, Vector, moved, quaternion_of, vector
from ambf_sim.scene.objects import Site
from ambf_sim.scene.sensors.base import Sensor
from ambf_sim.state.schema import Field


class ImuState(NamedTuple):
    velocity_before: Annotated[Vector | None, Field(unit="m/s")] = None


class Imu(Sensor):
    """A gyroscope and an accelerometer, which read in the sensor's axes."""

    state_record = ImuState

    def __init__(self, entry: Entry, site: Site) -> None:
        super().__init__(entry, site)
        assert isinstance(entry.spec, ImuSpec)
        self.noise = entry.spec.noise
        self._velocity_before: Vector | None = None

    @property
    def acceleration(self) -> Array:
        """Over the last step, less gravity: 9.81 upwards at rest, and zero in free fall."""
        return self.measurement()[:3]

    @property
    def angular_velocity(self) -> Array:
        return self.measurement()[3:6]

    @property
    def orientation(self) -> Array:
        """Of the sensor in the world, without noise: x, y, z, w."""
        return self.measurement()[6:]

    def _velocity(self) -> Array:
        motion = self._stage.coupler.motion(self.carrier_part)
        return motion.velocity_at(moved(motion.frame, np.array(self.local_pose.position)))

    def measurement(self) -> Array:
        """Acceleration, angular velocity and orientation, as its State has them."""
        stage, axes = self._stage, self.world_frame()[:3, :3]
        gain = np.zeros(3) if self._velocity_before is None else self._velocity() - self._velocity_before
        felt = gain / stage.timestep - (self.carrier_part.gravity or stage.gravity)
        both = np.array((felt, stage.coupler.motion(self.carrier_part).spin)) @ axes
        return np.concatenate((self._noisy(both.ravel(), self.noise), quaternion_of(axes)))

    def _mark(self) -> None:
        self._velocity_before = vector(self._velocity())

    def save_state(self) -> ImuState:
        return ImuState(self._velocity_before)

    def restore_state(self, saved: ImuState) -> None:
        self._velocity_before = saved.velocity_before

    def reset_state(self) -> None:
        self._velocity_before = None

    def on_build(self) -> None:
        self._stage.schedule.markers.append(self._mark)
