"""Kinematics of loaded mechanisms, against closed forms, finite differences and the simulation itself."""

import contextlib

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from adf import MODELS, body, frame_of, hinged, joint
from ambf_sim import CommandError, NameLookupError, World
from ambf_sim.kinematics import PSM

TIPS = {"seven_joint_arm": "flange", "delta": "platform", "psm": "psm1/tip", "mtm": "handle", "four_bar": "coupler"}


@pytest.fixture
def loaded():
    with World() as world:
        yield lambda model: world.load(model) and world


def near(kinematics, count, spread=0.4):
    (low, high), here = kinematics.limits.T, kinematics.joint_positions
    spans = spread * np.minimum(high - low, 1.0)
    return np.random.default_rng(2).uniform(
        np.maximum(low, here - spans), np.minimum(high, here + spans), (count, len(here))
    )


@pytest.mark.parametrize("model", TIPS)
def test_forward_tells_where_the_simulation_goes(loaded, model):
    world = loaded(model)
    kinematics = world.kinematics(TIPS[model])
    positions = near(kinematics, 1)[0]
    foreseen = kinematics.forward(positions)
    assert np.abs(foreseen - frame_of(world[TIPS[model]])).max() > 0.01
    kinematics.set_joint_positions(positions)
    world.step(3000)
    assert frame_of(world[TIPS[model]]) == pytest.approx(foreseen, abs=5e-4)
    assert kinematics.forward() == pytest.approx(frame_of(world[TIPS[model]]), abs=1e-4)


@pytest.mark.parametrize("model", TIPS)
def test_the_jacobian_is_the_derivative_and_inverse_undoes_forward(loaded, model):
    kinematics = loaded(model).kinematics(TIPS[model], offset=(0.01, 0.02, 0.03))
    for positions in near(kinematics, 2):
        for column, nudge in zip(kinematics.jacobian(positions).T, 1e-5 * np.eye(len(positions)), strict=True):
            before, after = kinematics.forward(positions - nudge), kinematics.forward(positions + nudge)
            turn = Rotation.from_matrix(after[:3, :3] @ before[:3, :3].T).as_rotvec()
            assert column == pytest.approx(np.concatenate((after[:3, 3] - before[:3, 3], turn)) / 2e-5, abs=1e-5)
        target = kinematics.forward(positions)
        solution = kinematics.inverse(target)
        assert solution.is_reached and kinematics.forward(solution.positions) == pytest.approx(target, abs=1e-6)


def test_a_four_bar_follows_the_law_of_cosines_all_the_way_round(loaded):
    kinematics = loaded("four_bar").kinematics("four_bar/rocker", "four_bar/frame")
    assert kinematics.joint_names == ["crank"]
    for crank in np.linspace(-3, 6, 7):
        to_pin = 0.1 * np.array((np.cos(crank), np.sin(crank))) - (0.25, 0)
        diagonal, rocker = np.hypot(*to_pin), kinematics.forward([crank])[[0, 2], 0]
        angle = np.arctan2(*to_pin[::-1]) - np.arccos((diagonal**2 + 0.2**2 - 0.3**2) / (2 * 0.2 * diagonal))
        assert rocker == pytest.approx((np.cos(angle), np.sin(angle)), abs=1e-5)


@pytest.fixture
def five_bar(build):
    places = {"a": (-0.05, 0), "b": (-0.12, 0.1), "c": (0, 0.2), "d": (0.12, 0.1), "e": (0.05, 0)}
    bars = {"ground": (0, "a", "e"), "ab": (1, "a", "b"), "bc": (1, "b", "c"), "cd": (1, "c", "d"), "de": (1, "d", "e")}
    hinges = {"left": ("ground", "ab", "a"), "right": ("ground", "de", "e")}
    hinges |= {"jb": ("ab", "bc", "b"), "jc": ("bc", "cd", "c"), "jd": ("de", "cd", "d")}
    bodies, joints = hinged({name: np.array((x, 0, z)) for name, (x, z) in places.items()}, bars, hinges)
    return build(bodies, joints | {name: joints[name] | {"passive": True} for name in ("jb", "jc", "jd")})


def test_a_five_bars_inverse_stays_in_its_assembly(five_bar):
    kinematics, targets = five_bar.kinematics("/bc", offset=(0.06, 0, 0.05)), []
    for positions in np.random.default_rng(0).uniform(-3, 3, (12, 2)):
        with contextlib.suppress(CommandError):  # the loop does not close there
            targets.append(kinematics.forward(positions)[:3, 3])
    assert len(targets) > 4
    for target in targets:
        assert kinematics.forward(kinematics.inverse(target).positions)[:3, 3] == pytest.approx(target, abs=1e-6)


