"""Fluids in a running simulator: through the client and over ROS."""

import time

import pytest

import ros
from ambf_client import ClientError, CommandRefused
from ambf_sim import World
from fluids import sink
from pictures import camera
from processes import wait_until


@pytest.fixture
def scene(model_file):
    (bodies, keys), eye = sink(), camera((0.02, 0.01, 0.1), (0.02, 0.01, 0), up={"x": 1, "y": 0, "z": 0})
    path = model_file(
        bodies, **keys, cameras=["eye"], eye=eye | {"name": "eye", "clipping plane": {"near": 0.01, "far": 1}}
    )
    with World() as world:  # so that no simulator has to compile
        world.load(path)
    return path


def test_a_client_commands_the_nozzles_and_reads_what_a_world_has(start, scene):
    client = start("-a", scene, "--lock-step").client()
    remote, tap, sucker = client.get_world_handle(), client.get_obj_handle("tap"), client.get_obj_handle("sucker")
    with World() as world:
        world.load_launch("launch/launch.yaml")
        world.load(scene)
        for each in (tap, sucker, world["tap"], world["sucker"]):
            each.actuate()
        remote.step(200)
        world.step(200)
        assert remote.get_fluid_names() == ["/ambf/env/blood", "/ambf/env/saline"]
        assert remote.get_fluid_particles("blood") == pytest.approx(world["blood"].positions, abs=1e-9)
        assert remote.get_fluid_counts("saline") == world["saline"].counts._asdict()
        assert (tap.get_remaining(), sucker.get_volume()) == (world["tap"].remaining, world["sucker"].volume)
    assert tap.is_actuated() and tap.get_volume() > 0
    sucker.deactuate()
    before = sucker.get_volume()
    remote.step(400)
    assert sucker.get_volume() == before and not tap.is_actuated() and tap.get_remaining() == 0
    with pytest.raises(ClientError, match="type SUCTION, not EMITTER"):
        sucker.get_remaining()
    with pytest.raises(CommandRefused, match="Did you mean 'blood'"):
        remote.get_fluid_counts("blod")


def test_the_watchdog_turns_a_silent_clients_suction_off(start, scene):
    tap = (client := start("-a", scene).client()).get_obj_handle("sucker")
    tap.actuate()
    wait_until(tap.is_actuated, "the suction")
    tap.pub_flag = False
    wait_until(lambda: not tap.is_actuated(), "the watchdog")
    removed = client.get_world_handle().get_fluid_counts("blood")["removed"]
    time.sleep(0.2)
    assert removed > 0 and tap.get_volume() == pytest.approx(removed * 8e-9)


@pytest.mark.usefixtures("opengl")
def test_a_clients_camera_sees_the_level_fall(start, scene):
    client = start("-a", scene, "--lock-step").client()
    remote, eye, levels = client.get_world_handle(), client.get_obj_handle("eye"), []
    client.get_obj_handle("sucker").actuate()
    for _ in range(2):
        picture = eye.capture(size=(160, 120))
        (number,) = (number for number, name in picture.names.items() if name == "/ambf/env/blood")
        levels.append(0.1 - picture.depth[picture.segmentation == number].mean())
        remote.step(300)
    assert levels[0] == pytest.approx(0.006, abs=0.001) and levels[1] < levels[0] - 0.001


def test_ros_1_commands_an_emitter_and_gets_its_volume_and_the_particles(on_ros, scene):
    source = """
import rospy
from ambf_msgs.msg import ActuatorCmd
from sensor_msgs.msg import PointCloud2
from std_msgs.msg import Float64
rospy.init_node("nurse")
publisher = rospy.Publisher("/ambf/env/tap/Command", ActuatorCmd, queue_size=1)
rospy.Timer(rospy.Duration(0.02), lambda event: publisher.publish(ActuatorCmd(actuate=True)))
while rospy.wait_for_message("/ambf/env/tap/remaining", Float64, 60).data:
    pass
volume = rospy.wait_for_message("/ambf/env/tap/volume", Float64, 60).data
print([round(1e6 * volume, 6), rospy.wait_for_message("/ambf/env/saline/Particles", PointCloud2, 60).width])
"""
    assert ros.output_of(on_ros("-a", scene), source) == [2, 250]


def test_a_client_over_ros_2_reads_the_volume(on_ros2, scene):
    source = """
from ambf_client import Client
with Client("nurse", 60) as client:
    world, tap = client.get_world_handle(), client.get_obj_handle("tap")
    world.pause()
    tap.actuate()
    world.step(200)
    print([round(1e6 * each, 6) for each in (tap.get_volume(), tap.get_remaining())])
"""
    assert ros.output_of(on_ros2("-a", scene), source, AMBF_TRANSPORT="ros2") == pytest.approx([0.8, 1.2], abs=0.05)
