"""Arrays kept on disk under the hash of what they were made from. Losing or damaging an entry only costs time."""

from __future__ import annotations

import contextlib
import hashlib
import logging
import os
import tempfile
import zipfile
from collections.abc import Mapping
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
    try:
        with open(folder() / f"{key}.npz", "rb") as file, np.load(file) as archive:
            return {name: archive[name] for name in names}
    except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile):
        return None


def write(key: str, arrays: Arrays) -> None:
    """The entry appears whole or not at all."""
    partial = None
    try:
        folder().mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=folder(), suffix=".partial", delete=False) as file:
            partial = file.name
            np.savez(file, allow_pickle=False, **arrays)
        os.replace(partial, folder() / f"{key}.npz")
    except OSError as error:
        _warn_unwritable(folder(), error.strerror)
    finally:
        if partial:
            with contextlib.suppress(OSError):
                os.unlink(partial)


@cache
def _warn_unwritable(where: Path, reason: str) -> None:
    _log.warning("cannot write the mesh cache in %s (%s), so every start is slow. Set AMBF_CACHE_DIR.", where, reason)
