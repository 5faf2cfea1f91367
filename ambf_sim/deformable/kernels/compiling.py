"""How kernels are compiled and cached."""

from __future__ import annotations

import contextlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba

from ambf_sim.geometry import cache

F = TypeVar("F", bound=Callable[..., Any])

# numba notices only a change in a function's own file, and not in those of the functions that it calls.
_SOURCES = cache.key_of(*(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py"))))
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "fastmath": {"contract", "arcp", "nsz", "reassoc"}, "_nrt": False}


def helper(function: F) -> F:
    """Called only by other compiled functions."""
    return cast("F", numba.njit(function, no_cpython_wrapper=True, no_cfunc_wrapper=True, forceinline=True, **_OPTIONS))


def stage(function: F) -> F:
    """The same, but too large to be copied into its callers."""
    return cast("F", numba.njit(function, no_cpython_wrapper=True, no_cfunc_wrapper=True, **_OPTIONS))


def kernel(function: F) -> F:
    """Called from Python, and kept on disk. Where no folder can be written, it is compiled at every start."""
    compiled = numba.njit(function, no_cfunc_wrapper=True, **_OPTIONS)
    config: Any = numba.config
    usual, config.CACHE_DIR = config.CACHE_DIR, str(cache.folder() / f"kernels-{_SOURCES[:12]}")
    with contextlib.suppress(RuntimeError):
        compiled.enable_caching()
    config.CACHE_DIR = usual
    return cast("F", compiled)
