"""Noting what a load reads, and how it resolves each path."""

from __future__ import annotations

import contextlib
import os
import weakref
from collections.abc import Callable, Iterable, Iterator
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import Protocol

from ambf_sim.description.sources.unpacking import Question, Sources, library_name, size_problem, unpacked_at

Companions = Callable[[Path, bytes], Iterable[Path]]

_ELSEWHERE = "(elsewhere)"


class Described(Protocol):
    @property
    def path(self) -> Path: ...


class _Files(dict[str, bytes]):
    """Contents by name. They are shared with those of other loads for as long as any of these is alive."""

    def __init__(self) -> None:
        super().__init__()
        self.by_sample: dict[int, bytes] = {}

    def shared(self, data: bytes) -> bytes:
        sample = hash((len(data), data[:: len(data) // 1024 + 1]))
        if (holder := _holders.get(sample)) is not None and holder.by_sample[sample] == data:
            data = holder.by_sample[sample]
        self.by_sample[sample] = data
        _holders[sample] = self
        return data


_holders: weakref.WeakValueDictionary[int, _Files] = weakref.WeakValueDictionary()


class _Names:
    """Paths as names below the folder that all the kept files share, so that they say nothing of the machine."""

    def __init__(self, kept: Iterable[Path]) -> None:
        self._real_folder = cache(os.path.realpath)
        self._top = Path(os.path.commonpath([self._real(path).parent for path in kept]))
        self._outside: dict[Path, str] = {}

    def _real(self, path: Path) -> Path:
        """A link to a file keeps its own place, since what the file names is sought there."""
        if os.path.isdir(path) or path.name == "..":
            return Path(self._real_folder(path))
        return Path(self._real_folder(path.parent), path.name)

    def __call__(self, path: Path) -> str:
        if (path := self._real(path)).is_relative_to(self._top):
            return Path(self._top.name or "root", path.relative_to(self._top)).as_posix()
        return self._outside.setdefault(path, f"{_ELSEWHERE}/{len(self._outside)}/{path.name}".rstrip("/"))


class Gathering:
    """What has been read so far.

    Attributes:
        texts: The descriptions, as they were when they were parsed.
        kept: The other files, each with a function that gives those that it names.
        found: Each imported file, with a path that its importer has resolved.
    """

    def __init__(self) -> None:
        self.texts: dict[Path, bytes] = {}
        self.kept: dict[Path, Companions | None] = {}
        self.answers: dict[Question, Path | None] = {}
        self.found: set[tuple[Path, str]] = set()
        self.variables: dict[str, str] = {}

    def sources(self, spec: Described) -> Sources:
        """`spec` is the model or launch file that was read. Call this at once, as it reads the meshes."""
        files = _Files()
        if folder := unpacked_at(spec.path):
            stored = folder.sources(spec.path, lambda path: files.shared(path.read_bytes()))
            files.update(stored.files)
            return stored._replace(files=files)
        token = _current.set(self)
        try:
            contents, problem = self._contents(spec.path.absolute(), files)
        finally:
            _current.reset(token)
        if problem:
            return Sources(spec.path.name, {}, problem=problem)
        name = cache(_Names(contents))
        files.update((name(path), data) for path, data in contents.items())
        answers = (
            (*(name(each) if isinstance(each, Path) else each for each in question), name(found) if found else "")
            for question, found in self.answers.items()
        )
        library = {name(path): own for path in self.texts if (own := library_name(path))}
        return Sources(
            name(spec.path.absolute()), files, tuple(answers), tuple(self.variables.items()), tuple(library.items())
        )

    def _contents(self, entry: Path, files: _Files) -> tuple[dict[Path, bytes], str]:
        """And what stands in the way. Another file that cannot be read is as good as missing."""
        contents = {path: files.shared(data) for path, data in self.texts.items()}
        waiting = {entry: None} | self.kept
        while waiting := {path: each for path, each in waiting.items() if path not in contents and _size(path) >= 0}:
            size = sum(map(len, contents.values())) + sum(map(_size, waiting))
            if problem := size_problem(len(contents) + len(waiting), size, 0):
                return {}, problem
            named: list[Path] = []
            for path, companions in waiting.items():
                with contextlib.suppress(OSError):
                    contents[path] = files.shared(path.read_bytes())
                    named += companions(path, contents[path]) if companions else ()
            waiting = dict.fromkeys(named)
        if entry not in contents:
            return {}, "it is not a file that can be read"
        return contents, size_problem(len(contents), sum(map(len, contents.values())), len(self.answers))


def _size(path: Path) -> int:
    """Negative for anything but a plain file."""
    try:
        return os.path.getsize(path) if os.path.isfile(path) else -1
    except OSError:
        return -1


_current: ContextVar[Gathering | None] = ContextVar("gathering", default=None)


@contextlib.contextmanager
def gathering() -> Iterator[Gathering]:
    """Of what this thread reads. One that is opened inside it takes over until its own end."""
    token = _current.set(gathered := Gathering())
    try:
        yield gathered
    finally:
        _current.reset(token)


def note_text(path: Path, data: bytes) -> None:
    if gathered := _current.get():
        gathered.texts.setdefault(path.absolute(), data)


def keep(path: Path, companions: Companions | None = None) -> Path:
    """The model uses this file. Gives its absolute path, as it may be drawn later, or by another process."""
    path = path.absolute()
    if gathered := _current.get():
        gathered.kept[path] = companions or gathered.kept.get(path)
    return path


def keep_found(model: Path, path: Path) -> Path:
    """As `keep`, for a file that an importer has resolved by itself."""
    if gathered := _current.get():
        gathered.found.add((model, str(path.absolute())))
    return keep(path)


def is_found(model: Path, text: str) -> bool:
    """Whether this is an importer's own result. It needs no answer, and would store a path of this machine."""
    return bool((gathered := _current.get()) and (model, text) in gathered.found)


def resolved(home: Path, question: Question, search: Callable[[], Path | None]) -> Path | None:
    """What `search` finds for the file or folder `home`. If that is an unpacked copy, what it found at the load.

    Stored files hold the words of `question`, so they must keep their meaning. What `search` reads is not kept.
    """
    if folder := unpacked_at(home):
        return folder.answer((home, *question), search)
    gathered, token = _current.get(), _current.set(None)
    try:
        found = search()
    finally:
        _current.reset(token)
    if gathered:
        gathered.answers[(home, *question)] = found
    return found


def variable(name: str, default: str, file: Path) -> str:
    """An environment variable that `file` asks for."""
    if folder := unpacked_at(file):
        return folder.variables.get(name, default)
    if (gathered := _current.get()) and name in os.environ:
        gathered.variables[name] = os.environ[name]
    return os.environ.get(name, default)
