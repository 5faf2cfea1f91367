"""Which object a name means: in process, in files, and for clients."""

import pytest

from adf import attached, body, ghost, joint, named, write_model
from ambf_sim import DescriptionError, NameLookupError, World

ENTRIES = {"Entry1": body(0, at=(1, 0, 0)), "Entry10": body(0, at=(10, 0, 0))}
GHOSTS = {"ghostEntry1": ghost(parent="Entry1", passive=False)}


def test_a_whole_name_beats_a_part_of_another(build):
    world = build(ENTRIES, ghost_objects=GHOSTS)
    assert "Entry1" in world and world["Entry1"] is world["env/Entry1"] is named(world, "Entry1")
    assert world.node("ghost").parent.object is world.node("Entry1").object is named(world, "Entry1")
    with pytest.raises(NameLookupError, match="ambiguous"):
        world["Entry"]


@pytest.mark.parametrize("parent", ["Entry1", "BODY Entry1"])
def test_a_whole_name_in_an_earlier_file_beats_a_part_of_one_in_the_same_file(build, model_file, parent):
    world = build({"BODY Entry1": body(0, name="Entry1")})
    keys = {"sensors": {"imu": attached("IMU", parent)}, "ghost_objects": {"probe": ghost(parent=parent)}}
    world.load(model_file({"BODY Entry10": body(0, name="Entry10")}, **keys))
    assert world.node("imu").parent.object is world.node("probe").parent.object is named(world, "Entry1")


def test_a_whole_name_that_two_bodies_have_is_refused_beside_a_part_that_only_one_has(build):
    bodies = {
        "first": body(name="tip", namespace="a/"),
        "second": body(name="tip", namespace="b/"),
        "my tip cover": body(),
    }
    with pytest.raises(DescriptionError, match=r"'tip' matches '/ambf/env/./[a-z]+', '/ambf/env/./[a-z]+'. Give"):
        build(bodies, sensors={"imu": attached("IMU", "tip")})


def test_a_client_finds_the_same(start, model_file):
    client = start("-a", model_file(ENTRIES, ghost_objects=GHOSTS)).client()
    assert client.get_obj_handle("Entry1") is client.get_obj_handle("/ambf/env/Entry1") is not None
    assert client.get_obj_handle("ghostEntry1").get_parent_name().data == "Entry1"


def test_a_joints_whole_name_beats_a_part_of_a_bodys(build):
    world = build({"post": body(0), "elbow_link": body()}, {"elbow": joint("revolute", "post", "elbow_link")})
    world.vary("elbow", stiffness=2)  # a body has none


@pytest.mark.parametrize("parent", ["psm1/tip", "/ambf/env/psm1/tip", "tip", "BODY tip"])
def test_a_file_names_a_parent_as_clients_do(model_file, parent):
    keys = {"sensors": {"imu": attached("IMU", parent)}, "ghost_objects": {"probe": ghost(parent=parent)}}
    with World(namespace="/lab") as world:
        world.load("psm")
        world.load(
            model_file({"load": body(0.001)}, {"mount": joint("fixed", parent, "load")}, namespace="/own/", **keys)
        )
        assert world.node("imu").parent.object is world.node("probe").parent.object is world["psm1/tip"]
        assert world["/own/load"] in world["psm1/tip"].mechanism


def test_a_second_copy_of_a_file_belongs_to_the_second_copy_of_its_parent(tmp_path):
    robot = write_model(tmp_path / "robot.yaml", {"BODY the end": body(name="tip")}, namespace="/ambf/env/a/")
    sensor = write_model(tmp_path / "sensor.yaml", {}, sensors={"imu": attached("IMU", "a/tip")})
    with World() as world:
        for path in (robot, sensor) * 2:
            world.load(path)
        assert [world.node(name).parent.object.name for name in ("imu", "imu1")] == [
            "/ambf/env/a/tip",
            "/ambf/env/a/tip1",
        ]


def test_a_list_of_candidates_starts_with_the_nearest(build, model_file):
    world = build({f"link{number}": body() for number in range(30)} | {"needle": body()})
    with pytest.raises(NameLookupError, match="Known: '/ambf/env/needle', "):
        world["nedle"]
    with pytest.raises(DescriptionError, match="Known: '/ambf/env/needle', "):
        world.load(model_file({}, sensors={"imu": attached("IMU", "nedle")}))
