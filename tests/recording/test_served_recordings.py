"""Whole recordings of real simulators: with devices, CRTK, cameras, and clients that may only watch."""

import re
import signal
import time

import numpy as np
import pytest
from PIL import Image

import devices
import fluids
import soft
from adf import attached, body, write_model
from ambf_client.transports.connection import Connection, find_simulator
from ambf_sim.recording.replay import Replay
from bags import messages_of
from pictures import ball, camera, model_with, paint
from processes import run, wait_until

OWN = "/ambf/env/World/Recording"


def recording(simulator, path, *flags):
    recorder = simulator.tool("record", path, *flags)
    assert recorder.stderr.readline().startswith("Recording")
    return recorder


def stop(recorder):
    recorder.send_signal(signal.SIGINT)
    errors = recorder.communicate(timeout=120)[1]
    assert recorder.returncode == 0, errors


def theatre(folder):
    """A tool that carries a blade above a green slab, and suction in a tank of red blood."""
    (folder / "tool.obj").write_text(
        "v 0 0 0\nv .004 0 0\nv 0 .004 0\nv 0 0 .004\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n"
    )
    bodies, keys = fluids.sink()
    bodies["tank"] |= {"visible": False}
    bodies["tool"] = body(0, (0.01, 0.01, 0.06), mesh="tool.obj")
    matter = {"anchors": [soft.slab(0, -0.016)], "element_size": 0.004, "youngs_modulus": 2e5}
    slab = soft.tissue((0.032, 0.012, 0.008), (0.01, 0.08, 0.012), **matter) | paint(0, 1, 0)
    actuators = {
        "edge": attached("Blade", "tool", (0, 0.07, -0.03), (0, 0, np.pi / 2), length=0.05, width=0.01, always_on=True),
        "sucker": fluids.nozzle("Suction", "tool", (0, 0, -0.037), range=0.02),
    }
    eye = {"name": "eye"} | camera((0.02, -0.07, 0.07), (0.02, 0.04, 0), **{"clipping plane": {"near": 0.01, "far": 1}})
    lists = {
        "fluids": keys["fluids"],
        "soft_bodies": {"slab": slab},
        "actuators": actuators,
        "cameras": ["eye", "level"],
    }
    paths = {"high_resolution_path": "./", "low_resolution_path": "./"}
    return write_model(
        folder / "theatre.yaml", bodies, **lists, **paths, eye=eye, level={"name": "level"} | camera((1, 0, 0))
    )


def painted(pixels):
    """Where they are red, and where green."""
    red, green, blue = np.array(pixels).astype(int).transpose(2, 0, 1)
    return np.array([red > 1.5 * np.maximum(green, blue) + 10, green > 2 * np.maximum(red, blue)])


def test_a_run_with_a_device_a_cut_and_suction_is_drawn_and_replayed_from_its_file(
    teleoperate, hardware, tmp_path, opengl
):
    (folder := tmp_path / "models").mkdir()
    block = devices.device(button_mapping={"a1": 0, "suction": 1}, pair_cameras=["level"])
    simulator, _ = teleoperate([block], "-a", theatre(folder))
    client, hand, path = simulator.client(), hardware.hands[0], tmp_path / "run.mcap"
    slab, blood, tool = client.get_matter("slab"), client.get_matter("blood"), client.get_obj_handle("tool")
    nodes, drops = len(slab["positions"]), len(blood["positions"])
    recorder = recording(simulator, path)

    def lower():
        hand.move((0, 0, -0.002), seconds=0.05)
        return tool.get_pos().z < 0.042

    wait_until(lower, "the tool at the bottom", 120)
    hand.hold(1)
    wait_until(lambda: len(blood["positions"]) < 0.3 * drops and len(slab["positions"]) > nodes, "the work", 60)
    stop(recorder)
    simulator.close()
    for file in folder.iterdir():
        file.unlink()

    topics = messages_of(path)
    assert {("device", "/ambf/env/tool"), ("device", "/ambf/env/sucker")} <= {
        (event.source, event.name) for _, event in topics[f"{OWN}/Events"]
    }
    assert len(topics["/ambf/env/slab/Shown/mesh/cells"]) > 1
    replayed = run("ambf", "replay", path)
    assert replayed.returncode == 0 and "bit for bit" in replayed.stdout, replayed
    with Replay(path) as replay:
        assert replay.run().is_same
        assert replay.world["slab"].pieces.max() > 0 and replay.world["sucker"].volume > 0
        reached = painted(replay.world["eye"].capture(size=(320, 240)).color)

    differences = []
    for moment in (0, topics[f"{OWN}/Poses"][-1][0] + 0.0045):
        picture, view = tmp_path / f"{len(differences)}.png", ("--camera=eye", "--size=320x240", "--fps=100")
        drawn = run("ambf", "render", "--bag", path, *view, "--time", moment, "-o", picture)
        assert drawn.returncode == 0, drawn.stderr
        differences.append((painted(Image.open(picture)) ^ reached).sum(axis=(1, 2)) / reached.sum(axis=(1, 2)))
    at_first, at_last = differences
    assert (at_last < 0.15).all() and (at_first > 2 * at_last).all(), differences


