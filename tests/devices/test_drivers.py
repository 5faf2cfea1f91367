"""The drivers that need no ROS, against stand-ins for their libraries and device files."""

import fcntl
import os
import struct
import subprocess
import sys

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from ambf_sim import AmbfError
from ambf_sim.description.devices import read_devices
from ambf_sim.devices.driver import shut
from ambf_sim.devices.drivers import gamepad_layouts, hydra
from ambf_sim.devices.finding import open_driver
from devices import device, pipe_at, tool, wall, write_devices
from stand_ins.pads import MODELS, Pad

AXES = np.eye(3)


def motion_of(body, action):
    """Its shift and its turn."""
    position, turn = body.position, Rotation.from_quat(body.quaternion)
    action()
    return np.concatenate((body.position - position, (Rotation.from_quat(body.quaternion) * turn.inv()).as_rotvec()))


@pytest.mark.parametrize(("name", "can_turn"), [("PHANTOM Omni", True), ("Falcon", False)])
def test_a_native_device_moves_along_each_axis_pushes_back_and_works_its_buttons(
    build, wire_up, hardware, name, can_turn
):
    hand = hardware.hands[0]
    hand.place((0.01, 0.02, 0.03), Rotation.from_rotvec((0.3, 0.2, 0.1)))
    rig = wire_up(world := build({"tool": tool()}), device(name, button_mapping={"a1": 0, "g1": 1, "next mode": 3}))
    rig.press(hand, 0)
    rig.run(0.5)
    for axis in AXES:
        first = hand.unit.count
        motion = motion_of(world["tool"], lambda axis=axis: rig.move(hand, 0.02 * axis, 0.3 * axis))
        assert motion == pytest.approx((*0.02 * axis, *0.3 * axis * can_turn), abs=1e-4)
        drag = hand.log(first)[:, 1:].sum(axis=0)
        assert drag / np.linalg.norm(drag) == pytest.approx(-axis, abs=1e-3)
    hand.hold(0), hand.hold(1)
    assert motion_of(world["tool"], lambda: rig.move(hand, (0.02, 0, 0))) == pytest.approx(np.zeros(6), abs=1e-5)
    rig.press(hand, 3)
    assert (rig.summary()["gripper"], rig.ask("devices")["mode"]) == (0, "GRIPPER_JAW_CONTROL")


def test_a_falcon_pushes_up_to_its_own_limit_and_its_saturation_is_no_error(build, wire_up, hardware):
    hand = hardware.hands[1]
    hardware.hands[0].unit.model = b"omega.3"
    rig = wire_up(build({"tool": tool(), "wall": wall()}), device("Falcon", haptic_gain={"linear": 1000, "angular": 0}))
    rig.press(hand, 0)
    rig.move(hand, (-0.02, 0, 0), rest=0.6)
    assert hand.force == pytest.approx((8, 0, 0), abs=0.01)
    hand.unit.is_plugged = False
    rig.run(0.002)
    assert rig.loops[0].failure == "the Force Dimension SDK reports: communication error."


@pytest.mark.parametrize(
    ("blocks", "message"),
    [
        ([device()] * 3, "no free 'Touch'. It found 'one that is in use'"),
        ([device("PHANTOM Desktop")], "no free 'PHANTOM Desktop'. It found 'Touch'"),
        ([device(address="Lab")], "pair it in Touch_Setup"),
        ([device("Falcon")] * 3, "no free Falcon among its 2 devices"),
        ([device("Flacon")], "no driver serves the hardware name 'Flacon'. Did you mean 'Falcon'"),
        ([device(driver="openhaptic")], "unknown device driver 'openhaptic'.*Did you mean 'openhaptics'"),
        ([device("Gamepad", address=__file__)], "is not a device"),
    ],
)
def test_a_device_that_is_not_there_is_explained(build, wire_up, blocks, message):
    with pytest.raises(AmbfError, match=message):
        wire_up(build({"tool": tool()}), *blocks)


def test_at_a_lower_rate_openhaptics_still_gets_a_force_in_every_frame(build, wire_up, hardware):
    hand, rig = hardware.hands[0], wire_up(build({"tool": tool(), "wall": wall()}), device(), rate=400)
    rig.press(hand, 0)
    rig.move(hand, (-0.01, 0, 0), rest=1.2)
    assert rig.summary()["rate"] == pytest.approx(400, abs=1)
    assert hand.log()[-100:, 1] == pytest.approx(np.ones(100), abs=0.01)


