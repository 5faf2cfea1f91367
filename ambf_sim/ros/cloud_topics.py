"""The topics on which scripts publish points to be drawn."""

from __future__ import annotations

import contextlib
import threading
from collections.abc import Mapping
from functools import partial
from typing import Any

from ambf_client import CommandRefused, SimulatorLost
from ambf_client.messages import message_class
from ambf_client.topics.node import RosNode
from ambf_client.transports.connection import Connection
from ambf_client.transports.pictures import send_points

_sending = threading.Lock()  # a large cloud goes in parts, which must not mingle with another's


class _Cloud:
    def __init__(self, node: RosNode, connection: Connection, topic: str, name: str) -> None:
        self._connection, self._topic, self._name = connection, topic, name
        self._points: list[tuple[float, float, float]] = []
        self._style: dict[str, Any] = {"parent": "", "size": None}
        self._is_closed = False
        self._subscribers = [
            node.subscriber(topic, message_class("sensor_msgs/PointCloud"), self._on_points, 1),
            node.subscriber(f"{topic}/radius", message_class("std_msgs/Float32"), self._on_radius, 1),
        ]

    def _on_points(self, message: Any, sender: str) -> None:
        points = [(point.x, point.y, point.z) for point in message.points]
        with _sending:
            self._points, self._style["parent"] = points, message.header.frame_id
            self._show()

    def _on_radius(self, message: Any, sender: str) -> None:
        with _sending:
            if message.data != self._style["size"]:
                self._style["size"] = message.data
                self._show()

    def _show(self) -> None:
        points = [] if self._is_closed else self._points
        with contextlib.suppress(SimulatorLost):
            try:
                send_points(partial(self._connection.call, "show_points"), self._name, points, self._style)
            except CommandRefused as error:
                self._connection.on_notice(f"refused the points on {self._topic}: {error}")

    def close(self) -> None:
        for subscriber in self._subscribers:
            subscriber.unregister()
        with _sending:
            self._is_closed = True
            self._show()


class CloudTopics:
    def __init__(self, node: RosNode, connection: Connection) -> None:
        self._node, self._connection = node, connection
        self._clouds: dict[str, _Cloud] = {}

    def listen_to(self, names: Mapping[str, str]) -> None:
        """`names` are the clouds', by topic. A cloud goes with its topic."""
        for topic in self._clouds.keys() - names.keys():
            self._clouds.pop(topic).close()
        for topic in names.keys() - self._clouds.keys():
            if self._node.can_register():
                self._clouds[topic] = _Cloud(self._node, self._connection, topic, names[topic])
