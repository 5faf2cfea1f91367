"""All that one recording is to hold, as a series of items, whether it is written in this process or in another."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, Literal, NamedTuple

import numpy as np

from ambf_client import wire
from ambf_sim import __version__
from ambf_sim.errors import AmbfError, CommandError, listing, quote, suggestion
from ambf_sim.runtime.commands.orders import Order, Target, add_to_command
from ambf_sim.runtime.publishing.frames import Frames
from ambf_sim.scene import checks
from ambf_sim.scene.drawing import shown_state_of
from ambf_sim.scene.loading.changes import Launch, Load
from ambf_sim.scene.objects import SceneObject
from ambf_sim.scene.plugins.user_code import FAILURES, describe_failure
from ambf_sim.scene.saving.digests import digests
from ambf_sim.scene.world import World
from ambf_sim.state import codec, leaves
from ambf_sim.state.journal import NOTE, WORLD, Event
from ambf_sim.state.records import plain
from ambf_sim.state.updates import UpdateWriter

USUAL_RATE = 100.0  # Hz
DIGEST_INTERVAL = 50  # steps

Subject = Literal[
    "start", "event", "commands", "reset", "catalogue", "frame", "poses", "shown", "digest", "gap", "end", "refusal"
]


class Item(NamedTuple):
    """`step` counts from the start of the recording. `content` is what the wire can carry."""

    subject: Subject
    step: int
    content: Any = None


class Ticker:
    """Says when the next of something is due, at a rate in Hz of simulated time. At an infinite one it always is."""

    def __init__(self, rate: float) -> None:
        self._rate, self._period = rate, -1

    def is_due(self, seconds: float) -> bool:
        """True once in each period."""
        if self._rate == math.inf:
            return True
        before, self._period = self._period, int(seconds * self._rate + 1e-6)
        return before != self._period


def checked_rate(rate: Any, what: str) -> float:
    if not (rate == math.inf or checks.finite(rate, what) > 0):
        raise CommandError(f"{what} must be above 0 Hz, not {rate}.")
    return float(rate)


class Wanted(NamedTuple):
    """`objects` are parts of names. `rate` is that of poses and shown records, and `duration` is simulated time."""

    objects: tuple[str, ...] = ()
    rate: float = USUAL_RATE
    state_rate: float = math.inf
    duration: float = math.inf

    @classmethod
    def checked(
        cls, objects: Any = (), rate: Any = USUAL_RATE, state_rate: Any = math.inf, duration: Any = math.inf
    ) -> Wanted:
        if not (isinstance(objects, list | tuple) and all(isinstance(each, str) for each in objects)):
            raise CommandError("the objects to record must be a list of names.")
        if not (isinstance(duration, int | float) and duration >= 0):
            raise CommandError("the duration must be 0 s or more.")
        rates = checked_rate(rate, "the rate"), checked_rate(state_rate, "the rate of States")
        return cls(tuple(dict.fromkeys(objects)), *rates, duration)

    def includes(self, name: str) -> bool:
        return not self.objects or any(part in name for part in self.objects)


class Feed:
    """It listens to the journal, and is given the frames.

    One that is not trusted has no part in the journal: it learns only what a watcher may ask for, and changes nothing.

    Attributes:
        items: Those that its owner has not taken yet.
        has_room: While this is false, all is left out but changes of the models, and a "gap" says so.
    """

    def __init__(self, world: World, frames: Frames, wanted: Wanted, *, is_trusted: bool) -> None:
        self._world, self._scene, self._frames, self._wanted = world, world.scene, frames, wanted
        self._is_trusted, self._is_whole = is_trusted, is_trusted and not wanted.objects
        self._check_names()
        self.items: list[Item] = []
        self.has_room, self.has_ended = True, False
        self._first_step = self._steps_so_far()
        self._has_gap = False
        self._events = self._sampled = 0
        self._samples = Ticker(wanted.rate if is_trusted else min(wanted.rate, USUAL_RATE))
        self._catalogue_revision = -1
        self._first_owners: dict[Target, SceneObject] = {}
        self._writers: dict[SceneObject, UpdateWriter] = {}
        self._start()

    def _check_names(self) -> None:
        named = self._scene.roster.named
        names = [self._scene.contents.world_name, *(name for name, each in named.items() if not each.passive)]
        for part in self._wanted.objects:
            if not any(part in name for name in names):
                hint = suggestion(part.rpartition("/")[2], [name.rpartition("/")[2] for name in names])
                raise CommandError(f"no object's name contains {quote(part)}.{hint} There are {listing(names)}.")

    def _steps_so_far(self) -> int:
        return self._scene.journal.steps if self._is_trusted else self._scene.stage.steps

    @property
    def step(self) -> int:
        return self._steps_so_far() - self._first_step

    def _start(self) -> None:
        scene, start = self._scene, {"timestep": self._world.timestep, "world": self._scene.contents.world_name}
        if self._is_whole:
            try:
                start |= {"release": __version__, "models": self._world.models, "snapshot": self._first_state()}
            except AmbfError as error:
                self._is_whole, start["problem"] = False, str(error)
        self.items.append(Item("start", 0, start))
        if self._is_trusted:
            scene.journal.listeners.append(self)
        if self._is_whole:
            scene.show_clouds_of(scene)
            self._add_digest()

    def _first_state(self) -> bytes:
        for change in self._scene.contents.history:
            files = (
                change.sources if isinstance(change, Load) else change.launch if isinstance(change, Launch) else None
            )
            if files and files.problem:
                raise AmbfError(files.problem)
        return codec.pack(plain(replace(self._world.snapshot(), traits={}, plugins={})))

    def _is_open(self) -> bool:
        if not (self.has_room or self._has_gap):
            self._has_gap = True
            self.items.append(Item("gap", self.step))
        return self.has_room

    def add(self, subject: Subject, content: Any = None) -> None:
        if self._is_open():
            self.items.append(Item(subject, self.step, content))

    def take_event(self, event: Event) -> None:
        target = self._scene.roster.by_key.get(event.target)
        name = target.name if target else "" if event.target == NOTE else self._scene.contents.world_name
        if self._wanted.includes(name):
            self._events += 1
            if (event.target, event.command) in ((WORLD, "change"), (WORLD, "clear")) or self._is_open():
                self.items.append(Item("event", self.step, (self._events, name, *event[1:])))

    def take_step(self) -> None:
        if self._is_whole and self.step % DIGEST_INTERVAL == 0:
            self._add_digest()

    def _add_digest(self) -> None:
        if self._is_open():
            sums = np.fromiter(digests(self._scene.stage, self._scene.roster).values(), np.uint32)
            self.add("digest", (self._events, sums))

    def _add_catalogue(self) -> None:
        if self._catalogue_revision != self._frames.revision:
            self._catalogue_revision = self._frames.revision
            self.add("catalogue", self._frames.catalogue)

    def add_commands(self, followed: Iterable[tuple[SceneObject, Order]]) -> None:
        """Each joint stays with the body through which it was first commanded, so no two topics fight over it."""
        if not self._is_open():
            return
        numbers = {each: number for number, each in self._frames.objects.items()}
        commands: dict[int, dict[str, Any]] = {}
        for owner, order in followed:
            if self._first_owners.get(order.target) not in numbers:
                self._first_owners[order.target] = owner
            first = self._first_owners[order.target]
            with contextlib.suppress(ValueError):  # a removal has taken the joint out of that body's list
                add_to_command(commands.setdefault(numbers[first], {}), first, order)
        self._add_catalogue()
        self.add("commands", list(commands.items()))

    def add_frame(self, frame: bytes) -> None:
        """After each update. `frame` is a message of the wire."""
        if not self._is_open():
            return
        self._add_catalogue()
        self.add("frame", frame[wire.HEADER.size :])
        if self._samples.is_due(self.step * self._world.timestep):
            self._add_sample()

    def _add_sample(self) -> None:
        self._sampled = self.step
        self._writers = {
            each: self._writers.get(each) or UpdateWriter()
            for each in self._scene.roster.objects
            if each.has_shown_state and self._wanted.includes(each.name) and (self._is_whole or not each.passive)
        }
        shown = {}
        for each, writer in self._writers.items():
            try:
                record = shown_state_of(each)
                shown[each.name] = leaves.split(type(record), writer.update(record))
            except FAILURES as error:  # a package's own code, or a record that no file can hold
                self._writers[each] = UpdateWriter()
                self._scene.warn_once(f"recording {each.name}", f"recording {each.name} {describe_failure(error)}.")
        if shown:
            self.add("shown", shown)
        if self._is_whole:
            self.add("poses", self._scene.drawing.local_poses())

    @property
    def is_over(self) -> bool:
        return self.step * self._world.timestep >= self._wanted.duration - 1e-9

    def end(self, updates: int) -> None:
        """`updates` is the count that a frame would now have."""
        if self._is_whole and self in self._scene.journal.listeners:  # a closed world has no listeners
            if self._sampled != self.step and self._is_open():
                self._add_sample()
            self._add_digest()
        self.items.append(Item("end", self.step, updates))
        self.close()

    def close(self) -> None:
        self.has_ended = True
        if self in self._scene.journal.listeners:
            self._scene.journal.listeners.remove(self)
