"""Voxels on the graphics card."""

from __future__ import annotations

import math
import zlib

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from ambf_sim.errors import AmbfError
from ambf_sim.geometry.voxels import BLUR_REACH, Bytes, VoxelGrid, depths_of, smooth_depths
from ambf_sim.poses import Array, transform
from ambf_sim.render import gl
from ambf_sim.scene.render_scene import Voxels
from ambf_sim.state.logs import continues

# Distances, as volume.glsl reads them: fine levels near the surface, and a voxel for each level below those.
_SURFACE, _LEVELS, _FAR = 195, 40, 95
_NEAR = np.rint(_SURFACE + _LEVELS / VoxelGrid.LEVELS * (np.arange(256) - VoxelGrid.SURFACE)).clip(_FAR, 255)
_BLOCKS = 128  # along a side, at most, for the distances across empty space
_TILE = 32  # voxels along a side of what is sent again at a time


def unpacked(packed: bytes, counts: tuple[int, int, int]) -> Bytes:
    try:
        VoxelGrid.require_room([count - 2 * VoxelGrid.BORDER for count in counts])
        data = zlib.decompressobj().decompress(packed, math.prod(counts))
        return np.frombuffer(data, np.uint8).reshape(counts).copy()
    except (ValueError, zlib.error):
        raise AmbfError("the voxels of a volume are damaged.") from None


def _distances(depths: Bytes) -> Bytes:
    """Rays cross empty space in a few strides. What is drilled later only makes those shorter than they could be."""
    block, nearest = max(math.ceil(max(depths.shape) / _BLOCKS), 2), depths
    for axis in range(3):
        nearest = np.maximum.reduceat(nearest, np.arange(0, depths.shape[axis], block), axis)
    blocks = ndimage.distance_transform_cdt(nearest == 0) if nearest.any() else np.full(nearest.shape, _FAR)
    credits = (block * (blocks - 1)).clip(0, _FAR).astype(np.uint8)
    distances, (_, height, width) = np.empty_like(depths), depths.shape
    for z, layer in enumerate(credits):
        own, spread = slice(z * block, (z + 1) * block), layer.repeat(block, 0).repeat(block, 1)
        distances[own] = _NEAR.astype(np.uint8).take(depths[own], mode="wrap") - spread[:height, :width]
    return distances


class VoxelTextures:
    """Those of one volume. They follow what is removed from it."""

    def __init__(self, form: Voxels) -> None:
        self._form = form._replace(removed=np.zeros(0, np.uint32))
        self._values = unpacked(form.packed, form.counts)
        depths = unpacked(form.packed_depths, form.counts) if form.packed_depths else depths_of(self._values)
        self._distances = _distances(depths)
        self._textures = gl.voxel_texture(self._distances), gl.voxel_texture(self._values)
        self._palette = gl.palette_texture(np.column_stack((form.palette, np.full(256, 255, np.uint8)))[None])
        self.follow(form)

    def can_follow(self, form: Voxels) -> bool:
        return form.packed == self._form.packed and continues(form.removed, self._form.removed)

    def follow(self, form: Voxels) -> None:
        gone, self._form = form.removed[len(self._form.removed) :], form
        gone = gone[gone < self._values.size]
        self._values.flat[gone] = 0
        places = np.column_stack(np.unravel_index(gone, form.counts))
        tiles = np.ravel_multi_index(tuple(places.T // _TILE), form.counts)
        order = np.argsort(tiles)
        for own in np.split(places[order], np.flatnonzero(np.diff(tiles[order])) + 1) if len(gone) else ():
            self._send_around(own)

    def _send_around(self, places: NDArray[np.intp]) -> None:
        low = np.maximum(places.min(axis=0) - BLUR_REACH, BLUR_REACH)
        high = np.minimum(places.max(axis=0) + 1 + BLUR_REACH, np.subtract(self._values.shape, BLUR_REACH))
        box, wider = (tuple(map(slice, low - more, high + more)) for more in (0, BLUR_REACH))
        self._distances[box] = np.minimum(self._distances[box], _NEAR[smooth_depths(self._values[wider])])
        for texture, array in zip(self._textures, (self._distances, self._values), strict=True):
            gl.replace_voxels(texture, low.tolist(), array[box])

    @property
    def box_in_grid(self) -> Array:
        """From a unit box to x, y and z among the voxels. It is mirrored if they are, to keep its faces out."""
        counts = np.array(self._form.counts[::-1], float)
        whole, share = counts - 2 * VoxelGrid.BORDER, np.array(self._form.shown_share)
        sides = np.where(share < 1, whole * share, whole + 1) * np.sign(np.linalg.det(self._form.placement))
        return transform(np.diag(sides), (counts - 1) / 2)

    def bind(self, program: gl.Program) -> None:
        units = {"distances": 0, "values": 3, "palette": 4}  # the shadow maps have those between
        for texture, unit in zip((*self._textures, self._palette), units.values(), strict=True):
            texture.bind(unit)
        program.set(**units, to_grid=self.box_in_grid)
