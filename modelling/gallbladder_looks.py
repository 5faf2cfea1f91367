"""The fat and the peritoneum of the gallbladder's scene. Nothing touches them."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ambf_sim.description.specs.pbr import PRESETS
from ambf_sim.poses import Array
from modelling.flesh import BLOOD, FAT, PINK, Tinted, fat_colors, kept, lobules, mixed, ramp, waves
from modelling.solids import Solid, sheet

_TUBES = {"duct": (0.66, 0.68, 0.56), "artery": (0.76, 0.4, 0.4)}


def liver(solid: Solid, free: float) -> Tinted:
    """The gallbladder's bed, up to x = `free`, is raw when that has gone."""
    points = solid.vertices
    colors = mixed(PRESETS["liver"].color or BLOOD, (0.46, 0.27, 0.3), ramp(waves(points, 0.04, 1), -0.5, 1))
    aside = np.hypot(points[:, 1], np.maximum(np.abs(points[:, 0] + 0.03) - (free + 0.025), 0))
    aside *= 1 + 0.2 * waves(points, 0.008, 2)
    colors = mixed(colors, (0.74, 0.52, 0.47), 0.6 * ramp(aside, 0.0135, 0.009))
    raw = mixed((0.45, 0.16, 0.12), (0.62, 0.42, 0.27), ramp(waves(points, 0.006, 3), -0.4, 0.8))
    return Tinted(solid, mixed(colors, raw, ramp(aside, 0.009, 0.006)))


def gallbladder(solid: Solid, axis: Array) -> Tinted:
    """`axis` has a point for each vertex. Fat lies about its neck, and runs up its sides under the peritoneum."""
    points, ways = solid.vertices, solid.vertices - axis
    ways /= np.linalg.norm(ways, axis=1, keepdims=True) + 1e-9
    bulges, uneven = lobules(points, 0.005, 4), waves(points, 0.01, 5)
    fat = ramp(points[:, 0] - 0.016 * ways[:, 2] + 0.005 * uneven, -0.018, -0.004)
    colors = mixed((0.6, 0.69, 0.68), (0.78, 0.72, 0.68), ramp(waves(points, 0.02, 6), -0.6, 0.8))
    colors = mixed(colors, (0.78, 0.5, 0.46), 0.8 * ramp(ways[:, 2] + 0.25 * uneven, 0.55, -0.3))
    colors = mixed(colors, fat_colors(points, bulges + 0.15), 0.85 * fat)
    colors = mixed(colors, (0.6, 0.28, 0.22), ramp(ways[:, 2], -0.6, -0.9) * ramp(points[:, 0], -0.004, -0.012))
    return Tinted(solid._replace(vertices=points + ways * (0.0009 * fat * bulges)[:, None]), colors)


def cystic(solid: Solid, length: float) -> Tinted:
    """Along x. Its middle has been stripped, for the clips, and its ends flare into fat."""
    points, seed = solid.vertices, len(solid.paint)
    ways = points * (0, 1, 1) / (np.linalg.norm(points[:, 1:], axis=1, keepdims=True) + 1e-9)
    bulges, streaks = lobules(points, 0.003, seed), waves(points * (0.25, 1, 1), 0.003, seed)
    ends = np.maximum(ramp(points[:, 0], 0.008, 0), ramp(points[:, 0], length - 0.013, length - 0.002))
    swelling = ends**2 * (0.001 + 0.0014 * bulges) + 0.0003 * np.maximum(streaks, -0.3)
    colors = mixed(_TUBES[solid.paint], PINK, 0.7 * ramp(streaks, 0, -0.8))
    colors = mixed(colors, fat_colors(points, bulges + 0.2), 0.85 * ramp(ends + 0.7 * streaks, 0.25, 0.9))
    return Tinted(solid._replace(vertices=points + ways * swelling[:, None]), colors)


def trunk(solid: Solid) -> Tinted:
    """Seen through the peritoneum."""
    colors = mixed(_TUBES[solid.paint], PINK, 0.6 * ramp(waves(solid.vertices, 0.012, 7), -0.5, 1))
    return Tinted(solid, mixed(colors, FAT, 0.7 * ramp(waves(solid.vertices, 0.008, 8), 0, 0.9)))


def ligament(paths: Sequence[Array]) -> Tinted:
    """The fat in which the trunks lie, with only their tops showing. It falls steeply on the side of the clips."""
    flat = np.mgrid[-0.012:0.09:55j, -0.05:0.066:63j].reshape(2, -1).T
    spine, bulges = np.concatenate(paths), lobules(flat, 0.0065, 9)
    offsets = flat[:, None] - spine[:, :2]
    distances = np.linalg.norm(offsets, axis=2)
    is_behind = ramp((offsets @ (-0.85, -0.5)) / (distances + 1e-9), -0.3, 0.7)
    falls = (0.42 + 1.5 * is_behind) * np.maximum(np.hypot(distances, 0.003) - 0.005, 0)
    heights = np.log(np.exp((spine[:, 2] - falls) / 0.001).sum(axis=1)) * 0.001 - 0.0023
    heights += 0.0024 * bulges * ramp(distances.min(axis=1), 0.001, 0.006) + 0.0012 * waves(flat, 0.02, 10)
    points = np.column_stack((flat, heights))
    colors = mixed(fat_colors(points, bulges), PINK, 0.6 * ramp(distances.min(axis=1), 0.007, 0.002))
    return kept(Tinted(sheet("fat", points.reshape(55, 63, 3)), colors), heights > 0.006)
