"""Loops, odd topologies and large trees, running in the rigid solver."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from adf import G, body, hinged, joint, joint_of, named, state_of, trace, widest_gap, xyz

NO_GRAVITY = (0, 0, 0)


def at(**points):
    return {name: np.array((x, 0.0, z)) for name, (x, z) in points.items()}


def four_bar(c=(0.35, 0.25), **keys):
    bars = {"ground": (0, "a", "d"), "crank": (1, "a", "b"), "coupler": (1, "b", "c"), "rocker": (1, "c", "d")}
    hinges = {
        "ja": ("ground", "crank", "a"),
        "jb": ("crank", "coupler", "b"),
        "jd": ("ground", "rocker", "d"),
        "jc": ("coupler", "rocker", "c"),
    }
    return hinged(at(a=(0, 0), b=(0.05, 0.15), c=c, d=(0.3, 0)), bars, hinges, **keys)


def energy(world):
    return sum(
        each.mass * (G * each.position[2] + each.linear_velocity @ each.linear_velocity / 2)
        + each.inertia @ each.angular_velocity**2 / 2
        for each in world.bodies.values()
    )


@pytest.mark.parametrize("driven", ["ja", "jb", "jc", "jd"])
@pytest.mark.parametrize("c", [(0.35, 0.25), (0.35, 0.15)], ids=["general", "parallelogram"])
def test_any_joint_of_a_loop_can_drive_it(build, driven, c):
    bodies, joints = four_bar(c, passive=True)
    joints[driven]["passive"] = False
    world = build(bodies, joints)
    named(world, joints[driven]["parent"]).set_joint_positions({driven: 0.1})
    world.step(3000)
    assert joint_of(world, driven).position == pytest.approx(0.1, abs=1e-3)
    assert widest_gap(world) < 1e-5


def test_the_joint_that_closes_a_loop_keeps_its_limits(build):
    bodies, joints = four_bar()
    joints["jc"]["joint limits"] = {"low": -0.05, "high": 0.05}
    world = build(bodies, joints)
    angles = trace(world, lambda: joint_of(world, "jc").position, 1500)
    assert np.abs(angles).max() == pytest.approx(0.05, abs=0.004)


def test_a_parallelogram_turns_through_its_flat_position(build):
    world = build(*four_bar((0.35, 0.15)))
    named(world, "ground").set_joint_velocities({"ja": 5.0})
    tilts = trace(world, lambda: (named(world, "coupler").quaternion[1], widest_gap(world)), 2600)
    assert np.abs(tilts).max() < 1e-4


def test_a_rounded_redundant_linkage_swings_without_binding(build):
    """Three parallel links where two would do, with pivots a tenth of a millimetre out."""
    points = at(a=(0, 0), b=(0.2, 0), c=(0.4, 0), d=(0.1, -0.2), e=(0.3, -0.2), f=(0.5, -0.2))
    bars = {
        "ground": (0, "a", "c"),
        "bar": (1, "d", "f"),
        "l1": (1, "a", "d"),
        "l2": (1, "b", "e"),
        "l3": (1, "c", "f"),
    }
    hinges = {f"top{n}": ("ground", f"l{n}", "abc"[n - 1]) for n in (1, 2, 3)} | {
        f"low{n}": (f"l{n}", "bar", "def"[n - 1]) for n in (1, 2, 3)
    }
    swings = []
    for error, has_feedback in ((0, False), (1e-4, False), (1e-4, True)):  # feedback rules gears out
        bodies, joints = hinged(points, bars, hinges, enable_feedback=has_feedback)
        joints["low2"]["child pivot"] = xyz((error, error, -error))
        joints["low3"]["child axis"] = xyz((10 * error, 1, 0))
        world = build(bodies, joints)
        swings.append(trace(world, lambda world=world: named(world, "bar").position[0], 2000))
        assert widest_gap(world) < 5e-4
    assert np.ptp(swings[0]) == pytest.approx(0.2, abs=0.002)
    assert np.abs(swings[1] - swings[0]).max() < 0.002
    assert np.abs(swings[2] - swings[0]).max() < 0.005


def test_a_swinging_four_bar_keeps_its_energy(build):
    world = build(*four_bar())
    start = energy(world)
    samples = trace(
        world, lambda: (energy(world), sum(G * each.mass * each.position[2] for each in world.bodies.values())), 1500
    )
    assert np.abs(samples[:, 0] - start).max() < 0.05 * np.ptp(samples[:, 1])


def test_slider_crank_starting_at_dead_centre(build):
    bars = {"ground": (0, "a"), "crank": (1, "a", "b"), "rod": (1, "b", "c"), "piston": (1, "c")}
    hinges = {"ja": ("ground", "crank", "a"), "jb": ("crank", "rod", "b"), "jc": ("rod", "piston", "c")}
    bodies, joints = hinged(at(a=(0, 0), b=(0.1, 0), c=(0.4, 0)), bars, hinges)
    world = build(bodies, joints | {"bore": joint("prismatic", "ground", "piston", axis=(1, 0, 0))})
    named(world, "ground").set_joint_velocities({"ja": 3.0})
    angle, stroke = trace(world, lambda: (joint_of(world, "ja").position, joint_of(world, "bore").position), 2200).T
    assert np.ptp(stroke) == pytest.approx(0.2, abs=1e-4)
    assert stroke == pytest.approx(0.1 * np.cos(angle) + np.sqrt(0.09 - (0.1 * np.sin(angle)) ** 2), abs=1e-4)


def test_a_loop_through_two_static_bodies_follows_either(build):
    bodies = {"left": body(0), "right": body(0, (1, 0, 0)), "tray": body(1, (0.5, 0, 0))}
    joints = {
        "rail": joint("prismatic", "left", "tray", axis=(1, 0, 0)),
        "strut": joint("fixed", "tray", "right", (0.5, 0, 0)),
    }
    world = build(bodies, joints)
    named(world, "right").set_twist((0.1, 0, 0))
    world.step(1000)
    assert joint_of(world, "rail").position == pytest.approx(0.6, abs=1e-3)


def test_a_door_on_two_hinges_swings(build):
    hinges = {
        name: joint("revolute", "frame", "door", (0, y, 0), (-0.3, y, 0)) for name, y in (("j1", -0.2), ("j2", 0.2))
    }
    world = build({"frame": body(0), "door": body(1, (0.3, 0, 0))}, hinges)
    angles = trace(world, lambda: (joint_of(world, "j1").position, joint_of(world, "j2").position), 700)
    assert angles[:, 0].max() == pytest.approx(math.pi, abs=0.03)
    assert np.abs(np.sin(angles[:, 0] - angles[:, 1])).max() < 1e-3


def test_a_loop_that_cannot_close_warns_and_rests(build, caplog):
    bodies, joints = four_bar()
    joints["jc"]["child pivot"]["y"] = 0.02
    world = build(bodies, joints, NO_GRAVITY)
    world.step(500)
    assert "misses closing by 20.0 mm" in caplog.text
    assert np.abs(state_of(world)[:, 7:]).max() < 1e-6


def test_misplaced_bodies_are_assembled_at_load(build):
    bodies = {"base": body(1, (1, 1, 1)), "arm": body(), "tip": body(1, (9, 9, 9))}
    world = build(
        bodies, {"j1": joint("revolute", "base", "arm", (0, 0, 0.5)), "j2": joint("fixed", "arm", "tip", (0.2, 0, 0))}
    )
    assert named(world, "base").position == pytest.approx([1, 1, 1])
    assert named(world, "tip").position == pytest.approx([1.2, 1, 1.5])


def test_a_chain_too_long_for_one_multibody_hangs_together(build):
    count = 200
    bodies = {"b0": body(0)} | {
        f"b{n}": body(0.05, (0, 0, -0.02 * n), inertia=(1e-4,) * 3) for n in range(1, count + 1)
    }
    joints = {f"j{n}": joint("revolute", f"b{n - 1}", f"b{n}", on_child=(0, 0, 0.02)) for n in range(1, count + 1)}
    world = build(bodies, joints)
    named(world, f"b{count}").set_wrench((0.05, 0, 0))
    world.step(400)
    assert len(named(world, "b0").joint_names) == count
    assert named(world, f"b{count}").position[0] > 0.005
    assert named(world, f"b{count}").position[2] == pytest.approx(-4.0, abs=0.005)
    assert widest_gap(world) < 1e-3


@pytest.mark.parametrize("hub_mass", [0, 5])
def test_a_hub_with_too_many_children_for_one_multibody_moves_as_one(build, hub_mass):
    bodies = {"hub": body(hub_mass, inertia=(1, 1, 1))} | {f"b{n}": body(0.01, inertia=(1e-5,) * 3) for n in range(250)}
    world = build(bodies, {f"j{n}": joint("revolute", "hub", f"b{n}") for n in range(250)})
    named(world, "hub").set_joint_positions(np.linspace(-1, 1, 250))
    named(world, "hub").set_pose((0.1, 0, 0))
    world.step(1500)
    assert named(world, "hub").joint_positions == pytest.approx(np.linspace(-1, 1, 250), abs=2e-3)
    assert state_of(world)[:, 0] == pytest.approx(0.1, abs=2e-3)


@given(st.integers(0, 2**32 - 1))
@settings(max_examples=12)
def test_a_floating_tree_moves_alike_whichever_way_its_joints_are_written(build, seed):
    rng = np.random.default_rng(seed)
    places, axes = rng.uniform(-0.3, 0.3, (2, 5, 3)), Rotation.from_quat(rng.normal(size=(5, 4))).apply((0, 0, 1))
    parents, kinds = (
        [rng.integers(max(n, 1)) for n in range(5)],
        rng.choice(["revolute", "prismatic", "fixed", "p2p"], 5),
    )
    bodies = {
        f"b{n}": body(float(rng.uniform(0.5, 2)), places[0, n], inertia=rng.uniform(0.02, 0.03, 3)) for n in range(5)
    }
    ends = []
    for flips in (np.zeros(5, bool), rng.random(5) < 0.6):
        joints = {}
        for n in range(1, 5):
            a, b = (n, parents[n]) if flips[n] else (parents[n], n)
            joints[f"j{n}"] = joint(
                str(kinds[n]), f"b{a}", f"b{b}", places[1, n] - places[0, a], places[1, n] - places[0, b], axes[n]
            )
        world = build(bodies, joints)
        named(world, "b3").set_wrench((1, 0.5, 0), (0.05, 0, 0.1))
        world.step(400)
        ends.append(state_of(world)[:, :3])
    assert ends[1] == pytest.approx(ends[0], abs=1e-3)


def test_a_later_file_attaches_to_an_earlier_ones_body_and_extends_its_joints(build, model_file):
    world = build(
        {"base": body(0), "arm": body(1, (0.5, 0, 0))},
        {"shoulder": joint("revolute", "base", "arm", on_child=(-0.5, 0, 0))},
    )
    world.step(200)
    before = state_of(world)
    tool = world.load(
        model_file({"tool": body(0.1, (5, 5, 5))}, {"flange": joint("fixed", "arm", "tool")}, namespace="/tools/")
    )
    assert state_of(world)[:2] == pytest.approx(before, abs=1e-9)
    assert world["tool"].position == pytest.approx(named(world, "arm").position)
    assert named(world, "base").joint_names == ["shoulder", "flange"]
    world.remove(tool)
    assert state_of(world) == pytest.approx(before, abs=1e-9)
    assert named(world, "base").joint_names == ["shoulder"]


def test_attaching_a_file_keeps_whole_turns(build, model_file):
    world = build({"base": body(0), "drum": body()}, {"axle": joint("revolute", "base", "drum", limits=(-10, 10))})
    named(world, "base").set_joint_positions([8.0])
    world.step(3000)
    world.load(model_file({"handle": body()}, {"weld": joint("fixed", "drum", "handle")}))
    assert joint_of(world, "axle").position == pytest.approx(8.0, abs=1e-4)
