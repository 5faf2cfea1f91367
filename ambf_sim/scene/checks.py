"""Refusing bad arguments before they change anything."""

from __future__ import annotations

import math
import reprlib
from collections.abc import Collection, Mapping, Sequence
from typing import Any, Protocol, TypeVar, cast

from ambf_sim.description.adf.fields import LARGEST_NUMBER
from ambf_sim.description.layout import Entry, ends_in
from ambf_sim.errors import CommandError, NameLookupError, listing, quote, suggestion
from ambf_sim.poses import NO_TURN, Pose, Quaternion, Vector


class Nameable(Protocol):
    scene_entry: Entry

    @property
    def name(self) -> str: ...

    @property
    def identifier(self) -> str: ...


T = TypeVar("T")
Named = TypeVar("Named", bound=Nameable)


def finite(value: Any, what: str) -> float:
    try:
        if -LARGEST_NUMBER <= value <= LARGEST_NUMBER:
            return float(value)
    except (TypeError, ValueError):
        pass
    raise CommandError(f"{what} must be a finite number of size {LARGEST_NUMBER:g} or less, not {reprlib.repr(value)}.")


def _numbers(values: Any, count: int, what: str) -> list[float]:
    try:
        fits = len(values) == count and not isinstance(values, str | bytes | Mapping)
    except TypeError:
        fits = False
    if not fits:
        raise CommandError(f"{what} must be {count} numbers, not {reprlib.repr(values)}.")
    return [finite(value, f"each part of {what}") for value in values]


def three(values: Any, what: str) -> Vector:
    x, y, z = _numbers(values, 3, what)
    return x, y, z


def unit_quaternion(values: Any, what: str) -> Quaternion:
    x, y, z, w = _numbers(values, 4, what)
    norm = math.hypot(x, y, z, w)
    # A message whose orientation was never filled in holds zeros, and AMBF takes that for no rotation.
    return (x / norm, y / norm, z / norm, w / norm) if norm > 1e-6 else NO_TURN


def pose(position: Any, quaternion: Any, owner: str) -> Pose:
    return Pose(
        three(position, f"the position for {owner}"), unit_quaternion(quaternion, f"the quaternion for {owner}")
    )


def count(value: Any, what: str) -> int:
    if isinstance(value, bool) or not hasattr(value, "__index__") or value < 0:
        raise CommandError(f"{what} must be a whole number, 0 or more, not {reprlib.repr(value)}.")
    return int(value)


def matches(text: str, names: Collection[str]) -> list[str]:
    """The names that `text` fits best: in full, else as a whole name without its namespace, else as any part."""
    whole = [name for name in (text, f"/{text}") if name in names][:1]
    return whole or [name for name in names if ends_in(name, text)] or [name for name in names if text in name]


def look_up(text: Any, by_name: Mapping[str, T], noun: str) -> T:
    """The only item whose name `matches`."""
    if not isinstance(text, str):
        raise NameLookupError(f"the name of {noun} must be text, not {reprlib.repr(text)}.")
    found = matches(text, by_name)
    if len(found) == 1:
        return by_name[found[0]]
    if found:
        advice = f" Give the whole name, such as {quote(found[0])}." if ends_in(found[0], text) else ""
        raise NameLookupError(f"{quote(text)} is ambiguous; it matches {listing(found, text)}.{advice}")
    hint = suggestion(text, (name.rsplit("/", 1)[-1] for name in by_name)) or suggestion(text, by_name)
    raise NameLookupError(f"{quote(text)} is not the name of {noun}.{hint} Known: {listing(by_name, text)}.")


def refer(wanted: Any, objects: Sequence[Named], noun: str) -> Named:
    """One of `objects`: given itself, or by its identifier or name, or a part of either that only it has."""
    if not isinstance(wanted, str):
        if any(wanted is each for each in objects):
            return cast("Named", wanted)
        raise NameLookupError(f"{noun} must be one of this world's, or its name, not {reprlib.repr(wanted)}.")
    spellings = {
        each: (each.scene_entry.key, each.name, each.identifier, each.name.rpartition("/")[2]) for each in objects
    }
    found = [each for each, known in spellings.items() if wanted in known[:2]]
    found = found or [each for each, known in spellings.items() if wanted in known]
    found = found or [each for each, known in spellings.items() if any(ends_in(own, wanted) for own in known[:2])]
    found = found or [each for each, known in spellings.items() if wanted and wanted in known[0]]
    found = found or [each for each in objects if wanted and wanted in each.name]
    if len(found) == 1:
        return found[0]
    names = listing((each.name for each in found or objects), wanted)
    if found:
        raise NameLookupError(f"{quote(wanted)} is ambiguous as {noun}; it matches {names}.")
    hint = suggestion(wanted, (spelling for known in spellings.values() for spelling in known))
    raise NameLookupError(f"{quote(wanted)} is not the name of {noun}.{hint} Known: {names}.")


def dotted(name: str) -> str:
    """A public name as one word, without the usual namespace."""
    return name.removeprefix("/ambf/env/").strip("/").replace("/", ".").replace(" ", "_").replace("=", "_")
