"""`ambf record`: every update of a running simulator, and its commands, into a file."""

from __future__ import annotations

import contextlib
import logging
import math
import os
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, BinaryIO

from ambf_client import SimulatorLost, wire
from ambf_client.messages import message_class
from ambf_client.ports import Reading
from ambf_client.topics.names import RESET_TOPICS, TopicNames
from ambf_client.topics.serialisation import codec
from ambf_client.transports.connection import Connection
from ambf_client.transports.listing import Listing
from ambf_sim.errors import listing, quote, suggestion
from ambf_sim.outputs import Draft, OutputFile
from ambf_sim.recording.commands import CommandLog, InputLog
from ambf_sim.recording.formats.base import BagError, Writer
from ambf_sim.recording.formats.mcap_files import McapWriter
from ambf_sim.recording.formats.rosbag_writer import RosbagWriter
from ambf_sim.ros.encoding import StateEncoder
from ambf_sim.runtime.transport.attaching import log_notice, wait_for_simulator

_WRITERS: dict[str, Callable[[BinaryIO], Writer]] = {".bag": RosbagWriter, ".mcap": McapWriter}
_FLUSH_INTERVAL = 0.5  # s
_PATIENCE = 20.0  # s
_NAP = 0.01  # s: waking for each step would cost both sides more than the writing does
_log = logging.getLogger(__name__)


class Recording:
    """Messages are filed under the wall time of the start plus simulated time, so a bag plays at the speed of physics.

    Attributes:
        steps: The updates recorded since the first state.
        missed: Those that the simulator dropped because the recorder had stalled.
        stamp: The Unix time of the last frame.
    """

    def __init__(self, writer: Writer, wanted: Sequence[str], duration: float) -> None:
        self._writer, self._wanted, self._duration = writer, wanted, duration
        self._codec = codec(writer.ros_version)
        self._names = TopicNames(writer.ros_version)
        self._catalogue: dict[str, Listing] = {}
        self._bases: dict[int, str] = {}
        self._kinds: dict[int, str] = {}
        self._states: list[tuple[int, StateEncoder]] = []
        self._channels: dict[tuple[str, str], int] = {}
        self._commands, self._inputs = CommandLog(), InputLog()
        self._outputs_due: dict[Listing, int] = {}
        self._first: Sequence[float] | None = None
        self.start = self._time = self.steps = self.missed = 0
        self.seconds = self.stamp = 0.0
        self._has_ended = False

    @property
    def is_complete(self) -> bool:
        return self._has_ended or (self._first is not None and self.seconds >= self._duration - 1e-9)

    def _channel(self, topic: str, message_type: str) -> int:
        if (topic, message_type) not in self._channels:
            self._channels[topic, message_type] = self._writer.add_channel(topic, message_type)
        return self._channels[topic, message_type]

    def _follow(self, catalogue: dict[str, Listing]) -> None:
        if catalogue is self._catalogue:
            return
        bases, version = self._names.assign(catalogue), self._writer.ros_version
        chosen = [each for each in catalogue.values() if any(part in each.name for part in self._wanted or [""])]
        self._catalogue = catalogue
        self._bases = {each.id: bases[each.name] for each in catalogue.values()}
        self._kinds = {each.id: each.kind for each in chosen}
        self._outputs_due = {each: 0 for each in chosen if each.outputs}
        self._states = [
            (self._channel(f"{bases[each.name]}/State", each.type), StateEncoder(each, version)) for each in chosen
        ]

    def _write(self, topic: str, message: Any) -> None:
        data = self._codec.encode(message._type, message)
        self._writer.write(self._channel(topic, message._type), self._time, data)

    def _write_commands(self) -> None:
        for number, message in self._commands.due(self._time):
            if number in self._kinds:
                self._write(f"{self._bases[number]}/Command", message)
        for (number, name), numbers in self._inputs.due(self._time):
            if number in self._kinds:
                self._write(f"{self._bases[number]}/Command/{name}", Reading([], numbers).message())

    def _write_outputs(self, frame: Sequence[float]) -> None:
        """At their object's low rate, as they may be large."""
        for each in [each for each, due in self._outputs_due.items() if due <= self._time]:
            self._outputs_due[each] = self._time + round(1e9 / each.rates[0])
            for name in each.outputs:
                self._write(f"{self._bases[each.id]}/{name}", each.output(name, frame).message())

    def take_event(self, catalogue: dict[str, Listing], event: dict[str, Any]) -> None:
        """What happened after the last frame."""
        self._follow(catalogue)
        if event["stream"] == "commands":
            self._commands.update(dict(event["commands"]), self._kinds)
            self._inputs.update(dict(event["commands"]))
            self._write_commands()
        elif event["stream"] == "end" and self._first:
            self._has_ended, self.missed = True, event["step"] - int(self._first[wire.STEP]) - self.steps
        elif event["stream"] in RESET_TOPICS:
            self._write(self._bases[wire.WORLD_ID] + RESET_TOPICS[event["stream"]], message_class("std_msgs/Empty")())

    def take_frame(self, catalogue: dict[str, Listing], frame: Sequence[float]) -> None:
        self._write_commands()  # repeats, which belong to the time before this update
        self._follow(catalogue)
        if self._first is None:
            self._first, self.start = frame, round(frame[wire.STAMP] * 1e6) * 1000
        else:
            self.steps += 1
        self.missed = int(frame[wire.STEP] - self._first[wire.STEP]) - self.steps
        self.stamp = frame[wire.STAMP]
        self.seconds = frame[wire.SIM_TIME] - self._first[wire.SIM_TIME]
        self._time, write = self.start + round(self.seconds * 1e9), self._writer.write
        for channel, encode in self._states:
            write(channel, self._time, encode(frame))
        self._write_outputs(frame)


