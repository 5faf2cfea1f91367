"""Another package's kind of matter, as clients, viewers and cameras get it."""

import contextlib
import importlib.util
import os
import re
import socket
import threading
from pathlib import Path

import numpy as np
import pytest

from ambf_client import Client, ClientError, CommandRefused, wire
from ambf_client.transports.connection import Connection, find_simulator
from ambf_sim.render.remote import RemoteWorld
from ambf_sim.scene.render_scene import Drops
from fluids import sink

PACKAGE = Path(__file__).parents[1] / "kinds" / "mist_package"
BANK = "/ambf/env/bank"
SHEET = np.array([(x, y, 1.0) for x in np.arange(-5, 6) * 0.02 for y in np.arange(-5, 6) * 0.02])


@pytest.fixture
def misty(start):
    path = os.pathsep.join(filter(None, (str(PACKAGE), os.environ.get("PYTHONPATH"))))
    return lambda *flags, **more: start("-a", PACKAGE / "mist.yaml", "--lock-step", *flags, PYTHONPATH=path, **more)


@contextlib.contextmanager
def watching(simulator):
    with contextlib.closing(Connection(*find_simulator(simulator.endpoint), print)) as connection:
        yield RemoteWorld(connection)


def test_a_client_reads_the_declared_fields_and_calls_the_kinds_commands(misty):
    client = misty().client()
    bank = client.get_matter("bank")
    assert client.get_matter_names() == [BANK] and (bank.name, bank.kind) == (BANK, "mist")
    assert bank.units == {"positions": "m", "tint": "", "age": "s"}
    assert bank.commands == ("gather", "jam", "paint") and bank["positions"].shape == (0, 3)
    assert bank.command("gather", positions=SHEET) == len(SHEET)
    client.get_world_handle().step(250)
    fields = bank.read()
    assert fields["age"] == pytest.approx(0.25) and np.allclose(fields["positions"], SHEET + np.array((0, 0, 0.025)))
    assert list(bank.read("age")) == ["age"]
    with pytest.raises(CommandRefused, match="no field 'agee'"):
        bank["agee"]


def test_a_bad_command_is_refused_and_changes_nothing(misty):
    simulator = misty()
    client = simulator.client()
    bank = client.get_matter("bank")
    bank.command("gather", SHEET)
    refusals = [
        (("pull", 1, [0, 0, 0], [0, 0, 1]), "has no command 'pull'"),
        (("set_state", None), "has no command 'set_state'"),
        (("gather",), "missing a required argument"),
        (("gather", "here"), r"failed at .*mist.py:\d+ \(ValueError"),
        (("gather", [[1.0, 2.0]]), "would spoil the state .* positions"),
        (("gather", print), "cannot be sent"),
        (("gather", np.zeros((20_000, 3))), "past the limit"),
        (("jam",), r"failed at .*mist.py:\d+ \(SystemExit"),
    ]
    for arguments, reason in refusals:
        with pytest.raises(CommandRefused, match=reason):
            bank.command(*arguments)
    assert np.array_equal(bank["positions"], SHEET)
    client.get_world_handle().step(10)
    assert "Traceback" not in simulator.log


@pytest.mark.parametrize("grant", ["watch", "control"])
def test_over_tcp_anyone_reads_and_only_control_commands(misty, monkeypatch, grant):
    monkeypatch.setenv("AMBF_TOKEN", "a token for the tests")
    simulator = misty("--listen", 0, "--grant", grant)
    simulator.client().get_matter("bank").command("gather", SHEET)
    with Client(endpoint=re.search(r"tcp:127.0.0.1:\d+", simulator.log)[0]) as client:
        bank = client.get_matter("bank")
        assert np.array_equal(bank["positions"], SHEET)
        with pytest.raises(CommandRefused, match="only watch") if grant == "watch" else contextlib.nullcontext():
            bank.command("gather", SHEET[:3])
        assert len(bank["positions"]) == (len(SHEET) if grant == "watch" else 3)


