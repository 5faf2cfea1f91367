"""What the client does on every transport, on Python 3.8 too.

test_transports.py runs this file in each environment, against a simulator that has loaded the `rig` fixture.
"""

import math
import threading
import time

import pytest

from ambf_client import CommandRefused, SimulatorLost
from ambf_client.messages import type_of
from ambf_msgs.msg import RigidBodyCmd, RigidBodyState
from suites import fresh_client, near, numbers, until


@pytest.fixture
def client():
    with fresh_client() as client:
        marker, ball, base = map(client.get_obj_handle, ("marker", "ball", "base"))

        def is_as_loaded():
            client.get_world_handle().reset()
            time.sleep(0.1)
            return [marker.get_pos().x, *numbers(ball.get_pos()), *base.get_all_joint_pos()] == [1] + [0] * 6

        until(is_as_loaded)
        yield client


def test_names_and_look_up(client, capsys):
    names = ("World", "ball", "base", "floor", "link1", "link2", "link3", "marker")
    assert sorted(client.get_obj_names()) == [f"/ambf/env/{name}" for name in names]
    assert client.get_common_namespace() == "/ambf/env/"
    assert client.get_obj_handle("ball") is client.get_obj_handle("/ambf/env/ball")
    assert client.get_obj_handle("World") is client.get_world_handle()
    assert client.get_obj_handle("link") is None
    assert "/ambf/env/link2" in capsys.readouterr().out
    assert client.get_obj_handle("markr") is None
    assert "Did you mean 'marker'" in capsys.readouterr().out


def test_getters_have_the_state_from_the_first_call():
    with fresh_client() as client:
        marker, base = client.get_obj_handle("marker"), client.get_obj_handle("base")
        assert marker.get_pose() == near([1, 2, 3, 0.1, 0.2, 0.3])
        assert client.get_obj_pose("/ambf/env/marker") == marker.get_pose()
        assert marker.get_identifier() == "/ambf/env/marker"
        assert (base.get_joint_names(), base.get_children_names()) == (["j0", "j1", "j2"], ["link1", "link2", "link3"])
        state = client.get_obj_handle("ball")._state
        assert type_of(type(state)) == "ambf_msgs/RigidBodyState"
        assert (state.name.data, state.mass) == ("ball", 2.0)
        assert numbers(state.pInertia) == numbers(state.p_inertia) == [0.01] * 3
        assert client.ral.to_sec(state) == near(time.time(), 30)
    assert client.get_obj_names() == []
    with pytest.raises(SimulatorLost, match="closed"):
        marker.get_pos()
    assert not any(thread.name == "ambf_client" for thread in threading.enumerate())


def test_pose_setters_keep_the_half_that_they_do_not_set(client):
    marker = client.get_obj_handle("marker")
    marker.set_pos(4, 5, 6)
    until(lambda: marker.get_pose() == near([4, 5, 6, 0.1, 0.2, 0.3]))
    marker.set_rpy(0.5, 0, -1)
    until(lambda: marker.get_pose() == near([4, 5, 6, 0.5, 0, -1]))
    marker.pose_command(0, 0, 0, math.pi / 2, 0, math.pi / 2)  # Rx(yaw) Ry(pitch) Rz(roll)
    marker.set_pos(1, 1, 1)
    until(lambda: numbers(marker.get_pos()) + numbers(marker.get_rot()) == near([1, 1, 1, 0.5, -0.5, 0.5, 0.5]))


def test_twists_and_letting_go(client):
    ball = client.get_obj_handle("ball")
    ball.velocity_command(1, 0, 0, 0, 0, 2)
    ball.set_linear_vel(0, 3, 0)
    until(lambda: numbers(ball.get_linear_vel()) + numbers(ball.get_angular_vel()) == near([0, 3, 0, 0, 0, 2]))
    ball.set_force(0, 0, 0)
    client.get_world_handle().reset_bodies()
    until(lambda: client.get_world_handle().reset_bodies() or time.sleep(0.1) or ball.get_pos().y == 0)


def test_a_force_ends_by_itself_and_a_joint_command_stays(client):
    ball, base = client.get_obj_handle("ball"), client.get_obj_handle("base")
    base.set_joint_vel(2, 0.01)
    until(lambda: ball.set_force(4, 0, 0) or ball.get_linear_vel().x > 0.1)
    until(lambda: ball.get_linear_vel().x == (time.sleep(0.2) or ball.get_linear_vel().x))
    assert numbers(ball.get_force_command()) == [0, 0, 0]
    time.sleep(0.6)
    client.get_world_handle().reset()
    until(lambda: ball.get_linear_vel().x == 0 and base.get_joint_vel(2) == near(0.01))


@pytest.mark.parametrize("order", [(0, 1, 2), (2, 1, 0)])
def test_commands_to_different_joints_coexist_across_handles(client, order):
    settings = [("base", "j0", 0.1), ("link1", 0, 0.2), ("base", 2, 0.3)]
    for name, joint, position in (settings[index] for index in order):
        client.get_obj_handle(name).set_joint_pos(joint, position)
    until(lambda: client.get_obj_handle("base").get_all_joint_pos() == near([0.1, 0.2, 0.3], 1e-4))


