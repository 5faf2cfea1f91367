"""Declaring fluids and nozzles, and what is refused."""

import itertools
import math

import numpy as np
import pytest
import trimesh
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial import KDTree

from adf import body, box, floor, write_model, xyz
from ambf_sim import AmbfError, CommandError, DescriptionError, World
from fluids import fluid, is_balanced, nozzle, sink, speed_of, tank, water
from processes import run
from soft import soft, tissue, volume_of, write_obj


def test_a_volume_fills_its_shape_from_the_bottom_and_alone_is_a_ball(build):
    ball = {"particle size": 0.002, "volume": 4e-6, "location": {"position": xyz((1, 0, 0))}}
    world = build({}, fluids={"w": water((0, 0, 0), (0.02, 0.02, 0.05), volume=2.4e-6), "ball": ball})
    assert fluid(world).volume == pytest.approx(2.4e-6) and fluid(world).counts == (300, 0, 300, 0, 0)
    assert fluid(world).positions.max(axis=0) == pytest.approx((0.019, 0.019, 0.005))
    radii = np.linalg.norm(fluid(world, "ball").positions - (1, 0, 0), axis=1)
    assert len(radii) == 500 and radii.max() == pytest.approx((3e-6 / math.pi) ** (1 / 3), abs=0.001)


def test_a_closed_mesh_is_filled_and_a_scale_keeps_the_particles(model_file, tmp_path):
    sphere = trimesh.creation.icosphere(3, 10.0)
    keys = {
        "particle size": 0.002,
        "mesh": write_obj(tmp_path / "s.obj", sphere.vertices, sphere.faces),
        "scale": 0.001,
    }
    for scale in (1, 1.5):
        with World() as world:
            world.load(model_file({}, fluids={"w": keys}), scale=scale)
            assert fluid(world).volume == pytest.approx(sphere.volume * (scale / 1000) ** 3, rel=0.07)


def test_it_starts_around_bodies_tissue_and_earlier_fluids(build, tmp_path):
    cube = trimesh.creation.box((0.008,) * 3)
    mesh = {"collision mesh": write_obj(tmp_path / "c.obj", cube.vertices, cube.faces), "collision margin": 0}
    places = [(0.006 + 0.012 * number, 0.006, 0.006) for number in range(5)]
    bodies = {
        "box": box((0.008,) * 3, at=places[0]),
        "fixed": body(0, places[1]) | mesh,
        "loose": body(1, places[2]) | mesh,
    }
    fluids = {"first": water((0.05, 0.002, 0.002), (0.058, 0.01, 0.01)), "w": water((0, 0, 0), (0.06, 0.012, 0.012))}
    world = build(bodies, soft_bodies={"pad": tissue((0.008,) * 3, places[3], element_size=0.004)}, fluids=fluids)
    assert fluid(world).counts.present == 30 * 36 - 5 * 64
    assert KDTree(fluid(world).positions).query(places, p=np.inf)[0].min() > 0.0049


def test_collision_groups_let_it_through(build):
    fluids = {
        name: water((x, 0, 0), (x + 0.004, 0.004, 0.004), collision_groups=[group])
        for name, x, group in (("w", 0, 1), ("ghost", 0.1, 2))
    }
    world = build({"floor": floor(collision_groups=[1])}, fluids=fluids)
    world.step(100)
    assert fluid(world, "ghost").positions[:, 2].max() < -0.04 and fluid(world).positions[:, 2].min() > 0


def test_a_relief_lifts_a_tissues_top_and_leaves_its_bottom(build):
    world = build(
        {}, soft_bodies={"t": tissue((0.04, 0.04, 0.01), element_size=0.005, relief=[[0, 0.004], [0, 0.004]])}
    )
    points = soft(world, "t").positions
    assert points[:, 2].min() == pytest.approx(-0.005) and points[points[:, 2].argmax(), [0, 2]] == pytest.approx(
        (0.02, 0.009)
    )
    assert volume_of(soft(world, "t")) == pytest.approx(0.04**2 * 0.012, rel=1e-6)
    for relief, words in (([[0, 0], [0, -0.01]], "90% through its 0.01 m"), ([[0, 1], [0]], "all of one length")):
        with pytest.raises(DescriptionError, match=words):
            build({}, soft_bodies={"t": tissue((0.04, 0.04, 0.01), element_size=0.005, relief=relief)})


