"""The Geomagic Touch and the Phantoms, through OpenHaptics' HD API."""

from __future__ import annotations

import ctypes
import itertools
import math
from collections.abc import Callable
from ctypes import POINTER, c_char_p, c_double, c_int, c_uint, c_ulong, c_ushort, c_void_p
from typing import Any

import numpy as np

from ambf_sim.devices.driver import DeviceError, Driver, Reading
from ambf_sim.devices.drivers import phantom
from ambf_sim.devices.drivers.native import load_library
from ambf_sim.errors import listing, quote
from ambf_sim.poses import Vector, quaternion_of
from ambf_sim.tuple_math import conjugated, inverse, scaled, turned

_BUTTONS, _TRANSFORM, _MODEL, _SERIAL = 0x2000, 0x2052, 0x2501, 0x2504
_OUTPUT_DOF, _CALIBRATION_STYLE, _MAX_FORCE = 0x2554, 0x2555, 0x2603
_FORCE, _TORQUE, _FORCE_OUTPUT = 0x2700, 0x2701, 0x4000
_CALIBRATED, _NEEDS_UPDATE = 0x5000, 0x5001
_AUTO, _INKWELL = 2, 4
_NO_HANDLE = 0xFFFFFFFF
_TOP_PRIORITY = 0xFFFF
_CONFIGURATIONS = (
    "Default Device",
    "",
    "Phantom2",
    "Phantom3",
    "Phantom4",
    "Right",
    "Left",
    "Right Device",
    "Left Device",
)
_SERVO_RATE = 1000  # Hz
_MOST_TORQUE = 0.05  # N m
_CALIBRATION_INTERVAL = 50  # ticks


class _ErrorInfo(ctypes.Structure):
    _fields_ = (("code", c_uint), ("internal_code", c_int), ("device", c_uint))


_Callback = ctypes.CFUNCTYPE(c_uint, c_void_p)
_SIGNATURES: dict[str, tuple[Any, ...]] = {
    "hdInitDevice": (c_uint, c_char_p),
    **dict.fromkeys(
        ("hdDisableDevice", "hdEnable", "hdDisable", "hdBeginFrame", "hdEndFrame", "hdUpdateCalibration"),
        (None, c_uint),
    ),
    **dict.fromkeys(("hdGetDoublev", "hdSetDoublev"), (None, c_uint, POINTER(c_double))),
    "hdGetIntegerv": (None, c_uint, POINTER(c_int)),
    **dict.fromkeys(("hdGetString", "hdGetErrorString"), (c_char_p, c_uint)),
    "hdGetError": (_ErrorInfo,),
    **dict.fromkeys(("hdStartScheduler", "hdStopScheduler"), (None,)),
    "hdUnschedule": (None, c_ulong),
    "hdScheduleAsynchronous": (c_ulong, _Callback, c_void_p, c_ushort),
    "hdCheckCalibration": (c_uint,),
}