def test_every_source_of_a_paced_simulator_replays(start, rig, model_file, tmp_path):
    simulator, path = start("-a", f"{rig},psm"), tmp_path / "run.bag"
    client = simulator.client()
    world, arm = client.get_world_handle(), client.get_arm("PSM1")
    client.get_obj_handle("/ambf/env/base").set_joint_pos("j0", 0.2)
    recorder = recording(simulator, path)
    other = recording(simulator, tmp_path / "other.mcap")
    arm.move_jp(arm.measured_jp() + 0.05)
    name = world.load_model(model_file({"late": body(0), "spare": body(1)}))
    client.get_obj_handle("spare").set_force(1, 0, 0)
    time.sleep(0.1)
    world.remove_model(name)
    console = Connection(*find_simulator(simulator.endpoint), print)
    for line in ("set gravity 0 0 -3", "reset"):
        console.call("console", {"line": line})
    console.close()
    stop(other)
    client.clean_up()
    time.sleep(0.1)
    stop(recorder)
    for file in (path, tmp_path / "other.mcap"):
        with Replay(file) as replay:
            verdict = replay.run()
        assert verdict.is_same, verdict.text
    done = {(event.source, event.command) for _, event in messages_of(path)[f"{OWN}/Events"]}
    assert {("crtk", "crtk"), ("client", "change"), ("console", "variable"), ("client", "release")} <= done


def test_crtk_and_variables_are_played_and_the_arm_is_let_go(start, tmp_path):
    first, path = start("-a", "psm", "--lock-step"), tmp_path / "run.bag"
    recorder, client = recording(first, path), first.client()
    world, arm = client.get_world_handle(), client.get_arm("PSM1")
    console = Connection(*find_simulator(first.endpoint), print)
    for line in ("set gravity 0 0 -3", "set speed 2", "set speed 1", f"set log.file {tmp_path}/first.log"):
        console.call("console", {"line": line})
    console.close()
    arm.servo_jp(arm.measured_jp() + 0.05)
    world.step(200)
    arm.servo_jf([0, 0, 0, 0.01, 0, 0])
    world.step(20)
    reached = arm.measured_jp().tolist()
    stop(recorder)

    second, after = start("-a", "psm", "--lock-step"), tmp_path / "after.bag"
    player = second.tool("play", path, "--lock-step")
    assert player.communicate(timeout=60)[1] == "Playing 3 commands over 0.220 s.\n"
    client = second.client()
    assert client.get_arm("PSM1").measured_jp().tolist() == reached
    recorder = recording(second, after, "--duration", 0)
    assert recorder.wait(60) == 0
    with Replay(after) as replay:
        assert replay.world.gravity == (0, 0, -3)
        assert {(each.mode, each.commanded_value) for each in replay.world.joints.values()} == {("effort", 0)}
        assert not replay.world["PSM1"].save_state().exertion.is_on


def test_a_stalled_recorder_holds_nothing_up_and_its_file_says_where_it_stops_being_exact(start, tmp_path):
    simulator, path = start("-a", "suturing", "--paused", "--free-run"), tmp_path / "run.mcap"
    recorder, world = recording(simulator, path, "--rate", 1000), simulator.client().get_world_handle()
    recorder.send_signal(signal.SIGSTOP)
    world.resume()
    wait_until(lambda: world.get_sim_step() > 5000, patience=200)  # over 64 MiB
    world.pause()
    recorder.send_signal(signal.SIGCONT)
    recorder.send_signal(signal.SIGINT)
    assert "steps are missing" in recorder.communicate(timeout=120)[1]
    result = run("ambf", "replay", path)
    assert result.returncode == 1
    assert re.match(r"It was the same up to [3-5]\.\d+ s\. It cannot be exact: at .* missed steps", result.stdout)


def test_pictures_of_a_running_simulator(start, model_file, tmp_path, opengl):
    eye = camera((3, 0, 0.5), (0, 0, 0.5), **{"publish image resolution": {"width": 64, "height": 48}})
    simulator = start("-a", model_with(model_file, {"ball": ball(0.3, (0, 0, 0.5))}, cameras={"eye": eye}))
    assert "camera" in run("ambf", "record", tmp_path / "a.bag", "--cameras", "ball", **simulator.environment).stderr
    recorder = recording(
        simulator, path := tmp_path / "run.bag", "--cameras", "eye", "--picture-rate=5", "--duration=2"
    )
    assert recorder.wait(120) == 0
    topics = messages_of(path)
    stamps = {moment: state.header.stamp for moment, state in topics["/ambf/env/eye/State"]}
    assert 1 <= len(topics["/ambf/env/eye/ImageData"]) == len(topics["/ambf/env/eye/CameraInfo"]) <= 11
    for moment, image in topics["/ambf/env/eye/ImageData"]:
        red, green, _ = image.data.reshape(48, 64, 3)[24, 32]
        assert red > 100 > green and abs(image.header.stamp.sec - stamps[moment].sec) <= 1


@pytest.mark.parametrize("grant", ["watch", "control"])
def test_a_recorder_over_tcp_gets_no_files_or_events_and_changes_nothing(start, tmp_path, monkeypatch, grant):
    monkeypatch.setenv("AMBF_TOKEN", "a token for the tests")
    simulator = start("-a", "cloth", "--lock-step", "--listen", 0, "--grant", grant)
    simulator.wait_for("Clients connect")
    local, world = recording(simulator, tmp_path / "local.bag"), simulator.client().get_world_handle()
    simulator.environment["AMBF_ENDPOINT"] = re.search(r"tcp:127.0.0.1:\d+", simulator.log)[0]
    remote = recording(simulator, tmp_path / "remote.bag", "--rate", 1000)
    world.step(50)
    world.reset()
    world.step(50)
    for recorder in (remote, local):
        stop(recorder)
    topics = messages_of(tmp_path / "remote.bag")
    assert not [topic for topic in topics if OWN in topic]
    assert [len(each) for topic, each in topics.items() if topic.endswith("/Shown/positions")] == [11]
    assert [event.command for _, event in messages_of(tmp_path / "local.bag")[f"{OWN}/Events"]] == ["reset"]
