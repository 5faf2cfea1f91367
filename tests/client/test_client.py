"""What only the socket offers the client. client_suite.py has what every transport does."""

import math
import signal
import threading
import time

import pytest

from adf import ARM, FOUR_BAR, ROOT
from ambf_client import Client, ClientError, CommandRefused, SimulatorLost, SimulatorNotFound
from ambf_msgs.msg import RigidBodyCmd
from ambf_sim import World
from processes import wait_until
from suites import BLOCK_X


@pytest.fixture
def simulator(start, rig):
    return start("-a", rig, "--lock-step")


@pytest.fixture
def client(simulator):
    return simulator.client()


def numbers(vector):
    return [getattr(vector, key) for key in "xyzw" if hasattr(vector, key)]


def test_a_force_ends_a_tenth_of_a_second_after_the_last_setter_and_joint_commands_stay(client):
    ball, base, world = client.get_obj_handle("ball"), client.get_obj_handle("base"), client.get_world_handle()
    ball.set_force(4, 0, 0)
    base.set_joint_effort(2, 0.5)
    world.step(60)
    ball.set_torque(0, 0, 0.01)
    world.step(1940)
    assert ball.get_linear_vel().x == pytest.approx(4 / 2 * 0.16)
    assert ball.get_angular_vel().z == pytest.approx(0.1)
    assert numbers(ball.get_force_command()) == [0, 0, 0]
    assert base.get_joint_vel(2) == pytest.approx(0.5 * 2.0)


@pytest.mark.parametrize("order", [(0, 1, 2), (2, 1, 0), (1, 2, 0)])
def test_commands_to_different_joints_coexist_across_handles_and_clients(simulator, client, order):
    other = simulator.client()
    setters = [
        lambda: other.get_obj_handle("base").set_joint_pos("j0", 0.1),
        lambda: client.get_obj_handle("link1").set_joint_pos(0, 0.2),
        lambda: client.get_obj_handle("base").set_joint_pos(2, 0.3),
    ]
    for index in order:
        setters[index]()
    other.get_obj_handle("base").get_pos()  # a round trip, so that its command has arrived
    client.get_world_handle().step(3000)
    assert client.get_obj_handle("base").get_all_joint_pos() == pytest.approx([0.1, 0.2, 0.3], abs=1e-5)


def test_the_newer_command_for_a_joint_wins_and_the_older_returns_when_it_leaves(simulator, client):
    base, link, world = client.get_obj_handle("base"), client.get_obj_handle("link1"), client.get_world_handle()
    base.set_joint_pos("j1", 0.5)
    link.set_joint_pos("j1", 0.2)
    base.set_joint_pos("j0", 0.1)
    world.step(3000)
    assert base.get_joint_pos("j1") == pytest.approx(0.2, abs=1e-5)
    other = simulator.client()
    other.get_obj_handle("base").set_joint_pos("j1", -0.4)
    other.get_world_handle().step(3000)
    world.step(0)
    assert base.get_joint_pos("j1") == pytest.approx(-0.4, abs=1e-5)
    other.clean_up()
    world.step(4000)
    assert base.get_joint_pos("j1") == pytest.approx(0.2, abs=1e-5)


def test_a_command_edited_directly_is_sent_or_refused_whole(client, capsys):
    base, world = client.get_obj_handle("base"), client.get_world_handle()
    base._cmd.joint_cmds_types, base._cmd.joint_cmds = [RigidBodyCmd.TYPE_VELOCITY] * 2, [0.5, 0.25]
    base.run_publisher()
    world.step(1000)
    base._cmd.joint_cmds = [9.0, math.nan]
    base.run_publisher()
    world.step(1000)
    assert base.get_all_joint_vel() == pytest.approx([0.5, 0.25, 0])
    assert "refused" in capsys.readouterr().err


def test_pub_flag_hands_the_body_to_the_watchdog(simulator, client):
    base, world = client.get_obj_handle("base"), client.get_world_handle()
    base.set_joint_effort(2, 1.0)
    world.step(1)
    base.pub_flag = False
    wait_until(lambda: world.step(100) or "WatchDog expired" in simulator.log)
    speed = base.get_joint_vel(2)
    world.step(500)
    assert base.get_joint_vel(2) == speed


