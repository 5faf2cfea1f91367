"""What the add-on keeps in a .blend file, on each object and model collection: its `ambf` properties.

Format 1 has `kind`; `block`, the ADF keys as JSON; and `notes`, JSON that says how things were at import.
"""

from __future__ import annotations

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import bpy

from ambf_sim.errors import AmbfError, quote

from .keys import Keys

FORMAT = 1
LISTS = {
    "body": "bodies",
    "soft_body": "soft bodies",
    "joint": "joints",
    "ghost": "ghost objects",
    "sensor": "sensors",
    "actuator": "actuators",
    "camera": "cameras",
    "light": "lights",
}
SOLIDS = ("body", "soft_body", "ghost")
PIECES = ("shape", "anchor", "collision_mesh")  # children that are written into their parent's block

# Blender's classes have no types.
Object = Any
Collection = Any


def kind_of(holder: Object | Collection | None) -> str:
    return str(holder.ambf.kind) if holder else ""


def require_readable(holder: Object | Collection) -> None:
    if holder.ambf.format > FORMAT:
        raise AmbfError(
            f"{quote(holder.name)} was saved in format {holder.ambf.format} by a newer AMBF add-on. "
            f"This one reads up to format {FORMAT}: update it."
        )


def _load(holder: Object | Collection, name: str) -> Keys:
    require_readable(holder)
    loaded: Keys = json.loads(getattr(holder.ambf, name) or "{}")
    return loaded


def keys_of(holder: Object | Collection) -> Keys:
    """A copy."""
    return _load(holder, "block")


def notes_of(holder: Object | Collection) -> Keys:
    return _load(holder, "notes")


def note(holder: Object | Collection, **notes: Any) -> None:
    holder.ambf.notes = json.dumps(notes_of(holder) | notes)


def store(holder: Object | Collection, kind: str, keys: Keys, **notes: Any) -> None:
    holder.ambf.format, holder.ambf.kind = FORMAT, kind
    holder.ambf.block, holder.ambf.notes = json.dumps(keys), json.dumps(notes)


@contextmanager
def editing(holder: Object | Collection) -> Iterator[Keys]:
    keys = keys_of(holder)
    yield keys
    holder.ambf.block = json.dumps(keys)


def in_order(holders: Any) -> list[Any]:
    return sorted(holders, key=lambda each: (notes_of(each).get("order", 0), each.name))


def is_present(part: Object | None) -> bool:
    """A deleted object lives on, outside every collection, while something points at it."""
    return bool(part and part.users_collection)


def leave_edit_mode(context: Any) -> None:
    """Otherwise the object would be left in it when another becomes the active one."""
    if context.object and context.object.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")


def pieces_of(owner: Object, kind: str) -> list[Object]:
    return in_order(child for child in owner.children if kind_of(child) == kind and is_present(child))
