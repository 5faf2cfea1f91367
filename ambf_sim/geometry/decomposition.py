"""Concave meshes as sets of convex pieces, since Bullet lets only static bodies be concave."""

from __future__ import annotations

import logging
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager

import numpy as np

from ambf_sim.geometry import cache, workers
from ambf_sim.geometry.meshes import Mesh
from ambf_sim.poses import Array

_METHOD = b"plane cuts 3"  # change it when the splitting changes
_log = logging.getLogger(__name__)


def _key(mesh: Mesh) -> str:
    return cache.key_of(_METHOD, mesh.key.encode())


def _pieces(arrays: cache.Arrays) -> list[Array]:
    return np.split(arrays["points"], np.cumsum(arrays["counts"])[:-1])


@contextmanager
def _progress(total: int) -> Iterator[Callable[[], None]]:
    task = f"Splitting {total} concave mesh{'es' * (total != 1)} into convex pieces (first load only)"
    if not (sys.stderr and sys.stderr.isatty()):
        _log.info(task)
        yield lambda: None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as bar:
        handle = bar.add_task(task, total=total)
        yield lambda: bar.advance(handle)


def decompose(meshes: Iterable[Mesh]) -> dict[str, list[Array] | workers.JobError]:
    """The vertices of each convex piece, by mesh key. Each result is cached as soon as it exists."""
    results: dict[str, list[Array] | workers.JobError] = {}
    missing = []
    for mesh in {mesh.key: mesh for mesh in meshes}.values():
        if (arrays := cache.read(_key(mesh), "points", "counts")) is not None:
            results[mesh.key] = _pieces(arrays)
        else:
            missing.append(mesh)
    if missing:
        missing.sort(key=lambda mesh: -len(mesh.faces))
        jobs = [{"vertices": mesh.vertices, "faces": mesh.faces} for mesh in missing]
        with (
            _progress(len(jobs)) as advance,
            closing(workers.run_all("ambf_sim.geometry.splitting:split_mesh", jobs)) as finished,
        ):
            for index, result in finished:
                if not isinstance(result, workers.JobError):
                    cache.write(_key(missing[index]), result)
                results[missing[index].key] = result if isinstance(result, workers.JobError) else _pieces(result)
                advance()
    return results
