"""Latest-value buffers in shared memory. Each write replaces the last, so nothing queues and neither side waits."""

from __future__ import annotations

import mmap
import pickle
import struct
import zlib
from typing import Generic, TypeVar

from ambf_sim.devices.messages import Report, State

T = TypeVar("T")

SHARED_BYTES = 8192
_BUFFER_BYTES = SHARED_BYTES // 2
_HEADER = struct.Struct("=II")


class LatestValue(Generic[T]):
    """One process writes, and another reads. A checksum tells a half-written value from a whole one."""

    def __init__(self, memory: mmap.mmap, start: int, first: T) -> None:
        self._memory, self._start = memory, start
        self._header = bytes(_HEADER.size)
        self._latest = first

    def write(self, value: T) -> None:
        data = pickle.dumps(value, pickle.HIGHEST_PROTOCOL)
        whole = _HEADER.pack(len(data), zlib.crc32(data)) + data
        assert len(whole) <= _BUFFER_BYTES
        self._memory[self._start : self._start + len(whole)] = whole

    def read(self) -> T:
        """The same object for as long as there is nothing new."""
        body = self._start + _HEADER.size
        if (header := self._memory[self._start : body]) != self._header:
            length, checksum = _HEADER.unpack(header)
            if length and zlib.crc32(data := self._memory[body : body + length]) == checksum:
                self._header, self._latest = header, pickle.loads(data)
        return self._latest


class SharedBuffers:
    """One for each direction: the simulator writes `states`, and the device's process `reports`."""

    def __init__(self, descriptor: int = -1) -> None:
        memory = mmap.mmap(descriptor, SHARED_BYTES)
        self.states = LatestValue(memory, 0, State())
        self.reports = LatestValue(memory, _BUFFER_BYTES, Report())
