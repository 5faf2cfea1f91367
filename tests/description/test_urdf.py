"""What a URDF means: against pybullet's own loader, and against closed forms."""

import math

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import urdf
from adf import G, frame_of
from urdf import KUKA, PANDA, by_name, convert, inertial, joint, link, loaded, origin, part, put, reference, write

DOWN = (0, 0, -G)


@pytest.fixture
def robot(tmp_path):
    """A world that holds a URDF of these elements."""
    worlds = []

    def make(*elements, gravity=(0, 0, 0)):
        worlds.append(loaded(write(tmp_path / "bot.urdf", *elements), gravity))
        return worlds[-1]

    yield make
    for world in worlds:
        world.close()


def assert_same_as_pybullet(source, target, generator, configurations):
    with reference(source) as expected:
        for path in (source, convert(source, target)):
            with loaded(path) as world:
                for _ in range(configurations):
                    wanted = expected.random_positions(generator)
                    put(world, wanted)
                    own = {name: each for name, each in by_name(world.joints).items() if not each.part.follows}
                    assert all(own[name].position == pytest.approx(wanted[name]) for name in own.keys() & wanted.keys())
                    assert expected.pose_error(world) < 1e-6
                for name in expected.links:
                    mass, centre, tensor = urdf.mass_properties(by_name(world.bodies)[name])
                    true_mass, true_centre, true_tensor = expected.mass_properties(name)
                    assert mass == pytest.approx(true_mass or 1e-6)
                    assert centre == pytest.approx(true_centre, abs=1e-9)
                    # pybullet's search for principal axes stops at a relative error of 1e-6.
                    assert tensor == pytest.approx(true_tensor, abs=1e-5 * true_tensor.max())


@pytest.mark.parametrize("path", [KUKA, PANDA], ids=["kuka", "panda"])
def test_real_arms_match_pybullet_directly_and_converted(tmp_path, caplog, path):
    assert_same_as_pybullet(path, tmp_path / "arm.yaml", np.random.default_rng(1), 20)
    assert not caplog.text


def random_angles(generator):
    """Often a right angle as people round it, where ADF's choice of axes is at its most delicate."""
    typed = (0, 0, 0, 0.0004, 1.57, 1.5708, math.pi / 2, 3.14, 3.1415, 3.14159, math.pi)
    if generator.random() < 0.3:
        return generator.uniform(-3, 3, 3)
    return generator.choice(typed, 3) * generator.choice((-1, 1), 3)


@pytest.mark.parametrize("seed", range(25))
def test_random_trees_match_pybullet_directly_and_converted(tmp_path, seed):
    generator, elements = np.random.default_rng(seed), [link("l0", inertial())]
    for n in range(1, generator.integers(2, 10)):
        axes = Rotation.random(random_state=generator).as_matrix()
        tensor = axes @ np.diag(generator.uniform(0.05, 0.1, 3)) @ axes.T
        mass = inertial(generator.uniform(0.1, 5), tensor, generator.normal(size=3), random_angles(generator))
        kind = generator.choice(["revolute", "continuous", "prismatic", "fixed"][: 4 - (n == 1)])
        axis = generator.normal(size=3) if n % 3 == 0 else np.eye(3)[generator.integers(3)] * generator.choice((-1, 1))
        place, limits = origin(generator.normal(size=3), random_angles(generator)), sorted(generator.uniform(-3, 3, 2))
        ends, axis = (f"l{generator.integers(n)}", f"l{n}"), axis / np.linalg.norm(axis)
        elements += link(f"l{n}", mass), joint(f"j{n}", kind, *ends, place, axis=axis, limits=limits)
    generator.shuffle(elements)
    assert_same_as_pybullet(write(tmp_path / "tree.urdf", *elements), tmp_path / "tree.yaml", generator, 3)


def test_the_panda_goes_where_it_is_told_under_gravity():
    targets = [0.3, -0.5, 0.2, -2.0, 0.4, 1.8, 0.7, 0.03]
    with loaded(PANDA, DOWN) as world:
        world["link0"].set_joint_positions(dict(enumerate(targets)))
        world.step(2500)
        assert world["link0"].joint_positions == pytest.approx([*targets, 0.03], abs=1e-4)


def wheel(*inside, kind="continuous", **keys):
    return link("base"), link("wheel", inertial(2, (0.5, 0.5, 0.5))), joint("j", kind, "base", "wheel", *inside, **keys)


@pytest.mark.parametrize(("kind", "inertia"), [("continuous", 0.5), ("prismatic", 2.0)])
def test_damping_gives_the_exponential_approach_to_a_steady_speed(robot, kind, inertia):
    world = robot(*wheel('<dynamics damping="3"/>', kind=kind))
    world["base"].set_joint_efforts([1.5])
    world.step(400)
    assert world["base"].joint_velocities == pytest.approx([0.5 * (1 - math.exp(-3 * 0.4 / inertia))], rel=2e-3)


