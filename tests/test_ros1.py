"""ROS 1 topics, against Debian's rosmaster, rospy and rostopic. Everything stays on loopback."""

import os
import re
import signal
import socket
import subprocess
import sys
import sysconfig
import xmlrpc.client
from pathlib import Path

import psutil
import pytest
import yaml

from adf import DESCRIPTIONS, body
from processes import wait_until

DEBIAN_PACKAGES = "/usr/lib/python3/dist-packages"
PRELUDE = """
    import sys, time
    from ambf_client import Client
    from ambf_msgs.msg import *
    import rospy, std_msgs.msg

    def until(condition):
        deadline = time.monotonic() + 40
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.01)
"""
AMBF_SUMS = {
    "WorldState": "6e545bb4d1457db0c1ee58df8e46d570",
    "WorldCmd": "6941ddbc8f8196cff4beb0278a6ad79d",
    "RigidBodyState": "c0ba0eb38f2481828a038f3b17ce0623",
    "RigidBodyCmd": "c54fc48da5e84240a367eff7725e74b4",
    "CameraState": "a407bd98dbe1308fc98fc9d52379c405",
    "CameraCmd": "4c77af9a51e6b28efe30862e7d6b0479",
    "LightState": "a407bd98dbe1308fc98fc9d52379c405",
    "LightCmd": "4c77af9a51e6b28efe30862e7d6b0479",
    "SensorState": "e405887246b5afd9e382d4a7a0f69926",
    "SensorCmd": "8f1886769be440a6a76a9e6c56ba2056",
    "ActuatorState": "bb54291f69633b7821b7930b1ec68d2b",
    "ActuatorCmd": "95500dea47e70fe03427341c7d1aa9f0",
    "VehicleState": "0196943764f0cf7865b5798046e2027c",
    "VehicleCmd": "20858f9fdd87217d00304616067bb7b4",
    "ObjectState": "3dc87d37c7ec8f949bfbd135c2cfe5a8",
    "ObjectCmd": "091c255bd5039de21056e952538cf83c",
    "GhostObjectState": "415d13a1e544582332f8da23ceee6c2f",
    "GhostObjectCmd": "d7be0bb39af8fb9129d5a76e6b63a290",
    "ContactSensorState": "69bafc7aa5201075354dea9d8be980d5",
    "ContactSensorCmd": "d7be0bb39af8fb9129d5a76e6b63a290",
    "ContactEvent": "eb82193058a0ca0d1eedde1e59b63259",
    "ContactData": "fa9406851f936701ab8c14a333a3f2e2",
}


class Master:
    def __init__(self, home):
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            self._port = probe.getsockname()[1]
        uri = f"http://127.0.0.1:{self._port}"
        self.environment = {
            "AMBF_ROS": "",
            "ROS_MASTER_URI": uri,
            "ROS_IP": "127.0.0.1",
            "ROS_HOSTNAME": "127.0.0.1",
            "ROS_HOME": str(home),
        }
        self._api = xmlrpc.client.ServerProxy(uri)
        self.process = None

    def start(self):
        command = ["/usr/bin/rosmaster", "--core", "-p", str(self._port)]
        self.process = subprocess.Popen(command, env=os.environ | self.environment, stdout=subprocess.DEVNULL)
        wait_until(self._answers, "the master")

    def _answers(self):
        try:
            return self._api.getPid("/test")
        except OSError:
            return False

    def published(self):
        return dict(self._api.getPublishedTopics("/test", "")[2])

    def subscribed(self):
        return {topic for topic, _ in self._api.getSystemState("/test")[2][1]}

    def echo(self, topic):
        """One message, as the command in docs/ros.md prints it."""
        path = {"PYTHONPATH": f"{sysconfig.get_path('purelib')}:{DEBIAN_PACKAGES}"}
        command = [sys.executable, "/usr/bin/rostopic", "echo", "-n", "1", topic]
        output = subprocess.check_output(command, env=os.environ | self.environment | path, timeout=60)
        return next(yaml.safe_load_all(output))


@pytest.fixture
def idle_master(tmp_path):
    if not all(map(os.path.exists, ("/usr/bin/rosmaster", "/usr/bin/rostopic", f"{DEBIAN_PACKAGES}/geometry_msgs"))):
        pytest.skip("needs Debian's ROS 1 packages; see docs/ros.md")
    master = Master(tmp_path)
    yield master
    if master.process:
        master.process.kill()
        master.process.wait()


@pytest.fixture
def master(idle_master):
    idle_master.start()
    return idle_master


@pytest.fixture
def on_ros(master, start):
    def run(*flags):
        simulator = start(*flags, **master.environment)
        wait_until(
            lambda: any(topic.endswith("World/Command/Reset/Bodies") for topic in master.subscribed()), "the bridge"
        )
        return simulator

    return run


def output_of(simulator, source):
    script = simulator.script(PRELUDE + re.sub(r"(?m)^    ", "", source), AMBF_TRANSPORT="ros1")
    output = script.communicate(timeout=120)[0]
    assert script.returncode == 0
    return yaml.safe_load(output)


