"""Serving viewers from a World whose owner steps it, and so says when they are answered."""

from __future__ import annotations

import contextlib
import os
import socket
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from ambf_client import wire
from ambf_sim.errors import CommandError
from ambf_sim.helpers import module_command, wait_or_kill
from ambf_sim.runtime.companion import Companion
from ambf_sim.runtime.loop import LoopSettings
from ambf_sim.runtime.service import Service
from ambf_sim.runtime.transport.endpoint import listening
from ambf_sim.runtime.transport.server import Peer
from ambf_sim.scene.world import World

_HARMLESS = (
    *("render_scene", "clouds", "forms", "contacts", "marks", "frame_rate"),
    *("devices", "steer_devices", "plugins", "score", "notices"),
)
_TIME_TO_END = 2.0  # s


class Host(Service):
    """Outside `run_until`, it answers whatever would change the world with `refusal`.

    Attributes:
        frames_asked: Viewers ask for one in each of their updates.
    """

    def __init__(self, world: World, listener: socket.socket, refusal: str, companion: Companion | None) -> None:
        with world.variables.owned_by(self):
            super().__init__(world, listener, LoopSettings(), companion)
        self._refusal, self._is_running = refusal, False
        self._render_scene = world.scene.drawing.render_scene
        self._controlling = self._requests
        self._requests = self._watching = {
            name: each if name in _HARMLESS else each._replace(serve=self._refuse)
            for name, each in self._requests.items()
        }
        self._peers: set[Peer] = set()
        self.frames_asked = 0

    def _refuse(self, *request: object) -> None:
        raise CommandError(self._refusal)

    def _handle(self, peer: Peer, request: dict[str, Any]) -> None:
        self.frames_asked += "frame" in request
        self._peers.add(peer)
        if not self._is_running:
            if "commands" in request or request.get("keep"):
                peer.send(wire.pack_json({"refused": self._refusal}))
            request = {key: request[key] for key in request.keys() & {"call", "number", "arguments", "frame"}}
        super()._handle(peer, request)

    def note_changes(self) -> None:
        """Since the last time, by the world's owner."""
        self.loop.pacer.updates += 1
        self._frames.cloud_revision += 1
        if self._render_scene is not self._world.scene.drawing.render_scene:
            self._render_scene = self._world.scene.drawing.render_scene
            self._frames.update(self.loop.pacer.updates)

    def serve(self, seconds: float) -> None:
        self._server.poll(max(seconds, 0.0))

    def run_until(self, time: float) -> None:
        """The world's, or `stop`. It runs by the clock under the viewers' control, and what they hold then ends."""
        self._is_running, self._is_stopping, self._requests = True, False, self._controlling
        try:
            self.loop.begin()
            while self._world.time < time - 1e-9 and not (self._is_stopping or self.loop.has_diverged):
                self.turn()
        finally:
            self._is_running, self._requests = False, self._watching
            for peer in self._peers:
                self.loop.forget(peer)
                self._viewer.let_go(peer)
        self.loop.raise_divergence()

    def close(self) -> None:
        self._server.close()
        self._world.variables.forget(self)
        self._world.scene.on_change = lambda: None


@contextlib.contextmanager
def hosted_viewer(
    world: World, flags: Sequence[str], refusal: str, companion: Companion | None = None, **streams: Any
) -> Iterator[tuple[Host, subprocess.Popen[bytes]]]:
    """`ambf view` with these flags, on a socket of its own."""
    with contextlib.ExitStack() as stack:
        endpoint = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="ambf-"))) / "viewer.sock"
        host = Host(world, stack.enter_context(listening(endpoint)), refusal, companion)
        command, environment = module_command("ambf_sim.cli.main", "view", *flags), {"AMBF_ENDPOINT": str(endpoint)}
        viewer = subprocess.Popen(command, stdin=subprocess.DEVNULL, env=os.environ | environment, **streams)
        stack.callback(wait_or_kill, viewer, _TIME_TO_END)
        stack.callback(host.close)
        yield host, viewer
