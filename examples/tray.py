"""A task from an ADF file of one's own: tilt a tray until its ball rests at the goal."""

from pathlib import Path

import numpy as np

from ambf_sim.learning import JointControl, Task, register


class Tray(Task):
    models = (Path(__file__).with_name("tray.yaml"),)
    tolerance = (0.005, 0.005, 0.02, 0.02)  # m, and m/s
    events = ({"target": "ball", "mass": [0.5, 2.0], "color": [[0, 0, 0], [1, 1, 1]]},)

    def prepare(self):
        self.ball = self.world["ball"]
        self.tilt = JointControl(self.world["post"], {"roll": 0.03, "pitch": 0.03})
        return [self.tilt]

    def arrange(self, random):
        self.world.move(self.ball, (*random.uniform(-0.1, 0.1, 2), 0))

    def choose_goal(self, random):
        return (*random.uniform(-0.08, 0.08, 2), 0, 0)

    def achieved(self):
        return (*self.ball.position[:2], *self.ball.linear_velocity[:2])

    def marks(self):
        return [(*self.goal[:2], 0.006)]

    def expert(self):
        miss = self.goal - self.achieved()
        x, y = np.clip(1.3 * miss[:2] + 0.7 * miss[2:], -0.15, 0.15)
        return self.tilt.toward((-y, x))


register("lab/Tray-v0", Tray)
