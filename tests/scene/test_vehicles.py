"""Ray-cast vehicles, against closed forms."""

import numpy as np
import pytest
import trimesh
from scipy.spatial.transform import Rotation

from adf import CAR, MODELS, G, body, box, floor, joint, state_of, trace, xyz
from ambf_sim import CommandError, DescriptionError, World

MASS, WHEELBASE, TRACK, STIFFNESS, REST, RADIUS = 100, 2.0, 1.0, 40, 0.3, 0.2
CORNERS = [(1, 0.5), (1, -0.5), (-1, 0.5), (-1, -0.5)]
HEIGHT = REST + RADIUS - G / (4 * STIFFNESS)


def wheel(x, y, **keys):
    block = {"offset": xyz((x, y, 0)), "down direction": xyz((0, 0, -1)), "axel direction": xyz((0, -1, 0))}
    block |= {"radius": RADIUS, "friction": 0.8, "steering limits": {"low": -0.5, "high": 0.5}}
    block["suspension"] = {"stiffness": STIFFNESS, "damping": 4, "compression": 3, "rest length": REST}
    return block | {"max engine power": 150, "max brake power": 1} | keys


def car(ground=None, **keys):
    bodies = {"ground": ground or floor(), "chassis": box((2.4, 1.2, 0.3), mass=MASS, at=(0, 0, HEIGHT))}
    bodies |= {f"tyre{n}": box((0.4, 0.1, 0.4), mass=n % 2) for n in range(4)}
    wheels = [wheel(*corner, body=f"tyre{n}", **keys) for n, corner in enumerate(CORNERS)]
    return bodies, {"car": {"chassis": "chassis", "wheels": wheels}}


@pytest.fixture
def drive(build):
    def make(ground=None, gravity=(0, 0, -G), **keys):
        bodies, vehicles = car(ground, **keys)
        world = build(bodies, gravity=gravity, vehicles=vehicles)
        return world, world["car"]

    return make


def test_it_settles_at_the_ride_height_with_its_wheels_on_the_ground(drive):
    world, vehicle = drive()
    vehicle.chassis.set_wrench((0, 0, -500))
    world.step(100)
    vehicle.chassis.release()
    world.step(1500)
    assert vehicle.chassis.position == pytest.approx([0, 0, HEIGHT], abs=1e-4)
    assert vehicle.wheel_loads == pytest.approx([MASS * G / 4] * 4, rel=1e-3)
    assert vehicle.suspension_lengths == pytest.approx([HEIGHT - RADIUS] * 4, abs=1e-4)
    for number, corner in enumerate(CORNERS):
        assert world[f"tyre{number}"].position == pytest.approx([*corner, RADIUS], abs=1e-4)


@pytest.mark.parametrize("influence", [0, 0.3, 1])
def test_braked_in_a_turn_it_comes_level_again(drive, influence):
    world, vehicle = drive(**{"roll influence": influence})
    vehicle.set_steering({0: 0.5, 1: 0.5})
    vehicle.set_power({2: 100, 3: 100})
    world.step(500)
    vehicle.set_power(0)
    vehicle.set_brake(1)
    world.step(2000)
    assert vehicle.suspension_lengths == pytest.approx([HEIGHT - RADIUS] * 4, abs=3e-4)


def test_power_is_a_force_within_its_limit_and_the_wheels_roll(drive):
    world, vehicle = drive()
    vehicle.set_power({2: 50, 3: 1e6})
    vehicle.set_power({3: 50})
    world.step(1000)
    assert vehicle.chassis.linear_velocity == pytest.approx([1, 0, 0], abs=0.01)
    turn = Rotation.from_quat(world["tyre0"].quaternion).as_rotvec()
    assert turn == pytest.approx([0, vehicle.chassis.position[0] / RADIUS, 0], abs=0.05)
    assert world["tyre1"].angular_velocity == pytest.approx([0, 1 / RADIUS, 0], abs=0.05)
    vehicle.set_power([0, 0, -1e6, -1e6])
    world.step(500)
    assert vehicle.chassis.linear_velocity[0] == pytest.approx(1 - 0.5 * 300 / MASS, abs=0.01)


@pytest.mark.parametrize(("left", "right"), [(0.3, 0.3), (-0.15, -0.15), (np.arctan(2 / 4.5), np.arctan(2 / 5.5))])
def test_it_turns_on_the_circle_of_its_steering(drive, left, right):
    world, vehicle = drive()
    vehicle.set_steering({0: left, 1: right})
    vehicle.set_power({2: 60, 3: 60})
    world.step(1000)
    vehicle.set_power(0)
    world.step(500)
    chassis = vehicle.chassis
    rear = chassis.linear_velocity + np.cross(
        chassis.angular_velocity, Rotation.from_quat(chassis.quaternion).apply((-1, 0, 0))
    )
    expected = WHEELBASE * (1 / np.tan(left) + 1 / np.tan(right)) / 2
    assert np.hypot(*rear[:2]) / chassis.angular_velocity[2] == pytest.approx(expected, rel=0.05)


@pytest.mark.parametrize(("brake", "deceleration"), [(0.05, 4 * 50 / MASS), (1, 0.8 * G)], ids=["rolling", "skidding"])
def test_it_brakes_in_the_distance_that_brakes_or_grip_allow(drive, brake, deceleration):
    world, vehicle = drive()
    vehicle.set_power(100)
    world.step(800)
    speed, start = vehicle.chassis.linear_velocity[0], vehicle.chassis.position[0]
    vehicle.set_power(0)
    vehicle.set_brake(brake)
    world.step(2500)
    assert vehicle.chassis.position[0] - start == pytest.approx(speed**2 / (2 * deceleration), rel=0.05)
    assert np.abs(vehicle.chassis.linear_velocity).max() < 1e-3


