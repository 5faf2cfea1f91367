"""How JSON points at an array whose bytes lie beside it, in a message or in one of the simulator's files."""

from __future__ import annotations

import math
from typing import Any, Mapping

import numpy as np

_NUMBERS = "biuf"


def is_array_of_numbers(value: Any) -> bool:
    return isinstance(value, np.ndarray) and value.dtype.kind in _NUMBERS


def reference_to(array: Any, start: int) -> dict[str, Any]:
    """Its bytes are in C's order, from `start` on."""
    return {"array": array.dtype.str, "shape": array.shape, "start": start}


def array_at(reference: Mapping[str, Any], data: Any) -> Any:
    """A view of `data`. A reference that does not fit raises ValueError, TypeError, KeyError or OverflowError."""
    kind, shape = np.dtype(reference["array"]), [int(side) for side in reference["shape"]]
    if kind.kind not in _NUMBERS or min(shape, default=0) < 0:
        raise ValueError("an array is not of numbers")
    return np.frombuffer(data, kind, math.prod(shape), reference["start"]).reshape(shape)
