"""Joints, each as a list of axes; and their coordinates."""

from __future__ import annotations

import math

import numpy as np

from ambf_musculoskeletal.curves import polynomial
from ambf_musculoskeletal.model import Axis, Coordinate, Frame, Joint
from ambf_musculoskeletal.reading.frames import Scope, named
from ambf_musculoskeletal.reading.functions import function_in, read_function
from ambf_musculoskeletal.reading.tags import Tag

# The axes in the order in which they apply: a capital turns. The digit says which coordinate it has.
_STANDARD = {
    "WeldJoint": "",
    "PinJoint": "Z0",
    "SliderJoint": "x0",
    "UniversalJoint": "X0 Y1",
    "GimbalJoint": "X0 Y1 Z2",
    "BallJoint": "X0 Y1 Z2",
    "PlanarJoint": "x1 y2 Z0",
    "FreeJoint": "x3 y4 z5 X0 Y1 Z2",
}
_LAYOUTS = {name.lower(): layout.split() for name, layout in _STANDARD.items()}
_CUSTOM = ("rotation1", "rotation2", "rotation3", "translation1", "translation2", "translation3")


def coordinates_in(joint: Tag) -> list[Tag]:
    return joint.members("coordinates", "CoordinateSet")


def _coordinate(tag: Tag) -> Coordinate:
    low, high = sorted(tag.numbers("range", (-math.inf, math.inf), may_be_infinite=True).tolist())
    value, is_clamped = tag.number("default_value", 0.0), tag.flag("clamped", False)
    if is_prescribed := tag.flag("prescribed", False):
        tag.warn("prescribed motion is not supported, so it is locked at its default value.")
    value, is_locked = min(max(value, low), high) if is_clamped else value, tag.flag("locked", False) or is_prescribed
    return Coordinate(tag.name, value, tag.number("default_speed_value", 0.0), low, high, is_clamped, is_locked)


def _custom_axis(tag: Tag, place: int, own: dict[str, Coordinate]) -> Axis:
    direction, function, reference = (
        tag.numbers("axis", np.eye(3)[place % 3]),
        function_in(tag),
        tag.find("coordinates"),
    )
    if (size := np.linalg.norm(direction)) < 1e-9:
        raise tag.require("axis").error("is a direction, so it cannot be all zeros.")
    if reference and reference.text not in own and len(reference.text.split()) > 1:
        raise reference.error("an axis that depends on several coordinates is not supported.")
    coordinate = named(own, reference, "coordinate of this joint") if reference else None
    curve = read_function(function) if function else polynomial(0.0, float(coordinate is not None))
    return Axis(place < 3, direction / size, curve, coordinate)


def _custom_axes(tag: Tag, own: dict[str, Coordinate]) -> list[Axis]:
    axes = {}
    for count, each in enumerate(each for each in tag.members("SpatialTransform") if each.kind == "transformaxis"):
        if (place := _CUSTOM.index(each.name.lower()) if each.name.lower() in _CUSTOM else count) in axes or place > 5:
            raise each.error(f"a joint has one each of {', '.join(_CUSTOM)}.")
        axes[place] = _custom_axis(each, place, own)
    return [axes[place] for place in (3, 4, 5, 0, 1, 2) if place in axes]


def inverted(axes: list[Axis]) -> list[Axis]:
    return [each._replace(direction=-each.direction) for each in reversed(axes)]


def read_joint(tag: Tag, scope: Scope, holder: Frame | None) -> Joint:
    """In the 3.x layout, the child is the `holder`."""
    own = [_coordinate(each) for each in coordinates_in(tag)]
    if tag.kind == "customjoint":
        axes = _custom_axes(tag, {each.name: each for each in own})
    elif (layout := _LAYOUTS.get(tag.kind)) is None:
        raise tag.error(f"this type of joint is not supported. These are: {', '.join(_STANDARD)} and CustomJoint.")
    elif len(own) > len(layout):
        raise tag.error(f"has {len(own)} coordinates, but this type has {len(layout)}.")
    else:
        own += [
            Coordinate(f"{tag.name}_coord_{at}", 0, 0, -math.inf, math.inf, False, False)
            for at in range(len(own), len(layout))
        ]
        directions = dict(zip("xyz", np.eye(3), strict=True))
        axes = [
            Axis(letter.isupper(), directions[letter.lower()], polynomial(0, 1), own[int(at)])
            for letter, at in map(tuple, layout)
        ]
    scope.model.coordinates.update((each.name, each) for each in own)
    parent = scope.frame(tag, "socket_parent_frame", "parent_body", "location_in_parent", "orientation_in_parent")
    child = (
        Frame(holder.body, tag.placement("orientation", "location"))
        if holder
        else scope.frame(tag, "socket_child_frame", "")
    )
    spins = own[:3] if tag.kind in ("balljoint", "freejoint") else []
    return Joint(tag.name, tag.line, parent, child, inverted(axes) if tag.flag("reverse", False) else axes, spins)
