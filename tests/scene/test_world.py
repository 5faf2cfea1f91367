"""Loading, removing, resetting, snapshots and look-up."""

import subprocess
import sys

import numpy as np
import psutil
import pytest

import ambf_sim
from adf import ARM, FOUR_BAR, ROOT, body, box, floor, joint, joint_of, named, state_of
from ambf_sim import AmbfError, CommandError, DescriptionError, NameLookupError, World


@pytest.fixture
def busy_model(model_file):
    """Contacts, a ball joint, a spring, an integral gain and feedback."""
    bodies = {
        "ground": floor(),
        "post": body(0, (2, 0, 1)),
        "slider": body(at=(2, 0, 1)),
        "bob": body(at=(2.3, 0, 1)),
        "sprung": body(at=(2, 0, 1)),
    }
    bodies |= {
        f"box{n}": box(at=(-1 + 0.03 * n, 0.01 * n, 0.1 + 0.16 * n), rpy=(0.3 * n, 0.2, 0), damping=(0.04, 0.1))
        for n in range(6)
    }
    bodies["tool"] = body(at=(3, 0, 1), controller={"linear": {"P": 50, "D": 2}, "angular": {"P": 1, "D": 0.1}})
    joints = {
        "rail": joint(
            "prismatic", "post", "slider", axis=(0, 0, 1), controller={"P": 100, "I": 300, "D": 5}, enable_feedback=True
        ),
        "ball": joint("p2p", "slider", "bob", on_child=(-0.3, 0, 0)),
        "spring": joint("torsion spring", "post", "sprung", limits=(0, 1), stiffness=1),
    }
    return model_file(bodies, joints)


def busy_world(path):
    world = World()
    world.load(path)
    world.load(FOUR_BAR)
    named(world, "post").set_joint_positions({"rail": 0.2})
    named(world, "post").set_twist((0.1, 0, 0), (0, 0, 0.3))
    named(world, "tool").set_pose((3, 1, 2), (0, 1, 0, 1))
    world["four_bar/frame"].set_joint_velocities({"crank": 2.0})
    return world


def fingerprint(world):
    return world.time, state_of(world).tobytes(), joint_of(world, "rail").reaction.tobytes()


def test_the_same_calls_give_the_same_run_however_they_are_batched_or_watched(busy_model):
    with busy_world(busy_model) as first, busy_world(busy_model) as second:
        first.step(700)
        for _ in range(100):
            second.step(7)
            fingerprint(second)
        assert fingerprint(first) == fingerprint(second)


def test_a_restored_run_equals_the_one_that_went_on(busy_model):
    with busy_world(busy_model) as world, World() as other:
        world.step(350)
        saved, at_snapshot = world.snapshot(), fingerprint(world)
        world.step(600)
        went_on = fingerprint(world)

        world.release()
        named(world, "box0").set_wrench((50, 0, 0))
        world.step(100)
        other.load(busy_model)
        other.load(FOUR_BAR)
        for each in (world, other, world):
            each.restore(saved)
            assert fingerprint(each) == at_snapshot
            each.step(600)
            assert fingerprint(each) == went_on


def test_taking_a_snapshot_does_not_disturb_what_touches_nothing(busy_model):
    with busy_world(busy_model) as plain, busy_world(busy_model) as saved:
        for _ in range(5):
            plain.step(100)
            saved.step(100)
            saved.snapshot()
        for name in ("slider", "bob", "sprung", "tool", "four_bar/rocker"):
            assert named(saved, name).position == pytest.approx(named(plain, name).position, abs=1e-6), name


def test_a_snapshot_of_other_models_is_refused():
    with World() as world:
        world.load(ARM)
        saved = world.snapshot()
        world.load(FOUR_BAR)
        with pytest.raises(CommandError, match="four_bar"):
            world.restore(saved)
        with pytest.raises(CommandError, match="not a dict"):
            world.restore({})


def test_restoring_again_and_again_does_not_grow_memory():
    with World() as world:
        world.load_launch(ROOT / "launch" / "launch.yaml", [0, 1])
        saved, sizes = world.snapshot(), []
        for _ in range(2):
            for _ in range(150):
                world.restore(saved)
                world.step()
            sizes.append(psutil.Process().memory_info().rss)
    assert sizes[1] - sizes[0] < 1e6


def test_reset_returns_to_the_load_and_keeps_time_and_commands():
    with World() as world:
        world.load(ARM)
        at_load = state_of(world)
        world["arm/base"].set_joint_positions({"waist": 1.0})
        world.step(300)
        first = state_of(world)
        world.reset()
        assert np.array_equal(state_of(world), at_load)
        world.step(300)
        assert np.array_equal(state_of(world), first)
        assert world.time == pytest.approx(0.6)


