"""The journal's events as messages: exact for a replay, and with a line of text for a person."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from ambf_sim.recording.formats import message_types
from ambf_sim.recording.formats.base import Entry
from ambf_sim.state import codec
from ambf_sim.state.journal import Event

_MOST_SHOWN = 32  # items of one list
_LONGEST_TEXT = 2000


class Recorded(NamedTuple):
    """`serial` counts a recording's events from 1. `name` is the public name of the event's target."""

    serial: int
    name: str
    event: Event


def as_text(value: Any) -> str:
    """Of plain data. What is large is only named."""
    if isinstance(value, np.ndarray):
        return str(value.tolist()) if value.size <= _MOST_SHOWN else f"<{' x '.join(map(str, value.shape))} numbers>"
    if isinstance(value, bytes):
        return f"<{len(value):,} bytes>"
    if not isinstance(value, Mapping | tuple | list):
        return repr(value)
    if len(value) > _MOST_SHOWN:
        return f"<{len(value):,} items>"
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{key}: {as_text(each)}" for key, each in value.items()) + "}"
    return f"[{', '.join(map(as_text, value))}]"


def encode(recorded: Recorded, ros_version: int) -> bytes:
    serial, name, (step, was_built, source, (kind, key), command, packed) = recorded
    arguments, keywords = codec.unpack(packed)
    text = ", ".join([*map(as_text, arguments), *(f"{word}={as_text(each)}" for word, each in keywords.items())])
    readable = source or "script", name, command, text[:_LONGEST_TEXT]
    return message_types.encode(message_types.EVENT, ros_version, serial, step, *readable, kind, key, was_built, packed)


def decode(entry: Entry) -> Recorded:
    own = message_types.decode(entry)
    event = Event(own.step, own.was_built, own.source, (own.kind, own.key), own.command, own.arguments.tobytes())
    return Recorded(own.serial, own.name, event)
