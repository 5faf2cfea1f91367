"""Opening the simulator's socket so that it is private to its user and to one simulator."""

from __future__ import annotations

import contextlib
import fcntl
import os
import socket
import stat
from collections.abc import Iterator
from pathlib import Path

from ambf_client import wire
from ambf_sim.errors import AmbfError

_LONGEST_PATH = 103  # bytes: what a Unix socket address holds on every system


def private_folder() -> Path:
    folder = wire.default_folder()
    with contextlib.suppress(OSError):
        folder.mkdir(mode=0o700)
    status = folder.lstat() if os.path.lexists(folder) else None
    if not (status and stat.S_ISDIR(status.st_mode) and status.st_uid == os.getuid() and not status.st_mode & 0o077):
        raise AmbfError(f"{folder} must be a folder that only you can use. Remove it, or set XDG_RUNTIME_DIR.")
    return folder


def choose_endpoint(namespace: str) -> Path:
    """`AMBF_ENDPOINT`, or one in the per-user folder. Simulators with different namespaces get different ones."""
    if named := wire.named_endpoint():
        if wire.tcp_address(named):
            raise AmbfError(f"AMBF_ENDPOINT={named} is for clients. Unset it here, and open a port with --listen.")
        return named
    private_folder()
    return wire.default_endpoint(namespace)


def _clear_stale(path: Path) -> None:
    if not os.path.lexists(path):
        return
    if not wire.is_own_socket(path):
        raise AmbfError(f"{path} exists and is not a socket of yours. Set AMBF_ENDPOINT to another path.")
    with socket.socket(socket.AF_UNIX) as probe:
        probe.settimeout(1.0)
        try:
            probe.connect(str(path))
        except ConnectionRefusedError:
            path.unlink()  # left by a simulator that was killed
            return
        except OSError:
            pass
    raise AmbfError(
        f"another simulator is listening at {path}. To run two, give this one its own --ns, "
        "or set AMBF_ENDPOINT to another path for it and its clients."
    )


def _bind(listener: socket.socket, path: Path) -> None:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    folder = os.open(path.parent, os.O_RDONLY)
    old_mask = os.umask(0o177)
    try:
        with contextlib.suppress(OSError):  # two simulators that start together take turns, where the folder allows
            fcntl.flock(folder, fcntl.LOCK_EX)
        _clear_stale(path)
        listener.bind(str(path))
        listener.listen(128)
    finally:
        os.umask(old_mask)
        os.close(folder)


@contextlib.contextmanager
def listening(path: Path) -> Iterator[socket.socket]:
    if len(os.fsencode(path)) > _LONGEST_PATH:
        raise AmbfError(
            f"the socket path {path} is longer than {_LONGEST_PATH} bytes. Set AMBF_ENDPOINT to a shorter one."
        )
    with socket.socket(socket.AF_UNIX, socket.SOCK_STREAM) as listener:
        try:
            _bind(listener, path)
        except OSError as error:
            raise AmbfError(f"cannot listen at {path}: {error.strerror}. Set AMBF_ENDPOINT to another path.") from None
        try:
            listener.setblocking(False)
            yield listener
        finally:
            path.unlink(missing_ok=True)
