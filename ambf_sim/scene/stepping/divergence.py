"""Noticing that a simulation has blown up."""

from __future__ import annotations

import numpy as np

from ambf_sim.model.members import Part
from ambf_sim.poses import Array
from ambf_sim.solvers.coupler import Coupler

_IMPOSSIBLE_GAIN_IN_SPEED = 100.0  # m/s, between two checks


def _speeds(bodies: Array) -> Array:
    speeds: Array = np.abs(bodies[:, 7:10]).max(axis=1)
    return speeds


class DivergenceWatch:
    def __init__(self, coupler: Coupler, bodies: Array) -> None:
        self._coupler, self._speeds = coupler, _speeds(bodies)

    def check(self, bodies: Array) -> tuple[Part, str] | None:
        """What has diverged since the last check, and how that shows."""
        speeds, before = _speeds(bodies), self._speeds
        self._speeds = speeds
        gains = speeds - before
        if not gains.max(initial=0.0) < _IMPOSSIBLE_GAIN_IN_SPEED:
            row = int(gains.argmax())
            is_finite = np.isfinite(speeds[row])
            symptom = f"reached {speeds[row]:.0f} m/s" if is_finite else "has a state that is not a number"
            return list(self._coupler.body_rows)[row], symptom
        member = self._coupler.diverged()
        return (member.parts[0], "was torn apart") if member else None
