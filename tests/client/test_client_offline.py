"""The parts of the client that need no simulator."""

import ast
import importlib
import itertools
import time

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

import transformations
from adf import ROOT
from ambf_actuator import Actuator
from ambf_client import ClientError
from ambf_client.messages import build, message_class
from ambf_ghost_object import GhostObject
from ambf_msgs import msg
from ambf_object import Object
from ambf_sensor import ContactSensor, Sensor, SensorType
from ambf_vehicle import Vehicle
from ros_abstraction_layer import ral
from watch_dog import WatchDog

String = message_class("std_msgs/String")
AXES = ["".join(axes) for axes in itertools.product("xyz", repeat=3) if axes[0] != axes[1] != axes[2]]
angles = st.tuples(*[st.floats(-3.1, 3.1) | st.sampled_from([0.0, np.pi / 2, -np.pi / 2, np.pi])] * 3)


@given(angles, st.sampled_from(AXES), st.sampled_from("sr"))
def test_rotations_agree_with_scipy(three, axes, frame):
    expected = Rotation.from_euler(axes if frame == "s" else axes.upper(), three)
    quaternion = transformations.quaternion_from_euler(*three, frame + axes)
    assert (Rotation.from_quat(quaternion) * expected.inv()).magnitude() < 1e-9
    matrix = transformations.quaternion_matrix(quaternion)
    assert matrix[:3, :3] == pytest.approx(expected.as_matrix(), abs=1e-9)
    again = transformations.euler_matrix(*transformations.euler_from_matrix(matrix, frame + axes), frame + axes)
    assert again == pytest.approx(matrix, abs=1e-6)


def test_slerp_and_rotation_about_a_point():
    quarter = transformations.quaternion_about_axis(np.pi / 2, (0, 0, 2))
    assert transformations.quaternion_slerp((0, 0, 0, -1), quarter, 0.5) == pytest.approx(
        -Rotation.from_euler("z", np.pi / 4).as_quat()
    )
    assert transformations.rotation_matrix(np.pi, (0, 0, 1), (1, 0, 0)) @ (0, 0, 0, 1) == pytest.approx([2, 0, 0, 1])


def test_ambf_2s_and_3s_module_names_give_the_same_classes():
    shims = [path.stem for path in (ROOT / "python_client").glob("*.py")]
    for name in set(shims) - {"ambf_bundled", "ambf_comm", "tf_function", "transformations"}:
        old, new = importlib.import_module(name), importlib.import_module(f"ambf_client.{name}")
        assert old.__all__ == new.__all__
        assert all(getattr(old, each) is getattr(new, each) for each in old.__all__)
    for project in (ROOT, ROOT / "python_client"):
        assert all(f'"{name}"' in (project / "pyproject.toml").read_text() for name in shims)


def test_the_client_is_python_3_8():
    for path in (ROOT / "python_client").rglob("*.py"):
        assert ast.parse(path.read_text(), feature_version=(3, 8))


def test_plain_messages_behave_like_genpys():
    command = msg.RigidBodyCmd(cartesian_cmd_type=msg.RigidBodyCmd.TYPE_VELOCITY)
    assert (command.cartesian_cmd_type, command.pose.orientation.w, command.joint_cmds) == (2, 0.0, [])
    assert command != msg.RigidBodyCmd() == msg.RigidBodyCmd()
    with pytest.raises(AttributeError):
        command.joint_commands = []
    with pytest.raises(AttributeError):
        msg.WorldCmd(steps=1)


def test_watchdog_expires_only_once_armed():
    dog = WatchDog(0.01)
    assert not dog.is_wd_expired()
    dog.acknowledge_wd()
    time.sleep(0.02)
    assert dog.is_wd_expired()
    dog.console_print("test")
    assert not dog.is_wd_expired()


def test_sensors_and_ghosts_read_their_states():
    sensor, contact, ghost = Sensor("s"), ContactSensor(object(), "c"), GhostObject(a_name="g", time_out=1)
    sensor.ros_cb(
        msg.SensorState(
            count=2,
            triggered=[False, True],
            range=[0.5],
            measurement=[0, 0.25],
            sensed_objects=[String(""), String("ball")],
        )
    )
    assert (sensor.is_triggered(1), sensor.get_measurement(1), sensor.get_sensed_object(1), sensor.get_range(1)) == (
        True,
        0.25,
        "ball",
        0.5,
    )
    assert (sensor.is_triggered(2), sensor.get_type()) == (None, SensorType.RAYTRACER)
    contact.ros_cb(msg.ContactSensorState(contact_events=[msg.ContactEvent(object_name=String("floor"))]))
    assert (contact.get_all_contact_object_names(), contact.get_contact_event(1)) == (["floor"], None)
    ghost.ros_cb(msg.GhostObjectState(sensed_objects=[String("needle")]))
    assert (ghost.get_all_sensed_obj_names(), ghost.get_sensed_obj_name(1)) == (["needle"], None)
    with pytest.raises(AttributeError):
        sensor.set_pos(0, 0, 0)


def test_actuators_vehicles_and_objects_fill_their_commands():
    actuator, car, old = Actuator("a"), Vehicle("v"), Object("o")
    actuator.actuate("needle", build("geometry_msgs/Pose", [1, 2, 3, 0, 0, 0, 1]))
    assert (actuator._cmd.body_name.data, actuator._cmd.use_offset, actuator._cmd.body_offset.position.z) == (
        "needle",
        True,
        3,
    )
    actuator.deactuate()
    assert not actuator._cmd.actuate
    car.ros_cb(msg.VehicleState(wheel_count=4))
    assert (car.set_powered_wheel_indices([2, 3]), car.set_steered_wheel_indices([4])) == (None, False)
    car.set_vehicle_power(5)
    car.set_wheel_steering(0, 0.2)
    assert (car._cmd.wheel_power, car._cmd.wheel_steering) == ([0, 0, 5, 5], [0.2, 0, 0, 0])
    old.ros_cb(msg.ObjectState(joint_names=["a", "b", "c"], joint_positions=[0, 0, 0]))
    old.set_joint_pos("b", 0.5)
    assert (old._cmd.joint_cmds, old._cmd.position_controller_mask) == ([0, 0.5, 0], [False, True, False])


def test_ral_keeps_time_without_ros_and_says_that_services_need_it():
    layer = ral("node")
    start = layer.now()
    layer.create_rate(50).sleep()
    assert layer.now() - start > layer.create_duration(0.015)
    assert layer.to_sec(layer.create_duration(-1.5)) == -1.5
    with pytest.raises(ClientError, match="needs rospy and a master, or rclpy"):
        layer.service_client("service", object)


def test_ral_drops_ros_arguments():
    argv = ["run.py", "__name:=a", "-x", "/old:=/new", "a b:=c", "--ros-args", "-r", "x", "--", "last"]
    assert ral.parse_argv(argv) == ["run.py", "-x", "a b:=c", "last"]
