import os
import re
import shutil
import signal
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

# Before anything imports the client: this process never uses ROS. Tests that need it run scripts of their own.
os.environ["AMBF_ROS"] = "off"
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
for name in ("AMBF_ENDPOINT", "AMBF_TRANSPORT", "AMBF_ROOT_PATH", "ROS_VERSION", "CYCLONEDDS_URI", "DISPLAY"):
    os.environ.pop(name, None)
# Under nohup, or in the background, the processes that the tests start would inherit deafness to these.
signal.signal(signal.SIGHUP, signal.SIG_DFL)
signal.signal(signal.SIGINT, signal.default_int_handler)

import pytest  # noqa: E402
from hypothesis import HealthCheck, settings  # noqa: E402

import devices  # noqa: E402
import ros  # noqa: E402
from adf import ARM, CORPUS, attached, body, box, ghost, joint, rays, write_model  # noqa: E402
from ambf_sim import AmbfError, World  # noqa: E402
from ambf_sim.registry import DEVICES  # noqa: E402
from ambf_sim.render import headless  # noqa: E402
from processes import Simulator, run, wait_until  # noqa: E402
from screens import Screen  # noqa: E402

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

LONGEST_FILES = {"test_operations", "test_gallbladder", "test_transports"}


def pytest_addoption(parser):
    parser.addoption("--fail-on-skip", action="store_true", help="count a skipped test as a failure")


def pytest_collection_modifyitems(items):
    """Files go to the workers in this order. A long one near the end would leave one of them idle."""
    counts = Counter(item.path for item in items)
    items.sort(key=lambda item: (item.path.stem not in LONGEST_FILES, -counts[item.path]))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    report = yield
    if report.skipped and item.config.getoption("--fail-on-skip"):
        report.outcome, report.longrepr = "failed", f"skipped, which is not allowed here: {report.longrepr[2]}"
    return report


@pytest.fixture(scope="session", autouse=True)
def mesh_cache(request):
    """Kept between runs, but apart from the user's own."""
    os.environ.setdefault("AMBF_CACHE_DIR", str(request.config.cache.mkdir("meshes")))


@pytest.fixture
def corpus():
    if not CORPUS.is_dir():
        pytest.skip(f"the corpus of real models is not at {CORPUS}; see docs/development.md")
    return CORPUS


@pytest.fixture
def opengl():
    try:
        with headless.current():
            pass
    except AmbfError as error:
        pytest.skip(str(error))


@pytest.fixture
def screen():
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        pytest.skip("needs Xvfb and xdotool; .ci/run installs them")
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1000x900x24", "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        yield Screen(f":{server.stdout.readline().strip()}")
        server.terminate()


@pytest.fixture
def model_file(tmp_path):
    """Writes a model from dicts of bodies and joints."""
    paths = (tmp_path / f"model{number}.yaml" for number in range(10_000))
    return lambda *arguments, **header: write_model(next(paths), *arguments, **header)


@pytest.fixture
def build(model_file):
    """A world that holds one model."""
    worlds = []

    def make(bodies, joints=None, gravity=(0, 0, -9.81), **header):
        worlds.append(World(gravity=gravity))
        worlds[-1].load(model_file(bodies, joints, **header))
        return worlds[-1]

    yield make
    for world in worlds:
        world.close()


@pytest.fixture
def socket_folder():
    """pytest's own folders have paths too long for a socket."""
    folder = Path(tempfile.mkdtemp(prefix="ambf-test-"))
    yield folder
    shutil.rmtree(folder)


@pytest.fixture(scope="session")
def limp_arm(tmp_path_factory):
    """The bundled arm without its brakes, so that it shows when a command has ended."""
    path = tmp_path_factory.mktemp("limp") / ARM.name
    path.write_text(ARM.read_text().replace("  brake: true\n", ""))
    return path


@pytest.fixture
def start(socket_folder, limp_arm):
    """Starts `ambf_simulator` with these flags, on a socket of its own. If they name no model, it loads that arm."""
    simulators = []

    def launch(*flags, **environment):
        flags += ("-a", limp_arm) * (
            not any(str(flag).startswith(("-a", "-l", "--la", "--load_m", "--start-from")) for flag in flags)
        )
        simulators.append(Simulator(socket_folder / f"{len(simulators)}.sock", flags, environment))
        return simulators[-1]

    yield launch
    for simulator in simulators:
        simulator.close()


@pytest.fixture
def idle_master(tmp_path):
    ros.require_ros1()
    master = ros.Master(tmp_path)
    yield master
    master.stop()


@pytest.fixture
def master(idle_master):
    idle_master.start()
    return idle_master


@pytest.fixture
def on_ros(master, start):
    def launch(*flags):
        simulator = start(*flags, **master.environment)
        master.wait_for_bridge()
        return simulator

    return launch


