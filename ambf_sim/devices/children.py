"""Starting a process that shares memory with this one, and can tell when this one has ended."""

from __future__ import annotations

import os
import socket
import subprocess
import tempfile
from collections.abc import Mapping
from multiprocessing.connection import Connection
from typing import IO

from ambf_sim.helpers import module_command


def shared_file(size: int) -> IO[bytes]:
    """Memory that belongs to no file system cannot be held up by a disk."""
    has_memory_files = hasattr(os, "memfd_create")
    file = open(os.memfd_create("ambf"), "r+b") if has_memory_files else tempfile.TemporaryFile()  # noqa: SIM115
    file.truncate(size)
    return file


def start_child(
    module: str, memory: IO[bytes], *arguments: str, environment: Mapping[str, str] | None = None
) -> tuple[subprocess.Popen[bytes], Connection]:
    """Its first two arguments are the descriptors of its connection and of the memory."""
    ours, theirs = socket.socketpair()
    with theirs:
        descriptors = theirs.fileno(), memory.fileno()
        process = subprocess.Popen(
            module_command(module, *map(str, descriptors), *arguments),
            stdin=subprocess.DEVNULL,
            pass_fds=descriptors,
            env={**os.environ, **(environment or {})},
            start_new_session=True,  # it must outlive whatever a terminal or shell does to its parent's job
        )
    return process, Connection(ours.detach())
