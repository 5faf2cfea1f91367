"""What handles need from a transport. On its own, this one is attached to nothing."""

from __future__ import annotations

import threading
from typing import Any

from ..errors import ClientError
from ..picture import Picture
from ..ports import Reading
from .binding import Binding


class Transport:
    """Stored commands are edited and sent only under `lock`, so a half-edited one is never sent.

    Attributes:
        wake: Set when there is something for the client's publishing thread to send.
    """

    can_time = False

    def __init__(self) -> None:
        self.lock = threading.RLock()
        self.wake = threading.Event()
        self.is_lost = False

    def discover(self) -> dict[str, str]:
        """The kind of each object, such as "RigidBody", by name."""
        return {}

    def attach(self, binding: Binding) -> None:
        """Called once for each handle, before anything else."""

    def knows(self, binding: Binding) -> bool:
        """Whether the handle's object is still the one that has its name."""
        return True

    def state(self, binding: Binding) -> Any:
        return binding.received

    def field(self, binding: Binding, name: str) -> Any:
        return getattr(self.state(binding), name)

    def amount(self, binding: Binding, name: str) -> float:
        """One of a nozzle's numbers that its State has no field for."""
        raise ClientError("this needs a handle from a connected Client.")

    def output(self, binding: Binding, name: str) -> Reading:
        raise ClientError("this needs a handle from a connected Client.")

    def open_input(self, binding: Binding, name: str) -> int | None:
        """Called before an input is set. Returns how many numbers it takes, if that is known."""
        return None

    def lock_step_time(self) -> float | None:
        """Simulated time while in lock-step, when watchdogs count that instead of the wall clock."""
        return None

    def editing(self, binding: Binding) -> None:
        """Called under `lock` before a stored command is changed."""

    def publish(self, bindings: list[Binding], *, is_tick: bool) -> None:
        """Send what has been edited. At a tick, also keep the commands of `bindings` alive."""

    def send_now(self, binding: Binding) -> None:
        """Send a handle's command at once."""

    def send_timed(self, binding: Binding, seconds: float) -> None:
        """Send a handle's changes as a command that ends by itself."""

    def call(self, world: Binding, request: str, **arguments: Any) -> Any:
        raise ClientError(f"'{request}' needs a handle from a connected Client.")

    def picture(self, camera: Binding, wanted: dict[str, Any]) -> Picture:
        raise ClientError(f"capture() needs the simulator's socket. Over ROS, subscribe to {camera.topic}/ImageData.")

    def close(self) -> None:
        self.is_lost = True
