"""Recordings that are written in process: what they hold, and how they end."""

import contextlib
import csv
import os
import resource
import signal
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

import fluids
import soft
from adf import CAR, ROOT, body, joint, state_of
from ambf_sim import AmbfError, World
from ambf_sim.recording.opening import own_world
from ambf_sim.recording.series import describe, select
from ambf_sim.render.playback import sights_in_recording
from bags import messages_of
from pictures import ball, camera, centre_of, model_with
from processes import run
from whole_recordings import FORMATS, OWN, events_in, verdict_of

HAIL = ROOT / "tests" / "kinds" / "hail_package"


@FORMATS
def test_other_readers_get_tissue_fluid_and_commands(build, tmp_path, name):
    bodies, keys = fluids.sink()
    world = build(bodies, soft_bodies={"pad": soft.tissue((0.02, 0.02, 0.01), at=(0.2, 0, 0))}, **keys)
    with world.record(path := tmp_path / name, rate=50):
        world["sucker"].actuate()
        world.variables["gravity"] = 0, 0, -5
        world.step(100)
    topics = messages_of(path)
    for each, count in ((world["pad"], 0), (world["blood"], 1)):
        times, arrays = zip(*topics[f"{each.name}/Shown/positions"], strict=True)
        last = np.reshape(arrays[-1].data, [side.size for side in arrays[-1].layout.dim])
        assert times == pytest.approx(np.arange(6) * 0.02) and np.abs(last - each.positions).max() < 5e-7
        assert (len(arrays[0].data) > last.size) == count
    assert len(topics["/ambf/env/pad/Shown/mesh/cells"]) == 1
    assert [(each.source, each.name, each.command, each.text) for each in events_in(path)] == [
        ("script", "/ambf/env/sucker", "switch", "is_on=True"),
        ("script", "/ambf/env/World", "gravity", "[0.0, 0.0, -5.0]"),
        ("script", "", "variable", "'gravity', [0.0, 0.0, -5.0]"),
    ]
    assert [message.actuate for _, message in topics["/ambf/env/sucker/Command"]] == [True]
    assert [message.sim_step for _, message in topics["/ambf/env/tank/State"]] == list(range(101))

    assert "  /ambf/env/blood: colors, is_visible, label_color, positions, size" in describe(path)
    (heights,) = select(path, ["pad:positions[3][2]"])
    assert heights.series[""].values[-1] == pytest.approx(world["pad"].positions[3, 2], abs=5e-7)
    (last,) = select(path, ["pad:positions[-1][0]"])
    assert last.series[""].values[-1] == pytest.approx(world["pad"].positions[-1, 0], abs=5e-7)
    with pytest.raises(AmbfError, match="needs a number in the brackets, not 'z'"):
        select(path, ["pad:positions[3][z]"])
    assert run("ambf", "plot", path, "pad:positions[3]", "--csv", table := tmp_path / "pad.csv").returncode == 0
    assert next(csv.reader(table.open()))[1:] == [f"/ambf/env/pad:positions[3][{axis}]" for axis in range(3)]
    with pytest.raises(AmbfError, match="Did you mean 'positions'"):
        select(path, ["pad:position"])


def red_in(path):
    pixels = np.array(Image.open(path)).astype(int)
    return (pixels[..., 0] > 100) & (pixels[..., 0] > 2.5 * pixels[..., 1:3].max(axis=2))


def test_a_kind_from_another_package_is_recorded_drawn_replayed_and_played(start, tmp_path, opengl):
    path, package = tmp_path / "hail.mcap", {"PYTHONPATH": f"{HAIL}:{os.environ.get('PYTHONPATH', '')}"}
    script = f"""if True:
        from ambf_sim import World
        with World() as world:
            world.load({str(HAIL / "hail.yaml")!r})
            with world.record({str(path)!r}):
                world["storm"].throw(3, (0, 0, -1))
                world.step(800)
        """
    subprocess.run([sys.executable, "-c", script], env=os.environ | package, check=True)
    assert select(path, ["storm:melted"])[0].series[""].values[::80] == [0, 3]
    assert run("ambf", "replay", path, **package).returncode == 0
    blue = []
    for moment in (0.05, 0.8):
        flags = "--camera", "eye", "--size", "80x60", "--time", moment, "-o", tmp_path / "a.png"
        assert run("ambf", "render", "--bag", path, *flags, **package).returncode == 0
        pixels = np.array(Image.open(tmp_path / "a.png")).astype(int)
        blue.append((pixels[..., 2] > 2 * pixels[..., 0] + 60).sum())
    assert blue[0] > 5 and blue[1] == 0
    simulator = start("-a", HAIL / "hail.yaml", "--lock-step", **package)
    assert simulator.tool("play", path, "--lock-step").wait(60) == 0
    assert simulator.client().get_matter("storm")["melted"] == 3


