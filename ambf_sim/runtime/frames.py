"""The state of the whole world as one array, and the catalogue that says where each object's State lies in it."""

from __future__ import annotations

import itertools
import struct
import time
from array import array
from collections.abc import Callable, Sequence
from typing import Any

from ambf_client import wire
from ambf_sim.description.common import DEFAULT_RATES, ObjectSpec
from ambf_sim.description.scenery import CameraSpec
from ambf_sim.physics.readings import BODY_COLUMNS
from ambf_sim.poses import Numbers
from ambf_sim.runtime.server import Peer
from ambf_sim.scene.mounted import Camera, Light, Mounted
from ambf_sim.scene.objects import SceneObject
from ambf_sim.scene.rigid_body import RigidBody
from ambf_sim.scene.world import World

_HEADER = struct.Struct(f"={wire.FRAME_HEADER}d")
_TIMES = {"sim_time": wire.SIM_TIME, "wall_time": wire.WALL_TIME}


def _streams(spec: ObjectSpec) -> dict[str, Any]:
    """For a camera that publishes: the frames between two pictures of each kind, where 0 means none."""
    if not (isinstance(spec, CameraSpec) and (spec.image.is_published or spec.depth.is_published)):
        return {}
    width, height = spec.image.resolution
    intervals = {
        name: max(each.interval, 1) * each.is_published for name, each in (("image", spec.image), ("depth", spec.depth))
    }
    return intervals | {"is_stereo": bool(spec.stereo), "size": [max(width // 2, 1) if spec.stereo else width, height]}


class Frames:
    """A frame is its header, every body, every joint, and then what only some objects have.

    Attributes:
        objects: By the number under which clients know them. A number is never used twice.
        pose_slots: Where the pose of each node of the world's looks starts.
        frame_rate: What a viewer last reported, and when.
    """

    def __init__(self, world: World, rates: tuple[float, float] | None) -> None:
        """`rates`, when given, replace every object's publishing rates."""
        self._world = world
        self._rates = rates
        self._numbers = itertools.count(wire.WORLD_ID + 1)
        self._known: dict[SceneObject, tuple[int, int]] = {}
        self._extras: list[Callable[[], Numbers]] = []
        self._length = 0
        self.objects: dict[int, SceneObject] = {}
        self.pose_slots: list[int] = []
        self.frame_rate = (0.0, 0.0)
        self.revision = self.cloud_revision = 0
        self.catalogue = b""
        self.update(0)

    def update(self, step: int) -> None:
        """Take in the world's present contents. `step` is when new objects were created."""
        shown = [
            each for each in self._world._drawn if not each.passive and isinstance(each, RigidBody | Camera | Light)
        ]
        self._known = {each: self._known.get(each) or (next(self._numbers), step) for each in shown}
        self.objects = {number: each for each, (number, _) in self._known.items()}
        stage = self._world._stage
        self._extras, self._length = [], wire.FRAME_HEADER + stage.bodies().size + stage.joints().size
        self._starts = {each: self._pose_slot(each) for each in self._world._drawn}
        self.pose_slots = list(self._starts.values())
        world = {
            "id": wire.WORLD_ID,
            "name": self._world._name,
            "kind": "World",
            "rates": self._rates or DEFAULT_RATES,
            "first_step": 0,
            "parent": None,
            "constants": {"n_devices": 0},
            "slots": {**_TIMES, "dynamic_loop_freq": wire.UPDATE_RATE, "graphics_loop_freq": wire.FRAME_RATE},
        }
        self.catalogue = wire.pack_json({"version": wire.VERSION, "objects": [world, *map(self._listing, shown)]})
        self.revision += 1

    def _extra(self, read: Callable[[], Numbers], count: int) -> list[int]:
        self._extras.append(read)
        self._length += count
        return list(range(self._length - count, self._length))

    def _pose_slot(self, each: RigidBody | Mounted) -> int:
        if isinstance(each, Mounted):
            return self._extra(lambda: sum(each._pose, ()), 7)[0]
        return wire.FRAME_HEADER + BODY_COLUMNS * self._world._stage.engine.reader.body_rows[each._part]

    def _listing(self, each: RigidBody | Mounted) -> dict[str, Any]:
        entry, (number, first_step) = each._entry, self._known[each]
        constants, slots = self._body_fields(each) if isinstance(each, RigidBody) else self._mounted_fields(each)
        return {
            "id": number,
            "name": each.name,
            "kind": "RigidBody" if isinstance(each, RigidBody) else entry.spec.kind.capitalize(),
            "rates": self._rates or entry.spec.rates,
            "first_step": first_step,
            "parent": self._parent_of(each),
            "streams": _streams(entry.spec),
            "constants": {"identifier": entry.key, "name": entry.spec.name + entry.suffix, **constants},
            "slots": {**_TIMES, **slots},
        }

    def _parent_of(self, each: RigidBody | Mounted) -> int | None:
        if not (isinstance(each, Mounted) and each._parent):
            return wire.WORLD_ID
        return self._known[each._parent][0] if each._parent in self._known else None

    def _mounted_fields(self, each: Mounted) -> tuple[dict[str, Any], dict[str, Any]]:
        return {"parent_name": each.parent_name}, {"pose": list(range(self._starts[each], self._starts[each] + 7))}

    def _body_fields(self, body: RigidBody) -> tuple[dict[str, Any], dict[str, Any]]:
        stage = self._world._stage
        start = self._starts[body]
        joints = [wire.FRAME_HEADER + stage.bodies().size + 2 * joint._row for joint in body._joints]
        has_efforts = any(joint._part.spec.has_feedback for joint in body._joints)
        constants = {
            "mass": body.mass,
            "pInertia": body.inertia.tolist(),
            "joint_names": body.joint_names,
            "children_names": [joint._entry.ends[1].spec.name for joint in body._joints],
        }
        return constants, {
            "pose": list(range(start, start + 7)),
            "twist": list(range(start + 7, start + BODY_COLUMNS)),
            "wrench": self._extra(lambda: body.wrench, 6) if body._sensing_joints else [wire.ZERO] * 6,
            "joint_positions": joints,
            "joint_velocities": [slot + 1 for slot in joints],
            "joint_efforts": self._extra(lambda: body.joint_efforts, len(joints))
            if has_efforts
            else [wire.ZERO] * len(joints),
        }

    def news_for(self, peer: Peer) -> bytes:
        """The catalogue, unless this peer already has it."""
        is_new, peer.revision = peer.revision != self.revision, self.revision
        return self.catalogue if is_new else b""

    def frame(self, header: Sequence[float]) -> bytes:
        """`header` holds the loop's own values."""
        stage, (rate, reported) = self._world._stage, self.frame_rate
        header = (*header, self.revision, self.cloud_revision, rate if time.monotonic() - reported < 3.0 else 0.0)
        extras = array("d")
        for read in self._extras:
            extras.extend(read())
        return wire.pack(
            wire.FRAME, b"".join((_HEADER.pack(*header), stage.bodies().data, stage.joints().data, extras))
        )