def hydra_report(paddle, position, rotation, buttons=0, trigger=0):
    """From the pose of the grip in the device frame, by undoing what the Hydra's ROS driver and AMBF do."""
    flip, mirror = np.diag((-1, -1, 1)), np.array(((0, -1, 0), (-1, 0, 0), (0, 0, -1)))
    turn = flip @ rotation.as_matrix() @ flip
    place = flip @ np.add(position, (0.5, 0, 0)) - turn @ (0.047, 0.035, 0)
    x, y, z, w = Rotation.from_matrix(mirror @ turn @ Rotation.from_rotvec((0, 0, -np.pi / 2)).as_matrix()).as_quat()
    numbers = np.round((*1000 * mirror @ place, *32767 * np.array((w, x, y, z)))).astype(int)
    report = bytearray(52)
    struct.pack_into("<7hB2hB", report, (8, 30)[paddle], *numbers, buttons, 0, 0, trigger)
    return report


@pytest.fixture
def hidraw(tmp_path, monkeypatch):
    """The pipe, and the feature reports that have been set."""
    features = []
    monkeypatch.setattr(fcntl, "ioctl", lambda file, request, data: features.append((request, bytes(data))))
    with pipe_at(tmp_path / "hidraw3") as pipe:
        yield pipe, features


def test_the_hydras_request_is_the_kernels_own(vendor_libraries, tmp_path):
    source = "#include <stdio.h>\n#include <sys/ioctl.h>\n#include <linux/hidraw.h>\n#include <linux/joystick.h>\n"
    source += 'int main() { printf("%lu %zu", (unsigned long)HIDIOCSFEATURE(91), sizeof(struct js_event)); }'
    subprocess.run(["cc", "-xc", "-", "-o", tmp_path / "ask"], input=source, text=True, check=True)
    assert subprocess.check_output([tmp_path / "ask"]).split() == [b"%d" % hydra._SET_FEATURE, b"8"]


@pytest.mark.parametrize("paddle", [0, 1])
def test_a_hydra_paddle_moves_along_each_axis_and_works_its_buttons(build, wire_up, hidraw, paddle):
    (pipe, features), left = hidraw, hydra.Hydra("Razer Hydra", hidraw[0].name)
    if paddle:
        left.claim(f"hydra {pipe.name} 8")
    rig = wire_up(world := build({"tool": tool()}), device("Razer Hydra", address=pipe.name, button_mapping={"a1": 5}))
    position, rotation = np.array((-0.1, 0.05, 0.1)), Rotation.from_rotvec((0.2, -0.4, 0.3))

    def send(**keys):
        for _ in range(150):
            pipe.write(hydra_report(paddle, position, rotation, **keys))
            rig.run(0.004)

    pipe.write(bytes(52))
    send()
    assert rig.drivers[0].read().position == pytest.approx(position, abs=0.001)
    for axis in AXES:
        position, rotation = position + 0.04 * axis, Rotation.from_rotvec(0.3 * axis) * rotation
        assert motion_of(world["tool"], send) == pytest.approx((*0.04 * axis, *0.3 * axis), abs=0.0015)
    position += 0.04
    assert motion_of(world["tool"], lambda: send(buttons=1 << 5, trigger=204)) == pytest.approx(np.zeros(6), abs=1e-4)
    assert rig.summary()["gripper"] == pytest.approx(0.2)
    rig.run(2.1)
    assert "sent nothing for 2 s" in rig.loops[0].failure
    rig.close()
    assert len(features) == 2 - paddle  # a paddle that another driver has must go on sending
    shut(left)
    assert [{n: byte for n, byte in enumerate(data) if byte} for _, data in features[:2]] == [
        {6: 1, 8: 4, 9: 3, 89: 6},
        {6: 1, 8: 4, 89: 5},
    ][: 2 - paddle]


def test_paddles_that_come_back_together_keep_their_hands(hardware, hidraw, tmp_path):
    (spec,), reserved = read_devices(write_devices(tmp_path, device("Hydra", address=hidraw[0].name))).blocks, ({}, {})
    for order in ((0, 1), (1, 0)):
        drivers = {hand: open_driver(spec, reserved=reserved[hand])[1] for hand in order}
        assert (drivers[0]._start, drivers[1]._start) == (8, 30)
        for driver in drivers.values():
            driver.device_claims.reserve()
        for driver in drivers.values():
            shut(driver)
    for descriptor in (*reserved[0].values(), *reserved[1].values()):
        os.close(descriptor)


def test_a_hydra_is_found_by_its_usb_number_and_interface(tmp_path, monkeypatch):
    for number, (product, interface) in enumerate((("0300", 1), ("0042", 0), ("0300", 0))):
        (folder := tmp_path / f"hidraw{number}" / "device").mkdir(parents=True)
        facts = f"HID_ID=0003:00001532:0000{product}\nHID_PHYS=usb-0000:00:14.0-2/input{interface}\nHID_UNIQ=\n"
        (folder / "uevent").write_text(facts)
    monkeypatch.setattr(hydra, "SYSTEM_FOLDER", tmp_path)
    assert hydra._nodes() == ["/dev/hidraw2"]


