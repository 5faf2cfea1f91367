"""Motion against formulas."""

import math

import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from scipy.special import ellipk

from adf import FOUR_BAR, G, body, box, floor, joint, joint_of, named, shaped, trace, widest_gap, xyz
from ambf_sim import World

NO_GRAVITY = (0, 0, 0)


def period_of(values, step=0.001):
    rising = np.flatnonzero((values[:-1] < 0) & (values[1:] >= 0))
    times = (rising - values[rising] / (values[rising + 1] - values[rising])) * step
    return np.diff(times).mean()


def test_free_fall(build):
    world = build({"ball": body(3.0)})
    world.step(2000)
    assert world.time == pytest.approx(2.0)
    assert named(world, "ball").linear_velocity == pytest.approx([0, 0, -2 * G], abs=1e-9)
    assert named(world, "ball").position[2] == pytest.approx(-G * 2.0**2 / 2, rel=1e-3)


def test_gravity_of_the_body_wins_over_the_files_and_that_over_the_worlds(build, model_file):
    world = build({"usual": body()})
    post_and_slider = {"post": body(0), "slider": body(), "own": body(gravity=xyz((2, 0, 0))), "filed": body()}
    rail = {"rail": joint("prismatic", "post", "slider", axis=(0, 0, 1))}
    path = model_file(post_and_slider, rail)
    path.write_text("gravity: {x: 0, y: 0, z: 1}\n" + path.read_text())
    world.load(path)
    world.step(1000)
    for name, velocity in {"usual": (0, 0, -G), "own": (2, 0, 0), "filed": (0, 0, 1), "slider": (0, 0, 1)}.items():
        assert named(world, name).linear_velocity == pytest.approx(velocity, abs=1e-6), name


@pytest.mark.parametrize("is_reversed", [False, True])
def test_pendulum_period(build, is_reversed):
    length, inertia, amplitude = 0.5, 0.01, 1.0
    bob = body(2.0, (-length * math.sin(amplitude), 0, -length * math.cos(amplitude)), (0, amplitude, 0))
    ends = ("bob", "post", (0, 0, length), (0, 0, 0)) if is_reversed else ("post", "bob", (0, 0, 0), (0, 0, length))
    world = build({"post": body(0), "bob": bob}, {"swing": joint("revolute", *ends)})
    assert joint_of(world, "swing").position == pytest.approx(-amplitude if is_reversed else amplitude)
    angles = trace(world, lambda: joint_of(world, "swing").position, 6000)
    exact = 4 * math.sqrt((2.0 * length**2 + inertia) / (2.0 * G * length)) * ellipk(math.sin(amplitude / 2) ** 2)
    assert period_of(angles) == pytest.approx(exact, rel=1e-3)
    assert angles[-2000:].max() == pytest.approx(amplitude, rel=2e-3)


def test_conical_pendulum_on_a_ball_joint_keeps_its_height(build):
    length, tilt = 0.5, 0.6
    at = (length * math.sin(tilt), 0, -length * math.cos(tilt))
    bob = body(1.0, at, inertia=(1e-6, 1e-6, 1e-6))
    world = build({"post": body(0), "bob": bob}, {"ball": joint("p2p", "post", "bob", on_child=np.negative(at))})
    speed = at[0] * math.sqrt(G / -at[2])
    named(world, "bob").set_wrench((0, speed / world.timestep, 0))
    world.step()
    named(world, "bob").release()
    heights = trace(world, lambda: named(world, "bob").position[2], 2000)
    assert np.abs(heights - at[2]).max() < 0.002


@pytest.mark.parametrize(("kind", "inertia"), [("linear spring", 2.0), ("torsion spring", 0.01)])
def test_spring_frequency_and_decay(build, kind, inertia):
    stiffness, damping = 100 * inertia, 0.4 * inertia
    spring = joint(kind, "post", "load", limits=(-1, 1), stiffness=stiffness, damping=damping, equilibrium_point=0.2)
    world = build({"post": body(0), "load": body(2.0)}, {"spring": spring}, NO_GRAVITY)
    offsets = trace(world, lambda: joint_of(world, "spring").position - 0.2, 4000)
    rate, times = damping / (2 * inertia), np.arange(1, 4001) * 0.001
    frequency = math.sqrt(100 - rate**2)
    assert period_of(offsets) == pytest.approx(math.tau / frequency, rel=1e-3)
    exact = -0.2 * np.exp(-rate * times) * (np.cos(frequency * times) + rate / frequency * np.sin(frequency * times))
    assert np.abs(offsets - exact).max() < 0.002


