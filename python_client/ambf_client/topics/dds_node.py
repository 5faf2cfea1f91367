"""ROS 2 with no ROS installed: Cyclone DDS carries bytes under ROS 2's topic and type names."""

from __future__ import annotations

import atexit
import contextlib
import ctypes
import os
import sys
import threading
import time
import traceback
from functools import lru_cache
from typing import Any, Callable
from uuid import UUID

from cyclonedds import builtin, core, domain, idl, pub, sub, topic
from cyclonedds.qos import Policy, Qos

from .. import messages
from ..conversion import in_ros2_form
from ..errors import ClientError
from ..ros_environment import domain_id, is_localhost_only
from . import dds_graph
from .loopback import confining_udp
from .node import Callback, End, Publisher, RosNode
from .serialisation import codec

_WAIT = 100_000_000  # ns
_STATE_LIFESPAN = 500_000_000  # ns
_ANNOUNCEMENT_INTERVAL = 0.2  # s
_ANY_SAMPLE = core.SampleState.Any | core.ViewState.Any | core.InstanceState.Any
_ALWAYS = (
    # Fast DDS announces type information that Cyclone cannot use, after which nothing would arrive.
    "<Compatibility><IgnoreTypeInformation>1.15</IgnoreTypeInformation></Compatibility>"
    "<Discovery><LeaseDuration>3s</LeaseDuration></Discovery>"  # how soon peers notice a killed process
    # The receiving thread then waits for each announcement of a publisher to be taken in. Otherwise it runs ahead, and
    # drops for good the first message, which a peer sends right after the announcement.
    "<Internal><DeliveryQueueMaxSamples>1</DeliveryQueueMaxSamples></Internal>"
    # Fast DDS takes 0.1 s to list its publishers. With Cyclone's usual heartbeats it learns of our readers well before.
    "<Internal><HeartbeatInterval>300ms</HeartbeatInterval></Internal>"
)
_LOOPBACK = (
    '<General><Interfaces><NetworkInterface address="127.0.0.1"/></Interfaces>'
    "<AllowMulticast>false</AllowMulticast></General>"
    "<Discovery><ParticipantIndex>auto</ParticipantIndex><MaxAutoParticipantIndex>32</MaxAutoParticipantIndex>"
    '<Peers><Peer address="127.0.0.1"/></Peers></Discovery>'
)


def _configuration() -> str:
    if is_localhost_only():  # the user's interfaces and peers would be added to these
        return f"<CycloneDDS><Domain>{_ALWAYS}{_LOOPBACK}</Domain></CycloneDDS>"
    own = f"<CycloneDDS><Domain>{_ALWAYS}</Domain></CycloneDDS>"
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
            with confining_udp(is_localhost_only()):
                self._domain = domain.Domain(domain_id(), _configuration())
                self.entity = domain.DomainParticipant(domain_id())
        except core.DDSException:
            raise ClientError("DDS could not start, for the reason above. Check CYCLONEDDS_URI, if set.") from None
        self.lock = threading.RLock()
        self._topics: dict[tuple[str, str], Any] = {}
        self._directory: Any = builtin.BuiltinDataReader(self.entity, builtin.BuiltinTopicDcpsPublication)
        self._publications: dict[int, tuple[str, str]] = {}
        self._waitset: Any = core.WaitSet(self.entity)
        self._actions: dict[int, tuple[Any, Callable[[], None]]] = {}
        self.readers: set[UUID] = set()
        self.writers: set[UUID] = set()
        self.announcer: _Announcer | None = None
        self._is_closed = False
        self.listen(self._waitset, lambda: None)  # for `close`; and an empty one would not wait at all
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

    def listen(self, trigger: Any, action: Callable[[], None]) -> None:
        """`trigger` is a condition, or an entity with a status mask."""
        self._waitset.attach(trigger)
        self._actions[ctypes.addressof(self._waitset.attached[-1][1])] = trigger, action

    def ignore(self, trigger: Any) -> None:
        self._waitset.detach(trigger)
        self._actions = {token: each for token, each in self._actions.items() if each[0] is not trigger}

    def _dispatch(self) -> None:
        while not self._is_closed:
            tokens = (ctypes.c_void_p * max(len(self._actions), 1))()
            pointer = ctypes.cast(tokens, ctypes.POINTER(ctypes.c_void_p))
            wait, own = self._waitset._waitset_wait, self._waitset._ref  # noqa: SLF001 - `wait` hides which are ready
            count = wait(own, pointer, len(tokens), _WAIT)
            for token in tokens[: max(count, 0)]:
                if found := self._actions.get(token or 0):
                    found[1]()
            if self.announcer:
                self.announcer.update()

    def close(self) -> None:
        """Peers are told at once; otherwise they would wait for the lease to end."""
        self._is_closed = True
        self._waitset.set_trigger(True)
        self._thread.join(1.0)
        with self.lock:
            self.entity.__del__()


