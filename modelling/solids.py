"""What is drawn: closed surfaces from a few numbers, and the OBJ files that hold them."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ambf_sim.description.specs.joints import align
from ambf_sim.poses import Array, Numbers, Z, moved

Paint = tuple[tuple[float, float, float], float, int]  # diffuse colour, specular level, and shininess out of 1000
PAINTS: Mapping[str, Paint] = {
    "white": ((0.93, 0.93, 0.92), 0.3, 200),
    "steel": ((0.72, 0.74, 0.78), 0.8, 160),
    "grey": ((0.5, 0.53, 0.58), 0.3, 120),
    "slate": ((0.24, 0.27, 0.32), 0.25, 120),
    "black": ((0.1, 0.1, 0.12), 0.35, 160),
    "blue": ((0.16, 0.42, 0.78), 0.3, 200),
    "teal": ((0.2, 0.56, 0.58), 0.0, 20),
    "green": ((0.27, 0.68, 0.38), 0.2, 120),
    "yellow": ((0.96, 0.78, 0.2), 0.2, 120),
    "orange": ((0.95, 0.5, 0.14), 0.3, 160),
    "red": ((0.86, 0.25, 0.22), 0.2, 120),
    "purple": ((0.56, 0.36, 0.76), 0.2, 120),
    "flesh": ((0.9, 0.6, 0.52), 0.15, 60),
    "fat": ((0.84, 0.68, 0.42), 0.4, 200),
    "ink": ((0.2, 0.1, 0.45), 0.0, 20),
    "copper": ((0.8, 0.5, 0.3), 0.8, 160),
}
_METAL = "Pm 1\nPr 0.38\n"
Circle = tuple[float, float, float]


class Solid(NamedTuple):
    paint: str
    vertices: Array
    faces: list[tuple[int, ...]]

    def placed(self, frame: Array) -> Solid:
        return self._replace(vertices=moved(frame, self.vertices))


def loft(paint: str, rings: Sequence[Array], *, is_endless: bool = False) -> Solid:
    """Each ring runs anticlockwise about the way to the next. Unless it is endless, the end rings must be convex."""
    count, size = len(rings), len(rings[0])
    faces: list[tuple[int, ...]] = []
    for ring in range(count - (not is_endless)):
        here, ahead = ring * size, (ring + 1) % count * size
        faces += [(here + at, here + (at + 1) % size, ahead + (at + 1) % size, ahead + at) for at in range(size)]
    for at in range(1, 1 if is_endless else size - 1):
        last = (count - 1) * size
        faces += [(0, at + 1, at), (last, last + at, last + at + 1)]
    return Solid(paint, np.concatenate(rings), faces)


def sheet(paint: str, grid: Array) -> Solid:
    numbers = np.arange(grid.size // 3).reshape(grid.shape[:2])
    quads = np.stack((numbers[:-1, :-1], numbers[1:, :-1], numbers[1:, 1:], numbers[:-1, 1:]), axis=2)
    return Solid(paint, grid.reshape(-1, 3), list(map(tuple, quads.reshape(-1, 4).tolist())))


def _directions(count: int) -> Array:
    angles = np.arange(count) * math.tau / count
    return np.column_stack((np.cos(angles), np.sin(angles), np.zeros(count)))


def lathe(paint: str, origin: Numbers, axis: Numbers, profile: Sequence[tuple[float, float]]) -> Solid:
    """`profile` holds distances along the axis, and radii."""
    turn = align(Z, np.divide(axis, np.linalg.norm(axis)))
    circle = _directions(28 if max(radius for _, radius in profile) > 0.02 else 14)
    return loft(paint, [(circle * radius + (0, 0, along)) @ turn.T + origin for along, radius in profile])


def rod(paint: str, start: Numbers, end: Numbers, radius: float) -> Solid:
    length = math.dist(start, end)
    edge = min(radius / 8, length / 4)
    profile = (0, radius - edge), (edge, radius), (length - edge, radius), (length, radius - edge)
    return lathe(paint, start, np.subtract(end, start), profile if radius > 0.009 else ((0, radius), (length, radius)))


def disc(paint: str, centre: Numbers, axis: Numbers, radius: float, width: float) -> Solid:
    return rod(paint, np.subtract(centre, np.multiply(axis, width / 2)), centre + np.multiply(axis, width / 2), radius)


def ball(paint: str, centre: Numbers, radius: float) -> Solid:
    tilts = np.linspace(0.12, math.pi - 0.12, 14 if radius > 0.02 else 7)
    return lathe(paint, centre, Z, [(-radius * math.cos(tilt), radius * math.sin(tilt)) for tilt in tilts])


def outline(circles: Sequence[Circle], inset: float = 0.0) -> Array:
    """The points of a band that is stretched round these circles."""
    rows, directions = np.array(circles), _directions(24)[:, :2]
    points: list[Array] = []
    for direction in directions:
        for nudge in (-0.02, 0.02):  # a straight side has both of its ends
            aside = direction + nudge * np.array((-direction[1], direction[0]))
            circle = rows[np.argmax(rows[:, :2] @ aside + rows[:, 2])]
            point = circle[:2] + (circle[2] - inset) * direction
            if not (points and np.allclose(point, points[-1], atol=1e-9)):
                points.append(point)
    return np.array(points)


def plate(paint: str, axis: int, span: tuple[float, float], *circles: Circle) -> Solid:
    """That band, drawn out along an axis. Circles are in the next two axes: y and z for x, and x and y for z."""
    low, high = sorted(span)
    edge = min((high - low) / 5, min(radius for *_, radius in circles) / 4)
    levels = (low, edge), (low + edge, 0.0), (high - edge, 0.0), (high, edge)
    rings = [np.insert(outline(circles, inset), 0, level, axis=1) for level, inset in levels]
    return loft(paint, [np.roll(ring, axis, axis=1) for ring in rings])


def block(paint: str, low: Numbers, high: Numbers, radius: float, axis: int = 2) -> Solid:
    """A box whose edges along `axis` are rounded."""
    first, second = ((low[at % 3] + radius, high[at % 3] - radius) for at in (axis + 1, axis + 2))
    return plate(paint, axis, (low[axis], high[axis]), *((u, v, radius) for u in first for v in second))


def prism(paint: str, axis: int, span: tuple[float, float], *corners: tuple[float, float]) -> Solid:
    """A convex polygon in the next two axes, drawn out along an axis."""
    rings = [np.insert(np.array(corners), 0, level, axis=1) for level in span]
    return loft(paint, [np.roll(ring, axis, axis=1) for ring in rings])


def frame_of(paint: str, outer: Sequence[Circle], inner: Sequence[Circle], height: float) -> Solid:
    """A plate on z = 0 with a hole. The two outlines need the same number of points."""
    levels = (outer, 0.0), (outer, height), (inner, height), (inner, 0.0)
    return loft(paint, [np.insert(outline(each), 2, z, axis=1) for each, z in levels], is_endless=True)


def tube(paint: str, path: Sequence[Numbers] | Array, radius: float | Numbers, *, is_endless: bool = False) -> Solid:
    points = np.array(path, float)
    tangents = np.roll(points, -1, axis=0) - np.roll(points, 1, axis=0) if is_endless else np.gradient(points, axis=0)
    circle, turn, rings = _directions(24 if np.max(radius) > 0.02 else 12), np.eye(3), []
    for point, tangent, size in zip(points, tangents, np.broadcast_to(radius, len(points)), strict=True):
        turn = align(turn[:, 2], tangent / np.linalg.norm(tangent)) @ turn
        rings.append(circle * size @ turn.T + point)
    return loft(paint, rings, is_endless=is_endless)


def bent(corners: Sequence[Numbers], radius: float) -> Array:
    """A path through these corners, each rounded over this length either side."""
    points, path = np.array(corners, float), [np.array(corners[0], float)]
    for before, corner, after in zip(points, points[1:], points[2:], strict=False):
        start, end = (corner + radius * (other - corner) / math.dist(other, corner) for other in (before, after))
        path += [(1 - t) ** 2 * start + 2 * t * (1 - t) * corner + t**2 * end for t in np.linspace(0, 1, 8)]
    return np.array([*path, points[-1]])


def obj_text(solids: Sequence[Solid], origin: Numbers) -> str:
    lines, first = ["mtllib paints.mtl"], 1
    for solid in sorted(solids, key=lambda each: each.paint):
        lines += ["v {:g} {:g} {:g}".format(*row) for row in (solid.vertices - origin).round(6) + 0.0]
        lines.append(f"usemtl {solid.paint}")
        for a, b, c, *rest in (np.add(face, first) for face in solid.faces):
            lines += [f"f {a} {b} {c}", *(f"f {a} {c} {d}" for d in rest)]
        first += len(solid.vertices)
    return "\n".join(lines) + "\n"


def mtl_text(paints: Mapping[str, Paint] = PAINTS) -> str:
    return "\n".join(
        f"newmtl {name}\nKa {r / 2:g} {g / 2:g} {b / 2:g}\nKd {r} {g} {b}\nKs {gloss} {gloss} {gloss}\nNs {shine}\n"
        + (_METAL if name in ("steel", "copper") else "")
        for name, ((r, g, b), gloss, shine) in paints.items()
    )