def test_heavy_damping_on_a_light_link_is_stable_and_exact(robot):
    light = link("tip", inertial(1e-3, (1e-8, 1e-8, 1e-8)))
    world = robot(link("base"), light, joint("j", "revolute", "base", "tip", '<dynamics damping="10"/>'))
    world["base"].set_joint_efforts([1.0])
    world.step(1000)
    assert world["base"].joint_positions == pytest.approx([0.1], rel=0.01)


@pytest.mark.parametrize(("effort", "net"), [(0.9, 0.0), (1.5, 0.5), (-3.0, -2.0)])
def test_friction_holds_below_its_effort_and_is_subtracted_above(robot, effort, net):
    world = robot(*wheel('<dynamics friction="1"/>'))
    world["base"].set_joint_efforts([effort])
    world.step(500)
    assert world["base"].joint_velocities == pytest.approx([net / 0.5 * 0.5], abs=1e-5)


def test_the_limit_element_bounds_a_motors_effort_speed_and_travel(robot):
    world = robot(*wheel(kind="revolute", limits=(-1, 0.4), effort=1, velocity=0.5))
    world["base"].set_joint_velocities([9.0])
    seen = []
    for steps in (100, 400, 1000):
        world.step(steps)
        seen += [*world["base"].joint_velocities]
    assert seen == pytest.approx([1 / 0.5 * 0.1, 0.5, 0], abs=1e-4)
    assert world["base"].joint_positions == pytest.approx([0.4], abs=1e-3)


def test_an_effort_and_velocity_of_zero_are_not_filled_in(robot):
    world = robot(*wheel(effort=0, velocity=0))
    world["base"].set_joint_velocities([3.0])
    world.step(100)
    assert world["base"].joint_velocities == pytest.approx([3.0])


def geared(kind="revolute", multiplier=-2.0, offset=0.1, limits=(-2, 2)):
    mimic = f'<mimic joint="lead" multiplier="{multiplier}" offset="{offset}"/>'
    return (
        *(link(name, inertial(1, (0.5, 0.5, 0.5))) for name in ("base", "a", "b")),
        joint("follow", kind, "base", "b", mimic, limits=limits),
        joint("lead", "revolute", "base", "a", limits=(-0.5, 0.5)),
    )


@pytest.mark.parametrize(("kind", "inertia"), [("revolute", 0.5), ("prismatic", 1.0)])
@pytest.mark.parametrize(("pushed", "gain"), [("lead", 1), ("follow", -2)])
def test_a_mimic_joint_carries_effort_both_ways(robot, kind, inertia, pushed, gain):
    world = robot(*geared(kind))
    assert world["base"].joint_positions == pytest.approx([0.1, 0])
    world["base"].set_joint_efforts({pushed: 1.0})
    world.step(500)
    (follow, lead), (_, speed) = world["base"].joint_positions, world["base"].joint_velocities
    assert speed == pytest.approx(gain / (0.5 + 2**2 * inertia) * 0.5, rel=1e-3)
    assert follow == pytest.approx(-2 * lead + 0.1, abs=1e-6)


def test_a_followers_limit_stops_its_leader(robot):
    world = robot(*geared(limits=(-0.3, 1)))
    world["base"].set_joint_efforts({"lead": 5.0})
    world.step(1000)
    assert world["base"].joint_positions == pytest.approx([-0.3, 0.2], abs=1e-3)


def test_a_leader_starts_and_is_solved_within_its_followers_limits(robot):
    world = robot(*geared(limits=(0.3, 0.7)))
    assert world["base"].joint_positions == pytest.approx([0.3, -0.1])
    assert world.kinematics("/ambf/env/bot/a").limits == pytest.approx(np.array([[-0.3, -0.1]]))


def test_geared_joints_follow_the_latest_command_to_either(robot):
    world = robot(*geared())
    for name, target, expected in (("follow", 0.5, [0.5, -0.2]), ("lead", 0.3, [-0.5, 0.3]), ("follow", 0.1, [0.1, 0])):
        world["base"].set_joint_positions({name: target})
        world.step(2000)
        assert world["base"].joint_positions == pytest.approx(expected, abs=1e-3)


def test_a_follower_cannot_drive_its_leader_past_its_speed(robot):
    world = robot(*geared()[:-1], joint("lead", "revolute", "base", "a", velocity=0.2))
    world["base"].set_joint_velocities({"follow": 5.0})
    world.step(300)
    assert world["base"].joint_velocities == pytest.approx([0.4, -0.2], abs=1e-4)


def test_limits_that_would_jam_a_follower_are_ignored(robot, caplog):
    world = robot(*geared(limits=(0, 0)))
    world["base"].set_joint_positions({"lead": 0.3})
    world.step(2000)
    assert world["base"].joint_positions == pytest.approx([-0.5, 0.3], abs=1e-3)
    assert "no room to follow 'lead'" in caplog.text


