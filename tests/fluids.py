"""Fluids and vessels for small ADF models."""

import numpy as np

from adf import body, pose, spaced, xyz

BARE = {"surface_tension": 0, "friction": 0}


def water(low, high, size=0.002, **keys):
    """It fills the box between two corners."""
    region = {"shape": "box", "geometry": xyz(np.subtract(high, low)), "location": pose(np.add(low, high) / 2)}
    return region | {"particle size": size} | spaced(keys)


def slabs(*corners):
    parts = [(xyz(np.subtract(high, low)), pose(np.add(low, high) / 2)) for low, high in corners]
    return {"compound collision shape": [{"shape": "box", "geometry": size, "offset": at} for size, at in parts]}


def fence(x, y, z, thickness=0.01):
    """The corners of four walls around the box from the origin to here."""
    t = thickness
    return [
        *(((side, -t, -t), (side + t, y + t, z)) for side in (-t, x)),
        *(((-t, side, -t), (x + t, side + t, z)) for side in (-t, y)),
    ]


def tank(x, y, z, mass=0, **keys):
    return body(mass, **keys) | slabs(((-0.01, -0.01, -0.01), (x + 0.01, y + 0.01, 0)), *fence(x, y, z))


def is_balanced(fluid):
    counts = fluid.counts
    return counts.initial + counts.emitted == len(fluid.positions) + counts.removed + counts.lost
