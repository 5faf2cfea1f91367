"""Recording a World in the process that steps it. Each step is an update, and waits until it has been written."""

from __future__ import annotations

import time
from collections.abc import Sequence
from pathlib import Path

from ambf_sim.errors import AmbfError
from ambf_sim.recording.cameras import chosen_cameras, color_only
from ambf_sim.recording.files import RecordingFile
from ambf_sim.recording.script_orders import ScriptOrders
from ambf_sim.runtime.publishing.feed import Feed, Item, Ticker, Wanted, checked_rate
from ambf_sim.runtime.publishing.frames import Frames
from ambf_sim.scene.world import World
from ambf_sim.state import codec
from ambf_sim.state.journal import WORLD, Event


class WorldRecorder:
    """It stands in for the simulator's loop: it makes the frames, and hands the feed to the file."""

    def __init__(
        self, world: World, path: Path, wanted: Wanted, cameras: Sequence[str], picture_rate: float, *, force: bool
    ) -> None:
        self._world, self._scene, self._wanted = world, world.scene, wanted
        self._file = RecordingFile(path, force=force, how_to_force="pass force=True")
        shown = {name: each for name, each in world.scene.roster.of_kind("camera").items() if not each.passive}
        self._cameras, self._shutter = (
            chosen_cameras(cameras, shown).values(),
            Ticker(checked_rate(picture_rate, "the rate of pictures")),
        )
        self._orders, self._has_new_orders = ScriptOrders(world.scene.roster), False
        self._started, self._updates = time.monotonic(), 0
        self._frames, self._framed = Frames(world, None), world.scene.drawing.render_scene
        self._feed = Feed(world, self._frames, wanted, is_trusted=True)

    def start(self) -> None:
        self._scene.journal.listeners.append(self)
        self._add_frame()
        self._file.open(self._wanted, self._items())
        self._take_pictures()

    def _items(self) -> list[Item]:
        items, self._feed.items = self._feed.items, []
        return items

    def _add_commands(self) -> None:
        if self._framed is not self._scene.drawing.render_scene:
            self._framed, self._has_new_orders = self._scene.drawing.render_scene, True
            self._frames.update(self._updates)
        if self._has_new_orders:
            self._has_new_orders = False
            self._feed.add_commands(self._orders.followed())

    def _add_frame(self) -> None:
        times = self._world.time, time.monotonic() - self._started, time.time()
        self._feed.add_frame(self._frames.frame((0.0, self._updates, *times, True, False, 0.0)))

    def _take_pictures(self) -> None:
        if self._cameras and self._shutter.is_due(seconds := self._file.topics.seconds):
            for camera in (each for each in self._cameras if each.is_in_world):
                picture = camera.capture(**color_only(is_stereo=bool(camera.drawn_spec.stereo)))
                self._file.write_picture(camera.name, picture, seconds)

    def take_event(self, event: Event) -> None:
        self._has_new_orders |= self._orders.take(event)
        if event.target[0] == "actuator":  # each one counts, even if the next comes before a step
            self._add_commands()
        elif (event.target, event.command) == (WORLD, "reset"):
            self._feed.add("reset", codec.unpack(event.arguments)[1]["bodies_only"])

    def take_step(self) -> None:
        self._add_commands()
        self._updates += 1
        self._add_frame()
        try:
            self._file.write(self._items())
            self._take_pictures()
        except AmbfError:
            self.close()
            raise

    def close(self) -> None:
        if self in self._scene.journal.listeners:
            self._scene.journal.listeners.remove(self)
        try:
            if self._file.is_open:
                self._feed.end(self._updates)
                self._file.write(self._items())
        finally:
            self._feed.close()
            self._file.close()
