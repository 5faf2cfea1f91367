"""Which mechanisms have come to rest."""

from __future__ import annotations

from collections.abc import Collection

import numpy as np

from ambf_sim.solvers.rigid.kernels.records import ASLEEP, IN_KERNEL
from ambf_sim.solvers.rigid.placement import Placement

_STILL = 1e-6  # m/s, or rad/s for a jointed link
_NOISE = 1e-13  # m, between two reviews
_CALM_REVIEWS = 5
_NOT_POSITION = np.array([np.inf] * 3 + [0.0] * 4)  # a quaternion and its opposite are one orientation


class Rest:
    """A mechanism may sleep when it has been still for a while, is not gathering speed, and is held where it is.

    One whose joint loads are measured stays awake, as those come from the balance of a step.
    """

    def __init__(self, placement: Placement) -> None:
        layout, self._placement = placement.layout, placement
        is_lone = np.isin(layout.owners, list(layout.lone))
        levers = np.where(is_lone & (layout.link_table["radius"] > 0), layout.link_table["radius"], 1.0)
        # A turn moves a point by at most its lever times twice the change of the quaternion.
        self._weights = np.column_stack((np.ones((len(levers), 3)), np.tile(2 * levers[:, None], 4)))
        self._starts = [span.start for span in layout.spans]
        self._may_sleep = np.zeros(len(layout.mechanisms), bool)
        self._may_sleep[[index for index in layout.movers if not layout.mechanisms[index].measured]] = True
        self._is_based = np.array([not each.is_loose for each in layout.mechanisms], bool)
        self._dof_owners = layout.link_table["mechanism"][placement.arrays.dofs["link"]]
        self._looked_at = 0.0
        self._poses = np.full((len(levers), 7), np.inf)
        self._calm, self._first_drift = np.zeros(len(layout.mechanisms), int), np.zeros(len(layout.mechanisms))

    def review(self, now: float, touching: Collection[int]) -> list[list[int]]:
        """The islands that can sleep now. `touching` are in contact in Bullet."""
        placement, arrays = self._placement, self._placement.arrays
        if not placement.has_islands and placement.in_bullet <= placement.stirred:
            self._calm[:] = 0
            return []
        seconds, self._looked_at = now - self._looked_at, now
        poses, before = arrays.motions[:, :7].copy(), self._poses
        self._poses, changes = poses, np.minimum(np.abs(poses - before), np.abs(poses + before) + _NOT_POSITION)
        drifts = np.maximum.reduceat((changes * self._weights).max(axis=1), self._starts)
        is_calm = (drifts < _STILL * seconds) & self._may_sleep & (placement.places != ASLEEP)
        is_calm[list(placement.stirred)] = False
        is_calm &= (self._calm == 0) | (drifts <= self._first_drift + _NOISE)
        self._first_drift = np.where(self._calm == 0, drifts, self._first_drift)
        self._calm = (self._calm + 1) * is_calm
        if self._calm.max() < _CALM_REVIEWS:
            return []
        is_in_kernel = placement.places == IN_KERNEL
        is_held = self._is_based | (drifts == 0) | (is_in_kernel & (arrays.mechanisms["is_supported"] != 0))
        is_held[list(touching)] = True
        is_ready = self._calm >= _CALM_REVIEWS
        is_ready[self._dof_owners[arrays.drives["velocity"] != 0]] = False
        labels = np.where(is_in_kernel, arrays.mechanisms["island"], np.arange(len(is_ready)))
        ready = set(labels[is_ready & is_held].tolist()) - set(labels[~is_ready].tolist())
        islands: dict[int, list[int]] = {label: [] for label in sorted(ready)}
        for index in np.flatnonzero(is_ready).tolist():
            islands.get(labels.item(index), []).append(index)
        return list(islands.values())
