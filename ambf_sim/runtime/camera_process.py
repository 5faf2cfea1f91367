"""Starting the process that draws the cameras' pictures, when one is first asked for."""

from __future__ import annotations

import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

from ambf_sim.helpers import module_command


class CameraProcess:
    def __init__(self, endpoint: str) -> None:
        self._endpoint = endpoint
        self._process: subprocess.Popen[bytes] | None = None
        self._path: Path | None = None

    def address(self) -> str:
        """Its socket is open from now on, though it may take a moment to answer."""
        if self._process is None or self._process.poll() is not None:
            self.close()
            self._path = Path(tempfile.mkdtemp(prefix="ambf-"), "cameras.sock")
            with socket.socket(socket.AF_UNIX) as listener:
                listener.bind(str(self._path))
                listener.listen(64)
                command = module_command("ambf_sim.cli.camera_server", self._endpoint, str(listener.fileno()))
                self._process = subprocess.Popen(command, stdin=subprocess.DEVNULL, pass_fds=[listener.fileno()])
        return str(self._path)

    def close(self) -> None:
        if self._process and self._path:
            self._process.kill()
            self._process.wait()
            shutil.rmtree(self._path.parent, ignore_errors=True)
