"""The force-torque sensor."""

from __future__ import annotations

import numpy as np

from ambf_sim.description.layout import Entry
from ambf_sim.description.specs.sensors import ForceTorqueSpec
from ambf_sim.poses import Array, Pose, cross, vector
from ambf_sim.scene.objects import Site
from ambf_sim.scene.sensors.base import Sensor


class ForceTorqueSensor(Sensor):
    """Measures all that a joint transmits. It is fixed to the joint's child."""

    can_be_remounted = False

    def __init__(self, entry: Entry, site: Site) -> None:
        super().__init__(entry, site)
        assert isinstance(entry.spec, ForceTorqueSpec)
        self.listed_joint, self.noise = site.contents.joints[entry.ends[1]], entry.spec.noise
        if not entry.spec.is_placed:
            self.local_pose = Pose(vector((self.carrier_part.frame @ self.listed_joint.frames[1])[:3, 3]))

    @property
    def parent_name(self) -> str:
        return self.scene_entry.ends[0].spec.identifier

    @property
    def wrench(self) -> Array:
        """The force and torque of the child on the parent in the last step, in the sensor's frame."""
        if (reaction := self._stage.reactions().get(self.listed_joint)) is None:
            return self._noisy(np.zeros(6), self.noise)
        frame, (force, torque) = reaction.child_frame @ self.local_pose.matrix, reaction.whole.reshape(2, 3)
        in_world = np.array((force, torque + cross(reaction.pivot - frame[:3, 3], force)))
        return self._noisy((in_world @ frame[:3, :3]).ravel(), self.noise)
