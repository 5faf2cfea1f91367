"""Reading a ROS 1 bag from front to back, which needs no index and so works on one that was never closed."""

from __future__ import annotations

import bz2
import io
import struct
from collections.abc import Iterator
from typing import BinaryIO

import lz4.frame

from ambf_sim.recording.formats import rosbag_records as bag
from ambf_sim.recording.formats.base import (
    FORMAT_KEY,
    LARGEST_RECORD,
    Channel,
    DamageError,
    Entry,
    require_known_version,
)

_DECOMPRESSORS = {b"bz2": bz2.BZ2Decompressor, b"lz4": lz4.frame.LZ4FrameDecompressor}


def _unpacked(fields: dict[bytes, bytes], data: bytes) -> bytes:
    compression, (size,) = fields[b"compression"], bag.UINT32.unpack(fields[b"size"])
    if compression == b"none" or not data:
        return data
    if compression not in _DECOMPRESSORS:
        raise DamageError(f"has the unknown compression {compression[:20].decode(errors='replace')!r}")
    if size > LARGEST_RECORD:
        raise DamageError(f"has a chunk past the limit of {LARGEST_RECORD // 2**20:,} MiB")
    return bytes(_DECOMPRESSORS[compression]().decompress(data, size))


def _entries(file: BinaryIO, channels: dict[bytes, Channel], *, is_chunk: bool) -> Iterator[Entry]:
    index_position = None
    for fields, data in bag.records(file):
        op = fields[b"op"]
        if op == bag.MESSAGE:  # a chunk that `rosbag record` left open has its messages after it, not in it
            seconds, nanoseconds = bag.TIME.unpack(fields[b"time"])
            yield Entry(channels[fields[b"conn"]], seconds * 10**9 + nanoseconds, data)
        elif op == bag.CONNECTION and fields[b"conn"] not in channels:
            about = bag.unpack_fields(data)
            require_known_version(about.get(FORMAT_KEY.encode(), b"").decode(errors="replace"))
            topic, name, definition = (
                text.decode(errors="replace")
                for text in (fields[b"topic"], about[b"type"], about.get(b"message_definition", b""))
            )
            channels[fields[b"conn"]] = Channel(topic, name, "ros1", definition)
        elif op == bag.CHUNK and not is_chunk:
            yield from _entries(io.BytesIO(_unpacked(fields, data)), channels, is_chunk=True)
        elif op == bag.BAG_HEADER:
            (index_position,) = bag.UINT64.unpack(fields[b"index_pos"])
            if b"Aes" in fields.get(b"encryptor", b""):
                raise DamageError("is encrypted; run `rosbag decrypt` on it")
    if not is_chunk and (not index_position or file.tell() < index_position):
        raise DamageError("was not closed" if index_position == 0 else "is cut short")


def read_rosbag(file: BinaryIO) -> Iterator[Entry]:
    file.seek(len(bag.MAGIC))
    try:
        yield from _entries(file, {}, is_chunk=False)
    except (KeyError, struct.error, OSError, RuntimeError):  # the last two from the decompressors
        raise DamageError("is damaged") from None
