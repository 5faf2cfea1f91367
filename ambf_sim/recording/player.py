"""`ambf play`: a bag's commands into a running simulator."""

from __future__ import annotations

import contextlib
import logging
import math
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

from ambf_client import CommandRefused, ports, wire
from ambf_client.commands import FORCE, POSITION
from ambf_client.conversion import converted
from ambf_client.topics.names import RESET_ENDINGS, names_by_base
from ambf_client.topics.relay import Relay
from ambf_client.transports.connection import Connection
from ambf_client.transports.listing import Listing
from ambf_sim.errors import listing, quote
from ambf_sim.recording import events
from ambf_sim.recording.formats.base import BagError, Channel, Entry
from ambf_sim.recording.formats.message_types import EVENT
from ambf_sim.recording.formats.reading import decoder, read_bag
from ambf_sim.recording.opening import blaming
from ambf_sim.recording.requests import Request, is_left_out, request_for
from ambf_sim.runtime.transport.attaching import log_notice, wait_for_simulator

_HEARTBEAT = 0.1  # s of wall time
_ENDINGS = ("/Command", *RESET_ENDINGS)
_log = logging.getLogger(__name__)


def as_command(kind: str, message: Any) -> Any:
    """A message of any layout as today's command for this kind of object."""
    command = converted(f"ambf_msgs/{kind}Cmd", message)
    if kind == "RigidBody" and not hasattr(message, "cartesian_cmd_type"):  # an ObjectCmd
        old = converted("ambf_msgs/ObjectCmd", message)
        mask = [*old.position_controller_mask, *[False] * len(old.joint_cmds)][: len(old.joint_cmds)]
        command.cartesian_cmd_type = POSITION if old.enable_position_controller else FORCE
        command.joint_cmds_types = [POSITION if is_position else FORCE for is_position in mask]
    return command


def _ending_of(channel: Channel) -> str:
    """Empty unless its topic holds commands."""
    if channel.type.endswith("/Float64MultiArray") and (found := ports.INPUT_ENDING.search(channel.topic)):
        return found[0]
    return next((ending for ending in _ENDINGS if channel.topic.endswith(ending)), "")


def _commands_in(path: Path) -> tuple[list[tuple[int, Entry | Request]], int, int]:
    """In the order of their times, with the times at which the whole bag starts and ends."""
    commands: list[tuple[int, Entry | Request]] = []
    start, end, left_out = math.inf, 0, 0
    for entry in read_bag(path):
        start, end = min(start, entry.time), max(end, entry.time)
        if _ending_of(entry.channel):
            commands.append((entry.time, entry))
        elif entry.channel.type == EVENT:
            with blaming(path, "a command"):
                request = request_for(recorded := events.decode(entry))
            if request:
                commands.append((entry.time, request))
            else:
                left_out += is_left_out(recorded)
    if left_out:
        what = "loads, moves, messages, and those of devices and the viewer"
        _log.warning("%s commands are not played, such as %s. `ambf replay` repeats them.", f"{left_out:,}", what)
    if not commands:
        raise BagError(f"{path} holds no commands: none of its topics ends in /Command.")
    return sorted(commands, key=lambda command: command[0]), int(start), end