def test_mimics_of_mimics_on_many_branches_follow_and_survive_a_snapshot(robot):
    elements = [link("base"), *(link(f"l{n}", inertial()) for n in range(7))]
    for n in range(7):
        mimic = f'<mimic joint="j{n + 1}" multiplier="-0.5" offset="0.1"/>' * (n < 6)
        elements.append(joint(f"j{n}", "revolute", "base", f"l{n}", mimic))
    world, expected = robot(*elements), [1.0]
    for _ in range(6):
        expected.insert(0, -0.5 * expected[0] + 0.1)
    world["base"].set_joint_positions({"j6": 1.0})
    world.step(100)
    world.snapshot()
    world.step(2400)
    assert world["base"].joint_positions == pytest.approx(expected, abs=1e-4)
    assert world.kinematics("l0").joint_names == ["j6"]


def test_a_multiplier_of_zero_holds_the_joint_at_its_offset(robot):
    world = robot(*geared(multiplier=0))
    world["base"].set_joint_efforts([1.0, 1.0])
    world.step(100)
    assert world["base"].joint_positions[0] == 0.1


def test_a_planar_joint_slides_across_its_axis_and_turns_about_it(robot):
    normal = np.array((1, 2, 2)) / 3
    world = robot(*wheel(kind="planar", axis=normal), gravity=DOWN)
    world["wheel"].set_wrench((0, 0, 0), (0, 0, 1))
    world.step(500)
    assert world["wheel"].linear_velocity == pytest.approx(0.5 * (DOWN - normal * (normal @ DOWN)), abs=1e-6)
    assert world["wheel"].angular_velocity == pytest.approx(normal * normal[2] / 0.5 * 0.5, abs=1e-6)


@pytest.mark.parametrize(
    ("elements", "falls"),
    [
        ((link("thing", inertial()),), True),
        ((link("thing"), link("heavy", inertial()), joint("j", "fixed", "thing", "heavy")), True),
        ((link("thing"),), False),
        ((link("thing", inertial(0)), link("heavy", inertial()), joint("j", "fixed", "thing", "heavy")), False),
        ((link("thing", inertial()), link("arm", inertial()), joint("j", "revolute", "thing", "arm")), False),
        ((link("world"), link("thing", inertial()), joint("j", "fixed", "world", "thing")), False),
        ((link("thing", inertial()), joint("j", "fixed", "world", "thing")), False),
        ((link("world"), link("thing", inertial()), joint("j", "floating", "world", "thing")), True),
    ],
)
def test_robots_and_scenery_stand_and_loose_things_fall(robot, elements, falls):
    world = robot(*elements, gravity=DOWN)
    world.step(100)
    assert world["thing"].linear_velocity[2] == pytest.approx(-0.1 * G * falls, abs=1e-9)


def test_a_point_mass_behind_massless_links_swings_as_a_simple_pendulum(robot, caplog):
    world = robot(
        *(link("base"), link("rod"), link("bob", inertial(1, (0, 0, 0)))),
        joint("swing", "continuous", "base", "rod", origin(rpy=(0, 0.02, 0)), axis=(0, 1, 0)),
        joint("end", "fixed", "rod", "bob", origin((0, 0, -G / math.pi**2))),
        gravity=DOWN,
    )
    world.step(500)
    assert world["base"].joint_names == ["swing"]
    assert world["base"].joint_positions == pytest.approx([-0.02], abs=1e-4)
    assert not caplog.text


def test_a_robot_without_any_inertial_moves_and_says_so(robot, caplog):
    world = robot(link("base"), link("arm"), joint("j", "revolute", "base", "arm"), gravity=DOWN)
    world["base"].set_joint_positions([1.0])
    world.step(2000)
    assert world["base"].joint_positions == pytest.approx([1.0], abs=1e-3)
    assert "nothing gives a mass to 'arm'" in caplog.text


def test_a_joint_starts_at_the_limit_nearest_to_zero(robot):
    world = robot(*wheel(kind="revolute", limits=(-3, -0.5)))
    assert frame_of(world["wheel"])[:3, :3] == pytest.approx(Rotation.from_euler("z", -0.5).as_matrix())


@pytest.mark.parametrize(
    ("shape", "height"),
    [
        ('<box size="0.4 0.2 0.3"/>', 0.1),
        ('<sphere radius="0.07"/>', 0.07),
        ('<cylinder radius="0.12" length="0.5"/>', 0.12),
        ('<capsule radius="0.05" length="0.2"/>', 0.05),
    ],
)
def test_primitives_rest_at_their_size(robot, tmp_path, shape, height):
    lying = part("collision", shape, origin((0, 0, -0.2), (math.pi / 2, 0, 0)))
    world = robot(link("thing", inertial(at=(0, 0, -0.2)), lying), gravity=DOWN)
    floor = part("collision", '<box size="9 9 1"/>', origin((0, 0, -0.9)))
    world.load(write(tmp_path / "floor.urdf", link("floor", floor)))
    world.step(700)
    assert world["thing"].position[2] == pytest.approx(-0.2 + height, abs=1e-3)
