"""ADF blocks as plain data whose scalars stay text, so that a value nobody changes comes back to the letter."""

from __future__ import annotations

import re
import tempfile
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, TypeVar

import yaml

from ambf_sim.description.adf.fields import Block, Document, Value
from ambf_sim.description.adf.writing import tidy, to_text
from ambf_sim.description.adf.yaml_tree import YamlNode, read_yaml
from ambf_sim.description.specs.common import FileContext
from ambf_sim.errors import DescriptionError, Origin
from ambf_sim.kinds import KINDS

T = TypeVar("T")
Keys = dict[str, Any]

FOLDER_KEYS = ("high resolution path", "low resolution path")
NO_FOLDERS = FileContext(visual_folder=Path(), collision_folder=Path())
_NAMING_KEYS = {
    *KINDS.built_in_keys,
    *("name", "namespace", "parent", "child", "joint", "base", "tip", "jaw", "chassis", "body", "on closing"),
    *("mesh", "collision mesh", *FOLDER_KEYS, "path", "prefix"),
}
_LITERAL = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?|0x[0-9a-fA-F]+|[-+]?\.inf|true|false", re.I | re.A)


class _Unquoted(str):
    """A number or truth value, in the spelling that it came with."""


def _represent(dumper: Any, text: _Unquoted) -> Any:
    return dumper.represent_scalar(dumper.resolve(yaml.ScalarNode, text, (True, False)), str(text))


yaml.SafeDumper.add_representer(_Unquoted, _represent)


class _InMemory(Document):
    def __init__(self) -> None:
        self.warnings, self._blocks = [], {}


def folded(key: str) -> str:
    return " ".join(key.casefold().split())


def data_of(node: YamlNode) -> Any:
    if isinstance(node.value, dict):
        return {key: data_of(each) for key, each in node.value.items()}
    return [data_of(each) for each in node.value] if isinstance(node.value, list) else node.value


def _node_of(data: Any) -> YamlNode:
    if isinstance(data, dict):
        return YamlNode({key: _node_of(each) for key, each in data.items()}, 0, key_lines=dict.fromkeys(data, 0))
    return YamlNode([_node_of(each) for each in data] if isinstance(data, list) else data, 0)


def block_of(keys: Keys, owner: str) -> Block:
    """For the readers of `ambf_sim.description`. Their errors start with `owner`."""
    return Value(_node_of(keys), Origin(Path(owner)), _InMemory()).block()


def spelling(keys: Keys, key: str) -> str:
    """As in the simulator, letter case makes no difference."""
    return key if key in keys else next((written for written in keys if folded(written) == folded(key)), key)


def get(keys: Any, path: str) -> Any:
    """`path` is keys joined by dots. None if it is absent."""
    for key in path.split("."):
        keys = keys.get(spelling(keys, key)) if isinstance(keys, dict) else None
    return keys


def read(keys: Keys, path: str, convert: Callable[[Value], T], default: T) -> T:
    """`default` also stands in for an unreadable value, which the export reports."""
    data = get(keys, path)
    try:
        return default if data is None else convert(Value(_node_of(data), Origin(Path()), _InMemory()))
    except DescriptionError:
        return default


def _as_text(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: _as_text(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_as_text(each) for each in value]
    if value is None or isinstance(value, str):
        return value
    text = str(value).lower() if isinstance(value, bool) else repr(tidy(value)).replace("inf", ".inf")
    return re.sub(r"^(-?\d)e", r"\1.0e", text)  # YAML 1.1 wants the point


def put(keys: Keys, path: str, value: Any) -> None:
    *holders, last = path.split(".")
    for key in holders:
        key = spelling(keys, key)
        if not isinstance(keys.get(key), dict):
            keys[key] = {}
        keys = keys[key]
    keys[spelling(keys, last)] = _as_text(value)


def put_all(keys: Keys, values: Mapping[str, Any]) -> None:
    for path, value in values.items():
        put(keys, path, value)


def drop(keys: Keys, *paths: str) -> None:
    for path in paths:
        above, _, last = path.rpartition(".")
        holder = get(keys, above) if above else keys
        if isinstance(holder, dict):
            holder.pop(spelling(holder, last), None)


def _unquoted(data: Any, is_name: bool = False) -> Any:
    if isinstance(data, dict):
        return {key: _unquoted(each, folded(key) in _NAMING_KEYS) for key, each in data.items()}
    if isinstance(data, list):
        return [_unquoted(each, is_name) for each in data]
    return _Unquoted(data) if isinstance(data, str) and not is_name and _LITERAL.fullmatch(data) else data


def file_text(keys: Keys, comment: str, anchored: Iterable[str]) -> str:
    """Aliases are written out. The `anchored` keys get an anchor again, which tells a reader that they are spare."""
    text = "\n" + to_text(_unquoted(keys), comment)
    for number, key in enumerate(anchored):
        head = "\n" + to_text({key: 0}).removesuffix(" 0\n")
        text = text.replace(head, f"{head} &value{number}", 1)
    return text[1:]


def one_line(data: Any) -> str:
    text: str = yaml.safe_dump([_unquoted(data)], default_flow_style=True, sort_keys=False, width=2**31)
    return text.strip()[1:-1]


def parse(text: str) -> Any:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "value")
        path.write_text(text, encoding="utf-8")
        try:
            return data_of(read_yaml(path))
        except DescriptionError as error:
            raise DescriptionError(
                str(error).replace(f"{path}:1", "The value").replace(str(path), "The value")
            ) from None