def test_a_failed_load_leaves_the_world_as_it_was(busy_model, model_file, tmp_path):
    (tmp_path / "broken.stl").write_bytes(b"not a mesh")
    with busy_world(busy_model) as plain, busy_world(busy_model) as world:
        plain.step(600)
        world.step(300)
        with pytest.raises(DescriptionError, match=r"broken\.stl"):
            world.load(model_file({"good": box(), "bad": body(mesh="broken.stl")}))
        with pytest.raises(DescriptionError, match="no entry 99"):
            world.load_launch(ROOT / "launch" / "launch.yaml", [1, 99])
        world.step(300)
        assert (list(world.bodies), world.models) == (list(plain.bodies), plain.models)
        assert fingerprint(world) == fingerprint(plain)


def test_models_come_and_go_without_disturbing_the_others():
    with World() as world, World() as alone:
        for each in (world, alone):
            each.load(FOUR_BAR)
            each["frame"].set_joint_velocities({"crank": 2.0})
            each.step(200)
        name = world.load(ARM)
        block = world["block"]
        world.step(200)
        world.remove(name)
        world.step(200)
        alone.step(400)
        assert state_of(world) == pytest.approx(state_of(alone), abs=1e-6)
        with pytest.raises(NameLookupError, match="removed"):
            block.set_wrench((1, 0, 0))


def test_copies_get_suffixes_and_their_own_joints(model_file):
    path = model_file({"post": body(0), "wheel": body()}, {"axle": joint("revolute", "post", "wheel")})
    with World() as world:
        assert [world.load(path) for _ in range(3)] == ["model0", "model01", "model02"]
        world["post1"].set_joint_positions({"axle": 1.0})
        world.step(2500)
        angles = [named(world, f"post{suffix}").joint_positions[0] for suffix in ("", "1", "2")]
        assert angles == pytest.approx([0, 1, 0], abs=1e-3)


def test_look_up_lists_candidates():
    with World(namespace="/lab") as world:
        world.load(ARM)
        assert world["hand"].name == "/lab/ambf/env/arm/hand"
        assert "hand" in world
        assert "finger" not in world
        with pytest.raises(NameLookupError, match=r"ambiguous.*left_finger.*right_finger"):
            world["finger"]
        with pytest.raises(NameLookupError, match="Did you mean 'turret'"):
            world["turet"]


def test_arrays_are_the_callers_own():
    with World() as world:
        world.load(ARM)
        position = world["block"].position
        position += 5
        assert world["block"].position[0] == pytest.approx(0.4)
        world.step(100)
        assert position[2] == pytest.approx(5.02)


@pytest.mark.parametrize(
    "arguments", [{"timestep": 0}, {"timestep": np.nan}, {"gravity": (0, 0)}, {"gravity": (0, 0, np.inf)}]
)
def test_bad_settings_are_refused(arguments):
    with pytest.raises(CommandError):
        World(**arguments)


def test_a_closed_world_says_so_and_leaves_others_alone():
    first = World()
    first.close()
    with World() as second:  # takes over the first one's connection number
        second.load(ARM)
        first.close()
        with pytest.raises(AmbfError, match="closed"):
            first.step()
        second.step(100)
        assert second["block"].linear_velocity[2] < -0.9


def test_ambfs_names_are_exported():
    with World() as world:
        world.load(ARM)
        assert ambf_sim.afWorld is World
        assert isinstance(world["block"], ambf_sim.afObject)
    assert all(hasattr(ambf_sim, name) for name in ambf_sim.__all__)


def test_reading_descriptions_loads_no_engine():
    script = "import sys, ambf_sim.description.adf.launch; print([*{'pybullet', 'trimesh', 'scipy'} & {*sys.modules}])"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"


def test_another_package_adds_a_format_through_an_entry_point(tmp_path):
    (tmp_path / "extension-1.dist-info").mkdir()
    (tmp_path / "extension-1.dist-info" / "METADATA").write_text("Name: extension\nVersion: 1\n")
    entry_points = "[ambf_sim.importers]\n.model = ambf_sim.description.adf.model:read_model\n"
    (tmp_path / "extension-1.dist-info" / "entry_points.txt").write_text(entry_points)
    (tmp_path / "scan.model").write_text("volumes: [V]\nV: {name: skull}\n")
    script = "from ambf_sim import World; world = World(); world.load('scan.model'); print(world['skull'].name)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True, cwd=tmp_path).strip() == "/skull"


def test_removal_takes_exact_names_and_the_worlds_name_is_reserved(model_file):
    path = model_file({"World": body(0)})
    with World() as world:
        names = [world.load(path), world.load(path)]
        world.remove(names[0])
        with pytest.raises(NameLookupError, match="Did you mean"):
            world.remove(names[0])
        assert list(world.bodies) == ["/ambf/env/World2"]
