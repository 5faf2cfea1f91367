"""Lenses, against OpenCV's own projections."""

import shutil

import cv2
import numpy as np
import pytest
import trimesh
import yaml

from adf import body
from ambf_sim import DescriptionError, World
from pictures import ball, camera, centre_of, model_with, paint, pixels_of, shaders, xyz

pytestmark = pytest.mark.usefixtures("opengl")

SIZE = {"publish image resolution": {"width": 320, "height": 240}}
LENSES = {
    "barrel": ("pinhole", [-0.28, 0.07, 0.004, -0.003], 1.0),
    "pincushion": ("pinhole", [0.2, 0.05, 0, 0, 0.01], 1.2),
    "rational": ("pinhole", [0.4, 0.1, -0.002, 0.003, 0.01, 0.7, 0.2, 0.03], 1.2),
    "fisheye": ("fisheye", [-0.02, 0.01, -0.004, 0.001], 1.3),
}
GREY = paint(0.5, 0.5, 0.5)


def room():
    """Walls at 1 m from the origin."""
    sides = (sign * axis for axis in np.eye(3) for sign in (1, -1))
    return {
        f"wall{number}": body(0, tuple(1.5 * side), shape="box", geometry=xyz(3 - 2 * abs(side))) | GREY
        for number, side in enumerate(sides)
    }


@pytest.fixture
def look(model_file):
    """From the origin along -x, so that the camera's frame is the world's."""

    def capture(bodies, keys, **wanted):
        with World() as world:
            world.load(model_with(model_file, bodies, cameras={"eye": camera((0, 0, 0), (-1, 0, 0), **keys)}))
            return world["eye"].capture(**wanted)

    return capture


def distorting(name, **more):
    model, coefficients, angle = LENSES[name]
    lens = {"distortion": {"model": model, "coefficients": coefficients}, **more}
    return {"lens": lens, "field view angle": angle, **SIZE}


def by_opencv(points, matrix, coefficients, model):
    points = np.reshape(points, (-1, 1, 3))[..., [1, 2, 0]] * (1.0, -1.0, -1.0)
    project = cv2.fisheye.projectPoints if model == "fisheye" else cv2.projectPoints
    return project(points, np.zeros(3), np.zeros(3), np.array(matrix, float), np.array(coefficients, float))[0][:, 0]


def centroid(shape):
    """Of an outline or a picture."""
    moments = cv2.moments(shape)
    return np.divide((moments["m10"], moments["m01"]), moments["m00"]) + 0.5


@pytest.mark.parametrize("name", LENSES)
def test_each_pixels_point_is_on_a_wall_and_projects_back_to_it(look, name):
    picture = look(room(), distorting(name))
    is_seen = picture.segmentation > 0
    points, (model, coefficients, _) = picture.points[is_seen], LENSES[name]
    assert is_seen.all()
    assert np.percentile(np.abs(np.abs(points).max(axis=1) - 1), 99) < 1e-5
    pixels = by_opencv(points, picture.opencv_intrinsics, coefficients, model)
    assert np.abs(pixels - np.argwhere(is_seen)[:, ::-1]).max() < 0.01
    assert np.abs(picture.project(points) - 0.5 - pixels).max() < 0.01


@pytest.mark.parametrize("name", LENSES)
def test_small_balls_are_drawn_and_labelled_where_opencv_puts_them(look, name):
    places = np.random.default_rng(1).uniform(-0.03, 0.03, (6, 3))
    places += [(-1, y, z) for y in (-0.6, 0.02, 0.6) for z in (-0.42, 0.42)]
    glowing = {"color components": {"diffuse": dict.fromkeys("rgb", 0), "emission": {"r": 1, "g": 0, "b": 0}}}
    balls = {
        f"ball{n}": body(0, tuple(at), shape="sphere", geometry={"radius": 0.03}) | glowing
        for n, at in enumerate(places)
    }
    picture = look(balls, distorting(name) | {"headlight": {}}, size=(640, 480), effects=False)
    model, coefficients, _ = LENSES[name]
    for number, place in enumerate(places):
        outline = by_opencv(
            place + trimesh.creation.icosphere(3, 0.03).vertices, picture.opencv_intrinsics, coefficients, model
        )
        expected = centroid(cv2.convexHull(outline.astype(np.float32)))
        own = pixels_of(picture, f"ball{number}")
        assert centre_of(own) == pytest.approx(expected, abs=0.2)
        redness = picture.color[..., 0] * (cv2.dilate(own.astype(np.uint8), np.ones((5, 5))) > 0)
        assert centroid(redness.astype(float)) == pytest.approx(expected, abs=0.2)


