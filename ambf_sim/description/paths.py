"""Finding a file by a path that was written on another machine."""

from __future__ import annotations

import os
import re
import unicodedata
from collections.abc import Callable
from pathlib import Path

from ambf_sim.description.sources import keep_found, resolved

__all__ = ["existing_spelling", "find_file", "located", "moved_file", "named_file", "path_of"]

_DRIVE = re.compile(r"/?[A-Za-z]:/")
_LEVELS_UP = 4  # folders above a file's own, in which a moved folder is sought

Test = Callable[[Path], bool]


def path_of(text: str) -> Path:
    """Windows' paths too. One with a drive stays absolute, though it leads nowhere on other systems."""
    text = text.replace("\\", "/")
    return Path("/", text) if _DRIVE.match(text) and not Path(text).is_absolute() else Path(text)


def _composed(name: str) -> str:
    return unicodedata.normalize("NFC", name)


def _entry_like(folder: Path, wanted: str) -> str:
    """A name that differs only in its Unicode form comes before one in another letter case."""
    names = sorted(os.listdir(folder)) if os.path.isdir(folder) and os.access(folder, os.R_OK) else []
    alike = [name for name in names if _composed(name).casefold() == _composed(wanted).casefold()]
    return min(alike, key=lambda name: _composed(name) != _composed(wanted), default=wanted)


def existing_spelling(path: Path, exists: Test = os.path.isfile) -> Path | None:
    """The file at `path`, or at that path in another letter case or Unicode form, as Windows and macOS allow."""
    if exists(path):
        return path
    found = Path(path.anchor)
    for part in path.parts[bool(path.anchor) :]:
        found /= part if os.path.exists(found / part) else _entry_like(found, part)
    return found if exists(found) else None


def moved_file(path: Path, home: Path, exists: Test = os.path.isfile) -> Path | None:
    """The longest end of `path` that is in the folder `home`, or just above it. A name alone counts only in `home`."""
    parts = [part for part in path.parts[bool(path.anchor) :] if part != ".."]
    home = Path(os.path.abspath(home))
    above = [home, *home.parents[:_LEVELS_UP]]
    ends = [folder.joinpath(*parts[start:]) for start in range(len(parts) - 1) for folder in above]
    return next(filter(None, (existing_spelling(each, exists) for each in (*ends, home / path.name))), None)


def located(path: Path, home: Path, exists: Test = os.path.isfile) -> Path | None:
    """What a file in the folder `home` means by `path`, which is absolute or has been joined to `home`.

    Only an absolute folder that this machine lacks is taken to have moved: elsewhere, the file is truly missing.
    """
    if found := existing_spelling(path, exists):
        return found
    is_foreign = path.is_absolute() and not path.is_relative_to(home)
    return moved_file(path, home, exists) if is_foreign and not existing_spelling(path.parent, os.path.isdir) else None


def find_file(model: Path, written: str, search: Callable[[], Path | None]) -> Path | None:
    """For an importer: the file that `model` calls `written`, which `search` looks for on this machine.

    A saved world carries the file, and gives it again without a search.
    """
    found = resolved(model, ("address", written), search)
    return keep_found(model, found) if found else None


def named_file(written: str, home: Path) -> Path | None:
    """A file that a mesh in the folder `home` names. Exporters' paths are often stale, the relative ones too."""
    path = path_of(written.strip('"').replace("\0", "").removeprefix("file://"))
    return resolved(home, ("side file", str(path)), lambda: existing_spelling(home / path) or moved_file(path, home))
