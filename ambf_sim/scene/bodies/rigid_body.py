"""A rigid body, and the joints below it."""

from __future__ import annotations

import reprlib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from ambf_sim.description.layout import Entry, reported_joints
from ambf_sim.description.specs.height_maps import HeightMap
from ambf_sim.errors import CommandError, NameLookupError, listing, quote, suggestion
from ambf_sim.geometry.terrain import height_at
from ambf_sim.model.mechanisms import BodyPart
from ambf_sim.poses import ZERO, Array, Numbers, Pose, cross
from ambf_sim.scene import checks
from ambf_sim.scene.bodies.joint import Joint, Mode
from ambf_sim.scene.control.cartesian import BodyCommand, CartesianController
from ambf_sim.scene.control.target_velocity import TargetMotion
from ambf_sim.scene.control.tether import Reference, Servos, Tether
from ambf_sim.scene.objects import Physical, Roster, Site
from ambf_sim.state.journal import command

__all__ = ["RigidBody"]

JointValues = Mapping[Any, float] | Numbers


class BodyState(NamedTuple):
    command: BodyCommand | None
    target_twist: tuple[TargetMotion | None, ...] = ()


class RigidBody(Physical):
    """A rigid body. Every array that it returns is a new one. Commands are held until replaced or released."""

    part: BodyPart
    state_record = BodyState

    def __init__(self, entry: Entry, site: Site) -> None:
        super().__init__(entry, site)
        self.controller = CartesianController(site.stage, self.part)
        self.listed_joints: Sequence[Joint] = ()
        self.sensing_joints: Sequence[Joint] = ()
        self._tether: Tether | None = None

    @property
    def mass(self) -> float:
        """In kg; 0 for a static body."""
        return self.part.spec.mass

    @property
    def inertia(self) -> Array:
        """The principal moments in kg m^2."""
        return np.array(self.part.inertial.moments)

    @property
    def position(self) -> Array:
        """Of the body frame, in the world."""
        return self._stage.body(self.part)[:3].copy()

    @property
    def quaternion(self) -> Array:
        """Of the body frame, in the world: x, y, z, w."""
        return self._stage.body(self.part)[3:7].copy()

    @property
    def centre_of_mass(self) -> Array:
        """In the world."""
        return self._stage.inertial_pose(self.part)[:3, 3]

    @property
    def inertia_tensor(self) -> Array:
        """About the centre of mass, in world axes."""
        axes = self._stage.inertial_pose(self.part)[:3, :3]
        tensor: Array = axes * self.part.inertial.moments @ axes.T
        return tensor

    @property
    def mechanism(self) -> list[RigidBody]:
        """All the bodies that joints tie it to, and itself."""
        self.require_in_world()
        own = next(each for each in self._roster.contents.mechanisms if self.part in each.bodies)
        return [self._roster.owner(part, RigidBody) for part in own.bodies]

    @property
    def linear_velocity(self) -> Array:
        """Of the centre of mass, in world axes."""
        return self._stage.body(self.part)[7:10].copy()

    @property
    def angular_velocity(self) -> Array:
        return self._stage.body(self.part)[10:].copy()

    @property
    def wrench(self) -> Array:
        """The force and torque on the body from its joints that have `enable feedback`, in its inertial frame."""
        frame, total = self._stage.inertial_pose(self.part), np.zeros((2, 3))
        for joint in self.sensing_joints:
            force, torque = joint.reaction.reshape(2, 3) * (1 if joint.part.parent is self.part else -1)
            pivot = (self._stage.inertial_pose(joint.part.parent) @ joint.part.frames[0])[:3, 3]
            total += force, torque + cross(pivot - frame[:3, 3], force)
        return (total @ frame[:3, :3]).ravel()

    @property
    def joint_names(self) -> list[str]:
        """The joints below this body that are not passive, in AMBF's order."""
        return [joint.scene_entry.spec.name for joint in self.listed_joints]

    @property
    def joint_positions(self) -> Array:
        return self._stage.joints()[[joint.row for joint in self.listed_joints], 0]

    @property
    def joint_velocities(self) -> Array:
        return self._stage.joints()[[joint.row for joint in self.listed_joints], 1]

    @property
    def joint_efforts(self) -> Array:
        return np.array([joint.effort for joint in self.listed_joints])

    def set_joint_positions(self, positions: JointValues) -> None:
        """Give targets to the joints' controllers: a map from index or name, or one value for every joint."""
        self._command_joints("position", positions)

    def set_joint_velocities(self, velocities: JointValues) -> None:
        self._command_joints("velocity", velocities)

    def set_joint_efforts(self, efforts: JointValues) -> None:
        """In N m or N. An effort of 0 leaves a joint limp."""
        self._command_joints("effort", efforts)

    def set_pose(self, position: Numbers, quaternion: Numbers | None = None) -> None:
        """Place a static body at once, or give a target to a moving body's controller."""
        pose = checks.pose(position, self.quaternion if quaternion is None else quaternion, self.name)
        self._command_body(BodyCommand("pose", *pose))

    def set_twist(self, linear: Numbers, angular: Numbers = ZERO) -> None:
        """In world axes."""
        halves = (
            checks.three(linear, f"the velocity for {self.name}"),
            checks.three(angular, f"the spin for {self.name}"),
        )
        self._command_body(BodyCommand("twist", *halves))

    def set_wrench(self, force: Numbers, torque: Numbers = ZERO) -> None:
        """In world axes, at the centre of mass."""
        halves = checks.three(force, f"the force for {self.name}"), checks.three(torque, f"the torque for {self.name}")
        self._command_body(BodyCommand("wrench", *halves) if halves != (ZERO, ZERO) else None)

    def release(self) -> None:
        """Drop the body's own command, and leave its joints limp."""
        self.drop_command()
        for joint in self.listed_joints:
            joint.drop_command()

    def height_at(self, x: float, y: float) -> float | None:
        solid = self.part.solid
        if not (isinstance(self.part.spec.collision, HeightMap) and solid and solid.triangles is not None):
            return None
        return height_at(solid.triangles, self._stage.coupler.motion(self.part).frame, x, y)

    @command("set")
    def _command_body(self, given: BodyCommand | None) -> None:
        self.require_in_world()
        self.controller.set(given)

    @property
    def tether(self) -> Tether:
        """What input devices have tied to it since the solvers were built."""
        self._own_stage.build()
        self._tether = self._tether or Tether(self._stage, self.part)
        return self._tether

    @command("tether gains")
    def tune_tether(self, device: int, servos: Servos) -> None:
        self.tether.servos[device] = servos

    @command("tether")
    def draw_tether(self, device: int, reference: Reference) -> None:
        """Of a body with mass, after `tune_tether`."""
        self.tether.draw(device, reference)

    @command("weld")
    def weld_to_tether(self, device: int, held: RigidBody, pose: Pose) -> None:
        """`pose` is of the held body's inertial frame, in this one's."""
        self.tether.weld(device, held.part, pose)

    @command("unweld")
    def unweld_from_tether(self, device: int) -> None:
        self.tether.unweld(device)

    def listed_joint(self, key: Any) -> Joint:
        if isinstance(key, str):
            names = self.joint_names
            if key not in names:
                raise NameLookupError(
                    f"{self.name} has no joint {quote(key)}.{suggestion(key, names)} It has {listing(names, key)}."
                )
            return self.listed_joints[names.index(key)]
        if not hasattr(key, "__index__") or not 0 <= key < len(self.listed_joints):
            raise CommandError(
                f"{self.name} has {len(self.listed_joints)} joints, so there is no joint {reprlib.repr(key)}."
            )
        return self.listed_joints[int(key)]

    def _command_joints(self, mode: Mode, values: JointValues) -> None:
        if not isinstance(values, Mapping):
            if (
                not isinstance(values, Sequence | np.ndarray)
                or getattr(values, "ndim", 1) != 1
                or len(values) != len(self.listed_joints)
            ):
                raise CommandError(
                    f"{self.name} has {len(self.listed_joints)} joints, but got {reprlib.repr(values)}. "
                    "Give one value for each, or a dict for some of them."
                )
            values = dict(enumerate(values))
        what = f"a joint {mode} for {self.name}"
        for joint, value in [(self.listed_joint(key), checks.finite(value, what)) for key, value in values.items()]:
            joint.command(mode, value)

    def save_state(self) -> BodyState:
        return BodyState(self.controller.command, self.controller.save())

    def restore_state(self, saved: BodyState) -> None:
        self.controller.command = saved.command
        self.controller.restore(saved.target_twist)

    def reset_state(self) -> None:
        self.controller.restore(())

    def on_build(self) -> None:
        super().on_build()
        self._tether = None
        self.controller.resume()

    def require_holdable(self, verb: str) -> None:
        if verb == "dragged" and not self.mass:
            raise CommandError(f"{self.name} is static, so it cannot be dragged.")

    def drop_command(self) -> None:
        self._command_body(None)


def list_joints(roster: Roster) -> None:
    """Tells each body which joints it lists, and which measure its load."""
    joints = {each.scene_entry: each for each in roster.of_type(Joint)}
    below, sensing = reported_joints(joints), defaultdict(list)
    for entry, joint in joints.items():
        for end in entry.ends if joint.part.spec.has_feedback else ():
            sensing[end].append(joint)
    for body in roster.of_type(RigidBody):
        body.listed_joints = [joints[entry] for entry in below.get(body.scene_entry, ())]
        body.sensing_joints = sensing.get(body.scene_entry, ())
