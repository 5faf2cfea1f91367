"""Files of plain data: a zip with `data.json`, and the arrays' bytes in `arrays.bin`. Reading one runs no code."""

from __future__ import annotations

import dataclasses
import io
import json
import os
import re
import zipfile
import zlib
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from ambf_sim.errors import AmbfError, DescriptionError, Origin, quote
from ambf_sim.outputs import FileKind, OutputFile, folders_for
from ambf_sim.state import codec

LARGEST = 2**30  # bytes, unpacked
_MEMBERS = ("data.json", "arrays.bin")
_FIRST_HEADER = re.compile(rb"PK\x03\x04.{26}data\.json", re.DOTALL)
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError, *codec.DAMAGE)


@dataclasses.dataclass(frozen=True)
class Format:
    """`earlier` has the other versions that still open, each with what turns its content into today's."""

    name: str
    version: int
    earlier: Mapping[int, Callable[[Any], Any]] = dataclasses.field(default_factory=dict)

    def save(self, path: str | os.PathLike[str], content: Any, *, force: bool = False) -> None:
        """Without `force`, only a file of this format is replaced."""
        arrays, packed = codec.Arrays(), io.BytesIO()
        try:
            text = json.dumps({"format": self.name, "version": self.version, "content": codec.encode(content, arrays)})
        except AmbfError as error:
            raise AmbfError(f"cannot write {path}, an {self.name}: {error}") from None
        if len(text) + len(arrays) > LARGEST:
            raise AmbfError(f"cannot write {path}: an {self.name} may hold {LARGEST // 2**20:,} MiB at most.")
        with zipfile.ZipFile(packed, "w") as archive:
            for name, data in zip(_MEMBERS, (text.encode(), bytes(arrays)), strict=True):
                archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED, 1)
        kind = FileKind(f"an {self.name}", self._begins)
        with folders_for([Path(path)]):
            OutputFile(path, kind, force=force, how_to_force="pass force=True").write(packed.getvalue())

    def _begins(self, head: bytes) -> bool:
        """Whether one of our files begins so. The zip's directory is not needed, as a damaged file may lack it."""
        if not (header := _FIRST_HEADER.match(head)):
            return False
        try:
            text = zlib.decompressobj(-zlib.MAX_WBITS).decompress(head[header.end() :], 100)
        except zlib.error:
            return False
        return text.startswith(f'{{"format": "{self.name}"'.encode())

    def load(self, path: str | os.PathLike[str]) -> Any:
        describe = Origin(Path(path)).describe
        try:
            if Path(path).exists() and not Path(path).is_file():
                raise DescriptionError(describe(f"this is no file. Give the path of an {self.name}."))
            with zipfile.ZipFile(path) as archive:
                if sum(archive.getinfo(name).file_size for name in _MEMBERS) > LARGEST:
                    raise DescriptionError(describe(f"it holds more than the limit of {LARGEST // 2**20:,} MiB."))
                text, arrays = map(archive.read, _MEMBERS)
            header = json.loads(text)
            if header["format"] != self.name:
                raise DescriptionError(describe(f"this is an {quote(str(header['format']))}, not an {self.name}."))
            if header["version"] > self.version:
                problem = f"its format has version {header['version']}, and this release reads up to {self.version}."
                raise DescriptionError(describe(f"{problem} Run: pip install --upgrade ambf-sim"))
            if header["version"] not in (self.version, *self.earlier):
                raise DescriptionError(describe(f"its format has version {header['version']}, which no release wrote."))
            content = codec.decode(header["content"], arrays)
            return self.earlier[header["version"]](content) if header["version"] in self.earlier else content
        except OSError as error:
            raise DescriptionError(describe(f"cannot read it: {error.strerror or error}.")) from None
        except _DAMAGE as error:
            raise DescriptionError(describe(f"it is damaged, or is no {self.name} ({error}).")) from None
