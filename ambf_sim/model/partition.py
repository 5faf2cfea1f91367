"""Disjoint sets."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Generic, TypeVar

T = TypeVar("T", bound=Hashable)


class Partition(Generic[T]):
    def __init__(self) -> None:
        self._leader: dict[T, T] = {}

    def find(self, item: T) -> T:
        while (leader := self._leader.get(item, item)) != item:
            self._leader[item] = self._leader.get(leader, leader)
            item = leader
        return item

    def join(self, first: T, second: T) -> bool:
        """Whether they were apart."""
        first, second = self.find(first), self.find(second)
        self._leader[second] = first
        return first != second
