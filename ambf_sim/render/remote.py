"""A running simulator's world, as a process that draws it sees it."""

from __future__ import annotations

from typing import Any

import numpy as np

from ambf_client import wire
from ambf_client.transports.connection import Connection
from ambf_sim import __version__
from ambf_sim.errors import AmbfError
from ambf_sim.render.unpacking import unpack
from ambf_sim.scene.render_scene import Cloud, Form, Forms, RenderScene

_PATIENCE = 20.0  # s


def _unpacked(packed: list[Any]) -> Any:
    version, text = packed
    if version != __version__:
        raise AmbfError(f"the simulator is release {version}, and this is {__version__}. Use the same for both.")
    return unpack(text)


class RemoteWorld:
    """The render scene is fetched once, and again when the simulator says that it has changed.

    Attributes:
        local_poses: Position and quaternion of each node, in its parent's frame, in `frame`.
    """

    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        self.render_scene = RenderScene()
        self.clouds: list[Cloud] = []
        self.forms: Forms = {}
        self._known_forms: dict[int, Form] = {}
        self._known: dict[int, Cloud] = {}
        self._revision = self._cloud_revision = -1.0
        self._slots = np.zeros((0, 7), int)
        self.update()

    def update(self, patience: float = _PATIENCE) -> None:
        self.connection.refresh(patience)
        if self.connection.view[1][wire.CLOUD_REVISION] != self._cloud_revision:
            self._cloud_revision = self.connection.view[1][wire.CLOUD_REVISION]
            news = self.connection.call("clouds", {"known": list(self._known)})
            self._known = {serial: _unpacked(packed) if packed else self._known[serial] for serial, packed in news}
            self.clouds = list(self._known.values())
        self._update_forms()
        while self.connection.view[1][wire.REVISION] != self._revision:
            self._revision, self.render_scene, starts = _unpacked(self.connection.call("render_scene", {}))
            self._slots = np.array(starts, int).reshape(-1, 1) + np.arange(7)
            self._update_forms()
        self.catalogue, self.frame = self.connection.view
        self.local_poses = np.asarray(self.frame)[self._slots]

    def _update_forms(self) -> None:
        """The answer comes with a frame, so the poses are of the same step."""
        has_any = any(node.spec.kind in ("soft body", "fluid") or node.has_rods for node in self.render_scene.nodes)
        known = self._known_forms
        news = _unpacked(self.connection.call("forms", {"known": list(known)})) if has_any else {}
        self._known_forms = {
            serial: each if isinstance(each, Form) else known[serial]._replace(positions=each)
            for serial, each in news.values()
            if serial
        }
        self.forms = {number: self._known_forms[serial] if serial else each for number, (serial, each) in news.items()}

    def twist_of(self, body: int) -> list[float]:
        """Of the node with this index."""
        start = self._slots[body, -1] + 1
        return list(self.frame[start : start + 6])
