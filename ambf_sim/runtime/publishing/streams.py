"""Sending every update, and the commands in force during it, to the clients that record."""

from __future__ import annotations

import contextlib
from collections.abc import Sequence
from typing import Any

from ambf_client import wire
from ambf_sim.runtime.commands.arbitration import Holds
from ambf_sim.runtime.commands.orders import Target, add_to_command
from ambf_sim.runtime.publishing.frames import Frames
from ambf_sim.runtime.transport.server import Access, Peer
from ambf_sim.scene.objects import SceneObject

_LONGEST_BACKLOG = 64 * 2**20  # bytes: past this, a recorder misses updates
_COMFORTABLE_BACKLOG = 2**20
_STALL = 1.0  # s without reading, after which a recorder is no longer waited for


class Streams:
    """False while nobody records."""

    def __init__(self, frames: Frames) -> None:
        self._frames = frames
        self._told: dict[Peer, tuple[int, int] | None] = {}  # the revisions of the commands and the catalogue
        self._first_owners: dict[Target, SceneObject] = {}

    def __bool__(self) -> bool:
        return bool(self._told)

    def add(self, peer: Peer, header: Sequence[float]) -> None:
        self._told[peer] = None
        peer.send(wire.pack_json({"stream": "start"}) + self._frames.news_for(peer) + self._frames.frame(header))

    def forget(self, client: object) -> None:
        self._told = {peer: told for peer, told in self._told.items() if peer is not client}
        if not self._told:
            self._first_owners.clear()

    def are_behind(self, now: float) -> bool:
        """A simulator that no clock paces waits for a recorder that is slow, but not for one that has stalled."""
        return any(
            len(peer.outgoing) > _COMFORTABLE_BACKLOG and now - peer.last_progress < _STALL
            for peer in self._told
            if peer.access >= Access.CONTROL
        )

    def _send(self, peer: Peer, data: bytes) -> bool:
        has_room = len(peer.outgoing) < _LONGEST_BACKLOG
        if has_room:
            peer.send(self._frames.news_for(peer) + data)
        return has_room

    def _commands(self, holds: Holds) -> list[tuple[int, dict[str, Any]]]:
        """Each joint stays with the body through which it was first commanded, so no two topics fight over it."""
        numbers = {each: number for number, each in self._frames.objects.items()}
        commands: dict[int, dict[str, Any]] = {}
        for owner, order in holds.followed():
            if self._first_owners.get(order.target) not in numbers:
                self._first_owners[order.target] = owner
            first = self._first_owners[order.target]
            with contextlib.suppress(ValueError):  # a removal has taken the joint out of that body's list
                add_to_command(commands.setdefault(numbers[first], {}), first, order)
        return list(commands.items())

    def send_commands(self, holds: Holds) -> None:
        revisions = holds.revision, self._frames.revision
        for peer in [peer for peer, told in self._told.items() if told != revisions]:
            if self._send(peer, wire.pack_json({"stream": "commands", "commands": self._commands(holds)})):
                self._told[peer] = revisions

    def send_reset(self, holds: Holds, *, bodies_only: bool) -> None:
        self.send_commands(holds)
        for peer in self._told:
            self._send(peer, wire.pack_json({"stream": "reset_bodies" if bodies_only else "reset"}))

    def send_state(self, header: Sequence[float]) -> None:
        frame = self._frames.frame(header)
        for peer in self._told:
            self._send(peer, frame)

    def finish(self, step: int) -> None:
        """Hand over the last updates before the simulator ends."""
        for peer in self._told:
            peer.outgoing += wire.pack_json({"stream": "end", "step": step})
            with contextlib.suppress(OSError):
                peer.stream.settimeout(_STALL)
                while peer.outgoing:
                    del peer.outgoing[: peer.stream.send(peer.outgoing)]
