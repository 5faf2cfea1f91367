"""An update of a record, taken apart into one value for each innermost field, which a topic of its own can carry."""

from __future__ import annotations

import functools
import operator
import typing
from collections.abc import Iterator, Mapping
from typing import Annotated, Any, NamedTuple

import numpy as np

from ambf_sim.poses import Pose
from ambf_sim.state import codec
from ambf_sim.state.schema import Field, annotations_of, field_in, fields_of, is_record

_NUMBERS: Mapping[Any, Any] = {np.ndarray: None, bool: bool, int: np.int64, float: float}


class _Leaf(NamedTuple):
    path: tuple[str, ...]
    kind: Any
    field: Field | None


def _walk(record: type, above: tuple[str, ...]) -> Iterator[_Leaf]:
    for name, annotation in annotations_of(record).items():
        is_annotated = typing.get_origin(annotation) is Annotated
        kind = typing.get_args(annotation)[0] if is_annotated else annotation
        if is_record(kind) and kind is not Pose:
            yield from _walk(kind, (*above, name))
        else:
            yield _Leaf((*above, name), typing.get_origin(kind) or kind, field_in(annotation) if is_annotated else None)


@functools.cache
def _leaves_of(record: type) -> dict[str, _Leaf]:
    return {"/".join(leaf.path): leaf for leaf in _walk(record, ())}


def split(record: type, update: Mapping[str, Any]) -> dict[str, Any]:
    """By a path such as "mesh/cells": an array for a field of numbers, and what `codec.pack` gives for any other.

    Arrays that change in every step are narrowed to float32.
    """
    values: dict[str, Any] = {}
    for name, (path, kind, _) in _leaves_of(record).items():
        if path[0] not in update:
            continue
        value: Any = functools.reduce(operator.getitem, path, update)
        if kind is np.ndarray and (value := np.asarray(value)).dtype.kind not in "biuf":
            raise TypeError(f"{name} is no array of numbers")
        if kind is np.ndarray and value.dtype.kind == "f" and fields_of(record)[path[0]].changes == "every step":
            with np.errstate(over="ignore"):
                values[name] = value.astype(np.float32)
        else:
            values[name] = np.array(value, _NUMBERS[kind]) if kind in _NUMBERS else codec.pack(value)
    return values


def joined(record: type, values: Mapping[str, Any]) -> dict[str, Any]:
    """The reverse of `split`. Raises one of `codec.DAMAGE`."""
    update: dict[str, Any] = {}
    for name, value in values.items():
        path, kind, field = _leaves_of(record)[name]
        if isinstance(value, bytes):
            value = codec.unpack(value)
        elif kind is not np.ndarray:
            value = kind(value.item())
        elif field:
            value = value.astype(field.dtype)
        functools.reduce(lambda fields, key: fields.setdefault(key, {}), path[:-1], update)[path[-1]] = value
    return update
