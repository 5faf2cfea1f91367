"""The files that the package writes, by the simulator's rules on what may be replaced."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Callable, Iterator

from ambf_soccer.errors import SoccerError

RESULT = "a match's result", rb'\{\s*"format": \d+,.*"ambf-soccer"'
SCENARIO = "a soccer scenario", rb"# Scenario \d+ of ambf-soccer"


@contextlib.contextmanager
def writing(path: str | os.PathLike[str], kind: tuple[str, bytes], *, force: bool) -> Iterator[Callable[[bytes], None]]:
    """Refuses at once if it must, and gives the function that writes the file."""
    from ambf_sim import AmbfError, FileKind, OutputFile  # a player needs only the client

    try:
        yield OutputFile(path, FileKind.starting_with(*kind), force=force).write
    except AmbfError as error:
        raise SoccerError(str(error)) from None
