"""The bundled floor, which sinks to stay below the models that are loaded over it.

Models keep the places that their files give them, since scripts count on those. Most of AMBF's lie below z = 0.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, Literal, NamedTuple

import numpy as np

from ambf_sim import library
from ambf_sim.description.layout import Entry
from ambf_sim.errors import quote
from ambf_sim.geometry.primitives import frame_of, half_extents
from ambf_sim.geometry.solids import Solid
from ambf_sim.model.compiler.plan import Coordinates
from ambf_sim.model.mechanisms import BodyPart, Mechanism
from ambf_sim.model.members import MatterPart
from ambf_sim.poses import Array
from ambf_sim.scene.loading.notices import Notice

AMBF_FLOOR = -1.5  # m: where AMBF's own world has it
_TOUCHING = 0.0025  # m: a mesh that is placed on the floor is inside it by a margin or two
_NEAR = 0.02  # m: what is no farther from the floor than this was meant to be on it
_ENDLESS = 1000.0  # m: the reach of the slab that stands for a plane


class Standing(NamedTuple):
    """What a world has besides the floor, and the floor's height."""

    parts: Mapping[Entry, Any]
    mechanisms: Sequence[Mechanism]
    floor_height: float


class _Span(NamedTuple):
    """From an object's lowest z to its highest."""

    entry: Entry
    bottom: float
    top: float
    freedom: Literal["static", "jointed", "free"] = "free"  # a jointed body hangs from a static one

    def is_inside(self, floor: float) -> bool:
        if self.freedom == "static" and abs(self.top - floor) <= _TOUCHING:  # a ground of the model's own
            return False
        return self.bottom < floor - (0.0 if self.freedom == "jointed" else _TOUCHING)  # that one cannot get out

    def stands_on(self, floor: float) -> bool:
        return -_TOUCHING <= self.bottom - floor <= _NEAR and self.top > self.bottom

    def is_meant_to_stand_on(self, floor: float) -> bool:
        return self.freedom != "jointed" and floor - self.bottom <= min(_NEAR, (self.top - self.bottom) / 4)


def _lowest(solid: Solid, up: Array) -> float:
    """The least of `up` . point over the solid, in the body's frame."""
    meshes = [*solid.hulls, *([] if solid.triangles is None else [solid.triangles])]
    heights = [float((points @ up).min()) - solid.margin for points in meshes]
    for shape in solid.primitives:
        frame, half = frame_of(shape), half_extents(shape)
        x, y, z = np.abs(up @ frame[:3, :3])
        if shape.kind == "box":
            depth = half @ (x, y, z)
        elif shape.kind == "cylinder":
            depth = shape.radius * np.hypot(x, y) + half[2] * z
        else:
            depth = shape.radius + (half[2] - shape.radius) * z
        heights.append(float(up @ frame[:3, 3] - depth))
    return min(heights)


def _is_drawn(body: BodyPart) -> bool:
    return body.spec.appearance.visible and bool(body.spec.appearance.geometry or body.spec.visual_parts)


def _span_of(entry: Entry, body: BodyPart, frame: Array) -> _Span:
    bottom = top = float(frame[2, 3])
    if solid := body.solid:
        bottom, top = bottom + _lowest(solid, frame[2, :3]), top - _lowest(solid, -frame[2, :3])
    if not body.spec.mass:
        return _Span(entry, top if solid and solid.reach > _ENDLESS else bottom, top, "static")
    return _Span(entry, bottom, top, "jointed" if solid else "free")


def _spans(world: Standing, entries: Collection[Entry]) -> Iterator[_Span]:
    """At load. A mechanism that hangs from nothing static has one span for all its bodies."""
    named = {part: entry for entry in entries if isinstance(part := world.parts.get(entry), BodyPart)}
    named = {body: entry for body, entry in named.items() if body.solid or _is_drawn(body)}
    for mechanism in world.mechanisms:
        spans = [_span_of(named[b], b, mechanism.initial_frames[b]) for b in mechanism.bodies if b in named]
        if spans and all(body.spec.mass for body in mechanism.bodies):
            lowest = min(spans, key=lambda each: each.bottom)
            spans = [_Span(lowest.entry, lowest.bottom, max(each.top for each in spans))]
        yield from spans
    for entry in entries:
        if isinstance(part := world.parts.get(entry), MatterPart) and len(heights := part.points(part.initial)[:, 2]):
            yield _Span(entry, float(heights.min()), float(heights.max()))


def bundled_floor(bodies: Iterable[BodyPart]) -> BodyPart | None:
    files = {body.spec.origin.file: body for body in bodies}
    return next((body for file, body in files.items() if library.is_floor(file)), None)


def height_below(
    world: Standing, new: Collection[Entry], *, is_adf: bool, has_run: bool
) -> tuple[float, Notice] | None:
    """The floor's new height and what the user is told, or None if it can stay.

    It goes down to AMBF's height for an ADF model, so that this has the room that it was made for. But a scene that
    is using the floor is disturbed no more than it must be.
    """
    height, spans = world.floor_height, list(_spans(world, new))
    if not (sunk := [each for each in spans if each.is_inside(height)]):
        return None
    earlier = _spans(world, set(world.parts).difference(new))
    standing = (*earlier, *(each for each in spans if each.freedom == "free"))
    is_in_use = has_run or any(each.stands_on(height) for each in standing)
    if is_in_use and not (sunk := [each for each in sunk if each.freedom != "static"]):
        return None  # such as a post that is driven into the floor
    deepest = min(sunk, key=lambda each: each.bottom)
    needs_room = is_adf and not is_in_use and not all(each.is_meant_to_stand_on(height) for each in sunk)
    height = deepest.bottom - _TOUCHING * (deepest.freedom == "jointed")
    if needs_room and not any(each.is_inside(AMBF_FLOOR) for each in sunk):
        height = AMBF_FLOOR
    text = f"The floor goes down to z = {height:.3g} m, as {quote(deepest.entry.name)} would start inside it."
    return height, Notice(text, text + " What stands on it will fall." * is_in_use, is_warning=is_in_use)


def lowered(mechanism: Mechanism, coordinates: Coordinates, height: float) -> Coordinates:
    """For the floor's mechanism, with all that is jointed to it. A floor that is lower already stays."""
    positions = coordinates.positions.copy()
    if positions[0, 2] <= height:
        return coordinates
    positions[mechanism.root_rows, 2] += height - positions[0, 2]
    positions[0, 2] = height
    return coordinates._replace(positions=positions)


def starting_at(mechanism: Mechanism, height: float) -> Mechanism:
    initial = lowered(mechanism, mechanism.initial, height)
    return mechanism if initial is mechanism.initial else replace(mechanism, initial=initial)
