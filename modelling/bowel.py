"""How the wounds look: a cut across a knuckle of bowel, which rises out of the fat of an abdomen. It is only seen.

Nothing holds thread off these shapes, so they keep low wherever it hangs or lies.
"""

from __future__ import annotations

import numpy as np
from scipy.interpolate import CubicSpline, PchipInterpolator

from ambf_sim.poses import Array, Numbers
from ambf_sim.scoring.stitches import GAP, LIP_DEPTH, LIP_WIDTH, TOP
from modelling.flesh import BLOOD, Tinted, fat_colors, lobules, mixed, ramp, waves
from modelling.lattices import lattice, rounded, surface
from modelling.solids import loft, sheet

_SEROSA, _DUSKY, _MUCOSA = (0.87, 0.63, 0.58), (0.76, 0.52, 0.53), (0.7, 0.25, 0.25)
_END = GAP / 2 + LIP_WIDTH  # m: where a lip meets its limb
_ANGLES = np.linspace(-0.45, np.pi + 0.45, 35)  # from +y over the top
_HEIGHT = 0.0135  # m: of the top over the widest part
# Along each limb: the distance from the wound, y, and the height. The needle is laid down left of the far one.
_CRESTS = {
    1: (
        (_END - 0.0005, 0, TOP),
        (0.021, -0.0003, 0.0232),
        (0.032, -0.003, 0.017),
        (0.049, -0.014, 0.0145),
        (0.06, -0.032, 0.014),
        (0.064, -0.052, 0.001),
    ),
    -1: (
        (_END - 0.0005, 0, TOP),
        (0.019, 0.0005, 0.0242),
        (0.026, 0.005, 0.0185),
        (0.035, 0.021, 0.0125),
        (0.045, 0.042, 0.0105),
        (0.06, 0.066, 0.002),
    ),
}


def _section(length: float, squareness: Array) -> tuple[Array, Array]:
    """Across and up, from the middle of the bowel. Where it is cut, its top is as flat as the lips that are touched."""
    power = 2 / (2 + (length / 0.02) ** 2 * squareness[:, None])
    across, up = (np.sign(each) * np.abs(each) ** power for each in (np.cos(_ANGLES), np.sin(_ANGLES)))
    return (length / 2 + 0.003) * across, _HEIGHT * up


def _serosa(points: Array, heights: Array) -> Array:
    """`heights` are from 1 on top to 0 at its sides, where fat creeps up from the mesentery."""
    colors = mixed(_SEROSA, _DUSKY, ramp(waves(points, 0.025, 3), -0.6, 1))
    return mixed(
        colors, fat_colors(points, heights * 0 + 0.6), ramp(heights + 0.3 * waves(points, 0.008, 4), 0.2, -0.15)
    )


def _facing(paint: str, grid: Array, side: int, colors: Array) -> Tinted:
    """`grid` runs away from the wound, and then along `_ANGLES`."""
    solid = sheet(paint, grid)
    return Tinted(solid._replace(faces=[face[::-side] for face in solid.faces]), colors)


def lip(length: float, side: int) -> Tinted:
    """In the world. Its face rolls into the cut, which closes towards both ends."""
    inwards = np.array((0.012, 0.007, 0.004, 0.002, 0.0009, 0.0003, *[0.0] * 10))
    outwards = np.array((0, 0, 0, 0, 0.0001, 0.0004, *np.linspace(0.001, LIP_WIDTH, 9), LIP_WIDTH + 0.001))
    across, up = _section(length, 0 * inwards + 1)
    inwards[-1] = 0.0012  # under its limb
    shrinking, is_open = 1 - inwards[:, None] / _HEIGHT, ramp(np.abs(across), length / 2 + 0.002, length / 2 - 0.003)
    x = outwards[:, None] + GAP / 2 * (1 - (1 - is_open) * ramp(outwards, 0.004, 0)[:, None])
    grid = np.stack((side * x, across * shrinking, TOP - _HEIGHT + up * shrinking), axis=2)
    points, depths = grid.reshape(-1, 3), (TOP - grid[..., 2]).ravel()
    colors, is_cut = _serosa(points, up.ravel() / _HEIGHT), is_open.ravel()
    near = outwards.repeat(len(_ANGLES)) * (1 + 0.6 * waves(points, 0.004, 5))
    colors = mixed(colors, _MUCOSA, (0.15 + 0.75 * is_cut) * ramp(near, 0.0028, 0.0002))
    colors = mixed(colors, BLOOD, is_cut * ramp(near, 0.0005, 0) * ramp(depths, 0, LIP_DEPTH / 8))
    return _facing("flesh", grid, side, colors)


