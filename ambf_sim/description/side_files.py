"""The files that a mesh names: material libraries, textures and buffers."""

from __future__ import annotations

import html
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from ambf_sim.description.paths import existing_spelling, named_file
from ambf_sim.description.text import text_of

GLTF_SUFFIXES = (".glb", ".gltf")

_LARGEST_LIBRARY = 16 * 2**20  # bytes
_LIBRARY = re.compile(r"mtllib[ \t]+([^\r\n]*\S)")
_MAP_OPTIONS = re.compile(r"(?:-\w+(?:\s+(?:[-+]?[\d.]+|on|off)(?=\s))*\s+)*")
_COLLADA_IMAGE = re.compile(r"<init_from>\s*(?:<ref>)?([^<]+)<")


def gltf_header(data: bytes) -> Any:
    return json.loads(data[20 : 20 + int.from_bytes(data[12:16], "little")] if data.startswith(b"glTF") else data)


def files_named_by_gltf(path: Path, data: bytes) -> dict[str, Path]:
    """The buffers and textures that lie outside it and are found, by their address. A damaged file names none."""
    try:
        header = gltf_header(data)
        addresses = [each.get("uri", "data:") for kind in ("buffers", "images") for each in header.get(kind, ())]
        outside = [address for address in addresses if not address.startswith("data:")]
    except (ValueError, TypeError, AttributeError, RecursionError):
        return {}
    return {address: found for address in outside if (found := named_file(unquote(address), path.parent))}


def files_named_by_collada(path: Path, data: bytes) -> list[Path]:
    """The textures that are found."""
    written = (unquote(html.unescape(each)).strip() for each in _COLLADA_IMAGE.findall(text_of(data)))
    return list(filter(None, (named_file(name, path.parent) for name in written if "." in name)))


def material_libraries(mesh: Path, data: bytes) -> dict[str, Path | None]:
    """Those of an OBJ file, by what it calls them."""
    text = text_of(data)
    # A pattern that is anchored to the start of a line is many times slower, and these files are large.
    matches = (each for each in _LIBRARY.finditer(text) if _starts_line(text, each.start()))
    names = dict.fromkeys(each[1] for each in matches)
    return {name: named_file(name, mesh.parent) or existing_spelling(mesh.with_suffix(".mtl")) for name in names}


def _starts_line(text: str, index: int) -> bool:
    return text[max(index - 80, 0) : index].rstrip(" \t")[-1:] in "\r\n"


def statements_of(library: Path) -> Iterator[tuple[str, str]]:
    """Each line of a material library: its key in lower case, and the rest."""
    with library.open("rb") as file:
        for line in text_of(file.read(_LARGEST_LIBRARY)).splitlines():
            key, rest = [*line.split(maxsplit=1), "", ""][:2]
            yield key.lower(), rest.strip()


def texture_named(statement: str, library: Path, mesh: Path) -> tuple[str, Path | None]:
    """From what follows `map_Kd`: the name as it is written, and the file."""
    written = _MAP_OPTIONS.sub("", statement, count=1)
    return written, named_file(written, library.parent) or named_file(written, mesh.parent)


def side_files(mesh: Path, data: bytes) -> Iterator[Path]:
    """All that are found, and that reading or drawing the mesh opens."""
    if (suffix := mesh.suffix.lower()) in GLTF_SUFFIXES:
        yield from files_named_by_gltf(mesh, data).values()
    elif suffix == ".dae":
        yield from files_named_by_collada(mesh, data)
    elif suffix == ".obj":
        for library in filter(None, material_libraries(mesh, data).values()):
            yield library
            maps = (rest for key, rest in statements_of(library) if key == "map_kd" and rest)
            yield from filter(None, (texture_named(each, library, mesh)[1] for each in maps))
