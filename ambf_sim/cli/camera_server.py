"""The process that draws a simulator's cameras for its clients. The simulator starts it, and it ends with that."""

from __future__ import annotations

import contextlib
import os
import shutil
import socket
import sys
import threading
import time
from collections import OrderedDict
from pathlib import Path
from typing import Any

from ambf_client import ClientError, wire
from ambf_client.transports.connection import Connection, find_simulator
from ambf_client.transports.pictures import pack_picture, read_message
from ambf_sim.description.specs.lenses import LARGEST_PICTURE
from ambf_sim.description.specs.scenery import CameraSpec
from ambf_sim.errors import AmbfError, CommandError
from ambf_sim.helpers import defer_to_simulator, log_to_terminal
from ambf_sim.render.cameras.backgrounds import check_background
from ambf_sim.render.cameras.photography import WANTED, Exposure, exposures, photograph
from ambf_sim.render.remote import RemoteWorld
from ambf_sim.scene.render_scene import RenderNode

_REMEMBERED = 300  # pictures that flow may start from
_recent: OrderedDict[str, Exposure] = OrderedDict()
_LONGEST_REQUEST = wire.MAX_REQUEST_BYTES + 3 * LARGEST_PICTURE**2  # with a background
_backgrounds: dict[tuple[str, str], Any] = {}  # the newest image, by the camera's name and its topic


def _feed_of(node: RenderNode) -> tuple[str, str]:
    return node.name, "/" + node.spec.background_topic.lstrip("/") if isinstance(node.spec, CameraSpec) else ""


def _keep_background(world: RemoteWorld, request: dict[str, Any]) -> None:
    """Only a new camera needs news of the world. An image whose camera or topic has just gone is dropped."""
    feed = request["camera"], request["background_topic"]
    if feed not in _backgrounds:
        world.update()
    for node in (each for each in world.render_scene.nodes if _feed_of(each) == feed):
        check_background(request["background"], node)
        _backgrounds[feed] = request["background"]


def _kept_background(world: RemoteWorld, camera: RenderNode) -> Any:
    """It is forgotten with its topic, or if the camera's pictures take another shape."""
    for feed in _backgrounds.keys() - map(_feed_of, world.render_scene.nodes if _backgrounds else ()):
        del _backgrounds[feed]
    if (feed := _feed_of(camera)) in _backgrounds:
        try:
            check_background(_backgrounds[feed], camera)
        except CommandError:
            del _backgrounds[feed]
    return _backgrounds.get(feed)


def _answer(world: RemoteWorld, request: dict[str, Any]) -> list[bytes]:
    try:
        if "background_topic" in request:
            _keep_background(world, request)
            return [wire.pack_json({})]
        if not request.get("keeps_moment"):  # that of the picture before it
            world.update()
        cameras = {node.name: index for index, node in enumerate(world.render_scene.nodes) if node.kind == "camera"}
        if request["camera"] not in cameras:
            raise CommandError(f"the simulator has no camera {request['camera']} any more.")
        wanted, times = (
            {key: request[key] for key in WANTED if key in request},
            (world.frame[wire.SIM_TIME], world.frame[wire.STAMP]),
        )
        if wanted.get("background") is None:
            wanted["background"] = _kept_background(world, world.render_scene.nodes[cameras[request["camera"]]])
        picture = photograph(world, world.sight, cameras[request["camera"]], times, wanted)
        if (origin := request.get("flow_from") or "") in _recent:
            _recent.move_to_end(origin)
        if not request.get("is_streamed"):
            _recent[picture.serial] = exposures[picture]
        if len(_recent) > _REMEMBERED:
            _recent.popitem(last=False)
        return pack_picture(picture)
    except (AmbfError, ClientError) as error:
        return [wire.pack_json({"error": str(error), "is_refusal": isinstance(error, CommandError)})]


def _serve(stream: socket.socket, world: RemoteWorld, drawing: threading.Lock) -> None:
    """A client that is slow to read its picture holds up only this thread."""
    with stream, contextlib.suppress(OSError, ValueError, LookupError, TypeError):
        while True:
            request = read_message(stream, _LONGEST_REQUEST)
            with drawing:
                parts = _answer(world, request)
            for part in parts:
                stream.sendall(part)


def _accept(listener: socket.socket, world: RemoteWorld) -> None:
    drawing = threading.Lock()
    while True:
        threading.Thread(target=_serve, args=(listener.accept()[0], world, drawing), daemon=True).start()


def main(endpoint: str, descriptor: str) -> None:
    defer_to_simulator()
    log_to_terminal()
    listener = socket.socket(fileno=int(descriptor))
    with contextlib.suppress(ClientError):
        if found := find_simulator(Path(endpoint)):
            world = RemoteWorld(Connection(*found, lambda text: None))
            threading.Thread(target=_accept, args=(listener, world), daemon=True).start()
            while True:
                time.sleep(0.2)
                world.connection.drain()
    shutil.rmtree(Path(listener.getsockname()).parent, ignore_errors=True)
    os._exit(0)  # another thread may be inside the graphics driver


if __name__ == "__main__":
    main(*sys.argv[1:])
