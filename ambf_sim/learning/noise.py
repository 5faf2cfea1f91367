"""Gaussian noise on actions or observations, with a bias that lasts an episode."""

from __future__ import annotations

import reprlib
from collections.abc import Mapping
from typing import Any

import numpy as np

from ambf_sim.errors import CommandError
from ambf_sim.learning.random_streams import stream
from ambf_sim.poses import Array

USUAL = {"action_noise": {"std": 1e-4, "bias": 0.0}, "observation_noise": {"std": 0.002, "bias": 1e-4}}


class Noise:
    """`settings` is what was asked for, as plain data with the defaults filled in."""

    def __init__(self, name: str, wanted: Any, size: int) -> None:
        wanted = USUAL[name] if wanted is True else wanted
        if not (isinstance(wanted, Mapping) and wanted.keys() <= {"std", "bias"}):
            raise CommandError(f"{name} must be False, True or like {USUAL[name]}, not {reprlib.repr(wanted)}.")
        self._name, self._size = name, size
        self._std, self._spread = (self._checked(key, wanted.get(key, 0.0)) for key in ("std", "bias"))
        self.settings = {"std": self._std.tolist(), "bias": self._spread.tolist()}
        self.restart(0)

    def _checked(self, key: str, value: Any) -> Array:
        try:
            values = np.array(value, float)
            if values.shape in ((), (self._size,)) and ((values >= 0) & (values < 1e6)).all():
                return values
        except (TypeError, ValueError):
            pass
        problem = f"must be a number from 0 to 1e6, or a list of {self._size}"
        raise CommandError(f"the {key} of {self._name} {problem}, not {reprlib.repr(value)}.")

    def restart(self, key: int) -> None:
        self._random = stream(key, self._name)
        self._bias = self._spread * self._random.standard_normal(self._size)

    def added_to(self, values: Array) -> Array:
        return values + self._bias + self._std * self._random.standard_normal(self._size)

    def save(self) -> Any:
        return self._random.bit_generator.state, self._bias.copy()

    def restore(self, saved: Any) -> None:
        self._random.bit_generator.state, self._bias = saved
