"""A recorded hand. It goes by simulated time, so it waits for a simulator that is slow or paused."""

from __future__ import annotations

import math
from pathlib import Path

from ambf_sim.devices.driver import Driver, Reading
from ambf_sim.devices.recordings import read_recording


class Replay(Driver):
    names = ("Replay",)

    def open(self) -> None:
        self._rows = read_recording(Path(self.address))
        self._times = self._rows[:, 0].copy()
        self._shown = -1

    def read(self) -> Reading:
        """Rows that are due are passed over, but none at which a button changes or the hand jumps."""
        rows, due = self._rows, int(self._times.searchsorted(self.simulator_state.simulated_time + 1e-9, "right")) - 1
        row, before = max(self._shown, 0), self._shown
        while before >= 0 and row < due and self.simulator_state.is_running:
            is_event = rows[row + 1, 10] or rows[row + 1, 8] != rows[row, 8]
            row += not is_event or row == before
            if is_event:
                break
        self._shown = row
        _, x, y, z, qx, qy, qz, qw, buttons, gripper, jumped = rows[row].tolist()
        sensed = None if math.isnan(gripper) else gripper
        return Reading((x, y, z), (qx, qy, qz, qw), int(buttons), sensed, has_jumped=bool(jumped) and row != before)
