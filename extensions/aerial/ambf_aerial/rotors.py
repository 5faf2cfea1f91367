"""From a wanted wrench to the rotors' thrusts, and back. Everything is in the vehicle's frame."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from ambf_aerial.vectors import Array, skew

_EXPENDABLE = np.array((1, 1, 0, 0, 0, 1))
_SPARED = 0.8  # of the room in a rotor's thrust


class Allocation(NamedTuple):
    thrusts: Array
    tilts: Array
    axes: Array


class Response(NamedTuple):
    """`speeds` are fractions of the fullest; None without lag."""

    thrusts: Array
    speeds: Array | None
    are_saturated: Any
    are_rate_limited: Any


class Rotors:
    def __init__(self, settings: Mapping[str, Any]) -> None:
        self._keys, rotors = settings, settings["rotors"]
        self.positions, self._axes = (np.array([each[key] for each in rotors]) for key in ("position", "axis"))
        reactions = [each["spin"] * settings["reaction torque ratio"] * np.eye(3) for each in rotors]
        blocks = np.array(
            [np.vstack((np.eye(3), skew(at) + own)) for at, own in zip(self.positions, reactions, strict=True)]
        )
        self._to_wrench = np.hstack(list(blocks))
        self._sides = (
            np.array([each["tilt direction"] for each in rotors]) if settings["actuation"] == "tilting" else None
        )
        directions = [self._axes] if self._sides is None else [self._axes, self._sides]
        self.matrix = np.hstack([np.einsum("nij,nj->in", blocks, each) for each in directions])
        rows = slice(2 if settings["actuation"] == "under" else 0, 6)
        self._inverse = np.zeros(self.matrix.shape[::-1])
        self._inverse[:, rows] = np.linalg.pinv(self.matrix[rows])
        self.lacking_freedoms = len(self.matrix[rows]) - int(np.linalg.matrix_rank(self.matrix[rows]))
        self._zeros = np.zeros(len(rotors))

    def allocate(self, wrench: Array, measured_tilts: Array) -> Allocation:
        parts = self._inverse @ wrench
        if self._sides is None:
            return Allocation(parts, self._zeros, self._axes)
        along, aside = parts.reshape(2, -1)
        tilts = np.arctan2(aside, along)
        tilts += math.tau * np.floor((measured_tilts - tilts) / math.tau + 0.5)
        return self.given(np.hypot(along, aside), tilts)

    def affordable(self, wrench: Array) -> tuple[Array, bool]:
        """With as much of its side force and yaw as saturation leaves room for, and whether that is all of them."""
        if self._sides is not None or not self._keys["enable saturation"]:
            return wrench, True
        (least, most), spare = self._keys["thrust limits"], wrench * _EXPENDABLE
        needed, extra = self._inverse @ (wrench - spare), self._inverse @ spare
        rooms = _SPARED * np.where(extra > 0, most - needed, needed - least)
        share = float((rooms / np.maximum(np.abs(extra), 1e-9)).min())
        return (wrench, True) if share >= 1 else (wrench - spare * (1 - max(share, 0.0)), False)

    def given(self, thrusts: Array, tilts: Array) -> Allocation:
        if self._sides is None:
            return Allocation(thrusts, self._zeros, self._axes)
        return Allocation(thrusts, tilts, self._axes * np.cos(tilts)[:, None] + self._sides * np.sin(tilts)[:, None])

    def respond(self, commanded: Array, speeds: Array | None, timestep: float) -> Response:
        """Saturation, and then lag. With no earlier `speeds`, there is no spin-up."""
        settings, (least, most) = self._keys, self._keys["thrust limits"]
        if not settings["enable saturation"]:
            return Response(commanded, None, self._zeros, self._zeros)
        limited = np.minimum(np.maximum(commanded, least), most)
        lag, limit = settings["response time constant"], settings["acceleration limit"]
        if lag is None and limit is None:
            return Response(limited, None, limited != commanded, self._zeros)
        wanted = np.sqrt(limited / most)
        speeds = wanted if speeds is None else speeds
        change = (wanted - speeds) * (1.0 if lag is None else -math.expm1(-timestep / lag))
        allowed = change if limit is None else np.minimum(np.maximum(change, -limit * timestep), limit * timestep)
        speeds = np.minimum(np.maximum(speeds + allowed, math.sqrt(least / most)), 1.0)
        return Response(most * speeds * speeds, speeds, limited != commanded, allowed != change)

    def wrench_of(self, vectors: Array) -> Array:
        wrench: Array = self._to_wrench @ vectors.ravel()
        return wrench
