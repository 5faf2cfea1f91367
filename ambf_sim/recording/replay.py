"""`ambf replay`: simulating a recording again from its first state, and comparing."""

from __future__ import annotations

import contextlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from ambf_sim import __version__
from ambf_sim.errors import DivergenceError, listing, quote
from ambf_sim.kinds import KINDS
from ambf_sim.recording import events
from ambf_sim.recording.formats import message_types
from ambf_sim.recording.formats.base import BagError, Entry
from ambf_sim.recording.formats.reading import read_bag
from ambf_sim.recording.opening import blaming, first_world, is_start
from ambf_sim.runtime.publishing.feed import DIGEST_INTERVAL
from ambf_sim.scene.objects import SceneObject
from ambf_sim.scene.saving.digests import digests
from ambf_sim.scene.world import World
from ambf_sim.state import codec
from ambf_sim.state.journal import NOTE, Event

_OWN = (message_types.DIGEST, message_types.POSES)  # each is written after all the commands before its step


class Verdict(NamedTuple):
    is_same: bool
    text: str


class _NotExactError(BagError):
    """The text is a sentence."""


class Replay:
    """Use it in a `with` block.

    Attributes:
        world: At the first state; after `run`, where the replay ended.
        after_change, before_command: Called during the run. A change is a step or a command.
    """

    def __init__(self, path: Path) -> None:
        self._path, self._entries = path, read_bag(path)
        if not is_start(start := next(self._entries)):
            raise BagError(f"{path} cannot be replayed: {_why_no_start(path, start)} `ambf play` sends its commands.")
        self._release, self._start = message_types.decode(start).release, start.time
        self.world: World = first_world(path, start)
        self.after_change: Callable[[], None] = lambda: None
        self.before_command: Callable[[Event], None] = lambda event: None
        self._step = self._events = 0
        self._checked: tuple[int, int] | None = None  # the steps and events up to the last digest that agreed

    def __enter__(self) -> Replay:
        return self

    def __exit__(self, *exception: object) -> None:
        self.world.close()

    def _time(self, step: int) -> str:
        return f"{step * self.world.timestep:.3f} s"

    def _advance_to(self, step: int, events_before: int) -> None:
        last_checked = self._checked[0] if self._checked else 0
        if events_before != self._events or not self._step <= step <= last_checked + DIGEST_INTERVAL:
            raise _NotExactError(f"It cannot be exact: messages after {self._time(self._step)} are missing from it.")
        for _ in range(step - self._step):
            with contextlib.suppress(DivergenceError):  # as the recorded run did
                self.world.step()
            self.after_change()
        self._step = step

    def _repeat(self, recorded: events.Recorded) -> None:
        event, when = recorded.event, self._time(recorded.event.step)
        if (event.target, event.command) == (NOTE, "gap"):
            raise _NotExactError(f"It cannot be exact: at {when} the recorder fell behind, and missed steps.")
        with blaming(self._path, f"its command {quote(event.command)} at {when}"):
            if (event.target, event.command) == (NOTE, "unrecorded"):
                raise _NotExactError(f"It cannot be exact: at {when} it lacks {codec.unpack(event.arguments)[0][0]}")
            self._advance_to(event.step, recorded.serial - 1)
            self.before_command(event)
            self.world.scene.repeat(event)
        self._events += 1
        self.after_change()

    def _compare(self, digest: Any) -> None:
        with blaming(self._path, f"a command before {self._time(digest.step)}"):
            self._advance_to(digest.step, digest.events)
            here, recorded = digests(self.world.scene.stage, self.world.scene.roster), digest.checksums.tolist()
        if list(here.values()) != recorded:
            unlike = [each for (each, own), other in zip(here.items(), recorded, strict=False) if own != other]
            where = listing([each.name for each in unlike]) if len(here) == len(recorded) else "the number of objects"
            raise _NotExactError(f"It differs by {self._time(self._step)}, in {where}. {self._likely_cause(unlike)}")
        self._checked = self._step, self._events

    def _likely_cause(self, unlike: list[SceneObject]) -> str:
        if self._release != __version__:
            return f"It was recorded by release {self._release}, and this is {__version__}."
        for kind in (KINDS[each.scene_entry.spec.kind] for each in unlike):
            if kind.key not in KINDS.built_in_keys:
                return (
                    f"Another processor or library can cause that, and so can the kind {quote(kind.name)}: by a method "
                    "that lacks @command, a state that is changed in place, or a solver with a memory of its own."
                )
        return "Another processor or library can cause that."

    def run_to(self, seconds: float) -> None:
        """To just before the commands of that time. Raises `BagError` if it cannot get there exactly."""
        step = round(seconds / self.world.timestep)
        try:
            for entry in self._entries:
                if entry.channel.type == message_types.EVENT:
                    if (recorded := events.decode(entry)).event.step >= step:
                        break
                    self._repeat(recorded)
                elif entry.time - self._start > (step - 0.5) * self.world.timestep * 1e9 and entry.channel.type in _OWN:
                    break
                elif entry.channel.type == message_types.DIGEST:
                    self._compare(message_types.decode(entry))
            else:
                raise BagError(f"{self._path} ends at {self._time(self._step)}, before {self._time(step)}.")
            self._advance_to(step, self._events)
        except _NotExactError as error:
            raise BagError(f"{self._path} cannot be simulated again up to {self._time(step)}. {error}") from None

    def run(self) -> Verdict:
        try:
            for entry in self._entries:
                if entry.channel.type == message_types.EVENT:
                    self._repeat(events.decode(entry))
                elif entry.channel.type == message_types.DIGEST:
                    self._compare(message_types.decode(entry))
        except _NotExactError as error:
            before = f"It was the same up to {self._time(self._checked[0])}. " if self._checked else ""
            return Verdict(False, f"{before}{error}")
        if not self._checked:
            return Verdict(False, "It cannot be compared: it holds no digest of its state.")
        steps, count = self._checked
        extent = f"{steps:,} steps ({self._time(steps)}) and {count:,} command{'s' * (count != 1)}"
        return Verdict(True, f"It came out the same, bit for bit: {extent}.")


def _why_no_start(path: Path, first: Entry) -> str:
    if first.channel.type == message_types.EVENT and (event := events.decode(first).event).command == "unrecorded":
        with blaming(path, "its first message"):
            return f"it lacks {codec.unpack(event.arguments)[0][0]}"
    return "it has no first state, as it was recorded with --objects, over TCP, by an earlier release or by ROS."
