"""AMBF's message classes: genpy classes where ROS 1 is installed, and plain ones with the same fields elsewhere."""

from __future__ import annotations

from typing import Any

from ambf_bundled import client_module

_messages = client_module("messages")
__all__: list[str] = _messages.names_in("ambf_msgs")


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return _messages.message_class(f"ambf_msgs/{name}")


def __dir__() -> list[str]:
    return __all__
