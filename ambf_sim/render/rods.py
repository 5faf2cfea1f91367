"""The rods that an actuator draws, as one surface."""

from __future__ import annotations

from typing import Any

import numpy as np

from ambf_sim.geometry.surfaces import Surface
from ambf_sim.scene.render_scene import Rods

_SIDES, _BALL_SIDES = 10, 28


def _mesh(rods: Rods, along: Any, sides: int) -> tuple[Any, Any]:
    """Rows of vertices, and their triangles, for rings from each rod's rounded start to its rounded end."""
    angles, rises = np.arange(sides) * 2 * np.pi / sides, np.linspace(0, np.pi / 2, sides // 4 + 1)
    rises, ends = np.concatenate((-rises[::-1], rises))[:, None, None], np.repeat((0, 1), len(rises))
    first = np.cross(along, np.eye(3)[np.abs(along).argmin(axis=1)])
    first /= np.linalg.norm(first, axis=1, keepdims=True)
    around = first[:, None] * np.cos(angles)[:, None] + np.cross(along, first)[:, None] * np.sin(angles)[:, None]
    normals = around[:, None] * np.cos(rises) + along[:, None, None] * np.sin(rises)
    rows = np.zeros((*normals.shape[:3], 11), np.float32)
    rows[..., :3] = rods.positions[:, ends, None] + normals * rods.radii[:, None, None, None]
    rows[..., 3:6], rows[..., 8:] = normals, rods.colors[:, None, None].clip(0, 0.999)
    here = np.arange((len(ends) - 1) * sides)
    beside = here - here % sides + (here + 1) % sides
    triangles = np.stack((here, beside, beside + sides, here, beside + sides, here + sides), axis=1).ravel()
    return rows.reshape(-1, 11), (triangles + (np.arange(len(rows)) * len(ends) * sides)[:, None]).ravel()


def surface_of_rods(rods: Rods) -> Surface | None:
    """One of no length is a ball."""
    kept = (np.abs(rods.positions).max(axis=(1, 2), initial=0) < 1e6) & (rods.radii > 0)
    if not kept.any():
        return None
    rods = Rods(rods.positions[kept], rods.radii[kept], rods.colors[kept])
    spans = rods.positions[:, 1] - rods.positions[:, 0]
    lengths = np.linalg.norm(spans, axis=1)
    along = np.where(lengths[:, None] > 1e-9, spans / (lengths[:, None] + 1e-300), (0, 0, 1))
    rows, indices = _mesh(rods, along, _SIDES if (lengths > 1e-9).any() else _BALL_SIDES)
    return Surface(rows, indices.astype(np.uint32), is_closed=False)
