"""The springs and dampers that draw a body to the references of the devices that drive it."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from ambf_sim.description.devices import Servo
from ambf_sim.devices.turns import capped, minus, plus, scaled, turn_between
from ambf_sim.poses import ZERO, Pose, Vector, quaternion_of, vector
from ambf_sim.scene.bodies.rigid_body import RigidBody

# A damper that also pushes with the hand's velocity feeds energy into springy contacts, so it does that only as far as
# the body would otherwise trail by more than this.
_LAG = 0.02  # s
_FIRMNESS = 4.0  # times mass / step: the damper that stands for setting a velocity
_FASTEST = 20.0  # m/s: a far reference must not look like a blow-up


@dataclass
class Pull:
    servos: tuple[Servo, Servo]
    reference: Pose
    velocity: Vector = ZERO
    spin: Vector = ZERO


def _damper(servo: Servo, error: Vector, rate: Vector, inertia: float, step: float) -> tuple[float, Vector]:
    """Its strength, and the effort that it would exert on a body at rest."""
    p, _, d = servo.gains
    if servo.output == "effort":
        return max(d, p * step, 1e-9), plus(scaled(error, p), rate, max(d - p * _LAG, 0.0))
    strength = _FIRMNESS * inertia / step if p or d else 1e-9
    return strength, scaled(plus(scaled(error, min(p / (1 + d), 1 / step)), rate, d / (1 + d)), strength)


class Tether:
    """The pulls add up. A static body is put at the first one's reference."""

    def __init__(self, body: RigidBody) -> None:
        self._body = body
        self._origin = Pose.of(body.part.origin)
        self._inertias = body.mass, float(body.inertia.max())
        self.pulls: list[Pull] = []

    def tighten(self) -> None:
        """Before each update, as a new engine has no controllers."""
        body = self._body
        if body.mass:
            body._stage.build()
            body._stage.schedule.controllers[self] = self._act
        else:
            body.set_pose(*self.pulls[0].reference)

    def _act(self) -> None:
        stage = self._body._stage
        hand = stage.coupler.grip(self._body.part)
        centre, rotation = hand.look()
        position, quaternion = Pose(vector(centre), quaternion_of(rotation)).times(self._origin)
        strengths, efforts = [0.0, 0.0], [ZERO, ZERO]
        for pull in self.pulls:
            errors = minus(pull.reference.position, position), turn_between(quaternion, pull.reference.quaternion)
            for half, rate in enumerate((pull.velocity, pull.spin)):
                strength, effort = _damper(pull.servos[half], errors[half], rate, self._inertias[half], stage.timestep)
                strengths[half], efforts[half] = strengths[half] + strength, plus(efforts[half], effort)
        velocity, spin = (scaled(effort, 1 / strength) for effort, strength in zip(efforts, strengths, strict=True))
        if math.isfinite(math.hypot(*velocity, *spin)):
            hand.drag(np.array(capped(velocity, _FASTEST)), np.array(spin), *strengths)