class _Stream(Connection):
    """A connection that is sent every update."""

    _recording: Recording | None = None
    _has_started = False

    def start(self, recording: Recording) -> None:
        self._recording = recording
        self.send({"stream": True})
        while not recording.start:
            if not self._receive(_PATIENCE):
                raise BagError(f"the simulator at {self.path} has not answered for {_PATIENCE:.0f} s.")

    def take_waiting(self, patience: float) -> bool:
        return self._receive(patience)

    def _take_frame(self, frame: Sequence[float]) -> None:
        super()._take_frame(frame)
        if self._recording and self._has_started and not self._recording.is_complete:
            self._recording.take_frame(self._catalogue, frame)

    def _take_json(self, message: dict[str, Any]) -> None:
        if "stream" not in message:
            super()._take_json(message)
        elif message["stream"] == "start":
            self._has_started = True
        elif self._recording and not self._recording.is_complete:
            self._recording.take_event(self._catalogue, message)


def _check_names(wanted: Sequence[str], names: Sequence[str]) -> None:
    for part in wanted:
        if not any(part in name for name in names):
            hint = suggestion(part.rpartition("/")[2], [name.rpartition("/")[2] for name in names])
            raise BagError(f"no object's name contains {quote(part)}.{hint} There are {listing(names)}.")


def _pump(stream: _Stream, recording: Recording, flush: Callable[[], None], is_stopping: Callable[[], bool]) -> bool:
    """Returns whether everything up to the end has arrived."""
    flushed, stop_time = time.monotonic(), math.inf
    while not recording.is_complete and recording.stamp < stop_time:
        if is_stopping():  # what happened before this moment is still taken
            stop_time = min(stop_time, time.time())
        try:
            if not stream.take_waiting(0.0 if stop_time == math.inf else _FLUSH_INTERVAL):
                if stop_time < math.inf:
                    break
                time.sleep(_NAP)
        except SimulatorLost:
            return False
        if time.monotonic() - flushed > _FLUSH_INTERVAL:
            flushed = time.monotonic()
            flush()
    return True


def _flush(recording: Recording, writer: Writer, draft: Draft) -> None:
    """An older file stays until this one has something in it."""
    writer.flush()
    if recording.start:
        draft.publish()


def record(
    path: Path,
    namespace: str | None,
    wanted: Sequence[str],
    duration: float,
    may_replace: bool,
    take_signals: Callable[[], Callable[[], bool]],
) -> None:
    """`wanted` are parts of objects' names. `take_signals` returns a function that says when to stop."""
    if path.suffix.lower() not in _WRITERS:
        raise BagError(f"{path} must end in .bag, for ROS 1, or .mcap, for ROS 2.")
    output, is_new = OutputFile(path, force=may_replace), not os.path.lexists(path)
    with contextlib.closing(_Stream(*wait_for_simulator(namespace), log_notice)) as stream:
        _check_names(wanted, list(stream.view[0]))
        is_stopping, writer, recording = take_signals(), None, None
        with output.draft(buffering=0) as draft:
            if is_new:
                draft.publish()
            try:
                writer = _WRITERS[path.suffix.lower()](draft.file)
                recording = Recording(writer, wanted, duration)
                stream.start(recording)
                _log.info("Recording to %s. Ctrl-C ends it.", path)
                is_whole = _pump(stream, recording, lambda: _flush(recording, writer, draft), is_stopping)
                stream.close()
                writer.finish()
                draft.publish()
            except OSError as error:
                stream.close()
                if writer and recording and (last := writer.salvage()):
                    draft.publish()
                    outcome = f"The first {(last - recording.start) / 1e9:.1f} s are kept."
                else:
                    outcome = "Nothing could be kept."
                    if is_new:
                        path.unlink()
                raise BagError(f"cannot write {path}: {error.strerror}. {outcome}") from None
    _log.info("Recorded %s steps, %.3f s of simulated time.", f"{recording.steps:,}", recording.seconds)
    if not is_whole:
        raise BagError(
            "the last steps may be missing: the simulator was killed, or ended while the recorder had stalled."
        )
    if recording.missed:
        raise BagError(f"{recording.missed:,} steps are missing: the recorder fell too far behind. Name fewer objects.")
