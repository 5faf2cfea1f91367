"""Bridges between the simulator's socket and ROS."""

__all__: list[str] = []
