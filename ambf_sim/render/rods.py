"""The rods that an actuator draws, as one surface."""

from __future__ import annotations

import numpy as np

from ambf_sim.geometry.surfaces import Surface
from ambf_sim.scene.render_scene import Rods

_SIDES = 10
_ANGLES = np.arange(_SIDES) * 2 * np.pi / _SIDES
# Rings from a rounded start to a rounded end: which end, and the normal's parts along the rod and across it.
_END, _ALONG, _ACROSS = np.array(((0, -1, 0), (0, -0.7, 0.7), (0, 0, 1), (1, 0, 1), (1, 0.7, 0.7), (1, 1, 0))).T
_HERE = np.arange((len(_END) - 1) * _SIDES)
_NEXT = _HERE - _HERE % _SIDES + (_HERE + 1) % _SIDES
_TRIANGLES = np.stack((_HERE, _NEXT, _NEXT + _SIDES, _HERE, _NEXT + _SIDES, _HERE + _SIDES), axis=1).ravel()


def surface_of_rods(rods: Rods) -> Surface | None:
    spans = rods.positions[:, 1] - rods.positions[:, 0]
    lengths = np.linalg.norm(spans, axis=1)
    kept = (lengths > 1e-9) & (np.abs(rods.positions).max(axis=(1, 2), initial=0) < 1e6) & (rods.radii > 0)
    if not kept.any():
        return None
    along = spans[kept] / lengths[kept, None]
    first = np.cross(along, np.eye(3)[np.abs(along).argmin(axis=1)])
    first /= np.linalg.norm(first, axis=1, keepdims=True)
    around = first[:, None] * np.cos(_ANGLES)[:, None] + np.cross(along, first)[:, None] * np.sin(_ANGLES)[:, None]
    normals = around[:, None] * _ACROSS[:, None, None] + along[:, None, None] * _ALONG[:, None, None]
    rows = np.zeros((*normals.shape[:3], 11), np.float32)
    rows[..., :3] = rods.positions[kept][:, _END.astype(int), None] + normals * rods.radii[kept, None, None, None]
    rows[..., 3:6], rows[..., 8:] = normals, rods.colors[kept, None, None].clip(0, 0.999)
    indices = _TRIANGLES + (np.arange(len(rows)) * len(_END) * _SIDES)[:, None]
    return Surface(rows.reshape(-1, 11), indices.ravel().astype(np.uint32), is_closed=False)
