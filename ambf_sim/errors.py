"""The errors that users can cause, and the wording that leads them to a fix."""

from __future__ import annotations

import difflib
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

__all__ = ["AmbfError", "CommandError", "DescriptionError", "DivergenceError", "NameLookupError"]

_MOST_LISTED = 12
_LONGEST_QUOTE = 80


class AmbfError(Exception):
    """Base of every error that bad input causes."""


@dataclass(frozen=True)
class Origin:
    """Where in a file something was written."""

    file: Path
    line: int = 0
    owner: str = ""
    key: str = ""

    def at(self, key: str, line: int) -> Origin:
        return replace(self, key=f"{self.key}.{key}" if self.key else key, line=line)

    def describe(self, problem: str) -> str:
        place = f"{self.file}:{self.line}" if self.line else str(self.file)
        subject = ", ".join(filter(None, [self.owner and quote(self.owner), self.key and f"key {quote(self.key)}"]))
        return ": ".join(filter(None, [place, subject, problem]))


class DescriptionError(AmbfError):
    """A model, world, launch or mesh file cannot be used."""


class NameLookupError(AmbfError, LookupError):
    """A name matches no object, or several."""


class CommandError(AmbfError, ValueError):
    """A command or argument was refused. Nothing has changed."""


class DivergenceError(AmbfError):
    """The simulation blew up. `reset` or `restore` makes the world usable again."""


def quote(text: str) -> str:
    return repr(text if len(text) <= _LONGEST_QUOTE else text[:_LONGEST_QUOTE] + "...")


def nearest(word: str, choices: Iterable[str], cutoff: float = 0.6) -> str | None:
    by_folded = {choice.casefold(): choice for choice in choices}
    matches = difflib.get_close_matches(word[:200].casefold(), by_folded, n=1, cutoff=cutoff)
    return by_folded[matches[0]] if matches else None


def suggestion(word: str, choices: Iterable[str]) -> str:
    """A sentence naming the nearest valid spelling, or nothing when none is near."""
    match = nearest(word, choices)
    return f" Did you mean {quote(match)}?" if match is not None else ""


def _likeness(word: str, name: str) -> float:
    """To as many of the name's last parts as the word has, since people leave out the namespace."""
    ending = "/".join(name.split("/")[-1 - word.count("/") :])
    return difflib.SequenceMatcher(None, ending.casefold(), word[:200].casefold()).ratio()


def listing(names: Iterable[str], near: str | None = None) -> str:
    """The first few names; or with `near`, those that are most like it, the nearest first."""
    quoted = [quote(name) for name in (sorted(names, key=lambda name: -_likeness(near, name)) if near else names)]
    rest = len(quoted) - _MOST_LISTED
    return (", ".join(quoted[:_MOST_LISTED]) + (f" and {rest} more" if rest > 0 else "")) or "none"
