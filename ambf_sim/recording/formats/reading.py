"""The messages of any bag, each decoded by the definition that the bag stores."""

from __future__ import annotations

import logging
import re
from collections.abc import Callable, Generator, Iterator
from functools import cache
from pathlib import Path
from typing import Any

from rosbags import rosbag2
from rosbags.interfaces import MessageDefinitionFormat
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from ambf_client.topics.serialisation import codec, long_name, short_name
from ambf_sim.errors import quote
from ambf_sim.recording.formats import mcap_files, rosbag_records
from ambf_sim.recording.formats.base import BagError, Channel, DamageError, Entry, NewerFormatError
from ambf_sim.recording.formats.rosbag_reader import read_rosbag

_SQLITE_MAGIC = b"SQLite format 3\0"
_LONGEST_DEFINITION = 2**20
_log = logging.getLogger(__name__)


def _read_rosbag2(path: Path) -> Iterator[Entry]:
    try:
        with rosbag2.Reader(path) as reader:
            channels = {
                each.id: Channel(
                    each.topic,
                    short_name(each.msgtype),
                    "cdr",
                    each.msgdef.data if each.msgdef.format == MessageDefinitionFormat.MSG else "",
                )
                for each in reader.connections
            }
            for connection, time, data in reader.messages():
                yield Entry(channels[connection.id], time, bytes(data))
    except Exception as error:  # from rosbags, SQLite or YAML
        raise DamageError(f"cannot be read as a ROS 2 bag ({str(error).partition(chr(10))[0].rstrip('.')})") from None


def _read_folder(path: Path) -> Iterator[Entry]:
    """A killed `ros2 bag record` leaves no metadata.yaml, so the files are read one by one where that is possible."""
    files = [file for file in path.iterdir() if file.suffix in (".mcap", ".db3")]
    if (path / "metadata.yaml").is_file() and not any(file.suffix == ".mcap" for file in files):
        yield from _read_rosbag2(path)
        return
    if not files:
        raise BagError(f"{path} is a folder, and holds no ROS 2 bag. Name a .bag, .mcap or .db3 file.")
    for file in sorted(files, key=lambda file: [int(number) for number in re.findall(r"\d+", file.stem)]):
        yield from _read_file(file)


def _read_file(path: Path) -> Iterator[Entry]:
    if path.exists() and not path.is_file():
        raise BagError(f"{path} is not a regular file.")
    with path.open("rb") as file:
        start = file.read(16)
        if start.startswith(rosbag_records.MAGIC):
            yield from read_rosbag(file)
        elif start.startswith(mcap_files.MAGIC):
            yield from mcap_files.read_mcap(file)
        elif start == _SQLITE_MAGIC:
            yield from _read_rosbag2(path)
        elif start.startswith((b"#ROSBAG V2.0\r", b"\xef\xbb\xbf#ROSBAG")):
            raise BagError(f"{path} has been copied or saved as text, which destroys a bag. Copy it as binary.")
        elif start.startswith((b"#ROSRECORD", b"#ROSLOG")):
            raise BagError(f"{path} is in a bag format older than 2.0. Convert it with `rosbag fix`.")
        else:
            problem = "is not a ROS 1 bag, a ROS 2 bag or an MCAP file" if start else "is empty"
            raise BagError(f"{path} {problem}.")


def read_bag(path: Path) -> Generator[Entry, None, None]:
    """In the order of the file. Of a damaged one, the readable part comes with a warning."""
    count = 0
    try:
        for entry in _read_folder(path) if path.is_dir() else _read_file(path):
            count += 1
            yield entry
    except DamageError as error:
        if not count:
            raise BagError(f"{path} {error}, and no message in it can be read.") from None
        _log.warning("%s %s. Its first %s messages are used.", path, error, f"{count:,}")
    except NewerFormatError as error:
        raise BagError(f"{path} {error}") from None
    except OSError as error:
        raise BagError(f"cannot read {path}: {error.strerror}.") from None
    if not count:
        raise BagError(f"{path} holds no messages.")


@cache
def _store_for(message_type: str, definition: str, encoding: str) -> Any:
    if definition:
        store = get_typestore(Stores.EMPTY)
        store.register(get_types_from_msg(definition, long_name(message_type)))
        return store
    ours = codec(1 if encoding == "ros1" else 2).store  # before Iron, ROS 2 stored no definitions
    standard = Stores.ROS1_NOETIC if encoding == "ros1" else Stores.LATEST
    return ours if long_name(message_type) in ours.types else get_typestore(standard)


def decoder(channel: Channel) -> Callable[[bytes], Any]:
    """Both this and the function that it returns raise `BagError`."""
    name, what = long_name(channel.type), f"the {quote(channel.type)} messages on {quote(channel.topic)}"
    if channel.encoding not in ("ros1", "cdr"):
        raise BagError(f"{what} are encoded as {quote(channel.encoding)}, not as ROS messages.")
    if len(channel.definition) > _LONGEST_DEFINITION:
        raise BagError(f"the definition of {what} is past the limit of {_LONGEST_DEFINITION // 2**20} MiB.")
    try:
        store = _store_for(channel.type, channel.definition, channel.encoding)
        store.get_msgdef(name)
    except Exception:  # rosbags raises whatever a definition happens to trip
        raise BagError(f"the bag has no usable definition of {what}.") from None
    deserialise = store.deserialize_ros1 if channel.encoding == "ros1" else store.deserialize_cdr

    def decode(data: bytes) -> Any:
        try:
            return deserialise(data, name)
        except Exception:
            raise BagError(f"one of {what} does not fit its definition.") from None

    return decode
