"""Rows of a panel. Each is a view of some keys of a block, which stays the only copy of their values."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

import numpy as np
from bpy import props

from ambf_sim.description.adf.fields import Value

from .keys import Keys, drop, get, put, put_all, read

Condition = Callable[[Keys], bool]


def _typed(value: float) -> float:
    """The decimal that the user typed, and not its neighbour in single precision."""
    return float(str(np.float32(value)))


def _bare(text: str) -> str:
    return re.sub(r"[\s_]", "", text.lower())


@dataclass(frozen=True)
class Field:
    """Text. `path` is keys joined by dots, and the row is shown `when` that holds for the block."""

    path: str
    default: Any = ""
    label: str = ""
    _: KW_ONLY
    when: Condition = lambda keys: True
    hint: str = ""

    @property
    def name(self) -> str:
        return re.sub(r"\W", "_", self.path.lower())

    @property
    def covers(self) -> tuple[str, ...]:
        """The keys whose values it shows."""
        return (self.path,)

    def define(self, **options: Any) -> Any:
        return props.StringProperty(**options)

    def read(self, keys: Keys) -> Any:
        return read(keys, self.path, Value.text, self.default)

    def write(self, keys: Keys, value: Any) -> None:
        put(keys, self.path, value)


@dataclass(frozen=True)
class Flag(Field):
    def define(self, **options: Any) -> Any:
        return props.BoolProperty(**options)

    def read(self, keys: Keys) -> Any:
        return read(keys, self.path, Value.flag, self.default)


@dataclass(frozen=True)
class Count(Field):
    def define(self, **options: Any) -> Any:
        return props.IntProperty(min=0, **options)

    def read(self, keys: Keys) -> Any:
        return int(np.clip(read(keys, self.path, Value.integer, self.default), -(2**31), 2**31 - 1))


@dataclass(frozen=True)
class Number(Field):
    _: KW_ONLY
    least: float = 0.0
    most: float = 1e12
    unit: str = "NONE"

    def _options(self) -> dict[str, Any]:
        return {"min": self.least, "max": self.most, "unit": self.unit, "precision": 5, "step": 1}

    def define(self, **options: Any) -> Any:
        return props.FloatProperty(**self._options(), **options)

    def read(self, keys: Keys) -> Any:
        return read(keys, self.path, Value.bound, self.default)

    def write(self, keys: Keys, value: Any) -> None:
        if _typed(value) != _typed(read(keys, self.path, Value.bound, np.nan)):
            put(keys, self.path, _typed(value))


@dataclass(frozen=True)
class Numbers(Number):
    """A map of numbers, which needs all its `parts`."""

    _: KW_ONLY
    parts: tuple[str, ...] = ("x", "y", "z")

    def _each(self) -> list[Number]:
        pairs = zip(self.parts, np.broadcast_to(self.default, len(self.parts)).tolist(), strict=True)
        return [Number(f"{self.path}.{part}", default) for part, default in pairs]

    def define(self, **options: Any) -> Any:
        return props.FloatVectorProperty(size=len(self.parts), **self._options(), **options)

    def read(self, keys: Keys) -> Any:
        return [each.read(keys) for each in self._each()]

    def write(self, keys: Keys, value: Any) -> None:
        for each, number in zip(self._each(), value, strict=True):
            each.write(keys, number)


@dataclass(frozen=True)
class Integers(Field):
    """A list, as text with commas."""

    def read(self, keys: Keys) -> Any:
        return ", ".join(read(keys, self.path, lambda value: [each.text() for each in value.items()], []))

    def write(self, keys: Keys, value: Any) -> None:
        put(keys, self.path, re.findall(r"[^\s,\[\]]+", value))


@dataclass(frozen=True)
class Switch(Flag):
    """Whether a key is there. It starts as `default`."""

    @property
    def name(self) -> str:
        return f"has_{super().name}"

    @property
    def covers(self) -> tuple[str, ...]:
        return ()

    def read(self, keys: Keys) -> Any:
        return get(keys, self.path) is not None

    def write(self, keys: Keys, value: Any) -> None:
        if value != self.read(keys):
            put(keys, self.path, self.default) if value else drop(keys, self.path)


@dataclass(frozen=True)
class NotBlank(Flag):
    """Off writes an empty text, which means none, where an absent key would mean the default."""

    @property
    def name(self) -> str:
        return f"has_{super().name}"

    def read(self, keys: Keys) -> Any:
        return get(keys, self.path) != ""

    def write(self, keys: Keys, value: Any) -> None:
        if value != self.read(keys):
            drop(keys, self.path) if value else put(keys, self.path, "")


@dataclass(frozen=True)
class Choice(Field):
    """One of some words.

    Attributes:
        starters: For a choice, the keys that it needs, with values for those that are absent.
        unfit: Given the old choice and the new one, the keys that no longer make sense.
    """

    _: KW_ONLY
    choices: tuple[str, ...]
    aliases: Mapping[str, str] = field(default_factory=dict)
    starters: Mapping[str, Keys] = field(default_factory=dict)
    unfit: Callable[[str, str], tuple[str, ...]] = lambda old, new: ()

    def define(self, **options: Any) -> Any:
        labels = [re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", each).title() for each in self.choices]
        labels = [label.upper() if label in ("Imu", "P2P") else label for label in labels]
        return props.EnumProperty(items=[(*pair, "") for pair in zip(self.choices, labels, strict=True)], **options)

    def chosen(self, keys: Keys) -> str:
        text = read(keys, self.path, Value.text, "").lower()
        word = _bare(self.aliases.get(text, text))
        return next((each for each in self.choices if _bare(each) == word), str(self.default))

    def among(self, *choices: str) -> Condition:
        return lambda keys: self.chosen(keys) in choices

    def read(self, keys: Keys) -> Any:
        return self.choices.index(self.chosen(keys))

    def write(self, keys: Keys, value: Any) -> None:
        old, new = self.chosen(keys), self.choices[value]
        if new != old:
            drop(keys, *self.unfit(old, new))
        self._mark(keys, new)
        put_all(keys, {path: each for path, each in self.starters.get(new, {}).items() if get(keys, path) is None})

    def _mark(self, keys: Keys, choice: str) -> None:
        put(keys, self.path, choice)


@dataclass(frozen=True)
class Variant(Choice):
    """Which of several keys is there. `path` only names the row."""

    @property
    def covers(self) -> tuple[str, ...]:
        return ()

    def chosen(self, keys: Keys) -> str:
        return next((each for each in self.choices if get(keys, each) is not None), str(self.default))

    def _mark(self, keys: Keys, choice: str) -> None:
        drop(keys, *(each for each in self.choices if each != choice))
