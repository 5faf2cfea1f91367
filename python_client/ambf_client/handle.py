"""What every handle has: a name, a State to read, and one stored command."""

from __future__ import annotations

import contextlib
import time
from typing import Any, Iterable, Iterator

from . import commands
from .errors import ClientError, CommandRefused
from .transports.base import Transport
from .transports.binding import Binding
from .watch_dog import WatchDog

LARGEST_NUMBER = 1e12


def finite(values: Iterable[Any], count: int | None, what: str) -> list[float]:
    """The values as floats. Refuses the wrong number of them, and any that is not finite."""
    try:
        numbers = [float(value) for value in values]
    except (TypeError, ValueError, OverflowError):
        raise CommandRefused(f"{what} must be numbers, not {values!r}.") from None
    if count is not None and len(numbers) != count:
        raise CommandRefused(f"{what} must be {count} numbers, not {len(numbers)}.")
    for number in numbers:
        if not -LARGEST_NUMBER <= number <= LARGEST_NUMBER:
            raise CommandRefused(f"{what} must be finite and of size {LARGEST_NUMBER:g} or less, not {numbers}.")
    return numbers


class Handle(WatchDog):
    """Base of the world's and the objects' handles.

    Attributes:
        pub_flag: False stops sending this handle's command, so the simulator's watchdog releases it.
        binding: For the client's own use.
    """

    _kind = "Object"

    def __init__(self, a_name: str, time_out: float) -> None:
        super().__init__(time_out)
        self.pub_flag = True
        self._name, self._active = a_name, False
        self._transport = Transport()
        self.binding = Binding(a_name, self._kind, self)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self._name}>"

    def attach(self, transport: Transport) -> None:
        """The client does this for the handles that it makes."""
        self._transport = transport
        transport.attach(self.binding)

    @property
    def _cmd(self) -> Any:
        """AMBF's name, as is `_state`. Scripts use both."""
        return self.binding.command

    @_cmd.setter
    def _cmd(self, command: Any) -> None:
        self.binding.command = command

    @property
    def _state(self) -> Any:
        return self._transport.state(self.binding)

    def _field(self, name: str) -> Any:
        return self._transport.field(self.binding, name)

    def _lock_step_time(self) -> float | None:
        return self._transport.lock_step_time()

    def get_name(self) -> str:
        return self._name

    def set_name(self, name: str) -> None:
        """Changes only what `get_name` returns."""
        self._name = name

    def set_active(self) -> None:
        self._active = True

    def is_active(self) -> bool:
        return self._active

    @contextlib.contextmanager
    def lasting(self, seconds: float) -> Iterator[None]:
        """What this handle is told within the block holds for so many simulated seconds. Then the earlier returns."""
        if (duration := finite([seconds], 1, "a duration")[0]) <= 0:
            raise CommandRefused(f"a duration must be above 0 s, not {seconds!r}.")
        if not self._transport.can_time or self.binding.is_timing or self._kind == "World":
            raise ClientError("a timed command needs an object's handle on the simulator's socket, and cannot nest.")
        with self._transport.lock:
            self._transport.send_now(self.binding)
            before, deadlines = self.binding.begin_timing(), (self._deadline, self._lock_step_deadline)
        try:
            yield
            self._transport.send_timed(self.binding, duration)
        finally:
            with self._transport.lock:
                self.binding.end_timing(before)
                self._deadline, self._lock_step_deadline = deadlines

    def ros_cb(self, data: Any) -> None:
        self.binding.received, self.binding.received_at = data, time.monotonic()

    def run_publisher(self) -> None:
        """One publishing tick. The client's own thread does this for every active handle."""
        self.check_watchdog()
        self._transport.publish([self.binding] if self.pub_flag else [], is_tick=True)

    def check_watchdog(self) -> None:
        """If it has expired, the command is edited as this kind of object needs."""
        if self.is_wd_expired():
            with self._transport.lock:
                if self.is_wd_expired():
                    self.disarm_wd()
                    self._on_expiry()

    def _on_expiry(self) -> None:
        """Edit the stored command once the watchdog has expired."""

    def _begin_edit(self, *parts: int) -> None:
        """To be called under the transport's lock, once the new values have been checked."""
        self._transport.editing(self.binding)
        self.check_watchdog()
        self.binding.touched.update(parts)
        self.binding.ever_touched.update(parts)
        self._active = True
        self.acknowledge_wd()

    def _edit(self, **fields: Any) -> None:
        for name in fields:
            getattr(self._cmd, name)  # a kind that lacks the field refuses before anything changes
        with self._transport.lock:
            self._begin_edit(commands.CARTESIAN)
            for name, value in fields.items():
                setattr(self._cmd, name, value)
