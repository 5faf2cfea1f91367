"""Pictures against geometry, in process and through the client."""

import math
import os
import threading

import numpy as np
import psutil
import pytest
from scipy.spatial.transform import Rotation

from adf import ARM, ROOT, body
from ambf_client import ClientError, CommandRefused
from ambf_sim import CommandError, DescriptionError, World
from pictures import ball, camera, centre_of, floor, model_with
from processes import run, wait_until

pytestmark = pytest.mark.usefixtures("opengl")

EYE, TARGET = np.array((1.0, 0.4, 0.8)), np.array((0.0, 0.1, 0.05))
SPOTS = {"a": (0.0, 0.0, 0.0), "b": (0.1, 0.3, 0.1), "c": (-0.2, -0.15, 0.2)}


@pytest.fixture
def scene(model_file):
    with World() as world:

        def load(bodies, **cameras):
            world.load(model_with(model_file, bodies, cameras=cameras))
            return world

        yield load


def in_opencv_axes(point):
    forward = (TARGET - EYE) / np.linalg.norm(TARGET - EYE)
    right = np.cross(forward, (0, 0, 1)) / np.linalg.norm(np.cross(forward, (0, 0, 1)))
    return np.array((right, np.cross(forward, right), forward)) @ (point - EYE)


FOCAL = 240 / math.tan(0.35)
LENSES = {
    "view angle": ({}, [[FOCAL, 0, 320], [0, FOCAL, 240]]),
    "intrinsics": ({"camera intrinsics": {"fx": 500, "fy": 550, "cx": 300, "cy": 260}}, [[500, 0, 300], [0, 550, 260]]),
    "skew": ({"camera intrinsics": {"f": 500, "s": 40}}, [[500, -40, 320], [0, 500, 240]]),
    "matrix": (
        {"projection matrix": [[1.5, 0, 0.1, 0], [0, 2, 0, 0], [0, 0, -1.02, -0.202], [0, 0, -1, 0]]},
        [[480, 0, 288], [0, 480, 240]],
    ),
    "orthographic": ({"orthographic view width": 1.6}, [[400, 0, 320], [0, 400, 240]]),
}


@pytest.mark.parametrize("lens", LENSES)
def test_points_project_to_the_pixels_that_the_intrinsics_predict(scene, lens):
    keys, expected = LENSES[lens]
    world = scene({name: ball(0.01, spot) for name, spot in SPOTS.items()}, eye=camera(EYE, TARGET, **keys))
    picture = world["eye"].capture()
    assert picture.intrinsics[:2] == pytest.approx(np.array(expected))
    numbers = {name.rpartition("/")[2]: number for number, name in picture.names.items()}
    for name, spot in SPOTS.items():
        x, y, z = in_opencv_axes(spot)
        pixel = expected @ np.array((x, y, 1) if lens == "orthographic" else (x / z, y / z, 1))
        mask = picture.segmentation == numbers[name]
        assert centre_of(mask) == pytest.approx(pixel, abs=0.5)
        surface = picture.points[mask] @ picture.pose[:3, :3].T + picture.pose[:3, 3]
        assert np.linalg.norm(surface - spot, axis=1) == pytest.approx(0.01, abs=1e-4)
    assert centre_of(picture.color[..., 2] < 100) == pytest.approx(centre_of(picture.segmentation > 0), abs=3)


@pytest.mark.parametrize("color", [True, False])
def test_the_depth_of_a_plane_is_right_to_a_hundredth_of_a_millimetre(scene, color):
    clipping = {"clipping plane": {"near": 0.001, "far": 10}}
    picture = scene({"floor": floor()}, eye=camera((0, 0, 0.1), (0, 0, 0), **clipping))["eye"].capture(color=color)
    assert (picture.depth.shape, picture.depth.dtype) == ((480, 640), np.float32)
    assert np.abs(picture.depth - 0.1).max() < 1e-5


def test_segmentation_follows_the_bodies_through_loads_and_removals(scene):
    world = scene({"far": ball(0.2, (-1, 0, 0)), "hidden": ball(0.3, (0, 0, 0), visible=False)}, eye=camera((2, 0, 0)))
    glass = {"color rgba": {"r": 1, "g": 1, "b": 1, "a": 0.3}}
    scene({"near": ball(0.05, (1, 0, 0), passive=True)})
    scene({"glass": ball(0.02, (1.2, 0, 0), **glass)})

    def seen(**wanted):
        picture = world["eye"].capture(**wanted)
        row = picture.segmentation[240, 320:]
        assert picture.depth[0, 0] == pytest.approx(10)
        return [(picture.names[each].rpartition("/")[2], each) for each in dict.fromkeys(row.tolist()) if each]

    before = seen()
    assert [name for name, _ in before] == ["glass", "near", "far"]
    assert seen(color=False) == before
    world.remove(world.models[1])
    assert seen() == [before[0], before[2]]


