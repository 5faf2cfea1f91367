"""Starting and ending the bridge that a simulator needs."""

from __future__ import annotations

import contextlib
import logging
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from ambf_client import ros_environment
from ambf_sim.errors import AmbfError

_TIME_TO_UNREGISTER = 5.0  # s
_log = logging.getLogger(__name__)


def wants_bridge(choice: str) -> bool:
    """`choice` is the value of --ros."""
    if choice == "2":
        raise AmbfError("this version has no ROS 2 bridge. Use --ros 1, auto or off.")
    if choice == "off" or (choice == "auto" and not ros_environment.master_answers()):
        return False
    if not ros_environment.has_ros1():
        problem = (
            "AMBF_ROS is off"
            if ros_environment.is_switched_off()
            else f"rospy was not found; {ros_environment.INSTALL_HINT}"
        )
        if choice == "1":
            raise AmbfError(f"--ros 1 cannot work: {problem}.")
        _log.warning("a ROS master is running, but there will be no topics: %s.", problem)
        return False
    _log.info(
        "ROS 1 topics %s the master at %s",
        "go to" if ros_environment.master_answers() else "wait for",
        ros_environment.master_uri(),
    )
    return True


@contextlib.contextmanager
def running_bridge(endpoint: Path) -> Iterator[None]:
    """The bridge ends by itself when its connection closes, even if the simulator is killed."""
    bridge = subprocess.Popen(
        [sys.executable, "-m", "ambf_sim.ros.ros1_bridge", str(endpoint)], stdin=subprocess.DEVNULL
    )
    try:
        yield
    finally:
        with contextlib.suppress(subprocess.TimeoutExpired):
            bridge.wait(_TIME_TO_UNREGISTER)
        bridge.kill()
        bridge.wait()
