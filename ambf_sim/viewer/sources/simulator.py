"""A running simulator, for a viewer."""

from __future__ import annotations

import contextlib
import time
from collections.abc import Callable, Sequence

from ambf_client import ClientError, wire
from ambf_client.transports.connection import Connection
from ambf_sim.poses import Array
from ambf_sim.render.remote import RemoteWorld
from ambf_sim.scene.render_scene import RenderNode
from ambf_sim.viewer.sources.base import Control, Source
from ambf_sim.viewer.sources.control import RemoteControl
from ambf_sim.viewer.sources.readouts import Rows, readout

_PATIENCE = 0.05  # s: a busy simulator is drawn as it last was
_NOTICE_INTERVAL = 0.1  # s
_SCORE_INTERVAL = 0.5  # s
_ONLY_WATCHING = "This viewer only watches. To change the world, start it with: ambf view --control"


class Simulator(Source):
    """One that the viewer owns ends with it. `after_end` may then wait for its process."""

    def __init__(
        self, connection: Connection, *, may_control: bool, is_owned: bool, after_end: Callable[[], None] = lambda: None
    ) -> None:
        connection.send({"role": "viewer"})
        super().__init__(RemoteControl(connection) if may_control else Control(_ONLY_WATCHING))
        connection.on_notice = self._take_notice
        self.world, self._is_owned, self._after_end = RemoteWorld(connection), is_owned, after_end
        self._scored = self._noticed = 0.0
        self.update()

    def _take_notice(self, text: str) -> None:
        """Of a refused command or a divergence. After either, no slider holds its joint."""
        self.control.say(f"The simulator {text}")
        self.control.targets = {}

    def update(self) -> Source:
        world, now = self.world, time.monotonic()
        world.update(_PATIENCE)
        if now - self._scored > _SCORE_INTERVAL:
            self.score, self._scored = world.connection.call("score", {}), now
        if now - self._noticed > _NOTICE_INTERVAL:
            notices, self._noticed = world.connection.call("notices", {}), now
            self.plugin_keys, self.captions, self.warnings = notices["keys"], notices["captions"], notices["warnings"]
        self.sight, self.time = world.sight, world.frame[wire.SIM_TIME]
        self.is_still = bool(world.frame[wire.IS_PAUSED] or world.frame[wire.IS_LOCK_STEP] not in (0, wire.BY_AGENTS))
        return self

    def toggle_pause(self) -> None:
        self.control.ask("resume" if self.is_still else "pause")

    def step(self, count: int) -> None:
        if self.is_still and count > 0:
            self.control.ask("step", count=count)

    def reset(self) -> None:
        self.control.ask("reset")

    def local_pose(self, index: int) -> Array:
        row: Array = self.world.local_poses[index]
        return row

    def joint_positions(self, node: RenderNode) -> Sequence[float]:
        listing = self.world.catalogue.get(node.name) if node.joints else None
        return listing.field("joint_positions", self.world.frame) if listing else ()

    def readings(self, index: int) -> Rows:
        listing = self.world.catalogue.get(self.sight.render_scene.nodes[index].name)
        return readout(listing, self.world.frame) if listing else {}

    def twist(self, index: int) -> Sequence[float]:
        return self.world.twist_of(index)

    def close(self) -> None:
        if self._is_owned:
            with contextlib.suppress(ClientError):
                self.control.ask("quit")
        self._after_end()
