"""Stops, speeds, defaults and collision rules, over the sizes and numbers that files have."""

import itertools
import math

import numpy as np
import pytest
import trimesh
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from adf import G, attached, body, box, floor, joint, shaped, write_model
from ambf_sim import World

SIZES = st.floats(math.log(5e-4), 0).map(math.exp)
MASSES = st.floats(math.log(1e-4), math.log(100)).map(math.exp)
FEW = settings(max_examples=12)


def by_default(block):
    """Without the friction and inertia that the helpers give."""
    return {key: value for key, value in block.items() if key not in ("friction", "inertia")}


def world_of(folder, bodies, joints=None, gravity=(0, 0, -G), timestep=0.001, **header):
    world = World(gravity, timestep, hulls=True)
    world.load(write_model(folder / "model.yaml", bodies, joints, **header))
    return world


@FEW
@given(st.floats(-12, 0), st.floats(2 * math.pi, 20))
def test_limits_that_span_whole_turns_stop_the_joint_at_both_ends(tmp_path, low, span):
    high = max(low + span, 0.1)
    hinge = joint("revolute", "post", "disc", axis=(0, 0, 1), limits=(low, high))
    with world_of(tmp_path, {"post": body(0), "disc": body()}, {"hinge": hinge}) as world:
        assert world["post"].joint_positions[0] == pytest.approx(0, abs=1e-9)
        for effort, stop in ((0.1, high), (-0.1, low)):
            world["post"].set_joint_efforts([effort])
            world.step(3000)
            assert world["post"].joint_positions[0] == pytest.approx(stop, abs=1e-3)


def test_a_continuous_joint_turns_on_past_limits_of_a_whole_turn(tmp_path):
    wheel = joint("continuous", "post", "disc", axis=(0, 0, 1), limits=(-3.142, 3.142))
    with world_of(tmp_path, {"post": body(0), "disc": body()}, {"hinge": wheel}) as world:
        world["post"].set_joint_velocities([10])
        world.step(1000)
        assert world.joint_set(list(world.joints.values())).read()[0] == pytest.approx([10], abs=0.1)


@pytest.mark.parametrize(("timestep", "speed"), [(0.01, 157.0), (0.001, 3000.0)])
def test_a_joint_turns_by_more_than_a_radian_in_a_step(tmp_path, timestep, speed):
    hinge = joint("revolute", "post", "disc", axis=(0, 0, 1))
    with world_of(tmp_path, {"post": body(0), "disc": body()}, {"hinge": hinge}, timestep=timestep) as world:
        world["post"].set_joint_velocities([speed])
        world.step(3000)
        before = (spindle := world.joint_set(list(world.joints.values()))).read()[0]
        world.step(10)
        assert spindle.read()[0] - before == pytest.approx([10 * timestep * speed], rel=1e-3)


@pytest.mark.parametrize("spin", [700, 900, 2500])
def test_a_free_body_turns_as_far_as_it_spins(tmp_path, spin):
    with world_of(tmp_path, {"top": body()}, gravity=(0, 0, 0)) as world:
        world["top"].set_twist((0, 0, 0), (0, 0, spin))
        world.step(50)
        before = Rotation.from_quat(world["top"].quaternion)
        world.step()
        turn = (Rotation.from_quat(world["top"].quaternion) * before.inv()).as_rotvec()
    assert turn == pytest.approx((0, 0, spin * 0.001), abs=1e-6)


@FEW
@given(SIZES, MASSES)
def test_a_cube_that_stands_near_its_edge_falls_flat(tmp_path, size, mass):
    height = size / 2 * (math.cos(0.7) + math.sin(0.7))
    cube = by_default(box(mass=mass, size=(size,) * 3, at=(0, 0, height), rpy=(0.7, 0, 0)))
    with world_of(tmp_path, {"ground": by_default(floor()), "cube": cube}) as world:
        world.step(3000)
        assert world["cube"].position[2] == pytest.approx(size / 2, rel=0.02)


@FEW
@given(SIZES, MASSES)
def test_a_mesh_cube_rests_on_the_floor_and_not_above_it(tmp_path, size, mass):
    trimesh.creation.box((size,) * 3).export(tmp_path / "cube.stl")
    cube = by_default(body(mass, (0, 0, 0.52 * size), mesh="cube.stl"))
    with world_of(tmp_path, {"ground": floor(), "cube": cube}) as world:
        world.step(500)
        assert world["cube"].position[2] == pytest.approx(size / 2, abs=0.02 * size)


@FEW
@given(SIZES, MASSES)
def test_a_ball_rolls_down_a_gentle_slope(tmp_path, size, mass):
    slope, radius = math.radians(10), size / 2
    ball = by_default(shaped("sphere", {"radius": radius}, mass=mass, at=(0, 0, radius)))
    gravity = G * math.sin(slope), 0, -G * math.cos(slope)
    with world_of(tmp_path, {"ground": by_default(floor()), "ball": ball}, gravity=gravity) as world:
        world.step(100)
        ideal = gravity[0] * 0.1 / (1 + world["ball"].inertia[0] / (mass * radius**2))
        assert 0.95 * ideal < world["ball"].linear_velocity[0] < ideal


@FEW
@given(st.floats(0.02, 1), MASSES, st.floats(0.2, 3), st.booleans())
def test_a_box_slides_over_the_triangles_of_a_flat_mesh_without_tripping(tmp_path, size, mass, speed, is_inside_out):
    table = trimesh.creation.box((20 * size, 20 * size, 2 * size)).subdivide().subdivide().subdivide().subdivide()
    if is_inside_out:
        table.invert()
    table.export(tmp_path / "table.stl")
    icy = {"friction": {"static": 0, "rolling": 0}}
    puck = box((size,) * 3, mass=mass, at=(-8 * size, 0.26 * size, size / 2 + 0.001), **icy)
    with world_of(tmp_path, {"table": body(0, (0, 0, -size), mesh="table.stl", **icy), "puck": puck}) as world:
        world.step(200)
        world["puck"].set_twist((speed, 0.2 * speed, 0))
        world.step(3)
        world["puck"].release()
        world.step(min(round(14e3 * size / speed), 3000))
        assert world["puck"].linear_velocity == pytest.approx((speed, 0.2 * speed, 0), abs=0.01 * speed)


@pytest.mark.parametrize("choices", [3, 30, 200])
def test_bodies_collide_exactly_where_their_groups_say_however_many_groups_there_are(tmp_path, choices):
    random, count = np.random.default_rng(choices), 70
    groups = [set(random.integers(choices, size=random.integers(3) + bool(n % 10)).tolist()) for n in range(count)]
    at = random.uniform(-0.01, 0.01, (count, 3))
    bodies = {f"b{n}": shaped("sphere", {"radius": 0.1}, at=at[n], collision_groups=[*groups[n]]) for n in range(count)}
    sensors = {f"s{n}": attached("Contact", f"b{n}") for n in range(count)}
    with world_of(tmp_path, bodies, sensors=sensors, gravity=(0, 0, 0), timestep=1e-6) as world:
        expected = {
            (a, b)
            for a, b in itertools.permutations(range(count), 2)
            if groups[a] & groups[b] or not (groups[a] and groups[b])
        }
        for _ in ("as the filters say", "as the solver has found"):
            felt = ((n, each.body.identifier) for n in range(count) for each in world[f"s{n}"].contacts)
            assert {(n, int(other[1:])) for n, other in felt} == expected
            world.step()
