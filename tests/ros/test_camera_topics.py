"""Pictures and point clouds over ROS, against the real sensor_msgs."""

import math
import subprocess

import numpy as np
import psutil
import pytest
import yaml

import ros
from pictures import ball, camera, model_with, paint, shaders
from processes import wait_until

pytestmark = pytest.mark.usefixtures("opengl")

FOCAL = 60 / math.tan(0.35)
CHECK = """
import numpy as np
def summary(image, info, cloud, matrix):
    color = np.frombuffer(bytes(image.data), np.uint8).reshape(image.height, image.width, 3)
    points = np.frombuffer(bytes(cloud.data), "<f4").reshape(-1, cloud.point_step // 4)
    bgr = np.frombuffer(bytes(cloud.data), np.uint8).reshape(-1, cloud.point_step)[:, 16:19]
    ball = points[:, 0] > -1.5
    centre = np.argwhere(color[..., 2] < 99).mean(axis=0).tolist()
    return {
        "image": [image.encoding, image.step, image.header.frame_id, centre],
        "K": [float(number) for number in matrix],
        "cloud": [cloud.height, cloud.width, {each.name: each.offset for each in cloud.fields}],
        "first row is lowest": bool(points[0, 2] < 0 < points[-1, 2]),
        "radius": float(np.linalg.norm(points[ball, :3] - (-1, 0.1, 0.2), axis=1).mean()),
        "is red": bool(np.median(bgr[ball, 2]) > 150 > 50 > np.median(bgr[ball, 0])),
        "stamps": image.header.stamp == info.header.stamp == cloud.header.stamp,
    }
"""
EXPECTED = {
    "image": ["rgb8", 480, "eye", pytest.approx([59.5 - 0.2 * FOCAL, 79.5 + 0.1 * FOCAL], abs=1)],
    "K": pytest.approx([FOCAL, 0, 79.5, 0, FOCAL, 59.5, 0, 0, 1]),
    "cloud": [1, 160 * 120, {"x": 0, "y": 4, "z": 8, "rgb": 16}],
    "first row is lowest": True,
    "radius": pytest.approx(0.05, abs=5e-4),
    "is red": True,
    "stamps": True,
}


@pytest.fixture
def flags(model_file):
    streams = {"publish image": True, "publish depth": True, "publish image resolution": {"width": 160, "height": 120}}
    cameras = {"eye": camera((1, 0, 20), (0, 0, 20), **streams), "mute": camera((1, 0, 0))}
    return (
        "-a",
        model_with(model_file, {"ball": ball(0.05, (0, 0.1, 20.2))}, cameras=cameras),
        "--lock-step",
        "--ros-clock",
    )


def test_ros_1_gets_pictures_only_while_it_listens_and_sends_points(on_ros, master, flags):
    simulator = on_ros(*flags)
    wait_until(lambda: "/ambf/env/eye/DepthData" in master.published())
    assert not [topic for topic in master.published() if "mute/" in topic and "State" not in topic]
    assert len(psutil.Process(simulator.process.pid).children()) == 1
    source = """
import rospy
from geometry_msgs.msg import Point32
from sensor_msgs.msg import CameraInfo, Image, PointCloud, PointCloud2
rospy.init_node("watcher")
names = {"ImageData": Image, "CameraInfo": CameraInfo, "DepthData": PointCloud2}
image, info, cloud = (rospy.wait_for_message(f"/ambf/env/eye/{name}", kind, 60) for name, kind in names.items())
print(summary(image, info, cloud, info.K))

points, images = PointCloud(points=[Point32(0, -0.1, -0.2)]), []
points.header.frame_id = "ball"
publisher = rospy.Publisher("/ambf/env/World/point_cloud", PointCloud, queue_size=1)
rospy.Subscriber("/ambf/env/eye/ImageData", Image, images.append)
until(lambda: publisher.publish(points) or (images and images[-1].data[3 * (60 * 160 + 80)] < 60))
"""
    assert ros.output_of(simulator, CHECK + source) == EXPECTED


