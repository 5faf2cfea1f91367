"""Variables, the console, scripts and the log."""

import logging
import os
import pty
import random
import re
import select
import subprocess

import pytest

from adf import ROOT, body
from ambf_client import CommandRefused
from ambf_sim import CommandError, NameLookupError, World
from ambf_sim.extend import Parameter
from ambf_sim.runtime.commands.console import COMMANDS
from processes import run, wait_until


def console(simulator, *arguments, **options):
    return run("ambf", "console", *arguments, AMBF_ENDPOINT=str(simulator.endpoint), **options)


def test_callbacks_run_in_order_for_real_changes_only_and_a_failing_one_stops_nothing(caplog):
    calls, store = [], {"gain": 1.0}
    with World() as world:
        variables = world.variables
        variables.define("gain", Parameter(1.0, least=0), lambda: store["gain"], lambda new: store.update(gain=new))
        for callback in (lambda *pair: calls.append(pair), lambda *pair: 1 / 0, lambda *pair: calls.append("last")):
            variables.watch("gain", callback)
        store["gain"] = 3.0
        for value in (3, "2", 2.0):
            variables["gain"] = value
        for name, value, problem in (
            ("gain", -1, "from 0, not -1"),
            ("gain", True, "a number"),
            ("time", 1, "read-only"),
        ):
            with pytest.raises(CommandError, match=problem):
                variables[name] = value
        with pytest.raises(NameLookupError, match="Did you mean 'gain'"):
            variables["gian"] = 1
        with pytest.raises(CommandError, match="already"):
            variables.define("gravity", Parameter(0))
    assert calls == [(3.0, 2.0), "last"] and store["gain"] == 2 and "ZeroDivisionError" in caplog.text


def test_gravity_from_the_console_calls_back_once_and_a_bad_value_changes_nothing(start, model_file, tmp_path):
    (tmp_path / "watcher.py").write_text(
        "from ambf_sim.extend import Plugin\nclass Watcher(Plugin):\n def init(self, world, description):\n"
        "  world.variables.watch('gravity', lambda old, new: self.log.info('changed to %s', new))\n"
    )
    simulator = start("-a", model_file({"ball": body(at=(0, 0, 5))}), "--paused", "--plugins", tmp_path / "watcher.py")
    result = console(
        simulator, "-c", "set gravity 0 0 -1.62", "-c", "SET gravity (0, 0, \u22121.62)", "-c", "set gravity abc"
    )
    assert result.returncode == 1 and "gravity must be 3 numbers, in m/s^2, not 'abc'" in result.stderr
    printed = console(simulator, "-c", "get gravity", "-c", "step 1000", "-c", "pose /ball").stdout.splitlines()
    assert printed[:2] == ["0 0 -1.62", "time 1"] and 5 - float(printed[3].split()[4]) == pytest.approx(0.81, rel=0.005)
    assert simulator.log.count("changed to") == 1


def test_the_log_goes_to_a_file_and_a_client_in_place_of_the_terminal(start, model_file, tmp_path, caplog):
    simulator, log = start("--paused"), tmp_path / "my warnings.log"
    world = simulator.client().get_world_handle()
    console(
        simulator, "-c", "set log.file 'my warnings.log'", "-c", "set log.terminal off", "-c", "step 7", cwd=tmp_path
    )
    world.forward_log()
    world.load_model(model_file({"a": body(colour="red")}))
    wait_until(lambda: caplog.records, "the record")
    assert re.fullmatch(r"0.007 warning scene.scene: .*'colour': unknown key.*\n", log.read_text())
    (record,) = caplog.records
    assert (record.levelno, record.sim_time) == (logging.WARNING, 0.007) and "colour" not in simulator.log
    with pytest.raises(CommandRefused, match=r"cannot write the log to .*: Is a directory"):
        world.set_variable("log.file", tmp_path)
    assert world.get_variable("log.file") == str(log)
    world.set_variable("log.file", "/dev/full")
    world.load_model(model_file({"b": body(flavour="red")}))
    assert "can no longer be written" in simulator.log and "flavour" in simulator.log


