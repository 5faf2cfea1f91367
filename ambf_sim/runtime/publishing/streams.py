"""Sending a feed to each client that records, without ever waiting for one in a paced simulator."""

from __future__ import annotations

import contextlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ambf_client import wire
from ambf_sim.errors import CommandError
from ambf_sim.runtime.commands.arbitration import Holds
from ambf_sim.runtime.publishing.feed import Feed, Item, Wanted
from ambf_sim.runtime.publishing.frames import Frames
from ambf_sim.runtime.transport.server import Access, Peer
from ambf_sim.scene.world import World

_LONGEST_BACKLOG = 64 * 2**20  # bytes: past this, a recorder misses updates
_COMFORTABLE_BACKLOG = 2**20
_STALL = 1.0  # s without reading, after which a recorder is no longer waited for
_MOST_NAMES = 1000


@dataclass
class _Stream:
    """`told` has the revisions of the commands and the catalogue. `allowance` is room for the models being sent."""

    feed: Feed
    told: tuple[int, int] | None = None
    allowance: int = 0


def _packed(items: Sequence[Item]) -> bytes:
    return b"".join(wire.pack_in_parts({"stream": items}))


class Streams:
    """False while nobody records."""

    def __init__(self, world: World, frames: Frames) -> None:
        self._world, self._frames = world, frames
        self._streams: dict[Peer, _Stream] = {}
        self._recorders: set[Peer] = set()  # also those whose feeds have ended, but may not have arrived

    def __bool__(self) -> bool:
        return bool(self._streams)

    def answer(self, peer: Peer, request: Any, access: Access, header: Sequence[float]) -> None:
        """`request` has the fields of `Wanted`, or is false to end. Only a local client is trusted with files."""
        if peer in self._streams:
            self._streams[peer].feed.end(int(header[wire.STEP]))
            self.flush()
        if request is False:
            return
        fields = {key: request[key] for key in Wanted._fields if isinstance(request, dict) and key in request}
        try:
            if len((wanted := Wanted.checked(**fields)).objects) > _MOST_NAMES:
                raise CommandError(f"a recording may name {_MOST_NAMES:,} objects at most.")
            feed = Feed(self._world, self._frames, wanted, is_trusted=access is Access.LOCAL)
        except CommandError as error:
            peer.send(_packed([Item("refusal", 0, str(error))]))
            return
        self._streams[peer] = _Stream(feed)
        self._recorders.add(peer)
        self._send_frame([feed], header)

    def forget(self, client: Any) -> None:
        self._recorders.discard(client)
        if stream := self._streams.pop(client, None):
            stream.feed.close()

    def are_behind(self, now: float) -> bool:
        """A simulator that no clock paces waits for a recorder that is slow, but not for one that has stalled."""
        return any(
            len(peer.outgoing) > _COMFORTABLE_BACKLOG and now - peer.last_progress < _STALL
            for peer in self._streams
            if peer.access >= Access.CONTROL
        )

    def flush(self) -> None:
        for peer, stream in list(self._streams.items()):
            feed = stream.feed
            if not peer.outgoing:
                stream.allowance = 0
            if feed.items:
                data, feed.items = _packed(feed.items), []
                if len(data) > _LONGEST_BACKLOG / 2 and not stream.allowance:
                    stream.allowance = len(data)
                peer.send(data)
            feed.has_room = len(peer.outgoing) < _LONGEST_BACKLOG + stream.allowance
            if feed.has_ended:
                del self._streams[peer]

    def send_commands(self, holds: Holds) -> None:
        revisions = holds.revision, self._frames.revision
        for stream in self._streams.values():
            if stream.told != revisions and stream.feed.has_room:
                stream.told = revisions
                stream.feed.add_commands(holds.followed())

    def send_reset(self, holds: Holds, *, bodies_only: bool) -> None:
        self.send_commands(holds)
        for stream in self._streams.values():
            stream.feed.add("reset", bodies_only)

    def send_state(self, header: Sequence[float]) -> None:
        self._send_frame([stream.feed for stream in self._streams.values()], header)

    def _send_frame(self, feeds: Sequence[Feed], header: Sequence[float]) -> None:
        frame = self._frames.frame(header)
        for feed in feeds:
            feed.add_frame(frame)
            if feed.is_over:
                feed.end(int(header[wire.STEP]))
        self.flush()

    def finish(self, updates: int) -> None:
        """Hand over the last updates before the simulator ends."""
        for peer, stream in self._streams.items():
            stream.feed.end(updates)
            peer.outgoing += _packed(stream.feed.items)
        for peer in self._recorders:
            with contextlib.suppress(OSError):
                peer.stream.settimeout(_STALL)
                while peer.outgoing:
                    del peer.outgoing[: peer.stream.send(peer.outgoing)]
