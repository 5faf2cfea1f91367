"""The Novint Falcon, through the Force Dimension SDK, whose axes are the device frame's."""

from __future__ import annotations

from ctypes import POINTER, c_byte, c_char_p, c_double, c_int, c_ubyte, c_uint
from typing import Any

from ambf_sim.devices.driver import DeviceError, Driver, Reading
from ambf_sim.devices.drivers.native import load_library
from ambf_sim.poses import Vector

_FALCON = 60
# The header gives each last argument, the device's number, a C++ default. Here it has to be passed.
_SIGNATURES: dict[str, tuple[Any, ...]] = {
    "dhdGetDeviceCount": (c_int,),
    **dict.fromkeys(("dhdOpenID", "dhdGetSystemType", "dhdClose"), (c_int, c_byte)),
    "dhdGetPosition": (c_int, *[POINTER(c_double)] * 3, c_byte),
    "dhdGetButtonMask": (c_uint, c_byte),
    "dhdEnableExpertMode": (c_int,),
    "dhdEnableForce": (c_int, c_ubyte, c_byte),
    "dhdSetForce": (c_int, c_double, c_double, c_double, c_byte),
    "dhdErrorGetLastStr": (c_char_p,),
}


class Falcon(Driver):
    names = ("Falcon", "Novint Falcon")
    max_force, max_stiffness = 8.0, 3000.0
    _number = -1
    _has_forces = False

    def prepare(self) -> None:
        files = ("libdhd.so", "libdhd.so.3", "libdrd.so", "libdrd.so.3")
        self._dhd = load_library(files, _SIGNATURES, "Install the Force Dimension SDK")

    def open(self) -> None:
        dhd = self._dhd
        self._position = c_double(), c_double(), c_double()
        count = dhd.dhdGetDeviceCount()
        for index in range(count):
            identity = f"force dimension {index}"
            if self.address in ("", str(index)) and self.claim(identity) and (number := dhd.dhdOpenID(index)) >= 0:
                if dhd.dhdGetSystemType(number) == _FALCON:
                    self._number = number
                    return
                dhd.dhdClose(number)
            self.device_claims.give_up(identity)
        raise DeviceError(
            f"the Force Dimension SDK has no free Falcon among its {max(count, 0)} devices. "
            "Plug it in, with its power, and give your user access to the USB device 0403:cb48."
        )

    def _check(self, result: int) -> None:
        """A positive result only says that the sample is not new, or that a motor is at its limit."""
        if result < 0:
            reason = (self._dhd.dhdErrorGetLastStr() or b"an error").decode(errors="replace")
            raise DeviceError(f"the Force Dimension SDK reports: {reason}.")

    def enable_forces(self) -> None:
        self._dhd.dhdEnableExpertMode()
        self._check(self._dhd.dhdEnableForce(1, self._number))
        self._has_forces = True

    def read(self) -> Reading:
        x, y, z = self._position
        self._check(self._dhd.dhdGetPosition(x, y, z, self._number))
        return Reading((x.value, y.value, z.value), buttons=self._dhd.dhdGetButtonMask(self._number))

    def write(self, force: Vector, torque: Vector) -> None:
        if self._has_forces:
            self._check(self._dhd.dhdSetForce(*force, self._number))

    def close(self) -> None:
        if self._number >= 0:
            self._dhd.dhdEnableForce(0, self._number)
            self._dhd.dhdClose(self._number)
