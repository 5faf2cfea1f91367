"""The topics whose images cameras draw over. Each image goes straight to the process that draws."""

from __future__ import annotations

import contextlib
import threading
from collections.abc import Mapping
from typing import Any

import numpy as np

from ambf_client import ClientError, CommandRefused, SimulatorLost
from ambf_client.messages import message_class
from ambf_client.topics.node import RosNode
from ambf_client.transports.connection import Connection
from ambf_client.transports.pictures import PictureLink
from ambf_sim.errors import listing, quote

_ENCODINGS = {  # the bytes in a pixel, and which are red, green and blue
    "rgb8": (3, (0, 1, 2)),
    "bgr8": (3, (2, 1, 0)),
    "rgba8": (4, (0, 1, 2)),
    "bgra8": (4, (2, 1, 0)),
    "mono8": (1, (0, 0, 0)),
}


def pixels_of(message: Any) -> Any:
    """Of a sensor_msgs/Image, as RGB. Raises `CommandRefused`."""
    if message.encoding not in _ENCODINGS:
        raise CommandRefused(f"the encoding must be one of {listing(_ENCODINGS)}, not {quote(message.encoding)}.")
    (size, channels), width, height = _ENCODINGS[message.encoding], message.width, message.height
    data = np.frombuffer(bytes(message.data), np.uint8)
    if not (width and height and message.step >= size * width and len(data) == message.step * height):
        raise CommandRefused(
            f"{len(data):,} bytes with a step of {message.step} are no {message.encoding} image of {width} x {height}."
        )
    if max(width, height) > 8192:
        raise CommandRefused(f"its sides must be at most 8192 pixels, but it is {width} x {height}.")
    rows = data.reshape(height, -1)[:, : size * width].reshape(height, width, size)
    return np.stack([rows[..., channel] for channel in channels], axis=2)


class _Background:
    """A thread of its own passes the newest image on, so that a slow picture holds up no other topic."""

    def __init__(self, node: RosNode, connection: Connection, camera: str, topic: str) -> None:
        self._connection, self._camera, self._topic = connection, camera, topic
        self._link = PictureLink(lambda: connection.call("cameras", {}))
        self._newest: Any = None
        self._is_closed, self._has_news = False, threading.Event()
        self._subscriber = node.subscriber(topic, message_class("sensor_msgs/Image"), self._on_image, 1)
        threading.Thread(target=self._run, name="background", daemon=True).start()

    def _on_image(self, message: Any, sender: str) -> None:
        self._newest = message
        self._has_news.set()

    def _run(self) -> None:
        with contextlib.suppress(SimulatorLost), contextlib.closing(self._link):
            while self._has_news.wait():
                self._has_news.clear()
                if self._is_closed:
                    return
                try:
                    self._link.keep_background(self._camera, self._topic, pixels_of(self._newest))
                except SimulatorLost:
                    raise
                except ClientError as error:
                    self._connection.on_notice(f"refused an image on {self._topic}: {error}")

    def close(self) -> None:
        self._subscriber.unregister()
        self._is_closed = True
        self._has_news.set()


class BackgroundTopics:
    def __init__(self, node: RosNode, connection: Connection) -> None:
        self._node, self._connection = node, connection
        self._backgrounds: dict[tuple[str, str], _Background] = {}

    def listen_to(self, topics: Mapping[str, str]) -> None:
        """By the camera's name."""
        for key in self._backgrounds.keys() - topics.items():
            self._backgrounds.pop(key).close()
        for camera, topic in topics.items() - self._backgrounds.keys():
            if self._node.can_register():
                self._backgrounds[camera, topic] = _Background(self._node, self._connection, camera, topic)
