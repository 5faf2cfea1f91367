"""Files of console commands, and running them as a simulator starts."""

from __future__ import annotations

import os
import shlex
from collections import deque
from collections.abc import Iterable, Iterator
from pathlib import Path

from ambf_sim.description.text import encoding_problem, read_text
from ambf_sim.errors import AmbfError, CommandError
from ambf_sim.runtime.commands.console import Console, words_of
from ambf_sim.runtime.transport.server import Access

Line = tuple[str, str]  # where it was written, and its text

_DEEPEST = 8


def with_whole_path(line: str, folder: Path) -> str:
    """The simulator may have another working folder."""
    words = words_of(line)
    is_file = [word.lower() for word in words[:-1]] == ["spawn"] and (folder / words[-1]).is_file()
    if is_file or (words[:2] == ["set", "log.file"] and len(words) == 3 and words[2]):
        return shlex.join([*words[:-1], os.path.abspath(folder / os.path.expanduser(words[-1]))])
    return line


def expanded(place: str, line: str, folder: Path, depth: int = 0) -> Iterator[Line]:
    """The line itself; or for `run FILE`, that file's."""
    try:
        words = words_of(line)
        if problem := encoding_problem(" ".join(words)):
            raise CommandError(problem)
        if not words or words[0].lower() != "run":
            yield place, with_whole_path(line, folder)
            return
        if len(words) != 2 or depth == _DEEPEST:
            raise CommandError(
                "write: run FILE" if len(words) != 2 else f"scripts run each other over {_DEEPEST} deep."
            )
        text = read_text(path := folder / os.path.expanduser(words[1]))
    except (AmbfError, OSError, ValueError) as error:
        raise CommandError(f"{place}{error}") from None
    for number, own in enumerate(text.replace("\r\n", "\n").replace("\r", "\n").split("\n"), 1):
        yield from expanded(f"{path}:{number}: ", own, path.parent, depth + 1)


def lines_of(path: Path) -> Iterator[Line]:
    return expanded("", shlex.join(["run", str(path)]), Path())


class StartUp:
    """False once all its lines have run. A line that fails raises `AmbfError` from `advance`."""

    def __init__(self, console: Console, lines: Iterable[Line]) -> None:
        self._console, self._lines = console, deque(lines)
        self._is_waiting = False
        self._error = ""

    def __bool__(self) -> bool:
        return bool(self._lines or self._error)

    def _finish(self, result: str | None = None, error: str | None = None) -> None:
        (place, _), self._is_waiting = self._lines.popleft(), False
        self._error = f"{place}{error}" if error else ""
        if result and not error:
            print(result, flush=True)

    def advance(self) -> None:
        while self._lines and not (self._is_waiting or self._error):
            self._is_waiting = True
            try:
                self._console.run(self._lines[0][1], Access.LOCAL, self._finish)
            except AmbfError as error:
                self._finish(error=str(error))
        if self._error:
            raise AmbfError(self._error)
