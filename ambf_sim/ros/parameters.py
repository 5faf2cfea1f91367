"""AMBF's ROS parameters: those of cameras and lights, and the world's `point_cloud_topics`."""

from __future__ import annotations

import contextlib
import reprlib
import threading
import time
from collections.abc import Mapping
from typing import Any, NamedTuple, Protocol

from ambf_client import CommandRefused, SimulatorLost, wire
from ambf_client.topics.names import TopicNames, legal_name
from ambf_client.topics.node import RosNode
from ambf_client.transports.connection import Connection
from ambf_sim.ros.background_topics import BackgroundTopics
from ambf_sim.ros.cloud_topics import CloudTopics

CLOUD_TOPICS = "point_cloud_topics"
_INTERVAL = 0.25  # s
_MOST_CLOUD_TOPICS = 256

Values = dict[str, Any]  # by what follows the owner's name, such as "attenuation/linear"


class Owner(NamedTuple):
    """An object that has parameters. `name` includes `namespace`, and `base` is what comes before `/State`."""

    name: str
    namespace: str
    base: str


class Server(Protocol):
    """Where a version of ROS keeps parameters."""

    def exchange(self, parameters: Parameters) -> None:
        """Show the simulator's values, and pass on those that others have set."""


class Parameters:
    def __init__(self, node: RosNode, connection: Connection, server: Server | None) -> None:
        self.connection, self._node, self._server = connection, node, server
        self._names, self._clouds = TopicNames(node.version), CloudTopics(node, connection)
        self._backgrounds = BackgroundTopics(node, connection)
        self._lock = threading.RLock()
        self._revision = -1.0
        self._values: dict[Owner, Values] = {}
        self._cloud_blocks: list[str] = []
        self._cloud_topics: list[str] | None = None
        self._update()  # before the bridge has topics, so that whoever sees those finds the parameters too
        threading.Thread(target=self._run, name="parameters", daemon=True).start()

    def values(self) -> dict[Owner, Values]:
        with self._lock:
            if self.connection.view[1][wire.REVISION] != self._revision:
                self._fetch()
            if self._cloud_topics is None:
                self._cloud_topics = [self._usual_cloud_topic]
            return self._values | {self._world: {CLOUD_TOPICS: self._cloud_topics}}

    def _fetch(self) -> None:
        catalogue, frame = self.connection.view
        self._revision, bases = frame[wire.REVISION], self._names.assign(catalogue)
        listed, self._cloud_blocks = (self.connection.call(request, {}) for request in ("parameters", "cloud_blocks"))
        owners = {
            name: Owner(name, name.removesuffix(listing.constants.get("name", "World")), bases[name])
            for name, listing in catalogue.items()
        }
        self._world = next(owners[name] for name, listing in catalogue.items() if listing.kind == "World")
        self._values = {
            owners[name]: {key.replace("attenuation_", "attenuation/"): value for key, value in values.items()}
            for name, values in listed.items()
            if name in owners
        }

    @property
    def _usual_cloud_topic(self) -> str:
        return f"{self._world.base}/point_cloud"

    def set(self, owner: Owner, values: Mapping[str, Any]) -> None:
        """Raises `CommandRefused`, and changes nothing, if one of them cannot be."""
        if owner != self._world:
            plain = {key.replace("/", "_"): value for key, value in values.items()}
            self.connection.call("set_parameters", {"name": owner.name, "values": plain})
            return
        topics = values[CLOUD_TOPICS]
        is_list = isinstance(topics, list) and len(topics) <= _MOST_CLOUD_TOPICS
        if not (is_list and all(isinstance(topic, str) and topic.strip("/") for topic in topics)):
            raise CommandRefused(
                f"{CLOUD_TOPICS} must list up to {_MOST_CLOUD_TOPICS} topics' names, not {reprlib.repr(topics)}."
            )
        with self._lock:
            self._cloud_topics = topics
            self._listen_for_clouds()

    def _listen_for_clouds(self) -> None:
        with self._lock:
            given = [*self.values()[self._world][CLOUD_TOPICS], *self._cloud_blocks]
            names = {
                legal_name("/" + "/".join(filter(None, name.split("/"))), self._node.version): name for name in given
            }
            if self._usual_cloud_topic in names:
                names[self._usual_cloud_topic] = "point_cloud"
            self._clouds.listen_to(names)

    def _update(self) -> None:
        topics = {owner.name: own.get("background_topic") for owner, own in self.values().items()}
        self._backgrounds.listen_to({name: "/" + topic.lstrip("/") for name, topic in topics.items() if topic})
        self._listen_for_clouds()
        if self._server:
            self._server.exchange(self)

    def _run(self) -> None:
        with contextlib.suppress(SimulatorLost):
            while not self._node.is_shutdown():
                time.sleep(_INTERVAL)
                self._update()
