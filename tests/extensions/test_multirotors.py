"""The multirotor actuator, against figures worked out from its formulas and against closed forms."""

import math
import random

import numpy as np
import pytest
import yaml
from ambf_aerial import ALL_EFFECTS
from scipy.spatial.transform import Rotation

from adf import G, attached, body, box, floor, write_model
from ambf_sim import CommandError, DescriptionError, World, library
from flights import RATE, START, VEHICLES, beside_a_wall, flight_errors
from processes import run

ONE_ROTOR = [{"position": [0, 0, 0], "spin": 1}]


def thrusts_for(vehicle, wrench, **effects):
    with beside_a_wall(vehicle, **effects) as world:
        world["rotors"].command("wrench", wrench)
        world.step()
        return {name: world["rotors"].read(name) for name in world["rotors"].outputs}


@pytest.fixture
def rotor(model_file):
    """One rotor at the origin of a body of 1 kg, among these others."""
    worlds = []

    def make(others=None, drone=None, **keys):
        block = attached("multirotor", "drone", **{"actuation": "under", "rotors": ONE_ROTOR} | keys)
        worlds.append(world := World(timestep=1 / RATE))
        world.load(
            model_file({"drone": drone or box((0.05, 0.05, 0.05)), **(others or {})}, actuators={"rotors": block})
        )
        return world, world["rotors"]

    yield make
    for world in worlds:
        world.close()


@pytest.mark.parametrize(
    ("vehicle", "wrench", "thrusts"),
    [
        ("ua_quad", (0, 0, 40, 0, 0, 0), [10] * 4),
        ("ua_quad", (7, 0, 40, 1, 0, 0), (11.178511, 11.178511, 8.821489, 8.821489)),
        ("ua_quad", (0, 0, 40, 0, 0, 0.2), (7.5, 12.5, 7.5, 12.5)),
        ("fa_hexa", (0, 0, 60, 0, 0, 0), (11.5576, 11.5245, 11.5616, 11.5616, 11.5245, 11.5576)),
        ("fa_hexa", (5, 0, 60, 0, 0, 0), (9.8908, 14.8591, 9.8945, 9.8945, 14.8591, 9.8908)),
    ],
)
def test_allocation(vehicle, wrench, thrusts, caplog):
    assert thrusts_for(vehicle, wrench)["thrusts"] == pytest.approx(thrusts, abs=1e-6 if "quad" in vehicle else 1e-4)
    assert not caplog.text  # which would tell of a lower rank


def test_saturation_clamps_each_rotor_alone():
    read = thrusts_for("ua_quad", (0, 0, 80, 0, 0, 0.4), enable_saturation=True)
    assert read["thrusts"] == pytest.approx((15, 23, 15, 23)) and list(read["saturated"]) == [0, 1, 0, 1]
    assert read["wrench"][[2, 5]] == pytest.approx((76, 0.32)) and read["commanded_thrusts"][1] == pytest.approx(25)


@pytest.mark.parametrize("vehicle", ["fa_hexa", "omni_hexa"])
def test_a_fully_actuated_vehicle_gets_any_wrench(vehicle):
    with beside_a_wall(vehicle) as world:
        for wrench in np.random.default_rng(0).normal(0, 10, (20, 6)):
            world["rotors"].command("wrench", wrench)
            world.step()
            assert world["rotors"].read("wrench") == pytest.approx(wrench, abs=1e-9)


def test_rotors_tilt_the_short_way_through_a_whole_roll():
    with beside_a_wall("omni_hexa") as world:
        rotors, tilts = world["rotors"], []
        for angle in np.linspace(0, math.tau, 8 * RATE):
            rotors.command("pose", (*START, math.sin(angle / 2), 0, 0, math.cos(angle / 2)))
            world.step()
            tilts.append(rotors.read("tilts"))
        world.step(RATE)
        joints = [world.joints[f"/ambf/env/omni_hexa/tilt_{index}"].position for index in range(6)]
        assert np.abs(np.diff(tilts, axis=0)).max() < 1 and joints == pytest.approx(rotors.read("tilts"), abs=0.01)
        assert np.abs(joints).max() > 6 and rotors.body.position == pytest.approx(START, abs=0.005)


