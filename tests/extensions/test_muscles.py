"""Muscles, wrapping and joints against closed forms; files that are wrong; and the model in use."""

import math
import random
import re
import runpy

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.spatial.transform import Rotation

import ros
from adf import ROOT, G
from ambf_sim import AmbfError, CommandError, DescriptionError, NameLookupError, OutputFile, World, library
from declarations import misfits
from osim import document, joint, members, path, tag
from pictures import camera
from processes import run

THELEN, MILLARD = "Thelen2003Muscle", "Millard2012EquilibriumMuscle"
FREE = joint("FreeJoint", ("rx", "ry", "rz", "x", "y", "z"))


@pytest.fixture
def rig(tmp_path):
    worlds = []

    def load(*forces, timestep=0.001, text=None, **keys):
        (tmp_path / "rig.osim").write_text(text or document(*forces, **keys))
        worlds.append(world := World(timestep=timestep))
        world.load(tmp_path / "rig.osim", z_up=False)
        return world, world["muscles"]

    yield load
    for world in worlds:
        world.close()


def custom(**functions):
    axes = [tag("TransformAxis", name, function, coordinates="q") for name, function in functions.items()]
    return joint("CustomJoint", ("q",), tag("SpatialTransform", "", *axes))


def test_a_spline_is_forsythes_and_goes_on_straight(rig):
    spline = tag("SimmSpline", "function", x=range(5), y=(0, 1, 0, 2, 1))
    world, muscles = rig(
        mount=custom(rotation3=tag("LinearFunction", "function", coefficients=(-2, 0.1)), translation1=spline)
    )
    for value, wanted in ((0.5, 1.138889), (2.5, 0.847222), (5, -3.805556)):
        muscles.set_coordinates([value])
        assert world["block"].position[0] == pytest.approx(wanted, abs=1e-6) and muscles.read(
            "coordinates"
        ) == pytest.approx([value])
        assert (
            Rotation.from_quat(world["block"].quaternion) * Rotation.from_euler("z", 2 * value - 0.1)
        ).magnitude() < 1e-9


@pytest.mark.parametrize("is_linear", [True, False])
def test_a_bead_on_a_parabola_keeps_its_energy_to_first_order(rig, is_linear):
    """With no axis that is linear, the coordinate needs a master of its own."""
    along = tag("PolynomialFunction", "function", coefficients=(0 if is_linear else 0.1, 0, 1, 0))
    height = tag("PolynomialFunction", "function", coefficients=(1, 0, 0))
    errors = []
    for timestep in (1e-3, 2.5e-4):
        world, muscles = rig(
            mount=custom(translation1=along, translation2=height), gravity=(0, -G, 0), timestep=timestep
        )
        muscles.set_coordinates([0.5])
        block, energies, places = world["block"], [], []
        for _ in range(100):
            world.step(round(0.01 / timestep))
            energies.append(G * block.position[1] + block.linear_velocity @ block.linear_velocity / 2)
            places.append(muscles.read("coordinates")[0])
        errors.append(np.abs(np.divide(energies, G / 4) - 1).max())
    assert errors[0] < 0.03 and errors[1] < errors[0] / 3 and min(places) == pytest.approx(-0.5, abs=0.005)


@pytest.mark.parametrize(
    ("kind", "activation", "fibre", "speed", "wanted"),
    [
        (THELEN, 1, 0.8, 0, 0.914947),
        (THELEN, 0, 1.3, 0, 0.075858),
        (THELEN, 1, 1, -0.5, 0.5 / 3),
        (MILLARD, 1, 0.8, 0, 0.870677),
        (MILLARD, 1, 1, -0.5, 0.158086 - 0.05),
        (MILLARD, 1, 1, 0.1, 1.225154 + 0.01),
        (MILLARD, 0, 1.5, 0, 0.460262),
    ],
)
def test_a_rigid_tendon_shows_the_fibres_curves(rig, kind, activation, fibre, speed, wanted):
    _, muscles = rig(tag(kind, "one", path(), ignore_tendon_compliance=True, minimum_activation=0))
    muscles.set_coordinates([0.1 * (fibre - 1)], [speed])
    muscles.set_activations([activation])
    assert muscles.read("forces")[0] == pytest.approx(1000 * wanted, abs=2e-3)


