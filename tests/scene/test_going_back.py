"""What a reset, a restore, a refused restore or a removal must not leave behind."""

from dataclasses import replace

import numpy as np
import pytest

from adf import attached, body, box, joint, joint_of, state_of
from ambf_sim import AmbfError, Snapshot, World
from ambf_sim.extend import CustomSensor, Parameter, register
from ambf_sim.scene.variations import Variation
from journals import Tape
from soft import tissue

COUNTER = """
from ambf_sim.extend import Plugin

class Counter(Plugin):
    count = 0
    def physicsUpdate(self, dt): self.count += 1
    def save(self): return self.count
    def restore(self, saved): self.count = saved
"""


class Peeking(CustomSensor):
    def read(self):
        return 0

    def restore(self, saved):
        self.height = self.body.position[2]


def turned_and_braked(build, **more):
    """A world whose joint has been braked away from where it began, and its first snapshot."""
    register("peeking", Peeking)
    hinge = joint("revolute", "post", "bar", brake=True, controller={"P": 50, "I": 0, "D": 1})
    world = build({"post": body(0), "bar": body()}, {"hinge": hinge}, gravity=(0, 0, 0), **more)
    first = world.scene.capture()
    joint_of(world, "hinge").set_position(1.0)
    world.step(500)
    world.release()
    assert joint_of(world, "hinge").position > 0.9
    world.snapshot()
    return world, first


def test_a_brake_holds_where_a_reset_puts_its_joint_though_a_grasp_is_reset_too(build):
    world, _ = turned_and_braked(build, actuators={"hook": attached("constraint", "post")})
    world.reset()
    world.step(500)
    assert joint_of(world, "hinge").position == pytest.approx(0, abs=1e-6)


def test_a_brake_holds_where_a_restore_puts_its_joint_though_a_sensor_reads_meanwhile(build):
    world, first = turned_and_braked(build, sensors={"eye": attached("peeking", "bar")})
    world.restore(first)
    world.step(500)
    assert joint_of(world, "hinge").position == pytest.approx(0, abs=1e-6)


def _with_nodes(saved, nodes):
    key = next(key for key, own in saved.objects.items() if own and own.get("points"))
    points = ({**saved.objects[key]["points"][0], "nodes": nodes},)
    return replace(saved, objects={**saved.objects, key: {**saved.objects[key], "points": points}})


def _with_variation(saved, **factors):
    key = next(key for key in saved.objects if key[1].endswith("crate"))
    return replace(saved, variations={key: Variation(**factors)})


@pytest.mark.parametrize(
    "damage",
    [
        lambda saved: replace(saved, members=saved.members[1:]),
        lambda saved: replace(saved, rigid_solver={"pressed": ("nothing",)}),
        lambda saved: replace(saved, plugins=3),
        lambda saved: replace(saved, steps=-1),
        lambda saved: replace(saved, gravity=(0, 0, np.nan)),
        lambda saved: _with_variation(saved, mass=-1.0),
        lambda saved: _with_nodes(saved, (10**8,)),
    ],
    ids=["members", "aids", "plugins", "steps", "gravity", "variation", "grasp"],
)
def test_a_refused_restore_leaves_needles_and_grasps_working(build, tmp_path, damage):
    needle = attached("needle", "crate", radius=0.01, puncture_force=0.1)
    world = build(
        {"crate": box(at=(1, 0, 0)), "post": body(0)},
        soft_bodies={"liver": tissue((0.04, 0.04, 0.04))},
        actuators={"tip": needle, "clip": attached("constraint", "post")},
    )
    world["clip"].actuate("liver")
    world.snapshot().save(tmp_path / "saved")
    damage(Snapshot.load(tmp_path / "saved")).save(tmp_path / "saved")
    tape = Tape(world)
    world.step(10)
    before = state_of(world)
    with pytest.raises(AmbfError, match="damaged"):
        world.restore(tmp_path / "saved")
    assert state_of(world) == pytest.approx(before, abs=1e-12) and world.time == pytest.approx(0.01)
    world.step(10)
    assert world["clip"].held is world["liver"] and tape.first_difference() is None


def test_a_removed_object_s_commands_are_not_replayed_on_its_successor(tmp_path):
    (path := tmp_path / "lamp.yaml").write_text("lights: [lamp]\nlamp: {name: lamp}")
    with World() as world:
        model, old = world.load(path), world["lamp"]
        world.remove(model)
        world.load(path)
        tape = Tape(world)
        old.set_pose((1, 2, 3))
        world.step()
        assert tape.first_difference() is None


def test_a_subclass_s_private_helper_does_not_replace_the_simulator_s(build):
    class Gauge(CustomSensor):
        parameters = {"gain": Parameter(1.0, is_adjustable=True)}

        def _adjust(self, value):
            return value * self.settings["gain"]

        def reset(self):
            self.measurement_size = "large"

        def read(self):
            return self._adjust(len(self.measurement_size))

    register("gauge with helpers", Gauge)
    gauge = build({"post": body(0)}, sensors={"gauge": attached("gauge with helpers", "post")})["gauge"]
    gauge.adjust(gain=2)
    assert gauge.measurements.tolist() == [10]


def test_a_subclass_is_told_when_it_takes_a_name_of_the_simulator_s(build, caplog):
    class Posing(CustomSensor):
        def reset(self):
            self.local_pose = np.eye(4)

    class Helpers:
        def reset_state(self):
            pass

    with pytest.raises(TypeError, match="`reset_state`, which the simulator uses"):
        type("Mixed", (Helpers, CustomSensor), {})
    register("posing", Posing)
    world = build({"post": body(0)}, sensors={"eye": attached("posing", "post", at=(1, 2, 3))})
    assert "`local_pose`, which the simulator uses" in caplog.text
    assert world["eye"].position.tolist() == [1, 2, 3]


def test_a_plugin_gets_its_state_back_though_its_model_s_file_was_renamed(tmp_path):
    (tmp_path / "counter.py").write_text(COUNTER)
    for name in ("first", "second"):
        (tmp_path / f"{name}.yaml").write_text("plugins: [{name: counter, filename: counter.py, path: .}]")
    with World(allow_plugins=True) as world, World(allow_plugins=True) as other:
        world.load(tmp_path / "first.yaml")
        world.step(7)
        other.load(tmp_path / "second.yaml")
        other.restore(world.snapshot())
        assert list(other.snapshot().plugins.values()) == [7]


def test_a_warning_of_a_carried_model_names_no_temporary_folder(build, caplog):
    saved = build({"post": body(0, colour_of_magic=1)}).snapshot()
    caplog.clear()
    World.from_snapshot(saved).close()
    assert "colour of magic" in caplog.text and "ambf-sources" not in caplog.text
