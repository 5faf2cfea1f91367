"""Native mesh code runs in child processes: they use every core, and a file that crashes one harms nothing else.

A worker reads each job's arrays from standard input and writes its result to standard output.
"""

from __future__ import annotations

import io
import os
import pkgutil
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import closing, suppress
from pathlib import Path
from typing import IO

import numpy as np

from ambf_sim.geometry.cache import Arrays
from ambf_sim.helpers import module_command

_LONGEST_JOB = 600.0  # s
_cancellers: set[Callable[[], None]] = set()


class JobError(Exception):
    """A job failed; the text is the last line that it printed."""


def _send(stream: IO[bytes], arrays: Arrays) -> None:
    buffer = io.BytesIO()
    np.savez(buffer, allow_pickle=False, **arrays)
    data = buffer.getvalue()
    stream.write(len(data).to_bytes(8, "little") + data)
    stream.flush()


def _receive(stream: IO[bytes]) -> Arrays | None:
    """None if the other side has gone."""
    size = int.from_bytes(stream.read(8), "little")
    if not size or len(data := stream.read(size)) < size:
        return None
    with np.load(io.BytesIO(data)) as archive:
        return dict(archive)


class _Worker:
    """It does one job after another, as starting takes about as long as a job."""

    def __init__(self, function: str) -> None:
        search_path = os.pathsep.join(filter(None, [os.environ.get("PYTHONPATH"), _uninstalled_root()]))
        environment = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "PYTHONPATH": search_path}
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(
            module_command(__name__, function), stdin=pipe, stdout=pipe, stderr=pipe, env=environment
        )
        self._last_line = "the reader crashed"
        self._listener = threading.Thread(target=self._listen, daemon=True)
        self._listener.start()

    def _listen(self) -> None:
        for line in self.process.stderr or ():
            self._last_line = line.decode(errors="replace").strip() or self._last_line

    def run(self, job: Arrays) -> Arrays | JobError:
        """After an error the process has ended."""
        assert self.process.stdin and self.process.stdout
        timer = threading.Timer(_LONGEST_JOB, self.process.kill)
        timer.daemon = True
        deadline = time.monotonic() + _LONGEST_JOB
        timer.start()
        try:
            with suppress(BrokenPipeError):
                _send(self.process.stdin, job)
            if (result := _receive(self.process.stdout)) is not None:
                return result
            self._listener.join()
        finally:
            timer.cancel()
        is_late = time.monotonic() >= deadline
        return JobError(f"not finished after {_LONGEST_JOB:.0f} s" if is_late else self._last_line)

    def close(self) -> None:
        self.process.kill()
        self._listener.join()
        with suppress(BrokenPipeError), self.process:
            pass
        self.process.wait()


def run_all(function: str, jobs: Sequence[Arrays]) -> Generator[tuple[int, Arrays | JobError], None, None]:
    """Call "module:function" on each job, yielding results with their index as they finish."""
    started: list[_Worker] = []
    idle: list[_Worker] = []
    starting = threading.Lock()
    is_cancelled = False

    def run(job: Arrays) -> Arrays | JobError:
        with starting:
            if is_cancelled:
                return JobError("cancelled")
            if idle:
                worker = idle.pop()
            else:
                started.append(worker := _Worker(function))
        if not isinstance(result := worker.run(job), JobError):
            idle.append(worker)
        return result

    def cancel() -> None:
        nonlocal is_cancelled
        with starting:
            is_cancelled = True
        for worker in started:
            worker.process.kill()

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
            pool.shutdown()
            for worker in started:
                worker.close()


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
        while (job := _receive(sys.stdin.buffer)) is not None:
            _send(result, pkgutil.resolve_name(function)(job))


if __name__ == "__main__":
    _serve(sys.argv[1])
