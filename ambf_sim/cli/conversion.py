"""A URDF as ADF that AMBF reads too. There a body has one mesh for each role, so its parts are merged."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ambf_sim.cli.mesh_files import MeshFolder
from ambf_sim.description.adf import writing
from ambf_sim.description.specs.bodies import BodySpec
from ambf_sim.description.specs.compound_geometry import Part
from ambf_sim.description.specs.shapes import MeshFile
from ambf_sim.description.urdf.reader import Translation
from ambf_sim.errors import DescriptionError
from ambf_sim.geometry.solids import require_mesh
from ambf_sim.geometry.surfaces import primitive_triangles
from ambf_sim.poses import IDENTITY, Array, moved
from ambf_sim.render.visual_parts import surfaces_of

__all__ = ["converted_files"]

_Keys = dict[str, Any]
_SEGMENTS = 32  # around a collision shape that joins a mesh


def _triangles(part: Part) -> Array:
    if not isinstance(part.geometry, MeshFile):
        return primitive_triangles(part.geometry, _SEGMENTS)
    mesh = require_mesh(part.geometry)
    return moved(part.placement, mesh.vertices)[mesh.faces[:, :: -1 if np.prod(part.stretch) < 0 else 1]]


def _collision(body: BodySpec, written: Sequence[_Keys], folder: MeshFolder) -> _Keys:
    if any("mesh" in part for part in written):
        if any(part.get("shape") == "plane" for part in written):
            problem = "ADF for AMBF cannot hold a plane and a mesh in one body. Give the plane a link of its own."
            raise DescriptionError(body.origin.describe(problem))
        triangles = np.concatenate([_triangles(part) for part in body.collision_parts])
        return {"collision mesh": folder.stl(f"{body.name}_collision", triangles) if len(triangles) else ""}
    shapes = [part | {"offset": part.get("offset", writing.pose(IDENTITY))} for part in written]
    if len(shapes) == 1 and not (shapes[0]["shape"] == "plane" and "offset" in written[0]):
        return {f"collision {key}": value for key, value in shapes[0].items()}
    # Without an empty mesh, a body would collide by its visual one.
    return {"compound collision shape": shapes} if shapes else {"collision mesh": ""}


def _visual(body: BodySpec, written: Sequence[_Keys], folder: MeshFolder) -> _Keys:
    """AMBF draws a shape only at the body's origin, and a capsule as an ellipsoid."""
    if len(written) == 1 and written[0].get("shape") in ("box", "sphere", "cylinder") and "offset" not in written[0]:
        return dict(written[0])
    for part in body.visual_parts:
        if isinstance(part.geometry, MeshFile):
            require_mesh(part.geometry)
    surfaces = [each for part in body.visual_parts for each in surfaces_of(part)]
    if not surfaces:
        return {"mesh": ""}
    finishes = {finish for _, finish in surfaces}
    is_painted = any(f.texture or each.image.size or (each.vertices[:, 8:] != 1).any() for each, f in surfaces)
    if len(finishes) > 1 or is_painted:
        return {"mesh": folder.obj(body.name, surfaces), "use material": False}
    material = finishes.pop().material
    triangles = np.concatenate([each.vertices[each.indices, :3] for each, _ in surfaces]).reshape(-1, 3, 3)
    color = dict(zip("rgba", (*material.diffuse, material.opacity), strict=True))
    return {"mesh": folder.stl(body.name, triangles.astype(float)), "color rgba": color}


def _mesh_folder_name(translation: Translation, target: Path) -> str:
    """Never a folder that holds the URDF's own files, which --force would overwrite."""
    blocks = (block for block in translation.keys.values() if isinstance(block, dict))
    parts = (part for block in blocks for role in ("visual parts", "collision parts") for part in block.get(role, ()))
    taken = {Path(part[key]).resolve().parent for part in parts for key in ("mesh", "texture") if key in part}
    name = target.stem.replace("\\", "_") + "_meshes"  # a reader takes a backslash for a separator
    while (target.parent / name).resolve() in taken:
        name += "_adf"
    return name


def converted_files(translation: Translation, target: Path) -> Mapping[Path, bytes]:
    """The meshes, which go in a folder beside `target`, and last the model itself."""
    folder, keys = MeshFolder(), dict(translation.keys)
    for body in translation.model().objects:
        if isinstance(body, BodySpec):
            block = keys[body.identifier] = dict(keys[body.identifier])
            visuals, collisions = block.pop("visual parts", ()), block.pop("collision parts", ())
            block |= _visual(body, visuals, folder) | _collision(body, collisions, folder)
    meshes = _mesh_folder_name(translation, target)
    paths = dict.fromkeys(("high resolution path", "low resolution path"), f"{meshes}/" if folder.files else "./")
    text = writing.to_text(paths | keys, f"Converted from {translation.path.name}")
    return {target.parent / meshes / name: data for name, data in folder.files.items()} | {target: text.encode()}
