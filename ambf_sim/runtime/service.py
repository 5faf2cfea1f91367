"""A running simulator: its loop, and what each request from a client means."""

from __future__ import annotations

import os
import socket
import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

from ambf_client import wire
from ambf_sim.errors import AmbfError, CommandError, listing
from ambf_sim.geometry import workers
from ambf_sim.runtime.arm_requests import arm_requests
from ambf_sim.runtime.camera_process import CameraProcess
from ambf_sim.runtime.companion import Companion
from ambf_sim.runtime.frames import Frames
from ambf_sim.runtime.loop import Loop, LoopSettings
from ambf_sim.runtime.orders import orders_for
from ambf_sim.runtime.server import Peer, ProtocolError, Server
from ambf_sim.runtime.streams import Streams
from ambf_sim.runtime.viewing import Viewing
from ambf_sim.scene import checks
from ambf_sim.scene.actuator import Switched
from ambf_sim.scene.contents import Contents
from ambf_sim.scene.objects import SceneObject
from ambf_sim.scene.rigid_body import RigidBody
from ambf_sim.scene.world import World

Reply = Callable[..., None]
Call = Callable[[Peer, dict[str, Any], Reply], None]

_MOST_WAITING_CHANGES = 256


def _typed(value: Any, kind: type, what: str) -> Any:
    if not isinstance(value, kind):
        raise ProtocolError(f"{what} must be a {kind.__name__}")
    return value


def _immediate(action: Callable[[], None]) -> Call:
    def call(peer: Peer, arguments: dict[str, Any], reply: Reply) -> None:
        action()
        reply()

    return call


def _answered(request: Callable[[object, dict[str, Any]], Any]) -> Call:
    return lambda peer, arguments, reply: reply(request(peer, arguments))


class ModelChanges:
    """Loads and removals, one at a time. The slow part runs in a thread, so the loop goes on meanwhile."""

    def __init__(self, adopt: Callable[[Contents], None]) -> None:
        self._adopt = adopt
        self.waiting: deque[tuple[Callable[[], Contents], Reply]] = deque()
        self._prepared: Future[Contents] | None = None

    def add(self, prepare: Callable[[], Contents], reply: Reply) -> None:
        if len(self.waiting) == _MOST_WAITING_CHANGES:
            raise CommandError(f"{_MOST_WAITING_CHANGES} loads and removals are already waiting.")
        self.waiting.append((prepare, reply))

    def advance(self) -> None:
        if self._prepared is None:
            self._prepared = Future()
            threading.Thread(target=self._prepare, args=(self.waiting[0][0], self._prepared), daemon=True).start()
        elif self._prepared.done():
            prepared, self._prepared, (_, reply) = self._prepared, None, self.waiting.popleft()
            if error := prepared.exception():
                reply(error=str(error) if isinstance(error, AmbfError) else repr(error))
            else:
                self._adopt(prepared.result())
                reply(result=next(reversed(list(prepared.result().models)), None))

    @staticmethod
    def _prepare(prepare: Callable[[], Contents], prepared: Future[Contents]) -> None:
        try:
            prepared.set_result(prepare())
        except Exception as error:  # goes back to the client that asked
            prepared.set_exception(error)


