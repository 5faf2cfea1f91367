"""Fixing to a closed gripper the body that its proximity sensors detect."""

from __future__ import annotations

from collections.abc import Collection

from ambf_sim.physics.engine import Engine
from ambf_sim.physics.ties import Welding
from ambf_sim.poses import Pose, invert
from ambf_sim.scene.rigid_body import RigidBody
from ambf_sim.scene.sensors.rays import ProximitySensor


class GraspAssist:
    """`bodies` are the root link and those below it. Scenery, and the rest of its own robot, are never held."""

    def __init__(self, root: RigidBody, bodies: Collection[RigidBody]) -> None:
        self._root, parts = root, {body._part for body in bodies}
        sensors = (each for each in root._stage.objects if isinstance(each, ProximitySensor))
        self._sensors = [each for each in sensors if each._carrier in parts and each.type == "proximity"]
        self._own = next(each.bodies for each in root._stage.mechanisms if root._part in each.bodies)
        self._held: tuple[RigidBody, Pose] | None = None
        self._weld: tuple[Engine, Welding] | None = None

    def close(self) -> None:
        """It takes hold of what it senses, if it holds nothing."""
        stage, root = self._root._stage, self._root._part
        for sensor in self._sensors:
            for body in sensor.sensed if sensor._site_stage and not self._held else ():
                if isinstance(body, RigidBody) and body.mass and body._part not in self._own:
                    self._held = body, Pose.of(invert(stage.inertial_pose(root)) @ stage.inertial_pose(body._part))
                    break

    def keep(self) -> None:
        """Before each update, as a new engine has no welds."""
        if self._held and not self._held[0]._site_stage:
            self.open()
        engine = self._root._stage.engine
        if self._held and not (self._weld and self._weld[0] is engine):
            self._weld = engine, engine.weld(self._held[0]._part, self._root._part, self._held[1])

    def open(self) -> None:
        stage = self._root._stage
        if self._weld and self._weld[0] is stage._engine:
            stage.reactions()  # of the last step, while its weld is still there
            self._weld[1].end()
        self._held = self._weld = None
