"""Jaws hold by friction up to their effort limit, and a weld holds against any motor."""

import math

import numpy as np
import pytest

from adf import G, attached, body, box, joint, joint_of
from rigid_scenes import CREEP, GRIPPERS, NO_GRAVITY, grasp, link, place_in, rotation_of, run, seeded, servo, watch


@seeded(3, kind=GRIPPERS, swing=(0, 0.5))
def test_a_gripped_body_does_not_creep(build, tmp_path, draw, kind, swing):
    """Gravity at an angle makes the hand swing as a pendulum, with that amplitude."""
    world, size, _ = grasp(build, tmp_path, draw, kind)
    start = place_in(world["palm"], world["thing"])
    assert np.linalg.norm(world["thing"].position) < 0.1 * size
    world.variables["gravity"] = G * math.sin(swing), 0, -G * math.cos(swing)
    angles = watch(world, lambda: joint_of(world, "wrist").position, 10, every=0.037)
    assert np.linalg.norm(place_in(world["palm"], world["thing"]) - start) < CREEP
    assert np.ptp(angles) == pytest.approx(2 * swing, abs=0.3)


@seeded(4, kind=GRIPPERS)
def test_a_grip_presses_with_its_effort_limit_and_slips_at_coulombs(build, tmp_path, draw, kind):
    world, size, grip = grasp(build, tmp_path, draw, kind)
    thing, limit = world["thing"], 2 * 0.5 * grip
    assert world["pad"].force[1] == pytest.approx(-grip, rel=0.02)
    start = thing.position
    thing.set_wrench((0, 0, -0.9 * limit))
    run(world, 1)
    assert np.linalg.norm(thing.position - start) < min(CREEP, 0.02 * size)
    thing.set_wrench((0, 0, -1.1 * limit))
    run(world, math.sqrt(2 * size / (0.1 * limit / thing.mass)))  # the time to slide by its size
    assert start[2] - thing.position[2] > size / 2


@seeded(5)
def test_a_welded_bar_that_meets_a_block_stalls_a_very_strong_motor(build, draw):
    length, mass = draw.size(low=0.01), draw.mass()
    bodies = {
        "base": body(0),
        "wrist": link(draw.mass_near(mass, 1000), length),
        "bar": box((length, length / 20, length / 20), mass=mass, at=(0.75 * length, 0, 0)),
        "block": box((length,) * 3, mass=0, at=(1.4 * length, 0.6 * length, 0)),
    }
    motor = servo(draw.log_between(100, 50_000), max_velocity=1)
    turn = joint("revolute", "base", "wrist", axis=(0, 0, 1), **motor)
    world = build(bodies, {"turn": turn}, NO_GRAVITY, actuators={"weld": attached("Constraint", "wrist")})
    wrist, bar = world["wrist"], world["bar"]
    world["weld"].actuate(bar)
    world["base"].set_joint_positions([0.6])
    run(world, 1.5)
    assert place_in(wrist, bar) == pytest.approx((0.75 * length, 0, 0), abs=0.01 * length)
    assert (rotation_of(wrist).inv() * rotation_of(bar)).magnitude() < 0.01
    assert joint_of(world, "turn").position == pytest.approx(0.075 / 1.25, abs=0.02)
