"""What is in the way at load: the bundled floor, and other bodies."""

import logging

import numpy as np
import pytest

from adf import body, box, floor, joint, named, shaped, state_of, trace, xyz
from ambf_sim import World, library


@pytest.fixture
def world():
    with World() as world:
        world.load_launch(library.LAUNCH_FILE)
        yield world


def height(world):
    return named(world, "floor").position[2]


def test_an_adf_model_below_zero_gets_ambfs_floor_and_keeps_its_place(world, model_file, caplog):
    caplog.set_level(logging.INFO)
    world.load(model_file({"crate": box(at=(0, 0, -1))}))
    assert (height(world), named(world, "crate").position[2]) == (-1.5, -1)
    assert "z = -1.5 m, as '/ambf/env/crate' would start inside it" in caplog.text
    for _ in range(2):
        world.step(1000)
        assert named(world, "crate").position[2] == pytest.approx(-1.45, abs=1e-4)
        world.reset()


@pytest.mark.parametrize("seed", range(6))
def test_the_floor_goes_just_under_a_turned_shape_that_is_lower_still(world, model_file, seed):
    random = np.random.default_rng(seed)
    round_size = {"radius": 0.3, "height": 2, "axis": "xyz"[seed % 3]}
    shape, geometry = [("box", xyz((0.4, 1, 2))), ("cylinder", round_size), ("capsule", round_size)][seed // 2]
    world.load(model_file({"it": shaped(shape, geometry, at=(0, 0, -40), rpy=random.uniform(-3, 3, 3))}))
    assert trace(world, lambda: named(world, "it").linear_velocity[2], 20).max() < 0.02  # it is not thrown
    assert named(world, "it").linear_velocity[2] > -0.9 * 9.81 * 0.02  # nor does it fall freely


def test_a_walker_in_urdf_lands_on_its_feet(world, tmp_path):
    inertial = '<inertial><mass value="1"/><inertia ixx="1" iyy="1" izz="1" ixy="0" ixz="0" iyz="0"/></inertial>'
    shape = '<collision><geometry><box size="1 1 0.8"/></geometry></collision>'
    text = f'<robot name="r"><link name="world"/><link name="hip">{inertial}{shape}</link>'
    text += '<joint name="j" type="floating"><parent link="world"/><child link="hip"/></joint></robot>'
    (tmp_path / "walker.urdf").write_text(text)
    world.load(tmp_path / "walker.urdf")
    world.step(300)
    assert (height(world), world["hip"].position[2]) == pytest.approx((-0.4, 0), abs=3e-3)


def test_a_link_that_cannot_get_out_of_the_floor_gets_room_however_little_it_dips(world, model_file):
    bodies = {"post": body(0), "table": box(at=(0, 0, 0.049))}
    world.load(model_file(bodies, {"j": joint("revolute", "post", "table", at=(0, 0, 0.049), axis=(0, 0, 1))}))
    assert height(world) == -1.5


def test_tissue_and_a_ground_of_the_models_own_count_too(world, model_file):
    world.load(model_file({"ground": floor(at=(0, 0, -2))}))
    assert height(world) == -2
    pad = {"shape": "box", "geometry": xyz((0.02,) * 3), "tissue": {"youngs modulus": 5000, "element size": 0.01}}
    world.load(model_file({}, soft_bodies={"pad": pad | {"location": {"position": xyz((0, 0, -3))}}}))
    assert height(world) == pytest.approx(-3.01)


@pytest.mark.parametrize(
    "bodies",
    [
        {"crate": box(at=(0, 0, 0.049))},
        {"marker": body(0, at=(0, 0, -0.3)), "crate": box(at=(0, 0, 1))},
        {"ground": box((9, 9, 1), mass=0, at=(0, 0, -0.5)), "crate": box(at=(0, 0, 1))},
        {"post": box((0.1, 0.1, 2), mass=0, at=(1, 0, 0)), "crate": box(at=(0, 0, 0.05))},
    ],
)
def test_the_floor_stays_under_a_scene_that_was_made_for_it(world, model_file, bodies):
    world.load(model_file(bodies))
    assert height(world) == 0


def test_a_running_scene_is_disturbed_no_more_than_it_must_be(world, model_file):
    world.load(model_file({"first": box(at=(1, 0, 0.3))}))
    world.step(500)
    world.load(model_file({"second": box()}))
    world.step(500)
    assert state_of(world)[:, 2] == pytest.approx([-0.05, 0, 0], abs=1e-4)


def test_a_load_finds_the_floor_wherever_a_restore_or_a_move_has_left_it(world, model_file):
    saved, low = world.snapshot(), model_file({"crate": box(at=(0, 0, -1))})
    world.remove(world.load(low))
    world.restore(saved)
    assert height(world) == 0
    world.load(low)
    assert height(world) == -1.5
    world.move("floor", (0, 0, -3))
    world.load(model_file({"lower": box(at=(0, 0, -2))}))
    assert height(world) == -4.5


def test_what_is_jointed_to_the_floor_goes_down_with_it_as_it_is(world, model_file, caplog):
    world.load(model_file({"wheel": body(at=(0, 0, 1))}, {"axle": joint("revolute", "BODY floor", "wheel", (0, 0, 1))}))
    named(world, "floor").set_joint_positions([1])
    world.step(3000)
    world.load(model_file({"crate": box(at=(5, 0, -1))}))
    assert (named(world, "wheel").position[2], *named(world, "floor").joint_positions) == pytest.approx((-0.05, 1))
    assert "What stands on it will fall" in caplog.text


def test_a_floor_of_the_users_own_never_moves(build):
    assert named(build({"floor": floor(), "crate": box(at=(0, 0, -1))}), "floor").position[2] == 0


@pytest.mark.parametrize(("size", "depth", "is_named"), [(1, 0.01, True), (0.002, 0.001, True), (1, 0.001, False)])
def test_bodies_that_start_deep_inside_each_other_are_both_named(build, caplog, size, depth, is_named):
    build({"lower": box((size,) * 3), "upper": box((size,) * 3, at=(0, 0, size - depth))})
    assert len(caplog.messages) == is_named
    assert all("/lower'" in text and "/upper'" in text and f" {depth * 1e3:g} mm " in text for text in caplog.messages)


def test_bodies_that_do_not_collide_may_overlap(build, caplog):
    bodies = {
        "a": box(collision_groups=[1]),
        "b": box(collision_groups=[2]),
        "c": box(at=(1, 0, 0)),
        "d": box(at=(1, 0, 0)),
    }
    build(bodies, {"j": joint("revolute", "c", "d")})
    assert not caplog.messages


def test_a_newcomer_is_checked_against_where_things_now_are(build, model_file, caplog):
    world = build({"ground": floor(), "first": box(at=(0, 0, 1))})
    world.step(1000)
    world.load(model_file({"high": box(at=(0, 0, 1))}))
    assert not caplog.messages
    world.load(model_file({"low": box(at=(0, 0, 0.1))}))
    assert "'/ambf/env/low' starts 50 mm inside '/ambf/env/first'" in caplog.text