@pytest.mark.parametrize(("limit", "expected"), [(None, (7.650975, 15.316951)), (2, (6.139722, 8.28))])
def test_rotors_lag_but_do_not_spin_up_after_a_reset(rotor, limit, expected):
    world, rotors = rotor(enable_saturation=True, response_time_constant=0.05, acceleration_limit=limit)
    seen = []
    for thrust in (5.75, *[23] * 6):
        rotors.command("thrusts", [thrust])
        world.step()
        seen.append(rotors.read("thrusts")[0])
    assert (seen[0], seen[1], seen[6]) == pytest.approx((5.75, *expected), abs=1e-6)
    assert rotors.read("rate_limited")[0] == bool(limit)
    world.reset()
    world.step()
    assert rotors.read("thrusts")[0] == 23


@pytest.mark.parametrize(
    ("radii", "gain"), [(0.2, 1.206273), (0.5, 1.044659), (1, 1.010803), (2, 1.002679), (99, 1.00001)]
)
def test_the_ground_adds_thrust(rotor, radii, gain):
    world, rotors = rotor({"floor": floor(at=(0, 0, -0.152 * radii))}, enable_ground_effect=True)
    rotors.command("thrusts", [10])
    world.step()
    assert rotors.read("wrench")[2] == pytest.approx(10 * gain, abs=1e-5)
    assert world["drone"].linear_velocity[2] == pytest.approx((10 * gain - G) / RATE, abs=1e-6)


@pytest.mark.parametrize(("gaps", "side", "lift"), [(0, 0.5, 10.2), (1, 0.17, 10.05), (2, 0.0578, 10.0125)])
def test_a_wall_draws_a_rotor_near(rotor, gaps, side, lift):
    """The wall faces the ray at 5 degrees. The vehicle's own body lies in the way."""
    ahead = np.array((math.cos(math.radians(5)), math.sin(math.radians(5)), 0))
    wall = box((1, 3, 3), at=ahead * (0.152 * (1 + gaps) + 0.5), rpy=(0, 0, math.radians(5)), mass=0)
    drone = box((0.02, 0.1, 0.1), collision_offset={"position": {"x": 0.05, "y": 0, "z": 0}})
    world, rotors = rotor({"wall": wall, "crate": box(at=(-2, 0, 0))}, drone, enable_wall_effect=True)
    rotors.command("thrusts", [10])
    world.step()
    assert rotors.read("wrench")[:3] == pytest.approx(side * ahead + (0, 0, lift), abs=1e-5)
    assert rotors.read("wall_distances")[0] == pytest.approx(0.152 * (1 + gaps), abs=1e-6)


def test_wind_carries_it_off_against_drag(rotor):
    world, rotors = rotor(drone=body(2.0), enable_drag=True, enable_wind=True, wind_force=[1, 0, 0])
    rotors.command("wrench", (0, 0, 2 * G, 0, 0, 0))
    world["rotors"].adjust(reaction_torque_ratio=0)
    world.step(10 * RATE)
    assert world["drone"].linear_velocity == pytest.approx((10 * (1 - math.exp(-0.5)), 0, 0), abs=1e-3)


def test_thrust_acts_at_the_rotor_and_not_at_the_centre_of_mass(rotor):
    world, rotors = rotor(drone=body(inertial_offset={"position": {"x": 0.1, "y": 0, "z": 0}}))
    rotors.command("thrusts", [10])
    world.step()
    assert world["drone"].angular_velocity == pytest.approx(np.array((0, 1, 0.2)) / 0.01 / RATE, rel=1e-6)


@pytest.mark.parametrize(
    ("keys", "problem"),
    [
        ({"response_time_constant": 0.05}, "'response time constant': needs 'enable saturation"),
        ({"acceleration_limit": 2}, "'acceleration limit': needs 'enable saturation"),
        (
            {"enable_saturation": True, "response_time_constant": 0},
            "'response time constant': must be a number above 0",
        ),
        ({"thrust_limits": [5, 5]}, "'thrust limits': must have the lower first"),
        ({"thrust_limits": [-1, 5]}, "'thrust limits': must be 2 numbers from 0"),
        ({"rotors": [*ONE_ROTOR, {"position": [0, 0, 0], "spin": 0}]}, r"'rotors\[1\].spin': must be 1 or -1"),
        ({"rotors": [ONE_ROTOR[0] | {"axis": [0, 0, 1.001]}]}, r"'rotors\[0\].axis': must have a length of 1"),
        ({"rotors": [{"spin": 1}]}, "needs a value for 'position'"),
        ({"rotors": []}, "'rotors': must list from 1 to 64"),
        ({"actuation": "tilting"}, r"'rotors\[0\]': needs a 'tilt direction'"),
        ({"actuation": "tilting", "rotors": [ONE_ROTOR[0] | {"tilt direction": [0, 0, 1]}]}, "at right angles"),
        ({"rotors": [ONE_ROTOR[0] | {"tilt joint": "nothing"}]}, "'nothing' is not among this file's joints"),
        ({"wall_effect_b1": 1}, "'wall effect b1': must be a number above 0 below 1"),
        ({"wind_force": [0, math.nan, 0]}, "'wind force': must be 3 numbers"),
    ],
)
def test_a_bad_parameter_is_refused_at_load_by_name(rotor, keys, problem):
    with pytest.raises(DescriptionError, match=rf"model0.yaml:\d+: 'rotors'.*{problem}"):
        rotor(**keys)


