"""What makes a surface look alive: uneven shapes, lobules of fat, and colours that run into each other."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from ambf_sim.poses import Array, Numbers
from modelling.solids import Solid

FAT, PINK, BLOOD = (0.82, 0.66, 0.42), (0.84, 0.55, 0.5), (0.5, 0.1, 0.1)


class Tinted(NamedTuple):
    """A colour for each vertex takes the place of the solid's paint."""

    solid: Solid
    colors: Array


def ramp(values: Array, start: float, end: float) -> Array:
    """Smoothly from 0 at `start` to 1 at `end`."""
    shares = np.clip((values - start) / (end - start), 0, 1)
    return shares * shares * (3 - 2 * shares)


def mixed(first: Numbers | Array, second: Numbers | Array, shares: Array) -> Array:
    colors: Array = first + np.subtract(second, first) * shares[:, None]
    return colors


def waves(points: Array, length: float, seed: int) -> Array:
    """Smooth, with no pattern to see, and mostly between -1 and 1."""
    random = np.random.default_rng(seed)
    ways = random.normal(size=(points.shape[1], 12)) * (4 / length)
    values: Array = np.sin(points @ ways + random.uniform(0, 7, 12)).sum(axis=1) / 4.5
    return values


def lobules(points: Array, size: float, seed: int) -> Array:
    """The height of packed domes, from 0 in the creases between them to about 1."""
    random = np.random.default_rng(seed)
    spans = zip(points.min(axis=0) - size, points.max(axis=0) + size, strict=True)
    centres = np.mgrid[tuple(slice(low, high, size) for low, high in spans)].reshape(points.shape[1], -1).T
    distances, nearest = KDTree(centres + random.uniform(-0.4, 0.4, centres.shape) * size).query(points, 2)
    heights = random.uniform(0.6, 1.3, len(centres))[nearest[:, 0]]
    domes: Array = heights * np.sqrt(1.02 - (distances[:, 0] / distances[:, 1]) ** 2)
    return domes


def fat_colors(points: Array, bulges: Array) -> Array:
    """Blood lies in its creases."""
    colors = mixed(FAT, (0.82, 0.58, 0.47), ramp(waves(points, 0.03, 1), -0.2, 1))
    return mixed(colors, (0.66, 0.3, 0.18), 0.7 * ramp(bulges + 0.25 * waves(points, 0.02, 2), 0.55, 0.05))


def kept(look: Tinted, is_wanted: Array) -> Tinted:
    """Only the faces that have a wanted vertex."""
    faces = np.array(look.solid.faces)
    used, faces = np.unique(faces[is_wanted[faces].any(axis=1)], return_inverse=True)
    own = list(map(tuple, faces.reshape(-1, len(look.solid.faces[0])).tolist()))
    return Tinted(look.solid._replace(vertices=look.solid.vertices[used], faces=own), look.colors[used])


def tinted_text(looks: Sequence[Tinted], origin: Numbers = (0, 0, 0)) -> str:
    """An OBJ file."""
    vertices, faces = list[str](), list[str]()
    for solid, colors in looks:
        faces += [" ".join(["f", *(str(len(vertices) + 1 + each) for each in face)]) for face in solid.faces]
        rows = np.hstack(((solid.vertices - origin).round(5), colors.clip(0, 1).round(2))) + 0.0
        vertices += ["v {:g} {:g} {:g} {:g} {:g} {:g}".format(*row) for row in rows]
    return "\n".join([*vertices, *faces, ""])
