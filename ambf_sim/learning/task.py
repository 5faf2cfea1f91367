"""What a task has to say. The environment does the rest."""

from __future__ import annotations

import math
import os
import pkgutil
import reprlib
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import numpy as np

from ambf_sim.errors import CommandError
from ambf_sim.learning.controls import Control
from ambf_sim.parameters import Parameter, require_declared
from ambf_sim.poses import Array, Numbers
from ambf_sim.scene import checks
from ambf_sim.scene.world import World

__all__ = ["Task"]


def checked_kind(task: Any) -> type[Task]:
    kind = pkgutil.resolve_name(task) if isinstance(task, str) else task
    if not (isinstance(kind, type) and issubclass(kind, Task)):
        raise CommandError(f"the task must be a subclass of Task, not {reprlib.repr(task)}.")
    if not isinstance(kind.models, list | tuple):
        raise CommandError(f"{kind.__name__}.models must be a list, such as [{str(kind.models)!r}].")
    period = checks.finite(kind.period, f"{kind.__name__}.period")
    step = checks.finite(kind.timestep, f"{kind.__name__}.timestep")
    if not 0 < step <= period or not math.isclose(period / step, round(period / step)):
        raise CommandError(f"{kind.__name__}.period must be a whole number of {step} s steps, not {period}.")
    require_declared(kind)
    if not (row_of(kind, "tolerance", kind.tolerance) > 0).all():
        raise CommandError(f"{kind.__name__}.tolerance must be above 0, not {kind.tolerance}.")
    return kind


def row_of(kind: type[Task], member: str, given: Any) -> Array:
    """What a task has given, as a row of numbers."""
    try:
        if given is not None and (row := np.array(given, float, ndmin=1)).ndim == 1:
            return row
    except (TypeError, ValueError):
        pass
    raise CommandError(f"{kind.__name__}.{member} must give a flat list of numbers, not {reprlib.repr(given)}.")


class Task:
    """An episode succeeds once `achieved` is within `tolerance` of `goal`; or, if it has one, by its rule `is_success`.

    Attributes:
        models: Files, or names from the library.
        parameters: Options of its own for the environment, whose values are in `settings`.
        camera: The one for images. By default, the first.
        period: Of one action, in s.
        settling: Simulated seconds before the state that every episode starts from.
        tolerance: One for all parts of the goal, or one for each.
        events: Those that `events=True` turns on.
        is_randomised: Whether they are on unless `events=False`.
        scales: Of each model, by name.
        memory: All that the task itself has to remember within an episode. It is part of a snapshot.
    """

    models: Sequence[str | os.PathLike[str]] = ()
    parameters: ClassVar[Mapping[str, Parameter]] = {}
    settings: Mapping[str, Any]
    camera = ""
    timestep = 0.001
    period = 0.04
    max_steps = 100
    settling = 0.3
    tolerance: float | Numbers = 0.003
    events: Sequence[Mapping[str, Any]] = ()
    is_randomised = False

    def __init__(self, world: World, scales: Mapping[str, float]) -> None:
        self.world, self.scales = world, scales
        self.goal: Array = np.zeros(0)
        self.memory: dict[str, Any] = {}

    @classmethod
    def models_for(cls, settings: Mapping[str, Any]) -> Sequence[str | os.PathLike[str]]:
        """For a task whose models depend on its options."""
        return cls.models

    def prepare(self) -> Sequence[Control]:
        """Runs once the models are loaded. The action is these controls' actions, one after another."""
        raise NotImplementedError(f"{type(self).__name__} needs a method `prepare`.")

    def arrange(self, random: np.random.Generator) -> None:
        """Place things for a new episode. Reset events come after this, and then `choose_goal`."""

    def choose_goal(self, random: np.random.Generator) -> Numbers:
        raise NotImplementedError(f"{type(self).__name__} needs a method `choose_goal`.")

    def achieved(self) -> Numbers:
        """What is compared with the goal."""
        raise NotImplementedError(f"{type(self).__name__} needs a method `achieved`.")

    def begin(self) -> None:
        """Runs at each reset, once the events have been drawn and the goal chosen."""

    def is_success(self) -> bool:
        """A rule in place of `choose_goal` and `achieved`."""
        raise NotImplementedError

    def info(self) -> Mapping[str, bool | float]:
        """More for each step's `info`, such as sub-goals."""
        return {}

    def observe(self) -> Numbers | Mapping[str, Any]:
        """What a policy needs besides the controls' readings, `achieved` and the goal."""
        return ()

    def detour(self) -> float:
        """The way to go, in tolerances, before `achieved` can change. The dense reward counts it."""
        return 0.0

    def advance(self) -> None:
        """Runs after the physics of each step."""

    def marks(self) -> Any:
        """Rows of x, y, z that show the goal in pictures."""
        return ()

    def expert(self) -> Numbers:
        """An action. It must change nothing."""
        raise CommandError(f"{type(self).__name__} has no scripted expert. Give it a method `expert`.")