class _Announcer:
    """Gives all of the process's topics to one node."""

    def __init__(self, home: _Participant, node_name: str) -> None:
        self._home, self._node_name = home, node_name
        self._gid_size, self._said, self._next_look = 0, b"", 0.0
        self._sample = type("Sample", (_Sample,), {"__idl__": dds_graph.idl_type().__idl__})
        self._topic = topic.Topic(home.entity, dds_graph.TOPIC, self._sample)
        qos = Qos(*_policies(1, latch=True), Policy.IgnoreLocal.Participant)
        self._writer: Any = pub.DataWriter(home.entity, self._topic, qos)
        self._reader: Any = sub.DataReader(home.entity, self._topic, qos)
        self._condition = core.ReadCondition(self._reader, _ANY_SAMPLE)
        home.listen(self._condition, self._hear)

    def _hear(self) -> None:
        for sample in _take(self._reader):
            if not self._gid_size:
                self._next_look = 0.0
            self._gid_size = dds_graph.gid_size_in(sample.data)

    def update(self) -> None:
        if not self._gid_size or time.monotonic() < self._next_look:
            return
        self._next_look, home = time.monotonic() + _ANNOUNCEMENT_INTERVAL, self._home
        with home.lock, contextlib.suppress(core.DDSException):
            data = dds_graph.announcement(home.entity.guid, self._node_name, home.readers, home.writers, self._gid_size)
            if data != self._said:
                self._writer.write(self._sample(data))
                self._said = data


def _take(reader: Any) -> list[Any]:
    with contextlib.suppress(core.DDSException):  # it has just been unregistered
        return [sample for sample in reader.take(64) if sample.sample_info.valid_data]
    return []


@lru_cache(maxsize=None)
def _participant() -> _Participant:
    made = _Participant()
    atexit.register(made.close)
    return made


def _policies(depth: int, latch: bool, is_reliable: bool = True) -> tuple[Any, ...]:
    return (
        Policy.Reliability.Reliable(max_blocking_time=0) if is_reliable else Policy.Reliability.BestEffort,
        Policy.History.KeepLast(max(depth, 1)),
        Policy.Durability.TransientLocal if latch else Policy.Durability.Volatile,
        Policy.DataRepresentation(use_cdrv0_representation=True),
    )


@lru_cache(maxsize=None)
def _qos(message_type: str, depth: int, latch: bool, is_reliable: bool = True) -> Any:
    type_hash = Policy.Userdata(f"typehash={codec(2).describe(message_type)[1]};".encode())
    return Qos(*_policies(depth, latch, is_reliable), type_hash)


class _Writer:
    def __init__(self, name: str, message_class: Any, depth: int, latch: bool, *policies: Any) -> None:
        self.name = name
        self._type = message_type = messages.type_of(message_class)
        self._sample = _sample_class(message_type)
        home = _participant()
        with home.lock:
            self._writer: Any = pub.DataWriter(
                home.entity, home.topic(name, message_type), Qos(*policies, base=_qos(message_type, depth, latch))
            )
            self._guid = self._writer.guid
            home.writers.add(self._guid)

    def publish(self, message: Any) -> None:
        data = message if isinstance(message, bytes) else codec(2).encode(self._type, message)
        with contextlib.suppress(core.DDSException):  # a stalled subscriber has filled the history, or DDS has closed
            self._writer.write(self._sample(data))

    def get_num_connections(self) -> int:
        with contextlib.suppress(core.DDSException):
            return int(self._writer.get_publication_matched_status().current_count)
        return 0

    def unregister(self) -> None:
        with _participant().lock:
            _participant().writers.discard(self._guid)
            self._writer.__del__()


