"""The paths of muscles and springs, and what they wrap around."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from ambf_musculoskeletal.curves import polynomial
from ambf_musculoskeletal.model import Frame, Obstacle, Point
from ambf_musculoskeletal.reading.frames import Scope, named
from ambf_musculoskeletal.reading.functions import read_function
from ambf_musculoskeletal.reading.tags import Tag

MOST_POINTS, MOST_WRAPS = 200, 32  # of one path
_SIDES = {"all": np.zeros(3)} | {
    sign + letter: axis * (-1 if sign == "-" else 1)
    for letter, axis in zip("xyz", np.eye(3), strict=True)
    for sign in ("", "+", "-")
}


def read_obstacle(tag: Tag, frame: Frame) -> Obstacle | None:
    """None if it has no effect."""
    if tag.kind == "wrapellipsoid":
        size = tuple(tag.require("dimensions").values(3).tolist())
    elif tag.kind == "wraptorus":
        size = tag.positive("inner_radius", 0.01), tag.positive("outer_radius", 0.05), 1.0
    elif tag.kind in ("wrapcylinder", "wrapsphere"):
        size = tag.positive("radius", 0.05), tag.positive("length", 1.0), 1.0
    else:
        tag.leave_out("paths go straight through it")
        return None
    if min(size) <= 1e-9:
        raise tag.require("dimensions").error("each must be above 0.")
    quadrant = tag.find("quadrant")
    if quadrant and quadrant.text.lower() not in (*_SIDES, "unassigned"):
        raise quadrant.error(f"expected all, or an axis such as x or -y, found {quadrant.text[:80]!r}.")
    side = _SIDES.get(quadrant.text.lower() if quadrant else "all", _SIDES["all"])
    place = Frame(frame.body, frame.offset @ tag.placement("xyz_body_rotation", "translation"))
    return (
        Obstacle(tag.kind.removeprefix("wrap"), place, (size[0], size[1], size[2]), side)
        if tag.flag("active", True)
        else None
    )


def read_point(tag: Tag, scope: Scope) -> Point:
    is_moving = tag.kind == "movingpathpoint"
    point = Point(scope.frame(tag, "socket_parent_frame", "body", "" if is_moving else "location"))
    if tag.kind == "conditionalpathpoint":
        low, high = tag.numbers("range", (0, 0), may_be_infinite=True).tolist()
        point.condition = scope.coordinate(tag.require("socket_coordinate", "coordinate")), low, high
    for letter in "xyz" if is_moving else "":
        function, driver = (
            tag.find(f"{letter}_location"),
            tag.find(f"socket_{letter}_coordinate", f"{letter}_coordinate"),
        )
        point.movers.append(
            (read_function(function) if function else polynomial(0), scope.coordinate(driver) if driver else None)
        )
    if tag.kind not in ("pathpoint", "conditionalpathpoint", "movingpathpoint"):
        tag.leave_out("it stays at its <location>")
    return point


def _wrap(tag: Tag, obstacles: Mapping[str, Obstacle | None], count: int) -> tuple[Obstacle, int, int] | None:
    obstacle = named(obstacles, tag.require("wrap_object"), "wrap object")
    first, last = tag.numbers("range", (-1, -1)).astype(int).tolist()
    return (obstacle, max(first, 1) - 1, (count if last < 1 else min(last, count)) - 1) if obstacle else None


def read_path(
    owner: Tag, place: str, scope: Scope, obstacles: Mapping[str, Obstacle | None]
) -> tuple[list[Point], list[tuple[Obstacle, int, int]]]:
    path = owner.require("GeometryPath")
    tags, wraps = path.members("PathPointSet"), path.members("PathWrapSet")
    if not 2 <= len(tags) <= MOST_POINTS or len(wraps) > MOST_WRAPS:
        raise path.error(
            f"needs 2 to {MOST_POINTS} points and at most {MOST_WRAPS} wraps, not {len(tags)} and {len(wraps)}."
        )
    points = [read_point(each, scope) for each in tags]
    for number, (tag, point) in enumerate(zip(tags, points, strict=True), 1):
        own = f"{place}/pathpoints/{tag.name or number}"
        scope.model.list_under(own + f"_{number}" * (own in scope.model.hierarchy), tag.type, point)
    return points, list(filter(None, (_wrap(each, obstacles, len(points)) for each in wraps)))
