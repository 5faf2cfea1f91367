"""The browser viewer's loop. viser's threads only queue what people do, and all tabs see the same page."""

from __future__ import annotations

import contextlib
import queue
import time
from collections.abc import Callable

import viser

from ambf_sim.scene import checks
from ambf_sim.viewer.model import SceneModel
from ambf_sim.viewer.web.panel import PagePanel
from ambf_sim.viewer.web.scene import PageScene

_FRAME_TIME, _PANEL_TIME = 1 / 30, 1 / 10  # s
_IDLE_TIME = 0.25  # s between two updates while no tab is open
_DRAWING = 0.3  # of the time: the most that a camera's pictures take, as they are drawn beside physics


def _first_camera(model: SceneModel, name: str | None) -> str | None:
    if name is not None:
        return checks.look_up(name, {node.name: node.name for node in model.cameras.values()}, "a camera")
    cameras = model.cameras.values()
    asking = (node.name for key in ("is_inset", "visible") for node in cameras if getattr(node.spec, key))
    return next(asking, None)


class WebApp:
    def __init__(self, server: viser.ViserServer, model: SceneModel, camera: str | None) -> None:
        self._server, self._model = server, model
        self._actions: queue.SimpleQueue[Callable[[], object]] = queue.SimpleQueue()
        self._scene = PageScene(server, model, self._actions.put)
        self._panel = PagePanel(server, model, self._actions.put, _first_camera(model, camera), self._scene.zoom)
        self._panel_due = self._picture_due = 0.0
        self._is_watched = False
        server.on_client_connect(lambda client: self._actions.put(lambda: None))
        self.update()

    def update(self) -> None:
        model, was_watched, self._is_watched = self._model, self._is_watched, bool(self._server.get_clients())
        if was_watched and not self._is_watched:
            model.control.let_go()
        model.follow_source()
        with self._server.atomic():
            if (is_new := model.has_news(model.selected)) or self._scene.is_behind:
                if is_new:
                    model.renew_moment({}, (), None)
                self._scene.update()
            if (now := time.monotonic()) > self._panel_due:
                self._panel_due = now + _PANEL_TIME
                self._panel.update()
        if self._is_watched and (now := time.monotonic()) > self._picture_due:
            self._panel.update_picture()
            self._picture_due = now + (time.monotonic() - now) / _DRAWING

    def run(self) -> None:
        """Until it is interrupted. Raises `SimulatorLost` when the simulator stops."""
        while True:
            is_busy = self._is_watched or (self._model.recording and not self._model.recording.timeline.is_read)
            due = time.monotonic() + (_FRAME_TIME if is_busy else _IDLE_TIME)
            self.update()
            with contextlib.suppress(queue.Empty):
                while True:
                    self._actions.get(timeout=max(due - time.monotonic(), 0.0))()
                    due = min(due, time.monotonic() + _FRAME_TIME)
