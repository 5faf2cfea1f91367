"""XML as a tree of elements that know their lines. Entities are refused, and nothing else is ever opened."""

from __future__ import annotations

import contextlib
import re
from dataclasses import dataclass, field
from pathlib import Path
from xml.parsers import expat

from ambf_sim.description.adf.yaml_tree import MAX_DEPTH
from ambf_sim.description.text import read_text
from ambf_sim.errors import DescriptionError, Origin

__all__ = ["Element", "read_xml"]

MAX_ELEMENTS = 250_000

_DECLARATION = re.compile(r"<\?xml\s[^<>]{0,200}\?>", re.IGNORECASE)
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f]")
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)


@dataclass(eq=False)
class Element:
    """The tag and the attributes' names are in lower case. `spelling` is the tag as it was written."""

    tag: str
    attributes: dict[str, str]
    line: int
    children: list[Element] = field(default_factory=list)
    spelling: str = ""
    text: str = ""


class _Finished(Exception):
    """The root element has ended."""


def _line_breaks(match: re.Match[str]) -> str:
    return "\n" * match[0].count("\n")


def _tidy(text: str) -> str:
    """Without what robots' own parsers allow and XML does not: `--` in a comment, or text before the declaration."""
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\u00a0", " ")
    text = _COMMENT.sub(lambda match: _line_breaks(match) if match[0].endswith("-->") else match[0], text)
    return _DECLARATION.sub(_line_breaks, text, count=1)


def read_xml(path: Path) -> Element:
    parser = expat.ParserCreate()
    stack, texts, count = [Element("", {}, 0)], [list[str]()], 0

    def refuse(problem: str) -> DescriptionError:
        return DescriptionError(Origin(path, parser.CurrentLineNumber).describe(problem))

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal count
        count += 1
        if count > MAX_ELEMENTS:
            raise refuse(f"holds more than the limit of {MAX_ELEMENTS:,} elements.")
        if len(stack) > MAX_DEPTH:
            raise refuse(f"nested deeper than the limit of {MAX_DEPTH} levels.")
        element = Element(
            tag.lower(), {key.lower(): text for key, text in attributes.items()}, parser.CurrentLineNumber
        )
        element.spelling = tag
        stack[-1].children.append(element)
        stack.append(element)
        texts.append([])

    def end(tag: str) -> None:
        stack.pop().text = "".join(texts.pop()).strip()
        if len(stack) == 1:
            raise _Finished

    def doctype(name: str, system: str | None, public: str | None, has_subset: bool) -> None:
        if system or public or has_subset:
            raise refuse("entities and external references are not expanded. Remove the DOCTYPE, and write values out.")

    parser.StartElementHandler, parser.EndElementHandler, parser.StartDoctypeDeclHandler = start, end, doctype
    parser.CharacterDataHandler, parser.buffer_text = lambda part: texts[-1].append(part), True
    text = _tidy(read_text(path))
    if not text.strip():
        raise DescriptionError(Origin(path).describe("is empty. If a command wrote it, see whether that failed."))
    try:
        with contextlib.suppress(_Finished):
            parser.Parse(text, True)
    except expat.ExpatError as error:
        inside = f" The <{stack[-1].tag}> of line {stack[-1].line} is still open." if len(stack) > 1 else ""
        problem = f"invalid XML: {expat.ErrorString(error.code)}.{inside} Check the tags and quotes here."
        if control := _CONTROL.search(text.split("\n", error.lineno)[error.lineno - 1]):
            problem = f"invalid XML: remove the control character {control[0]!r}."
        raise DescriptionError(Origin(path, error.lineno).describe(problem)) from None
    return stack[0].children[0]