def test_a_field_of_nearly_a_half_turn_has_no_seams_and_is_black_past_its_rim(look):
    picture = look(room(), {"lens": {"distortion": {"model": "fisheye"}}, "field view angle": 2.0, **SIZE})
    angles = np.hypot(*np.mgrid[-119.5:120, -159.5:160]) / picture.intrinsics[0, 0]
    assert np.array_equal(picture.segmentation > 0, angles < np.radians(89))
    assert np.array_equal(picture.color.any(axis=2), angles < np.radians(89))
    assert np.isnan(picture.project([(1, 0, 0)])).all()


def test_a_lens_ends_where_its_polynomial_folds_back(look):
    picture = look(room(), {"lens": {"distortion": {"coefficients": [-0.5, 0]}}, "field view angle": 1.2, **SIZE})
    fold = (2 / 3) ** 1.5 * picture.intrinsics[0, 0]  # the peak of r - r^3 / 2
    assert (picture.segmentation > 0).sum() == pytest.approx(np.pi * fold**2, rel=0.005)
    assert np.isnan(picture.project([(-1, 1.2, 0)])).all()


def test_a_label_picture_goes_through_the_lens_too(look, tmp_path):
    keys = distorting("barrel", mask=0.9, noise=20) | shaders(tmp_path / "flat")
    picture = look({"ball": ball(0.2, (-1, 0.4, 0.2))}, keys)
    assert np.array_equal((picture.color == (178, 0, 0)).all(axis=2), pixels_of(picture, "ball"))


def plugin(config):
    entry = {"name": "camera_distortion_plugin", "filename": "libambf_camera_distortion_plugin.so", "path": "../build"}
    return {"plugins": [entry | {"distortion_config": config, "vertex_shader": "a.vs", "fragment_shader": "a.fs"}]}


@pytest.mark.parametrize("kind", ["pinhole", "fisheye", "panotool"])
def test_the_distortion_plugins_examples_work_unchanged(look, corpus, tmp_path, caplog, kind):
    given = yaml.safe_load(
        shutil.copy(corpus / f"plugins/distortion/example_{kind}.yaml", tmp_path / "lens.yaml").read_text()
    )
    (fx, fy, cx, cy), size = given["intrinsic"].values(), given["image_size"]
    picture = look(room(), plugin("lens.yaml"), color=False)
    assert list(picture.depth.shape[::-1]) == size and picture.segmentation.all() and not caplog.text
    rows, columns = np.mgrid[: size[1] : 37, : size[0] : 37].reshape(2, -1)
    matrix, coefficients = [(fx, 0, cx), (0, fy, cy), (0, 0, 1)], given["radial_distortion_coeffs"][:4]
    pixels = by_opencv(picture.points[rows, columns], matrix, coefficients, kind)
    assert np.abs(pixels - np.column_stack((columns, rows))).max() < 0.01


