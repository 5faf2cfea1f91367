"""The geometric PID controller, after Lee, Leok and McClamroch (2010), about the whole vehicle's centre of mass."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from ambf_aerial.guidance import Reference
from ambf_aerial.vectors import Array, at_most, length, levelled, skew
from ambf_sim import RigidBody

# P, D and I, for a unit of mass or inertia.
_STIFF, _ATTITUDE = (600.0, 60.0, 2000.0), (400.0, 60.0, 1500.0)
_UNDER = (10.0, 5.0, 8.0), (75.0, 15.0, 125.0), (400.0, 45.0, 800.0)  # horizontal, vertical, attitude
_UNDER_LIMITED = (5.0, 3.4, 3.0), _UNDER[1], (50.0, 16.0, 50.0)
_BRAKING = 2.0  # rad/s^2 that limited rotors can be counted on for
_BRISK = 2.0  # 1/s: the acceleration limit down to which the usual gains and paths hold
_QUICKENED = 0.02  # s: the time constant that lagging rotors are overdriven to, by up to three times
_MOST_INTEGRAL = (12.0, 150.0)  # m/s^2 and rad/s^2
_LEAST_LIFT = 0.5  # m/s^2 that it leans as if it had, or else its aim would have no direction
_STEEPEST = math.tan(0.4)


class Mass(NamedTuple):
    """Of a whole vehicle. The centre, and the inertia about that, are in its frame."""

    total: float
    centre: Array
    inertia: Array

    @classmethod
    def of(cls, bodies: Sequence[RigidBody], frame: Array) -> Mass:
        masses, centres = np.array([each.mass for each in bodies]), np.array([each.centre_of_mass for each in bodies])
        total, rotation = float(masses.sum()), frame[:3, :3]
        centre = masses @ centres / (total or 1.0)
        spread = (centres - centre).T * masses @ (centres - centre)
        inertia = sum(each.inertia_tensor for each in bodies) + np.trace(spread) * np.eye(3) - spread
        return cls(total, (centre - frame[:3, 3]) @ rotation, rotation.T @ inertia @ rotation)


class Motion(NamedTuple):
    """Of the vehicle's frame, in world axes."""

    position: Array
    rotation: Array
    velocity: Array
    spin: Array


def _slowed(gains: Sequence[float], delay: float, pace: float) -> Array:
    """To a speed that rotors with this delay can follow, and to `pace` at most. The loop keeps its shape."""
    factor = min(pace, 1 / max(gains[1] * delay, 1e-9))
    return np.multiply(gains, (factor**2, factor, factor**3))


def _upright(force: Array, heading: Array) -> Array:
    """The attitude whose z is along the force."""
    up = force / length(force)
    crossing = skew(up)
    left = crossing @ heading
    left /= length(left)
    return np.array((-crossing @ left, left, up)).T


class Controller:
    def __init__(self, settings: Mapping[str, Any], timestep: float) -> None:
        self.is_under, self._timestep = settings["actuation"] == "under", timestep
        lag, limit = settings["response time constant"] or 0.0, settings["acceleration limit"] or math.inf
        self.overdrive = min(max(lag / _QUICKENED, 1.0), 3.0)
        delay = 2 * timestep + max(lag / self.overdrive, 0.04 / limit) * bool(settings["rotors"])
        # Asked for more than their limit, rotors fall behind and the vehicle sways. Tilting them has no such limit.
        self.pace = math.sqrt(min(limit / _BRISK, 1.0)) if settings["actuation"] in ("under", "full") else 1.0
        self._is_limited = settings["enable saturation"] and bool(settings["rotors"])
        usual = (_UNDER_LIMITED if self._is_limited else _UNDER) if self.is_under else (_STIFF, _STIFF, _ATTITUDE)
        horizontal, vertical, attitude = (
            np.array(settings[f"{name} gains"] or _slowed(own, delay, self.pace))
            for name, own in zip(("horizontal", "vertical", "attitude"), usual, strict=True)
        )
        self._linear, self._angular = np.column_stack((horizontal, horizontal, vertical)), attitude.tolist()
        self.approach_rate = (1.2 if self.is_under else 4.0) * self.pace
        # Only the rotors' weak reaction turns an under-actuated vehicle.
        speed, acceleration = (0.8, 0.4) if self.is_under else (1.0, 2.0)
        self.turning = speed * self.pace, acceleration * self.pace**2
        self._shares = np.array((1.0, 1.0, 0.25 if self.is_under else 1.0))

    def wrench(self, now: Motion, wanted: Reference, mass: Mass, gravity: Any, integrals: Array) -> tuple[Array, Array]:
        """In the vehicle's frame and about its origin; and the integral terms for the next step."""
        rotation, aim = now.rotation, levelled(wanted.rotation) if self.is_under else wanted.rotation
        arm, wanted_arm, turning = rotation @ mass.centre, aim @ mass.centre, skew(wanted.spin)
        miss = wanted.position + wanted_arm - now.position - arm
        slip = wanted.velocity + turning @ wanted_arm - now.velocity - skew(now.spin) @ arm
        (p, d, i), (turn_p, turn_d, turn_i) = self._linear, self._angular
        linear = at_most(integrals[0] + i * miss * self._timestep, _MOST_INTEGRAL[0])
        force = mass.total * (wanted.acceleration + p * miss + d * slip + linear - gravity)
        if self.is_under:
            lift = max(force[2], _LEAST_LIFT * mass.total)
            force[:2] = at_most(force[:2], _STEEPEST * lift)
            aim = _upright(np.array((force[0], force[1], lift)), aim[:, 0])
            force[2] = max(force[2], 0.0)
        force = force @ rotation
        if self.is_under:
            force[:2] = 0.0
        relative = aim.T @ rotation
        twist = relative - relative.T
        error = np.array((twist[2, 1], twist[0, 2], twist[1, 0]))
        spin, wanted_spin = now.spin @ rotation, wanted.spin @ rotation
        if self._is_limited and turn_p:  # no faster towards the attitude than it can stop from
            error = at_most(error, self.pace * math.sqrt(_BRAKING * length(error)) * turn_d / turn_p)
        shares = self._shares
        angular = at_most(integrals[1] + turn_i * self._timestep * shares**3 * error, _MOST_INTEGRAL[1])
        spinning = skew(spin)
        ahead = wanted.spin_rate @ rotation - spinning @ wanted_spin
        torque = mass.inertia @ (ahead - shares * (turn_p * shares * error + turn_d * (spin - wanted_spin)) - angular)
        torque += spinning @ (mass.inertia @ spin) + skew(mass.centre) @ force
        return np.concatenate((force, torque)), np.array((linear, angular))
