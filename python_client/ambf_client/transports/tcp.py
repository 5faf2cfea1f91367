"""Reaching a simulator over TCP. Both ends prove that they have the token, and neither sends it."""

from __future__ import annotations

import hmac
import json
import os
import secrets
import socket
from typing import Any

from .. import wire
from ..errors import ClientError

_CONNECT_TIMEOUT = 5.0  # s
_ANSWER_TIMEOUT = 60.0  # s
_LONGEST_GREETING = 512  # bytes


def _receive(stream: socket.socket, count: int) -> bytes:
    data = b""
    while len(data) < count:
        if not (more := stream.recv(count - len(data))):
            raise ValueError("it closed the connection")
        data += more
    return data


def _message(stream: socket.socket) -> Any:
    length, _ = wire.HEADER.unpack(_receive(stream, wire.HEADER.size))
    if length > _LONGEST_GREETING:
        raise ValueError("it speaks another protocol")
    return json.loads(_receive(stream, length).decode())


def _prove(stream: socket.socket, token: str) -> bool:
    challenges = str(_message(stream)["challenge"]), secrets.token_hex(16)
    stream.sendall(wire.pack_json({"proof": wire.proof(token, "client", *challenges), "challenge": challenges[1]}))
    return hmac.compare_digest(_message(stream).get("proof", ""), wire.proof(token, "simulator", *challenges))


def connect(host: str, port: int) -> socket.socket | None:
    """None if nothing listens there."""
    if not (token := os.environ.get("AMBF_TOKEN", "").strip()):
        raise ClientError(f"the simulator at {host} port {port} needs its token. Set AMBF_TOKEN.")
    try:
        stream = socket.create_connection((host, port), _CONNECT_TIMEOUT)
    except (OSError, OverflowError, UnicodeError):
        return None
    try:
        stream.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        stream.settimeout(_ANSWER_TIMEOUT)
        problem = "" if _prove(stream, token) else "has another token than AMBF_TOKEN"
    except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
        problem = f"does not answer as a simulator does ({error})"
    if problem:
        stream.close()
        raise ClientError(f"what listens at {host} port {port} {problem}.")
    stream.setblocking(False)
    return stream
