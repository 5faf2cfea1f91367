"""The simulator as a process: flags, time, endings and unruly clients."""

import json
import os
import signal
import socket
import stat
import struct
import time

import numpy as np
import pytest

from adf import ARM, FOUR_BAR, body, joint
from ambf_client import Client, CommandRefused, SimulatorNotFound
from ambf_sim.cli import flags
from ambf_sim.runtime.pacing import Pacer
from processes import run, wait_until

HOLD_UP = """
    import sys
    from ambf_client import Client
    client = Client(max_discovery_attempts=30)
    client.connect()
    client.get_obj_handle("post").set_joint_pos(0, 0.5)
    sys.stdin.read()
"""


@pytest.fixture
def lift(model_file):
    """A load that lies at 0 unless it is held up."""
    return model_file(
        {"post": body(0), "load": body()}, {"rail": joint("prismatic", "post", "load", axis=(0, 0, 1), limits=(0, 1))}
    )


@pytest.mark.parametrize(
    "spelling", ["-t1", "-t 1", "-t TRUE", "--fixed_phx_timestep on", "--fixed_phx_timestep=yes", "--fixed_p 1"]
)
def test_booleans_are_read_as_boost_reads_them(spelling):
    assert flags.parse(spelling.split())[0].fixed_phx_timestep is True


def test_lists_and_unknown_options():
    options, unknown = flags.parse(["-l", "0, 2,2", "-a", "my arm.yaml,b.yaml", "--drill_speed", "3"])
    assert (options.load_multibodies, [str(path) for path in options.load_multibody_files]) == (
        [0, 2, 2],
        ["my arm.yaml", "b.yaml"],
    )
    assert unknown == ["--drill_speed", "3"]


def test_only_an_evident_slip_gets_a_spelling_since_plugins_have_flags_of_their_own(socket_folder):
    own = "--conf crtk.yaml --ds 0.01 --fp /data --mute true --nt 8 --offset -2 --spacenav --edt edt_grids"
    arguments = f"-g 0 -a arm --duration 0 {own} --lauch_file x".split()
    done = run("ambf_simulator", *arguments, AMBF_ENDPOINT=str(socket_folder / "s.sock"))
    warnings = [line for line in done.stderr.splitlines() if line.startswith("warning")]
    assert len(warnings) == 9 and done.stderr.count("Did you mean") == 1
    assert warnings[-1].endswith("Did you mean '--launch_file'?")


@pytest.mark.parametrize(
    ("arguments", "status", "expected"),
    [
        (["-g"], 2, "expected one argument"),
        (["-p", "0"], 2, "expected a number"),
        (["-s", "nan"], 2, "expected a number"),
        (["-l", "arm.yaml"], 2, "use -a"),
        (["arm.yaml"], 1, "-a arm.yaml"),
        (["--launch_file", "absent.yaml"], 255, "no such file"),
        (["--launch_file", ARM], 255, "is a model"),
        (["-a", "absent.yaml"], 1, "no model could be loaded"),
        (["-a", "absent.yaml", "-l", "99,0"], 0, "no entry 99"),
        (["--ros", "2"], 1, "AMBF_ROS is off"),
        (["--ros", "1"], 1, "AMBF_ROS is off"),
        (["--durration", "3"], 0, "Did you mean '--duration'"),
        (["--override_max_comm_freq", "10"], 0, "50 or more"),
        (["-n", "1", "-i", "0", "-e", "1", "-d", "500", "-f", "0", "--plugins", "a.so"], 0, "'MTMR' is skipped"),
        (["--paused", "-l", "1"], 0, "Running 9 bodies"),
    ],
)
def test_exit_status_and_message(socket_folder, arguments, status, expected):
    result = run("ambf_simulator", "--duration", "0.05", *arguments, AMBF_ENDPOINT=str(socket_folder / "sim.sock"))
    assert (result.returncode, expected in result.stderr, "Traceback" in result.stderr) == (status, True, False), (
        result.stderr
    )
    assert not list(socket_folder.iterdir())


@pytest.mark.parametrize(
    ("frequency", "speed", "steps", "period"),
    [
        (1000, 1, 300, 1e-3),
        (200, 1, 1500, 5e-3),
        (300, 1, 1000, 1 / 300),
        (1000, 2.5, 750, 1e-3),
        (1000, 0.1, 300, 0.01),
        (4000, 1, 300, 1e-3),
    ],
)
def test_updates_hold_whole_steps_and_keep_the_speed(frequency, speed, steps, period):
    pacer, total = Pacer(frequency, speed, 0.001, is_free_running=False), 0
    for _ in range(300):
        total += pacer.steps_in(1)
        pacer.updates += 1
    assert (total, pacer.period) == pytest.approx((steps, period))


