"""An object's State as ROS 1 or CDR bytes, straight from a frame.

Mostly only numbers change from frame to frame, so one `struct` call makes the message, and no object is built. It is
laid out anew when a field of varying length changes.
"""

from __future__ import annotations

import math
import struct
from collections.abc import Iterator, Sequence
from operator import itemgetter
from typing import Any

from ambf_client import wire
from ambf_client.messages import Field, fields_of
from ambf_client.transports.listing import Listing

_CODES = {"bool": "?", "int8": "b", "uint8": "B", "uint32": "I", "uint64": "Q", "float32": "f", "float64": "d"}
_CDR_HEADER = b"\0\1\0\0"  # little-endian
_STEP, _SECONDS, _NANOSECONDS = range(3)
_LARGEST_FLOAT32 = 3.4028234e38


def _primitives(type_name: str) -> Iterator[str]:
    if "/" not in type_name:
        yield type_name
        return
    for field in fields_of(type_name):
        yield from _primitives(field.type)


def _narrowed(number: Any) -> Any:
    return math.copysign(math.inf, number) if isinstance(number, float) and abs(number) > _LARGEST_FLOAT32 else number


class _Layout:
    """A `struct` format in the making. Each argument is a group of values and a place in that group."""

    def __init__(self, is_cdr: bool) -> None:
        self._is_cdr = is_cdr
        self._offset = 0
        self._fixed = _CDR_HEADER if is_cdr else b""
        self.format = "<"
        self.arguments: list[tuple[str, int]] = []
        self.groups: dict[str, list[Any]] = {"constants": [], "floats": [], "integers": []}

    def _advance(self, code: str) -> None:
        size = struct.calcsize(f"<{code}")
        padding = -self._offset % size if self._is_cdr else 0
        self._fixed += bytes(padding)
        self._offset += padding + size

    def _argument(self, code: str, group: str, value: Any) -> None:
        self.format += code
        self.arguments.append((group, len(self.groups[group])))
        self.groups[group].append(value)

    def end_constants(self) -> None:
        if self._fixed:
            self._argument(f"{len(self._fixed)}s", "constants", self._fixed)
            self._fixed = b""

    def constant(self, primitive: str, value: Any) -> None:
        if primitive == "string":
            text = value.encode(errors="replace") + b"\0" * self._is_cdr
            self.constant("uint32", len(text))
            self._fixed += text
            self._offset += len(text)
        else:
            self._advance(_CODES[primitive])
            self._fixed += struct.pack(f"<{_CODES[primitive]}", _narrowed(value) if primitive == "float32" else value)

    def slot(self, primitive: str, slot: int) -> None:
        self._advance(_CODES[primitive])
        self.end_constants()
        self._argument(_CODES[primitive], "floats" if primitive.startswith("float") else "integers", slot)

    def counter(self, which: int) -> None:
        self._advance("I")
        self.end_constants()
        self.format += "I"
        self.arguments.append(("counters", which))

    def field(self, field: Field, data: Any, *, is_constant: bool) -> None:
        if field.is_array:
            self.constant("uint32", len(data))
        for item in data if field.is_array else [data]:
            if field.type.startswith("ambf_msgs/"):
                for part, value in zip(fields_of(field.type), item, strict=True):
                    self.field(part, value, is_constant=is_constant)
                continue
            for primitive, value in zip(
                _primitives(field.type), item if isinstance(item, list) else [item], strict=True
            ):
                (self.constant if is_constant else self.slot)(primitive, value)


class StateEncoder:
    """`stamp_slot` is the time in a frame that goes into the header."""

    def __init__(self, listing: Listing, ros_version: int, stamp_slot: int = wire.STAMP) -> None:
        self._listing, self._ros_version, self._stamp_slot = listing, ros_version, stamp_slot
        self._lists: list[list[float]] = [[] for _ in listing.lists]
        self._lay_out(listing.constants | {name: [] for name in listing.lists})

    def _lay_out(self, constants: dict[str, Any]) -> None:
        listing, ros_version = self._listing, self._ros_version
        layout = _Layout(is_cdr=ros_version == 2)
        for field in fields_of(listing.type):
            if field.name == "header":
                for which in (_STEP, _SECONDS, _NANOSECONDS)[ros_version == 2 :]:
                    layout.counter(which)
                layout.constant("string", "")
            elif field.name == "sim_step":
                layout.counter(_STEP)
            else:
                is_constant = field.name in constants
                layout.field(field, (constants if is_constant else listing.slots)[field.name], is_constant=is_constant)
        layout.end_constants()
        self._constants, self._integers = layout.groups["constants"], layout.groups["integers"]
        self._floats = itemgetter(*layout.groups["floats"])
        starts = {"counters": 0, "constants": 3, "floats": 3 + len(self._constants)}
        starts["integers"] = starts["floats"] + len(layout.groups["floats"])
        self._in_order = itemgetter(*(starts[group] + place for group, place in layout.arguments))
        self._pack = struct.Struct(layout.format).pack

    def __call__(self, frame: Sequence[float]) -> bytes:
        listing = self._listing
        if listing.lists and self._lists != (lists := [list(listing.numbers(name, frame)) for name in listing.lists]):
            self._lists = lists
            self._lay_out(listing.constants | {name: listing.items(name, frame) for name in listing.lists})
        whole, fraction = divmod(frame[self._stamp_slot], 1)
        step = (int(frame[wire.STEP]) - listing.first_step) % 2**32
        values = [step, *divmod(int(whole) * 10**9 + round(fraction * 1e9), 10**9), *self._constants]
        values += self._floats(frame)
        for slot in self._integers:
            values.append(int(frame[slot]))
        try:
            return self._pack(*self._in_order(values))
        except OverflowError:  # the world has diverged
            return self._pack(*map(_narrowed, self._in_order(values)))
