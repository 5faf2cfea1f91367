"""Forces in joints against statics and dynamics."""

import numpy as np
import pytest

from adf import G, body, box, floor, hinged, joint, joint_of, named


@pytest.mark.parametrize("kind", ["fixed", "revolute", "p2p"])
def test_a_hanging_kilogram_pulls_with_its_weight(build, kind):
    mount = joint(kind, "beam", "load", on_child=(0, 0, 0.2), enable_feedback=True)
    world = build({"beam": body(0, (1, 2, 3)), "load": body(1.0, (1, 2, 2.8))}, {"mount": mount})
    world.step(500)
    assert joint_of(world, "mount").reaction == pytest.approx([0, 0, -G, 0, 0, 0], abs=1e-6)
    assert named(world, "load").wrench == pytest.approx([0, 0, G, 0, 0, 0], abs=1e-6)
    assert named(world, "beam").wrench[2] == pytest.approx(-G)


def test_a_static_child_feels_the_same_weight(build):
    mount = joint("fixed", "load", "beam", enable_feedback=True)
    world = build({"beam": body(0), "load": body()}, {"mount": mount})
    world.step(10)
    assert joint_of(world, "mount").reaction[2] == pytest.approx(G)


def test_effort_counts_motors_and_stops_but_not_commanded_efforts(build):
    rail = joint("prismatic", "beam", "load", axis=(0, 0, 1), limits=(-0.1, 0.1), enable_feedback=True)
    world = build({"beam": body(0), "load": body()}, {"rail": rail})
    beam = named(world, "beam")
    world.step(20)
    assert beam.joint_efforts == pytest.approx([0], abs=1e-9)  # falling freely
    world.step(1000)
    assert beam.joint_efforts == pytest.approx([-G], rel=0.01)  # on the stop
    beam.set_joint_efforts([4.0])
    world.step(100)
    assert beam.joint_efforts == pytest.approx([4 - G], rel=0.01)
    beam.set_joint_positions([0.0])
    world.step(3000)
    assert beam.joint_efforts == pytest.approx([-G], rel=0.01)


def test_no_feedback_without_the_key(build):
    world = build({"beam": body(0), "load": body()}, {"mount": joint("fixed", "beam", "load")})
    world.step(10)
    assert not joint_of(world, "mount").reaction.any()
    assert not named(world, "load").wrench.any()


def test_each_motor_of_a_level_arm_carries_what_lies_beyond_it(build):
    bodies = {"base": body(0), "upper": body(2.0, (0.25, 0, 0)), "lower": body(1.0, (0.75, 0, 0))}
    joints = {
        "shoulder": joint("revolute", "base", "upper", on_child=(-0.25, 0, 0), enable_feedback=True),
        "elbow": joint("revolute", "upper", "lower", (0.25, 0, 0), (-0.25, 0, 0), enable_feedback=True),
    }
    world = build(bodies, joints)
    named(world, "base").set_joint_positions([0, 0])
    world.step(2000)
    assert named(world, "base").joint_efforts == pytest.approx([G * (2 * 0.25 + 0.75), G * 0.25], rel=1e-3)


def test_a_whirling_mass_pulls_outwards(build):
    axle = joint("revolute", "post", "mass", on_child=(-0.5, 0, 0), axis=(0, 0, 1), enable_feedback=True)
    world = build({"post": body(0), "mass": body(2.0, (0.5, 0, 0))}, {"axle": axle}, (0, 0, 0))
    named(world, "post").set_joint_velocities([4.0])
    world.step(500)
    assert joint_of(world, "axle").reaction[:3] == pytest.approx(2.0 * 4.0**2 * named(world, "mass").position, abs=0.05)


@pytest.mark.parametrize("is_foot_the_child", [True, False])
def test_contact_forces_reach_the_joint(build, is_foot_the_child):
    ends = ("head", "foot", (0, 0, -0.1)) if is_foot_the_child else ("foot", "head", (0, 0, 0.1))
    bodies = {
        "ground": floor(),
        "foot": box((0.4, 0.4, 0.1), mass=3.0, at=(0, 0, 0.05)),
        "head": body(2.0, (0, 0, 0.15)),
    }
    world = build(bodies, {"neck": joint("fixed", *ends, enable_feedback=True)})
    named(world, "head").set_wrench((1.5, 0, 0))
    world.step(1000)
    on_head = joint_of(world, "neck").reaction[:3] * (1 if is_foot_the_child else -1)
    assert on_head == pytest.approx([-1.5, 0, 2 * G], abs=0.05)


def test_both_struts_of_a_closed_triangle_carry_half_the_weight(build):
    points = {"left": np.array((-0.3, 0, 0)), "right": np.array((0.3, 0, 0)), "top": np.array((0, 0, 0.4))}
    bars = {"ground": (0, "left", "right"), "a": (1.0, "left", "top"), "b": (1.0, "right", "top")}
    hinges = {"ja": ("ground", "a", "left"), "jb": ("ground", "b", "right"), "apex": ("a", "b", "top")}
    world = build(*hinged(points, bars, hinges, enable_feedback=True))
    world.step(500)
    thrust = G * 0.15 / 0.4
    assert joint_of(world, "ja").reaction[:3] == pytest.approx([-thrust, 0, -G], abs=0.05)
    assert joint_of(world, "jb").reaction[:3] == pytest.approx([thrust, 0, -G], abs=0.05)
    assert joint_of(world, "apex").reaction[:3] == pytest.approx([-thrust, 0, 0], abs=0.05)
