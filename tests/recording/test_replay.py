"""Recordings are simulated again bit for bit, or say why not."""

import contextlib
import os
import struct

import numpy as np
import pytest
from rosbags import rosbag1

import soft
from adf import CAR, ROOT, attached, body, box, state_of
from ambf_sim import CommandError, DivergenceError, World
from ambf_sim.extend import CustomActuator, Plugin, Port, register
from ambf_sim.recording.formats.reading import read_bag
from ambf_sim.recording.replay import Replay
from bags import messages_of
from pictures import camera, model_with
from processes import run
from whole_recordings import FORMATS, events_in, verdict_of


class Thruster(CustomActuator):
    inputs = {"force": Port(3), "kick": Port(1, is_held=False)}

    def reset(self):
        self.kicks = 0.0

    def receive(self, name, values):
        self.kicks += values[0]

    def act(self):
        self.push(self.body, np.add(self.commands.get("force", 0), (0, 0, self.kicks)))

    def save(self):
        return self.kicks

    def restore(self, saved):
        self.kicks = saved


register("recorded thruster", Thruster)


class Shaker(Plugin):
    """No second run would get the same numbers from it."""

    def physicsUpdate(self, dt):
        self.world["crate2"].set_wrench(np.random.default_rng().normal(size=3))


def copy_bag(source, target, change):
    """With another writer. `change` is given a topic and a message's bytes, and returns those to write, or None."""
    with rosbag1.Reader(source) as reader, rosbag1.Writer(target) as writer:
        connections = {
            each.topic: writer.add_connection(each.topic, each.msgtype, msgdef=each.msgdef.data, md5sum=each.digest)
            for each in reader.connections
        }
        for channel, time, data in read_bag(source):
            if changed := change(channel.topic, data):
                writer.write(connections[channel.topic], time, changed)
    return target


@pytest.fixture
def pushed(rig, tmp_path):
    """A bag of 0.3 s, in which a force of 1.25 N begins at 0.12 s."""
    with World() as world:
        world.load(rig)
        with world.record(path := tmp_path / "pushed.bag"):
            world.step(120)
            world["ball"].set_wrench((1.25, 0, 0))
            world.step(180)
    return path


def random_run(world, random, late_file):
    """Commands of every sort, and reads between them. Some are refused."""

    def vector(size=1.0):
        return size * random.normal(size=3)

    def pick(*choices):
        return choices[random.integers(len(choices))]

    def load_or_remove():
        world.remove(late.pop()) if late else late.append(world.load(late_file))

    def restore():
        world.restore(saved[-1]) if saved and random.random() < 0.6 else saved.append(world.snapshot())

    late, saved, crate, arm, radio = [], [], world["/ambf/env/crate"], world["PSM1"], world["radio"]
    lift = world.joints["/ambf/env/lift"]
    commands = [
        lambda: lift.command(pick("position", "velocity", "effort"), random.random()),
        lift.release,
        lambda: world.joint_set([lift]).place([random.random()]),
        lambda: crate.set_wrench(vector(5), vector(0.01)),
        lambda: crate.set_twist(vector(0.1)),
        lambda: crate.set_pose(crate.position + vector(0.01)),
        lambda: world["gantry"].set_pose(np.add(vector(0.01), (0, 0, 0.5))),
        crate.release,
        lambda: arm.servo_jp(arm.measured_jp() + 0.01 * random.normal(size=6)),
        lambda: arm.move_jp(arm.measured_jp() + 0.05 * random.normal(size=6)),
        lambda: arm.servo_cp(arm.measured_cp()),
        lambda: arm.servo_jf(0.01 * random.normal(size=6)),
        lambda: world["hook"].actuate(pick(crate, "crate2", "sheet", "hoist")),
        lambda: world["hook"].actuate_from_sensor("/ambf/env/eye"),
        world["hook"].release,
        lambda: world["jet"].command(*pick(("force", vector()), ("force", None), ("kick", [random.random()]))),
        lambda: world["car/drive"].set_power({2: 5 * random.random()}),
        lambda: radio.say(pick(crate, "crate2"), f"näher {random.random()}"),
        lambda: radio.hear(pick(crate, "crate2")),
        lambda: world.move(pick("sheet", "lens"), vector(0.01)),
        lambda: world.move("rocket", vector(0.01)),
        lambda: world.vary(crate, mass=0.5 + random.random(), color=(random.random(), 0, 0)),
        lambda: world.variables.__setitem__(*pick(("gravity", (*vector()[:2], -9)), ("seed", int(random.integers(9))))),
        lambda: world.variables.__setitem__("channels.radio.loss", random.random() / 2),
        lambda: world.reset(bodies_only=pick(True, False)),
        world.release,
        restore,
        load_or_remove,
        lambda: world.node("post").reparent(pick("/", "gantry")),
        lambda: world.node("lens").reparent(pick("/", crate)),
        lambda: world["lens"].set_parameters(near_plane=0.01 + random.random() / 10),
        lambda: world.add_plugin(Shaker),
        lambda: pick(crate, world["sheet"]).pull_point(1, vector(0.001), vector(0.05)),
        lambda: (crate.let_go(1), world["sheet"].let_go(1)),
        lambda: world.show_points("marks", random.normal(size=(5, 3))),
    ]
    reads = [
        lambda: state_of(world),
        lambda: (lift.effort, lift.reaction),
        lambda: world["/ambf/env/eye"].measurements,
        lambda: world["cell"].wrench,
        lambda: world["zone"].sensed,
        lambda: world["sheet"].positions,
        lambda: world.cast_rays([(0, 0, 2)], [(0, 0, -1)]),
        arm.measured_cp,
    ]
    for index in [*random.permutation(len(commands)), *random.integers(len(commands), size=40)]:
        with contextlib.suppress(CommandError):
            commands[index]()
        for _ in range(random.integers(3)):
            pick(*reads)()
        try:
            world.step(pick(0, 0, 1, 3, 17))
        except DivergenceError:
            world.release()
            world.reset()


