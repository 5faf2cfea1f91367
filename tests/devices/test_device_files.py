"""Device files, recordings of hands, and drivers from other packages."""

import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from adf import ROOT
from ambf_sim import AmbfError
from ambf_sim.description.devices import DeviceSpec, read_devices
from ambf_sim.devices import Reading
from ambf_sim.devices.process.limits import Limiter
from ambf_sim.devices.recordings import Recorder, read_recording
from devices import SHIPPED, Watcher, device, tool, write_devices
from processes import run, wait_until

RECORDING = ROOT / "tests" / "stored" / "hand_recordings" / "version1.csv"


def test_the_corpus_files_are_read_without_a_warning(corpus):
    files = [read_devices(path) for path in corpus.rglob("input_devices*.yaml")]
    assert len(files) >= 4
    assert not [each.warnings for each in files if each.warnings]
    assert all(isinstance(block, DeviceSpec) for each in files for block in each.blocks)
    touch = read_devices(corpus / "ambf/ambf_models/descriptions/input_devices/input_devices.yaml").blocks[2]
    assert (touch.hardware, touch.scaling, touch.max_force, touch.max_force_rate) == ("PHANTOM Omni", 10, 2, 200)
    assert (touch.buttons, touch.cameras, touch.location.position) == ((1, 0, 2, 4, 8), ("camera1",), (0, 0.5, 0))
    assert touch.model.is_file()


def test_the_shipped_file_keeps_ambfs_positions_and_passes_the_check():
    hardware = [block.hardware for block in read_devices(SHIPPED).blocks]
    assert hardware[:7] == ["MTMR", "MTML", "Touch", "Razer Hydra", "Razer Hydra", "Falcon", "Falcon"]
    result = run("ambf", "check", "--strict", SHIPPED)
    assert (result.returncode, "missing" in result.stdout) == (0, False)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"hardware_name": None}, "needs a value for 'hardware name'"),
        ({"workspace_scaling": 0}, "key 'workspace scaling': expected a number above 0"),
        ({"haptic_gain": {"linear": -5, "angular": 0}}, "key 'haptic gain.linear': expected a number from 0"),
        ({"haptic_gain": {"linear": 5}}, "needs a value for 'angular'"),
        ({"max_force": "nan"}, "key 'max force': expected a finite number"),
        ({"button_mapping": {"a1": 32}}, "from 0 to 31"),
        ({"orientation": "clutch"}, "Did you mean 'clutched'"),
        ({"hardware_name": "Replay"}, "needs a value for 'address'"),
    ],
)
def test_a_faulty_block_keeps_its_place_and_names_its_fault(tmp_path, keys, message):
    file = read_devices(write_devices(tmp_path, device(**keys), device()))
    assert message in str(file.blocks[0])
    assert (file.blocks[1].name, file.warnings) == ("device1", ())


def test_a_misspelt_limit_and_a_negative_deadband_are_warned_of(tmp_path):
    file = read_devices(write_devices(tmp_path, device(max_forse=1, deadband=-1)))
    assert file.blocks[0].deadband == 0.001
    assert "cannot be negative" in file.warnings[0] and "Did you mean 'max force'" in file.warnings[1]


@settings(max_examples=60)
@given(st.data())
def test_any_damage_to_a_file_gives_only_our_errors(tmp_path, data):
    read, text = data.draw(
        st.sampled_from([(read_devices, SHIPPED.read_text()), (read_recording, RECORDING.read_text())])
    )
    start = data.draw(st.integers(0, len(text)))
    patch = data.draw(st.text('-0179.,;:"{}[]#\n\r\t\0 ae*', max_size=5))
    (path := tmp_path / "damaged").write_text(text[:start] + patch + text[start + data.draw(st.integers(0, 30)) :])
    try:
        result = read(path)
    except AmbfError as error:
        assert "damaged" in str(error)
    else:
        assert len(result.blocks) == len(result.names) if read is read_devices else np.isfinite(result[:, :9]).all()


