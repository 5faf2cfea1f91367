"""A gamepad, through Linux's joystick interface, with the axes in the order of the Xbox and PlayStation drivers."""

from __future__ import annotations

import glob
import math
import os
import struct
from collections import defaultdict

from ambf_sim.devices.driver import DeviceError, Driver, Reading
from ambf_sim.devices.drivers.device_files import DeviceFile
from ambf_sim.devices.drivers.steering import SteeredHand

_EVENT = struct.Struct("=IhBB")
_BUTTON, _AXIS, _INITIAL = 1, 2, 0x80
_LEFT_X, _LEFT_Y, _, _RIGHT_X, _RIGHT_Y, _RIGHT_TRIGGER, _PAD_X, _PAD_Y = range(8)
# For each shift and turn of the hand, its axis and sign. Sticks count to the right and towards the operator.
_LAYOUT = ((_RIGHT_Y, 1), (_LEFT_X, 1), (_LEFT_Y, -1), (_RIGHT_X, -1), (_PAD_Y, -1), (_PAD_X, -1))
_DEAD_ZONE = 0.15


def _rate(deflection: float) -> float:
    return math.copysign(max(min(abs(deflection), 1.0) - _DEAD_ZONE, 0.0) / (1 - _DEAD_ZONE), deflection)


class Gamepad(Driver):
    names = ("Gamepad",)
    _file: DeviceFile | None = None

    def open(self) -> None:
        nodes = [self.address] if self.address else sorted(glob.glob("/dev/input/js*"))
        if not (node := next((each for each in nodes if self.claim(f"gamepad {os.path.realpath(each)}")), None)):
            raise DeviceError("every gamepad is in use." if nodes else "there is no /dev/input/js0. Plug in a gamepad.")
        self._file = DeviceFile(node, os.O_RDONLY, "Add your user to the group 'input'.")
        self._axes: dict[int, float] = defaultdict(float, {_RIGHT_TRIGGER: -1.0})
        self._buttons, self._hand = 0, SteeredHand()

    def read(self) -> Reading:
        assert self._file
        hand = self._hand
        hand.steer([sign * _rate(self._axes[axis]) for axis, sign in _LAYOUT])
        for _, value, kind, number in map(_EVENT.unpack, self._file.records(_EVENT.size)):
            if kind & ~_INITIAL == _AXIS:
                self._axes[number] = value / 32767
            elif kind & ~_INITIAL == _BUTTON and number < 32:
                self._buttons = self._buttons & ~(1 << number) | bool(value) << number
        return Reading(hand.position, hand.quaternion, self._buttons, (1 - self._axes[_RIGHT_TRIGGER]) / 2)

    def close(self) -> None:
        if self._file:
            self._file.close()
