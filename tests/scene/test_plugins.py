"""Plugins, and the sensor, actuator and device types that others add."""

import logging
import shutil
import subprocess
import sys
import textwrap

import numpy as np
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from adf import ROOT, attached, body, named
from ambf_sim import AmbfError, CommandError, DescriptionError, World
from ambf_sim.extend import CustomActuator, CustomSensor, Parameter, Plugin, register
from processes import run, wait_until

EXAMPLE = ROOT / "examples" / "altimeter"
HEAD = "from ambf_sim.extend import *\n"
RECORDER = """
class Recorder(Plugin):
    parameters = {"tag": Parameter(str)}

    def note(self, *what):
        self.log.info("%s", " ".join(map(str, (self.settings["tag"], *what))))

    def init(self, owner, description):
        self.note("init", type(owner).__name__, description.get("own key"), len(self.world.bodies))

    def physicsUpdate(self, dt): self.note("step", dt, self.world.time)
    def reset(self): self.note("reset")
    def close(self): self.note("close")
    def onModelAdd(self, model): self.note("+model", model.name)
    def onModelRemoval(self, model): self.note("-model", model.name)
    def onObjectAdd(self, added): self.note("+", added.identifier)
    def onObjectRemoval(self, removed): self.note("-", removed.identifier)
"""


def write_plugin(folder, source, name="p.py"):
    (folder / name).write_text(HEAD + textwrap.dedent(source))
    return folder / name


def tagged(tag):
    return [{"name": "recorder", "filename": "p.py", "tag": tag}]


def test_hooks_run_at_every_level_in_ambfs_order(tmp_path, model_file, caplog):
    caplog.set_level(logging.INFO)
    write_plugin(tmp_path, RECORDER)
    model = model_file({"a": body(plugins=tagged("object"), own_key=[1.5, 2, "x"])}, plugins=tagged("model"))
    (tmp_path / "world.yaml").write_text(yaml.dump({"plugins": tagged("world")}))
    launch = {"world config": "world.yaml", "multibody configs": [model.name], "plugins": tagged("simulator")}
    (tmp_path / "launch.yaml").write_text(yaml.dump(launch))

    def notes():
        said = caplog.messages
        caplog.clear()
        return said

    with World(allow_plugins=True) as world:
        world.load_launch(tmp_path / "launch.yaml", [0])
        assert notes() == [
            *("world init World None 1", "model init Model None 1", "world +model model0"),
            *("object init RigidBody [1.5, 2, 'x'] 1", "world + a", "model + a", "simulator init World None 1"),
        ]
        world.step(2)
        world.reset(bodies_only=True)
        world.reset()
        tags = ("world", "model", "object", "simulator")
        assert notes() == [
            f"{tag} {what}" for what in ("step 0.001 0.001", "step 0.001 0.002", "reset") for tag in tags
        ]
        world.remove("model0")
        assert notes() == [
            *("object close", "world - a", "model - a", "simulator - a"),
            *("model close", "world -model model0", "simulator -model model0"),
        ]
    world.close()
    assert notes() == ["world close", "simulator close"]


