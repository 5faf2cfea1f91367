"""What there is to see at any time of a whole recording, which brings its own models. Nothing is simulated."""

from __future__ import annotations

import bisect
import math
import time
from array import array
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ambf_client.topics.names import names_by_base
from ambf_sim.poses import Array
from ambf_sim.recording import events
from ambf_sim.recording.formats import message_types
from ambf_sim.recording.formats.base import Channel, Entry
from ambf_sim.recording.formats.reading import decoder, read_bag
from ambf_sim.recording.opening import blaming
from ambf_sim.recording.shown import ShownReader, formed_objects
from ambf_sim.recording.spool import Spool, Track
from ambf_sim.scene.actuators.surgical.tool_changer import ToolChanger
from ambf_sim.scene.objects import Roster, SceneObject
from ambf_sim.scene.render_scene import Cloud, RenderScene, Sight
from ambf_sim.scene.world import World
from ambf_sim.state.journal import WORLD, Event
from ambf_sim.state.logs import Log
from ambf_sim.state.updates import ADDED, AFTER

_SEEN = ("change", "clear", "vary", "show points", "restore")  # the world's commands that change how it looks
_STATE = "ambf_msgs/RigidBodyState"
_NO_POINTS = np.zeros((0, 3), np.float32)


def _is_seen(event: Event, roster: Roster) -> bool:
    if event.command == "input":
        return isinstance(roster.by_key.get(event.target), ToolChanger)
    return event.command in _SEEN if event.target == WORLD else event.command == "parameters"


class _Era(NamedTuple):
    """From a sample on, until objects or clouds change. A cloud is here without its points, and with their index."""

    first: int
    render_scene: RenderScene
    readers: dict[str, ShownReader]  # by the object's topic
    states: dict[str, str]  # the name of each body that has joints, by whatever its State's topic may be
    clouds: tuple[tuple[Cloud, int], ...]


class _Growth:
    """A field that grows, with all its rows at each of its samples."""

    def __init__(self) -> None:
        self.added: Any = None
        self._samples, self._rows = array("q"), list[Any]()

    def add(self, sample: int, known: int) -> None:
        if known:
            self._log.add(self.added)
        else:
            self._log: Log = Log(self.added)
        self._samples.append(sample)
        self._rows.append(self._log.rows)

    def __getitem__(self, index: int) -> Any:
        return self._rows[index]

    def index_at(self, sample: int) -> int:
        return bisect.bisect_right(self._samples, sample) - 1


