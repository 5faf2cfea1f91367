"""Which axis or button of a joystick node is which control. That differs between pads, drivers, cable and Bluetooth."""

from __future__ import annotations

import os
import re
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

SYSTEM_FOLDER = Path("/sys/class/input")
BUTTONS = ("a", "b", "x", "y", "leftshoulder", "rightshoulder", "back", "start", "guide", "leftstick", "rightstick")

# The kernel's codes
_X, _Y, _Z, _RX, _RY, _RZ, _GAS, _HAT_X, _HAT_Y = 0, 1, 2, 3, 4, 5, 9, 0x10, 0x11
_HATS = range(0x10, 0x18)
_FIRST_BUTTON, _FIRST_JOYSTICK_BUTTON = 0x100, 0x120
_GAMEPAD_BUTTONS = (0x130, 0x131, 0x133, 0x134, 0x136, 0x137, 0x13A, 0x13B, 0x13C, 0x13D, 0x13E)

_HAT_WAYS = {"1": (1, -1), "2": (0, 1), "4": (1, 1), "8": (0, -1)}  # which of a hat's two axes, and its sign
_ELEMENT = re.compile(r"([+-]?)([abh])(\d+)(?:\.([1248]))?(~?)")


class Source(NamedTuple):
    """An axis or a button, by the joystick node's number. A `half` of 1 or -1 takes only that side of an axis."""

    is_axis: bool
    number: int
    half: int = 0
    is_inverted: bool = False


Layout = dict[str, Source]  # by SDL's names for the controls


class _Pad(NamedTuple):
    """The default is a wired Xbox pad. `axes` and `keys` are codes, in the order of the node's numbers."""

    guid: str = ""
    axes: tuple[int, ...] = (_X, _Y, _Z, _RX, _RY, _RZ, _HAT_X, _HAT_Y)
    keys: tuple[int, ...] = _GAMEPAD_BUTTONS


def _codes(bitmap: str) -> list[int]:
    bits = sum(int(word, 16) << 8 * struct.calcsize("l") * place for place, word in enumerate(bitmap.split()[::-1]))
    return [code for code in range(bits.bit_length()) if bits >> code & 1]


def _pad_at(node: str) -> _Pad:
    try:
        text = (SYSTEM_FOLDER / Path(node).resolve().name / "device" / "uevent").read_text(errors="replace")
    except OSError:  # a container may have the node without its sysfs
        return _Pad()
    facts = dict(line.partition("=")[::2] for line in text.splitlines())
    guid = b"".join(struct.pack("<I", int(each, 16)) for each in facts["PRODUCT"].split("/")).hex()
    keys = [code for code in _codes(facts.get("KEY", "")) if code >= _FIRST_BUTTON]
    keys.sort(key=lambda code: code < _FIRST_JOYSTICK_BUTTON)
    return _Pad(guid, tuple(_codes(facts.get("ABS", ""))), tuple(keys))


def _mappings() -> Iterator[str]:
    """The user's, and then GLFW's. GLFW itself reads a pad only with a display, so its table is taken from its file."""
    yield from os.environ.get("SDL_GAMECONTROLLERCONFIG", "").splitlines()
    from glfw.library import glfw

    assert glfw
    library = Path(glfw._name)  # noqa: SLF001 - ctypes documents it under this name
    for line in re.findall(rb"[0-9a-f]{32},[^\0]*platform:Linux,", library.read_bytes()):
        yield line.decode(errors="replace")


def _mapped(mapping: str, pad: _Pad) -> Layout:
    """A mapping counts the hats apart from the other axes, where a joystick node counts them all together."""
    sticks = [number for number, code in enumerate(pad.axes) if code not in _HATS]
    hats = [number for number, code in enumerate(pad.axes) if code in _HATS]
    layout = {}
    for name, _, element in (each.partition(":") for each in mapping.split(",")[2:]):
        if not (parts := _ELEMENT.fullmatch(element.strip())):
            continue
        half, kind, index, way = parts[1], parts[2], int(parts[3]), _HAT_WAYS.get(parts[4])
        if kind == "b":
            layout[name] = Source(False, index)
        elif kind == "a" and index < len(sticks):
            layout[name] = Source(True, sticks[index], int(f"{half}1") if half else 0, bool(parts[5]))
        elif kind == "h" and way and 2 * index + way[0] < len(hats):
            layout[name] = Source(True, hats[2 * index + way[0]], way[1])
    return layout


def _by_codes(pad: _Pad) -> Layout:
    """Linux's own drivers put the right stick on RX and RY. Plain HID pads, as over Bluetooth, put it on Z and RZ."""
    right = (_RX, _RY, _RZ) if _RX in pad.axes else (_Z, _RZ, _GAS)
    wholes = zip(("leftx", "lefty", "rightx", "righty", "righttrigger"), (_X, _Y, *right), (0,) * 5, strict=True)
    halves = ("dpleft", _HAT_X, -1), ("dpright", _HAT_X, 1), ("dpup", _HAT_Y, -1), ("dpdown", _HAT_Y, 1)
    layout = {
        name: Source(True, pad.axes.index(code), half) for name, code, half in (*wholes, *halves) if code in pad.axes
    }
    codes = _GAMEPAD_BUTTONS if _GAMEPAD_BUTTONS[0] in pad.keys else pad.keys
    named = zip(BUTTONS, codes, strict=False)
    return layout | {name: Source(False, pad.keys.index(code)) for name, code in named if code in pad.keys}


def layout_of(node: str) -> Layout:
    pad = _pad_at(node)
    mapping = pad.guid and next((each for each in _mappings() if each.lower().startswith(f"{pad.guid},")), "")
    return _mapped(mapping, pad) if mapping else _by_codes(pad)