def test_a_motor_that_is_left_out_stays_where_it_is(five_bar):
    both, one = five_bar.kinematics("/bc"), five_bar.kinematics("/bc", joints=["left"])
    assert one.forward([0.3]) == pytest.approx(both.forward([0.3, 0]), abs=1e-9)
    assert one.jacobian([0.3]) == pytest.approx(both.jacobian([0.3, 0])[:, :1], abs=1e-7)


def test_the_deltas_platform_stays_level_and_a_strut_length_from_each_elbow(loaded):
    kinematics = loaded("delta").kinematics("platform", "delta/base")
    solution = kinematics.inverse((0.1, -0.06, 0.24))
    assert solution.is_reached and solution.pose[:3, :3] == pytest.approx(np.eye(3), abs=1e-6)
    for heading, angle in zip(np.arange(3) * 2 * np.pi / 3, solution.positions, strict=True):
        reach = 0.1 + 0.16 * np.cos(angle) - 0.035
        elbow = np.array((reach * np.cos(heading), reach * np.sin(heading), 0.62 - 0.16 * np.sin(angle)))
        assert np.linalg.norm(elbow - (0.1, -0.06, 0.24)) == pytest.approx(0.38, abs=1e-6)


def test_the_library_psms_linkage_is_the_table(loaded):
    tip = np.array(((0, 1, 0, 0), (1, 0, 0, 0), (0, 0, -1, 0), (0, 0, 0, 1)))
    kinematics = loaded("psm").kinematics("psm1/tip", "psm1/base", offset=tip)
    assert kinematics.joint_names == PSM.joint_names and kinematics.limits == pytest.approx(PSM.limits)
    for positions in np.random.default_rng(0).uniform(*PSM.limits.T, (5, 6)):
        assert kinematics.forward(positions) == pytest.approx(PSM.forward(positions), abs=1e-9)
        assert kinematics.jacobian(positions) == pytest.approx(PSM.jacobian(positions), abs=1e-8)


def test_a_target_out_of_reach_gives_the_nearest_pose_within_the_limits(loaded):
    kinematics = loaded("seven_joint_arm").kinematics("flange", "seven/base")
    far = kinematics.inverse((2.0, 1.0, 0.34))
    assert not far.is_reached and far.position_error == pytest.approx(5**0.5 - 0.926, abs=1e-4)
    under = kinematics.inverse((0, 0, -0.55))
    low, high = kinematics.limits.T
    assert not under.is_reached and (low <= under.positions).all() and (under.positions <= high).all()
    assert under.pose == pytest.approx(kinematics.forward(under.positions))


def test_a_base_may_be_any_body_and_loads_do_not_disturb_it(loaded, model_file):
    world = loaded("seven_joint_arm")
    world.load("delta")
    back, across = world.kinematics("link_2", "link_6"), world.kinematics("flange", "delta/platform")
    assert back.joint_names == [f"joint_{number}" for number in (3, 4, 5, 6)]
    world.load(model_file({"tool": body(0.1)}, {"mount": joint("fixed", "BODY flange", "tool")}))
    for kinematics, base, tip in ((back, "link_6", "link_2"), (across, "delta/platform", "flange")):
        assert frame_of(world[base]) @ kinematics.forward() == pytest.approx(frame_of(world[tip]), abs=1e-9)
    world.remove("seven_joint_arm")
    with pytest.raises(NameLookupError, match="removed"):
        back.forward([0, 0, 0, 0])


@pytest.mark.parametrize(("model", "tip"), [("blender-psm", "toolpitchlink"), ("blender-kuka", "link7")])
def test_ambfs_own_robots(corpus, model, tip):
    with World(gravity=(0, 0, 0), hulls=True) as world:
        world.load(MODELS / "robots" / f"{model}.yaml")
        kinematics = world.kinematics(tip)
        target = kinematics.forward(near(kinematics, 1, 0.2)[0])
        kinematics.set_joint_positions(kinematics.inverse(target).positions)
        world.step(3000)
        assert frame_of(world[tip]) == pytest.approx(target, abs=2e-3)


def test_what_cannot_be_done_is_named(loaded):
    world = loaded("four_bar")
    world.load("arm")
    for attempt, error, cause in (
        (lambda: world.kinematics("hnad"), NameLookupError, "Did you mean"),
        (lambda: world.kinematics("block"), CommandError, "no joint"),
        (lambda: world.kinematics("hand", joints="waist"), CommandError, "must be a list"),
        (lambda: world.kinematics("hand", joints=["left_finger"]), CommandError, "left_finger' is not a joint"),
        (lambda: world.kinematics("coupler", joints=["crank", "rocker"]), CommandError, "only 1 of the joints"),
        (lambda: world.kinematics("coupler", joints=["rocker"]).forward([0.1]), CommandError, "cannot stay closed"),
        (lambda: world.kinematics("hand").forward([0, 0]), CommandError, "4 joint positions"),
        (lambda: world.kinematics("hand").inverse((0, np.nan, 0)), CommandError, "finite"),
    ):
        with pytest.raises(error, match=cause):
            attempt()
