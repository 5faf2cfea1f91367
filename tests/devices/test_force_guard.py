"""A device is left without force when its own process hangs or dies.

How soon a guard decides is tested on a clock of the test's own. With real processes, the simulator is frozen or killed
wherever a new device process could otherwise have sent the zero.
"""

import contextlib
import os
import signal
import subprocess
import sys
import time
from types import SimpleNamespace

import numpy as np
import psutil
import pytest

import ros
from ambf_sim.description.devices import read_devices
from ambf_sim.devices.driver import shut
from ambf_sim.devices.finding import open_driver
from ambf_sim.devices.guard.main import Watch
from ambf_sim.devices.guard.pulse import Pulse
from ambf_sim.devices.guard.reopening import Reopening
from ambf_sim.devices.guard.scheduling import Parent
from devices import device, is_left_without_force, lean_on_wall, tool, wall, write_devices
from processes import run, wait_until

ASLEEP, SPINNING = 1, 2


@pytest.fixture
def pushing(build, wire_up, hardware):
    """A rig with 1.5 N on its device, and the pulse of its loop."""
    rig, hand = wire_up(build({"tool": tool(), "wall": wall()}), device()), hardware.hands[0]
    rig.press(hand, 0)
    rig.move(hand, (-0.015, 0, 0), rest=0.5)
    assert hand.force[0] == pytest.approx(1.5, abs=0.02)
    return rig, rig.loops[0]._pulse


def parent_that(is_starved, is_halted=False, wakes=lambda: None):
    return SimpleNamespace(is_starved=lambda: is_starved, is_halted=lambda: is_halted, wait_for_its_processors=wakes)


def first_cut(watch, start):
    """The seconds until it decides, or None after one second."""
    elapsed = 0.0
    while elapsed < 1:
        if watch.must_cut(start + elapsed):
            return elapsed
        elapsed += watch.interval
    return None


@pytest.mark.parametrize(
    ("is_exclusive", "is_starved", "limit"), [(True, False, 0.0091), (False, False, 0.0091), (False, True, 0.0161)]
)
def test_a_guard_leaves_a_running_loop_alone_and_cuts_a_hung_one_in_time(pushing, is_exclusive, is_starved, limit):
    rig, pulse = pushing
    watch = Watch(pulse, is_exclusive, parent_that(is_starved=is_starved))
    for _ in range(50):
        rig.run(0.004)  # the longest period that allows forces
        assert not any(watch.must_cut(rig.monotonic() + each) for each in (0, 0.004, 0.005))
    rig.tick()
    assert first_cut(watch, rig.monotonic()) <= limit


@pytest.mark.parametrize("is_exclusive", [True, False])
@pytest.mark.parametrize("reason", ["no force", "an orderly end"])
def test_a_guard_does_nothing_to_a_device_that_has_no_force(pushing, hardware, is_exclusive, reason):
    rig, pulse = pushing
    hardware.hands[0].hold(0) if reason == "no force" else rig.loops[0].stop()
    rig.run(0.2)
    assert first_cut(Watch(pulse, is_exclusive, parent_that(is_starved=False)), rig.monotonic()) is None


def test_a_stopped_or_dying_process_is_not_waited_for():
    watch = Watch(Pulse(ticked=1.0, pushed=1.0), True, parent_that(is_starved=True, is_halted=True))
    assert first_cut(watch, 1.0) <= 0.0051


def test_a_process_is_not_killed_for_a_busy_or_stalled_computer():
    pulse = Pulse(ticked=1.0, pushed=1.0)
    assert first_cut(Watch(pulse, True, parent_that(is_starved=True)), 1.0) is None
    watch = Watch(pulse, True, parent_that(is_starved=False))
    assert not any(map(watch.must_cut, (1.0, 5.0)))
    held_up = parent_that(is_starved=False, wakes=lambda: setattr(pulse, "ticked", pulse.ticked + 0.006))
    watch = Watch(pulse, True, held_up)
    assert not any(watch.must_cut(1 + 0.001 * count) for count in range(12))