def test_a_viewer_without_the_package_gets_the_drawing_and_outlives_its_faults(misty):
    assert importlib.util.find_spec("mist") is None
    simulator = misty()
    bank = simulator.client().get_matter("bank")
    bank.command("gather", SHEET)
    with watching(simulator) as seen:
        (node,) = (each for each in seen.render_scene.nodes if each.name == BANK)
        drops = seen.forms[node.number]
        assert node.kind == "mist" and isinstance(drops, Drops) and np.array_equal(drops.positions, SHEET)
        for tint, is_drawn in (((1, 0), False), ((1, 0), False), ((0, 0, 1, 1), True)):
            bank.command("paint", tint)
            seen.update()
            assert (node.number in seen.forms) == is_drawn
        assert seen.forms[node.number].size == 0.02 and seen.forms[node.number].colors[0].tolist() == [0, 0, 1, 1]
    assert simulator.log.count(f"drawing {BANK} failed") == 1


IN_PROCESS = """
    import numpy as np
    from ambf_sim import World

    with World() as world:
        world.load_launch("launch/launch.yaml")
        world.load({model!r})
        world["bank"].gather({points})
        picture = world["eye"].capture(size=(160, 120))
        np.savez({file!r}, color=picture.color, depth=picture.depth)
"""


@pytest.mark.usefixtures("opengl")
def test_cameras_see_drops_of_their_own_size_and_colour_in_both_processes(misty, tmp_path):
    simulator, file = misty(), tmp_path / "picture.npz"
    client = simulator.client()
    client.get_matter("bank").command("gather", SHEET)
    picture = client.get_obj_handle("eye").capture(size=(160, 120))
    assert picture.names[picture.segmentation[60, 80]] == BANK
    assert picture.depth[60, 80] == pytest.approx(1.0, abs=0.02)  # the eye is 1 m above the sheet
    width = (picture.segmentation[60] == picture.segmentation[60, 80]).sum() / picture.intrinsics[0, 0]
    assert width == pytest.approx(0.22, abs=0.025)  # eleven particles
    red, green, blue = picture.color[60, 80].astype(int)
    assert green > max(red, blue) + 40
    source = IN_PROCESS.format(model=str(PACKAGE / "mist.yaml"), points=SHEET.tolist(), file=str(file))
    assert simulator.script(source).wait(120) == 0
    with np.load(file) as own:
        assert np.array_equal(own["color"], picture.color) and np.array_equal(own["depth"], picture.depth)


def test_a_soft_bodys_mesh_is_sent_to_a_viewer_once(start):
    simulator = start("-a", "wound", "--lock-step")
    client = simulator.client()
    tissue = client.get_matter(client.get_world_handle().get_soft_body_names()[0])
    assert tissue.units["positions"] == "m" and tissue.commands == ()
    with watching(simulator) as seen:
        (number,) = (each.number for each in seen.render_scene.nodes if each.name == tissue.name)
        before = seen.forms[number]
        client.get_world_handle().step(20)
        seen.update()
        assert seen.forms[number].mesh is before.mesh and np.array_equal(before.mesh.cells, tissue["mesh.cells"])
        assert np.array_equal(seen.forms[number].positions, tissue["positions"])
        assert np.array_equal(RemoteWorld(seen.connection).forms[number].mesh.cells, before.mesh.cells)


def test_a_client_places_a_fluid_within_its_limits(start, model_file):
    bodies, keys = sink()
    client = start("-a", model_file(bodies, **keys), "--lock-step").client()
    blood, points = client.get_matter("blood"), [[0.02, 0.01, 0.01], [0.02, 0.01, 0.02]]
    blood.command("place", points)
    with pytest.raises(CommandRefused, match="rows of x, y and z"):
        blood.command("place", [[0, 0, np.nan]])
    assert blood["positions"].tolist() == points and blood["colors"].shape == (2, 4)


def test_a_client_names_both_versions_when_the_simulator_speaks_another(socket_folder):
    def greet():
        with listener.accept()[0] as stream:
            stream.recv(4096)
            stream.sendall(wire.pack_json({"version": 1, "objects": []}))
            stream.recv(4096)

    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(str(socket_folder / "old.sock"))
        listener.listen()
        threading.Thread(target=greet, daemon=True).start()
        with pytest.raises(ClientError, match=f"protocol 1 and this client {wire.VERSION}. Install the same release"):
            Client(endpoint=socket_folder / "old.sock").connect()
