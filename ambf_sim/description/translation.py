"""Model files of other formats, which are translated into ADF's keys and then read as those."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, ClassVar

from ambf_sim.description.adf.fields import Document
from ambf_sim.description.adf.model import ModelSpec, model_of
from ambf_sim.description.adf.yaml_tree import YamlNode
from ambf_sim.description.specs.attachments import CustomActuatorSpec
from ambf_sim.parameters import Parameter

__all__ = ["Importer", "Translation"]


@dataclass(frozen=True, kw_only=True)
class Translation:
    """A file as the keys of an ADF model.

    Attributes:
        lines: By top-level key, the line of the file that messages about that block give.
        data: By the identifier of a custom actuator, anything that it needs and keys cannot say.
    """

    keys: Mapping[str, Any]
    lines: Mapping[str, int] = field(default_factory=dict)
    warnings: Sequence[str] = ()
    data: Mapping[str, Any] = field(default_factory=dict)


class Importer:
    """Reads a format. `parameters` are the options that `World.load` takes for it."""

    parameters: ClassVar[Mapping[str, Parameter]] = {}

    def translate(self, path: Path, settings: Mapping[str, Any]) -> Translation:
        """Raises `DescriptionError` for a file that cannot be used."""
        raise NotImplementedError("an importer needs a method 'translate'")


def _node(value: Any, line: int) -> YamlNode:
    if isinstance(value, dict):
        return YamlNode(
            {key: _node(each, line) for key, each in value.items()}, line, key_lines=dict.fromkeys(value, line)
        )
    return YamlNode([_node(each, line) for each in value] if isinstance(value, list) else str(value), line)


def translated_model(translation: Translation, path: Path) -> ModelSpec:
    lines, data = {key: translation.lines.get(key, 0) for key in translation.keys}, translation.data
    root = YamlNode({key: _node(value, lines[key]) for key, value in translation.keys.items()}, 0, key_lines=lines)
    model = model_of(Document(path, "a model", root))
    objects = (
        replace(each, data=data.get(each.identifier)) if isinstance(each, CustomActuatorSpec) else each
        for each in model.objects
    )
    return replace(model, objects=tuple(objects), warnings=(*translation.warnings, *model.warnings))
