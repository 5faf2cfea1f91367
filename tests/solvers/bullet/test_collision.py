"""Shapes, margins, meshes and the rules for what collides."""

import itertools
import math

import numpy as np
import pytest
import trimesh
from hypothesis import given, settings
from hypothesis import strategies as st

from adf import body, box, floor, joint, named, pose, shaped, xyz
from ambf_sim import World


def resting_height(world, name="thing", steps=1200):
    world.step(steps)
    assert np.abs(named(world, name).linear_velocity).max() < 2e-3
    return named(world, name).position[2]


@pytest.mark.parametrize("scale", [1, 0.01], ids=["decimetres", "millimetres"])
@pytest.mark.parametrize(
    ("shape", "geometry", "height"),
    [
        ("BOX", {"x": 0.3, "y": 0.2, "z": 0.1}, 0.05),
        ("Sphere", {"radius": 0.07}, 0.07),
        ("cylinder", {"radius": 0.1, "height": 0.12}, 0.06),
        ("cylinder", {"radius": 0.04, "height": 0.3, "axis": "X"}, 0.04),
        ("capsule", {"radius": 0.03, "height": 0.3, "axis": "y"}, 0.03),
        ("cone", {"radius": 0.15, "height": 0.1}, 0.05),
    ],
)
def test_a_shape_rests_at_its_own_height(build, shape, geometry, height, scale):
    geometry = {key: value if key == "axis" else value * scale for key, value in geometry.items()}
    thing = shaped(shape, geometry, at=(0, 0, 1.1 * height * scale), collision_margin=1e-4 * scale, friction={})
    world = build({"ground": floor(), "thing": thing})
    assert resting_height(world) == pytest.approx(height * scale, rel=0.02)


def test_a_capsules_height_is_tip_to_tip_and_scale_applies(build):
    pin = shaped("capsule", {"radius": 0.05, "height": 0.4}, at=(0, 0, 0.2), scale=0.5)
    world = build(
        {"ground": floor(), "thing": pin},
        {"guide": joint("prismatic", "ground", "thing", axis=(0, 0, 1), **{"ignore inter-collision": False})},
    )
    assert resting_height(world) == pytest.approx(0.1, abs=2e-4)


def test_a_lone_shape_lies_at_the_inertial_offset(build):
    world = build({"ground": floor(), "thing": box(at=(0, 0, 0.4), inertial_offset=pose((0, 0, -0.3)))})
    assert resting_height(world) == pytest.approx(0.35, abs=2e-4)


def test_a_plane_lies_at_its_offset(build):
    ground = shaped("plane", {"normal": xyz((0, 0, 2)), "offset": -0.5}, mass=0, at=(0, 0, 0.2))
    assert resting_height(build({"ground": ground, "thing": box(at=(300, -300, 0))})) == pytest.approx(-0.25, abs=2e-4)


@pytest.mark.parametrize("count", [4, 40])
def test_every_part_of_a_compound_collides(build, count):
    parts = [
        {"shape": "sphere", "geometry": {"radius": 0.02}, "offset": pose((0, 0, 0.01 * n))} for n in range(count - 1)
    ]
    parts.append({"shape": "box", "geometry": xyz((0.5, 0.5, 0.1)), "offset": pose((0, 0, -0.2))})
    world = build({"ground": floor(), "thing": body(at=(0, 0, 0.3), compound_collision_shape=parts)})
    assert resting_height(world) == pytest.approx(0.25, abs=3e-4)


@pytest.mark.parametrize("is_link", [False, True])
@pytest.mark.parametrize("margin", [2e-5, 0.003])
def test_a_margin_grows_a_millimetre_mesh_by_just_that(build, tmp_path, margin, is_link):
    trimesh.creation.box((0.004, 0.004, 0.001)).export(tmp_path / "chip.stl")
    bodies = {
        "ground": floor(),
        "post": body(0),
        "thing": body(0.001, (0, 0, 0.005), inertia=None, mesh="chip.stl", collision_margin=margin),
    }
    world = build(bodies, {"guide": joint("prismatic", "post", "thing", axis=(0, 0, 1))} if is_link else {})
    assert resting_height(world) == pytest.approx(0.0005 + margin, abs=1e-5)


def test_a_point_cloud_is_a_sphere_at_each_vertex(build, tmp_path):
    trimesh.creation.box((0.4, 0.4, 0.1)).export(tmp_path / "frame.stl")
    cloud = body(at=(0, 0, 0.1), mesh="frame.stl", collision_mesh_type="POINT_CLOUD", collision_margin=0.02)
    world = build({"ground": floor(), "thing": cloud, "ball": shaped("sphere", {"radius": 0.01}, at=(0, 0, 0.5))})
    assert resting_height(world) == pytest.approx(0.07, abs=3e-4)
    assert named(world, "ball").position[2] == pytest.approx(0.01, abs=3e-4)


