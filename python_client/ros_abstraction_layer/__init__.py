"""AMBF 3.0's way of using topics, time and rates without naming a ROS version."""

from ambf_bundled import client_module

ral = client_module("ral").ral

__all__ = ["ral"]
