"""Proximity and resistance sensors, against geometry and the law's closed forms."""

import numpy as np
import pytest
import trimesh
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from adf import MODELS, G, attached, body, box, floor, named, rays, shaped, state_of, trace, write_model, xyz
from ambf_sim import DescriptionError, World
from ambf_sim.solvers.bullet.connection import pybullet

DOWN = (0, 0, -1)


def over_floor(build, height=0.3, **keys):
    sensor = attached("Proximity", "mast", **keys)
    return build({"floor": floor(), "mast": body(0, (0, 0, height))}, sensors={"eye": sensor})["eye"]


def test_an_array_measures_along_each_rays_own_length(build):
    eye = over_floor(build, array=rays(DOWN, (0, 0, -2), (0.6, 0, -0.8), (0, 0, 1), offset=(0.1, 0, 0)))
    assert (eye.count, eye.range, eye.type) == (4, 0.5, "proximity")
    assert eye.measurements == pytest.approx([1 - 0.3 / 0.5, 1 - 0.3 / 1.0, 1 - 0.375 / 0.5, 0], abs=1e-6)
    assert eye.triggered.tolist() == [True, True, True, False]
    assert [each and each.name for each in eye.sensed] == ["/ambf/env/floor"] * 3 + [None]
    assert eye.points[2] == pytest.approx([0.325, 0, 0], abs=1e-6)
    assert np.isnan(eye.points[3]).all()


def test_a_fan_has_ambfs_order_and_is_placed_once(build):
    fan = {"resolution": 3, "horizontal angle": 0.8, "vertical angle": 0.4, "start offset": 0.05}
    eye = over_floor(build, at=(0.2, 0, 0.1), rpy=(0, np.pi / 2, 0), parametric=fan, range=1)
    angles = [(yaw, pitch) for yaw in (-0.4, 0, 0.4) for pitch in (-0.2, 0, 0.2)]
    directions = (Rotation.from_euler("y", np.pi / 2) * Rotation.from_euler("ZY", angles)).apply((1, 0, 0))
    distances = 0.4 / -directions[:, 2]
    assert eye.measurements == pytest.approx(1 - (distances - 0.05), abs=1e-6)
    assert eye.points == pytest.approx((0.2, 0, 0.4) + directions * distances[:, None], abs=1e-6)


def test_a_mesh_gives_a_ray_from_each_triangle(build, tmp_path):
    cube = trimesh.creation.box((0.2, 0.2, 0.2))
    cube.export(tmp_path / "patch.stl")
    eye = over_floor(build, mesh="patch.stl")
    is_below = cube.face_normals[:, 2] < -0.5
    assert eye.measurements == pytest.approx(np.where(is_below, 1 - 0.2 / 0.5, 0), abs=1e-6)
    assert eye.points[is_below, :2] == pytest.approx(cube.triangles_center[is_below, :2], abs=1e-6)


def test_the_early_layout_is_one_ray_from_a_point(build):
    eye = over_floor(build, location=xyz((1, 2, 0.1)), direction=xyz(DOWN))
    assert eye.points[0] == pytest.approx([1, 2, 0], abs=1e-6)


def test_rays_follow_a_moving_link_and_a_teleported_body(build):
    bodies = {
        "probe": body(1, (0, 0, 1), inertial_offset={"position": xyz((0.3, 0, 0))}),
        "target": box(mass=0, at=(5, 0, 0)),
    }
    world = build(bodies, sensors={"eye": attached("proximity", "probe", array=rays(DOWN), range=2)})
    assert not world["eye"].triggered.any()
    world["target"].set_pose((0, 0, 0))
    assert world["eye"].measurements == pytest.approx([1 - 0.95 / 2])
    world.step(200)
    assert world["eye"].measurements == pytest.approx([1 - (world["probe"].position[2] - 0.05) / 2])


def test_rays_hit_bodies_of_any_collision_group_and_their_own_parent(build):
    bodies = {f"post{n}": box(mass=n % 2, at=(n, 0, 0), collision_groups=[n]) for n in range(40)}
    array = [ray for n in range(40) for ray in rays(DOWN, offset=(n, 0, 0.3))]
    world = build(bodies, sensors={"eye": attached("proximity", "post0", array=array)})
    assert world["eye"].sensed == list(world.bodies.values())


@settings(max_examples=25)
@given(st.floats(2e-4, 3e-3), st.floats(0, 1.6), st.floats(0, 0.004))
def test_short_rays_are_exact_at_surgical_scale(tmp_path_factory, radius, aside, gap):
    """Bullet's own rays stop up to a millimetre early, and count a near miss as a hit."""
    ball = shaped("sphere", {"radius": radius}, mass=0, at=(aside * radius, 0, -gap - radius - 1e-5))
    bodies = {"tip": body(0), "ball": ball, "floor": floor(at=(0, 0, -0.015))}
    sensors = {"eye": attached("proximity", "tip", array=rays(DOWN), range=0.02)}
    with World() as world:
        world.load(write_model(tmp_path_factory.mktemp("rays") / "model.yaml", bodies, sensors=sensors))
        expected = gap + 1e-5 + radius * (1 - np.sqrt(1 - aside**2)) if aside < 1 else 0.015
        assert abs(aside - 1) < 0.01 or (1 - world["eye"].measurements[0]) * 0.02 == pytest.approx(expected, abs=2e-6)


