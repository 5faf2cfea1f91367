"""Impacts follow the restitution whatever the shape and size, and flat floors cause none."""

import numpy as np
import pytest

from adf import G, box
from rigid_scenes import GROUNDS, NO_GRAVITY, SHAPES, energy_of, grippy, ground, kick, run, seeded, solid, watch

NO_SPIN = (0, 0, 0)


@seeded(1, shape=SHAPES, kind=GROUNDS)
def test_a_body_that_lands_flat_rebounds_by_its_restitution(build, tmp_path, draw, shape, kind):
    size, drop, restitution = draw.size(), draw.between(0.3, 1), draw.between(0.6, 0.95)
    at = size * draw.heading() + (0, 0, size / 2 + drop)
    thing = solid(tmp_path, shape, size, draw.mass(), at, restitution=restitution)
    world = build({"floor": ground(tmp_path, kind, 20 * size), "thing": thing})
    fall = np.sqrt(2 * drop / G)
    run(world, fall + 0.05)
    top = watch(world, lambda: world["thing"].position[2] - size / 2, fall).max()
    assert top / drop == pytest.approx(restitution**2, rel=0.05)


@seeded(1, shape=SHAPES, friction=(0, 0.5))
def test_elastic_bounces_never_gain_energy(build, tmp_path, draw, shape, friction):
    size, mass, drop = draw.size(), draw.mass(), draw.between(0.1, 0.5)
    keys = {"rpy": draw.rpy(), "restitution": 1} | grippy(friction)
    thing = solid(tmp_path, shape, size, mass, (0, 0, 1.1 * size + drop), **keys)
    world = build({"floor": ground(tmp_path, draw.one_of(GROUNDS), 40), "thing": thing})
    lying = mass * G * size / 2
    start = energy_of(world) - lying
    shares = watch(world, lambda: (energy_of(world) - lying) / start, 3, every=0.02)
    assert shares.max() < 1.02
    assert world["thing"].position[2] > 0
    if not friction and shape == "sphere":
        assert shares.min() > 0.98


@seeded(4, shape=("sphere", "box", "convex"))
def test_two_bodies_part_head_on_as_momentum_and_restitution_say(build, tmp_path, draw, shape):
    sizes, masses = (draw.size(), draw.size()), (draw.mass(), draw.mass())
    speed, restitution = draw.between(0.5, 5), draw.between(0.2, 1)
    bodies = {
        "struck": solid(tmp_path, shape, sizes[0], masses[0], (0, 0, 0), restitution=1),
        "thrown": solid(
            tmp_path, "sphere", sizes[1], masses[1], (0, 0, -sum(sizes) / 2 - 0.02), restitution=restitution
        ),
    }
    world = build(bodies, gravity=NO_GRAVITY)
    kick(world, {"thrown": ((0, 0, speed), NO_SPIN)})
    run(world, 0.02 / speed + 0.02)
    struck, thrown = (world[name].linear_velocity[2] for name in bodies)
    assert np.dot(masses, (struck, thrown)) == pytest.approx(masses[1] * speed, rel=1e-3)
    assert struck - thrown == pytest.approx(restitution * speed, rel=0.05)


@seeded(2, shape=("sphere", "box", "cylinder", "convex"), kind=("fine", "tiles"))
def test_pucks_and_rolling_balls_keep_their_speed_over_seams(build, tmp_path, draw, shape, kind):
    size, rolls = draw.size(), shape == "sphere"
    thing = solid(tmp_path, shape, size, draw.mass(), **grippy(0.5 * rolls, rolling=0))
    thing["location"]["position"] |= {"x": -10 * size, "y": -0.7 * size}
    if kind == "fine":
        floor = {"floor": ground(tmp_path, kind, 30 * size)}
    else:
        places = [size * np.array((3 * column, row, -0.5)) for column in range(-4, 5) for row in (-1.5, 1.5)]
        floor = {f"tile{n}": box((3 * size, 3 * size, size), mass=0, at=at) for n, at in enumerate(places)}
    world = build(floor | {"thing": thing})
    run(world, 0.2)
    speed, height = min(size * draw.log_between(10, 200), 5), world["thing"].position[2]
    velocity = speed * np.array((1, 0.08, 0))
    kick(world, {"thing": (velocity, rolls * np.cross((0, 0, 2 / size), velocity))})
    heights = watch(world, lambda: world["thing"].position[2], 20 * size / speed, every=0.005)
    assert world["thing"].linear_velocity == pytest.approx(velocity, abs=0.01 * speed)
    assert heights == pytest.approx(height, abs=0.02 * size)
