"""What physics needs from a body's geometry: collision solids and mass properties, by ADF's rules."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from ambf_sim.description.specs.bodies import DEFAULT_MARGIN, BodySpec
from ambf_sim.description.specs.compound_geometry import Part
from ambf_sim.description.specs.height_maps import HeightMap
from ambf_sim.description.specs.joints import align
from ambf_sim.description.specs.shapes import MeshFile, Primitive
from ambf_sim.errors import DescriptionError, quote
from ambf_sim.geometry.decomposition import decompose
from ambf_sim.geometry.meshes import Mesh, MeshError, load_mesh
from ambf_sim.geometry.primitives import box_corners, half_extents, hull_points
from ambf_sim.geometry.terrain import terrain_mesh
from ambf_sim.geometry.workers import JobError
from ambf_sim.poses import ZERO, Array, Pose, Vector, Z, moved, transform, vector

Warn = Callable[[str], None]

_SIZE_WITHOUT_GEOMETRY = 0.1  # m: the edge of the cube whose inertia a body without any shape gets
_SMALLEST_SIZE = 1e-6  # m
_SLAB_SIZE = (2000.0, 2000.0, 100.0)  # m: the box that stands for a plane
_SLAB_MARGIN = 0.02  # m: contacts shallower than a margin are found by the exact, cheap algorithm
_STATIC_MARGIN = 5e-6  # m, at most, for a static mesh: the smallest things lie on the largest
_MARGIN_FRACTION = 0.01  # of a mesh's width, where its file gives no margin
_AMBF_HULL_PADDING = 0.04  # m: Bullet's default margin, which stays in the bounding box of AMBF's hulls


@dataclass(frozen=True, eq=False)
class Solid:
    """Collision geometry in the body frame. `margin` grows hulls and triangles; primitives keep their size."""

    margin: float
    primitives: tuple[Primitive, ...] = ()
    hulls: tuple[Array, ...] = ()
    triangles: Array | None = None

    @cached_property
    def bounds(self) -> Array:
        """The lowest and highest corners of a box around it."""
        meshes = [*self.hulls, *([] if self.triangles is None else [self.triangles.reshape(-1, 3)])]
        grown = [points + side for points in meshes for side in (-self.margin, self.margin)]
        points = np.concatenate([*grown, *map(box_corners, self.primitives)])
        return np.array((points.min(axis=0), points.max(axis=0)))

    @cached_property
    def reach(self) -> float:
        """No part is farther from the body's origin."""
        return float(np.linalg.norm(np.abs(self.bounds).max(axis=0)))


@dataclass(frozen=True)
class Inertial:
    """Principal moments in kg m^2, about the axes of `frame`, which is given in the body frame."""

    moments: Vector
    frame: Pose


def require_mesh(file: MeshFile) -> Mesh:
    try:
        return terrain_mesh(file) if isinstance(file, HeightMap) else load_mesh(file.path)
    except MeshError as error:
        raise DescriptionError(file.origin.describe(f"cannot use {file.title}: {error}.")) from None


def _files_of(body: BodySpec) -> list[MeshFile]:
    geometries = (body.collision, *(part.geometry for part in body.collision_parts))
    return [each for each in geometries if isinstance(each, MeshFile)]


def _split_parts(
    parts: Iterable[Part], meshes: Mapping[Path, Mesh]
) -> tuple[tuple[Primitive, ...], list[tuple[MeshFile, Array]]]:
    """The primitives; and the meshes that have triangles, each with its placement."""
    placed = [(part.geometry, part.placement) for part in parts]
    return tuple(shape for shape, _ in placed if isinstance(shape, Primitive)), [
        (file, placement) for file, placement in placed if isinstance(file, MeshFile) and file.path in meshes
    ]


def load_collision_meshes(bodies: Iterable[BodySpec], warn: Warn) -> dict[Path, Mesh]:
    """The meshes that have triangles, by path."""
    meshes: dict[Path, Mesh] = {}
    for file in (file for body in bodies for file in _files_of(body)):
        if file.path not in meshes:
            meshes[file.path] = require_mesh(file)
            if not len(meshes[file.path].faces):
                warn(
                    file.origin.describe(
                        f"mesh {quote(file.path.name)} has no triangles, so this object touches nothing."
                    )
                )
    return {path: mesh for path, mesh in meshes.items() if len(mesh.faces)}


def _bounding_points(body: BodySpec, meshes: Mapping[Path, Mesh]) -> tuple[Array, float] | None:
    """Points, and a padding around them, whose bounding box is the one that AMBF 2.0 takes the inertia from."""
    margin = DEFAULT_MARGIN if body.margin is None else body.margin
    if isinstance(body.collision, MeshFile) and body.collision.path in meshes:
        padding = margin + (_AMBF_HULL_PADDING if body.collision.use == "hull" else 0.0)
        return meshes[body.collision.path].vertices * body.collision.scale, padding
    if isinstance(body.collision, tuple):
        # AMBF 2.0 leaves primitives unscaled, and pads a cone twice.
        corners = [box_corners(shape, 1 / body.scale, 2 * margin * (shape.kind == "cone")) for shape in body.collision]
        return np.concatenate(corners), 0.0
    shapes, files = _split_parts(body.collision_parts, meshes)
    if points := [*map(box_corners, shapes), *(moved(at, meshes[file.path].vertices) for file, at in files)]:
        return np.concatenate(points), margin * bool(files)
    return None


