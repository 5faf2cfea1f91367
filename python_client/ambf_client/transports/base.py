"""What handles need from a transport. On its own, this one is attached to nothing."""

from __future__ import annotations

import threading
from typing import TYPE_CHECKING, Any

from ..errors import ClientError

if TYPE_CHECKING:
    from ..handle import Handle
    from ..picture import Picture
    from ..ports import Reading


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

    def attach(self, handle: Handle) -> None:
        handle._transport = self

    def knows(self, handle: Handle) -> bool:
        """Whether the handle's object is still the one that has its name."""
        return True

    def state(self, handle: Handle) -> Any:
        return handle._received

    def field(self, handle: Handle, name: str) -> Any:
        return getattr(self.state(handle), name)

    def amount(self, handle: Handle, name: str) -> float:
        """One of a nozzle's numbers that its State has no field for."""
        raise ClientError("this needs a handle from a connected Client.")

    def output(self, handle: Handle, name: str) -> Reading:
        raise ClientError("this needs a handle from a connected Client.")

    def open_input(self, handle: Handle, name: str) -> int | None:
        """Called before an input is set. Returns how many numbers it takes, if that is known."""
        return None

    def lock_step_time(self) -> float | None:
        """Simulated time while in lock-step, when watchdogs count that instead of the wall clock."""
        return None

    def editing(self, handle: Handle) -> None:
        """Called under `lock` before a stored command is changed."""

    def publish(self, handles: list[Handle], *, is_tick: bool) -> None:
        """Send what has been edited. At a tick, also keep the commands of `handles` alive."""

    def send_now(self, handle: Handle) -> None:
        """Send a handle's command at once."""

    def send_timed(self, handle: Handle, seconds: float) -> None:
        """Send a handle's changes as a command that ends by itself."""

    def call(self, world: Handle, request: str, **arguments: Any) -> Any:
        raise ClientError(f"'{request}' needs a handle from a connected Client.")

    def picture(self, camera: Handle, wanted: dict[str, Any]) -> Picture:
        raise ClientError(f"capture() needs the simulator's socket. Over ROS, subscribe to {camera._topic}/ImageData.")

    def close(self) -> None:
        self.is_lost = True
