"""A body's geometry as a list of meshes and shapes, each with its own place and colour. AMBF has no such keys."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ambf_sim.description.adf.fields import Block, Value
from ambf_sim.description.specs.common import FileContext
from ambf_sim.description.specs.shapes import Material, MeshFile, Primitive, locate_mesh, read_material, read_primitive
from ambf_sim.poses import Array, Pose, Vector, transform, vector

__all__ = ["Part", "read_collision_parts", "read_visual_parts"]


@dataclass(frozen=True, kw_only=True)
class Part:
    """A primitive, which carries its own offset; or a mesh, stretched along its own axes and then put at `offset`."""

    geometry: Primitive | MeshFile
    offset: Pose = Pose()
    stretch: Vector = (1.0, 1.0, 1.0)
    material: Material | None = None
    texture: Path | None = None

    @property
    def placement(self) -> Array:
        """From the geometry's coordinates to the body's. It need not be rigid."""
        return self.offset.matrix @ transform(np.diag(self.stretch))


def _stretch(value: Value) -> Vector:
    factors = value.xyz() if isinstance(value.node.value, dict) else (value.number(),) * 3
    if not all(factors):
        raise value.error("a scale of 0 would leave nothing of the mesh.")
    return factors


def _part(block: Block, folder: Path, scale: float, context: FileContext | None) -> Part | None:
    """Only a part that is drawn has a `context`."""
    block.accept("name")
    material = read_material(block, context) if context else None
    texture = block.optional("texture", lambda value: value.file(folder)) if context else None
    if not (name := block.find("mesh")):
        return Part(geometry=read_primitive(block, scale), material=material)
    offset, stretch = block.get("offset", Value.pose, Pose()), block.get("scale", _stretch, Part.stretch)
    if not (path := locate_mesh(name, [folder], "this part is left out", is_collision=context is None)):
        return None
    mesh, stretch = MeshFile(path=path, origin=name.origin), vector(np.multiply(stretch, scale))
    return Part(geometry=mesh, offset=offset, stretch=stretch, material=material, texture=texture)


def _parts(block: Block, key: str, folder: Path, context: FileContext | None) -> tuple[Part, ...]:
    scale = block.get("scale", Value.positive, 1.0)
    return tuple(filter(None, (_part(item.block(), folder, scale, context) for item in block.each(key))))


def read_visual_parts(block: Block, context: FileContext) -> tuple[Part, ...]:
    return _parts(block, "visual parts", context.visual_folder, context)


def read_collision_parts(block: Block, context: FileContext) -> tuple[Part, ...]:
    return _parts(block, "collision parts", context.collision_folder, None)
