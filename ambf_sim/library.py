"""The bundled models. The launch file's menu lists them, and each file's first line says what it is."""

from __future__ import annotations

import contextlib
import os
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from ambf_sim.description.adf.launch import read_launch
from ambf_sim.description.sources import LIBRARY_ROOT, library_name
from ambf_sim.description.text import text_of
from ambf_sim.errors import DescriptionError, quote, suggestion

ROOT = LIBRARY_ROOT
LAUNCH_FILE = ROOT / "launch" / "launch.yaml"
FLOOR_FILE = ROOT / "adf" / "world" / "floor.yaml"
DEVICE_FILE = ROOT / "input_devices.yaml"
DEFAULT_SCENE = "surgery"


@cache
def models() -> dict[str, Path]:
    """By name, in the menu's order."""
    return {path.stem: Path(os.path.normpath(path)) for path in read_launch(LAUNCH_FILE).menu}


@cache
def added_models() -> dict[str, Path]:
    """The files in the packages that entry points of the group "ambf_sim.models" name."""
    from importlib.metadata import entry_points  # slow, and most scenes never need it

    folders: list[str] = []
    for entry in sorted(entry_points(group="ambf_sim.models"), key=lambda each: each.name):
        with contextlib.suppress(ImportError):
            folders += getattr(find_spec(entry.module), "submodule_search_locations", None) or ()
    files = (path for folder in folders for path in sorted(Path(folder).iterdir()) if path.suffix in (".yaml", ".osim"))
    return {path.stem: path for path in files if path.stem not in models()}


def is_floor(path: Path) -> bool:
    """Whether this is the bundled floor, or a saved world's copy of it."""
    return ROOT / library_name(path) == FLOOR_FILE


def summary_of(path: Path) -> str:
    with path.open("rb") as file:
        return text_of(file.read(4096)).partition("\n")[0].strip().removesuffix("-->").removeprefix("<!--").strip("# ")


def locate(model: str | os.PathLike[str]) -> Path:
    """A bare word is a name in the library, unless there is a file of that name."""
    path = Path(model)
    if str(path) != path.stem or os.path.isfile(path):
        return path
    name = path.stem.lower().replace("-", "_")
    if (found := models().get(name) or added_models().get(name)) is None:
        hint = suggestion(path.stem, [*models(), *added_models(), *(each.name for each in Path().glob("*.*"))])
        raise DescriptionError(
            f"{quote(path.stem)} is neither a file nor a model of the library, which `ambf models` lists.{hint}"
        )
    return found