@pytest.fixture
def ring_over_peg(tmp_path, model_file):
    trimesh.creation.torus(0.1, 0.03).export(tmp_path / "ring.obj")
    peg = shaped("cylinder", {"radius": 0.06, "height": 0.3}, mass=0, at=(0, 0, 0.15))
    return lambda **keys: model_file(
        {"ground": floor(), "peg": peg, "thing": body(at=(0, 0, 0.35), mesh="ring.obj", **keys)}
    )


@pytest.mark.parametrize(
    ("keys", "hulls", "height"),
    [({}, False, 0.031), ({}, True, 0.331), ({"collision_mesh_type": "hull"}, False, 0.331)],
)
def test_a_moving_ring_keeps_its_hole_unless_a_hull_is_asked_for(ring_over_peg, keys, hulls, height):
    with World(hulls=hulls) as world:
        world.load(ring_over_peg(**keys))
        assert resting_height(world) == pytest.approx(height, abs=1e-3)


def test_a_static_mesh_keeps_its_exact_hole(build, tmp_path):
    trimesh.creation.annulus(0.051, 0.2, 0.1, sections=64).export(tmp_path / "well.ply")
    well = body(0, (0, 0, 0.05), mesh="well.ply", collision_margin=1e-4)
    balls = {"thing": shaped("sphere", {"radius": 0.05}, at=(0, 0, 0.2)), "beside": box((0.05,) * 3, at=(0.13, 0, 0.2))}
    world = build({"ground": floor(), "well": well} | balls)
    assert resting_height(world) == pytest.approx(0.05, abs=3e-4)
    assert named(world, "beside").position[2] == pytest.approx(0.125, abs=1e-3)


def test_a_link_welded_to_a_moving_link_collides(build):
    bodies = {"ground": floor(), "post": body(0), "arm": body(at=(0, 0, 0.3)), "thing": box(at=(0, 0, 0.3))}
    world = build(
        bodies, {"rail": joint("prismatic", "post", "arm", axis=(0, 0, 1)), "weld": joint("fixed", "arm", "thing")}
    )
    assert resting_height(world) == pytest.approx(0.05, abs=2e-4)


@pytest.mark.parametrize(
    ("header", "on_joint", "collides"), [(False, True, False), (False, False, True), (True, False, False)]
)
def test_the_file_or_a_joint_can_switch_collision_off(build, header, on_joint, collides):
    rail = joint("prismatic", "table", "thing", axis=(0, 0, 1), **{"ignore inter-collision": on_joint})
    world = build(
        {"table": box(mass=0), "thing": box(at=(0, 0, 0.11))}, {"rail": rail}, **{"ignore inter-collision": header}
    )
    world.step(400)
    assert (named(world, "thing").position[2] > 0.09) == collides


def test_two_loads_of_a_file_that_ignores_its_own_collisions_collide(model_file):
    path = model_file({"a": box(), "b": box(at=(0.08, 0, 0))}, **{"ignore inter-collision": True})
    with World(gravity=(0, 0, 0)) as world:
        world.load(path)
        world.step(50)
        assert not named(world, "a").linear_velocity.any()
        world.load(path)
        world.step(50)
        assert named(world, "a").linear_velocity.any()


@given(st.integers(0, 2**32 - 1))
@settings(max_examples=4)
def test_groups_are_labels_even_with_more_of_them_than_bits(build, seed):
    rng = np.random.default_rng(seed)
    groups = [
        [rng.choice([0, 1, 2, 3, 40, 500, 999], rng.integers(4), replace=False).tolist() for _ in "ab"]
        for _ in range(60)
    ]
    bodies = {}
    for n, (lower, upper) in enumerate(groups):
        bodies[f"shelf{n}"] = box(mass=0, at=(n, 0, 0), collision_groups=lower)
        bodies[f"box{n}"] = box(at=(n, 0, 0.101), collision_groups=upper)
    world = build(bodies)
    world.step(150)
    for n, (lower, upper) in enumerate(groups):
        assert (named(world, f"box{n}").position[2] > 0.09) == (not lower or not upper or bool(set(lower) & set(upper)))


@pytest.mark.parametrize("axes", list(itertools.permutations((0.1, 0.2, 0.4)))[:2])
def test_missing_inertia_is_that_of_the_bounding_box(build, axes):
    ball = shaped("sphere", {"radius": 0.1}, mass=3.0)
    turned = box(axes, mass=3.0, collision_offset=pose(rpy=(0, 0, math.pi / 2)))
    world = build({"ball": ball, "turned": turned})
    y, x, z = np.square(axes)
    assert named(world, "ball").inertia == pytest.approx([3 / 12 * 2 * 0.2**2] * 3)
    assert named(world, "turned").inertia == pytest.approx(np.array((y + z, x + z, x + y)) * 3 / 12)
