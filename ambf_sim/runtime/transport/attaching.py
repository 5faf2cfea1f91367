"""Reaching the simulator that a tool such as the recorder or the viewer works with."""

from __future__ import annotations

import logging
import socket
import time
from pathlib import Path

from ambf_client import wire
from ambf_client.transports.connection import find_simulator
from ambf_sim.errors import AmbfError

_PATIENCE = 10.0  # s: roslaunch starts both at once
_log = logging.getLogger(__name__)


def wait_for_simulator(namespace: str | None) -> tuple[Path, socket.socket]:
    """`namespace` is the --ns that it was started with, if that is known."""
    endpoint = wire.named_endpoint() or (wire.default_endpoint(namespace) if namespace is not None else None)
    deadline = time.monotonic() + _PATIENCE
    while not (found := find_simulator(endpoint)):
        if time.monotonic() > deadline:
            raise AmbfError(
                f"no simulator is listening at {endpoint or wire.default_endpoint()}. "
                "Start ambf_simulator first, or set AMBF_ENDPOINT to the socket that it prints."
            )
        time.sleep(0.02)
    return found


def log_notice(text: str) -> None:
    _log.warning("the simulator %s", text)
