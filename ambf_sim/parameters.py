"""Declared values: the keys of an extension's block in a file, and the variables of a world."""

from __future__ import annotations

import math
import numbers
import re
import reprlib
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Any

from ambf_sim.errors import CommandError, listing, suggestion

__all__ = ["Parameter"]

_LARGEST = 1e12
_NUMBER = re.compile(r"[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|\.?inf)", re.ASCII)
_FLAGS = dict.fromkeys(("true", "yes", "on", "1"), True) | dict.fromkeys(("false", "no", "off", "0"), False)
_NOUNS = {bool: "true or false", int: "a whole number", float: "a number", str: "text", list: "a list of names"}


@dataclass(frozen=True)
class Parameter:
    """Its type is that of `default`: a bool, int, float, str, tuple of numbers, or list of names.

    Give `bool`, `int`, `float`, `str` or `list` itself for one that a file must have.
    """

    default: Any
    description: str = ""
    _: KW_ONLY
    least: float = -math.inf
    most: float = math.inf
    unit: str = ""
    choices: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self._type not in _NOUNS and not isinstance(self.default, tuple):
            raise TypeError(f"a Parameter is a bool, int, float, str, tuple or list, not {self.default!r}.")

    @property
    def _type(self) -> type:
        return self.default if self._is_required else type(self.default)

    @property
    def _is_required(self) -> bool:
        return isinstance(self.default, type)

    def _expectation(self) -> str:
        if self.choices:
            return f"one of {listing(self.choices)}"
        noun, has_least, has_most = _NOUNS.get(self._type), self.least > -math.inf, self.most < math.inf
        limits = f" from {self.least:g}" * has_least + f" up to {self.most:g}" * has_most
        return (noun or f"{len(self.default)} numbers") + limits + f", in {self.unit}" * bool(self.unit)

    def _number(self, value: Any) -> float:
        if isinstance(value, str) and _NUMBER.fullmatch(text := value.strip().lower().replace("\u2212", "-")):
            value = float(text.replace(".inf", "inf"))
        if isinstance(value, bool) or not isinstance(value, numbers.Real):
            raise ValueError(value)
        number = float(value)
        if not (self.least <= number <= self.most and (abs(number) <= _LARGEST or number == self.default)):
            raise ValueError(value)
        return number

    def _items(self, value: Any) -> list[Any]:
        if isinstance(value, Mapping):
            by_axis = {str(key).lower(): each for key, each in value.items()}
            return [by_axis[axis] for axis in "xyz"]
        return value.strip("()[]").replace(",", " ").split() if isinstance(value, str) else list(value)

    def _converted(self, value: Any) -> Any:
        if self._type is bool:
            return _FLAGS[str(value).strip().lower()]
        if self._type is float:
            return self._number(value)
        if self._type is int and self._number(value).is_integer():
            return int(self._number(value))
        if self._type is str and isinstance(value, str):
            return {each.casefold(): each for each in self.choices}[value.casefold()] if self.choices else value
        if self._type is list and all(isinstance(each, str) for each in self._items(value)):
            return self._items(value)
        if isinstance(self.default, tuple) and len(self._items(value)) == len(self.default):
            return tuple(map(self._number, self._items(value)))
        raise ValueError(value)

    def _checked(self, value: Any, what: str = "") -> Any:
        """From a value, or its text."""
        try:
            return self._converted(value)
        except (KeyError, OverflowError, TypeError, ValueError):
            hint = suggestion(value, self.choices) if isinstance(value, str) else ""
            problem = f"{what} must be {self._expectation()}, not {reprlib.repr(value)}.{hint}"
            raise CommandError(problem.lstrip()) from None


def require_declared(kind: Any) -> None:
    declared = kind.parameters
    if not (isinstance(declared, Mapping) and all(isinstance(each, Parameter) for each in declared.values())):
        raise CommandError(f"{kind.__name__}.parameters must be like {{'gain': Parameter(1.0)}}.")


def as_text(value: Any) -> str:
    if isinstance(value, tuple | list):
        return " ".join(map(as_text, value))
    return str(value).lower() if isinstance(value, bool) else f"{value:.9g}" if isinstance(value, float) else str(value)


def describe(name: str, parameter: Parameter) -> str:
    default = "required" if parameter._is_required else f"default {as_text(parameter.default) or 'none'}"
    return f"{name}: {parameter._expectation()}; {default}. {parameter.description}".rstrip()
