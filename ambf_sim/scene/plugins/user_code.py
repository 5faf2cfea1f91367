"""Calling other people's code, whose failure must not stop the simulation."""

from __future__ import annotations

import traceback
from pathlib import Path

from ambf_sim.errors import AmbfError

FAILURES = (Exception, SystemExit)
_OWN_FOLDER = str(Path(__file__).parents[2])


def describe_failure(error: BaseException) -> str:
    """With the last line of theirs that it came through."""
    frames = traceback.extract_tb(error.__traceback__)
    theirs = [
        each for each in frames if not each.filename.startswith((_OWN_FOLDER, "<")) and "-packages" not in each[0]
    ]
    theirs = theirs or [each for each in frames if not each.filename.startswith((_OWN_FOLDER, "<"))][:1]
    place = f" at {theirs[-1].filename}:{theirs[-1].lineno}" if theirs else ""
    cause = str(error) if isinstance(error, AmbfError) else f"{type(error).__name__}: {error}"
    return f"failed{place} ({cause.rstrip('.')})"
