"""Every command that writes a user's file: what it may replace, and what a failure leaves."""

import os
import resource
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from PIL import Image

from adf import ROOT
from ambf_client import CommandRefused
from ambf_sim import AmbfError, FileKind, OutputFile, Snapshot, World
from ambf_sim.outputs import save_files
from ambf_sim.recording.formats.reading import read_bag
from ambf_sim.recording.series import describe
from processes import BIN, run, wait_until

MODEL = b"bodies: []\n"
NOTE = FileKind.starting_with("a note", rb"note")
BAG = ROOT / "tests" / "stored" / "recordings" / "version1.bag"
FIELD = "base:pose.position"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The current one."""
    (made := tmp_path / "work").mkdir()
    monkeypatch.chdir(made)
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")  # on a full disk, Python keeps a .pyc that is cut short
    return made


def contents(folder):
    """With hidden files, so that a draft left behind shows."""
    return {str(path.relative_to(folder)): path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def ambf(*arguments, status=0):
    result = run("ambf", *arguments)
    assert result.returncode == status and "Traceback" not in result.stderr, result.stderr
    return result.stderr


def with_room_for(size):
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


def on_a_full_disk(command, *arguments, room=200):
    line = [BIN / command, *map(str, arguments)]
    result = subprocess.run(line, capture_output=True, text=True, timeout=200, preexec_fn=with_room_for(room))
    assert result.returncode == 1 and "Traceback" not in result.stderr, result.stderr
    assert "File too large" in result.stderr.splitlines()[-1]


@pytest.mark.parametrize(
    ("old", "options", "refusal"),
    [
        (b"note 1", {}, None),
        (b"", {}, None),
        (MODEL, {}, "is not a note. Choose another name, or pass --force"),
        (MODEL, {"force": True}, None),
        (b"note 1", {"is_named": False}, "exists"),
        (b"note 1", {"is_named": False, "force": True}, None),
        (b"note 1", {"inputs": ["alias"], "force": True}, "also an input"),
    ],
)
def test_what_is_replaced(folder, old, options, refusal):
    (folder / "a.note").write_bytes(old)
    (folder / "alias").symlink_to("a.note")
    if refusal:
        with pytest.raises(AmbfError, match=refusal):
            OutputFile("a.note", NOTE, **options)
    else:
        OutputFile("a.note", NOTE, **options).write(b"note 2")
    assert contents(folder) == dict.fromkeys(("a.note", "alias"), old if refusal else b"note 2")


@pytest.mark.parametrize(
    ("name", "reason"),
    [("absent/a", "No such file"), (".", "a folder"), ("loop", "symbolic links|not a note"), ("n" * 300, "too long")],
)
def test_a_place_that_cannot_be_written_is_refused_before_the_work(folder, name, reason):
    (folder / "loop").symlink_to("loop")
    with pytest.raises(AmbfError, match=reason):
        OutputFile(name, NOTE)


def test_a_file_that_appears_during_the_work_is_kept(folder):
    output = OutputFile("a", NOTE)
    (folder / "a").write_bytes(MODEL)
    with pytest.raises(AmbfError, match="is not a note"):
        output.write(b"note")
    assert contents(folder) == {"a": MODEL}


def test_a_link_stays_and_its_file_keeps_its_permissions_and_owner(folder):
    (real := folder / "real").write_bytes(b"note 1")
    real.chmod(0o640)
    owner = (1234, 4321) if _can_give_away(real) else (real.stat().st_uid, real.stat().st_gid)
    os.utime(real, (0, 0))
    (folder / "link").symlink_to("real")
    OutputFile("link", NOTE).write(b"note 2")
    after = real.stat()
    assert (folder / "link").is_symlink() and real.read_bytes() == b"note 2" and after.st_mtime > 0
    assert (after.st_mode & 0o777, after.st_uid, after.st_gid) == (0o640, *owner)
    OutputFile("new", NOTE).write(b"note")
    (folder / "usual").touch()
    assert (folder / "new").stat().st_mode == (folder / "usual").stat().st_mode


def _can_give_away(path):
    try:
        os.chown(path, 1234, 4321)
    except OSError:
        return False
    return True


def test_a_read_only_file_needs_force(folder):
    (folder / "a").write_bytes(b"note 1")
    (folder / "a").chmod(0o444)
    script = (
        "import sys, ambf_sim as a; a.OutputFile('a', a.FileKind('a note', bool), force=len(sys.argv) > 1).write(b'2')"
    )
    as_anyone = ["setpriv", "--bounding-set=-dac_override"] * (os.geteuid() == 0)  # root may write any file
    command = [*as_anyone, sys.executable, "-c", script]
    assert "read-only" in subprocess.run(command, capture_output=True, text=True).stderr
    assert contents(folder) == {"a": b"note 1"}
    subprocess.run([*command, "force"], check=True)
    assert contents(folder) == {"a": b"2"}


def test_a_pipe_is_written_and_stays_a_pipe(folder):
    os.mkfifo("pipe")
    output = OutputFile("pipe", NOTE)
    with ThreadPoolExecutor() as pool:
        read = pool.submit((folder / "pipe").read_bytes)
        output.write(b"note" * 100_000)
    assert read.result() == b"note" * 100_000 and (folder / "pipe").is_fifo()


def test_a_kill_in_mid_write_leaves_the_old_file(folder):
    (folder / "a").write_bytes(MODEL)
    source = """if True:
        import os, ambf_sim
        with ambf_sim.OutputFile("a", force=True).open() as file:
            file.write(bytes(100_000))
            os.kill(os.getpid(), 9)
    """
    assert subprocess.run([sys.executable, "-c", source]).returncode == -signal.SIGKILL
    assert {name: data for name, data in contents(folder).items() if name[0] != "."} == {"a": MODEL}


def test_a_model_that_fails_part_way_leaves_everything_as_it_was(folder):
    (folder / "old.yaml").write_bytes(MODEL)
    (folder / "blocked").touch()
    files = dict.fromkeys((folder / "old.yaml", folder / "new" / "a.stl", folder / "blocked" / "b.stl"), b"new")
    with pytest.raises(AmbfError, match="cannot write"):
        save_files(files, overwrite=True)
    assert contents(folder) == {"old.yaml": MODEL, "blocked": b""}


def test_a_mesh_beside_a_model_is_not_written_through_a_link(folder):
    (folder / "vendor.stl").write_bytes(b"vendor's")
    (folder / "part.stl").symlink_to("vendor.stl")
    save_files({folder / "part.stl": b"ours", folder / "a.yaml": MODEL}, overwrite=True)
    assert contents(folder) == {"vendor.stl": b"vendor's", "part.stl": b"ours", "a.yaml": MODEL}


@pytest.mark.parametrize(
    ("name", "old", "flags"),
    [
        ("robot.yaml", MODEL, ["--csv", "robot.yaml"]),
        (
            "hand.csv",
            (ROOT / "tests" / "stored" / "hand_recordings" / "version1.csv").read_bytes(),
            ["--csv", "hand.csv"],
        ),
        ("lab.csv", b"time,force\n0,1\n", ["--csv", "lab.csv", "-o", "other.png"]),
        ("a.png", MODEL, ["-o", "a.png", "--csv", "other.csv"]),
        ("version1.png", b"\x89PNG\r\n\x1a\n", []),
    ],
    ids=["model", "device recording", "another table", "model called png", "not named"],
)
def test_plot_needs_force_for_another_kind_or_a_name_of_its_own(folder, name, old, flags):
    (folder / name).write_bytes(old)
    assert "--force" in ambf("plot", "absent/version1.bag", FIELD, *flags, status=1)  # before the bag is read
    assert contents(folder) == {name: old}
    ambf("plot", BAG, FIELD, *flags, "--force")
    assert contents(folder)[name] != old


def test_plot_replaces_its_own_files_together_or_not_at_all(folder):
    flags = ["-o", "a.png", "--csv", "a.csv"]
    ambf("plot", BAG, FIELD, *flags)
    first = contents(folder)
    on_a_full_disk("ambf", "plot", BAG, f"{FIELD}.z", *flags, room=len(first["a.csv"]) + 1000)  # the table would fit
    assert contents(folder) == first
    ambf("plot", BAG, f"{FIELD}.z", *flags)
    assert contents(folder).keys() == first.keys() and not contents(folder).items() & first.items()


def test_plot_never_replaces_its_bag(folder):
    shutil.copy(BAG, "run")
    ambf("plot", "run", FIELD, "--csv", "run", "--force", status=1)
    assert contents(folder) == {"run": BAG.read_bytes()}


def test_a_table_goes_to_the_standard_output_alone_and_in_its_place(folder):
    ambf("plot", BAG, FIELD, "--csv", "a.csv")
    script = 'echo before; "$0" plot "$1" "$2" --csv /dev/stdout; echo after'
    with open("redirected", "wb") as file:
        subprocess.run(["sh", "-c", script, BIN / "ambf", BAG, FIELD], stdout=file, check=True)
    assert contents(folder)["redirected"] == b"before\n" + contents(folder)["a.csv"] + b"after\n"


@pytest.mark.parametrize("name", ["a.png", "a.jpg", "a.gif", "a.mp4"])
def test_render_replaces_only_its_own_kind_and_only_with_a_whole_file(folder, name):
    flags = ["-o", name, "--size", "64x48", *["--duration", "0.1"] * name.endswith(("gif", "mp4"))]
    Image.new("RGB", (4, 4)).save(name, "BMP")
    old = contents(folder)
    assert "--force" in ambf("render", "-a", "absent.yaml", *flags, status=1)  # before any model is loaded
    assert contents(folder) == old
    ambf("render", "-a", "four_bar", *flags, "--force")
    first = contents(folder)
    on_a_full_disk("ambf", "render", "-a", "four_bar", "--azimuth", 90, *flags, room=len(first[name]) // 2)
    assert contents(folder) == first != old


def test_a_forced_recording_keeps_the_old_one_until_it_has_something(start, folder):
    simulator = start()
    shutil.copy(BAG, "run.bag")
    recorder = simulator.tool("record", "run.bag", "--force", preexec_fn=with_room_for(100))
    assert "Nothing could be kept" in recorder.communicate(timeout=60)[1]
    assert contents(folder) == {"run.bag": BAG.read_bytes()}
    recorder = simulator.tool("record", "run.bag", "--force")
    wait_until(lambda: (folder / "run.bag").read_bytes() != BAG.read_bytes(), "the new recording")
    recorder.kill()
    recorder.wait()
    assert list(contents(folder)) == ["run.bag"] and any(read_bag(folder / "run.bag"))
    assert "block" in "".join(describe(folder / "run.bag"))


def test_the_message_package_is_whole_or_absent(folder):
    on_a_full_disk("ambf", "messages", "space/src")
    assert contents(folder) == {}
    ambf("messages", "space/src")
    assert os.listdir("space/src") == ["ambf_msgs"] and "space/src/ambf_msgs/package.xml" in contents(folder)


def test_a_snapshot_replaces_only_a_snapshot(folder):
    shutil.make_archive("meshes", "zip", BAG.parent)
    (folder / "robot.snapshot").write_bytes(MODEL)
    old = contents(folder)
    with World() as world:
        world.load("four_bar")
        for name in old:
            with pytest.raises(AmbfError, match="is not an ambf snapshot"):
                world.snapshot().save(name)
        assert contents(folder) == old
        world.snapshot().save("saved")
        os.truncate("saved", 400)
        world.step(5)
        world.snapshot().save("saved")
        world.snapshot().save("meshes.zip", force=True)
    assert Snapshot.load("saved").steps == Snapshot.load("meshes.zip").steps == 5


def test_the_log_is_appended_only_to_a_log(start, folder):
    world = start("--paused").client().get_world_handle()
    for name, old in {"robot.yaml": MODEL, "bag.log": BAG.read_bytes()}.items():
        (folder / name).write_bytes(old)
        with pytest.raises(CommandRefused, match="is not a log"):
            world.set_variable("log.file", folder / name)
    for name, old in {"ours": "0.007 warning scene.world: a key\n", "lab.log": "Trial 4\n"}.items():
        (folder / name).write_text(old)
        world.set_variable("log.file", folder / name)
        assert world.get_variable("log.file") == str(folder / name)


def test_the_token_does_not_take_the_place_of_another_file(socket_folder):
    (taken := socket_folder / "lab.token").write_bytes(MODEL)
    result = run(
        "ambf_simulator", "-g0", "--listen", "0", "--duration", "0.01", AMBF_ENDPOINT=str(taken.with_suffix(""))
    )
    assert result.returncode == 1 and "AMBF_TOKEN" in result.stderr and taken.read_bytes() == MODEL


@pytest.mark.parametrize("command", [["scenario"], ["match", "--players", "1", "--seconds", "0.1", "--result"]])
def test_soccer_replaces_only_its_own_kind(folder, command):
    (folder / "out").write_bytes(MODEL)
    refused = run("ambf-soccer", *command, "out")
    assert (refused.returncode, refused.stdout, contents(folder)) == (1, "", {"out": MODEL})
    assert "--force" in refused.stderr
    assert run("ambf-soccer", *command, "out", "--force").returncode == 0
    first = contents(folder)
    assert run("ambf-soccer", *command, "out", "--players", "2").returncode == 0
    assert MODEL != first["out"] != contents(folder)["out"]


def test_the_exoskeleton_example_keeps_a_file_of_another_kind(folder):
    (folder / "a.png").write_bytes(MODEL)
    result = run("python", ROOT / "examples" / "exoskeleton" / "assist.py", "a.png")
    assert (result.returncode, result.stdout, contents(folder)) == (1, "", {"a.png": MODEL})


def test_a_dataset_on_a_full_disk_is_absent_and_then_resumes(folder, monkeypatch):
    pytest.importorskip("minari")
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(folder))
    arguments = ("rollout", "ambf/NeedleReach-v0", "reach-v0", "-n", 12, "--set", "max_steps=2")
    on_a_full_disk("ambf", *arguments, room=100_000)
    assert os.listdir(folder) == [".unfinished"]
    assert "Resuming: 12 episodes" in run("ambf", *arguments).stderr
    assert run("ambf", "replay", folder / "reach-v0", "--episode", 11, MINARI_DATASETS_PATH="other").returncode == 0
