"""Stored files, and a folder of copies in which paths resolve as they did when the files were gathered."""

from __future__ import annotations

import contextlib
import json
import os
import re
import shutil
import tempfile
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from ambf_sim.errors import DescriptionError, quote

MAX_FILES = 20_000
MAX_BYTES = 512 * 2**20
MAX_ANSWERS = 500_000

_PACKAGE = Path(__file__).resolve().parents[2]
# A wheel carries the bundled models inside the package; a checkout keeps them at its root.
LIBRARY_ROOT = _PACKAGE / "data" if (_PACKAGE / "data" / "launch").is_dir() else _PACKAGE.parent

_PREFIX = "ambf-sources-"
_INDEX = "index.json"
_NAME = re.compile(r"(?:(?!\.\.?/)[^/\0]+/){1,128}")

Question = tuple[str | Path, ...]


class Sources(NamedTuple):
    """What one load read. A name is a relative path with slashes.

    Attributes:
        entry: The name of the file to read.
        files: By name. Equal files share one object.
        answers: For each path that was looked up, the words of the question and then the name found, or "".
        variables: Each environment variable that was asked for and was set, with its value.
        library: Each description that was one of the bundled library's, with its name there.
        problem: Why the files could not be kept, and the load cannot be repeated. Empty if it can.
    """

    entry: str
    files: Mapping[str, bytes]
    answers: tuple[tuple[str, ...], ...] = ()
    variables: tuple[tuple[str, str], ...] = ()
    library: tuple[tuple[str, str], ...] = ()
    problem: str = ""


def size_problem(count: int, size: int, answers: int) -> str:
    if count > MAX_FILES:
        return f"its {count:,} files are past the limit of {MAX_FILES:,}"
    if size > MAX_BYTES:
        return f"its files have {size / 2**20:,.0f} MiB, which is past the limit of {MAX_BYTES // 2**20} MiB"
    return f"it names more than the limit of {MAX_ANSWERS:,} paths" if answers > MAX_ANSWERS else ""


class Unpacked:
    """A folder that `unpacked` has written."""

    def __init__(self, root: Path) -> None:
        self._root, self._files = root, root / "files"
        self._index = index = json.loads((root / _INDEX).read_bytes())
        self._answers = {tuple(question): name for *question, name in index["answers"]}
        self.variables: dict[str, str] = dict(index["variables"])
        self.library: dict[str, str] = dict(index["library"])

    def name_of(self, path: Path) -> str:
        """Empty for a path outside the copies."""
        path = Path(os.path.abspath(path))
        return path.relative_to(self._files).as_posix() if path.is_relative_to(self._files) else ""

    def answer(self, question: Question, search: Callable[[], Path | None]) -> Path | None:
        """A question that the load never asked is looked up among the copies."""
        name = self._answers.get(tuple(self.name_of(each) if isinstance(each, Path) else each for each in question))
        if name is None and (found := search()):
            name = self.name_of(found)
        return self._files / name if name else None

    def nowhere(self, path: Path) -> Path:
        """A path of the same name at which there is no file."""
        return self._root / "not stored" / path.name.replace("..", "")

    def sources(self, entry: Path, read: Callable[[Path], bytes]) -> Sources:
        """As they were before they were unpacked."""
        files = {name: read(self._files / name) for name in self._index["files"]}
        answers = tuple(map(tuple, self._index["answers"]))
        return Sources(self.name_of(entry), files, answers, (*self.variables.items(),), (*self.library.items(),))


_opened = lru_cache(maxsize=64)(Unpacked)


def unpacked_at(path: Path) -> Unpacked | None:
    """The unpacked folder that a path is in."""
    if _PREFIX not in str(path):
        return None
    roots = (folder for folder in path.absolute().parents if folder.name.startswith(_PREFIX))
    return next((_opened(root) for root in list(roots)[::-1] if os.path.isfile(root / _INDEX)), None)


def without_unpacked_folders(text: str) -> str:
    """A message in which unpacked files have the names under which they were stored."""
    return re.sub(rf"[^\s'\"(]*/{_PREFIX}\w+/files/", "", text)


def library_name(path: Path) -> str:
    """Such as "adf/world/floor.yaml", for a bundled file or an unpacked copy of one. Otherwise empty."""
    if folder := unpacked_at(path):
        return folder.library.get(folder.name_of(path), "")
    path = path.resolve()
    return path.relative_to(LIBRARY_ROOT).as_posix() if path.is_relative_to(LIBRARY_ROOT / "adf") else ""


def _check(sources: Sources) -> None:
    size = sum(map(len, sources.files.values()))
    if problem := sources.problem or size_problem(len(sources.files), size, len(sources.answers)):
        raise DescriptionError(f"the model {quote(sources.entry)} cannot be unpacked: {problem}.")
    rows = (*sources.answers, *sources.variables, *sources.library)
    if (
        sources.entry not in sources.files
        or not all(len(row) > 1 and all(isinstance(word, str) for word in row) for row in rows)
        or not all(len(row) == 2 for row in (*sources.variables, *sources.library))
    ):
        raise DescriptionError(f"the stored files of {quote(sources.entry)} are damaged.")
    for name in (*sources.files, *(row[-1] for row in sources.answers if row[-1])):
        if not _NAME.fullmatch(f"{name}/"):
            raise DescriptionError(f"the stored name {quote(name)} is not a path inside a folder.")


def _write(sources: Sources, root: Path) -> None:
    for name, data in sources.files.items():
        path = root / "files" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("xb") as file:
            file.write(data)
    (root / _INDEX).write_text(json.dumps(sources._asdict() | {"files": list(sources.files)}))


@contextlib.contextmanager
def unpacked(sources: Sources, folder: str | os.PathLike[str]) -> Iterator[Path]:
    """The path to read. The copies are in a new folder in `folder`, and stay there unless the block fails."""
    _check(sources)
    with contextlib.ExitStack() as undo:
        try:
            os.makedirs(folder, exist_ok=True)
            root = Path(tempfile.mkdtemp(prefix=_PREFIX, dir=folder)).resolve()
            undo.callback(shutil.rmtree, root, ignore_errors=True)
            _write(sources, root)
        except (OSError, ValueError) as error:
            reason = getattr(error, "strerror", None) or error
            raise DescriptionError(f"cannot unpack {quote(sources.entry)} in {folder}: {reason}.") from None
        yield root / "files" / sources.entry
        undo.pop_all()
