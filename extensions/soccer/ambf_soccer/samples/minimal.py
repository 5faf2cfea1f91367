"""Sense, think, act: drive at the ball."""

import cmath

from ambf_soccer.robot import Robot


def play(robot: Robot) -> None:
    for view in robot.cycles():
        bearing = 1.0 if cmath.isnan(view.ball) else cmath.phase(view.ball)
        robot.drive(0.6 if abs(bearing) < 0.5 else 0.0, 3 * bearing)