@pytest.mark.parametrize(
    ("values", "indices", "reached"), [([0.1, 0.2, 0.3], [2, 0], [0.1, 0, 0.3]), ([0.1, 0.2], [2, 0], [0.2, 0, 0.1])]
)
def test_several_joints_by_ambfs_reading_or_paired(client, values, indices, reached):
    client.get_obj_handle("base").set_multiple_joint_pos(values, indices)
    until(lambda: client.get_obj_handle("base").get_all_joint_pos() == near(reached, 1e-4))


def test_bad_commands_change_nothing(client, capsys):
    base, world = client.get_obj_handle("base"), client.get_world_handle()
    base.set_joint_pos(0, 0.1)
    for command in (
        lambda: base.set_joint_pos(0, math.nan),
        lambda: base.set_multiple_joint_pos([0.5, math.inf], [0, 1]),
        lambda: base.set_multiple_joint_pos([0.5], [0, 1, 2]),
        lambda: base.set_pos(1, "two", 3),
        lambda: base.set_rot([0, 0, 1]),
        lambda: base.set_rpy(0, math.inf, 0),
        lambda: world.step(-1),
    ):
        with pytest.raises(CommandRefused):
            command()
    base.set_joint_pos("elbow", 1)
    base.set_joint_pos(3, 1)
    assert base.get_joint_pos("elbow") is None
    assert capsys.readouterr().out.count("ERROR") == 3
    until(lambda: base.get_pose() + base.get_all_joint_pos() == near([0] * 6 + [0.1, 0, 0], 1e-4))


def test_step_advances_exactly_and_every_handle_then_shows_that_step(client):
    base, idle, world = client.get_obj_handle("base"), client.get_obj_handle("link3"), client.get_world_handle()
    base.set_joint_vel(0, 0.5)
    until(lambda: base.get_joint_vel(0) == near(0.5))
    world.pause()
    step, position = world.get_sim_step(), base.get_joint_pos(0)
    for count in (1, 7, 300):
        world.step(count)
        step, position = step + count, position + 0.0005 * count
        assert (world.get_sim_step(), base.get_sim_step(), idle.get_sim_step()) == (step,) * 3
        assert base.get_joint_pos(0) == near(position)
    time.sleep(2.2)  # longer than any watchdog
    assert world.get_sim_step() == step
    world.resume()
    until(lambda: world.get_sim_step() > step + 100)


def test_throttling_passes_the_set_number_of_steps_for_each_update(client):
    world = client.get_obj_handle("World")
    world.set_timeout(60)
    world.enable_throttling(True)
    world.set_num_step_skips(7)
    world.update()
    until(lambda: world.get_sim_step() == (time.sleep(0.2) or world.get_sim_step()))
    held = world.get_sim_step()
    for number in (1, 2, 3):
        world.update()
        until(lambda number=number: world.get_sim_step() >= held + 7 * number)
    assert world.get_sim_step() == held + 21
    world.pub_flag = False
    until(lambda: world.get_sim_step() > held + 100)


def test_threads_share_one_client(client):
    base, failures = client.get_obj_handle("base"), []

    def work(index):
        try:
            for number in range(300):
                base.set_joint_pos(index, 0.001 * number)
                assert len(base.get_all_joint_pos()) == 3
        except Exception as error:
            failures.append(error)

    threads = [threading.Thread(target=work, args=(index,)) for index in range(3)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert not failures
    until(lambda: base.get_all_joint_pos() == near([0.299] * 3, 1e-4))


def test_ral_reaches_the_objects_topics(client):
    node, states = client.get_ral().create_child("ambf/env"), []
    subscriber = node.subscriber("base/State", RigidBodyState, states.append)
    publisher = node.publisher("link2/Command", RigidBodyCmd)
    node.spin()
    node.check_connections(30)
    assert node.get_topic_name(publisher) == "/ambf/env/link2/Command"
    assert "RigidBodyState" in dict(node.get_published_topics())["/ambf/env/ball/State"]
    command = RigidBodyCmd(joint_cmds=[0.25], joint_cmds_types=[RigidBodyCmd.TYPE_POSITION])
    command.header.stamp = node.now_msg()
    until(lambda: publisher.publish(command) or (states and states[-1].joint_positions[2] == near(0.25, 1e-4)))
    assert isinstance(states[-1], RigidBodyState)
    assert node.to_sec(node.now() - node.create_duration(1.5)) == near(node.to_sec(states[-1]) - 1.5, 1)
    assert node.to_sec(node.create_time()) == 0
    for end in (subscriber, publisher):
        end.unregister()


def test_ral_carries_a_scripts_own_latched_topic(client):
    node, heard = client.ral, []
    publisher = node.publisher("mine/goal", RigidBodyCmd, latch=True)
    publisher.publish(RigidBodyCmd(joint_cmds=[0.5]))
    node.subscriber("mine/goal", RigidBodyCmd, heard.append, latch=True)
    until(lambda: heard)
    assert list(heard[0].joint_cmds) == [0.5]
