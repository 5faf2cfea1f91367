"""Contact sensors, force-torque sensors, IMUs and ghosts, against statics and kinematics."""

import numpy as np
import pytest
import trimesh
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from adf import G, attached, body, box, floor, ghost, hinged, joint, named, pose, shaped, state_of, trace, write_model
from ambf_sim import DescriptionError, NameLookupError, World


def names(bodies):
    return [each.name.rpartition("/")[2] for each in bodies]


@pytest.mark.parametrize("order", [1, -1])
def test_a_contact_sensor_lists_bodies_with_points_normals_and_forces(build, order):
    bodies = {"floor": floor(), "crate": box(mass=2, at=(0, 0, 0.05)), "lid": box(mass=1, at=(0, 0, 0.15))}
    world = build(dict(list(bodies.items())[::order]), sensors={"skin": attached("Contact", "crate")})
    world["crate"].set_wrench((2, 1, 0))
    world.step(200)
    under, over = world["skin"].contacts[::order]
    assert names((under.body, over.body)) == ["floor", "lid"]
    assert np.abs(under.points) == pytest.approx(np.tile((0.05, 0.05, 0), (4, 1)), abs=2e-3)
    assert under.normals == pytest.approx(np.tile((0, 0, 1), (4, 1)), abs=1e-3)
    assert under.distances == pytest.approx([0] * 4, abs=1e-4)
    assert under.force == pytest.approx([-2, -1, 3 * G], abs=0.05)
    assert over.force == pytest.approx([0, 0, -G], abs=0.05)
    assert world["skin"].force == pytest.approx([-2, -1, 2 * G], abs=0.01)
    world.snapshot()
    assert world["skin"].contacts[::order][0].force.tolist() == under.force.tolist()


def test_a_contact_sensor_sees_within_its_threshold_only_what_it_can_collide_with(build):
    def ball(x, y, **keys):
        return shaped("sphere", {"radius": 0.05}, at=(x, y, 0), **keys)

    bodies = {"near": ball(0.11, 0), "far": ball(-0.13, 0), "other": ball(0, 0.105, collision_groups=[2])}
    bodies |= {"centre": ball(0, 0, collision_groups=[1]), "sister": ball(0, -0.115), "root": body()}
    joints = {
        f"to_{name}": joint("p2p", "root", name, bodies_at)
        for name, bodies_at in (("centre", (0, 0, 0)), ("sister", (0, -0.115, 0)))
    }
    sensors = {
        "skin": attached("contact", "centre", distance_threshold=0.02),
        "terse": attached("contact", "centre", distance_threshold=0.02, process_contact_details=False),
    }
    world = build(bodies, joints, gravity=(0, 0, 0), sensors=sensors)
    for _ in range(2):
        near, sister = world["skin"].contacts
        assert names((near.body, sister.body)) == ["near", "sister"]
        assert [*near.points[0], *near.normals[0], *near.distances] == pytest.approx([0.06, 0, 0, -1, 0, 0, 0.01])
        assert [*sister.points[0], *sister.normals[0]] == pytest.approx([0, -0.065, 0, 0, 1, 0])
        assert [len(each.points) for each in world["terse"].contacts] == [0, 0]
        world.step()


def test_a_bounce_is_reported_with_its_whole_impulse(build):
    ball = shaped("sphere", {"radius": 0.05}, at=(0, 0, 0.3), mass=0.5)
    world = build({"floor": floor(), "ball": ball}, sensors={"skin": attached("contact", "ball")})
    forces = trace(world, lambda: world["skin"].force[2], 400)
    assert not forces[:200].any()
    assert forces.sum() * 0.001 == pytest.approx(0.5 * (G * 0.4 + world["ball"].linear_velocity[2]), rel=1e-6)


def cell(name, **keys):
    return {"type": "ForceTorque", "joint": name} | keys


