"""Writing a ROS 1 bag that stays readable whenever the writing stops.

The writer of `rosbags` keeps its whole index in memory, and `rosbag reindex` recovers nothing from a file it left open.
"""

from __future__ import annotations

import contextlib
import os
import struct
from collections import defaultdict
from typing import BinaryIO, NamedTuple

from ambf_sim.recording.formats import rosbag_records as bag
from ambf_sim.recording.formats.base import FORMAT_KEY, FORMAT_VERSION, Writer
from ambf_sim.recording.formats.message_types import describe
from ambf_sim.recording.formats.rosbag_records import UINT32, UINT64, pack_record, pack_time

_CHUNK_SIZE = 2**20
_HEADER_SIZE = 4096  # without the two lengths; `rosbag reindex` writes just as much over it
_VERSION = UINT32.pack(1)
_TIME_AND_NUMBER = struct.Struct("<III")


class _Chunk(NamedTuple):
    end: int  # in the file, after its indexes
    last_time: int
    connection_count: int  # of the bag so far
    info: bytes


class RosbagWriter(Writer):
    ros_version = 1

    def __init__(self, file: BinaryIO) -> None:
        super().__init__(file)
        self._connections: list[bytes] = []
        self._message_starts: list[bytes] = []
        self._chunks: list[_Chunk] = []
        self._data = bytearray()
        self._indexes: defaultdict[int, bytearray] = defaultdict(bytearray)
        self._first_time = self._last_time = 0
        self._append(bag.MAGIC + self._header(0, 0))

    def _header(self, index_position: int, connection_count: int) -> bytes:
        fields = {
            "op": bag.BAG_HEADER,
            "index_pos": UINT64.pack(index_position),
            "conn_count": UINT32.pack(connection_count),
            "chunk_count": UINT32.pack(len(self._chunks)),
        }
        return pack_record(b" " * (_HEADER_SIZE - len(bag.pack_fields(**fields))), **fields)

    def add_channel(self, topic: str, message_type: str) -> int:
        number, (definition, md5sum) = UINT32.pack(len(self._connections)), describe(message_type, 1)
        texts = {"topic": topic, "type": message_type, "md5sum": md5sum, "message_definition": definition}
        fields = {name: text.encode() for name, text in (texts | {FORMAT_KEY: FORMAT_VERSION}).items()}
        record = pack_record(bag.pack_fields(**fields), op=bag.CONNECTION, conn=number, topic=fields["topic"])
        self._connections.append(record)
        self._data += record
        empty = pack_record(b"", op=bag.MESSAGE, conn=number, time=pack_time(0))
        self._message_starts.append(empty[: -_TIME_AND_NUMBER.size])
        return len(self._connections) - 1

    def write(self, channel: int, time: int, data: bytes) -> None:
        if not self._indexes:
            self._first_time = self._last_time = time
        elif time > self._last_time:
            self._last_time = time
        elif time < self._first_time:
            self._first_time = time
        chunk = self._data
        seconds, nanoseconds = divmod(time, 10**9)
        self._indexes[channel] += _TIME_AND_NUMBER.pack(seconds, nanoseconds, len(chunk))
        chunk += self._message_starts[channel] + _TIME_AND_NUMBER.pack(seconds, nanoseconds, len(data)) + data
        if len(chunk) > _CHUNK_SIZE:
            self.flush()

    def flush(self) -> None:
        if not self._indexes:
            return
        position, counts = self._file.tell(), b""
        parts = [pack_record(bytes(self._data), op=bag.CHUNK, compression=b"none", size=UINT32.pack(len(self._data)))]
        for channel, index in self._indexes.items():
            number, count = UINT32.pack(channel), UINT32.pack(len(index) // _TIME_AND_NUMBER.size)
            parts.append(pack_record(bytes(index), op=bag.INDEX, ver=_VERSION, conn=number, count=count))
            counts += number + count
        self._append(b"".join(parts))
        info = pack_record(
            counts,
            op=bag.CHUNK_INFO,
            ver=_VERSION,
            chunk_pos=UINT64.pack(position),
            start_time=pack_time(self._first_time),
            end_time=pack_time(self._last_time),
            count=UINT32.pack(len(self._indexes)),
        )
        self._chunks.append(_Chunk(self._file.tell(), self._last_time, len(self._connections), info))
        self._data.clear()
        self._indexes.clear()

    def _write_index(self) -> None:
        position, count = self._file.tell(), self._chunks[-1].connection_count if self._chunks else 0
        self._append(b"".join([*self._connections[:count], *(chunk.info for chunk in self._chunks)]))
        os.pwrite(self._file.fileno(), self._header(position, count), len(bag.MAGIC))

    def finish(self) -> None:
        self.flush()
        self._write_index()

    def salvage(self) -> int | None:
        while self._chunks:
            with contextlib.suppress(OSError):
                self._cut(self._chunks[-1].end)
                self._write_index()
                return self._chunks[-1].last_time
            self._chunks.pop()
        return None
