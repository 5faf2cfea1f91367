"""The TCP port, which lets in only those who prove that they have the token."""

from __future__ import annotations

import contextlib
import hmac
import json
import logging
import os
import secrets
import socket
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from ambf_client import wire
from ambf_sim.errors import AmbfError
from ambf_sim.outputs import FileKind

_TOKEN_FILE = FileKind.starting_with("a token", rb"[\w-]{32}\n\Z")
_SHORTEST_TOKEN = 16
_MOST_STRANGERS = 32
_LONGEST_ANSWER = 512  # bytes
_PATIENCE = 5.0  # s for an answer
_SILENCE = 10  # s, after which a machine that has vanished is asked for
_log = logging.getLogger(__name__)


@dataclass
class _Stranger:
    deadline: float
    challenge: str = field(default_factory=lambda: secrets.token_hex(16))
    incoming: bytearray = field(default_factory=bytearray)


class Gate:
    """Strangers wait here, where they take no client's place and are told nothing of the world."""

    def __init__(self, listener: socket.socket, token: str) -> None:
        self._listener, self._token = listener, token
        self._strangers: dict[socket.socket, _Stranger] = {}

    def sockets(self) -> list[socket.socket]:
        """To wait on."""
        for stream in [stream for stream, each in self._strangers.items() if time.monotonic() > each.deadline]:
            self._turn_away(stream)
        return [self._listener, *self._strangers]

    def _turn_away(self, stream: socket.socket, reason: str = "") -> None:
        del self._strangers[stream]
        with contextlib.suppress(OSError), stream:
            stream.send(wire.pack_json({"closing": reason}) if reason else b"")

    def _accept(self) -> None:
        with contextlib.suppress(OSError):
            stream, _ = self._listener.accept()
            if len(self._strangers) == _MOST_STRANGERS:
                self._turn_away(next(iter(self._strangers)))
            stranger = self._strangers[stream] = _Stranger(time.monotonic() + _PATIENCE)
            stream.setblocking(False)
            stream.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            stream.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
            for name, value in (("TCP_KEEPIDLE", _SILENCE), ("TCP_KEEPINTVL", 2), ("TCP_KEEPCNT", 5)):
                if hasattr(socket, name):
                    stream.setsockopt(socket.IPPROTO_TCP, getattr(socket, name), value)
            stream.send(wire.pack_json({"challenge": stranger.challenge}))

    def _judge(self, stream: socket.socket, payload: bytearray) -> None:
        answer = json.loads(payload.decode())
        challenges = self._strangers[stream].challenge, str(answer["challenge"])
        if not hmac.compare_digest(answer["proof"], wire.proof(self._token, "client", *challenges)):
            raise ValueError("the proof is wrong")
        stream.send(wire.pack_json({"proof": wire.proof(self._token, "simulator", *challenges)}))

    def serve(self, stream: socket.socket) -> bool:
        """One of `sockets` is readable. Says whether it has now been let in."""
        if stream is self._listener:
            self._accept()
        elif stranger := self._strangers.get(stream):
            try:
                stranger.incoming += (data := stream.recv(_LONGEST_ANSWER))
                if not data or len(stranger.incoming) > _LONGEST_ANSWER:
                    raise ValueError("this is no answer")
                if message := wire.take(stranger.incoming):
                    self._judge(stream, message[1])
                    del self._strangers[stream]
                    return True
            except (OSError, ValueError, LookupError, TypeError, RecursionError):
                _log.debug("A TCP client without the token was turned away.")
                self._turn_away(stream, "the token is wrong")
        return False

    def close(self) -> None:
        for stream in list(self._strangers):
            self._turn_away(stream)


def _write_token(path: Path, token: str) -> None:
    try:
        if path.is_file() and not _TOKEN_FILE.describes(path):
            raise AmbfError(f"{path} is where the token goes, but holds something else. Move it, or set AMBF_TOKEN.")
        path.unlink(missing_ok=True)  # left by a simulator that was killed
        with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "w") as file:
            print(token, file=file)
    except OSError as error:
        raise AmbfError(f"cannot write the token to {path}: {error.strerror}. Set AMBF_TOKEN instead.") from None


@contextlib.contextmanager
def open_gate(wanted: tuple[str, int], token_file: Path) -> Iterator[Gate]:
    """The token is `AMBF_TOKEN`; or a new one, which `token_file` holds meanwhile."""
    host, port = wanted
    if 0 < len(given := os.environ.get("AMBF_TOKEN", "").strip()) < _SHORTEST_TOKEN:
        raise AmbfError(f"AMBF_TOKEN needs {_SHORTEST_TOKEN} characters or more. Unset it to have one made.")
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, TypeError, UnicodeError) as error:
        raise AmbfError(f"cannot listen at {host} port {port} ({error}). Change --listen.") from None
    with contextlib.ExitStack() as stack, listener:
        listener.setblocking(False)
        token = given or secrets.token_urlsafe(24)
        if not given:
            _write_token(token_file, token)
            stack.callback(token_file.unlink, missing_ok=True)
        address = f"tcp:{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
        _log.info("Remote clients connect at %s with the token in %s", address, "AMBF_TOKEN" if given else token_file)
        yield stack.enter_context(contextlib.closing(Gate(listener, token)))
