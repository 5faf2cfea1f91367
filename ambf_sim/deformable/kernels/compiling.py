"""How kernels are compiled and cached."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba

from ambf_sim.geometry import cache

F = TypeVar("F", bound=Callable[..., Any])

_OPTIONS: dict[str, Any] = {"error_model": "numpy", "fastmath": {"contract", "arcp", "nsz", "reassoc"}, "_nrt": False}


@functools.cache
def _version_of(folder: Path) -> str:
    """numba notices only a change in a function's own file, and not in those of the functions that it calls."""
    paths = {*Path(__file__).parent.glob("*.py"), *folder.glob("*.py")}
    return cache.key_of(*(path.read_bytes() for path in sorted(paths)))[:12]


def helper(function: F) -> F:
    """Called only by other compiled functions."""
    return cast("F", numba.njit(function, no_cpython_wrapper=True, no_cfunc_wrapper=True, forceinline=True, **_OPTIONS))


def stage(function: F) -> F:
    """The same, but too large to be copied into its callers."""
    return cast("F", numba.njit(function, no_cpython_wrapper=True, no_cfunc_wrapper=True, **_OPTIONS))


def kernel(function: F, *, releases_gil: bool = False) -> F:
    """Called from Python, and kept on disk. Where no folder can be written, it is compiled at every start."""
    compiled = numba.njit(function, no_cfunc_wrapper=True, nogil=releases_gil, **_OPTIONS)
    config: Any = numba.config
    version = _version_of(Path(function.__code__.co_filename).parent)
    usual, config.CACHE_DIR = config.CACHE_DIR, str(cache.folder() / f"kernels-{version}")
    with contextlib.suppress(RuntimeError):
        compiled.enable_caching()
    config.CACHE_DIR = usual
    return cast("F", compiled)


def threaded_kernel(function: F) -> F:
    return kernel(function, releases_gil=True)
