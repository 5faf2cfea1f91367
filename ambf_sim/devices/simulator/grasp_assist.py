"""Fixing to a closed gripper the body that its proximity sensors detect."""

from __future__ import annotations

from collections.abc import Collection

from ambf_sim.poses import Pose, invert
from ambf_sim.scene.bodies.rigid_body import RigidBody
from ambf_sim.scene.scene import Scene
from ambf_sim.scene.sensors.rays import ProximitySensor


class GraspAssist:
    """`bodies` are the root link and those below it. Scenery, and the rest of its own robot, are never held."""

    def __init__(self, scene: Scene, device: int, root: RigidBody, bodies: Collection[RigidBody]) -> None:
        self._stage, self._device, self._root = scene.stage, device, root
        parts, sensors = {body.part for body in bodies}, scene.roster.of_type(ProximitySensor)
        self._sensors = [each for each in sensors if each.carrier_part in parts and each.type == "proximity"]
        self._own = set(root.mechanism)
        self._held: tuple[RigidBody, Pose] | None = None

    def close(self) -> None:
        """It takes hold of what it senses, if it holds nothing."""
        pose_of = self._stage.inertial_pose
        for sensor in self._sensors:
            for body in sensor.sensed if sensor.is_in_world and not self._held else ():
                if isinstance(body, RigidBody) and body.mass and body not in self._own:
                    self._held = body, Pose.of(invert(pose_of(self._root.part)) @ pose_of(body.part))
                    break

    def keep(self) -> None:
        """Before each update, as new solvers have no welds."""
        if self._held and not self._held[0].is_in_world:
            self.open()
        if self._held and self._device not in self._root.tether.welds:
            self._root.weld_to_tether(self._device, *self._held)

    def open(self) -> None:
        if self._held and self._device in self._root.tether.welds:
            self._root.unweld_from_tether(self._device)
        self._held = None
