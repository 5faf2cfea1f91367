"""Gamepads as Linux shows them: a joystick node, which numbers what the pad has in order, and a file in sysfs."""

import struct
from typing import NamedTuple

X, Y, Z, RX, RY, RZ, GAS, BRAKE, HAT_X, HAT_Y = 0, 1, 2, 3, 4, 5, 9, 10, 16, 17
FULL = 32767


class Model(NamedTuple):
    """`product` is the bus, vendor, product and version. The rest are the kernel's codes."""

    product: str
    axes: dict
    keys: tuple
    a_b_and_left_bumper: tuple = (0x130, 0x131, 0x136)


LEFT = {"left x": X, "left y": Y, "pad x": HAT_X, "pad y": HAT_Y}
XPAD = LEFT | {"left trigger": Z, "right x": RX, "right y": RY, "right trigger": RZ}
HID = LEFT | {"right x": Z, "right y": RZ, "right trigger": GAS, "left trigger": BRAKE}
XPAD_KEYS = (0x130, 0x131, 0x133, 0x134, 0x136, 0x137, *range(0x13A, 0x13F))
HID_KEYS = (167, *range(0x130, 0x13F))
MODELS = {
    "Xbox 360": Model("3/45e/28e/114", XPAD, XPAD_KEYS),
    "Bluetooth Xbox": Model("5/45e/b13/505", HID, HID_KEYS),
    "Bluetooth Xbox, newer than the table": Model("5/45e/b13/9999", HID, HID_KEYS),
    "wired, and not in the table": Model("3/1234/5678/1", XPAD, XPAD_KEYS),
    # Its codes mislead: only the table knows that the right stick is on Z and RZ, and the triggers on RX and RY.
    "DualShock 4 on a generic driver": Model(
        "3/54c/5c4/111",
        LEFT | {"right x": Z, "left trigger": RX, "right trigger": RY, "right y": RZ},
        tuple(range(0x130, 0x13E)),
        (0x131, 0x132, 0x134),
    ),
}


def bitmap(codes):
    bits = sum(1 << code for code in codes)
    return " ".join(f"{bits >> shift & 2**64 - 1:x}" for shift in range(max(codes) // 64 * 64, -1, -64))


class Pad:
    def __init__(self, model, pipe, sysfs):
        self._model, self._pipe = (model := MODELS[model]), pipe
        self._axes, self._keys = sorted(model.axes.values()), [key for key in model.keys if key >= 0x100]
        (folder := sysfs / pipe.name.rpartition("/")[2] / "device").mkdir(parents=True)
        facts = f'PRODUCT={model.product}\nNAME="Pad"\nKEY={bitmap(model.keys)}\nABS={bitmap(self._axes)}\n'
        (folder / "uevent").write_text(facts)
        for name in model.axes:
            self.tilt(name, -("trigger" in name), is_initial=True)

    def _send(self, kind, number, value):
        self._pipe.write(struct.pack("IhBB", 0, value, kind, number))

    def tilt(self, name, value, is_initial=False):
        """Sticks count to the right and towards the operator, and triggers rest at -1."""
        self._send(2 | 0x80 * is_initial, self._axes.index(self._model.axes[name]), round(value * FULL))

    def hold(self, name, is_held=True):
        code = self._model.a_b_and_left_bumper[("a", "b", "left bumper").index(name)]
        self._send(1, self._keys.index(code), is_held)
