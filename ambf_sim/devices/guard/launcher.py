"""Starting a guard from a device's process, starting it again if it dies, and ending it."""

from __future__ import annotations

import ctypes
import os
import time

from ambf_sim.devices.children import shared_file, start_child
from ambf_sim.devices.guard.cutoff import Cutoff
from ambf_sim.devices.guard.pulse import Pulse
from ambf_sim.helpers import wait_or_kill

_RESTART_INTERVAL = 1.0  # s
_TIME_TO_END = 1.0  # s


class Guard:
    def __init__(self, device_name: str, cutoff: Cutoff) -> None:
        self._orders = device_name, cutoff
        self._memory = shared_file(ctypes.sizeof(Pulse))
        self.pulse = Pulse.in_file(self._memory.fileno())
        self._start()

    def _start(self) -> None:
        self._started = time.monotonic()
        self._process, self._connection = start_child("ambf_sim.devices.guard.main", self._memory, str(os.getpid()))
        self._connection.send(self._orders)

    def keep(self) -> None:
        if self._process.poll() is not None and time.monotonic() > self._started + _RESTART_INTERVAL:
            self._connection.close()
            self._start()

    def dismiss(self) -> None:
        """Only once the driver has sent its last zero, and is closed."""
        self.pulse.pushed = 0.0
        self._connection.close()
        wait_or_kill(self._process, _TIME_TO_END)
        self._memory.close()
