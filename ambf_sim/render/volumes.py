"""ADF volumes: a stack of pictures as voxels."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from ambf_sim.description.specs.scenery import VolumeSpec
from ambf_sim.render.materials import read_image, warn_once

_LARGEST_SIDE = 512  # voxels; more are thinned out


def load_voxels(spec: VolumeSpec) -> NDArray[np.uint8] | None:
    """RGBA by z, y and x, where alpha is the density. None, with a warning, without a readable slice."""
    paths = spec.slices()
    first = read_image(paths[0]) if paths else None
    if first is None:
        name = f"{spec.image_prefix}0.{spec.image_format}"
        warn_once(spec.origin.describe(f"no picture such as {name!r} in {spec.image_folder}, so it is not drawn."))
        return None
    size = min(first.shape[1], _LARGEST_SIDE), min(first.shape[0], _LARGEST_SIDE)
    chosen = np.linspace(0, len(paths) - 1, min(len(paths), _LARGEST_SIDE)).round().astype(int)
    voxels = np.zeros((len(chosen), size[1], size[0], 4), np.uint8)
    for layer, index in enumerate(chosen):
        if (image := read_image(paths[index], size)) is not None:
            voxels[layer] = image[::-1]
    if voxels[..., 3].min() == 255:  # grey scans have their density in their brightness
        voxels[..., 3] = voxels[..., :3].max(axis=3)
    if spec.color_table and (table := read_image(spec.color_table)) is not None:
        colors = table[0] if table.shape[1] >= table.shape[0] else table[:, 0]
        voxels[..., :3] = colors[np.linspace(0, len(colors) - 1, 256).round().astype(int), :3][voxels[..., 3]]
    return voxels
