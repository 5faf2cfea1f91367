"""The parameters of cameras and lights, in process."""

import math

import numpy as np
import pytest

from ambf_sim import AmbfError, World
from pictures import ball, camera, centre_of, floor, model_with, paint, pixels_of, xyz

pytestmark = pytest.mark.usefixtures("opengl")

SIZE = (160, 120)


@pytest.fixture
def world(model_file):
    bodies = {"ball": ball(0.05, (0, 0.2, 1)), "post": ball(0.01, (0, 0.2, 0.1)), "floor": floor() | paint(1, 1, 1)}
    cameras = {
        "eye": camera((1, 0, 1), (0, 0, 1)),
        "above": camera((0, 0, 4), up=xyz((1, 0, 0))),
        "calibrated": camera((1, 0, 1), (0, 0, 1), **{"camera intrinsics": {"fx": 480, "fy": 480}}),
    }
    lights = {"lamp": {"location": xyz((0, 0, 0.9)), "direction": xyz((0, 0, -1)), "cutoff angle": 0.7}}
    with World() as world:
        world.load(model_with(model_file, bodies, cameras=cameras, lights=lights))
        yield world


def ball_from_middle(eye, /, **options):
    return centre_of(pixels_of(eye.capture(size=SIZE, **options), "ball"))[0] - SIZE[0] / 2


@pytest.mark.parametrize(
    ("values", "pixels_per_metre"),
    [
        ({"field_view_angle": 1.2}, 60 / math.tan(0.6)),
        ({"field_view_angle": 0}, 60 / math.tan(0.35)),
        ({"projection": "ORTHOGRAPHIC", "orthographic_view_width": 0.8}, 200),
    ],
)
@pytest.mark.parametrize("name", ["eye", "calibrated"])
def test_the_lens_follows_its_parameters(world, name, values, pixels_per_metre):
    world[name].set_parameters(**values)
    assert ball_from_middle(world[name]) == pytest.approx(0.2 * pixels_per_metre, abs=0.5)


def test_a_calibrated_camera_reports_its_true_angle_and_keeps_its_lens_when_it_is_clipped(world):
    eye = world["calibrated"]
    assert eye.parameters["field_view_angle"] == pytest.approx(2 * math.atan(240 / 480))
    eye.set_parameters(**eye.parameters | {"far_plane": 5})
    assert ball_from_middle(eye) == pytest.approx(0.2 * 120, abs=0.5)


@pytest.mark.parametrize("values", [{"near_plane": 1.1}, {"far_plane": 0.9}, {"near_plane": 20, "far_plane": 30}])
def test_the_planes_clip(world, values):
    world["eye"].set_parameters(**values)
    assert not pixels_of(world["eye"].capture(size=SIZE), "ball").any()


def test_stereo_eyes_agree_at_the_focal_length(world):
    eye = world["eye"]
    eye.set_parameters(mode="STEREO", stereo_eye_separation=0.1, stereo_focal_length=2)
    disparity = ball_from_middle(eye, eye="left") - ball_from_middle(eye, eye="right")
    assert disparity == pytest.approx(60 / math.tan(0.35) * 0.1 * (1 / 1 - 1 / 2), abs=0.5)


def test_a_light_has_its_cone_and_its_attenuation(world):
    def brightness():
        return world["above"].capture(size=SIZE, effects=False).color[..., 1].astype(float)

    lamp, wide = world["lamp"], brightness()
    ambient = wide[0, 0]
    lamp.set_parameters(cutoff_angle=0.3)
    narrow = brightness()
    radius = math.sqrt((narrow > ambient + 10).sum() / math.pi) * 4 * math.tan(0.35) / 60
    assert radius == pytest.approx(0.9 * math.tan(0.3), rel=0.15)
    lamp.set_parameters(attenuation_constant=2, attenuation_quadratic=2 / 0.9**2)
    lit = np.s_[58:62, 82:86]
    assert 0 < brightness()[lit].mean() - ambient < 0.6 * (narrow[lit].mean() - ambient)


def test_a_new_parent_carries_it_and_a_snapshot_brings_back_the_old(world, tmp_path):
    eye, before = world["eye"], world.snapshot()
    eye.set_pose((1, 0, 0.9))
    eye.set_parameters(parent_name="post", field_view_angle=1.0)
    assert world.node(eye).parent.object is world["post"]
    assert ball_from_middle(eye) == pytest.approx(0, abs=0.5)
    world.snapshot().save(tmp_path / "after.snapshot")
    world.restore(before)
    assert ball_from_middle(eye) == pytest.approx(0.2 * 60 / math.tan(0.35), abs=0.5)
    world.restore(tmp_path / "after.snapshot")
    world.move("post", (0, 0.1, 0))
    assert ball_from_middle(eye) == pytest.approx(-0.1 * 60 / math.tan(0.5), abs=0.5)
    world.node(eye).reparent("/")
    assert (eye.parent_name, eye.parameters["field_view_angle"]) == ("", 1.0)


@pytest.mark.parametrize(
    ("name", "values", "words"),
    [
        ("eye", {"near_plane": 11}, "below far_plane"),
        ("eye", {"field_view_angle": 60}, "radians"),
        ("eye", {"far_plane": math.nan}, "far_plane"),
        ("eye", {"projection": "FISHEYE"}, "ORTHOGRAPHIC"),
        ("eye", {"near_plain": 1}, "Did you mean 'near_plane'"),
        ("eye", {"far_plane": 3, "parent_name": "nobody"}, "nobody"),
        ("eye", {"parent_name": "eye"}, "below itself"),
        ("lamp", {"attenuation_constant": 0}, "above 0"),
    ],
)
def test_a_refusal_names_the_cause_and_changes_nothing(world, name, values, words):
    before = world[name].parameters
    with pytest.raises(AmbfError, match=words):
        world[name].set_parameters(**values)
    assert world[name].parameters == before