DROP = {"particle size": 0.002, "volume": 1e-6}
TAP = nozzle("Emitter", "post", (0, 0, 0), fluid="w", volume=1e-6, rate=1e-6)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"particle size": 2}, r"particle size.*from 0.0001 to 1 m, not 2"),
        ({"particle size": None}, "needs a value for 'particle size'"),
        ({"volume": 16}, r"16 m\^3 is 2,000,000,000 particles of 0.002 m.* 200,000.*millilitre"),
        ({"volume": 1e-12}, "is 0 particles"),
        ({"volume": -1}, "from 0 to"),
        ({"density": 1.06}, r"from 100 to 20,000 kg/m\^3, not 1.06"),
        ({"viscosity": 50}, r"'viscosity' of 50 Pa s is past the \d.* Pa s that particles of 0.002 m"),
        ({"viscosity": -1}, "from 0 to"),
        ({"surface tension": 72}, "surface tension.*from 0 to 2 N/m, not 72"),
        ({"cohesion": 1e7}, "'cohesion' of 1e\\+07 Pa is past"),
        ({"mixing": 2}, "from 0 to 1, not 2"),
        ({"color rgba": {"r": 255, "g": 0, "b": 0, "a": 1}}, "from 0 to 1, not 255"),
        ({"shape": "box", "geometry": xyz((50, 40, 8))}, "50 x 40 x 8 m spans 2,000,000,000,000 particles"),
        ({"shape": "box", "geometry": xyz((0.2, 0.2, 0.1)), "volume": None}, "500,000.*past the limit of 200,000"),
        ({"shape": "box", "geometry": xyz((0.004,) * 3)}, "room for 8 particles.* needs 125"),
        ({"shape": "box", "geometry": xyz((0.1, 0.1, 0.001)), "volume": None}, "room for 0 particles"),
        ({"shape": "plane", "geometry": {"normal": xyz((0, 0, 1))}}, "a plane cannot be filled"),
        ({"geometry": xyz((1, 1, 1))}, "needs a 'shape'"),
        ({"mesh": "absent.stl"}, "'absent.stl' is not in .* has no shape"),
    ],
)
def test_an_impossible_fluid_is_refused_with_its_numbers(model_file, change, words):
    with World() as world, pytest.raises(DescriptionError, match=rf"\.yaml:\d+: 'w'.*{words}"):
        world.load(model_file({}, fluids={"w": DROP | change}))


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"fluid": "wasser"}, "no fluid called 'wasser'"),
        ({"rate": 4}, r"leaves it at .* m/s.*millilitre"),
        ({"volume": 0.002}, "250,000 particles bring the world to 250,125"),
        ({"radius": 2}, "too few for one layer"),
        ({"radius": 1e12, "volume": 0}, "side by side"),
        ({"type": "Suction", "angle": 90}, "is in rad"),
        ({"type": "Suction", "radius": 0.01, "range": 0.005}, "less than the 'radius'"),
        ({"type": "Suction", "strength": 1e6}, "from 0 to 1,000"),
    ],
)
def test_an_impossible_nozzle_is_refused_with_its_numbers(model_file, change, words):
    with World() as world, pytest.raises(DescriptionError, match=rf"'tap'.*{words}"):
        world.load(model_file({"post": body(0)}, fluids={"w": DROP}, actuators={"tap": TAP | change}))


def test_a_world_has_one_particle_size_and_nine_fluids_and_a_refusal_changes_nothing(build, model_file):
    world = build({}, fluids={"w": DROP | {"viscosity": 0.05}})
    with pytest.raises(DescriptionError, match=r"0.001 m must be the 0.002 m of '/ambf/env/w'"):
        world.load(model_file({}, fluids={"fine": DROP | {"particle size": 0.001}}))
    with pytest.raises(DescriptionError, match="at most 9 fluids"):
        world.load(model_file({}, fluids={f"f{number}": {"particle size": 0.002} for number in range(9)}))
    for arguments in (
        ([1, 2],),
        ([[0, 0, math.nan]],),
        ("abc",),
        (np.zeros((3, 3)), np.zeros((2, 3))),
        (np.zeros((200_001, 3)),),
    ):
        with pytest.raises(CommandError):
            fluid(world).place(*arguments)
    with pytest.raises(CommandError, match="'viscosity' of 50 Pa s is past"):
        world.vary("env/w", viscosity=1000)
    assert list(world.fluids) == ["/ambf/env/w"] and fluid(world).counts.present == 125


