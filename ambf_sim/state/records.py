"""Between records and plain data, in which a record is a dict of its fields by name."""

from __future__ import annotations

import reprlib
import types
import typing
from collections.abc import Mapping
from typing import Annotated, Any, Literal, TypeVar

import numpy as np

from ambf_sim.poses import Pose
from ambf_sim.state.schema import Field, annotations_of, field_in, fields_of, is_record

T = TypeVar("T")
_SCALARS: dict[Any, Any] = {bool: (bool, np.bool_), int: (int, np.integer), float: (int, float, np.number)}


class MisfitError(ValueError):
    """Data that is not what its schema says."""


def plain(value: Any) -> Any:
    """Lists and dicts are users' own data, and are left as they are. Arrays are not copied."""
    if isinstance(value, Pose):
        return value
    if is_record(type(value)):
        record: type = type(value)
        fields = annotations_of(record).items()
        return {name: getattr(value, name) if own is Any else plain(getattr(value, name)) for name, own in fields}
    if isinstance(value, Mapping):
        return {key: plain(each) for key, each in value.items()}
    return tuple(map(plain, value)) if type(value) is tuple else value


def typed(record: type[T], data: Any) -> T:
    """The record that plain data stands for, with every type, shape and index checked. A record is left as it is."""
    checked: T = data if isinstance(data, record) else typed_as(record, data)
    return checked


def typed_as(annotation: Any, data: Any, name: str = "it") -> Any:
    return _Reader().read(annotation, data, name)


class _Reader:
    """Of one record and those within it, which share their named lengths."""

    def __init__(self) -> None:
        self._lengths: dict[str, int] = {}

    def read(self, annotation: Any, data: Any, name: str, field: Field | None = None) -> Any:
        origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
        if annotation is Any:
            return data
        if is_record(annotation) and annotation is not Pose and isinstance(data, annotation):
            return self._known(data)
        if origin is Annotated:
            field = field_in(annotation)
            return (_Reader() if field.has_own_lengths else self).read(arguments[0], data, name, field)
        if origin in (typing.Union, types.UnionType):
            return self._one_of(arguments, data, name, field)
        if np.ndarray in (origin, annotation) and isinstance(data, np.ndarray):
            return self._array(field, data, name) if field else data
        if origin is tuple and isinstance(data, tuple | list):
            kinds = arguments[:1] * len(data) if arguments[-1] is ... else arguments
            if len(kinds) == len(data):
                return tuple(self.read(kind, each, name) for kind, each in zip(kinds, data, strict=True))
        if origin in (Mapping, dict) and isinstance(data, Mapping):
            keys, values = arguments
            return {self.read(keys, key, name): _Reader().read(values, each, name) for key, each in data.items()}
        if annotation is Pose and isinstance(data, Pose):
            return self._record(Pose, data._asdict())
        if is_record(annotation) and isinstance(data, Mapping):
            return self._record(annotation, data)
        if annotation in _SCALARS and isinstance(data, _SCALARS[annotation]):
            return annotation(data)
        if (origin is Literal and isinstance(data, str) and data in arguments) or type(data) is annotation:
            return data
        raise MisfitError(f"{name} cannot be {reprlib.repr(data)}")

    def _known(self, record: Any) -> Any:
        """It needs no check, but the fields beside it must agree with its lengths."""
        for name, field in fields_of(type(record)).items():
            for own, length in zip(field.shape, getattr(getattr(record, name), "shape", ()), strict=False):
                if isinstance(own, str):
                    self._lengths.setdefault(own, length)
        return record

    def _one_of(self, choices: tuple[Any, ...], data: Any, name: str, field: Field | None) -> Any:
        if data is None and type(None) in choices:
            return None
        *earlier, last = (each for each in choices if each is not type(None))
        for choice in earlier:
            try:
                return self.read(choice, data, name, field)
            except MisfitError:
                continue
        return self.read(last, data, name, field)

    def _record(self, record: Any, data: Mapping[str, Any]) -> Any:
        """A field that the data lacks takes its default, so a release may add one."""
        annotations = annotations_of(record)
        if unknown := data.keys() - annotations.keys():
            raise MisfitError(f"there is no field {reprlib.repr(unknown.pop())}")
        fields = {name: self.read(own, data[name], name) for name, own in annotations.items() if name in data}
        try:
            return record(**fields)
        except TypeError:
            raise MisfitError(
                f"one of {', '.join(name for name in annotations if name not in data)} is missing"
            ) from None

    def _array(self, field: Field, array: Any, name: str) -> Any:
        """Compiled code trusts these sizes and indices."""
        lengths = zip(field.shape, array.shape, strict=False)
        shape = tuple(self._lengths.setdefault(own, found) if isinstance(own, str) else own for own, found in lengths)
        if array.dtype != field.dtype or array.ndim != len(field.shape) or array.shape != shape:
            wanted = f"{np.dtype(field.dtype)} {field.shape}"
            raise MisfitError(f"the numbers of {name} do not fit: they are {array.dtype} {array.shape}, not {wanted}")
        if field.rows_of and array.size and not 0 <= array.min() <= array.max() < self._lengths[field.rows_of]:
            raise MisfitError(f"{name} names {field.rows_of} that do not exist")
        return array
