"""Channels, timed commands, claims, and lock-step between several clients."""

import random
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from adf import attached, body, box, joint, xyz
from ambf_client import CommandRefused
from ambf_sim import CommandError
from processes import wait_until

ROBOTS = {"a": body(0), "b": body(0, (3, 0, 0)), "c": body(0, (0, 5, 0))}
A, B, C = (f"/ambf/env/{name}" for name in ROBOTS)


def broadcast(build, count, listeners=(B,), seed=0, **keys):
    world = build(ROBOTS, channels={"radio": keys})
    world.variables["seed"], radio = seed, world["radio"]
    for each in listeners:
        radio.join(each)
    for number in range(count):
        radio.say(A, str(number))
    world.step(200)
    return [int(each.text) for each in radio.hear(B)]


def test_messages_arrive_in_order_unless_noise_is_asked_for_and_that_repeats(build):
    assert broadcast(build, 10_000) == list(range(10_000))
    lossy = broadcast(build, 10_000, loss=0.2)
    assert abs(len(lossy) - 8000) <= 120 and lossy == sorted(lossy)
    assert lossy == broadcast(build, 10_000, (C, B), loss=0.2) != broadcast(build, 10_000, seed=1, loss=0.2)
    shuffled = broadcast(build, 100, jitter=0.1)
    assert shuffled != sorted(shuffled) == list(range(100))


def test_range_size_and_rate_limit_and_a_snapshot_of_what_is_under_way(build, tmp_path):
    keys = {"range": 4, "size limit": 4, "rate limit": 25, "delay": 0.05}
    world, other = (build(ROBOTS, channels={"radio": keys}) for _ in range(2))
    radio = world["radio"]
    assert [radio.hear(each) for each in (A, B, C)] == [[]] * 3
    with pytest.raises(CommandError, match="6 bytes is past the 'size limit' of 4"):
        radio.say(A, "ééé")
    sent = []
    for text in ("<a'\n", "no", "yes"):
        sent.append(radio.say(A, text))
        world.step(20)
    assert sent == [True, False, True] and radio.hear(B) == [(0, A, "<a'\n")]
    world.variables["channels.radio.range"] = 10
    world.snapshot().save(tmp_path / "saved")
    other.restore(tmp_path / "saved")
    other.step(40)
    assert [other["radio"].hear(each) for each in (A, B, C)] == [[], [(0.04, A, "yes")], []]
    assert other.variables["channels.radio.range"] == 10
    other.remove("model1")
    assert "channels.radio.range" not in other.variables


@pytest.fixture
def yard(model_file):
    """Two boxes that can meet, each with a hook; and a slider."""
    bodies = {"one": box(mass=0.5, at=(0, 0, 1)), "two": box(mass=0.5, at=(0.15, 0.02, 1)), "rail": body(0)}
    return model_file(
        bodies | {"cart": body()},
        {"slide": joint("prismatic", "rail", "cart")},
        actuators={"hook": attached("Constraint", "one")},
        channels={"near": {}, "far": {"delay": 0.1}},
        gravity=xyz((0, 0, 0)),
    )


def agent(simulator, name):
    client = simulator.client()
    client.get_world_handle().claim(name)
    return client.get_world_handle(), client.get_obj_handle(name)


@pytest.mark.parametrize("flags", [(), ("-p", "130")])
def test_a_timed_force_gives_its_impulse_and_then_the_earlier_command_returns(start, yard, flags):
    client = start("-a", yard, "--lock-step", *flags).client()
    world, ball, rail = client.get_world_handle(), client.get_obj_handle("two"), client.get_obj_handle("rail")
    rail.set_joint_vel(0, 0.5)
    with ball.lasting(0.1), rail.lasting(0.2):
        ball.set_force(10, 0, 0)
        assert ball.get_pos().x == 0.15
        rail.set_joint_vel(0, -0.25)
    speeds = []
    while world.get_sim_time() < 0.7:
        world.step(20)
        speeds.append(rail.get_joint_vel(0))
    assert ball.get_linear_vel().x == pytest.approx(2, abs=1e-9) and ball.get_force_command().x == 0
    assert (speeds[0], speeds[-1]) == pytest.approx((-0.25, 0.5), abs=1e-6)


def test_only_its_agent_controls_a_robot_which_goes_neutral_when_that_leaves(start, yard, capfd):
    simulator = start("-a", yard, "--lock-step")
    coach, owner = simulator.client(), simulator.client()
    coach.get_obj_handle("one").set_linear_vel(0, 0, 1)
    coach.get_world_handle().step(0)
    owner.get_world_handle().claim("rail", "one")
    with pytest.raises(CommandRefused, match="has already claimed '/ambf/env/cart'"):
        coach.get_world_handle().claim("cart")
    for refused in ("reset", "pause"):
        with pytest.raises(CommandRefused, match="only control its own robots"):
            getattr(owner.get_world_handle(), refused)()
    owner.get_obj_handle("rail").set_joint_effort(0, 2)
    owner.get_obj_handle("two").set_linear_vel(0, 0, 1)
    assert "rail" in owner.get_world_handle().console("agents")
    coach.get_obj_handle("hook").actuate("two")
    coach.get_world_handle().step(100)
    said = capfd.readouterr().err
    assert "two is no part of a robot that this client has claimed" in said and "hook belongs to the agent of" in said
    assert [coach.get_obj_handle(name).get_pos().z for name in ("one", "two")] == [1, 1]
    owner.clean_up()
    wait_until(lambda: coach.get_world_handle().get_variable("agents.connected") == 0)
    coach.get_world_handle().step(100)
    assert coach.get_obj_handle("rail").get_joint_vel(0) == pytest.approx(0.2, rel=1e-3)