@pytest.mark.parametrize("gains", [{}, {"controller": {"P": 1e5, "D": 1e3}}], ids=["motor", "servo"])
def test_a_force_torque_sensor_reads_the_load_in_the_childs_axes(build, gains):
    bodies = {"post": body(0), "boom": body(2, (0.5, 0, 0))}
    sensors = {"cell": cell("hinge"), "turned": cell("hinge", location=pose((0, 0, 0), (0, 0, np.pi / 2)))}
    world = build(bodies, {"hinge": joint("revolute", "post", "boom", on_child=(-0.5, 0, 0), **gains)}, sensors=sensors)
    world["post"].set_joint_positions([0.4])
    world.step(4000)
    weight = 2 * G * np.array((np.sin(0.4), 0, -np.cos(0.4)))
    assert world["cell"].wrench == pytest.approx([*weight, *np.cross((0.5, 0, 0), weight)], abs=0.005)
    assert world["turned"].wrench == pytest.approx([0, -weight[0], weight[2], 0, 0, 0], abs=0.005)
    assert not world.joints["/ambf/env/hinge"].reaction.any()


def test_a_sensor_from_a_later_file_weighs_what_lies_and_hangs_on_a_fixed_plate(build, model_file):
    bodies = {"wall": body(0), "plate": box((1, 1, 0.02), mass=1), "load": box(mass=3, at=(0.2, 0, 0.06))}
    world = build(bodies | {"pendant": body(0.5, (0, 0.3, -0.5))}, {"mount": joint("fixed", "wall", "plate")})
    extra = world.load(
        model_file({}, sensors={"cell": cell("mount")}, actuators={"hook": attached("constraint", "plate")})
    )
    world["hook"].actuate("pendant")
    world.step(300)
    assert world["cell"].wrench == pytest.approx(np.array([0, 0, -4.5, -0.5 * 0.3, 3 * 0.2, 0]) * G, abs=0.02)
    world.remove(extra)
    world.step(300)
    assert world["pendant"].position[2] < -0.9


def test_a_force_torque_sensor_works_on_a_loop_that_would_otherwise_be_geared(build):
    points = {"a": (0, 0, 0), "b": (0.4, 0, 0), "c": (0, 0, -0.3), "d": (0.4, 0, -0.3)}
    points = {name: np.array(at, float) for name, at in points.items()}
    bars = {"top": (0, "a", "b"), "left": (0.1, "a", "c"), "right": (0.1, "b", "d"), "seat": (2, "c", "d")}
    hinges = {
        "ja": ("top", "left", "a"),
        "jb": ("top", "right", "b"),
        "jc": ("left", "seat", "c"),
        "jd": ("right", "seat", "d"),
    }
    world = build(*hinged(points, bars, hinges), sensors={f"cell_{name}": cell(name) for name in hinges})
    world.step(500)
    assert [world[f"cell_{name}"].wrench[2] for name in hinges] == pytest.approx(
        np.array([-1.1, -1.1, -1, -1]) * G, rel=0.01
    )


def test_a_force_torque_sensor_names_the_joints_when_its_own_is_missing(build):
    with pytest.raises(DescriptionError, match=r"no joint called 'hinj'.*Did you mean '/ambf/env/hinge'"):
        build(
            {"post": body(0), "boom": body()},
            {"hinge": joint("revolute", "post", "boom")},
            sensors={"cell": cell("hinj")},
        )


def test_an_imu_feels_gravity_at_rest_and_nothing_in_free_fall(build):
    tilt = (0.3, -0.5, 0.9)
    bodies = {"stand": body(0, rpy=tilt), "stone": body(), "balloon": body(gravity={"x": 1, "y": 0, "z": 0})}
    world = build(bodies, sensors={f"on_{name}": attached("IMU", name, rpy=(0, 0, 0.2)) for name in bodies})
    world.step(50)
    axes = Rotation.from_euler("xyz", tilt) * Rotation.from_euler("z", 0.2)
    assert world["on_stand"].acceleration == pytest.approx(axes.inv().apply((0, 0, G)))
    assert world["on_stand"].orientation == pytest.approx(axes.as_quat())
    assert [*world["on_stone"].acceleration, *world["on_balloon"].acceleration] == pytest.approx([0] * 6, abs=1e-6)


