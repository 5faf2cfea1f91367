"""Burns, as a field over a soft body at rest. The shader paints by it, so they follow the body and its cuts."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from ambf_sim.poses import Array
from ambf_sim.render import gl
from ambf_sim.scene.render_scene import Burns

if TYPE_CHECKING:
    from ambf_sim.render.skins import Skin

_REACH = 1.8  # radii, to the outside of the blanched rim
_BROWN = 0.44  # as in burns.glsl
_MOST_VOXELS = 128  # each way


def is_drawable(burns: Burns) -> bool:
    return bool(len(burns.places) and np.abs(burns.places).max() < 1e6 and 0 < burns.radius < 1e6)


class Scorch:
    """The field is 1 in the middle of a charred spot, a third at its radius, and 0 outside its rim.

    Attributes:
        low, size: Of the field's box.
        seared: For each node, whether a cut through it is burnt.
    """

    def __init__(self, burns: Sequence[Burns], skin: Skin) -> None:
        self._burns, self._skin = burns, skin
        places = skin.nearest_at_rest(np.concatenate([each.places for each in burns]))
        reaches = np.concatenate([np.full(len(each.places), _REACH * each.radius) for each in burns])
        peaks = _BROWN + (1 - _BROWN) * np.concatenate([each.charring for each in burns])
        low, high = places.min(axis=0) - reaches.max(), places.max(axis=0) + reaches.max()
        step = max(reaches.min() / 5, (high - low).max() / _MOST_VOXELS)
        counts = np.ceil((high - low) / step).astype(int) + 4  # its border stays empty, as the texture clamps to that
        self.low, self.size = low - 2 * step, counts * step
        field = np.zeros(counts[::-1], np.uint8)
        peak_field = field.copy()
        for place, reach, peak in zip((places - self.low) / step, reaches / step, peaks, strict=True):
            box = tuple(slice(int(middle - reach), int(middle + reach) + 1) for middle in place[::-1])
            z, y, x = (each + 0.5 - middle for each, middle in zip(np.ogrid[box], place[::-1], strict=True))
            heat = np.maximum(1 - np.sqrt(x * x + y * y + z * z) / reach, 0) ** 1.35
            peak_field[box] = np.maximum(peak_field[box], 255 * np.clip(peak, 0, 1) * (heat > 0))
            field[box] = np.minimum(field[box] + 255 * heat, peak_field[box])  # they add up, so a stroke has one rim
        self.texture = gl.voxel_texture(field)
        nodes = np.concatenate([each.sealed for each in burns])
        self.seared: Array = np.isin(np.arange(len(skin.mesh.rest)), nodes).astype(float)

    def shows(self, burns: Sequence[Burns], skin: Skin) -> bool:
        return skin is self._skin and list(map(id, burns)) == list(map(id, self._burns))