def test_the_file_alone_has_all_that_was_to_be_seen(model_file, tmp_path):
    bodies = {"base": body(0, (0, 0, 1)), "link": ball(0.1, (0.5, 0, 1), 1, passive=True)}
    swing = model_file(bodies, {"hinge": joint("revolute", "base", "link", on_child=(-0.5, 0, 0))})
    late, path, seen = model_file({"late": ball(0.1, (0, 1, 0), 1)}), tmp_path / "run.mcap", []

    def summary(scene, poses, clouds):
        names = [(node.name, node.color) for node in scene.nodes]
        return names, poses.tolist(), [(cloud.points.tolist(), cloud.color) for cloud in clouds]

    with World() as world:
        for file in (late, swing):
            name = world.load(file)
        world.remove(world.models[0])
        world.show_points("early", [(1, 2, 3)], parent="base", color=(0, 0, 1))
        changes = [
            lambda: world.load(late),
            lambda: world.vary("link", color=(0, 1, 0)),
            lambda: world.show_points("early", []),
            lambda: world.remove(name),
        ]
        with world.record(path):
            for change in changes:
                drawing = world.scene.drawing
                seen.append(
                    summary(
                        scene := drawing.render_scene, scene.world_poses(drawing.local_poses()), drawing.clouds.values()
                    )
                )
                change()
                world.step(40)
    for file in (swing, late):
        file.unlink()
    with own_world(path) as still:
        sights = list(sights_in_recording(still, path, 0.04))
        assert still.time == 0
    assert [summary(each.render_scene, each.poses, each.clouds) for each in sights[:4]] == seen
    assert [[node.name for node in each.render_scene.nodes] for each in sights[4:]] == [["/ambf/env/late"]]


def test_cameras_are_recorded_on_request_and_can_be_looked_through_later(model_file, tmp_path, opengl):
    eye = camera((3, 0, 0), **{"publish image resolution": {"width": 64, "height": 48}})
    with World() as world:
        world.load(model_with(model_file, {"ball": ball(0.2, (0, 0, 0.3), 1)}, cameras={"eye": eye}))
        with world.record(path := tmp_path / "run.bag", cameras=["eye"], picture_rate=10):
            world.step(300)
            picture = world["eye"].capture()
            world.load(model_with(model_file, {}, cameras={"second": eye}))
            world.step(40)
    topics = messages_of(path)
    assert [moment for moment, _ in topics["/ambf/env/eye/ImageData"]] == pytest.approx([0, 0.1, 0.2, 0.3])
    assert topics["/ambf/env/eye/ImageData"][-1][1].data.tobytes() == picture.color.tobytes()
    assert list(topics["/ambf/env/eye/CameraInfo"][-1][1].K) == picture.opencv_intrinsics.ravel().tolist()
    flags = "render", "--bag", path, "--fps", 10, "--camera"
    assert run("ambf", *flags, "eye", "--time", 0.3, "-o", tmp_path / "a.png").returncode == 0
    assert centre_of(red_in(tmp_path / "a.png")) == pytest.approx(centre_of(picture.segmentation > 0), abs=1)
    assert "only a part of that time" in run("ambf", *flags, "second", "-o", tmp_path / "a.gif").stderr
    assert "ends before" in run("ambf", *flags, "eye", "--time", 2, "-o", tmp_path / "a.png").stderr


