"""What a task has to say. The environment does the rest."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ambf_sim.errors import CommandError
from ambf_sim.learning.controls import Control
from ambf_sim.poses import Array, Numbers
from ambf_sim.scene.world import World

__all__ = ["Task"]


class Task:
    """An episode succeeds once `achieved` is within `tolerance` of `goal`.

    Attributes:
        models: Files, or names from the library.
        camera: The one for images. By default, the first.
        period: Of one action, in s.
        settling: Simulated seconds before the state that every episode starts from.
        tolerance: One for all parts of the goal, or one for each.
        events: Those that `events=True` turns on.
        scales: Of each model, by name.
        memory: All that the task itself has to remember within an episode. It is part of a snapshot.
    """

    models: Sequence[str | os.PathLike[str]] = ()
    camera = ""
    period = 0.04
    max_steps = 100
    settling = 0.3
    tolerance: float | Numbers = 0.003
    events: Sequence[Mapping[str, Any]] = ()

    def __init__(self, world: World, scales: Mapping[str, float]) -> None:
        self.world, self.scales = world, scales
        self.goal: Array = np.zeros(0)
        self.memory: dict[str, Any] = {}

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

    def observe(self) -> Numbers:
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
