"""The keys that have no row in a panel. They are listed, and edited as YAML."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import Any

from ambf_sim.errors import AmbfError, DescriptionError, quote

from . import shapes, soft
from .keys import FOLDER_KEYS, Keys, drop, folded, get, parse, put
from .storage import LISTS, Collection, Object, editing, keys_of, kind_of, notes_of
from .tables import TABLES

_PLACE = ("name", "parent", "location")
_SOLID = (
    *(*_PLACE, *FOLDER_KEYS, "scale", "mesh", "collision mesh"),
    *("collision shape", "collision geometry", "collision offset", "compound collision shape"),
)
_FROM_THE_SCENE = {
    "model": (*LISTS.values(), *FOLDER_KEYS),
    "body": _SOLID,
    "soft_body": _SOLID,
    "ghost": _SOLID,
    "joint": (
        *(*_PLACE, "child", "parent pivot", "parent axis", "child pivot", "child axis"),
        *("offset", "child offset", "joint offset"),
    ),
    "sensor": (*_PLACE, "joint", "mesh"),
    "camera": (*_PLACE, "look at", "up", "field view angle", "clipping plane", "orthographic view width"),
    "light": (*_PLACE, "direction", "cutoff angle"),
}


def _from_the_scene(holder: Object | Collection) -> set[str]:
    own = _FROM_THE_SCENE.get(kind_of(holder), (*_PLACE, "offset"))
    return set(map(folded, (*own, *notes_of(holder).get("identifiers", ()))))


def _uncovered(keys: Keys, above: str, covered: set[str]) -> Iterator[tuple[str, Any]]:
    for key, value in keys.items():
        path = above + key
        if folded(path) in covered:
            continue
        if isinstance(value, dict) and any(each.startswith(f"{folded(path)}.") for each in covered):
            yield from _uncovered(value, f"{path}.", covered)
        else:
            yield path, value


def other_keys(holder: Object | Collection) -> list[tuple[str, Any]]:
    keys = keys_of(holder)
    shown = {folded(path) for row in TABLES.get(kind_of(holder), ()) if row.when(keys) for path in row.covers}
    return list(_uncovered(keys, "", shown | _from_the_scene(holder)))


def redraw(holder: Object | Collection) -> None:
    if getattr(holder, "type", "") == "MESH":
        with contextlib.suppress(DescriptionError):  # it may be half-way through an edit; the export reports it
            shapes.draw_from_keys(holder)


def set_key(holder: Object | Collection, path: str, text: str) -> None:
    """No text removes the key."""
    if not path.strip():
        raise AmbfError("give the key a name, such as 'publish frequency.low'.")
    if folded(path.partition(".")[0]) in _from_the_scene(holder):
        raise AmbfError(f"{quote(path)} follows from the scene. Move or edit the object instead.")
    with editing(holder) as keys:
        shaped = soft.shaped_anchors(keys)
        if not text.strip():
            keys.pop(path) if path in keys else drop(keys, path)
        elif path in keys and get(keys, path) is None:  # the key itself has a dot
            keys[path] = parse(text)
        else:
            put(keys, path.strip(), parse(text))
        if kind_of(holder) == "soft_body" and any(each not in shaped for each in soft.shaped_anchors(keys)):
            raise AmbfError("an anchor with a shape is an object. Press Anchor, or edit that object instead.")
    redraw(holder)
