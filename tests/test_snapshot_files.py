"""Snapshots as files. Those in `stored` were written by releases, and must open in every later one."""

import json
import pickle
import subprocess
import sys
import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from adf import ARM, ROOT, box, state_of
from ambf_sim import AmbfError, CommandError, DescriptionError, Snapshot, World
from ambf_sim.scene.archives import Format

STORED = ROOT / "tests" / "stored"


def workshop():
    world = World()
    for model in (STORED / "workshop.yaml", "car", "psm"):
        world.load(model)
    return world


def set_to_work(world):
    world["gantry"].set_joint_positions({"lift": 0.0})
    world["knife"].set_twist((-0.01, 0, 0))
    world["car/chassis"].set_wrench((10, 0, 0))
    world["clip"].actuate("sheet")
    world["edge"].actuate()
    world.vary("crate", mass=1.5, color=(1, 0, 0))
    world.step(100)
    world["hook"].actuate("crate")
    world["gantry"].set_joint_positions({"lift": 0.1})
    world["/PSM1"].move_jp([0.2, 0.1, 0.1, 0, 0, 0])
    world.step(5)


def readings(world):
    softs = [each.positions.ravel() for each in world.soft_bodies.values()]
    sensed = [world["gyro"].angular_velocity, world["cell"].wrench, world["eye"].measurements]
    return np.concatenate((state_of(world).ravel(), *softs, *sensed))


def going_on(path):
    with workshop() as world:
        world.restore(path)
        world.step(200)
        return readings(world)


def test_a_run_goes_on_bit_for_bit_from_a_file_in_a_fresh_process(tmp_path):
    with workshop() as world:
        set_to_work(world)
        world.snapshot().save(tmp_path / "a b.snapshot")
        world.step(200)
        expected = readings(world)
    script = "import sys, test_snapshot_files as here; print(here.going_on(sys.argv[1]).tobytes().hex())"
    printed = subprocess.check_output([sys.executable, "-c", script, tmp_path / "a b.snapshot"], cwd=ROOT / "tests")
    assert bytes.fromhex(printed.decode()) == expected.tobytes()


def test_a_snapshot_of_version_1_opens_whole():
    with workshop() as world:
        world.restore(STORED / "version1.snapshot")
        assert (world.time, world["crate"].mass, world["hook"].held) == (pytest.approx(0.105), 1.5, world["crate"])
        assert len(world["sheet"].positions) > 25 and world["/PSM1"].is_busy()
        expected = json.loads((STORED / "version1.json").read_text())
        assert readings(world) == pytest.approx(expected["at once"], abs=1e-9)
        world.step(200)
        assert readings(world) == pytest.approx(expected["after 200 steps"], abs=1e-4)


@pytest.fixture
def arm(tmp_path):
    with World() as world:
        world.load(ARM)
        world.snapshot().save(tmp_path / "saved")
        world["arm/base"].set_joint_positions({0: 1.0})
        world.step(50)
        yield world


def rewritten(path, change):
    with zipfile.ZipFile(path) as archive:
        text, numbers = map(archive.read, ("data.json", "arrays.bin"))
    with zipfile.ZipFile(target := path.with_name("changed"), "w") as archive:
        archive.writestr("data.json", change(text.decode()))
        archive.writestr("arrays.bin", numbers)
    return target


def test_a_damaged_file_is_refused_and_changes_nothing(arm, tmp_path):
    whole, before, random = (tmp_path / "saved").read_bytes(), state_of(arm), np.random.default_rng(0)
    damaged = [b"", pickle.dumps({}), whole[:-30], whole[50:], whole.replace(b"\n", b"\r\n").replace(b"\0", b" ")]
    for place in random.integers(40, len(whole) - 200, 40):
        damaged.append(whole[:place] + bytes(255 - each for each in whole[place : place + 45]) + whole[place + 45 :])
    for data in damaged:
        (tmp_path / "damaged").write_bytes(data)
        with pytest.raises(DescriptionError, match=r"damaged: (it is damaged|cannot read)"):
            arm.restore(tmp_path / "damaged")
    assert np.array_equal(state_of(arm), before) and arm.time == pytest.approx(0.05)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"version": 2', '"version": 3', "version 3.*pip install --upgrade"),
        ('"ambf snapshot"', '"ambf episode"', "not an ambf snapshot"),
        ('"record": "coordinates"', '"record": "os:system"', "damaged"),
        ('"array": "<f8"', '"array": "|O"', "not of numbers"),
        ('"array": "<f8"', '"array": "<f4"', "do not fit"),
        ('"steps": 0', '"steps": "none"', "damaged"),
        ("[null, null]", "[null]", "damaged"),
    ],
)
def test_a_file_whose_content_is_wrong_is_refused_and_changes_nothing(arm, tmp_path, old, new, cause):
    before = state_of(arm)
    with pytest.raises(AmbfError, match=cause):
        arm.restore(rewritten(tmp_path / "saved", lambda text: text.replace(old, new)))
    assert np.array_equal(state_of(arm), before)
    arm.step(1000)
    assert arm["arm/base"].joint_positions[0] == pytest.approx(1, abs=0.01)


def test_a_missing_file_or_a_folder_is_named(arm, tmp_path):
    with pytest.raises(DescriptionError, match="absent: cannot read it: No such file"):
        Snapshot.load(tmp_path / "absent")
    with pytest.raises(DescriptionError, match="no file"):
        arm.restore(tmp_path)
    with pytest.raises(AmbfError, match=r"Is a directory|folder"):
        arm.snapshot().save(tmp_path)


def test_a_scene_with_the_same_names_is_told_apart(build):
    with pytest.raises(CommandError, match="crate' another mass or location"):
        build({"crate": box(mass=1)}).restore(build({"crate": box(mass=2)}).snapshot())


PLAIN = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text() | st.binary()
    | arrays.arrays(st.sampled_from(["f8", "f4", "i8", "u1", "?"]), arrays.array_shapes(min_dims=0, min_side=0)),
    lambda inner: st.lists(inner) | st.lists(inner).map(tuple) | st.dictionaries(st.text() | st.integers(), inner),
    max_leaves=8,
)  # fmt: skip


@given(PLAIN)
def test_any_plain_data_comes_back_as_it_was(tmp_path, content):
    Format("test", 1).save(tmp_path / "data", content)
    with np.printoptions(floatmode="unique"):
        assert repr(Format("test", 1).load(tmp_path / "data")) == repr(content)
