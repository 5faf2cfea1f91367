"""ROS 2 with no ROS installed: Cyclone DDS carries bytes under ROS 2's topic and type names."""

from __future__ import annotations

import atexit
import contextlib
import ctypes
import os
import sys
import threading
import traceback
from functools import lru_cache
from typing import Any

from cyclonedds import builtin, core, domain, idl, pub, sub, topic
from cyclonedds.qos import Policy, Qos

from .. import messages
from ..conversion import in_ros2_form
from ..errors import ClientError
from ..ros_environment import domain_id
from .node import Callback, End, Node, Publisher
from .serialisation import codec

_WAIT = 100_000_000  # ns
_ANY_SAMPLE = core.SampleState.Any | core.ViewState.Any | core.InstanceState.Any
_ALWAYS = (
    # Fast DDS announces type information that Cyclone cannot use, after which nothing would arrive.
    "<Compatibility><IgnoreTypeInformation>1.15</IgnoreTypeInformation></Compatibility>"
    "<Discovery><LeaseDuration>3s</LeaseDuration></Discovery>"  # how soon peers notice a killed process
)
_LOOPBACK = (
    '<General><Interfaces><NetworkInterface address="127.0.0.1"/></Interfaces>'
    "<AllowMulticast>false</AllowMulticast></General>"
    "<Discovery><ParticipantIndex>auto</ParticipantIndex><MaxAutoParticipantIndex>32</MaxAutoParticipantIndex>"
    '<Peers><Peer address="127.0.0.1"/></Peers></Discovery>'
)


def _configuration() -> str:
    reach = os.environ.get("ROS_AUTOMATIC_DISCOVERY_RANGE", "").upper()
    is_local = os.environ.get("ROS_LOCALHOST_ONLY") == "1" or reach in ("LOCALHOST", "OFF")
    own = f"<CycloneDDS><Domain>{_ALWAYS}{_LOOPBACK if is_local else ''}</Domain></CycloneDDS>"
    return ",".join(filter(None, [own, os.environ.get("CYCLONEDDS_URI")]))


class _Sample:
    """Takes the place of a typed sample, so that cyclonedds passes its bytes through."""

    def __init__(self, data: bytes) -> None:
        self.data = data

    def serialize(self, **options: Any) -> bytes:
        return self.data

    @classmethod
    def deserialize(cls, data: bytes, **options: Any) -> Any:
        return cls(data)

    deserialize_key = deserialize


def _idl_member(field: messages.Field) -> Any:
    item = _idl_type(field.type)
    return idl.types.array[item, field.length] if field.length else idl.types.sequence[item] if field.is_array else item


@lru_cache(maxsize=None)
def _idl_type(type_name: str) -> Any:
    """Peers that understand type information check it, so it has to be the real layout."""
    if type_name == "time":
        type_name, fields = "builtin_interfaces/Time", {"sec": idl.types.int32, "nanosec": idl.types.uint32}
    elif "/" not in type_name:
        return {"string": str, "bool": bool}.get(type_name) or getattr(idl.types, type_name)
    else:
        fields = {field.name: _idl_member(field) for field in messages.fields_of(type_name)}
    package, name = type_name.split("/")
    members = in_ros2_form(type_name, fields) or {"structure_needs_at_least_one_member": idl.types.uint8}
    return idl.make_idl_struct(name, f"{package}::msg::dds_::{name}_", members)


@lru_cache(maxsize=None)
def _sample_class(message_type: str) -> Any:
    if message_type not in messages.all_types():
        raise ClientError(f"without rclpy, ROS 2 topics carry only the simulator's messages, not {message_type}.")
    return type("Sample", (_Sample,), {"__idl__": _idl_type(message_type).__idl__})