class _Reader:
    """A reliable reader cannot hear a best-effort publisher, so the first of those gets a second reader."""

    def __init__(self, name: str, message_class: Any, callback: Callback, depth: int, latch: bool) -> None:
        self.name = name
        self._callback, self._depth = callback, depth
        self._type = messages.type_of(message_class)
        self._has_complained = False
        self._opened: list[tuple[Any, UUID, Any]] = []  # each reader with its GUID and its condition
        self._is_reliable: dict[int, bool] = {}  # by a publisher's handle
        with _participant().lock:
            self._reader = self._open(_qos(self._type, depth, latch))
            self._reader.set_status_mask(core.DDSStatus.RequestedIncompatibleQos)
            _participant().listen(self._reader, self._on_mismatch)

    def _open(self, qos: Any) -> Any:
        home = _participant()
        reader = sub.DataReader(home.entity, home.topic(self.name, self._type), qos)
        condition = core.ReadCondition(reader, _ANY_SAMPLE)
        self._opened.append((reader, reader.guid, condition))
        home.readers.add(reader.guid)
        home.listen(condition, self._deliver)
        return reader

    def _on_mismatch(self) -> None:
        with _participant().lock, contextlib.suppress(core.DDSException):
            self._reader.get_requested_incompatible_qos_status()  # which resets it
            if len(self._opened) == 1:
                self._open(_qos(self._type, self._depth, False, False))

    def _is_heard_reliably(self, reader: Any, handle: int) -> bool:
        if handle not in self._is_reliable:
            publisher = reader.get_matched_publication_data(handle)  # None once it has gone
            is_reliable = publisher and publisher.qos[Policy.Reliability] != Policy.Reliability.BestEffort
            self._is_reliable[handle] = bool(is_reliable)
        return self._is_reliable[handle]

    def _deliver(self) -> None:
        samples = _take(self._reader)
        self._is_reliable.update((sample.sample_info.publication_handle, True) for sample in samples)
        for reader, _, _ in self._opened[1:]:  # it hears reliable publishers too
            heard = _take(reader)
            samples += [
                each for each in heard if not self._is_heard_reliably(reader, each.sample_info.publication_handle)
            ]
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
            return max(
                (int(each.get_subscription_matched_status().current_count) for each, _, _ in self._opened), default=0
            )
        return 0

    def unregister(self) -> None:
        home = _participant()
        with home.lock:
            home.ignore(self._reader)
            while self._opened:
                reader, guid, condition = self._opened.pop()
                home.readers.discard(guid)
                home.ignore(condition)
                reader.__del__()


class DdsNode(RosNode):
    version = 2

    def __init__(self, name: str = "") -> None:
        """With a `name`, the process is a node that ROS 2's tools list."""
        super().__init__()
        home = _participant()
        with home.lock:
            if name and not home.announcer:
                home.announcer = _Announcer(home, name)

    def publisher(self, topic: str, message_class: Any, depth: int, latch: bool = False) -> Publisher:
        return _Writer(topic, message_class, depth, latch)

    def state_publisher(self, topic: str, message_class: Any, depth: int) -> Publisher:
        """Cyclone would hand an old message to Fast DDS's subscribers that did not ask for one, so it expires."""
        return _Writer(topic, message_class, depth, True, Policy.Lifespan(_STATE_LIFESPAN))

    def subscriber(self, topic: str, message_class: Any, callback: Callback, depth: int, latch: bool = False) -> End:
        return _Reader(topic, message_class, callback, depth, latch)

    def published_topics(self) -> dict[str, str]:
        return _participant().published()