def test_it_sinks_with_its_vessel_and_is_lost_beside_one_whatever_the_strength_of_its_gravity(build):
    spilt = water((0.1, 0, 0), (0.11, 0.01, 0.01), gravity=xyz((0, 0, -9.8)))
    world = build(
        {"tank": tank(0.02, 0.02, 0.04, 0.003)}, fluids={"w": water((0, 0, 0), (0.02, 0.02, 0.006)), "s": spilt}
    )
    world["tank"].set_twist((0, 0, -0.1))
    world.step(1200)
    assert fluid(world).counts.present == 300 and fluid(world).positions[:, 2].max() < -0.1
    assert fluid(world, "s").counts.lost == 125


def test_a_new_colour_changes_no_motion_and_a_variation_is_judged_by_the_lightest_fluid(build):
    fluids = {
        "w": water((0, 0, 0), (0.01, 0.02, 0.01), density=10_000, viscosity=0.09),
        "foam": DROP | {"density": 100},
    }
    worlds = [build({"tank": tank(0.02, 0.02, 0.04)}, fluids=fluids) for _ in range(2)]
    for world in worlds:
        world.step(30)
    worlds[0].vary(fluid(worlds[0]), color=(0, 1, 0))
    for world in worlds:
        world.step(100)
    assert np.array_equal(*(fluid(world).positions for world in worlds))
    assert fluid(worlds[0]).colors[:, 1].max() > 0.99 > fluid(worlds[1]).colors[:, 1].max()
    with pytest.raises(CommandError, match="'viscosity' of 90 Pa s is past"):
        worlds[0].vary(fluid(worlds[0]), viscosity=1000)


def test_particles_on_top_of_each_other_or_inside_a_wall_come_to_rest(build):
    world = build(
        {"tank": tank(0.02, 0.02, 0.05), "lid": floor((0, 0, -1), at=(0, 0, 0.04))},
        fluids={"w": {"particle size": 0.002}},
    )
    fluid(world).place([*np.tile((0.01, 0.01, 0.005), (150, 1)), (0.01, 0.01, -0.003)])
    world.step(1500)
    assert fluid(world).counts.present == 151 and fluid(world).positions.min() > 0 and speed_of(fluid(world)) < 0.03
    assert KDTree(points := fluid(world).positions).query(points, 2)[0][:, 1].min() > 0.001


def test_check_describes_it_and_a_file_from_windows_reads_the_same(model_file):
    bodies, keys = sink()
    clean = model_file(bodies, **keys)
    (odd := clean.with_name("odd.yaml")).write_bytes(
        b"\xef\xbb\xbf" + clean.read_bytes().replace(b"\n", b"\r\n").replace(b"particle size", b"Particle Size")
    )
    printed = [run("ambf", "check", "--strict", each).stdout.partition(": ")[2] for each in (clean, odd)]
    assert printed[0] == printed[1] and "Fluid: /ambf/env/blood, 4.8 ml, 600 particles of 2 mm" in printed[0]


SIZES = st.sampled_from([0, 1e-300, 1e-9, 1e-6, 1e-3, 0.004, 0.5, 30, 900, 1e12])
KEYS = ("density", "viscosity", "surface tension", "cohesion", "friction", "mixing")
NOZZLE_KEYS = st.dictionaries(st.sampled_from(("radius", "rate", "range", "strength", "volume")), SIZES, max_size=2)
_numbers = itertools.count()


@settings(max_examples=60)
@given(st.dictionaries(st.sampled_from(KEYS), SIZES, max_size=2), NOZZLE_KEYS, st.sampled_from(("tap", "sucker")))
def test_any_numbers_are_refused_or_run_and_keep_count(tmp_path, traits, nozzle_keys, which):
    bodies, keys = sink()
    keys["fluids"]["blood"] |= traits | {"volume": 5e-7}
    keys["actuators"][which] |= nozzle_keys | {"always on": True}
    with World() as world:
        try:
            world.load(write_model(tmp_path / f"{next(_numbers)}.yaml", bodies, **keys))
        except AmbfError:
            return
        world.step(24)
        assert all(is_balanced(each) and np.isfinite(each.velocities).all() for each in world.fluids.values())
