"""Actuators' inputs and outputs through the client, ROS and bags; and what else packages build on."""

import math

import numpy as np
import pytest

import ros
from adf import body, box, joint
from ambf_client import ClientError, CommandRefused
from ambf_sim import CommandError, World
from processes import run, wait_until

FLAGS = ("-a", "ua_quad", "--timestep", "0.005", "-p", "200")


def test_a_client_commands_and_reads_and_a_recording_plays_back(start, tmp_path):
    simulator, bag = start(*FLAGS, "--lock-step"), tmp_path / "flight.bag"
    client = simulator.client()
    world, rotors, tool = client.get_world_handle(), client.get_obj_handle("rotors"), client.get_obj_handle("tool")
    recorder = simulator.tool("record", bag, "--duration", 1, "--objects", "rotors", "tool")
    assert "Recording" in recorder.stderr.readline()
    rotors.command("wrench", np.array((0, 0, 40, 0, 0, 0.2)))
    world.step(10)
    assert rotors.read("thrusts") == pytest.approx((7.5, 12.5, 7.5, 12.5)) and rotors.get_labels("wrench")[2] == "fz"
    rotors.command("wrench", None)
    world.step(10)
    before = tool.read("tool_pose")
    for _ in range(3):
        tool.command("tool_step", (0, 0, 0.1, 0, 0, 0, 1))
    with rotors.lasting(0.02):
        rotors.command("thrusts", [11] * 4)
    world.step(4)
    assert list(rotors.read("thrusts")) == [11] * 4
    world.step(176)
    assert rotors.read("goal")[2] == pytest.approx(
        client.get_obj_handle("base").get_pos().z, abs=0.1
    ) and before.shape == (7,)
    with pytest.raises(CommandRefused, match="must be 6 numbers"):
        rotors.command("wrench", [1])
    with pytest.raises(ClientError, match=r"has no output 'thrust'\. It has .*'thrusts'"):
        rotors.read("thrust")
    assert recorder.wait(30) == 0

    again = start(*FLAGS, "--lock-step")
    assert run("ambf", "play", bag, "--lock-step", **again.environment).returncode == 0
    assert list(again.client().get_obj_handle("tool").read("tool_pose")) == list(tool.read("tool_pose"))
    assert "rotors/thrusts" in run("ambf", "plot", bag).stdout


def test_each_step_counts_once_and_the_watchdog_ends_a_held_input(start):
    client = start(*FLAGS, "--set", "ua_quad.rotors.enable_saturation=true").client()
    world, rotors, tool = client.get_world_handle(), client.get_obj_handle("rotors"), client.get_obj_handle("tool")
    for _ in range(3):
        tool.command("tool_step", (0, 0, 0.1, 0, 0, 0, 1))
    wait_until(lambda: rotors.read("goal")[2] == pytest.approx(1.3, abs=1e-4), "three steps")
    world.reset()
    assert rotors.read("goal")[2] == pytest.approx(1, abs=1e-4)
    rotors.command("thrusts", [11] * 4)
    wait_until(lambda: list(rotors.read("thrusts")) == [11] * 4, "the command")
    rotors.pub_flag = False
    wait_until(lambda: list(rotors.read("thrusts")) != [11] * 4, "the watchdog")


def test_a_client_is_told_of_a_refused_momentary_input(start, capsys):
    client = start(*FLAGS, "--lock-step").client()
    world, rotors = client.get_world_handle(), client.get_obj_handle("rotors")
    rotors.command("thrusts", [11] * 4)
    rotors.command("pose", (1, 0, 2, 0, 0, 0, 1))
    for _ in range(3):
        world.step(10)
    assert "".join(capsys.readouterr()).count("holds a thrusts, so it takes no goal") == 1


def test_ros_1_has_a_topic_for_each(on_ros):
    source = """
import rospy
from std_msgs.msg import Float64MultiArray
rospy.init_node("pilot")
publisher = rospy.Publisher("/ambf/env/ua_quad/rotors/Command/wrench", Float64MultiArray, queue_size=1)
rospy.Timer(rospy.Duration(0.02), lambda event: publisher.publish(data=[0, 0, 44, 0, 0, 0]))
read = lambda name: rospy.wait_for_message("/ambf/env/ua_quad/rotors/" + name, Float64MultiArray, 60)
while read("desired_wrench").data[2] != 44:
    pass
print([[round(each, 6) for each in read("thrusts").data], read("wrench").layout.dim[0].label.split()[:3]])
"""
    assert ros.output_of(on_ros(*FLAGS), source) == [[11] * 4, ["fx", "fy", "fz"]]


def test_the_client_does_the_same_over_ros_2(on_ros2):
    source = """
from ambf_client import Client
with Client("pilot", 60) as client:
    rotors, tool = client.get_obj_handle("rotors"), client.get_obj_handle("tool")
    for height in (1.1, 1.2):
        tool.command("tool_step", (0, 0, 0.1, 0, 0, 0, 1))
        while abs(rotors.read("goal")[2] - height) > 1e-3:
            time.sleep(0.01)
    print([rotors.get_labels("goal")[-1], len(rotors.read("thrusts"))])
"""
    assert ros.output_of(on_ros2(*FLAGS), "import time" + source, AMBF_TRANSPORT="ros2") == ["qw", 4]


def test_rays_pass_through_what_they_ignore_and_nothing_else(build):
    world = build({"near": box(at=(1, 0, 0)), "far": box(at=(2, 0, 0)), "wall": box(at=(3, 0, 0), mass=0)})
    near, far, wall = world.bodies.values()
    for ignored, distance in (
        ((), 0.95),
        ([near], 1.95),
        ([far], 0.95),
        ([near, far], 2.95),
        ([near, far, wall], math.inf),
    ):
        found = world.cast_rays([(0, 0, 0)] * 2, [(5, 0, 0), (0, 5, 0)], ignoring=ignored)
        assert found == pytest.approx((distance, math.inf), abs=1e-6)
    with pytest.raises(CommandError, match="as many starts as ends"):
        world.cast_rays([(0, 0, 0)], [(1, 0)])


def test_a_joint_set_places_a_loop_closed_and_within_stops(build):
    with World() as world:
        world.load("four_bar")
        joints = list(world.joints.values())
        world["four_bar/frame"].set_joint_efforts([0] * len(world["four_bar/frame"].joint_names))
        group = world.joint_set(joints[:2])
        group.place(group.read()[0] + 0.7, (1, 5))
        assert max(each.separation for each in joints) < 1e-6 and group.read()[1][0] == pytest.approx(1)
        before = [each.velocity for each in joints]
        world.step()
        assert [each.velocity for each in joints] == pytest.approx(before, abs=0.1) and all(before)
        with pytest.raises(CommandError, match="from an actuator's method 'act'"):
            group.push((1, 1))
    world = build({"rail": body(0), "cart": body()}, {"slide": joint("prismatic", "rail", "cart", limits=(0, 1))})
    world.joint_set(["slide"]).place([3])
    assert world["cart"].position == pytest.approx((0, 1, 0))