def test_python_beside_a_model_runs_only_when_allowed(tmp_path, model_file, start, caplog):
    write_plugin(tmp_path, f"open({str(tmp_path / 'ran')!r}, 'w').close()\nclass P(Plugin): pass", "P.PY")
    entries = [
        {"name": "p", "filename": "p.py"},
        {"name": "P"},
        {"name": "P:P"},
        {"name": "q", "filename": "P.PY/../q.so"},
    ]
    model = model_file({"a": body(plugins=entries)})
    with World() as world:
        world.load(model)
    assert "--allow-plugins" in caplog.text and "--allow-plugins" in run("ambf", "check", model, cwd=tmp_path).stderr
    start("-a", model).wait_for("Clients connect")
    assert not (tmp_path / "ran").exists()
    start("-a", model, "--allow-plugins").wait_for("Clients connect")
    assert (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("source", "keys", "problem"),
    [
        ("def broken(:", {}, "SyntaxError"),
        ("import sys; sys.exit(3)", {}, "p.py:2 (SystemExit: 3)"),
        ("class A(Plugin): pass\nclass B(Plugin): pass", {}, "It has 'A', 'B'"),
        ("class P(Plugin):\n def physics_update(self, dt): pass", {}, "The hook's name is physicsUpdate"),
        ("class P(Plugin):\n def init(self, owner, description): return 0", {}, "gave up"),
        ("class P(Plugin):\n def physicsUpdate(self, dt): 1 / 0", {}, "p.py:3 (ZeroDivisionError"),
        ("class P(Plugin): parameters = {'gain': Parameter(1.0, most=2)}", {"gain": 3}, "up to 2, not '3'"),
        ("class P(Plugin): parameters = {'gain': Parameter(1.0)}", {"gian": 3}, "Did you mean 'gain'"),
        ("", {"filename": "absent.py"}, "there is no file"),
        ("", {"filename": "libp.so"}, "C++ plugins cannot be loaded"),
    ],
)
def test_a_plugin_that_fails_is_reported_once_and_the_rest_go_on(tmp_path, model_file, caplog, source, keys, problem):
    write_plugin(tmp_path, source)
    write_plugin(tmp_path, "class Push(Plugin):\n def physicsUpdate(self, dt): self.owner.set_twist((1, 0, 0))", "q.py")
    plugins = [{"name": "p", "filename": "p.py"} | keys, {"name": "q", "filename": "q.py"}]
    with World(allow_plugins=True) as world:
        world.load(model_file({"a": body(plugins=plugins)}))
        world.step(3)
        assert named(world, "a").linear_velocity[0] == pytest.approx(1)
    assert len(caplog.messages) == 1 and problem in caplog.text


class Counter(Plugin):
    parameters = {"first count": Parameter(0)}

    def init(self, owner, description):
        self.counts = [self.settings["first count"]]
        self.world.variables.define("count", Parameter(0), lambda: self.counts[0])

    def physicsUpdate(self, dt):
        self.counts[0] += 1

    def save(self):
        return self.counts

    def restore(self, saved):
        self.counts = saved


class Thruster(CustomActuator):
    parameters = {"thrust": Parameter(float, unit="N"), "burn": Parameter(100)}

    def reset(self):
        self.left = self.settings["burn"]

    def act(self):
        self.push(self.body, self.frame[:3, 0] * self.settings["thrust"] * (self.left > 0))
        self.left -= 1

    def save(self):
        return self.left

    def restore(self, saved):
        self.left = saved


class Dice(CustomSensor):
    size = 2

    def read(self):
        assert self.world.time < 0.2, "too late"
        return self.random().random(), self.random(is_fixed=True).random()


@pytest.fixture
def rocket(build):
    register("Thruster", Thruster)
    register("dice", Dice)
    actuators = {"jet": attached("thruster", "ball", rpy=(0, 0, np.pi / 2), thrust=10)}
    sensors = {"a": attached("DICE", "ball"), "b": attached("Dice", "ball")}
    return lambda: build({"ball": body(0.5)}, gravity=(0, 0, 0), actuators=actuators, sensors=sensors)


def test_own_types_and_plugins_act_and_come_back_from_a_snapshot_file(rocket, tmp_path):
    world, other = rocket(), rocket()
    for each in (world, other):
        each.add_plugin(Counter, first_count=5)
    world["jet"].actuate()
    world.step(40)
    world.snapshot().save(tmp_path / "saved")
    other.restore(tmp_path / "saved")
    for each in (world, other):
        each.step(110)
        assert each["ball"].linear_velocity == pytest.approx((0, 2, 0), abs=1e-9) and each.variables["count"] == 155
    assert np.array_equal(world["/ambf/env/a"].measurements, other["/ambf/env/a"].measurements)


class Wingtip(CustomActuator):
    def act(self):
        self.push(self.body, (0, 3, 0), at=self.frame[:3, 3])


def test_a_push_at_a_point_turns_the_body_and_that_point_has_its_own_velocity(build):
    register("Wingtip", Wingtip)
    world = build({"ball": body(2)}, gravity=(0, 0, 0), actuators={"tip": attached("Wingtip", "ball", (0.5, 0, 0))})
    world["tip"].actuate()
    world.step()
    frame, velocity, spin = world["tip"].motion()
    turning = 0.5 * 3 * world.timestep / np.asarray(world["ball"].inertia).flat[-1]
    assert frame == pytest.approx(world["tip"].frame) and spin == pytest.approx((0, 0, turning))
    angle = turning * world.timestep
    around = 0.5 * turning * np.array((-np.sin(angle), np.cos(angle), 0))
    assert velocity - around == pytest.approx((0, 3 / 2 * world.timestep, 0), abs=1e-9)