@pytest.mark.parametrize("speed", [0.2, 3])
def test_a_paced_run_is_never_ahead_of_the_clock(start, speed):
    world = start("-s", speed).client().get_world_handle()
    wait_until(lambda: world.get_sim_time() > 0.5 * speed)
    state = world._state
    assert state.sim_time <= speed * state.wall_time + 0.005


def test_a_free_run_ends_at_its_duration(start, lift):
    assert start("-a", lift, "--free-run", "--duration", "60").process.wait(55) == 0


def test_a_machine_that_is_too_slow_says_so(start):
    start("-s", "5000").wait_for("falling behind")


def test_pause_step_and_resume(start):
    world = start("--paused").client().get_world_handle()
    time.sleep(0.1)
    world.step(3)
    time.sleep(0.1)
    assert world.get_sim_step() == 3
    world.resume()
    wait_until(lambda: world.get_sim_step() > 50)
    world.pause()
    held = world.get_sim_step()
    time.sleep(0.1)
    assert world.get_sim_step() == held


def test_the_world_runs_on_when_its_stepping_client_goes(start):
    simulator = start()
    stepper, watcher = simulator.client(), simulator.client().get_world_handle()
    stepper.get_world_handle().step(1)
    held = stepper.get_world_handle().get_sim_step()
    time.sleep(0.7)
    assert watcher.get_sim_step() == held
    stepper.clean_up()
    wait_until(lambda: watcher.get_sim_step() > held)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_ends_it_cleanly(start, number):
    simulator = start()
    simulator.client()
    assert stat.S_IMODE(simulator.endpoint.stat().st_mode) == 0o600
    simulator.process.send_signal(number)
    assert simulator.process.wait(30) == 0
    assert not simulator.endpoint.exists()


def test_a_stalled_client_goes_limp_and_takes_hold_again_and_a_killed_one_lets_go(start, lift):
    simulator = start("-a", lift)
    script, post = simulator.script(HOLD_UP), simulator.client().get_obj_handle("post")
    wait_until(lambda: post.get_joint_pos(0) > 0.49)
    script.send_signal(signal.SIGSTOP)
    stalled = time.monotonic()
    wait_until(lambda: post.get_joint_pos(0) < 0.01)
    assert time.monotonic() - stalled > 0.5
    assert 'WatchDog expired, Resetting "/ambf/env/post" command' in simulator.log
    script.send_signal(signal.SIGCONT)
    wait_until(lambda: post.get_joint_pos(0) > 0.49)
    script.kill()
    wait_until(lambda: post.get_joint_pos(0) < 0.01)


def test_a_force_ends_by_the_wall_clock_in_a_paced_run(start, model_file):
    client = start("-a", model_file({"ball": body(1.0)}, gravity={"x": 0, "y": 0, "z": 0})).client()
    ball, world = client.get_obj_handle("ball"), client.get_world_handle()
    ball.set_force(1, 0, 0)
    start_time = world.get_sim_time()
    wait_until(lambda: world.get_sim_time() > start_time + 0.6)
    assert 0 < ball.get_linear_vel().x < 0.25


def framed(request):
    payload = request if isinstance(request, bytes) else json.dumps(request).encode()
    return struct.pack("<IB", len(payload), 0) + payload


def test_rubbish_floods_and_silence_harm_only_their_sender(start, lift):
    simulator = start("-a", lift)
    client = simulator.client()
    post, world = client.get_obj_handle("post"), client.get_world_handle()
    post.set_joint_pos(0, 0.5)
    odd_values = [
        None,
        True,
        -1,
        10**30,
        1.5,
        "x",
        [],
        [[]],
        {},
        [[2, None]],
        [[[], {}]],
        [[2, {"joint_cmds": [[0, [], 1]]}]],
    ]
    odd_fields = ["cartesian_cmd_type", "joint_cmds", "wrench_timeout", "n_skip_steps"]
    messages = [
        np.random.default_rng(0).bytes(5000),
        struct.pack("<IB", 2**31, 0),
        framed({"frame": True})[:-3],
        *map(
            framed, (b"\xff\xfe", b"[" * 100_000, b"9" * 100_000, [1], {"call": "load", "arguments": {"path": "a\0b"}})
        ),
        *(framed({key: value}) for key in ("commands", "keep", "touch", "release", "call") for value in odd_values),
        *(
            framed({"commands": [[number, {key: value}]]})
            for number in (0, 1)
            for key in odd_fields
            for value in odd_values
        ),
        *(
            framed({"call": name, "arguments": {key: value}})
            for name, key in (("load", "path"), ("remove", "name"))
            for value in odd_values
        ),
    ]
    for message in messages:
        with socket.socket(socket.AF_UNIX) as stream:
            stream.connect(str(simulator.endpoint))
            stream.sendall(message)
            time.sleep(0.003)
    with socket.socket(socket.AF_UNIX) as deaf:
        deaf.connect(str(simulator.endpoint))
        deaf.settimeout(0.5)
        with pytest.raises(TimeoutError):
            deaf.sendall(framed({"frame": True}) * 200_000)
        step = world.get_sim_step()
        wait_until(lambda: world.get_sim_step() > step + 500)
        wait_until(lambda: abs(post.get_joint_pos(0) - 0.5) < 1e-3)
    assert "dropped a client" in simulator.log


