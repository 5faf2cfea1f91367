"""The poses of a world's objects over time, as a bag has them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from ambf_client.messages import flatten
from ambf_client.topics.names import names_by_base
from ambf_sim.errors import AmbfError
from ambf_sim.model.mechanisms import JointPart
from ambf_sim.poses import Array, Pose, moved, transform
from ambf_sim.recording.formats.base import Entry
from ambf_sim.recording.formats.reading import decoder, read_bag
from ambf_sim.scene.bodies.mounted import Attached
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
        self._index, self._joints = index, joints
        pivots = np.array([own[:3, 3] for _, own, _, _ in joints])
        self._marks = _MARKS * max(float(np.ptp(pivots, axis=0).max()), float(np.abs(pivots).max()), 1e-3)

    def follow(self, poses: Array) -> None:
        own, wanted = [self._marks], [moved(poses[self._index], self._marks)]
        for joint, here, other, there in self._joints:
            free = [freedom for freedom in joint.spec.freedoms if not freedom.is_locked]
            turns = [freedom.index for freedom in free if freedom.motion != "slide"]
            is_hinge = len(turns) == 1 and all(freedom.motion != "ball" for freedom in free)
            marks = self._marks[[0, 1 + turns[0]] if is_hinge else [0] if turns else slice(None)]
            frame = poses[other] @ there
            for axis in (frame[:3, freedom.index] for freedom in free if freedom.motion == "slide"):
                frame[:3, 3] += axis * (axis @ ((poses[self._index] @ here)[:3, 3] - frame[:3, 3]))
            own.append(moved(here, marks))
            wanted.append(moved(frame, marks))
        weights = np.ones(sum(map(len, own)))
        weights[: len(self._marks)] = _INERTIA
        poses[self._index] = _fitted(np.concatenate(own), np.concatenate(wanted), weights)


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


def _states(world: World, path: Path, interval: float) -> tuple[list[tuple[int, int, Entry]], int]:
    """For each frame of the video and each object, the last State before it; and the number of frames."""
    indices = {
        each.name: index for index, each in enumerate(world.scene.drawing.objects) if not isinstance(each, Attached)
    }
    topics = {f"{base}/State": indices[name] for base, name in names_by_base(indices).items()}
    newest: dict[tuple[int, int], Entry] = {}
    start = None
    for entry in read_bag(path):
        start = start or entry.time
        if entry.channel.topic in topics:
            frame = max(-((start - entry.time) // round(interval * 1e9)), 0)
            newest[frame, topics[entry.channel.topic]] = entry
    if not newest:
        raise AmbfError(f"{path} has no State of any loaded object. Give the models that it was recorded with.")
    return [(*key, newest[key]) for key in sorted(newest)], max(newest)[0] + 1


def poses_in_bag(world: World, path: Path, interval: float) -> Iterator[Array]:
    """World poses, one set every `interval` seconds."""
    states, count = _states(world, path, interval)
    decoders = {channel: decoder(channel) for channel in {entry.channel for _, _, entry in states}}
    followers, local, upcoming = (
        _followers(world, {index for _, index, _ in states}),
        world.scene.drawing.local_poses(),
        0,
    )
    for frame in range(count):
        while upcoming < len(states) and states[upcoming][0] <= frame:
            _, index, entry = states[upcoming]
            if pose := getattr(decoders[entry.channel](entry.data), "pose", None):
                local[index] = flatten(pose)
            upcoming += 1
        if followers and np.isfinite(poses := world.scene.drawing.render_scene.world_poses(local)).all():
            for sweep in range(_SWEEPS):
                for follower in followers[:: 1 if sweep % 2 else -1]:
                    follower.follow(poses)
            for follower in followers:
                local[follower._index] = sum(Pose.of(poses[follower._index]), ())
        yield world.scene.drawing.render_scene.world_poses(local)
