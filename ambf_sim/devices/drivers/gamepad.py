"""A gamepad, through Linux's joystick interface."""

from __future__ import annotations

import glob
import math
import os
import struct

from ambf_sim.devices.driver import DeviceError, Driver, Reading
from ambf_sim.devices.drivers.device_files import DeviceFile
from ambf_sim.devices.drivers.gamepad_layouts import BUTTONS, layout_of
from ambf_sim.devices.drivers.steering import SteeredHand

_EVENT = struct.Struct("=IhBB")
_AXIS, _INITIAL = 2, 0x80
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
        self._layout, self._hand = layout_of(node), SteeredHand()
        self._values: dict[tuple[bool, int], float] = {}
        self._off_centre: set[int] = set()

    def _take(self, value: int, kind: int, number: int) -> None:
        is_axis = kind & ~_INITIAL == _AXIS
        self._values[is_axis, number] = level = value / 32767 if is_axis else value
        if is_axis and abs(level) < _DEAD_ZONE:
            self._off_centre.discard(number)
        elif is_axis and kind & _INITIAL:
            self._off_centre.add(number)

    def _stick(self, name: str) -> float:
        """To the right, or towards the operator. Some pads report a full tilt until they are first touched."""
        if not (source := self._layout.get(name)) or source.number in self._off_centre:
            return 0.0
        return _rate(self._values.get(source[:2], 0.0)) * (-1 if source.is_inverted else 1)

    def _pressed(self, name: str) -> float:
        """From 0 to 1."""
        if not (source := self._layout.get(name)) or (value := self._values.get(source[:2])) is None:
            return 0.0
        value *= -1 if source.is_inverted else 1
        return max(value * source.half, 0.0) if source.half else (1 + value) / 2 if source.is_axis else value

    def read(self) -> Reading:
        assert self._file
        hand, stick, pressed = self._hand, self._stick, self._pressed
        shift = stick("righty"), stick("leftx"), -stick("lefty")
        turn = -stick("rightx"), pressed("dpup") - pressed("dpdown"), pressed("dpleft") - pressed("dpright")
        hand.steer((*shift, *turn))
        for _, value, kind, number in map(_EVENT.unpack, self._file.records(_EVENT.size)):
            self._take(value, kind, number)
        buttons = sum((pressed(name) > 0.5) << bit for bit, name in enumerate(BUTTONS))
        return Reading(hand.position, hand.quaternion, buttons, 1 - pressed("righttrigger"))

    def close(self) -> None:
        if self._file:
            self._file.close()
