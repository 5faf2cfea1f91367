"""Finding the files that a URDF names, without ROS."""

from __future__ import annotations

import os
import re
from collections import deque
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from urllib.parse import unquote

from ambf_sim.description.paths import existing_spelling, find_file, located, path_of
from ambf_sim.description.sources import unpacked_at
from ambf_sim.description.text import read_text
from ambf_sim.errors import DescriptionError, quote, suggestion

__all__ = ["Finder"]

_SOURCE_PATHS = ("ROS_PACKAGE_PATH", "GZ_SIM_RESOURCE_PATH", "GAZEBO_MODEL_PATH")
_PREFIX_PATHS = ("AMENT_PREFIX_PATH", "COLCON_PREFIX_PATH", "CMAKE_PREFIX_PATH", "CONDA_PREFIX")
_LEVELS_UP = 3  # at which a path that names no package is tried
_MOST_CRAWLED = 5000  # folders
_ADDRESS = re.compile(r"(\w{2,})://(.*)", re.DOTALL)
_NAME = re.compile(r"<name>\s*([^<\s]+)\s*</name>")


def _folders_in(variables: Iterable[str]) -> list[Path]:
    return [Path(entry) for name in variables for entry in os.environ.get(name, "").split(os.pathsep) if entry]


def _package_at(folder: Path) -> str | None:
    if not os.path.isfile(folder / "package.xml"):
        return None
    try:
        match = _NAME.search(read_text(folder / "package.xml"))
    except DescriptionError:
        return None
    return match[1] if match else None


def _entries(folder: Path) -> list[str]:
    try:
        return sorted(name for name in os.listdir(folder) if not name.startswith("."))
    except (OSError, ValueError):
        return []


def _crawl(roots: Iterable[Path]) -> dict[str, Path]:
    """The packages at or below these folders, the shallowest first."""
    packages: dict[str, Path] = {}
    waiting = deque(roots)
    for _ in range(_MOST_CRAWLED):
        if not waiting:
            break
        folder = waiting.popleft()
        if name := _package_at(folder):
            packages.setdefault(name, folder)
        elif len(waiting) < _MOST_CRAWLED:
            waiting.extend(filter(os.path.isdir, (folder / entry for entry in _entries(folder))))
    return packages


class Finder:
    """For one URDF file. If that is a symbolic link, both of its places count."""

    def __init__(self, file: Path) -> None:
        self._file = file
        self._homes = list(dict.fromkeys((Path(os.path.abspath(file)).parent, file.resolve().parent)))
        self._above = list(dict.fromkeys(folder for home in self._homes for folder in (home, *home.parents)))
        self._near = [folder for home in self._homes for folder in (home, *home.parents)[:_LEVELS_UP]]
        self._found: dict[str, Path | None] = {}

    @cached_property
    def _own(self) -> dict[Path, str]:
        return {folder: name for folder in self._above if (name := _package_at(folder))}

    @cached_property
    def _crawled(self) -> dict[str, Path]:
        workspaces = [folder for folder in self._above if folder.name == "src"]
        siblings = [folder.parent / entry for folder in self._own for entry in _entries(folder.parent)]
        beside = {name: folder for folder in siblings if (name := _package_at(folder))}
        return _crawl(_folders_in(_SOURCE_PATHS)) | _crawl(workspaces[:1]) | beside

    def _package_folders(self, package: str) -> Iterator[Path]:
        yield from (folder for folder, name in self._own.items() if name == package)
        yield from (folder / package for folder in (*self._above, *_folders_in(_SOURCE_PATHS)))
        for prefix in _folders_in(_PREFIX_PATHS):
            yield from (prefix / "share" / package, prefix / package / "share" / package)
        if package in self._crawled:
            yield self._crawled[package]

    def _candidates(self, scheme: str, rest: str) -> Iterator[Path]:
        if scheme in ("package", "model"):
            package, _, inside = rest.lstrip("/").partition("/")
            yield from (folder / inside.lstrip("/") for folder in self._package_folders(package))
            if not (self._own or any(map(os.path.isdir, self._package_folders(package)))):
                # A download often has another name than its package, and no package.xml.
                yield from (folder / inside.lstrip("/") for folder in self._near[:2])
        elif scheme in ("", "file"):
            yield from (folder / path_of(rest) for folder in self._near)
            yield from filter(None, (located(home / path_of(rest), home) for home in self._homes))

    def _search(self, address: str) -> Path | None:
        scheme, rest = _split(address)
        spellings = dict.fromkeys((rest, unquote(rest).replace("\0", "")))
        candidates = (path for spelling in spellings for path in self._candidates(scheme, spelling))
        return next(filter(None, map(existing_spelling, candidates)), None)

    def find(self, address: str) -> Path | None:
        if address not in self._found:
            self._found[address] = find_file(self._file, address, lambda: self._search(address))
        return self._found[address]

    def explain(self, address: str) -> str:
        """Where `find` looked in vain, and the fix. Files that are missing for one reason get the same words."""
        if unpacked_at(self._file):
            return "It was missing when the model was first loaded."
        scheme, rest = _split(address)
        if scheme not in ("", "file", "package", "model"):
            return f"Nothing is fetched by {scheme}://. Save the file beside the URDF, and give its relative path."
        if scheme in ("", "file"):
            expected = self._homes[0] / path_of(rest)
        else:
            package, _, inside = rest.lstrip("/").partition("/")
            if not (folder := next(filter(os.path.isdir, self._package_folders(package)), None)):
                searched = [f"{name}={os.environ[name]}" for name in _SOURCE_PATHS + _PREFIX_PATHS if os.getenv(name)]
                return (
                    f"Looked for the package {quote(package)} in {self._homes[0]} and the folders above it"
                    f"{''.join(f', in {each}' for each in searched)}. Add the folder that holds it to ROS_PACKAGE_PATH."
                )
            expected = folder / inside
        hint = suggestion(expected.name, _entries(expected.parent))
        return f"Looked in {os.path.normpath(expected.parent)}. Put it there, or correct 'filename'.{hint}"


def _split(address: str) -> tuple[str, str]:
    address = address.replace("\\", "/")
    scheme, rest = (match[1].lower(), match[2]) if (match := _ADDRESS.fullmatch(address)) else ("", address)
    return scheme, re.sub("^localhost/", "/", rest) if scheme == "file" else rest
