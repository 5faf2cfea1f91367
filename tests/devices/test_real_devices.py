"""Stand-ins that follow real devices' software, through whole simulators, and judged by the camera's picture."""

import time

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from adf import box
from devices import arm_forces, device, is_left_without_force, lean_on_wall, pipe_at, shipped, tool, wall, write_devices
from pictures import camera, centre_of, model_with
from processes import wait_until
from stand_ins.pads import Pad

NEARER, RIGHT, UP = np.eye(3)
EYE = np.array((0.2, -0.25, 1.15))  # along no axis of the world
BASE_INVALID, HOMING = 2, 3  # faults of the stand-in


@pytest.fixture
def studio(model_file, opengl):
    drawn = tool() | {"shape": "sphere", "geometry": {"radius": 0.01}}
    return model_with(model_file, {"tool": drawn}, cameras={"eye": camera(EYE, (0, 0, 1))})


@pytest.fixture
def room(model_file):
    return model_file({"tool": tool(), "wall": wall()})


def on_tool(name, **keys):
    """A bundled block, but for what it drives."""
    block = shipped(name, root_link="tool", pair_cameras=["eye"], workspace_scaling=1, **keys)
    return {key: value for key, value in block.items() if key not in ("arm", "simulated multibody", "location")}


@pytest.fixture
def over_ros(master, teleoperate, hardware):
    def launch(kind, prefix, block, model, **options):
        hardware.start_node(kind, 0, prefix, master.environment, **options)
        wait_until(lambda: f"{prefix}/measured_cp" in master.published())
        return teleoperate([block], "-a", model, "--ros=off", LD_LIBRARY_PATH="", **master.environment)

    return launch


class Picture:
    """Where the tool is seen: how near, how far to the right and how high, in m."""

    def __init__(self, simulator):
        self._camera = simulator.client().get_obj_handle("eye")

    def place(self):
        picture = self._camera.capture(color=False, size=(240, 240))
        mask = picture.segmentation == next(number for number, name in picture.names.items() if name.endswith("tool"))
        (across, down), depth = centre_of(mask) - 120, picture.depth[mask].mean()
        return np.array((-1, across, -down)) * depth / (1, *[picture.intrinsics[0, 0]] * 2)

    def shows(self, way, action):
        before = self.place()
        action()
        wait_until(lambda: np.linalg.norm(self.place() - before) > 0.015, f"motion along {way}")
        shift = self.place() - before
        return shift @ way > 0.98 * np.linalg.norm(shift)


def check_the_picture_follows(simulator, hand):
    picture = Picture(simulator)
    for way in (RIGHT, UP, NEARER):
        assert picture.shows(way, lambda way=way: hand.move(0.03 * way)), way


@pytest.mark.parametrize(("kind", "frame"), [("mtm", "HRSV"), ("mtm 2.0", "Cart")])
def test_an_mtm_with_a_base_frame_moves_and_turns_the_tool_as_the_hand_does(over_ros, hardware, studio, kind, frame):
    hand = hardware.hands[0]
    simulator, watcher = over_ros(kind, "/MTMR", on_tool("MTMR"), studio, frame=frame)
    wait_until(lambda: hand.unit.count, "effort mode")
    check_the_picture_follows(simulator, hand)
    about = (EYE - (0, 0, 1)) / np.linalg.norm(EYE - (0, 0, 1))

    def follows_a_turn():
        """On a busy machine, samples come late, and the hand's motion meanwhile does not count."""
        before = Rotation.from_quat(watcher[0]["reference"][1])
        hand.move((0, 0, 0), 0.4 * NEARER)
        time.sleep(0.3)
        turn = Rotation.from_quat(watcher[0]["reference"][1]) * before.inv()
        return turn.as_rotvec() == pytest.approx(0.4 * about, abs=0.02)

    wait_until(follows_a_turn, "the turn")


@pytest.mark.parametrize("frame", ["HRSV", "Cart"])
def test_the_force_on_an_mtm_with_a_base_frame_opposes_a_wall_on_each_axis(over_ros, hardware, model_file, frame):
    walls = {
        f"wall{axis}": box(
            np.where(way, 0.2, 1).tolist(), mass=0, at=(UP - 0.11 * way).tolist(), friction={"static": 0}
        )
        for axis, way in enumerate(np.eye(3))
    }
    hand, corner = hardware.hands[0], model_file({"tool": tool()} | walls)
    _, watcher = over_ros("mtm", "/MTMR", device("MTMR", button_mapping={}), corner, frame=frame)
    arm_forces(hand, watcher)
    for way in np.eye(3):
        hand.move(-0.015 * way - hand.position)
        wait_until(lambda way=way: (force := hand.force) @ way > 0.99 * np.linalg.norm(force) > 0.1, f"a force {way}")


