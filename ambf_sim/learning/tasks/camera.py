"""Keeping a moving ball at one spot of the endoscope's picture."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from ambf_sim.kinematics import ECM
from ambf_sim.learning.controls import JointControl
from ambf_sim.learning.tasks.theatre import LOOKS, TheatreTask, scenery
from ambf_sim.poses import Array, Numbers, Pose, invert

_HISTORY = 20  # steps
_HALF_VIEW = math.tan(0.45)
_SWAY = np.array((0.035, 0.045))  # m
_NEAREST = 0.005  # m in front of the lens


def _in_picture(point: Numbers) -> Array:
    """From the lens's frame, to the right and up, in halves of the picture's height."""
    half = max(point[2], _NEAREST) * _HALF_VIEW
    return np.array((-point[0] / half, point[1] / half))


class CameraTrack(TheatreTask):
    """The goal is the ball's place in the last pictures, the newest first."""

    models = ("ecm", *scenery("ball"))
    camera = "ecm/stereo"
    tolerance = 0.04 * math.sqrt(_HISTORY)  # of the root mean square
    events = ({"target": "target/ball", "color": [[0.5, 0.0, 0.0], [1.0, 1.0, 0.5]]}, *LOOKS)

    def prepare(self) -> list[JointControl]:
        self.ball, self.scope = self.world["target/ball"], self.world["ecm/endoscope"]
        self.joints = JointControl(
            self.world["ecm/base"], {"yaw": 0.01, "pitch": 0.01, "insertion": 0.002, "roll": 0.03}
        )
        self._height = self.ball.position[2]
        return [self.joints]

    def arrange(self, random: np.random.Generator) -> None:
        self.memory = {"phases": random.uniform(0, math.tau, 2), "rates": random.uniform(0.5, 1.0, 2), "steps": 0}

    def _place(self, steps: int) -> list[float]:
        return [*_SWAY * np.sin(self.memory["phases"] + self.memory["rates"] * steps * self.period), self._height]

    def _seen(self, point: Numbers) -> Array:
        x, y, z = Pose(tuple(self.scope.position), tuple(self.scope.quaternion)).inverse().apply(point)
        return np.array((x, -y, -z))

    def choose_goal(self, random: np.random.Generator) -> Numbers:
        self.ball.set_pose(self._place(0))
        self.memory["history"] = np.tile(_in_picture(self._seen(self._place(0))), _HISTORY)
        return np.tile(random.uniform(-0.2, 0.2, 2), _HISTORY)

    def advance(self) -> None:
        self.memory["steps"] += 1
        self.ball.set_pose(place := self._place(self.memory["steps"]))
        self.memory["history"] = np.concatenate((_in_picture(self._seen(place)), self.memory["history"][:-2]))

    def achieved(self) -> Numbers:
        """It counts as far off until there have been enough pictures."""
        history: Array = self.memory["history"].copy()
        history[2 * (self.memory["steps"] + 1) :] = 1.0
        return history

    def marks(self) -> Any:
        angles, (right, up) = np.linspace(0, math.tau, 60), self.goal[:2]
        ring = np.column_stack((right + 0.08 * np.cos(angles), up + 0.08 * np.sin(angles))) * _HALF_VIEW
        scope = Pose(tuple(self.scope.position), tuple(self.scope.quaternion))
        return [scope.apply(0.02 * np.array((-x, -y, -1))) for x, y in ring]

    def expert(self) -> Numbers:
        now = np.array(self.joints.read()[:4])
        ball = ECM.forward(now) @ (*self._seen(self._place(self.memory["steps"] + 1)), 1)
        here, *turned = (_in_picture(invert(ECM.forward(now + 1e-4 * each)) @ ball) for each in np.eye(3, 4, -1))
        turn = np.linalg.lstsq((np.array(turned) - here).T / 1e-4, self.goal[:2] - here, rcond=None)[0]
        return self.joints.toward((*now[:2] + turn, *self.joints.target[2:]))
