"""Typed access to OpenSim's XML, with errors that give the line."""

from __future__ import annotations

import math
import posixpath
import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from ambf_musculoskeletal.curves import Array
from ambf_sim import DescriptionError
from ambf_sim.extend import Element, read_xml, suggestion

_LARGEST = 1e9
_NUMBER = re.compile(r"[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|inf(inity)?)", re.ASCII | re.IGNORECASE)
_FLAGS = {"true": True, "1": True, "false": False, "0": False}
_OLD_VERSIONS, _NEW_VERSION = range(20302, 30001), 40000


def placement(angles: Any = (0, 0, 0), translation: Any = (0, 0, 0)) -> Array:
    """Angles are body-fixed, about x, y and z."""
    frame = np.eye(4)
    frame[:3, 3] = translation
    if np.any(angles):
        frame[:3, :3] = Rotation.from_euler("XYZ", angles).as_matrix()
    return frame


class Tag:
    """A property that is missing or empty takes the value in the file's <defaults>, or else the one that is given."""

    def __init__(self, element: Element, parent: Tag | None, file: File) -> None:
        self._element, self.parent, self.file = element, parent, file
        self.kind, self.type, self.line, self.text = element.tag, element.spelling, element.line, element.text
        self.name = " ".join(element.attributes.get("name", "").split())

    @cached_property
    def children(self) -> list[Tag]:
        return [Tag(each, self, self.file) for each in self._element.children]

    @cached_property
    def path(self) -> str:
        """As sockets spell it."""
        if self.parent is None or self.kind == "model":
            return "/"
        own = self.name or (self.kind if self.kind.endswith("set") or self.kind == "ground" else "")
        return posixpath.join(self.parent.path, own) if own else self.parent.path

    def describe(self, problem: str) -> str:
        owner: Tag | None = self
        while owner and (not owner.name or owner.name == "function"):
            owner = owner.parent
        subject = [f"{owner.type} {owner.name[:80]!r}"] if owner else []
        return (
            f"{self.file.path}:{self.line}: {', '.join(subject + [f'<{self.type}>'] * (owner is not self))}: {problem}"
        )

    def error(self, problem: str) -> DescriptionError:
        return DescriptionError(self.describe(problem))

    def warn(self, problem: str) -> None:
        self.file.warnings.append(self.describe(problem))

    def leave_out(self, consequence: str) -> None:
        self.warn(f"this type is not supported, so {consequence}.")

    def find(self, *keys: str) -> Tag | None:
        """The first of these properties that has something in it."""
        wanted = [key.lower() for key in keys]
        own = (*self.children, *(usual.children if (usual := self.file.defaults.get(self.kind)) else ()))
        return next((each for each in own if each.kind in wanted and (each.text or each.children)), None)

    def require(self, *keys: str) -> Tag:
        if found := self.find(*keys):
            return found
        hint = suggestion(keys[0], [each.type for each in self.children if each.kind != keys[0].lower()])
        raise self.error(f"needs a value for <{keys[0]}>.{hint.replace('Did you mean', 'Is it misspelt as')}")

    def members(self, *keys: str) -> list[Tag]:
        """Of a set, or of a list such as <frames>."""
        holder = self.find(*keys)
        if holder and holder.kind.endswith("set"):
            holder = holder.find("objects")
        return holder.children if holder else []

    def descendants(self) -> Iterator[Tag]:
        for child in (each for each in self.children if each.kind not in ("defaults", "groups")):
            yield child
            yield from child.descendants()

    def flag(self, key: str, default: bool) -> bool:
        if not (found := self.find(key)):
            return default
        if found.text.lower() not in _FLAGS:
            raise found.error(f"expected true or false, found {found.text[:80]!r}.")
        return _FLAGS[found.text.lower()]

    def values(self, count: int | None = None, *, may_be_infinite: bool = False) -> Array:
        words = self.text.replace("\u2212", "-").strip("()").split()
        if not all(map(_NUMBER.fullmatch, words)) or len(words) != (count or len(words)):
            wanted = "a number" if count == 1 else f"{count or 'some'} numbers, parted by spaces"
            raise self.error(
                f"expected {wanted}, found {self.text[:80]!r}.{' Write decimals with a point.' * (',' in self.text)}"
            )
        numbers = np.array(words, float)
        if not may_be_infinite and np.abs(numbers).max(initial=0) > _LARGEST:
            raise self.error(f"its numbers must be of size {_LARGEST:g} or less.")
        return numbers

    def numbers(self, key: str, default: Any, *, may_be_infinite: bool = False) -> Array:
        found = self.find(key)
        return found.values(len(default), may_be_infinite=may_be_infinite) if found else np.array(default, float)

    def number(self, key: str, default: float, least: float = -math.inf, most: float = math.inf) -> float:
        if not (found := self.find(key)):
            return default
        if not least <= (number := float(found.values(1)[0])) <= most:
            raise found.error(f"must be from {least:g} to {min(most, _LARGEST):g}, not {number:g}.")
        return number

    def positive(self, key: str, default: float, most: float = math.inf) -> float:
        return self.number(key, default, 1e-9, most)

    def placement(self, angles: str, translation: str) -> Array:
        return placement(self.numbers(angles, (0, 0, 0)), self.numbers(translation, (0, 0, 0)))

    @property
    def is_on(self) -> bool:
        return not self.flag("isDisabled", False) and self.flag("appliesForce", True) and self.flag("isEnforced", True)


class File:
    def __init__(self, path: Path) -> None:
        self.path, self.warnings, self.defaults = path, list[str](), dict[str, Tag]()
        root = Tag(element := read_xml(path), None, self)
        if root.kind != "opensimdocument" or not (model := root.find("Model")):
            raise root.error("this is no OpenSim model, which is a <Model> in an <OpenSimDocument>.")
        version = element.attributes.get("version", "").strip()
        number = int(version) if re.fullmatch(r"[0-9]{1,9}", version) else 0
        if number not in _OLD_VERSIONS and number < _NEW_VERSION:
            accepted = f"{_OLD_VERSIONS[0]} to {_OLD_VERSIONS[-1]}, and {_NEW_VERSION} or later"
            raise root.error(f"its Version is {version[:80]!r}, but only {accepted} are read. Save it from OpenSim 4.")
        self.model, self.is_old = model, number < _NEW_VERSION
        self.defaults = {each.kind: each for holder in (root, model) for each in holder.members("defaults")}

    def stand_in(self, kind: str) -> Tag:
        """For a component that a file may leave out."""
        return Tag(Element(kind.lower(), {}, self.model.line, spelling=kind), self.model, self)
