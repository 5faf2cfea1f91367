"""Topics on ROS 1, on ROS 2 and without ROS, and the bridge that gives a simulator's objects theirs."""

from __future__ import annotations

__all__: list[str] = []
