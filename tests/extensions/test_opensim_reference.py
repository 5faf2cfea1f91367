"""The OpenSim importer against values that OpenSim 4.6 gave for the corpus's models."""

import re

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from adf import body, joint
from ambf_sim import World
from osim import MODELS, REFERENCE, begin_as_in, document, golden, load_as_in, path, tag

pytestmark = pytest.mark.skipif(not REFERENCE.is_dir(), reason=f"OpenSim's reference values are not in {REFERENCE}")

# With the shoulder at 1.5 rad, OpenSim's TRIlong is this much longer than the path through its own wrap points.
OPENSIMS_EXCESS = 0.0035


@pytest.fixture
def world():
    with World() as world:
        yield world


def tolerances(wrapped):
    """Of the length, and of the moment arms."""
    return (3e-3, 5e-3) if {"TRIlongglen", "TRIlonghh"} & set(wrapped) else (1e-4, 5e-4) if wrapped else (1e-6, 5e-5)


def check_bodies(muscles, sample):
    for name, wanted in sample["bodies"].items():
        bone = muscles.body_of(f"bodyset/{name}")
        assert bone.position == pytest.approx(wanted["p"], abs=1e-6)
        assert (
            Rotation.from_quat(bone.quaternion).inv() * Rotation.from_quat(np.roll(wanted["q_wxyz"], -1))
        ).magnitude() < 1e-6
        assert muscles.frame_of(f"bodyset/{name}")[:3, 3] == pytest.approx(wanted["p"], abs=1e-6)


@pytest.mark.parametrize(
    ("name", "model"),
    [
        *((name, None) for name in ("arm26", "arm26_nowrap", "arm26_v30000", "gait10dof18musc", "leg6dof9musc")),
        *(("tug_of_war", None), ("tug_of_war_millard", None)),
        *(("arm26", "arm26_v20303.osim"), ("gait10dof18musc", "gait10dof18musc_v30000.osim")),
    ],
)
def test_poses_lengths_moment_arms_and_forces(world, tmp_path, name, model):
    muscles = load_as_in(world, reference := golden(name), tmp_path, model)
    strengths = np.array(re.findall(r"<max_isometric_force>(.*?)<", (tmp_path / "model.osim").read_text()), float)
    for number, sample in enumerate(reference["samples"]):
        if number:
            muscles.set_coordinates(sample["coordinates"])
        assert dict(zip(muscles.coordinate_names, muscles.read("coordinates"), strict=True)) == pytest.approx(
            sample["coordinates"], abs=1e-8
        )
        check_bodies(muscles, sample)
        assert list(sample["markers"]) == muscles.marker_names and list(sample["muscles"]) == muscles.muscle_names
        assert muscles.read("markers").ravel() == pytest.approx(np.ravel(list(sample["markers"].values())), abs=1e-6)
        centre = sum(each.mass * each.centre_of_mass for each in world.bodies.values()) / reference["total_mass"]
        assert centre == pytest.approx(sample["com"], abs=1e-6)
        wanted, lengths = list(sample["muscles"].values()), muscles.read("lengths")
        for own, length, arms in zip(wanted, lengths, muscles.read("moment_arms"), strict=True):
            most = tolerances(own["wrapped"])
            assert length == pytest.approx(
                own["length"] - OPENSIMS_EXCESS * ("TRIlonghh" in own["wrapped"]), abs=most[0]
            )
            assert arms == pytest.approx(
                [own["moment_arm"].get(each, 0) for each in muscles.coordinate_names], abs=most[1]
            )
        is_alike = np.abs(lengths - [own["length"] for own in wanted]) < 1e-6
        for column, activation in enumerate(reference["activations"]):
            muscles.set_activations([activation] * len(wanted))
            misses = (muscles.read("forces") - [own["tendon_force"][column] for own in wanted]) / strengths
            assert np.abs(misses[is_alike]).max() < 1e-4


