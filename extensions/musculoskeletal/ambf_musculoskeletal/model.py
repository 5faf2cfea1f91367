"""What a file says, whichever layout it has. Lengths are in m, angles in rad, and axes are the file's."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ambf_musculoskeletal.curves import Array, Curve


@dataclass(eq=False)
class Body:
    name: str
    line: int
    mass: float = 0.0
    centre: Array = field(default_factory=lambda: np.zeros(3))
    inertia: Array = field(default_factory=lambda: np.zeros((3, 3)))
    looks: list[Look] = field(default_factory=list)


class Frame(NamedTuple):
    """Fixed to a body."""

    body: Body
    offset: Array


class Look(NamedTuple):
    """`shape` is a mesh file, or the keys of one of ADF's shapes."""

    shape: Path | dict[str, Any]
    offset: Array
    scale: Array
    color: tuple[float, ...]


@dataclass(eq=False)
class Coordinate:
    """`coupling` is the one that it follows, and how."""

    name: str
    value: float
    speed: float
    low: float
    high: float
    is_clamped: bool
    is_locked: bool
    coupling: tuple[Coordinate, Curve] | None = None

    @property
    def root(self) -> Coordinate | None:
        """The free coordinate that moves it."""
        return self.coupling[0].root if self.coupling else None if self.is_locked else self

    def start(self) -> tuple[float, float]:
        """Its first value, and how that changes with its root's."""
        if not self.coupling:
            return self.value, float(not self.is_locked)
        leader, rate = self.coupling[0].start()
        value, slope = self.coupling[1](leader)
        return value, slope * rate


class Axis(NamedTuple):
    is_turn: bool
    direction: Array
    curve: Curve
    coordinate: Coordinate | None


@dataclass(eq=False)
class Joint:
    """Its axes apply in order, from the parent's frame to the child's. `spins` take angular velocities as speeds."""

    name: str
    line: int
    parent: Frame
    child: Frame
    axes: list[Axis]
    spins: list[Coordinate]


@dataclass(eq=False)
class Point:
    """It is active while the coordinate of its `condition` is in that range. `movers` give its x, y and z."""

    frame: Frame
    condition: tuple[Coordinate, float, float] | None = None
    movers: list[tuple[Curve, Coordinate | None]] = field(default_factory=list)


@dataclass(eq=False)
class Obstacle:
    """A wrap object. `side` is the direction in its frame on which paths pass, or zero."""

    shape: str
    frame: Frame
    size: tuple[float, float, float]
    side: Array


@dataclass(eq=False)
class PathForce:
    """A muscle or a spring. `wraps` have the first and last point between which each obstacle counts."""

    name: str
    law: str
    points: list[Point]
    wraps: list[tuple[Obstacle, int, int]]
    numbers: dict[str, float]
    curves: dict[str, Curve] = field(default_factory=dict)

    @property
    def is_muscle(self) -> bool:
        return self.law in ("thelen", "millard", "constant")


class Bushing(NamedTuple):
    """The rows are the translational stiffness and damping, and then the rotational ones."""

    first: Frame
    second: Frame
    rows: Array


class Limit(NamedTuple):
    coordinate: Coordinate
    numbers: dict[str, float]


class Closure(NamedTuple):
    name: str
    line: int
    first: Frame
    second: Frame


class Component(NamedTuple):
    """An item of the hierarchy. A container has no type."""

    type: str
    place: Frame | Point | None = None


@dataclass(eq=False)
class Model:
    """The first body is the ground."""

    name: str
    gravity: Array
    bodies: list[Body] = field(default_factory=list)
    joints: list[Joint] = field(default_factory=list)
    coordinates: dict[str, Coordinate] = field(default_factory=dict)
    paths: list[PathForce] = field(default_factory=list)
    bushings: list[Bushing] = field(default_factory=list)
    limits: list[Limit] = field(default_factory=list)
    closures: list[Closure] = field(default_factory=list)
    markers: dict[str, Frame] = field(default_factory=dict)
    hierarchy: dict[str, Component] = field(default_factory=dict)

    def list_under(self, path: str, kind: str, place: Frame | Point | None = None) -> None:
        for at in (at for at, letter in enumerate(path) if letter == "/"):
            self.hierarchy.setdefault(path[:at], Component(""))
        self.hierarchy[path] = Component(kind, place)
