"""Named, typed values that a console, a client or a plugin can read, set and watch."""

from __future__ import annotations

import contextlib
import copy
import logging
import re
import reprlib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from ambf_sim.errors import CommandError, NameLookupError, quote, suggestion
from ambf_sim.parameters import Parameter
from ambf_sim.scene.plugins.user_code import FAILURES, describe_failure
from ambf_sim.scene.stepping.stage import Stage

__all__ = ["Variables"]

Callback = Callable[[Any, Any], None]

_log = logging.getLogger(__name__)


@dataclass
class _Variable:
    parameter: Parameter
    getter: Callable[[], Any]
    setter: Callable[[Any], None] | None
    owner: object
    callbacks: list[tuple[object, Callback]] = field(default_factory=list)


class Variables(Mapping[str, Any]):
    """`variables[name] = value` takes a value or its text. One that is refused changes nothing."""

    def __init__(self, on_change: Callable[[str, Any], None]) -> None:
        self._on_change = on_change
        self._variables: dict[str, _Variable] = {}
        self._owner: object = None

    def define(
        self,
        name: str,
        parameter: Parameter,
        getter: Callable[[], Any] | None = None,
        setter: Callable[[Any], None] | None = None,
    ) -> None:
        """Without a `getter` it holds its own value. With one, but no `setter`, it is read-only."""
        if not (isinstance(name, str) and re.fullmatch(r"[^\s=]+", name)):
            raise CommandError(f"a variable's name is a word such as 'score.red', not {reprlib.repr(name)}.")
        if name in self._variables:
            raise CommandError(f"there is already a variable called {quote(name)}.")
        if not isinstance(parameter, Parameter) or (getter is None and (setter or parameter.is_required)):
            raise CommandError(f"{name} needs a Parameter with a default, and a getter if it has a setter.")
        if getter is None:
            self.bind(name, parameter, {name: copy.copy(parameter.default)}, name)
        else:
            self._variables[name] = _Variable(parameter, getter, setter, self._owner)

    def bind(self, name: str, parameter: Parameter, store: dict[str, Any], key: str) -> None:
        self.define(name, parameter, lambda: store[key], lambda value: store.update({key: value}))

    def _find(self, name: Any) -> _Variable:
        if not (isinstance(name, str) and name in self._variables):
            raise NameLookupError(f"no variable is called {quote(str(name))}.{suggestion(str(name), self)}")
        return self._variables[name]

    def __getitem__(self, name: str) -> Any:
        return self._attempt(name, self._find(name).getter)

    def __setitem__(self, name: str, value: Any) -> None:
        variable = self._find(name)
        if variable.setter is None:
            raise CommandError(f"{name} is read-only.")
        old, new = self[name], variable.parameter.checked(value, name)
        if new == old:
            return
        self._attempt(name, variable.setter, new)
        self._on_change(name, new)
        for _, callback in list(variable.callbacks):
            try:
                callback(old, new)
            except FAILURES as error:
                _log.error("a callback of %s %s.", name, describe_failure(error))

    @staticmethod
    def _attempt(name: str, action: Callable[..., Any], *arguments: Any) -> Any:
        try:
            return action(*arguments)
        except CommandError:
            raise
        except FAILURES as error:
            raise CommandError(f"the variable {name} {describe_failure(error)}.") from error

    def __contains__(self, name: object) -> bool:
        return name in self._variables

    def get(self, name: str, default: Any = None) -> Any:
        return self[name] if name in self else default  # noqa: SIM401

    def __iter__(self) -> Iterator[str]:
        return iter(self._variables)

    def __len__(self) -> int:
        return len(self._variables)

    def watch(self, name: str, callback: Callback) -> None:
        """It is called with the old value and the new, after each change that is made by name."""
        self._find(name).callbacks.append((self._owner, callback))

    def parameter(self, name: str) -> Parameter:
        return self._find(name).parameter

    def is_read_only(self, name: str) -> bool:
        return self._find(name).setter is None

    @contextlib.contextmanager
    def owned_by(self, owner: object) -> Iterator[None]:
        """What is defined and watched meanwhile ends with `forget`."""
        before, self._owner = self._owner, owner
        try:
            yield
        finally:
            self._owner = before

    def forget(self, owner: object) -> None:
        self._variables = {name: each for name, each in self._variables.items() if each.owner is not owner}
        for each in self._variables.values():
            each.callbacks = [pair for pair in each.callbacks if pair[0] is not owner]


def variables_of(stage: Stage, set_gravity: Callable[[Any], None], set_seed: Callable[[Any], None]) -> Variables:
    """Those that every world has."""

    def on_change(name: str, value: Any) -> None:
        stage.memo.clear()  # a sensor may read any of them
        stage.journal.note("variable", name, value)

    variables = Variables(on_change)
    gravity = Parameter((0.0, 0.0, -9.81), "A model or body with its own keeps that.", unit="m/s^2")
    variables.define("gravity", gravity, lambda: stage.gravity, set_gravity)
    variables.define("timestep", Parameter(0.001, "Set it with --timestep.", unit="s"), lambda: stage.timestep)
    variables.define("time", Parameter(0.0, "Simulated.", unit="s"), lambda: stage.steps * stage.timestep)
    variables.define("seed", Parameter(0, "Of all noise.", least=0), lambda: stage.noise_key, set_seed)
    return variables
