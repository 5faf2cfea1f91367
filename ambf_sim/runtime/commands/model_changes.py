"""Loads and removals in a running simulator."""

from __future__ import annotations

import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import Any

from ambf_sim.errors import AmbfError, CommandError
from ambf_sim.runtime.transport.server import Reply
from ambf_sim.scene.loading.changes import LoadSettings
from ambf_sim.scene.loading.contents import Contents
from ambf_sim.scene.world import World

_MOST_WAITING = 256


class ModelChanges:
    """One at a time. The slow part runs in a thread, so the loop goes on meanwhile."""

    def __init__(self, world: World) -> None:
        self._world = world
        self.waiting: deque[tuple[Callable[[], Contents], Reply, str]] = deque()
        self._prepared: Future[Contents] | None = None
        self._basis = world.scene.contents

    def add(self, prepare: Callable[[], Contents], reply: Reply) -> None:
        if len(self.waiting) == _MOST_WAITING:
            raise CommandError(f"{_MOST_WAITING} loads and removals are already waiting.")
        self.waiting.append((prepare, reply, self._world.scene.journal.source))

    def load(self, path: str, reply: Reply, options: dict[str, Any] | None = None) -> None:
        scene, state = self._world.scene, self._world.scene.state_if_run()
        settings = LoadSettings(scene.contents.colors, options=options)
        self.add(lambda: scene.with_file(scene.contents, path, settings, state), reply)

    def advance(self, patience: float = 0.0) -> None:
        if patience and self._prepared:
            wait([self._prepared], patience)
        if self._prepared is None:
            self._prepared, self._basis = Future(), self._world.scene.contents
            threading.Thread(target=self._prepare, args=(self.waiting[0][0], self._prepared), daemon=True).start()
        elif self._prepared.done() and self._basis is not self._world.scene.contents:
            self._prepared = None  # a plugin or a console has changed the world meanwhile
        elif self._prepared.done():
            prepared, self._prepared, (_, reply, source) = self._prepared, None, self.waiting.popleft()
            if error := prepared.exception():
                reply(error=str(error) if isinstance(error, AmbfError) else repr(error))
            else:
                with self._world.scene.journal.commands_from(source):
                    self._world.scene.adopt(prepared.result())
                reply(result=next(reversed(list(prepared.result().models)), None))

    @staticmethod
    def _prepare(prepare: Callable[[], Contents], prepared: Future[Contents]) -> None:
        try:
            prepared.set_result(prepare())
        except Exception as error:  # goes back to the client that asked
            prepared.set_exception(error)
