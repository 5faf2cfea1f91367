"""The handles of sensors, actuators, ghosts and vehicles.

test_transports.py runs this file on each transport, against the `workshop` fixture and the bundled car.
"""

import time

import pytest

from ambf_client import ClientError, CommandRefused
from suites import fresh_client, near, numbers, until

G = 9.81


@pytest.fixture
def client():
    with fresh_client() as client:
        client.get_world_handle().reset()
        skin, hoist = client.get_obj_handle("skin"), client.get_obj_handle("hoist")
        time.sleep(0.2)
        until(lambda: skin.get_num_contact_events() and hoist.get_pos().z == near(0.5, 1e-3))
        yield client


def test_readings(client):
    eye, skin, cell, gyro, zone = map(client.get_obj_handle, ("eye", "skin", "cell", "gyro", "zone"))
    assert (eye.get_count(), eye.get_range(1), eye.get_parent().data) == (2, near(0.8), "hoist")
    assert eye.get_all_measurements() == near([0.5, 0], 1e-3)
    assert [(eye.is_triggered(n), eye.get_sensed_object(n)) for n in (0, 1)] == [(True, "crate"), (False, "")]
    assert eye._state.type.data == "PROXIMITY"

    (event,) = skin.get_all_contact_event()
    assert event.object_name.data.endswith("floor")
    assert [numbers(each.contact_normal) for each in event.contact_data] == [near([0, 0, 1], 1e-3)] * 4
    assert [abs(each.contact_point.x) for each in event.contact_data] == near([0.05] * 4, 2e-3)

    assert numbers(cell.get_wrench().force) == near([0, 0, -2 * G], 0.01)
    assert numbers(gyro.get_linear_acc()) == near([0, 0, G], 0.01)
    assert 0 < abs(gyro.get_angular_vel().x) < 0.01
    assert numbers(gyro.get_orientation()) == near([0, 0, 0.4794, 0.8776], 1e-3)
    with pytest.raises(ClientError, match="of type IMU, not FORCE_TORQUE"):
        gyro.get_wrench()

    assert zone.get_all_sensed_obj_names() == ["/ambf/env/crate", "/ambf/env/crate2"]
    assert numbers(zone.get_pose().position) == near([0.15, 0, -0.45])


def test_a_grasp_by_a_ghosts_entry_lifts_and_the_watchdog_drops(client):
    hook, gantry, zone, cell = map(client.get_obj_handle, ("hook", "gantry", "zone", "cell"))
    hook.actuate(zone.get_sensed_obj_name(1))
    until(hook.is_actuated)
    gantry.set_joint_pos(0, 0.3)
    until(lambda: zone.get_all_sensed_obj_names() == ["/ambf/env/crate"])
    until(lambda: [cell.get_wrench().force.z, cell.get_wrench().torque.y] == near([-3 * G, 0.3 * G], 0.02))
    hook.pub_flag = False
    until(lambda: not hook.is_actuated() and len(zone.get_all_sensed_obj_names()) == 2)


def test_a_change_of_target_needs_a_release_and_a_reset_ends_a_grasp(client):
    hook, gantry, zone, eye = map(client.get_obj_handle, ("hook", "gantry", "zone", "eye"))
    hook.actuate_from_sensor_data(eye.get_identifier())
    until(hook.is_actuated)
    hook.actuate("crate2")
    gantry.set_joint_pos(0, 0.2)
    until(lambda: zone.get_all_sensed_obj_names() == ["/ambf/env/crate2"])
    until(lambda: gantry.get_joint_pos(0) > 0.19)  # or the rest of the way would lift crate2 out of the zone
    hook.deactuate()
    hook.actuate("crate2")
    until(lambda: len(zone.get_all_sensed_obj_names()) == 2 and hook.is_actuated())
    client.get_world_handle().reset_bodies()
    until(lambda: not hook.is_actuated())
    time.sleep(0.2)
    assert not hook.is_actuated()
    with pytest.raises(CommandRefused, match="must be text"):
        hook.actuate(None)


def test_driving(client):
    car, chassis = client.get_obj_handle("car/drive"), client.get_obj_handle("chassis")
    assert (car.get_wheel_count(), car._state.mass) == (4, 8)
    car.set_steered_wheel_indices([0, 1])
    car.set_powered_wheel_indices([2, 3])
    car.set_vehicle_steering(9)
    car.set_vehicle_power(3)
    until(lambda: car.get_rpy()[2] > 0.3)
    car.set_vehicle_power(0)
    car._cmd.brake = True
    until(lambda: abs(chassis.get_angular_vel().z) < 1e-4)
    until(lambda: car.get_pose() == near(chassis.get_pose(), 1e-3))
    until(lambda: numbers(car._state.wheel_offsets[1].position) == near([0.16, -0.135, -0.0405], 1e-3))
