"""Chosen fields of a bag as numbers over time."""

from __future__ import annotations

import dataclasses
import itertools
import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from ambf_client.messages import ROS2_FIELD_NAMES
from ambf_client.topics.names import legal_name
from ambf_sim.errors import listing, quote, suggestion
from ambf_sim.recording.formats import message_types
from ambf_sim.recording.formats.base import BagError, Channel, Entry
from ambf_sim.recording.formats.message_types import SHOWN
from ambf_sim.recording.formats.reading import decoder, read_bag

_MOST_SERIES = 256  # for one field
_OTHER_SPELLING = ROS2_FIELD_NAMES | {new: old for old, new in ROS2_FIELD_NAMES.items()}
_PATH = re.compile(r"\w+(\.\w+|\[[^\]]+\])*")
_INTEGER = re.compile(r"-?\d+")
_STEP = re.compile(r"(\w+)|\[([^\]]+)\]")


@dataclass
class Series:
    times: list[int] = field(default_factory=list)  # ns since the start of the bag
    values: list[float] = field(default_factory=list)


@dataclass
class Selection:
    """One field of one topic. `series` is by what follows the field's name, such as ".x" or "[elbow]"."""

    topic: str
    field: str
    series: dict[str, Series]


def _field_names(message: Any) -> list[str]:
    names = [each.name for each in dataclasses.fields(message)] if dataclasses.is_dataclass(message) else []
    return [name for name in names if not name.startswith("__") and not name.isupper()]


def _item_names(owner: Any, name: str, count: int) -> Sequence[str]:
    """The joints' names, for an array that has an entry for each."""
    names = getattr(owner, "joint_names" if name.startswith("joint_") else "name", None)
    is_usable = isinstance(names, list) and len(set(names)) == len(names) == count
    return names if is_usable and isinstance(names, list) else [str(index) for index in range(count)]


def _leaves(value: Any, owner: Any, name: str) -> Iterator[tuple[str, float]]:
    if isinstance(value, bool | np.bool_):
        yield "", int(value)
    elif isinstance(value, int | float):
        yield "", value
    elif hasattr(value, "nanosec"):
        yield "", value.sec + value.nanosec * 1e-9
    elif isinstance(value, np.ndarray | list):
        items = value[: _MOST_SERIES + 1]
        labels = _item_names(owner, name, len(items))
        for label, item in zip(labels, items.tolist() if isinstance(items, np.ndarray) else items, strict=True):
            yield from ((f"[{label}]{rest}", number) for rest, number in _leaves(item, None, ""))
    else:
        for part in _field_names(value):
            yield from ((f".{part}{rest}", number) for rest, number in _leaves(getattr(value, part), value, part))


def _place_of(label: str, labels: Sequence[str]) -> int:
    if label in labels:
        return labels.index(label)
    if labels and all(each.isdecimal() for each in labels):
        raise BagError(f"needs a number in the brackets, not {quote(label)}.")
    raise BagError(f"has no joint {quote(label)}.{suggestion(label, labels)} There are {listing(labels)}.")


def _numbers(message: Any, path: str) -> Iterator[tuple[str, float]]:
    """Nothing for an index past an array's end, as commands vary in length."""
    value, owner, name = message, None, ""
    for part, index in _STEP.findall(path):
        if part:
            name = part if hasattr(value, part) else _OTHER_SPELLING.get(part, part)
            if name not in (names := _field_names(value)):
                raise BagError(f"has no field {quote(part)}.{suggestion(part, names)} There are {listing(names)}.")
            value, owner = getattr(value, name), value
        elif not isinstance(value, np.ndarray | list):
            raise BagError(f"has no array {quote(name)}.")
        else:
            place = int(index) if _INTEGER.fullmatch(index) else _place_of(index, _item_names(owner, name, len(value)))
            if not -len(value) <= place < len(value):
                return
            value = value[place].item() if isinstance(value[place], np.generic) else value[place]
    yield from _leaves(value, owner, name)


def _spellings(name: str) -> list[str]:
    return [name, legal_name(name, 1) or name, legal_name(name, 2) or name]


def _as_topic(name: str) -> str:
    return name if name.endswith(("/State", "/Command")) else f"{name}/State"


def _choose_topic(name: str, topics: Collection[str]) -> str:
    """A whole name wins over its last parts, and those over any part. An object's name means its State."""
    for text in _spellings(name):
        containing = [topic for topic in topics if text in topic]
        if text != name and any(f"{text}_2/" in topic for topic in containing):
            raise BagError(f"several objects' topics are spelt like {quote(name)}; name one: {listing(containing)}.")
        for matches in (
            [topic for topic in containing if topic in (text, f"{text}/State")],
            [topic for topic in containing if topic.endswith((f"/{text}", f"/{text}/State"))],
            [topic for topic in containing if topic.endswith("/State")],
            containing,
        ):
            if len(matches) == 1:
                return matches[0]
            if matches:
                problem = f"{quote(name)} matches several topics; give more of the name"
                raise BagError(f"{problem}: {listing(matches, _as_topic(name))}.")
    hint = suggestion(name.rpartition("/")[2], {part for topic in topics for part in topic.split("/")})
    raise BagError(f"no topic's name contains {quote(name)}.{hint} The bag has {listing(topics, _as_topic(name))}.")


