"""Fluids and vessels for small ADF models."""

import numpy as np

from adf import attached, body, pose, spaced, xyz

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


def tank(x, y, z, thickness=0.01):
    return body(0) | slabs(((-thickness,) * 3, (x + thickness, y + thickness, 0)), *fence(x, y, z, thickness))


def is_balanced(fluid):
    counts = fluid.counts
    return counts.initial + counts.emitted == len(fluid.positions) + counts.removed + counts.lost


def fluid(world, name="w"):
    return world.fluids[f"/ambf/env/{name}"]


def speed_of(each):
    """The root of the mean square."""
    return np.sqrt((each.velocities**2).sum(axis=1).mean())


def nozzle(kind, parent, at, **keys):
    """It points down."""
    return attached(kind, parent, at, (np.pi, 0, 0), **keys)


def sink(**emitter):
    """Bodies and other keys: blood in a tank, with suction in it and an emitter of saline above."""
    actuators = {
        "sucker": nozzle("Suction", "tank", (0.01, 0.01, 0.003)),
        "tap": nozzle(
            "Emitter", "tank", (0.03, 0.01, 0.02), **{"fluid": "saline", "volume": 2e-6, "rate": 4e-6} | emitter
        ),
    }
    blood = water((0, 0, 0), (0.04, 0.02, 0.006), color_rgba={"r": 0.6, "g": 0, "b": 0, "a": 0.9})
    fluids = {"blood": blood, "saline": {"particle size": 0.002}}
    return {"tank": tank(0.04, 0.02, 0.04)}, {"fluids": fluids, "actuators": actuators}
