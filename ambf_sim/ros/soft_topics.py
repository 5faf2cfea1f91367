"""Each soft body's nodes and each fluid's particles as a PointCloud2, fetched only while someone listens."""

from __future__ import annotations

import contextlib
import threading
import time

from ambf_client import CommandRefused, SimulatorLost, wire
from ambf_client.messages import message_class, stamp
from ambf_client.topics.names import TopicNames
from ambf_client.topics.node import Publisher, RosNode
from ambf_client.transports.connection import Connection

_INTERVAL = 0.02  # s
_ENDINGS = {"soft body": "Nodes", "fluid": "Particles"}


class SoftTopics:
    def __init__(self, node: RosNode, connection: Connection, *, has_sim_stamps: bool) -> None:
        self._node, self._connection, self._has_sim_stamps = node, connection, has_sim_stamps
        self._publishers: dict[str, tuple[str, Publisher]] = {}
        self._names, self._revision = TopicNames(node.version), -1.0
        threading.Thread(target=self._run, name="soft topics", daemon=True).start()

    def _follow(self) -> None:
        revision = self._connection.view[1][wire.REVISION]
        if revision == self._revision or not self._node.can_register():
            return
        self._revision, call = revision, self._connection.call
        endings = {name: ending for kind, ending in _ENDINGS.items() for name in call("matter_names", {"kind": kind})}
        wanted = {f"{base}/{endings[name]}": name for name, base in self._names.assign(endings).items()}
        for topic in self._publishers.keys() - wanted.keys():
            self._publishers.pop(topic)[1].unregister()
        for topic in wanted.keys() - self._publishers.keys():
            publisher = self._node.publisher(topic, message_class("sensor_msgs/PointCloud2"), 1)
            self._publishers[topic] = wanted[topic], publisher

    def _publish(self, name: str, publisher: Publisher) -> None:
        sim_time, fields = self._connection.call("read_matter", {"name": name, "fields": ["positions"]})
        data, field = (
            fields["positions"].astype("<f4").ravel(),
            message_class("sensor_msgs/PointField"),
        )
        moment = stamp(sim_time if self._has_sim_stamps else time.time())
        cloud = message_class("sensor_msgs/PointCloud2")(
            header=message_class("std_msgs/Header")(stamp=moment, frame_id="World"),
            fields=[field(name=axis, offset=4 * index, datatype=7, count=1) for index, axis in enumerate("xyz")],
            height=1,
            width=len(data) // 3,
            point_step=12,
            row_step=data.nbytes,
            data=data.tobytes(),
            is_dense=True,
        )
        publisher.publish(cloud)

    def _run(self) -> None:
        with contextlib.suppress(SimulatorLost):
            while not self._node.is_shutdown():
                self._follow()
                for name, publisher in self._publishers.values():
                    if publisher.get_num_connections():
                        with contextlib.suppress(CommandRefused):  # it has just been removed
                            self._publish(name, publisher)
                time.sleep(_INTERVAL)
