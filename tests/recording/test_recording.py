"""`ambf record` and `ambf play`, against real simulators."""

import resource
import signal
import time

import numpy as np
import pytest
from rosbags import rosbag2

from adf import CAR, ROOT, body
from ambf_client.messages import build, definition_of
from ambf_sim.recording.formats.reading import read_bag
from bags import messages_of, write_bag
from processes import run, wait_until

FORMATS = pytest.mark.parametrize("name", ["run.bag", "run.mcap"])
BASE = "/ambf/env/base"
OLD_OBJECT_CMD = """Header header
bool enable_position_controller
geometry_msgs/Pose pose
geometry_msgs/Wrench wrench
float32[] joint_cmds
bool[] position_controller_mask
"""


def recording(simulator, path, *flags, **options):
    recorder = simulator.tool("record", path, *flags, **options)
    assert recorder.stderr.readline().startswith("Recording")
    return recorder


def finished(tool):
    errors = tool.communicate(timeout=120)[1]
    assert tool.returncode == 0, errors
    return errors


def steps_of(topics, name):
    return [message.sim_step for _, message in topics[f"{name}/State"]]


def pose_of(handle):
    return [*handle.get_pose(), *handle.get_all_joint_pos()]


def perform(client):
    """A bit of every kind of command. The numbers are exact as float32."""
    base, link, ball, marker = map(client.get_obj_handle, ("base", "link1", "ball", "marker"))
    world = client.get_world_handle()
    world.step(3)
    link.set_joint_pos("j2", 0.25)
    ball.set_force(2, 0, 0)
    world.step(250)
    world.reset_bodies()
    base.set_joint_vel("j0", 0.5)
    base.set_joint_pos("j2", -0.125)
    marker.set_pos(3, 2, 1)
    ball.set_twist([0, 1, 0, 0, 0, 1])
    world.step(700)
    base.set_joint_effort("j1", 0.5)
    ball.set_force(0, 0, 1)
    world.step(147)


@FORMATS
def test_every_step_is_recorded_and_lock_step_plays_the_same_motion(start, rig, tmp_path, name):
    first, path = start("-a", rig, "--lock-step"), tmp_path / name
    recorder, client = recording(first, path), first.client()
    perform(client)
    reached = {name: pose_of(client.get_obj_handle(name)) for name in ("base", "ball", "marker")}
    first.process.terminate()
    assert "Recorded 1,100 steps, 1.100 s" in finished(recorder)

    topics = messages_of(path)
    assert all(steps_of(topics, name) == list(range(1101)) for name in (BASE, "/ambf/env/World", "/ambf/env/ball"))
    seconds, last = topics[f"{BASE}/State"][-1]
    assert (seconds, list(last.joint_names)) == (1.1, ["j0", "j1", "j2"])
    assert list(last.joint_positions) == pytest.approx(reached["base"][6:], rel=1e-6)
    assert [moment for moment, _ in topics["/ambf/env/World/Command/Reset/Bodies"]] == [0.253]
    pushes = [(moment, message.wrench.force.x) for moment, message in topics["/ambf/env/ball/Command"]]
    assert pushes[:2] == [(0.003, 2), (0.103, 0)]

    second = start("-a", rig, "--lock-step")
    finished(second.tool("play", path, "--lock-step"))
    assert {name: pose_of(second.client().get_obj_handle(name)) for name in reached} == reached


@FORMATS
def test_grasps_and_drives_play_back_exactly(start, workshop, tmp_path, name):
    first, path = start("-a", f"{workshop},{CAR}", "--lock-step"), tmp_path / name
    recorder, client = recording(first, path), first.client()
    world, (hook, gantry, car) = client.get_world_handle(), map(client.get_obj_handle, ("hook", "gantry", "car/drive"))
    hook.actuate_from_sensor_data("eye")
    gantry.set_joint_pos(0, 0.25)
    car.set_wheel_power(2, 4)
    car.set_wheel_steering(0, 0.25)
    world.step(300)
    hook.deactuate()
    hook.actuate("crate2", build("geometry_msgs/Pose", [0.25, 0, 0, 0, 0, 0, 1]))
    world.step(800)
    reached = {name: pose_of(client.get_obj_handle(name)) for name in ("/ambf/env/crate", "crate2", "chassis")}
    first.process.terminate()
    finished(recorder)
    assert reached["/ambf/env/crate"][2] < 0.06 < reached["crate2"][2]
    topics = messages_of(path)
    assert [len(state.sensed_objects) for _, state in topics["/ambf/env/zone/State"][:501:250]] == [2, 1, 2]
    assert topics["/ambf/env/skin/State"][-1][1].contact_events[0].object_name.data.endswith("floor")

    second = start("-a", f"{workshop},{CAR}", "--lock-step")
    finished(second.tool("play", path, "--lock-step"))
    assert {name: pose_of(second.client().get_obj_handle(name)) for name in reached} == reached


