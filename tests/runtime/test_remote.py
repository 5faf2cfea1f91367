"""Clients and monitors over TCP, all on loopback; and requests that no client of ours would send."""

import contextlib
import json
import random
import re
import socket
import stat
from pathlib import Path

import numpy as np
import psutil
import pytest

from ambf_client import Client, ClientError, CommandRefused, wire
from ambf_client.transports.connection import Connection, find_simulator
from ambf_sim import AmbfError
from ambf_sim.render.remote import RemoteWorld
from ambf_sim.runtime.publishing.scene_data import scene_from_data
from processes import wait_until

TOKEN = "a token for the tests"


@pytest.fixture
def listen(start, monkeypatch):
    monkeypatch.setenv("AMBF_TOKEN", TOKEN)

    def launch(*flags, **environment):
        simulator = start("--listen", 0, *flags, **environment)
        simulator.wait_for("Clients connect")
        simulator.address = re.search(r"tcp:127.0.0.1:\d+", simulator.log)[0]
        return simulator

    return launch


def raw(simulator):
    return socket.create_connection(wire.tcp_address(simulator.address), 30)


def everything_from(stream):
    data = bytearray()
    with contextlib.suppress(ConnectionError):
        while more := stream.recv(1 << 16):
            data += more
    return [json.loads(message[1]) for message in iter(lambda: wire.take(data), None)]


def test_there_is_no_port_unless_asked_for_and_then_one_on_loopback_with_a_private_token(start, listen, monkeypatch):
    plain, simulator = start(), listen(AMBF_TOKEN="")
    plain.wait_for("Clients connect")
    ports = [psutil.Process(each.process.pid).net_connections("inet") for each in (plain, simulator)]
    assert [[each.laddr.ip for each in own] for own in ports] == [[], ["127.0.0.1"]]
    file = Path(f"{simulator.endpoint}.token")
    assert stat.S_IMODE(file.stat().st_mode) == 0o600 and file.read_text().strip() not in simulator.log
    monkeypatch.setenv("AMBF_TOKEN", file.read_text())
    with Client(endpoint=simulator.address.replace(":", "://", 1)) as client:
        assert client.get_obj_handle("block").get_pos().x == pytest.approx(0.4, abs=1e-3)
    simulator.close()
    assert not file.exists()
    short = start("--listen", 0, AMBF_TOKEN="1234")
    assert short.process.wait(60) == 1 and "16 characters" in short.log


def test_without_the_token_nothing_is_read_or_changed(listen, monkeypatch):
    simulator = listen("--paused", "--grant", "control")
    idle = [raw(simulator) for _ in range(80)]
    requests = [{"frame": True}, {"stream": True}, {"call": "quit"}, {"proof": "", "challenge": ""}]
    for request in (*requests, {"proof": "é", "challenge": 1, "call": "resume"}, {"proof": None}):
        with raw(simulator) as stream:
            stream.sendall(wire.pack_json(request) + wire.pack_json({"call": "resume"}))
            assert {key for message in everything_from(stream) for key in message} <= {"challenge", "closing"}
    with Client(endpoint=simulator.address) as client:
        assert client.get_world_handle().get_sim_time() == 0
    for token, problem in ((TOKEN + "x", "another token"), ("", "Set AMBF_TOKEN")):
        monkeypatch.setenv("AMBF_TOKEN", token)
        with pytest.raises(ClientError, match=problem):
            Client(endpoint=simulator.address).connect()
    for stream in idle:
        stream.close()


@pytest.mark.parametrize(("grant", "allowed"), [("watch", 0), ("agent", 1), ("control", 2)])
def test_a_grant_allows_so_much_and_no_more(listen, tmp_path, grant, allowed):
    simulator = listen("--paused", "--grant", grant)
    local = simulator.client().get_world_handle()
    with Client(endpoint=simulator.address) as client:
        world, block = client.get_world_handle(), client.get_obj_handle("block")
        assert "/block" in world.console("list") and world.get_variable("paused") is True
        attempts = [
            (2, world.reset),
            (2, lambda: world.console("speed 2")),
            (2, lambda: world.set_variable("seed", 1)),
            (2, lambda: world.show_points("dots", [(0, 0, 0)])),
            (3, lambda: world.console(f"set log.file {tmp_path / 'written'}")),
            (3, lambda: client.get_obj_handle("wrist_camera").capture()),
            (2, None),
            (1, lambda: world.claim("block")),
        ]
        for needed, attempt in attempts:
            with contextlib.nullcontext() if needed <= allowed or not attempt else pytest.raises(CommandRefused):
                attempt and attempt()
            before = block.get_pos().z
            block.set_linear_vel(0, 0, 1)
            world.get_variable("time")
            local.step(20)
            has_risen = (
                wait_until(lambda: world.get_sim_time() == local.get_sim_time()) and block.get_pos().z - before > 0.01
            )
            assert has_risen == (allowed == 2 or (allowed == 1 and needed == 1))
    assert not (tmp_path / "written").exists() and local.get_variable("seed") == (allowed == 2)


