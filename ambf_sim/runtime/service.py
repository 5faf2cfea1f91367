"""A running simulator: its loop, and what each request from a client means."""

from __future__ import annotations

import math
import os
import socket
import sys
from collections.abc import Callable, Iterable
from typing import Any

from ambf_client import wire
from ambf_sim.errors import AmbfError, CommandError, listing, quote
from ambf_sim.geometry import workers
from ambf_sim.parameters import as_text
from ambf_sim.runtime.camera_process import CameraProcess
from ambf_sim.runtime.commands.arbitration import MOST_TIMED
from ambf_sim.runtime.commands.arm_requests import arm_requests
from ambf_sim.runtime.commands.console import Console
from ambf_sim.runtime.commands.model_changes import ModelChanges
from ambf_sim.runtime.commands.orders import orders_for
from ambf_sim.runtime.commands.scripts import Line, StartUp
from ambf_sim.runtime.companion import Companion
from ambf_sim.runtime.loop import Loop, LoopSettings
from ambf_sim.runtime.publishing.frames import Frames
from ambf_sim.runtime.publishing.streams import Streams
from ambf_sim.runtime.publishing.viewing import Viewing
from ambf_sim.runtime.transport.gate import Gate
from ambf_sim.runtime.transport.log_forwarding import Forwarder
from ambf_sim.runtime.transport.server import Access, Peer, ProtocolError, Reply, Server
from ambf_sim.scene import checks
from ambf_sim.scene.actuators.base import Switched
from ambf_sim.scene.bodies.rigid_body import RigidBody
from ambf_sim.scene.loading import changes as world_changes
from ambf_sim.scene.objects import SceneObject
from ambf_sim.scene.world import World

Call = Callable[[Peer, dict[str, Any], Reply], None]

# Any other request needs control. The console looks at each line.
_NEEDS = {
    **dict.fromkeys(("render_scene", "clouds", "forms", "contacts", "marks", "frame_rate", "devices"), Access.WATCH),
    **dict.fromkeys(("soft_bodies", "soft_nodes", "fluids", "fluid_particles", "fluid_counts"), Access.WATCH),
    **dict.fromkeys(("height_at", "arms", "read_arm", "console", "complete", "get_variable", "log"), Access.WATCH),
    **dict.fromkeys(("claim", "end_turn", "say", "hear", "command_arm"), Access.AGENT),
    **dict.fromkeys(("cameras", "plugins"), Access.LOCAL),
}


def _typed(value: Any, kind: type, what: str) -> Any:
    if not isinstance(value, kind):
        raise ProtocolError(f"{what} must be a {kind.__name__}")
    return value


def _immediate(action: Callable[[], None]) -> Call:
    def call(peer: Peer, arguments: dict[str, Any], reply: Reply) -> None:
        action()
        reply()

    return call


def _answered(request: Callable[[Any, dict[str, Any]], Any]) -> Call:
    return lambda peer, arguments, reply: reply(request(peer, arguments))


