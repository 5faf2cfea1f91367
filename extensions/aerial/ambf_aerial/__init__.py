"""Multirotors with arms. Installing this package adds its actuator types, models and tasks to the simulator."""

from ambf_aerial.manipulator import Manipulator
from ambf_aerial.multirotor import Multirotor
from ambf_aerial.parameters import ALL_EFFECTS

__version__ = "0.1.0"
__all__ = ["ALL_EFFECTS", "Manipulator", "Multirotor"]