@pytest.mark.parametrize("name", ["version1.bag", "version1.mcap"])
def test_recordings_of_format_1_still_play(start, rig, name):
    simulator = start("-a", rig, "--lock-step")
    path = ROOT / "tests" / "stored" / "recordings" / name
    finished(simulator.tool("play", path, "--lock-step"))
    client = simulator.client()
    assert client.get_world_handle().get_sim_step() == 20
    recorded = messages_of(path)[f"{BASE}/State"][-1][1].joint_positions[0]
    assert client.get_obj_handle("base").get_joint_pos(0) == pytest.approx(recorded) != 0


def test_a_free_running_simulator_waits_for_the_recorder_and_models_may_come_and_go(start, rig, model_file, tmp_path):
    simulator, path = start("-a", rig, "--free-run", "--paused"), tmp_path / "run.bag"
    recorder, world = recording(simulator, path), simulator.client().get_world_handle()
    world.step(5)
    name = world.load_model(model_file({"late": body(0)}))
    world.step(5)
    world.remove_model(name)
    world.resume()
    wait_until(lambda: world.get_sim_step() > 5000)
    recorder.send_signal(signal.SIGINT)
    finished(recorder)
    topics = messages_of(path)
    assert steps_of(topics, "/ambf/env/late") == [1, 2, 3, 4, 5]
    assert steps_of(topics, BASE) == list(range(len(topics[f"{BASE}/State"])))


def test_objects_and_duration_choose_what_is_recorded(start, rig, tmp_path):
    finished(start("-a", rig).tool("record", tmp_path / "run.BAG", "--objects", "link", "ball", "--duration", 0.25))
    counts = {}
    for entry in read_bag(tmp_path / "run.BAG"):
        counts[entry.channel.topic] = counts.get(entry.channel.topic, 0) + 1
    assert counts == {f"/ambf/env/{name}/State": 251 for name in ("ball", "link1", "link2", "link3")}


def test_a_stopped_recorder_holds_nothing_up_and_owns_up_to_the_gap(start, tmp_path):
    simulator = start("--free-run")
    recorder, world = (
        recording(simulator, tmp_path / "run.bag", "--objects", "World"),
        simulator.client().get_world_handle(),
    )
    recorder.send_signal(signal.SIGSTOP)
    goal = world.get_sim_step() + 70_000  # over 64 MiB of frames
    wait_until(lambda: world.get_sim_step() > goal, patience=120)
    recorder.send_signal(signal.SIGCONT)
    wait_until(lambda: world.get_sim_step() > goal + 5000 and (tmp_path / "run.bag").stat().st_size > 5e6)
    world.pause()
    simulator.process.terminate()
    assert "steps are missing" in recorder.communicate(timeout=60)[1]
    assert recorder.returncode == 1


@FORMATS
def test_a_full_disk_leaves_a_whole_file(start, tmp_path, name):
    limit = 3_000_000 if name == "run.bag" else 1_000_000
    recorder = recording(
        start(), tmp_path / name, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))
    )
    message = recorder.communicate(timeout=120)[1]
    steps = steps_of(messages_of(tmp_path / name), "/ambf/env/World")
    assert steps == list(range(steps[0], steps[-1] + 1))
    assert message.endswith(f"File too large. The first {(len(steps) - 1) / 1000:.1f} s are kept.\n")
    assert recorder.returncode == 1


@FORMATS
def test_after_a_kill_all_but_the_last_moments_can_be_read(start, tmp_path, caplog, name):
    simulator = start("--lock-step")
    recorder = recording(simulator, tmp_path / name)
    simulator.client().get_world_handle().step(300)
    time.sleep(2)
    recorder.kill()
    recorder.wait()
    assert sum(entry.channel.topic == "/ambf/env/block/State" for entry in read_bag(tmp_path / name)) == 301
    assert "messages are used" in caplog.text