@pytest.mark.parametrize(
    ("kind", "strain", "wanted"), [(THELEN, 0.02, 0.186028), (THELEN, 0.04, 1), (MILLARD, 0.03, 0.479399)]
)
def test_a_tendon_stretches_by_its_curve(rig, kind, strain, wanted):
    _, muscles = rig(tag(kind, "one", path()))
    muscles.set_coordinates([0.2 * strain])
    muscles.set_activations([wanted])
    assert muscles.read("fiber_lengths")[0] == pytest.approx(0.1, abs=1e-7)
    assert muscles.read("forces")[0] == pytest.approx(1000 * wanted, abs=2e-3)


def test_an_unknown_muscle_pulls_constantly_and_all_that_is_left_out_is_named(rig, caplog):
    odd = [tag("Schutte1993Muscle_Deprecated", name, path(), max_isometric_force=1000) for name in ("odd", "odder")]
    more = members("ControllerSet", tag("PrescribedController", "brain")) + members(
        "ConstraintSet", tag("WeldConstraint", "glue")
    )
    text = document(*odd, tag("HuntCrossleyForce", "heel"), tag("Ligament", "off", appliesForce=False), more=more)
    world, muscles = rig(
        text=text.replace("<mass>", tag("attached_geometry", "", tag("Mesh", "bone", mesh_file="lost.vtp")) + "<mass>")
    )
    muscles.set_excitations({"odd": 0.3})
    for place in (-0.2, 0.5):
        muscles.set_coordinates([place])
        assert muscles.read("forces") == pytest.approx((300, 0))
    world.step(10)
    assert world["block"].linear_velocity[0] == pytest.approx(-1.5)
    named = sorted(re.search(r"rig.osim:\d+: \w+ '(\w+)'", each.getMessage())[1] for each in caplog.records)
    assert named == ["bone", "brain", "glue", "heel", "odd"] and "its force is missing" in caplog.text


@pytest.mark.parametrize(
    ("degrees", "speed", "torque"), [(32.5, 0, -2.5), (40, 0, -20), (-22, -1, 2.814039), (0, 3, 0)]
)
def test_a_limit_force_counts_in_degrees(rig, degrees, speed, torque):
    keys = {"upper_limit": 30, "lower_limit": -20, "upper_stiffness": 2, "lower_stiffness": 3, "damping": 0.05}
    world, muscles = rig(
        tag("CoordinateLimitForce", "stop", coordinate="q", transition=5, **keys), mount=joint("PinJoint", "q")
    )
    muscles.set_coordinates([math.radians(degrees)], [speed])
    world.step()
    assert (muscles.read("speeds")[0] - speed) * 0.02 / 0.001 == pytest.approx(torque, abs=1e-6)


def test_a_path_spring_only_pulls(rig):
    world, muscles = rig(tag("PathSpring", "band", path(), resting_length=0.3, stiffness=100, dissipation=0.5))
    for place, force in ((0.1, 100 * 0.1 * 2), (-0.1, 0)):
        muscles.set_coordinates([place], [2])
        world.step()
        assert (2 - muscles.read("speeds")[0]) * 2 / 0.001 == pytest.approx(force, abs=1e-6)


def wrapped(rig, kind, **keys):
    obstacle = tag(kind, "knob", translation=(-0.15, 0, 0), **keys)
    return rig(tag(THELEN, "one", path(wraps=["knob"])), mount=FREE, obstacles=[obstacle])[1]


def slopes_of(muscles, pose):
    def length(place):
        muscles.set_coordinates(place)
        return muscles.read("lengths")[0]

    return [(length(pose - step) - length(pose + step)) / 2e-6 for step in np.eye(6) * 1e-6], length(pose)


