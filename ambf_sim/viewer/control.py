"""What the person at a viewer does to the simulator."""

from __future__ import annotations

import contextlib
import logging
import threading
import time
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ambf_client import ClientError, CommandRefused
from ambf_client.commands import POSITION
from ambf_client.transports.connection import Connection, find_simulator
from ambf_sim.errors import quote

_HEARTBEAT = 0.1  # s
_MESSAGE_TIME = 6.0  # s
_log = logging.getLogger(__name__)


class Control:
    """A thread keeps commands alive however slow the drawing is. If this process dies or stops, they end.

    Attributes:
        targets: The positions that sliders hold, by the body's listing and the joint's index.
        pull: The arguments of the drag in progress.
    """

    def __init__(self, connection: Connection, is_allowed: bool) -> None:
        self._connection = connection
        self.is_allowed = is_allowed
        self.targets: dict[tuple[int, int], float] = {}
        self.pull: dict[str, Any] | None = None
        self._message = ("", 0.0)
        self._divergences = connection.divergences
        connection.send({"role": "viewer"})
        threading.Thread(target=self._keep_alive, name="heartbeat", daemon=True).start()

    @property
    def message(self) -> str:
        return self._message[0] if time.monotonic() < self._message[1] else ""

    def say(self, text: str) -> None:
        self._message = text, time.monotonic() + _MESSAGE_TIME

    def _may(self) -> bool:
        if not self.is_allowed:
            self.say("This viewer only watches. To change the world, start it with: ambf view --control")
        return self.is_allowed

    def ask(self, request: str, **arguments: Any) -> bool:
        """Says whether it was done; if not, the window says why."""
        try:
            return self._may() and (self._connection.call(request, arguments) or True)
        except CommandRefused as error:
            self.say(str(error))
            return False

    def start_pull(self, body: int, point: list[float], target: list[float]) -> None:
        arguments = {"body": body, "point": point, "target": target}
        self.pull = arguments if self.ask("pull", **arguments) else None

    def move_pull(self, target: list[float]) -> None:
        if self.pull:
            self.pull = self.pull | {"target": target}
            self._connection.send({"call": "pull", "arguments": self.pull})

    def end_pull(self) -> None:
        if self.pull:
            self.pull = None
            self.ask("let_go")

    def hold_joint(self, body: int, index: int, position: float) -> None:
        if self._may():
            self.targets = self.targets | {(body, index): position}
            self._connection.send({"commands": [(body, {"joint_cmds": [(index, POSITION, position)]})]})

    def release_joints(self) -> None:
        bodies, self.targets = [body for body, _ in self.targets], {}
        self._connection.send({"release": bodies})

    def _keep_alive(self) -> None:
        with contextlib.suppress(ClientError):
            while True:
                time.sleep(_HEARTBEAT)
                if self._divergences != self._connection.divergences:  # the simulator has released everything
                    self._divergences, self.targets = self._connection.divergences, {}
                request: dict[str, Any] = {"keep": list({body for body, _ in self.targets})}
                if pull := self.pull:
                    request |= {"call": "pull", "arguments": pull}
                self._connection.send(request)

    def load(self, paths: Iterable[str]) -> None:
        """In a thread and on a connection of their own, as a first load may take a minute."""
        if self._may():
            threading.Thread(target=self._load, args=(list(paths),), name="load", daemon=True).start()

    def _load(self, paths: list[str]) -> None:
        if not (found := find_simulator(self._connection.path)):
            return
        with contextlib.suppress(ClientError), contextlib.closing(Connection(*found, lambda text: None)) as connection:
            for path in map(Path, paths):
                self.say(f"Loading {path.name}...")
                try:
                    self.say(f"Loaded {quote(connection.call('load', {'path': str(path.absolute())}))}.")
                except CommandRefused as error:
                    self.say(str(error))
                    _log.error("%s", error)
