"""What a hand feels through a PSM, with the shipped settings, the real drivers and the loop's own delays."""

import numpy as np
import pytest

from adf import attached, box, frame_of, pose, shaped, sprung_plate, xyz
from ambf_sim import World
from devices import shipped
from soft import slab, thread, tissue

TIP = np.array((0, 0.03, 0.05))  # of the closed jaws, at the start
GAP = 0.001  # between that and what it will press


@pytest.fixture
def take_hold(model_file, wire_up, hand):
    """Of a PSM that points down with closed jaws, among these things."""
    with World() as world:
        world.load("psm")
        down = np.array(((0, 1, 0, TIP[0]), (1, 0, 0, TIP[1]), (0, 0, -1, TIP[2] + 0.0102), (0, 0, 0, 1)))
        world["PSM1"].jaw.close()
        world["PSM1"].move_cp(np.linalg.inv(frame_of(world["psm1/base"])) @ down).wait()

        def make(bodies=None, joints=None, soft_bodies=None, actuators=None, name="Geomagic Touch", interval=1, **keys):
            world.load(model_file(bodies or {}, joints or {}, soft_bodies=soft_bodies or {}, actuators=actuators or {}))
            keys |= {"driver": "streamed"} if name == "MTMR" else {}
            block = shipped(name, button_mapping={"a1": 2}, enable_joint_control=False, **keys)
            rig = wire_up(world, block, interval=interval)
            rig.press(hand, 0)
            rig.run(0.5)
            return rig

        yield make


def plate(stiffness):
    return sprung_plate(stiffness, (TIP - (0, 0, GAP)).tolist())


def pad(modulus, size=(0.03, 0.03, 0.012), gap=GAP, **matter):
    at, matter = (TIP - (0, 0, gap + size[2] / 2)).tolist(), {"element_size": 0.006} | matter
    return {"pad": tissue(size, at, anchors=[slab(2, -size[2] / 2)], youngs_modulus=modulus, **matter)}


@pytest.mark.parametrize(("stiffness", "scale"), [(30, 1), (200, 1), (50, 3), (600, 0.4), (200, 0)])
def test_a_spring_is_felt_as_stiffness_times_depth_both_ways(take_hold, hand, stiffness, scale):
    rig = take_hold(*plate(stiffness), force_scaling=scale)
    for depth in (0.002, 0.005, 0.003, 0.004, 0.002, -0.001):
        rig.move(hand, (0, 0, -2 * (depth + GAP) - hand.position[2]), rest=0.15)
        assert hand.force == pytest.approx((0, 0, scale * stiffness * max(depth, 0)), rel=0.03, abs=0.01)


def test_what_is_stiffer_than_the_haptic_gain_is_felt_as_about_that(take_hold, hand):
    rig = take_hold(*plate(2000))
    rig.move(hand, (0, 0, -2 * (0.002 + GAP)), seconds=0.5, rest=0.5)
    assert hand.force[2] == pytest.approx(400 * 0.002, rel=0.2)


def test_a_still_hand_feels_a_weight_on_a_thread_under_the_safety_rules(take_hold, hand, model_file):
    rig = take_hold({"far": box(mass=0, at=(1, 1, 1))}, max_force=0.8)
    under_jaws = [{"node": 0, "offset": xyz((0, 0, -0.0112))}]  # the arm has left the pose that it was loaded in
    ends = [{"nodes with offset": under_jaws, "parent": "/ambf/env/psm1/tip"}, {"nodes": [-1], "parent": "bob"}]
    line = thread([TIP - (0, 0, 0.001), TIP - (0, 0, 0.03)], ends, radius=0.0002, segments=6)
    bob = box((0.01,) * 3, mass=0.05, at=(TIP - (0, 0, 0.036)).tolist(), damping=(0.999, 0.999))
    rig.world.load(model_file({"bob": bob}, soft_bodies={"line": line}))
    rig.run(0.5)
    assert hand.force == pytest.approx((0, 0, -0.05 * 9.81), abs=0.015)
    rig.move(hand, (0, 0, -0.08), seconds=0.5, rest=0.3)
    assert hand.force[2] == pytest.approx(-0.05 * 9.81, abs=0.015)
    hand.hold(2), rig.run(0.01)
    assert not hand.force.any()
    hand.hold(2, False), rig.run(0.25)
    assert hand.force[2] == pytest.approx(-0.05 * 9.81 / 2, abs=0.015)
    rig.world["bob"].set_wrench((0, 0, -1)), rig.run(0.5)
    assert np.linalg.norm(hand.force) == pytest.approx(0.8, abs=1e-3)
    rig.is_simulating = False
    rig.run(0.019)
    assert not hand.force.any()


