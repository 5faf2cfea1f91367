"""One object of a simulator's catalogue."""

from __future__ import annotations

from typing import Any, Sequence

from .. import messages, ports, wire


def _gathered(slots: Any, frame: Sequence[float]) -> Any:
    if not isinstance(slots, list):
        return frame[slots]
    if slots and isinstance(slots[0], list):
        return [_gathered(row, frame) for row in slots]
    return [frame[slot] for slot in slots]


class Listing:
    """An object in the catalogue, and how to read its State from a frame.

    Attributes:
        lists: For each field of varying length, what its numbers stand for: "names", "identifiers" or "contacts".
    """

    def __init__(self, entry: dict[str, Any], bodies: Sequence[Sequence[str]] = ()) -> None:
        """`bodies` are the plain names and identifiers that lists refer to by index."""
        self._bodies = bodies
        self.lists: dict[str, str] = entry.get("lists", {})
        self.id: int = entry["id"]
        self.name: str = entry["name"]
        self.kind: str = entry["kind"]
        self.rates: list[float] = entry["rates"]
        self.constants: dict[str, Any] = entry["constants"]
        self.slots: dict[str, Any] = entry["slots"]
        self.first_step: int = entry["first_step"]
        self.parent: int | None = entry.get("parent")  # in whose frame its pose is; None if that has no listing
        self.streams: dict[str, Any] = entry.get("streams", {})  # what a camera publishes over ROS
        self.inputs: dict[str, ports.Dimensions] = entry.get("inputs", {})
        self.outputs: dict[str, tuple[int, ports.Dimensions]] = entry.get("outputs", {})  # with the first slot
        self.type = f"ambf_msgs/{self.kind}State"
        self._fields = {field.name: field for field in messages.fields_of(self.type)}

    def field(self, name: str, frame: Sequence[float]) -> Any:
        if name == "sim_step":
            return (int(frame[wire.STEP]) - self.first_step) % 2**32
        if name == "header":
            return messages.message_class("std_msgs/Header")(
                self.field("sim_step", frame), messages.stamp(frame[wire.STAMP]), ""
            )
        if name not in self._fields:
            raise AttributeError(f"{self.kind}State has no field {name!r}")
        build = messages.builder(self._fields[name])
        if name in self.constants:
            return build(self.constants[name])
        return build(self.items(name, frame) if name in self.lists else _gathered(self.slots[name], frame))

    def output(self, name: str, frame: Sequence[float]) -> ports.Reading:
        first, dimensions = ports.find(self.outputs, name, self.name, "output")
        return ports.Reading(dimensions, frame[first : first + ports.size_of(dimensions)])

    def numbers(self, name: str, frame: Sequence[float]) -> Sequence[float]:
        """Of a field of varying length."""
        start = int(frame[self.slots[name]])
        return frame[start + 1 : start + 1 + int(frame[start])]

    def items(self, name: str, frame: Sequence[float]) -> list[Any]:
        """A field of varying length, as plain data. A contact event is a body, a count, and 7 numbers a point."""
        numbers = list(self.numbers(name, frame))
        if self.lists[name] != "contacts":
            column = int(self.lists[name] == "identifiers")
            return [self._bodies[int(index)][column] for index in numbers]
        events = []
        while numbers:
            end = 2 + 7 * int(numbers[1])
            points = [[numbers[at], numbers[at + 1 : at + 4], numbers[at + 4 : at + 7]] for at in range(2, end, 7)]
            events.append([self._bodies[int(numbers[0])][1], points])
            del numbers[:end]
        return events

    def state(self, frame: Sequence[float]) -> Any:
        return messages.message_class(self.type)(*(self.field(name, frame) for name in self._fields))
