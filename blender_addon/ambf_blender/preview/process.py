"""Finding the Python that has the simulator, and talking to it without making Blender wait."""

from __future__ import annotations

import contextlib
import json
import os
import queue
import shutil
import subprocess
import threading
from pathlib import Path
from typing import Any

from ambf_sim.errors import AmbfError, listing

_PROBE = "import importlib.util as u; u.find_spec('ambf_sim.runtime').name; u.find_spec('pybullet').name"
_SETTING = "Edit > Preferences > Add-ons > AMBF > Python"
_PATIENCE = 20  # s


def _environment() -> dict[str, str]:
    return {key: value for key, value in os.environ.items() if key != "PYTHONHOME"}  # that would be Blender's own


def _has_simulator(python: str) -> bool:
    try:
        command = [python, "-c", _PROBE]
        folder = Path(__file__).parent  # from a checkout, any Python would find ambf_sim
        return not subprocess.run(
            command, cwd=folder, env=_environment(), capture_output=True, timeout=_PATIENCE
        ).returncode
    except (OSError, subprocess.TimeoutExpired):
        return False


def _pythons_in(folder: Path) -> list[str]:
    return [found for name in ("python", "python3") if (found := shutil.which(name, path=folder))]


def find_python(chosen: str) -> str:
    """`chosen` is the preference: a Python, or the folder of a virtual environment."""
    if chosen := chosen or os.environ.get("AMBF_PYTHON", ""):
        path = Path(chosen).expanduser().absolute()
        candidates = [*_pythons_in(path / "bin"), *_pythons_in(path / "Scripts")] or [str(path)]
    else:
        command = shutil.which("ambf_simulator")
        candidates = _pythons_in(Path(command).resolve().parent) if command else []
        candidates += filter(None, map(shutil.which, ("python3", "python")))
    if found := next(filter(_has_simulator, dict.fromkeys(candidates)), None):
        return found
    raise AmbfError(
        f"the preview needs a Python that has ambf-sim; tried: {listing(dict.fromkeys(candidates))}. Run "
        f"`pip install .` in ambf-sim's checkout, and set {_SETTING} to that Python, such as .venv/bin/python."
    )


class Process:
    """Takes one request at a time."""

    def __init__(self, python: str, folder: Path) -> None:
        self.is_busy = False
        self._log = folder / "log.txt"
        self._replies: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        with self._log.open("wb") as log:
            command, pipe = [python, str(Path(__file__).with_name("simulation.py"))], subprocess.PIPE
            self._child: Any = subprocess.Popen(command, env=_environment(), stdin=pipe, stdout=pipe, stderr=log)
        threading.Thread(target=self._listen, daemon=True).start()

    def _listen(self) -> None:
        with self._child.stdout as lines:
            for line in lines:
                if line.startswith(b"{"):  # anything else was printed at its start
                    self._replies.put(line)
        self._replies.put(b"")

    def ask(self, request: dict[str, Any]) -> None:
        self.is_busy = True
        with contextlib.suppress(OSError):  # `reply` reports its end
            self._child.stdin.write(json.dumps(request).encode() + b"\n")
            self._child.stdin.flush()

    def reply(self) -> dict[str, Any] | None:
        if self._replies.empty():
            return None
        line, self.is_busy = self._replies.get(), False
        if not line.endswith(b"\n"):
            last = self._log.read_text(errors="replace").strip().rpartition("\n")[2]
            raise AmbfError(f"the simulator ended ({last or 'without a message'}). Check {_SETTING}, and start again.")
        reply: dict[str, Any] = json.loads(line)
        return reply

    def close(self) -> None:
        self._child.kill()
        self._child.wait()
        with contextlib.suppress(OSError):
            self._child.stdin.close()