def test_an_imu_on_a_turntable_feels_its_spin_and_the_pull_inwards(build):
    imu = attached("imu", "table", (0.5, 0, 0), (np.pi / 2, 0, 0))
    world = build(
        {"stand": body(0), "table": body()},
        {"axle": joint("revolute", "stand", "table", axis=(0, 0, 1))},
        sensors={"imu": imu},
    )
    world["stand"].set_joint_velocities([3])
    world.step(333)
    assert world["imu"].angular_velocity == pytest.approx([0, 3, 0], abs=1e-6)
    assert world["imu"].acceleration == pytest.approx([-4.5, G, 0], abs=0.01)


def test_noise_has_its_spread_and_depends_only_on_seed_and_step(build):
    def noisy(**seed):
        return attached("imu", "stand", noise={"acceleration": 0.2, "angular velocity": 0.01} | seed)

    sensors = {"first": noisy(seed=7), "twin": noisy(seed=7), "left": noisy(), "right": noisy()}
    sensors["cell"] = cell("mount", noise={"force": 0.5})
    world = build({"stand": body(0), "top": body()}, {"mount": joint("fixed", "stand", "top")}, sensors=sensors)
    saved = world.snapshot()
    readings = trace(
        world, lambda: [*world["first"].acceleration, *world["first"].angular_velocity, *world["cell"].wrench], 1500
    )
    assert readings.std(axis=0) == pytest.approx(np.repeat([0.2, 0.01, 0.5, 0], 3), rel=0.08, abs=1e-9)
    assert readings.mean(axis=0)[[2, 8]] == pytest.approx([G, -G], abs=0.04)
    assert (world["twin"].acceleration == world["first"].acceleration).all()
    assert (world["left"].acceleration != world["right"].acceleration).all()
    world.restore(saved)
    world.step(700)
    assert world["first"].acceleration.tolist() == readings[699, :3].tolist()


def test_a_ghost_reports_what_passes_through_it_and_changes_nothing(build):
    bodies = {"floor": floor(), "stone": box(at=(0, 0, 1), rpy=(0, 0, 0.3)), "post": box(mass=0, at=(0.12, 0, 0.5))}
    haunted, plain = build(bodies, ghost_objects={"zone": ghost(at=(-0.08, 0, 0), parent="post")}), build(bodies)
    seen = trace(haunted, lambda: (haunted["stone"].position[2], haunted["stone"] in haunted["zone"].sensed), 600)
    assert (seen[:, 1] == (np.abs(seen[:, 0] - 0.5) < 0.1)).all()
    assert names(haunted["zone"].sensed) == ["post"]
    plain.step(600)
    assert np.array_equal(state_of(haunted), state_of(plain))


@settings(max_examples=15)
@given(st.integers(0, 10**6))
def test_ghosts_on_tumbling_bodies_agree_with_the_distances_between_spheres(tmp_path_factory, seed):
    random = np.random.default_rng(seed)
    offsets, radii = random.uniform(-0.2, 0.2, (2, 5, 3)), random.uniform(0.03, 0.15, (2, 5))
    bodies = {
        f"b{n}": shaped(
            "sphere", {"radius": float(radii[0, n])}, collision_offset=pose(offsets[0, n]), collision_groups=[n]
        )
        for n in range(5)
    }
    ghosts = {
        f"g{n}": ghost(
            at=offsets[1, n],
            parent=f"b{n}",
            collision_shape="sphere",
            collision_geometry={"radius": float(radii[1, n])},
        )
        for n in range(5)
    }
    with World(gravity=(0, 0, 0)) as world:
        world.load(write_model(tmp_path_factory.mktemp("ghosts") / "model.yaml", bodies, ghost_objects=ghosts))
        every = list(world.bodies.values())
        for each in every:
            each.set_twist(random.normal(0, 0.2, 3), random.normal(0, 10, 3))
        for _ in range(60):
            world.step(random.integers(1, 12))
            turns, places = Rotation.from_quat([each.quaternion for each in every]), [each.position for each in every]
            solid, hollow = (turns.apply(each) + places for each in offsets)
            gaps = np.linalg.norm(hollow[:, None] - solid, axis=2) - radii[1][:, None] - radii[0]
            assert [[each in world[f"g{n}"].sensed for each in every] for n in range(5)] == (gaps < 0).tolist()


