"""Whom the journal names for the commands that come through the socket."""

import contextlib
import threading

from ambf_client import Client
from ambf_client.transports.connection import Connection, find_simulator
from ambf_sim import World
from ambf_sim.runtime.loop import LoopSettings
from ambf_sim.runtime.service import Service
from ambf_sim.runtime.transport.endpoint import listening
from journals import Tape
from processes import wait_until


@contextlib.contextmanager
def serving(world, endpoint):
    with listening(endpoint) as listener:
        service = Service(world, listener, LoopSettings(starts_in_lock_step=True))
        (thread := threading.Thread(target=service.run)).start()
        try:
            yield
        finally:
            service.stop()
            thread.join()


def test_each_way_in_has_its_own_source(socket_folder):
    endpoint = socket_folder / "sources.sock"
    with World() as world:
        world.load("psm")
        world.load("four_bar")
        tape, link = Tape(world), next(each for each in world.bodies.values() if each.mass)
        with serving(world, endpoint), Client(endpoint=endpoint) as client:
            remote = client.get_world_handle()
            client.get_obj_handle("four_bar/frame").set_joint_pos(0, 0.1)
            client.get_arm(client.get_arm_names()[0]).hold()
            remote.console("set seed 3")
            with contextlib.closing(Connection(*find_simulator(endpoint), print)) as viewer:
                viewer.call("pull", {"body": link.node_number, "point": [0, 0, 0], "target": [0, 0, 1]})
                viewer.send({"role": "viewer"})
                viewer.call("load", {"path": "car"})
            remote.step(2)
            remote.reset()
            client.clean_up()
            wait_until(lambda: any(event.command == "release" for event in tape.events), "the client's leaving")
    given = {(event.source, event.command) for event in tape.events}
    expected = {
        "client": ("set", "release", "reset"),
        "crtk": ("crtk",),
        "console": ("seed",),
        "viewer": ("pull", "let go", "change"),
    }
    for source, commands in expected.items():
        assert {each for each in given if each[1] in commands} == {(source, command) for command in commands}
