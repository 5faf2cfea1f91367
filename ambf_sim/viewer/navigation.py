"""Where a window looks from, and how the mouse moves that."""

from __future__ import annotations

import math
import time

import numpy as np

from ambf_sim.description.specs.scenery import CameraSpec
from ambf_sim.poses import IDENTITY, Array, Pose, Y, Z, invert, rotation_about, transform
from ambf_sim.render.views import View, direction, free_view, looking_at, side_by_side

_AMBFS_DISTANCE = 4.0  # m: its steps suit a scene seen from here, and a free view scales them
_STEPS = {"pan": 0.01, "rotate": math.radians(0.3), "arcball": 0.03, "scroll": 0.1}
_STEEPEST = 1.5  # rad
_ECHO = 0.5  # s in which a change of the camera's pose may be our own coming back


class Viewpoint:
    """A camera of the scene, or with no `spec`, a free one.

    Attributes:
        local: The pose in the parent's frame.
        target: What it orbits, in that frame too.
        has_moved: Set by the mouse, for whoever tells the simulator.
    """

    def __init__(self, spec: CameraSpec | None) -> None:
        self.spec = spec
        self.parent: Array = IDENTITY
        self.local: Array = spec.location.matrix if spec else looking_at((2, 2, 2), (0, 0, 0))
        self.target: Array = np.array(spec.target if spec else (0.0, 0.0, 0.0))
        self.has_moved = False
        self._zoom = 1.0
        self._seen: Array | None = None
        self._moved_at = -math.inf

    @property
    def pose(self) -> Array:
        return self.parent @ self.local

    @property
    def _distance(self) -> float:
        return max(float(np.linalg.norm(self.target - self.local[:3, 3])), 1e-4)

    def views(self, size: tuple[int, int]) -> list[View]:
        """From left to right."""
        if self.spec is None:
            return [free_view(self.pose, self._distance, size)]
        return side_by_side(self.spec, self.pose, size, self._zoom)

    def follow(self, row: Array, parent: Array) -> None:
        """Take over the simulator's pose for the camera when that changes."""
        self.parent = parent
        if not np.array_equal(row, self._seen) and time.monotonic() - self._moved_at > _ECHO:  # type: ignore[arg-type]
            distance, self._seen = self._distance, row
            self.local = Pose(tuple(row[:3]), tuple(row[3:])).matrix
            self.target = self.local[:3, 3] - distance * self.local[:3, 0]

    def go_home(self) -> None:
        if self.spec:
            self.local, self.target, self._zoom = self.spec.location.matrix, np.array(self.spec.target), 1.0

    def aim(self, pose: Array, target: Array) -> None:
        """Both in the world."""
        self._move_to(invert(self.parent) @ pose, (invert(self.parent) @ (*target, 1))[:3])

    def _move_to(self, local: Array, target: Array) -> None:
        self.local, self.target, self.has_moved, self._moved_at = local, target, True, time.monotonic()

    def _step(self, motion: str) -> float:
        if self.spec:
            return _STEPS[motion] * self.spec.mouse_multipliers.get(motion, 1.0)
        scale = {"rotate": 0.4, "pan": 0.35, "scroll": 4.0}.get(motion, 1.0)
        return _STEPS[motion] * scale * (1.0 if motion == "rotate" else self._distance / _AMBFS_DISTANCE)

    def pan(self, right: float, down: float) -> None:
        shift = self.local[:3, :3] @ (0, -right, down) * self._step("pan")
        self._move_to(transform(self.local[:3, :3], self.local[:3, 3] + shift), self.target + shift)

    def turn(self, right: float, down: float) -> None:
        step, position = self._step("rotate"), self.local[:3, 3]
        vertical = self.parent[:3, :3].T @ Z
        rotation = rotation_about(vertical, right * step) @ self.local[:3, :3] @ rotation_about(Y, down * step)
        self._move_to(transform(rotation, position), position - self._distance * rotation[:, 0])

    def orbit(self, right: float, down: float) -> None:
        target, angle = (self.parent @ (*self.target, 1))[:3], self._step("arcball") / self._distance
        x, y, z = self.pose[:3, 3] - target
        azimuth = math.atan2(y, x) if math.hypot(x, y) > 1e-9 else math.atan2(-self.pose[1, 2], -self.pose[0, 2])
        azimuth -= right * angle
        elevation = min(max(math.atan2(z, math.hypot(x, y)) + down * angle, -_STEEPEST), _STEEPEST)
        self.aim(looking_at(target + self._distance * direction(azimuth, elevation), target), target)

    def scroll(self, notches: float) -> None:
        step = notches * self._step("scroll")
        if self.spec and self.spec.orthographic_width:
            self._zoom = max(self._zoom - step / self.spec.orthographic_width, 1e-3)
            return
        shift = -self.local[:3, 0] * (step if self.spec else min(step, 0.5 * self._distance))
        is_close = bool(self.spec) and step > 0 and self._distance < 0.5 + step
        self._move_to(transform(self.local[:3, :3], self.local[:3, 3] + shift), self.target + shift * is_close)
