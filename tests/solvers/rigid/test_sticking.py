"""Inside the friction cone nothing creeps, and outside it things slide as Coulomb says."""

import math

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from adf import G, body, box, joint
from rigid_scenes import CREEP, FLAT_SHAPES, GROUNDS, grippy, ground, run, seeded, solid, watch


def on_a_slope(build, folder, draw, shape, kind, size, friction, slope):
    """The slope falls in any direction, so that no axis of the world is special."""
    rpy = 0, slope, draw.between(0, math.tau)
    thing = solid(folder, shape, size, draw.mass(), rpy=rpy, **grippy(friction))
    at = Rotation.from_euler("xyz", rpy).apply([*thing["location"]["position"].values()])
    thing["location"]["position"] = dict(zip("xyz", at.tolist(), strict=True))
    return build({"slope": ground(folder, kind, 10 * size + 1, rpy=rpy), "thing": thing})


@seeded(1, shape=FLAT_SHAPES, kind=GROUNDS[1:])
def test_a_body_stays_on_a_slope_inside_the_cone(build, tmp_path, draw, shape, kind):
    friction = draw.between(0.2, 0.8)
    slope = math.atan(friction * draw.between(0.5, 0.95))
    world = on_a_slope(build, tmp_path, draw, shape, kind, draw.size(), friction, slope)
    run(world, 0.5)
    start = world["thing"].position
    run(world, 10)
    assert np.linalg.norm(world["thing"].position - start) < CREEP


@seeded(1, shape=FLAT_SHAPES, kind=GROUNDS[1:])
def test_a_body_slides_straight_down_a_slope_outside_the_cone(build, tmp_path, draw, shape, kind):
    friction = draw.between(0.2, 0.6)
    slope = math.atan(friction * draw.between(1.1, 1.5))
    world = on_a_slope(build, tmp_path, draw, shape, kind, draw.size(), friction, slope)
    run(world, 0.15)
    before = world["thing"].linear_velocity
    run(world, 0.4)
    downhill = Rotation.from_quat(world["slope"].quaternion).apply((1, 0, 0))
    rate = G * (math.sin(slope) - friction * math.cos(slope))
    assert (world["thing"].linear_velocity - before) / 0.4 == pytest.approx(rate * downhill, abs=0.03 * rate)


def figure():
    """75 kg on two legs, each with a hip that rolls, a knee and an ankle."""
    bodies, joints = {"trunk": body(47, (0, 0, 1.2), inertia=(2, 1.8, 0.5))}, {}
    stiff = {"controller": {"P": 10_000, "I": 0, "D": 500}}
    for side, y in (("left", 0.12), ("right", -0.12)):
        thigh, shank, foot = (f"{side}_{part}" for part in ("thigh", "shank", "foot"))
        bodies[thigh] = body(8, (0, y, 0.7), inertia=(0.12, 0.12, 0.03))
        bodies[shank] = body(4.5, (0, y, 0.28), inertia=(0.07, 0.07, 0.01))
        bodies[foot] = box((0.26, 0.1, 0.06), mass=1.5, at=(0, y, 0.03), **grippy(0.6))
        joints[f"{side}_hip"] = joint("revolute", "trunk", thigh, (0, y, -0.3), (0, 0, 0.2), (1, 0, 0), **stiff)
        joints[f"{side}_knee"] = joint("revolute", thigh, shank, (0, 0, -0.2), (0, 0, 0.22), **stiff)
        joints[f"{side}_ankle"] = joint("revolute", shank, foot, (0, 0, -0.22), (0, 0, 0.03), **stiff)
    return bodies, joints


@seeded(1, kind=GROUNDS)
def test_the_feet_of_a_standing_figure_stay_where_they_are(build, tmp_path, draw, kind):
    """The floor is a little out of level, and the hips press the feet apart."""
    bodies, joints = figure()
    gravity = G * (draw.between(0.02, 0.06) * draw.heading() - (0, 0, 1))
    world = build(bodies | {"floor": ground(tmp_path, kind, 4)}, joints, gravity)
    spread = draw.between(0.001, 0.003)
    world["trunk"].set_joint_positions(dict.fromkeys(joints, 0) | {"left_hip": spread, "right_hip": -spread})
    run(world, 2)
    feet = watch(world, lambda: [world["left_foot"].position, world["right_foot"].position], 10, every=0.5)
    assert np.linalg.norm(feet - feet[0], axis=2).max() < CREEP
    assert world["trunk"].position[2] == pytest.approx(1.2, abs=0.005)