def test_a_needle_is_felt_to_puncture_and_then_to_rub(take_hold, hand):
    wire = {"radius": 4e-4, "height": 0.02, "axis": "z"}
    needle = shaped("capsule", wire, mass=2e-4, at=(TIP - (0, 0, 0.011)).tolist(), gravity=xyz((0, 0, 0)))
    tip = attached("Needle", "needle", path=[xyz((0, 0, -0.01)), xyz((0, 0, 0.01))], puncture_force=0.3, friction=10)
    block = pad(1e5, (0.03, 0.03, 0.006), gap=0.022)
    block["pad"]["anchors"] = [slab(0, -0.015), slab(0, 0.015)]
    rig = take_hold({"needle": needle}, soft_bodies=block, actuators={"point": tip})
    rig.world["grasp"].actuate("needle")
    felt = []
    for height in np.linspace(0, -0.028, 1400):
        hand.place((0, 0, height)), rig.tick()
        felt.append(hand.force[2])
    drag = np.mean(felt[50:90])  # of the arm's lag, before the needle touches
    assert rig.world["point"].is_actuated and max(felt) - drag == pytest.approx(0.3, rel=0.2)
    assert np.mean(felt[-100:]) - drag == pytest.approx(10 * 0.006, rel=0.25)


def test_a_force_that_is_not_a_number_is_cut_and_forgotten(take_hold, hand):
    rig = take_hold(*plate(100))
    rig.move(hand, (0, 0, -0.012), rest=0.1)
    effector = rig.hub._stations[0]._effector
    effector.contact = lambda: ((np.nan, 0, 0), False)
    rig.run(0.003)
    assert not hand.force.any() and np.isfinite(hand.log()).all()
    del effector.contact
    rig.run(0.6)
    assert hand.force[2] == pytest.approx(0.5, abs=0.02)


def swing(rig, hand, reach, period):
    """A limp hand of 150 g goes out and back twice, goes out and waits, and comes home. `reach` is upwards.

    Returns rows of its height, the force on it, and the work that the device has done on it.
    """
    times, height, speed, work, rows = np.cumsum([0, *[period / 2] * 5, 0.8, period / 2, 0.3]), 0.0, 0.0, 0.0, []
    home = hand.position
    for rest in np.interp(np.arange(0, times[-1], 0.001), times, np.multiply(reach, (0, 1, 0, 1, 0, 1, 1, 0, 0))):
        force = hand.force[2]
        for _ in range(5):
            speed += 2e-4 * (200 * (rest - height) - 2 * speed + force) / 0.15
            height, work = height + 2e-4 * speed, work + 2e-4 * speed * force
        hand.place(home + np.array((0, 0, height)))
        rig.tick()
        rows.append((height, force, work))
    return np.array(rows).T


def is_passive(rig, hand, reach, period):
    _, forces, work = swing(rig, hand, reach, period)
    held = forces[round(2500 * period) + 600 :][:200]
    assert 0.1 < abs(held.mean()) < 1.9  # under the cap, which would hide chatter
    return work.max() < 1e-5 and work[-1] < 0 and np.ptp(held) < 0.05 * abs(held.mean())