@pytest.mark.parametrize(("quadrant", "sign"), [("all", -1), ("y", -1), ("-y", 1)])
@pytest.mark.parametrize(
    ("kind", "size"),
    [
        ("WrapSphere", {"radius": 0.05}),
        ("WrapCylinder", {"radius": 0.05}),
        ("WrapEllipsoid", {"dimensions": (0.05, 0.05, 0.2)}),
    ],
)
def test_a_path_goes_round_a_circle_on_its_side(rig, kind, size, quadrant, sign):
    muscles = wrapped(rig, kind, quadrant=quadrant, **size)
    muscles.set_coordinates({"y": 0.02})
    far = math.hypot(0.15, 0.02)
    arc = math.pi + sign * math.atan2(0.02, 0.15) - math.acos(0.05 / 0.15) - math.acos(0.05 / far)
    assert muscles.read("lengths")[0] == pytest.approx(
        math.sqrt(0.02) + math.sqrt(far**2 - 0.0025) + 0.05 * arc, abs=1e-6
    )


@pytest.mark.parametrize("kind", ["WrapEllipsoid", "WrapTorus"])
def test_a_path_is_the_shortest_that_an_optimiser_finds_and_its_moment_arms_are_its_slopes(rig, kind):
    pose, turn = np.array((0, 0, 0, 0.01, 0.015, 0.02)), (0.3, 1.2, 0.1)
    radii, ring, tube, centre = (
        np.array((0.03, 0.05, 0.08)),
        0.05,
        0.02,
        np.array((-0.15, 0.0 if kind == "WrapEllipsoid" else -0.035, 0)),
    )
    obstacle = tag(
        kind, "knob", translation=centre, xyz_body_rotation=turn, dimensions=radii, inner_radius=tube, outer_radius=ring
    )
    muscles = rig(tag(THELEN, "one", path(wraps=["knob"])), mount=FREE, obstacles=[obstacle])[1]
    slopes, length = slopes_of(muscles, pose)
    assert muscles.read("moment_arms")[0] == pytest.approx(slopes, abs=2e-4 if kind == "WrapEllipsoid" else 5e-3)

    starts, _, _, _ = muscles.draw()
    along = np.interp(np.linspace(0.001, 0.999, 24), (0, 1), (1, 7))
    guess = np.column_stack([np.interp(along, range(len(starts)), each) for each in starts.T])

    def clearances(flat):
        own = Rotation.from_euler("XYZ", turn).inv().apply(flat.reshape(-1, 3) - centre)
        return (
            ((own / radii) ** 2).sum(axis=1) - 1
            if kind == "WrapEllipsoid"
            else np.hypot(np.hypot(*own.T[:2]) - ring, own[:, 2]) - tube
        )

    def total(flat):
        return np.linalg.norm(np.diff([(-0.3, 0, 0), *flat.reshape(-1, 3), pose[3:]], axis=0), axis=1).sum()

    def energy(flat):
        """Its second term keeps the points evenly apart, so that no chord cuts deep."""
        return total(flat) + 0.3 * (np.diff(flat.reshape(-1, 3), 2, axis=0) ** 2).sum() * 1e2

    best = minimize(energy, guess.ravel(), constraints={"type": "eq", "fun": clearances}, method="SLSQP", tol=1e-10)
    assert length == pytest.approx(total(best.x), abs=3e-5) and length > math.dist((-0.3, 0, 0), pose[3:]) + 5e-4


def test_a_ball_joints_speeds_are_its_spin_and_a_reversed_joint_is_the_inverse(rig):
    world, muscles = rig(mount=joint("BallJoint", "abc"))
    muscles.set_coordinates((0.3, -0.7, 1.1), (1, 2, 3))
    assert world["block"].angular_velocity == pytest.approx((1, 2, 3)) == muscles.read("speeds")
    for mount in (
        joint("PlanarJoint", "abc", reverse=True),
        joint("PlanarJoint", "abc", socket_parent_frame="/bodyset/block", socket_child_frame="/ground"),
    ):
        world, muscles = rig(mount=mount)
        muscles.set_coordinates((math.pi / 2, 1, 0))
        assert world["block"].position == pytest.approx((0, 1, 0))


