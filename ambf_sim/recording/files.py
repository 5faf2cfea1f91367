"""A recording's file, which stays readable whenever the writing stops."""

from __future__ import annotations

import contextlib
import os
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import BinaryIO

from ambf_client import Picture
from ambf_sim.outputs import OutputFile
from ambf_sim.recording.formats.base import BagError, Writer
from ambf_sim.recording.formats.mcap_files import McapWriter
from ambf_sim.recording.formats.rosbag_writer import RosbagWriter
from ambf_sim.recording.topics import TopicWriter
from ambf_sim.runtime.publishing.feed import Item, Wanted

_WRITERS: dict[str, Callable[[BinaryIO], Writer]] = {".bag": RosbagWriter, ".mcap": McapWriter}
_FLUSH_INTERVAL = 0.5  # s


class RecordingFile:
    """Making one only checks the path. After an error it has been closed as well as it could be.

    Attributes:
        topics: From `open` on.
    """

    topics: TopicWriter

    def __init__(self, path: Path, *, force: bool, how_to_force: str) -> None:
        if path.suffix.lower() not in _WRITERS:
            raise BagError(f"{path} must end in .bag, for ROS 1, or .mcap, for ROS 2.")
        self._path, self._is_new = path, not os.path.lexists(path)
        self._output = OutputFile(path, force=force, how_to_force=how_to_force)
        self._stack = contextlib.ExitStack()
        self._writer: Writer | None = None
        self._flushed = 0.0

    @property
    def is_open(self) -> bool:
        return self._writer is not None

    def open(self, wanted: Wanted, first_items: Sequence[Item]) -> None:
        """An older file stays until this one has those items in it."""
        self._draft = self._stack.enter_context(self._output.draft(buffering=0))
        with self._salvaging():
            writer = _WRITERS[self._path.suffix.lower()](self._draft.file)
            self._writer, self.topics = writer, TopicWriter(writer, wanted)
        self.write(first_items)
        with self._salvaging():
            self._draft.publish()

    def write(self, items: Sequence[Item]) -> None:
        """Call it now and then even without any, so that the last ones reach the disk."""
        assert self._writer
        with self._salvaging():
            self.topics.take(items)
            if time.monotonic() - self._flushed > _FLUSH_INTERVAL:
                self._flushed = time.monotonic()
                self._writer.flush()

    def write_picture(self, camera: str, picture: Picture, seconds: float) -> None:
        with self._salvaging():
            self.topics.write_picture(camera, picture, seconds)

    def close(self) -> None:
        with self._stack, self._salvaging():
            if self._writer:
                self._writer.finish()
                self._writer = None

    @contextlib.contextmanager
    def _salvaging(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            writer, self._writer = self._writer, None
            with self._stack:
                if writer and (last := writer.salvage()):
                    self._draft.publish()
                    outcome = f"The first {(last - self.topics.start) / 1e9:.1f} s are kept."
                else:
                    outcome = "Nothing could be kept."
                    if self._is_new:
                        self._path.unlink(missing_ok=True)
            raise BagError(f"cannot write {self._path}: {error.strerror}. {outcome}") from None
