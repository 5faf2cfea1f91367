"""The scene graph, against poses worked out by hand."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from adf import attached, body, box, floor, ghost, joint, named, rays, state_of, xyz
from ambf_sim import CommandError, DescriptionError, NameLookupError, World

QUARTER = np.pi / 2
STILL = (0, 0, 0)


def is_pose(pose, position, yaw):
    turn = Rotation.from_quat(pose[1]) * Rotation.from_euler("z", -yaw)
    return np.allclose(pose[0], position, atol=1e-9) and turn.magnitude() < 1e-9


@pytest.fixture
def world(build):
    bodies = {
        "terrain": body(0, (0, 0, -1), height_map={"heights": [[0, 0], [0, 0]], "cell size": 20}),
        "robot": body(3, (1, 2, 0), (0, 0, QUARTER), under="terrain"),
        "flag": body(0, (1, 2, 1), under="robot"),
        "pennant": body(0, (1, 3, 1), under="flag"),
        "post": box(mass=0, at=(1, 5, 0.2)),
    }
    return build(
        bodies,
        gravity=STILL,
        sensors={"eye": attached("Proximity", "robot", (0.5, 0, 0.2), array=rays((1, 0, 0)), range=10)},
        actuators={"hook": attached("Constraint", "robot")},
        ghost_objects={"zone": ghost(at=(3, 0, 0.2), parent="robot")},
    )


def test_paths_and_poses_follow_the_tree_while_the_robot_drives(world):
    eye, robot = world.node("/terrain/robot/eye"), named(world, "robot")
    assert [each.path for each in world.node().children] == ["/terrain", "/post"]
    assert eye == world.node("eye") == world.node(world["eye"]) and eye.parent.object is robot
    assert is_pose(eye.world_pose, (1, 2.5, 0.2), QUARTER) and is_pose(eye.parent.local_pose, (1, 2, 1), QUARTER)
    robot.set_twist((1, 0, 0), (0, 0, QUARTER))
    world.step(1000)
    assert is_pose(eye.local_pose, (0.5, 0, 0.2), 0) and robot.mass == 3
    assert eye.world_pose.position == pytest.approx((1.5, 2, 0.2), abs=1e-5)
    assert is_pose(world.node("flag").local_pose, (0, 0, 1), -QUARTER)
    assert world["pennant"].position == pytest.approx((1, 2, 1), abs=1e-5)
    with pytest.raises(NameLookupError, match=r"/terrain/robot has no child 'eey'. Did you mean 'eye'"):
        world.node("/terrain/robot/eey")


def test_static_bodies_ride_through_moves_snapshots_and_resets_whatever_the_batches(world):
    world.move("robot", (0, 0, 1))
    world["flag"].set_pose((1, 2, 5))
    assert world["pennant"].position == pytest.approx((1, 3, 5))
    named(world, "robot").set_twist((1, 0, 0), (0.3, 0, 1))
    world.step(50)
    saved = world.snapshot()
    local = world.node("pennant").local_pose
    world.step(70)
    first = state_of(world)
    world.restore(saved)
    for _ in range(70):
        world.step()
    assert np.array_equal(first, state_of(world)) and is_pose(world.node("pennant").local_pose, local.position, 0)
    world.release()
    world.reset()
    assert world["pennant"].position == pytest.approx((1, 3, 1))


def test_a_new_parent_keeps_the_world_pose_and_the_object(world):
    eye, zone, saved = world["eye"], world["zone"], world.snapshot()
    for each in (eye, zone, "flag"):
        world.node(each).reparent("/post")
    assert is_pose(world.node("/post/eye").local_pose, (0, -2.5, 0), QUARTER) and world["eye"] is eye
    world.node("robot").place((9, 9, 9))
    world.step(5)
    assert eye.points[0] == pytest.approx((1, 4.95, 0.2), abs=2e-3) and zone.sensed == [world["post"]]
    assert is_pose(world.node("robot").world_pose, (9, 9, 8), 0) and world["flag"].position == pytest.approx((1, 2, 1))
    world.node(eye).place((0, -1, 0), (0, 0, 0.5**0.5, 0.5**0.5))
    assert eye.measurements == pytest.approx([1 - 0.095], abs=2e-4)
    with pytest.raises(CommandError, match=r"give .*eye.* another parent"):
        world.restore(saved)
    world.node("robot").remove()
    assert {each.path for each in world.node("post").children} == {"/post/flag", "/post/eye", "/post/zone"}


def test_removal_takes_the_subtree_and_a_cycle_is_refused(world, model_file):
    for child, parent, problem in (
        ("terrain", "pennant", "below itself"),
        ("robot", "robot", "below itself"),
        ("eye", "/", "Give it a rigid body"),
        ("post", "zone", "Give it a rigid body"),
    ):
        with pytest.raises(CommandError, match=problem):
            world.node(child).reparent(parent)
    with pytest.raises(DescriptionError, match=r"'b', key 'under': that would put this body below itself"):
        world.load(model_file({"a": body(under="b"), "b": body(under="a")}))
    world.load(model_file({"cart": body(under="robot")}, {"bar": joint("fixed", "post", "cart")}))
    eye = world.node("eye")
    world.node("/terrain/robot").remove()
    world.step(5)
    assert list(world.bodies) == ["/ambf/env/terrain", "/ambf/env/post"] and not world.joints and "zone" not in world
    with pytest.raises(NameLookupError, match="has been removed"):
        eye.world_pose  # noqa: B018


def test_siblings_have_distinct_names_that_lead_back_to_them(model_file):
    with World() as world:
        world.load(model_file({"a.b": floor(), "b": body(namespace="a/"), "c": body(namespace="/lab/")}))
        world.load("arm")
        world.load("arm")
        nodes = world.node().children
        assert {"/a.b", "/lab.c", "/arm.base", "/arm.base1"} < {each.path for each in nodes}
        assert all(world.node(each.path) == each for each in nodes)
        camera = world.node("/arm.hand/wrist_camera")
        before = camera.world_pose
        camera.reparent("/")
        world.move("/ambf/env/arm/base", list(xyz((1, 0, 0)).values()))
        assert camera.path == "/arm.wrist_camera" and camera.world_pose.position == pytest.approx(before.position)
