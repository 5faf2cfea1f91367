"""One paddle of a Razer Hydra, through hidraw. The first block of the device file gets the left one."""

from __future__ import annotations

import contextlib
import fcntl
import math
import os
import struct
import time
from pathlib import Path

from ambf_sim.devices.driver import DeviceError, Driver, Reading
from ambf_sim.devices.drivers.device_files import DeviceFile
from ambf_sim.poses import Quaternion
from ambf_sim.tuple_math import minus, plus, product, turn_between, turn_by, turned

SYSTEM_FOLDER = Path("/sys/class/hidraw")
_FEATURE_BYTES, _REPORT_BYTES = 91, 52
_SET_FEATURE = 3 << 30 | _FEATURE_BYTES << 16 | ord("H") << 8 | 6  # HIDIOCSFEATURE
_START, _STOP = {6: 1, 8: 4, 9: 3, 89: 6}, {6: 1, 8: 4, 89: 5}
_PADDLE, _PADDLE_STARTS = struct.Struct("<7hB2hB"), (8, 30)
_ATTEMPTS, _PAUSE = 50, 0.05  # s
_PERIOD = 0.004  # s between reports
_SMOOTHING = 0.15  # of the way to each report: a corner of 6.5 Hz, as positions come in whole millimetres
_FROM_BASE: Quaternion = (math.sqrt(0.5), math.sqrt(0.5), 0.0, 0.0)  # takes (x, y, z) to (y, x, -z)
_TO_HANDLE = turn_by((0, 0, -math.pi / 2))
_GRIP, _REST = (-0.047, -0.035, 0.0), (-0.5, 0.0, 0.0)  # m: on the paddle, and from the base
_ADVICE = 'Add the udev rule: SUBSYSTEM=="hidraw", ATTRS{idVendor}=="1532", ATTRS{idProduct}=="0300", MODE="0666"'


def _nodes() -> list[str]:
    """Its other interface is a gamepad."""
    found = []
    for folder in sorted(SYSTEM_FOLDER.glob("hidraw*")):
        with contextlib.suppress(OSError):
            facts = (folder / "device" / "uevent").read_text(errors="replace")
            if ":00001532:00000300" in facts and "/input0\n" in facts:
                found.append(f"/dev/{folder.name}")
    return found


def _identity(node: str, start: int) -> str:
    return f"hydra {os.path.realpath(node)} {start}"


class Hydra(Driver):
    names = ("Razer Hydra", "Hydra")
    _file: DeviceFile | None = None

    def open(self) -> None:
        if not (nodes := [self.address] if self.address else _nodes()):
            raise DeviceError("no Razer Hydra (USB 1532:0300) is plugged in.")
        earlier = self.device_claims.reserved  # its node may be a new one
        starts = [int(each.split()[-1]) for each in earlier] or _PADDLE_STARTS
        free = ((node, start) for node in nodes for start in starts if self.claim(_identity(node, start)))
        if not (paddle := next(free, None)):
            raise DeviceError("both paddles of the Razer Hydra are in use.")
        self._file, self._start = DeviceFile(paddle[0], os.O_RDWR, _ADVICE), paddle[1]
        self._identities = [_identity(paddle[0], start) for start in _PADDLE_STARTS]
        self._reading: Reading | None = None
        self._heard = 0.0
        for _ in range(_ATTEMPTS):
            with contextlib.suppress(OSError):
                return self._ask(_START)
            time.sleep(_PAUSE)
        raise DeviceError(f"{paddle[0]} refuses to start sending. Is it interface 0 of a Razer Hydra?")

    def _ask(self, request: dict[int, int]) -> None:
        assert self._file
        report = bytearray(request.get(place, 0) for place in range(_FEATURE_BYTES))
        fcntl.ioctl(self._file.descriptor, _SET_FEATURE, report)

    def _take(self, report: bytes) -> None:
        x, y, z, qw, qx, qy, qz, buttons, _, _, trigger = _PADDLE.unpack_from(report, self._start)
        if not (qw or qx or qy or qz):  # it sends zeros while it starts
            return
        turn = product(_FROM_BASE, (qx, qy, qz, qw), _TO_HANDLE)
        position = plus(plus(_REST, turned(_FROM_BASE, (x, y, z)), 0.001), turned(turn, _GRIP))
        if last := self._reading:
            position = plus(last.position, minus(position, last.position), _SMOOTHING)
            turn = product(turn_by(turn_between(last.quaternion, turn), _SMOOTHING), last.quaternion)
        self._reading, self._heard = Reading(position, turn, buttons & 0x7F, 1 - trigger / 255), time.monotonic()

    def read(self) -> Reading | None:
        assert self._file
        for report in self._file.records(_REPORT_BYTES):
            self._take(report)
        return self._reading and self._reading._replace(overdue=time.monotonic() - self._heard - _PERIOD)

    def close(self) -> None:
        if self._file:
            with contextlib.closing(self._file):
                if all(map(self.claim, self._identities)):  # it stops both paddles
                    self._ask(_STOP)
