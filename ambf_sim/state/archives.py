"""Files of plain data: a zip with `data.json`, and the arrays' bytes in `arrays.bin`. Reading one runs no code."""

from __future__ import annotations

import dataclasses
import io
import json
import math
import os
import pkgutil
import re
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from ambf_sim.errors import AmbfError, DescriptionError, Origin, quote
from ambf_sim.outputs import FileKind, OutputFile, folders_for

LARGEST = 2**30  # bytes, unpacked
_MEMBERS = ("data.json", "arrays.bin")
_FIRST_HEADER = re.compile(rb"PK\x03\x04.{26}data\.json", re.DOTALL)
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError),
    *(ValueError, LookupError, TypeError, AttributeError, OverflowError),
)


@dataclasses.dataclass(frozen=True)
class Format:
    """`records` has the only classes that a file may name, as "module:class" by their names in the file.

    `earlier` has the other versions that still open, each with the functions that stand in for its changed records.
    """

    name: str
    version: int
    records: Mapping[str, str] = dataclasses.field(default_factory=dict)
    earlier: Mapping[int, Mapping[str, str]] = dataclasses.field(default_factory=dict)

    def save(self, path: str | os.PathLike[str], content: Any, *, force: bool = False) -> None:
        """Without `force`, only a file of this format is replaced."""
        arrays, packed = bytearray(), io.BytesIO()
        text = json.dumps({"format": self.name, "version": self.version, "content": self._plain(content, arrays)})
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
            records = {**self.records, **self.earlier.get(header["version"], {})}
            return dataclasses.replace(self, records=records)._whole(header["content"], arrays)
        except OSError as error:
            raise DescriptionError(describe(f"cannot read it: {error.strerror or error}.")) from None
        except _DAMAGE as error:
            raise DescriptionError(describe(f"it is damaged, or is no {self.name} ({error}).")) from None

    def _plain(self, value: Any, arrays: bytearray) -> Any:
        """A JSON array stands for a tuple, and a JSON object's first key says what it stands for."""
        if isinstance(value, np.generic):
            value = value.item()
        if value is None or isinstance(value, bool | int | float | str):
            return value
        if isinstance(value, bytes):
            return {"bytes": self._plain(np.frombuffer(value, np.uint8), arrays)}
        if isinstance(value, np.ndarray) and value.dtype.kind in "biuf":
            start = len(arrays)
            arrays += value.tobytes()
            return {"array": value.dtype.str, "shape": value.shape, "start": start}
        if isinstance(value, Mapping):
            return {"map": [self._plain(pair, arrays) for pair in value.items()]}
        if type(value) is tuple or type(value) is list:
            items = [self._plain(each, arrays) for each in value]
            return items if type(value) is tuple else {"list": items}
        kind = f"{type(value).__module__}:{type(value).__name__}"
        if not (name := next((name for name, known in self.records.items() if known == kind), None)):
            raise AmbfError(f"an {self.name} cannot hold a {kind}: only numbers, text, arrays, lists and dicts.")
        fields = getattr(value, "_fields", None) or [each.name for each in dataclasses.fields(value)]
        return {"record": name, "fields": {field: self._plain(getattr(value, field), arrays) for field in fields}}

    def _whole(self, value: Any, arrays: bytes) -> Any:
        if isinstance(value, list):
            return tuple(self._whole(each, arrays) for each in value)
        if not isinstance(value, dict):
            return value
        if "array" in value:
            if (kind := np.dtype(value["array"])).kind not in "biuf" or min(value["shape"], default=0) < 0:
                raise ValueError("an array is not of numbers")
            flat = np.frombuffer(arrays, kind, math.prod(map(int, value["shape"])), value["start"])
            return flat.reshape(value["shape"]).astype(kind.newbyteorder("="))
        if "record" in value:
            fields = {field: self._whole(each, arrays) for field, each in value["fields"].items()}
            return pkgutil.resolve_name(self.records[value["record"]])(**fields)
        ((kind, items),) = value.items()
        return {"bytes": bytes, "map": dict, "list": list}[kind](
            self._whole(items, arrays).data if kind == "bytes" else self._whole(items, arrays)
        )
