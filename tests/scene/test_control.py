"""Joint and Cartesian commands against ADF's control laws."""

import itertools
import math

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from adf import G, body, box, floor, joint, joint_of, named, state_of, trace
from ambf_sim import AmbfError, CommandError, DivergenceError, NameLookupError

NO_GRAVITY = (0, 0, 0)


@pytest.fixture
def rig(build):
    """A post with one joint, and a load of 2 kg and 0.01 kg m^2 on it."""

    def make(kind="revolute", gravity=NO_GRAVITY, load=None, **keys):
        world = build(
            {"post": body(0), "load": load or body(2.0)},
            {"j": joint(kind, "post", "load", axis=(0, 0, 1), **keys)},
            gravity,
        )
        return world, named(world, "post"), joint_of(world, "j")

    return make


def test_default_controller_settles_with_a_time_constant_of_a_fifth_second(rig):
    world, post, hinge = rig()
    post.set_joint_positions({"j": 1.0})
    world.step(200)
    assert hinge.position == pytest.approx(1 - 1 / math.e, rel=5e-3)


def lag_behind_a_ramp(world, command, read, intervals, speed=0.5):
    """The mean time by which it trails the latest target, in the last of three seconds."""
    errors, intervals = [], itertools.cycle(intervals)
    while world.time < 3:
        command(target := speed * world.time)
        errors += [*(target - trace(world, read, next(intervals)))]
    return np.mean(errors[-1000:]) / speed


@pytest.mark.parametrize("intervals", [(1,), (8,), (50,), (1, 19, 4, 16)], ids=str)
@pytest.mark.parametrize(
    ("keys", "lag"),
    [
        ({}, 1 / 10),
        ({"controller": {"P": 40, "I": 0, "D": 3}, "controller_output_type": "VELOCITY"}, 1 / 40),
        ({"controller": {"P": 2000, "I": 0, "D": 150}}, 0),
        ({"controller": {"P": 2e7, "I": 0, "D": 1e6}}, 0),
    ],
)
def test_a_joint_trails_a_ramp_as_far_as_ambfs_law_says_at_any_rate_of_commands(rig, keys, lag, intervals):
    world, _, slider = rig("prismatic", max_motor_impulse=50, **keys)
    assert lag_behind_a_ramp(world, slider.set_position, lambda: slider.position, intervals) == pytest.approx(
        lag, abs=0.002
    )


def test_a_joint_follows_a_sine_as_the_transfer_function_of_ambfs_law(rig):
    world, _, slider = rig("prismatic", controller={"P": 200, "I": 0, "D": 30})
    s, errors = 2j * math.pi, []
    gain = (200 + 30 * s) / (2.0 * s * s + 30 * s + 200)
    for step in range(1, 3001):
        slider.set_position(0.1 * math.sin(2 * math.pi * step / 1000))
        world.step()
        errors.append(slider.position - (0.1 * gain * np.exp(s * world.time)).imag)
    assert np.abs(errors[2000:]).max() < 0.001


@pytest.mark.parametrize("interval", [10, 20, 50])
def test_a_sampled_sine_is_followed_nearly_as_closely_as_by_ambfs_own_steps(rig, interval):
    world, _, hinge = rig(controller={"P": 50, "I": 0, "D": 5})
    ours, theirs, position, velocity, before = [], [], 0.0, 0.0, 0.0
    for step in range(3000):
        if step % interval == 0:
            hinge.set_position(target := 0.5 * math.sin(2 * math.pi * step / 1000))
        world.step()
        velocity += (50 * (target - position) + 5 * (target - position - before) / 0.001) / 0.01 * 0.001
        before, position = target - position, position + velocity * 0.001
        ours.append(target - hinge.position)
        theirs.append(target - position)
    assert np.abs(ours[2000:]).max() < np.abs(theirs[2000:]).max() + 0.5 * 2 * math.pi * interval / 2000


@pytest.mark.parametrize("targets", [(0.4, 0.8), (0.4, 0.8, 0.0), (0.8, 0.0)])
def test_a_few_jumps_in_a_row_are_no_motion(rig, targets):
    world, _, hinge = rig(controller={"P": 1000, "I": 0, "D": 100})
    readings = []
    for target in (0.0, *targets, *[targets[-1]] * 300):
        hinge.set_position(target)
        readings += [*trace(world, lambda: (hinge.position, hinge.velocity), 2)]
    positions, speeds = np.transpose(readings)
    assert np.abs(speeds).max() <= 0.8 * 1000 / 100 and -0.01 < positions.min() <= positions.max() < 0.8


