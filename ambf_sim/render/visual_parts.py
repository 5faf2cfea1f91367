"""A body's `visual parts` as surfaces in its own frame, each with its finish."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ambf_sim.description.specs.compound_geometry import Part
from ambf_sim.description.specs.shapes import Material, MeshFile
from ambf_sim.geometry.meshes import MeshError
from ambf_sim.geometry.surfaces import Surface, load_surfaces, primitive_triangles, surface_of, unit
from ambf_sim.poses import Array, moved
from ambf_sim.render.materials import Finish, read_library, warn_once

_PLAIN = Material(specular=(0.4, 0.4, 0.4))
_WHITE = replace(_PLAIN, diffuse=(1.0, 1.0, 1.0))


def _placed(surface: Surface, placement: Array) -> Surface:
    rows, linear = surface.vertices.astype(float), placement[:3, :3]
    rows[:, :3], rows[:, 3:6] = moved(placement, rows[:, :3]), unit(rows[:, 3:6] @ np.linalg.inv(linear))
    is_mirrored = np.linalg.det(linear) < 0
    indices = surface.indices.reshape(-1, 3)[:, ::-1].ravel() if is_mirrored else surface.indices
    return replace(surface, vertices=rows.astype(np.float32), indices=indices)


def _uncolored(surface: Surface) -> Surface:
    rows = surface.vertices.copy()
    rows[:, 8:] = 1
    return replace(surface, vertices=rows)


def _mesh_surfaces(part: Part, file: MeshFile) -> list[tuple[Surface, Finish]]:
    """A mesh with a texture or several colours keeps them. The part's colour is for any other."""
    surfaces = [_placed(surface, part.placement) for surface in load_surfaces(file.path)]
    names, has_uv = {each.material for each in surfaces}, any(each.vertices[:, 6:8].any() for each in surfaces)
    needs_library = any(names) and (has_uv or len(names) > 1 or not part.material)
    library = read_library(file.path) if needs_library else {}
    own = [
        (each, library.get(each.material) or Finish(_WHITE if (each.vertices[:, 8:] != 1).any() else _PLAIN))
        for each in surfaces
    ]
    colors = {(finish.material.diffuse, *each.vertices[0, 8:]) for each, finish in own}
    if len(colors) > 1 or any(f.texture or each.image.size or np.ptp(each.vertices[:, 8:], 0).any() for each, f in own):
        return own
    if part.texture and has_uv:
        return [(_uncolored(each), Finish(part.material or _WHITE, part.texture)) for each in surfaces]
    return [(_uncolored(each), Finish(part.material)) for each in surfaces] if part.material else own


def surfaces_of(part: Part) -> list[tuple[Surface, Finish]]:
    """Raises `MeshError`. A plane has none."""
    if isinstance(part.geometry, MeshFile):
        return _mesh_surfaces(part, part.geometry)
    triangles = primitive_triangles(part.geometry)
    return [(surface_of(triangles, is_closed=True), Finish(part.material or _PLAIN))] if len(triangles) else []


def drawable_surfaces(part: Part) -> list[tuple[Surface, Finish]]:
    """None, with a warning, if its mesh cannot be read."""
    try:
        return surfaces_of(part)
    except MeshError as error:
        assert isinstance(part.geometry, MeshFile)
        warn_once(part.geometry.origin.describe(f"cannot draw mesh {part.geometry.path}: {error}."))
        return []
