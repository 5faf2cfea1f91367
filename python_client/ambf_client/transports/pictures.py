"""Fetching pictures from the process that draws them, and sending points to be drawn."""

from __future__ import annotations

import contextlib
import dataclasses
import socket
import threading
import time
from typing import Any, Callable

import numpy as np

from .. import wire
from ..errors import ClientError, CommandRefused
from ..picture import Picture

_PATIENCE = 300.0  # s: the first picture waits for every mesh to be read
_POINTS_PER_REQUEST = 15_000


def pack_picture(picture: Picture) -> list[Any]:
    fields = {each.name: getattr(picture, each.name) for each in dataclasses.fields(picture)}
    return wire.pack_in_parts({**fields, "names": list(picture.names.items()), "labels": list(picture.labels.items())})


def _fill(stream: socket.socket, buffer: Any) -> Any:
    rest = memoryview(buffer).cast("B")
    while rest:
        if not (count := stream.recv_into(rest)):
            raise ConnectionResetError
        rest = rest[count:]
    return buffer


def read_message(stream: socket.socket, limit: int = 2**32) -> dict[str, Any]:
    length, kind = wire.HEADER.unpack(_fill(stream, bytearray(wire.HEADER.size)))
    if length > limit:
        raise ConnectionResetError
    return wire.unpack_json(kind, _fill(stream, np.empty(length, np.uint8)))


class PictureLink:
    """`locate` asks the simulator for the socket of that process, which also starts it."""

    def __init__(self, locate: Callable[[], str]) -> None:
        self._locate = locate
        self._lock = threading.Lock()
        self._stream: socket.socket | None = None
        self._address = ""

    def _exchange(self, address: str, request: dict[str, Any]) -> dict[str, Any]:
        if self._stream is None or address != self._address:
            self.close()
            self._stream, self._address = socket.socket(socket.AF_UNIX), address
            self._stream.settimeout(_PATIENCE)
            self._stream.connect(address)
        self._stream.sendall(wire.pack_json(request))
        about = read_message(self._stream)
        if "error" in about:
            raise (CommandRefused if about["is_refusal"] else ClientError)(about["error"])
        return about

    def fetch(self, camera: str, wanted: dict[str, Any]) -> Picture:
        about = self._ask(camera, wanted)
        return Picture(**{**about, "names": dict(about["names"]), "labels": dict(about["labels"])})

    def keep_background(self, camera: str, topic: str, image: Any) -> None:
        """For all of its later pictures, while this is its `background topic`."""
        self._ask(camera, {"background": image, "background_topic": topic})

    def _ask(self, camera: str, wanted: dict[str, Any]) -> dict[str, Any]:
        with self._lock:
            for pause in (0.0, 0.5):  # a process that has died is replaced
                time.sleep(pause)
                address = self._locate()  # which also sends the commands that are waiting
                try:
                    return self._exchange(address, {"camera": camera, **wanted})
                except BaseException as error:
                    self.close()  # half a picture may be on its way
                    if isinstance(error, socket.timeout):
                        raise ClientError(f"no picture came within {_PATIENCE:.0f} s.") from None
                    if not isinstance(error, OSError):
                        raise
        raise ClientError("the process that draws the cameras keeps ending; see the simulator's output.")

    def close(self) -> None:
        if self._stream:
            with contextlib.suppress(OSError):
                self._stream.close()
        self._stream = None


def send_points(call: Callable[[dict[str, Any]], Any], name: str, points: Any, style: dict[str, Any]) -> None:
    try:
        rows = np.array(points, dtype="<f4")
    except (TypeError, ValueError):
        rows = np.zeros(1, "<f4")
    if rows.size and (rows.ndim != 2 or rows.shape[1] != 3):
        raise CommandRefused("points must be rows of x, y and z.")
    for start in range(0, max(len(rows), 1), _POINTS_PER_REQUEST):
        part = rows[start : start + _POINTS_PER_REQUEST]
        is_last = start + _POINTS_PER_REQUEST >= len(rows)
        call({"name": name, "points": part, "is_continued": start > 0, "is_last": is_last, **style})
