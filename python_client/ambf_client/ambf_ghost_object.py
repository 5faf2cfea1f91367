"""A ghost object's handle."""

from __future__ import annotations

from typing import Any

from .ambf_base_object import BaseObject
from .ambf_sensor import item_or_none

__all__ = ["GhostObject"]


class GhostObject(BaseObject):
    _kind = "GhostObject"
    object_type = "GHOST"

    def get_all_sensed_obj_names(self) -> list[str]:
        """The identifiers of the objects that overlap it."""
        return [name.data for name in self._field("sensed_objects")]

    def get_sensed_obj_name(self, idx: int) -> str | None:
        return item_or_none(self.get_all_sensed_obj_names(), idx)

    def get_pose(self) -> Any:
        """A Pose message, in the parent's frame."""
        return self._field("pose")
