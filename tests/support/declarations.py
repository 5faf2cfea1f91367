"""Holding a record's declared arrays against real ones."""

import typing

import numpy as np

from ambf_sim.state.schema import annotations_of, field_in, is_record


def declared(record):
    """Each array, and each column of a table: its name, its `Field`, its values, and whether it is a column."""
    for name, annotation in annotations_of(type(record)).items():
        array = getattr(record, name)
        if is_record(annotation):
            yield from declared(array)
            continue
        yield f"{type(record).__name__}.{name}", field_in(annotation), array, False
        if array.dtype.names:
            (row,) = typing.get_args(typing.get_args(annotation)[0])
            assert row.dtype == array.dtype, f"{name} is no table of {row.__name__}"
            for column, each in row.annotations().items():
                yield f"{row.__name__}.{column}", field_in(each), array[column], True


def misfits(*records):
    """The names of the arrays with a wrong type, shape or index. The records share their words for lengths."""
    lengths, fields, found = {}, [each for record in records for each in declared(record)], set()
    for name, field, array, is_column in fields:
        if not is_column:
            pairs = zip(field.shape, array.shape, strict=False)
            shape = tuple(lengths.setdefault(word, real) if isinstance(word, str) else word for word, real in pairs)
            if (array.shape, array.ndim, array.dtype) != (shape, len(field.shape), np.dtype(field.dtype)):
                found.add(name)
    for name, field, array, _ in fields:
        if field.rows_of and not ((array >= -1) & (array < max(lengths[field.rows_of], 1))).all():
            found.add(name)
    return found
