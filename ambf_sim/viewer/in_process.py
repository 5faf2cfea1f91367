"""`World.view`: the browser viewer, on a world in this process."""

from __future__ import annotations

import asyncio
import contextlib
import html
import math
import select
import signal
import subprocess
import tempfile
import threading
import time
import weakref
from collections.abc import Callable, Iterator
from typing import Any

from ambf_sim.errors import AmbfError, CommandError
from ambf_sim.runtime.hosting import hosted_viewer
from ambf_sim.scene import checks
from ambf_sim.scene.world import World
from ambf_sim.state.journal import Event
from ambf_sim.viewer.start import require_web_extra

__all__ = ["WebView"]

_REFUSAL = "The script has this world. The page may change it while the script is in view.run()."
_INTERVAL = 0.004  # s between two looks for the viewer's questions
_CATCHING_UP = 5.0  # s at most
_HEIGHT = 600  # pixels, in a notebook


@contextlib.contextmanager
def _on_interrupt(action: Callable[[], None]) -> Iterator[None]:
    """In place of `KeyboardInterrupt`, which could leave a step half done. Only the main thread gets signals."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    before = signal.signal(signal.SIGINT, lambda *_: action())
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, before)


class WebView:
    """The page follows the world while that steps, and in a notebook between cells. It ends with the world.

    Attributes:
        url: Whoever has it may use the page.
    """

    def __init__(self, world: World, camera: str | None, port: int) -> None:
        require_web_extra()
        flags = ["--web", "--control", f"--port={port}", *([f"--camera={camera}"] if camera else [])]
        with contextlib.ExitStack() as stack:
            errors = stack.enter_context(tempfile.TemporaryFile())
            # In a session of its own, as Ctrl-C and a notebook's interrupt are meant for the script.
            streams: dict[str, Any] = {"stdout": subprocess.PIPE, "stderr": errors, "start_new_session": True}
            self._host, viewer = stack.enter_context(hosted_viewer(world, flags, _REFUSAL, **streams))
            assert viewer.stdout
            stack.enter_context(viewer.stdout)
            while not select.select([viewer.stdout], [], [], 0)[0]:
                self._host.serve(0.02)
            self.url = viewer.stdout.readline().decode().strip()
            if not self.url:
                errors.seek(0)
                reason = errors.read().decode(errors="replace").strip().rpartition("error: ")[2]
                raise AmbfError(f"the browser viewer did not start: {reason}")
            self._end = weakref.finalize(self, stack.pop_all().close)
        self._world, self._viewer, self._due, self._is_serving = world, viewer, 0.0, False
        world.scene.journal.listeners.append(self)
        with contextlib.suppress(RuntimeError):  # only a notebook has a loop that runs between the user's calls
            self._serve_between_cells(asyncio.get_running_loop())

    def __enter__(self) -> WebView:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"WebView({self.url!r})"

    def _repr_html_(self) -> str:
        return f'<iframe src="{html.escape(self.url)}" width="100%" height="{_HEIGHT}" style="border: 0"></iframe>'

    @property
    def is_open(self) -> bool:
        return self._end.alive and self._viewer.poll() is None

    def _serve(self, seconds: float = 0.0) -> None:
        self._host.note_changes()
        self._host.serve(seconds)

    def _serve_between_cells(self, loop: asyncio.AbstractEventLoop) -> None:
        if self.is_open:
            loop.call_later(_INTERVAL, self._serve_between_cells, loop)
            self._serve()

    def take_event(self, event: Event) -> None:
        """The journal's; a command is seen with the next step."""

    def take_step(self) -> None:
        """The journal's."""
        if not self._is_serving and (now := time.monotonic()) > self._due:
            self._due = now + _INTERVAL
            self._serve()

    def _require_open(self) -> None:
        if not self.is_open:
            raise CommandError("this view has been closed, or its process has ended. Call world.view() for another.")

    def update(self) -> None:
        """Wait until the page has the world as it is now, as before a script waits for something else."""
        self._require_open()
        enough, deadline = self._host.frames_asked + 2, time.monotonic() + _CATCHING_UP
        while self._host.frames_asked < enough and time.monotonic() < deadline:
            self._serve(0.02)

    def run(self, seconds: float = math.inf) -> None:
        """Simulate so long in real time. Meanwhile the page can pause, drag and hold joints.

        Ctrl-C ends it between two steps, and then raises `KeyboardInterrupt` unless the time was endless.
        """
        self._require_open()
        end = self._world.time + (seconds if seconds == math.inf else checks.finite(seconds, "the time to run"))
        self._host.note_changes()
        self._is_serving = True
        try:
            with _on_interrupt(self._host.stop):
                self._host.run_until(end)
        finally:
            self._is_serving = False
        if self._world.time < end - 1e-9 < math.inf:
            raise KeyboardInterrupt
        self.update()

    def close(self) -> None:
        with contextlib.suppress(ValueError):
            self._world.scene.journal.listeners.remove(self)
        self._end()


def view_world(world: World, camera: str | None, port: int) -> WebView:
    """A world has one at a time. It is replaced if it has failed, or if another is asked for."""
    view = next((each for each in world.scene.journal.listeners if isinstance(each, WebView)), None)
    if view and (camera or port or not view.is_open):
        view.close()
    if not (view and view.is_open):
        view = WebView(world, camera, port)
        world.scene.on_close.append(view.close)
    print(f"Open {view.url}", flush=True)
    return view