def test_bad_requests_to_record_write_nothing(start, tmp_path):
    simulator, kept = start(), tmp_path / "kept.bag"
    kept.write_text("precious")
    for arguments, expected in (
        ([kept], "--force"),
        ([tmp_path / "run.csv"], ".bag, for ROS 1, or .mcap"),
        ([tmp_path / "run.bag", "--objects", "blok"], "Did you mean 'block'?"),
        ([tmp_path / "absent" / "run.bag"], "No such file or directory"),
    ):
        result = run("ambf", "record", *arguments, **simulator.environment)
        assert (result.returncode, result.stderr.count("\n")) == (1, 1)
        assert expected in result.stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == ["precious"]


def test_an_early_object_cmd_bag_plays_and_a_silence_in_it_releases(start, rig, tmp_path):
    command = {"joint_cmds": [0.25, 2.0], "position_controller_mask": [True]}
    pose = {"enable_position_controller": True, "pose": {"position": {"x": 7.0}, "orientation": {"w": 1.0}}}
    messages = [("/old/base/Command", tick / 10, command) for tick in range(11)]
    messages += [("/old/marker/Command", 3.0, pose), ("/old/gone/Command", 3.01, pose)]
    simulator = start("-a", rig, "--lock-step")
    path = write_bag(tmp_path / "2019.bag", "ambf_msgs/ObjectCmd", OLD_OBJECT_CMD, messages)
    errors = finished(simulator.tool("play", path, "--lock-step", "--remap", "/old=/ambf/env"))
    assert "no object for '/old/gone/Command'" in errors
    client = simulator.client()
    assert client.get_obj_handle("base").get_joint_pos(0) == pytest.approx(0.25, abs=1e-3)
    assert client.get_obj_handle("base").get_joint_vel(1) == pytest.approx(2.0 / 2 * 1.5)  # two 1 kg links, for 1.5 s
    assert client.get_obj_handle("marker").get_pos().x == 7


@pytest.mark.parametrize("storage", list(rosbag2.StoragePlugin))
def test_a_ros_2_bag_plays_by_the_clock_slower_than_the_watchdog(start, rig, tmp_path, storage):
    command = {"joint_cmds": [0.0, 0.25], "joint_cmds_types": [-1, 1]}
    messages = [(f"{BASE}/Command", tick * 0.2, command) for tick in range(3)]
    name = "ambf_msgs/RigidBodyCmd"
    path = write_bag(
        tmp_path / "ros2", name, definition_of(name), messages, rosbag2.Writer, version=9, storage_plugin=storage
    )
    simulator = start("-a", rig)
    base = simulator.client().get_obj_handle("base")
    finished(simulator.tool("play", path, "--rate", "0.2"))
    assert np.array(base.get_all_joint_pos()) == pytest.approx([0, 0.25, 0], abs=1e-3)
    assert "WatchDog" not in simulator.log


def test_a_bag_that_cannot_be_played_says_why_and_moves_nothing(start, rig, tmp_path):
    simulator = start("-a", rig, "--lock-step")
    for number, (topic, expected) in enumerate(
        [("/chatter", "holds no commands"), ("/other/Command", "--remap"), (f"{BASE}/Command", "is a RigidBody")]
    ):
        path = write_bag(tmp_path / f"{number}.bag", "other/Text", "string data", [(topic, 0, {}), (topic, 1, {})])
        result = run("ambf", "play", path, "--lock-step", **simulator.environment)
        assert (result.returncode, result.stderr.count("\n")) == (1, 1)
        assert expected in result.stderr
    assert simulator.client().get_world_handle().get_sim_step() == 0


def test_a_killed_simulator_leaves_a_whole_file_and_a_warning(start, tmp_path):
    simulator = start()
    recorder = recording(simulator, tmp_path / "run.bag")
    simulator.process.kill()
    assert "last steps may be missing" in recorder.communicate(timeout=60)[1]
    assert recorder.returncode == 1
    assert messages_of(tmp_path / "run.bag")


def test_an_empty_namespace_waits_for_its_own_simulator(start, socket_folder, tmp_path):
    shared = {"AMBF_ENDPOINT": "", "XDG_RUNTIME_DIR": str(socket_folder)}
    other = start("--ns", "other", **shared)
    other.wait_for("Running")
    recorder = other.tool("record", "--ns=", "--duration=0", "--objects", "World", tmp_path / "run.bag")
    time.sleep(2)
    start(**shared)
    finished(recorder)
    assert list(messages_of(tmp_path / "run.bag")) == ["/ambf/env/World/State"]


def test_playing_by_the_clock_into_a_world_that_stands_still_is_refused(start, rig):
    path = ROOT / "tests" / "stored" / "recordings" / "version1.bag"
    assert "--lock-step" in run("ambf", "play", path, **start("-a", rig, "--paused").environment).stderr