def test_wrapped_muscles_give_the_golden_force_at_the_golden_length(world, tmp_path):
    """Each is taken out of its model, and stretched straight to that length."""
    blocks = re.findall(r"(?s)<Thelen2003Muscle .*?</Thelen2003Muscle>", (MODELS / "arm26.osim").read_text())
    straight = [re.sub(r"(?s)<GeometryPath.*</GeometryPath>", path(start=(0, 0, 0)), each) for each in blocks]
    (tmp_path / "rig.osim").write_text(document(*straight))
    world.load(tmp_path / "rig.osim")
    muscles, reference = world["muscles"], golden("arm26")
    for sample in reference["samples"]:
        for row, own in ((row, own) for row, own in enumerate(sample["muscles"].values()) if own["wrapped"]):
            muscles.set_coordinates([own["length"]])
            for activation, force in zip(reference["activations"], own["tendon_force"], strict=True):
                muscles.set_activations([activation] * 6)
                assert muscles.read("forces")[row] == pytest.approx(force, abs=1e-4 * 435)


@pytest.mark.parametrize(
    ("name", "timestep", "most"),
    [
        *(("arm26_forward_passive", 1e-3, 0.01), ("arm26_forward_nowrap", 1e-3, 0.01), ("arm26_forward", 1e-3, 0.05)),
        *(("gait10dof18musc_passive_swing", 1e-3, 0.03), ("gait10dof18musc_passive_swing", 2.5e-4, 0.008)),
        *(("tug_of_war_millard_forward", 1e-3, 1e-3), ("fourbar_forward", 1e-3, 0.01)),
    ],
)
def test_trajectories(tmp_path, name, timestep, most, record_property):
    with World(timestep=timestep) as world:
        muscles, worst = load_as_in(world, reference := golden(name), tmp_path), 0
        begin_as_in(muscles, reference)
        for sample in reference["samples"][1:]:
            world.step(round(0.01 / timestep))
            worst = max(worst, np.abs(muscles.read("coordinates") - sample["q"]).max())
        record_property("worst", float(worst))
        assert worst < most and world.time == pytest.approx(1)


def test_the_standard_joints_and_passive_forces_give_opensims_accelerations(tmp_path):
    with World(timestep=1e-6) as world:
        muscles = load_as_in(world, reference := golden("elements"), tmp_path)

        def velocities():
            bodies = [muscles.body_of(f"bodyset/{name}") for name in reference["samples"][0]["bodies"]]
            spins = [each.angular_velocity for each in bodies]
            origins = [e.linear_velocity + np.cross(e.angular_velocity, e.position - e.centre_of_mass) for e in bodies]
            return np.hstack((spins, origins))

        for sample in reference["samples"]:
            muscles.set_coordinates(sample["coordinates"], sample["speeds"])
            check_bodies(muscles, sample)
            before = velocities()
            world.step()
            wanted = [each["angular_acceleration"] + each["origin_acceleration"] for each in sample["bodies"].values()]
            assert (velocities() - before) / 1e-6 == pytest.approx(np.array(wanted), rel=1e-4, abs=1e-3)


def test_millards_default_curves(world, tmp_path):
    (tmp_path / "rig.osim").write_text(document(tag("Millard2012EquilibriumMuscle", "one", path())))
    world.load(tmp_path / "rig.osim")
    curves, reference = world["muscles"].data.paths[0].curves, golden("millard_default_curves")
    keys = {"active": "active_force_length", "velocity": "force_velocity", "passive": "passive_force_length"}
    for name, key in (keys | {"tendon": "tendon_force_length"}).items():
        assert [curves[name](x)[0] for x in reference[key]["x"]] == pytest.approx(reference[key]["y"], abs=1e-4)


@pytest.mark.parametrize(
    ("name", "counts", "mass"),
    [
        ("arm26", (3, 2, 6, 3), 3.398887),
        ("gait10dof18musc", (12, 10, 18, 0), 75.1646),
        ("leg6dof9musc", (7, 7, 9, 12), 25.453474),
    ],
)
def test_a_model_loads_whole_upright_and_without_a_warning(world, caplog, name, counts, mass):
    world.load(MODELS / f"{name}.osim")
    muscles, shown = world["muscles"], [each for each in world.bodies.values() if each.mass and not each.passive]
    assert tuple(map(len, (shown, muscles.coordinate_names, muscles.muscle_names, muscles.marker_names))) == counts
    assert sum(each.mass for each in shown) == pytest.approx(mass, abs=1e-6) and not caplog.text
    if name == "arm26":
        muscles.set_coordinates({"r_elbow_flex": np.pi / 2})
        assert muscles.read("markers")[2] == pytest.approx((0.231372, -0.231385, 0.499971), abs=1e-6)


