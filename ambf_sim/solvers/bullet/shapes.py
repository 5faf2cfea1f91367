"""Solids as Bullet collision shapes."""

from __future__ import annotations

import contextlib
import os
import tempfile
import weakref
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import Any

import numpy as np

from ambf_sim.description.specs.shapes import Primitive
from ambf_sim.errors import AmbfError
from ambf_sim.geometry.primitives import frame_of, half_extents, hull_points
from ambf_sim.geometry.solids import Solid
from ambf_sim.poses import Array, Pose
from ambf_sim.solvers.bullet.connection import Bullet, pybullet

_MOST_PARTS = 16  # of a compound; but one of them can be a file that holds any number of hulls
_BULLET_MARGIN = 0.001
_SMALLEST_MARGIN = 1e-6  # m: the distance algorithm needs some
_STL_FACE = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("attribute", "<u2")])
# Without the second flag, a sliding body trips on the edges between triangles.
_SMOOTH_TRIANGLES = pybullet.GEOM_FORCE_CONCAVE_TRIMESH | pybullet.GEOM_CONCAVE_INTERNAL_EDGE
_TYPES = {
    "box": pybullet.GEOM_BOX,
    "sphere": pybullet.GEOM_SPHERE,
    "cylinder": pybullet.GEOM_CYLINDER,
    "capsule": pybullet.GEOM_CAPSULE,
}

_files: weakref.WeakKeyDictionary[Solid, bytes] = weakref.WeakKeyDictionary()
_exact_parts: weakref.WeakKeyDictionary[Solid, dict[bytes, list[dict[str, Any]]]] = weakref.WeakKeyDictionary()


def _obj_of(hulls: Iterable[Array]) -> bytes:
    """Bullet takes one hull from each object, over the corners of its faces, so any faces that use every point do."""
    lines, first = [], 1
    for number, points in enumerate(hulls):
        lines.append(f"o hull{number}")
        lines += [f"v {x:.9g} {y:.9g} {z:.9g}" for x, y, z in points.tolist()]
        lines += [
            "f " + " ".join(str(first + (start + k) % len(points)) for k in range(3))
            for start in range(0, len(points), 3)
        ]
        first += len(points)
    return "\n".join([*lines, ""]).encode()


def _facing_out(triangles: Array) -> Array:
    """Bullet smooths only the front of a surface, so a closed one that is inside out is turned."""
    normals = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
    is_closed = np.abs(normals.sum(axis=0)).max() <= 1e-6 * np.abs(normals).sum()
    return triangles[:, ::-1] if is_closed and np.einsum("ij,ij", triangles[:, 0], normals) < 0 else triangles


def _stl_of(triangles: Array) -> bytes:
    faces = np.zeros(len(triangles), _STL_FACE)
    faces["corners"] = triangles
    return bytes(80) + len(faces).to_bytes(4, "little") + faces.tobytes()


def _divide(solid: Solid) -> tuple[Sequence[Primitive], Sequence[Primitive]]:
    """The primitives that stay exact, and those that must become hulls. Boxes lose nothing by that."""
    room = _MOST_PARTS - (solid.triangles is not None)
    if len(solid.primitives) + bool(solid.hulls) <= room:
        return solid.primitives, ()
    ordered = sorted(solid.primitives, key=lambda shape: shape.kind == "box")
    return ordered[: room - 1], ordered[room - 1 :]


def _part(kind: int, frame: Array, shape: Primitive | None = None, file: str = "", flags: int = 0) -> dict[str, Any]:
    shape = shape or Primitive(kind="box")
    pose = Pose.of(frame)
    return {
        "shapeTypes": kind,
        "radii": shape.radius,
        "halfExtents": list(half_extents(shape)),
        "lengths": max(shape.height - 2 * shape.radius, 0.0) if shape.kind == "capsule" else shape.height,
        "fileNames": file,
        "meshScales": [1, 1, 1],
        "flags": flags,
        "collisionFramePositions": list(pose.position),
        "collisionFrameOrientations": list(pose.quaternion),
    }


def write_for_bullet(folder: str, name: str, content: bytes) -> str:
    path = os.path.join(folder, name)
    if not path.isascii():  # pybullet would crash
        raise AmbfError(
            f"the physics engine needs a temporary folder with a plain ASCII path, not {folder}. Set TMPDIR."
        )
    try:
        with open(path, "wb") as file:
            file.write(content)
    except OSError as error:
        raise AmbfError(f"the physics engine cannot write to {folder}: {error.strerror}. Set TMPDIR.") from None
    return path


def _create(bullet: Bullet, solid: Solid, frame: Array, folder: Callable[[], str]) -> int:
    (exact, surplus), known = _divide(solid), _exact_parts.setdefault(solid, {})
    if frame.tobytes() not in known:
        known[frame.tobytes()] = [_part(_TYPES[shape.kind], frame @ frame_of(shape), shape) for shape in exact]
    parts = known[frame.tobytes()].copy()
    if solid.triangles is not None:
        file = write_for_bullet(folder(), "shape.stl", _stl_of(_facing_out(solid.triangles)))
        parts.append(_part(pybullet.GEOM_MESH, frame, file=file, flags=_SMOOTH_TRIANGLES))
    if solid.hulls or surplus:
        if solid not in _files:
            _files[solid] = _obj_of([*solid.hulls, *(hull_points(shape, solid.margin) for shape in surplus)])
        parts.append(_part(pybullet.GEOM_MESH, frame, file=write_for_bullet(folder(), "shape.obj", _files[solid])))
    columns = {key: [part[key] for part in parts] for key in parts[0]}
    shape: int = pybullet.createCollisionShapeArray(**columns, physicsClientId=bullet.id)
    if solid.margin != _BULLET_MARGIN:
        # A margin reaches the parts of a compound only through a base, so lend the shape to one for a moment.
        lender = pybullet.createMultiBody(0, shape, physicsClientId=bullet.id)
        pybullet.changeDynamics(
            lender, -1, collisionMargin=max(solid.margin, _SMALLEST_MARGIN), physicsClientId=bullet.id
        )
        pybullet.removeBody(lender, bullet.id)
    return shape


def create_shapes(bullet: Bullet, placed: Sequence[tuple[Solid, Array]]) -> list[int]:
    """A shape for each solid, with the body frame at the given place in its link. Equal ones are shared."""
    shapes: dict[tuple[Solid, bytes], int] = {}
    with contextlib.ExitStack() as stack:
        folder = cache(lambda: stack.enter_context(tempfile.TemporaryDirectory(prefix="ambf-shapes-")))
        for solid, frame in placed:
            if (solid, frame.tobytes()) not in shapes:
                shapes[solid, frame.tobytes()] = _create(bullet, solid, frame, folder)
    return [shapes[solid, frame.tobytes()] for solid, frame in placed]