@pytest.fixture
def joystick(tmp_path, monkeypatch):
    monkeypatch.setattr(gamepad_layouts, "SYSTEM_FOLDER", tmp_path / "input")
    with pipe_at(tmp_path / "js0") as pipe:
        yield pipe


def tilting(rig, pad, name, value):
    def tilt():
        for each, seconds in ((value, 0.3), (0, 0.4)):
            pad.tilt(name, each)
            rig.run(seconds)

    return tilt


@pytest.mark.parametrize("model", MODELS)
def test_a_gamepad_moves_along_each_axis_and_works_its_buttons(build, wire_up, joystick, tmp_path, model):
    pad = Pad(model, joystick, tmp_path / "input")
    block = device("Gamepad", address=joystick.name, button_mapping={"a1": 0, "next mode": 4})
    rig = wire_up(world := build({"tool": tool()}), block)
    pad.tilt("left x", 0.1)  # a stick that rests off centre
    assert not motion_of(world["tool"], lambda: rig.run(0.2)).any()
    moves = (("right y", 1), ("left x", 1), ("left y", -1), ("right x", -1), ("pad y", -1), ("pad x", -1))
    for expected, move in zip(np.diag([0.03] * 3 + [0.3] * 3), moves, strict=True):
        assert motion_of(world["tool"], tilting(rig, pad, *move)) == pytest.approx(expected, abs=1e-4)
    assert rig.summary()["gripper"] == 1
    pad.hold("a"), pad.tilt("right trigger", 1)
    assert motion_of(world["tool"], tilting(rig, pad, "left x", 1)) == pytest.approx(np.zeros(6), abs=1e-5)
    pad.hold("left bumper")
    rig.run(0.002)
    assert (rig.summary()["gripper"], rig.ask("devices")["mode"]) == (0, "GRIPPER_JAW_CONTROL")
    joystick.close()
    rig.run(0.002)
    assert "has been unplugged" in rig.loops[0].failure


def test_an_axis_that_starts_at_its_end_moves_nothing_whatever_it_is_taken_for(build, wire_up, joystick, tmp_path):
    pad = Pad("Bluetooth Xbox", joystick, tmp_path / "hidden")  # so its trigger is taken for a wired pad's stick
    pad.tilt("left x", -1, is_initial=True)
    rig = wire_up(world := build({"tool": tool()}), device("Gamepad", address=joystick.name))
    assert not motion_of(world["tool"], lambda: rig.run(0.2)).any()
    pad.tilt("left x", 0)
    assert motion_of(world["tool"], tilting(rig, pad, "left x", 1))[1] == pytest.approx(0.03, abs=1e-4)


def test_a_users_own_gamepad_mapping_comes_first(build, wire_up, joystick, tmp_path, monkeypatch):
    mapping = "030000005e0400008e02000014010000,Mine,leftx:a4~,righttrigger:+a0,a:b99,dpup:h7.1,lefty:a9,nonsense"
    monkeypatch.setenv("SDL_GAMECONTROLLERCONFIG", mapping)
    pad = Pad("Xbox 360", joystick, tmp_path / "input")
    rig = wire_up(world := build({"tool": tool()}), device("Gamepad", address=joystick.name))
    pad.tilt("left x", 0.75)
    assert motion_of(world["tool"], tilting(rig, pad, "right y", 1))[:3] == pytest.approx((0, -0.03, 0), abs=1e-4)
    assert rig.summary()["gripper"] == pytest.approx(0.25, abs=1e-4)


def test_the_keyboard_moves_along_each_axis_in_a_free_view_and_a_frozen_viewer_lets_go(build, wire_up):
    rig = wire_up(world := build({"tool": tool()}), device("Keyboard"))
    view, still = Rotation.from_rotvec((0.1, -0.4, 0.6)), [0] * 6

    def steer(rates=still, moved=still):
        rig.ask("steer_devices", rates=list(rates), moved=list(moved), buttons=0, view=view.as_quat())
        rig.run(1.0)

    steer()
    for axis in np.eye(6):
        in_world = view.apply(axis.reshape(2, 3)).ravel()
        by_keys = motion_of(world["tool"], lambda axis=axis: steer(rates=axis))
        assert by_keys == pytest.approx(in_world * np.repeat((0.05, 0.5), 3), rel=0.01, abs=1e-4)
        assert motion_of(world["tool"], lambda axis=axis: steer(moved=0.02 * axis)) == pytest.approx(
            0.02 * in_world, abs=1e-5
        )


def test_importing_a_devices_process_loads_no_solver():
    script = "import sys, ambf_sim.devices.process.main; assert not {'pybullet', 'scipy', 'numba'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", script], check=True)