@pytest.fixture
def on_ros2(start):
    return lambda *flags: start(*flags, **ros.ros2_environment())


@pytest.fixture(scope="session")
def colcon_build(tmp_path_factory):
    """The variables with which the rclpy peer finds `ambf_msgs`, built as docs/ros.md says."""
    prefix, workspace = ros.peer_python("ros2").parents[1], tmp_path_factory.mktemp("colcon")
    assert run("ambf", "messages", workspace / "src").returncode == 0
    return ros.build_with_colcon(prefix, workspace)


@pytest.fixture
def rig(model_file):
    """Without gravity: a free ball, a marker, and a chain of three sliders."""
    bodies = {
        "ball": body(2.0),
        "marker": body(0, (1, 2, 3), (0.1, 0.2, 0.3)),
        "base": body(0),
        "hidden": body(passive=True),
    }
    bodies |= {f"link{n}": body() for n in (1, 2, 3)}
    parents = ["base", "link1", "link2"]
    joints = {
        f"j{n}": joint("prismatic", parents[n], f"link{n + 1}", axis=[float(n == axis) for axis in range(3)])
        for n in range(3)
    }
    return model_file(bodies, joints, gravity={"x": 0, "y": 0, "z": 0})


@pytest.fixture
def workshop(model_file):
    """For the bundled floor: a crate under a hoist that has every kind of sensor, and a second crate beside it."""
    bodies = {"gantry": body(0, (0, 0, 0.5)), "hoist": body(2, (0, 0, 0.5))}
    bodies |= {"crate": box(at=(0, 0, 0.05)), "crate2": box(at=(0.3, 0, 0.05))}
    sensors = {
        "eye": attached("Proximity", "hoist", array=rays((0, 0, -1), (0, 0, 1)), range=0.8),
        "skin": attached("Contact", "crate"),
        "cell": {"type": "ForceTorque", "joint": "lift"},
        "gyro": attached("IMU", "hoist", rpy=(0, 0, 1), noise={"angular velocity": 0.001}),
    }
    return model_file(
        bodies,
        {"lift": joint("prismatic", "gantry", "hoist", axis=(0, 0, 1), limits=(0, 1))},
        sensors=sensors,
        actuators={"hook": attached("Constraint", "hoist", (0, 0, -0.2))},
        ghost_objects={"zone": ghost((0.5, 0.2, 0.04), (0.15, 0, -0.45), parent="gantry")},
    )


@pytest.fixture(scope="session")
def vendor_libraries(tmp_path_factory):
    if not shutil.which("cc"):
        pytest.skip("needs a C compiler for the stand-in devices; .ci/run installs one")
    return devices.build_libraries(tmp_path_factory.mktemp("libraries"))


@pytest.fixture
def hardware(vendor_libraries, tmp_path, monkeypatch):
    made = devices.Hardware(vendor_libraries, tmp_path)
    for name, value in made.environment.items():
        monkeypatch.setenv(name, value)
    yield made
    made.close()


@pytest.fixture
def hand(hardware, monkeypatch):
    monkeypatch.setitem(DEVICES._factories, "streamed", devices.Streamed)
    return hardware.hands[0]


@pytest.fixture
def wire_up(hardware, tmp_path, monkeypatch):
    """Connects devices, as blocks or from a file, to a world in this process."""
    rigs = []

    def make(world, *blocks, file=None, **options):
        rigs.append(devices.Rig(world, hardware, file or devices.write_devices(tmp_path, *blocks), **options))
        for module in ("steering", "hydra", "topics"):
            monkeypatch.setattr(f"ambf_sim.devices.drivers.{module}.time", rigs[-1])
        rigs[-1].connect()
        return rigs[-1]

    yield make
    for rig in rigs:
        rig.close()


@pytest.fixture
def teleoperate(hardware, start, tmp_path):
    """Starts a simulator with these blocks as its devices and forces on, and waits until they follow."""
    watchers = []

    def launch(blocks, *flags, **environment):
        file = devices.write_devices(tmp_path, *blocks)
        simulator = start("--input_devices_file", file, "-n", len(blocks), "-e1", *flags, **environment)
        wait_until(lambda: "Clients connect" in simulator.log, "the simulator", 120)
        assert "skipped" not in simulator.log
        watchers.append(watcher := devices.Watcher(simulator.endpoint))
        # An arm that cannot have forces says "forces" only for a moment, which may be over.
        settled = re.compile("forces|no gravity compensation").search
        wait_until(lambda: all(settled(watcher[n]["status"]) for n in range(len(blocks))), "the devices")
        return simulator, watcher

    yield launch
    for watcher in watchers:
        watcher.close()
