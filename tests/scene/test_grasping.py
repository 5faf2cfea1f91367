"""Holding things: by an actuator's weld, and by friction alone."""

import numpy as np
import pytest
import trimesh
from scipy.spatial.transform import Rotation

from adf import G, attached, body, box, floor, joint, named, pose, rays, state_of, trace
from ambf_sim import CommandError, DescriptionError, NameLookupError
from grasping import OPENING, gantry, needle, ring


def relative(held, holder):
    turn = Rotation.from_quat(holder.quaternion).inv()
    return np.concatenate(
        (turn.apply(held.position - holder.position), (turn * Rotation.from_quat(held.quaternion)).as_rotvec())
    )


@pytest.fixture
def crane(build):
    """A boom that turns about z, and things to pick up. Their inertial frames are not their body frames."""
    askew = {"inertial_offset": pose((0.02, -0.01, 0.03), (0.4, 0.1, -0.7)), "collision_offset": pose()}
    bodies = {
        "floor": floor(),
        "post": body(0, (0, 0, 0.5)),
        "boom": body(5, (0, 0, 0.5), inertia=(1, 1, 1), inertial_offset=pose((0.1, 0, 0), (0, 0.3, 0))),
        "crate": box(at=(0.5, 0, 0.05), rpy=(0, 0, 0.4), **askew),
        "crate_lid": box(mass=0.001, at=(0, 0.5, 0.05)),
    }
    return build(
        bodies,
        {"slew": joint("revolute", "post", "boom", axis=(0, 0, 1))},
        actuators={"hook": attached("Constraint", "boom", (0.6, 0, 0), (0, 0, 0.5))},
        sensors={"eye": attached("proximity", "boom", (0.35, 0.35, 0), array=rays((0, 0, -1)), range=0.45)},
    )


def test_attaching_moves_nothing_and_the_body_then_follows(crane):
    crate, boom = named(crane, "crate"), crane["boom"]
    crane["post"].set_joint_positions([0])
    crane.step(300)
    before = relative(crate, boom)
    crane["hook"].actuate("crate")
    assert np.abs(trace(crane, lambda: crate.linear_velocity, 100)).max() < 1e-4
    crane["post"].set_joint_positions([-1])
    crane.step(2000)
    assert crane["hook"].held is crate
    assert crane["post"].joint_positions == pytest.approx([-1], abs=1e-3)
    assert relative(crate, boom) == pytest.approx(before, abs=1e-4)
    crane["hook"].release()
    left = crate.position
    crane["post"].set_joint_positions([-2])
    crane.step(300)
    assert crate.position == pytest.approx(left, abs=1e-3)


def test_an_offset_brings_the_body_smoothly_to_the_actuator(crane):
    crate, offset = named(crane, "crate"), Rotation.from_euler("y", 0.8)
    crane["post"].set_joint_positions([0])
    crane["hook"].actuate(crate, (0, 0, 0.1), offset.as_quat())
    velocities = trace(crane, lambda: crate.linear_velocity, 2000)
    assert np.linalg.norm(np.diff(velocities, axis=0), axis=1).max() / 0.001 < 10
    turn = Rotation.from_quat(crate.quaternion)
    inertial = turn * Rotation.from_euler("xyz", (0.4, 0.1, -0.7))
    assert crate.position + turn.apply((0.02, -0.01, 0.03)) + inertial.apply((0, 0, 0.1)) == pytest.approx(
        [0.6, 0, 0.5], abs=1e-4
    )
    assert (inertial * offset).as_rotvec() == pytest.approx([0, 0, 0.5], abs=1e-3)


def test_a_moving_body_is_caught_gently_and_held_where_it_was(build):
    world = build(
        {"hand": body(0), "ball": body(0.1)}, gravity=(0, 0, 0), actuators={"hook": attached("constraint", "hand")}
    )
    world["ball"].set_twist((0.2, 0, 0))
    world.step(10)
    world["ball"].release()
    caught = world["ball"].position
    world["hook"].actuate("ball")
    speeds = trace(world, lambda: world["ball"].linear_velocity[0], 200)
    assert np.abs(np.diff(speeds, prepend=0.2)).max() < 0.2 / 4
    assert world["ball"].position == pytest.approx(caught, abs=1e-6)


def test_by_sensor_it_waits_for_something_to_come_by(crane):
    crane["hook"].actuate_from_sensor("eye")
    crane.step(100)
    assert crane["hook"].held is None
    crane["post"].set_joint_velocities([1])
    crane.step(1000)
    assert crane["hook"].held is crane["crate_lid"]
    assert crane["crate_lid"].position[0] < -0.1


def test_a_teleported_holder_takes_its_load_along(build):
    world = build({"hand": body(0), "load": body(at=(0.1, 0, 0))}, actuators={"hook": attached("constraint", "hand")})
    world["hook"].actuate("load")
    world["hand"].set_pose((5, 0, 0), Rotation.from_euler("z", np.pi / 2).as_quat())
    assert np.abs(trace(world, lambda: world["load"].linear_velocity, 40)).max() < 1e-3
    assert world["load"].position == pytest.approx([5, 0.1, 0], abs=1e-6)


