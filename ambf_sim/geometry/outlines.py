"""A few numbers that tell one shape from another, whatever the order of its points or the format of its file."""

from __future__ import annotations

import numpy as np

from ambf_sim.poses import Array

_WAVE_VECTORS = np.array(((3.1, 5.7, 9.3), (11.3, -2.9, 6.1), (-4.3, 13.7, 17.9)))  # along no axis or diagonal


def outline_of(points: Array) -> tuple[float, ...]:
    """The number of points, their bounds, and the means of a few waves that run through them."""
    if not len(points):
        return ()
    low, high = points.min(axis=0), points.max(axis=0)
    waves = 2 + np.cos((points - low) / (np.ptp(points, axis=0).max() or 1.0) @ _WAVE_VECTORS.T)
    return float(len(points)), *low.tolist(), *high.tolist(), *waves.mean(axis=0).tolist()
