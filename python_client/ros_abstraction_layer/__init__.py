"""AMBF 3.0's way of using topics, time and rates without naming a ROS version."""

from ambf_client.ral import ral

__all__ = ["ral"]
