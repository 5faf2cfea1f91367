"""The records that a ROS 1 bag, format 2.0, is made of: a header of named fields, and data."""

from __future__ import annotations

import struct
from collections.abc import Iterator
from typing import BinaryIO

from ambf_sim.recording.formats.base import LARGEST_RECORD, DamageError

MAGIC = b"#ROSBAG V2.0\n"
MESSAGE, BAG_HEADER, INDEX, CHUNK, CHUNK_INFO, CONNECTION = (bytes([op]) for op in range(2, 8))
UINT32, UINT64, TIME = struct.Struct("<I"), struct.Struct("<Q"), struct.Struct("<II")

_LARGEST_HEADER = 2**20


def _sized(data: bytes) -> bytes:
    return UINT32.pack(len(data)) + data


def pack_fields(**fields: bytes) -> bytes:
    return b"".join(_sized(f"{name}=".encode() + value) for name, value in fields.items())


def pack_record(data: bytes, **fields: bytes) -> bytes:
    return _sized(pack_fields(**fields)) + _sized(data)


def pack_time(nanoseconds: int) -> bytes:
    return TIME.pack(*divmod(nanoseconds, 10**9))


def unpack_fields(data: bytes) -> dict[bytes, bytes]:
    fields, start = {}, 0
    while start < len(data):
        end = start + 4 + int.from_bytes(data[start : start + 4], "little")
        name, equals, value = data[start + 4 : end].partition(b"=")
        if not equals or end > len(data):
            raise DamageError("is damaged")
        fields[name], start = value, end
    return fields


def _read_sized(file: BinaryIO, prefix: bytes, limit: int) -> tuple[bytes, bool]:
    """Also says whether all of it was there."""
    size = int.from_bytes(prefix, "little")
    if size > limit:
        raise DamageError(f"is damaged, or has a record past the limit of {limit // 2**20:,} MiB")
    data = file.read(size)
    return data, len(prefix) == 4 and len(data) == size


def records(file: BinaryIO) -> Iterator[tuple[dict[bytes, bytes], bytes]]:
    """A chunk that is cut short is still yielded, since its first messages may be whole."""
    while prefix := file.read(4):
        header, is_whole = _read_sized(file, prefix, _LARGEST_HEADER)
        if is_whole:
            fields = unpack_fields(header)
            data, is_whole = _read_sized(file, file.read(4), LARGEST_RECORD)
            if is_whole or fields.get(b"op") == CHUNK:
                yield fields, data
        if not is_whole:
            raise DamageError("is cut short")
