"""YAML as yaml-cpp reads it: scalars stay text, the first duplicate key wins, and only one document counts."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from pathlib import Path

import yaml

from ambf_sim.description.text import read_text
from ambf_sim.errors import DescriptionError, Origin, quote, suggestion

MAX_DEPTH = 64
MAX_NODES = 1_000_000  # with aliases expanded

_Loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_NULLS = {"", "~", "null", "Null", "NULL"}
_ENDS_WITH_KEY = re.compile(r":(\s+&\S+)?(\s+#.*)?$")
_TAB_INDENT = re.compile(r"(?:^|[\r\n]) *\t[ \t]*[^\s#]")
_TAB_AFTER_INDICATOR = re.compile(r"(^ *-|:)\t+")
_LINE_BREAK = re.compile(r"\r\n|\r|\n")
_NO_BREAK_SPACE = re.compile(r"""(?:[ \t-]*|[^"'#]*:)\u00a0""")
_NOT_YAML_LINE_BREAKS = re.compile("[\x85\u2028\u2029]")


@dataclass(eq=False)
class YamlNode:
    """Text, a list or a map, or None for an empty value."""

    value: str | list[YamlNode] | dict[str, YamlNode] | None
    line: int
    is_anchor: bool = False
    size: int = 1
    empty_values: int = 0
    key_lines: dict[str, int] = field(default_factory=dict)


def read_yaml(path: Path) -> YamlNode:
    text = read_text(path)
    _refuse_pasted(text, path)
    if not _TAB_INDENT.search(text):
        return _parse(_tidy(text, 8), path)
    # A tab that is taken too wide breaks the syntax, and one taken too narrow leaves its parent key empty.
    readings, errors = [], []
    for tab_width in (2, 4, 8):
        try:
            readings.append(_parse(_tidy(text, tab_width), path))
        except DescriptionError as error:
            errors.append(error)
    if not readings:
        raise DescriptionError(f"{errors[0]} The file is indented with tabs; try spaces.")
    return min(readings, key=lambda node: node.empty_values)


def _refuse_pasted(text: str, path: Path) -> None:
    """What comes along from a web page or a chat. The parser would blame something else, or read other keys."""
    if "```" not in text and "\u00a0" not in text:
        return
    for number, line in enumerate(_LINE_BREAK.split(text), 1):
        if line.startswith("```"):
            problem = "this is a Markdown code fence, not YAML. Delete the lines that start with ```."
        elif _NO_BREAK_SPACE.match(line):
            problem = "this line has a no-break space (U+00A0), as web pages do. Replace each with a plain space."
        else:
            continue
        raise DescriptionError(Origin(path, number).describe(problem))


def _parse(text: str, path: Path) -> YamlNode:
    try:
        return _compose(text, path)
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        line = mark.line + 1 if mark else 0
        start = f" ({error.context} from line {error.context_mark.line + 1})" if error.context_mark else ""
        has_odd_space = "\u00a0" in "".join(text.split("\n")[line - 1 : line])
        fix = "Replace the no-break space (U+00A0)" if has_odd_space else "Check the indentation, brackets and quotes"
        problem = f"invalid YAML: {error.problem}{start}. {fix} here."
        raise DescriptionError(Origin(path, line).describe(problem)) from None
    except yaml.YAMLError as error:
        reason = getattr(error, "reason", error)
        raise DescriptionError(Origin(path).describe(f"not a YAML text file: {reason}.")) from None


def _tidy(text: str, tab_width: int) -> str:
    """Rewrite tabs, and what yaml-cpp allows and libyaml does not. Line numbers are kept."""
    lines = []
    key_indent = None
    for raw in _LINE_BREAK.split(_NOT_YAML_LINE_BREAKS.sub(" ", text.rstrip("\x1a"))):
        content = raw.strip(" \t")
        indent = len(raw[: len(raw) - len(raw.lstrip(" \t"))].expandtabs(tab_width))
        if not content or content.startswith("#"):
            lines.append("")
            continue
        if key_indent is not None and indent <= key_indent and content.startswith(("{", "[")):
            indent = key_indent + 1
        key_indent = indent if _ENDS_WITH_KEY.search(content) else None
        lines.append(" " * indent + _TAB_AFTER_INDICATOR.sub(r"\1 ", content))
    return "\n".join(lines) + "\n"


@dataclass
class _Open:
    """A list or map whose end has not been read yet."""

    node: YamlNode
    anchor: str | None
    key: YamlNode | None = None

    def add(self, child: YamlNode) -> None:
        self.node.size += child.size
        self.node.empty_values += child.empty_values + (child.value is None)
        items = self.node.value
        if isinstance(items, list):
            items.append(child)
        elif self.key is None:
            self.key = child
        elif isinstance(items, dict):
            name = self.key.value if isinstance(self.key.value, str) else ""
            items.setdefault(name, child)
            self.node.key_lines.setdefault(name, self.key.line)
            self.key = None


def _compose(text: str, path: Path) -> YamlNode:
    anchors: dict[str, YamlNode] = {}
    stack: list[_Open] = []
    total = 0

    def refuse(line: int, problem: str) -> DescriptionError:
        return DescriptionError(Origin(path, line).describe(problem))

    for event in yaml.parse(text, Loader=_Loader):
        line = event.start_mark.line + 1 if event.start_mark else 0
        anchor = None
        if isinstance(event, yaml.ScalarEvent):
            anchor = event.anchor
            node = YamlNode(None if not event.style and event.value in _NULLS else event.value, line, bool(anchor))
            total += 1
        elif isinstance(event, yaml.CollectionStartEvent):
            if len(stack) == MAX_DEPTH:
                raise refuse(line, f"nested deeper than the limit of {MAX_DEPTH} levels.")
            empty: list[YamlNode] | dict[str, YamlNode] = {} if isinstance(event, yaml.MappingStartEvent) else []
            stack.append(_Open(YamlNode(empty, line, bool(event.anchor)), event.anchor))
            total += 1
            continue
        elif isinstance(event, yaml.CollectionEndEvent):
            closed = stack.pop()
            node, anchor = closed.node, closed.anchor
        elif isinstance(event, yaml.AliasEvent):
            name = event.anchor or ""
            if name not in anchors:
                raise refuse(line, f"alias {quote(name)} has no complete anchor above it.{suggestion(name, anchors)}")
            node = anchors[name]
            total += node.size
        else:
            continue
        if total > MAX_NODES:
            raise refuse(line, f"holds more than the limit of {MAX_NODES:,} values, with aliases expanded.")
        if anchor:
            anchors[anchor] = node
        if not stack:
            return node
        stack[-1].add(node)
    return YamlNode(None, 1)
