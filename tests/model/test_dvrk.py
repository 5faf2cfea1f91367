"""The dVRK's closed forms against recorded values, and the library's arms against the closed forms."""

import itertools

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from adf import frame_of
from ambf_sim import CommandError, World
from ambf_sim.kinematics import ECM, MTML, MTMR, PSM, Teleoperation

ARMS = {"PSM": PSM, "ECM": ECM, "MTML": MTML, "MTMR": MTMR}


def samples(arm, count, least_insertion=0.06):
    low, high = arm.limits.T
    low[2] = least_insertion if arm in (PSM, ECM) else low[2]
    return np.random.default_rng(1).uniform(low, high, (count, len(low)))


@pytest.mark.parametrize(
    ("name", "positions", "place", "rotation"),
    [
        ("PSM", (0, 0, 0.12, 0, 0, 0), (0, 0, -0.1135), (0, 1, 0, 1, 0, 0, 0, 0, -1)),
        (
            "PSM",
            (0.3, -0.2, 0.15, 0.5, 0.4, -0.6),
            (0.039913, 0.025318, -0.134778),
            (0.487188, 0.776429, -0.399756, 0.869560, -0.473596, 0.139900, -0.080700, -0.415770, -0.905882),
        ),
        ("ECM", (0, 0, 0.1, 0), (0, 0, -0.1007), (1, 0, 0, 0, -1, 0, 0, 0, -1)),
        (
            "ECM",
            (0.3, -0.2, 0.15, 0.5),
            (0.043647, 0.029939, -0.141099),
            (0.866534, -0.406489, 0.289629, -0.469869, -0.860089, 0.198669, 0.168350, -0.308242, -0.936293),
        ),
        ("MTML", (0,) * 7, (0, -0.3645, -0.1288), (0, 1, 0, 0, 0, 1, 1, 0, 0)),
        (
            "MTMR",
            (0.2, 0.3, -0.1, 0.5, 0.4, -0.3, 1),
            (0.081431, -0.401713, -0.046908),
            (0.604852, 0.728098, -0.322533, 0.612166, -0.166080, 0.773091, 0.509320, -0.665049, -0.546171),
        ),
    ],
)
def test_forward_gives_the_reference_poses(name, positions, place, rotation):
    pose = ARMS[name].forward(positions)
    assert pose[:3, 3] == pytest.approx(place, abs=1e-6) and pose[:3, :3].ravel() == pytest.approx(rotation, abs=1e-6)


def test_shafts_pass_through_the_remote_centre_and_the_masters_wrist_moves_nothing():
    for positions in samples(PSM, 50):
        straight = PSM.forward([*positions[:4], 0, 0])
        assert straight[:3, 3] == pytest.approx((positions[2] - 0.0156 + 0.0091) * straight[:3, 2], abs=1e-12)
        bent = PSM.forward([*positions[:5], 0])
        assert bent[:3, 3] - 0.0091 * bent[:3, 2] == pytest.approx((positions[2] - 0.0156) * straight[:3, 2], abs=1e-12)
    for pose in map(ECM.forward, samples(ECM, 50)):
        assert np.cross(pose[:3, 3], pose[:3, 2]) == pytest.approx(0, abs=1e-12)
    for positions in samples(MTMR, 50):
        assert MTMR.forward(positions)[:3, 3] == pytest.approx(MTMR.forward([*positions[:3], 0, 0, 0, 0])[:3, 3])


@pytest.mark.parametrize("name", ["PSM", "ECM"])
def test_inverse_undoes_forward(name):
    arm = ARMS[name]
    for positions in samples(arm, 500):
        alone, guided = (arm.inverse(arm.forward(positions), start) for start in (None, positions))
        turns = (alone.positions - positions) / (2 * np.pi)
        assert alone.is_reached and turns == pytest.approx(np.round(turns), abs=1e-10)
        assert guided.positions == pytest.approx(positions, abs=1e-9)


def test_the_masters_inverse_reaches_its_own_poses():
    for pose in map(MTML.forward, samples(MTML, 15)):
        assert MTML.forward(MTML.inverse(pose).positions) == pytest.approx(pose, abs=1e-6)


