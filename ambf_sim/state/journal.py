"""Everything that is done to a world between its steps, in order. With a first state, that is enough to repeat a run.

Whatever changes a world does so through a method that is marked `@command`. Only the outermost is noted, since
repeating it repeats all that it calls.
"""

from __future__ import annotations

import contextlib
import functools
import inspect
import typing
from collections.abc import Callable, Iterator, Mapping
from typing import Annotated, Any, NamedTuple, Protocol, TypeVar, cast

from ambf_sim.errors import AmbfError, CommandError, listing, quote
from ambf_sim.state import codec
from ambf_sim.state.records import plain, typed_as

__all__ = ["command"]

F = TypeVar("F", bound=Callable[..., Any])
Key = tuple[str, str]  # an object's kind, and its key among those of that kind
WORLD: Key = ("world", "")
NOTE: Key = ("note", "")  # in place of the target of an event that only tells, and is not repeated


class Event(NamedTuple):
    """One command.

    Attributes:
        step: How many steps the journal had counted.
        was_built: Whether the solvers existed. Building them and reading their state back may round it.
        source: Who gave it, such as "device"; empty if nobody said.
        arguments: The positional ones and those by name, as `codec.pack` gives them.
    """

    step: int
    was_built: bool
    source: str
    target: Key
    command: str
    arguments: bytes


class Listener(Protocol):
    def take_event(self, event: Event) -> None: ...

    def take_step(self) -> None:
        """After each one."""


class Commanded:
    """What has commands."""

    _journal: Journal

    @property
    def journal_key(self) -> Key:
        raise NotImplementedError


def _stored(value: Any) -> Any:
    if isinstance(value, Commanded):
        return {"object": value.journal_key}
    return tuple(map(_stored, value)) if type(value) is tuple else plain(value)


class Journal:
    """It costs almost nothing while nobody listens.

    Attributes:
        steps: Those taken while anybody listened. Unlike a world's time, it never goes back.
        is_inside: Whether a command or a step is under way.
    """

    def __init__(self, is_built: Callable[[], bool]) -> None:
        self._is_built = is_built
        self.listeners: list[Listener] = []
        self.steps = 0
        self.source = ""
        self.is_inside = False

    @contextlib.contextmanager
    def commands_from(self, source: str) -> Iterator[None]:
        before, self.source = self.source, source
        try:
            yield
        finally:
            self.source = before

    @contextlib.contextmanager
    def muted(self) -> Iterator[None]:
        """For commands that a replay gives by itself, or does not need."""
        was_inside, self.is_inside = self.is_inside, True
        try:
            yield
        finally:
            self.is_inside = was_inside

    def _event(self, target: Key, name: str, arguments: tuple[Any, ...], keywords: Mapping[str, Any]) -> Event:
        try:
            packed = codec.pack((_stored(arguments), {key: _stored(each) for key, each in keywords.items()}))
        except AmbfError as error:
            return self._event(NOTE, "unrecorded", (f"the command {quote(name)} for {target[1]}: {error}",), {})
        return Event(self.steps, self._is_built(), self.source, target, name, packed)

    def _tell(self, event: Event) -> None:
        for listener in list(self.listeners):
            listener.take_event(event)

    def note(self, name: str, *arguments: Any) -> None:
        if self.listeners:
            with self.commands_from("model" if self.is_inside else self.source):
                self._tell(self._event(NOTE, name, arguments, {}))

    @contextlib.contextmanager
    def recording(self, target: Key, name: str, /, *arguments: Any, **keywords: Any) -> Iterator[None]:
        """What is done within counts as this command, unless it fails."""
        if self.is_inside or not self.listeners:
            yield
            return
        event, self.is_inside = self._event(target, name, arguments, keywords), True
        try:
            yield
        finally:
            self.is_inside = False
        self._tell(event)

    def step(self, advance: Callable[[], None]) -> None:
        was_inside, self.is_inside = self.is_inside, True
        try:
            advance()
        finally:  # a step that diverges has been taken too
            self.is_inside = was_inside
            self.steps += 1
            for listener in list(self.listeners):
                listener.take_step()


def command(name: str) -> Callable[[F], F]:
    """Marks a method that changes its object. Recordings know it by `name`, and hold its arguments.

    Those may be numbers, text, arrays, lists, dicts, records, and objects of the world.
    """

    def mark(method: F) -> F:
        @functools.wraps(method)
        def recorded(self: Commanded, /, *arguments: Any, **keywords: Any) -> Any:
            journal = self._journal
            if journal.is_inside or not journal.listeners:
                return method(self, *arguments, **keywords)
            with journal.recording(self.journal_key, name, *arguments, **keywords):
                return method(self, *arguments, **keywords)

        vars(recorded)["command_name"] = name
        return cast("F", recorded)

    return mark


def commands_of(kind: type) -> Mapping[str, Callable[..., Any]]:
    """By name."""
    return _commands_of(kind)


@functools.cache
def _commands_of(kind: type) -> Mapping[str, Callable[..., Any]]:
    methods = (each for base in reversed(kind.__mro__) for each in vars(base).values() if inspect.isfunction(each))
    return {vars(each)["command_name"]: each for each in methods if "command_name" in vars(each)}


@functools.cache
def _parameters(method: Callable[..., Any]) -> tuple[inspect.Signature, dict[str, Any]]:
    return inspect.signature(method), typing.get_type_hints(method, include_extras=True)


def perform(
    target: Commanded, name: str, arguments: Any, keywords: Mapping[str, Any], find: Callable[[Key], Commanded]
) -> Any:
    """Calls a command, and never any other method, with plain data. `find` gives the objects that this names."""
    if (method := (known := commands_of(type(target))).get(name)) is None:
        raise CommandError(f"{target.journal_key[1]} has no command {quote(name)}. It has {listing(known, name)}.")
    signature, annotations = _parameters(method)

    def found(value: Any) -> Any:
        if isinstance(value, Mapping) and list(value) == ["object"]:
            return find(value["object"])
        return tuple(map(found, value)) if type(value) is tuple else value

    def has_records(value: Any) -> bool:
        return isinstance(value, Mapping) or (type(value) is tuple and any(map(has_records, value)))

    try:
        bound = signature.bind(target, *found(tuple(arguments)), **{key: found(each) for key, each in keywords.items()})
        for key, value in bound.arguments.items():
            annotation = annotations.get(key, Any)
            if has_records(value) or typing.get_origin(annotation) is Annotated:
                bound.arguments[key] = typed_as(annotation, value, key)
    except (TypeError, ValueError) as error:
        raise CommandError(f"the command {quote(name)} for {target.journal_key[1]} is wrong: {error}.") from None
    return method(*bound.args, **bound.kwargs)