def test_spring_sags_by_weight_over_stiffness(build):
    spring = joint("linear spring", "post", "load", axis=(0, 0, 1), limits=(-1, 1), stiffness=200, damping=30)
    world = build({"post": body(0), "load": body(2.0)}, {"spring": spring})
    world.step(3000)
    assert named(world, "load").position[2] == pytest.approx(-2 * G / 200, rel=1e-5)


def test_spring_stiffness_is_capped_as_in_ambf(build):
    spring = joint("linear spring", "post", "load", axis=(0, 0, 1), limits=(-1, 1), stiffness=1e9, damping=1e9)
    world = build({"post": body(0), "load": body(0.01)}, {"spring": spring})
    world.step(1000)
    assert named(world, "load").position[2] == pytest.approx(-0.01 * G / (0.01 / (16 * 0.001**2)), rel=1e-4)


def test_six_axis_spring_yields_on_each_axis_by_its_own_stiffness(build):
    def halves(linear, angular):
        return {"linear": xyz(linear), "angular": xyz(angular)}

    keys = {"stiffness": halves((100, 200, 400), (1, 2, 4)), "damping": halves((20, 20, 20), (0.2, 0.2, 0.2))}
    world = build(
        {"post": body(0), "load": body()},
        {"j": joint("six dof spring", "post", "load", axis=(0, 0, 1), **keys)},
        NO_GRAVITY,
    )
    load = named(world, "load")
    load.set_wrench((1, 1, 1), (0.002, 0.002, 0.002))
    world.step(4000)
    assert load.position == pytest.approx([1 / 100, 1 / 200, 1 / 400], rel=1e-4)
    assert 2 * load.quaternion[:3] == pytest.approx([0.002, 0.001, 0.0005], rel=5e-3)


@pytest.mark.parametrize(("axis", "limit"), [(0, 0.2), (1, 0.4), (2, 0.6)])
def test_cone_twist_stops_at_each_half_angle(build, axis, limit):
    cone = joint("cone twist", "post", "load", axis=(0, 0, 1), joint_limits=xyz((0.2, 0.4, 0.6)))
    world = build({"post": body(0), "load": body()}, {"cone": cone}, NO_GRAVITY)
    named(world, "load").set_wrench((0, 0, 0), 0.05 * np.eye(3)[axis])
    world.step(3000)
    assert 2 * math.asin(named(world, "load").quaternion[axis]) == pytest.approx(limit, abs=1e-3)


@pytest.mark.parametrize("damping", [0.04, 0.9])
def test_damping_takes_the_stated_fraction_each_second(build, damping):
    """Alone, on a joint, and beside links that have another damping."""
    bodies = {name: body(damping=(damping, damping)) for name in ("alone", "slider", "wheel")}
    bodies |= {"post": body(0)} | {f"other{number}": body(damping=(0.5, 0.5)) for number in range(3)}
    joints = {"rail": joint("prismatic", "post", "slider"), "axle": joint("revolute", "post", "wheel")}
    joints |= {f"j{number}": joint("revolute", "post", f"other{number}") for number in range(3)}
    world = build(bodies, joints, NO_GRAVITY)
    for name in ("alone", "slider", "wheel"):
        named(world, name).set_twist((0, 2, 0), (0, 5, 0))
    world.step()
    world.release()
    world.step(1000)
    for name in ("alone", "slider"):
        assert named(world, name).linear_velocity[1] == pytest.approx(2 * (1 - damping), rel=1e-3)
    for name in ("alone", "wheel"):
        assert named(world, name).angular_velocity[1] == pytest.approx(5 * (1 - damping), rel=1e-3)


def test_full_damping_wipes_the_velocity_in_each_step(build):
    world = build({"ball": body(damping=(1, 1))})
    world.step(100)
    assert named(world, "ball").linear_velocity[2] == pytest.approx(-G * 0.001, rel=1e-4)


