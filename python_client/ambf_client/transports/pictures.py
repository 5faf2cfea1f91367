"""Fetching pictures from the process that draws them, and sending points to be drawn."""

from __future__ import annotations

import base64
import contextlib
import json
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
_IMAGES = {"color": np.uint8, "depth": np.float32, "segmentation": np.int32}


def pack_picture(picture: Picture) -> list[bytes]:
    images = {name: getattr(picture, name) for name in _IMAGES if getattr(picture, name) is not None}
    about = {name: getattr(picture, name) for name in ("is_orthographic", "sim_time", "stamp")}
    about.update(names=list(picture.names.items()), intrinsics=picture.intrinsics.tolist(), pose=picture.pose.tolist())
    about["shapes"] = {name: image.shape for name, image in images.items()}
    return [wire.pack_json(about), *(image.tobytes() for image in images.values())]


def _fill(stream: socket.socket, buffer: Any) -> Any:
    rest = memoryview(buffer).cast("B")
    while rest:
        if not (count := stream.recv_into(rest)):
            raise ConnectionResetError
        rest = rest[count:]
    return buffer


def read_json(stream: socket.socket, limit: int = 2**32) -> Any:
    length = wire.HEADER.unpack(_fill(stream, bytearray(wire.HEADER.size)))[0]
    if length > limit:
        raise ConnectionResetError
    return json.loads(_fill(stream, bytearray(length)))


class PictureLink:
    """`locate` asks the simulator for the socket of that process, which also starts it."""

    def __init__(self, locate: Callable[[], str]) -> None:
        self._locate = locate
        self._lock = threading.Lock()
        self._stream: socket.socket | None = None
        self._address = ""

    def _exchange(self, address: str, request: dict[str, Any]) -> Picture:
        if self._stream is None or address != self._address:
            self.close()
            self._stream, self._address = socket.socket(socket.AF_UNIX), address
            self._stream.settimeout(_PATIENCE)
            self._stream.connect(address)
        self._stream.sendall(wire.pack_json(request))
        about = read_json(self._stream)
        if "error" in about:
            raise (CommandRefused if about["is_refusal"] else ClientError)(about["error"])
        images = {
            name: _fill(self._stream, np.empty(shape, _IMAGES[name])) for name, shape in about.pop("shapes").items()
        }
        about.update(names=dict(about["names"]), intrinsics=np.array(about["intrinsics"]), pose=np.array(about["pose"]))
        return Picture(**{**dict.fromkeys(_IMAGES), **images, **about})

    def fetch(self, camera: str, wanted: dict[str, Any]) -> Picture:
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
        part = base64.b64encode(rows[start : start + _POINTS_PER_REQUEST].tobytes()).decode()
        is_last = start + _POINTS_PER_REQUEST >= len(rows)
        call({"name": name, "points": part, "is_continued": start > 0, "is_last": is_last, **style})
