"""From a master's pose to a tool's, as on a da Vinci."""

from __future__ import annotations

from numbers import Real
from typing import Any

from ambf_sim.errors import CommandError
from ambf_sim.kinematics.solver import checked_frame
from ambf_sim.poses import Array, transform


class Teleoperation:
    """Poses are 4 x 4 transforms in matching axes, such as the display's and the endoscope's."""

    def __init__(self, tool: Any, scale: Any = 0.2) -> None:
        """`tool` is where the tool is now."""
        if not (isinstance(scale, Real) and 0 < float(scale) <= 1e3):
            raise CommandError(f"the scale must be a number above 0, and 1000 or less, not {scale!r}.")
        self._tool, self._scale = checked_frame(tool), float(scale)
        self._engaged: tuple[Array, Array] | None = None

    def follow(self, master: Any, *, is_clutched: bool = False) -> Array:
        """The tool's goal. Motion counts from the first call that is not clutched, so the tool never jumps."""
        hand = checked_frame(master)
        self._engaged = None if is_clutched else self._engaged or (hand, self._tool)
        if self._engaged:
            first, tool = self._engaged
            position = tool[:3, 3] + self._scale * (hand[:3, 3] - first[:3, 3])
            self._tool = transform(hand[:3, :3] @ first[:3, :3].T @ tool[:3, :3], position)
        return self._tool.copy()
