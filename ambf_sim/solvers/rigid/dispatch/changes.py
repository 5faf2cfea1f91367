"""Telling a sudden change of a command from a stream of them, whose effect the periodic reviews see."""

from __future__ import annotations

_GROWTH = 3.0  # times the usual change, from which one is sudden
_MEMORY = 0.98  # of the usual change, in each step


class Changes:
    """None under `least` is sudden."""

    def __init__(self, least: float) -> None:
        self._least, self._usual, self._step = least, 0.0, 0

    def is_sudden(self, size: float, step: int) -> bool:
        usual = self._usual * _MEMORY ** (step - self._step)
        self._usual, self._step = max(size, usual), step
        return size > self._least + _GROWTH * usual
