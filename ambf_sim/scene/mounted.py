"""Cameras and lights: objects that are a pose in their parent's frame."""

from __future__ import annotations

from typing import Any

import numpy as np

from ambf_sim.description.layout import Entry
from ambf_sim.description.scenery import MountedSpec
from ambf_sim.poses import Array, Numbers
from ambf_sim.scene import checks
from ambf_sim.scene.objects import SceneObject, Site


class Mounted(SceneObject):
    def __init__(self, entry: Entry, site: Site) -> None:
        super().__init__(entry, site)
        assert isinstance(entry.spec, MountedSpec)
        self._spec = entry.spec
        self._pose = entry.spec.location

    @property
    def parent_name(self) -> str:
        """As the file gives it; empty for the world."""
        return self._spec.parent.text if self._spec.parent else ""

    @property
    def position(self) -> Array:
        """In the parent's frame."""
        return np.array(self._pose.position)

    @property
    def quaternion(self) -> Array:
        return np.array(self._pose.quaternion)

    def set_pose(self, position: Numbers, quaternion: Numbers | None = None) -> None:
        self._pose = checks.pose(position, self._pose.quaternion if quaternion is None else quaternion, self.name)

    def _save(self) -> Any:
        return self._pose

    def _restore(self, saved: Any) -> None:
        self._pose = saved

    def _reset(self) -> None:
        self._pose = self._spec.location


class Camera(Mounted):
    _limitation = "cameras have a pose but make no pictures in this version."


class Light(Mounted):
    _limitation = "lights have a pose but nothing is drawn in this version."
