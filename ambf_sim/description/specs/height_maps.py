"""The `height map` of a static body. AMBF has no such key."""

from __future__ import annotations

import hashlib
import os
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from ambf_sim.description.adf.fields import Block, Value
from ambf_sim.description.specs.shapes import MeshFile
from ambf_sim.errors import quote, suggestion
from ambf_sim.poses import Array, Vector

MAX_HEIGHTS = 300_000


@dataclass(frozen=True, kw_only=True)
class HeightMap(MeshFile):
    """A mesh that is made from heights. `path` names no file, but differs between maps that differ.

    Attributes:
        source: Rows along y of heights along x, or the file that has them.
        corner: Where the first height stands if it is 0. None centres the map on the body's origin.
    """

    source: Array | Path = field(compare=False)
    cell: tuple[float, float]
    height_scale: float
    corner: Vector | None

    @property
    def title(self) -> str:
        return f"height map {self.source}" if isinstance(self.source, Path) else "this height map"


def problem_with_size(shape: tuple[int, ...]) -> str | None:
    if len(shape) != 2:
        return f"a height map has two dimensions, not {len(shape)}"
    if min(shape) < 2:
        return f"a height map needs at least 2 x 2 heights, not {shape[1]} x {shape[0]}"
    if shape[0] * shape[1] > MAX_HEIGHTS:
        return f"{shape[1]:,} x {shape[0]:,} heights are past the limit of {MAX_HEIGHTS:,}; use larger cells"
    return None


def _rows(value: Value) -> Array:
    rows = value.items()
    width = len(rows[0].items()) if rows else 0
    if problem := problem_with_size((len(rows), width)):
        raise value.error(f"{problem}.")
    for row in rows:
        if len(row.items()) != width:
            raise row.error(f"has {len(row.items())} heights, but the first row has {width}.")
    return np.array([[item.number() for item in row.items()] for row in rows])


def _file(value: Value) -> Path:
    wanted = value.file()
    if not os.path.isfile(wanted):
        hint = suggestion(wanted.name, os.listdir(wanted.parent) if os.path.isdir(wanted.parent) else ())
        raise value.error(f"{quote(value.text())} is not in {os.path.normpath(wanted.parent)}.{hint}")
    return wanted


def _cell(value: Value) -> tuple[float, float]:
    if isinstance(value.node.value, dict):
        return value.block()["x"].positive(), value.block()["y"].positive()
    return value.positive(), value.positive()


def read_height_map(body: Block) -> HeightMap | None:
    if not (value := body.find("height map")):
        return None
    block = value.block()
    if (block.find("heights") is None) == (block.find("file") is None):
        raise block.error("needs either 'heights', as a list of rows, or a 'file'.")
    source = block.optional("file", _file) or _rows(block["heights"])
    cell, height_scale = _cell(block["cell size"]), block.get("height scale", Value.number, 1.0)
    corner = block.optional("origin", Value.xyz)
    content = (source, source.stat().st_mtime_ns) if isinstance(source, Path) else source.tolist()
    digest = hashlib.sha256(repr((content, cell, height_scale, corner)).encode()).hexdigest()
    return HeightMap(
        path=Path(f"height map {digest}"),
        origin=value.origin,
        scale=body.get("scale", Value.positive, 1.0),
        source=source,
        cell=cell,
        height_scale=height_scale,
        corner=corner,
    )