def test_stereo_disparity_matches_the_baseline(scene):
    stereo = {"mode": "Passive", "eye separation": 0.05, "focal length": 2.0}
    eye = scene({"dot": ball(0.01, (0, 0.05, 0))}, eye=camera((0.5, 0, 0), stereo=stereo))["eye"]
    left, right = (eye.capture(eye=side) for side in ("left", "right"))
    disparity = centre_of(left.segmentation > 0) - centre_of(right.segmentation > 0)
    assert disparity == pytest.approx((FOCAL * 0.05 * (1 / 0.5 - 1 / 2.0), 0), abs=0.3)
    assert right.pose[:3, 3] - left.pose[:3, 3] == pytest.approx((0, 0.05, 0))
    both = eye.capture(eye="both", size=(1280, 480))
    assert np.array_equal(both.color, np.hstack((left.color, right.color)))


def test_a_camera_rides_on_a_parent_that_comes_later_and_on_another_camera(scene):
    world = scene(
        {}, first=camera((0, 0, 1), (1, 0, 1), parent="cart"), second=camera((0, 0.5, 0), (-1, 0.5, 0), parent="first")
    )
    assert world["second"].capture(size=(8, 8)).pose[:3, 3] == pytest.approx((0, -0.5, 1))
    scene({"cart": body(0, (5, 0, 0), (0, 0, math.pi / 2))})
    assert world["second"].capture(size=(8, 8)).pose[:3, 3] == pytest.approx((5.5, 0, 1))
    scene({}, loop=camera((1, 0, 0), parent="pool"), pool=camera((1, 0, 0), parent="loop"))
    assert world["loop"].capture(size=(8, 8)).pose[:3, 3] == pytest.approx((2, 0, 0))


def test_depth_noise_has_its_mean_and_spread_and_repeats(scene):
    noise = {"publish depth noise": {"mean": 0.002, "std dev": 0.001, "bias": 0.003}}
    world = scene({"floor": floor()}, eye=camera((0, 0, 1), (0, 0, 0), **noise))
    first = world["eye"].capture().depth
    assert (first.mean(), first.std()) == pytest.approx((1.005, 0.001), abs=2e-5)
    assert np.array_equal(world["eye"].capture().depth, first)
    world.step()
    assert not np.array_equal(world["eye"].capture().depth, first)


def test_threads_and_worlds_share_the_renderer(scene, model_file):
    depths = {}

    def look(height):
        with World() as world:
            world.load(paths[height])
            depths[height] = {round(float(world["eye"].capture(size=(32, 32)).depth.mean()), 4) for _ in range(10)}

    paths = {h: model_with(model_file, {"floor": floor()}, cameras={"eye": camera((0, 0, h))}) for h in (1, 2, 3)}
    threads = [threading.Thread(target=look, args=(height,)) for height in paths]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert depths == {1: {1}, 2: {2}, 3: {3}}


def test_bad_requests_and_bad_lenses_are_named(scene, caplog):
    eye = scene({}, eye=camera((1, 0, 0), **{"field view angle": 60, "clipping plane": {"near": 0, "far": 5}}))["eye"]
    assert "in radians" in caplog.text and "'near' must be above 0" in caplog.text
    assert eye.capture().depth == pytest.approx(5)
    for wanted in ({"size": (0, 10)}, {"size": (10**6, 10)}, {"size": 640}, {"eye": "left"}, {"eye": "third"}):
        with pytest.raises(CommandError):
            eye.capture(**wanted)
    for keys in ({"publish image resolution": {"width": 0, "height": 9}}, {"projection matrix": [[1, 2], [3, 4]]}):
        with pytest.raises(DescriptionError, match=next(iter(keys))):
            scene({}, bad=camera((1, 0, 0), **keys))


def test_a_commanded_tilted_cameras_cloud_moved_by_its_published_pose_lies_on_the_floor(start, model_file):
    simulator = start("--lock-step", "-a", model_with(model_file, {}, cameras={"eye": camera((0, 0, 9))}))
    client = simulator.client()
    eye, world = client.get_obj_handle("eye"), client.get_world_handle()
    world.step(25)
    assert not psutil.Process(simulator.process.pid).children()  # nothing is drawn until someone asks
    eye.set_pos(0.3, -0.2, 0.5)
    eye.set_rpy(0.3, -0.9, 2.0)
    picture = eye.capture()
    x, y, z, *angles = eye.get_pose()
    cloud = Rotation.from_euler("xyz", angles).apply(picture.points.reshape(-1, 3)) + np.array((x, y, z))
    assert np.abs(cloud[:, 2]).max() < 1e-4
    assert np.ptp(cloud[:, 0]) > 0.5
    assert picture.sim_time == pytest.approx(0.025)
    assert {picture.names[each] for each in np.unique(picture.segmentation)} == {"/ambf/env/floor"}


