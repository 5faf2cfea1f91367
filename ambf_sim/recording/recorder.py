"""`ambf record`: the feed of a running simulator, into a file."""

from __future__ import annotations

import contextlib
import logging
import math
import time
from collections import deque
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from ambf_client import SimulatorLost, wire
from ambf_client.transports.connection import Connection
from ambf_sim.recording.cameras import RemoteCameras
from ambf_sim.recording.files import RecordingFile
from ambf_sim.recording.formats.base import BagError
from ambf_sim.runtime.publishing.feed import Item, Wanted
from ambf_sim.runtime.transport.attaching import log_notice, wait_for_simulator

_PATIENCE = 20.0  # s
_LAST_WAIT = 1.0  # s for the simulator to end the feed
_NAP = 0.01  # s: waking for each step would cost both sides more than the writing does
_log = logging.getLogger(__name__)


class _Subscription(Connection):
    """A connection that is sent a feed, in batches of items."""

    def start(self, wanted: Wanted) -> Sequence[Item]:
        """Returns the first batch."""
        self._batches: deque[Sequence[Item]] = deque()
        self.send({"stream": wanted._asdict()})
        if not (first := self.next_batch(_PATIENCE)):
            raise BagError(f"the simulator at {self.path} has not answered for {_PATIENCE:.0f} s.")
        subject, _, content = first[0]
        if subject == "refusal":
            raise BagError(content)
        return first

    def ask_to_end(self) -> None:
        """Unlike `send`, it lets the rest of the feed be read if the simulator has gone."""
        with contextlib.suppress(OSError):
            self._stream.send(wire.pack_json({"stream": False}))

    def next_batch(self, patience: float) -> Sequence[Item]:
        """Empty after that long a silence."""
        while not self._batches and self._receive(patience):
            pass
        return self._batches.popleft() if self._batches else ()

    def _take_json(self, message: dict[str, Any]) -> None:
        if "stream" in message:
            self._batches.append(message["stream"])
        else:
            super()._take_json(message)


def _pump(feed: _Subscription, file: RecordingFile, cameras: RemoteCameras, is_stopping: Callable[[], bool]) -> None:
    """Raises `SimulatorLost` unless everything up to the end has arrived."""
    topics, stop_time = file.topics, math.inf
    while not topics.has_ended:
        if is_stopping() and stop_time == math.inf:  # what happened before this moment is still taken
            stop_time = time.time()
            feed.ask_to_end()
        batch = feed.next_batch(0.0 if stop_time == math.inf else _LAST_WAIT)
        file.write(batch)
        cameras.exchange(file)
        is_checked = not topics.is_whole or any(subject == "digest" for subject, _, _ in batch)
        # A simulator hears no request while it has more to send, and a free-running one always has.
        if stop_time < math.inf and (not batch or (is_checked and topics.frame[wire.STAMP] >= stop_time)):
            return
        if not batch:
            time.sleep(_NAP)


def record(
    path: Path,
    namespace: str | None,
    wanted: Wanted,
    pictures: tuple[Sequence[str], float],
    may_replace: bool,
    take_signals: Callable[[], Callable[[], bool]],
) -> None:
    """`pictures` are the cameras' names and a rate. `take_signals` returns a function that says when to stop."""
    file, is_cut_short = RecordingFile(path, force=may_replace, how_to_force="pass --force"), False
    with contextlib.ExitStack() as stack:
        stack.callback(file.close)
        feed = stack.enter_context(contextlib.closing(_Subscription(*wait_for_simulator(namespace), log_notice)))
        cameras = stack.enter_context(contextlib.closing(RemoteCameras(feed, *pictures)))
        is_stopping = take_signals()
        file.open(wanted, feed.start(wanted))
        _log.info("Recording to %s. Ctrl-C ends it.", path)
        if wire.tcp_address(feed.path) and not wanted.objects:
            _log.warning("over TCP a recording gets no models, first state or events, so it cannot be replayed.")
        try:
            _pump(feed, file, cameras, is_stopping)
            cameras.exchange(file, is_last=True)
        except SimulatorLost:
            is_cut_short = True
    topics = file.topics
    _log.info("Recorded %s steps, %.3f s of simulated time.", f"{topics.steps:,}", topics.seconds)
    if is_cut_short:
        raise BagError(
            "the last steps may be missing: the simulator was killed, or ended while the recorder had stalled."
        )
    if topics.missed or topics.has_gap:
        lost = f"{topics.missed:,} steps" if topics.missed else "commands"
        raise BagError(f"{lost} are missing: the recorder fell too far behind. Name fewer objects.")
