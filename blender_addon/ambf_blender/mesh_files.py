"""The files beside an exported model. A mesh that nobody has edited is copied as it is, with what it names."""

from __future__ import annotations

import hashlib
import itertools
import re
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from ambf_sim.description.paths import existing_spelling, named_file
from ambf_sim.description.text import text_of

from .mesh_export import Bundle

_NAMED_FILES = {
    ".obj": re.compile(r"(?m)^[ \t]*mtllib[ \t]+(.+?)\s*$"),
    ".mtl": re.compile(r"(?im)^[ \t]*(?:map_\w+|bump)(?:[ \t]+-\w+(?:[ \t]+(?:[-+.\d]+|on|off))*)*[ \t]+(.+?)\s*$"),
    ".gltf": re.compile(r'"uri"\s*:\s*"(?!data:)([^"]+)"'),
}


def _companions(path: Path, data: bytes) -> Bundle:
    """Under the name by which the simulator will look for each: as it is written, or else its last part."""
    found: Bundle = {}
    pattern = _NAMED_FILES.get(path.suffix.lower())
    for match in pattern.findall(text_of(data)) if pattern else ():
        text = match.strip('"').replace("\\", "/").replace("\0", "")
        written = PurePosixPath(unquote(text) if path.suffix.lower() == ".gltf" else text)
        is_below = not written.is_absolute() and ".." not in written.parts and ":" not in text
        namesake = existing_spelling(path.with_suffix(".mtl")) if path.suffix.lower() == ".obj" else None
        if source := named_file(str(written), path.parent) or namesake:
            found[str(written) if is_below else written.name] = content = source.read_bytes()
            found |= _companions(source, content) if path.suffix.lower() == ".obj" else {}
    return found


def bundle_at(path: Path) -> Bundle:
    data = path.read_bytes()
    return {path.name: data} | _companions(path, data)


def _digest(path: Path, data: bytes) -> str:
    """Of the content and of the way up that it is read. A .blend file may hold a glTF mesh that was not turned."""
    return hashlib.sha256(data + b"upright" * (path.suffix.lower() in (".glb", ".gltf"))).hexdigest()


def source_note(path: Path) -> dict[str, str]:
    return {"path": str(path.resolve()), "sha256": _digest(path, path.read_bytes())}


def unchanged_bundle(source: dict[str, str]) -> Bundle:
    """Nothing, if the file is no longer the one that was imported."""
    try:
        bundle = bundle_at(Path(source["path"]))
    except OSError:
        return {}
    return bundle if _digest(Path(source["path"]), next(iter(bundle.values()))) == source["sha256"] else {}


class MeshFolder:
    def __init__(self) -> None:
        self.files: Bundle = {}
        self._by_folded_name: Bundle = {}  # some file systems ignore case

    def add(self, bundle: Bundle) -> str:
        """Returns the mesh's name. If another file has one of the names, it goes into a numbered subfolder."""
        for prefix in itertools.chain([""], (f"{number}/" for number in itertools.count(2))):
            if all(self._by_folded_name.get((prefix + name).casefold(), data) == data for name, data in bundle.items()):
                break
        self.files |= {prefix + name: data for name, data in bundle.items()}
        self._by_folded_name |= {(prefix + name).casefold(): data for name, data in bundle.items()}
        return prefix + next(iter(bundle))
