"""The requests of clients that draw the world. `RemoteWorld` reads the answers."""

from __future__ import annotations

import itertools
import time
from typing import Any

import numpy as np

from ambf_client import wire
from ambf_sim import __version__
from ambf_sim.poses import Array
from ambf_sim.runtime.publishing.frames import Frames
from ambf_sim.runtime.publishing.marks import rows_of
from ambf_sim.runtime.publishing.scene_data import scene_to_data
from ambf_sim.runtime.requests import Arguments, answered
from ambf_sim.runtime.transport.server import Access
from ambf_sim.scene import checks
from ambf_sim.scene.bodies.mounted import Posed
from ambf_sim.scene.render_scene import Cloud
from ambf_sim.scene.scene import Scene
from ambf_sim.state.records import plain
from ambf_sim.state.updates import UpdateWriter


def _numbers(arguments: Arguments, key: str) -> set[int]:
    given = arguments.get(key)
    return {checks.count(each, f"each of {key!r}") for each in given} if isinstance(given, list) else set()


class DrawingRequests:
    def __init__(self, scene: Scene, frames: Frames) -> None:
        self._scene, self._frames = scene, frames
        self._packed_scene = (-1, b"")
        self._clouds: dict[Cloud, int] = {}
        self._serials = itertools.count()
        self._writers: dict[object, dict[tuple[int, str], UpdateWriter]] = {}
        answers = {
            "render_scene": self._render_scene,
            "clouds": self._new_clouds,
            "forms": self._form_updates,
            "contacts": lambda client, arguments: scene.stage.coupler.contact_forces(),
            "marks": self._marks,
            "frame_rate": self._note_frame_rate,
        }
        self.requests = {name: answered(answer, Access.WATCH) for name, answer in answers.items()}

    def forget(self, client: object) -> None:
        self._writers.pop(client, None)

    def _render_scene(self, client: object, arguments: Arguments) -> bytes:
        """As a message of its own, which is packed once for all clients."""
        if self._packed_scene[0] != (revision := self._frames.revision):
            about = {"release": __version__, "revision": revision, "pose_slots": self._frames.pose_slots}
            records = scene_to_data(self._scene.drawing.render_scene)
            self._packed_scene = revision, wire.pack_json({**about, "records": records})
        return self._packed_scene[1]

    def _new_clouds(self, client: object, arguments: Arguments) -> list[tuple[int, Any]]:
        """Each cloud's serial number, and the cloud unless that is `known`."""
        clouds, known = self._scene.drawing.clouds.values(), _numbers(arguments, "known")
        self._clouds = {each: self._clouds.get(each) or next(self._serials) + 1 for each in clouds}
        return [(serial, None if serial in known else plain(each)) for each, serial in self._clouds.items()]

    def _form_updates(self, client: object, arguments: Arguments) -> list[tuple[int, str, Any]]:
        """Each node's number, and its form's type and fields. A `known` node has only the fields that are new."""
        known, before = _numbers(arguments, "known"), self._writers.get(client, {})
        forms = {(number, type(form).__name__): form for number, form in self._scene.drawing.forms().items()}
        writers = {key: before[key] if key in before and key[0] in known else UpdateWriter() for key in forms}
        self._writers[client] = writers
        return [(*key, writers[key].update(form)) for key, form in forms.items()]

    def _marks(self, client: object, arguments: Arguments) -> Array:
        wanted, length = _numbers(arguments, "nodes"), checks.finite(arguments.get("length"), "a mark's length")
        shown = [each for each in self._scene.drawing.objects if isinstance(each, Posed) and each.node_number in wanted]
        with np.errstate(all="ignore"):  # a diverged world is still drawn
            return rows_of(shown, length).astype(np.float32)

    def _note_frame_rate(self, client: object, arguments: Arguments) -> None:
        self._frames.frame_rate = abs(checks.finite(arguments.get("rate"), "a frame rate")), time.monotonic()
