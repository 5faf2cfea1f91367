"""A static body that is moved carries what is on it."""

import math

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from adf import G, box
from rigid_scenes import FLAT_SHAPES, GROUNDS, ground, place_in, rotation_of, run, seeded, solid, watch

PERIODS = {"twist": 0, "poses": 1, "sparse_poses": 10}  # steps from one pose to the next
STILL = np.zeros(3)


def loaded_deck(build, folder, draw, size, width, out=0.0):
    parcel = solid(folder, draw.one_of(FLAT_SHAPES), size, draw.mass())
    parcel["location"]["position"]["x"] = out
    world = build({"deck": ground(folder, draw.one_of(GROUNDS[1:]), width), "parcel": parcel})
    run(world, 0.2)
    return world


def drive(world, how, velocity, spin, seconds):
    deck, period = world["deck"], PERIODS[how]
    if not period:
        deck.set_twist(velocity, spin)
        run(world, seconds)
        return
    position, rotation, interval = deck.position, rotation_of(deck), period * world.timestep
    for time in interval * np.arange(1, round(seconds / interval) + 1):
        deck.set_pose(position + time * velocity, (Rotation.from_rotvec(time * spin) * rotation).as_quat())
        world.step(period)


@seeded(3, how=PERIODS)
def test_a_belt_carries_a_parcel(build, tmp_path, draw, how):
    size, velocity = draw.size(), draw.log_between(0.01, 0.5) * draw.heading()
    world = loaded_deck(build, tmp_path, draw, size, 10 * size + 0.2)
    drive(world, how, velocity, STILL, 0.3)
    start = world["parcel"].position
    drive(world, how, velocity, STILL, 0.5)
    assert (world["parcel"].position - start) / 0.5 == pytest.approx(velocity, abs=0.01 * np.linalg.norm(velocity))


@seeded(3)
def test_a_belt_that_starts_at_once_drags_a_parcel_with_sliding_friction(build, tmp_path, draw):
    size, way = draw.size(), draw.heading()
    world = loaded_deck(build, tmp_path, draw, size, 10 * size + 1)
    drive(world, "twist", 2 * way, STILL, 0.1)
    assert world["parcel"].linear_velocity == pytest.approx(0.5 * G * 0.1 * way, abs=0.02)


@seeded(2, how=PERIODS, way=("up", "down"))
def test_a_lift_keeps_a_parcel_on_top(build, tmp_path, draw, how, way):
    size = draw.size()
    speed = min(draw.between(0.05, 0.5), 20 * size)
    velocity = np.array((0, 0, speed if way == "up" else -speed))
    world = loaded_deck(build, tmp_path, draw, size, 10 * size)
    deck, parcel = world["deck"], world["parcel"]
    rest = place_in(deck, parcel)
    drive(world, how, velocity, STILL, 0.3)
    start = parcel.position
    drive(world, how, velocity, STILL, 0.5)
    between_poses = speed * max(PERIODS[how] - 1, 0) * world.timestep
    assert place_in(deck, parcel) == pytest.approx(rest, abs=0.02 * size + between_poses)
    assert (parcel.position - start) / 0.5 == pytest.approx(velocity, abs=0.01 * speed)


@seeded(3, how=PERIODS)
def test_a_turntable_takes_a_parcel_round(build, tmp_path, draw, how):
    size = draw.size()
    radius = 3 * size
    rate = min(math.sqrt(0.15 * G / radius), draw.between(1, 4))  # friction can give over three times that pull
    world, spin = loaded_deck(build, tmp_path, draw, size, 10 * size, radius), np.array((0, 0, rate))
    deck, parcel = world["deck"], world["parcel"]
    drive(world, how, STILL, spin, 0.8)
    start, rotation = place_in(deck, parcel), rotation_of(parcel)
    drive(world, how, STILL, spin, 0.5)
    assert place_in(deck, parcel) == pytest.approx(start, abs=0.01 * 0.5 * rate * radius)
    assert (rotation_of(parcel) * rotation.inv()).as_rotvec() / 0.5 == pytest.approx(spin, abs=0.02 * rate)


@seeded(3)
def test_a_deck_that_is_placed_far_to_one_side_does_not_fling_its_parcel(build, tmp_path, draw):
    size = draw.size()
    world = loaded_deck(build, tmp_path, draw, size, 20 * size + 1)
    world["deck"].set_pose((5 * size + 0.3) * draw.heading())
    assert np.abs(watch(world, lambda: world["parcel"].linear_velocity, 0.05, every=0.001)).max() < 0.002


@seeded(3)
def test_a_wall_that_is_placed_beside_a_body_from_afar_does_not_fling_it(build, tmp_path, draw):
    size = draw.size()
    wall = box((size, 4 * size, 4 * size), mass=0, at=(-3 * size - 1, 0, 0))
    world = build(
        {"floor": ground(tmp_path, "plane", 1), "wall": wall, "parcel": solid(tmp_path, "box", size, draw.mass())}
    )
    run(world, 0.2)
    world["wall"].set_pose((-1.251 * size, 0, 0))
    assert np.abs(watch(world, lambda: world["parcel"].linear_velocity, 0.05, every=0.001)).max() < 0.002


@seeded(2, period=(10, 33))
def test_poses_that_come_at_uneven_times_carry_a_parcel(build, tmp_path, draw, period):
    world = loaded_deck(build, tmp_path, draw, draw.size(0.005, 0.1), 1)
    deck, parcel, start = world["deck"], world["parcel"], world.time
    origin, rest = deck.position, place_in(deck, parcel)
    while (elapsed := world.time - start) < 2:
        deck.set_pose(origin + np.array((0.05 - 0.05 * math.cos(math.pi * elapsed / 2), 0, 0)))
        world.step(period + draw.one_of(range(-2, 3)))
    run(world, 0.2)
    assert place_in(deck, parcel) == pytest.approx(rest, abs=3e-4)
