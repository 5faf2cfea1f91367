"""Other projects' models, and values recorded from AMBF 2.0 for them."""

import json

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from adf import CORPUS, DESCRIPTIONS, MODELS, named, state_of, widest_gap
from ambf_sim import DescriptionError, World, library

pytestmark = pytest.mark.usefixtures("corpus")

RECORDINGS = sorted((CORPUS.parent / "reference" / "ambf").glob("*.json"))
FILES = [
    *sorted(MODELS.rglob("*.yaml")),
    *sorted((CORPUS / "src" / "ADF").glob("P*/*/*.yaml")),
    *sorted(CORPUS.rglob("checkered_floor.yaml")),
]
WITHOUT_MESHES = (
    "sophie.yaml",
    "rover_parts.yaml",
    "rover_info.yaml",
    "blender-psm-springy.yaml",
    "src/ADF/world/checkered_floor.yaml",
)
NEEDS = {"rover_info.yaml": "rover_parts.yaml"} | {f"ghosts_actuators_psm{n}.yaml": f"psm{n}.yaml" for n in (1, 2)}


@pytest.mark.parametrize("path", FILES, ids=lambda path: "/".join(path.parts[-2:]))
def test_a_model_runs_two_seconds_or_says_what_is_broken(path, caplog):
    with World() as world:
        if path.name == "compound_example.yaml":
            with pytest.raises(DescriptionError, match=r"compound_example.yaml:84: invalid YAML"):
                world.load(path)
            return
        if path.name == "urdf-kuka.yaml":  # none of its meshes exists
            with pytest.raises(DescriptionError, match="would fall through everything"):
                world.load(path)
            return
        if path.name in NEEDS:
            with pytest.raises(DescriptionError, match="Load the file that has it first"):
                world.load(path)
            world.load(path.with_name(NEEDS[path.name]))
        world.load(path)
        world.step(2000)
        assert np.isfinite(state_of(world)).all()
        assert ("is not in" in caplog.text) == str(path).endswith(WITHOUT_MESHES)
        assert "unknown key" not in caplog.text


BROKEN = ("compound_example", "urdf-kuka", "rover_info")
STANDING_ALONE = [path for path in sorted(MODELS.glob("[rp]*/*.yaml")) if path.stem not in BROKEN]


@pytest.mark.parametrize("path", STANDING_ALONE, ids=lambda path: path.stem)
def test_a_model_moves_over_the_bundled_floor_as_over_ambfs(path):
    ends = []
    for launch in (DESCRIPTIONS / "launch.yaml", library.LAUNCH_FILE):
        with World() as world:
            world.load_launch(launch)
            count = len(world.bodies)
            world.load(path)
            world.step(100)
            ends.append(state_of(world)[count:, :3])
    assert ends[1] == pytest.approx(ends[0], abs=1e-3)


@pytest.mark.parametrize("recording", RECORDINGS, ids=lambda path: path.stem)
def test_names_inertias_joint_order_and_commanded_poses_are_ambfs(recording):
    recorded = json.loads(recording.read_text())
    with World(gravity=(0, 0, 0)) as world:
        world.load(CORPUS / ("src" if recording.name.startswith("src__") else "ambf") / recorded["adf"])
        ours = {each.identifier: each for each in reversed(world.bodies.values())}
        for identifier, theirs in recorded["bodies"].items():
            each = ours[identifier.partition("#")[0]]
            assert "#" in identifier or theirs.get("state_topic") in (None, f"{each.name}/State")
            if theirs["mass"] and all(theirs["principal_inertia"] or [0]):
                assert each.inertia == pytest.approx(theirs["principal_inertia"], rel=0.02)
            assert each.joint_names == theirs["joint_names"] or recorded["not_loaded"]["bodies"]
        for entry in recorded.get("commanded", []):
            if entry["converged"] and "max motor impulse" not in recorded.get("note", ""):
                world[entry["command"]["topic"].removesuffix("/Command")].set_joint_positions(
                    entry["command"]["joint_cmds"]
                )
                world.step(8000)
                for identifier, pose in entry["poses"].items():
                    assert np.linalg.norm(ours[identifier].position - pose["position"]) < 1.5e-3
                    turn = (
                        Rotation.from_quat(ours[identifier].quaternion) * Rotation.from_quat(pose["quaternion"]).inv()
                    )
                    assert turn.magnitude() < 0.01


def without_own_gravity(name, folder):
    lines = [line for line in (MODELS / "robots" / name).read_text().splitlines() if not line.startswith("gravity:")]
    (folder / name).write_text("\n".join(lines).replace("resolution path: ", f"resolution path: {MODELS}/robots/"))
    return folder / name


def test_the_psm_holds_together_under_gravity(tmp_path):
    with World() as world:
        world.load(without_own_gravity("blender-psm.yaml", tmp_path))
        target = [0.5, 0.3, 0.1, 0.2, 0.2, 0.2, -0.4]
        world["psm/baselink"].set_joint_positions(target)
        world.step(4000)
        assert world["psm/baselink"].joint_positions == pytest.approx(target, abs=0.002)
        assert widest_gap(world) < 3e-4


