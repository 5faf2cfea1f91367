"""Joint motors and springs that Bullet's solver carries by itself, so a held command costs no Python."""

from __future__ import annotations

import math

from ambf_sim.poses import NO_TURN, ZERO, Z
from ambf_sim.solvers.bullet.connection import FORCE, RATE, UNLIMITED, Address, Bullet, pybullet

_motor = pybullet.setJointMotorControl2
_VELOCITY, _POSITION = pybullet.VELOCITY_CONTROL, pybullet.POSITION_CONTROL
_OUT_OF_REACH = 1e6  # a target velocity that keeps a motor at its limit of effort
_SMALLEST_INERTIA = 1e-14  # Bullet ignores a joint that moves less
NO_RATIO = 1e-30  # pybullet takes a ratio of 0 for none given


class Spring:
    """The effort k (target - q) - c v, where v is the velocity at the end of the step.

    Bullet's joints have no soft constraint, but a rigid gear to a flywheel is one. The flywheel has the inertia h c
    and is stopped before each step, so it yields just as the damper would, and the gear's position correction
    supplies the spring. This is solved together with contacts and loops, and is stable for any gains.
    """

    def __init__(self, bullet: Bullet, joint: Address, stiffness: float, damping: float) -> None:
        step = bullet.timestep
        inertia = max(step * damping, _SMALLEST_INERTIA)
        self._bullet, self._client, self._made_at = bullet, bullet.id, bullet.steps
        flywheel = bullet.add_helper(
            joint,
            0.0,
            linkMasses=[0.0],
            linkCollisionShapeIndices=[-1],
            linkVisualShapeIndices=[-1],
            linkPositions=[ZERO],
            linkOrientations=[NO_TURN],
            linkInertialFramePositions=[ZERO],
            linkInertialFrameOrientations=[NO_TURN],
            linkParentIndices=[0],
            linkJointTypes=[pybullet.JOINT_REVOLUTE],
            linkJointAxis=[Z],
        )
        _motor(flywheel, 0, _VELOCITY, force=0, physicsClientId=bullet.id)
        pybullet.changeDynamics(
            flywheel,
            0,
            localInertiaDiagonal=[inertia] * 3,
            jointDamping=inertia / step * RATE,
            physicsClientId=bullet.id,
        )
        self._joint, self._flywheel = joint, flywheel
        self._gear = bullet.add_gear(joint, Address(flywheel, 0), 1.0, 0.0, step**2 * stiffness / inertia)

    def aim(self, target: float) -> None:
        pybullet.changeConstraint(self._gear, None, None, UNLIMITED, 0.0, -1, target, -1.0, self._client)

    def release(self) -> None:
        pybullet.changeConstraint(self._gear, maxForce=0, physicsClientId=self._client)

    def remove(self) -> None:
        pybullet.removeConstraint(self._gear, self._client)
        self._bullet.remove_helper(self._joint, self._flywheel)

    def effort(self) -> float:
        """On the child, in the last step."""
        if self._bullet.steps == self._made_at:  # pybullet would crash
            return 0.0
        return float(pybullet.getConstraintState(self._gear, self._client)[0]) / FORCE


def add_dry_friction(bullet: Bullet, joint: Address, effort: float) -> None:
    """The joint's one motor belongs to its drive, so a gear of limited strength holds it to nothing instead."""
    gear = bullet.add_gear(joint, joint, NO_RATIO, 0.0, 0.0)
    pybullet.changeConstraint(gear, maxForce=effort * FORCE, physicsClientId=bullet.id)


class Drive:
    def __init__(self, bullet: Bullet, address: Address, max_speed: float) -> None:
        self._bullet = bullet
        self._top = min(max_speed * RATE, _OUT_OF_REACH)
        self.address = address
        self._servo: Spring | None = None
        self._is_serving = False
        self._effort: float | None = 0.0  # None while the motor aims at a velocity

    def state(self) -> tuple[float, float]:
        """The position, never wrapped, and the velocity."""
        position, velocity, _, _ = pybullet.getJointState(*self.address, self._bullet.id)
        return position, velocity / RATE

    def reset(self) -> None:
        if self._servo:
            self._servo.remove()
        self._servo, self._is_serving = None, False
        self._exert(0.0)

    def _stop_servo(self) -> None:
        if self._servo and self._is_serving:
            self._servo.release()
            self._is_serving = False

    def _exert(self, effort: float) -> None:
        if effort != self._effort:
            self._effort = effort
            speed = math.copysign(_OUT_OF_REACH, effort)
            # In position mode, since only that can lift a limit of speed.
            _motor(*self.address, _POSITION, 0.0, speed, abs(effort) * FORCE, 0.0, 1.0, _OUT_OF_REACH, self._bullet.id)

    def push(self, effort: float) -> None:
        """A constant effort. Zero leaves the joint limp."""
        self._stop_servo()
        self._exert(effort)

    def approach(self, target: float, rate: float, velocity: float, max_effort: float) -> None:
        """Move at `velocity` + `rate` times the error."""
        self._stop_servo()
        self._effort, gain, client = None, rate * self._bullet.timestep, self._bullet.id
        _motor(*self.address, _POSITION, target, velocity * RATE, max_effort * FORCE, gain, 1.0, self._top, client)

    def pull(self, target: float, stiffness: float, damping: float, effort: float) -> None:
        """A spring and damper to `target`, and a constant effort. The gains of the first call stay."""
        self._servo = self._servo or Spring(self._bullet, self.address, stiffness, damping)
        self._servo.aim(target)
        self._is_serving = True
        self._exert(effort)

    def commanded_effort(self) -> float:
        """What `push` or `pull` exerted on the child in the last step."""
        return (self._effort or 0.0) + (self._servo.effort() if self._servo and self._is_serving else 0.0)

    def motor_effort(self) -> float:
        """On the child in the last step, whatever the command."""
        if self._effort is None:
            return float(pybullet.getJointState(*self.address, self._bullet.id)[3]) / FORCE
        return self.commanded_effort()
