"""How input devices act on a body within a step: springs that draw it, and welds that fix to it what it has grasped."""

from __future__ import annotations

import math

import numpy as np

from ambf_sim.description.devices import Servo
from ambf_sim.model.mechanisms import BodyPart
from ambf_sim.poses import ZERO, Pose, Vector, quaternion_of, vector
from ambf_sim.scene.stepping.stage import Stage
from ambf_sim.solvers.handles import Welding
from ambf_sim.tuple_math import capped, minus, plus, scaled, turn_between

# A damper that also pushes with the hand's velocity feeds energy into springy contacts, so it does that only as far as
# the body would otherwise trail by more than this.
_LAG = 0.02  # s
_FIRMNESS = 4.0  # times mass / step: the damper that stands for setting a velocity
_FASTEST = 20.0  # m/s: a far reference must not look like a blow-up

Servos = tuple[Servo, Servo]  # the linear one and the angular one
Reference = tuple[Pose, Vector, Vector]  # in the world: where a device wants a body, and that place's velocity and spin


def _damper(servo: Servo, error: Vector, rate: Vector, inertia: float, step: float) -> tuple[float, Vector]:
    """Its strength, and the effort that it would exert on a body at rest."""
    p, _, d = servo.gains
    if servo.output == "effort":
        return max(d, p * step, 1e-9), plus(scaled(error, p), rate, max(d - p * _LAG, 0.0))
    strength = _FIRMNESS * inertia / step if p or d else 1e-9
    return strength, scaled(plus(scaled(error, min(p / (1 + d), 1 / step)), rate, d / (1 + d)), strength)


class Tether:
    """One body's ties to devices, by the devices' numbers. Their pulls add up.

    It ends with the solvers, and is in no snapshot, so it cannot outlive its devices. Those tie it anew after a build.
    """

    def __init__(self, stage: Stage, body: BodyPart) -> None:
        self._stage, self._body = stage, body
        self._origin = Pose.of(body.origin)
        self._inertias = body.spec.mass, float(max(body.inertial.moments))
        self.servos: dict[int, Servos] = {}
        self.references: dict[int, Reference] = {}
        self.welds: dict[int, Welding] = {}

    def draw(self, device: int, reference: Reference) -> None:
        self.references[device] = reference
        self._stage.schedule.controllers[self] = self._act

    def weld(self, device: int, held: BodyPart, pose: Pose) -> None:
        self.unweld(device)
        self.welds[device] = self._stage.coupler.solver_of(held).weld(held, self._body, pose)

    def unweld(self, device: int) -> None:
        if device in self.welds:
            self._stage.reactions()  # of the last step, while its weld is still there
            self.welds.pop(device).end()

    def _act(self) -> None:
        hand, step = self._stage.coupler.grip(self._body), self._stage.timestep
        centre, rotation = hand.look()
        position, quaternion = Pose(vector(centre), quaternion_of(rotation)).times(self._origin)
        strengths, efforts = [0.0, 0.0], [ZERO, ZERO]
        for device, (goal, *rates) in self.references.items():
            errors = minus(goal.position, position), turn_between(quaternion, goal.quaternion)
            for half, servo in enumerate(self.servos[device]):
                strength, effort = _damper(servo, errors[half], rates[half], self._inertias[half], step)
                strengths[half], efforts[half] = strengths[half] + strength, plus(efforts[half], effort)
        velocity, spin = (scaled(effort, 1 / strength) for effort, strength in zip(efforts, strengths, strict=True))
        if math.isfinite(math.hypot(*velocity, *spin)):
            hand.drag(np.array(capped(velocity, _FASTEST)), np.array(spin), *strengths)
