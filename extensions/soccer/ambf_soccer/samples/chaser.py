"""Get behind the ball, and kick it at the goal."""

import cmath
import math

from ambf_soccer.robot import Robot, View


def steer(robot: Robot, target: complex, speed: float) -> None:
    bearing = cmath.phase(target)
    robot.drive(speed * max(math.cos(bearing), 0.0) ** 3, max(-7.0, min(7 * bearing, 7.0)))


def on_the_pitch(place: complex, view: View) -> complex:
    """The nearest place that a robot can reach. The two goals tell where the walls are."""
    centre, ahead = (view.own_goal + view.other_goal) / 2, cmath.rect(1.0, cmath.phase(view.other_goal - view.own_goal))
    on_map = (place - centre) / ahead
    return centre + ahead * complex(max(-2.9, min(on_map.real, 2.9)), max(-1.87, min(on_map.imag, 1.87)))


def chase(robot: Robot, view: View) -> None:
    if cmath.isnan(view.ball + view.own_goal + view.other_goal):
        robot.drive(0.0, 3.0)
        return
    shot = cmath.rect(1.0, cmath.phase(view.other_goal - view.ball))
    here = -view.ball / shot  # seen from the ball, with the goal straight ahead
    if here.real > -0.1:
        aim = complex(-0.25, math.copysign(0.3, here.imag))  # round the ball, not through it
    else:
        aim = complex(-min(1.2 * abs(here.imag), 0.4), 0.0)
    steer(robot, on_the_pitch(view.ball + aim * shot, view), min(0.5 + abs(view.ball), 1.2))
    if abs(view.ball - 0.15) < 0.11 and abs(cmath.phase(shot)) < 0.7:
        robot.kick()


def play(robot: Robot) -> None:
    for view in robot.cycles():
        chase(robot, view)
