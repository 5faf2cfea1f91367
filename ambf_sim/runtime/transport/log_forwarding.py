"""Sending the log to the terminal, a file and clients."""

from __future__ import annotations

import contextlib
import logging
import os
from collections import deque
from typing import Any, TextIO

from ambf_client import wire
from ambf_sim.errors import CommandError
from ambf_sim.outputs import FileKind
from ambf_sim.parameters import Parameter
from ambf_sim.runtime.transport.server import Peer
from ambf_sim.scene.world import World

LOCAL_VARIABLES = ("log.file",)  # a client on another machine must not choose files to write

_LEVELS = {"debug": 10, "info": 20, "warning": 30, "error": 40, "off": 100}
_LEVEL = Parameter("info", choices=tuple(_LEVELS))
_LONGEST_BACKLOG = 2**20  # bytes: a client that is further behind misses records
_OWN_LOG = FileKind.starting_with("a log", rb"\d+\.\d{3} [a-z][\w ]* \S+: ")
_TEXT = FileKind("text", lambda head: b"\0" not in head)


def _name_of(level: int) -> str:
    return next(name for name, number in _LEVELS.items() if number >= level)


class Forwarder(logging.Handler):
    """Any thread may log. `deliver` hands the records to clients, from the one that serves them."""

    def __init__(self, world: World) -> None:
        super().__init__()
        self._world, self._logger = world, logging.getLogger("ambf_sim")
        self._terminal = list(self._logger.handlers)
        self._file: TextIO | None = None
        self._clients: dict[Peer, int] = {}
        self.undelivered: deque[tuple[float, int, str, str]] = deque(maxlen=10_000)
        define = world.variables.define
        define(
            "log.level",
            Parameter("info", "The least that is logged anywhere.", choices=_LEVEL.choices),
            lambda: _name_of(self._logger.getEffectiveLevel()),
            lambda name: self._logger.setLevel(_LEVELS[name]),
        )
        define(
            "log.terminal",
            Parameter("debug", "The least of that which the terminal shows.", choices=_LEVEL.choices),
            lambda: _name_of(min((each.level for each in self._terminal), default=0)),
            self._set_terminal,
        )
        file = Parameter("", "A file to append the log to, or nothing.")
        define("log.file", file, lambda: self._file.name if self._file else "", self._open)
        self._logger.addHandler(self)

    def _set_terminal(self, name: str) -> None:
        for handler in self._terminal:
            handler.setLevel(_LEVELS[name])

    def _open(self, path: str) -> None:
        def without_waiting(name: str, flags: int) -> int:  # for a pipe that nobody reads
            return os.open(name, flags | os.O_NONBLOCK, 0o666)

        try:
            path = path and os.path.abspath(os.path.expanduser(path))
            if os.path.isfile(path) and not (_TEXT if path.endswith(".log") else _OWN_LOG).describes(path):
                raise ValueError("it exists, and is not a log. Choose another name")
            new = open(path, "a", encoding="utf-8", errors="replace", opener=without_waiting) if path else None  # noqa: SIM115
        except (OSError, ValueError) as error:
            raise CommandError(f"cannot write the log to {path}: {getattr(error, 'strerror', error)}.") from None
        old, self._file = self._file, new
        with contextlib.suppress(OSError):
            if old:
                old.close()

    def emit(self, record: logging.LogRecord) -> None:
        time, source = self._world.time, record.name.removeprefix("ambf_sim.")
        try:
            text = record.getMessage()
        except (TypeError, ValueError):  # a plugin's arguments do not fit its format
            text = f"{record.msg} {record.args}"
        if self._clients:
            self.undelivered.append((time, record.levelno, source, text))
        if file := self._file:
            try:
                print(f"{time:.3f} {record.levelname.lower()} {source}: {text}", file=file, flush=True)
            except (OSError, ValueError) as error:
                self._open("")
                self._set_terminal("debug")
                self._logger.error(
                    "the log can no longer be written to %s (%s). The record was: %s", file.name, error, text
                )

    def subscribe(self, peer: Any, arguments: dict[str, Any]) -> None:
        self._clients[peer] = _LEVELS[_LEVEL.checked(arguments.get("level"), "the level")]

    def forget(self, peer: Peer) -> None:
        self._clients.pop(peer, None)

    def deliver(self) -> None:
        while self.undelivered:
            record = self.undelivered.popleft()
            for peer, level in self._clients.items():
                if record[1] >= level and len(peer.outgoing) < _LONGEST_BACKLOG:
                    peer.send(wire.pack_json({"log": record}))

    def close(self) -> None:
        self._logger.removeHandler(self)
        self._open("")
        self._set_terminal("debug")
        super().close()
