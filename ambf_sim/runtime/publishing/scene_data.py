"""A render scene as data for a message, and back.

The simulator may be on another machine, so reading makes only the records that are listed here. A record of any other
class, such as another package's spec, travels as the nearest of its bases that is listed.
"""

from __future__ import annotations

import dataclasses
import functools
import importlib
import pkgutil
import reprlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from ambf_sim.description import specs
from ambf_sim.description.specs.common import Extras
from ambf_sim.errors import AmbfError, Origin
from ambf_sim.poses import Pose
from ambf_sim.scene.render_scene import RenderNode, RenderScene
from ambf_sim.state.codec import DAMAGE
from ambf_sim.state.schema import annotations_of, is_record

# These fields hold what users' own code reads, which may be anything.
_BLANKS: Mapping[str, Any] = {"extras": Extras(), "settings": {}, "data": None}
_SCALARS = (str, int, float, type(None), np.ndarray, np.generic)


@functools.cache
def _known_records() -> dict[str, type]:
    found: list[type] = [RenderScene, RenderNode, Origin, Pose]
    for module in pkgutil.walk_packages(specs.__path__, f"{specs.__name__}."):
        members = vars(importlib.import_module(module.name)).values()
        found += (each for each in members if is_record(each) and each.__module__ == module.name)
    return {f"{each.__module__.rpartition('.')[2]}.{each.__name__}": each for each in found}


@functools.lru_cache(maxsize=256)
def _layout_of(kind: type) -> tuple[str, dict[str, Any]]:
    """The name under which it travels, and the default of each field that does."""
    names = {record: name for name, record in _known_records().items()}
    known: Any = next((base for base in kind.__mro__ if base in names), None)
    if known is None:
        raise AmbfError(f"a {kind.__module__}.{kind.__name__} in a spec cannot be sent to be drawn.")
    if issubclass(known, tuple):
        return names[known], dict.fromkeys(annotations_of(known), dataclasses.MISSING)
    return names[known], {each.name: each.default for each in dataclasses.fields(known) if each.init}


def scene_to_data(scene: RenderScene) -> list[Any]:
    """A table of records, the scene last. A record names another by its row, so what was shared stays shared."""
    table: list[Any] = []
    rows: dict[int, Any] = {}

    def write(value: Any) -> Any:
        if isinstance(value, _SCALARS):
            return value
        if type(value) is tuple or type(value) is list:
            return [write(each) for each in value]
        if isinstance(value, Path):
            return {"path": str(value)}
        if isinstance(value, frozenset):
            return {"set": [write(each) for each in value]}
        if isinstance(value, Mapping):
            return {"map": [[write(key), write(each)] for key, each in value.items()]}
        if id(value) not in rows:
            kind: type = type(value)
            name, defaults = _layout_of(kind)
            fields = {key: _BLANKS[key] if key in _BLANKS else getattr(value, key) for key in defaults}
            table.append([name, {key: write(each) for key, each in fields.items() if each is not defaults[key]}])
            rows[id(value)] = {"row": len(table) - 1}
        return rows[id(value)]

    write(scene)
    return table


def scene_from_data(table: Any) -> RenderScene:
    records: list[Any] = []
    known = _known_records()

    def read(value: Any) -> Any:
        if isinstance(value, list):
            return tuple(map(read, value))
        if not isinstance(value, dict):
            return value
        ((tag, content),) = value.items()
        return makers[tag](read(content))

    makers: dict[str, Any] = {"row": records.__getitem__, "path": Path, "set": frozenset, "map": dict}
    try:
        for name, fields in table:
            if name not in known:
                raise AmbfError(f"the simulator has sent a {reprlib.repr(name)}, which is no part of a scene.")
            records.append(known[name](**{key: read(each) for key, each in fields.items()}))
        if not isinstance(scene := records[-1], RenderScene):
            raise TypeError("it ends in something else")
    except DAMAGE as error:
        raise AmbfError(f"the scene that the simulator has sent is damaged ({error}).") from None
    return scene