class _Player:
    """Its clock is in seconds since the start of the bag. `rate` is None in lock-step."""

    def __init__(self, connection: Connection, rate: float | None, remaps: Sequence[tuple[str, str]]) -> None:
        self._connection, self._rate, self._remaps = connection, rate, remaps
        catalogue = connection.view[0]
        self._objects = {base: catalogue[name] for base, name in names_by_base(catalogue).items()}
        self._relays: dict[int, Relay] = {}
        self._arms, self._borrowed = set(connection.call("arms", {})), set[str]()
        self._said: set[str] = set()
        self._now = self._start = self._span = 0.0

    def _warn_once(self, text: str) -> None:
        if text not in self._said:
            self._said.add(text)
            _log.warning("%s", text)

    def _remapped(self, name: str) -> str:
        name = "/" + name.lstrip("/")
        return next((new + name[len(old) :] for old, new in self._remaps if name.startswith(old)), name)

    def _target(self, channel: Channel) -> tuple[Listing | None, str]:
        topic, ending = self._remapped(channel.topic), _ending_of(channel)
        return self._objects.get(topic.removesuffix(ending)), ending

    def _action(self, channel: Channel, sender: str) -> Callable[[bytes], Any] | None:
        target, ending = self._target(channel)
        if target is None:
            return None
        if ending in RESET_ENDINGS:
            return lambda data: self._connection.call(RESET_ENDINGS[ending], {})
        if target.kind == "World" and self._rate is None:  # throttling has no place in lock-step
            return lambda data: None
        port = ending.removeprefix("/Command").lstrip("/")
        if not port and channel.type.rpartition("/")[2] not in (f"{target.kind}Cmd", "ObjectCmd"):
            raise BagError(f"{quote(channel.topic)} holds {quote(channel.type)}, but that object is a {target.kind}.")
        decode, relay = decoder(channel), self._relays.setdefault(target.id, Relay(self._connection, target.id))

        def send(data: bytes) -> None:
            try:
                message = decode(data)
                relay.hear(message if port else as_command(target.kind, message), sender, self._now, port)
            except (BagError, TypeError, ValueError, OverflowError, AttributeError):
                self._warn_once(f"messages on {quote(channel.topic)} that cannot be used are skipped.")

        return send

    def ask(self, request: Request) -> None:
        call, arguments = request
        if call != "set_variable":
            arguments = arguments | {"name": self._remapped(arguments["name"])}
        if call == "command_arm" and arguments["name"] not in self._arms:
            return
        try:
            if call == "command_arm" and arguments["name"] not in self._borrowed:
                self._connection.call("borrow_arm", {"name": arguments["name"]})
                self._borrowed.add(arguments["name"])
            self._connection.call(call, arguments)
        except (CommandRefused, TypeError) as error:
            self._warn_once(f"a command is skipped: {error}")

    def actions(
        self, channels: Iterable[Channel], requests: Sequence[Request]
    ) -> dict[Channel, Callable[[bytes], Any]]:
        """It also says what the simulator lacks."""
        arms = dict.fromkeys(each.arguments["name"] for each in requests if each.call == "command_arm")
        actions, strangers = {}, [name for name in arms if self._remapped(name) not in self._arms]
        has_arms = len(strangers) < len(arms)
        for number, channel in enumerate(channels):
            if action := self._action(channel, f"bag {number}"):
                actions[channel] = action
            else:
                strangers.append(channel.topic)
        problem = (
            f"the simulator has no object for {listing(dict.fromkeys(strangers))}. "
            "Load the models that the bag was recorded with, or use --remap OLD=NEW."
        )
        if strangers and not (actions or has_arms):
            raise BagError(problem)
        if strangers:
            _log.warning("%s", problem)
        return actions

    def begin(self) -> None:
        frame = self._connection.view[1]
        if self._rate and (frame[wire.IS_LOCK_STEP] or frame[wire.IS_PAUSED]):
            raise BagError("the simulator is standing still. Resume it, or play with --lock-step.")
        if self._rate is None:
            self._span = self._connection.call("step", {"count": 0})
        self._start = time.monotonic() if self._rate else self._connection.view[1][wire.SIM_TIME]

    def _keep_alive(self) -> None:
        for relay in self._relays.values():
            relay.keep_alive()

    def _wait_until(self, moment: float) -> None:
        if self._rate is None:
            while (count := round((self._start + moment - self._connection.view[1][wire.SIM_TIME]) / self._span)) > 0:
                self._keep_alive()
                self._connection.call("step", {"count": min(count, max(int(_HEARTBEAT / self._span), 1))})
        else:
            while (remaining := self._start + moment / self._rate - time.monotonic()) > 0:
                self._keep_alive()
                self._connection.drain()
                time.sleep(min(remaining, _HEARTBEAT))
        self._connection.drain()
        self._now = moment

    def pass_time_until(self, moment: float) -> None:
        """A topic that falls silent in the bag is released when it would have been."""
        while (deadline := min((relay.deadline for relay in self._relays.values()), default=math.inf)) < moment:
            self._wait_until(deadline)
            for relay in self._relays.values():
                relay.expire(deadline)
        self._wait_until(moment)


def play(path: Path, namespace: str | None, rate: float | None, remaps: Sequence[tuple[str, str]]) -> None:
    """With no `rate`, steps the simulator so that each command arrives at its own step."""
    commands, start, end = _commands_in(path)
    with contextlib.closing(Connection(*wait_for_simulator(namespace), log_notice)) as connection:
        player = _Player(connection, rate, remaps)
        channels = dict.fromkeys(each.channel for _, each in commands if isinstance(each, Entry))
        actions = player.actions(channels, [each for _, each in commands if isinstance(each, Request)])
        commands = [(at, each) for at, each in commands if isinstance(each, Request) or each.channel in actions]
        player.begin()
        _log.info("Playing %s commands over %.3f s.", f"{len(commands):,}", (end - start) / 1e9)
        for moment, command in commands:
            player.pass_time_until((moment - start) / 1e9)
            if isinstance(command, Request):
                player.ask(command)
            else:
                actions[command.channel](command.data)
        player.pass_time_until((end - start) / 1e9)
        connection.refresh(1.0)  # brings any refusal of the last commands
