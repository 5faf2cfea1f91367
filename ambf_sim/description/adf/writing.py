"""Writing ADF as tidy text that AMBF reads too."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from ambf_sim.description.specs.joints import align
from ambf_sim.poses import Array, Numbers, invert, rotation_about, rotation_vector, rpy_of

_DIGITS = 12
_WIDTH = 120
_LONGEST_KEY = 1000  # YAML wants a question mark before a much longer one


def tidy(number: float) -> int | float:
    """Without the noise of arithmetic, and without a point if it is whole."""
    rounded = float(f"{number:.{_DIGITS}g}")
    return int(rounded) if rounded.is_integer() and abs(rounded) < 1e15 else rounded


def _named(keys: str, values: Numbers) -> dict[str, float]:
    return {key: tidy(round(float(value), _DIGITS)) for key, value in zip(keys, values, strict=True)}


def xyz(values: Numbers) -> dict[str, float]:
    return _named("xyz", values)


def pose(frame: Array) -> dict[str, Any]:
    return {"position": xyz(frame[:3, 3]), "orientation": _named("rpy", rpy_of(frame[:3, :3]))}


def joint_geometry(child_in_parent: Array, pivot: Numbers, axis: Numbers) -> dict[str, Any]:
    """The keys that put a child at this pose when the joint is at zero. `pivot` and `axis` are in the parent."""
    rotation, parent_axis = child_in_parent[:3, :3], xyz(np.divide(axis, np.linalg.norm(axis)))
    along = np.array(list(parent_axis.values()), float)
    child_axis = xyz(rotation.T @ along)
    # From the axes as they are written, since a reader's choice of half-turn depends on their rounding.
    offset = rotation_vector(rotation @ align(list(child_axis.values()), along).T) @ along
    keys = {
        "parent pivot": xyz(pivot),
        "parent axis": parent_axis,
        "child pivot": xyz((invert(child_in_parent) @ (*pivot, 1.0))[:3]),
        "child axis": child_axis,
    }
    return keys | {"offset": offset} if abs(offset) > 1e-11 else keys


def exact_joint_geometry(child_in_parent: Array, pivot: Numbers, axis: Numbers) -> dict[str, Any]:
    """With `child orientation` where the axes are nearly in line, as AMBF's keys then miss by a milliradian or so."""
    keys = joint_geometry(child_in_parent, pivot, axis)
    along, child_axis = (list(keys[key].values()) for key in ("parent axis", "child axis"))
    implied = rotation_about(along, keys.get("offset", 0.0)) @ align(child_axis, along)
    is_exact = np.abs(implied - child_in_parent[:3, :3]).max() < 1e-9
    return keys if is_exact else keys | {"child orientation": pose(child_in_parent)["orientation"]}


def _plain(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {str(key): _plain(each) for key, each in value.items()}
    if isinstance(value, np.generic | np.ndarray):
        return _plain(value.tolist())
    if isinstance(value, float):
        return tidy(value)
    if isinstance(value, Path):
        return value.as_posix()
    return [_plain(each) for each in value] if isinstance(value, list | tuple) else value


def _entry(key: str, value: Any, indent: int) -> str:
    """On one line where that fits. Top-level blocks always get a line for each key."""
    margin, label = " " * indent, _flow([key])[1:-1]
    head = f"{margin}{label}:" if len(label) < _LONGEST_KEY else f"{margin}? {label}\n{margin}:"
    line = f"{head} {_flow([value])[1:-1]}"
    is_block = isinstance(value, dict) and indent == 0 and len(value) > 3
    if not (value and isinstance(value, dict | list)) or (len(line) <= _WIDTH and not is_block):
        return line
    if isinstance(value, dict):
        return "\n".join((head, *(_entry(name, each, indent + 2) for name, each in value.items())))
    if not any(isinstance(each, dict | list) for each in value):
        rows = [f"{margin}  ["]
        for word in (_flow([each])[1:-1] for each in value):
            rows += [f"{margin}   "] * (len(rows[-1]) + len(word) >= _WIDTH)
            rows[-1] += f"{word}, "
        return "\n".join((head, *map(str.rstrip, rows)))[:-1] + "]"
    return "\n".join((head, *(_item(each, indent + 2) for each in value)))


def _item(value: Any, indent: int) -> str:
    line = _flow([value])[1:-1]
    if indent + 2 + len(line) > _WIDTH and isinstance(value, dict) and value:
        line = "\n".join(_entry(key, each, indent + 2) for key, each in value.items()).lstrip()
    return f"{' ' * indent}- {line}"


class _Dumper(yaml.SafeDumper):
    def represent_scalar(self, tag: str, value: Any, style: str | None = None) -> yaml.ScalarNode:
        """Odd spaces and line breaks are escaped, since readers tidy them."""
        return super().represent_scalar(tag, value, style if value.isprintable() else '"')


def _flow(value: Any) -> str:
    text = yaml.dump(value, None, _Dumper, default_flow_style=True, sort_keys=False, allow_unicode=True, width=2**30)
    return str(text).rstrip("\n").replace("\u00a0", "\\_")


def to_text(model: Mapping[str, Any], comment: str = "") -> str:
    """The keys in their order, with an empty line before each object's block."""
    lines = [f"# {''.join(filter(str.isprintable, line))}".rstrip() for line in comment.splitlines()]
    for key, value in _plain(model).items():
        is_object = isinstance(value, dict) and "name" in value
        lines += [""] * is_object + [_entry(key, value, 0)]
    return "\n".join(lines) + "\n"