def test_the_client_sees_what_the_world_in_process_does_and_survives_the_drawing_process(start):
    simulator = start("--lock-step", "-l", "1")
    client, points = (
        simulator.client(),
        np.random.default_rng(0).uniform((-0.02, -0.02, 0.11), (0.02, 0.02, 0.13), (40_000, 3)),
    )
    client.get_world_handle().show_points("scan", points, parent="hand", size=1, color=(1, 0, 0))
    client.get_obj_handle("arm/base").set_multiple_joint_pos([0.5, 0.3, 1.5, 0.5], range(4))
    client.get_world_handle().step(500)
    eye = client.get_obj_handle("wrist_camera")
    with World() as world:
        world.load_launch(ROOT / "launch" / "launch.yaml", [1])
        world.show_points("scan", points, parent="hand", size=1, color=(1, 0, 0))
        world["arm/base"].set_joint_positions(dict(enumerate([0.5, 0.3, 1.5, 0.5])))
        world.step(500)
        expected = world["wrist_camera"].capture()
    assert (expected.color == (255, 0, 0)).all(axis=2).sum() > 100
    for _ in range(2):
        picture = eye.capture()
        assert all(
            np.array_equal(getattr(picture, each), getattr(expected, each))
            for each in ("color", "depth", "segmentation")
        )
        (drawing,) = psutil.Process(simulator.process.pid).children()
        drawing.kill()
        wait_until(lambda drawing=drawing: drawing.status() == psutil.STATUS_ZOMBIE)
    with pytest.raises(CommandRefused, match="one eye"):
        eye.capture(eye="left")
    with pytest.raises(CommandRefused, match="rows of x, y and z"):
        client.get_world_handle().show_points("scan", [1, 2])
    (drawing,) = psutil.Process(simulator.process.pid).children()
    simulator.process.kill()
    wait_until(lambda: not drawing.is_running() or drawing.status() == psutil.STATUS_ZOMBIE)


def test_missing_gl_libraries_name_the_packages(start, tmp_path):
    (tmp_path / "libEGL.so.1").write_text("not a library")
    hidden = {"LD_LIBRARY_PATH": str(tmp_path)}
    result = run("ambf", "render", "-o", tmp_path / "arm.png", **hidden)
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert "apt install libegl1" in result.stderr
    assert not os.path.exists(tmp_path / "arm.png")
    with pytest.raises(ClientError, match="apt install libegl1"):
        start(**hidden).client().get_obj_handle("wrist_camera").capture()


@pytest.mark.parametrize("far", [1000, 10_000])
def test_the_floor_has_no_holes_under_a_distant_far_plane(scene, far):
    eye = scene({"floor": floor()}, eye=camera((0, 0, 1), **{"clipping plane": {"near": 0.01, "far": far}}))["eye"]
    for x, y, z, tilt, turn in np.random.default_rng(0).uniform((-1, -1, 0.15, 1, 0), (1, 1, 0.6, 1.5, 6), (20, 5)):
        eye.set_pose((x, y, z), Rotation.from_euler("xyz", (0, -tilt, turn)).as_quat())
        picture = eye.capture(color=False)
        assert np.abs(picture.points @ picture.pose[2, :3] + z).max() < 1e-4


def test_the_eyes_have_noise_of_their_own(scene):
    keys = {"stereo": {"eye separation": 0.01}, "publish depth noise": {"mean": 0}}
    eye = scene({"floor": floor()}, eye=camera((0, 0, 1), **keys))["eye"]
    assert abs(np.corrcoef([eye.capture(eye=side).depth.ravel() for side in ("left", "right")])[0, 1]) < 0.01


def test_a_fork_after_drawing_is_refused_and_does_not_hang():
    script = f"""
import os, ambf_sim
world = ambf_sim.World()
world.load({str(ARM)!r})
world["wrist_camera"].capture()
os.wait() if os.fork() else world["wrist_camera"].capture()
"""
    assert "'spawn' or 'forkserver'" in run("python", "-c", script).stderr


def test_helper_processes_import_nothing_from_the_current_folder(start, tmp_path, monkeypatch):
    for name in ("random", "queue", "signal"):
        (tmp_path / f"{name}.py").write_text("raise SystemExit")
    monkeypatch.chdir(tmp_path)
    assert start().client().get_obj_handle("wrist_camera").capture(size=(4, 3)).depth.shape == (3, 4)