def test_a_free_joint_follows_a_target_that_wraps_round(rig):
    world, _, hinge = rig()
    speeds = []
    for step in range(1000):
        hinge.set_position(math.remainder(0.02 * step, math.tau))
        speeds += [*trace(world, lambda: hinge.velocity, 5)]
    assert speeds[2000:] == pytest.approx([4.0] * 3000, rel=0.015)


def test_a_jump_in_a_moving_target_flings_nothing(rig):
    world, _, hinge = rig(load=body(0.01, inertia=(1e-7, 1e-7, 1e-7)), controller={"P": 2000, "I": 0, "D": 100})
    for step in range(100):
        hinge.set_position(1e-4 * step)
        world.step()
    hinge.set_position(1.0)
    positions = trace(world, lambda: hinge.position, 1000)
    assert np.diff(positions, prepend=0.01).max() < 1.1e-3 * 2000 / 100 and positions.max() <= 1.0


@pytest.mark.parametrize("seed", range(5))
def test_stiff_gains_stay_within_reach_of_wild_targets_and_settle(rig, seed):
    random = np.random.default_rng(seed)
    p = 10 ** random.uniform(3, 8)
    gains = {"P": p, "I": 0, "D": p * 10 ** random.uniform(-4, -1)}
    world, _, hinge = rig(load=body(0.01, inertia=(1e-6, 1e-6, 1e-6)), limits=(-9, 9), controller=gains)
    for target in random.uniform(-1, 1, 100):
        hinge.set_position(target)
        assert np.abs(trace(world, lambda: hinge.position, random.integers(1, 30))).max() < 2
    world.step(2000)
    assert hinge.position == pytest.approx(target, abs=1e-6)


@pytest.mark.parametrize(
    ("controller", "lag"), [(None, 0.1), ({"linear": {"P": 900, "D": 90}, "angular": {"P": 9, "D": 1}}, 0)]
)
@pytest.mark.parametrize("is_turn", [False, True])
def test_a_body_trails_a_moving_pose_as_far_as_ambfs_law_says(build, controller, lag, is_turn):
    world = build({"tool": body(**{"controller": controller} if controller else {})}, gravity=NO_GRAVITY)
    tool = named(world, "tool")

    def command(value):
        tool.set_pose((value, 0, 0), Rotation.from_euler("z", value).as_quat())

    def read():
        return Rotation.from_quat(tool.quaternion).as_rotvec()[2] if is_turn else tool.position[0]

    assert lag_behind_a_ramp(world, command, read, (10,)) == pytest.approx(lag, abs=0.002)


def test_a_snapshot_between_two_targets_keeps_their_velocity(build, tmp_path):
    world = build({"post": body(0), "load": body(), "tool": body()}, {"j": joint("revolute", "post", "load")})

    def follow(numbers):
        for number in numbers:
            world.step(4)
            joint_of(world, "j").set_position(0.01 * number)
            named(world, "tool").set_pose((0.01 * number, 0, 0))
            world.step(3)
        return state_of(world)

    follow(range(20))
    world.snapshot().save(tmp_path / "saved")
    went_on = follow(range(20, 25))
    world.step(500)
    world.restore(tmp_path / "saved")
    assert np.array_equal(follow(range(20, 25)), went_on)


@pytest.mark.parametrize(
    "command",
    [
        lambda post: post.set_joint_positions([0]),
        lambda post: post.set_joint_velocities([0]),
        lambda post: post.set_joint_efforts([2 * G]),
    ],
)
@pytest.mark.parametrize("keys", [{}, {"controller": {"P": 2e4, "I": 0, "D": 400}}])
def test_joint_efforts_are_what_holds_the_weight_until_it_is_let_go(rig, keys, command):
    world, post, _ = rig("prismatic", (0, 0, -G), **keys)
    command(post)
    world.step(500)
    saved = world.snapshot()
    assert post.joint_efforts == pytest.approx([2 * G], rel=1e-4)
    post.release()
    world.step()
    assert post.joint_efforts == [0]
    world.restore(saved)
    assert post.joint_efforts == pytest.approx([2 * G], rel=1e-4)


def test_motor_impulse_bounds_the_effort(rig):
    world, post, slider = rig("prismatic", max_motor_impulse=0.004)
    post.set_joint_velocities([100.0])
    world.step(500)
    assert slider.velocity == pytest.approx(4.0 / 2.0 * 0.5)