@pytest.mark.parametrize("slope", [0.3, 0.5, 0.7])
def test_friction_on_a_slope_is_the_product_of_both_coefficients(build, slope):
    normal = np.array((math.sin(slope), 0, math.cos(slope)))
    bodies = {
        "ground": floor(normal, friction={"static": 0.8, "rolling": 0}),
        "block": box((0.2, 0.2, 0.05), at=0.025 * normal, rpy=(0, slope, 0)),
    }
    world = build(bodies)
    world.step(1000)
    acceleration = max(G * (math.sin(slope) - 0.8 * 0.5 * math.cos(slope)), 0.0)
    assert np.linalg.norm(named(world, "block").linear_velocity) == pytest.approx(acceleration, rel=0.01, abs=1e-4)


def test_bounce_height_follows_the_product_of_restitutions(build):
    ball = shaped("sphere", {"radius": 0.05}, at=(0, 0, 1.05), restitution=0.9)
    world = build({"ground": floor(restitution=0.8), "ball": ball})
    heights = trace(world, lambda: named(world, "ball").position[2] - 0.05, 1000)
    assert heights[500:].max() == pytest.approx(0.72**2, rel=1e-3)


def rocker_angle(crank_angle, frame=0.25, crank=0.1, coupler=0.3, rocker=0.2):
    to_pin = complex(crank * math.cos(crank_angle) - frame, crank * math.sin(crank_angle))
    return np.angle(to_pin) % math.tau - math.acos(
        (abs(to_pin) ** 2 + rocker**2 - coupler**2) / (2 * abs(to_pin) * rocker)
    )


def test_four_bar_angles_over_whole_turns():
    with World() as world:
        world.load(FOUR_BAR)
        frame = world["frame"]
        frame.set_joint_velocities({"crank": 3.0})
        samples = trace(world, lambda: (*frame.joint_positions, widest_gap(world)), 4400)
    assert np.ptp(np.unwrap(samples[:, 0])) == pytest.approx(3.0 * 4.4, rel=1e-3)
    assert samples[:, 1] == pytest.approx([rocker_angle(angle) for angle in samples[:, 0]], abs=2e-4)
    assert samples[:, 2].max() < 2e-5


def test_zero_moment_means_it_cannot_turn_that_way(build):
    world = build({"top": body(inertia=(0, 0, 0.5))}, gravity=NO_GRAVITY)
    named(world, "top").set_wrench((0, 0, 0), (1, 1, 1))
    world.step(1000)
    assert named(world, "top").angular_velocity == pytest.approx([0, 0, 2], abs=1e-4)


def test_pose_is_the_body_frames_and_velocity_the_centre_of_masss(build):
    offset = {"position": xyz((0.3, 0, 0)), "orientation": xyz((0.4, 0.5, 0.6), "rpy")}
    world = build({"hammer": body(inertial_offset=offset)}, gravity=NO_GRAVITY)
    hammer = named(world, "hammer")
    hammer.set_twist((0, 0, 0), (0, 0, math.pi / 2))
    world.step(1000)
    assert hammer.position == pytest.approx([0.3, -0.3, 0], abs=1e-6)
    assert hammer.quaternion == pytest.approx([0, 0, math.sqrt(0.5), math.sqrt(0.5)], abs=1e-6)
    assert hammer.linear_velocity == pytest.approx([0, 0, 0], abs=1e-9)


def test_a_tumbling_body_keeps_its_energy_and_momentum(build):
    moments = np.array((0.013, 0.010, 0.005))
    world = build({"brick": body(inertia=moments)}, gravity=NO_GRAVITY)
    brick = named(world, "brick")
    brick.set_twist((0, 0, 0), (30, 30, 30))
    world.step()
    brick.release()
    invariants = []
    for steps in (39, 5000):
        world.step(steps)
        spin = Rotation.from_quat(brick.quaternion).inv().apply(brick.angular_velocity)
        invariants.append((moments @ spin**2, np.linalg.norm(moments * spin)))
    assert invariants[1] == pytest.approx(invariants[0], rel=0.005)
