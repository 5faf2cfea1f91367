"""Starting a device's process, starting it again if it dies, and ending it."""

from __future__ import annotations

import logging
import os
import socket
import subprocess
import tempfile
import threading
from multiprocessing.connection import Connection

from ambf_sim.description.devices import DeviceSpec
from ambf_sim.devices.driver import DeviceError
from ambf_sim.devices.loop import DeviceSettings
from ambf_sim.devices.mail import SHARED_BYTES, Found, Mail
from ambf_sim.errors import quote
from ambf_sim.helpers import module_command, wait_or_kill

_TIME_TO_OPEN = 60.0  # s
_TIME_TO_CLOSE = 3.0  # s
_MOST_RESTARTS = 5
_log = logging.getLogger(__name__)


class Link:
    """The process takes the force away and ends when its connection closes, even if the simulator is killed."""

    def __init__(self, spec: DeviceSpec, settings: DeviceSettings, environment: dict[str, str]) -> None:
        """The process starts now, and `open` tells it to look for its device."""
        self.spec, self._settings, self._environment = spec, settings, environment
        # Memory that belongs to no file system cannot be held up by a disk.
        has_memory_files = hasattr(os, "memfd_create")
        self._memory = open(os.memfd_create("ambf"), "r+b") if has_memory_files else tempfile.TemporaryFile()  # noqa: SIM115
        self._memory.truncate(SHARED_BYTES)
        self.mail = Mail(self._memory.fileno())
        self._is_closing, self._starting = False, threading.Lock()
        self._start()

    def _start(self) -> None:
        ours, theirs = socket.socketpair()
        with theirs:
            descriptors = theirs.fileno(), self._memory.fileno()
            command = module_command("ambf_sim.devices.process", *map(str, descriptors))
            self._process = subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                pass_fds=descriptors,
                env=os.environ | self._environment,
                start_new_session=True,  # it must outlive whatever a terminal or shell does to the simulator's job
            )
        self._connection = Connection(ours.detach())

    def open(self) -> Found:
        try:
            self._connection.send((self.spec, self._settings, False))
            if not self._connection.poll(_TIME_TO_OPEN):
                raise DeviceError(f"its driver did not answer in {_TIME_TO_OPEN:g} s.")
            answer: Found | str = self._connection.recv()
        except (EOFError, OSError):
            raise DeviceError(f"its driver crashed, with status {self._process.wait()}.") from None
        if isinstance(answer, str):
            raise DeviceError(answer)
        threading.Thread(target=self._keep, name="device keeper", daemon=True).start()
        return answer

    def _keep(self) -> None:
        """A new process also takes away any force that a killed one has left on."""
        for restarts in range(_MOST_RESTARTS + 1):
            status = self._process.wait()
            with self._starting:
                if self._is_closing or not status:
                    return
                is_last, problem = restarts == _MOST_RESTARTS, f"its process has ended with status {status}"
                self.mail.reports.post(self.mail.reports.read()._replace(status=f"lost: {problem}", rate=0.0))
                outcome = "It keeps doing so, and is left out" if is_last else "It is started again"
                _log.warning("device %s: %s. %s.", quote(self.spec.name), problem, outcome)
                if not is_last:
                    self._connection.close()
                    self._start()
                    self._connection.send((self.spec, self._settings, True))

    def hang_up(self) -> None:
        with self._starting:
            self._is_closing = True
            self._connection.close()

    def close(self) -> None:
        self.hang_up()
        wait_or_kill(self._process, _TIME_TO_CLOSE)
        self._memory.close()