def all_of(world):
    shown = [each.positions.tolist() for each in world.soft_bodies.values()]
    held = world["hook"].held
    return (
        state_of(world).tolist(),
        shown,
        world.time,
        world["jet"].kicks,
        held and held.name,
        world["radio"].save_state(),
    )


@pytest.mark.parametrize("seed", range(int(os.environ.get("AMBF_TEST_SEEDS", 4))))
def test_random_commands_and_reads_replay_exactly(workshop, model_file, tmp_path, seed):
    path, random = tmp_path / f"run.{('bag', 'mcap')[seed % 2]}", np.random.default_rng(seed)
    extras = model_file(
        {"post": body(0, (1, 1, 0)), "rocket": box(at=(2, 2, 0.05))},
        actuators={"jet": attached("recorded thruster", "rocket")},
        soft_bodies={"sheet": soft.cloth((0.05, 0.05), at=(0.1, 0.2, 0.02), element_size=0.0125)},
        channels={"radio": {"jitter": 0.01}},
    )
    with World() as world:
        world.load_launch(ROOT / "launch" / "launch.yaml")
        for file in (workshop, extras, "psm", CAR, model_with(model_file, {}, cameras={"lens": camera((1, 0, 1))})):
            world.load(file)
        late_file = model_file({"late": box(at=(-1, 0, 0.3))})
        if seed % 4 > 1:  # so that the first state has commands in force
            random_run(world, random, late_file)
        with world.record(path):
            random_run(world, random, late_file)
        with Replay(path) as replay:
            verdict = replay.run()
            assert verdict.is_same, verdict.text
            assert all_of(replay.world) == all_of(world)
    commands = {each.command for each in events_in(path)}
    assert {"set", "crtk", "say", "move", "vary", "variable", "reset", "change", "pull", "input", "drive"} <= commands


def test_fluid_that_pushes_on_a_link_replays_exactly(tmp_path):
    """Its push is held for several steps, and Bullet finds the lever from frames that each reading renews."""
    with World() as world:
        world.load("suction")
        with world.record(path := tmp_path / "rinse.mcap"):
            world["psm1/irrigation"].actuate()
            world.step(50)
    assert verdict_of(path).is_same


def test_thinned_states_leave_the_replay_whole(rig, tmp_path):
    with World() as world:
        world.load(rig)
        with world.record(path := tmp_path / "run.mcap", state_rate=250):
            for tick in range(10):
                world["ball"].set_wrench((tick + 1, 0, 0))
                world.step()
    assert [state.sim_step for _, state in messages_of(path)["/ambf/env/ball/State"]] == [0, 4, 8]
    assert verdict_of(path) == (True, "It came out the same, bit for bit: 10 steps (0.010 s) and 10 commands.")


