"""The viewer, on a World that only its owner may step or change."""

from __future__ import annotations

import contextlib
import time

from ambf_sim.errors import AmbfError
from ambf_sim.helpers import has_display
from ambf_sim.runtime.companion import Companion
from ambf_sim.runtime.hosting import hosted_viewer
from ambf_sim.scene.world import World

_REFUSAL = "Only the environment's actions change this world."
_UNTIL_DRAWN = 5  # frames: a viewer asks for three as it connects, and then for one before each picture
_FIRST_PICTURE = 60.0  # s


class Window:
    """Once the person has closed it, `show` returns at once."""

    def __init__(self, world: World, companion: Companion | None = None) -> None:
        if not has_display():
            raise AmbfError("there is no display for a window (DISPLAY is not set). Use render_mode='rgb_array'.")
        with contextlib.ExitStack() as stack:
            flags = ["--control"] * bool(companion)
            self._service, self._viewer = stack.enter_context(hosted_viewer(world, flags, _REFUSAL, companion))
            deadline = time.monotonic() + _FIRST_PICTURE
            while self.is_open and self._service.frames_asked < _UNTIL_DRAWN and time.monotonic() < deadline:
                self._service.serve(0.05)
            if self._viewer.poll():
                raise AmbfError("the window did not open, for the reason above. Use render_mode='rgb_array'.")
            self.close = stack.pop_all().close
        self._shown = time.monotonic()

    @property
    def is_open(self) -> bool:
        return self._viewer.poll() is None

    def show(self, period: float) -> None:
        """Returns no sooner than `period` after it last did, which keeps the episode to real time."""
        self._service.note_changes()
        due = max(self._shown + period, time.monotonic() + 0.003)
        while self.is_open and (left := due - time.monotonic()) > 0:
            self._service.serve(left)
        self._shown = due
