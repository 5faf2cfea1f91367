"""The state of the whole world as one array, and the catalogue that says where each object's State lies in it."""

from __future__ import annotations

import itertools
import struct
import time
from collections.abc import Sequence
from typing import Any

from ambf_client import wire
from ambf_sim.description.specs.common import DEFAULT_RATES
from ambf_sim.kinds import KINDS, Kind
from ambf_sim.runtime.publishing.frame_layout import FrameLayout
from ambf_sim.runtime.publishing.state_fields import plain_name, ports_of, streams_of
from ambf_sim.runtime.transport.server import Peer
from ambf_sim.scene.bodies.mounted import Posed
from ambf_sim.scene.bodies.vehicle import Vehicle
from ambf_sim.scene.objects import SceneObject
from ambf_sim.scene.world import World

_HEADER = struct.Struct(f"={wire.FRAME_HEADER}d")
_TIMES = {"sim_time": wire.SIM_TIME, "wall_time": wire.WALL_TIME}


def _kind_of(each: SceneObject) -> Kind:
    return KINDS[each.scene_entry.spec.kind]


class Frames:
    """What clients are told of a World.

    Attributes:
        objects: By the number under which clients know them. A number is never used twice.
        pose_slots: Where the pose of each node of the render scene starts.
        frame_rate: What a viewer last reported, and when.
    """

    def __init__(self, world: World, rates: tuple[float, float] | None, device_count: int = 0) -> None:
        """`rates`, when given, replace every object's publishing rates."""
        self._world = world
        self._rates = rates
        self._device_count = device_count
        self._numbers = itertools.count(wire.WORLD_ID + 1)
        self._known: dict[SceneObject, tuple[int, int]] = {}
        self.objects: dict[int, SceneObject] = {}
        self.pose_slots: list[int] = []
        self.frame_rate = (0.0, 0.0)
        self.revision = self.cloud_revision = 0
        self.catalogue = b""
        self.update(0)

    def update(self, step: int) -> None:
        """Take in the world's present contents. `step` is when new objects were created."""
        shown = [each for each in self._world.scene.roster.objects if not each.passive and _kind_of(each).message]
        self._known = {each: self._known.get(each) or (next(self._numbers), step) for each in shown}
        self.objects = {number: each for each, (number, _) in self._known.items()}
        self._layout = FrameLayout(self._world.scene)
        self.pose_slots = list(self._layout.starts.values())
        world = {
            "id": wire.WORLD_ID,
            "name": self._world.scene.contents.world_name,
            "kind": "World",
            "rates": self._rates or DEFAULT_RATES,
            "first_step": 0,
            "parent": None,
            "constants": {"n_devices": self._device_count},
            "slots": {**_TIMES, "dynamic_loop_freq": wire.UPDATE_RATE, "graphics_loop_freq": wire.FRAME_RATE},
        }
        listings = [self._listing(each) for each in shown]
        bodies = self._world.scene.roster.touchable.values() if any(each["lists"] for each in listings) else ()
        names = [("", ""), *((plain_name(body), body.scene_entry.key) for body in bodies)]
        self.catalogue = wire.pack_json({"version": wire.VERSION, "objects": [world, *listings], "bodies": names})
        self.revision += 1

    def _listing(self, each: SceneObject) -> dict[str, Any]:
        entry, (number, first_step) = each.scene_entry, self._known[each]
        kind, constants, slots, lists = _kind_of(each).resolve("message")(each, self._layout)
        return {
            "id": number,
            "name": each.name,
            "kind": kind,
            "rates": self._rates or entry.spec.rates,
            "first_step": first_step,
            "parent": self._parent_of(each),
            "streams": streams_of(entry.spec),
            "constants": {"identifier": entry.key, "name": plain_name(each), **constants},
            "slots": {**_TIMES, **slots},
            "lists": lists,
            **ports_of(each, self._layout),
        }

    def _parent_of(self, each: SceneObject) -> int | None:
        if not isinstance(each, Posed) or isinstance(each, Vehicle) or not each.parent_object:
            return wire.WORLD_ID
        return self._known[each.parent_object][0] if each.parent_object in self._known else None

    def news_for(self, peer: Peer) -> bytes:
        """The catalogue, unless this peer already has it."""
        is_new, peer.revision = peer.revision != self.revision, self.revision
        return self.catalogue if is_new else b""

    def frame(self, header: Sequence[float]) -> bytes:
        """`header` holds the loop's own values."""
        rate, reported = self.frame_rate
        header = (*header, self.revision, self.cloud_revision, rate if time.monotonic() - reported < 3.0 else 0.0)
        return wire.pack(wire.FRAME, b"".join((_HEADER.pack(*header), *self._layout.read())))