def test_a_scripts_commands_play_into_a_simulator(start, workshop, tmp_path):
    with World() as world:
        world.load_launch(ROOT / "launch" / "launch.yaml")
        for file in (workshop, CAR):
            world.load(file)
        with world.record(path := tmp_path / "run.bag"):
            world["hook"].actuate_from_sensor("eye")
            world["gantry"].set_joint_positions([0.25])
            world["car/drive"].set_power({2: 4})
            world.step(300)
            world["hook"].release()
            world["crate2"].set_wrench((8, 0, 0))
            world.step(700)
        reached = {name: world[name].position for name in ("/ambf/env/crate", "crate2", "hoist", "chassis")}
    simulator = start("-a", f"{workshop},{CAR}", "--lock-step")
    assert simulator.tool("play", path, "--lock-step").wait(60) == 0
    for name, position in reached.items():
        assert simulator.client().get_obj_handle(name).get_pose()[:3] == pytest.approx(position, abs=1e-4)


def test_an_error_in_the_block_is_the_users_own_and_leaves_a_whole_file(rig, tmp_path):
    with World() as world:
        world.load(rig)
        with pytest.raises(FileNotFoundError), world.record(path := tmp_path / "run.mcap"):
            world.step(33)
            (tmp_path / "absent").read_text()
        assert not world.scene.journal.listeners
    assert len(messages_of(path)["/ambf/env/ball/State"]) == 34 and "33 steps" in verdict_of(path).text


@FORMATS
@pytest.mark.parametrize("fate", ["is killed", "fills the disk"])
def test_a_script_that_cannot_finish_leaves_a_file_that_replays(rig, tmp_path, name, fate):
    script = f"""if True:
        import os, time
        from ambf_sim import World
        world = World()
        world.load({str(rig)!r})
        with world.record({str(tmp_path / name)!r}):
            world.step(100)
            time.sleep(0.6)
            world.step({1 if fate == "is killed" else 10**6})
            os.kill(os.getpid(), {signal.SIGKILL.value})
        """
    result = subprocess.run(
        [sys.executable, "-c", script],
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1_500_000, 1_500_000)),
    )
    assert result.returncode == -signal.SIGKILL if fate == "is killed" else "s are kept" in result.stderr
    verdict = verdict_of(tmp_path / name)
    assert verdict.is_same and ": 0 steps" not in verdict.text


def test_bad_requests_write_nothing_and_leave_no_listener(rig, tmp_path, monkeypatch):
    (folder := tmp_path / "out").mkdir()
    (kept := folder / "kept.bag").write_text("precious")
    with World() as world:
        world.load(rig)

        def refusal(name="run.bag", **options):
            with pytest.raises(AmbfError) as caught, world.record(folder / name, **options):
                pass
            return str(caught.value)

        assert "force=True" in refusal("kept.bag")
        assert ".mcap" in refusal("run.txt")
        assert "above 0 Hz" in refusal(rate=0)
        assert "list of names" in refusal(objects="ball")
        assert "Did you mean 'ball'" in refusal(objects=["bal1"])
        assert "camera" in refusal(cameras=["ball"])
        monkeypatch.setitem(sys.modules, "mcap", None)
        assert "pip install 'ambf-sim[bags]'" in refusal()
        assert not world.scene.journal.listeners
    assert list(folder.iterdir()) == [kept] and kept.read_text() == "precious"


def test_chosen_objects_are_recorded_without_disturbing_the_run(tmp_path):
    ends = []
    for objects in (None, ["pad", "PSM1"]):
        with World() as world:
            world.load("suturing")
            world.step(30)
            with world.record(tmp_path / "run.bag", objects=objects) if objects else contextlib.nullcontext():
                for name in ("PSM1", "PSM2"):
                    world[name].servo_jp(world[name].measured_jp() + 0.01)
                world.step(30)
            ends.append(state_of(world).tolist())
    assert ends[0] == ends[1]
    assert {topic.partition("/Shown/")[0] for topic in messages_of(tmp_path / "run.bag")} == {
        "/ambf/env/tissue/pad",
        f"{OWN}/Events",
    }
    assert [each.name for each in events_in(tmp_path / "run.bag")] == ["/PSM1"]
