"""Kernels' machine code, kept in our own cache.

numba's cache has no checksum, so it runs damaged code. It also raises on a full disk, and does not notice a change in
the file of a function that a kernel calls.
"""

from __future__ import annotations

import functools
import pickle
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import caching, serialize
from numpy.typing import NDArray

from ambf_sim.geometry import cache

F = TypeVar("F", bound=Callable[..., Any])

_VERSIONS = (sys.implementation.cache_tag, numba.__version__, np.__version__)
_code_by_key: dict[str, NDArray[np.uint8]] = {}


def machine_code() -> cache.Arrays:
    """Of every kernel that this process has loaded or compiled."""
    return dict(_code_by_key)


def keep(code_by_key: cache.Arrays) -> None:
    """This process can load it from now on, whether or not the disk takes it."""
    _code_by_key.update(code_by_key)
    for key, code in code_by_key.items():
        cache.write(key, {"code": code})


@functools.cache
def _digest_of_sources(folder: Path) -> str:
    return cache.key_of(*(path.read_bytes() for path in sorted(folder.glob("*.py"))))


class _KernelCache(caching.NullCache, caching.CompileResultCacheImpl):  # type: ignore[misc]
    """Has an entry for each signature and processor. Its second base turns compiled code into data, and back."""

    def __init__(self, identity: object) -> None:
        self._identity = identity

    def _key(self, signature: Any, codegen: Any) -> str:
        return cache.key_of(repr((_VERSIONS, self._identity, str(signature), codegen.magic_tuple())).encode())

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh()
        key = self._key(signature, context.codegen())
        if key not in _code_by_key:
            if (stored := cache.read(key, "code")) is None:
                return None
            _code_by_key[key] = stored["code"]
        return self.rebuild(context, pickle.loads(_code_by_key[key].data))

    def save_overload(self, signature: Any, result: Any) -> None:
        if not result.library.has_dynamic_globals:  # those are addresses in this process
            keep({self._key(signature, result.codegen): np.frombuffer(serialize.dumps(self.reduce(result)), np.uint8)})


def cached_kernel(function: F, options: dict[str, Any], other_folders: Sequence[Path] = ()) -> F:
    """`numba.njit`, compiled again when a Python file changes in the function's folder or in `other_folders`."""
    kernel, source = numba.njit(function, **options), Path(function.__code__.co_filename)
    if source.is_file() and not function.__closure__:  # otherwise the files do not say what it does
        sources = [_digest_of_sources(folder) for folder in (source.parent, *other_folders)]
        settings = {name: sorted(value) if isinstance(value, set) else value for name, value in options.items()}
        name = function.__module__, function.__qualname__, function.__code__.co_firstlineno
        kernel._cache = _KernelCache((name, sources, settings))  # noqa: SLF001 - numba has no way to be given a cache
    return cast("F", kernel)
