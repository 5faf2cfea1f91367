"""The running physics of a World: the engine, rebuilt when needed, and its latest readings."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, NoReturn, TypeVar

import numpy as np

from ambf_sim.errors import AmbfError, DivergenceError, quote
from ambf_sim.model.compiler.placement import place
from ambf_sim.model.long_chains import Chain, link_states
from ambf_sim.model.mechanisms import BodyPart, JointPart, Mechanism, Part
from ambf_sim.poses import Array, Pose, Vector
from ambf_sim.solvers.bullet.connection import Bullet
from ambf_sim.solvers.bullet.drives import Drive
from ambf_sim.solvers.bullet.solver import Aids, Engine

if TYPE_CHECKING:
    from ambf_sim.scene.bodies.rigid_body import RigidBody
    from ambf_sim.scene.bodies.soft_body import SoftBody
    from ambf_sim.scene.bodies.static_children import Riders
    from ambf_sim.scene.objects import SceneObject

_CHECK_INTERVAL = 20  # steps
_IMPOSSIBLE_GAIN_IN_SPEED = 100.0  # m/s, between two checks

T = TypeVar("T")
State = Mapping[Any, Any]  # for each mechanism, long chain and soft body, a value like its `initial`


def _engine_class(members: Iterable[Any]) -> type[Engine]:
    if all(isinstance(member, Mechanism) for member in members):
        return Engine
    from ambf_sim.solvers.coupler import DeformableEngine

    return DeformableEngine


def prepare_engine(members: Sequence[Any]) -> None:
    """Does what would make the first build slow."""
    _engine_class(members).prepare(members)


class Reaction(NamedTuple):
    """The force, and the torque about `pivot`, on a joint's parent, in world axes. AMBF omits commanded efforts."""

    pivot: Array
    child_frame: Array
    whole: Array
    uncommanded: Array


class JointLoads(NamedTuple):
    """What the joints bore in the last step. An engine that has not stepped yet cannot tell."""

    reactions: Mapping[JointPart, Reaction]
    efforts: Mapping[JointPart, float]


