"""Soft bodies as a World's contents hold them, and their state."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ambf_sim.description.specs.shapes import Primitive
from ambf_sim.description.specs.soft_bodies import Anchor, SoftBodySpec
from ambf_sim.errors import DescriptionError
from ambf_sim.geometry.primitives import frame_of, half_extents
from ambf_sim.model.mechanisms import BodyPart, Part
from ambf_sim.model.soft_mesh import Indices, SoftMesh, sizes_of
from ambf_sim.poses import IDENTITY, NO_TURN, ZERO, Array, Pose, Quaternion, Vector, invert, moved, vector
from ambf_sim.solvers.soft.meshing import mesh_of

_THINNEST = 0.02  # of an edge: the least distance at which a surface stays from others


class Pin(NamedTuple):
    """Weighted nodes, held at `point` of a body's inertial frame, or of the world. The rest is as in `Anchor`."""

    nodes: tuple[int, ...]
    weights: tuple[float, ...]
    holder: BodyPart | None
    point: Vector
    along: Vector = ZERO
    is_clamped: bool = False
    holder_turn: Quaternion = NO_TURN  # at load


class SoftState(NamedTuple):
    """In the world. `links` has a pose, a twist and a joint's force for each segment of a thread."""

    mesh: SoftMesh
    positions: Array
    velocities: Array
    links: Array | None = None
    lag: Array | None = None  # what viscoelasticity adds to the positions


def is_inside(shape: Primitive, points: Array) -> Any:
    if shape.kind == "plane":
        return moved(invert(shape.offset.matrix), points) @ shape.normal <= shape.distance + 1e-9
    local, half = np.abs(moved(invert(frame_of(shape)), points)) - 1e-9, half_extents(shape)
    radial, height = np.hypot(local[:, 0], local[:, 1]), local[:, 2]
    if shape.kind in ("sphere", "capsule"):
        return np.hypot(radial, np.maximum(height - half[2] + shape.radius, 0)) <= shape.radius
    if shape.kind == "cone":
        rise = moved(invert(frame_of(shape)), points)[:, 2]
        return (height <= half[2]) & (radial * 2 * half[2] <= shape.radius * (half[2] - rise))
    return (local <= half).all(axis=1) if shape.kind == "box" else (radial <= half[0]) & (height <= half[2])


@dataclass(frozen=True, eq=False)
class SoftPart(Part):
    """`gravity` and `family` are as a rigid body's."""

    spec: SoftBodySpec
    mesh: SoftMesh
    pins: tuple[Pin, ...]
    gravity: Vector | None
    family: object

    @property
    def kind(self) -> str:
        return self.spec.matter.kind if self.spec.matter else "config"

    @property
    def structure(self) -> tuple[str, ...]:
        return self.kind, f"{len(self.mesh.rest)} nodes", f"{len(self.mesh.cells)} cells"

    @property
    def radius(self) -> float:
        """How far its surface stands off its nodes, for contact."""
        matter = self.spec.matter
        if matter and matter.kind == "thread":
            return matter.thickness / 2
        return self.spec.margin or max(matter.thickness / 2 if matter else 0.0, _THINNEST * self.mesh.edge_length)

    @cached_property
    def elasticities(self) -> Array:
        """Young's modulus, Poisson's ratio and density of each cell."""
        assert self.spec.matter
        values = np.tile(self.spec.matter.elasticity, (len(self.mesh.cells), 1))
        for shape, elasticity, _ in self.spec.matter.regions:
            values[is_inside(shape, self.mesh.rest[self.mesh.cells].mean(axis=1))] = elasticity
        return values

    @cached_property
    def _cell_masses(self) -> Array:
        matter, mesh = self.spec.matter, self.mesh
        if not matter:
            counts = np.bincount(np.concatenate((mesh.cells.ravel(), mesh.lines.ravel())))
            return ((self.spec.mass or 1.0) / len(counts) / counts)[
                np.concatenate((mesh.cells.ravel(), mesh.lines.ravel()))
            ]
        if matter.kind == "thread":
            lengths = np.linalg.norm(np.diff(mesh.rest, axis=0), axis=1)
            return np.repeat(lengths * np.pi * self.radius**2 * matter.elasticity.density / 2, 2)
        masses = sizes_of(mesh.rest, mesh.cells) * self.elasticities[:, 2] * (matter.thickness or 1.0)
        return np.repeat(masses / mesh.cells.shape[1], mesh.cells.shape[1])

    def masses(self, mesh: SoftMesh) -> Array:
        """Of the nodes. Each corner of a cell keeps its mass through every cut."""
        masses: Any = np.bincount(np.concatenate((mesh.cells.ravel(), mesh.lines.ravel())), self._cell_masses)
        return np.asarray(masses)

    @cached_property
    def initial(self) -> SoftState:
        return SoftState(self.mesh, moved(self.spec.location.matrix, self.mesh.rest), np.zeros_like(self.mesh.rest))


def _extent(mesh: SoftMesh) -> str:
    low, high = (", ".join(f"{each:.4g}" for each in side) for side in (mesh.rest.min(axis=0), mesh.rest.max(axis=0)))
    return f"They lie from ({low}) to ({high})."


def _anchored(anchor: Anchor, spec: SoftBodySpec, mesh: SoftMesh, numbering: Indices) -> dict[int, Vector | None]:
    nodes: dict[int, Vector | None] = {}
    for index, offset in anchor.nodes:
        if not (-len(numbering) if spec.matter else 0) <= index < len(numbering) or numbering[index] < 0:
            problem = "is in no face or line" if 0 <= index < len(numbering) else "does not exist"
            raise DescriptionError(
                anchor.origin.describe(f"node {index} {problem}; they run from 0 to {len(numbering) - 1}.")
            )
        nodes[int(numbering[index])] = offset
    if anchor.shape:
        inside = np.flatnonzero(is_inside(anchor.shape, mesh.rest)).tolist()
        if not inside:
            raise DescriptionError(anchor.origin.describe(f"its shape holds no node. {_extent(mesh)}"))
        nodes = dict.fromkeys(inside) | nodes
    return nodes


def soft_part(
    spec: SoftBodySpec, holders: Sequence[tuple[BodyPart, Array]], gravity: Vector | None, family: object
) -> SoftPart:
    """`holders` are the bodies that its anchors name, in order, with their inertial frames at load."""
    (mesh, numbering), pins, remaining = mesh_of(spec), [], iter(holders)
    for region in spec.matter.regions if spec.matter else ():
        if not is_inside(region.shape, mesh.rest[mesh.cells].mean(axis=1)).any():
            problem = f"its shape holds the middle of no element, which are {mesh.edge_length:.3g} m long."
            raise DescriptionError(region.origin.describe(f"{problem} {_extent(mesh)}"))
    for anchor in spec.anchors:
        holder, frame = next(remaining) if anchor.parent else (None, IDENTITY)
        inward = invert(frame) @ spec.location.matrix
        along = vector(inward[:3, :3] @ anchor.along)
        for node, offset in _anchored(anchor, spec, mesh, numbering).items():
            point = offset or vector(moved(inward, mesh.rest[node]))
            pins.append(Pin((node,), (1.0,), holder, point, along, anchor.is_clamped, Pose.of(frame).quaternion))
    return SoftPart(spec, mesh, tuple(pins), spec.gravity or gravity, family)