@pytest.mark.parametrize(
    ("name", "error", "message"),
    [
        ("crat", NameLookupError, "ambiguous.*'/ambf/env/crate', '/ambf/env/crate_lid'"),
        ("krate", NameLookupError, "Did you mean 'crate'.*Known: '/ambf/env/crate'"),
        ("", NameLookupError, "Known: "),
        (7, NameLookupError, "or its name, not 7"),
        ("boom", CommandError, "its own parent"),
    ],
)
def test_a_bad_request_names_the_candidates_and_changes_nothing(crane, name, error, message):
    with pytest.raises(error, match=message):
        crane["hook"].actuate(name)
    with pytest.raises(NameLookupError, match=r"Did you mean 'eye'"):
        crane["hook"].actuate_from_sensor("eyes")
    assert crane["hook"].held is None


def test_an_actuator_without_its_parent_is_refused(build):
    with pytest.raises(
        DescriptionError, match=r"'hook', key 'parent': no body called 'wrist'.*Known: '/ambf/env/hand'"
    ):
        build({"hand": body()}, actuators={"hook": attached("constraint", "wrist")})


def test_a_grasp_outlasts_other_loads_and_ends_with_a_removal_or_a_reset(crane, model_file):
    hook, parcel = crane["hook"], model_file({"parcel": body(at=(0, 0, 1))})
    name = crane.load(parcel)
    hook.actuate("parcel")
    with pytest.raises(CommandError, match="already holds /ambf/env/parcel"):
        hook.actuate("crate_lid")
    crane.load(model_file({"bystander": body()}))
    crane.step(200)
    assert crane["parcel"].position == pytest.approx([0, 0, 1], abs=1e-5)
    crane.remove(name)
    assert hook.held is None
    crane.step(10)
    crane.load(parcel)
    hook.actuate("parcel")
    crane.reset(bodies_only=True)
    crane.step(200)
    assert hook.held is None
    assert crane["parcel"].position[2] < 0.85


@pytest.mark.parametrize("steps", [0, 150, 2500])
def test_a_grasp_restores_bit_for_bit(crane, steps):
    crane["post"].set_joint_positions([0.5])
    crane["hook"].actuate(named(crane, "crate"), (0, 0, 0.1))
    crane.step(steps)
    saved = crane.snapshot()
    crane.step(200)
    went_on = state_of(crane)
    crane["hook"].release()
    crane.restore(saved)
    for _ in range(200):
        crane.step()
    assert np.array_equal(state_of(crane), went_on)


def pinch_and_lift(world):
    """Returns the lowest height of the thing's frame."""
    frame, thing = world["frame"], world["thing"]
    frame.set_joint_positions([0, 0, 0, OPENING, OPENING])
    heights = list(trace(world, lambda: thing.position[2], 600))
    for step in range(500):
        frame.set_joint_positions({"z": 0.015 * (1 - np.cos(np.pi * step / 500))})
        heights += list(trace(world, lambda: thing.position[2], 1))
    world.step(100)
    return min(heights)


def in_jaws(world):
    """The needle's middle and both its tips."""
    thing, middle = world["thing"], (world["left_jaw"].position + world["right_jaw"].position) / 2
    return (
        Rotation.from_quat(thing.quaternion).apply([(0, 0, 0), (-0.01, 0.01, 0), (-0.01, -0.01, 0)])
        + thing.position
        - middle
    )


@pytest.mark.parametrize(("jaw_mass", "grip"), [(0.0005, 2), (0.01, 2), (0.2, 10)])
def test_jaws_shake_a_needle_by_friction_alone(build, jaw_mass, grip):
    world = build(*gantry(needle(), jaw_mass, grip))
    pinch_and_lift(world)
    assert world["thing"].position[2] > 0.029
    assert 2 * OPENING - world["frame"].joint_positions[3:].sum() == pytest.approx(0.001, abs=5e-5)
    held, slip = in_jaws(world), 0
    for step in range(5000):
        swing = 0.02 * np.sin(2 * np.pi * step / 1000)
        world["frame"].set_joint_positions({"x": swing, "y": swing, "z": 0.03 + swing})
        world.step()
        slip = max(slip, np.linalg.norm(in_jaws(world) - held, axis=1).max()) if step % 10 == 0 else slip
    assert slip < 5e-4
    world["frame"].set_joint_positions({"left": 0, "right": 0})
    world.step(600)
    assert world["thing"].position[2] < 0.003


@pytest.mark.parametrize("jaw_mass", [0.0005, 0.01, 0.2])
def test_jaws_lift_a_ring_without_pressing_it_into_the_floor(build, jaw_mass):
    world = build(*gantry(ring(), jaw_mass))
    assert pinch_and_lift(world) > 0.001 - 1e-4
    assert world["thing"].position[2] > 0.029
    assert Rotation.from_quat(world["thing"].quaternion).magnitude() < 0.05


