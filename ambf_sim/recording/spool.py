"""Messages that have been read from a bag, kept in a temporary file so that any of them can be had at once."""

from __future__ import annotations

import bisect
import tempfile
from array import array

from ambf_sim.recording.formats.base import BagError

_IN_MEMORY = 2**26  # bytes


class Spool:
    def __init__(self) -> None:
        self._file = tempfile.SpooledTemporaryFile(_IN_MEMORY)  # noqa: SIM115 - `close` does

    def write(self, data: bytes) -> int:
        """Returns where."""
        try:
            place = self._file.seek(0, 2)
            self._file.write(data)
            self._file.flush()
        except OSError as error:
            where = tempfile.gettempdir()
            raise BagError(f"the recording cannot be unpacked into {where}: {error.strerror}. Set TMPDIR.") from None
        return place

    def read(self, place: int, length: int) -> bytes:
        self._file.seek(place)
        return self._file.read(length)

    def close(self) -> None:
        self._file.close()


class Track:
    """Values over time. Each holds from the sample with its number until the next."""

    def __init__(self, spool: Spool) -> None:
        self._spool, self._samples, self._places, self._lengths = spool, array("q"), array("q"), array("q")

    def __len__(self) -> int:
        return len(self._samples)

    def __getitem__(self, index: int) -> bytes:
        return self._spool.read(self._places[index], self._lengths[index])

    def add(self, sample: int, data: bytes) -> None:
        self._places.append(self._spool.write(data))
        self._lengths.append(len(data))
        self._samples.append(sample)

    def index_at(self, sample: int) -> int:
        """-1 before the first."""
        return bisect.bisect_right(self._samples, sample) - 1
