"""Declared values: the keys of an extension's block in a file, and the variables of a world."""

from __future__ import annotations

import copy
import math
import numbers
import os
import re
import reprlib
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Any

from ambf_sim.errors import CommandError, listing, quote, suggestion

__all__ = ["Parameter", "SettingError"]

_LARGEST = 1e12
_NUMBER = re.compile(r"[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|\.?inf)", re.ASCII)
_FLAGS = dict.fromkeys(("true", "yes", "on", "1"), True) | dict.fromkeys(("false", "no", "off", "0"), False)
_NOUNS = {
    bool: "true or false",
    int: "a whole number",
    float: "a number",
    str: "text",
    list: "a list of names",
    dict: "a dict",
}


def _plain(value: Any) -> Any:
    """As a snapshot or a dataset stores it."""
    if isinstance(value, Mapping):
        return {str(key): _plain(each) for key, each in value.items()}
    return [*map(_plain, value)] if isinstance(value, list | tuple) else getattr(value, "tolist", lambda: value)()


class SettingError(CommandError):
    """Settings that do not fit together. `keys` lead to the one to blame, such as "rotors", 2, "axis"."""

    def __init__(self, problem: str, *keys: str | int) -> None:
        path = "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in keys).lstrip(".")
        super().__init__(f"{quote(path)} {problem}" if keys else problem)
        self.problem, self.keys = problem, keys


@dataclass(frozen=True)
class Parameter:
    """Its type is that of `default`: a bool, int, float, str, dict, tuple of numbers, or list of names.

    Give the type itself, or a tuple of `float`s, for one that has no default.
    """

    default: Any
    description: str = ""
    _: KW_ONLY
    least: float = -math.inf
    most: float = math.inf
    above: float | None = None
    below: float | None = None
    unit: str = ""
    choices: tuple[str, ...] = ()
    items: Mapping[str, Parameter] | None = None
    refers_to: str = ""
    of_class: type | None = None
    is_optional: bool = False
    is_adjustable: bool = False

    def __post_init__(self) -> None:
        if self.value_type not in _NOUNS and not isinstance(self.default, tuple):
            raise TypeError(f"a Parameter is a bool, int, float, str, dict, tuple or list, not {self.default!r}.")

    @property
    def value_type(self) -> type:
        return self.default if isinstance(self.default, type) else type(self.default)

    @property
    def _has_default(self) -> bool:
        return not (isinstance(self.default, type) or (isinstance(self.default, tuple) and float in self.default))

    @property
    def is_required(self) -> bool:
        return not (self._has_default or self.is_optional)

    def fresh_default(self) -> Any:
        """A copy of the default, or None."""
        return copy.deepcopy(self.default) if self._has_default else None

    def expectation(self) -> str:
        """What it takes, in words."""
        if self.choices:
            return f"one of {listing(self.choices)}"
        bounds = {"from": self.least, "above": self.above, "up to": self.most, "below": self.below}
        limits = "".join(
            f" {word} {each:g}" for word, each in bounds.items() if each is not None and math.isfinite(each)
        )
        noun = f"a list of maps with {listing(self.items)}" if self.items else _NOUNS.get(self.value_type)
        return (noun or f"{len(self.default)} numbers") + limits + f", in {self.unit}" * bool(self.unit)

    def _number(self, value: Any) -> float:
        if isinstance(value, str) and _NUMBER.fullmatch(text := value.strip().lower().replace("\u2212", "-")):
            value = float(text.replace(".inf", "inf"))
        if isinstance(value, bool) or not isinstance(value, numbers.Real):
            raise ValueError(value)
        number = float(value)
        if not (self.least <= number <= self.most and (abs(number) <= _LARGEST or number == self.default)):
            raise ValueError(value)
        if (self.above is not None and number <= self.above) or (self.below is not None and number >= self.below):
            raise ValueError(value)
        return number

    def _items(self, value: Any) -> list[Any]:
        if isinstance(value, Mapping):
            by_key = {str(key).lower(): each for key, each in value.items()}
            return [by_key[key] for key in (("low", "high") if "low" in by_key else "xyz")]
        return value.strip("()[]").replace(",", " ").split() if isinstance(value, str) else list(value)

    def _converted(self, value: Any) -> Any:
        if self.is_optional and (value is None or (isinstance(value, str) and value.strip().lower() == "none")):
            return None
        if self.value_type is bool:
            return _FLAGS[str(value).strip().lower()]
        if self.value_type is float:
            return self._number(value)
        if self.value_type is int and self._number(value).is_integer():
            return int(self._number(value))
        if self.value_type is str and isinstance(value := os.fspath(value), str):
            return {each.casefold(): each for each in self.choices}[value.casefold()] if self.choices else value
        if self.value_type is dict and isinstance(value, Mapping):
            return _plain(value)
        if self.items and isinstance(value, list | tuple):
            return [settings_from(self.items, dict(each), "an item") for each in value]
        if self.value_type is list and not self.items and all(isinstance(each, str) for each in self._items(value)):
            return self._items(value)
        if isinstance(self.default, tuple) and len(self._items(value)) == len(self.default):
            return tuple(map(self._number, self._items(value)))
        raise ValueError(value)

    def checked(self, value: Any, what: str = "") -> Any:
        """From a value, or its text. Raises `CommandError`, which calls it `what`."""
        try:
            return self._converted(value)
        except (KeyError, OverflowError, TypeError, ValueError):
            hint = suggestion(value, self.choices) if isinstance(value, str) else ""
            problem = f"{what} must be {self.expectation()}, not {reprlib.repr(value)}.{hint}"
            raise CommandError(problem.lstrip()) from None


def require_declared(kind: Any) -> None:
    declared = kind.parameters
    if not (isinstance(declared, Mapping) and all(isinstance(each, Parameter) for each in declared.values())):
        raise CommandError(f"{kind.__name__}.parameters must be like {{'gain': Parameter(1.0)}}.")


def checked_changes(declared: Mapping[str, Parameter], given: Mapping[str, Any], owner: str) -> dict[str, Any]:
    """From keyword arguments, in which an underscore stands for a space."""
    given = {key if key in declared else str(key).replace("_", " "): value for key, value in given.items()}
    for key in (key for key in given if key not in declared):
        raise CommandError(f"{owner} takes no {quote(key)}.{suggestion(key, declared)} It takes {listing(declared)}.")
    return {key: declared[key].checked(value, f"{owner}'s {quote(key)}") for key, value in given.items()}


def settings_from(declared: Mapping[str, Parameter], given: Mapping[str, Any], owner: str) -> dict[str, Any]:
    changes = checked_changes(declared, given, owner)
    for key in (key for key, each in declared.items() if each.is_required and key not in changes):
        raise CommandError(f"{owner} needs {quote(key)}: {declared[key].expectation()}.")
    return {key: changes[key] if key in changes else each.fresh_default() for key, each in declared.items()}


def as_text(value: Any) -> str:
    if isinstance(value, tuple | list):
        return " ".join(map(as_text, value))
    if isinstance(value, bool) or value is None:
        return str(value).lower()
    return f"{value:.9g}" if isinstance(value, float) else str(value)


def describe(name: str, parameter: Parameter) -> str:
    default = "required" if parameter.is_required else f"default {as_text(parameter.fresh_default()) or 'none'}"
    return f"{name}: {parameter.expectation()}; {default}. {parameter.description}".rstrip()