def test_brakes_hold_it_on_a_slope_and_it_rolls_without_them(drive):
    world, vehicle = drive(gravity=(1.5, 1.0, -9.6))
    vehicle.set_brake(1)
    world.step(1500)
    parked = vehicle.chassis.position
    world.step(1000)
    assert vehicle.chassis.position == pytest.approx(parked, abs=1e-4)
    vehicle.release()
    world.step(500)
    assert vehicle.chassis.linear_velocity == pytest.approx([0.75, 0, 0], abs=0.01)


def test_it_pushes_a_raft_the_other_way(drive):
    raft = box((20, 20, 0.2), mass=50, at=(0, 0, -0.1), inertia=(0, 0, 0), gravity=xyz((0, 0, MASS * G / 50)))
    world, vehicle = drive(raft)
    vehicle.set_power(20)
    world.step(500)
    assert [vehicle.chassis.linear_velocity[0], world["ground"].linear_velocity[0]] == pytest.approx(
        [0.4, -0.8], abs=1e-3
    )


def test_a_drive_restores_bit_for_bit_and_a_reset_parks_it(drive):
    world, vehicle = drive()
    vehicle.set_steering({0: 0.4, 1: 0.4})
    vehicle.set_power(80)
    world.step(333)
    saved = world.snapshot()
    world.step(210)
    went_on = state_of(world)
    vehicle.release()
    world.restore(saved)
    trace(world, lambda: world["tyre0"].position, 210)
    assert np.array_equal(state_of(world), went_on)
    world.reset()
    assert world["tyre2"].position[:2] == pytest.approx(CORNERS[2])


def test_mesh_wheels_are_drawn_and_wheels_of_neither_kind_are_skipped(build, tmp_path, caplog):
    trimesh.creation.cylinder(RADIUS, 0.1).export(tmp_path / "tyre.stl")
    bodies, vehicles = car()
    vehicles["car"]["wheels"] = [wheel(0, 0), *(wheel(*corner, mesh="tyre.stl") for corner in CORNERS)]
    world = build({name: bodies[name] for name in ("ground", "chassis")}, vehicles=vehicles)
    world.step(100)
    assert "neither 'body' nor 'mesh'" in caplog.text
    assert world["car"].wheel_count == 4
    drawn = world.scene.drawing.render_scene.world_poses(world.scene.drawing.local_poses())[-4:, :3, 3]
    assert drawn == pytest.approx(np.column_stack((CORNERS, [RADIUS] * 4)), abs=1e-4)


def test_a_vehicle_whose_wheels_are_all_skipped_only_falls(build):
    world = build({"chassis": body()}, vehicles={"car": {"chassis": "chassis", "wheels": [wheel(0, 0)]}})
    world.step(100)
    assert world["chassis"].linear_velocity[2] == pytest.approx(-0.1 * G)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda bodies, car: car.update(chassis="chasis"), "Did you mean '/ambf/env/chassis'"),
        (lambda bodies, car: car.update(wheels=[]), "from 1 to 127 'wheels'"),
        (lambda bodies, car: bodies["chassis"].update(mass=0), "is static. Give it a mass"),
        (lambda bodies, car: car["wheels"][1].update(body="tyre0"), "needs a loose body of its own"),
        (lambda bodies, car: car["wheels"][1].update({"axel direction": xyz((0, 0, 1))}), "must lie across"),
    ],
)
def test_a_bad_vehicle_is_refused(build, change, message):
    bodies, vehicles = car()
    change(bodies, vehicles["car"])
    with pytest.raises(DescriptionError, match=message):
        build(bodies, vehicles=vehicles)


def test_a_jointed_wheel_body_is_refused(build):
    bodies, vehicles = car()
    with pytest.raises(DescriptionError, match="has a joint"):
        build(bodies, {"axle": joint("revolute", "chassis", "tyre1")}, vehicles=vehicles)


@pytest.mark.parametrize("values", [[1, 2], {4: 1}, {0: 1, 1: float("nan")}, "fast", None, {-1: 1}])
def test_a_bad_command_changes_nothing(drive, values):
    world, vehicle = drive()
    with pytest.raises(CommandError, match=r"has 4 wheels|must be a finite number"):
        vehicle.set_power(values)
    world.step(50)
    assert abs(vehicle.chassis.linear_velocity[0]) < 1e-9


def test_the_bundled_car_drives_up_to_a_wall_that_its_rays_see(model_file):
    with World() as world:
        world.load(model_file({"floor": floor(), "wall": box((0.2, 4, 1), mass=0, at=(0.9, 0, 0))}))
        world.load(CAR)
        world["car/drive"].set_power({2: 3, 3: 3})
        while not world["bumper"].triggered.any():
            world.step(10)
        world["car/drive"].set_power(0)
        world["car/drive"].set_brake(1)
        world.step(1500)
        assert world["chassis"].position[2] == pytest.approx(0.085 + 0.055 - 0.02 - G / 400, abs=2e-4)
        assert world["wall"] in world["bumper"].sensed
        assert world["chassis"].position[0] < 0.8 - 0.265


def test_the_corpus_rover_stands_on_its_springs(corpus, model_file):
    with World() as world:
        world.load(model_file({"floor": floor(at=(0, 0, -1))}))
        for part in ("parts", "info"):
            world.load(MODELS / "robots" / "rover_car" / f"rover_{part}.yaml")
        rover = world["FormulaOne"]
        world.step(5000)
        assert rover.wheel_loads.sum() == pytest.approx((10 + 1 + 1) * G, rel=0.01)
