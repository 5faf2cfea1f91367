"""An item's material, as the shaders take it."""

from __future__ import annotations

import numpy as np

from ambf_sim.description.specs.label_shaders import Labels
from ambf_sim.description.specs.shapes import Material
from ambf_sim.render import gl
from ambf_sim.render.items import Item

_UNITS = {"image": 0, "normal_map": 3, "metal_roughness": 4, "pattern": 5}  # shadow maps have 1 and 2
_SCORCH_UNIT = 7
UNSHADED = dict.fromkeys(
    (
        "TEXTURED",
        "PAINTED",
        "GRID",
        "PBR",
        "PATTERNED",
        "NORMAL_MAPPED",
        "ROUGHNESS_MAPPED",
        "HAS_UV",
        "PROJECTS",
        "DEFORMS",
        "BURNT",
        "SEARED",
    ),
    False,
)


def features_of(item: Item) -> dict[str, bool]:
    """The defines that its colour needs."""
    maps, is_pbr, is_burnt = item.maps, item.pbr is not None, item.scorch is not None
    has_uv = any(maps[:3]) and (item.piece.has_uv or not is_pbr)
    return {
        "TEXTURED": maps.image is not None,
        "PAINTED": item.shows_vertex_colors,
        "GRID": item.is_plane and not is_pbr,
        "PBR": is_pbr,
        "PATTERNED": maps.pattern is not None,
        "NORMAL_MAPPED": is_pbr and has_uv and maps.normal_map is not None,
        "ROUGHNESS_MAPPED": is_pbr and has_uv and maps.metal_roughness is not None,
        "HAS_UV": has_uv,
        "PROJECTS": maps.pattern is not None or (maps.image is not None and not has_uv),
        "DEFORMS": (is_pbr or is_burnt) and bool(item.piece.surface.rest.size),
        "BURNT": is_burnt,
        "SEARED": is_burnt and item.is_cut,
    }


def bind_material(item: Item, program: gl.Program, scale: float) -> None:
    """`scale` is from its mesh to the world."""
    for (name, unit), texture in zip(_UNITS.items(), item.maps, strict=True):
        if texture:
            texture.bind(unit)
            program.set(**{name: unit})
    if scorch := item.scorch:
        scorch.texture.bind(_SCORCH_UNIT)
        program.set(scorch=_SCORCH_UNIT, scorch_low=scorch.low, scorch_size=scorch.size)
    if pbr := item.pbr:
        program.set(
            substance=[
                *(pbr.metallic, pbr.roughness, pbr.wetness, pbr.translucency),
                *(pbr.vessels, pbr.mottling, pbr.bumps, scale / pbr.pattern_size),
                *(*pbr.vessel_color, 0),
            ]
        )


def traits(item: Item, number: int, error: float, *, is_highlighted: bool) -> list[float]:
    """As common.glsl unpacks them. One call for all is quicker than a call for each."""
    material = item.material
    is_painted = item.shows_vertex_colors or (item.piece.maps.image and material is item.piece.material)
    ambient = min(sum(material.ambient) / max(sum(material.diffuse), 1e-6), 1.0)
    return [
        *((1, 1, 1) if is_painted else material.diffuse), number,
        *material.specular, is_highlighted,
        *material.emission, error,
        ambient, min(max(material.shininess, 4.0), 200.0), material.opacity, 0,
    ]  # fmt: skip


def label_traits(material: Material, labels: Labels, number: int) -> list[float]:
    """The colour is rounded here, so that every graphics driver gives the same bytes."""
    color = np.clip(labels.gain * np.array(getattr(material, labels.color)), 0, 1)
    return [*(np.round(255 * color) / 255), number, *[0] * 12]
