"""How a guard takes the force off a device whose own process has hung or died."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import ClassVar


class Cutoff(ABC):
    """It is made in the device's process, and is pickled to be used in the guard's.

    Attributes:
        is_exclusive: Only one process can have the device, so a hung one has to be killed first.
    """

    is_exclusive: ClassVar[bool]

    @abstractmethod
    def prepare(self) -> None:
        """Do now whatever would take time in `cut`."""

    def is_ready(self) -> bool:
        return True

    @abstractmethod
    def cut(self) -> None: ...
