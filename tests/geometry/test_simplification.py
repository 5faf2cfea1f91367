"""Coarser surfaces stay as near to the true shape as they claim."""

import numpy as np
import pytest
import trimesh

from ambf_sim.geometry.simplification import coarser_levels
from ambf_sim.geometry.surfaces import surface_of


def triangles_of(level):
    return level.vertices[level.indices, :3].reshape(-1, 3, 3).astype(float)


def test_a_sphere_loses_most_triangles_and_stays_near_its_radius():
    levels = coarser_levels(surface_of(trimesh.creation.icosphere(4).triangles))
    assert len(levels[-1].indices) // 3 < 5120 / 10
    for level in levels:
        sag = 1 - np.linalg.norm(triangles_of(level).mean(axis=1), axis=1)
        assert sag.max() < level.error + 0.0012  # the sag of the original


@pytest.mark.parametrize("seed", range(5))
def test_a_finely_divided_thin_box_keeps_its_volume_and_its_flat_normals(seed):
    random = np.random.default_rng(seed)
    extents = random.uniform(0.05, 1, 3)
    box = trimesh.creation.box(extents, trimesh.transformations.random_rotation_matrix(random.random(3)))
    surface = surface_of(random.permutation(box.subdivide().subdivide().subdivide().triangles))
    for level in (coarser_levels(surface)[0], coarser_levels(surface)[0]):  # made, and from the cache
        triangles = triangles_of(level)
        assert len(triangles) < 100
        assert np.linalg.det(triangles).sum() / 6 == pytest.approx(extents.prod(), rel=1e-5)
        assert np.abs(level.vertices[:, 3:6] @ box.face_normals.T).max(axis=1) == pytest.approx(1, abs=2e-3)


def test_an_open_sheet_keeps_its_outline():
    corners = np.array([(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)], float)
    sheet = trimesh.Trimesh(corners, [(0, 1, 2), (0, 2, 3)]).subdivide_to_size(0.1)
    triangles = triangles_of(coarser_levels(surface_of(sheet.triangles))[-1])
    assert trimesh.triangles.area(triangles).sum() == pytest.approx(1)
    assert len(triangles) < len(sheet.faces) / 4


def test_a_curved_sheet_with_two_sides_keeps_its_rim():
    corners = np.array([(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)], float)
    front = trimesh.Trimesh(corners, [(0, 1, 2), (0, 2, 3)]).subdivide_to_size(0.05).triangles.copy()
    front[..., 2] = 0.03 * np.sin(5 * front[..., 0]) * np.cos(4 * front[..., 1])
    for level in coarser_levels(surface_of(np.concatenate((front, front[:, ::-1])))):
        assert trimesh.triangles.area(triangles_of(level) * (1, 1, 0)).sum() > 2 * (1 - 4 * level.error)


def test_triangles_without_area_have_no_levels():
    assert coarser_levels(surface_of(np.ones((300, 3, 3)))) == []
