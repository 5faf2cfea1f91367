"""The bases of sensor and actuator types that other packages add."""

from __future__ import annotations

import copy
import logging
import zlib
from collections.abc import Callable, Mapping
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from ambf_sim.description.layout import Entry
from ambf_sim.errors import CommandError
from ambf_sim.parameters import Parameter
from ambf_sim.poses import ZERO, Array, Numbers
from ambf_sim.scene import checks
from ambf_sim.scene.actuator import Switched
from ambf_sim.scene.guests import FAILURES, describe_failure
from ambf_sim.scene.mounted import Attached
from ambf_sim.scene.objects import Site
from ambf_sim.scene.rigid_body import RigidBody
from ambf_sim.scene.sensors.base import Sensor

if TYPE_CHECKING:
    from ambf_sim.scene.world import World

__all__ = ["CustomActuator", "CustomSensor"]

_LARGEST_READING = 65_536
_log = logging.getLogger(__name__)


class _Custom(Attached):
    """After one of its methods has failed, none is called until the world is reset."""

    parameters: ClassVar[Mapping[str, Parameter]] = {}

    def __init_subclass__(cls) -> None:
        if "__init__" in vars(cls) and cls.__module__ != __name__:
            raise TypeError(f"{cls.__name__} cannot have an __init__. Set up its state in a method `reset`")

    def __init__(self, entry: Entry, site: Site) -> None:
        super().__init__(entry, site)
        self.world: World = site.world
        self.settings: Mapping[str, Any] = MappingProxyType(vars(entry.spec)["settings"])
        self._has_failed = False
        self._attempt(self.reset)

    @property
    def body(self) -> RigidBody:
        """What it is mounted on."""
        return self._stage.owners[self._carrier]

    @property
    def frame(self) -> Array:
        """Its 4 x 4 transform in the world."""
        return self._frame()

    def random(self, *, is_fixed: bool = False) -> np.random.Generator:
        """It follows from the world's seed and this object's name; and from the step, unless it `is_fixed`."""
        step = 0 if is_fixed else self._stage.steps + 1
        return np.random.default_rng((zlib.crc32(self.name.encode(errors="replace")), step, self._stage.noise_key))

    def reset(self) -> None:
        """Set up any state of its own. It is called before the world is complete, and at each reset."""

    def save(self) -> Any:
        """That state, for a snapshot: numbers, text, arrays, lists and dicts."""

    def restore(self, saved: Any) -> None:
        """Take back what `save` gave."""

    def _attempt(self, action: Callable[..., Any], *arguments: Any) -> Any:
        try:
            return None if self._has_failed else action(*arguments)
        except FAILURES as error:
            self._has_failed = True
            _log.error("%s %s. It does nothing until a reset.", self.name, describe_failure(error))
            return None

    def _reset(self) -> None:
        self._has_failed = False
        self._attempt(self.reset)

    def _save(self) -> Any:
        own = self._attempt(lambda: copy.deepcopy(self.save()))
        return self._has_failed, own

    def _restore(self, saved: Any) -> None:
        self._has_failed, own = saved
        self._attempt(self.restore, copy.deepcopy(own))


class CustomSensor(_Custom, Sensor):
    """Override `read`, and `size`, which may be a property that depends on `settings`."""

    _kind = "sensor"
    size: Any = 1

    def __init__(self, entry: Entry, site: Site) -> None:
        super().__init__(entry, site)
        self._size: int = self._attempt(self._checked_size) or 0

    def _checked_size(self) -> int:
        if checks.count(self.size, "its size") > _LARGEST_READING:
            raise CommandError(f"its size of {self.size:,} is past the limit of {_LARGEST_READING:,}.")
        return int(self.size)

    def read(self) -> Any:
        """`size` numbers, in any shape. It is called only when they are wanted, so it must change nothing."""
        raise NotImplementedError("a sensor needs a method 'read'")

    def _checked_reading(self) -> Array:
        values = np.array(reading, float).ravel() if (reading := self.read()) is not None else np.zeros(0)
        if len(values) != self._size:
            raise CommandError(f"read() gave {len(values)} numbers, but its size is {self._size}.")
        return values

    def _reading(self) -> Array:
        self._stage.engine  # noqa: B018 - a build empties the memo
        if (values := self._stage.memo.get(self)) is None:
            values = self._attempt(self._checked_reading)
            values = self._stage.memo[self] = np.full(self._size, np.nan) if values is None else values
        return np.asarray(values)

    @property
    def measurements(self) -> Array:
        """What `read` gives, as one row. NaN if it has failed."""
        return self._reading().copy()


class CustomActuator(_Custom, Switched):
    """Override `act`."""

    _kind = "actuator"
    _is_on = False

    def act(self) -> None:
        """Called before each step while it is on."""
        raise NotImplementedError("an actuator needs a method 'act'")

    def push(self, body: RigidBody, force: Numbers, torque: Numbers = ZERO) -> None:
        """From `act`, for that step. They are in world axes, at the centre of mass, and add to all else."""
        if not self._stage.is_acting:
            raise CommandError(f"{self.name} can push only from its method 'act'.")
        if not (isinstance(body, RigidBody) and body._stage is self._stage):
            raise CommandError(f"{self.name} can push only a rigid body of its world, not {body!r}.")
        engine, wrench = (
            self._stage.engine,
            np.array((checks.three(force, "a force"), checks.three(torque, "a torque"))),
        )
        if body._part in engine.bodies.homes:
            engine.bodies.push(body._part, engine.motion(body._part).centre, *wrench)
        else:  # a link of a long chain
            engine.grip(body._part).push(*wrench)

    @property
    def is_actuated(self) -> bool:
        return self._is_on

    def actuate(self) -> None:
        self._is_on = True
        self._resume()

    def _resume(self) -> None:
        if self._is_on:
            self._stage.agents[self._number] = lambda: self._attempt(self.act)

    def _release(self) -> None:
        self._is_on = False
        self._stage.agents.pop(self._number, None)

    def _save(self) -> Any:
        return self._is_on, super()._save()

    def _restore(self, saved: Any) -> None:
        self._is_on = bool(saved[0])
        super()._restore(saved[1])