def test_a_range_clamps_only_what_is_set_and_defaults_return_with_a_reset(rig):
    own = tag("Coordinate", "q", default_value=4, default_speed_value=2, range=(-5, 5), clamped=True)
    world, muscles = rig(mount=joint("PinJoint", [own]))
    muscles.set_coordinates([-9])
    assert muscles.read("coordinates") == pytest.approx([-5])
    world.reset()
    world.step(1000)
    assert muscles.read("coordinates") == pytest.approx([6])


@pytest.mark.parametrize(
    ("old", "new", "problem"),
    [
        ("</mass>", "</mas>", r"rig.osim:\d+: invalid XML"),
        ("<OpenSimDocument", '<!DOCTYPE a [<!ENTITY b SYSTEM "other.xml">]><OpenSimDocument', "not expanded"),
        ("40000", "30516", "Version is '30516'"),
        ("SliderJoint", "EllipsoidJoint", "EllipsoidJoint 'mount': this type of joint is not supported"),
        ("/bodyset/block</socket_child", "/bodyset/blok</socket_child", "Did you mean 'block'"),
        ("<mass>2", "<mass>2,5", r"rig.osim:\d+: Body 'block', <mass>: .*with a point"),
        ("<mass>2", "<mass>-2", "must be from 0"),
        ("0.02 0.02 0.02 0.0", "0.02 0.02 0.02 0.5", "no body has such an inertia"),
        (
            "<GeometryPath",
            "<FiberForceLengthCurve><strain_at_one_norm_force>0</strain_at_one_norm_force></FiberForceLengthCurve><GeometryPath",
            "no smooth curve",
        ),
        ("<Body ", '<Body name="stray"/><Body ', "no joint ties 'stray'"),
        ("<Body ", '<Body name="block"/><Body ', "has that name too"),
    ],
)
def test_a_wrong_file_is_refused_with_its_line(rig, old, new, problem):
    with pytest.raises(DescriptionError, match=problem):
        rig(text=document(tag(MILLARD, "one", path())).replace(old, new))


def test_a_damaged_file_loads_or_is_refused_and_one_saved_otherwise_reads_the_same(tmp_path):
    text, draw, loaded = library.locate("human_arm").read_text(), random.Random(0), 0
    lengths = []
    for data in (
        text.encode(),
        text.upper().replace("\n", "\r\n").replace("  ", "\t").encode("utf-8-sig"),
        text.encode("utf-16"),
    ):
        (tmp_path / "arm.OSIM").write_bytes(data)
        with World() as world:
            world.load(tmp_path / "arm.OSIM")
            lengths.append(list(world["muscles"].read("lengths")))
    assert lengths[0] == lengths[1] == lengths[2]
    values = list(re.finditer(r'(?<=>)[^<>\n]+(?=<)|(?<=name=")\w+', text))
    for _ in range(120):
        place, junk = (
            draw.choice(values),
            draw.choice(("", "0", "-1", "nan", "1e9", "0 0 0", "..", "/ground", "x y", "1 1", "seat", "é")),
        )
        (tmp_path / "arm.osim").write_text(text[: place.start()] + junk + text[place.end() :])
        with World() as world:
            try:
                world.load(tmp_path / "arm.osim")
                world.step(3)
            except AmbfError:
                continue
            loaded += 1
            assert np.isfinite(world["muscles"].read("forces")).all(), (place, junk)
    assert 20 < loaded < 100


def test_the_kernels_arrays_are_as_declared():
    with World() as world:
        world.load("human_arm")
        world.step(10)
        muscles = world["muscles"]
        assert not misfits(muscles._anatomy.tables, muscles._motion.pose)