class Service:
    """Serves `world` on `listener` until `stop` is called or the duration is over."""

    def __init__(
        self, world: World, listener: socket.socket, settings: LoopSettings, companion: Companion | None = None
    ) -> None:
        companion = companion or Companion()
        self._world = world
        self._frames = Frames(world, settings.rates, companion.device_count)
        self._streams = Streams(self._frames)
        self.loop = Loop(
            world, settings, self._streams, companion, lambda text: self._server.tell_all({"diverged": text})
        )
        self._server = Server(listener, self._handle, self._forget)
        self._changes = ModelChanges(self._adopt)
        self._viewing = Viewing(world, self._frames)
        self._cameras = CameraProcess(os.path.abspath(listener.getsockname()))
        self._is_stopping = False
        self._calls: dict[str, Call] = {
            "step": self._step,
            "pause": self._pause,
            "resume": _immediate(self.loop.resume),
            "reset": _immediate(lambda: self.loop.reset(bodies_only=False)),
            "reset_bodies": _immediate(lambda: self.loop.reset(bodies_only=True)),
            "load": self._load,
            "remove": self._remove,
            "remove_body": self._remove_body,
            "quit": _immediate(self.stop),
            "cameras": lambda peer, arguments, reply: reply(self._camera_address()),
        }
        for requests in (self._viewing.requests, arm_requests(world), companion.requests):
            self._calls |= {name: _answered(request) for name, request in requests.items()}

    def stop(self) -> None:
        """Safe to call from a signal handler."""
        self._is_stopping = True

    def run(self) -> None:
        loop, poll, changes = self.loop, self._server.poll, self._changes
        try:
            while not (self._is_stopping or loop.is_finished):
                poll(loop.turn())
                if self._viewing.is_pulling:
                    self._viewing.expire()
                if changes.waiting:
                    changes.advance()
        finally:
            loop.companion.stand_still()
            self._streams.finish(loop.pacer.updates)
            self._server.close()
            self._cameras.close()
            workers.cancel_all()

    def _forget(self, peer: Peer) -> None:
        self.loop.forget(peer)
        self._viewing.forget(peer)

    def _camera_address(self) -> str:
        try:
            return self._cameras.address()
        except OSError as error:
            raise CommandError(f"the process that draws the cameras cannot start: {error}. Check TMPDIR.") from None

    def _adopt(self, contents: Contents) -> None:
        self._world._adopt(contents)
        self.loop.holds.drop_removed()
        self._frames.update(self.loop.pacer.updates)

    def _state_for(self, peer: Peer) -> bytes:
        return self._frames.news_for(peer) + self._frames.frame(self.loop.frame_header())

    def _objects(self, numbers: Any) -> list[SceneObject]:
        known = self._frames.objects
        return [
            known[number]
            for number in _typed(numbers, list, "a list of objects")
            if _typed(number, int, "an object") in known
        ]

    def _handle(self, peer: Peer, request: dict[str, Any]) -> None:
        holder = (peer, _typed(request["source"], str, "a source")) if "source" in request else peer
        if "release" in request:
            self.loop.holds.release(holder, self._objects(request["release"]))
        for command in _typed(request.get("commands", []), list, "commands"):
            if not (isinstance(command, list) and len(command) == 2):
                raise ProtocolError("a command must be an object's number and its fields")
            try:
                self._command(peer, holder, _typed(command[0], int, "an object"), _typed(command[1], dict, "a command"))
            except AmbfError as error:
                peer.send(wire.pack_json({"refused": str(error)}))
        for key in ("keep", "touch"):  # all that the client holds, or only some of it
            if key in request:
                self.loop.holds.keep(
                    holder, self._objects(request[key]), self.loop.watchdog_time(), is_complete=key == "keep"
                )
                if wire.WORLD_ID in request[key]:
                    self.loop.throttle.keep(peer)
        if "call" in request:
            self._call(peer, request)
        if "frame" in request:
            peer.send(self._state_for(peer))
        if "stream" in request:
            self._streams.add(peer, self.loop.frame_header())

    def _command(self, peer: Peer, holder: object, number: int, fields: dict[str, Any]) -> None:
        if number == wire.WORLD_ID:
            skips = checks.count(fields.get("n_skip_steps", 0), "n_skip_steps")
            self.loop.throttle.command(
                peer, bool(fields.get("enable_step_throttling")), bool(fields.get("step_clock")), skips
            )
        elif target := self._frames.objects.get(number):
            timeout = (
                checks.finite(fields["wrench_timeout"], "the watchdog's timeout")
                if "wrench_timeout" in fields
                else None
            )
            self.loop.holds.command(holder, target, orders_for(target, fields), self.loop.watchdog_time(), timeout)
            if self._streams and isinstance(target, Switched):  # each one counts, even if the next comes before a step
                self._streams.send_commands(self.loop.holds)

    def _call(self, peer: Peer, request: dict[str, Any]) -> None:
        name, number = _typed(request["call"], str, "a call"), _typed(request.get("number", 0), int, "a call's number")

        def reply(result: Any = None, error: str | None = None) -> None:
            if peer.is_open:
                peer.send(
                    self._state_for(peer)
                    + wire.pack_json({"reply": number, **({"error": error} if error else {"result": result})})
                )

        try:
            if name not in self._calls:
                raise CommandError(f"this simulator knows only the requests {listing(self._calls)}.")
            self._calls[name](peer, _typed(request.get("arguments", {}), dict, "arguments"), reply)
        except AmbfError as error:
            reply(error=str(error))

    def _pause(self, peer: Peer, arguments: dict[str, Any], reply: Reply) -> None:
        self.loop.pause(peer)
        reply()

    def _step(self, peer: Peer, arguments: dict[str, Any], reply: Reply) -> None:
        """The result is the simulated time that one update spans."""
        count = checks.count(arguments.get("count"), "the number of steps")
        self.loop.request_steps(peer, count, lambda error: reply(self.loop.pacer.span, error))

    def _load(self, peer: Peer, arguments: dict[str, Any], reply: Reply) -> None:
        world, path = self._world, _typed(arguments.get("path"), str, "a path")
        self._changes.add(lambda: world._with_file(world._contents, path, world._colors), reply)

    def _remove(self, peer: Peer, arguments: dict[str, Any], reply: Reply) -> None:
        self._changes.add(lambda: self._world._without(arguments.get("name", "")), reply)

    def _remove_body(self, peer: Peer, arguments: dict[str, Any], reply: Reply) -> None:
        entry = self._viewing.node(arguments.get("body"), RigidBody)._entry
        self._changes.add(lambda: self._world._contents.without([entry]), reply)