def test_divergence_names_the_body_and_pauses_until_a_reset(start, capsys):
    simulator = start()
    client = simulator.client()
    world, block = client.get_world_handle(), client.get_obj_handle("block")
    block.set_force(0, 0, 1e12)
    simulator.wait_for("'/ambf/env/block' reached")
    held = world.get_sim_step()
    with pytest.raises(CommandRefused, match="diverged"):
        world.step(1)
    time.sleep(0.2)
    assert world.get_sim_step() == held
    assert "'/ambf/env/block' reached" in capsys.readouterr().err
    world.reset()
    wait_until(lambda: world.get_sim_step() > held + 100)
    assert block.get_pos().z == pytest.approx(0.02, abs=1e-3)


def test_two_simulators_run_side_by_side_and_never_share_a_socket(start):
    first, second = start("--lock-step"), start("--lock-step")
    clients = first.client(), second.client()
    clients[0].get_obj_handle("arm/base").set_joint_pos(0, 1.0)
    for client in clients:
        client.get_world_handle().step(500)
    assert [client.get_obj_handle("arm/base").get_joint_pos(0) for client in clients] == pytest.approx([1, 0], abs=1e-4)
    third = run("ambf_simulator", AMBF_ENDPOINT=str(first.endpoint))
    assert (third.returncode, "another simulator is listening" in third.stderr) == (1, True)
    assert first.client().get_world_handle().get_sim_step() == 500


def test_the_default_socket_is_private_and_found_by_namespace(start, socket_folder, monkeypatch):
    monkeypatch.setenv("XDG_RUNTIME_DIR", str(socket_folder))
    start("--ns", "/left/", AMBF_ENDPOINT="")
    with Client(max_discovery_attempts=30) as client:
        assert client.get_common_namespace() == "/left/ambf/env/"
    assert stat.S_IMODE((socket_folder / "ambf").stat().st_mode) == 0o700
    start("--ns", "/right", AMBF_ENDPOINT="").wait_for("Running")
    with pytest.raises(SimulatorNotFound, match=r"several.*ns-left.*ns-right"):
        Client().connect()
    os.chmod(socket_folder / "ambf", 0o777)
    assert "only you can use" in run("ambf_simulator").stderr


def test_a_file_at_the_endpoint_is_left_alone(socket_folder):
    (socket_folder / "notes").write_text("mine")
    assert run("ambf_simulator", AMBF_ENDPOINT=str(socket_folder / "notes")).returncode == 1
    assert (socket_folder / "notes").read_text() == "mine"


def test_check_reports_each_file_and_fails_on_an_error(tmp_path):
    (tmp_path / "bad.yaml").write_text(ARM.read_text().replace("mass: 2", "mass: two"))
    (tmp_path / "odd.yaml").write_text(ARM.read_text().replace("mass: 2", "mas: 2"))
    result = run("ambf", "check", tmp_path / "bad.yaml", FOUR_BAR)
    assert (result.returncode, result.stderr.startswith("error: "), "1 loop" in result.stdout) == (1, True, True)
    assert [run("ambf", "check", *strict, tmp_path / "odd.yaml").returncode for strict in ([], ["--strict"])] == [0, 1]
    root = ARM.parents[1]
    others = run(
        "ambf",
        "check",
        "--strict",
        root / "launch/launch.yaml",
        root / "adf/world/colors.yaml",
        root / "adf/world/world.yaml",
    )
    assert (others.returncode, "8 colours" in others.stdout, "1  " + str(ARM) in others.stdout) == (0, True, True)


def test_commands_survive_the_end_of_lock_step_and_a_pause_ends_with_its_client(start, lift):
    simulator = start("-a", lift, "--lock-step")
    client, other = simulator.client(), simulator.client()
    world = client.get_world_handle()
    client.get_obj_handle("post").set_joint_pos(0, 0.5)
    for _ in range(4):
        world.step(499)
        world.resume()
        time.sleep(0.05)
    other.get_world_handle().pause()
    held = other.get_world_handle().get_sim_step()
    other.clean_up()
    wait_until(lambda: world.get_sim_step() > held)
    assert "WatchDog" not in simulator.log
