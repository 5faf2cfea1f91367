"""One round of the fluid solver in numpy and SciPy, for one fluid among fixed planes at right angles.

It is the baseline for speed, and the tests check the compiled solver against it.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.spatial import KDTree

from ambf_sim.solvers.fluid.kernels import smoothing

GRAVITY = np.array((0, 0, -9.81))


class Setting(NamedTuple):
    """`planes` are rows of an inward normal and an offset. `friction` is the product of the fluid's and theirs."""

    size: float
    density: float
    viscosity: float
    attraction: float
    friction: float
    sound: float
    longest_lap: float
    planes: np.ndarray


def _dot(a, b):
    return np.einsum("...k,...k->...", a, b)


def _wall(gaps):
    """Its weight, and its slope."""
    distances = np.clip(2 * gaps, 0.75, 2)
    rest = 4 - distances * distances
    cubed = smoothing.LAYER * rest * rest * rest
    return cubed * rest, 8 * distances * cubed


def step(x, v, setting: Setting, span: float):
    d, density, count = setting.size, setting.density, len(x)
    laps = math.ceil(span / setting.longest_lap - 1e-9)
    substeps = math.ceil(span / laps * max(setting.sound, np.sqrt(_dot(v, v).max()) / 0.6) / d - 1e-9)
    h, middles = span / (laps * substeps), (x + v * (span / 2)) / d

    i, j = KDTree(middles, balanced_tree=False, compact_nodes=False).query_pairs(2.0, output_type="ndarray").T
    ends, starts = np.column_stack((i, j)).ravel(), np.arange(0, 2 * len(i) + 1, 2)
    differences = sparse.csr_array((np.tile((1.0, -1.0), len(i)), ends, starts), shape=(len(i), count))
    sums = sparse.csr_array((np.ones(2 * len(i)), ends, starts), shape=(len(i), count))
    to_ends, to_both = differences.T, sums.T
    firmness = np.clip((np.bincount(ends, minlength=count) + 1) / 14 - 1, 0.25, 1) if setting.attraction else 1.0
    moduli = density * setting.sound**2 * firmness

    gaps = x @ setting.planes[:, :3].T + setting.planes[:, 3]
    gaps[gaps > (d + span * np.sqrt(_dot(v, v)))[:, None]] = np.inf
    free, walls = 1 - _wall(gaps / d)[0] / 2, []
    shares = free.prod(axis=1, keepdims=True) / free
    for plane in np.argsort(gaps, axis=1)[:, :3].T:
        rows = np.flatnonzero(np.isfinite(gaps[np.arange(count), plane]))
        walls.append((rows, setting.planes[plane[rows], :3], gaps[rows, plane[rows]], shares[rows, plane[rows]]))

    start, distances = x, [gap for _, _, gap, _ in walls]
    for number in range(laps * substeps):
        if number % substeps == 0:
            offsets = differences @ ((x + v * (0.8 * span / laps)) / d)
            near = np.maximum(4 - _dot(offsets, offsets), 0)
            company = smoothing.SHELL * (to_both @ (near * near * (1 - near / 6)) + 16 / 3)
            for (rows, _, _, share), gap in zip(walls, distances, strict=True):
                company[rows] += share * _wall(gap / d)[0]
            attraction = setting.attraction * np.clip(2 * (1 - company), 0, 1)
            viscosity = max(setting.viscosity, 0.004 * density * d * setting.sound)
            drag = near * near * near * (2 * viscosity * smoothing.WEIGHT / (smoothing.SPREAD * d * d))
            pull = near * (4 - near) * (sums @ attraction) * (smoothing.SHELL / d)
            acceleration = GRAVITY - to_ends @ (drag[:, None] * (differences @ v) + pull[:, None] * offsets) / density
            clinging = []
            for (rows, normal, _, share), gap in zip(walls, distances, strict=True):
                (weight, slope), slip = _wall(gap / d), v[rows] - normal * _dot(v[rows], normal)[:, None]
                clinging.append(2 * attraction[rows] * slope * share / (d * density))
                rubbing = 4 * setting.viscosity * weight * share / (smoothing.SPREAD * d * d * density)
                acceleration[rows] -= slip * rubbing[:, None] + normal * clinging[-1][:, None]
        v = v + h * acceleration
        x = x + h * v
        offsets = differences @ (x / d)
        squared = _dot(offsets, offsets)
        near = np.maximum(4 - squared, 0)
        relative = smoothing.WEIGHT * (to_both @ (near * near * near) + 64)
        distances = [gap + _dot(x[rows] - start[rows], normal) for rows, normal, gap, _ in walls]
        for (rows, _, _, share), distance in zip(walls, distances, strict=True):
            relative[rows] += share * _wall(distance / d)[0]
        pressure = moduli * np.minimum(relative - 1, 0.3) + 0.5 * attraction
        multiplier, distance = np.maximum(pressure, 0) * (h * h / (density * d)), np.sqrt(squared + 1e-12)
        spikes = np.maximum(2 - distance, 0) ** 2 / distance * (sums @ multiplier)
        shift = smoothing.SPIKE * (to_ends @ (spikes[:, None] * offsets))
        leasts = [np.minimum(d / 2, gap + 50 * d * h * (number + 1)) for _, _, gap, _ in walls]
        for (rows, normal, _, share), distance, least, cling in zip(walls, distances, leasts, clinging, strict=True):
            pushed = np.maximum(
                2 * multiplier[rows] * share * _wall(distance / d)[1], least - distance - _dot(shift[rows], normal)
            )
            slip = shift[rows] + h * v[rows]
            slip -= normal * _dot(slip, normal)[:, None]
            rubbed = np.clip(setting.friction * (pushed - cling * h * h) / np.sqrt(_dot(slip, slip) + 1e-60), 0, 1)
            shift[rows] += normal * pushed[:, None] - slip * rubbed[:, None]
        for (rows, normal, _, _), distance, least in [*zip(walls, distances, leasts, strict=True)][1::-1]:
            shift[rows] += normal * np.maximum(least - distance - _dot(shift[rows], normal), 0)[:, None]
        x, v = x + shift, v + shift / h
    return x, v


def setting_of(world, fluid, width: float, depth: float) -> Setting:
    """For a tank with a corner at the origin, of a body's usual friction."""
    solver, liquid = next(iter(world.fluids.values())).solver, fluid.part.spec.liquid
    planes = np.array([(0, 0, 1, 0), (1, 0, 0, 0), (-1, 0, 0, width), (0, 1, 0, 0), (0, -1, 0, depth)])
    attraction, pace = solver.arrays.liquids["attraction"][0], solver.arrays.status[["sound", "longest_lap"]][0]
    return Setting(
        fluid.particle_size, liquid.density, liquid.viscosity, attraction, liquid.friction / 2, *pace, planes
    )
