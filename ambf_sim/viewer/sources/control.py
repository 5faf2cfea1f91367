"""What the person at a viewer does to the simulator."""

from __future__ import annotations

import contextlib
import logging
import threading
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ambf_client import ClientError, CommandRefused
from ambf_client.commands import POSITION
from ambf_client.transports.connection import Connection, find_simulator
from ambf_sim.errors import quote
from ambf_sim.viewer.sources.base import Control

_HEARTBEAT = 0.1  # s
_log = logging.getLogger(__name__)


class RemoteControl(Control):
    """A thread keeps commands alive however slow the drawing is. If this process dies or stops, they end."""

    is_allowed = True

    def __init__(self, connection: Connection) -> None:
        super().__init__("")
        self._connection = connection
        self._pull: dict[str, Any] = {}
        self._has_paused = False
        threading.Thread(target=self._keep_alive, name="heartbeat", daemon=True).start()

    def ask(self, request: str, **arguments: object) -> bool:
        try:
            self._connection.call(request, arguments)
        except CommandRefused as error:
            self.say(str(error))
            return False
        self._has_paused = request == "pause" or (self._has_paused and request not in ("resume", "end_pause"))
        return True

    def start_pull(self, body: int, point: list[float], target: list[float]) -> None:
        self._pull = {"body": body, "point": point, "target": target}
        self.is_pulling = self.ask("pull", **self._pull)

    def move_pull(self, target: list[float]) -> None:
        if self.is_pulling:
            self._pull = self._pull | {"target": target}
            self._connection.send({"call": "pull", "arguments": self._pull})

    def end_pull(self) -> None:
        if self.is_pulling:
            self.is_pulling = False
            self.ask("let_go")

    def hold_joint(self, body: str, index: int, position: float) -> None:
        if listing := self._connection.view[0].get(body):
            self.targets = self.targets | {(body, index): position}
            self._connection.send({"commands": [(listing.id, {"joint_cmds": [(index, POSITION, position)]})]})

    def _held_bodies(self) -> list[int]:
        catalogue = self._connection.view[0]
        return list({catalogue[body].id for body, _ in self.targets if body in catalogue})

    def release_joints(self) -> None:
        bodies, self.targets = self._held_bodies(), {}
        self._connection.send({"release": bodies})

    def let_go(self) -> None:
        self.end_pull()
        self.release_joints()
        if self._has_paused:
            self.ask("end_pause")

    def _keep_alive(self) -> None:
        with contextlib.suppress(ClientError):
            while True:
                time.sleep(_HEARTBEAT)
                pull = {"call": "pull", "arguments": self._pull} if self.is_pulling else {}
                self._connection.send({"keep": self._held_bodies(), **pull})

    def load(self, paths: Sequence[str]) -> None:
        """In a thread and on a connection of their own, as a first load may take a minute."""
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
