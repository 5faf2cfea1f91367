"""Typed access to a URDF's elements, with errors that point at the line."""

from __future__ import annotations

import math
import re
import shlex
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from ambf_sim.description.adf.fields import LARGEST_NUMBER
from ambf_sim.description.sources import variable
from ambf_sim.description.text import encoding_problem
from ambf_sim.description.xml_tree import Element
from ambf_sim.errors import DescriptionError, Origin, nearest, quote
from ambf_sim.poses import IDENTITY, ZERO, Array, Vector, rotation_from_rpy, transform, vector

__all__ = ["Tag"]

_NUMBER = re.compile(r"[-+]?(?:(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?|inf(?:inity)?)", re.ASCII | re.IGNORECASE)
_DECIMAL_COMMA = re.compile(r"\d,\d")
_OPTIONAL_VARIABLE = re.compile(r"\$\(optenv (\w+) ([^$()]*)\)")  # old versions of xacro left these in
_SUBSTITUTION = re.compile(r"\$[{(]")


def _without_slips(words: list[str], counts: tuple[int, ...]) -> list[str]:
    """pybullet passes over a fourth number in a vector and a second point in a number, so files have them."""
    return [re.sub(r"(\.\d+)\.$", r"\1", word) for word in (words[:3] if counts[0] == 3 and len(words) == 4 else words)]


@dataclass(frozen=True)
class Tag:
    """An element. `owner` names the link or joint that it is in, and the whole file shares `warned`."""

    element: Element
    file: Path
    warned: dict[str, list[Tag]]
    owner: str = ""

    def describe(self, problem: str) -> str:
        return Origin(self.file, self.element.line).describe(f"{self.owner}: {problem}" if self.owner else problem)

    def error(self, problem: str) -> DescriptionError:
        return DescriptionError(self.describe(problem))

    def warn(self, problem: str) -> None:
        self.warned.setdefault(problem, []).append(self)

    def warnings(self) -> Iterator[str]:
        """The whole file's, each once however many places earned it."""
        for problem, tags in self.warned.items():
            others = len({tag.owner for tag in tags}) - 1
            yield tags[0].describe(problem + f" The same goes for {others} more." * bool(others))

    def xacro_error(self) -> DescriptionError:
        stem = re.sub(r"(?i)(\.urdf|\.xacro)+$", "", self.file.name)
        target = self.file.with_name(stem + ("_expanded.urdf" if self.file.suffix.lower() == ".urdf" else ".urdf"))
        command = f"xacro {shlex.quote(str(self.file))} > {shlex.quote(str(target))}"
        return self.error(f"this is xacro, not plain URDF. Run `{command}`, after `pip install xacro` if need be.")

    def every(self, tag: str) -> list[Tag]:
        return [replace(self, element=child) for child in self.element.children if child.tag == tag]

    def find(self, tag: str) -> Tag | None:
        return next(iter(self.every(tag)), None)

    def child(self, tag: str) -> Tag:
        """An empty one when it is absent."""
        return self.find(tag) or replace(self, element=Element(tag, {}, self.element.line))

    def require(self, tag: str) -> Tag:
        if found := self.find(tag):
            return found
        close = nearest(tag, (child.tag for child in self.element.children), cutoff=0.75)
        raise self.error(f"<{self.element.tag}> needs a <{tag}>." + (f" Is <{close}> misspelt?" if close else ""))

    def known(self, *words: str) -> Tag:
        """Itself. Other tools add elements and attributes of their own, so only evident slips get a warning."""
        self.warn_of_slips(self.element.attributes, words, "attribute")
        for child in self.element.children:
            if child.tag not in words:
                replace(self, element=child).warn_of_slips([child.tag], words, "element")
        return self

    def warn_of_slips(self, written: Collection[str], words: Collection[str], noun: str) -> None:
        for word in written:
            if word not in words and (meant := nearest(word, words, cutoff=0.66 if len(word) < 4 else 0.8)):
                self.warn(f"unknown {noun} {quote(word)}, ignored. Did you mean {quote(meant)}?")

    def __contains__(self, key: str) -> bool:
        return bool(self.element.attributes.get(key, "").strip())

    def text(self, key: str, default: str | None = None) -> str:
        if key not in self and default is not None:
            return default
        if key not in self:
            close = nearest(key, self.element.attributes.keys() - {key}, cutoff=0.75)
            hint = f" Is {quote(close)} misspelt?" if close else ""
            raise self.error(f"<{self.element.tag}> needs a value for {quote(key)}.{hint}")
        text = _OPTIONAL_VARIABLE.sub(
            lambda match: variable(match[1], match[2], self.file), self.element.attributes[key]
        )
        if _SUBSTITUTION.search(text):
            raise self.xacro_error()
        if problem := encoding_problem(text):
            raise self.error(problem)
        return text.strip()

    def numbers(self, key: str, *counts: int, least: float = -LARGEST_NUMBER, is_bound: bool = False) -> list[float]:
        """A bound may be infinite, and an enormous one counts as such."""
        text = self.text(key)
        has_decimal_comma = _DECIMAL_COMMA.search(text) and (len(text.split()) > 1 or counts == (1,))
        words = text.replace("\u2212", "-").replace(",", " ").split()
        if not has_decimal_comma and (usable := _without_slips(words, counts)) != words:
            self.warn(f"{quote(text)} is taken as {quote(' '.join(usable))} for {quote(key)}.")
            words = usable
        wanted = "a number" if counts == (1,) else f"{counts[0]} numbers"
        if has_decimal_comma or len(words) not in counts or not all(map(_NUMBER.fullmatch, words)):
            hint = " Write decimals with a point." if has_decimal_comma else ""
            raise self.error(f"<{self.element.tag}> needs {wanted} for {quote(key)}, not {quote(text)}.{hint}")
        numbers = [float(word) for word in words]
        if is_bound:
            return [math.copysign(math.inf, each) if abs(each) > LARGEST_NUMBER else each for each in numbers]
        if not all(least <= each <= LARGEST_NUMBER for each in numbers):
            extent = f"from {least:g} to {LARGEST_NUMBER:g}"
            raise self.error(f"<{self.element.tag}> needs {wanted} {extent} for {quote(key)}, not {quote(text)}.")
        return numbers

    def number(self, key: str, default: float | None = None, least: float = -LARGEST_NUMBER) -> float:
        return default if default is not None and key not in self else self.numbers(key, 1, least=least)[0]

    def bound(self, key: str) -> float:
        return self.numbers(key, 1, is_bound=True)[0] if key in self else 0.0

    def vector(self, key: str, default: Vector) -> Vector:
        return vector(self.numbers(key, 3)) if key in self else default

    def origin(self) -> Array:
        if not (tag := self.find("origin")):
            return IDENTITY
        if "quat_xyzw" in tag.known("xyz", "rpy"):
            raise tag.error("'quat_xyzw' cannot be read. Give the orientation as 'rpy'.")
        return transform(rotation_from_rpy(*tag.vector("rpy", ZERO)), tag.vector("xyz", ZERO))
