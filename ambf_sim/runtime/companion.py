"""What runs in step with the loop, though it lies above the runtime: the input devices."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any


class Companion:
    """This one does nothing. `requests` are given the client and its arguments, and return the result."""

    def __init__(self) -> None:
        self.device_count = 0
        self.requests: Mapping[str, Callable[[object, dict[str, Any]], Any]] = {}

    def before_update(self) -> None:
        pass

    def after_update(self) -> None:
        pass

    def stand_still(self) -> None:
        """Called again and again during a pause, or after a divergence."""

    def reset(self) -> None:
        """After the world's."""
