"""AMBF's message types, in `ambf_msgs.msg`. A catkin or colcon build wins, wherever it is on the path."""

import pkgutil

__path__ = [*pkgutil.extend_path(__path__, __name__)[1:], __path__[0]]
