"""Sensors' handles."""

from __future__ import annotations

from enum import Enum
from typing import Any, Sequence, TypeVar

from .ambf_base_object import BaseObject
from .errors import ClientError
from .messages import build

__all__ = ["ContactSensor", "Sensor", "SensorBase", "SensorType"]

T = TypeVar("T")


def item_or_none(items: Sequence[T], index: int) -> T | None:
    return items[index] if -len(items) <= index < len(items) else None


class SensorType(Enum):
    RAYTRACER = 1
    CONTACT = 2


class SensorBase(BaseObject):
    _kind = "Sensor"
    object_type = "SENSOR"

    def get_type(self) -> SensorType:
        return SensorType.CONTACT if self._kind == "ContactSensor" else SensorType.RAYTRACER

    def get_parent(self) -> Any:
        """A String message."""
        return self.get_parent_name()

    def get_pose(self) -> Any:
        """A Pose message, in the parent's frame."""
        return self._field("pose")


class Sensor(SensorBase):
    """A set of rays, a force-torque sensor or an IMU. An index past the last gives None."""

    def get_count(self) -> int:
        return int(self._field("count"))

    def is_triggered(self, idx: int) -> bool | None:
        return item_or_none([bool(hit) for hit in self._field("triggered")], idx)

    def get_measurement(self, idx: int) -> float | None:
        return item_or_none(self._field("measurement"), idx)

    def get_all_measurements(self) -> list[float]:
        return list(self._field("measurement"))

    def get_sensed_object(self, idx: int) -> str | None:
        return item_or_none([name.data for name in self._field("sensed_objects")], idx)

    def get_range(self, idx: int) -> float | None:
        """A State with one range gives it for any index."""
        ranges = self._field("range")
        return item_or_none(ranges, idx if len(ranges) > 1 else 0)

    def _part(self, kind: str, message_type: str, first: int, last: int) -> Any:
        if self._field("type").data != kind:
            raise ClientError(f"{self._name} is a sensor of type {self._field('type').data}, not {kind}.")
        return build(message_type, self.get_all_measurements()[first:last])

    def get_wrench(self) -> Any:
        """Of a force-torque sensor: a Wrench message, in the sensor's frame."""
        return self._part("FORCE_TORQUE", "geometry_msgs/Wrench", 0, 6)

    def get_linear_acc(self) -> Any:
        """Of an IMU: a Vector3 in the sensor's axes, which is 9.81 upwards at rest."""
        return self._part("IMU", "geometry_msgs/Vector3", 0, 3)

    def get_angular_vel(self) -> Any:
        """Of an IMU: a Vector3 in the sensor's axes."""
        return self._part("IMU", "geometry_msgs/Vector3", 3, 6)

    def get_orientation(self) -> Any:
        """Of an IMU: a Quaternion, in the world."""
        return self._part("IMU", "geometry_msgs/Quaternion", 6, 10)


class ContactSensor(SensorBase):
    """One event for each object that touches the sensor's parent."""

    _kind = "ContactSensor"

    def get_all_contact_event(self) -> list[Any]:
        return list(self._field("contact_events"))

    def get_num_contact_events(self) -> int:
        return len(self.get_all_contact_event())

    def get_contact_event(self, idx: int) -> Any:
        return item_or_none(self.get_all_contact_event(), idx)

    def get_all_contact_object_names(self) -> list[str]:
        return [event.object_name.data for event in self.get_all_contact_event()]

    def get_contact_object_name(self, idx: int) -> str | None:
        return item_or_none(self.get_all_contact_object_names(), idx)