def test_effort_accelerates_child_and_parent_oppositely(build):
    world = build({"a": body(1.0), "b": body(4.0)}, {"j": joint("prismatic", "a", "b")}, NO_GRAVITY)
    named(world, "a").set_joint_efforts([2.0])
    world.step(1000)
    assert [named(world, name).linear_velocity[1] for name in "ab"] == pytest.approx([-2.0, 0.5])


@pytest.mark.parametrize("p", [200, 2e4, 2e7])
def test_effort_gains_hold_a_weight_at_weight_over_p(rig, p):
    world, post, slider = rig("prismatic", (0, 0, -G), controller={"P": p, "I": 0, "D": math.sqrt(p) * 2})
    post.set_joint_positions([0.1])
    world.step(3000)
    assert slider.position - 0.1 == pytest.approx(-2 * G / p, rel=1e-3)


def test_gains_far_too_stiff_for_the_step_are_stable(rig):
    world, post, hinge = rig(load=body(0.01, inertia=(1e-7, 1e-7, 1e-7)), controller={"P": 2000, "I": 0, "D": 0})
    post.set_joint_positions([0.5])
    positions = trace(world, lambda: hinge.position, 200)
    assert positions.max() < 0.501
    assert positions[-1] == pytest.approx(0.5, abs=1e-6)


def test_integral_gain_removes_the_sag(rig):
    world, post, slider = rig("prismatic", (0, 0, -G), controller={"P": 400, "I": 1500, "D": 60})
    post.set_joint_positions([0.1])
    world.step(4000)
    assert slider.position == pytest.approx(0.1, abs=1e-5)


def test_a_free_joint_turns_the_short_way_and_reports_a_wrapped_angle(rig):
    world, post, hinge = rig()
    post.set_joint_positions([3.0])
    world.step(3000)
    post.set_joint_positions([-3.0])
    positions = trace(world, lambda: hinge.position, 3000)
    assert np.abs(positions).min() > 2.99
    assert positions[-1] == pytest.approx(-3.0, abs=1e-4)


@pytest.mark.parametrize(("target", "reached"), [(4.0, 4.0), (9.0, 4.2), (-9.0, -1.0)])
def test_targets_are_clamped_to_limits_that_may_pass_pi(rig, target, reached):
    world, post, hinge = rig(limits=(-1.0, 4.2))
    post.set_joint_positions([target])
    world.step(3000)
    assert hinge.position == pytest.approx(reached, abs=1e-4)


@pytest.mark.parametrize(("limits", "end"), [((-0.5, 0.7), 0.7), ((0.3, 0.3), 0.3), ((1, -1), 2.0), ((-4, 4), 2.0)])
def test_limits_stop_lock_or_free_a_joint(rig, limits, end):
    world, post, hinge = rig(limits=limits)
    post.set_joint_efforts([0.01])
    world.step(2000)
    assert hinge.position == pytest.approx(end, abs=2e-3)


def test_a_joint_placed_past_a_stop_is_not_flung(rig):
    world, _, hinge = rig(limits=(1.0, 2.0))
    assert hinge.position == pytest.approx(0.0)
    world.step(100)
    assert (hinge.position, hinge.velocity) == pytest.approx((1.0, 0.0), abs=1e-9)


def test_release_leaves_a_joint_limp(rig):
    world, post, slider = rig("prismatic", (0, 0, -G), controller={"P": 1e4, "I": 10, "D": 300})
    post.set_joint_positions([0.0])
    world.step(1000)
    post.release()
    world.step(100)
    assert slider.velocity == pytest.approx(-G * 0.1, rel=1e-3)


def test_a_disabled_motor_ignores_positions_and_says_so_once(rig, caplog):
    world, post, hinge = rig(enable_motor=False)
    for _ in range(3):
        post.set_joint_positions([1.0])
    world.step(100)
    assert hinge.position == 0
    assert caplog.text.count("enable motor") == 1


@pytest.mark.parametrize("controller", [None, {"linear": {"P": 5e5, "D": 2e4}, "angular": {"P": 3e3, "D": 100}}])
def test_a_pose_command_brings_the_body_frame_there(build, controller):
    keys = {"inertial_offset": {"position": {"x": 0.1, "y": 0, "z": 0}}} | (
        {"controller": controller} if controller else {}
    )
    world = build({"tool": body(0.05, inertia=(1e-6, 2e-6, 3e-6), **keys)})
    goal = Rotation.from_euler("xyz", (2.0, -0.5, 1.0))
    named(world, "tool").set_pose((0.3, -0.2, 0.5), goal.as_quat())
    world.step(3000)
    assert named(world, "tool").position == pytest.approx([0.3, -0.2, 0.5], abs=1e-4)
    assert (Rotation.from_quat(named(world, "tool").quaternion) * goal.inv()).magnitude() < 1e-4