def test_the_hierarchy_is_the_files_in_both_layouts(world):
    for name in ("arm26", "arm26_v20303"):
        world.load(MODELS / f"{name}.osim")
    new, old = (world[f"/ambf/env/arm26/{name}"].hierarchy for name in ("muscles", "muscles1"))
    assert [each for each in new if "/" not in each] == ["ground", "bodyset", "jointset", "forceset", "markerset"]
    assert [each for each in old if "/" not in each] == ["bodyset", "forceset", "markerset"]
    assert new["jointset/r_elbow"] == old["bodyset/r_ulna_radius_hand/joint"] == "CustomJoint"
    assert (
        new["bodyset/r_humerus/wrapobjectset/TRI"] == "WrapCylinder"
        and "bodyset/r_ulna_radius_hand/wrapobjectset" not in new
    )
    assert [each for each in new if each.startswith("forceset/BRA")] == [
        f"forceset/BRA{rest}" for rest in ("", "/pathpoints", "/pathpoints/BRA-P1", "/pathpoints/BRA-P2")
    ]


def test_a_spline_knee_keeps_to_its_curve_and_goes_on_bit_for_bit_from_a_file(world, tmp_path):
    with World() as other:
        for each in (world, other):
            each.load(MODELS / "gait10dof18musc.osim", locked=["pelvis_tx", "pelvis_ty", "pelvis_tilt"])
        muscles, (femur, tibia) = world["muscles"], (world[f"bodyset/{name}_r"] for name in ("femur", "tibia"))
        muscles.set_coordinates({"knee_angle_r": -1.0})
        place = Rotation.from_quat(femur.quaternion).inv().apply(tibia.position - femur.position)
        assert place == pytest.approx((0.003925269, -0.40480004, 0), abs=1e-8)
        muscles.set_excitations({"vasti_r": 0.3, "hamstrings_l": 0.5})
        for _ in range(30):
            world.step(10)
            assert tibia.position == pytest.approx(muscles.frame_of("bodyset/tibia_r")[:3, 3], abs=5e-5)
        world.snapshot().save(tmp_path / "saved")
        other.restore(tmp_path / "saved")
        ends = [each.step(100) or list(each["muscles"].read("forces")) for each in (world, other)]
        assert ends[0] == ends[1]


def test_an_exoskeleton_across_a_spline_knee_leaves_it_on_its_curve(world, model_file):
    """A hinge beside the knee, then a slider and a cuff that take up the difference."""
    z, turned = (0, 0, 1), {"inertia": (1e-3,) * 3}
    world.load(MODELS / "gait10dof18musc.osim", z_up=False, locked=["pelvis_tx", "pelvis_ty", "pelvis_tilt"])
    femur, tibia = (world[f"bodyset/{name}_r"] for name in ("femur", "tibia"))
    hinge, cuff = np.array((0.01, -0.4, 0)), np.array((0, -0.2, 0))
    way = tibia.position + cuff - femur.position - hinge
    bodies = {"bar": body(0.3, femur.position + hinge, **turned), "sled": body(0.2, tibia.position + cuff, **turned)}
    joints = {
        "motor": joint("revolute", "BODY femur_r", "bar", at=hinge, axis=z),
        "slide": joint("prismatic", "bar", "sled", at=way, axis=way / np.linalg.norm(way)),
        "cuff": joint("revolute", "BODY tibia_r", "sled", at=cuff, axis=z),
    }
    world.load(model_file(bodies, joints))
    femur.set_joint_efforts({"motor": -10})
    world.step(300)
    muscles = world["muscles"]
    assert tibia.position == pytest.approx(muscles.frame_of("bodyset/tibia_r")[:3, 3], abs=1e-4)
    assert muscles.read("coordinates")[4] < -0.2 and max(each.separation for each in world.joints.values()) < 1e-4