class Timeline:
    """It is read bit by bit, and can show what has been read. `world` is from `own_world`, and is used up.

    Attributes:
        duration: In s, of what has been read.
    """

    def __init__(self, world: World, path: Path) -> None:
        self._scene, self._path, self._spool = world.scene, path, Spool()
        self._entries, self._decoder = read_bag(path), cache(decoder)
        self._start = next(self._entries).time
        self.duration, self.is_read = 0.0, False
        self._times, self._poses, self._points = array("q"), Track(self._spool), Track(self._spool)
        self._tracks: dict[str, tuple[Channel, Track]] = {}  # by topic
        self._fields: defaultdict[str, list[str]] = defaultdict(list)  # the paths of each object's shown fields
        self._growths: defaultdict[str, defaultdict[str, _Growth]] = defaultdict(lambda: defaultdict(_Growth))
        self._states: dict[str, Entry] = {}  # the newest since the last sample
        self._eras: list[_Era] = []
        self._readers: dict[SceneObject, ShownReader] = {}
        self._taken: defaultdict[ShownReader, dict[str, int]] = defaultdict(dict)
        self._kept_clouds: dict[Cloud, tuple[Cloud, int]] = {}
        self._shown_clouds: dict[int, Cloud] = {}
        self._has_changed = True

    def close(self) -> None:
        self._entries.close()
        self._spool.close()

    # Reading

    def read_on(self, patience: float = math.inf) -> None:
        """For about so many seconds. After a `BagError`, it ends where it has got to."""
        deadline, self.is_read = time.monotonic() + patience, True
        try:
            for entry in self._entries:
                if entry.channel.type == _STATE:
                    self._states[entry.channel.topic] = entry
                elif self._take(entry) and time.monotonic() > deadline:
                    self.is_read = False
                    return
        finally:
            if self.is_read:
                self._entries.close()

    def _keep(self, entry: Entry) -> None:
        if entry.channel.topic not in self._tracks:
            self._tracks[entry.channel.topic] = entry.channel, Track(self._spool)
        self._tracks[entry.channel.topic][1].add(len(self._times), entry.data)

    def _take(self, entry: Entry) -> bool:
        """Says whether it completes a sample."""
        kind, topic = entry.channel.type, entry.channel.topic
        if kind == message_types.POSES:
            self._end_sample(entry)
        elif kind == message_types.EVENT:
            if _is_seen(event := events.decode(entry).event, self._scene.roster):
                with blaming(self._path, f"its command '{event.command}'"):
                    self._scene.repeat(event._replace(was_built=False))
                self._has_changed = True
        elif message_types.SHOWN in topic and not kind.startswith(("ambf_msgs/", "sensor_msgs/")):
            self._take_shown(entry)
        return kind == message_types.POSES

    def _take_shown(self, entry: Entry) -> None:
        base, _, path = entry.channel.topic.rpartition(message_types.SHOWN)
        if path.endswith(ADDED):
            self._growths[base][path.removesuffix(ADDED)].added = message_types.decode_value(entry)
        elif path.endswith(AFTER):
            with blaming(self._path, "what it shows"):
                self._growths[base][path.removesuffix(AFTER)].add(len(self._times), message_types.decode_value(entry))
        else:
            self._fields[base] += [path] * (entry.channel.topic not in self._tracks)
            self._keep(entry)

    def _keep_cloud(self, cloud: Cloud) -> tuple[Cloud, int]:
        self._points.add(len(self._times), cloud.points.tobytes())
        return replace(cloud, points=_NO_POINTS), len(self._points) - 1

    def _begin_era(self) -> None:
        drawing, before = self._scene.drawing, self._eras[-1] if self._eras else None
        self._kept_clouds = {
            each: self._kept_clouds.get(each) or self._keep_cloud(each) for each in drawing.clouds.values()
        }
        if before and before.render_scene is drawing.render_scene:
            readers, states = before.readers, before.states
        else:
            objects = formed_objects(drawing)
            self._readers = {each: self._readers.get(each) or ShownReader(each) for each in objects.values()}
            readers = {base: self._readers[each] for base, each in objects.items()}
            names = names_by_base([node.name for node in drawing.render_scene.nodes if node.joints])
            states = {f"{base}/State": name for base, name in names.items()}
        clouds = tuple(self._kept_clouds.values())
        self._eras.append(_Era(len(self._times), drawing.render_scene, readers, states, clouds))

    def _end_sample(self, poses: Entry) -> None:
        if self._has_changed:
            self._has_changed = False
            self._begin_era()
        for topic in self._states.keys() & self._eras[-1].states.keys():
            self._keep(self._states.pop(topic))
        self._poses_channel = poses.channel
        self._poses.add(len(self._times), poses.data)
        self._times.append(max(poses.time - self._start, self._times[-1] if self._times else 0))
        self.duration = self._times[-1] / 1e9

    # Showing

    def __len__(self) -> int:
        """Its samples."""
        return len(self._times)

    def _sample_at(self, seconds: float) -> tuple[int, _Era]:
        sample = max(bisect.bisect_right(self._times, round(seconds * 1e9)) - 1, 0)
        return sample, self._eras[bisect.bisect_right(self._eras, sample, key=lambda era: era.first) - 1]

    def time_of_sample(self, seconds: float, later: int = 0) -> float:
        """Of the last one up to this time, or of one that comes so many later."""
        return self._times[min(max(self._sample_at(seconds)[0] + later, 0), len(self._times) - 1)] / 1e9

    def _bring_to(self, sample: int, base: str, reader: ShownReader) -> None:
        """Only the fields that differ are decoded, so a mesh stays the same object between two cuts."""
        taken, values = self._taken[reader], {}
        for path in self._fields[base]:
            channel, track = self._tracks[base + message_types.SHOWN + path]
            if 0 <= (index := track.index_at(sample)) != taken.get(path):
                taken[path], values[path] = index, message_types.decode_value(Entry(channel, 0, track[index]))
        for name, growth in self._growths[base].items():
            if 0 <= (index := growth.index_at(sample)) != taken.get(name):
                taken[name], values[name + ADDED], values[name + AFTER] = index, growth[index], np.array(0)
        if values:
            reader.take(values)

    def _clouds_of(self, era: _Era) -> tuple[Cloud, ...]:
        self._shown_clouds = {
            index: self._shown_clouds.get(index)
            or replace(cloud, points=np.frombuffer(self._points[index], np.float32).reshape(-1, 3))
            for cloud, index in era.clouds
        }
        return tuple(self._shown_clouds.values())

    def poses_at(self, seconds: float) -> tuple[RenderScene, Array]:
        sample, era = self._sample_at(seconds)
        with blaming(self._path, "what it shows"):
            local = message_types.decode(Entry(self._poses_channel, 0, self._poses[sample])).poses
            return era.render_scene, era.render_scene.world_poses(local.reshape(len(era.render_scene.nodes), 7))

    def sight_at(self, seconds: float) -> Sight:
        """Of the last sample up to this time."""
        sample, era = self._sample_at(seconds)
        with blaming(self._path, "what it shows"):
            for base, reader in era.readers.items():
                self._bring_to(sample, base, reader)
        forms = {reader.number: reader.form for reader in era.readers.values() if reader.form}
        return Sight(*self.poses_at(seconds), forms, self._clouds_of(era))

    def joint_positions(self, name: str, seconds: float) -> Sequence[float]:
        """Of a body, from its State. It has none if that was not recorded."""
        sample, era = self._sample_at(seconds)
        for channel, track in (self._tracks[each] for each in era.states.keys() & self._tracks.keys()):
            if era.states[channel.topic] == name and (index := track.index_at(sample)) >= 0:
                return list(map(float, self._decoder(channel)(track[index]).joint_positions))
        return ()