def test_a_sleeping_or_stopped_process_does_not_count_as_starved():
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as process:
        parent, allowed = Parent(process.pid), os.sched_getaffinity(0)
        for state, action in (("sleeping", signal.SIGSTOP), ("stopped", signal.SIGKILL)):
            wait_until(lambda state=state: psutil.Process(process.pid).status() == state)
            wait_until(lambda: not any(parent.is_starved() for _ in range(5)), state)
            parent.wait_for_its_processors()
            assert (parent.is_dying(), os.sched_getaffinity(0)) == (False, allowed)
            assert parent.is_halted() == (state == "stopped")
            process.send_signal(action)
        wait_until(parent.is_dying)
    itself = Parent(os.getpid())  # it is running, and has hardly used the processor between two calls
    wait_until(itself.is_starved)


@pytest.mark.parametrize("cause", ["its guard", "a silent guard"])
def test_a_force_that_was_cut_ramps_in_again(pushing, hardware, cause):
    (rig, pulse), hand = pushing, hardware.hands[0]
    if cause == "its guard":
        pulse.was_cut = True
    else:
        pulse.guarded_until = rig.monotonic()
        rig.run(0.05)
        assert (hand.force.any(), rig.summary()["status"]) == (False, "waiting for its guard")
        pulse.guarded_until = np.inf
    rig.run(0.1)
    assert hand.force[0] == pytest.approx(0.3, abs=0.02)


@pytest.mark.parametrize("name", ["Touch", "Falcon"])
def test_a_guard_opens_its_own_device_and_not_the_first_that_is_free(pushing, hardware, tmp_path, name):
    rig, (first, second) = pushing[0], hardware.hands
    rig.close()
    (spec,) = read_devices(write_devices(tmp_path, device(name))).blocks
    (_, other), (driver_name, own) = open_driver(spec), open_driver(spec)
    claims = list(own.device_claims.held)
    shut(other), shut(own)
    hardware.desk.is_stepped, second.unit.force[0], count = False, 2.0, first.unit.count
    cutoff = Reopening(spec, driver_name, claims)
    cutoff.prepare()
    cutoff.cut()
    assert (second.force.any(), first.unit.count) == (False, count)


class Session:
    """A simulator whose device is pressed into a wall."""

    def __init__(self, simulator, watcher, hand):
        self.simulator, self.watcher, self.hand = simulator, watcher, hand

    def processes(self):
        """The device's and its guard's, once there is a force."""
        lean_on_wall(self.hand, self.watcher)
        return psutil.Process(self.simulator.process.pid).children(recursive=True)

    def wait_for_lasting_zero(self):
        """On ROS, the last force may arrive after the guard's first zero."""
        wait_until(lambda: is_left_without_force(self.hand), "a zero that lasts")

    @contextlib.contextmanager
    def frozen(self):
        self.simulator.process.send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            self.simulator.process.send_signal(signal.SIGCONT)


@pytest.fixture
def session(request, teleoperate, hardware, model_file, tmp_path):
    name, environment = {"openhaptics": "Touch", "falcon": "Falcon", "geomagic_control": "Touch"}, {}
    if (kind := request.param) == "mtm on ROS 2":
        environment = ros.ros2_environment()
        peer = ros.rclpy_environment(tmp_path, SimpleNamespace(environment=environment))
        hardware.start_node("mtm", 0, "/MTMR", peer, ros.peer_python("ros2"), frame="HRSV")
        wait_until(lambda: run("ambf", "devices", "MTMR", "--duration=0", **environment).returncode == 0, patience=60)
    elif kind in ("mtm", "geomagic_control"):
        master = request.getfixturevalue("master")
        environment = master.environment | {"LD_LIBRARY_PATH": ""}
        hardware.start_node(kind, 0, "/MTMR", master.environment)
        wait_until(lambda: sum(topic.startswith("/MTMR") for topic in master.published()) >= 2)
    block, room = device(name.get(kind, "MTMR"), button_mapping={}), model_file({"tool": tool(), "wall": wall()})
    return Session(*teleoperate([block], "-a", room, "--ros=off", **environment), hardware.hands[0])