def test_messages_are_genpys_with_ambfs_sums(on_ros):
    sums = output_of(
        on_ros(),
        """
        import ambf_msgs.msg, genpy, geometry_msgs.msg
        assert isinstance(RigidBodyState().pose, geometry_msgs.msg.Pose) and issubclass(WorldCmd, genpy.Message)
        print({name: getattr(ambf_msgs.msg, name)._md5sum for name in ambf_msgs.msg.__all__})
        """,
    )
    assert sums == AMBF_SUMS


def test_every_object_has_its_topics_and_they_go_with_the_simulator(on_ros, master, model_file):
    path = model_file(
        {"ball": body(0), "tool-tip": body(0), "grüße": body(0), "hidden": body(0, passive=True)},
        cameras=["eye"],
        eye={"name": "eye"},
    )
    simulator = on_ros("-a", path, "--ns", "/lab")
    kinds = {
        "World": "World",
        "floor": "RigidBody",
        "ball": "RigidBody",
        "tool-tip": "RigidBody",
        "grüße": "RigidBody",
        "eye": "Camera",
    }
    expected = {f"/lab/ambf/env/{name}/State": f"ambf_msgs/{kind}State" for name, kind in kinds.items()}
    assert master.published() == expected | {"/rosout": "rosgraph_msgs/Log"}
    assert master.subscribed() >= {f"/lab/ambf/env/{name}/Command" for name in kinds}
    for name in ("tool-tip", "grüße"):
        state = master.echo(f"/lab/ambf/env/{name}/State")
        assert (state["name"]["data"], state["pose"]["orientation"]["w"]) == (name, 1)

    world = simulator.client().get_world_handle()
    name = world.load_model(model_file({"late": body(0)}))
    wait_until(lambda: "/lab/ambf/env/late/State" in master.published())
    world.remove_model(name)
    wait_until(lambda: "/lab/ambf/env/late/State" not in master.published())

    (bridge,) = psutil.Process(simulator.process.pid).children()
    simulator.process.send_signal(signal.SIGINT)
    assert simulator.process.wait(30) == 0
    assert not bridge.is_running()
    assert not master.published()


def test_the_bridge_does_not_outlive_a_killed_simulator(on_ros):
    simulator = on_ros()
    (bridge,) = psutil.Process(simulator.process.pid).children()
    simulator.process.kill()
    wait_until(lambda: not bridge.is_running() or bridge.status() == psutil.STATUS_ZOMBIE)


def test_ros_1_waits_for_a_master_and_off_ignores_it(idle_master, start):
    start("--ros", "1", **idle_master.environment).wait_for("Running")
    idle_master.start()
    wait_until(lambda: "/ambf/env/arm/base/State" in idle_master.published())
    off = start("--ros", "off", **idle_master.environment)
    off.wait_for("Running")
    assert not psutil.Process(off.process.pid).children()


def test_a_bare_rospy_node_commands_a_joint_until_the_watchdog_fires(on_ros):
    simulator = on_ros()
    held = output_of(
        simulator,
        """
        rospy.init_node("bare")
        states = []
        rospy.Subscriber("/ambf/env/arm/base/State", RigidBodyState, states.append)
        publisher = rospy.Publisher("/ambf/env/arm/base/Command", RigidBodyCmd, queue_size=10)
        def repeat(values, is_done):
            command = RigidBodyCmd(joint_cmds=values, joint_cmds_types=[1] * len(values))
            until(lambda: publisher.publish(command) or is_done())
        repeat([0.4, 0.3, 0, 0], lambda: states and abs(states[-1].joint_positions[1] - 0.3) < 1e-4)
        publisher.publish(RigidBodyCmd(joint_cmds=[-1.0, float("nan")], joint_cmds_types=[1, 1]))
        time.sleep(0.1)
        print(list(states[-1].joint_positions[:2]))
        until(lambda: states[-1].joint_positions[1] > 1)
        repeat([0.4, 0.3, 0, 0], lambda: abs(states[-1].joint_positions[1] - 0.3) < 1e-4)
        """,
    )
    assert held == pytest.approx([0.4, 0.3], abs=0.01)
    assert "over ROS, refused a command" in simulator.log
    assert "WatchDog expired" in simulator.log


def test_the_client_works_over_topics(on_ros):
    simulator = on_ros()
    result = output_of(
        simulator,
        """
        with Client() as client:
            arm, hand, block = map(client.get_obj_handle, ("arm/base", "arm/hand", "block"))
            first = block.get_pos().x
            hand.set_joint_pos("left_finger", 0.02)
            until(lambda: abs(arm.get_joint_pos("left_finger") - 0.02) < 1e-3)
            arm.set_joint_pos("right_finger", 0.04)  # its array passes over the other handle's joint
            arm.set_multiple_joint_pos([0.5, 0.0, 0.0, 1.5], range(4))
            until(lambda: abs(arm.get_joint_pos("wrist") - 1.5) < 1e-5)
            time.sleep(0.7)
            positions = arm.get_all_joint_pos()
            block.set_pos(0.4, 0.2, 0.3)
            until(lambda: block.get_pos().z > 0.29)
            block.set_force(0, 0, 0)
            until(lambda: block.get_pos().z < 0.03)
            client.get_world_handle().reset_bodies()
            until(lambda: abs(block.get_pos().y) < 1e-3)
            print({"first": first, "positions": positions, "has_node": rospy.get_name() != "/unnamed"})
        """,
    )
    assert result == {
        "first": pytest.approx(0.4),
        "positions": pytest.approx([0.5, 0, 0, 1.5, 0.02, 0.04], abs=1e-3),
        "has_node": True,
    }


