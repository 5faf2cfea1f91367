"""A record that changes over time, as a series of updates. Each holds only the fields that may have changed."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Generic, TypeVar

from ambf_sim.state.records import plain, typed
from ambf_sim.state.schema import fields_of

T = TypeVar("T")


class UpdateWriter:
    """For one receiver."""

    def __init__(self) -> None:
        self._sent: dict[str, Any] = {}

    def update(self, record: Any) -> dict[str, Any]:
        """Plain data, by field."""
        news = {}
        for name, field in fields_of(type(record)).items():
            value, last = getattr(record, name), self._sent.get(name, self)
            is_same = value is last or (isinstance(value, float | int | str) and value == last)
            if field.changes == "every step" or not is_same:
                news[name] = plain(value)
            if field.changes == "rarely":
                self._sent[name] = value
        return news


class UpdateReader(Generic[T]):
    """A field that is not in an update stays the same object."""

    def __init__(self, record: type[T]) -> None:
        self._record = record
        self._fields: dict[str, Any] = {}

    def take(self, update: Mapping[str, Any]) -> T:
        """Raises `MisfitError`."""
        record = typed(self._record, {**self._fields, **update})
        self._fields = {name: getattr(record, name) for name in fields_of(self._record)}
        return record