def test_a_pinch_weighs_true_and_slips_at_coulombs_limit(build):
    sensors = {"wrist": {"type": "ForceTorque", "joint": "z"}, "skin": attached("contact", "left_jaw")}
    world = build(*gantry(needle(inertial_offset=pose())), sensors=sensors)
    pinch_and_lift(world)
    assert world["wrist"].wrench[2] == pytest.approx(-(0.3 + 2 * 0.01 + 2e-4) * G, abs=2e-5)
    assert world["skin"].force[0] == pytest.approx(-2, rel=0.02)
    limit, held = 2 * 0.25 * 2, in_jaws(world)
    world["thing"].set_wrench((0, 0, -0.85 * limit))
    world.step(300)
    assert in_jaws(world) == pytest.approx(held, abs=1e-4)
    world["thing"].set_wrench((0, 0, -1.15 * limit))
    world.step(30)
    assert (in_jaws(world) - held)[0, 2] < -5e-4


def test_a_pinch_restores_bit_for_bit_and_keeps_its_hold(build):
    world = build(*gantry(needle()))
    pinch_and_lift(world)
    held, saved = in_jaws(world), world.snapshot()
    world.step(100)
    went_on = state_of(world)
    world.restore(saved)
    assert np.abs(trace(world, lambda: in_jaws(world), 100) - held).max() < 2e-5
    assert np.array_equal(state_of(world), went_on)


@pytest.mark.parametrize("mass", [0.01, 5])
@pytest.mark.parametrize(
    ("keys", "force"),
    [({"max_motor_impulse": 0.04}, 40), ({"controller": {"P": 2000, "D": 200}}, 2000 * 0.05)],
    ids=["motor", "servo"],
)
def test_a_slider_pushed_into_a_box_presses_with_its_full_effort(build, mass, keys, force):
    bodies = {"rail": body(0), "ram": box(mass=mass), "wall": box((0.2, 1, 1), mass=0, at=(0.2, 0, 0))}
    joints = {"slide": joint("prismatic", "rail", "ram", axis=(1, 0, 0), **keys)}
    world = build(bodies, joints, sensors={"skin": attached("contact", "ram")})
    world["rail"].set_joint_positions([0.1])
    world.step(1000)
    assert trace(world, lambda: -world["skin"].force[0], 300) == pytest.approx(force, rel=0.01)
    assert world["ram"].position[0] == pytest.approx(0.05, abs=1e-4)
    world["wall"].set_pose((9, 0, 0))
    assert trace(world, lambda: world["ram"].position[0], 2000).max() == pytest.approx(0.1, abs=1e-3)


@pytest.mark.parametrize("mass", [0.02, 2])
def test_an_arm_commanded_into_a_box_presses_as_its_weakest_joint_allows(build, mass):
    """A forearm of 0.3 m points along x, at the end of a 0.4 m upper arm. Its tip is sent 5 cm down into a table."""
    tip = {"collision_shape": "sphere", "collision_geometry": {"radius": 0.01}, "collision_offset": pose((0.15, 0, 0))}
    rods = {"inertia": (mass * 0.01,) * 3, "friction": {"static": 0, "rolling": 0}}
    bodies = {
        "post": body(0),
        "upper": body(mass, (0, 0, -0.2), **rods),
        "fore": body(mass, (0.15, 0, -0.4), **rods, **tip),
    }
    bodies["table"] = box((0.2, 1, 0.2), mass=0, at=(0.3, 0, -0.51))
    joints = {
        "shoulder": joint("revolute", "post", "upper", on_child=(0, 0, 0.2), max_motor_impulse=0.02),
        "elbow": joint("revolute", "upper", "fore", (0, 0, -0.2), (-0.15, 0, 0), max_motor_impulse=0.006),
    }
    world = build(bodies, joints, gravity=(0, 0, 0), sensors={"skin": attached("contact", "fore")})
    world["post"].set_joint_positions([0, np.arcsin(0.05 / 0.3)])
    world.step(1500)
    assert trace(world, lambda: world["skin"].force[2], 500) == pytest.approx(6 / 0.3, rel=0.05)
    assert np.abs(world["post"].joint_velocities).max() < 1e-3


@pytest.mark.parametrize("wire", [0.00025, 0.001])
def test_a_thin_ring_from_a_mesh_keeps_its_hole(build, tmp_path, wire):
    trimesh.creation.torus(0.01, wire, 48, 10).export(tmp_path / "ring.stl")
    array = [ray for x in np.linspace(-0.008, 0.008, 9) for ray in rays((0, 0, -1), offset=(x, 0, 0.005))]
    array += rays((0, 0, -1), offset=(0.01, 0, 0.005))
    bodies = {"mast": body(0), "ring": body(collision_mesh="ring.stl", collision_margin=2e-5)}
    world = build(bodies, sensors={"eye": attached("proximity", "mast", array=array, range=0.01)})
    assert world["eye"].triggered.tolist() == [False] * 9 + [True]
