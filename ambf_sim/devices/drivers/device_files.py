"""Devices that Linux shows as a file in /dev."""

from __future__ import annotations

import os
import stat
from collections.abc import Iterator

from ambf_sim.devices.driver import DeviceError

_MOST_RECORDS = 256  # in a tick


class DeviceFile:
    def __init__(self, path: str, flags: int, advice: str) -> None:
        """`advice` says how to get access to it."""
        self._path = path
        try:
            if stat.S_IFMT(os.stat(path).st_mode) in (stat.S_IFREG, stat.S_IFDIR):
                raise DeviceError(f"{path} is not a device. Correct the 'address'.")
            self.descriptor = os.open(path, flags | os.O_NONBLOCK)
        except PermissionError:
            raise DeviceError(f"you may not use {path}. {advice}") from None
        except OSError as error:
            raise DeviceError(f"cannot open {path}: {error.strerror}.") from None

    def records(self, size: int) -> Iterator[bytes]:
        """Those that have come since the last call."""
        for _ in range(_MOST_RECORDS):
            try:
                record = os.read(self.descriptor, size)
            except BlockingIOError:
                return
            except OSError:
                record = b""
            if not record:
                raise DeviceError(f"{self._path} has been unplugged.")
            if len(record) == size:
                yield record

    def close(self) -> None:
        os.close(self.descriptor)
