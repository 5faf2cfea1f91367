"""An actuator's handle."""

from __future__ import annotations

from typing import Any

import numpy as np

from .ambf_base_object import BaseObject
from .errors import ClientError, CommandRefused
from .handle import finite
from .messages import build, flatten
from .ports import shape_of

__all__ = ["Actuator"]


def _text(name: Any, what: str) -> str:
    if not isinstance(name, str):
        raise CommandRefused(f"{what} must be text, not {name!r}.")
    return name


class Actuator(BaseObject):
    _kind = "Actuator"
    object_type = "ACTUATOR"

    def actuate(self, obj_name: str = "", pose: Any = None) -> None:
        """Hold a body where it is, or bring it to where `pose`, in its inertial frame, is the actuator's.

        A blade, an emitter or suction takes no body, and is switched on.
        """
        offset = (
            {}
            if pose is None
            else {
                "body_offset": build(
                    "geometry_msgs/Pose", finite(flatten(pose) if hasattr(pose, "position") else pose, 7, "a pose")
                )
            }
        )
        self._edit(
            actuate=True,
            body_name=build("std_msgs/String", _text(obj_name, "a body's name")),
            use_offset=pose is not None,
            use_sensor_data=False,
            **offset,
        )

    def actuate_from_sensor_data(self, sensor_identifer: str) -> None:
        """Hold what a proximity sensor detects. The argument's spelling is AMBF's."""
        self._edit(
            actuate=True,
            use_sensor_data=True,
            sensor_identifier=build("std_msgs/String", _text(sensor_identifer, "a sensor's identifier")),
        )

    def deactuate(self) -> None:
        was_actuated = self._cmd.actuate
        self._edit(actuate=False, use_sensor_data=False, sensor_identifier=build("std_msgs/String", ""))
        if was_actuated:  # an `actuate` that follows at once would otherwise replace it unsent
            self._transport.send_now(self.binding)

    def is_actuated(self) -> bool:
        """Whether it holds a body, or is on. An emitter whose pool is empty is not."""
        return bool(self._field("actuated"))

    def command(self, name: str, values: Any) -> None:
        """Give numbers to an input of a package's actuator, or let go of it with None."""
        size = self._transport.open_input(self.binding, name)
        numbers = [] if values is None else finite(np.array(values, object).ravel(), size, f"{name} for {self._name}")
        if self.binding.inputs and not self.binding.is_timing:  # each one counts, and in this order
            self._transport.send_now(self.binding)
        with self._transport.lock:
            self._begin_edit()
            self.binding.inputs[name] = numbers

    def read(self, name: str) -> Any:
        """An output of such an actuator, as an array."""
        reading = self._transport.output(self.binding, name)
        return np.array(reading.numbers, float).reshape(shape_of(reading.dimensions))

    def get_labels(self, name: str, axis: int = 0) -> list[str]:
        """What an output's numbers stand for, along one axis. Empty if they have no labels."""
        dimensions = self._transport.output(self.binding, name).dimensions
        if axis not in range(len(dimensions)):
            raise ClientError(f"the axes of {name} are {list(range(len(dimensions)))}, not {axis!r}.")
        labels = dimensions[axis]
        return [] if isinstance(labels, int) else list(labels)

    def _amount(self, name: str, *types: str) -> float:
        own = self._field("type").data
        if own not in types:
            raise ClientError(f"{self._name} is an actuator of type {own}, not {' or '.join(types)}.")
        return self._transport.amount(self.binding, name)

    def get_volume(self) -> float:
        """That an emitter or suction has moved since the last reset, in m^3."""
        return self._amount("volume", "EMITTER", "SUCTION")

    def get_remaining(self) -> float:
        """In an emitter's pool, in m^3."""
        return self._amount("remaining", "EMITTER")
