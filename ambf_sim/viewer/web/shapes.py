"""What the renderer would draw, as arrays and files that a browser can."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
import trimesh
from OpenGL import GL
from PIL import Image
from scipy import ndimage

from ambf_sim.geometry.surfaces import unit
from ambf_sim.poses import Array, moved
from ambf_sim.render import gl
from ambf_sim.render.items import Item
from ambf_sim.render.volumes import unpacked
from ambf_sim.scene.render_scene import Voxels

_LARGEST_TEXTURE = 1024  # pixels along a side
_MOST_BLOCKS = 160  # along a volume's side
_LIGHT = np.array((0.36, 0.48, 0.8))


def _image_of(texture: gl.Texture) -> Image.Image:
    texture.bind(0)
    size = [
        GL.glGetTexLevelParameteriv(GL.GL_TEXTURE_2D, 0, side) for side in (GL.GL_TEXTURE_WIDTH, GL.GL_TEXTURE_HEIGHT)
    ]
    pixels = GL.glGetTexImage(GL.GL_TEXTURE_2D, 0, GL.GL_RGBA, GL.GL_UNSIGNED_BYTE)
    image = Image.frombytes("RGBA", (size[0], size[1]), pixels).convert("RGB")
    image.thumbnail((_LARGEST_TEXTURE, _LARGEST_TEXTURE))
    return image.transpose(Image.Transpose.FLIP_TOP_BOTTOM)


def _linear(color: Any) -> Array:
    """glTF's factors are in light, and ours as a screen shows them."""
    return np.asarray(np.clip(color, 0, 1) ** 2.2)


def as_bytes(color: Any) -> Any:
    return np.rint(255 * np.clip(color, 0, 1)).astype(np.uint8)


def mean_color(item: Item) -> tuple[int, int, int]:
    color = item.material.diffuse * item.piece.surface.vertices[:, 8:].mean(axis=0)
    if item.maps.image:
        color *= np.asarray(_image_of(item.maps.image)).mean(axis=(0, 1)) / 255
    red, green, blue = as_bytes(color).tolist()
    return red, green, blue


def triangles_of(item: Item) -> tuple[Array, Any]:
    """Vertices in its node's frame, and faces."""
    surface = item.piece.surface
    return moved(item.local, surface.vertices[:, :3].astype(float)).astype(np.float32), surface.indices.reshape(-1, 3)


def glb_of(item: Item) -> bytes:
    rows, pbr = item.piece.surface.vertices, item.pbr
    material = trimesh.visual.material.PBRMaterial(
        baseColorFactor=[*_linear(item.material.diffuse), item.opacity],
        baseColorTexture=item.maps.image and _image_of(item.maps.image),
        metallicFactor=pbr.metallic if pbr else 0.0,
        roughnessFactor=pbr.roughness if pbr else 0.6,
        alphaMode="BLEND" if item.opacity < 1 else "OPAQUE",
        doubleSided=not item.piece.is_closed,
    )
    normals, looks = unit(rows[:, 3:6] @ item.local[:3, :3].T), trimesh.visual.TextureVisuals(rows[:, 6:8], material)
    if item.piece.has_colors:
        looks.vertex_attributes["color"] = as_bytes(np.column_stack((_linear(rows[:, 8:]), np.ones(len(rows)))))
    mesh = trimesh.Trimesh(*triangles_of(item), vertex_normals=normals, visual=looks, process=False)
    return bytes(trimesh.exchange.gltf.export_glb(trimesh.Scene(mesh), include_normals=True))


class VoxelPoints:
    """A point for each voxel at a volume's surface. Of a large volume, only every few voxels count."""

    def __init__(self, form: Voxels) -> None:
        self.packed, self._stride = form.packed, math.ceil(max(form.counts) / _MOST_BLOCKS)
        self._values = unpacked(form.packed, form.counts)[:: self._stride, :: self._stride, :: self._stride].copy()
        self.size = self._stride * float(np.linalg.norm(form.placement[:3, :3], axis=0).max())

    def _left(self, form: Voxels) -> Any:
        values, removed = self._values.copy(), form.removed[form.removed < math.prod(form.counts)]
        places = np.column_stack(np.unravel_index(removed, form.counts))
        values[tuple(places[~(places % self._stride).any(axis=1)].T // self._stride)] = 0
        for axis, share in enumerate(form.shown_share[::-1]):
            offsets = np.abs(np.linspace(-1, 1, values.shape[axis]))
            np.moveaxis(values, axis, 0)[offsets > share] = 0
        return values

    def of(self, form: Voxels) -> tuple[Array, Any]:
        """The points in its node's frame, and their colours, which are shaded already."""
        values = self._left(form)
        is_solid = values > 0
        places = np.nonzero(is_solid & ~ndimage.binary_erosion(is_solid))
        slopes = np.gradient(ndimage.uniform_filter(np.pad(is_solid, 1).astype(np.float32), 4))
        normals = unit(
            np.column_stack([-each[1:-1, 1:-1, 1:-1][places] for each in slopes[::-1]]) @ form.placement[:3, :3].T
        )
        points = moved(form.placement, np.array(places[::-1], float).T * self._stride)
        shades = 0.65 + 0.35 * normals @ _LIGHT
        return points.astype(np.float32), as_bytes(form.palette[values[places]] / 255 * shades[:, None])
