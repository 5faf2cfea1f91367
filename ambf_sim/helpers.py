"""Starting and ending our own processes, and how they print warnings and errors."""

from __future__ import annotations

import contextlib
import logging
import os
import signal
import subprocess
import sys
from collections.abc import Callable

_ENDING_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)

# `python -m` would put the current folder first on the path, and import a user's own queue.py or random.py.
_STUB = (
    "import sys; sys.path[:] = filter(None, sys.path); import runpy; "
    "runpy.run_module(sys.argv.pop(1), run_name='__main__', alter_sys=True)"
)


def module_command(module: str, *arguments: str) -> list[str]:
    return [sys.executable, "-c", _STUB, module, *arguments]


def has_display() -> bool:
    return sys.platform != "linux" or any(os.environ.get(name) for name in ("DISPLAY", "WAYLAND_DISPLAY"))


def on_ending_signals(action: Callable[[], None]) -> None:
    for number in _ENDING_SIGNALS:
        if number != signal.SIGHUP or signal.getsignal(number) is not signal.SIG_IGN:  # nohup
            signal.signal(number, lambda *_: action())


def end_with_simulator() -> None:
    """For a process that the simulator starts: only the closing of its socket ends it."""
    for number in _ENDING_SIGNALS:
        signal.signal(number, signal.SIG_IGN)


def defer_to_simulator() -> None:
    """Also lets physics come first."""
    end_with_simulator()
    os.nice(10)


def wait_or_kill(process: subprocess.Popen[bytes], seconds: float) -> None:
    with contextlib.suppress(subprocess.TimeoutExpired):
        process.wait(seconds)
    process.kill()
    process.wait()


class _Labelled(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        label = f"{record.levelname.lower()}: " if record.levelno >= logging.WARNING else ""
        return label + record.getMessage()


def log_to_terminal() -> logging.Logger:
    logger = logging.getLogger("ambf_sim")
    if not logger.handlers:
        handler = logging.StreamHandler()
        handler.setFormatter(_Labelled())
        logger.addHandler(handler)
        logger.setLevel(logging.INFO)
    return logger
