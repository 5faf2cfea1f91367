"""Reading bags, whole or damaged, and `ambf plot`."""

import csv
import logging
import sqlite3

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from rosbags import rosbag2

from adf import ROOT
from ambf_client.messages import definition_of
from ambf_sim.recording.formats.base import BagError
from ambf_sim.recording.formats.reading import read_bag
from ambf_sim.recording.plots import legend_label
from ambf_sim.recording.series import describe, select
from bags import write_bag
from processes import run

STATE = "ambf_msgs/RigidBodyState"
BEFORE_IDENTIFIERS = definition_of(STATE).replace("std_msgs/String identifier\n", "")
RECORDINGS = pytest.mark.parametrize(
    "path", sorted((ROOT / "tests" / "stored" / "recordings").iterdir()), ids=lambda path: path.name
)


def states(topic, names=("yaw", "$\\bad{ _name$")):
    for tick in range(50):
        fields = {"joint_names": names, "joint_positions": [tick / 4, -tick / 8], "pose": {"position": {"z": tick / 2}}}
        yield topic, tick / 100, fields | {"pInertia": {"x": 3.0}, "p_inertia": {"x": 3.0}}


@pytest.fixture
def old_bag(tmp_path):
    messages = sorted(
        [*states("/psm1/base/State"), *states("/psm1/base2/State"), *states("=cmd/State")], key=lambda each: each[1]
    )
    return write_bag(tmp_path / "old.bag", STATE, BEFORE_IDENTIFIERS, messages)


def test_an_older_layout_is_drawn_and_exported(old_bag, tmp_path):
    assert b"938fed649678cd6a0eb81e5478b1f5e2" in old_bag.read_bytes()
    fields = ["base:joint_positions", "base2:pose.position.z", "=cmd:joint_positions[yaw]", "base:p_inertia.x"]
    result = run("ambf", "plot", old_bag, "-o", "run.png", *fields, "--csv", "run.csv", cwd=tmp_path)
    assert (result.returncode, result.stderr) == (0, "")
    header, *rows = csv.reader((tmp_path / "run.csv").read_text().splitlines())
    assert header == [
        "time",
        "/psm1/base/State:joint_positions[yaw]",
        "/psm1/base/State:joint_positions[$\\bad{ _name$]",
        "/psm1/base2/State:pose.position.z",
        "'=cmd/State:joint_positions[yaw]",
        "/psm1/base/State:p_inertia.x",
    ]
    assert np.array(rows, float).tolist() == [[n / 100, n / 4, -n / 8, n / 2, n / 4, 3] for n in range(50)]
    with Image.open(tmp_path / "run.png") as picture:
        quarter = np.array(picture.convert("RGB"))[: picture.height // 4, : picture.width * 3 // 4]
    slopes = [
        np.polyfit(*np.nonzero((quarter == colour).all(axis=2))[::-1], 1)[0]
        for colour in ((31, 119, 180), (255, 127, 14))
    ]
    assert slopes[0] / slopes[1] == pytest.approx(-2, rel=0.05)


def test_a_legend_has_no_stray_brackets():
    assert list(map(legend_label, (".position.x", "[elbow]", "[12][2]"))) == ["position.x", "elbow", "12, 2"]


def test_without_fields_it_lists_the_bag(old_bag):
    lines = run("ambf", "plot", old_bag).stdout.splitlines()
    assert lines[0].endswith("150 messages over 0.490 s")
    assert "pose, twist, wrench, joint_positions" in lines[1]
    assert lines[2].split() == ["50", "/psm1/base/State"]


@pytest.mark.parametrize(
    ("request_", "expected"),
    [
        ("psm1:mass", "matches several topics"),
        ("bsae:mass", "Did you mean 'base'"),
        ("base:pose.positon", "Did you mean 'position'"),
        ("base:joint_positions[yw]", "Did you mean 'yaw'"),
        ("base:joint_positions[9]", "holds no numbers"),
        ("base:name", "holds no numbers"),
        ("base:mass[0]", "has no array"),
        ("base:pose.__class__", "has no field"),
        ("base", "must be OBJECT:FIELD"),
    ],
)
def test_a_bad_field_is_named(old_bag, request_, expected):
    with pytest.raises(BagError, match=expected):
        select(old_bag, [request_])


def test_a_ros_2_bag_without_definitions_or_metadata_is_read(tmp_path):
    definition = definition_of(STATE).replace("pInertia", "p_inertia")
    folder = write_bag(tmp_path / "humble", STATE, definition, states("/base/State"), rosbag2.Writer, version=8)
    with sqlite3.connect(next(folder.glob("*.db3"))) as database:
        database.executescript("DROP TABLE message_definitions; UPDATE schema SET schema_version = 3")
    (folder / "metadata.yaml").unlink()
    (selection,) = select(folder, ["base:joint_positions[0]"])
    assert selection.series[""].values == [tick / 4 for tick in range(50)]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (b"", "is empty"),
        (b"bodies: []", "is not a ROS 1 bag"),
        (b"#ROSRECORD V1.2\n", "rosbag fix"),
        (b"#ROSBAG V2.0\r\n", "as binary"),
        (b"#ROSBAG V2.0\n\xff\xff\xff\xff", "past the limit"),
        (b"\x89MCAP0\r\n", "is cut short"),
        (b"SQLite format 3\0", "cannot be read as a ROS 2 bag"),
    ],
)
def test_a_foreign_file_is_one_line(tmp_path, content, expected):
    (tmp_path / "file.bag").write_bytes(content)
    result = run("ambf", "plot", tmp_path / "file.bag")
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert expected in result.stderr


def contents(path):
    return [(entry.channel.topic, entry.time, entry.data) for entry in read_bag(path)]


@RECORDINGS
def test_a_truncated_bag_gives_an_error_or_its_first_messages(tmp_path, caplog, path):
    whole, data, counts = contents(path), path.read_bytes(), set()
    for length in range(0, len(data), 97):
        caplog.clear()
        (tmp_path / "cut").write_bytes(data[:length])
        try:
            part = contents(tmp_path / "cut")
        except BagError:
            part = []
        assert part == whole[: len(part)]
        assert len(part) in (0, len(whole)) or f"Its first {len(part)} messages" in caplog.text
        counts.add(len(part))
    assert {0, len(whole)} <= counts


@RECORDINGS
@settings(max_examples=150)
@given(damage=st.lists(st.tuples(st.floats(0, 1, exclude_max=True), st.integers(0, 255)), min_size=1, max_size=4))
def test_damage_gives_a_listing_or_a_bag_error(tmp_path, caplog, path, damage):
    caplog.set_level(logging.ERROR)
    data = bytearray(path.read_bytes())
    for place, value in damage:
        data[int(place * len(data))] = value
    (tmp_path / "damaged").write_bytes(data)
    try:
        outcome = "\n".join(describe(tmp_path / "damaged"))
    except BagError as error:
        outcome = str(error)
    assert outcome.startswith(str(tmp_path / "damaged"))