class Service:
    """Serves `world` on `listener`, and with `access` through `gate`, until `stop` or the end of the duration."""

    def __init__(
        self,
        world: World,
        listener: socket.socket,
        settings: LoopSettings,
        companion: Companion | None = None,
        gate: Gate | None = None,
        access: Access = Access.WATCH,
    ) -> None:
        companion = companion or Companion()
        self._world = world
        self._frames = Frames(world, settings.rates, companion.device_count)
        self._streams = Streams(self._frames)
        self.loop = Loop(
            world, settings, self._streams, companion, lambda text: self._server.tell_all({"diverged": text})
        )
        self._server = Server(listener, self._handle, self._forget, gate, access)
        self._changes, self._agents = ModelChanges(world), self.loop.agents
        self._viewing = Viewing(world, self._frames)
        self._cameras = CameraProcess(os.path.abspath(listener.getsockname()))
        self._console = Console(world, self.loop, self._changes, self.stop)
        self._forwarder = Forwarder(world)
        self._is_stopping = False
        self._cycles_frame = (-1, -1), b""
        world.scene.on_change = self._follow_changes
        self._calls: dict[str, Call] = {
            "step": self._step,
            "pause": self._pause,
            "resume": _immediate(self.loop.resume),
            "reset": _immediate(lambda: self.loop.reset(bodies_only=False)),
            "reset_bodies": _immediate(lambda: self.loop.reset(bodies_only=True)),
            "load": lambda peer, arguments, reply: self._changes.load(
                _typed(arguments.get("path"), str, "a path"),
                reply,
                _typed(arguments.get("options", {}), dict, "options"),
            ),
            "remove": self._remove,
            "remove_body": self._remove_body,
            "quit": _immediate(self.stop),
            "cameras": lambda peer, arguments, reply: reply(self._camera_address()),
            "console": lambda peer, arguments, reply: self._console.run(
                arguments.get("line"), self._access(peer), reply
            ),
            "end_turn": lambda peer, arguments, reply: self.loop.end_turn(peer, reply),
        }
        own: dict[str, Callable[[Any, dict[str, Any]], Any]] = {
            "complete": lambda peer, arguments: self._console.complete(arguments.get("line")),
            "get_variable": self._get_variable,
            "set_variable": self._set_variable,
            "log": self._forwarder.subscribe,
            "plugins": self._list_plugins,
            "claim": self._claim,
            "say": self._agents.say,
            "hear": self._agents.hear,
        }
        for requests in (own, self._viewing.requests, arm_requests(world, self._require_control), companion.requests):
            self._calls |= {name: _answered(request) for name, request in requests.items()}

    def stop(self) -> None:
        """Safe to call from a signal handler."""
        self._is_stopping = True

    def run(self, script: Iterable[Line] = ()) -> None:
        """Clients wait, and no time passes by the clock, until the script has run."""
        loop, poll, changes, forwarder = self.loop, self._server.poll, self._changes, self._forwarder
        try:
            self._start_up(StartUp(self._console, script))
            while not (self._is_stopping or loop.is_finished):
                poll(loop.turn())
                if self._viewing.is_pulling:
                    self._viewing.expire()
                if changes.waiting:
                    changes.advance()
                if forwarder.undelivered:
                    forwarder.deliver()
        finally:
            loop.companion.stand_still()
            self._streams.finish(loop.pacer.updates)
            self._server.close()
            self._cameras.close()
            workers.cancel_all()
            self._world.scene.plugins.close()
            forwarder.close()

    def _start_up(self, script: StartUp) -> None:
        while script and not (self._is_stopping or self.loop.is_finished):
            script.advance()
            if self._changes.waiting:
                self._changes.advance(patience=0.02)
            elif script:
                self.loop.turn()
        self.loop.begin()

    def _forget(self, peer: Peer) -> None:
        self.loop.forget(peer)
        self._viewing.forget(peer)
        self._forwarder.forget(peer)

    def _camera_address(self) -> str:
        try:
            return self._cameras.address()
        except OSError as error:
            raise CommandError(f"the process that draws the cameras cannot start: {error}. Check TMPDIR.") from None

    def _follow_changes(self) -> None:
        self.loop.holds.drop_removed()
        self._frames.update(self.loop.pacer.updates)
        self._agents.follow_changes()

    def _state_for(self, peer: Peer, *, ends_cycle: bool = False) -> bytes:
        """All agents are answered at once as a cycle ends, so they share a frame."""
        moment = self.loop.pacer.updates, self._frames.revision
        if ends_cycle and self._cycles_frame[0] != moment:
            self._cycles_frame = moment, self._frames.frame(self.loop.frame_header())
        frame = self._cycles_frame[1] if ends_cycle else self._frames.frame(self.loop.frame_header())
        return self._frames.news_for(peer) + frame

    def _access(self, peer: Peer) -> Access:
        """A client that has claimed a robot has given up the rest."""
        return Access.AGENT if peer in self._agents.by_client else peer.access

    def _require_control(self, peer: Any, target: SceneObject) -> None:
        peer.access.require(Access.AGENT, "a command")
        self._agents.require_control(peer, target, needs_claim=peer.access is Access.AGENT)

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
            self._access(peer).require(Access.CONTROL, "throttling")
            skips = checks.count(fields.get("n_skip_steps", 0), "n_skip_steps")
            self.loop.throttle.command(
                peer, bool(fields.get("enable_step_throttling")), bool(fields.get("step_clock")), skips
            )
        elif target := self._frames.objects.get(number):
            self._command_object(peer, holder, target, fields)

    def _command_object(self, peer: Peer, holder: object, target: SceneObject, fields: dict[str, Any]) -> None:
        timeout, duration = (
            checks.finite(fields[key], f"a command's {key}") if key in fields else None
            for key in ("wrench_timeout", "duration")
        )
        if orders := orders_for(target, fields):
            self._require_control(peer, target)
        for order in (each for each in orders if each.mode == "grasp"):
            self._agents.require_unclaimed(peer, order.values[0])

        def carry_out() -> None:
            holds, present = self.loop.holds, [order for order in orders if order.target.is_in_world]
            if not (target.is_in_world and present):
                holds.keep(holder, [target], self.loop.watchdog_time(), is_complete=False)
            elif duration is None:
                holds.command(holder, target, present, self.loop.watchdog_time(), timeout)
            elif holds.has_room(peer):
                steps = max(math.ceil(duration / self._world.timestep - 1e-6), 1)
                holds.command_until(peer, target, present, self._world.scene.stage.steps + steps)
            else:
                peer.send(wire.pack_json({"refused": f"a client may have {MOST_TIMED:,} timed commands running."}))
            for order in (each for each in present if each.mode == "input" and each.values.refusal):
                peer.send(wire.pack_json({"refused": order.values.refusal}))
            if self._streams and isinstance(target, Switched):  # each one counts, even if the next comes before a step
                self._streams.send_commands(holds)

        self._agents.carry_out(peer, carry_out)

    def _call(self, peer: Peer, request: dict[str, Any]) -> None:
        name, number = _typed(request["call"], str, "a call"), _typed(request.get("number", 0), int, "a call's number")

        def reply(result: Any = None, error: str | None = None) -> None:
            if peer.is_open:
                peer.send(
                    self._state_for(peer, ends_cycle=name == "end_turn" and not error)
                    + wire.pack_json({"reply": number, **({"error": error} if error else {"result": result})})
                )

        try:
            if name not in self._calls:
                raise CommandError(f"this simulator knows only the requests {listing(self._calls)}.")
            if request["has_arrays"] and name != "show_points":
                raise CommandError(f"{quote(name)} takes no arrays. Give lists.")
            needed = _NEEDS.get(name, Access.CONTROL)
            (self._access(peer) if needed is Access.CONTROL else peer.access).require(needed, quote(name))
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

    def _remove(self, peer: Peer, arguments: dict[str, Any], reply: Reply) -> None:
        self._changes.add(
            lambda: world_changes.remove_model(self._world.scene.contents, arguments.get("name", "")), reply
        )

    def _remove_body(self, peer: Peer, arguments: dict[str, Any], reply: Reply) -> None:
        entry = self._viewing.node(arguments.get("body"), RigidBody).scene_entry
        self._changes.add(lambda: world_changes.remove(self._world.scene.contents, [entry]), reply)

    def _claim(self, peer: Peer, arguments: dict[str, Any]) -> None:
        owned = self._agents.claim(peer, arguments.get("names"))
        self.loop.holds.hand_over(peer, owned)

    def _get_variable(self, peer: Peer, arguments: dict[str, Any]) -> Any:
        variables, name = self._world.variables, arguments.get("name", "")
        value = variables[name]
        try:
            return variables.parameter(name).checked(value)
        except CommandError:  # a plugin's getter gives something else than it has declared
            return value if isinstance(value, float) else as_text(value)

    def _set_variable(self, peer: Peer, arguments: dict[str, Any]) -> None:
        self._console.set_variable(arguments.get("name"), arguments.get("value"), peer.access)

    def _list_plugins(self, peer: Peer, arguments: dict[str, Any]) -> list[dict[str, Any]]:
        """Those that have hooks for a viewer, and where it finds their code."""
        return [
            {
                "serial": each.serial,
                "name": each.name,
                "owner": each.owners_name,
                "module": kind.__module__,
                "class": kind.__qualname__,
                "settings": dict(each.plugin.settings),
                "file": sys.modules[kind.__module__].__file__ if kind.__module__.startswith("ambf_plugin_") else None,
            }
            for each, kind in self._world.scene.plugins.for_viewers()
        ]
