"""Choosing, starting, restarting and ending the bridge that a simulator needs."""

from __future__ import annotations

import importlib.util
import logging
import os
import subprocess
import threading
import time
from collections.abc import Sequence
from pathlib import Path

from ambf_client import ClientError, ros_environment
from ambf_sim.errors import AmbfError
from ambf_sim.helpers import module_command, wait_or_kill

HOPELESS = 3  # the exit status of a bridge that would only fail again
_TIME_TO_UNREGISTER = 5.0  # s
_RESTART_DELAY = 0.5  # s
_SHORT_LIFE = 10.0  # s
_MOST_SHORT_LIVES = 5
_log = logging.getLogger(__name__)


def _what_is_missing(version: int) -> str:
    if ros_environment.is_switched_off():
        return "AMBF_ROS is off; unset it"
    if version == 1:
        return "" if ros_environment.finds_rospy() else f"rospy was not found; {ros_environment.ROSPY_HINT}"
    try:
        ros_environment.domain_id()
    except ClientError as error:
        return str(error).rstrip(".")
    return "" if ros_environment.has_dds() else f"Cyclone DDS is not installed; {ros_environment.DDS_HINT}"


def bridge_version(choice: str, *, is_needed: bool) -> int | None:
    """`choice` is the value of --ros. A bridge `is_needed` when other flags ask for topics."""
    if choice == "off":
        if is_needed:
            _log.warning("--ros is off, so the other --ros flags have no effect.")
        return None
    version = int(choice) if choice != "auto" else ros_environment.wanted_version()
    has_master = version == 1 and ros_environment.master_answers()
    if problem := _what_is_missing(version):
        if choice != "auto":
            raise AmbfError(f"--ros {version} cannot work: {problem}.")
        if is_needed or has_master or version == 2:
            _log.warning("there will be no ROS %d topics: %s.", version, problem)
        return None
    if ros_environment.is_localhost_only():
        _log.info("ROS is confined to this machine, by ROS_LOCALHOST_ONLY or ROS_AUTOMATIC_DISCOVERY_RANGE.")
    if version == 2:
        lack = "" if importlib.util.find_spec("rclpy") else " Parameters would need rclpy: source ROS 2 first."
        _log.info("ROS 2 topics go to domain %d.%s", ros_environment.domain_id(), lack)
    elif has_master:
        _log.info("ROS 1 topics go to the master at %s", ros_environment.master_uri())
    else:
        _log.log(
            logging.INFO if choice == "auto" else logging.WARNING,
            "ROS 1 topics wait for a master at %s; start roscore, or correct ROS_MASTER_URI.",
            ros_environment.master_uri(),
        )
    return version


class BridgeKeeper:
    """The bridge ends by itself when its connection closes, even if the simulator is killed."""

    def __init__(self, endpoint: Path, version: int, extras: Sequence[str]) -> None:
        # Under the same node name, a new bridge displaces what a killed one has left with the master.
        arguments = [str(endpoint), str(version), f"ambf_comm_node_{os.getpid()}", *extras]
        self._command = module_command("ambf_sim.ros.bridge_process", *arguments)
        self._environment = os.environ | {"AMBF_TRANSPORT": f"ros{version}"}
        self._is_closing = threading.Event()
        self._starting = threading.Lock()
        self._bridge = self._start()
        threading.Thread(target=self._keep, name="bridge keeper", daemon=True).start()

    def _start(self) -> subprocess.Popen[bytes]:
        return subprocess.Popen(self._command, stdin=subprocess.DEVNULL, env=self._environment)

    def _keep(self) -> None:
        short_lives = 0
        while True:
            started, status = time.monotonic(), self._bridge.wait()
            short_lives = short_lives + 1 if time.monotonic() - started < _SHORT_LIFE else 0
            if self._is_closing.wait(_RESTART_DELAY) or status == HOPELESS:
                return
            if short_lives >= _MOST_SHORT_LIVES:
                _log.error("the ROS bridge keeps ending, so there are no topics until the simulator is restarted.")
                return
            with self._starting:
                if self._is_closing.is_set():
                    return
                _log.warning("the ROS bridge has ended with status %d, and is started again.", status)
                self._bridge = self._start()

    def close(self) -> None:
        with self._starting:
            self._is_closing.set()
        wait_or_kill(self._bridge, _TIME_TO_UNREGISTER)
