"""Turning a feed's items into messages on topics."""

from __future__ import annotations

import logging
from collections.abc import Callable, Sequence
from typing import Any

from ambf_client import Picture, wire
from ambf_client.messages import message_class, stamp
from ambf_client.ports import ARRAY_TYPE, Reading
from ambf_client.topics.names import RESET_TOPICS, TopicNames, legal_name
from ambf_client.topics.serialisation import codec
from ambf_client.transports.listing import Listing
from ambf_sim.recording import events
from ambf_sim.recording.commands import CommandLog, InputLog
from ambf_sim.recording.formats import message_types
from ambf_sim.recording.formats.base import Writer
from ambf_sim.ros.camera_topics import image_message, info_message
from ambf_sim.ros.encoding import StateEncoder
from ambf_sim.runtime.publishing.feed import Item, Ticker, Wanted
from ambf_sim.state.codec import pack, unpack
from ambf_sim.state.journal import NOTE, Event

_log = logging.getLogger(__name__)


class TopicWriter:
    """Messages are filed under the wall time of the start plus simulated time, so a bag plays at the speed of physics.

    Attributes:
        start: That wall time, in ns. It is 0 until the first frame has been written.
        steps: The updates recorded since the first state.
        missed: Those that the simulator dropped because the recorder had stalled.
        has_gap: Whether it dropped anything at all.
        is_whole: Whether it has a first state, and digests.
        frame: The last one.
    """

    def __init__(self, writer: Writer, wanted: Wanted) -> None:
        self._writer, self._wanted, self._version = writer, wanted, writer.ros_version
        self._codec = codec(self._version)
        self._names, self._shown_names = TopicNames(self._version), TopicNames(self._version)
        self._bases: dict[int, str] = {}
        self._kinds: dict[int, str] = {}
        self._states: list[tuple[int, StateEncoder]] = []
        self._channels: dict[tuple[str, str], int] = {}
        self._commands, self._inputs = CommandLog(), InputLog()
        self._outputs_due: dict[Listing, int] = {}
        self._state_ticker = Ticker(wanted.state_rate)
        self._own_base, self._timestep = "", 0.0
        self._time = self._first_update = 0
        self.catalogue: dict[str, Listing] = {}
        self.frame: Sequence[float] = ()
        self.start = self.steps = self.missed = 0
        self.is_whole = self.has_gap = self.has_ended = False
        self._takers: dict[str, Callable[[int, Any], None]] = {
            "start": self._take_start,
            "event": self._take_event,
            "commands": self._take_commands,
            "reset": self._take_reset,
            "catalogue": self._take_catalogue,
            "frame": self._take_frame,
            "poses": lambda step, poses: self._write_own("Poses", message_types.POSES, step, poses.ravel()),
            "shown": self._take_shown,
            "digest": lambda step, digest: self._write_own("Digests", message_types.DIGEST, step, step, *digest),
            "gap": self._take_gap,
            "end": self._take_end,
        }

    @property
    def seconds(self) -> float:
        """Of simulated time, up to the last frame."""
        return (self._time - self.start) / 1e9

    def take(self, items: Sequence[Item]) -> None:
        """The first batch goes as far as the first frame."""
        if not self.start:
            first = memoryview(next(content for subject, _, content in items if subject == "frame")).cast("d")
            self.start = self._time = round(first[wire.STAMP] * 1e6) * 1000
            self._first_update = int(first[wire.STEP])
        for subject, step, content in items:
            self._takers[subject](step, content)

    def _time_of(self, step: int) -> int:
        return max(self.start + round(step * self._timestep * 1e9), self._time)

    def _channel(self, topic: str, message_type: str) -> int:
        if (topic, message_type) not in self._channels:
            self._channels[topic, message_type] = self._writer.add_channel(topic, message_type)
        return self._channels[topic, message_type]

    def _write(self, topic: str, message_type: str, message: Any, time: int | None = None) -> None:
        data = self._codec.encode(message_type, message)
        self._writer.write(self._channel(topic, message_type), time or self._time, data)

    # AMBF's topics

    def _take_catalogue(self, step: int, packed: bytes) -> None:
        message = wire.unpack_json(packed[wire.HEADER.size - 1], packed[wire.HEADER.size :])
        self.catalogue = {entry["name"]: Listing(entry, message["bodies"]) for entry in message["objects"]}
        bases = self._names.assign(self.catalogue)
        chosen = [each for each in self.catalogue.values() if self._wanted.includes(each.name)]
        self._bases = {each.id: bases[each.name] for each in self.catalogue.values()}
        self._kinds = {each.id: each.kind for each in chosen}
        self._outputs_due = {each: 0 for each in chosen if each.outputs}
        self._states = [
            (self._channel(f"{bases[each.name]}/State", each.type), StateEncoder(each, self._version))
            for each in chosen
        ]

    def _take_commands(self, step: int, commands: Any) -> None:
        self._commands.update(dict(commands), self._kinds)
        self._inputs.update(dict(commands))
        self._write_commands()

    def _write_commands(self) -> None:
        for number, message in self._commands.due(self._time):
            if number in self._kinds:
                self._write(f"{self._bases[number]}/Command", f"ambf_msgs/{self._kinds[number]}Cmd", message)
        for (number, name), numbers in self._inputs.due(self._time):
            if number in self._kinds:
                self._write(f"{self._bases[number]}/Command/{name}", ARRAY_TYPE, Reading([], numbers).message())

    def _take_reset(self, step: int, is_of_bodies: bool) -> None:
        ending = RESET_TOPICS["reset_bodies" if is_of_bodies else "reset"]
        self._write(self._bases[wire.WORLD_ID] + ending, "std_msgs/Empty", message_class("std_msgs/Empty")())

    def _take_frame(self, step: int, packed: bytes) -> None:
        self._write_commands()  # repeats, which belong to the time before this update
        self.steps += bool(self.frame)
        frame = self.frame = memoryview(packed).cast("d")
        self.missed = int(frame[wire.STEP]) - self._first_update - self.steps
        self._time, write = self._time_of(step), self._writer.write
        for channel, encode in self._states if self._state_ticker.is_due(self.seconds) else ():
            write(channel, self._time, encode(frame))
        for each in [each for each, due in self._outputs_due.items() if due <= self._time]:
            self._outputs_due[each] = self._time + round(1e9 / each.rates[0])  # its low rate, as they may be large
            for name in each.outputs:
                self._write(f"{self._bases[each.id]}/{name}", ARRAY_TYPE, each.output(name, frame).message())

    def write_picture(self, camera: str, picture: Picture, seconds: float) -> None:
        """`seconds` count from the start."""
        if listing := self.catalogue.get(camera):
            header = message_class("std_msgs/Header")(stamp=stamp(picture.stamp), frame_id=listing.constants["name"])
            base, time = self._bases[listing.id], self.start + round(seconds * 1e9)
            height, width, _ = picture.color.shape
            self._write(f"{base}/ImageData", "sensor_msgs/Image", image_message(header, picture.color), time)
            size = listing.streams.get("size", [width, height])
            self._write(f"{base}/CameraInfo", "sensor_msgs/CameraInfo", info_message(header, picture, size), time)

    # The recording's own

    def _write_own(self, ending: str, message_type: str, step: int, *values: Any) -> None:
        data = message_types.encode(message_type, self._version, *values)
        self._writer.write(self._channel(f"{self._own_base}/{ending}", message_type), self._time_of(step), data)

    def _write_event(self, recorded: events.Recorded) -> None:
        channel = self._channel(f"{self._own_base}/Events", message_types.EVENT)
        self._writer.write(channel, self._time_of(recorded.event.step), events.encode(recorded, self._version))

    def _write_note(self, step: int, name: str, *arguments: str) -> None:
        self._write_event(events.Recorded(0, "", Event(step, False, "recorder", NOTE, name, pack((arguments, {})))))

    def _take_start(self, step: int, start: dict[str, Any]) -> None:
        self._timestep, self._own_base = start["timestep"], f"{legal_name(start['world'], self._version)}/Recording"
        self.is_whole = "snapshot" in start
        if self.is_whole:
            values = (start[key] for key in ("release", "timestep", "models", "snapshot"))
            self._write_own("Start", message_types.START, step, *values)
        elif "problem" in start:
            _log.warning("the recording will lack its models and first state: %s", start["problem"])
            self._write_note(step, "unrecorded", f"the first state: {start['problem']}")

    def _take_event(self, step: int, content: Sequence[Any]) -> None:
        serial, name, was_built, source, target, command, arguments = content
        event = Event(step, was_built, source, tuple(target), command, arguments)
        if (event.target, command) == (NOTE, "unrecorded"):
            _log.warning("the recording cannot be replayed exactly, as it lacks %s", unpack(arguments)[0][0])
        self._write_event(events.Recorded(serial, name, event))

    def _take_shown(self, step: int, shown: dict[str, dict[str, Any]]) -> None:
        for name, base in self._shown_names.assign(shown).items():
            for path, value in shown[name].items():
                if isinstance(value, bytes):
                    message_type, text = message_types.PACKED, events.as_text(unpack(value))
                    data = message_types.encode(message_type, self._version, text, value)
                else:
                    message_type, data = message_types.encode_array(value, self._version)
                self._writer.write(
                    self._channel(base + message_types.SHOWN + path, message_type), self._time_of(step), data
                )

    def _take_gap(self, step: int, content: None) -> None:
        self.has_gap = True
        self._write_note(step, "gap")

    def _take_end(self, step: int, updates: int) -> None:
        self.has_ended, self.missed = True, updates - self._first_update - self.steps
