"""What one draw call draws: a surface on the graphics card, with its place and its material."""

from __future__ import annotations

import itertools
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ambf_sim.description.specs.pbr import Pbr
from ambf_sim.description.specs.shapes import Material, flat_material
from ambf_sim.geometry.simplification import LEAST_ERROR, coarser_levels
from ambf_sim.geometry.surfaces import Surface
from ambf_sim.poses import Array, vector
from ambf_sim.render import gl
from ambf_sim.render.materials import Finish

if TYPE_CHECKING:
    from ambf_sim.render.scorch import Scorch
    from ambf_sim.render.volumes import VoxelTextures

PLAIN = Finish(Material(specular=(0.4, 0.4, 0.4)))
_ATTRIBUTES = (3, 3, 2, 3)


class Maps(NamedTuple):
    """Textures, by the names of the shader's samplers."""

    image: gl.Texture | None = None
    normal_map: gl.Texture | None = None
    metal_roughness: gl.Texture | None = None
    pattern: gl.Texture | None = None


def _uploaded(pixels: Any) -> gl.Texture | None:
    return gl.picture_texture(pixels) if pixels.size else None


class Piece:
    """A surface, uploaded. `corners` are those of its bounding box.

    Attributes:
        is_plain: It is from a file and has one colour, so that a coarser version can stand in for it in a picture.
    """

    def __init__(self, surface: Surface, finish: Finish | None = None, texture: gl.Texture | None = None) -> None:
        self.surface = surface
        rows = np.hstack((surface.vertices, surface.rest)) if surface.rest.size else surface.vertices
        self._whole = gl.Vertices(rows, _ATTRIBUTES + (3, 3) * bool(surface.rest.size), surface.indices)
        self.is_closed, self.material = surface.is_closed, (finish or PLAIN).material
        self.pbr = Pbr(metallic=surface.factors[0], roughness=surface.factors[1]) if surface.factors.size else None
        self.has_uv = bool(surface.vertices[:, 6:8].any())
        self.has_colors = bool((surface.vertices[:, 8:] != 1).any())
        self.maps = Maps(
            _uploaded(surface.image) or texture, *map(_uploaded, (surface.normal_map, surface.metal_roughness))
        )
        self.is_plain = finish is not None and not (self.has_colors or any(self.maps))
        points = surface.vertices[:, :3].astype(float)
        self.corners = np.array(list(itertools.product(*zip(points.min(axis=0), points.max(axis=0), strict=True))))
        self._least_error = max(LEAST_ERROR * float(np.linalg.norm(np.ptp(points, axis=0))), 1e-300)
        self.outline = points[:: max(len(points) // 500, 1)]

    @cached_property
    def _levels(self) -> list[tuple[float, gl.Vertices]]:
        levels = coarser_levels(self.surface)
        return [(error, gl.Vertices(rows, _ATTRIBUTES, indices)) for error, rows, indices in levels]

    def within(self, tolerance: float) -> tuple[float, gl.Vertices]:
        """The coarsest version that is as true as this, with its error."""
        levels = self._levels if tolerance >= self._least_error else []
        fitting = (level for level in reversed(levels) if level[0] <= tolerance)
        return next(fitting, (0.0, self._whole))


class PassingPiece(Piece):
    """Of something whose shape is new in each picture, so that simplifying it would only fill the cache."""

    def within(self, tolerance: float) -> tuple[float, gl.Vertices]:
        return super().within(0.0)


@dataclass(frozen=True, eq=False)
class Item:
    """One draw call: a piece, placed by `local` in the frame of the node with the index `node`."""

    node: int
    local: Array
    piece: Piece
    material: Material
    is_plane: bool = False
    volume: VoxelTextures | None = None
    density: float = 1.0  # a factor on its opacity
    own_pbr: Pbr | None = None  # from its object's block
    own_maps: Maps | None = None
    is_repainted: bool = False  # then its material's colour replaces its vertices'
    scorch: Scorch | None = None
    is_cut: bool = False  # then its first texture coordinate says how far it is seared

    @property
    def pbr(self) -> Pbr | None:
        return self.own_pbr or self.material.pbr or self.piece.pbr

    @property
    def maps(self) -> Maps:
        return self.own_maps or self.piece.maps

    @property
    def shows_vertex_colors(self) -> bool:
        return self.piece.has_colors and not self.is_repainted

    @property
    def opacity(self) -> float:
        return self.material.opacity * self.density

    @cached_property
    def scale(self) -> float:
        return max(float(np.linalg.norm(self.local[:3, 0])), 1e-300)

    @cached_property
    def flat_material(self) -> Material:
        """For a label. COLLADA's and glTF's own materials come as one colour on all of a piece's vertices."""
        if self.material is not self.piece.material or not self.piece.has_colors:
            return self.material
        colors = self.piece.surface.vertices[:, 8:]
        return self.material if np.ptp(colors, axis=0).any() else flat_material((*vector(colors[0]), 1.0))
