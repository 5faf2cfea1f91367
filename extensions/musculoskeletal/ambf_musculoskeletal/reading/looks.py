"""What is drawn of a body."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from ambf_musculoskeletal.curves import Array
from ambf_musculoskeletal.model import Frame, Look
from ambf_musculoskeletal.reading.tags import Tag, placement
from ambf_sim.extend import find_file

_ONES = (1, 1, 1)


def _existing(folder: Path, parts: list[str]) -> Path | None:
    """In whatever letter case."""
    with contextlib.suppress(OSError, ValueError, StopIteration):
        for part in parts:
            is_there = (folder / part).exists()
            folder /= (
                part if is_there else next(name for name in sorted(os.listdir(folder)) if name.lower() == part.lower())
            )
        return folder if folder.is_file() else None
    return None


def _mesh(reference: Tag, missing: list[Tag]) -> Path | None:
    folder, parts = reference.file.path.absolute().parent, reference.text.replace("\\", "/").split("/")
    places = [(folder, parts), (folder, ["Geometry", *parts]), (folder, ["Geometry", parts[-1]])]
    places += [(Path("/"), parts[1:])] * (not parts[0]) + [(folder.parent, ["Geometry", parts[-1]])]
    places += [
        (Path(each).absolute(), parts[-1:]) for each in os.environ.get("OPENSIM_GEOMETRY", "").split(os.pathsep) if each
    ]
    existing = filter(None, (_existing(*place) for place in places))
    found = find_file(reference.file.path, reference.text, lambda: next(existing, None))
    missing += [] if found else [reference]
    return found


def _shape(tag: Tag, missing: list[Tag]) -> Path | dict[str, Any] | None:
    if tag.kind in ("mesh", "displaygeometry"):
        reference = tag.find("mesh_file", "geometry_file")
        return _mesh(reference, missing) if reference else None
    scale = np.abs(tag.numbers("scale_factors", _ONES))
    if tag.kind == "brick":
        sides = 2 * scale * np.abs(tag.numbers("half_lengths", (0.5, 0.5, 0.5)))
        return {"shape": "box", "geometry": dict(zip("xyz", sides.tolist(), strict=True))}
    if tag.kind in ("sphere", "cylinder"):
        size = {"radius": tag.positive("radius", 1.0 if tag.kind == "sphere" else 0.5) * scale[0]}
        height = {"height": 2 * tag.positive("half_height", 0.5) * scale[1], "axis": "y"}
        return {"shape": tag.kind, "geometry": size | (height if tag.kind == "cylinder" else {})}
    tag.leave_out("it is not drawn")
    return None


def _look(tag: Tag, offset: Array, scale: Array, missing: list[Tag]) -> Look | None:
    style, own = tag.find("Appearance") or tag, tag.numbers("transform", [0] * 6)
    stretch = scale * tag.numbers("scale_factors", _ONES)
    if not (style.flag("visible", True) and stretch.all() and (shape := _shape(tag, missing))):
        return None
    color = np.append(style.numbers("color", _ONES), style.number("opacity", 1.0)).clip(0, 1)
    return Look(shape, offset @ placement(own[:3], own[3:] * scale), stretch, tuple(color.tolist()))


def read_looks(holder: Tag, frame: Frame, missing: list[Tag]) -> Iterator[tuple[Tag, Look | None]]:
    """Of a body or an offset frame. References to absent files are added to `missing`."""
    old = holder.find("VisibleObject")
    scale, own = (
        (old.numbers("scale_factors", _ONES), old.numbers("transform", [0] * 6)) if old else (np.ones(3), np.zeros(6))
    )
    for tag in old.members("GeometrySet") if old else holder.members("attached_geometry"):
        yield tag, _look(tag, frame.offset @ placement(own[:3], own[3:]), scale, missing)


def warn_of(missing: list[Tag]) -> None:
    if names := list(dict.fromkeys(each.text[:80] for each in missing)):
        listed = ", ".join(map(repr, names[:8])) + f" and {len(names) - 8} more" * (len(names) > 8)
        missing[0].warn(
            f"cannot find {listed}, so bones are not drawn; nothing else is affected. "
            "Put them in a folder 'Geometry' beside the model, or name their folder in OPENSIM_GEOMETRY."
        )