def test_rclpy_gets_the_same(on_ros2, flags, tmp_path):
    source = """
import time, rclpy
from sensor_msgs.msg import CameraInfo, Image, PointCloud2
rclpy.init()
node, got, deadline = rclpy.create_node("watcher"), {}, time.monotonic() + 60
for name, kind in {"ImageData": Image, "CameraInfo": CameraInfo, "DepthData": PointCloud2}.items():
    node.create_subscription(kind, f"/ambf/env/eye/{name}", lambda message, name=name: got.update({name: message}), 1)
while len(got) < 3 and time.monotonic() < deadline:
    rclpy.spin_once(node, timeout_sec=0.1)
print(summary(got["ImageData"], got["CameraInfo"], got["DepthData"], got["CameraInfo"].k))
"""
    command, simulator = [ros.peer_python("ros2"), "-c", CHECK + source], on_ros2(*flags)
    assert yaml.safe_load(subprocess.check_output(command, env=ros.rclpy_environment(tmp_path, simulator))) == EXPECTED


def test_a_stereo_image_has_both_eyes_and_its_info_and_cloud_are_the_left_ones(on_ros, model_file):
    streams = {"publish image": True, "publish depth": True, "publish image resolution": {"width": 320, "height": 120}}
    pair = camera((1, 0, 20), (0, 0, 20), stereo={"mode": "Passive", "eye separation": 0.1}, **streams)
    simulator = on_ros("-a", model_with(model_file, {"ball": ball(0.05, (0, 0, 20))}, cameras={"pair": pair}))
    source = """
import numpy as np, rospy
from sensor_msgs.msg import CameraInfo, Image, PointCloud2
rospy.init_node("watcher")
names = {"ImageData": Image, "CameraInfo": CameraInfo, "DepthData": PointCloud2}
image, info, cloud = (rospy.wait_for_message(f"/ambf/env/pair/{name}", kind, 60) for name, kind in names.items())
is_ball = np.frombuffer(image.data, np.uint8).reshape(image.height, image.width, 3)[..., 2] < 99
points = np.frombuffer(cloud.data, "<f4").reshape(-1, 8)
across = [float(np.argwhere(half)[:, 1].mean() + 0.5) for half in np.hsplit(is_ball, 2)]
print([*across, info.width, info.K[2], cloud.width, float(points[points[:, 0] > -1.5, 1].mean() * 100)])
"""
    expected = [80 + 0.05 * FOCAL, 80 - 0.05 * FOCAL, 160, 79.5, 160 * 120, 5]
    assert ros.output_of(simulator, source) == pytest.approx(expected, abs=0.5)


def test_cameras_of_one_interval_show_one_moment_so_that_subscribers_can_pair_them(on_ros, model_file):
    streams = {
        "publish image": True,
        "publish image interval": 12,
        "publish image resolution": {"width": 64, "height": 48},
    }
    cameras = {name: camera((1, 0, 20), (0, 0, 20), **streams) for name in ("left", "right")}
    source = """
        import rospy
        from sensor_msgs.msg import Image
        rospy.init_node("watcher")
        stamps = {"left": [], "right": []}
        for name, own in stamps.items():
            rospy.Subscriber(f"/ambf/env/{name}/ImageData", Image, lambda got, own=own: own.append(got.header.stamp))
            until(lambda: own)
        until(lambda: len(set(stamps["left"]) & set(stamps["right"])) >= 5)
        print(len(stamps["right"]))
    """
    assert ros.output_of(on_ros("-a", model_with(model_file, {}, cameras=cameras)), source) < 15