def test_each_sensor_has_its_own_noise_and_a_failure_gives_nan_until_a_reset(rocket, caplog):
    world = rocket()
    a, b = world["/ambf/env/a"], world["/ambf/env/b"]
    first = a.measurements
    world.step()
    assert a.measurements[0] != first[0] and a.measurements[1] == first[1] != b.measurements[1]
    world.variables["seed"] = 1
    assert a.measurements[1] != first[1]
    world.step(200)
    assert np.isnan([a.measurements, a.measurements]).all() and len(caplog.messages) == 1 and "too late" in caplog.text


def test_a_duplicate_name_and_bad_keys_are_refused(rocket, build):
    for name in ("dice", "IMU"):
        with pytest.raises(CommandError, match="already a sensor type"):
            register(name, type("Other", (Dice,), {}))
    for keys, problem in (({}, "needs a value for 'thrust'"), ({"thrust": "1,5"}, "must be a number, in N, not '1,5'")):
        with pytest.raises(DescriptionError, match=problem):
            build({"ball": body()}, actuators={"jet": attached("Thruster", "ball", **keys)})


CELL = """
class Constant(CustomSensor):
    def read(self):
        return {}

register("constant", Constant)
"""


def test_a_notebooks_cell_can_run_again_with_an_edited_class(build):
    notebook, readings = {"__name__": "__main__"}, []
    for value in (1.0, 2.0):
        exec(HEAD + CELL.format(value), notebook)
        readings += [*build({"ball": body()}, sensors={"probe": attached("Constant", "ball")})["probe"].measurements]
    assert readings == [1.0, 2.0]


def test_add_plugin_takes_a_file_also_after_it_has_been_edited(build, tmp_path):
    world, path = build({"ball": body()}), tmp_path / "my plugin.py"
    for value, file in ((1, path), (2, str(path))):
        text = CELL.replace("constant", "constant of a file") + "class Mine(Plugin):\n    value = {0}\n"
        path.write_text(HEAD + text.replace("{}", "0").format(value))
        assert world.add_plugin(file).value == value
    with pytest.raises(AmbfError, match=r"there is no file .*absent.py"):
        world.add_plugin(tmp_path / "absent.py")


PLAIN = st.none() | st.booleans() | st.floats() | st.integers() | st.text("01-.,einf[ ]x", max_size=6)