class OpenHaptics(Driver):
    """The whole tick runs in the vendor's servo thread, so a force answers the sample of its own frame."""

    names = phantom.NAMES
    _handle = _NO_HANDLE
    _scheduled: int | None = None

    def prepare(self) -> None:
        advice = "Install 3D Systems' Touch device driver and OpenHaptics"
        self._hd = load_library(("libHD.so", "libHD.so.3.4", "libHD.so.3.0"), _SIGNATURES, advice)

    def open(self) -> None:
        self._fault, self._ticks, self._problem = "", 0, ""
        self._matrix, self._integer = (c_double * 16)(), c_int()
        self._force, self._torque = (c_double * 3)(), (c_double * 3)()
        seen: dict[str, None] = {}
        for name in (self.address,) if self.address else _CONFIGURATIONS:
            if self._take(name, seen):
                self._read_limits()
                return
        others = f" It found {listing(seen)}." if seen else ""
        raise DeviceError(
            f"OpenHaptics has no free {quote(self.hardware_name)}.{others} Plug it in and pair it in Touch_Setup; "
            "if it has a name of your own there, give that as the 'address'."
        )

    def _take(self, name: str, seen: dict[str, None]) -> bool:
        """Several names may stand for one device, so its serial number is claimed too."""
        identity = f"openhaptics {name or _CONFIGURATIONS[0]}"
        if not self.claim(identity):
            seen["one that is in use"] = None
            return False
        handle = self._hd.hdInitDevice(name.encode() or None)
        if not self._error() and handle != _NO_HANDLE:
            self._model, serial = (self._text(self._hd.hdGetString(key)) for key in (_MODEL, _SERIAL))
            is_wanted = phantom.is_same_model(self.hardware_name, self._model)
            if is_wanted and (not serial or self.claim(f"openhaptics serial {serial}")):
                self._handle = handle
                return True
            seen["one that is in use" if is_wanted else self._model] = None
            self._hd.hdDisableDevice(handle)
        self.device_claims.give_up(identity)
        return False

    def _read_limits(self) -> None:
        self.max_force, self.max_stiffness = phantom.limits_of(self._model)
        self._hd.hdGetDoublev(_MAX_FORCE, nominal := c_double())
        if 0 < nominal.value < math.inf:
            self.max_force = min(self.max_force, nominal.value)
        self.max_torque = _MOST_TORQUE * (self._get(_OUTPUT_DOF) == 6)
        styles = self._get(_CALIBRATION_STYLE)
        self._style = styles & _AUTO or styles & _INKWELL  # an encoder reset needs the arm in a known pose
        self._error()

    @staticmethod
    def _text(text: bytes | None) -> str:
        return (text or b"").decode(errors="replace")

    def _get(self, key: int) -> int:
        self._integer.value = 0
        self._hd.hdGetIntegerv(key, self._integer)
        return self._integer.value

    def _error(self) -> str:
        """Empties the stack of errors, and gives the oldest."""
        text = ""
        for _ in range(64):
            if not (code := self._hd.hdGetError().code):
                break
            text = f"OpenHaptics reports {code:#06x}: {self._text(self._hd.hdGetErrorString(code)).rstrip('.')}."
        return text

    def enable_forces(self) -> None:
        self._hd.hdEnable(_FORCE_OUTPUT)

    def start(self, tick: Callable[[], bool], rate: float) -> None:
        """The servo thread keeps its own rate, so a lower one passes over some of its frames."""
        hd, handle, counter = self._hd, self._handle, itertools.count()

        def frame(_: object) -> int:
            hd.hdBeginFrame(handle)
            frames = next(counter)
            is_due = frames * rate // _SERVO_RATE != (frames - 1) * rate // _SERVO_RATE
            goes_on = tick() if is_due else True
            hd.hdSetDoublev(_FORCE, self._force)
            if self.max_torque:
                hd.hdSetDoublev(_TORQUE, self._torque)
            hd.hdEndFrame(handle)
            self._fault = self._fault or self._error()
            return goes_on

        self._callback = _Callback(frame)
        self._scheduled = hd.hdScheduleAsynchronous(self._callback, None, _TOP_PRIORITY)
        hd.hdStartScheduler()
        if problem := self._error():
            raise DeviceError(problem)

    def _calibrate(self) -> bool:
        """Returns whether the coordinates have changed."""
        status = self._hd.hdCheckCalibration()
        advice = "Put the stylus in the inkwell." if self._style else "Run the vendor's set-up program."
        self._problem = f"it is not calibrated, so it gets no force. {advice}" * (status != _CALIBRATED)
        if status == _NEEDS_UPDATE and self._style:
            self._hd.hdUpdateCalibration(self._style)
            return True
        return False

    def read(self) -> Reading:
        if self._fault:
            raise DeviceError(self._fault)
        if self._ticks % _CALIBRATION_INTERVAL == 0:
            self._has_calibrated = self._calibrate()
        has_jumped = self._has_calibrated and self._ticks % _CALIBRATION_INTERVAL < 3  # it shows in a later frame
        self._ticks += 1
        self._hd.hdGetDoublev(_TRANSFORM, self._matrix)
        rotation = np.array(self._matrix[:]).reshape(4, 4).T[:3, :3]  # it comes column by column, in mm
        position = turned(phantom.AXES, scaled(self._matrix[12:15], 0.001))
        turn = conjugated(phantom.AXES, quaternion_of(rotation))
        return Reading(position, turn, self._get(_BUTTONS), has_jumped=has_jumped, problem=self._problem)

    def write(self, force: Vector, torque: Vector) -> None:
        self._force[:] = list(turned(inverse(phantom.AXES), force))
        if self.max_torque:
            self._torque[:] = list(turned(inverse(phantom.AXES), scaled(torque, 1000)))  # mN m

    def close(self) -> None:
        if self._handle == _NO_HANDLE:
            return
        self._hd.hdDisable(_FORCE_OUTPUT)
        if self._scheduled is not None:
            self._hd.hdStopScheduler()
            self._hd.hdUnschedule(self._scheduled)
        self._hd.hdDisableDevice(self._handle)
        self._error()
