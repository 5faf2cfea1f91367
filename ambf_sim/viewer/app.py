"""The viewer's loop: a window for each visible camera, with the panel in the first."""

from __future__ import annotations

import itertools
import time
from typing import Any

import glfw
import numpy as np

from ambf_sim.scene import checks
from ambf_sim.scene.render_scene import RenderNode
from ambf_sim.viewer import keys
from ambf_sim.viewer.panel import Panel
from ambf_sim.viewer.session import Session
from ambf_sim.viewer.sources.base import Source
from ambf_sim.viewer.window import Window

_FRAME_TIME = 1 / 60  # s
_MOST_WINDOWS = 8


class App:
    """`home` is a hidden window, whose context is current and holds the meshes. A `camera` gets the only window."""

    def __init__(self, source: Source, home: Any, camera: str | None = None) -> None:
        self._session, self._home = Session(source), home
        named = {node.name: node.name for node in self._session.cameras.values()}
        self._only = None if camera is None else checks.look_up(camera, named, "a camera")
        self._windows: dict[int | None, Window] = {}
        self._names: dict[int, str] = {}  # of the cameras. A simulator that goes on from a recording renumbers them
        self._closed: set[int | None] = set()
        self._numbers = itertools.count(1)
        self._panel: tuple[Window, Panel] | None = None

    def _on_key(self, window: Window, key: int, code: int, action: int, modifiers: int) -> None:
        if not (self._panel and self._panel[0] is window and self._panel[1].takes_keys):
            keys.press(self._session, window, key, action, modifiers)
            if action != glfw.RELEASE:
                self._session.plugins.call("keyboardUpdate", window.handle, key, code, action, modifiers)

    def _is_held(self, *keys: int) -> bool:
        is_typing = self._panel is not None and self._panel[1].takes_keys
        return not is_typing and any(window.is_held(*keys) for window in self._windows.values())

    def _open(self, camera: RenderNode | None) -> None:
        window = Window(self._session, camera, next(self._numbers), self._home)
        glfw.set_key_callback(window.handle, lambda _, *event: self._on_key(window, *event))
        self._windows[window.owner] = window
        self._place_panel()
        if camera is None:
            window.frame_scene()

    def _place_panel(self) -> None:
        if self._panel is None and self._windows:
            window = next(iter(self._windows.values()))
            glfw.make_context_current(window.handle)
            self._panel = window, Panel(self._session, window)
            glfw.make_context_current(self._home)
        if self._panel:
            self._panel[0].margin, self._panel[0].footer = self._panel[1].width, self._panel[1].footer

    def _close(self, window: Window) -> None:
        if self._panel and self._panel[0] is window:
            glfw.make_context_current(window.handle)
            self._panel[1].close()
            self._panel = None
            glfw.make_context_current(self._home)
        glfw.destroy_window(self._windows.pop(window.owner).handle)

    def _arrange_windows(self) -> None:
        cameras = {
            number: node
            for number, node in self._session.cameras.items()
            if (node.name == self._only if self._only else getattr(node.spec, "visible", False))
        }
        before, self._names = self._names, {number: node.name for number, node in self._session.cameras.items()}
        for number, window in list(self._windows.items()):
            if glfw.window_should_close(window.handle):
                self._closed.add(number)
                self._close(window)
                self._session.is_closing |= not self._windows
            elif number is not None and (number not in cameras or before.get(number) != self._names[number]):
                self._close(window)
        for number, node in cameras.items():
            if number not in self._windows.keys() | self._closed and len(self._windows) < _MOST_WINDOWS:
                self._open(node)
        if not self._windows and not self._session.is_closing:
            self._open(None)
        self._place_panel()

    def run(self) -> None:
        """Until the person quits. Raises `SimulatorLost` when the simulator stops."""
        session, reported = self._session, time.monotonic()
        self._arrange_windows()
        while not session.is_closing:
            started, viewpoint = time.monotonic(), next(iter(self._windows.values())).viewpoint
            session.update(0.04 * float(np.linalg.norm(viewpoint.target - viewpoint.local[:3, 3])))
            for window in self._windows.values():
                if not glfw.get_window_attrib(window.handle, glfw.ICONIFIED):
                    window.draw()
                    if self._panel and self._panel[0] is window:
                        session.plugins.call("graphicsUpdate")
                        self._panel[1].draw()
                    window.show()
            if session.world and started - reported > 1.0:
                reported = started
                session.world.connection.call("frame_rate", {"rate": session.rates[0]})
            time.sleep(max(started + _FRAME_TIME - time.monotonic(), 0.0))
            glfw.poll_events()
            session.devices.steer(self._is_held, viewpoint.pose)
            self._arrange_windows()

    def close(self) -> None:
        self._session.source.close()