def test_the_pages_script_runs_at_the_start_and_an_error_gives_its_line(start, tmp_path):
    script = re.search(r"(?ms)^```text\n(.*?)^```", (ROOT / "docs" / "console.md").read_text())[1]
    (tmp_path / "moon.txt").write_bytes(b"\xef\xbb\xbf" + script.replace("\n", "\r\n").replace(" ", "\t").encode())
    simulator = start("--set", "seed=4", "--script", tmp_path / "moon.txt")
    client = simulator.client()
    world = client.get_world_handle()
    assert [world.get_variable(name) for name in ("seed", "gravity", "paused")] == [4, [0, 0, -1.62], True]
    assert world.get_sim_time() == pytest.approx(0.5) and "/block/wrist_camera" not in world.console("list /arm.hand")
    assert client.get_obj_handle("wrist_camera").get_parent_name().data.endswith("block")
    (tmp_path / "outer.txt").write_text("# nothing\nrun inner.txt\n")
    (tmp_path / "inner.txt").write_text("speed 2\n\nspawn __import__('os')\nreset\n")
    assert "inner.txt:3: '__import__(os)' is neither a file" in console(simulator, tmp_path / "outer.txt").stderr
    failed = start("--script", tmp_path / "outer.txt")
    assert failed.process.wait(60) == 1 and "inner.txt:3: " in failed.log
    (tmp_path / "inner.txt").write_text("run outer.txt")
    assert "over 8 deep" in console(simulator, tmp_path / "outer.txt").stderr
    world.console("remove /block")
    world.console("remove four_bar")
    assert not any(word in name for name in client.get_obj_names() for word in ("camera", "block", "four_bar"))


def test_a_terminal_completes_and_remembers(start, tmp_path):
    simulator = start("--paused")
    simulator.environment |= {"XDG_STATE_HOME": str(tmp_path), "TERM": "dumb"}

    def type_in(*exchanges):
        ours, theirs = pty.openpty()
        process, shown = simulator.tool("console", stdin=theirs, stdout=theirs), bytearray()

        def shows(text):
            shown.extend(os.read(ours, 4096) if select.select([ours], [], [], 0)[0] else b"")
            return text in shown and shown.endswith(b"ambf> ")

        for keys, answer in (("", "Tab completes"), *exchanges):
            shown.clear()
            os.write(ours, keys.encode())
            wait_until(lambda answer=answer: shows(answer.encode()), answer)
        os.write(ours, b"\x04")
        assert process.wait(20) == 0
        os.close(ours), os.close(theirs)
        return process.stderr.read()

    said = type_in(("nonsense\n", "nonsense"), ("po\t/arm.left\t\n", "quaternion"), ("ge\tgra\t\n", "0 0 -9.81"))
    assert said == "error: 'nonsense' is no command. `help` lists them.\n"
    type_in(("\x1b[A\n", "0 0 -9.81"))
    piped = simulator.tool("console", stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    assert piped.communicate("get paused\nstep x\n") == (
        "true\n",
        "error: line 2: COUNT must be a whole number from 0 up to 1e+09, not 'x'.\n",
    )


def test_no_line_stops_the_simulator(start, workshop, tmp_path):
    simulator = start("-a", f"{workshop},arm", "--paused")
    world, draw = simulator.client().get_world_handle(), random.Random(0)
    paths = [line.split()[0] for line in world.console("list").splitlines()]
    variables = [line.split()[0] for line in world.console("get").splitlines() if not line.startswith("log.")]
    junk = [
        "",
        "''",
        '"',
        "\\",
        "\0",
        "\ud800",
        "é",
        "nan",
        "inf",
        "1e400",
        "-1",
        "/",
        "..",
        "//",
        "#",
        "%s",
        "x" * 3000,
    ]
    words = [paths, variables, junk, ["0", "1", "0.5", "3", "true"]]
    names, done = [name for name in (*COMMANDS, "nonsense") if name != "shutdown"], 0
    for _ in range(1500):
        name = draw.choice(names if draw.random() < 0.1 else [each for each in names if each != "remove"])
        count = (
            draw.choice([*COMMANDS[name].counts][:3]) if name in COMMANDS and draw.random() < 0.8 else draw.randrange(9)
        )
        first = paths if name in ("place", "parent", "pose") else variables if name == "set" else junk
        kinds = [
            draw.choice((first, first, draw.choice(words))),
            *(draw.choice(words + [words[3]] * 8) for _ in range(9)),
        ]
        line = " ".join((name, *(draw.choice(kind) for kind in kinds[:count])))
        line = f"parent {draw.choice(paths)} {draw.choice(paths)}" if name == "parent" else line
        try:
            world._transport.call(world.binding, "complete", line=line)
            world.console(line)
            done += 1
        except CommandRefused:
            pass
    world.reset()
    assert done > 400 and world.console("step 2").startswith("time")
