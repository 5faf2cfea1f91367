"""Native mesh code runs in child processes: they use every core, and a file that crashes one harms nothing else.

A job reads its arrays from standard input and writes its result to standard output.
"""

from __future__ import annotations

import io
import os
import pkgutil
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import closing
from pathlib import Path

import numpy as np

from ambf_sim.geometry.cache import Arrays
from ambf_sim.helpers import module_command

_LONGEST_JOB = 600.0  # s
_cancellers: set[Callable[[], None]] = set()


class JobError(Exception):
    """A job failed; the text is the last line that it printed."""


def _packed(arrays: Arrays) -> bytes:
    buffer = io.BytesIO()
    np.savez(buffer, allow_pickle=False, **arrays)
    return buffer.getvalue()


def _unpacked(data: bytes) -> Arrays:
    with np.load(io.BytesIO(data)) as archive:
        return dict(archive)


def run_all(function: str, jobs: Sequence[Arrays]) -> Generator[tuple[int, Arrays | JobError], None, None]:
    """Call "module:function" on each job, yielding results with their index as they finish."""
    children: list[subprocess.Popen[bytes]] = []
    starting = threading.Lock()
    is_cancelled = False
    search_path = os.pathsep.join(filter(None, [os.environ.get("PYTHONPATH"), _uninstalled_root()]))
    environment = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "PYTHONPATH": search_path}

    def run(job: Arrays) -> Arrays | JobError:
        with starting:
            if is_cancelled:
                return JobError("cancelled")
            pipe = subprocess.PIPE
            child = subprocess.Popen(
                module_command(__name__, function), stdin=pipe, stdout=pipe, stderr=pipe, env=environment
            )
            children.append(child)
        try:
            output, errors = child.communicate(_packed(job), timeout=_LONGEST_JOB)
        except subprocess.TimeoutExpired:
            child.kill()
            child.communicate()
            return JobError(f"not finished after {_LONGEST_JOB:.0f} s")
        if child.returncode:
            return JobError((errors.decode(errors="replace").strip() or "the reader crashed").splitlines()[-1])
        return _unpacked(output)

    def cancel() -> None:
        nonlocal is_cancelled
        with starting:
            is_cancelled = True
        for child in children:
            child.kill()

    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    with ThreadPoolExecutor(cores) as pool:
        try:
            _cancellers.add(cancel)
            futures = {pool.submit(run, job): index for index, job in enumerate(jobs)}
            for future in as_completed(futures):
                yield futures[future], future.result()
        finally:
            cancel()
            _cancellers.discard(cancel)


def cancel_all() -> None:
    """End the jobs that other threads are waiting for."""
    for cancel in list(_cancellers):
        cancel()


def run_one(function: str, job: Arrays) -> Arrays:
    with closing(run_all(function, [job])) as results:
        _, result = next(results)
    if isinstance(result, JobError):
        raise result
    return result


def _uninstalled_root() -> str:
    """The checkout that this package was imported from, which a child would not find by itself."""
    root = Path(__file__).resolve().parents[2]
    return str(root) if (root / "pyproject.toml").is_file() else ""


def _serve(function: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    os.nice(5)  # a running simulator comes first
    with os.fdopen(os.dup(1), "wb") as result:
        os.dup2(2, 1)  # native code prints
        result.write(_packed(pkgutil.resolve_name(function)(_unpacked(sys.stdin.buffer.read()))))


if __name__ == "__main__":
    _serve(sys.argv[1])