def test_all_rays_of_a_step_go_in_one_batch_and_unread_ones_in_none(build, monkeypatch):
    sensors = {kind: attached(kind[:-1], "mast", array=rays(DOWN, DOWN)) for kind in ("proximity1", "proximity2")}
    sensors |= {kind: attached(kind[:-1], "mast", array=rays(DOWN)) for kind in ("resistance1", "resistance2")}
    world = build({"floor": floor(), "mast": body(1, (0, 0, 0.3))}, sensors=sensors)
    batches, real = [], pybullet.rayTestBatch
    monkeypatch.setattr(
        pybullet, "rayTestBatch", lambda *rays, **keys: batches.append(len(rays[0])) or real(*rays, **keys)
    )
    world.step(3)
    for _ in range(2):
        assert all(world[name].triggered.all() for name in sensors)
        world.step()
    assert batches == [2, 2, 2, 6, 6]


def test_more_rays_than_bullets_batch_and_a_range_of_zero(build):
    fan = {"resolution": 130, "horizontal angle": 0.1, "vertical angle": 0.1}
    assert over_floor(build, rpy=(0, np.pi / 2, 0), parametric=fan).measurements == pytest.approx(
        [0.4] * 130**2, abs=0.002
    )
    assert over_floor(build, height=-0.001, array=rays(DOWN), range=0).measurements.tolist() == [0]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"parametric": {"resolution": 1, "horizontal angle": 1, "vertical angle": 1}}, "must be from 2 to 256"),
        ({"parametric": {"resolution": 10**6, "horizontal angle": 1, "vertical angle": 1}}, "must be from 2 to 256"),
        ({"array": rays((0, 0, 0))}, "cannot all be 0"),
        ({"type": "proximty"}, "Did you mean 'proximity'"),
        ({"parent": "mats"}, "no body called 'mats'.*Did you mean '/ambf/env/mast'.*Known: '/ambf/env/mast'"),
        ({"parent": "/ambf"}, "matches '/ambf/env/(floor|mast)', '/ambf/env/(floor|mast)'"),
    ],
)
def test_a_bad_sensor_is_refused_with_its_line(build, keys, message):
    with pytest.raises(DescriptionError, match=rf"yaml:\d+: 'eye'.*{message}"):
        build(
            {"floor": floor(), "mast": body(0)},
            sensors={"eye": attached("proximity", "mast", array=rays(DOWN)) | {"array": []} | keys},
        )


def test_a_sensor_without_rays_warns_and_reads_nothing(build, caplog):
    assert over_floor(build).measurements.size == 0
    assert "has no rays" in caplog.text


def hovering(build, mass=0.2, **keys):
    """A body that stands on four rays, 0.1 m long, and cannot turn."""
    array = [ray for x in (-1, 1) for y in (-1, 1) for ray in rays(DOWN, offset=(0.05 * x, 0.05 * y, 0))]
    feet = attached("Resistance", "puck", array=array, range=0.1, contact_stiffness=2, **keys)
    puck = body(mass, (0, 0, 0.1 * (1 - mass * G / 8)), inertia=(0, 0, 0))
    return build({"floor": floor(), "puck": puck}, sensors={"feet": feet})


def test_resistance_pushes_in_proportion_to_depth(build):
    world = hovering(build)
    heights = trace(world, lambda: world["puck"].position[2], 500)
    assert heights == pytest.approx(0.1 * (1 - 0.2 * G / 8), abs=1e-6)
    assert world["feet"].force == pytest.approx([0, 0, 0.2 * G], abs=1e-4)


@pytest.mark.parametrize(("is_variable", "stiffness"), [(False, 4 * 50), (True, 0.2 * G * 50)])
def test_static_friction_is_a_spring_until_it_slips(build, is_variable, stiffness):
    world = hovering(build, friction={"static": 50, "damping": 0, "variable": is_variable}, contact_area=0.01)
    world["puck"].set_wrench((0.002 * stiffness, 0, 0))
    swing = trace(world, lambda: world["puck"].position[0], 400)
    assert swing.max() == pytest.approx(2 * 0.002, rel=0.01)
    assert swing.argmax() * 0.001 % (2 * np.pi * np.sqrt(0.2 / stiffness)) == pytest.approx(
        np.pi * np.sqrt(0.2 / stiffness), abs=0.003
    )
    world["puck"].set_wrench((0.011 * stiffness, 0, 0))
    world.step(500)
    assert world["puck"].position[0] > 0.1


def test_dynamic_friction_is_a_damper(build):
    world = hovering(build, friction={"dynamic": 0.5, "damping": 0})
    world["puck"].set_wrench((0, 0.3, 0))
    world.step(1000)
    assert world["puck"].linear_velocity == pytest.approx([0, 0.3 / (4 * 0.5), 0], abs=1e-4)


