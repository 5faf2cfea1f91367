"""Height maps as triangles, and the height of those triangles at a place."""

from __future__ import annotations

import io
import re
from pathlib import Path

import numpy as np

from ambf_sim.description.specs.height_maps import HeightMap, problem_with_size
from ambf_sim.description.text import text_of
from ambf_sim.errors import quote
from ambf_sim.geometry import cache
from ambf_sim.geometry.meshes import Indices, Mesh, MeshError
from ambf_sim.poses import Array, moved

_COMMENT = re.compile(r"#(?!DIV/0!|N/A|NAME\?|NULL!|NUM!|REF!|VALUE!).*")  # those are a spreadsheet's failed cells
_MOST_FILE_BYTES = 32 * 2**20
_LARGEST_COORDINATE = 1e6  # m
_EDGE = 1e-9  # of a triangle's size: what lies this far outside it is still on it


def _checked_size(*shape: int) -> None:
    if problem := problem_with_size(shape):
        raise MeshError(problem)


def _from_array_file(path: Path) -> Array:
    try:
        heights = np.lib.format.open_memmap(path, mode="r")
    except Exception as error:  # numpy evaluates the header as a literal, which fails in many ways
        raise MeshError(f"it is not an array that numpy.save wrote ({error})") from None
    _checked_size(*heights.shape)
    if heights.dtype.kind not in "biuf":
        raise MeshError(f"it holds {heights.dtype}, not real numbers")
    return np.array(heights, float)


def _from_table(path: Path) -> Array:
    text = text_of(path.read_bytes()).replace("\u2212", "-")
    lines = [(number, _COMMENT.sub("", line).strip()) for number, line in enumerate(text.splitlines(), 1)]
    lines = [(number, line) for number, line in lines if line.strip(",; \t")]
    has_semicolons = any(";" in line for _, line in lines)  # a spreadsheet that writes decimal commas

    def cells_of(line: str) -> list[str]:
        line = line.replace(",", ".").replace(";", ",") if has_semicolons else line
        return re.split(r"\s*,\s*|\s+", line.replace('"', "").removesuffix(",").strip())

    width = len(cells_of(lines[0][1])) if lines else 0
    _checked_size(max(len(lines), 2), max(width, 2))  # a title makes a table look narrow, and is named below
    heights = np.empty((len(lines), width))
    for row, (number, line) in zip(heights, lines, strict=True):
        if len(cells := cells_of(line)) != width:
            raise MeshError(f"line {number} has {len(cells)} heights, but the first row has {width}")
        for column, cell in enumerate(cells):
            try:
                row[column] = float(cell)
            except ValueError:
                raise MeshError(f"line {number} has {quote(cell)}, which is not a number") from None
    _checked_size(*heights.shape)
    return heights


def _from_image(path: Path) -> Array:
    """Seen from above, as a map is: the top row has the greatest y."""
    from PIL import Image

    try:
        with Image.open(io.BytesIO(path.read_bytes())) as image:
            _checked_size(image.height, image.width)
            white = {"F": 1, "I": 65535}.get(image.mode[0])
            levels: Array = np.array(image if white else image.convert("RGB").convert("L"), float)
            return levels[::-1] / (white or 255)
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        raise MeshError("it is not a readable image. Use PNG, TIFF, NPY or CSV") from None


def _heights(source: Array | Path) -> Array:
    if not isinstance(source, Path):
        return source
    read = {".npy": _from_array_file, ".csv": _from_table, ".tsv": _from_table, ".txt": _from_table}
    try:
        if source.stat().st_size > _MOST_FILE_BYTES:
            raise MeshError(f"it is larger than the limit of {_MOST_FILE_BYTES // 2**20} MiB")
        heights = read.get(source.suffix.lower(), _from_image)(source)
    except OSError as error:
        raise MeshError(error.strerror) from None
    if len(bad := np.argwhere(~np.isfinite(heights))):
        row, column = bad[0]
        raise MeshError(f"the height in row {row + 1}, column {column + 1} is {heights[row, column]}")
    return heights


def _points(height_map: HeightMap) -> Array:
    """By row and column, before the body's scale."""
    heights = _heights(height_map.source)
    xs, ys = (np.arange(count) * size for count, size in zip(heights.shape[::-1], height_map.cell, strict=True))
    corner = height_map.corner or (-xs[-1] / 2, -ys[-1] / 2, 0.0)
    with np.errstate(over="ignore"):
        points: Array = np.stack([*np.meshgrid(xs, ys), heights * height_map.height_scale], axis=-1) + corner
    if not np.abs(points).max() < _LARGEST_COORDINATE:
        raise MeshError(f"it reaches more than {_LARGEST_COORDINATE:g} m. Replace any value that stands for no data")
    return points


def _triangles(grid: Indices) -> Indices:
    """Each cell is split from its least x and y to its greatest. They face up."""
    first, along, across, last = grid[:-1, :-1], grid[:-1, 1:], grid[1:, :-1], grid[1:, 1:]
    return np.stack([first, along, last, first, last, across], axis=2).reshape(-1, 3)


def terrain_mesh(height_map: HeightMap) -> Mesh:
    """Raises `MeshError`."""
    points = _points(height_map)
    faces = _triangles(np.arange(points[..., 0].size, dtype=np.int64).reshape(len(points), -1))
    key = cache.key_of(b"terrain", repr(points.shape).encode(), points.tobytes())
    return Mesh(points.reshape(-1, 3), faces, np.zeros(len(faces), np.int64), key)


def _of_nearest_cell(triangles: Array, x: float, y: float) -> Array:
    (left, front), (right, back) = triangles[0, 0, :2], triangles[-1, 1, :2]
    width, depth = triangles[0, 2, :2] - (left, front)
    columns, rows = round((right - left) / width), round((back - front) / depth)
    column, row = min(max((x - left) // width, 0), columns - 1), min(max((y - front) // depth, 0), rows - 1)
    first = 2 * int(row * columns + column)
    return triangles[first : first + 2]


def height_at(triangles: Array, pose: Array, x: float, y: float) -> float | None:
    """The highest z at which the vertical through x and y meets a `terrain_mesh`'s triangles, placed at `pose`."""
    is_level = np.abs(pose[2, :2]).max() < 1e-12
    local = ((x, y, 0.0) - pose[:3, 3]) @ pose[:3, :3]
    corners = moved(pose, _of_nearest_cell(triangles, local[0], local[1]) if is_level else triangles)
    spokes = corners[..., :2] - (x, y)
    ahead, behind = np.roll(spokes, -1, axis=1), np.roll(spokes, 1, axis=1)
    areas = ahead[..., 0] * behind[..., 1] - ahead[..., 1] * behind[..., 0]
    with np.errstate(all="ignore"):  # a triangle that stands upright has no area from above
        weights = areas / areas.sum(axis=1, keepdims=True)
    inside = ((weights >= -_EDGE) & (weights <= 1 + _EDGE)).all(axis=1)
    return float((weights[inside] * corners[inside, :, 2]).sum(axis=1).max()) if inside.any() else None
