"""The named arrays that a package's actuator takes and reports, and their form as messages."""

from __future__ import annotations

import re
from typing import Any, List, NamedTuple, Sequence, Union

from .errors import ClientError
from .messages import message_class

ARRAY_TYPE = "std_msgs/Float64MultiArray"
INPUT_ENDING = re.compile(r"/Command/([a-z][a-z0-9_]*)$")

Dimensions = List[Union[int, List[str]]]  # lengths, or lists of labels


def shape_of(dimensions: Dimensions) -> list[int]:
    return [each if isinstance(each, int) else len(each) for each in dimensions]


def size_of(dimensions: Dimensions) -> int:
    size = 1
    for length in shape_of(dimensions):
        size *= length
    return size


def find(ports: dict[str, Any], name: str, owner: str, noun: str) -> Any:
    if not (isinstance(name, str) and name in ports):
        raise ClientError(f"{owner} has no {noun} {name!r}. It has {', '.join(map(repr, ports)) or 'none'}.")
    return ports[name]


class Reading(NamedTuple):
    """In a message, the label of a dimension holds those of its items, with a line for each."""

    dimensions: Dimensions
    numbers: Sequence[float]

    @classmethod
    def of(cls, message: Any) -> Reading:
        return cls([each.label.split("\n") if each.label else each.size for each in message.layout.dim], message.data)

    def message(self) -> Any:
        made = message_class(ARRAY_TYPE)(data=list(self.numbers))
        dimension, made.layout.dim = message_class("std_msgs/MultiArrayDimension"), []
        for at, (each, length) in enumerate(zip(self.dimensions, shape_of(self.dimensions))):
            label = "" if isinstance(each, int) else "\n".join(each)
            made.layout.dim.append(dimension(label, length, size_of(self.dimensions[at:])))
        return made
