"""Drawing over a real camera's image."""

from types import SimpleNamespace

import numpy as np
import pytest
from scipy.ndimage import binary_dilation, binary_erosion

from ambf_client import CommandRefused
from ambf_sim import CommandError, DescriptionError
from ambf_sim.ros.background_topics import pixels_of
from pictures import ball, camera, model_with, paint, shaders

pytestmark = pytest.mark.usefixtures("opengl")

IMAGE = np.random.default_rng(0).integers(0, 256, (60, 80, 3), np.uint8)
LENS = {"distortion": {"model": "fisheye"}, "vignetting": 0.8, "mask": 1, "blur": 2, "noise": 5}


@pytest.fixture
def eye(build, model_file):
    def make(opacity=1, width=80, **keys):
        world = build({"ball": ball(0.1, (0, 0, 0), **paint(1, 0, 0, opacity))})
        keys["publish image resolution"] = {"width": width, "height": 60}
        world.load(model_with(model_file, {}, cameras={"eye": camera((1, 0, 0), **keys)}))
        return world["eye"]

    return make


@pytest.mark.parametrize("keys", [{}, {"lens": LENS, "headlight": {"distance": 1}}])
def test_the_image_shows_untouched_where_the_scene_does_not(eye, keys):
    own = eye(**keys)
    plain, twin = own.capture(), own.capture(background=IMAGE)
    is_ball = plain.segmentation > 0
    outside, inside = ~binary_dilation(is_ball, iterations=4), binary_erosion(is_ball, iterations=4)
    assert np.array_equal(twin.color[outside], IMAGE[outside]) and np.array_equal(twin.depth, plain.depth)
    assert np.abs(twin.color[inside].astype(int) - plain.color[inside]).max() <= 1


def test_it_shows_through_glass_by_the_product_of_both_walls(eye):
    own = eye(opacity=0.5)
    white, black = (own.capture(background=np.full_like(IMAGE, level)).color[30, 40] for level in (255, 0))
    assert white - black == pytest.approx([255 / 4] * 3, abs=2)


def test_at_another_size_it_keeps_its_height_and_its_middle_and_each_eye_has_its_half(eye):
    assert np.array_equal(eye().capture(background=IMAGE, size=(40, 60)).color[:9], IMAGE[:9, 20:60])
    quarters = IMAGE[:2, :2].repeat(90, axis=0).repeat(120, axis=1)
    assert np.array_equal(eye().capture(background=quarters).color[::59, ::79], IMAGE[:2, :2])
    pair = eye(stereo={"eye separation": 0.01})
    assert np.array_equal(pair.capture(background=IMAGE, eye="both").color[:9], IMAGE[:9])
    assert np.array_equal(pair.capture(background=IMAGE, eye="right", size=(40, 60)).color[:9], IMAGE[:9, 40:])


def test_what_cannot_be_a_background_is_named(eye, tmp_path):
    for image, words in ((IMAGE / 255, "uint8"), (IMAGE[..., 0], "x 3"), (IMAGE[:, :60], "60 x 60.*80 x 60")):
        with pytest.raises(CommandError, match=words):
            eye().capture(background=image)
    with pytest.raises(CommandError, match="label pictures"):
        eye(**shaders(tmp_path / "flat")).capture(background=IMAGE)
    with pytest.raises(DescriptionError, match="topic's name"):
        eye(**{"background topic": "left image"})


def test_the_overlay_plugins_keys_name_the_topic(eye, caplog):
    plugin = {"name": "ar_ros_plugin", "path": "../build", "filename": "libar_ros_plugin.so"}
    own = eye(plugins=[plugin], **{"ar-ros plugin config": {"rostopic": "/left/image"}})
    assert own.parameters["background_topic"] == "/left/image" and not caplog.text


def test_a_messages_rows_may_be_padded_but_not_short():
    message = SimpleNamespace(encoding="bgra8", width=1, height=2, step=5, data=bytes(range(10)))
    assert pixels_of(message).tolist() == [[[2, 1, 0]], [[7, 6, 5]]]
    message.data = bytes(9)
    with pytest.raises(CommandRefused, match="9 bytes"):
        pixels_of(message)