@pytest.mark.parametrize(
    ("name", "interval", "stiffness", "scale", "workspace", "period"),
    [
        ("Geomagic Touch", 1, 300, 1, 0.5, 0.2),
        ("Geomagic Touch", 1, 3000, 1, 0.5, 0.3),
        ("Geomagic Touch", 5, 500, 5, 1, 0.2),
        ("Geomagic Touch", 5, 1000, 3, 0.2, 0.4),
        ("MTMR", 1, 200, 1, 0.4, 0.2),
        ("MTMR", 5, 1000, 2, 0.4, 0.3),
        ("MTMR", 10, 800, 10, 0.5, 0.12),  # so fast that the motors give all they have
    ],
)
def test_a_spring_gives_no_energy_and_no_chatter(take_hold, hand, name, interval, stiffness, scale, workspace, period):
    rig = take_hold(*plate(stiffness), name=name, interval=interval, force_scaling=scale, workspace_scaling=workspace)
    assert is_passive(rig, hand, -0.011, period)


def test_without_its_bound_that_force_would_fail_the_test(take_hold, hand, monkeypatch):
    monkeypatch.setattr("ambf_sim.devices.process.loop.ContactForce.follow", lambda _, state, *__: state.contact)
    assert not is_passive(take_hold(*plate(3000)), hand, -0.011, 0.3)


@pytest.mark.parametrize(("modulus", "scale"), [(5e3, 5), (2e4, 1), (1e5, 3)])
@pytest.mark.parametrize("way", ["pressed", "pulled"])
def test_tissue_gives_no_energy_and_no_chatter(take_hold, hand, modulus, scale, way):
    rig = take_hold(soft_bodies=pad(modulus), force_scaling=scale)
    if way == "pulled":
        rig.world["grasp"].actuate("pad")
    assert is_passive(rig, hand, 0.011 if way == "pulled" else -0.011, 0.3)


def test_tissue_that_the_jaws_pinch_gives_no_energy_and_no_chatter(take_hold, hand):
    rig = take_hold(soft_bodies=pad(2e4))
    jaw = rig.world["PSM1"].jaw
    jaw.open(0.6), rig.run(0.3), rig.move(hand, (0, 0, -0.01), rest=0.1)
    jaw.close(), rig.run(0.4)
    for _ in range(12):  # to where the tissue has no energy to give back
        rig.move(hand, (0, 0, 0.008 * hand.force[2]), seconds=0.03, rest=0.06)
    assert is_passive(rig, hand, 0.011, 0.3)


def firmest(rig, hand, spots):
    """The hand presses 5 mm deep at each spot of a line, and averages what it feels over about a fingertip's width."""
    felt = []
    rig.move(hand, (*(2 * spots[0] - hand.position[:2]), 0), rest=0.15)
    for spot in spots:
        rig.move(hand, (*(2 * spot - hand.position[:2]), 0), seconds=0.02, rest=0.04)
        rig.move(hand, (0, 0, -2 * (0.005 + GAP)), seconds=0.07, rest=0.07)
        felt.append(hand.force[2])
        rig.move(hand, (0, 0, 2 * (0.005 + GAP)), seconds=0.06, rest=0.05)
    places = np.linspace(spots[4], spots[-5], 100)
    weights = np.exp(-((places[:, None] - spots) ** 2).sum(axis=2) / (2 * 0.003**2))
    return places[(weights @ felt / weights.sum(axis=1)).argmax()]


def test_palpation_finds_a_lump_from_the_hands_force_alone(take_hold, hand):
    """It is 5 mm across, ten times as stiff, and under 5 mm of tissue. The mesh is the default one."""
    angle = np.random.default_rng(0).uniform(0, 2 * np.pi)
    hidden = 0.005 * np.array((np.cos(angle), np.sin(angle)))
    lump = {"shape": "sphere", "geometry": {"radius": 0.0025}, "offset": pose((*hidden, 0)), "youngs modulus": 5e4}
    rig = take_hold(soft_bodies=pad(5e3, (0.04, 0.04, 0.015), element_size=None, regions=[lump]))
    found = np.zeros(2)
    for axis in (0, 1, 0):
        spots = np.tile(found, (21, 1))
        spots[:, axis] = np.linspace(-0.013, 0.013, 21)
        found = firmest(rig, hand, spots)
    assert np.linalg.norm(found - hidden) < 0.0025
