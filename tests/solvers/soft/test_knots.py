"""Knots hold by friction, and no thread passes through itself."""

import numpy as np
import pytest

from adf import attached, body, box, joint_of, named, trace
from ambf_sim import DescriptionError, World
from knots import determinant, throws
from soft import NO_GRAVITY, length_of, slider, soft, thread

RADIUS = 1.75e-4
SUTURE = {"radius": RADIUS, "youngs_modulus": 3e9, "bending_stiffness": 2e-8}


def looped(turns):
    """One thread, whose two legs meet under the throws."""
    left, right = throws(turns, RADIUS, 0.006, 0.012)
    return np.vstack((left[::-1], [(-0.006, 0, -0.004), (0.006, 0, -0.004)], right))


@pytest.mark.parametrize(("turns", "expected"), [((1,), 3), ((2,), 5), ((1, -1), 9), ((2, -1, 1), 45)])
def test_the_determinant_tells_knots_apart(turns, expected):
    assert {determinant(looped(turns), seed) for seed in range(5)} == {expected}
    assert determinant(looped(turns)[:30]) == 1


def tightened(build, turns, friction, on_legs=3.0, on_ears=3.0):
    """Two threads whose ears are being pulled, and whose legs are being drawn apart, with up to these forces."""
    bodies, joints, threads, holds = {}, {}, {}, {}
    for side, path in zip(("left", "right"), throws(turns, RADIUS, 0.015, 0.012), strict=True):
        for name, end, force in ((f"{side}_leg", path[0], on_legs), (f"{side}_ear", path[-1], on_ears)):
            own = slider(name, body(0.02, end), (np.sign(end[0]), 0, 0), force)
            bodies, joints = bodies | own[0], joints | own[1]
        keys = {"friction": {"static": friction**0.5}}
        threads[side] = thread(path, [{"nodes": [0], "parent": f"{side}_leg"}], keys, **SUTURE)
        holds[f"{side}_hold"] = attached("Constraint", f"{side}_ear")
    world = build(bodies, joints, NO_GRAVITY, soft_bodies=threads, actuators=holds)
    for side in threads:
        world[f"{side}_hold"].actuate(soft(world, side))
        named(world, f"{side}_ear_rail").set_joint_velocities([0.02])
        named(world, f"{side}_leg_rail").set_joint_velocities([0.003])
    world.step(800)
    return world


def tied(build, turns, friction):
    """The same, once the ears have been let go."""
    world = tightened(build, turns, friction)
    for side in ("left", "right"):
        world[f"{side}_hold"].release()
        named(world, f"{side}_leg_rail").set_joint_velocities([0.02])
    return world


def span_of(world):
    return named(world, "right_leg").position[0] - named(world, "left_leg").position[0]


def hold_of(world):
    """The pull that it still bears when it has had the time to come undone."""
    world.step(1000)
    return -joint_of(world, "left_leg_slide").effort


def test_a_reef_of_three_throws_holds_three_newtons_for_ten_seconds(build):
    world = tied(build, (1, -1, 1), 0.4)
    assert hold_of(world) == pytest.approx(3, rel=0.01)
    span = span_of(world)
    world.step(10_000)
    assert span_of(world) - span < 1e-5


@pytest.mark.parametrize(("turns", "friction"), [((1,), 0.4), ((2,), 0.4), ((1, -1, 1), 0), ((2, -1, 1), 0)])
def test_one_throw_slips_and_without_friction_all_do(build, turns, friction):
    assert hold_of(tied(build, turns, friction)) < 0.01


def test_the_hold_rises_with_the_throws_and_with_friction(build):
    def hold(turns, friction):
        """At which it slips, while each ear is held back with 0.2 N. With free ears, one that slips falls apart."""
        world = tightened(build, turns, friction, on_legs=10.0, on_ears=0.2)
        return trace(world, lambda: -joint_of(world, "left_leg_slide").effort, 200).mean()

    assert hold((1, -1), 0) == pytest.approx(0.2, rel=0.05)
    assert 0.2 < hold((1,), 0.1) < hold((1, -1), 0.1) < hold((1, -1, 1), 0.1)
    assert hold((1, -1), 0.05) < hold((1, -1), 0.1) < 1 < hold((1, -1), 0.3)


