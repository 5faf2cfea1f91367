"""The socket protocol, as both sides speak it.

A message is a 4-byte length, a 1-byte kind, and a payload: a JSON object, or a frame of float64 values that holds the
state of the whole world. A catalogue says which values are which fields of which object's State. Fields of varying
length come last, each as a count and its numbers, and their slot says where. The client asks for each frame, so none
goes stale in a buffer.
"""

from __future__ import annotations

import hmac
import json
import os
import re
import stat
import struct
import tempfile
import urllib.parse
from pathlib import Path
from typing import Any

VERSION = 1
JSON, FRAME = 0, 1
HEADER = struct.Struct("<IB")
MAX_REQUEST_BYTES = 256 * 1024
WORLD_ID = 0
WATCHDOG_TIMEOUT = 0.5  # s after a client was last heard about an object

# The first values of every frame.
ZERO, STEP, SIM_TIME, WALL_TIME, STAMP, IS_LOCK_STEP, IS_PAUSED, UPDATE_RATE = range(8)
REVISION, CLOUD_REVISION, FRAME_RATE, FRAME_HEADER = range(8, 12)
BY_AGENTS = 2  # IS_LOCK_STEP, when agents take turns

_encode = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


def pack(kind: int, payload: bytes) -> bytes:
    return HEADER.pack(len(payload), kind) + payload


def pack_json(message: dict[str, Any]) -> bytes:
    return pack(JSON, _encode(message).encode())


def take(buffer: bytearray) -> tuple[int, bytes] | None:
    """Remove the first message from `buffer`, if all of it has arrived."""
    if len(buffer) < HEADER.size:
        return None
    length, kind = HEADER.unpack_from(buffer)
    end = HEADER.size + length
    if len(buffer) < end:
        return None
    payload = bytes(buffer[HEADER.size : end])
    del buffer[:end]
    return kind, payload


def proof(token: str, role: str, *challenges: str) -> str:
    return hmac.new(token.encode(errors="replace"), json.dumps([role, *challenges]).encode(), "sha256").hexdigest()


def tcp_address(endpoint: Path) -> tuple[str, int] | None:
    """Of an endpoint such as tcp:HOST:PORT."""
    match = re.fullmatch(r"tcp:/?\[?(.+?)\]?:(\d{1,5})", str(endpoint))
    return (match[1], int(match[2])) if match else None


def named_endpoint() -> Path | None:
    name = os.environ.get("AMBF_ENDPOINT")
    return Path(name).expanduser() if name else None


def default_folder() -> Path:
    runtime = os.environ.get("XDG_RUNTIME_DIR", "")
    if os.access(runtime, os.W_OK):
        return Path(runtime, "ambf")
    return Path(tempfile.gettempdir(), f"ambf-{os.getuid()}")


def default_endpoint(namespace: str = "") -> Path:
    name = urllib.parse.quote(namespace.strip("/"), safe="")
    return default_folder() / (f"ns-{name}.sock" if name else "default.sock")


def is_own_socket(path: Path) -> bool:
    try:
        status = path.stat()
    except OSError:
        return False
    return stat.S_ISSOCK(status.st_mode) and status.st_uid == os.getuid()