def test_mistakes_name_the_fix():
    with World() as world:
        with pytest.raises(CommandError, match="Did you mean 'elbow_flexion'"):
            world.load("human_arm", locked=["elbow_flexon"])
        world.load("human_arm", locked=["shoulder_flexion"])
        with pytest.raises(CommandError, match="unlocked="):
            world["muscles"].set_coordinates({"shoulder_flexion": 1})
        with pytest.raises(NameLookupError, match="Did you mean 'biceps'"):
            world["muscles"].set_excitations({"bicep": 1})
    assert run("ambf", "check", "--strict", "human_arm").returncode == 0


def test_an_exoskeleton_takes_its_torque_off_the_muscles(caplog, tmp_path):
    example = runpy.run_path(ROOT / "examples" / "exoskeleton" / "assist.py")
    with World() as world:
        rows, muscles = example["hold"](world), world["human_arm/muscles"]
        load = G * (1.6 * 0.17 + 0.3 * 0.1 + 4 * 0.32)
        assert muscles.read("forces") @ muscles.read("moment_arms")[:, 1] == pytest.approx(load - 10, rel=1e-3)
    assert rows[-1, 3:].sum() < 0.5 * rows[295, 3:].sum() and rows[[295, -1], 2] == pytest.approx(math.pi / 2, abs=1e-3)
    example["plot"](rows, OutputFile(tmp_path / "plot.png"))
    assert (tmp_path / "plot.png").stat().st_size and not caplog.text


@pytest.mark.usefixtures("opengl")
def test_a_client_excites_a_muscle_and_a_camera_sees_it_redden_on_the_bones(start, model_file):
    eye = model_file({}, cameras=["eye"], eye=camera((0.1, -0.9, 1.2), (0.1, 0, 1.2)) | {"name": "eye"})
    client = start("-a", f"human_arm,{eye}", "--lock-step").client()
    muscles, reds = client.get_obj_handle("muscles"), []
    muscles.command("coordinates", (0, 1))
    assert (
        muscles.read("coordinates") == pytest.approx((0, 1))
        and muscles.get_labels("moment_arms", 1)[1] == "elbow_flexion"
    )
    for excitation in (0, 1):
        muscles.command("excitations", [excitation] * 5)
        client.get_world_handle().step(50)
        picture = client.get_obj_handle("eye").capture(size=(320, 240))
        seen = {
            name.rpartition("/")[2]: picture.color[picture.segmentation == number]
            for number, name in picture.names.items()
        }
        assert min(len(seen[name]) for name in ("humerus", "forearm", "muscles")) > 100
        reds.append(np.subtract(*seen["muscles"].mean(axis=0)[::2]))
    assert reds[0] < -40 and reds[1] > 40


def test_a_client_gives_the_options_of_a_load(start):
    client = start("--paused").client()
    client.get_world_handle().load_model("human_arm", locked=["shoulder_flexion"])
    assert client.get_obj_handle("human_arm/ground").get_joint_names() == ["elbow_flexion"]


def test_ros_1_excites_it_and_reads_it(on_ros):
    source = """
import rospy
from ambf_msgs.msg import RigidBodyState
from std_msgs.msg import Float64MultiArray
rospy.init_node("nerve")
publisher = rospy.Publisher("/ambf/env/human_arm/muscles/Command/excitations", Float64MultiArray, queue_size=1)
rospy.Timer(rospy.Duration(0.02), lambda event: publisher.publish(data=[0.3, 0.3, 0, 0, 0]))
read = lambda name: rospy.wait_for_message("/ambf/env/human_arm/muscles/" + name, Float64MultiArray, 60)
while read("coordinates").data[1] < 1.5:
    pass
ground = rospy.wait_for_message("/ambf/env/human_arm/ground/State", RigidBodyState, 60)
print([[each.size for each in read("moment_arms").layout.dim], ground.joint_names])
"""
    assert ros.output_of(on_ros("-a", "human_arm"), source) == [[5, 2], ["shoulder_flexion", "elbow_flexion"]]
