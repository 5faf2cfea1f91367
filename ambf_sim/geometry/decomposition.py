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

_METHOD = b"pieces 1"
_CONVEX_TOLERANCE = 0.002  # of the mesh's diagonal
_log = logging.getLogger(__name__)


def _key(mesh: Mesh) -> str:
    return cache.key_of(_METHOD, mesh.key.encode())


def _pieces(arrays: cache.Arrays) -> list[Array]:
    return np.split(arrays["points"], np.cumsum(arrays["counts"])[:-1])


def is_convex(vertices: Array, faces: Array) -> bool:
    """Whether every face has all vertices to one side of it, nearly."""
    corners = vertices[faces]
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    lengths = np.linalg.norm(normals, axis=1)
    size = float(np.linalg.norm(np.ptp(vertices, axis=0)))
    usable = np.flatnonzero(lengths > 1e-7 * size**2)
    for chunk in np.array_split(usable, 1 + len(usable) * len(vertices) // 2**20):
        unit = normals[chunk] / lengths[chunk, None]
        heights = unit @ vertices.T - np.sum(unit * corners[chunk, 0], axis=1, keepdims=True)
        if len(chunk) and np.minimum(heights.max(axis=1), -heights.min(axis=1)).max() > _CONVEX_TOLERANCE * size:
            return False
    return True


def split_mesh(job: cache.Arrays) -> cache.Arrays:
    """Runs in a worker process."""
    from vhacdx import compute_vhacd

    vertices, faces = job["vertices"], job["faces"]
    if is_convex(vertices, faces):
        pieces = [vertices]
    else:
        sized_faces = np.column_stack((np.full(len(faces), 3), faces)).astype(np.uint32).ravel()
        hulls = compute_vhacd(
            vertices,
            sized_faces,
            maxConvexHulls=32,
            resolution=100_000,
            maxRecursionDepth=8,
            maxNumVerticesPerCH=32,
            asyncACD=False,
        )
        pieces = [points for points, _ in hulls if len(points)]
    return {"points": np.concatenate(pieces), "counts": np.array([len(piece) for piece in pieces])}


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
        with _progress(len(jobs)) as advance, closing(workers.run_all(f"{__name__}:split_mesh", jobs)) as finished:
            for index, result in finished:
                if not isinstance(result, workers.JobError):
                    cache.write(_key(missing[index]), result)
                results[missing[index].key] = result if isinstance(result, workers.JobError) else _pieces(result)
                advance()
    return results
