"""What the file formats have in common."""

from __future__ import annotations

import importlib.util
import os
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import BinaryIO, NamedTuple

from ambf_sim.errors import AmbfError

FORMAT_KEY, FORMAT_VERSION = "ambf_recording", "2"
LARGEST_RECORD = 2**30  # bytes, also after decompression


class BagError(AmbfError):
    """A bag cannot be written, read or played."""


def require_extra() -> None:
    if missing := [name for name in ("rosbags", "mcap", "matplotlib") if importlib.util.find_spec(name) is None]:
        raise AmbfError(f"bags need {', '.join(missing)}: pip install 'ambf-sim[bags]'")


class NewerFormatError(Exception):
    """The text follows the file's name."""


def require_known_version(version: str) -> None:
    if version.isdecimal() and float(version) > int(FORMAT_VERSION):
        problem = f"is a recording of version {version[:20]}, and this release reads up to {FORMAT_VERSION}"
        raise NewerFormatError(f"{problem}. Run: pip install --upgrade ambf-sim")


class DamageError(Exception):
    """Reading cannot go on. The text follows the file's name: "is cut short"."""


@dataclass(frozen=True, eq=False)
class Channel:
    """The messages of one publisher on one topic.

    Attributes:
        type: As "package/Message".
        encoding: "ros1", "cdr", or one that cannot be read.
        definition: The `.msg` text that the file stores; empty if none.
    """

    topic: str
    type: str
    encoding: str
    definition: str


class Entry(NamedTuple):
    channel: Channel
    time: int  # ns
    data: bytes


class Writer(ABC):
    """Any method may raise OSError, after which only `salvage` may be called.

    Attributes:
        ros_version: Whose serialisation and topic names the format takes.
    """

    ros_version: int

    def __init__(self, file: BinaryIO) -> None:
        """`file` is unbuffered, so that nothing is left to be written once the disk is full."""
        self._file = file

    def _append(self, data: bytes) -> None:
        rest = memoryview(data)
        while rest:
            rest = rest[os.write(self._file.fileno(), rest) :]

    def _cut(self, length: int) -> None:
        self._file.truncate(length)
        self._file.seek(length)

    @abstractmethod
    def add_channel(self, topic: str, message_type: str) -> int: ...

    @abstractmethod
    def write(self, channel: int, time: int, data: bytes) -> None:
        """Times are in ns, and never go back within a channel."""

    @abstractmethod
    def flush(self) -> None:
        """Make all that has been written readable, even if this process is killed."""

    @abstractmethod
    def finish(self) -> None: ...

    @abstractmethod
    def salvage(self) -> int | None:
        """Cut the file back until it can be ended properly. Returns the time of its last message, if any is left."""
