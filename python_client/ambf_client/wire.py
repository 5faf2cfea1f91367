"""The socket protocol, as both sides speak it.

A message is a 4-byte length, a 1-byte kind, and a payload of that kind:

- JSON: an object.
- ATTACHED: a 4-byte length, a JSON object of that length, and the bytes of the arrays that the object refers to.
- FRAME: float64 values that hold the state of the whole world. A catalogue says which values are which fields of which
  object's State. Fields of varying length come last, each as a count and its numbers, and their slot says where. The
  client asks for each frame, so none goes stale in a buffer.

The catalogue comes first, as JSON, and has the protocol's version. That must stay so in every version.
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

import numpy as np

from .arrays import array_at, is_array_of_numbers, reference_to

VERSION = 2
JSON, FRAME, ATTACHED = range(3)
HEADER = struct.Struct("<IB")
MAX_REQUEST_BYTES = 256 * 1024
WORLD_ID = 0
WATCHDOG_TIMEOUT = 0.5  # s after a client was last heard about an object

# The first values of every frame.
ZERO, STEP, SIM_TIME, WALL_TIME, STAMP, IS_LOCK_STEP, IS_PAUSED, UPDATE_RATE = range(8)
REVISION, CLOUD_REVISION, FRAME_RATE, FRAME_HEADER = range(8, 12)
BY_AGENTS = 2  # IS_LOCK_STEP, when agents take turns

_TEXT_LENGTH = struct.Struct("<I")
_ALIGNMENT = 8  # bytes, so that an array can be used where it lies
_ARRAY, _BYTES = "\0array", "\0bytes"  # keys of an object that stands for something attached
_encode = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


def pack(kind: int, payload: bytes) -> bytes:
    return HEADER.pack(len(payload), kind) + payload


def pack_json(message: dict[str, Any]) -> bytes:
    """It may hold `bytes` and numpy arrays of numbers, at any depth. They are attached as they are."""
    try:
        return pack(JSON, _encode(message).encode())
    except TypeError:
        return b"".join(pack_in_parts(message))


def pack_in_parts(message: dict[str, Any]) -> list[Any]:
    """Buffers to send one after another, which saves copying large arrays."""
    parts: list[Any] = []
    size = 0

    def attach(value: Any) -> Any:
        nonlocal size
        if isinstance(value, np.generic):
            return value.item()
        is_bytes = isinstance(value, (bytes, bytearray))
        array = np.frombuffer(value, np.uint8) if is_bytes else value
        if not is_array_of_numbers(array):
            raise TypeError(f"a message cannot hold a {type(value).__name__} that is not plain numbers or text")
        reference, padding = reference_to(array, size), bytes(-array.nbytes % _ALIGNMENT)
        parts.extend((array.ravel().view(np.uint8).data, padding))
        size += array.nbytes + len(padding)
        return {_BYTES if is_bytes else _ARRAY: reference}

    text = json.dumps(message, separators=(",", ":"), default=attach).encode()
    if not parts:
        return [pack(JSON, text)]
    text += b" " * (-(_TEXT_LENGTH.size + len(text)) % _ALIGNMENT)
    head = HEADER.pack(_TEXT_LENGTH.size + len(text) + size, ATTACHED) + _TEXT_LENGTH.pack(len(text))
    return [head + text, *filter(len, parts)]


def unpack_json(kind: int, payload: Any) -> dict[str, Any]:
    """Its arrays are views of `payload`. Raises ValueError for anything that `pack_json` does not make."""
    try:
        message = json.loads(str(payload, "utf-8")) if kind == JSON else _with_attached(memoryview(payload))
    except (LookupError, TypeError, OverflowError, RecursionError, struct.error) as error:
        raise ValueError(f"the message is damaged: {error}") from None
    if kind not in (JSON, ATTACHED) or not isinstance(message, dict):
        raise ValueError("the message is no JSON object")
    return message


def _with_attached(payload: memoryview) -> Any:
    end = _TEXT_LENGTH.size + _TEXT_LENGTH.unpack_from(payload)[0]
    attached = payload[end:]
    unused = len(attached)

    def detach(value: dict[str, Any]) -> Any:
        nonlocal unused
        if _ARRAY not in value and _BYTES not in value:
            return value
        array = array_at(value.get(_ARRAY) or value[_BYTES], attached)
        unused -= array.nbytes
        if unused < 0:  # or a small message could stand for any amount of memory
            raise ValueError("the message's arrays overlap")
        return array if _ARRAY in value else array.tobytes()

    return json.loads(str(payload[_TEXT_LENGTH.size : end], "utf-8"), object_hook=detach)


def take(buffer: bytearray) -> tuple[int, bytearray] | None:
    """Remove the first message from `buffer`, if all of it has arrived."""
    if len(buffer) < HEADER.size:
        return None
    length, kind = HEADER.unpack_from(buffer)
    end = HEADER.size + length
    if len(buffer) < end:
        return None
    payload = buffer[HEADER.size : end]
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
