"""Finding ROS 1, which pip cannot install. `AMBF_ROS=off` hides it."""

from __future__ import annotations

import importlib
import importlib.util
import os
import socket
import sys
import threading
from functools import lru_cache
from typing import Any
from urllib.parse import urlsplit

_DEBIAN_PACKAGES = "/usr/lib/python3/dist-packages"
INSTALL_HINT = "source your ROS 1 set-up, or: sudo apt install python3-rospy python3-std-msgs python3-geometry-msgs"


def is_switched_off() -> bool:
    return os.environ.get("AMBF_ROS", "").lower() == "off"


@lru_cache(maxsize=None)
def has_ros1() -> bool:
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
        importlib.import_module("rosgraph.network")._local_addrs = ["127.0.0.1"]  # type: ignore[attr-defined]


def master_uri() -> str:
    return os.environ.get("ROS_MASTER_URI") or "http://localhost:11311"


def master_answers() -> bool:
    if is_switched_off():
        return False
    try:
        address = urlsplit(master_uri())
        with socket.create_connection((address.hostname or "localhost", address.port or 11311), timeout=0.5):
            return True
    except (OSError, ValueError):
        return False


def start_node(name: str, *, handles_signals: bool = True) -> Any:
    """Returns rospy, with the process's node started unless the script has done that itself."""
    import rospy

    if not rospy.core.is_initialized():
        legal = "".join(letter if letter.isascii() and letter.isalnum() else "_" for letter in name)
        handles_signals = handles_signals and threading.current_thread() is threading.main_thread()
        rospy.init_node(
            legal if legal[:1].isalpha() else f"ambf{legal}", anonymous=True, disable_signals=not handles_signals
        )
    return rospy