def test_labels_are_published_flat_and_an_unknown_shader_leaves_only_depth(on_ros, master, model_file, tmp_path):
    streams = {"publish image": True, "publish depth": True, "publish image resolution": {"width": 160, "height": 120}}
    cameras = {
        "flat": camera((1, 0, 20), (0, 0, 30), **streams, **shaders(tmp_path / "flat")),
        "odd": camera((1, 0, 20), (0, 0, 30), **streams, **shaders(tmp_path / "odd", "vec4(1.0)")),
    }
    red = ball(1, (0, 0, 30), **paint(0.8, 0.2, 0))
    simulator = on_ros("-a", model_with(model_file, {"ball": red}, cameras=cameras))
    source = """
import numpy as np, rospy
from sensor_msgs.msg import Image, PointCloud2
rospy.init_node("watcher")
image = rospy.wait_for_message("/ambf/env/flat/ImageData", Image, 60)
points = np.frombuffer(rospy.wait_for_message("/ambf/env/odd/DepthData", PointCloud2, 60).data, "<f4").reshape(-1, 8)
colors = np.unique(np.frombuffer(image.data, np.uint8).reshape(-1, 3), axis=0).tolist()
print([colors, float(-points[:, 0].max()), bool(points[:, 4].any())])
"""
    nearest = pytest.approx(math.hypot(1, 10) - 1, abs=0.01)
    assert ros.output_of(simulator, source) == [[[143, 36, 0], [255, 255, 255]], nearest, False]
    assert "/ambf/env/odd/ImageData" not in master.published()


def test_classes_and_parts_are_published_and_the_info_tells_of_the_lens(on_ros, model_file):
    lens = {"distortion": {"model": "fisheye", "coefficients": [0.1, 0.02]}}
    eye = camera((1, 0, 20), (0, 0, 20), lens=lens, **{"publish labels": True})
    jaw = ball(0.05, (0, 0, 20), **{"instrument part": "jaws"})
    source = """
import json, numpy as np, rospy
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import String
rospy.init_node("watcher")
wait = lambda topic, kind: rospy.wait_for_message(f"/ambf/env/eye/{topic}", kind, 60)
names, seen = json.loads(wait("LabelNames", String).data), []
for topic, table in {"ClassData": "classes", "PartData": "parts", "SegmentationData": "objects"}.items():
    image = wait(topic, Image)
    pixels = np.frombuffer(image.data, {"mono16": "<u2", "32SC1": "<i4"}[image.encoding])
    number = int(pixels.reshape(480, 640)[240, 320])
    seen.append(names[table][str(number) if table == "objects" else number])
info = wait("CameraInfo", CameraInfo)
print([*seen, info.distortion_model, list(info.D)])
"""
    simulator = on_ros("-a", model_with(model_file, {"jaw": jaw}, cameras={"eye": eye}))
    assert ros.output_of(simulator, source) == ["instrument", "jaws", "/ambf/env/jaw", "equidistant", [0.1, 0.02, 0, 0]]


def test_a_camera_draws_over_the_newest_image_that_fits(on_ros, model_file):
    keys = {"publish image": True, "publish image resolution": {"width": 64, "height": 48}, "background topic": "/real"}
    eye = camera((1, 0, 20), (0, 0, 20), **keys)
    simulator = on_ros("-a", model_with(model_file, {"ball": ball(0.1, (0, 0, 20))}, cameras={"eye": eye}))
    source = """
import time, rospy
from sensor_msgs.msg import Image
rospy.init_node("scope")
publisher, seen = rospy.Publisher("/real", Image, queue_size=1), []
rospy.Subscriber("/ambf/env/eye/ImageData", Image, lambda image: seen.append(image.data))
def send(pixel, encoding="bgr8", width=640):
    data = bytes(pixel) * 480 * width
    publisher.publish(Image(height=480, width=width, step=3 * width, encoding=encoding, data=data))
for pixel in ([1, 2, 3], [30, 20, 10]):
    until(lambda: send(pixel) or (seen and [*seen[-1][:3]] == pixel[::-1]))
for bad in [{"encoding": "yuv422"}, {"width": 480}] * 3:
    send([0, 0, 0], **bad)
    time.sleep(0.1)
print([*seen[-1][:3], seen[-1][3 * (24 * 64 + 32)] > 150])
"""
    assert ros.output_of(simulator, source) == [10, 20, 30, True]
    simulator.wait_for("not 'yuv422'")
    simulator.wait_for("480 x 480 has another shape")
    with simulator.client() as client:
        handle = client.get_obj_handle("eye")
        assert handle.capture().color[0, 0].tolist() == [10, 20, 30]
        assert handle.capture(background=np.full((480, 640, 3), 9, np.uint8)).color[0, 0].tolist() == [9] * 3
