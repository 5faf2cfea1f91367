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
from ambf_sim.runtime.commands.borrowed_arms import BorrowedArms
from ambf_sim.runtime.commands.console import Console
from ambf_sim.runtime.commands.matter_requests import MatterRequests
from ambf_sim.runtime.commands.model_changes import ModelChanges
from ambf_sim.runtime.commands.orders import orders_for
from ambf_sim.runtime.commands.plugin_requests import PluginRequests
from ambf_sim.runtime.commands.scenery_requests import SceneryRequests
from ambf_sim.runtime.commands.scripts import Line, StartUp
from ambf_sim.runtime.commands.viewer_requests import ViewerRequests
from ambf_sim.runtime.companion import Companion
from ambf_sim.runtime.loop import Loop, LoopSettings
from ambf_sim.runtime.publishing.drawing_requests import DrawingRequests
from ambf_sim.runtime.publishing.frames import Frames
from ambf_sim.runtime.publishing.streams import Streams
from ambf_sim.runtime.requests import Request, answered, of_type
from ambf_sim.runtime.transport.gate import Gate
from ambf_sim.runtime.transport.log_forwarding import Forwarder
from ambf_sim.runtime.transport.server import Access, Peer, ProtocolError, Reply, Server
from ambf_sim.scene import checks
from ambf_sim.scene.actuators.base import Switched
from ambf_sim.scene.loading import changes as world_changes
from ambf_sim.scene.objects import SceneObject
from ambf_sim.scene.world import World
from ambf_sim.scoring.live import REPORT
from ambf_sim.solvers.rigid.islands import is_compiling

_SOURCES = ("client", "viewer")