class _Participant:
    """The process's place in the DDS domain, and the thread that runs all callbacks."""

    def __init__(self) -> None:
        try:
            self._domain = domain.Domain(domain_id(), _configuration())
            self.entity = domain.DomainParticipant(domain_id())
        except core.DDSException:
            raise ClientError("DDS could not start, for the reason above. Check CYCLONEDDS_URI, if set.") from None
        self.lock = threading.RLock()
        self._topics: dict[tuple[str, str], Any] = {}
        self._directory: Any = builtin.BuiltinDataReader(self.entity, builtin.BuiltinTopicDcpsPublication)
        self._publications: dict[int, tuple[str, str]] = {}
        self._waitset: Any = core.WaitSet(self.entity)
        self._readers: dict[int, _Reader] = {}
        self._is_closed = False
        self._thread = threading.Thread(target=self._dispatch, name="ambf_dds", daemon=True)
        self._thread.start()

    def topic(self, name: str, message_type: str) -> Any:
        if (name, message_type) not in self._topics:
            try:
                self._topics[name, message_type] = topic.Topic(self.entity, f"rt{name}", _sample_class(message_type))
            except core.DDSException:
                raise ClientError(f"{name!r} is not a name that ROS 2 allows for a topic.") from None
        return self._topics[name, message_type]

    def published(self) -> dict[str, str]:
        with self.lock:
            while samples := self._directory.take(256):
                for each in samples:
                    self._publications.pop(each.sample_info.instance_handle, None)
                    if each.sample_info.instance_state == core.InstanceState.Alive and each.topic_name[:3] == "rt/":
                        parts = each.type_name.split("::")
                        entry = each.topic_name[2:], f"{parts[0]}/{parts[-1][:-1]}"
                        self._publications[each.sample_info.instance_handle] = entry
            return dict(self._publications.values())

    def listen(self, reader: _Reader) -> None:
        self._waitset.attach(reader.condition)
        self._readers[ctypes.addressof(self._waitset.attached[-1][1])] = reader

    def ignore(self, reader: _Reader) -> None:
        self._waitset.detach(reader.condition)
        self._readers = {token: each for token, each in self._readers.items() if each is not reader}

    def _dispatch(self) -> None:
        while not self._is_closed:
            # The public `wait` does not say which readers are ready.
            tokens = (ctypes.c_void_p * max(len(self._readers), 1))()
            pointer = ctypes.cast(tokens, ctypes.POINTER(ctypes.c_void_p))
            count = self._waitset._waitset_wait(self._waitset._ref, pointer, len(tokens), _WAIT)
            for token in tokens[: max(count, 0)]:
                if reader := self._readers.get(token or 0):
                    reader.deliver()

    def close(self) -> None:
        """Peers are told at once; otherwise they would wait for the lease to end."""
        self._is_closed = True
        self._waitset.set_trigger(True)
        self._thread.join(1.0)
        with self.lock:
            self.entity.__del__()


@lru_cache(maxsize=None)
def _participant() -> _Participant:
    made = _Participant()
    atexit.register(made.close)
    return made


@lru_cache(maxsize=None)
def _qos(message_type: str, depth: int, latch: bool) -> Any:
    return Qos(
        Policy.Reliability.Reliable(max_blocking_time=0),
        Policy.History.KeepLast(max(depth, 1)),
        Policy.Durability.TransientLocal if latch else Policy.Durability.Volatile,
        Policy.DataRepresentation(use_cdrv0_representation=True),
        Policy.Userdata(f"typehash={codec(2).describe(message_type)[1]};".encode()),
    )


class _Writer:
    def __init__(self, name: str, message_class: Any, depth: int, latch: bool) -> None:
        self.name = name
        self._type = message_type = messages.type_of(message_class)
        self._sample = _sample_class(message_type)
        home = _participant()
        with home.lock:
            self._writer: Any = pub.DataWriter(
                home.entity, home.topic(name, message_type), _qos(message_type, depth, latch)
            )

    def publish(self, message: Any) -> None:
        data = message if isinstance(message, bytes) else codec(2).encode(self._type, message)
        with contextlib.suppress(core.DDSException):  # a stalled subscriber has filled the history, or DDS has closed
            self._writer.write(self._sample(data))

    def get_num_connections(self) -> int:
        with contextlib.suppress(core.DDSException):
            return int(self._writer.get_publication_matched_status().current_count)
        return 0

    def unregister(self) -> None:
        self._writer.__del__()


class _Reader:
    def __init__(self, name: str, message_class: Any, callback: Callback, depth: int, latch: bool) -> None:
        self.name = name
        self._callback = callback
        self._type = message_type = messages.type_of(message_class)
        self._has_complained = False
        home = _participant()
        with home.lock:
            self._reader: Any = sub.DataReader(
                home.entity, home.topic(name, message_type), _qos(message_type, depth, latch)
            )
            self.condition = core.ReadCondition(self._reader, _ANY_SAMPLE)
            home.listen(self)

    def deliver(self) -> None:
        samples = []
        with contextlib.suppress(core.DDSException):  # it has just been unregistered
            samples = [sample for sample in self._reader.take(64) if sample.sample_info.valid_data]
        for sample in samples:
            try:
                message = codec(2).decode(self._type, sample.data)
            except Exception:  # the decoders raise whatever the bytes happen to trip
                self._complain()
                continue
            try:
                self._callback(message, str(sample.sample_info.publication_handle))
            except Exception:
                traceback.print_exc()

    def _complain(self) -> None:
        if not self._has_complained:
            self._has_complained = True
            advice = "Build ambf_msgs from the package that `ambf messages` writes."
            print(f"warning: messages on {self.name} have another layout, and are ignored. {advice}", file=sys.stderr)

    def get_num_connections(self) -> int:
        with contextlib.suppress(core.DDSException):
            return int(self._reader.get_subscription_matched_status().current_count)
        return 0

    def unregister(self) -> None:
        with _participant().lock:
            _participant().ignore(self)
            self._reader.__del__()


class DdsNode(Node):
    version = 2

    def __init__(self) -> None:
        super().__init__()
        _participant()

    def publisher(self, topic: str, message_class: Any, depth: int, latch: bool = False) -> Publisher:
        return _Writer(topic, message_class, depth, latch)

    def subscriber(self, topic: str, message_class: Any, callback: Callback, depth: int, latch: bool = False) -> End:
        return _Reader(topic, message_class, callback, depth, latch)

    def published_topics(self) -> dict[str, str]:
        return _participant().published()