def together(function, *columns):
    """A thread that waits for a failed one is not awaited: it ends with the simulator."""
    pool = ThreadPoolExecutor()
    try:
        return list(pool.map(function, *columns, timeout=60))
    finally:
        pool.shutdown(wait=False)


def play(simulator, name, nap):
    """Each steers at the other, so that any difference grows."""
    (world, own), draw, seen = agent(simulator, name), random.Random(name), []
    for cycle in range(30):
        time.sleep(nap * draw.random() ** 4)
        here = own.get_pos()
        heard = [(each.text, cycle) for channel in ("near", "far") for each in world.hear(channel)]
        own.set_force(5 * (0.07 - here.x), len(heard) * 0.01, 0)
        time.sleep(nap * draw.random() ** 4)
        for channel in ("near", "far") * (cycle in (0, 3)):
            world.say(f"{channel} {cycle}", channel)
        seen.append((world.get_sim_time(), here.x, here.y, own.get_rot().z, heard))
        world.end_turn()
    return seen


def test_lock_step_gives_the_same_run_whoever_sleeps_and_at_any_speed(start, yard):
    runs = []
    for flags, naps in ((["--free-run"], (0, 0)), (["-s", "3"], (0.05, 0)), (["-s", "0.8"], (0, 0.02))):
        simulator = start("-a", yard, "--agents", 2, *flags)
        runs.append(together(play, [simulator] * 2, ("one", "two"), naps))
    assert runs[0] == runs[1] == runs[2]
    times, _, _, turns, heard = zip(*runs[0][0], strict=True)
    assert times == pytest.approx(np.arange(30) * 0.02) and abs(turns[-1]) > 1e-3
    assert [each for some in heard for each in some] == [("near 0", 1), ("near 3", 4), ("far 0", 6), ("far 3", 9)]


def test_a_late_agent_is_named_and_its_last_command_stands(start, yard):
    simulator = start("-a", yard, "--agents", 2, "--free-run", "--set", "agents.cycle=0.3")
    (quick, _), (slow, rail), coach = agent(simulator, "one"), agent(simulator, "rail"), simulator.client()
    rail.set_joint_effort(0, 1)
    together(lambda world: world.end_turn(), (quick, slow))
    coach.get_world_handle().set_variable("agents.timeout", 0.05)
    for _ in range(4):
        quick.end_turn()
    coach.get_world_handle().pause()
    assert simulator.log.count("the agent of /ambf/env/rail is late") == 1
    assert rail.get_joint_vel(0) == pytest.approx(slow.get_sim_time(), rel=1e-3) and slow.get_sim_time() > 1.49


def test_the_speed_changes_no_state_and_turns_work_by_the_clock_too(start, yard):
    ends = []
    for speed in (0.5, 4):
        client = start("-a", "four_bar", "--agents", 1, "-s", speed, "--set", "agents.cycle=0.3").client()
        client.get_world_handle().claim("crank")
        client.get_world_handle().end_turn()
        ends.append(client.get_obj_handle("four_bar/frame").get_all_joint_pos())
    assert ends[0] == ends[1] and any(ends[0])
    simulator = start("-a", yard)
    world, _ = agent(simulator, "one")
    before = world.get_sim_time()
    for _ in range(3):
        world.end_turn()
    assert world.get_sim_time() > before + 0.04
    with pytest.raises(CommandRefused, match=r"has 2 channels. Name one of"):
        world.say("hello")
    simulator.client().get_world_handle().console("remove /one")
    wait_until(lambda: world.get_variable("agents.connected") == 0)


def test_a_newer_command_ends_a_timed_one_and_a_claim_ends_only_those_of_other_things(start, yard, capfd):
    simulator = start("-a", yard, "--lock-step")
    client, coach = simulator.client(), simulator.client().get_world_handle()
    world, (one, two, rail) = client.get_world_handle(), map(client.get_obj_handle, ("one", "two", "rail"))
    rail.set_joint_effort(0, 1)
    world.claim("one")
    with one.lasting(1):
        one.set_force(0, 0, 1)
    world.claim("one")
    coach.step(100)
    one.set_force(0, 0, 0)
    world.get_variable("time")
    coach.step(100)
    world.get_variable("time")
    assert (one.get_linear_vel().z, rail.get_joint_vel(0)) == pytest.approx((0.2, 0), abs=1e-6)
    other, _ = agent(simulator, "two")
    client.get_obj_handle("hook").actuate("two")
    world.get_variable("time")
    assert "two belongs to the agent of" in capfd.readouterr().err and other and two


def test_no_agent_waits_for_ever_for_one_that_never_plays_or_a_world_that_has_diverged(start, yard):
    simulator = start("-a", yard, "--agents", 2, "--free-run", "--set", "agents.timeout=0.05")
    (world, own), _ = agent(simulator, "one"), agent(simulator, "rail")
    world.end_turn()
    simulator.client().get_world_handle().set_variable("agents.timeout", 1000)
    world.end_turn()
    own.set_force(1e9, 0, 0)
    for _ in range(2):
        with pytest.raises(CommandRefused, match="diverged"):
            world.end_turn()
