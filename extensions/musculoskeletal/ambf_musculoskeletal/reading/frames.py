"""Bodies, and what the sockets of other components lead to."""

from __future__ import annotations

import posixpath
from collections.abc import Iterable, Mapping
from typing import TypeVar

import numpy as np

from ambf_musculoskeletal.model import Body, Coordinate, Frame, Model
from ambf_musculoskeletal.reading.tags import File, Tag
from ambf_sim.extend import suggestion

T = TypeVar("T")

_DEEPEST = 32
_INERTIA = ("xx", "yy", "zz", "xy", "xz", "yz")


def named(known: Mapping[str, T], reference: Tag, noun: str) -> T:
    """By the last part of a path."""
    name = " ".join(reference.text.split()).rpartition("/")[2]
    if name not in known:
        raise reference.error(f"no {noun} is called {name[:80]!r}.{suggestion(name, known)}")
    return known[name]


def require_names(tags: Iterable[Tag], noun: str) -> None:
    seen: dict[str, Tag] = {}
    for tag in tags:
        if not tag.name or "/" in tag.name:
            raise tag.error(f"each {noun} needs a name, without a slash.")
        if (first := seen.setdefault(tag.name, tag)) is not tag:
            raise tag.error(f"the {noun} of line {first.line} has that name too.")


def read_body(tag: Tag) -> Body:
    parts = tag.numbers("inertia", [tag.number(f"inertia_{each}", 0.0) for each in _INERTIA])
    inertia = parts[[[0, 3, 4], [3, 1, 5], [4, 5, 2]]]
    if np.linalg.eigvalsh(inertia)[0] < -1e-9:
        raise (tag.find("inertia") or tag).error("no body has such an inertia: a principal moment is below 0.")
    return Body(tag.name, tag.line, tag.number("mass", 0.0, 0), tag.numbers("mass_center", (0, 0, 0)), inertia)


class Scope:
    """What references can lead to."""

    def __init__(self, file: File, model: Model, bodies: Mapping[Tag, Body]) -> None:
        self.model, self._bodies = model, bodies
        self.offsets = [each for each in file.model.descendants() if each.kind == "physicaloffsetframe"]
        self._by_path = {each.path: each for each in (*self.offsets, *bodies)}
        self._by_name = {each.name: each for each in bodies}

    def _target(self, socket: Tag) -> Tag:
        assert socket.parent
        path = posixpath.normpath(posixpath.join(socket.parent.path, " ".join(socket.text.split())))
        return self._by_path.get(path) or named(self._by_name, socket, "body or frame")

    def frame_of(self, tag: Tag) -> Frame:
        """Of a body, or of an offset frame."""
        offset = np.eye(4)
        for _ in range(_DEEPEST):
            if tag in self._bodies:
                return Frame(self._bodies[tag], offset)
            offset, tag = (
                tag.placement("orientation", "translation") @ offset,
                self._target(tag.require("socket_parent")),
            )
        raise tag.error(f"its parents go round in a circle, or are over {_DEEPEST} deep.")

    def frame(self, owner: Tag, new: str, old: str, location: str = "", orientation: str = "") -> Frame:
        """That of the socket `new`, or the body that the 3.x layout names in `old`, with an offset."""
        body, offset = self.frame_of(self._target(owner.require(*((old, new) if owner.file.is_old else (new, old)))))
        return Frame(body, offset @ owner.placement(orientation, location))

    def coordinate(self, reference: Tag) -> Coordinate:
        return named(self.model.coordinates, reference, "coordinate")