@pytest.mark.parametrize("name", ["PSM", "ECM", "MTMR"])
def test_the_jacobian_is_the_derivative(name):
    arm = ARMS[name]
    positions = samples(arm, 1)[0]
    for column, nudge in zip(arm.jacobian(positions).T, 1e-6 * np.eye(len(positions)), strict=True):
        before, after = arm.forward(positions - nudge), arm.forward(positions + nudge)
        turn = Rotation.from_matrix(after[:3, :3] @ before[:3, :3].T).as_rotvec()
        assert column == pytest.approx(np.concatenate((after[:3, 3] - before[:3, 3], turn)) / 2e-6, abs=1e-6)


def test_a_target_out_of_reach_gives_the_nearest_pose_and_says_so():
    target = PSM.forward((0.3, -0.2, 0.15, 0, 0, 0))
    target[:3, 3] = 0.5 * target[:3, 2]
    solution = PSM.inverse(target)
    assert not solution.is_reached and solution.positions == pytest.approx((0.3, -0.2, 0.24, 0, 0, 0), abs=1e-6)
    assert solution.position_error == pytest.approx(0.5 - (0.24 - 0.0156 + 0.0091))
    target[:3, 3] = 0  # the remote centre itself, where the closed form divides by zero
    assert np.isfinite(PSM.inverse(target).pose).all()


@pytest.mark.parametrize(
    "target", [np.eye(3), np.full((4, 4), np.nan), 2 * np.eye(4), np.diag((1, 1, -1, 1)), "up", [[1], 2]]
)
def test_what_is_no_pose_is_refused(target):
    with pytest.raises(CommandError, match="transform"):
        PSM.inverse(target)


@pytest.mark.parametrize(("model", "name"), [("psm", "PSM1"), ("ecm", "ECM"), ("mtm", "MTMR")])
def test_the_simulated_tip_follows_the_table_over_the_workspace_under_gravity(model, name):
    table = ARMS[name.rstrip("1")]
    corners = [(*each, *samples(table, 1)[0, 3:]) for each in itertools.product(*table.limits[:3])]
    with World() as world:
        world.load(model)
        arm = world[name]
        assert arm.joint_names == table.joint_names
        for positions in (*corners[:: 1 if model == "psm" else 3], *samples(table, 3)):
            assert arm.move_jp(positions).wait()
            world.step(100)
            pose, wanted = arm.measured_cp(), table.forward(positions)
            assert np.linalg.norm(pose[:3, 3] - wanted[:3, 3]) < 1e-4 and np.abs(pose - wanted).max() < 1e-3


@pytest.mark.parametrize(("model", "name", "shaft"), [("psm", "PSM1", "shaft"), ("ecm", "ECM", "endoscope")])
def test_the_remote_centre_stays_put_while_the_arm_swings(model, name, shaft):
    with World() as world:
        world.load(model)
        arm, centre, worst = world[name], world["base"].position, 0.0
        for number, positions in enumerate(samples(ARMS[name.rstrip("1")], 4)):
            (arm.servo_jp if number % 2 else arm.move_jp)(positions)
            for _ in range(200):
                world.step(10)
                frame = frame_of(world[shaft])
                worst = max(worst, np.linalg.norm(np.cross(centre - frame[:3, 3], frame[:3, 2])))
        assert worst < 1e-4


def test_the_tool_moves_a_fifth_as_far_as_the_master_and_not_at_all_while_clutched():
    tool = PSM.forward((0, 0, 0.12, 0, 0, 0))
    hand, link = MTMR.forward([0] * 7), Teleoperation(tool)
    assert link.follow(hand) == pytest.approx(tool)
    hand[0, 3] += 0.05
    tool[0, 3] += 0.01
    assert link.follow(hand) == pytest.approx(tool)
    hand = MTMR.forward([0.2] * 7)
    assert link.follow(hand, is_clutched=True) == pytest.approx(tool) and link.follow(hand) == pytest.approx(tool)
    turn = Rotation.from_rotvec((0.1, 0.2, 0.3)).as_matrix()
    hand[:3, :3], tool[:3, :3] = turn @ hand[:3, :3], turn @ tool[:3, :3]
    assert link.follow(hand) == pytest.approx(tool)
