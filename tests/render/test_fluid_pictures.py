"""Drawing fluid in screen space."""

import functools

import numpy as np
import pytest

from adf import body
from ambf_sim import World
from ambf_sim.render import headless
from fluids import BARE, water
from pictures import camera, model_with, paint, pixels_of, xyz

pytestmark = pytest.mark.usefixtures("opengl")
RADIUS = 0.001


def filtered(depths, is_hurried):
    with headless.current():
        from OpenGL import GL

        from ambf_sim.render import gl
        from ambf_sim.render.liquids import Liquids

        screen = gl.Vertices(np.array([(-1, -1), (3, -1), (-1, 3)]), (2,))
        source, pixels = (
            gl.Target(depths.shape[::-1], GL.GL_RG32F),
            np.dstack((depths, depths))[::-1].astype(np.float32),
        )
        source.texture.bind(0)
        GL.glTexSubImage2D(GL.GL_TEXTURE_2D, 0, 0, 0, *source.size, GL.GL_RG, GL.GL_FLOAT, pixels)
        liquids = Liquids(functools.cache(gl.Program), screen, is_hurried=is_hurried)
        return liquids.smooth(source, RADIUS, 600.0, is_flat=False).read()[..., 0].copy()


@pytest.mark.parametrize("is_hurried", [True, False])
def test_the_filter_keeps_a_flat_sheet_keeps_two_sheets_apart_and_smooths_bumps(is_hurried):
    flat, (rows, columns) = np.full((64, 96), 0.1), np.mgrid[:64, :96]
    assert filtered(flat, is_hurried) == pytest.approx(flat, abs=1e-6)
    stepped = flat + 30 * RADIUS * (np.hypot(rows - 32, columns - 30) > 14) * (columns != 80)
    assert np.abs(filtered(stepped, is_hurried) - stepped).max() <= RADIUS
    bumpy = flat + RADIUS * np.sin(rows / 2) * np.sin(columns / 2)
    assert filtered(bumpy, is_hurried)[20:-20, 20:-20].std() < 0.1 * bumpy.std()


def picture_of(model_file, fluids, bodies=(), lens=(), **wanted):
    eye = camera((0, 0, 0.1), up=xyz((1, 0, 0))) | {"clipping plane": {"near": 0.01, "far": 1}} | dict(lens)
    ground = body(0, (0, 0, -0.005), shape="box", geometry=xyz((1, 1, 0.01))) | paint(0, 0, 1)
    with World() as world:
        world.load(model_with(model_file, {"ground": ground, **dict(bodies)}, fluids=fluids, cameras={"eye": eye}))
        return world["eye"].capture(size=(200, 200), **wanted)


POOL = water((-0.02, -0.02, 0), (0.02, 0.02, 0.006), **BARE)


@pytest.mark.parametrize("lens", [{}, {"orthographic view width": 0.08}])
def test_a_pool_has_its_depth_and_outline_and_shows_no_beads(model_file, lens):
    picture = picture_of(model_file, {"pool": POOL | paint(0.6, 0, 0)}, lens=lens)
    wet, middle = pixels_of(picture, "pool"), np.s_[75:125, 75:125]
    focal = picture.intrinsics[0, 0] / (1 if lens else 0.096)
    assert np.sqrt(wet.sum()) / focal == pytest.approx(0.04, abs=0.002) and wet[middle].all()
    assert picture.depth[middle].mean() == pytest.approx(0.094, abs=0.0007) and np.ptp(picture.depth[middle]) < 5e-5
    colors = picture.color[middle].astype(int)
    assert np.abs(np.diff(colors, axis=0)).max() <= 2 and (colors[..., 0] > 2 * colors[..., 2]).all()
    alone = picture_of(model_file, {"pool": POOL}, lens=lens, color=False)
    assert np.array_equal(pixels_of(alone, "pool"), wet) and alone.depth[wet] == pytest.approx(
        picture.depth[wet], abs=1e-6
    )


def test_bodies_hide_it_water_shows_what_is_under_it_and_each_fluid_has_its_label(model_file):
    bar = body(0, (0, 0, 0.02), shape="box", geometry=xyz((0.006, 1, 0.004))) | paint(0, 1, 0)
    fluids = {
        "clear": water((-0.02, -0.02, 0), (0.02, 0, 0.004)),
        "ink": water((-0.02, 0, 0), (0.02, 0.02, 0.004)) | paint(1, 0, 0),
        "unseen": water((0.022, -0.02, 0), (0.03, 0.02, 0.004), visible=False),
    }
    picture = picture_of(model_file, fluids, {"bar": bar})
    assert pixels_of(picture, "bar")[100].all() and not pixels_of(picture, "unseen").any()
    assert picture.color[100, 70].argmax() == 1
    for name, channel in (("clear", 2), ("ink", 0)):
        assert pixels_of(picture, name).sum() > 3000
        assert np.median(picture.color[pixels_of(picture, name)], axis=0).argmax() == channel


def test_a_drop_has_highlights_and_one_around_or_behind_the_eye_is_no_trouble(model_file):
    def drop(z):
        return {
            "drop": {"particle size": 0.002, "volume": 1e-5, "location": {"position": xyz((0, 0, z))}}
            | paint(0.5, 0, 0)
        }

    picture = picture_of(model_file, drop(0.02))
    greens = picture.color[pixels_of(picture, "drop")][:, 1]
    assert np.median(greens) < 70 and 0.005 < (greens > 120).mean() < 0.2
    assert not pixels_of(picture_of(model_file, drop(0.2)), "drop").any()
    assert np.isfinite(picture_of(model_file, drop(0.1)).depth).all()