def test_a_law_too_stiff_for_the_step_stays_calm_and_slips_at_the_same_force(build):
    world = hovering(build, mass=0.01, friction={"static": 1e5, "dynamic": 0, "damping": 1e5}, contact_area=1e-5)
    world["puck"].set_wrench((0.6 * 4, 0, 0))
    world.step(300)
    assert abs(world["puck"].linear_velocity[0]) < 1e-6
    assert world["puck"].position[0] < 0.002
    world["puck"].set_wrench((1.1 * 4, 0, 0))
    world.step(50)
    assert world["puck"].position[0] > 0.01


def test_resistance_conserves_momentum_and_restores_exactly(build):
    pad = attached(
        "resistance",
        "hand",
        array=rays((1, 0, 0), offset=(0, 0.02, 0)),
        contact_stiffness=3,
        friction={"static": 40, "dynamic": 1},
    )
    world = build({"hand": body(2), "ball": box(mass=0.5, at=(0.3, 0, 0))}, gravity=(0, 0, 0), sensors={"pad": pad})
    world.step(100)
    saved = world.snapshot()
    world.step(100)
    after = state_of(world)
    assert after[1, 7] > 0.1
    assert pytest.approx([0, 0, 0], abs=1e-9) == after[:, 7:10].T @ (2, 0.5)
    world.restore(saved)
    world.step(100)
    assert np.array_equal(state_of(world), after)


GRIPPERS = {  # where a box goes from the root, and its size; the joints open, and closed
    "gripper1/gripperA": ("gripper/Cylinder", -0.38, (0.1, 0.104), [0, 0, 0, 0], [-0.175, -0.175, 0.175, 0.175]),
    "gripper1/gripperB": ("gripper/Cylinder", -0.38, (0.1, 0.15), [1.05, 1.05], [0, 0]),
    "gripper2/gripper": ("gripper/Cylinder", -0.36, (0.1, 0.1), [0.5, 0.5], [0, 0]),
    "gripper3/gripper": ("gripper/Cylinder", -0.3, (0.1, 0.2), [1.05, 1.05], [0.5, 0.5]),
    "gripper4/gripper": ("gripper/Wrist", -0.17, (0.1, 0.06), [0, 0], [-0.04, -0.04]),
    "two_fists/gripper": ("Fist1", -0.45, (0.1, 0.2), [0.3], [-0.1]),
}


@pytest.mark.parametrize(
    ("name", "friction"), [*((name, 0.5) for name in GRIPPERS), *((name, 0) for name in GRIPPERS if "3" not in name)]
)
def test_the_corpus_resistive_grippers_lift_a_box(corpus, model_file, name, friction):
    """Without friction, only the sensors hold it. Those of gripper3 are too weak for that."""
    root, reach, size, opened, closed = GRIPPERS[name]
    with World() as world:
        world.load(MODELS / "grippers" / "resistive" / f"{name}.yaml")
        hand = named(world, root)
        start = hand.position
        hand.set_pose(start, (0, 0, 0, 1))
        hand.set_joint_positions(dict(enumerate(opened)))
        world.step(1000)
        at, surface = np.add(start, (reach, 0, -0.04)), {"friction": {"static": friction, "rolling": 0}}
        world.load(
            model_file({"table": floor(at=at - (0, 0, 0.12)), "crate": box((*size, 0.24), mass=0.05, at=at, **surface)})
        )
        for targets in np.linspace(opened, closed, 50):
            hand.set_joint_positions(dict(enumerate(targets)))
            world.step(10)
        world.step(500)
        for rise in np.linspace(0, 0.3, 100):
            hand.set_pose(np.add(start, (0, 0, rise)), (0, 0, 0, 1))
            world.step(10)
        world.step(500)
        carried = named(world, "crate").position
        world.step(1000)
        assert carried[2] - at[2] > 0.25
        assert named(world, "crate").position == pytest.approx(carried, abs=0.005)


def test_long_rays_find_a_needle_exactly_and_pass_close_by_it(build):
    needle = shaped("capsule", {"radius": 0.0005, "height": 0.02, "axis": "y"}, mass=0)
    sides = np.array([0, 0.0003, 0.0007])
    array = [rays(DOWN, offset=(side, 0, 0))[0] for side in sides]
    world = build(
        {"needle": needle, "mast": body(0, (0, 0, 0.3))}, sensors={"eye": attached("Proximity", "mast", array=array)}
    )
    expected = [0.3 - 0.0005, 0.3 - 0.0004]
    assert (1 - world["eye"].measurements) * 0.5 == pytest.approx([*expected, 0.5], abs=2e-6)
    starts = np.outer(sides, (1, 0, 0)) + np.array((0, 0, 0.3))
    assert world.cast_rays(starts, starts - (0, 0, 1)) == pytest.approx([*expected, np.inf], abs=2e-6)