def test_a_manipulator_that_names_no_multirotor_fails_the_check(tmp_path):
    actuators = {
        "grip": attached("constraint", "drone"),
        "tool": attached("aerial manipulator", "drone", multirotor="grip"),
    }
    result = run("ambf", "check", write_model(tmp_path / "drone.yaml", {"drone": body()}, actuators=actuators))
    assert (
        result.returncode == 1
        and "key 'multirotor': 'grip' is of the type 'constraint'" in result.stdout + result.stderr
    )


@pytest.mark.parametrize(("vehicle", "limit"), [("fa_hexa", 0.5), ("fa_hexa", 0.25), ("ua_hexa", 1), ("ua_quad", 0.5)])
def test_slow_rotors_bring_a_vehicle_to_rest_at_its_goal(vehicle, limit):
    with World(timestep=1 / RATE) as world:
        world.load(vehicle)
        rotors = world["rotors"]
        rotors.adjust(
            **ALL_EFFECTS | {"acceleration_limit": limit, "enable_ground_effect": False, "enable_wall_effect": False}
        )
        rotors.command("pose", (*(goal := (-2, 1.5, 2)), 0, 0, 1, 0))
        world.step(20 * RATE)
        assert max(world.step(12) or math.dist(rotors.body.position, goal) for _ in range(30)) < 0.02


def test_damaged_blocks_load_or_are_refused(tmp_path):
    draw, junk = random.Random(0), [None, 0, -1, 1e-300, "x", [], [[]], {}, [1, 2, 3], [{}], {"x": 1}, True, 1e12]
    sound = attached("multirotor", "drone", actuation="under", rotors=ONE_ROTOR, **ALL_EFFECTS)
    keys, loaded = (
        [*sound.keys() - {"type", "parent", "location"}, "thrust limits", "attitude gains", "ground effect b"],
        0,
    )
    for _ in range(150):
        block = yaml.safe_load(yaml.safe_dump(sound))
        place = draw.choice((block, block, block["rotors"][0]))
        place[draw.choice(sorted(keys) if place is block else ("position", "axis", "spin", "tilt joint"))] = (
            draw.choice(junk)
        )
        with World() as world:
            try:
                world.load(write_model(tmp_path / "drone.yaml", {"drone": body()}, actuators={"rotors": block}))
            except DescriptionError:
                continue
            world.step()
            loaded += 1
            assert np.isfinite(world["rotors"].read("wrench")).all()
    assert 10 < loaded < 100


@pytest.mark.parametrize(("vehicle", "effects"), [("ua_quad", {"enable_wind": True}), ("ee_oracle", ALL_EFFECTS)])
def test_no_wind_and_the_baselines_effects_change_nothing(vehicle, effects):
    ends = []
    for wanted in ({}, effects):
        with beside_a_wall(vehicle, **wanted) as world:
            world["rotors"].command("pose", (0.5, 0.3, 0.4, 0, 0, 0.5, 1))
            world.step(200)
            ends.append([*world["rotors"].body.position, *world["rotors"].body.quaternion])
    assert ends[0] == ends[1] and ends[0][0] > 0.2


