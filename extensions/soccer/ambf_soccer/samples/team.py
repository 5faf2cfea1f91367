"""Each says how far it is from the ball. The nearest chases it, and the others spread out behind."""

import cmath

from ambf_soccer.robot import Robot, View
from ambf_soccer.samples.chaser import chase, steer

_CYCLES_PER_CALL = 10
_MEMORY = 0.5  # s, after which a silent team-mate is taken to have left


def cover(robot: Robot, view: View) -> None:
    ahead = cmath.rect(1.0, cmath.phase(view.other_goal - view.own_goal))
    lane = (robot.number // 2) * (-1) ** robot.number * 0.3
    post = view.own_goal + (view.ball - view.own_goal) * (0.3 + 0.2 * (robot.number % 3)) + (0.3 + 1j * lane) * ahead
    if cmath.isnan(post):
        robot.drive(0.5, 0.0)  # it stands on a landmark, which is too near to see
    elif abs(post) > 0.2:
        steer(robot, post, min(2 * abs(post), 1.0))
    else:
        steer(robot, view.ball, 0.0)


def play(robot: Robot) -> None:
    calls: dict[str, tuple[float, float]] = {}
    distance, is_nearest = 0.0, False
    for cycle, view in enumerate(robot.cycles()):
        if cycle % _CYCLES_PER_CALL == 0:
            distance = abs(view.ball)
            robot.say(repr(distance))
        elif cycle % _CYCLES_PER_CALL == 1:
            calls |= {each.speaker: (each.time, float(each.text)) for each in robot.hear()}
            is_nearest = not any(other < distance for time, other in calls.values() if view.time - time < _MEMORY)
        (chase if is_nearest else cover)(robot, view)