def test_the_kuka_comes_to_rest_under_gravity_with_its_own_gains(tmp_path):
    with World() as world:
        world.load(without_own_gravity("blender-kuka.yaml", tmp_path))
        base, target = named(world, "base"), [0.6, 0.9, 0.7, -0.8, 0.5, 1.0, 0.4]
        base.set_joint_positions(target)
        world.step(8000)
        assert np.abs(base.joint_velocities).max() < 1e-3
        assert base.joint_positions == pytest.approx(target, abs=6 * 9.81 * 0.6 / 2000)


@pytest.fixture
def puzzle():
    with World() as world:
        world.load_launch(DESCRIPTIONS / "launch.yaml", [11])
        yield world


def carry(world, targets):
    for name, position in targets.items():
        named(world, name).set_pose(position, (0, 0, 0, 1))
    world.step(1500)


def test_the_puzzles_ring_and_pieces_go_over_their_pegs(puzzle):
    pegs = {"SquarePuzzle": (0, -0.5, 0), "CirclePuzzle": (0, 0, 0), "TrianglePuzzle": (0, 0.5, 0)}
    puzzle.step(1000)
    base = named(puzzle, "PuzzleBase").position
    carry(puzzle, {name: (1.5 * index - 1, 2, -0.5) for index, name in enumerate(pegs)})
    carry(puzzle, {name: base + peg + (0, 0, 1 + 0.4 * index) for index, (name, peg) in enumerate(pegs.items())})
    carry(puzzle, {name: base + peg + (0, 0, 0.68) for name, peg in pegs.items()})
    puzzle.release()
    puzzle.step(1500)
    for name, peg in pegs.items():
        assert named(puzzle, name).position - base == pytest.approx(np.add(peg, (0, 0, 0.153)), abs=0.02), name
    ring = named(puzzle, "Torus").position - named(puzzle, "PegBase").position
    assert np.hypot(*ring[:2]) < 0.05
    assert ring[2] == pytest.approx(0.013 + 0.076, abs=0.006)


def test_the_puzzles_plate_goes_over_all_three_pegs(puzzle):
    puzzle.step(1000)
    base = named(puzzle, "PuzzleBase").position
    named(puzzle, "CenterPuzzle").set_joint_positions([0, 0])  # limp handles would hang down and prop it up
    for position in ((1, 0, -0.5), base + np.array((0, 0, 1)), base + np.array((0, 0, 0.7))):
        carry(puzzle, {"CenterPuzzle": position})
    named(puzzle, "CenterPuzzle").set_wrench((0, 0, 0))
    puzzle.step(2000)
    assert (named(puzzle, "CenterPuzzle").position - base)[2] < 0.25


def test_a_pile_of_concave_pieces_restores_bit_for_bit(puzzle):
    pieces = ["CirclePuzzle", "SquarePuzzle", "TrianglePuzzle", "Torus", "CenterPuzzle"]
    carry(puzzle, {name: (2 + 0.06 * index, 0.05 * index, -1.3 + 0.4 * index) for index, name in enumerate(pieces)})
    puzzle.release()
    puzzle.step(450)
    saved = puzzle.snapshot()
    before = state_of(puzzle)
    puzzle.step(800)
    went_on = state_of(puzzle)
    assert np.abs(went_on - before)[1:4, :3].max() > 0.01
    for _ in range(2):
        puzzle.restore(saved)
        puzzle.step(800)
        assert np.array_equal(state_of(puzzle), went_on)


def test_the_suturing_scene_loads_and_rests():
    with World() as world:
        world.load_launch(CORPUS / "src" / "launch.yaml", [10, 11, 6, 7, 8, 9])
        at_load = state_of(world)
        world.step(1000)
        settled = state_of(world)
        world.step(200)
        falling = np.array(["tool_id" in name for name in world.bodies])  # markers without a shape
        assert np.abs(settled - at_load)[~falling, :3].max() < 0.01
        assert np.abs(state_of(world) - settled)[~falling, :3].max() < 1e-5
        assert widest_gap(world) < 1e-5


def test_the_challenges_own_flags_work(start):
    flags = "-l 6,7 -p 200 -t1 --override_max_comm_freq 100 --override_min_comm_freq 100 --lock-step"
    client = start("--launch_file", CORPUS / "src" / "launch.yaml", *flags.split()).client()
    arm, world = client.get_obj_handle("psm1/baselink"), client.get_world_handle()
    arm.set_joint_pos(0, 0.3)
    world.step(400)
    assert (world.get_sim_step(), world.get_sim_time()) == pytest.approx((400, 2.0))
    assert arm.get_joint_pos(0) == pytest.approx(0.3, abs=1e-3)
    assert client.get_obj_handle("psm1_target_ik") is None
    assert client.get_obj_handle("cameraL").get_parent_name().data == "BODY CameraFrame"
