"""Starting a simulator at a moment of a recording, without holding up the viewer."""

from __future__ import annotations

import os
import subprocess
import sys
import threading
from collections.abc import Sequence
from pathlib import Path

from ambf_client.transports.connection import Connection, find_simulator
from ambf_sim.errors import AmbfError
from ambf_sim.helpers import module_command, wait_or_kill
from ambf_sim.runtime.transport.endpoint import choose_endpoint, private_folder
from ambf_sim.viewer.sources.simulator import Simulator

_READY = "Clients connect at"
_TIME_TO_END = 5.0  # s


def _free_endpoint() -> Path:
    """The usual one, where scripts look, unless another simulator has it."""
    if not (found := find_simulator(usual := choose_endpoint(""))):
        return usual
    found[1].close()
    return private_folder() / f"recording-{os.getpid()}.sock"


class Resumption:
    """The simulator starts paused. `flags` are further ones for it.

    Attributes:
        news: The last line that it has printed.
    """

    def __init__(self, path: Path, seconds: float, flags: Sequence[str]) -> None:
        self._endpoint, self._is_ready, self.news = _free_endpoint(), False, "Starting a simulator..."
        moment = f"--start-from={path.absolute()}", f"--start-at={seconds!r}"
        self._process = subprocess.Popen(
            module_command("ambf_sim.cli.simulator", "-g0", "--paused", "--owned", *moment, *flags),
            stdin=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env=os.environ | {"AMBF_ENDPOINT": str(self._endpoint)},
        )
        self._listener = threading.Thread(target=self._listen, name="resumption", daemon=True)
        self._listener.start()

    def _listen(self) -> None:
        for line in self._process.stderr or ():
            self.news = line.decode(errors="replace").strip()
            self._is_ready |= _READY in self.news
            print(self.news, file=sys.stderr, flush=True)

    def simulator(self) -> Simulator | None:
        """None until it runs. Raises `AmbfError` if it has failed."""
        if not self._listener.is_alive():
            raise AmbfError(f"No simulator has started: {self.news.removeprefix('error: ')}")
        if self._is_ready and (found := find_simulator(self._endpoint)):
            return Simulator(Connection(*found, lambda text: None), may_control=True, is_owned=True, after_end=self.end)
        return None

    def end(self) -> None:
        self._process.terminate()
        wait_or_kill(self._process, _TIME_TO_END)