def limb(length: float, side: int) -> Tinted:
    """From a lip's outer end, down into the fat."""
    along = np.linspace(0, 1, 40) ** 1.3
    x, y, top = PchipInterpolator((0, 0.1, 0.25, 0.5, 0.75, 1), _CRESTS[side])(along).T
    z = top - _HEIGHT
    heading = np.arctan2(np.gradient(y), np.gradient(x))[:, None] * ramp(along, 0, 0.1)[:, None]
    across, up = _section(length, ramp(along, 0.3, 0))
    creases = ramp(np.cos(31 * along), 0.3, 1)[:, None] * ramp(along, 0.02, 0.1)[:, None]
    across, up = (each * (1 - 0.05 * creases) for each in (across, up))
    places = side * (x[:, None] - across * np.sin(heading)), y[:, None] + across * np.cos(heading), z[:, None] + up
    points = (grid := np.stack(places, axis=2)).reshape(-1, 3)
    return _facing("flesh", grid, side, _serosa(points, up.ravel() / _HEIGHT))


def _loop(seed: int, *corners: tuple[float, float, float]) -> Tinted:
    path = CubicSpline(range(len(corners)), corners)(np.linspace(0, len(corners) - 1, 8 * len(corners)))
    ahead = np.gradient(path, axis=0) * (1, 1, 0)
    aside = np.cross((0, 0, 1), ahead / np.linalg.norm(ahead, axis=1, keepdims=True))
    angles = np.linspace(0, 2 * np.pi, 16, endpoint=False)[:, None]
    radii = 0.0135 * (1 + 0.09 * waves(path, 0.02, seed))
    ways = np.cos(angles) * aside[:, None] + np.sin(angles) * (0, 0, 1)
    solid = loft("flesh", list(path[:, None] + radii[:, None, None] * ways))
    return Tinted(solid, _serosa(solid.vertices, ways[..., 2].ravel() + 0.25))


def loops() -> list[Tinted]:
    """Behind the wound and to its left."""
    return [
        _loop(
            1,
            (-0.06, 0.17, -0.01),
            (-0.05, 0.1, 0.003),
            (-0.075, 0.06, 0.003),
            (-0.095, 0.015, 0.001),
            (-0.1, -0.04, 0.003),
            (-0.085, -0.1, -0.012),
        ),
        _loop(
            2,
            (0.09, -0.11, -0.012),
            (0.04, -0.085, 0.002),
            (0.0, -0.062, 0.003),
            (-0.035, -0.075, 0.005),
            (-0.05, -0.12, 0.005),
            (-0.03, -0.19, -0.012),
        ),
        _loop(
            3,
            (-0.1, 0.2, 0),
            (-0.095, 0.11, 0.012),
            (-0.125, 0.06, 0.014),
            (-0.128, -0.01, 0.012),
            (-0.14, -0.07, 0.016),
            (-0.09, -0.15, 0.012),
            (-0.08, -0.22, -0.01),
        ),
    ]


def swab(low: Numbers, high: Numbers) -> Tinted:
    """A box of folded gauze, which has soaked up some blood."""

    def puffed(*cube: Array) -> Array:
        shares = 0.3 * np.column_stack(rounded(*cube)) + 0.75 * np.column_stack(cube)
        points: Array = np.add(low, high) / 2 + shares * np.subtract(high, low) / 2 * (1.1, 1.1, 0.95)
        return points

    solid = surface("white", lattice(puffed, (8, 8, 4)))
    stains = ramp(solid.vertices[:, 2] + 0.003 * waves(solid.vertices, 0.008, 10), high[2] - 0.001, low[2])
    return Tinted(solid, mixed((0.9, 0.85, 0.78), (0.66, 0.2, 0.18), stains))


def mesentery(tray: float) -> Tinted:
    """Fat, whose lobules end at the tray's height. Far from the wound it rises, as the wall of the abdomen."""
    a, b = np.mgrid[-1:1:81j, -1:1:95j].reshape(2, -1)
    flat = np.column_stack((0.075 * a + 0.13 * a**5 - 0.01, 0.09 * b + 0.17 * b**5))
    bulges = lobules(flat + 0.003 * np.column_stack([waves(flat, 0.03, seed) for seed in (6, 7)]), 0.0085, 8)
    out = np.hypot(np.minimum(flat[:, 0], 0) / 0.14, flat[:, 1] / 0.19)
    wall, film = ramp(out, 1, 1.5), ramp(waves(flat, 0.07, 9), 0, 0.7)  # in places it is thin, and smooth
    heights = tray - 0.0018 * (1 - np.minimum(bulges, 1)) * (1 - 0.7 * film) + 0.09 * wall**1.5
    points = np.column_stack((flat, heights))
    colors = mixed(fat_colors(points, bulges), (0.76, 0.42, 0.38), np.maximum(0.75 * film, ramp(wall, 0, 0.15)))
    return Tinted(sheet("fat", points.reshape(81, 95, 3)), colors)