def test_the_plugins_order_of_coefficients_its_blackout_and_a_missing_file(look, tmp_path, caplog):
    given = {"type": "pinhole", "image_size": [160, 120], "intrinsic": {"fx": 100, "fy": 100, "cx": 79.5, "cy": 59.5}}
    given |= {"radial_distortion_coeffs": [0.1, 0.02, 0.003, 0], "tangential_distortion_coeffs": [0.004, 0.005]}
    (tmp_path / "lens.yaml").write_text(yaml.safe_dump(given | {"blackout": True}))
    picture = look(room(), plugin(f"{tmp_path.name}/lens.yaml"))  # from the folder above
    assert picture.distortion.tolist() == [0.1, 0.02, 0.004, 0.005, 0.003]
    assert (picture.segmentation > 0).sum() == pytest.approx(np.pi * 60**2, rel=0.005)
    assert not look(room(), plugin("absent.yaml")).distortion.any()
    assert "'absent.yaml' is not in" in caplog.text


def test_a_panotools_lens_takes_each_pixel_from_its_polynomial(look):
    lens = {"distortion": {"model": "panotools", "coefficients": [0.05, 0.1, -0.02]}}
    picture = look(room(), {"lens": lens, **SIZE})
    radius = np.hypot(*np.mgrid[-119.5:120, -159.5:160]) / picture.intrinsics[0, 0]
    seen = np.linalg.norm(picture.points[..., 1:], axis=2) / picture.depth
    assert seen == pytest.approx(radius * np.polyval((0.05, 0.1, -0.02, 0.87), radius), abs=1e-6)


def test_a_ros_calibration_comes_back_as_it_was_given_and_scales_with_the_picture(model_file, tmp_path):
    matrix, coefficients = [410.0, 0.0, 300.25, 0.0, 405.0, 250.5, 0.0, 0.0, 1.0], [-0.2, 0.05, 0.001, 0.002, 0.0]
    given = {"image_width": 600, "image_height": 500, "distortion_model": "plumb_bob", "camera_name": "left"}
    given |= {"camera_matrix": {"data": matrix}, "distortion_coefficients": {"rows": 1, "data": coefficients}}
    (tmp_path / "left.yaml").write_text(yaml.safe_dump(given))
    with World() as world:
        world.load(
            model_with(
                model_file, room(), cameras={"eye": camera((0, 0, 0), (-1, 0, 0), lens={"calibration": "left.yaml"})}
            )
        )
        world.snapshot().save(tmp_path / "saved.npz")
    (tmp_path / "left.yaml").unlink()
    with World.from_snapshot(tmp_path / "saved.npz") as world:
        whole, half = (world["eye"].capture(color=False, size=size) for size in (None, (300, 250)))
    assert whole.opencv_intrinsics.ravel() == pytest.approx(matrix) and whole.distortion.tolist() == coefficients
    assert half.project([(-1, 0.5, 0.3)]) == pytest.approx(whole.project([(-1, 0.5, 0.3)]) / 2)


def test_exposure_vignetting_and_the_mask_scale_the_light(look):
    wall = {"wall": room()["wall1"]}
    plain, dimmed = (
        look(wall, {"lens": lens, **SIZE}) for lens in ({}, {"exposure": -1, "vignetting": 0.6, "mask": 0.9})
    )
    share = np.hypot(*np.mgrid[-119.5:120, -159.5:160]) / 108
    expected = plain.color * np.sqrt(0.5 * (1 - 0.6 * np.minimum(share, 1) ** 2))[..., None]
    assert np.abs(dimmed.color - expected)[share < 0.99].max() <= 1
    assert not dimmed.color[share >= 1].any() and np.array_equal(dimmed.segmentation > 0, share < 1)


def test_blur_is_a_gaussian_of_the_light_and_leaves_the_truth_sharp(look):
    bodies = {"ball": ball(0.2, (-1, 0, 0))}
    plain, blurred = (look(bodies, {"lens": lens, **SIZE}) for lens in ({}, {"blur": 4}))
    expected = np.sqrt(cv2.GaussianBlur(plain.color.astype(float) ** 2, (13, 13), 2, borderType=cv2.BORDER_REPLICATE))
    assert np.abs(blurred.color - expected).max() <= 1.5 and np.array_equal(blurred.depth, plain.depth)