def test_a_variant_changes_neither_another_copy_nor_the_file_and_a_bad_one_changes_nothing():
    text = library.locate("ua_quad").read_bytes()
    with World(timestep=1 / RATE) as world:
        world.load("ua_quad")
        world.move("ua_quad/base", (0, 5, 0))
        world.load("ua_quad")
        windy, calm = world["/ambf/env/ua_quad/rotors"], world["ua_quad/rotors1"]
        windy.adjust(enable_wind=True)
        world.variables["ua_quad.rotors.wind_force"] = "0 2 0"
        with pytest.raises(CommandError, match="'acceleration limit' needs 'enable saturation"):
            windy.adjust(enable_drag=True, acceleration_limit=1)
        world["ua_quad/tool1"].command("tool_step", [0] * 6 + [-1])
        world.step(30)
        assert (windy.read("wind_wrench")[1], calm.read("wind_wrench")[1]) == pytest.approx((2, 0), abs=0.01)
        assert not windy.settings["enable drag"] and calm.settings["wind force"] == (0, 0, 0)
        assert world["ua_quad/tool1"].opening < 0.1 and world["/ambf/env/ua_quad/tool"].opening > 0.99
        with pytest.raises(DescriptionError, match="cannot be scaled"):
            world.load("ua_quad", scale=2)
    assert library.locate("ua_quad").read_bytes() == text


@pytest.mark.parametrize(("vehicle", "mass"), list(zip(VEHICLES, (6.635, 3.345, 6.635, 4.407), strict=False)))
def test_each_vehicle_hovers_stands_the_wind_and_flies_an_eight_with_every_effect(vehicle, mass, caplog):
    calm, _, windy, tracked = flight_errors(vehicle)
    assert calm < 0.01 and windy < 0.01 and tracked < 0.05 and not caplog.text
    with beside_a_wall(vehicle) as world:
        assert sum(each.mass for each in world["rotors"].body.mechanism) == pytest.approx(mass)


@pytest.mark.parametrize("vehicle", VEHICLES)
def test_the_tool_reaches_a_pose_with_the_base_as_level_as_it_must_be(vehicle):
    turn = Rotation.from_euler("ZYX", (2.0, -0.6, 0.0 if vehicle == "ua_quad" else 0.9))
    with beside_a_wall(vehicle) as world:
        world["tool"].command("tool_pose", (-1, 0.5, 1.5, *turn.as_quat(), -1))
        world.step(9 * RATE)
        pose, tilt = (
            world["tool"].read("tool_pose"),
            Rotation.from_quat(world["rotors"].body.quaternion).apply((0, 0, 1)),
        )
        assert pose[:3] == pytest.approx((-1, 0.5, 1.5), abs=0.003)
        assert (Rotation.from_quat(pose[3:]) * turn.inv()).magnitude() < 0.005
        assert (tilt[2] > 0.9999) != world["tool"].settings["can tilt"] and world["tool"].opening < 0.01


def test_a_flight_goes_on_bit_for_bit_from_a_file_and_a_reset_brings_it_home(tmp_path):
    with beside_a_wall("omni_hexa", **ALL_EFFECTS) as world, beside_a_wall("omni_hexa") as other:
        world["tool"].command("tool_pose", (1, 0, 0.5, 0.3, 0, 0, 1, -1))
        world.step(100)
        world.snapshot().save(tmp_path / "flight")
        other.restore(tmp_path / "flight")
        for each in (world, other):
            each.step(100)
        assert list(world["tool"].read("tool_pose")) == list(other["tool"].read("tool_pose"))
        world.reset()
        world.step(3 * RATE)
        assert world["rotors"].body.position == pytest.approx(START, abs=0.005)
        assert world["tool"].joints[0].position == pytest.approx(-math.pi / 4, abs=1e-3)


def test_it_hovers_where_it_is_put_or_let_go_and_takes_no_goal_meanwhile(rotor):
    with beside_a_wall("fa_hexa") as world:
        rotors = world["rotors"]
        world["tool"].command("tool_step", (0, 0, 0, 0, 0, 0, 1))
        world.step(10)
        world.move(rotors.body, (-3, 0, 0))
        world["tool"].command("tool_step", (0, 0, 0.1, 0, 0, 0, 1))
        world.step(3 * RATE)
        assert rotors.body.position == pytest.approx((-3, 0, 1.1), abs=1e-3)
    world, rotors = rotor(actuation="ideal", rotors=[], hover=False)
    rotors.command("wrench", (0, 0, G, 0, 0, 0))
    with pytest.raises(CommandError, match=r"command\('wrench', None\)"):
        rotors.command("pose", (1, 0, 0, 0, 0, 0, 1))
    world.step(10)
    rotors.command("wrench", None)
    world.step(RATE)
    assert world["drone"].position == pytest.approx((0, 0, 0), abs=1e-6)


def test_it_stays_put_without_gravity():
    with World(gravity=(0, 0, 0), timestep=1 / RATE) as world:
        world.load("ua_quad")
        world.step(2 * RATE)
        assert world["rotors"].body.position == pytest.approx(START, abs=1e-3)
