"""Choosing the node that this process can have. The ROS 2 kinds are imported only when they are chosen."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

from .. import ros_environment
from .local_node import LocalNode
from .node import RosNode
from .rospy_node import RospyNode


def what_is_missing(version: int) -> str:
    """Why this process cannot use a version of ROS, with the cure. Empty if it can."""
    if ros_environment.is_switched_off():
        return "AMBF_ROS is off, which hides ROS; unset it"
    if version == 2:
        is_there = ros_environment.has_rclpy() or ros_environment.has_dds()
        return "" if is_there else f"ROS 2 needs rclpy or Cyclone DDS: {ros_environment.DDS_HINT}"
    if ros_environment.wants_ros2():
        return "this environment is set up for ROS 2; set AMBF_TRANSPORT=ros1 in a shell that has not sourced it"
    return "" if ros_environment.has_ros1() else f"rospy was not found; {ros_environment.ROSPY_HINT}"


def ros_node(name: str, version: int, native: Any = None) -> RosNode | None:
    """None when that ROS is not installed, or has no master. `native` is an rclpy node to use."""
    if version == 1:
        return RospyNode(name) if ros_environment.master_answers() and ros_environment.has_ros1() else None
    if ros_environment.has_rclpy():
        from .rclpy_node import RclpyNode

        return RclpyNode(name, native)
    if ros_environment.has_dds():
        from .dds_node import DdsNode

        return DdsNode()
    return None


def any_node(name: str, endpoint: Path | None, native: Any = None) -> RosNode:
    version, notice = ros_environment.wanted_version(), ""
    if node := ros_node(name, version, native):
        return node
    if os.environ.keys() & {"ROS_VERSION", "ROS_MASTER_URI"} and not ros_environment.is_switched_off():
        problem = (
            what_is_missing(version) or f"no master answers at {ros_environment.master_uri()}; start roscore first"
        )
        notice = f"warning: topics reach only this script and a local simulator: {problem}."
    return LocalNode(endpoint, notice=notice)
