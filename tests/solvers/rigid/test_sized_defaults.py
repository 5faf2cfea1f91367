"""What a file leaves out suits the body's size, and what it gives is kept."""

import math

import numpy as np
import pytest

from adf import G, box, shaped
from rigid_scenes import FLAT_SHAPES, GROUNDS, SHAPES, grippy, ground, rotation_of, run, seeded, solid, watch


def bare(block):
    return {key: value for key, value in block.items() if key not in ("friction", "damping", "restitution")}


@seeded(1, shape=SHAPES, kind=GROUNDS[1:])
def test_a_small_body_comes_to_lie_flat_on_a_large_table(build, tmp_path, draw, shape, kind):
    size = draw.size(high=0.02)
    at = 0.3 * draw.heading() + (0, 0, size)
    thing = solid(tmp_path, shape, size, draw.mass(), at, rpy=draw.rpy(0.25))
    world = build({"table": bare(ground(tmp_path, kind, 2)), "thing": bare(thing)})
    run(world, 2)
    assert world["thing"].position[2] == pytest.approx(size / 2, abs=0.02 * size)
    if shape in FLAT_SHAPES:
        assert rotation_of(world["thing"]).apply((0, 0, 1)) == pytest.approx((0, 0, 1), abs=0.01)


@seeded(3, rolling=("default", "given"))
def test_a_stack_of_cubes_stands_whatever_its_rolling_friction(build, tmp_path, draw, rolling):
    size, mass = draw.size(high=0.05), draw.mass()
    friction = grippy(0.5, rolling=draw.log_between(0.001, 0.1)) if rolling == "given" else grippy(0.5)
    places = {f"cube{n}": size * (0.05 * draw.heading() + (0, 0, n + 0.5)) for n in range(4)}
    cubes = {name: box((size,) * 3, mass=mass, at=at * 1.001, **friction) for name, at in places.items()}
    world = build(cubes | {"table": ground(tmp_path, draw.one_of(GROUNDS), 2, **friction)})
    run(world, 3)
    assert np.array([world[name].position for name in places]) == pytest.approx(
        np.array([*places.values()]), abs=0.02 * size
    )


@seeded(3, steepness=(0.7, 1.5))
def test_given_rolling_friction_holds_a_ball_up_to_the_slope_that_it_implies(build, tmp_path, draw, steepness):
    size, share = draw.size(), draw.between(0.02, 0.1)
    slope, radius = math.atan(steepness * share), size / 2
    ball = solid(tmp_path, "sphere", size, draw.mass(), **grippy(0.8, rolling=share * radius))
    gravity = G * math.sin(slope), 0, -G * math.cos(slope)
    world = build({"floor": ground(tmp_path, "plane", 1), "ball": ball}, gravity=gravity)
    run(world, 0.2)
    ball, pull = world["ball"], G * (math.sin(slope) - share * math.cos(slope))
    speed = 0.2 * max(pull, 0) / (1 + ball.inertia[1] / (ball.mass * radius**2))
    assert ball.linear_velocity[0] == pytest.approx(speed, rel=0.05, abs=1e-5)


@seeded(3)
def test_a_given_margin_is_kept(build, tmp_path, draw):
    size = draw.size(high=0.1)
    margin = draw.between(0.1, 0.5) * size
    cube = solid(tmp_path, "box", size, draw.mass(), (0, 0, 0.55 * size + margin))
    world = build({"table": ground(tmp_path, "coarse", 2, collision_margin=margin), "cube": cube})
    run(world, 0.5)
    assert world["cube"].position[2] == pytest.approx(size / 2 + margin, abs=0.02 * size)


@seeded(3)
def test_a_cone_stands_on_the_floor_and_not_above_it(build, tmp_path, draw):
    size = draw.size()
    cone = shaped("cone", {"radius": size / 2, "height": size, "axis": "z"}, at=(0, 0, 0.55 * size), inertia=None)
    world = build({"floor": ground(tmp_path, "plane", 1), "cone": cone})
    run(world, 0.5)
    assert world["cone"].position[2] == pytest.approx(size / 2, abs=0.005 * size + 5e-6)


@seeded(3)
def test_a_body_that_starts_inside_the_floor_is_eased_out(build, tmp_path, draw):
    size = draw.size(0.005, 0.1)
    world = build({"floor": ground(tmp_path, "plane", 1), "cube": solid(tmp_path, "box", size, 1, (0, 0, 0.3 * size))})
    heights = watch(world, lambda: world["cube"].position[2] - size / 2, 0.5, every=0.002)
    assert heights.max() < 0.001 and heights[-1] == pytest.approx(0, abs=1e-5)
