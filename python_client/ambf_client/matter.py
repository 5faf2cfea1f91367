"""The handle of an object that has no AMBF message: a soft body, a fluid, or one of another package's kind."""

from __future__ import annotations

from typing import Any, Callable, Mapping

from .errors import CommandRefused

__all__ = ["Matter"]


class Matter:
    """`matter["positions"]` fetches one field.

    Attributes:
        kind: Such as "fluid".
        units: Each field's SI unit, by the field's name. Empty for a pure number.
        commands: The names that `command` takes.
    """

    def __init__(self, call: Callable[..., Any], name: str) -> None:
        about = call("describe_matter", name=name)
        self._call = call
        self.name: str = about["name"]
        self.kind: str = about["kind"]
        self.units: Mapping[str, str] = about["units"]
        self.commands: tuple[str, ...] = tuple(about["commands"])

    def __repr__(self) -> str:
        return f"<Matter {self.name} ({self.kind})>"

    def read(self, *fields: str) -> dict[str, Any]:
        """These fields, or all, from one and the same step. Arrays are numpy's."""
        return dict(self._call("read_matter", name=self.name, fields=list(map(str, fields)))[1])

    def __getitem__(self, field: str) -> Any:
        return self.read(field)[str(field)]

    def command(self, name: str, /, *arguments: Any, **keywords: Any) -> Any:
        """Carry out one of `commands` before the next step, and return its result."""
        try:
            return self._call(
                "command_matter", name=self.name, command=str(name), arguments=arguments, keywords=keywords
            )
        except TypeError as error:
            raise CommandRefused(f"the arguments of {name!r} for {self.name} cannot be sent: {error}.") from None
