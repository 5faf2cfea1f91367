"""What actuators share, and the constraint actuator, which holds a body to its parent."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ambf_sim.description.layout import Entry
from ambf_sim.description.specs.attachments import ActuatorSpec
from ambf_sim.errors import CommandError
from ambf_sim.poses import (
    Array,
    Numbers,
    Pose,
    Vector,
    invert,
    rotation_from_vector,
    rotation_vector,
    transform,
    vector,
)
from ambf_sim.registry import ACTUATORS
from ambf_sim.scene import checks
from ambf_sim.scene.bodies.mounted import Attached
from ambf_sim.scene.bodies.rigid_body import RigidBody
from ambf_sim.scene.bodies.soft_body import SoftBody
from ambf_sim.scene.objects import SceneObject, Site
from ambf_sim.scene.sensors.ray_batch import RayBatch
from ambf_sim.scene.sensors.rays import ProximitySensor
from ambf_sim.solvers.bullet.ties import WELD_LAG, Welding

if TYPE_CHECKING:
    from ambf_sim.solvers.soft.holding import Hold

Holdable = RigidBody | SoftBody

_SHORTEST_GLIDE = 0.1  # s
_SPEED, _SPIN = 0.3, 3.0  # m/s and rad/s, on average, at which a body comes to an offset
_LONGEST_GLIDE = 3.0  # s
_STILL = (1e-3, 1e-1)  # m/s and rad/s: a body that moves less is held at once


class _Glide(NamedTuple):
    """The held body's way from `start` to `goal`, in the parent's inertial frame. It sets out at its own velocity."""

    start: Pose
    goal: Pose
    velocity: Vector
    spin: Vector
    duration: float

    def pose(self, time: float) -> Pose:
        if time >= self.duration:
            return self.goal
        part, start, goal = time / self.duration, self.start.matrix, self.goal.matrix
        arrived, coasted = part**2 * (3 - 2 * part), time * (1 - part) ** 2
        turn = rotation_vector(goal[:3, :3] @ start[:3, :3].T) * arrived + np.multiply(self.spin, coasted)
        position = start[:3, 3] + (goal - start)[:3, 3] * arrived + np.multiply(self.velocity, coasted)
        return Pose.of(transform(rotation_from_vector(turn) @ start[:3, :3], position))


class Switched(Attached):
    """An actuator of any type."""

    def __init__(self, entry: Entry, site: Site) -> None:
        super().__init__(entry, site)
        assert isinstance(entry.spec, ActuatorSpec)
        self._type, self.mark_size = entry.spec.type, entry.spec.visible_size

    @property
    def type(self) -> str:
        """One of "constraint", "blade", "needle", "emitter" and "suction", or one that a package adds."""
        return self._type

    @property
    def is_actuated(self) -> bool:
        raise NotImplementedError

    def release(self) -> None:
        self.drop_command()


def create_actuator(entry: Entry, site: Site) -> SceneObject:
    assert isinstance(entry.spec, ActuatorSpec)
    actuator: SceneObject = ACTUATORS[entry.spec.type](entry, site)
    return actuator


class Actuator(Switched):
    """It holds one body at a time, with unlimited strength. The two still collide."""

    def __init__(self, entry: Entry, site: Site) -> None:
        super().__init__(entry, site)
        self._target: Holdable | ProximitySensor | None = None
        self._pins: tuple[tuple[Any, ...], ...] = ()
        self._glide: _Glide | None = None
        self._elapsed = 0
        self._weld: Welding | None = None
        self._hold: Hold | None = None

    @property
    def held(self) -> Holdable | None:
        return self._target if isinstance(self._target, Holdable) and self._target.is_in_world else None

    @property
    def is_actuated(self) -> bool:
        return self.held is not None

    def actuate(self, body: Holdable | str, position: Numbers | None = None, quaternion: Numbers | None = None) -> None:
        """Hold a body where it is. Or bring it to where this pose, in its inertial frame, is the actuator's.

        A soft body is held by the part of its surface that is nearest.
        """
        is_offset = position is not None or quaternion is not None
        position, quaternion = (
            (0, 0, 0) if position is None else position,
            (0, 0, 0, 1) if quaternion is None else quaternion,
        )
        offset = checks.pose(position, quaternion, self.name) if is_offset else None
        target = self.find_body(body, has_offset=is_offset)
        if self.held is not target or offset:
            self._require_free()
        self.request(target, offset)

    def actuate_from_sensor(self, sensor: ProximitySensor | str) -> None:
        """Hold the first body that a proximity sensor detects, now or later."""
        target = self.find_sensor(sensor)
        self._require_free()
        self.request(target, None)

    def _require_free(self) -> None:
        if self.held:
            raise CommandError(f"{self.name} already holds {self.held.name}. Release it first.")

    def find_body(self, wanted: Any, *, has_offset: bool) -> Holdable:
        body = checks.refer(wanted, list(self._stage.touchable.values()), f"a body for {self.name} to hold")
        if isinstance(body, SoftBody):
            body.require_own_solver("held")
            if has_offset:
                raise CommandError(f"{body.name} is soft, so {self.name} can only hold it where it is. Give no offset.")
        if body.part is self.carrier_part:
            raise CommandError(f"{self.name} cannot hold {body.name}, which is its own parent.")
        return body

    def find_sensor(self, wanted: Any) -> ProximitySensor:
        sensors = [each for each in self._stage.objects if isinstance(each, ProximitySensor)]
        return checks.refer(wanted, sensors, f"a proximity sensor for {self.name}")

    def request(self, target: Holdable | ProximitySensor, offset: Pose | None, at: Array | None = None) -> None:
        """As in AMBF, it is ignored while something is held. `at` is where a sensor met a soft body."""
        if self.held or not target.is_in_world:
            return
        self.drop_command()
        self._target = target
        if isinstance(target, RigidBody):
            self._glide, self._elapsed = self._plan(target, offset), 0
        elif isinstance(target, SoftBody):
            self._pins = target.pins_near(self.world_frame()[:3, 3] if at is None else at, self.carrier_part)
        self.on_build()

    def _plan(self, body: RigidBody, offset: Pose | None) -> _Glide:
        own, other = map(self._stage.engine.motion, (self.carrier_part, body.part))
        inward = invert(own.frame @ self.carrier_part.frame)
        start = inward @ other.frame @ body.part.frame
        goal = self.carrier_part.origin @ self.local_pose.matrix @ invert(offset.matrix) if offset else start
        relative: Array = np.array((other.velocity - own.velocity_at(other.centre), other.spin - own.spin))
        velocity, spin = relative @ inward[:3, :3].T
        turn = rotation_vector(goal[:3, :3] @ start[:3, :3].T)
        needed = max(math.hypot(*(goal - start)[:3, 3]) / _SPEED, math.hypot(*turn) / _SPIN, _SHORTEST_GLIDE)
        is_still = not offset and math.hypot(*velocity) < _STILL[0] and math.hypot(*spin) < _STILL[1]
        duration = 0.0 if is_still else min(needed, _LONGEST_GLIDE)
        return _Glide(Pose.of(start), Pose.of(goal), vector(velocity), vector(spin), duration)

    def _act(self) -> None:
        if isinstance(self._target, ProximitySensor):
            hits = self._target.hits()
            for part, point in zip(hits.bodies[::-1], hits.points[::-1], strict=True):
                body = self._stage.touchable[part] if part and part is not self.carrier_part else None
                if body and not (isinstance(body, SoftBody) and body.part.spec.uses_bullet):
                    self.request(body, None, point)
                    break
        if self._glide and self._weld and self._time() < self._glide.duration:
            self._elapsed += 1
            self._weld.move(self._glide.pose(self._time()))
        elif self._weld or self._hold:
            self._stage.agents.pop(self.node_number, None)

    def _time(self) -> float:
        """On the glide. The weld is aimed ahead by as much as it lags."""
        return (self._elapsed + WELD_LAG - 1) * self._stage.timestep

    def save_state(self) -> Any:
        name = self._target.is_in_world and self._target.name if self._target else None
        return name, self._glide, self._elapsed, self._pins

    def restore_state(self, saved: Any) -> None:
        name, self._glide, self._elapsed, self._pins = saved
        candidates = (each for each in self._stage.objects if isinstance(each, Holdable | ProximitySensor))
        self._target = next((each for each in candidates if each.name == name), None)

    def reset_state(self) -> None:
        self.drop_command()

    def on_build(self) -> None:
        stage, self._weld, self._hold = self._stage, None, None
        if not (self._target and self._target.is_in_world):
            self._target = self._glide = None
            return
        if isinstance(self._target, ProximitySensor):
            stage.shared(RayBatch).needs[self] = self._target.ray_source
        elif isinstance(self._target, SoftBody):
            self._hold = self._target._hold(self._pins, self.carrier_part)
        elif self._glide:
            self._weld = stage.engine.weld(self._target.part, self.carrier_part, self._glide.pose(self._time()))
        stage.agents[self.node_number] = self._act

    def drop_command(self) -> None:
        stage = self._stage
        if not stage.is_acting:
            stage.reactions()  # of the last step, while its weld is still there
        self._target = self._glide = None
        stage.shared(RayBatch).needs.pop(self, None)  # also builds the engine, so that any weld is its own
        stage.agents.pop(self.node_number, None)
        if tie := self._weld or self._hold:
            tie.end()
        self._weld = self._hold = None