def test_a_monitor_that_joins_and_then_stops_reading_sees_the_scene_and_changes_nothing(listen):
    ends = []
    for is_watched in (False, True):
        simulator = listen("-a", "four_bar,cloth,car", "--lock-step")
        client = simulator.client()
        client.get_world_handle().step(100)
        if is_watched:
            connection = Connection(*find_simulator(Path(simulator.address)), print)
            seen = RemoteWorld(connection)
            assert {node.name for node in seen.render_scene.nodes} > set(client.get_obj_names()) - {"/ambf/env/World"}
            assert seen.forms and connection.view[1][wire.STEP] == 100
            for request in ({"stream": True}, *[{"call": "render_scene", "frame": True}] * 500):
                connection.send(request)
        client.get_world_handle().step(600)
        ends.append(client.get_obj_handle("four_bar/frame").get_all_joint_pos())
    connection.close()
    assert ends[0] == ends[1]


def test_what_a_simulator_sends_to_be_drawn_can_run_no_code():
    for name in ("os.getcwd", "builtins.eval", "errors.AmbfError", "shapes.Path", "common.Block"):
        with pytest.raises(AmbfError, match="no part of a scene"):
            scene_from_data([[name, {}]])
    for table in ([], [["poses.Pose", {}]], [["render_scene.RenderScene", {"nodes": {"call": "getcwd"}}]]):
        with pytest.raises(AmbfError, match="damaged"):
            scene_from_data(table)


CALLS = [
    "step",
    "pause",
    "resume",
    "reset",
    "reset_bodies",
    "load",
    "remove",
    "remove_body",
    "console",
    "end_turn",
    "complete",
    "get_variable",
    "set_variable",
    "log",
    "plugins",
    "claim",
    "say",
    "hear",
    "render_scene",
    "clouds",
    "forms",
    "matter_names",
    "describe_matter",
    "read_matter",
    "command_matter",
    "fluid_counts",
    "height_at",
    "show_points",
    "contacts",
    "marks",
    "pull",
    "let_go",
    "place_camera",
    "reset_cameras",
    "gravity",
    "frame_rate",
    "arms",
    "read_arm",
    "command_arm",
]
KEYS = [
    "count",
    "path",
    "name",
    "names",
    "body",
    "line",
    "value",
    "level",
    "text",
    "channel",
    "known",
    "x",
    "y",
    "points",
    "parent",
    "is_last",
    "size",
    "color",
    "nodes",
    "length",
    "point",
    "target",
    "camera",
    "position",
    "quaternion",
    "gravity",
    "rate",
    "wanted",
    "command",
    "values",
]
FIELDS = [
    "cartesian_cmd_type",
    "wrench",
    "pose",
    "twist",
    "joint_cmds",
    "actuate",
    "body_name",
    "use_offset",
    "body_offset",
    "use_sensor_data",
    "duration",
    "sensor_identifier",
    "wrench_timeout",
    "enable_position_controller",
    "n_skip_steps",
    "wheel_power",
    "brake",
    "chassis_wrench",
]


def anything(draw, depth=0):
    plain = [
        None,
        True,
        0,
        1,
        2,
        3,
        7,
        -1,
        0.5,
        1e30,
        10**400,
        float("nan"),
        "",
        "\ud800",
        "crate",
        "seed",
        "info",
        "list",
    ]
    if depth > 1 or draw.random() < 0.7:
        return draw.choice(plain)
    items = [anything(draw, depth + 1) for _ in range(draw.choice((1, 2, 3, 6, 7)))]
    return draw.choice((items, items, [1] * len(items), dict(zip("xyz", items, strict=False))))


def request_of(draw):
    if (kind := draw.random()) < 0.65:
        arguments = {key: anything(draw) for key in KEYS if draw.random() < 0.8}
        if draw.random() < 0.1:
            arguments[draw.choice(KEYS)] = draw.choice((b"bytes", np.zeros((2, 3), np.float32), np.arange(2)))
        return {"call": draw.choice(CALLS), "arguments": arguments | {"count": draw.choice((2, -1, "x", None))}}
    if kind < 0.95:
        return {"commands": [[draw.randrange(16), {key: anything(draw) for key in draw.sample(FIELDS, 6)}]]}
    return {draw.choice(("keep", "touch", "release", "source", "call", "commands", "frame")): anything(draw)}


def test_no_request_stops_the_simulator_or_harms_another_client(listen, workshop, model_file):
    simulator = listen(
        "-a", f"{workshop},car,ecm,{model_file({}, channels={'radio': {}})}", "--paused", "--grant", "control"
    )
    bystander, draw, answers = simulator.client().get_world_handle(), random.Random(0), 0
    for number in range(150):
        _, stream = find_simulator(Path(simulator.address) if number % 2 else simulator.endpoint)
        connection = Connection(Path("fuzz"), stream, lambda text: None)
        with contextlib.closing(connection), contextlib.suppress(ClientError):
            for _ in range(20):
                connection.send(request_of(draw))
                answers += connection.call("get_variable", {"name": "seed"}) is not None
            damaged = bytearray(wire.pack_json(request_of(draw)))
            damaged[draw.randrange(len(damaged))] = draw.randrange(256)
            stream.send(damaged)
        with raw(simulator) as stranger:
            stranger.sendall(draw.randbytes(draw.randrange(900)))
    bystander.reset()
    assert answers > 1500 and bystander.console("step").startswith("time") and "Traceback" not in simulator.log
