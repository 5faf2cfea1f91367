"""Joint motors and springs that Bullet's solver carries by itself, so a held command costs no Python."""

from __future__ import annotations

import math

from ambf_sim.physics.bullet import FORCE, RATE, UNLIMITED, Address, Bullet, pybullet
from ambf_sim.poses import NO_TURN, ZERO, Z

_motor = pybullet.setJointMotorControl2
_VELOCITY, _POSITION = pybullet.VELOCITY_CONTROL, pybullet.POSITION_CONTROL
_OUT_OF_REACH = 1e6  # a target velocity that keeps a motor at its limit of effort
_SMALLEST_INERTIA = 1e-14  # Bullet ignores a joint that moves less


class Spring:
    """The effort k (target - q) - c v, where v is the velocity at the end of the step.

    Bullet's joints have no soft constraint, but a rigid gear to a flywheel is one. The flywheel has the inertia h c
    and is stopped before each step, so it yields just as the damper would, and the gear's position correction
    supplies the spring. This is solved together with contacts and loops, and is stable for any gains.
    """

    def __init__(self, bullet: Bullet, joint: Address, stiffness: float, damping: float, lightest: float) -> None:
        """`lightest` is the least mass or moment that the joint could be moving."""
        step = bullet.timestep
        # A spring too stiff for the step needs the damping that implicit integration would give it.
        inertia = max(step * damping, step**2 * stiffness - lightest / 4, 1e-4 * step**2 * stiffness, _SMALLEST_INERTIA)
        self._client = bullet.id
        flywheel = bullet.add_helper(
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
        self._gear = bullet.add_gear(joint, Address(flywheel, 0), 1.0, 0.0, step**2 * stiffness / inertia)

    def aim(self, target: float) -> None:
        pybullet.changeConstraint(self._gear, None, None, UNLIMITED, 0.0, -1, target, -1.0, self._client)

    def release(self) -> None:
        pybullet.changeConstraint(self._gear, maxForce=0, physicsClientId=self._client)

    def effort(self) -> float:
        """On the child, in the last step."""
        return float(pybullet.getConstraintState(self._gear, self._client)[0]) / FORCE


class Drive:
    """What moves one sliding or turning joint. Each call replaces the last."""

    def __init__(self, bullet: Bullet, address: Address, lightest: float) -> None:
        self._bullet = bullet
        self._address = address
        self._lightest = lightest
        self._servo: Spring | None = None
        self._is_servo_on = False
        self._effort: float | None = 0.0  # None while the motor aims at a velocity

    def state(self) -> tuple[float, float]:
        """The position, never wrapped, and the velocity."""
        position, velocity, _, _ = pybullet.getJointState(*self._address, self._bullet.id)
        return position, velocity / RATE

    def _stop_servo(self) -> None:
        if self._servo and self._is_servo_on:
            self._servo.release()
            self._is_servo_on = False

    def _exert(self, effort: float) -> None:
        if effort != self._effort:
            self._effort = effort
            _motor(
                *self._address,
                _VELOCITY,
                0.0,
                math.copysign(_OUT_OF_REACH, effort),
                abs(effort) * FORCE,
                0.0,
                1.0,
                -1.0,
                self._bullet.id,
            )

    def push(self, effort: float) -> None:
        """A constant effort. Zero leaves the joint limp."""
        self._stop_servo()
        self._exert(effort)

    def spin(self, velocity: float, max_effort: float) -> None:
        self._stop_servo()
        self._effort = None
        _motor(*self._address, _VELOCITY, 0.0, velocity * RATE, max_effort * FORCE, 0.0, 1.0, -1.0, self._bullet.id)

    def approach(self, target: float, rate: float, velocity: float, max_effort: float) -> None:
        """Move at `velocity` + `rate` times the error."""
        self._stop_servo()
        self._effort = None
        gain = min(rate * self._bullet.timestep, 1.0)
        _motor(*self._address, _POSITION, target, velocity * RATE, max_effort * FORCE, gain, 1.0, -1.0, self._bullet.id)

    def pull(self, target: float, stiffness: float, damping: float, effort: float) -> None:
        """A spring and damper to `target`, and a constant effort. The gains of the first call stay."""
        self._servo = self._servo or Spring(self._bullet, self._address, stiffness, damping, self._lightest)
        self._servo.aim(target)
        self._is_servo_on = True
        self._exert(effort)

    def commanded_effort(self) -> float:
        """What `push` or `pull` exerted on the child in the last step."""
        return (self._effort or 0.0) + (self._servo.effort() if self._servo and self._is_servo_on else 0.0)
