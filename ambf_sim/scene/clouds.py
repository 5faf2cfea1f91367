"""Point clouds that scripts add to a World. They are drawn, and touch nothing."""

from __future__ import annotations

import reprlib
from collections.abc import Mapping
from typing import Any

import numpy as np

from ambf_sim.description.specs.scenery import PointCloudSpec
from ambf_sim.errors import CommandError
from ambf_sim.scene import checks
from ambf_sim.scene.objects import SceneObject
from ambf_sim.scene.render_scene import MAX_POINTS, Cloud

_MOST_CLOUDS = 256
_USUAL_SIZE, _LARGEST_SIZE = 10.0, 100.0  # pixels
_USUAL_COLOR = (0.1, 0.7, 0.3)


def checked_points(points: Any) -> Any:
    try:
        with np.errstate(over="ignore"):
            return np.array(points, dtype=np.float32)
    except (TypeError, ValueError):
        raise CommandError(f"points must be rows of x, y and z, not {reprlib.repr(points)}.") from None


def with_cloud(
    clouds: Mapping[str, Cloud], objects: Mapping[str, SceneObject], name: str, points: Any, **style: Any
) -> dict[str, Cloud]:
    """`style` has `parent`, `size` and `color`. For those that are None, an ADF block of that name has a say."""
    array = checked_points(points)
    others = {other: cloud for other, cloud in clouds.items() if other != name}
    if not array.size:
        return others
    if array.ndim != 2 or array.shape[1] != 3:
        raise CommandError(f"points must be rows of x, y and z, not an array of shape {array.shape}.")
    if len(others) >= _MOST_CLOUDS or len(array) + sum(len(cloud.points) for cloud in others.values()) > MAX_POINTS:
        raise CommandError(f"a world holds at most {_MOST_CLOUDS} clouds, and {MAX_POINTS:,} points in all.")
    parent, size, color = 0, _USUAL_SIZE, _USUAL_COLOR
    for each in objects.values():
        if isinstance(spec := each.scene_entry.spec, PointCloudSpec) and name in (each.name, spec.name):
            parent, size, color = each.node_number, spec.point_size, spec.material.diffuse if spec.material else color
    if style["parent"] is not None:
        identified = {each.scene_entry.key: each for each in objects.values()}  # as ROS headers name them
        known = identified if not any(style["parent"] in other for other in objects) else objects
        parent = checks.look_up(style["parent"], known, "a parent").node_number
    if style["size"] is not None:
        size = checks.finite(style["size"], "a point's size")
    if style["color"] is not None:
        color = checks.three(style["color"], "a colour")
    return others | {name: Cloud(array[np.isfinite(array).all(axis=1)], parent, min(abs(size), _LARGEST_SIZE), color)}