def test_chromatic_aberration_moves_the_channels_apart(look):
    keys = {
        "lens": {"chromatic aberration": [1.04, 1, 0.97]},
        "headlight": {"distance": 1, "offset": xyz((0, 0, 0))},
        **SIZE,
    }
    picture = look({"ball": ball(0.03, (-1, 0.35, 0), **GREY)}, keys)
    offsets = [centre_of(picture.color[..., channel] > 40)[0] - 160 for channel in range(3)]
    assert offsets == pytest.approx(0.35 * picture.intrinsics[0, 0] / np.array((1.04, 1, 0.97)), abs=0.4)


def test_noise_has_its_spread_repeats_with_the_run_and_differs_between_moments_and_eyes(model_file):
    eye = camera((0, 0, 0), (-1, 0, 0), lens={"noise": 6}, stereo={"eye separation": 0.01}, **SIZE)
    clean = camera((0, 0, 0), (-1, 0, 0), **SIZE)
    with World() as world:
        world.load(model_with(model_file, {"wall": room()["wall1"]}, cameras={"eye": eye, "clean": clean}))
        truth = world["clean"].capture().color.astype(float)
        left, again, right = (world["eye"].capture(eye=side).color - truth for side in ("left", "left", "right"))
        world.step()
        later = world["eye"].capture(eye="left").color - truth
    assert (left.mean(), left.std()) == pytest.approx((0, 6), abs=0.1) and np.array_equal(left, again)
    others = right, later, np.roll(left, 1, 0), np.roll(left, 1, 1), np.roll(left, 1, 2)
    assert np.abs(np.corrcoef([each.ravel() for each in (left, *others)])[0, 1:]).max() < 0.01


@pytest.mark.parametrize(
    ("lens", "cause"),
    [
        ({"distortion": {"coefficients": [0.1, 0, 0.2]}}, "has 3 numbers, but this model takes k1, k2, p1, p2"),
        ({"distortion": {"model": "fisheye", "coefficients": [1, 1, 1, 1, 1]}}, "takes k1 to k4"),
        ({"distortion": {"model": "fishey"}}, "Did you mean 'fisheye'"),
        ({"distortion": {"model": "panotools", "coefficients": [1, 1]}}, "d is the scale"),
        ({"vignetting": 40}, "a number from 0 to 1"),
        ({"chromatic aberration": [1, 1]}, "needs 3 numbers"),
        ({"calibration": "absent.yaml"}, "absent.yaml"),
    ],
)
def test_a_wrong_lens_is_refused_with_the_cause(look, lens, cause):
    with pytest.raises(DescriptionError, match=cause):
        look({}, {"lens": lens})


def test_each_eye_of_a_stereo_camera_has_the_calibrations_centre(look, tmp_path):
    given = {"type": "pinhole", "image_size": [160, 120], "intrinsic": {"fx": 130, "fy": 130, "cx": 60, "cy": 70}}
    (tmp_path / "lens.yaml").write_text(yaml.safe_dump(given))
    keys = {"lens": {"calibration": "lens.yaml"}, "stereo": {"eye separation": 0.005, "focal length": 0.09}}
    picture = look({}, keys, eye="both")
    assert picture.color.shape == (120, 320, 3) and picture.opencv_intrinsics[:2, 2] == pytest.approx((60, 70))


def test_a_calibrated_camera_keeps_its_centre_when_it_gains_an_eye(model_file, tmp_path):
    given = {"type": "pinhole", "image_size": [160, 120], "intrinsic": {"fx": 130, "fy": 130, "cx": 30, "cy": 70}}
    (tmp_path / "lens.yaml").write_text(yaml.safe_dump(given))
    with World() as world:
        world.load(model_with(model_file, {}, cameras={"eye": camera((1, 0, 0), lens={"calibration": "lens.yaml"})}))
        for mode, eye, width in (("STEREO", "both", 320), ("MONO", None, 160)):
            world["eye"].set_parameters(mode=mode)
            picture = world["eye"].capture(eye=eye)
            assert picture.color.shape[1] == width and picture.opencv_intrinsics[:2, 2] == pytest.approx((30, 70))
