"""Training tasks at a surgical scale. Each stands on the floor, around its origin."""

from __future__ import annotations

import itertools
import math

import numpy as np

from ambf_sim.poses import Array, Z, rotation_about, transform
from modelling.assembly import Keys, Model, Shape, at, box, capsule
from modelling.solids import Solid, bent, block, frame_of, lathe, rod, tube

_BOARD = 0.008  # m thick
_SETTLING: Keys = {"damping": {"linear": 0.5, "angular": 0.9}, "restitution": 0}


def _board(paint: str, half_x: float, half_y: float) -> tuple[list[Solid], list[Shape]]:
    corners = (-half_x, -half_y, 0), (half_x, half_y, _BOARD)
    return [block(paint, *corners, 0.008)], [box(*corners)]


def _peg(x: float, y: float, radius: float, height: float) -> tuple[Solid, Shape]:
    profile = (0, radius), (height - radius, radius), (height - 0.3 * radius, 0.7 * radius), (height, 0.2 * radius)
    touch = capsule((x, y, _BOARD), (x, y, _BOARD + height - radius), radius)
    return lathe("steel", (x, y, _BOARD), Z, profile), touch


def _walls(paint: str, sides: int, hole: float, wall: float, height: float) -> tuple[Solid, list[Shape]]:
    """A regular polygon with a hole of this inner radius, and one wall across +x."""
    turns, half = [number * math.tau / sides for number in range(sides)], math.pi / sides
    reach = (hole - wall / 2) / math.cos(half)
    corners = [(reach * math.cos(turn + half), reach * math.sin(turn + half)) for turn in turns]
    looks = frame_of(paint, [(*xy, 1.5 * wall) for xy in corners], [(*xy, wall / 2) for xy in corners], height)
    length = hole * math.tan(half) + wall / 3
    return looks, [box((hole, -length, 0), (hole + wall, length, height), at(heading=turn)) for turn in turns]


def peg_transfer(place: Array, blocks: int = 6) -> Model:
    model = Model("pegs", "pegs", place)
    looks, touch = _board("white", 0.045, 0.07)
    spots = list(itertools.product((0.027, 0, -0.027), (0.022, 0.05)))
    for x, y in spots:
        for solid, shape in (_peg(x, side * y, 0.0015, 0.018) for side in (-1, 1)):
            looks.append(solid)
            touch.append(shape)
    model.body("board", 0, (0, 0, 0), looks, touch)
    for number, (paint, (x, y)) in enumerate(
        zip(("red", "orange", "yellow", "green", "blue", "purple"), spots[:blocks], strict=False), 1
    ):
        solid, walls = _walls(paint, 3, 0.005, 0.0015, 0.009)
        piece = model.body(f"block_{number}", 0.002, (0, 0, 0), [solid], walls, centre=(0, 0, 0.0045), **_SETTLING)
        piece.motion = at((x, -y, _BOARD), math.pi)
    return model


def ring_on_wire(place: Array) -> Model:
    model = Model("wire", "wire", place)
    looks, touch = _board("slate", 0.03, 0.075)
    corners = ((0, -0.06, _BOARD), (0, -0.06, 0.05), (0, -0.04, 0.05), (0, -0.02, 0.028), (0.012, 0.008, 0.058))
    path = bent((*corners, (-0.012, 0.036, 0.036), (0, 0.06, 0.05), (0, 0.06, _BOARD)), 0.009)
    knots = [
        path[0],
        *(point for first in range(1, len(path) - 1, 8) for point in path[[first, first + 2, first + 5, first + 7]]),
        path[-1],
    ]
    looks += [
        tube("copper", path, 0.001),
        *(rod("yellow", end, end + np.multiply(Z, 0.004), 0.004) for end in path[[0, -1]]),
    ]
    model.body("stand", 0, (0, 0, 0), looks, touch + [capsule(*pair, 0.001) for pair in itertools.pairwise(knots)])

    def circle(count: int) -> Array:
        angles = (np.arange(count) + 0.5) * math.tau / count
        return 0.007 * np.column_stack((np.cos(angles), np.sin(angles), 0 * angles))

    sides = [capsule(*pair, 0.001) for pair in zip(circle(10), np.roll(circle(10), 1, axis=0), strict=True)]
    keys: Keys = {"damping": {"linear": 0.99, "angular": 0.99}, "restitution": 0}
    ring = model.body("ring", 0.001, (0, 0, 0), [tube("green", circle(32), 0.001, is_endless=True)], sides, **keys)
    lowest = path[17:25][np.argmin(path[17:25, 2])]
    ring.motion = transform(rotation_about((1, 0, 0), math.pi / 2), lowest - (0, 0, 0.0044))
    return model


def hinged_puzzle(place: Array) -> Model:
    """Three frames on hinges lie in a row. Each belongs on one of three posts, which stand in a bend."""
    model, pitch = Model("hinged", "hinged", place), 0.036
    looks, touch = _board("white", 0.065, 0.065)
    paints, bend = ("red", "yellow", "blue"), 0.7
    aside, along = pitch / 2 * math.sin(bend), pitch / 2 * (1 + math.cos(bend))
    for paint, (x, y) in zip(paints, ((-0.025 - aside, -along), (-0.025, 0), (-0.025 - aside, along)), strict=True):
        solid, shape = _peg(x, y, 0.005, 0.014)
        looks.append(solid._replace(paint=paint))
        touch.append(shape)
    model.body("board", 0, (0, 0, 0), looks, touch)
    links = []
    for number, paint in enumerate(paints):
        centre = np.array((0.03, (number - 1) * pitch, _BOARD))
        solid, walls = _walls(paint, 4, 0.008, 0.003, 0.006)
        looks = [solid, block(paint, (0.0085, -0.004, 0.005), (0.0105, 0.004, 0.014), 0.0008)]
        walls.append(box((0.0085, -0.004, 0.006), (0.0105, 0.004, 0.014)))
        for side in [side for side in (-1, 1) if 0 <= number + side < 3]:
            low, high = sorted((side * 0.009, side * (pitch / 2 + 0.003)))
            looks.append(
                block(paint, (-0.003, low, 0.0016 + 0.0014 * side), (0.003, high, 0.0044 + 0.0014 * side), 0.0028)
            )
        looks += [rod("steel", (0, pitch / 2, 0), (0, pitch / 2, 0.0066), 0.0012)] * (number < 2)
        placed = [(kind, size, at(centre) @ frame) for kind, size, frame in walls]
        solids = [each.placed(at(centre)) for each in looks]
        links.append(
            model.body(
                f"link_{number + 1}", 0.004, centre, solids, placed, centre=centre + np.multiply(Z, 0.003), **_SETTLING
            )
        )
    for number, (parent, child) in enumerate(itertools.pairwise(links), 1):
        model.joint(
            f"hinge_{number}", parent, child, Z, (-1.1, 1.1), pivot=(parent.origin + child.origin) / 2, passive=True
        )
    return model
