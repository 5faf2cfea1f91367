"""A model is a collection. Its parts' names in ADF, and their references to each other."""

from __future__ import annotations

import itertools
from collections.abc import Iterable
from typing import Any

import bpy

from ambf_sim.description.adf.fields import Value
from ambf_sim.description.layout import find
from ambf_sim.description.specs.common import collapse_slashes
from ambf_sim.errors import AmbfError, listing, quote

from . import frames
from .keys import Keys, drop, get, put, read
from .storage import LISTS, Collection, Object, editing, in_order, is_present, keys_of, kind_of, note, notes_of, store

_PREFIXES = {"soft_body": "SOFT"}
_FREE_STANDING = ("camera", "light", "ghost", "anchor")


def models_in(scene: Any) -> list[Collection]:
    return in_order(each for each in scene.collection.children_recursive if kind_of(each) == "model")


def objects_of(model: Collection) -> list[Object]:
    """With those of its subcollections, unless these are models themselves."""
    below = (each for child in model.children if kind_of(child) != "model" for each in objects_of(child))
    return list(dict.fromkeys((*model.objects, *below)))


def parts_of(model: Collection) -> list[Object]:
    return in_order(each for each in objects_of(model) if kind_of(each) in LISTS)


def model_of(part: Object | None, scene: Any) -> Collection | None:
    return next((model for model in models_in(scene) if part in objects_of(model)), None)


def current_model(context: Any) -> Collection | None:
    """That of the active object, else the active collection, else the last one made."""
    models = models_in(context.scene)
    active = [model for model in models if model == context.collection]
    return model_of(context.object, context.scene) or next(iter([*active, *reversed(models)]), None)


def next_order(holders: Iterable[Any]) -> int:
    return 1 + max((int(notes_of(each).get("order", 0)) for each in holders if kind_of(each)), default=0)


def new_model(scene: Any, name: str, keys: Keys, **notes: Any) -> Collection:
    model = bpy.data.collections.new(name)
    store(model, "model", keys, order=next_order(models_in(scene)), **notes)
    scene.collection.children.link(model)
    return model


def is_renamed(part: Object) -> bool:
    """Blender may have shortened or numbered its name at import, which is no renaming."""
    return bool(part.name != notes_of(part).get("named"))


def identifiers_in(model: Collection) -> dict[Object, str]:
    """Imported parts keep theirs, since keys that the add-on does not know may refer to them. Copies get new ones."""
    parts = parts_of(model)
    found: dict[Object, str] = {}
    free = set(notes_of(model).get("identifiers", ()))
    for part in sorted(parts, key=is_renamed):
        if (identifier := notes_of(part).get("identifier", "")) in free:
            free.remove(identifier)
            found[part] = identifier
    taken = {*keys_of(model), *found.values()}
    for part in parts:
        if part not in found:
            stem = f"{_PREFIXES.get(kind_of(part), kind_of(part).upper())} {part.name}"
            choices = itertools.chain([stem], (f"{stem} {number}" for number in itertools.count(2)))
            found[part] = next(choice for choice in choices if choice not in taken)
            taken.add(found[part])
    return {part: found[part] for part in parts}


class Directory:
    """The scene's parts, as one model refers to them."""

    def __init__(self, model: Collection, scene: Any) -> None:
        self.own = identifiers_in(model)
        self._keys = {}
        for each in models_in(scene):
            above = read(keys_of(each), "namespace", Value.text, "")
            for part, identifier in (self.own if each == model else identifiers_in(each)).items():
                own = read(keys_of(part), "namespace", Value.text, "")
                self._keys[part] = collapse_slashes(own if own.startswith("/") else above + own) + identifier

    def find(self, text: str, kinds: Iterable[str], asker: Object) -> Object | None:
        fitting = [part for part in self._keys if kind_of(part) in kinds and part != asker]
        own = {self._keys[part]: part for part in fitting if part in self.own}
        others = {self._keys[part]: part for part in fitting if part not in self.own}
        exact = next((part for part in own.values() if self.own[part] == text), None)
        namespace = self._keys[asker].removesuffix(self.own[asker]) if asker in self.own else ""
        return exact or find(text, own) or find(namespace + text, others) or find(text, others)

    def write(self, part: Object, keys: Keys, key: str) -> Object | None:
        """Brings a reference up to date, and returns what it names if that is in the scene."""
        other, text, kinds = linked(part, key), get(keys, key), kinds_for(part, key)
        if other in self._keys and kind_of(other) in kinds:
            if not (isinstance(text, str) and self.find(text, kinds, part) == other):
                put(keys, key, self.own.get(other) or self._keys[other])
            return other
        if text and key not in notes_of(part).get("linked", ()):
            return None  # it names an object of a file that is not in the scene
        if kind_of(part) not in _FREE_STANDING:
            noun = kinds[0]
            raise AmbfError(f"{quote(part.name)} has no {key}. Choose a {noun} for it in the AMBF panel, or delete it.")
        drop(keys, key)
        return None


def is_on_joint(part: Object, keys: Keys) -> bool:
    return kind_of(part) == "sensor" and read(keys, "type", Value.text, "").lower().startswith("force")


def references_of(part: Object, keys: Keys) -> tuple[str, ...]:
    if kind_of(part) == "joint":
        return "parent", "child"
    if kind_of(part) in ("sensor", "actuator", *_FREE_STANDING):
        return ("joint",) if is_on_joint(part, keys) else ("parent",)
    return ()


def kinds_for(part: Object, key: str) -> tuple[str, ...]:
    if key == "joint":
        return ("joint",)
    is_free = kind_of(part) in ("camera", "light", "ghost")
    return tuple(kind for kind in LISTS if kind not in ("joint", "soft_body")) if is_free else ("body",)


def uses_blender_parent(part: Object, key: str) -> bool:
    return key == "parent" and kind_of(part) != "anchor"


def linked(part: Object, key: str) -> Object | None:
    other = part.parent if uses_blender_parent(part, key) else part.ambf.target
    return other if is_present(other) else None


def mark_linked(part: Object, key: str, is_linked: bool) -> None:
    """The text of a reference that was linked means nothing once its object is gone."""
    others = [each for each in notes_of(part).get("linked", ()) if each != key]
    note(part, linked=[*others, key] if is_linked else others)


def reference_text(part: Object, key: str) -> str:
    if other := linked(part, key):
        return str(other.name)
    return "" if key in notes_of(part).get("linked", ()) else read(keys_of(part), key, Value.text, "")


def set_reference(part: Object, key: str, text: str) -> None:
    """`text` is an object's name, or else an identifier in another file."""
    other = bpy.data.objects.get(text)
    if other and kind_of(other) not in kinds_for(part, key):
        raise AmbfError(f"{quote(text)} cannot be the {key}, which must be one of: {listing(kinds_for(part, key))}.")
    if other and other == linked(part, key):
        return
    if uses_blender_parent(part, key):
        frames.attach(part, other)
    else:
        part.ambf.target = other
    mark_linked(part, key, bool(other))
    note(part, displacement=None)
    with editing(part) as keys:
        if other or not text:
            drop(keys, key)
        else:
            put(keys, key, text)
