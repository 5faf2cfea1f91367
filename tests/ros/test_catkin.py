"""The checkout as a catkin package, driven by Debian's catkin_make, roslaunch, rostopic and rosbag."""

import contextlib
import os
import signal
import subprocess
import time

import pytest
import yaml

import ros
from adf import SUPPORT
from ambf_client import Client
from devices import shipped, write_devices
from processes import BIN, copy_checkout, run, wait_until

ARM = "/ambf/env/arm/base"


def catkin_make(workspace, *targets):
    environment = {"PATH": "/usr/bin:/bin", "HOME": str(workspace)}
    command = ["catkin_make", "-DPYTHON_EXECUTABLE=/usr/bin/python3", *targets]
    result = subprocess.run(command, cwd=workspace, env=environment, capture_output=True, text=True, timeout=600)
    assert result.returncode == 0, result.stdout + result.stderr
    return environment


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    ros.require_ros1()
    folder = tmp_path_factory.mktemp("catkin")
    copy_checkout(folder / "src" / "ambf-sim")
    environment = catkin_make(folder, "all", "install")
    return {space: ros.sourced(folder / space / "setup.bash", environment) for space in ("devel", "install")}


class Shell:
    """A terminal in which the workspace has been sourced, and the simulator's commands are on the PATH."""

    def __init__(self, variables, master, endpoint):
        own = {name: os.environ[name] for name in ("AMBF_CACHE_DIR", "OPENBLAS_NUM_THREADS")}
        self.environment = variables | master.environment | own | {"AMBF_ENDPOINT": str(endpoint)}
        self.environment["PATH"] += f":{BIN}"

    def output(self, *command):
        return subprocess.check_output(list(map(str, command)), env=self.environment, text=True, timeout=120)

    @contextlib.contextmanager
    def running(self, *command):
        with subprocess.Popen(list(map(str, command)), env=self.environment, stdin=subprocess.DEVNULL) as process:
            try:
                yield process
            finally:
                process.send_signal(signal.SIGINT)
                process.wait(60)

    def state(self, name):
        return next(yaml.safe_load_all(self.output("rostopic", "echo", "-n1", f"{name}/State")))

    def last_state(self, bag):
        script = "import rosbag, sys; print(list(rosbag.Bag(sys.argv[1]).read_messages(sys.argv[2]))[-1].message)"
        return yaml.safe_load(self.output("/usr/bin/python3", "-c", script, bag, f"{ARM}/State"))

    def bag_info(self, path):
        return yaml.safe_load(self.output("rosbag", "info", "--yaml", path))


@pytest.fixture
def shell(workspace, master, socket_folder):
    return Shell(workspace["devel"], master, socket_folder / "launched.sock")


@pytest.mark.parametrize("space", ["devel", "install"])
def test_the_build_has_ambfs_sums_and_the_client(workspace, space):
    script = """
import ambf_comm, ambf_msgs.msg as m, ros_abstraction_layer
assert type(ambf_comm.RigidBody("name")._cmd) is m.RigidBodyCmd and "dist-packages" in m.__file__
print({name: each._md5sum for name, each in vars(m).items() if hasattr(each, "_md5sum")})
"""
    output = subprocess.check_output(["/usr/bin/python3", "-c", script], env=workspace[space], cwd="/")
    assert yaml.safe_load(output) == ros.AMBF_SUMS


def test_the_messages_also_build_as_a_package_of_their_own_beside_it(tmp_path):
    ros.require_ros1()
    copy_checkout(tmp_path / "src" / "ambf-sim")
    assert run("ambf", "messages", tmp_path / "src").returncode == 0
    assert "exists" in run("ambf", "messages", tmp_path / "src").stderr
    environment = ros.sourced(tmp_path / "devel" / "setup.bash", catkin_make(tmp_path))
    script = "import ambf_msgs.msg as m, rospkg; print(m.WorldCmd._md5sum, rospkg.RosPack().get_path('ambf_msgs'))"
    output = subprocess.check_output(["/usr/bin/python3", "-c", script], env=environment, text=True)
    assert output.split() == [ros.AMBF_SUMS["WorldCmd"], str(tmp_path / "src" / "ambf_msgs")]


def test_roslaunch_starts_it_and_rostopic_pub_moves_a_joint(workspace, master, socket_folder):
    shell = Shell(workspace["install"], master, socket_folder / "launched.sock")
    arguments = ["args:=-g0 -l 1", "ns:=/lab", "use_sim_time:=true", "joint_states:=true"]
    with shell.running("roslaunch", "ambf_sim", "simulator.launch", *arguments) as launch:
        master.wait_for_bridge()
        wait_until(lambda: {"/clock", f"/lab{ARM}/joint_states"} <= master.published().keys(), "the extra topics")
        command = "{joint_cmds: [0.6, 0, 0, 0], joint_cmds_types: [1, 1, 1, 1]}"
        with shell.running("rostopic", "pub", "-r", "20", f"/lab{ARM}/Command", "ambf_msgs/RigidBodyCmd", command):
            wait_until(lambda: abs(shell.state(f"/lab{ARM}")["joint_positions"][0] - 0.6) < 1e-3)
    assert launch.returncode == 0
    assert not list(socket_folder.glob("*.sock"))