@given(
    st.sampled_from([True, 0, 0.0, "", (0.0, 0.0, 0.0), []]),
    PLAIN | st.lists(PLAIN, max_size=3) | st.dictionaries(st.sampled_from("xyz"), PLAIN),
)
def test_a_parameter_gives_its_own_type_or_refuses(default, value):
    with World() as world:
        world.variables.define("v", Parameter(default, least=-5, most=5))
        try:
            world.variables["v"] = value
        except AmbfError:
            assert world.variables["v"] == default
        kept = world.variables["v"]
        assert type(kept) is type(default) and (isinstance(kept, str | list) or (np.abs(kept) <= 5).all())


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The example package, built by pip; and beside it one with a driver and a broken sensor type."""
    folder = tmp_path_factory.mktemp("packages")
    source = shutil.copytree(EXAMPLE, folder / "source")
    options = "--quiet", "--no-deps", "--no-index", "--no-build-isolation", "--target", folder / "site"
    subprocess.run([sys.executable, "-m", "pip", "install", *options, source], check=True, capture_output=True)
    (info := folder / "site" / "odd-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: odd\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[ambf_sim.sensors]\nbroken = absent:B\n[ambf_sim.devices]\nrod = odd:Rod\n")
    (folder / "site" / "odd.py").write_text(
        f"{HEAD}from ambf_sim.devices import *\n"
        "class Rod(Driver):\n names = ('Rod',)\n parameters = {'length': Parameter(1.0, least=0)}\n"
        " def open(self): raise DeviceError(f'it is {self.settings[\"length\"]} long')\n"
    )
    return {"PYTHONPATH": str(folder / "site")}


def test_an_installed_package_adds_a_sensor_that_publishes_and_a_plugin(installed, start):
    simulator = start("-a", EXAMPLE / "drop.yaml", "--lock-step", **installed)
    client = simulator.client()
    world, sensor, ball = client.get_world_handle(), client.get_obj_handle("height"), client.get_obj_handle("ball")
    world.step(400)
    assert sensor.get_all_measurements() == pytest.approx([ball.get_pos().z], abs=0.005)
    assert world.get_variable("falls") == 0
    world.step(200)
    assert world.get_variable("falls") == 1 and ball.get_pos().z > 1.5
    assert "altimeter\n  noise: a number from 0, in m; default 0. The standard" in world.console("types")
    assert "warning" not in simulator.log


def test_check_validates_a_packages_keys_and_lists_the_known_types(installed, tmp_path):
    text, paths = (EXAMPLE / "drop.yaml").read_text(), []
    changes = [("Altimeter", "Altimetre"), ("0.001", "-1"), ("0.5}", "low}"), ("Altimeter", "broken")]
    device = "input devices: [D]\nD: {hardware name: Rod, root link: ball, length: %s}"
    for content in (*(text.replace(*change) for change in changes), device % -1, device % 2.5):
        paths.append(tmp_path / f"{len(paths)}.yaml")
        paths[-1].write_text(content)
    said = run("ambf", "check", *paths, **installed).stderr.splitlines()
    assert len(said) == 5 and all(f"{number}.yaml:" in line for number, line in enumerate(said))
    assert "'height', key 'type'" in said[0] and "'imu'" in said[0] and "Did you mean 'altimeter'" in said[0]
    assert "must be a number from 0" in said[1] and "key 'plugins[0].below'" in said[2]
    assert "No module named 'absent'" in said[3] and "key 'length'" in said[4]
    assert "it is 2.5 long" in run("ambf", "devices", "--input_devices_file", paths[-1], **installed).stdout


def test_the_page_on_extending_shows_the_package():
    page = (ROOT / "docs" / "extending.md").read_text()
    assert all((EXAMPLE / name).read_text() in page for name in ("pyproject.toml", "ambf_altimeter.py", "drop.yaml"))


def test_a_file_given_by_flag_adds_types_changes_the_world_and_gets_the_viewers_events(
    start, screen, tmp_path, model_file
):
    source = """
    class Clock(CustomSensor):
        def read(self): return self.world.time

    register("clock", Clock)

    class Host(Plugin):
        def init(self, owner, description):
            self.world.variables.define("seen", Parameter([]))
            self.bodies = len(self.world.bodies)

        def physicsUpdate(self, dt):
            if self.bodies == len(self.world.bodies) == 2:
                self.world.load("four_bar")

        def viewerInit(self): self.seen = set()

        def note(self, event):
            if event not in self.seen:
                self.seen.add(event)
                self.client.get_world_handle().set_variable("seen", sorted(self.seen))

        def graphicsUpdate(self): self.note("frame")
        def keyboardUpdate(self, window, key, scancode, action, mods): self.note(f"key{key}")
        def mouseBtnsUpdate(self, window, button, action, modes): self.note(f"button{button}")
        def mousePosUpdate(self, window, x_pos, y_pos): self.note("motion")
        def mouseScrollUpdate(self, window, x_pos, y_pos): self.note(f"scroll{y_pos:g}")
    """
    model = model_file({"post": body(0)}, sensors={"watch": attached("Clock", "post")})
    plugins = f"{write_plugin(tmp_path, source)},libold.so,absent"
    simulator = start("-g1", "-a", model, "--plugins", plugins, **screen.environment)
    client = simulator.client()
    world = client.get_world_handle()
    wait_until(lambda: "frame" in world.get_variable("seen"), "a frame", 120)
    assert client.get_obj_handle("watch").get_measurement(0) > 0 and client.get_obj_handle("four_bar/crank")
    assert "C++ plugins cannot" in simulator.log and "'absent': no installed plugin" in simulator.log
    xdo = ["xdotool", "mousemove", "700", "200", "mousemove", "710", "210", "click", "1", "click", "4", "key", "j"]
    subprocess.run(xdo, env=screen.environment, check=True)
    wait_until(lambda: world.get_variable("seen") == ["button0", "frame", "key74", "motion", "scroll1"], "the events")
