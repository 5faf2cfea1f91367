"""A constraint actuator's handle."""

from __future__ import annotations

from typing import Any

from ambf_client.ambf_base_object import BaseObject
from ambf_client.handle import finite
from ambf_client.messages import build, flatten

__all__ = ["Actuator"]


class Actuator(BaseObject):
    _kind = "Actuator"
    object_type = "ACTUATOR"

    def actuate(self, obj_name: str, pose: Any = None) -> None:
        """Hold a body where it is, or with its frame `pose` at the actuator."""
        offset = (
            {} if pose is None else {"body_offset": build("geometry_msgs/Pose", finite(flatten(pose), 7, "a pose"))}
        )
        self._edit(
            actuate=True,
            body_name=build("std_msgs/String", obj_name),
            use_offset=pose is not None,
            use_sensor_data=False,
            **offset,
        )

    def actuate_from_sensor_data(self, sensor_identifer: str) -> None:
        """Hold what a proximity sensor detects. The argument's spelling is AMBF's."""
        self._edit(actuate=True, use_sensor_data=True, sensor_identifier=build("std_msgs/String", sensor_identifer))

    def deactuate(self) -> None:
        self._edit(actuate=False, use_sensor_data=False, sensor_identifier=build("std_msgs/String", ""))
