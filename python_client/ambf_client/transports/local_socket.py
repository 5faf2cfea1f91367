"""Handles over the simulator's socket."""

from __future__ import annotations

import time
from typing import TYPE_CHECKING, Any, Sequence

from .. import ports, wire
from ..errors import ClientError
from ..picture import Picture
from .base import Transport
from .connection import Connection
from .listing import Listing
from .pictures import PictureLink

if TYPE_CHECKING:
    from ..handle import Handle

_FRESH = 0.001  # s: a frame this young is read without asking for another
_RECENT = 0.02  # s: with a frame this young, a getter does not wait for a busy simulator
_PATIENCE = 20.0  # s
_HEARTBEAT = 0.1  # s
_COMMANDS_PER_MESSAGE = 50


class SocketTransport(Transport):
    """State is fetched when a getter needs it, so an idle client costs the simulator nothing."""

    can_time = True

    def __init__(self, connection: Connection) -> None:
        super().__init__()
        self._connection = connection
        self._ids: dict[Handle, int] = {}
        self._edited: Handle | None = None
        self._outbox: list[tuple[int, dict[str, Any]]] = []
        self._kept: list[int] = []
        self._last_heartbeat = 0.0
        self._pictures = PictureLink(lambda: connection.call("cameras", {}, self._send))

    def discover(self) -> dict[str, str]:
        self._refresh()
        return {name: listing.kind for name, listing in self._connection.view[0].items()}

    def attach(self, handle: Handle) -> None:
        super().attach(handle)
        listing = self._connection.view[0].get(handle._topic)
        self._ids[handle] = listing.id if listing else -1

    def knows(self, handle: Handle) -> bool:
        listing = self._connection.view[0].get(handle._topic)
        return listing is not None and listing.id == self._ids[handle]

    def _listing(self, handle: Handle) -> tuple[Listing, Sequence[float]]:
        self._connection.require_open()
        catalogue, frame = self._connection.view
        listing = catalogue.get(handle._topic)
        if listing is None or listing.id != self._ids[handle]:
            raise ClientError(f"{handle._topic} has been removed from the simulator. Get a new handle if it is back.")
        return listing, frame

    def _refresh(self) -> None:
        connection = self._connection
        age = time.monotonic() - connection.frame_time
        is_lock_step = connection.view[1][wire.IS_LOCK_STEP]
        has_edits = is_lock_step and (self._edited or self._outbox)
        if connection.is_calling or not (age > _FRESH or has_edits):  # another thread's step brings the next frame
            return
        if age < _RECENT and not is_lock_step:
            connection.refresh(_FRESH, self._send)
        elif not connection.refresh(_PATIENCE, self._send) and not connection.is_calling:
            raise ClientError(f"the simulator at {connection.path} has not answered for {_PATIENCE:.0f} s.")

    def state(self, handle: Handle) -> Any:
        self._refresh()
        listing, frame = self._listing(handle)
        return listing.state(frame)

    def field(self, handle: Handle, name: str) -> Any:
        listing, frame = self._listing(handle)
        if name not in listing.constants:
            self._refresh()
            listing, frame = self._listing(handle)
        return listing.field(name, frame)

    def amount(self, handle: Handle, name: str) -> float:
        self._refresh()
        listing, frame = self._listing(handle)
        return float(frame[listing.slots[name]])

    def output(self, handle: Handle, name: str) -> ports.Reading:
        self._refresh()
        listing, frame = self._listing(handle)
        return listing.output(name, frame)

    def open_input(self, handle: Handle, name: str) -> int | None:
        return ports.size_of(ports.find(self._listing(handle)[0].inputs, name, handle._topic, "input"))

    def lock_step_time(self) -> float | None:
        frame = self._connection.view[1]
        return frame[wire.SIM_TIME] if frame[wire.IS_LOCK_STEP] else None

    def editing(self, handle: Handle) -> None:
        if handle is not self._edited:
            self._listing(handle)
            self._stage_edits()  # two handles may share a joint, and the later edit must win
            self._edited = handle
            if self.lock_step_time() is None:  # otherwise it leaves with the next step
                self.wake.set()

    def _stage(self, handle: Handle) -> None:
        changes = handle._take_changes() if handle.pub_flag and not handle._is_timing else None
        if changes:
            self._outbox.append((self._ids[handle], changes))
            if self._ids[handle] not in self._kept:
                self._kept.append(self._ids[handle])

    def _stage_edits(self) -> None:
        if self._edited:
            self._stage(self._edited)
        self._edited = None

    def _send(self, request: dict[str, Any]) -> None:
        """Every request takes the waiting commands along, ahead of itself."""
        with self.lock:
            self._stage_edits()
            outbox, self._outbox = self._outbox, []
            while len(outbox) > _COMMANDS_PER_MESSAGE:
                self._connection.send({"commands": outbox[:_COMMANDS_PER_MESSAGE]})
                del outbox[:_COMMANDS_PER_MESSAGE]
            if outbox:
                request["commands"] = outbox
            if request:
                self._connection.send(request)

    def publish(self, handles: list[Handle], *, is_tick: bool) -> None:
        request: dict[str, Any] = {}
        with self.lock:
            if is_tick:
                self._stage_edits()
                for handle in handles:  # scripts also edit a handle's `_cmd` directly
                    self._stage(handle)
                if time.monotonic() - self._last_heartbeat > _HEARTBEAT:
                    self._last_heartbeat = time.monotonic()
                    sending = {self._ids[handle] for handle in handles}
                    request["keep"] = [number for number in self._kept if number in sending]
            self._send(request)
        if "keep" in request:
            self._connection.drain()

    def send_now(self, handle: Handle) -> None:
        with self.lock:
            self._stage_edits()
            self._stage(handle)
            self._send({})

    def send_timed(self, handle: Handle, seconds: float) -> None:
        with self.lock:
            if changes := handle._take_changes():
                changes.pop("wrench_timeout", None)
                self._outbox.append((self._ids[handle], {**changes, "duration": seconds}))
                self._send({})

    def call(self, world: Handle, request: str, **arguments: Any) -> Any:
        return self._connection.call(request, arguments, self._send)

    def picture(self, camera: Handle, wanted: dict[str, Any]) -> Picture:
        return self._pictures.fetch(self._listing(camera)[0].name, wanted)

    def close(self) -> None:
        super().close()
        self._pictures.close()
        self._connection.close()
