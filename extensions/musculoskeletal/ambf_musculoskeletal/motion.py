"""One copy of a model: its muscles' state, and all that follows from its coordinates."""

from __future__ import annotations

from typing import Any

import numpy as np

from ambf_musculoskeletal.anatomy import Anatomy
from ambf_musculoskeletal.curves import Array
from ambf_musculoskeletal.kernels.step import ACTIVATION, TENSION, evaluate
from ambf_musculoskeletal.model import Frame, Point
from ambf_musculoskeletal.reading.tags import placement

_SLACK, _TAUT, _SPRING, _MARKER = np.array(((0.25, 0.35, 0.85), (0.95, 0.08, 0.08), (0.3, 0.7, 0.35), (1.0, 0.5, 0.8)))


class Motion:
    """`free` and `speeds` are of the free coordinates. The kernel's rows are in `fibres` and `joints`."""

    def __init__(self, anatomy: Anatomy) -> None:
        self._anatomy, self.pose, paths = anatomy, anatomy.new_pose(), anatomy.tables.paths
        self.free = np.array([each.value for each in anatomy.free], float)
        self.speeds = np.zeros(len(self.free))
        self.fibres, self.joints = np.zeros((4, len(paths))), np.zeros((5, len(anatomy.joints)))
        self.fibres[ACTIVATION] = np.maximum(paths["first_activation"], paths["least_activation"])
        self._rows = [anatomy.numbers[each] for each in anatomy.free]
        self._balls = [[anatomy.numbers[each] for each in joint.spins] for joint in anatomy.model.joints if joint.spins]
        markers = anatomy.model.markers.values()
        self._marker_links = [anatomy.links[each.body] for each in markers]
        self._marker_places = np.reshape([each.offset[:, 3] for each in markers], (-1, 4, 1))
        self._seen: tuple[bytes, ...] = ()

    def _fingerprint(self) -> tuple[bytes, ...]:
        return self.free.tobytes(), self.speeds.tobytes(), self.fibres[:TENSION].tobytes()

    def update(self, *, settles: bool = False) -> None:
        if settles or self._seen != self._fingerprint():
            evaluate(self._anatomy.tables, self.pose, self.free, self.speeds, self.fibres, self.joints, 0.0, settles)
            self._seen = self._fingerprint()

    def advance(self, timestep: float) -> None:
        evaluate(self._anatomy.tables, self.pose, self.free, self.speeds, self.fibres, self.joints, timestep, False)
        self._seen = ()

    @property
    def coordinates(self) -> Array:
        return np.array(self.pose.values[:, 0])

    def _spin_axes(self, ball: list[int]) -> Array:
        roll, pitch, _ = self.pose.values[ball, 0]
        turned = placement((roll, pitch, 0))
        return np.column_stack(((1.0, 0.0, 0.0), turned[:3, 1], turned[:3, 2]))

    def all_speeds(self) -> Array:
        """As OpenSim has them: for ball and free joints, angular velocities."""
        rates: Array = self.pose.values[:, 1] * np.append(self.speeds, 0.0)[self.pose.values[:, 2].astype(int)]
        for ball in self._balls:
            rates[ball] = self._spin_axes(ball) @ rates[ball]
        return rates

    def set_speeds(self, speeds: Array) -> None:
        """The reverse."""
        self.update()
        rates = np.array(speeds, float)
        for ball in self._balls:
            rates[ball] = np.linalg.lstsq(self._spin_axes(ball), rates[ball], rcond=1e-9)[0]
        self.speeds = rates[self._rows]

    def moment_arms(self, count: int) -> Array:
        arms = np.zeros((count, len(self.pose.values)))
        arms[:, self._rows] = -self.pose.gradients[:count]
        return arms

    def markers(self) -> Array:
        return np.array((self.pose.frames[self._marker_links] @ self._marker_places)[..., 0])

    def frame_of(self, place: Frame | Point) -> Array:
        (body, offset), own = place.frame if isinstance(place, Point) else place, [0.0] * 3
        for axis, (curve, driver) in enumerate(place.movers if isinstance(place, Point) else ()):
            value = self.pose.values[self._anatomy.numbers[driver], 0] if driver else 0.0
            own[axis] = curve(min(max(value, driver.low), driver.high) if driver else value)[0]
        frame: Array = (
            np.vstack((self.pose.frames[self._anatomy.links[body]], (0, 0, 0, 1))) @ offset @ placement(translation=own)
        )
        return frame

    def rods(self) -> tuple[Any, Any, Any, Any]:
        """A muscle is thicker for its strength, and turns from blue to red as it is activated."""
        trace, paths, count = self.pose.trace, self._anatomy.tables.paths, len(self._anatomy.muscle_names)
        trace = trace[: np.argmax(trace[:, 3] < 0)]
        starts = np.flatnonzero(trace[1:, 3] == trace[:-1, 3])
        colors = _SLACK + np.sqrt(self.fibres[ACTIVATION])[:, None] * (_TAUT - _SLACK)
        radii = np.minimum(1.5e-4 * np.sqrt(np.abs(paths["strength"])).clip(0, 50), 0.04 * self.pose.lengths)
        colors[count:], radii[count:] = _SPRING, 0.003 * (paths["strength"][count:] != 0)
        owners, markers = trace[starts, 3].astype(int), self.markers()
        return (
            np.vstack((trace[starts, :3], markers)),
            np.vstack((trace[starts + 1, :3], markers + 1e-6)),
            np.append(radii[owners], [0.007] * len(markers)),
            np.vstack((colors[owners], np.tile(_MARKER, (len(markers), 1)))),
        )
