"""MCAP files, as ROS 2 records them."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import Any, BinaryIO, cast

from mcap import records, stream_reader, writer
from mcap.data_stream import RecordBuilder

from ambf_client.topics.serialisation import long_name, short_name
from ambf_sim import __version__
from ambf_sim.recording.formats.base import (
    FORMAT_KEY,
    FORMAT_VERSION,
    LARGEST_RECORD,
    Channel,
    DamageError,
    Entry,
    Writer,
    require_known_version,
)
from ambf_sim.recording.formats.message_types import describe

MAGIC = b"\x89MCAP0\r\n"
_CHUNK_SIZE = 2**22


class _Output:
    """Keeps what the library writes until there is a whole chunk."""

    def __init__(self) -> None:
        self.pending = bytearray()
        self._position = 0

    def write(self, data: bytes) -> None:
        self.pending += data
        self._position += len(data)

    def tell(self) -> int:
        return self._position

    def flush(self) -> None:
        pass


class McapWriter(Writer):
    ros_version = 2

    def __init__(self, file: BinaryIO) -> None:
        super().__init__(file)
        self._output = _Output()
        self._writer: Any = writer.Writer(cast(Any, self._output), chunk_size=_CHUNK_SIZE)
        self._schemas: dict[str, int] = {}
        self._whole: list[tuple[int, int]] = []  # the file's length, and its last message's time
        self._last_time: int | None = None
        self._writer.start("ros2", f"ambf-sim {__version__}")
        self._writer.add_metadata(FORMAT_KEY, {"version": FORMAT_VERSION})
        self.flush()

    def add_channel(self, topic: str, message_type: str) -> int:
        definition, type_hash = describe(message_type, 2)
        if message_type not in self._schemas:
            name = long_name(message_type)
            self._schemas[message_type] = self._writer.register_schema(name, "ros2msg", definition.encode())
        metadata = {"offered_qos_profiles": "", "topic_type_hash": type_hash}
        return int(self._writer.register_channel(topic, "cdr", self._schemas[message_type], metadata))

    def write(self, channel: int, time: int, data: bytes) -> None:
        self._writer.add_message(channel, time, data, time)
        self._last_time = max(time, self._last_time or 0)

    def _append_pending(self) -> None:
        self._append(bytes(self._output.pending))
        self._output.pending.clear()

    def flush(self) -> None:
        self._writer.flush()
        self._append_pending()
        if self._last_time is not None:
            self._whole.append((self._file.tell(), self._last_time))
            self._last_time = None

    def finish(self) -> None:
        self.flush()
        self._writer.finish()
        self._append_pending()

    def salvage(self) -> int | None:
        """The file gets no summary, which the format allows."""
        ending: Any = RecordBuilder()
        records.DataEnd(0).write(ending)
        records.Footer(0, 0, 0).write(ending)
        data = ending.end() + MAGIC
        for length, last_time in reversed(self._whole):
            with contextlib.suppress(OSError):
                self._cut(length)
                self._append(data)
                return last_time
        return None


def _records(file: BinaryIO) -> Iterator[Any]:
    try:
        for record in stream_reader.StreamReader(file, emit_chunks=True, record_size_limit=LARGEST_RECORD).records:
            if not isinstance(record, records.Chunk):
                yield record
            elif record.uncompressed_size <= LARGEST_RECORD:
                yield from stream_reader.breakup_chunk(record, validate_crc=True)
            else:
                raise DamageError(f"has a chunk past the limit of {LARGEST_RECORD // 2**20:,} MiB")
    except DamageError:
        raise
    except Exception:  # the library and the decompressors raise whatever the bytes happen to trip
        raise DamageError("is damaged" if file.read(1) else "is cut short") from None


def read_mcap(file: BinaryIO) -> Iterator[Entry]:
    schemas: dict[int, records.Schema] = {}
    channels: dict[int, Channel] = {}
    file.seek(0)
    for record in _records(file):
        if isinstance(record, records.Message):
            if record.channel_id not in channels:
                raise DamageError("is damaged")
            yield Entry(channels[record.channel_id], record.log_time, record.data)
        elif isinstance(record, records.Metadata) and record.name == FORMAT_KEY:
            require_known_version(record.metadata.get("version", ""))
        elif isinstance(record, records.Schema):
            schemas[record.id] = record
        elif isinstance(record, records.Channel) and record.id not in channels:
            schema = schemas.get(record.schema_id)
            text = schema.data.decode(errors="replace") if schema and schema.encoding.endswith("msg") else ""
            name = short_name(schema.name) if schema else "an unnamed type"
            channels[record.id] = Channel(record.topic, name, record.message_encoding, text)