def inertial_of(body: BodySpec, meshes: Mapping[Path, Mesh]) -> Inertial:
    """A missing inertia is that of the geometry's bounding box, whatever its shape: gains were tuned against that."""
    if body.mass == 0:
        return Inertial(ZERO, Pose())
    bounds = _bounding_points(body, meshes)
    has_mesh = bounds and _files_of(body)
    frame = body.inertial_offset or (Pose(vector(bounds[0].mean(axis=0))) if bounds and has_mesh else Pose())
    if body.inertia is not None:
        return Inertial(body.inertia, frame)
    edges = (
        np.ptp(bounds[0] @ frame.matrix[:3, :3], axis=0) + 2 * bounds[1]
        if bounds
        else np.full(3, _SIZE_WITHOUT_GEOMETRY)
    )
    squares = np.maximum(edges, _SMALLEST_SIZE) ** 2
    return Inertial(vector(body.mass / 12 * (squares.sum() - squares)), frame)


def _slab(plane: Primitive) -> Primitive:
    """A true plane has no bounding box, so every piece of every body would be tested against it in each step."""
    under = transform(align(Z, plane.normal), np.multiply(plane.normal, plane.distance - _SLAB_SIZE[2] / 2))
    return Primitive(kind="box", offset=Pose.of(plane.offset.matrix @ under), size=_SLAB_SIZE)


def _primitive_solid(shapes: tuple[Primitive, ...], given_margin: float | None) -> Solid | None:
    margin = DEFAULT_MARGIN if given_margin is None else given_margin
    if all(shape.kind == "plane" for shape in shapes):
        margin = _SLAB_MARGIN
    shapes = tuple(_slab(shape) if shape.kind == "plane" else shape for shape in shapes)
    shapes = tuple(shape for shape in shapes if half_extents(shape)[:2].max() > 0)
    for shape in shapes:
        if shape.kind in ("box", "cylinder", "cone"):  # the margin rounds their edges, so it must be well inside them
            margin = min(margin, (_MARGIN_FRACTION if shape.kind == "cone" else 0.1) * float(half_extents(shape).min()))
    cones = tuple(hull_points(shape, margin) for shape in shapes if shape.kind == "cone")
    return Solid(margin, tuple(shape for shape in shapes if shape.kind != "cone"), cones) if shapes else None


def _fitted(solid: Solid, margin: float | None, most: float = math.inf) -> Solid:
    """With the file's margin, or else one that suits its size. A sheet goes by its width."""
    if margin is None:
        width = float(np.median(np.ptp(replace(solid, margin=0.0).bounds, axis=0)))
        margin = min(_MARGIN_FRACTION * width, DEFAULT_MARGIN if solid.triangles is None else _STATIC_MARGIN)
    return replace(solid, margin=min(margin, most))


def solids_of(
    bodies: Iterable[BodySpec], meshes: Mapping[Path, Mesh], take_hulls: bool, warn: Warn
) -> dict[BodySpec, Solid | None]:
    """Bodies with equal geometry share one solid. `take_hulls` replaces each moving concave mesh by its hull."""
    bodies = list(bodies)
    files = {
        body: body.collision
        for body in bodies
        if isinstance(body.collision, MeshFile) and body.collision.path in meshes
    }
    moving = [file for body in bodies if body.mass > 0 for file in _files_of(body) if file.path in meshes]
    pieces = {} if take_hulls else decompose(meshes[file.path] for file in moving if file.use == "concave")

    def hulls_of(file: MeshFile) -> list[Array]:
        mesh = meshes[file.path]
        if file.use != "concave":
            return mesh.part_vertices() if file.use == "hull" else list(mesh.vertices[:, None])
        hulls = pieces.get(mesh.key, [mesh.vertices])
        if not isinstance(hulls, JobError):
            return hulls
        warn(file.origin.describe(f"mesh {quote(file.path.name)} could not be split ({hulls}), so its hull is used."))
        return [mesh.vertices]

    def mesh_solid(body: BodySpec, file: MeshFile) -> Solid:
        mesh = meshes[file.path]
        if file.use == "concave" and body.mass == 0:
            return _fitted(Solid(0.0, triangles=mesh.vertices[mesh.faces] * file.scale), body.margin)
        solid = Solid(0.0, hulls=tuple(hull * file.scale for hull in hulls_of(file)))
        return _fitted(solid, DEFAULT_MARGIN if body.margin is None and file.use == "points" else body.margin)

    def solid_of_parts(body: BodySpec) -> Solid | None:
        shapes, placed = _split_parts(body.collision_parts, meshes)
        solid = _primitive_solid(shapes, body.margin)
        if not placed:
            return solid
        most, solid = solid.margin if solid else math.inf, solid or Solid(0.0)
        if body.mass == 0:
            triangles = [moved(at, meshes[file.path].vertices)[meshes[file.path].faces] for file, at in placed]
            return _fitted(replace(solid, triangles=np.concatenate(triangles)), body.margin, most)
        hulls = (moved(at, hull) for file, at in placed for hull in hulls_of(file))
        return _fitted(replace(solid, hulls=(*solid.hulls, *hulls)), body.margin, most)

    shared: dict[object, Solid | None] = {}
    solids = {}
    for body in bodies:
        if body.collision_parts:
            solids[body] = solid_of_parts(body)
            continue
        file = files.get(body)
        key = (body.margin, (file.path, file.scale, file.use, body.mass > 0) if file else body.collision)
        if key not in shared:
            shapes = body.collision if isinstance(body.collision, tuple) else ()
            shared[key] = mesh_solid(body, file) if file else _primitive_solid(shapes, body.margin)
        solids[body] = shared[key]
    return solids
