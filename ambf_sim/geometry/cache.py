"""Arrays kept on disk under the hash of what they were made from. Losing or damaging an entry only costs time."""

from __future__ import annotations

import contextlib
import hashlib
import io
import logging
import os
import secrets
import zipfile
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import platformdirs
from numpy.typing import NDArray

Arrays = Mapping[str, NDArray[Any]]

_VERSION = "v1"
_log = logging.getLogger(__name__)


def folder() -> Path:
    return Path(os.environ.get("AMBF_CACHE_DIR") or platformdirs.user_cache_dir("ambf")) / _VERSION


def key_of(*ingredients: bytes) -> str:
    digest = hashlib.sha256()
    for ingredient in ingredients:
        digest.update(len(ingredient).to_bytes(8, "little"))
        digest.update(ingredient)
    return digest.hexdigest()[:40]


def read(key: str, *names: str) -> Arrays | None:
    """Each array is checked against the zip's checksum before numpy sees it."""
    try:
        with zipfile.ZipFile(folder() / f"{key}.npz") as archive:
            return {name: np.load(io.BytesIO(archive.read(f"{name}.npy"))) for name in names}
    except Exception:  # a damaged directory makes zipfile and its decompressors raise errors of many types
        return None


def write(key: str, arrays: Arrays) -> None:
    """The entry appears whole or not at all."""
    partial = folder() / f"{secrets.token_hex(8)}.partial"  # tempfile's would be private, and a cache may be shared
    try:
        folder().mkdir(parents=True, exist_ok=True)
        with partial.open("xb") as file:
            np.savez(file, allow_pickle=False, **arrays)
        partial.replace(folder() / f"{key}.npz")
    except OSError as error:
        _warn_unwritable(folder(), error.strerror)
    finally:
        with contextlib.suppress(OSError):
            partial.unlink()


def read_rows(key: str, columns: Sequence[str]) -> list[list[NDArray[Any]]] | None:
    """What `write_rows` stored."""
    counted = read(key, "count")
    names = [[f"{column}{row}" for column in columns] for row in range(int(counted["count"]) if counted else 0)]
    arrays = read(key, "count", *(name for row in names for name in row))
    return None if not (counted and arrays) else [[arrays[name] for name in row] for row in names]


def write_rows(key: str, columns: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
    cells = {
        f"{column}{number}": np.array(cell)
        for number, row in enumerate(rows)
        for column, cell in zip(columns, row, strict=True)
    }
    write(key, cells | {"count": np.array(len(rows))})


@cache
def _warn_unwritable(where: Path, reason: str) -> None:
    _log.warning("cannot write the cache in %s (%s), so every start is slow. Set AMBF_CACHE_DIR.", where, reason)
