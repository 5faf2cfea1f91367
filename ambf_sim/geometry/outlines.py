"""A few numbers that tell one shape from another, whatever the order of its points or the format of its file."""

from __future__ import annotations

import numpy as np

from ambf_sim.poses import Array


def outline_of(points: Array) -> tuple[float, ...]:
    """The number of points, and the means of their coordinates, squares, products and cubes."""
    if not len(points):
        return ()
    powers = np.hstack((points, points**2, points * np.roll(points, 1, axis=1), points**3))
    return float(len(points)), *powers.mean(axis=0).tolist()
