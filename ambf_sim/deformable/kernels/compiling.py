"""How kernels are compiled and cached."""

from __future__ import annotations

import contextlib
import functools
import logging
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event

from ambf_sim.geometry import cache

F = TypeVar("F", bound=Callable[..., Any])

# numba notices only a change in a function's own file, and not in those of the functions that it calls.
_SOURCES = cache.key_of(*(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py"))))
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "fastmath": {"contract", "arcp", "nsz", "reassoc"}, "_nrt": False}
_log = logging.getLogger(__name__)
_helpers: list[Any] = []


def helper(function: F) -> F:
    """Called only by other compiled functions."""
    _helpers.append(numba.njit(function, no_cpython_wrapper=True, no_cfunc_wrapper=True, forceinline=True, **_OPTIONS))
    return cast("F", _helpers[-1])


def stage(function: F) -> F:
    """The same, but too large to be copied into its callers."""
    _helpers.append(numba.njit(function, no_cpython_wrapper=True, no_cfunc_wrapper=True, **_OPTIONS))
    return cast("F", _helpers[-1])


def kernel(function: F) -> F:
    """Called from Python, and kept on disk. Where no folder can be written, it is compiled at every start."""
    compiled = numba.njit(function, no_cfunc_wrapper=True, **_OPTIONS)
    config: Any = numba.config
    usual, config.CACHE_DIR = config.CACHE_DIR, str(cache.folder() / f"kernels-{_SOURCES[:12]}")
    with contextlib.suppress(RuntimeError):
        compiled.enable_caching()
    config.CACHE_DIR = usual
    return cast("F", compiled)


@functools.cache
def _announce() -> None:
    _log.info("Compiling the soft-body solver. This is done once, and takes up to a minute.")


class _Progress(event.Listener):  # type: ignore[misc]
    def __init__(self, stack: contextlib.ExitStack) -> None:
        self._stack = stack
        self._advance: Callable[[], None] | None = None

    def on_start(self, started: Any) -> None:
        if self._advance is None:
            from rich.console import Console
            from rich.progress import Progress

            _announce()
            bar = Progress(console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty())
            task = self._stack.enter_context(bar).add_task("Compiling", total=len(_helpers))
            self._advance = lambda: bar.update(task, completed=sum(bool(each.overloads) for each in _helpers))

    def on_end(self, ended: Any) -> None:
        if self._advance:
            self._advance()


@contextlib.contextmanager
def showing_progress(called: Any) -> Iterator[None]:
    """Around the call of a kernel. Says nothing unless it has to be compiled."""
    if called.overloads:
        yield
        return
    with contextlib.ExitStack() as stack, event.install_listener("numba:compile", _Progress(stack)):
        yield