def test_roslaunch_teleoperates_with_an_mtm(shell, master, hardware, tmp_path):
    (folder := tmp_path / "my devices").mkdir()
    arguments = ["devices:=device0", f"devices_file:={write_devices(folder, shipped('MTMR'))}", "forces:=true"]
    hardware.start_node("mtm", 0, "/MTMR", master.environment)
    wait_until(lambda: "/MTMR/operating_state" in master.published())
    with shell.running("roslaunch", "ambf_sim", "teleoperation.launch", *arguments, "args:=-g0 -a gripper"):
        wait_until(lambda: any("simulated_device/palm/State" in topic for topic in master.published()))
        wait_until(lambda: hardware.hands[0].unit.count)


def test_roslaunch_records(shell, master, tmp_path):
    bag = tmp_path / "the lab's run.bag"
    with shell.running("roslaunch", "ambf_sim", "record.launch", f"bag:={bag}", "args:=-g0"):
        wait_until(lambda: bag.exists() and bag.stat().st_size > 10**6)
    info = shell.bag_info(bag)
    assert info["indexed"]
    states = {each["messages"] for each in info["topics"] if each["topic"].endswith("/State")}
    assert states == {round(info["duration"] * 1000) + 1}


def swing(client):
    arm = client.get_obj_handle("arm/base")
    for angle in (0.8, -0.5):
        arm.set_multiple_joint_pos([angle, 0.2, 0, 0], range(4))
        wait_until(lambda angle=angle: abs(arm.get_joint_pos(0) - angle) < 1e-4)
        time.sleep(0.3)


def assert_rosbag_play_swings(shell, simulator, bag):
    arm, angles = simulator.client().get_obj_handle("arm/base"), []
    with shell.running("rosbag", "play", "--quiet", "--delay=2", bag, "--topics", f"{ARM}/Command") as player:
        wait_until(lambda: angles.append(arm.get_joint_pos(0)) or player.poll() is not None, patience=60)
    assert (max(angles), min(angles)) == pytest.approx((0.8, -0.5), abs=0.01)
    assert angles.index(max(angles)) < angles.index(min(angles))


@pytest.mark.parametrize("compression", ["--lz4", "--bz2"])
def test_rosbag_records_a_motion_that_both_players_reproduce(shell, master, on_ros, start, tmp_path, compression):
    first, bag = on_ros(), tmp_path / "swing.bag"
    with shell.running("rosbag", "record", compression, "-O", bag, f"{ARM}/State", f"{ARM}/Command"):
        wait_until(lambda: f"{ARM}/State" in master.subscribed())
        source = "from test_catkin import swing\nwith Client() as client:\n    time.sleep(1)\n    swing(client)"
        ros.output_of(first, source, AMBF_TRANSPORT="ros1", PYTHONPATH=f"{os.path.dirname(__file__)}:{SUPPORT}")
    wait_until(bag.exists)
    first.close()
    assert {each["type"]: each["md5"] for each in shell.bag_info(bag)["types"]} == {
        f"ambf_msgs/{name}": ros.AMBF_SUMS[name] for name in ("RigidBodyCmd", "RigidBodyState")
    }
    if compression == "--lz4":
        assert_rosbag_play_swings(shell, on_ros(), bag)
    second = start("--lock-step")
    assert second.tool("play", bag, "--lock-step").wait(60) == 0
    recorded = shell.last_state(bag)["joint_positions"][0]
    assert recorded == pytest.approx(-0.5, abs=0.1)  # it swings freely once the script has ended
    assert second.client().get_obj_handle("arm/base").get_joint_pos(0) == pytest.approx(recorded, abs=0.01)


def test_rosbag_reads_plays_and_reindexes_what_ambf_records(shell, on_ros, start, tmp_path):
    first, whole, killed = start(), tmp_path / "whole.bag", tmp_path / "killed.bag"
    recorders = [first.tool("record", bag) for bag in (whole, killed)]
    assert all("Recording" in recorder.stderr.readline() for recorder in recorders)
    with Client(endpoint=first.endpoint) as client:
        swing(client)
    for recorder, number in zip(recorders, (signal.SIGINT, signal.SIGKILL), strict=True):
        recorder.send_signal(number)
        recorder.wait(30)
    first.close()
    info = shell.bag_info(whole)
    sums = {each["type"]: each["md5"] for each in info["types"]}
    assert all(sums[f"ambf_msgs/{name}"] == ros.AMBF_SUMS[name] for name in ("RigidBodyCmd", "RigidBodyState"))
    events = shell.output("rostopic", "echo", "-b", whole, "--noarr", "/ambf/env/World/Recording/Events")
    assert {(each["source"], each["command"]) for each in yaml.safe_load_all(events) if each} >= {("client", "set")}
    assert shell.last_state(whole)["joint_positions"][0] == pytest.approx(-0.5, abs=0.01)
    shell.output("rosbag", "reindex", "--quiet", killed)
    assert shell.bag_info(killed)["end"] > info["end"] - 2
    assert run("ambf", "replay", killed).returncode == 0
    assert_rosbag_play_swings(shell, on_ros(), whole)
