"""Robot soccer. The simulator finds the sensor, the kicker and the referee by entry points, so clients load none."""

from ambf_soccer.errors import SoccerError
from ambf_soccer.match import Match
from ambf_soccer.robot import Robot, View
from ambf_soccer.scenario import write_scenario

__version__ = "0.1.0"
__all__ = ["Match", "Robot", "SoccerError", "View", "write_scenario"]