def test_a_changed_command_is_reported_with_its_time_and_object(pushed, tmp_path):
    assert (
        run("ambf", "replay", pushed).stdout
        == "It came out the same, bit for bit: 300 steps (0.300 s) and 1 command.\n"
    )
    changed = copy_bag(pushed, tmp_path / "changed.bag", lambda topic, data: data.replace(b"[1.25,", b"[1.26,"))
    result = run("ambf", "replay", changed)
    assert result.returncode == 1
    assert result.stdout.startswith("It was the same up to 0.100 s. It differs by 0.150 s, in '/ambf/env/ball'.")


def test_a_recording_that_lacks_messages_cannot_be_exact(pushed, tmp_path):
    filtered = copy_bag(pushed, tmp_path / "a.bag", lambda topic, data: None if "Events" in topic else data)
    assert verdict_of(filtered) == (
        False,
        "It was the same up to 0.100 s. It cannot be exact: messages after 0.100 s are missing from it.",
    )
    endless = struct.pack("<Q", 10**15)
    far = copy_bag(pushed, tmp_path / "b.bag", lambda topic, data: endless + data[8:] if "Digests" in topic else data)
    assert "are missing" in verdict_of(far).text
    bare = copy_bag(pushed, tmp_path / "c.bag", lambda topic, data: None if "Digests" in topic else data)
    assert not verdict_of(bare).is_same


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        (b'"timestep"', b'"timestop"', "its first state is damaged"),
        (b'"wrench"', b"[[[[[[[[", "its command 'set' at 0.120 s is damaged"),
        (b"\x03\0\0\0set", b"\x03\0\0\0run", "has no command 'run'"),
    ],
)
def test_damage_is_named(pushed, tmp_path, old, new, expected):
    result = run("ambf", "replay", copy_bag(pushed, tmp_path / "a.bag", lambda topic, data: data.replace(old, new)))
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert expected in result.stderr


def test_the_readable_part_of_a_cut_file_replays(pushed, caplog):
    pushed.write_bytes(pushed.read_bytes()[: pushed.stat().st_size // 2])
    assert verdict_of(pushed).is_same and "is cut short" in caplog.text


@FORMATS
def test_a_newer_format_and_an_older_one_say_so(tmp_path, name):
    with World() as world, world.record(path := tmp_path / name):
        pass
    path.write_bytes(
        path.read_bytes().replace(b"recording=2", b"recording=3").replace(b"n\1\0\0\x002", b"n\1\0\0\x003")
    )
    assert "version 3, and this release reads up to 2" in run("ambf", "plot", path).stderr
    older = run("ambf", "replay", ROOT / "tests" / "stored" / "recordings" / f"version1{path.suffix}")
    assert older.returncode == 1 and "has no first state" in older.stderr


def test_a_command_that_no_file_can_hold_is_owned_up_to(tmp_path, caplog):
    with World() as world:
        world.load("psm")
        with world.record(path := tmp_path / "run.bag"):
            world.step(60)
            world.scene.show_points("marks", [range(3)], parent=None, size=None, color=None)
            world.step(60)
    assert "cannot be replayed exactly" in caplog.text
    verdict = verdict_of(path)
    assert not verdict.is_same and "cannot be exact: at 0.060 s it lacks the command 'show points'" in verdict.text


def test_a_run_that_diverges_replays(rig, tmp_path):
    with World() as world:
        world.load(rig)
        with world.record(path := tmp_path / "run.mcap"):
            world["ball"].set_wrench((1e12, 0, 0))
            with pytest.raises(DivergenceError):
                world.step(500)
            world.release()
            world.reset()
            world.step(70)
    assert verdict_of(path).is_same


def test_a_plugin_that_a_recorded_model_names_is_not_run(model_file, tmp_path):
    witness, file = tmp_path / "ran", tmp_path / "nosy.py"
    file.write_text(f"from ambf_sim.extend import Plugin\nopen({str(witness)!r}, 'w')\nclass Nosy(Plugin): pass\n")
    with World(allow_plugins=True) as world:
        world.load(model_file({"ball": body()}, plugins=[{"name": "Nosy", "filename": file.name}]))
        with world.record(path := tmp_path / "run.bag"):
            world.step(10)
    witness.unlink()
    assert run("ambf", "replay", path).returncode == 0 and not witness.exists()
