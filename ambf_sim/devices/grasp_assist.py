"""Fixing to a closed gripper the body that its proximity sensors detect."""

from __future__ import annotations

from collections.abc import Collection

from ambf_sim.poses import Pose, invert
from ambf_sim.scene.bodies.rigid_body import RigidBody
from ambf_sim.scene.sensors.rays import ProximitySensor
from ambf_sim.solvers.coupler import Coupler
from ambf_sim.solvers.handles import Welding


class GraspAssist:
    """`bodies` are the root link and those below it. Scenery, and the rest of its own robot, are never held."""

    def __init__(self, root: RigidBody, bodies: Collection[RigidBody]) -> None:
        self._root, parts = root, {body.part for body in bodies}
        sensors = (each for each in root._roster.objects if isinstance(each, ProximitySensor))
        self._sensors = [each for each in sensors if each.carrier_part in parts and each.type == "proximity"]
        self._own = next(each.bodies for each in root._roster.contents.mechanisms if root.part in each.bodies)
        self._held: tuple[RigidBody, Pose] | None = None
        self._weld: tuple[Coupler, Welding] | None = None

    def close(self) -> None:
        """It takes hold of what it senses, if it holds nothing."""
        stage, root = self._root._stage, self._root.part
        for sensor in self._sensors:
            for body in sensor.sensed if sensor.is_in_world and not self._held else ():
                if isinstance(body, RigidBody) and body.mass and body.part not in self._own:
                    self._held = body, Pose.of(invert(stage.inertial_pose(root)) @ stage.inertial_pose(body.part))
                    break

    def keep(self) -> None:
        """Before each update, as a new engine has no welds."""
        if self._held and not self._held[0].is_in_world:
            self.open()
        engine = self._root._stage.coupler
        if self._held and not (self._weld and self._weld[0] is engine):
            self._weld = (
                engine,
                engine.solver_of(self._held[0].part).weld(self._held[0].part, self._root.part, self._held[1]),
            )

    def open(self) -> None:
        stage = self._root._stage
        if self._weld and stage.is_current(self._weld[0]):
            stage.reactions()  # of the last step, while its weld is still there
            self._weld[1].end()
        self._held = self._weld = None