@pytest.mark.parametrize("session", ["openhaptics", "falcon", "mtm", "geomagic_control", "mtm on ROS 2"], indirect=True)
def test_a_stopped_process_and_one_that_is_killed_with_its_simulator_leave_no_force(session):
    process, _ = session.processes()
    process.suspend()
    with session.frozen():
        session.wait_for_lasting_zero()
    with contextlib.suppress(psutil.NoSuchProcess):
        process.resume()
    process, guard = session.processes()
    process.kill()
    session.simulator.process.kill()
    session.wait_for_lasting_zero()
    wait_until(lambda: not guard.is_running() or guard.status() == "zombie", "the guard's end")


@pytest.mark.parametrize(("session", "how"), [("openhaptics", ASLEEP), ("falcon", SPINNING)], indirect=["session"])
def test_a_call_that_never_returns_leaves_no_force_and_the_device_comes_back(session, how):
    session.processes()
    session.hand.unit.hangs = how
    session.simulator.wait_for("its driver hung with a force on")
    session.wait_for_lasting_zero()
    session.processes()
    session.hand.move((0.03, 0, 0))
    wait_until(lambda: not session.hand.force.any(), "free space")
    time.sleep(0.2)
    session.hand.unit.hangs = how
    wait_until(lambda: not session.hand.unit.hangs)
    wait_until(lambda: "press button 0" in session.watcher[0]["status"], "a new process")


@pytest.mark.parametrize("session", ["mtm"], indirect=True)
def test_no_force_is_left_however_often_the_process_or_its_guard_is_killed(session):
    process, guard = session.processes()
    guard.kill()
    wait_until(lambda: set(process.children()) - {guard}, "a new guard")
    for _ in range(7):
        session.processes()[0].kill()
        with session.frozen():
            session.wait_for_lasting_zero()
        wait_until(lambda: "press button 0" in session.watcher[0]["status"], "a new process")


@pytest.mark.parametrize("session", ["falcon"], indirect=True)
def test_a_new_process_ends_a_force_whose_guard_was_killed_too(session):
    process, guard = session.processes()
    for end in (guard.suspend, process.kill, guard.kill):
        end()
    session.wait_for_lasting_zero()


def test_two_devices_whose_processes_start_again_together_keep_their_blocks(teleoperate, hardware, model_file):
    blocks = [device("Falcon", root_link=name, button_mapping={}) for name in ("tool", "other")]
    simulator, watcher = teleoperate(blocks, "-a", model_file({"tool": tool(), "other": tool(at=(0, 1, 0))}))
    first, second = sorted(psutil.Process(simulator.process.pid).children(), key=psutil.Process.create_time)[:2]
    time.sleep(1)  # after which a process is started again at once
    second.kill()
    time.sleep(0.15)  # so the second block is the first to look for a device
    first.kill()
    wait_until(lambda: simulator.log.count("is back") == 2)
    before = [watcher[number]["reference"][0] for number in (0, 1)]
    wait_until(lambda: hardware.hands[0].move((0, 0.001, 0), seconds=0.02) or watcher[0]["reference"][0] != before[0])
    assert watcher[1]["reference"][0] == before[1]


def test_a_guard_whose_own_call_never_returns_says_so_and_ends():
    script = """
import time
from multiprocessing import Pipe
from types import SimpleNamespace as Fake
from ambf_sim.devices.guard import main
main._TIME_TO_CUT, main.hurry = 0.2, lambda _: None
own, parents = Pipe()
parents.close()
cutoff = Fake(prepare=lambda: None, is_exclusive=True, cut=lambda: time.sleep(600))
main._guard("Falcon", cutoff, Fake(may_have_force=True), None, own)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=120)
    assert done.returncode == 1 and "its force may still be on" in done.stderr