class Stage:
    """Changes of contents or state only take note; the engine is built when it is next needed.

    Attributes:
        controllers: What must run before each step, by its owner.
        agents: What must run after those, by its owner's number. Agents see the same readings whatever their order.
        servos: What must run after both, as it follows their commands. One may come or go between two steps of a batch.
        markers, followers: What must run before the last step of a batch, and after it.
        objects: Each is resumed after a build, to give the new engine the command that it holds.
        noise_key: The seed of all noise. Each episode of a task has another.
        memo: Anything worked out from the present state. It is emptied when that changes.
    """

    def __init__(self, gravity: Vector, timestep: float) -> None:
        self.gravity = gravity
        self.timestep = timestep
        self.steps = 0
        self.noise_key = 0
        self.controllers: dict[object, Callable[[], None]] = {}
        self.agents: dict[int, Callable[[], None]] = {}
        self.servos: dict[object, Callable[[], None]] = {}
        self.markers: list[Callable[[], None]] = []
        self.followers: list[Callable[[], None]] = []
        self.riders: Riders | None = None
        self.is_acting = False
        self.objects: Sequence[SceneObject] = ()
        self.mechanisms: Sequence[Mechanism] = ()
        self.owners: Mapping[BodyPart, RigidBody] = {}
        self.touchable: Mapping[Part, RigidBody | SoftBody] = {}
        self.aids = Aids({}, {})
        self.memo: dict[object, Any] = {}
        self._shared: dict[object, Any] = {}
        self._bullet = Bullet(timestep)
        self._engine: Engine | None = None
        self._state: State = {}
        self._is_pristine = True
        self._bodies: Array | None = None
        self._joints: Array | None = None
        self._reactions: Mapping[JointPart, Reaction] | None = {}
        self._efforts: Array | None = None
        self._earlier_efforts: Mapping[JointPart, float] = {}
        self._checked_speeds = np.zeros(0)

    def __reduce__(self) -> NoReturn:
        """A copy would drive the original's engine."""
        raise TypeError("a World or environment cannot be copied or pickled. Make another, and restore a snapshot.")

    def close(self) -> None:
        self._engine = None
        self.forget_readings()
        self._bullet.close()

    @property
    def engine(self) -> Engine:
        if self._engine is None:
            if not self._bullet.close.alive:
                raise AmbfError("this world has been closed.")
            self._engine = _engine_class(self._state)(self._bullet, self.gravity, self._state, self.aids)
            self._is_pristine = False
            hooks = self.controllers, self.agents, self.servos, self.markers, self.followers
            for stale in (*hooks, self.memo, self._shared):
                stale.clear()
            if self.riders:
                self.riders.resume()
            for each in self.objects:
                each.on_build()
            self._follow()
            self._checked_speeds = self._speeds()
            self._engine.review(self.bodies())
        return self._engine

    def shared(self, kind: Callable[[Stage], T]) -> T:
        """The one of this kind that the objects share. A new engine gets a new one."""
        self.engine  # noqa: B018
        found: T = self._shared.get(kind) or self._shared.setdefault(kind, kind(self))
        return found

    def state(self) -> State:
        return self._engine.coordinates() if self._engine else self._state

    def set_state(self, state: State, loads: JointLoads = JointLoads({}, {})) -> None:  # noqa: B008
        self._state, (self._reactions, self._earlier_efforts) = state, loads
        self._engine = None
        self.forget_readings()

    def set_members(self, members: Iterable[Any]) -> None:
        """Bodies that were already here stay as they are, as far as their new joints allow."""
        known = self.state()
        self.set_state({each: known[each] if each in known else self._carried_over(each) for each in members})

    def _carried_over(self, member: Any) -> Any:
        bodies = member.bodies if isinstance(member, Mechanism | Chain) else ()
        if self._is_pristine or not any(body in self.owners for body in bodies):
            return member.initial
        poses = [self.inertial_pose(body) if body in self.owners else body.initial_pose for body in bodies]
        twists = [self.body(body)[7:] * bool(body.spec.mass) if body in self.owners else np.zeros(6) for body in bodies]
        if isinstance(member, Chain):
            return link_states(poses, np.array(twists))
        drives = self.engine.drives
        positions = {edge: drives[joint].state()[0] for edge, joint in enumerate(member.joints) if joint in drives}
        return place(member.plan, poses, np.array(twists), positions)

    def step(self, count: int) -> None:
        engine = self.engine
        hooks = [*self.controllers.values(), *([self._act] if self.agents else [])]
        hooks += [self._serve] if hooks or self.servos else []
        while count:
            batch = min(count, _CHECK_INTERVAL - self.steps % _CHECK_INTERVAL)
            self._bodies = self._joints = self._reactions = None
            engine.step(batch, hooks, self.markers)
            self._follow()
            self.steps += batch
            count -= batch
            if self.steps % _CHECK_INTERVAL == 0:
                self._check_for_divergence()
                engine.review(self.bodies())

    def _act(self) -> None:
        self.is_acting = True
        try:
            for _, agent in sorted(self.agents.items()):
                agent()
        finally:
            self.is_acting = False
        self.forget_readings()

    def _serve(self) -> None:
        for servo in list(self.servos.values()):
            servo()

    def _follow(self) -> None:
        for follower in self.followers:
            follower()
        self.forget_readings()

    def _speeds(self) -> Array:
        speeds: Array = np.abs(self.bodies()[:, 7:10]).max(axis=1)
        return speeds

    def _check_for_divergence(self) -> None:
        speeds, before = self._speeds(), self._checked_speeds
        self._checked_speeds = speeds
        gains = speeds - before
        if not gains.max(initial=0.0) < _IMPOSSIBLE_GAIN_IN_SPEED:
            row = int(gains.argmax())
            symptom = (
                f"reached {speeds[row]:.0f} m/s" if np.isfinite(speeds[row]) else "has a state that is not a number"
            )
            raise self._divergence(list(self.engine.body_rows)[row], symptom)
        if part := self.engine.blown_up():
            raise self._divergence(part, "was torn apart")

    def _divergence(self, part: Part, symptom: str) -> DivergenceError:
        name = self.touchable[part].name
        return DivergenceError(
            f"the simulation diverged by {self.steps * self.timestep:.3f} s: {quote(name)} {symptom}. "
            "Look for a huge force or target, a tiny inertia, or bodies that start inside each other; then reset."
        )

    def forget_readings(self) -> None:
        self._bodies = self._joints = self._efforts = None
        self.memo.clear()

    def bodies(self) -> Array:
        if self._bodies is None:
            self._bodies = self.engine.read_bodies()
        return self._bodies

    def joints(self) -> Array:
        if self._joints is None:
            self._joints = self.engine.read_joints()
        return self._joints

    def efforts(self) -> Array:
        """What each joint's motor or controller exerted on its child in the last step, in the order of `joints`."""
        engine = self.engine
        if self._efforts is None:
            earlier = (self._earlier_efforts.get(joint, 0.0) for joint in engine.joint_rows)
            self._efforts = engine.read_efforts() if engine.has_stepped else np.fromiter(earlier, float)
        return self._efforts

    def loads(self) -> JointLoads:
        if self._engine is None:
            return JointLoads(self.reactions(), self._earlier_efforts)
        efforts = zip(self._engine.joint_rows, self.efforts().tolist(), strict=True)
        return JointLoads(self.reactions(), {joint: effort for joint, effort in efforts if effort})

    def reactions(self) -> Mapping[JointPart, Reaction]:
        """Of each measured joint, in the last step."""
        if self._reactions is None:
            self._reactions = {
                joint: self._at_pivot(joint, wrench) for joint, wrench in self.engine.reactions().items()
            }
        return self._reactions

    def _at_pivot(self, joint: JointPart, about_origin: Array) -> Reaction:
        frame = self.inertial_pose(joint.parent) @ joint.frames[0]
        force, torque = about_origin[:3], about_origin[3:] - np.cross(frame[:3, 3], about_origin[:3])
        whole = np.concatenate((force, torque))
        if isinstance(drive := self.engine.drives.get(joint), Drive):
            freedom = joint.freedoms[0]
            (force if freedom.motion == "slide" else torque)[:] += drive.commanded_effort() * frame[:3, freedom.index]
        return Reaction(
            frame[:3, 3], self.inertial_pose(joint.child) @ joint.child.origin, whole, np.concatenate((force, torque))
        )

    def body(self, body: BodyPart) -> Array:
        row: Array = self.bodies()[self.engine.body_rows[body]]
        return row

    def inertial_pose(self, body: BodyPart) -> Array:
        x, y, z, qx, qy, qz, qw = self.body(body)[:7].tolist()
        return Pose((x, y, z), (qx, qy, qz, qw)).matrix @ body.frame
