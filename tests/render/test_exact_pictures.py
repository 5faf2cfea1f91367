"""Depth and segmentation against rays, whatever else is asked for."""

import itertools

import numpy as np
import pytest
import trimesh
from PIL import Image

from adf import body
from ambf_sim import World
from pictures import camera, model_with, paint, pixels_of, xyz

pytestmark = pytest.mark.usefixtures("opengl")

SIZE = (160, 120)
DEEP = {"clipping plane": {"near": 0.001, "far": 50}}


def rays_of(picture):
    """In the world, through the pixels' centres. Each gains a metre of depth."""
    rows, columns = np.mgrid[: SIZE[1], : SIZE[0]] + 0.5
    right, down, ahead = np.linalg.solve(picture.intrinsics, np.stack((columns, rows, rows**0)).reshape(3, -1))
    return np.column_stack((-ahead, right, -down)).reshape(*rows.shape, 3) @ picture.pose[:3, :3].T


@pytest.mark.parametrize("distance", [0.1, 1, 3])
def test_the_depth_of_a_fine_ball_is_its_closed_form(model_file, tmp_path, distance):
    trimesh.creation.icosphere(5, radius=1).export(tmp_path / "ball.stl")
    bodies = {"ball": body(0, mesh="ball.stl", scale=0.04)}
    with World() as world:
        world.load(model_with(model_file, bodies, cameras={"eye": camera((distance, 0, 0), **DEEP)}))
        picture = world["eye"].capture()
    radii = np.linalg.norm(picture.points[picture.segmentation > 0] + (distance, 0, 0), axis=1)
    assert len(radii) > 50
    assert radii == pytest.approx(0.04, abs=2e-5)


@pytest.mark.parametrize("opacity", [1, 0.4, 0])
@pytest.mark.parametrize("distance", [2, 8])
def test_a_needle_thinner_than_a_pixel_is_where_rays_meet_it(model_file, tmp_path, distance, opacity):
    """It is part of a larger mesh, and lies just before a wall."""
    radius, tilt = 3e-4 * distance, 0.3
    needle = trimesh.creation.cylinder(radius, distance, sections=64).subdivide()
    holder = trimesh.creation.icosphere(3, 0.1 * distance).apply_translation((0, 0, 0.6 * distance))
    (needle + holder).export(tmp_path / "needle.stl")
    bodies = {
        "needle": body(0, rpy=(tilt, 0, 0), mesh="needle.stl") | paint(1, 0, 0, opacity),
        "wall": body(0, (-0.5 - radius, 0, 0), shape="box", geometry=xyz((1, 20, 20))),
    }
    with World() as world:
        world.load(model_with(model_file, bodies, cameras={"eye": camera((distance, 0, 0), **DEEP)}))
        picture = world["eye"].capture(size=SIZE)
        for color, effects in itertools.product((True, False), repeat=2):
            other = world["eye"].capture(size=SIZE, color=color, effects=effects)
            assert np.array_equal(other.depth, picture.depth)
            assert np.array_equal(other.segmentation, picture.segmentation)
    sideways = rays_of(picture) @ (0, np.cos(tilt), np.sin(tilt))
    miss = distance * np.abs(sideways) / np.hypot(1, sideways)
    hit, clear = miss < 0.9 * radius, miss > 1.1 * radius
    assert hit.sum() > 5 and pixels_of(picture, "needle")[hit].all() and pixels_of(picture, "wall")[clear].all()
    expected = distance - np.sqrt(radius**2 - miss[hit] ** 2)
    assert picture.depth[hit] == pytest.approx(expected, abs=0.15 * radius)
    assert picture.depth[clear] == pytest.approx(distance + radius, rel=1e-6)


@pytest.mark.parametrize("sheet_size", [1, 30])
def test_a_far_sheet_is_told_from_the_wall_a_tenth_of_a_millimetre_behind_it(model_file, sheet_size):
    """The nearer of two bodies is drawn first, so a sheet of each size is needed to try both orders."""
    bodies = {
        "sheet": body(0, (-0.5, 0, 0), shape="box", geometry=xyz((1.0002, sheet_size, sheet_size))),
        "wall": body(0, (-0.5, 0, 0), shape="box", geometry=xyz((1, 20, 20))),
    }
    with World() as world:
        world.load(model_with(model_file, bodies, cameras={"eye": camera((10, 1, 2), **DEEP)}))
        picture = world["eye"].capture(size=SIZE)
    rays = rays_of(picture)
    depths = (1e-4 - 10) / rays[..., 0]
    inside = (np.abs((10, 1, 2) + rays * depths[..., None])[..., 1:] < 0.49 * sheet_size).all(axis=2)
    assert inside.sum() > 100 and pixels_of(picture, "sheet")[inside].all()
    assert picture.depth[inside] == pytest.approx(depths[inside], abs=2e-5)


def test_a_ghost_that_is_drawn_has_its_name(model_file):
    ghost = {"shape": "sphere", "geometry": {"radius": 0.1}}
    with World() as world:
        world.load(model_with(model_file, {}, ghost_objects={"mark": ghost}, cameras={"eye": camera((1, 0, 0))}))
        picture = world["eye"].capture(size=SIZE)
    assert picture.names[picture.segmentation[60, 80]] == "/ambf/env/mark"


def test_a_membrane_one_voxel_thick_is_measured_at_any_quality(model_file, tmp_path):
    voxels = np.zeros((4, 200, 4), np.uint8)
    voxels[:, 131] = 255
    for number in range(4):
        Image.fromarray(voxels).save(tmp_path / f"slice{number}.png")
    scan = {"images": {"path": ".", "prefix": "slice", "count": 4}, "quality": 0.1}
    with World() as world:
        world.load(model_with(model_file, {}, volumes={"scan": scan}, cameras={"eye": camera((2, 0, 0))}))
        assert world["eye"].capture(size=SIZE).depth[40:80, 60:100] == pytest.approx(2.5 - 132 / 200, abs=1e-3)
