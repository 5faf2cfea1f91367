"""The arms of the da Vinci Research Kit (Classic), from the Denavit-Hartenberg tables of its configuration files."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ambf_sim.kinematics.solver import RESTARTS, Solution, checked_place, checked_positions, judged, nearest
from ambf_sim.poses import IDENTITY, Array, Numbers, X, rotation_about, transform

_RIGHT = math.pi / 2
_PSM_RETRACTED, _PSM_SHAFT, _PSM_WRIST = 0.4318, 0.4162, 0.0091  # m
_ECM_RETRACTED, _ECM_SHAFT = 0.3822, 0.3829  # m
# Under Cartesian control, a dVRK keeps the end of the shaft 45 mm from the remote centre.
PSM_LEAST_INSERTION = 0.045 + _PSM_RETRACTED - _PSM_SHAFT


class _Row(NamedTuple):
    name: str
    twist: float
    length: float
    depth: float
    angle: float
    slides: bool = False


@dataclass(frozen=True, eq=False)
class DvrkArm:
    """Poses are 4 x 4 transforms in the arm's base frame."""

    _rows: tuple[_Row, ...]
    _limits: tuple[tuple[float, float], ...]
    _tip: Array
    _is_modified: bool = True
    _closed_form: Callable[[DvrkArm, Array, Array], Array] | None = None

    @property
    def joint_names(self) -> list[str]:
        return [row.name for row in self._rows]

    @property
    def limits(self) -> Array:
        """A row of low and high for each joint."""
        return np.array(self._limits)

    def forward(self, positions: Numbers) -> Array:
        return self.frames(checked_positions(positions, len(self._rows)))[-1]

    def jacobian(self, positions: Numbers) -> Array:
        """The tip's linear velocity over its angular velocity, for a unit rate of each joint."""
        return self.pose_and_jacobian(checked_positions(positions, len(self._rows)))[1]

    def inverse(self, target: Any, start: Numbers | None = None) -> Solution:
        """Of several solutions, the one near `start`. Out of reach, the nearest pose within the limits."""
        limits = self.limits
        near = limits.mean(axis=1) if start is None else checked_positions(start, len(self._rows))
        return self.inverse_within(checked_place(target), near, limits, RESTARTS)

    def inverse_within(self, target: Array, start: Array, limits: Array, restarts: int) -> Solution:
        """As `inverse`, for values that are checked already, within other limits and with so many other starts."""
        if self._closed_form and target.ndim == 2:
            exact = self._closed_form(self, target, start)
            exact[3] = _nearest_turn(exact[3], start[3], *limits[3])
            start = np.clip(exact, *limits.T)
            if (solution := judged(start, self.frames(start)[-1], target)).is_reached:
                return solution
        return nearest(self.pose_and_jacobian, start, limits, target, restarts)

    @cached_property
    def _normals(self) -> list[Array]:
        return [transform(rotation_about(X, row.twist), (row.length, 0.0, 0.0)) for row in self._rows]

    def frames(self, positions: Array) -> list[Array]:
        """One with its z along each joint's axis, and then the tip's."""
        frame, frames = IDENTITY, []
        for row, normal, position in zip(self._rows, self._normals, positions.tolist(), strict=True):
            angle, depth = row.angle + position * (not row.slides), row.depth + position * row.slides
            cosine, sine = math.cos(angle), math.sin(angle)
            screw = np.array(((cosine, -sine, 0, 0), (sine, cosine, 0, 0), (0, 0, 1, depth), (0, 0, 0, 1)))
            frames.append(frame @ normal if self._is_modified else frame)
            frame = frames[-1] @ screw if self._is_modified else frame @ screw @ normal
        return [*frames, frame @ self._tip]

    def pose_and_jacobian(self, positions: Array) -> tuple[Array, Array]:
        frames = np.array(self.frames(positions))
        axes, slides = frames[:-1, :3, 2], np.array([[row.slides] for row in self._rows])
        linear = np.where(slides, axes, np.cross(axes, frames[-1, :3, 3] - frames[:-1, :3, 3]))
        return frames[-1], np.hstack((linear, axes * ~slides)).T


def _nearest_turn(angle: float, near: float, low: float, high: float) -> float:
    turns = [angle + math.tau * whole for whole in (0, -1, 1)]
    return min(turns, key=lambda turn: (round(max(low - turn, turn - high, 0.0), 9), abs(turn - near)))