def test_cartesian_force_gains_are_a_spring(build):
    world = build({"tool": body(2.0, controller={"linear": {"P": 500, "D": 60}, "angular": {"P": 5, "D": 1}})})
    named(world, "tool").set_pose((0, 0, 0))
    world.step(3000)
    assert named(world, "tool").position[2] == pytest.approx(-2 * G / 500, rel=1e-4)
    named(world, "tool").release()
    world.step(100)
    assert named(world, "tool").linear_velocity[2] == pytest.approx(-G * 0.1, rel=1e-4)


def test_a_pose_command_does_not_push_through_the_floor(build):
    world = build({"ground": floor(), "tool": box(at=(0, 0, 0.2))})
    named(world, "tool").set_pose((0, 0, -0.5))
    world.step(2000)
    assert named(world, "tool").position[2] == pytest.approx(0.05, abs=1e-3)


def test_a_pose_command_on_a_link_moves_its_joint(rig):
    world, _, slider = rig("prismatic")
    named(world, "load").set_pose((0, 0, 0.4))
    world.step(3000)
    assert slider.position == pytest.approx(0.4, abs=1e-4)


def test_a_static_body_is_placed_at_once_and_carries_its_links(rig):
    world, post, _ = rig(at=(1, 0, 0))
    post.set_pose((0, 0, 2), Rotation.from_euler("z", math.pi / 2).as_quat())
    assert named(world, "load").position == pytest.approx([0, 1, 2])
    post.set_twist((0.5, 0, 0), (0, 0, math.pi / 2))
    world.step(1000)
    assert post.position == pytest.approx([0.5, 0, 2])
    assert named(world, "load").position == pytest.approx([-0.5, 0, 2])
    post.release()
    world.step(10)
    assert post.position == pytest.approx([0.5, 0, 2])
    assert not post.linear_velocity.any()


BAD_COMMANDS = {
    "nan": lambda post, load: post.set_joint_positions({0: math.nan}),
    "infinite": lambda post, load: post.set_joint_efforts([math.inf]),
    "text": lambda post, load: post.set_joint_velocities({0: "1"}),
    "too many": lambda post, load: post.set_joint_positions([1, 2]),
    "nested": lambda post, load: post.set_joint_positions([[1, 2], 3]),
    "a number": lambda post, load: post.set_joint_positions(1.0),
    "one bad among good": lambda post, load: post.set_joint_positions({"j": 1.0, 5: 1.0}),
    "negative index": lambda post, load: post.set_joint_positions({-1: 1.0}),
    "short position": lambda post, load: post.set_pose((1, 2)),
    "nan quaternion": lambda post, load: post.set_pose((1, 2, 3), (0, 0, math.nan, 1)),
    "nan torque": lambda post, load: load.set_wrench((1, 0, 0), (0, 0, math.nan)),
    "none": lambda post, load: load.set_twist(None),
}


@pytest.mark.parametrize("command", BAD_COMMANDS.values(), ids=BAD_COMMANDS)
def test_a_bad_command_is_refused_and_changes_nothing(rig, command):
    runs = []
    for is_disturbed in (False, True):
        world, post, _ = rig()
        post.set_joint_positions([0.3])
        if is_disturbed:
            with pytest.raises(CommandError):
                command(post, named(world, "load"))
        world.step(100)
        runs.append(state_of(world))
    assert np.array_equal(*runs)


def test_an_unknown_joint_name_gets_the_nearest(build):
    world = build({"post": body(0), "load": body()}, {"elbow": joint("revolute", "post", "load")})
    with pytest.raises(NameLookupError, match="Did you mean 'elbow'"):
        named(world, "post").set_joint_positions({"elbwo": 1})


def test_divergence_names_the_body_and_a_reset_recovers(build):
    world = build({"calm": body(), "wild": body(1e-3)})
    named(world, "wild").set_wrench((1e12, 0, 0), (1e12, 1e12, 0))
    with pytest.raises(DivergenceError, match="/ambf/env/wild") as caught:
        world.step(1000)
    assert isinstance(caught.value, AmbfError)
    world.release()
    world.reset()
    world.step(100)
    assert named(world, "wild").linear_velocity == pytest.approx([0, 0, -G * 0.1])


def test_a_far_target_is_no_divergence(build):
    world = build({"tool": body()})
    named(world, "tool").set_pose((100, 0, 0))
    world.step(5000)
    assert named(world, "tool").position == pytest.approx([100, 0, 0], abs=1e-3)
