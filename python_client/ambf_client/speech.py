"""What robots say to each other."""

from __future__ import annotations

from typing import NamedTuple

__all__ = ["Message"]


class Message(NamedTuple):
    """`time` is when it was said, in simulated seconds. `speaker` is a body's full name."""

    time: float
    speaker: str
    text: str