@given(st.lists(st.tuples(st.tuples(*[st.floats(-1e6, 1e6)] * 3), st.floats(0, 0.002), st.booleans()), max_size=40))
def test_no_sequence_of_wishes_gets_past_the_limits(wishes):
    limiter = Limiter(0.5, 200.0, 0.01)
    for wish, seconds, is_clutched in wishes * 20:
        before = limiter.output
        limiter.fade(seconds) if is_clutched and seconds < 1e-4 else limiter.pass_on(wish, seconds)
        assert np.linalg.norm(limiter.output) <= 0.5 + 1e-12
        assert np.linalg.norm(np.subtract(limiter.output, before)) <= 200 * seconds + 1e-12


def test_a_recording_of_format_1_still_drives_a_tool(build, wire_up):
    rig = wire_up(world := build({"tool": tool()}), device("Replay", address=str(RECORDING)))
    rig.run(1.0)
    assert world["tool"].position == pytest.approx((0.01, 0.02, 1.03), abs=1e-5)
    assert world["tool"].quaternion == pytest.approx((0, 0, 0.6, 0.8), abs=1e-4)
    assert rig.summary()["gripper"] == 0.25


@pytest.mark.parametrize(
    "change",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace(",", ";").replace(".", ","),
        lambda text: text.replace(",", "\t").upper() + "\n\n",
        lambda text: text + "0.9,0.1",
        lambda text: text.partition("\n")[2],
    ],
)
def test_a_recording_reads_the_same_after_a_spreadsheet_or_a_kill(tmp_path, change):
    (tmp_path / "a.csv").write_bytes(change(RECORDING.read_text()).encode())
    assert np.array_equal(read_recording(tmp_path / "a.csv"), read_recording(RECORDING), equal_nan=True)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("recording 1", "recording 2", "format 2.*Update"),
        ("time,x,y,z,qx,qy,qz,qw,buttons,gripper,jumped\n", "", "a.csv:2: the first row must name the columns"),
        ("time,x", "t,x", "a.csv:2: .*lacks 'time'"),
        ("0.200000,", "0.050000,", "a.csv:5: the time goes back"),
        ("0.100000,0.01", "0.100000,far", "a.csv:4: 'x' must be a number, not 'far'"),
    ],
)
def test_a_faulty_recording_is_explained(tmp_path, old, new, message):
    (tmp_path / "a.csv").write_text(RECORDING.read_text().replace(old, new))
    with pytest.raises(AmbfError, match=message):
        read_recording(tmp_path / "a.csv")


def test_a_recording_never_overwrites_and_its_name_stays_in_its_folder(tmp_path):
    for x in (0.1, 0.2):
        recorder = Recorder(tmp_path, "../left hand")
        recorder.add(0.0, Reading((x, 0, 0)))
        recorder.flush()
    assert {path.name: read_recording(path)[0, 1] for path in tmp_path.iterdir()} == {
        "left_hand.csv": 0.1,
        "left_hand-2.csv": 0.2,
    }


def test_the_driver_in_the_docs_works_from_a_package_of_its_own(start, model_file, tmp_path):
    page, info = (ROOT / "docs" / "adding-a-device.md").read_text(), tmp_path / "mine-1.dist-info"
    for folder in (info, tmp_path / "my_package"):
        folder.mkdir()
    (tmp_path / "my_package" / "circler.py").write_text(re.search(r"(?s)```python\n(.*?)```", page)[1])
    group, entry = re.search(r'entry-points\."(.*)"]\n(.*)', page).groups()
    (info / "METADATA").write_text("Name: mine\nVersion: 1\n")
    (info / "entry_points.txt").write_text(f"[{group}]\n{entry.replace(chr(34), '')}\nbroken = absent:Driver\n")
    flags = (
        "--input_devices_file",
        write_devices(tmp_path, device("Circler")),
        "-n1",
        "-a",
        model_file({"tool": tool()}),
    )
    simulator = start(*flags, PYTHONPATH=str(tmp_path), XDG_RUNTIME_DIR=str(tmp_path))
    body = simulator.client().get_obj_handle("tool")
    wait_until(lambda: body.get_pos().z < 0.995, "the circle")
    watcher = Watcher(simulator.endpoint)
    assert watcher[0]["driver"] == "circler"
    watcher.close()
