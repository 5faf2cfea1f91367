"""Starting a device's process, starting it again if it dies, and ending it."""

from __future__ import annotations

import contextlib
import logging
import threading
import time

from ambf_sim.description.devices import DeviceSpec
from ambf_sim.devices.children import shared_file, start_child
from ambf_sim.devices.driver import DeviceError
from ambf_sim.devices.messages import Found
from ambf_sim.devices.process.loop import DeviceSettings
from ambf_sim.devices.shared_buffer import SHARED_BYTES, SharedBuffers
from ambf_sim.errors import quote
from ambf_sim.helpers import wait_or_kill

_TIME_TO_OPEN = 60.0  # s
_TIME_TO_CLOSE = 3.0  # s
_RESTART_INTERVAL = 1.0  # s, at least, between two starts
_log = logging.getLogger(__name__)


class Link:
    """The process takes the force away and ends when its connection closes, even if the simulator is killed."""

    def __init__(self, spec: DeviceSpec, settings: DeviceSettings, environment: dict[str, str]) -> None:
        """The process starts now, and `open` tells it to look for its device."""
        self.spec, self._settings, self._environment = spec, settings, environment
        self._memory = shared_file(SHARED_BYTES)
        self.buffers = SharedBuffers(self._memory.fileno())
        self._is_closing, self._starting = False, threading.Lock()
        self._start()

    def _start(self) -> None:
        self._started = time.monotonic()
        self._process, self._connection = start_child(
            "ambf_sim.devices.process.main", self._memory, environment=self._environment
        )

    def open(self) -> Found:
        try:
            self._connection.send((self.spec, self._settings, None))
            if not self._connection.poll(_TIME_TO_OPEN):
                raise DeviceError(f"its driver did not answer in {_TIME_TO_OPEN:g} s.")
            answer: Found | str = self._connection.recv()
        except (EOFError, OSError):
            raise DeviceError(f"its driver crashed, with status {self._process.wait()}.") from None
        if isinstance(answer, str):
            raise DeviceError(answer)
        threading.Thread(target=self._keep, args=(answer.claims,), name="device keeper", daemon=True).start()
        return answer

    def _keep(self, claims: frozenset[str]) -> None:
        while True:
            if not (status := self._process.wait()):  # a signal ended it, which may be meant for the simulator too
                time.sleep(_RESTART_INTERVAL)
            if self._is_closing:
                return
            problem = f"its process has ended with status {status}"
            self.buffers.reports.write(self.buffers.reports.read()._replace(status=f"lost: {problem}", rate=0.0))
            _log.warning("device %s: %s. It is started again.", quote(self.spec.name), problem)
            time.sleep(max(self._started + _RESTART_INTERVAL - time.monotonic(), 0.0))
            with self._starting:
                if self._is_closing:
                    return
                self._connection.close()
                self._start()
                with contextlib.suppress(ConnectionError):  # it has been killed already
                    self._connection.send((self.spec, self._settings, claims))

    def hang_up(self) -> None:
        with self._starting:
            self._is_closing = True
            self._connection.close()

    def close(self) -> None:
        self.hang_up()
        wait_or_kill(self._process, _TIME_TO_CLOSE)
        self._memory.close()