def _immediate(action: Callable[[], None]) -> Request:
    return answered(lambda peer, arguments: action())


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
        self._streams = Streams(world, self._frames)
        self.loop = Loop(
            world, settings, self._streams, companion, lambda text: self._server.tell_all({"diverged": text})
        )
        self._server = Server(listener, self._take_request, self._forget, gate, access)
        self._changes, self._agents = ModelChanges(world), self.loop.agents
        self._journal = world.scene.journal
        self._drawing, self._scenery = DrawingRequests(world.scene, self._frames), SceneryRequests(world, self._frames)
        self._viewer = ViewerRequests(world.scene, self._changes)
        self._cameras = CameraProcess(os.path.abspath(listener.getsockname()))
        self._console = Console(world, self.loop, self._changes, self.stop)
        self._forwarder = Forwarder(world)
        self._borrowed = BorrowedArms(world)
        self._is_stopping = False
        self._cycles_frame = (-1, -1), b""
        world.scene.on_change = self._follow_changes
        self._requests = {
            **self._own_requests(),
            **self._drawing.requests,
            **self._scenery.requests,
            **self._viewer.requests,
            **MatterRequests(world.scene, self._require_control).requests,
            **PluginRequests(world.scene).requests,
            **arm_requests(world, self._require_control),
        }
        for name, answer in companion.requests.items():
            self._requests[name] = answered(answer, Access.WATCH if name == "devices" else Access.CONTROL)

    def _own_requests(self) -> dict[str, Request]:
        loop, console = self.loop, self._console
        return {
            "step": Request(self._step),
            "pause": answered(lambda peer, arguments: loop.pause(peer)),
            "end_pause": answered(lambda peer, arguments: loop.end_pause(peer)),
            "resume": _immediate(loop.resume),
            "reset": _immediate(lambda: loop.reset(bodies_only=False)),
            "reset_bodies": _immediate(lambda: loop.reset(bodies_only=True)),
            "load": Request(self._load),
            "remove": Request(self._remove),
            "quit": _immediate(self.stop),
            "cameras": answered(lambda peer, arguments: self._camera_address(), Access.LOCAL),
            "plugins": answered(self._list_plugins, Access.LOCAL),
            "console": Request(self._run_line, Access.WATCH),  # the console looks at each line
            "complete": answered(lambda peer, arguments: console.complete(arguments.get("line")), Access.WATCH),
            "get_variable": answered(self._get_variable, Access.WATCH),
            "score": answered(lambda peer, arguments: self._world.variables.get(REPORT, ""), Access.WATCH),
            "set_variable": answered(self._set_variable),
            "log": answered(self._forwarder.subscribe, Access.WATCH),
            "borrow_arm": answered(self._borrowed.borrow),
            "claim": answered(self._claim, Access.AGENT),
            "end_turn": Request(lambda peer, arguments, reply: loop.end_turn(peer, reply), Access.AGENT),
            "say": answered(self._agents.say, Access.AGENT),
            "hear": answered(self._agents.hear, Access.AGENT),
        }

    def stop(self) -> None:
        """Safe to call from a signal handler."""
        self._is_stopping = True

    def run(self, script: Iterable[Line] = ()) -> None:
        """Clients wait, and no time passes by the clock, until the script has run."""
        loop, forwarder = self.loop, self._forwarder
        try:
            self._journal.source = "client"  # also of what a watchdog does in a client's place
            self._start_up(StartUp(self._console, script))
            while not (self._is_stopping or loop.is_finished):
                self.turn()
        finally:
            loop.companion.stand_still()
            self._streams.finish(loop.pacer.updates)
            self._server.close()
            self._cameras.close()
            workers.cancel_all()
            self._world.scene.plugins.close()
            forwarder.close()

    def turn(self) -> None:
        """An update if one is due, and then the clients' requests until the next is."""
        self._server.poll(self.loop.turn())
        if self._viewer.is_pulling:
            self._viewer.expire()
        if self._changes.waiting:
            self._changes.advance()
        if self._forwarder.undelivered:
            self._forwarder.deliver()

    def _start_up(self, script: StartUp) -> None:
        while script and not (self._is_stopping or self.loop.is_finished):
            script.advance()
            if self._changes.waiting:
                self._changes.advance(patience=0.02)
            elif script:
                self.loop.turn()
        self.loop.begin()

    def _forget(self, peer: Peer) -> None:
        with self._journal.commands_from(peer.source):
            self.loop.forget(peer)
            self._borrowed.forget(peer)
        self._viewer.let_go(peer)
        for each in (self._drawing, self._scenery, self._forwarder):
            each.forget(peer)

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
        if peer.knows_of_compiling != is_compiling():
            peer.knows_of_compiling = not peer.knows_of_compiling
            frame = wire.pack_json({"compiling": peer.knows_of_compiling}) + frame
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
            for number in of_type(numbers, list, "a list of objects")
            if of_type(number, int, "an object") in known
        ]

    def _take_request(self, peer: Peer, request: dict[str, Any]) -> None:
        if request.get("role") in _SOURCES:
            peer.source = request["role"]
        journal = self._journal
        before, journal.source = journal.source, peer.source  # as `commands_from`, but lean
        try:
            self._handle(peer, request)
        finally:
            journal.source = before

    def _handle(self, peer: Peer, request: dict[str, Any]) -> None:
        holder = (peer, of_type(request["source"], str, "a source")) if "source" in request else peer
        if "release" in request:
            self.loop.holds.release(holder, self._objects(request["release"]))
        for command in of_type(request.get("commands", []), list, "commands"):
            if not (isinstance(command, list) and len(command) == 2):
                raise ProtocolError("a command must be an object's number and its fields")
            try:
                self._command(
                    peer, holder, of_type(command[0], int, "an object"), of_type(command[1], dict, "a command")
                )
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
            self._streams.answer(peer, request["stream"], self._access(peer), self.loop.frame_header())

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
        name, number = (
            of_type(request["call"], str, "a call"),
            of_type(request.get("number", 0), int, "a call's number"),
        )

        def reply(result: Any = None, error: str | None = None) -> None:
            if peer.is_open:
                peer.send(
                    self._state_for(peer, ends_cycle=name == "end_turn" and not error)
                    + wire.pack_json({"reply": number, **({"error": error} if error else {"result": result})})
                )

        try:
            if name not in self._requests:
                raise CommandError(f"this simulator knows only the requests {listing(self._requests)}.")
            serve, needs, source, takes_arrays = self._requests[name]
            (self._access(peer) if needs is Access.CONTROL else peer.access).require(needs, quote(name))
            if request.get("has_arrays") and not takes_arrays:
                raise CommandError(f"{quote(name)} takes no arrays. Give lists.")
            self._journal.source = source or peer.source
            serve(peer, of_type(request.get("arguments", {}), dict, "arguments"), reply)
        except AmbfError as error:
            reply(error=str(error))

    def _run_line(self, peer: Peer, arguments: dict[str, Any], reply: Reply) -> None:
        self._console.run(arguments.get("line"), self._access(peer), reply)

    def _load(self, peer: Peer, arguments: dict[str, Any], reply: Reply) -> None:
        path, options = arguments.get("path"), arguments.get("options", {})
        self._changes.load(of_type(path, str, "a path"), reply, of_type(options, dict, "options"))

    def _step(self, peer: Peer, arguments: dict[str, Any], reply: Reply) -> None:
        """The result is the simulated time that one update spans."""
        count = checks.count(arguments.get("count"), "the number of steps")
        self.loop.request_steps(peer, count, lambda error: reply(self.loop.pacer.span, error))

    def _remove(self, peer: Peer, arguments: dict[str, Any], reply: Reply) -> None:
        self._changes.add(
            lambda: world_changes.remove_model(self._world.scene.contents, arguments.get("name", "")), reply
        )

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
