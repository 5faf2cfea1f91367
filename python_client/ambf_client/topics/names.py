"""The topic names of objects whose own names ROS forbids."""

from __future__ import annotations

import itertools
import re
from typing import Collection, Iterable

RESET_ENDINGS = {
    "/Command/Reset": "reset",
    "/Command/ResetBodies": "reset_bodies",  # one of the Surgical Robotics Challenge's examples spells it so
    "/Command/Reset/Bodies": "reset_bodies",
}
AMOUNTS, AMOUNT_TYPE = ("volume", "remaining"), "std_msgs/Float64"  # what a nozzle has beside its State
RESET_TOPICS = {request: ending for ending, request in RESET_ENDINGS.items()}
_FORBIDDEN = re.compile(r"[^A-Za-z0-9_/]")
_LONGEST = 200  # leaves room for any ending within the 247 characters of ROS 2


def legal_name(name: str, version: int) -> str:
    """Also maps any part of a name to the same part of its topic."""
    legal = _FORBIDDEN.sub("_", name)
    if version == 2:  # no part may start with a digit
        legal = re.sub(r"(?<=.)/(?=\d)", "_", re.sub(r"^/(?=\d)", "/_", legal))
    return legal[:_LONGEST].rstrip("/")


class TopicNames:
    """An object keeps its topic for as long as it exists, whatever is loaded after it."""

    def __init__(self, version: int) -> None:
        self._version = version
        self._bases: dict[str, str] = {}

    def assign(self, names: Iterable[str]) -> dict[str, str]:
        """What comes before `/State`, for each of these objects. Names that need least change are served first."""
        legal = {name: legal_name(name, self._version) for name in names}
        bases = {name: base for name, base in self._bases.items() if name in legal}
        taken = set(bases.values())
        change = {name: (len(_FORBIDDEN.findall(name)), legal[name] != name, name) for name in legal}
        for name in sorted(legal.keys() - bases.keys(), key=change.__getitem__):
            choices = itertools.chain([legal[name]], (f"{legal[name]}_{number}" for number in itertools.count(2)))
            bases[name] = next(choice for choice in choices if choice not in taken)
            taken.add(bases[name])
        self._bases = bases
        return bases


def names_by_base(names: Collection[str]) -> dict[str, str]:
    """The object for whatever may come before `/State` in a bag: its topic in either ROS, or its own name."""
    bases = {base: name for version in (2, 1) for name, base in TopicNames(version).assign(names).items()}
    return {**bases, **{name: name for name in names}}
