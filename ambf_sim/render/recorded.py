"""What there is to see in any bag, of models that have been loaded from their files."""

from __future__ import annotations

import functools
import time
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

import numpy as np

from ambf_client.messages import flatten
from ambf_client.topics.names import names_by_base
from ambf_sim.errors import AmbfError
from ambf_sim.model.mechanisms import JointPart
from ambf_sim.poses import Array, Pose, moved, transform
from ambf_sim.recording.formats.base import Entry
from ambf_sim.recording.formats.message_types import SHOWN
from ambf_sim.recording.formats.reading import decoder, read_bag
from ambf_sim.recording.opening import blaming
from ambf_sim.recording.shown import ShownRecords
from ambf_sim.scene.bodies.mounted import Attached
from ambf_sim.scene.render_scene import RenderScene, Sight
from ambf_sim.scene.world import World

_SWEEPS = 30
_MARKS = np.vstack((np.zeros(3), np.eye(3)))
_INERTIA = 1e-3  # how much a body minds leaving its last pose, against a joint's 1


def _fitted(own: Array, wanted: Array, weights: Array) -> Array:
    """The rigid transform that best takes the points `own` to `wanted`."""
    own_centre, wanted_centre = (np.average(points, axis=0, weights=weights) for points in (own, wanted))
    left, _, right = np.linalg.svd((wanted - wanted_centre).T * weights @ (own - own_centre))
    rotation = left @ np.diag((1, 1, np.linalg.det(left @ right))) @ right
    return transform(rotation, wanted_centre - rotation @ own_centre)


class _Follower:
    """A body that the bag lacks, such as a passive link. It goes where its joints take it."""

    def __init__(self, index: int, joints: Sequence[tuple[JointPart, Array, int, Array]]) -> None:
        """Each joint comes with its frame in this body, the other body's index, and its frame in that."""
        self.index, self._joints = index, joints
        pivots = np.array([own[:3, 3] for _, own, _, _ in joints])
        self._marks = _MARKS * max(float(np.ptp(pivots, axis=0).max()), float(np.abs(pivots).max()), 1e-3)

    def follow(self, poses: Array) -> None:
        own, wanted = [self._marks], [moved(poses[self.index], self._marks)]
        for joint, here, other, there in self._joints:
            free = [freedom for freedom in joint.spec.freedoms if not freedom.is_locked]
            turns = [freedom.index for freedom in free if freedom.motion != "slide"]
            is_hinge = len(turns) == 1 and all(freedom.motion != "ball" for freedom in free)
            marks = self._marks[[0, 1 + turns[0]] if is_hinge else [0] if turns else slice(None)]
            frame = poses[other] @ there
            for axis in (frame[:3, freedom.index] for freedom in free if freedom.motion == "slide"):
                frame[:3, 3] += axis * (axis @ ((poses[self.index] @ here)[:3, 3] - frame[:3, 3]))
            own.append(moved(here, marks))
            wanted.append(moved(frame, marks))
        weights = np.ones(sum(map(len, own)))
        weights[: len(self._marks)] = _INERTIA
        poses[self.index] = _fitted(np.concatenate(own), np.concatenate(wanted), weights)


def _followers(world: World, known: set[int]) -> list[_Follower]:
    indices = {each.part: index for index, each in enumerate(world.scene.drawing.objects) if hasattr(each, "part")}
    joints: dict[int, list[tuple[JointPart, Array, int, Array]]] = {}
    for joint in world.scene.contents.joints.values():
        ends = [
            (body, body.frame @ frame) for body, frame in zip((joint.parent, joint.child), joint.frames, strict=True)
        ]
        for (body, here), (other, there) in (ends, ends[::-1]):
            if indices[body] not in known and body.spec.mass:
                joints.setdefault(indices[body], []).append((joint, here, indices[other], there))
    return [_Follower(index, own) for index, own in joints.items()]


def frame_of(nanoseconds: int, interval: float) -> int:
    """The first frame of a video that shows what happened this long after its start."""
    return max(-(-nanoseconds // round(interval * 1e9)), 0)


def _messages(topics: Collection[str], path: Path, interval: float) -> dict[int, dict[str, Entry]]:
    """For each frame of the video, the last messages before it on these topics and those of shown records."""
    newest: defaultdict[int, dict[str, Entry]] = defaultdict(dict)
    start = None
    for entry in read_bag(path):
        start, topic = start or entry.time, entry.channel.topic
        if topic in topics or SHOWN in topic:
            newest[frame_of(entry.time - start, interval)][topic] = entry
    return newest


def sights_in_bag(world: World, path: Path, interval: float, first: int = 0) -> Iterator[Sight]:
    """One every `interval` seconds, from the one with the number `first`."""
    drawing, shown, decoder_of = world.scene.drawing, ShownRecords(), functools.cache(decoder)
    indices = {each.name: index for index, each in enumerate(drawing.objects) if not isinstance(each, Attached)}
    bases = names_by_base(indices)
    topics = {f"{base}/State": indices[name] for base, name in bases.items()}
    messages = _messages(topics, path, interval)
    recorded = {topic for own in messages.values() for topic in own}
    if not any(topic in topics or topic.rpartition(SHOWN)[0] in bases for topic in recorded):
        raise AmbfError(f"{path} has no State of any loaded object. Give the models that it was recorded with.")
    followers, local = _followers(world, {topics[each] for each in recorded & topics.keys()}), drawing.local_poses()
    for frame in range(max(messages) + 1):
        for topic, entry in messages.pop(frame, {}).items():
            if topic not in topics:
                shown.take(entry)
            elif pose := getattr(decoder_of(entry.channel)(entry.data), "pose", None):
                local[topics[topic]] = flatten(pose)
        if followers and np.isfinite(poses := drawing.render_scene.world_poses(local)).all():
            for sweep in range(_SWEEPS):
                for follower in followers[:: 1 if sweep % 2 else -1]:
                    follower.follow(poses)
            for follower in followers:
                local[follower.index] = sum(Pose.of(poses[follower.index]), ())
        if frame >= first:
            with blaming(path, "what it shows"):
                forms = shown.forms(drawing)
            yield drawing.sight(local, forms)


class Film:
    """Those sights, with the methods of a whole recording's `Timeline`. They are all kept in memory."""

    _INTERVAL = 0.04  # s

    def __init__(self, world: World, path: Path) -> None:
        self._coming, self._sights = sights_in_bag(world, path, self._INTERVAL), list[Sight]()
        self.duration, self.is_read = 0.0, False

    def __len__(self) -> int:
        return len(self._sights)

    def read_on(self, patience: float) -> None:
        deadline, self.is_read = time.monotonic() + patience, True
        for sight in self._coming:
            self.duration = len(self._sights) * self._INTERVAL
            self._sights.append(sight)
            if time.monotonic() > deadline:
                self.is_read = False
                return

    def _sample_at(self, seconds: float, later: int = 0) -> int:
        return min(max(int(seconds / self._INTERVAL + 1e-6) + later, 0), len(self._sights) - 1)

    def time_of_sample(self, seconds: float, later: int = 0) -> float:
        return self._sample_at(seconds, later) * self._INTERVAL

    def sight_at(self, seconds: float) -> Sight:
        return self._sights[self._sample_at(seconds)]

    def poses_at(self, seconds: float) -> tuple[RenderScene, Array]:
        return self.sight_at(seconds)[:2]

    def joint_positions(self, name: str, seconds: float) -> Sequence[float]:
        return ()

    def close(self) -> None:
        self._sights.clear()
