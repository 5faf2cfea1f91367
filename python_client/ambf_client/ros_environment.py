"""Finding out which ROS there is. `AMBF_ROS=off` hides both."""

from __future__ import annotations

import importlib
import importlib.util
import os
import re
import socket
import sys
from functools import lru_cache
from typing import Any, Sequence
from urllib.parse import urlsplit

from .errors import ClientError

_LARGEST_DOMAIN = 232
_DEBIAN_PACKAGES = "/usr/lib/python3/dist-packages"
ROSPY_HINT = "source your ROS 1 set-up, or: sudo apt install python3-rospy python3-std-msgs python3-geometry-msgs"
DDS_HINT = "pip install 'ambf-sim[ros2]'"


def is_switched_off() -> bool:
    return os.environ.get("AMBF_ROS", "").lower() == "off"


def _is_installed(module: str) -> bool:
    return importlib.util.find_spec(module) is not None


def wants_ros2() -> bool:
    """One process can hold only one version's `std_msgs`, so the environment chooses."""
    if is_switched_off():
        return False
    if os.environ.get("AMBF_TRANSPORT") in ("ros1", "ros2"):
        return os.environ["AMBF_TRANSPORT"] == "ros2"
    version = os.environ.get("ROS_VERSION")
    return version == "2" if version else _is_installed("rclpy") and not _is_installed("rospy")


def wanted_version() -> int:
    return 2 if wants_ros2() else 1


@lru_cache(maxsize=None)
def has_rclpy() -> bool:
    if not (wants_ros2() and _is_installed("rclpy")):
        return False
    try:
        importlib.import_module("rclpy.node")
    except ImportError:  # it was built for another Python
        return False
    return True


def has_dds() -> bool:
    return not is_switched_off() and _is_installed("cyclonedds") and _is_installed("rosbags")


@lru_cache(maxsize=None)
def has_ros1() -> bool:
    return not wants_ros2() and finds_rospy()


def finds_rospy() -> bool:
    """Whether rospy and the standard messages can be imported, from Debian's folder if need be."""
    if is_switched_off():
        return False
    if importlib.util.find_spec("rospy") is None and os.path.isdir(f"{_DEBIAN_PACKAGES}/rospy"):
        sys.path.append(_DEBIAN_PACKAGES)  # last, so that the environment's own numpy and PyYAML win
    try:
        packages = [importlib.import_module(name) for name in ("std_msgs.msg", "geometry_msgs.msg", "genpy.generator")]
    except ImportError:
        return False
    if not hasattr(packages[0].Header, "_md5sum") or importlib.util.find_spec("rospy") is None:
        return False
    _do_without_netifaces()
    return True


def _do_without_netifaces() -> None:
    """Without that C extension, rospy connects and then delivers nothing. It only needs a list of local addresses."""
    try:
        importlib.import_module("netifaces")
    except ImportError:
        network: Any = importlib.import_module("rosgraph.network")
        network._local_addrs = ["127.0.0.1"]  # noqa: SLF001 - rosgraph has no setting for its cache


def domain_id() -> int:
    text = os.environ.get("ROS_DOMAIN_ID", "").strip() or "0"
    if not (text.isascii() and text.isdigit() and int(text) <= _LARGEST_DOMAIN):
        raise ClientError(f"ROS_DOMAIN_ID must be a number from 0 to {_LARGEST_DOMAIN}, not {text!r}.")
    return int(text)


def is_localhost_only() -> bool:
    """Whether ROS has been told to stay on this machine."""
    reach = os.environ.get("ROS_AUTOMATIC_DISCOVERY_RANGE", "").upper()
    return os.environ.get("ROS_LOCALHOST_ONLY") == "1" or reach in ("LOCALHOST", "OFF")


def master_uri() -> str:
    return os.environ.get("ROS_MASTER_URI") or "http://localhost:11311"


def master_answers() -> bool:
    if is_switched_off():
        return False
    try:
        address = urlsplit(master_uri())
        if not address.hostname:
            return False
        with socket.create_connection((address.hostname, address.port or 11311), timeout=0.5):
            return True
    except (OSError, ValueError):
        return False


def without_ros_arguments(arguments: Sequence[str]) -> list[str]:
    """Drops the `name:=value` remappings of roslaunch, and ROS 2's `--ros-args ... --`."""
    kept, is_for_ros = [], False
    for argument in arguments:
        if argument == "--ros-args" or (is_for_ros and argument == "--"):
            is_for_ros = argument != "--"
        elif not is_for_ros and not re.match(r"[~/\w]+:=", argument):
            kept.append(argument)
    return kept
