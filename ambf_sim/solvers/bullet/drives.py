"""Joint motors and springs that Bullet's solver carries by itself, so a held command costs no Python."""

from __future__ import annotations

import math
from typing import NamedTuple

from ambf_sim.poses import NO_TURN, ZERO, Z
from ambf_sim.solvers.bullet.connection import FORCE, RATE, UNLIMITED, Address, Bullet, pybullet

_motor = pybullet.setJointMotorControl2
_VELOCITY, _POSITION = pybullet.VELOCITY_CONTROL, pybullet.POSITION_CONTROL
_OUT_OF_REACH = 1e6  # a target velocity that keeps a motor at its limit of effort
_SMALLEST_INERTIA = 1e-14  # Bullet ignores a joint that moves less
NO_RATIO = 1e-30  # pybullet takes a ratio of 0 for none given
_STALL = 0.01  # of the wanted velocity or effort
_NEGLIGIBLE = 1e-5  # m/s, rad/s, N or N m
_MOST_BOOST = 1000.0  # times the wanted velocity or effort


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
        self._client, self._stiffness, self._damping, self._target = bullet.id, stiffness, inertia / step, 0.0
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
        self._target = target
        pybullet.changeConstraint(self._gear, None, None, UNLIMITED, 0.0, -1, target, -1.0, self._client)

    def release(self) -> None:
        pybullet.changeConstraint(self._gear, maxForce=0, physicsClientId=self._client)

    @property
    def rate(self) -> float:
        """In 1/s, at which a joint without inertia would close on the target."""
        return self._stiffness / self._damping

    def law(self, position: float, velocity: float) -> float:
        return self._stiffness * (self._target - position) - self._damping * velocity

    def effort(self) -> float:
        """On the child, in the last step."""
        return float(pybullet.getConstraintState(self._gear, self._client)[0]) / FORCE


def add_dry_friction(bullet: Bullet, joint: Address, effort: float) -> None:
    """The joint's one motor belongs to its drive, so a gear of limited strength holds it to nothing instead."""
    gear = bullet.add_gear(joint, joint, NO_RATIO, 0.0, 0.0)
    pybullet.changeConstraint(gear, maxForce=effort * FORCE, physicsClientId=bullet.id)


class _Aim(NamedTuple):
    """A motor's wanted velocity is `velocity` + `rate` times the error."""

    target: float
    rate: float
    velocity: float
    max_effort: float


class Drive:
    """In Bullet. A boost is an extra velocity for a motor, and an extra effort for a servo: see `stalls`."""

    def __init__(self, bullet: Bullet, address: Address, lightest: float, max_speed: float) -> None:
        self._bullet = bullet
        self._max_speed = max_speed
        self.address = address
        self._lightest = lightest
        self._servo: Spring | None = None
        self._servo_effort: float | None = None  # None while the servo is off
        self._effort: float | None = 0.0  # None while the motor aims at a velocity
        self._aim: _Aim | None = None

    def state(self) -> tuple[float, float]:
        """The position, never wrapped, and the velocity."""
        position, velocity, _, _ = pybullet.getJointState(*self.address, self._bullet.id)
        return position, velocity / RATE

    def _stop_servo(self) -> None:
        if self._servo and self._servo_effort is not None:
            self._servo.release()
            self._servo_effort = None

    def _exert(self, effort: float) -> None:
        if effort != self._effort:
            self._effort, self._aim = effort, None
            speed = math.copysign(_OUT_OF_REACH, effort)
            # In position mode, since only that can lift a limit of speed.
            _motor(*self.address, _POSITION, 0.0, speed, abs(effort) * FORCE, 0.0, 1.0, _OUT_OF_REACH, self._bullet.id)

    def _run(self, aim: _Aim, boost: float = 0.0) -> None:
        (target, rate, velocity, max_effort), client = aim, self._bullet.id
        self._effort, self._aim, gain = None, aim, rate * self._bullet.timestep
        most = min((self._max_speed + abs(boost)) * RATE, _OUT_OF_REACH)
        _motor(*self.address, _POSITION, target, (velocity + boost) * RATE, max_effort * FORCE, gain, 1.0, most, client)

    def push(self, effort: float) -> None:
        """A constant effort. Zero leaves the joint limp."""
        self._stop_servo()
        self._exert(effort)

    def spin(self, velocity: float, max_effort: float) -> None:
        self.approach(0.0, 0.0, velocity, max_effort)

    def approach(self, target: float, rate: float, velocity: float, max_effort: float) -> None:
        """Move at `velocity` + `rate` times the error."""
        self._stop_servo()
        self._run(_Aim(target, min(rate, 1 / self._bullet.timestep), velocity, max_effort))

    def pull(self, target: float, stiffness: float, damping: float, effort: float) -> None:
        """A spring and damper to `target`, and a constant effort. The gains of the first call stay."""
        self._servo = self._servo or Spring(self._bullet, self.address, stiffness, damping, self._lightest)
        self._servo.aim(target)
        self._servo_effort = effort
        self._exert(effort)

    def commanded_effort(self) -> float:
        """What `push` or `pull` exerted on the child in the last step."""
        return (self._effort or 0.0) + (self._servo.effort() if self._servo and self._servo_effort is not None else 0.0)

    def motor_effort(self) -> float:
        """On the child in the last step, whatever the command."""
        if self._aim:
            return float(pybullet.getJointState(*self.address, self._bullet.id)[3]) / FORCE
        return self.commanded_effort()

    @property
    def can_stall(self) -> bool:
        return self._aim is not None or self._servo_effort is not None

    def _shortfall(self) -> tuple[float, float, bool]:
        """The velocity or effort that the last step should have had, what it lacked, and whether at the limit."""
        position, velocity, _, effort = pybullet.getJointState(*self.address, self._bullet.id)
        velocity /= RATE
        before = position - velocity * self._bullet.timestep
        if self._aim:
            wanted = self._aim.velocity + self._aim.rate * (self._aim.target - before)
            wanted = min(max(wanted, -self._max_speed), self._max_speed)
            return wanted, wanted - velocity, abs(effort) >= self._aim.max_effort * FORCE * (1 - 1e-9)
        if self._servo and self._servo_effort is not None:
            wanted = self._servo.law(before, velocity)
            return wanted, wanted - self._servo.effort(), False
        return 0.0, 0.0, False

    def is_stalled(self) -> bool:
        wanted, lacking, is_at_limit = self._shortfall()
        return not is_at_limit and abs(lacking) > max(_STALL * abs(wanted), _NEGLIGIBLE) and wanted * lacking > 0

    def next_boost(self, boost: float) -> float:
        """It never works against the command, and cannot carry a joint that comes free past its target."""
        wanted, lacking, is_at_limit = self._shortfall()
        if self._aim:
            boost, rate = boost + (0.0 if is_at_limit and lacking * boost > 0 else lacking), self._aim.rate
        else:
            boost, rate = lacking, self._servo.rate if self._servo else 0.0
        most = abs(wanted) * min(_MOST_BOOST, 0.5 / max(rate * self._bullet.timestep, 1e-9))
        return math.copysign(min(abs(boost), most), boost) if boost * wanted > 0 and abs(boost) > _NEGLIGIBLE else 0.0

    def boost(self, amount: float) -> None:
        if self._aim:
            self._run(self._aim, amount)
        elif self._servo_effort is not None:
            self._exert(self._servo_effort + amount)
