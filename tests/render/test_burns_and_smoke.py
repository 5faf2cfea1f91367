"""What a cautery leaves in pictures."""

import numpy as np
import pytest

from adf import attached, body, xyz
from ambf_sim import DescriptionError
from ambf_sim.recording.opening import own_world
from ambf_sim.render.cameras.photography import photograph
from ambf_sim.render.playback import sights_in_recording
from pictures import camera, centre_of, model_with, paint
from soft import slab, tissue
from surgery import AWAY, burn

pytestmark = pytest.mark.usefixtures("opengl")

SPOT = (0.004, -0.003, 0.005)
CLOSE = {"clipping plane": {"near": 0.005, "far": 1}, "publish image resolution": {"width": 160, "height": 120}}


@pytest.fixture
def world(build, model_file):
    looks = paint(0.7, 0.3, 0.3) | {"pbr material": {"wetness": 1}}
    pad = tissue((0.03, 0.02, 0.01), anchors=[slab(2, -0.005, "ground")], element_size=0.005, keys=looks)
    bodies = {"ground": body(0), "hook": body(0, AWAY), "knife": body(0, AWAY)}
    tools = {"cautery": attached("Cautery", "hook"), "blade": attached("Blade", "knife", length=0.1, width=0.1)}
    world = build(bodies, gravity=(0, 0, 0), soft_bodies={"pad": pad}, actuators=tools)
    side = camera((0.12, 0, 0.03), (0, 0, 0.03), headlight=True, **CLOSE)
    cameras = {
        "above": camera((*SPOT[:2], 0.035), SPOT, up=xyz((0, 1, 0)), headlight={"distance": 0.03}, **CLOSE),
        "clear": side | {"lens": {"vignetting": 0.1}},
        "smoky": side | {"lens": {"vignetting": 0.1, "smoke": 1}},
        "wide": side | {"lens": {"smoke": 1, "distortion": {"model": "fisheye"}}},
    }
    world.load(model_with(model_file, {}, cameras=cameras))
    return world


def haze(world):
    smoky, clear = (world[name].capture().color.astype(int) for name in ("smoky", "clear"))
    return np.abs(smoky - clear).max(axis=2)


def test_a_burn_is_char_in_a_pale_rim_with_no_shape_of_its_own_and_stays_put_through_a_cut(world):
    before = world["above"].capture()
    burn(world, SPOT, 0.4)
    after = world["above"].capture()
    assert np.abs(after.depth - before.depth).max() < 1e-7 and np.array_equal(after.segmentation, before.segmentation)
    radii = np.linalg.norm(after.points[..., 1:], axis=2)
    is_dark = after.color[..., 0] < 0.7 * before.color[..., 0]
    assert after.color[radii < 0.0005].max() < 70 and before.color[radii < 0.0005].max() > 240  # it was the highlight
    assert 0.0015 < radii[is_dark].max() < 0.0022
    is_rim = np.abs(radii - 0.0025) < 0.0001
    assert after.color[is_rim, 1].mean() > before.color[is_rim, 1].mean() + 20
    assert np.abs(after.color.astype(int) - before.color)[radii > 0.0045].max() <= 1

    world["knife"].set_pose((0, SPOT[1] + 0.0005, 0))
    world["blade"].actuate()
    world.step(10)
    assert world["pad"].pieces.max() == 1
    cut = world["above"].capture().color
    assert centre_of((cut[..., 0] < 70) & (radii < 0.004)) == pytest.approx((80, 60), abs=2)


def test_the_faces_that_heat_parts_are_burnt_past_its_spot(world):
    world["cautery"].adjust(cutting_time=0.05)
    burn(world, (0, 0, 0.004), 0.1)
    assert len(world["pad"].mesh.severed)
    sight = world.scene.drawing.sight()
    number, form = next(each for each in sight.forms.items() if hasattr(each[1], "mesh"))
    is_near = form.positions[form.mesh.cells].mean(axis=1)[:, 1] > 0
    gaping = form.positions.copy()
    gaping[form.mesh.cells[is_near], 1] += 0.004
    forms = {**sight.forms, number: form._replace(positions=gaping)}
    unsealed = {
        key: each._replace(burns={name: own._replace(sealed=own.sealed[:0]) for name, own in each.burns.items()})
        for key, each in forms.items()
        if getattr(each, "burns", None)
    }
    above = [node.name for node in sight.render_scene.nodes].index("/ambf/env/above")
    seared, raw = (
        photograph(world, sight._replace(forms=each), above, (0, 0), {}).color for each in (forms, forms | unsealed)
    )
    assert (seared[..., 0] + 20.0 < raw[..., 0]).sum() > 20


def test_smoke_rises_from_the_burn_clears_and_is_only_in_colour(world):
    assert not haze(world).any()
    burn(world, SPOT, 0.08)
    world.step(250)
    young, picture = haze(world), world["wide"].capture()
    assert centre_of(young > 10) == pytest.approx(world["clear"].capture().project([SPOT])[0] - (0, 7), abs=4)
    assert centre_of((picture.color[..., 2] > 10) & (picture.segmentation == 0)) == pytest.approx(
        centre_of(young > 10), abs=4
    )
    smoky, clear = world["smoky"].capture(), world["clear"].capture()
    assert np.array_equal(smoky.depth, clear.depth) and np.array_equal(smoky.segmentation, clear.segmentation)
    saved = world.snapshot()
    world.step(1000)
    assert centre_of(haze(world) > 4)[1] < centre_of(young > 10)[1] - 8
    world.step(3800)
    assert not haze(world).any()
    world.restore(saved)
    assert np.array_equal(haze(world), young)


def test_what_is_in_front_of_smoke_hides_it(world, model_file):
    world.load(model_file({"bar": body(0, (0.06, 0, 0.02), shape="box", geometry=xyz((0.001, 0.1, 0.003)))}))
    burn(world, SPOT, 0.45)
    world.step(300)
    is_bar = world["clear"].capture().depth < 0.07
    rows = np.flatnonzero(is_bar[:, 80])
    assert not haze(world)[rows[1:-1]].any() and haze(world)[[rows[0] - 2, rows[-1] + 2]].max(axis=1).min() > 10


def test_a_recording_shows_the_same_smoke_and_burn(world, tmp_path):
    with world.record(bag := tmp_path / "burn.bag"):
        burn(world, SPOT, 0.3)
    with own_world(bag) as shown:
        *_, sight = sights_in_recording(shown, bag, 0.1)
        names = [node.name for node in sight.render_scene.nodes]
        for name in ("smoky", "above"):
            drawn = photograph(shown, sight, names.index(f"/ambf/env/{name}"), (0, 0), {}).color
            assert np.abs(drawn.astype(int) - world[name].capture().color).max() <= 4
    assert haze(world).max() > 30


def test_a_bad_density_is_refused(world, model_file):
    with pytest.raises(DescriptionError, match=r"smoke.*10"):
        world.load(model_with(model_file, {}, cameras={"eye": camera((1, 0, 0), lens={"smoke": -1})}))