@pytest.mark.parametrize(
    ("name", "options"),
    [("MTMR", {"console": "Console", "late": "pedals"}), ("MTMR2", {"console": "console_2", "frame": "HRSV2"})],
)
def test_the_pedals_of_dvrk_2_4_clutch_and_move_the_camera(over_ros, master, hardware, studio, name, options):
    hand, other = hardware.hands
    if name == "MTMR2":
        hardware.start_node("mtm", 1, "/MTMR1", master.environment, console="console")
        wait_until(lambda: "/console/clutch" in master.published())
    simulator, watcher = over_ros("mtm", f"/{name}", on_tool("MTMR", hardware_name=name), studio, **options)
    hand.unit.calibration, picture = 1, Picture(simulator)
    wait_until(lambda: f"/{options['console']}/camera" in master.subscribed(), "the pedals")

    def is_followed():
        before = watcher[0]["reference"][0]
        hand.move(0.002 * UP, seconds=0.02)
        time.sleep(0.1)
        is_moved = watcher[0]["reference"][0] != before
        hand.move(-0.002 * UP, seconds=0.02)
        time.sleep(0.1)
        return is_moved

    other.hold(1)  # the clutch of another console
    hand.hold(1)
    wait_until(lambda: not is_followed(), "the clutch")
    hand.hold(1, False)
    wait_until(is_followed, "its release")
    assert picture.shows(RIGHT, lambda: hand.move(0.03 * RIGHT))
    hand.hold(4)
    wait_until(lambda: not is_followed(), "the camera pedal")
    assert picture.shows(-UP, lambda: hand.move(0.015 * UP))


@pytest.mark.parametrize("kind", ["mtm 2.3", "mtm"])
def test_an_mtm_without_gravity_compensation_is_never_made_limp(over_ros, hardware, room, kind):
    hand = hardware.hands[0]
    simulator, watcher = over_ros(kind, "/MTMR", device("MTMR"), room, gravity="none")
    simulator.wait_for("no gravity compensation")
    hand.move(0.02 * RIGHT)
    wait_until(lambda: watcher[0]["reference"][0][1] == pytest.approx(0.02, abs=1e-3), "the tool")
    simulator.close()
    assert hand.unit.count == 0


def test_an_mtm_that_is_homing_is_sent_nothing_from_the_start(master, start, hardware, room, tmp_path):
    hand = hardware.hands[0]
    hand.unit.fault = HOMING
    hardware.start_node("mtm", 0, "/MTMR", master.environment, late="state")
    wait_until(lambda: "/MTMR/measured_cp" in master.published())
    flags = ("--input_devices_file", write_devices(tmp_path, device("MTMR")), "-n1", "-a", room, "--ros=off")
    simulator = start(*flags, **master.environment)
    wait_until(lambda: "/MTMR/measured_cp" in master.subscribed())
    simulator.wait_for("nothing has published the arm's operating_state")
    time.sleep(0.3)
    hand.unit.calibration = 1
    simulator.wait_for("not enabled and homed")
    time.sleep(0.3)
    assert hand.unit.count == 0
    hand.unit.fault = 0
    wait_until(lambda: hand.unit.count, "effort mode")


@pytest.mark.parametrize(("kind", "name", "prefix"), [("mtm", "MTMR", "/MTMR"), ("saw", "Touch", "/arm")])
def test_a_pose_with_a_zero_stamp_moves_nothing_and_ends_the_force(over_ros, hardware, room, kind, name, prefix):
    hand = hardware.hands[0]
    simulator, watcher = over_ros(kind, prefix, device(name, button_mapping={}), room)
    lean_on_wall(hand, watcher)
    reference, hand.unit.fault = watcher[0]["reference"][0], BASE_INVALID
    assert is_left_without_force(hand)
    simulator.wait_for("marks its pose as invalid")
    hand.move(0.03 * UP)
    time.sleep(0.05)
    hand.unit.fault = 0
    wait_until(lambda: "press button 0" in watcher[0]["status"], "valid poses")
    assert watcher[0]["reference"][0] == pytest.approx(reference, abs=1e-3)


def test_saw_sensable_phantom_moves_the_tool_and_works_its_buttons(over_ros, hardware, studio):
    hand = hardware.hands[0]
    simulator, watcher = over_ros("saw", "/arm", on_tool("Geomagic Touch"), studio)
    check_the_picture_follows(simulator, hand)
    arm_forces(hand, watcher)
    hand.hold(1)
    wait_until(lambda: watcher[0]["gripper"] == 0, "the gripper")


def test_a_bluetooth_xbox_pad_rests_untouched_and_moves_the_tool(teleoperate, hardware, studio, tmp_path):
    sysfs = {"LD_PRELOAD": str(hardware.libraries / "libsysfs.so"), "STAND_IN_INPUT": str(tmp_path / "input")}
    with pipe_at(tmp_path / "js0") as pipe:
        pad = Pad("Bluetooth Xbox", pipe, tmp_path / "input")
        simulator, watcher = teleoperate([on_tool("Gamepad", address=pipe.name)], "-a", studio, **sysfs)
        picture = Picture(simulator)
        picture.place()
        assert watcher[0]["reference"][0] == pytest.approx((0, 0, 1))

        def tilt(stick, value):
            start = np.array(watcher[0]["reference"][0])
            pad.tilt(stick, value)
            wait_until(lambda: np.linalg.norm(watcher[0]["reference"][0] - start) > 0.03, stick)
            pad.tilt(stick, 0)

        for way, stick, value in ((RIGHT, "left x", 0.6), (UP, "left y", -0.6), (NEARER, "right y", 0.6)):
            assert picture.shows(way, lambda stick=stick, value=value: tilt(stick, value)), stick
        pad.tilt("right trigger", 1)
        wait_until(lambda: watcher[0]["gripper"] == 0, "the gripper")
