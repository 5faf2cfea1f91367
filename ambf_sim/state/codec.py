"""Plain data as JSON, with the bytes of its arrays beside it. Decoding runs no code.

A JSON array stands for a tuple. A JSON object's first key says what it stands for.
"""

from __future__ import annotations

import json
import struct
from collections.abc import Mapping
from typing import Any

import numpy as np

from ambf_client.arrays import array_at, is_array_of_numbers, reference_to
from ambf_sim.errors import AmbfError
from ambf_sim.poses import Pose

DAMAGE = (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError, struct.error)
_TEXT_LENGTH = struct.Struct("<I")


class Arrays(bytearray):
    """The bytes beside the JSON. Equal `bytes` values, such as a mesh that two models use, are in it once."""

    def __init__(self) -> None:
        super().__init__()
        self.known: dict[bytes, Any] = {}


def encode(value: Any, arrays: Arrays) -> Any:
    """What `json` can write. The arrays' bytes are added to `arrays`."""
    if isinstance(value, np.generic):
        value = value.item()
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, bytes):
        if value not in arrays.known:
            arrays.known[value] = {"bytes": encode(np.frombuffer(value, np.uint8), arrays)}
        return arrays.known[value]
    if is_array_of_numbers(value):
        start = len(arrays)
        arrays += value.tobytes()
        return reference_to(value, start)
    if isinstance(value, Pose):
        return {"record": "pose", "fields": {name: encode(each, arrays) for name, each in value._asdict().items()}}
    if isinstance(value, Mapping):
        return {"map": [encode(pair, arrays) for pair in value.items()]}
    if type(value) is tuple or type(value) is list:
        items = [encode(each, arrays) for each in value]
        return items if type(value) is tuple else {"list": items}
    kind = f"{type(value).__module__}:{type(value).__name__}"
    raise AmbfError(f"it cannot hold a {kind}: only numbers, text, arrays, lists and dicts.")


def decode(value: Any, arrays: bytes | memoryview) -> Any:
    """Raises one of `DAMAGE`."""
    if isinstance(value, list):
        return tuple(decode(each, arrays) for each in value)
    if not isinstance(value, dict):
        return value
    if "array" in value:
        array = array_at(value, arrays)
        return array.astype(array.dtype.newbyteorder("="))
    if "record" in value:
        fields = {name: decode(each, arrays) for name, each in value["fields"].items()}
        return Pose(**fields) if value["record"] == "pose" else fields
    ((kind, items),) = value.items()
    items = decode(items, arrays)
    return items.tobytes() if kind == "bytes" else {"map": dict, "list": list}[kind](items)


def pack(value: Any) -> bytes:
    """As one message: the text's length, the text, and the arrays."""
    text = json.dumps(encode(value, arrays := Arrays()), separators=(",", ":")).encode()
    return b"".join((_TEXT_LENGTH.pack(len(text)), text, arrays))


def unpack(data: bytes) -> Any:
    """Raises one of `DAMAGE`."""
    end = _TEXT_LENGTH.size + _TEXT_LENGTH.unpack_from(data)[0]
    return decode(json.loads(data[_TEXT_LENGTH.size : end]), memoryview(data)[end:])