def test_a_concave_ghost_has_a_hole_and_can_be_moved(build, tmp_path):
    trimesh.creation.annulus(0.1, 0.15, 0.05, sections=12).export(tmp_path / "hoop.stl")
    world = build({"pin": box((0.01, 0.01, 0.01), mass=0)}, ghost_objects={"hoop": {"mesh": "hoop.stl"}})
    assert world["hoop"].sensed == []
    world["hoop"].set_pose((0.122, 0, 0))
    assert names(world["hoop"].sensed) == ["pin"]


def test_a_ghost_waits_for_its_parent_and_says_so(build, model_file, caplog):
    world = build({"mark": box(mass=0, at=(1, 0, 0))}, ghost_objects={"halo": ghost(parent="arm"), "empty": {}})
    assert "nothing is called 'arm'" in caplog.text
    assert "has no collision geometry" in caplog.text
    assert world["halo"].sensed == world["empty"].sensed == []
    world.load(model_file({"arm": body(0, (1, 0, 0))}))
    assert names(world["halo"].sensed) == ["mark"]


def test_sensors_leave_with_their_parent(build, model_file):
    world = build({"post": body(0), "boom": body()}, {"hinge": joint("revolute", "post", "boom")})
    world.load(model_file({}, sensors={"cell": cell("hinge"), "imu": attached("imu", "boom")}))
    imu = world["imu"]
    world.remove(world.models[0])
    world.step()
    assert "cell" not in world
    with pytest.raises(NameLookupError, match="has been removed"):
        _ = imu.acceleration


def test_every_reading_survives_a_snapshot_into_another_world(model_file):
    bodies = {"floor": floor(), "post": body(0, (0, 0, 0.2)), "boom": box(at=(0.4, 0, 0.2))}
    sensors = {"cell": cell("hinge"), "imu": attached("imu", "boom"), "skin": attached("contact", "boom")}
    path = model_file(bodies, {"hinge": joint("revolute", "post", "boom", on_child=(-0.4, 0, 0))}, sensors=sensors)
    with World() as first, World() as second:
        for world in (first, second):
            world.load(path)

        def read(world):
            return np.concatenate((world["cell"].wrench, world["imu"].acceleration, world["skin"].force))

        while first["skin"].force[2] < 100:
            first.step()
        at_impact = read(first)
        second.restore(first.snapshot())
        assert read(second) == pytest.approx(at_impact, abs=1e-9)
        assert np.array_equal(*(trace(world, lambda world=world: read(world), 50) for world in (first, second)))
        assert named(first, "boom").position[2] < 0.1


def test_a_force_torque_reading_stays_that_of_the_last_step(build):
    bodies = {"post": body(0), "plate": body(), "pendant": body(0.5, (0, 0.3, 0))}
    hook = {"hook": attached("constraint", "plate")}
    world = build(bodies, {"mount": joint("fixed", "post", "plate")}, sensors={"cell": cell("mount")}, actuators=hook)
    world["hook"].actuate("pendant")
    world.step(100)
    world["hook"].release()
    world["post"].set_pose((1, 0, 0))
    assert world["cell"].wrench == pytest.approx(np.array([0, 0, -1.5, -0.15, 0, 0]) * G, abs=1e-3)


def test_an_imu_on_a_gliding_static_body_feels_no_jolt_from_a_repeated_command_or_a_snapshot(build):
    world = build({"belt": body(0)}, sensors={"imu": attached("imu", "belt")})
    for interruption in (world.snapshot, lambda: world["belt"].set_twist((0.5, 0, 0)), world.snapshot):
        world.step(5)
        interruption()
        world.step()
        assert world["imu"].acceleration == pytest.approx([0, 0, G])