def test_a_slow_thinker_gets_the_same_trajectory_as_a_quick_one_and_as_a_world_in_process(start):
    def drive(pause):
        client = start("--lock-step", "-l", "1").client()
        arm, block, world = client.get_obj_handle("arm/base"), client.get_obj_handle("block"), client.get_world_handle()
        samples = []
        for number in range(3):
            arm.set_joint_pos("shoulder", 0.2 * number)
            block.set_force(1.0, 0.5, 0)
            time.sleep(pause)
            world.step(70)
            samples.append([*arm.get_all_joint_pos(), *numbers(block.get_pos())])
        return samples

    quick = drive(0)
    assert drive(2) == quick
    with World() as world:
        world.load_launch(ROOT / "launch" / "launch.yaml", [1])
        for number in range(3):
            world["arm/base"].set_joint_positions({"shoulder": 0.2 * number})
            world["block"].set_wrench((1.0, 0.5, 0))
            world.step(70)
        assert [*world["arm/base"].joint_positions, *world["block"].position] == quick[-1]


def test_reset_keeps_time_and_a_held_pose(client):
    ball, marker, world = client.get_obj_handle("ball"), client.get_obj_handle("marker"), client.get_world_handle()
    ball.set_force(1, 0, 0)
    marker.set_pos(0, 0, 0)
    world.step(500)
    world.reset_bodies()
    assert (ball.get_pos().x, ball.get_linear_vel().x, marker.get_pos().z) == (0, 0, 0)
    assert world._state.sim_time == pytest.approx(0.5)


def test_models_are_added_and_removed_while_running(start):
    client = start("-l", "0").client()
    world, frame = client.get_world_handle(), client.get_obj_handle("frame")
    frame.set_joint_vel("crank", 2.0)
    name = world.load_model(ARM)
    arm = client.get_obj_handle("arm/base")
    arm.set_joint_pos("waist", 0.5)
    wait_until(lambda: abs(arm.get_joint_pos("waist") - 0.5) < 1e-3)
    assert arm.get_sim_step() < world.get_sim_step()
    with pytest.raises(CommandRefused, match="no such file"):
        world.load_model(ARM.with_name("arms.yaml"))
    world.remove_model(name)
    with pytest.raises(ClientError, match="removed"):
        arm.get_pos()
    with pytest.raises(CommandRefused, match=FOUR_BAR.stem):
        world.remove_model("nothing")
    world.step(100)
    assert frame.get_joint_vel("crank") == pytest.approx(2.0, abs=1e-3)


def test_no_simulator_is_a_clear_error(socket_folder):
    with pytest.raises(SimulatorNotFound, match=r"absent\.sock.*Start ambf_simulator"):
        Client(max_discovery_attempts=0, endpoint=socket_folder / "absent.sock").connect()


def test_a_simulator_that_dies_is_a_clear_error_and_refresh_finds_the_next(simulator, client, start):
    ball, world = client.get_obj_handle("ball"), client.get_world_handle()
    threading.Timer(0.3, simulator.process.send_signal, [signal.SIGKILL]).start()
    for action in (lambda: world.step(10**9), ball.get_pos, lambda: ball.set_force(1, 0, 0)):
        with pytest.raises(SimulatorLost, match="has stopped"):
            action()
    wait_until(client.is_shutdown)
    start(AMBF_ENDPOINT=str(simulator.endpoint))
    client.refresh()
    assert client.get_obj_handle("block").get_pos().x == BLOCK_X


def test_a_grasp_of_an_unclear_name_is_refused_with_the_candidates(start, workshop, capsys):
    client = start("-a", workshop, "--lock-step").client()
    hook = client.get_obj_handle("hook")
    hook.actuate("crat")
    client.get_world_handle().step()
    assert "matches '/ambf/env/crate', '/ambf/env/crate2'" in capsys.readouterr().err
    assert not hook.is_actuated()
