"""Mechanisms keep their energy and momentum, their loops and their limits."""

import math

import numpy as np
import pytest

from adf import FOUR_BAR, G, body, joint, joint_of, widest_gap
from ambf_sim import World
from rigid_scenes import NO_GRAVITY, chain, energy_of, hung, kick, link, moving_bodies, run, seeded, watch


def centre_of(world):
    bodies = moving_bodies(world)
    return np.average([each.centre_of_mass for each in bodies], axis=0, weights=[each.mass for each in bodies])


def momenta_of(world):
    """For each body, its momentum and its angular momentum about the common centre of mass."""
    centre, rows = centre_of(world), []
    for each in moving_bodies(world):
        linear = each.mass * each.linear_velocity
        rows.append(
            (linear, each.inertia_tensor @ each.angular_velocity + np.cross(each.centre_of_mass - centre, linear))
        )
    return np.array(rows)


def floating_chain(build, draw, kind):
    length, mass = draw.size(), draw.mass()
    masses = [draw.mass_near(mass, 3) for _ in range(3)]
    return build(*chain(kind, masses, length, [(0, 0, 1), (0, 1, 0)]), NO_GRAVITY), length


@seeded(3, kind=("fixed", "revolute", "p2p"))
def test_a_tumbling_mechanism_keeps_its_energy_and_angular_momentum(build, draw, kind):
    world, _ = floating_chain(build, draw, kind)
    spin, centre = draw.between(5, 20) * draw.direction(), centre_of(world)
    kick(world, {each.name: (np.cross(spin, each.position - centre), spin) for each in moving_bodies(world)})
    energy, momentum = energy_of(world), momenta_of(world).sum(axis=0)[1]
    assert energy > 0
    assert watch(world, lambda: energy_of(world) / energy, 5, every=0.1) == pytest.approx(1, abs=0.02)
    assert momenta_of(world).sum(axis=0)[1] == pytest.approx(momentum, abs=0.02 * np.linalg.norm(momentum))


@seeded(4)
def test_an_undamped_double_pendulum_keeps_its_energy(build, draw):
    """It starts straight, up to a right angle from where it would hang."""
    length, mass, angle = draw.size(low=0.2), draw.mass(), draw.between(0.8, math.pi / 2)
    masses = mass, draw.mass_near(mass, 3)
    gravity = G * math.cos(angle), 0, -G * math.sin(angle)
    world = build(*hung(*chain("revolute", masses, length, [(0, 1, 0)]), length), gravity)
    start, swing = energy_of(world), G * length * (0.5 * masses[0] + 1.5 * masses[1]) * (1 - math.cos(angle))
    gains, angles = watch(world, lambda: (energy_of(world) - start, joint_of(world, "joint0").position), 5, 0.05).T
    assert np.abs(gains).max() < 0.02 * swing
    assert np.ptp(angles) > angle


@seeded(4)
def test_a_floating_robot_gains_no_momentum_from_its_own_motors(build, draw):
    world, length = floating_chain(build, draw, "revolute")
    centre, samples = centre_of(world), []
    for _ in range(8):
        world["link0"].set_joint_positions([draw.between(-1.2, 1.2), draw.between(-1.2, 1.2)])
        samples.extend(watch(world, lambda: momenta_of(world), 0.5, every=0.05))
    of_all, of_one = (
        np.linalg.norm(each, axis=-1).reshape(-1, 2).max(axis=0) for each in (np.sum(samples, 1), samples)
    )
    assert (of_all < 0.02 * of_one).all()
    assert np.linalg.norm(centre_of(world) - centre) < 0.005 * length


@seeded(4)
def test_a_fast_loop_stays_closed(draw):
    scale, speed = draw.size(low=0.02), draw.between(50, 100)
    with World() as world:
        world.load(FOUR_BAR, scale=scale)
        world["frame"].set_joint_velocities({"crank": speed})
        gaps, speeds = watch(world, lambda: (widest_gap(world), world["frame"].joint_velocities[0]), 1, 0.003).T
    assert gaps.max() < 0.001 * scale
    assert np.median(speeds) == pytest.approx(speed, rel=0.02)


@seeded(2, kind=("revolute", "prismatic", "torsion spring", "linear spring"))
def test_a_limit_stops_a_fast_joint(build, draw, kind):
    size, slides = draw.size(), kind in ("prismatic", "linear spring")
    reach, speed = (size, draw.between(2, 5)) if slides else (draw.between(0.2, 3), draw.between(30, 300))
    slack = {"stiffness": 0, "damping": 0} if "spring" in kind else {}
    stopped = joint(kind, "post", "load", limits=(-reach, reach), **slack)
    world = build({"post": body(0), "load": link(draw.mass(), size)}, {"stopped": stopped}, NO_GRAVITY)
    way, joints = draw.one_of((-1, 1)), world.joint_set(list(world.joints.values()))
    run(world, 0.01)
    twist = (0, way * speed, 0), (0, 0, 0)
    kick(world, {"load": twist if slides else twist[::-1]})
    positions = [joints.read()[0][0], *watch(world, lambda: joints.read()[0][0], reach / speed + 0.02, every=0.001)]
    assert (way * np.array(positions)).max() == pytest.approx(reach, rel=0.02)
