"""Constraints that come and go while the solver runs: an actuator's weld, and the mouse's pull."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from ambf_sim.model.mechanisms import BodyPart
from ambf_sim.poses import NO_TURN, ZERO, Array, Pose, moved, rotation_of
from ambf_sim.solvers.bullet.bodies import Bodies
from ambf_sim.solvers.bullet.connection import FORCE, JOINT_ERP, UNLIMITED, pybullet
from ambf_sim.solvers.bullet.feedback import Load, about_origin
from ambf_sim.solvers.handles import closing_velocity

WELD_LAG = 1 / JOINT_ERP  # steps by which a weld trails a pose that moves
_FASTEST = 5.0  # m/s
_PULL_ACCELERATION = 100.0  # m/s^2


class _Tie:
    def __init__(self, bodies: Bodies, held: BodyPart, holder: BodyPart | None, number: int) -> None:
        self._bodies, self._number, self._client = bodies, number, bodies.bullet.id
        self.held, self.holder = held, holder
        bodies.constraints.append(self)

    def _effort(self) -> Array:
        effort: Array = np.divide(pybullet.getConstraintState(self._number, self._client), FORCE)
        return effort

    def loads(self) -> Iterator[Load]:
        raise NotImplementedError

    def end(self) -> None:
        self._bodies.constraints.remove(self)
        pybullet.removeConstraint(self._number, self._client)


class Weld(_Tie):
    """Holds one body's inertial frame at `pose` in another's. Anchored there, it converges for the lightest body."""

    def __init__(self, bodies: Bodies, held: BodyPart, holder: BodyPart, pose: Pose) -> None:
        number = pybullet.createConstraint(
            *bodies.address(held),
            *bodies.address(holder),
            pybullet.JOINT_FIXED,
            ZERO,
            ZERO,
            pose.position,
            NO_TURN,
            pose.quaternion,
            bodies.bullet.id,
        )
        super().__init__(bodies, held, holder, number)
        self.move(pose)

    def move(self, pose: Pose) -> None:
        pybullet.changeConstraint(self._number, *pose, UNLIMITED, physicsClientId=self._client)

    def loads(self) -> Iterator[Load]:
        assert self.holder
        address, effort = self._bodies.address(self.held), self._effort()
        position, quaternion, _, _ = self._bodies.bullet.motion_of(address)
        wrench = about_origin(effort[:3], position, rotation_of(quaternion) @ effort[3:])
        yield Load(address, wrench)
        yield Load(self._bodies.address(self.holder), -wrench)


class Pull(_Tie):
    """Draws `point`, in the body frame, towards `target`. It can lift the body's whole mechanism several times over."""

    def __init__(self, bodies: Bodies, body: BodyPart, point: Array, target: Array) -> None:
        self._point, self.target = point, target
        self._force = _PULL_ACCELERATION * sum(each.spec.mass for each in bodies.tree_of(body).mechanism.bodies)
        ends = moved(body.origin, point).tolist(), target.tolist()
        number = pybullet.createConstraint(
            *bodies.address(body), -1, -1, pybullet.JOINT_POINT2POINT, ZERO, *ends, physicsClientId=bodies.bullet.id
        )
        super().__init__(bodies, body, None, number)

    def _here(self) -> Array:
        return moved(self._bodies.motion(self.held).frame, self._point)

    def apply(self) -> None:
        """The anchor stays just ahead of the point, so that a far target gives a steady pull and no fling."""
        here, step = self._here(), self._bodies.bullet.timestep
        anchor = (here + closing_velocity(self.target - here, step, _FASTEST) * step / JOINT_ERP).tolist()
        pybullet.changeConstraint(self._number, anchor, maxForce=self._force * FORCE, physicsClientId=self._client)

    def loads(self) -> Iterator[Load]:
        yield Load(self._bodies.address(self.held), about_origin(self._effort()[:3], self._here()))
