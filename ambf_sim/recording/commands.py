"""The commands in force in a simulator, as the messages that would put them in force again."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ambf_client.commands import LEAVE_ALONE, LIMP
from ambf_client.messages import builder, fields_of, message_class, stamp

_REPEAT = 100_000_000  # ns: well within the watchdog's half second


@dataclass
class _Track:
    type: str
    fields: dict[str, Any]
    joints: list[tuple[int, float]]
    due: int = 0


def _message(track: _Track, time: int) -> Any:
    values = track.fields | {
        "joint_cmds_types": [mode for mode, _ in track.joints],
        "joint_cmds": [value for _, value in track.joints],
    }
    message = message_class(track.type)(
        **{field.name: builder(field)(values[field.name]) for field in fields_of(track.type) if field.name in values}
    )
    message.header.stamp = stamp(0, time)
    return message


class InputLog:
    """The same for the inputs of actuators. A message with no numbers lets go, and parts two that are alike."""

    def __init__(self) -> None:
        self._held: dict[tuple[int, str], tuple[int, list[float]]] = {}  # serial and numbers, by object and input
        self._changes: list[tuple[tuple[int, str], list[float]]] = []
        self._due = 0

    def update(self, commands: dict[int, dict[str, Any]]) -> None:
        old = self._held
        given = (
            ((number, name), own) for number, each in commands.items() for name, own in each.get("inputs", {}).items()
        )
        self._held = dict(sorted(given, key=lambda item: item[1][0]))
        new = {key: own[1] for key, own in self._held.items() if own != old.get(key)}
        self._changes += [(key, []) for key, own in old.items() if key not in self._held or new.get(key) == own[1]]
        self._changes += new.items()

    def due(self, time: int) -> list[tuple[tuple[int, str], list[float]]]:
        due, self._changes = self._changes, []
        if self._due <= time:
            self._due = time + _REPEAT
            due += [(key, numbers) for key, (_, numbers) in self._held.items()]
        return due


class CommandLog:
    """A command is written when it changes, and repeated for as long as it holds anything."""

    def __init__(self) -> None:
        self._tracks: dict[int, _Track] = {}
        self._holding: set[int] = set()

    def update(self, commands: dict[int, dict[str, Any]], kinds: dict[int, str]) -> None:
        """Both are by object. Objects that are not in `kinds` are not recorded."""
        self._tracks = {number: track for number, track in self._tracks.items() if number in kinds}
        self._holding &= kinds.keys()
        for number in (commands.keys() & kinds.keys()) | self._holding:
            track = self._tracks.setdefault(number, _Track(f"ambf_msgs/{kinds[number]}Cmd", {}, []))
            fields = {key: value for key, value in commands.get(number, {}).items() if key != "inputs"}
            if fields == track.fields:
                continue
            track.fields, track.due = fields, 0
            joints = [entry if entry[0] == LEAVE_ALONE else LIMP for entry in track.joints]
            for index, mode, value in track.fields.get("joint_cmds", ()):
                joints += [(LEAVE_ALONE, 0.0)] * (index + 1 - len(joints))
                joints[index] = mode, value
            track.joints = joints
            self._holding.add(number)

    def due(self, time: int) -> Iterator[tuple[int, Any]]:
        for number in [number for number in sorted(self._holding) if self._tracks[number].due <= time]:
            track = self._tracks[number]
            track.due = time + _REPEAT
            if not track.fields:
                self._holding.remove(number)
            yield number, _message(track, time)