def _shown_field(name: str, path: str, topics: Collection[str]) -> tuple[str, str] | None:
    """If the request is for a field of a shown record: its topic, and the indices that follow its name."""
    field_name, bracket, indices = path.partition("[")
    ending = SHOWN + field_name.replace(".", "/")
    owners = {f"{topic.removesuffix(ending)}/State": topic for topic in topics if topic.endswith(ending)}
    if not any(text in owner for text in _spellings(name) for owner in owners):
        return None
    return owners[_choose_topic(name, owners)], bracket + indices


def _require_no_shown_record(name: str, path: str, topics: Collection[str]) -> None:
    """For a request that names no field of one."""
    own = [topic for topic in topics if any(text in topic for text in _spellings(name))]
    if own and SHOWN not in name and all(SHOWN in topic for topic in own):
        fields = dict.fromkeys(topic.rpartition(SHOWN)[2].replace("/", ".") for topic in own)
        wanted = path.partition("[")[0]
        raise BagError(f"{name} has no field {quote(wanted)}.{suggestion(wanted, fields)} There are {listing(fields)}.")


def _shown_decoder(channel: Channel) -> Callable[[bytes], Any]:
    def decode(data: bytes) -> Any:
        value = message_types.decode_value(Entry(channel, 0, data))
        return np.zeros(0) if isinstance(value, bytes) else value if value.ndim else value.item()

    return decode


def _split(request: str) -> tuple[str, str]:
    match = re.fullmatch(rf"(.+?):({_PATH.pattern})", request)
    if not match:
        raise BagError(
            f"{quote(request)} must be OBJECT:FIELD, such as arm/base:joint_positions or block:pose.position.z"
        )
    return match[1], match[2]


def _selection(name: str, path: str, kept: Mapping[str, list[Entry] | None], start: int) -> Selection:
    if shown := _shown_field(name, path, kept):
        entries, topic, steps = kept[shown[0]] or [], shown[0].rpartition(SHOWN)[0], shown[1]
    else:
        _require_no_shown_record(name, path, kept)
        topic = _choose_topic(name, kept)
        entries, steps = kept[topic] or [], path
    decoders = {each: (_shown_decoder if shown else decoder)(each) for each in {entry.channel for entry in entries}}
    series: defaultdict[str, Series] = defaultdict(Series)
    for channel, time, data in sorted(entries, key=lambda entry: entry.time):
        message = decoders[channel](data)
        try:
            for label, number in _numbers(message, steps):
                series[label].times.append(time - start)
                series[label].values.append(number)
        except BagError as error:
            raise BagError(f"{topic}:{path} {error}") from None
        if len(series) > _MOST_SERIES:
            raise BagError(f"{topic}:{path} has more than {_MOST_SERIES} numbers. Choose some with [INDEX].")
    if not series:
        raise BagError(f"{topic}:{path} holds no numbers.")
    return Selection(topic, path, dict(series))


def select(path: Path, requests: Sequence[str]) -> list[Selection]:
    """Each request is "OBJECT:FIELD"."""
    wanted = [_split(request) for request in requests]
    texts = {text for name, _ in wanted for text in _spellings(name)}
    kept: dict[str, list[Entry] | None] = {}
    start = math.inf
    for entry in read_bag(path):
        start, topic = min(start, entry.time), entry.channel.topic
        if topic not in kept:
            kept[topic] = [] if any(text in topic for text in texts) else None
        if (entries := kept[topic]) is not None:
            entries.append(entry)
    return [_selection(name, field_path, kept, int(start)) for name, field_path in wanted]


def describe(path: Path) -> Iterator[str]:
    """Lines that list a bag's topics, and the fields of each type that hold numbers."""
    counts, samples = Counter[tuple[str, str]](), dict[str, Entry]()
    start, end = math.inf, 0
    for entry in read_bag(path):
        counts[entry.channel.topic, entry.channel.type] += 1
        if SHOWN not in entry.channel.topic:
            samples[entry.channel.type] = entry
        start, end = min(start, entry.time), max(end, entry.time)
    yield f"{path}: {counts.total():,} messages over {(end - start) / 1e9:.3f} s"
    shown = {topic: count for (topic, _), count in sorted(counts.items()) if SHOWN in topic}
    for name, (channel, _, data) in sorted(samples.items()):
        try:
            message = decoder(channel)(data)
            values = {part: getattr(message, part) for part in _field_names(message)}
            fields = [
                part for part, value in values.items() if isinstance(value, np.ndarray) or any(_leaves(value, None, ""))
            ]
        except BagError as error:
            fields = [str(error)]
        yield f"  {name}: {', '.join(fields) or 'no numbers'}"
        own = {topic: count for (topic, kind), count in sorted(counts.items()) if kind == name and topic not in shown}
        yield from (f"    {count:>9,}  {topic}" for topic, count in own.items())
    for base, topics in itertools.groupby(list(shown), lambda topic: topic.rpartition(SHOWN)[0]):
        own = {topic: shown[topic] for topic in topics}
        yield f"  {base}: {', '.join(topic.rpartition(SHOWN)[2].replace('/', '.') for topic in own)}"
        yield f"    {max(own.values()):>9,}  {base}{SHOWN}..."