def _shaft_through(point: Array, hidden_length: float) -> list[float]:
    x, y, z = point.tolist()
    return [math.atan2(x, -z), -math.atan2(y, math.hypot(x, z)), math.hypot(x, y, z) + hidden_length]


def _psm_closed_form(arm: DvrkArm, target: Array, start: Array) -> Array:
    """The last link lies in the plane through the remote centre that is square to the wrist's yaw axis."""
    tip, yaw_axis = target[:3, 3], target[:3, 0]
    along = tip - (tip @ yaw_axis) * yaw_axis
    wrist = tip - _PSM_WRIST * along / max(math.hypot(*along), 1e-12)
    shaft = _shaft_through(wrist, _PSM_RETRACTED - _PSM_SHAFT)
    turn = arm.frames(np.array((*shaft, 0.0, 0.0, 0.0)))[-1][:3, :3].T @ target[:3, :3]
    pitch = math.atan2(turn[2, 0], math.hypot(turn[0, 0], turn[1, 0]))
    return np.array((*shaft, math.atan2(turn[1, 0], turn[0, 0]), pitch, -math.atan2(turn[2, 1], turn[2, 2])))


def _ecm_closed_form(arm: DvrkArm, target: Array, start: Array) -> Array:
    shaft = _shaft_through(target[:3, 3], _ECM_RETRACTED - _ECM_SHAFT)
    turn = arm.frames(np.array((*shaft, 0.0)))[-1][:3, :3].T @ target[:3, :3]
    return np.array((*shaft, math.atan2(turn[1, 0] - turn[0, 1], turn[0, 0] + turn[1, 1])))


def _either_way(*limits: float) -> tuple[tuple[float, float], ...]:
    return tuple((-limit, limit) for limit in limits)


_REMOTE_CENTRE = (_Row("yaw", _RIGHT, 0, 0, _RIGHT), _Row("pitch", -_RIGHT, 0, 0, -_RIGHT))
PSM = DvrkArm(
    (
        *_REMOTE_CENTRE,
        _Row("insertion", _RIGHT, 0, -_PSM_RETRACTED, 0, slides=True),
        _Row("roll", 0, 0, _PSM_SHAFT, 0),
        _Row("wrist_pitch", -_RIGHT, 0, 0, -_RIGHT),
        _Row("wrist_yaw", -_RIGHT, _PSM_WRIST, 0, -_RIGHT),
    ),
    (*_either_way(1.588, 0.925025), (0.0, 0.24), *_either_way(4.53786, 1.39626, 1.39626)),
    transform(np.array(((0, -1, 0), (0, 0, 1), (-1, 0, 0)))),
    _closed_form=_psm_closed_form,
)
ECM = DvrkArm(
    (
        *_REMOTE_CENTRE,
        _Row("insertion", _RIGHT, 0, -_ECM_RETRACTED, 0, slides=True),
        _Row("roll", 0, 0, _ECM_SHAFT, 0),
    ),
    ((-1.5708, 1.5708), (-0.76794, 1.1344), (0.0, 0.255), (-1.552, 1.552)),
    transform(np.array(((0, 1, 0), (-1, 0, 0), (0, 0, 1)))),
    _closed_form=_ecm_closed_form,
)
_MTM_ROWS = (
    _Row("outer_yaw", _RIGHT, 0, 0, -_RIGHT),
    _Row("shoulder_pitch", 0, 0.2794, 0, -_RIGHT),
    _Row("elbow_pitch", -_RIGHT, 0.3645, 0, _RIGHT),
    _Row("wrist_platform", _RIGHT, 0, 0.1506, 0),
    _Row("wrist_pitch", -_RIGHT, 0, 0, 0),
    _Row("wrist_yaw", _RIGHT, 0, 0, -_RIGHT),
    _Row("wrist_roll", 0, 0, 0, _RIGHT),
)
_MTM_ELBOW, _MTM_WRIST = (-0.872665, 0.610865), ((-1.658, 3.2288), (-0.785398, 0.785398), (-8.37758, 7.85398))
MTML, MTMR = (
    DvrkArm(_MTM_ROWS, (yaw, shoulder, _MTM_ELBOW, platform, *_MTM_WRIST), IDENTITY, _is_modified=False)
    for yaw, shoulder, platform in (
        ((-0.698132, 1.13446), (-0.261799, 1.13446), (-3.5779, 1.658)),
        ((-1.13446, 0.698132), (-0.31416, 1.13446), (-1.658, 3.5779)),
    )
)
