"""An OpenGL context that needs no display, through EGL."""

from __future__ import annotations

import contextlib
import ctypes
import os
import threading
from collections.abc import Iterator
from functools import cache
from typing import Any

from ambf_sim.errors import AmbfError

INSTALL_HINT = "sudo apt install libegl1 libgl1 libopengl0 libgl1-mesa-dri"
_SURFACELESS, _DEVICE = 0x31DD, 0x313F
_lock = threading.RLock()


def import_opengl(platform: str) -> None:
    was_chosen = "PYOPENGL_PLATFORM" in os.environ
    os.environ.setdefault("PYOPENGL_PLATFORM", platform)
    try:
        import OpenGL

        OpenGL.ERROR_CHECKING = OpenGL.ERROR_LOGGING = False  # each would add work to every call
        from OpenGL import GL  # noqa: F401
    except (ImportError, AttributeError, OSError):
        raise AmbfError(f"pictures need the OpenGL libraries: {INSTALL_HINT}") from None
    finally:
        if not was_chosen:  # a viewer that this process starts must choose for itself
            del os.environ["PYOPENGL_PLATFORM"]


def _function(library: Any, name: str, result: Any, *arguments: Any) -> Any:
    library.eglGetProcAddress.restype = ctypes.c_void_p
    address = library.eglGetProcAddress(name.encode())
    return ctypes.CFUNCTYPE(result, *arguments)(address) if address else None


def _displays(library: Any) -> Iterator[Any]:
    """Graphics cards come first among the devices, and Mesa's software renderer last."""
    pointer = ctypes.c_void_p
    display_of = _function(library, "eglGetPlatformDisplayEXT", pointer, ctypes.c_uint, pointer, pointer)
    query = _function(library, "eglQueryDevicesEXT", ctypes.c_uint, ctypes.c_int, pointer, pointer)
    devices, count = (pointer * 16)(), ctypes.c_int(0)
    if display_of and query:
        query(len(devices), devices, ctypes.byref(count))
    for platform, device in [*((_DEVICE, each) for each in devices[: count.value]), (_SURFACELESS, None)]:
        if display_of and (display := display_of(platform, device, None)):
            yield pointer(display)


@cache
def _context() -> tuple[Any, Any, Any, int]:
    try:
        library = ctypes.CDLL("libEGL.so.1")
    except OSError:
        raise AmbfError(f"pictures need the EGL library: {INSTALL_HINT}") from None
    import_opengl("egl")
    library.eglCreateContext.restype = ctypes.c_void_p
    core_3_3 = (ctypes.c_int * 7)(0x3098, 3, 0x30FB, 3, 0x30FD, 1, 0x3038)
    for display in _displays(library):
        is_ready = library.eglInitialize(display, None, None) and library.eglBindAPI(0x30A2)
        if is_ready and (context := library.eglCreateContext(display, None, None, core_3_3)):
            return library, display, ctypes.c_void_p(context), os.getpid()
    raise AmbfError(f"EGL offers no OpenGL 3.3 context. For Mesa's software renderer: {INSTALL_HINT}")


@contextlib.contextmanager
def current() -> Iterator[None]:
    """The process has one context, which any thread may take in turn."""
    if _context.cache_info().currsize and _context()[3] != os.getpid():
        raise AmbfError(
            "this process was forked from one that had already drawn, and OpenGL does not survive that. "
            "Start it with multiprocessing's 'spawn' or 'forkserver' method."
        )
    with _lock:
        library, display, context, _ = _context()
        library.eglBindAPI(0x30A2)
        if not library.eglMakeCurrent(display, None, None, context):
            raise AmbfError("the OpenGL context cannot be used. Has this thread another one current?")
        try:
            yield
        finally:
            library.eglMakeCurrent(display, None, None, None)
