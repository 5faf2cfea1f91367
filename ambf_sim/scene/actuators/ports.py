"""The named arrays of numbers that a custom actuator takes and reports."""

from __future__ import annotations

import itertools
import logging
import math
import re
import reprlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ambf_sim.description.adf.fields import LARGEST_NUMBER
from ambf_sim.errors import CommandError, NameLookupError, listing, quote, suggestion
from ambf_sim.poses import Array
from ambf_sim.scene.objects import SceneObject

__all__ = ["Port"]

_MOST_NUMBERS = 65_536
_NAME = re.compile(r"[a-z][a-z0-9_]{0,39}")
_log = logging.getLogger(__name__)


class Port:
    """Each dimension is a length, or a list of labels. An input that is not held acts once, as it arrives."""

    def __init__(self, *dimensions: int | Sequence[str], is_held: bool = True) -> None:
        self.dimensions = [each if isinstance(each, int) else list(map(str, each)) for each in dimensions]
        self.shape = tuple(each if isinstance(each, int) else len(each) for each in self.dimensions)
        self.size, self.is_held = math.prod(self.shape), is_held
        if min(self.shape, default=-1) < 0 or self.size > _MOST_NUMBERS:
            raise CommandError(f"a port has up to {_MOST_NUMBERS:,} numbers, in one or more dimensions.")

    def checked(self, values: Any, what: str) -> Array:
        try:
            numbers = np.array(values, float)
            if numbers.size == self.size and np.abs(numbers).max(initial=0) <= LARGEST_NUMBER:
                return numbers.reshape(self.shape)
        except (TypeError, ValueError, OverflowError):
            pass
        raise CommandError(f"{what} must be {self.size} finite numbers, not {reprlib.repr(values)}.")


def checked_ports(ports: Mapping[str, Port]) -> dict[str, Port]:
    for name, port in ports.items():
        if not (isinstance(port, Port) and isinstance(name, str) and _NAME.fullmatch(name)):
            raise CommandError(f"ports are like {{'rotor_speeds': Port(4)}}, with names in lower case, not {name!r}.")
    return dict(ports)


def find_port(ports: Mapping[str, Port], name: Any, owner: str, noun: str) -> Port:
    if not (isinstance(name, str) and name in ports):
        hint = suggestion(str(name), ports)
        raise NameLookupError(f"{owner} has no {noun} {quote(str(name))}.{hint} It has {listing(ports, str(name))}.")
    return ports[name]


@dataclass(eq=False)
class Delivery:
    """`serial` tells it from an earlier one with the same values."""

    values: Array
    has_arrived: bool = False
    refusal: str = ""
    serial: int = field(default_factory=itertools.count().__next__)


@dataclass(eq=False)
class Inlet:
    """An input as something that a client can hold, as it does a joint. `take` is given None to let go."""

    owner: SceneObject
    key: str
    port: Port
    take: Callable[[str, Array | None], None]

    @property
    def is_in_world(self) -> bool:
        return self.owner.is_in_world

    def deliver(self, delivery: Delivery) -> None:
        if self.port.is_held or not delivery.has_arrived:
            delivery.has_arrived = True
            try:
                self.take(self.key, delivery.values.copy())
            except CommandError as error:
                delivery.refusal = f"{self.owner.name} refused {self.key}: {error}"
                _log.warning("%s", delivery.refusal)

    def drop_command(self) -> None:
        if self.port.is_held:
            self.take(self.key, None)