@pytest.mark.parametrize(("force", "bending"), [(0.5, 1e-9), (5.0, 2e-8)])
def test_an_overhand_knot_tightens_to_the_threads_thickness(build, force, bending):
    path = looped((1,))
    anchors = {"nodes": [0]}, {"nodes": [-1], "parent": "hand"}
    line = thread(path, anchors, **SUTURE | {"bending_stiffness": bending})
    hand = slider("hand", body(0.05, path[-1]), (np.sign(path[-1, 0]), 0, 0), force)
    world = build(*hand, NO_GRAVITY, soft_bodies={"line": line})
    named(world, "hand_rail").set_joint_velocities([0.05])
    world.step(1200)
    points = soft(world, "line").positions
    assert -joint_of(world, "hand_slide").effort == pytest.approx(force, rel=0.01) and determinant(points) == 3
    taken = (length_of(points) - np.linalg.norm(points[-1] - points[0])) / (2 * RADIUS)
    assert taken == pytest.approx(10.1, rel=0.1)  # diameters that a tight one takes up: Pieranski, 2001
    assert len(soft(world, "line").state.strand.awake) < len(points) / 3


@pytest.mark.parametrize("seed", range(4))
def test_a_knotted_ring_that_is_thrashed_about_keeps_its_knot(build, seed):
    draw, path = np.random.default_rng(seed), looped((2, -1))
    ring = np.vstack(((0, 0, 0.012), path, (0, 0, 0.012))) + np.outer(
        [1, *[0] * len(path), -1], np.sign(path[0]) * (1.8e-4, 0, 0)
    )
    matter = SUTURE | {"bending_stiffness": 10 ** draw.uniform(-10, -6.5)}
    line = thread(ring, [{"nodes": [0, -1], "parent": "hand", "clamped": True}], **matter)
    bodies = {"hand": body(0), "table": box((0.2, 0.2, 0.01), mass=0, at=(0, 0, -0.03))}
    world = build(bodies, soft_bodies={"line": line})
    for _ in range(10):
        named(world, "hand").set_twist(
            draw.normal(0, 0.3, 3) - 20 * named(world, "hand").position, draw.normal(0, 20, 3)
        )
        world.step(30)
        assert determinant(soft(world, "line").positions, is_closed=True) == 15


def test_a_knot_is_kept_by_a_snapshot_and_goes_on_bit_for_bit(build, tmp_path):
    world = tied(build, (1, -1, 1), 0.4)
    world.step(600)
    span = span_of(world)
    world.snapshot().save(tmp_path / "knot")
    world.step(200)
    assert abs(span_of(world) - span) < 5e-5
    with World.from_snapshot(tmp_path / "knot") as other:
        other.step(200)
        assert np.array_equal(soft(other, "left").positions, soft(world, "left").positions)


@pytest.mark.parametrize(("preset", "load"), [("3-0 nylon", 30.9), ("Polypropylene 3/0", 18.9)])
def test_a_preset_breaks_at_its_published_load(build, preset, load):
    line = {
        "thread": {"preset": preset, "length": 0.03},
        "anchors": [{"nodes": [0]}, {"nodes": [-1], "parent": "hand"}],
    }
    world = build(*slider("hand", body(0.05, (0.03, 0, 0)), (1, 0, 0)), NO_GRAVITY, soft_bodies={"line": line})
    named(world, "hand_rail").set_joint_velocities([0.02])
    assert trace(world, lambda: -joint_of(world, "hand_slide").effort, 700).max() == pytest.approx(load, rel=0.03)
    assert soft(world, "line").pieces.max() == 1


def test_an_unknown_preset_is_refused_with_the_choices(build):
    with pytest.raises(DescriptionError, match=r"Sizes: 1, 0, 2-0.*Materials: silk"):
        build({}, soft_bodies={"line": {"thread": {"preset": "silk", "length": 0.1}}})
