"""The client-side watchdog."""

from __future__ import annotations

import time

__all__ = ["WatchDog"]


class WatchDog:
    """Expires `time_out` seconds after it was last acknowledged. In lock-step those are simulated seconds."""

    def __init__(self, time_out: float = 0.1) -> None:
        self._time_out = time_out
        self._deadline: float | None = None
        self._lock_step_deadline: float | None = None

    def _lock_step_time(self) -> float | None:
        return None

    def set_timeout(self, time_out: float) -> None:
        """Counts from the next acknowledgement."""
        self._time_out = time_out

    @property
    def time_out(self) -> float:
        return self._time_out

    def disarm_wd(self) -> None:
        """Until the next acknowledgement."""
        self._deadline = None

    def acknowledge_wd(self) -> None:
        simulated = self._lock_step_time()
        self._deadline = time.monotonic() + self._time_out
        self._lock_step_deadline = None if simulated is None else simulated + self._time_out

    def is_wd_expired(self) -> bool:
        if self._deadline is None:
            return False
        simulated = self._lock_step_time()
        if simulated is not None and self._lock_step_deadline is not None:
            return simulated > self._lock_step_deadline - 1e-9
        return time.monotonic() > self._deadline

    def console_print(self, class_name: str) -> None:
        if self._deadline is not None:
            print(f"Watchdog expired, resetting the {class_name} command")
        self._deadline = None
