"""A task's World, and the settled state that its episodes start from."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from types import MappingProxyType
from typing import Any

from ambf_sim.errors import CommandError, NameLookupError, listing, quote, suggestion
from ambf_sim.learning.controls import Control
from ambf_sim.learning.randomisation import Event
from ambf_sim.learning.task import Task
from ambf_sim.scene.bodies.mounted import Camera
from ambf_sim.scene.control.arm import Arm
from ambf_sim.scene.saving.snapshots import Snapshot
from ambf_sim.scene.world import World


class TaskWorld:
    """The World stays the same object, but a new scale loads its models again, and makes a new task."""

    task: Task
    controls: Sequence[Control]

    def __init__(
        self, kind: type[Task], events: Sequence[Event], startup_seed: int, settings: Mapping[str, Any]
    ) -> None:
        self._kind, self._events, self.world = kind, events, World(timestep=kind.timestep)
        self._settings, self._files = settings, kind.models_for(settings)
        self._models: tuple[str, ...] = ()
        self._empty = self.world.scene.capture()
        names = [Path(each).stem for each in self._files]
        for name in (each.target for each in events if each.trait == "scale" and each.target not in names):
            hint = suggestion(name, names)
            raise NameLookupError(f"scale is for whole models, and {quote(name)} is none of {listing(names)}.{hint}")
        self._at_startup = {each: each.draw(startup_seed) for each in events if each.when == "startup"}
        self._usual_scales = dict.fromkeys(names, 1.0) | self._scales_in(self._at_startup)
        self.scales: Mapping[str, float] | None = None
        self.rescale(self._usual_scales)

    @staticmethod
    def _scales_in(drawn: Mapping[Event, Any]) -> dict[str, float]:
        return {each.target: value for each, value in drawn.items() if each.trait == "scale"}

    def _load(self, world: World, scales: Mapping[str, float]) -> None:
        world.scene.names_intersections = False  # a task may put its models in place only in `prepare`
        for model in self._files:
            world.load(model, scale=scales.get(Path(model).stem, 1.0))

    def restore(self, snapshot: Snapshot, scales: Mapping[str, float]) -> None:
        if scales != self.scales:
            with World(timestep=self.world.timestep) as trial:  # a refusal must leave this world as it is
                self._load(trial, scales)
                trial.restore(snapshot)
            self.rescale(scales)
        self.world.restore(snapshot)

    def rescale(self, scales: Mapping[str, float]) -> None:
        if scales == self.scales:
            return
        world, self.scales = self.world, None
        world.scene.clear()
        world.scene.plugins.follow()
        world.scene.apply(self._empty)
        self._load(world, scales)
        for event, value in self._at_startup.items():
            event.apply(world, value)
        self.task = self._kind(world, scales)
        self.task.settings = MappingProxyType(self._settings)
        self.controls = self.task.prepare()
        is_listed = isinstance(self.controls, list | tuple) and self.controls
        if not (is_listed and all(isinstance(each, Control) for each in self.controls)):
            raise CommandError(f"{self._kind.__name__}.prepare must return a list of controls, such as JointControl.")
        while any(each.is_busy() for each in world.scene.roster.named.values() if isinstance(each, Arm)):
            world.step(10)
        world.step(round(self.task.settling / world.timestep))
        self._start, self._targets = world.scene.capture(), [each.target for each in self.controls]
        self.scales, self._models = scales, tuple(world.models)

    def restart(self, key: int, random: Any) -> dict[str, Any]:
        """Returns what the events have drawn."""
        drawn = {each: each.draw(key) for each in self._events if each.when == "reset"}
        factors = self._scales_in(drawn)
        if tuple(self.world.models) != self._models:
            raise CommandError("a model has been loaded or removed since the task's `prepare`. List it in `models`.")
        self.rescale({name: usual * factors.get(name, 1.0) for name, usual in self._usual_scales.items()})
        self.world.scene.apply(replace(self._start, noise_key=key))
        self.aim(self._targets)
        self.task.memory = {}
        self.task.arrange(random)
        for event, value in drawn.items():
            event.apply(self.world, value)
        for control in self.controls:
            control.take_over(has_run=self.world.time != self._start.time)
        return {each.name: value for each, value in (self._at_startup | drawn).items()}

    def aim(self, targets: Sequence[tuple[float, ...]]) -> None:
        for control, target in zip(self.controls, targets, strict=True):
            control.target = target

    def camera(self) -> Camera:
        cameras = [each for each in self.world.scene.drawing.objects if isinstance(each, Camera)]
        found = self.world[self.task.camera] if self.task.camera else next(iter(cameras), None)
        if not isinstance(found, Camera):
            raise CommandError(f"{self._kind.__name__} needs a camera for pictures. Add one to its models.")
        return found

    def mark_goal(self) -> None:
        self.world.show_points("goal", self.task.marks(), size=2, color=(0.2, 1.0, 0.3))