def test_throttling_over_topics(on_ros):
    advances = output_of(
        on_ros(),
        """
        with Client() as client:
            world = client.get_obj_handle("World")
            world.set_timeout(60)
            world.enable_throttling(True)
            world.set_num_step_skips(5)
            steps = []
            for _ in range(4):
                world.update()
                until(lambda: not steps or world.get_sim_step() >= steps[-1] + 5)
                time.sleep(0.3)
                steps.append(world.get_sim_step())
            print([later - earlier for earlier, later in zip(steps, steps[1:])])
        """,
    )
    assert advances == [5, 5, 5]


def test_a_client_on_topics_is_told_when_the_simulator_goes(on_ros):
    simulator = on_ros()
    source = """
    from ambf_client import SimulatorLost
    with Client() as client:
        block = client.get_obj_handle("block")
        print(block.get_pos().x)
        try:
            until(lambda: not block.get_pos())
        except SimulatorLost as error:
            print(error)
    """
    script = simulator.script(PRELUDE + source, AMBF_TRANSPORT="ros1")
    assert float(script.stdout.readline()) == pytest.approx(0.4)
    simulator.process.terminate()
    assert "nothing publishes /ambf/env/block/State" in script.stdout.readline()


def test_the_override_flags_cap_the_state_rate(on_ros):
    rate = output_of(
        on_ros("-p", "200", "-t1", "--override_max_comm_freq", "100", "--override_min_comm_freq", "100"),
        """
        with Client() as client:
            client.get_obj_handle("block").set_force(0, 0, 0)
            stamps = []
            client.ral.subscriber("ambf/env/block/State", RigidBodyState, lambda state: stamps.append(state.wall_time))
            until(lambda: len(stamps) > 100)
            print(100 / (stamps[100] - stamps[0]))
        """,
    )
    assert rate < 103


@pytest.mark.usefixtures("corpus")
def test_rostopic_shows_a_script_moving_ambfs_psm(on_ros, master):
    simulator = on_ros("--launch_file", Path(DESCRIPTIONS, "launch.yaml"), "-l", "5")
    before = master.echo("/ambf/env/psm/baselink/State")
    psm = simulator.client().get_obj_handle("psm/baselink")
    psm.set_joint_pos("baselink-yawlink", 0.5)
    wait_until(lambda: psm.get_joint_pos(0) > 0.499)
    after = master.echo("/ambf/env/psm/baselink/State")
    assert [state["joint_positions"][0] for state in (before, after)] == pytest.approx([0, 0.5], abs=2e-3)


def test_over_topics_the_newest_handle_wins_and_repeated_commands_outlast_a_divergence(on_ros):
    reached = output_of(
        on_ros(),
        """
        with Client() as client:
            base, turret, block = map(client.get_obj_handle, ("arm/base", "turret", "block"))
            for handle, angle in ((base, 0.5), (turret, 0.2), (base, 0.5)):
                handle.set_joint_pos("shoulder", angle)
                until(lambda: abs(base.get_joint_pos("shoulder") - angle) < 1e-3)
            base.set_joint_pos("waist", 0.7)
            block.set_force(0, 0, 1e12)
            until(lambda: block.get_pos().z > 1)
            time.sleep(0.5)
            client.get_world_handle().reset()
            until(lambda: block.get_pos().z < 1 and abs(base.get_joint_pos("waist") - 0.7) < 1e-3)
            print(base.get_joint_pos("waist"))
        """,
    )
    assert reached == pytest.approx(0.7, abs=1e-3)


def test_a_watching_node_does_not_keep_a_dead_ones_commands_alive(on_ros):
    simulator = on_ros()
    source = """
    with Client() as client:
        arm = client.get_obj_handle("arm/base")
        if sys.stdin.readline().strip() == "command":
            arm.set_multiple_joint_pos([0, 0.3, 0, 0], range(4))
            sys.stdin.read()
        until(lambda: abs(arm.get_joint_pos(1) - 0.3) < 1e-4)
        print("held")
        until(lambda: arm.get_joint_pos(1) > 1)
        print("limp")
    """
    commander, watcher = (simulator.script(PRELUDE + source, AMBF_TRANSPORT="ros1") for _ in range(2))
    for script, role in ((commander, "command"), (watcher, "watch")):
        print(role, file=script.stdin, flush=True)
    assert watcher.stdout.readline() == "held\n"
    commander.kill()
    assert watcher.stdout.readline() == "limp\n"
