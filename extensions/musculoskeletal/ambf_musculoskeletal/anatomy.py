"""A model packed into the kernels' tables. It never changes, so a running copy keeps only its own state."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from ambf_musculoskeletal.curves import Curve
from ambf_musculoskeletal.kernels import tables
from ambf_musculoskeletal.kernels.step import evaluate
from ambf_musculoskeletal.kernels.tables import Curves, Pose, Tables
from ambf_musculoskeletal.model import Coordinate, Frame, Model, Point
from ambf_musculoskeletal.skeleton import Link, Skeleton
from ambf_sim.extend import Row, Table


def _table(kind: type[Row], rows: Iterable[Mapping[str, Any]]) -> Table[Row]:
    rows = list(rows)
    table = kind.zeros(len(rows))
    for record, row in zip(table, rows, strict=True):
        for key, value in row.items():
            record[key] = value
    return table


def _depth(coordinate: Coordinate) -> int:
    return 1 + _depth(coordinate.coupling[0]) if coordinate.coupling else 0


class Anatomy:
    """Muscles come first among the paths.

    Attributes:
        free: The coordinates that have a master, in the order of the kernels' roots.
        bodies, joints: The identifier in ADF of each body, and of the masters and then the followers.
    """

    def __init__(
        self, model: Model, skeleton: Skeleton, bodies: Mapping[Link, str], joints: Mapping[Link, str]
    ) -> None:
        self.model, self.free = model, list(skeleton.masters)
        self.paths = sorted(model.paths, key=lambda each: not each.is_muscle)
        self.muscle_names = [each.name for each in self.paths if each.is_muscle]
        self.bodies = {body: bodies[link] for body, link in skeleton.homes.items()}
        self.joints = [joints[link] for link in skeleton.moving]
        links = {link: number for number, link in enumerate(skeleton.links)}
        self.links = {body: links[link] for body, link in skeleton.homes.items()}
        self.numbers: dict[Coordinate | None, int] = {None: -1} | {
            each: at for at, each in enumerate(model.coordinates.values())
        }
        self._curves: dict[Curve, int] = {}
        records = (
            _table(tables.CoordinateRow, map(self._coordinate, sorted(model.coordinates.values(), key=_depth))),
            _table(tables.LinkRow, (self._link(link, links) for link in links)),
            _table(tables.PointRow, (self._point(point) for path in self.paths for point in path.points)),
            _table(tables.WrapRow, self._wraps()),
            _table(tables.PathRow, self._paths()),
            _table(tables.BushingRow, self._bushings()),
            _table(
                tables.LimitRow,
                ({"coordinate": self.numbers[each.coordinate], **each.numbers} for each in model.limits),
            ),
        )
        gears = np.array([links[link] for link in skeleton.moving], np.int64)
        paces = np.array([link.start()[1] for link in skeleton.masters.values()], float)
        self.tables = Tables._make((self._packed_curves(), *records, gears, paces))
        # Compiling now spares a running simulator, which loads in another thread.
        evaluate(
            self.tables,
            self.new_pose(),
            0 * paces,
            0 * paces,
            np.zeros((4, len(self.paths))),
            np.zeros((5, len(gears))),
            0.0,
            True,
        )

    def new_pose(self) -> Pose:
        own = self.tables
        links, points, wraps = len(own.links), len(own.points), len(own.wraps)
        return Pose(
            values=np.zeros((len(own.coordinates), 3)),
            travels=np.zeros((links, 3)),
            frames=np.tile(np.eye(4)[:3], (links, 1, 1)),
            screws=np.zeros((links, 2, 3)),
            lengths=np.zeros(len(own.paths)),
            gradients=np.zeros((len(own.paths), len(self.free))),
            nodes=tables.NodeRow.zeros(points + 2 * wraps),
            arcs=np.zeros((wraps + 1, tables.ARC_POINTS, 3)),
            trace=np.zeros((points + tables.ARC_POINTS * wraps + 1, 4)),
        )

    def _curve(self, curve: Curve) -> int:
        return self._curves.setdefault(curve, len(self._curves))

    def _packed_curves(self) -> Curves:
        ends = np.cumsum([0, *(len(each.origins) for each in self._curves)], dtype=np.int64)
        pieces = np.zeros((ends[-1], 1 + max((each.coefficients.shape[1] for each in self._curves), default=0)))
        for curve, first, last in zip(self._curves, ends, ends[1:], strict=False):
            pieces[first:last, : 1 + curve.coefficients.shape[1]] = np.column_stack((curve.origins, curve.coefficients))
        return Curves(np.column_stack((ends[:-1], ends[1:] - 1)), pieces)

    def _on(self, frame: Frame) -> dict[str, Any]:
        return {"link": self.links[frame.body], "frame": frame.offset[:3]}

    def _coordinate(self, each: Coordinate) -> dict[str, Any]:
        leader, curve = (self.numbers[each.coupling[0]], self._curve(each.coupling[1])) if each.coupling else (-1, -1)
        root = self.free.index(each) if each in self.free else -1
        return {"number": self.numbers[each], "leader": leader, "curve": curve, "root": root, "value": each.value}

    def _link(self, link: Link, numbers: Mapping[Link, int]) -> dict[str, Any]:
        row: dict[str, Any] = {
            "parent": numbers[link.parent or link],
            "before": link.before[:3],
            "after": link.after[:3],
        }
        if axis := link.axis:
            row |= {"motion": tables.TURN if axis.is_turn else tables.SLIDE, "axis": axis.direction}
            row |= {"coordinate": self.numbers[axis.coordinate], "curve": self._curve(axis.curve)}
        return row

    def _point(self, point: Point) -> dict[str, Any]:
        condition, low, high = point.condition or (None, 0, 0)
        return self._on(point.frame) | {
            "condition": self.numbers[condition],
            "low": low,
            "high": high,
            "curves": [self._curve(curve) for curve, _ in point.movers] or -1,
            "drivers": [self.numbers[driver] for _, driver in point.movers] or -1,
            "ranges": [(driver.low, driver.high) if driver else (0, 0) for _, driver in point.movers] or 0,
        }

    def _wraps(self) -> Iterable[dict[str, Any]]:
        for obstacle, first, last in (wrap for path in self.paths for wrap in path.wraps):
            shape = {"shape": tables.SHAPES[obstacle.shape], "size": obstacle.size, "side": obstacle.side}
            yield self._on(obstacle.frame) | shape | {"first": first, "last": last}

    def _paths(self) -> Iterable[dict[str, Any]]:
        point = wrap = 0
        for path in self.paths:
            row = {"law": tables.LAWS[path.law], "first_point": point, "first_wrap": wrap}
            point, wrap = point + len(path.points), wrap + len(path.wraps)
            curves = {name: self._curve(curve) for name, curve in path.curves.items()}
            yield {**row, "last_point": point, "last_wrap": wrap, **curves, **path.numbers}

    def _bushings(self) -> Iterable[dict[str, Any]]:
        for first, second, rows in self.model.bushings:
            frames = {"first_frame": first.offset[:3], "second_frame": second.offset[:3]}
            yield {"first": self.links[first.body], "second": self.links[second.body], "rows": rows, **frames}
