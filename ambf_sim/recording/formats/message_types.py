"""The types of message that a recording has beside AMBF's. Each file stores their definitions, as any bag does."""

from __future__ import annotations

from functools import cache
from typing import Any

import numpy as np
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from ambf_client.topics.serialisation import codec, long_name
from ambf_sim.errors import quote
from ambf_sim.recording.formats.base import BagError, Entry

START, EVENT, DIGEST, POSES, PACKED = (
    f"ambf_recording/{name}" for name in ("Start", "Event", "Digest", "Poses", "Packed")
)
SHOWN = "/Shown/"  # between an object's name and the path of a field of its shown record
_ARRAYS = {f"std_msgs/{kind.capitalize()}MultiArray": kind for kind in ("float32", "float64", "int64")}
_DIMENSION, _LAYOUT = "std_msgs/MultiArrayDimension", "std_msgs/MultiArrayLayout"
_FIELDS = {
    START: ("string release", "float64 timestep", "string[] models", "uint8[] snapshot"),
    EVENT: (
        *("uint64 serial", "uint64 step", "string source", "string name", "string command", "string text"),
        *("string kind", "string key", "bool was_built", "uint8[] arguments"),
    ),
    DIGEST: ("uint64 step", "uint64 events", "uint32[] checksums"),
    POSES: ("float64[] poses",),
    PACKED: ("string text", "uint8[] data"),
    _DIMENSION: ("string label", "uint32 size", "uint32 stride"),
    _LAYOUT: (f"{_DIMENSION}[] dim", "uint32 data_offset"),
    **{name: (f"{_LAYOUT} layout", f"{kind}[] data") for name, kind in _ARRAYS.items()},
}


@cache
def _store() -> Any:
    store, types = get_typestore(Stores.EMPTY), {}
    for name, fields in _FIELDS.items():
        types.update(get_types_from_msg("\n".join(fields), long_name(name)))
    store.register(types)
    return store


def describe(message_type: str, ros_version: int) -> tuple[str, str]:
    """Of one of these or of AMBF's: the definition with those that it uses, and its MD5 sum or ROS 2 type hash."""
    if message_type not in _FIELDS:
        return codec(ros_version).describe(message_type)
    text, md5sum = _store().generate_msgdef(long_name(message_type), ros_version=ros_version)
    return text, md5sum if ros_version == 1 else _store().hash_rihs01(long_name(message_type))


def _make(message_type: str, *values: Any) -> Any:
    return _store().types[long_name(message_type)](*values)


def _storable(value: Any) -> Any:
    if isinstance(value, bytes):
        return np.frombuffer(value, np.uint8)
    return value.encode(errors="backslashreplace").decode() if isinstance(value, str) else value


def encode(message_type: str, ros_version: int, *values: Any) -> bytes:
    """`values` are in the order of the fields."""
    serialise = _store().serialize_ros1 if ros_version == 1 else _store().serialize_cdr
    return bytes(serialise(_make(message_type, *map(_storable, values)), long_name(message_type)))


def encode_array(array: Any, ros_version: int) -> tuple[str, bytes]:
    """The type that holds it, and the message."""
    kind = "int64" if array.dtype.kind != "f" else "float32" if array.dtype.itemsize <= 4 else "float64"
    sizes = [(size, int(np.prod(array.shape[axis:]))) for axis, size in enumerate(array.shape)]
    layout = _make(_LAYOUT, [_make(_DIMENSION, "", *each) for each in sizes], 0)
    name = f"std_msgs/{kind.capitalize()}MultiArray"
    return name, encode(name, ros_version, layout, np.ascontiguousarray(array, kind).ravel())


def decode(entry: Entry) -> Any:
    """By this release's definition, whatever the file says."""
    deserialise = _store().deserialize_ros1 if entry.channel.encoding == "ros1" else _store().deserialize_cdr
    try:
        return deserialise(entry.data, long_name(entry.channel.type))
    except Exception:  # rosbags raises whatever the bytes happen to trip
        raise BagError(f"a message on {quote(entry.channel.topic)} is damaged.") from None


def decode_value(entry: Entry) -> Any:
    """An array, or the bytes of a `PACKED`."""
    message = decode(entry)
    if entry.channel.type == PACKED:
        return message.data.tobytes()
    try:
        return message.data.reshape([each.size for each in message.layout.dim])
    except (ValueError, AttributeError):
        raise BagError(f"a message on {quote(entry.channel.topic)} is damaged.") from None
