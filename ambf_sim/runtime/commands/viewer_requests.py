"""What the person at a viewer does to the world. Objects are named by the numbers of their nodes."""

from __future__ import annotations

import itertools
import time
from typing import Any

import numpy as np

from ambf_sim.errors import CommandError
from ambf_sim.runtime.commands.arbitration import TIMEOUT
from ambf_sim.runtime.commands.model_changes import ModelChanges
from ambf_sim.runtime.requests import Arguments, Request, answered
from ambf_sim.runtime.transport.server import Reply
from ambf_sim.scene import checks
from ambf_sim.scene.bodies.mounted import Camera
from ambf_sim.scene.bodies.rigid_body import RigidBody
from ambf_sim.scene.loading.changes import remove
from ambf_sim.scene.objects import Physical
from ambf_sim.scene.scene import Scene

_SOURCE = "viewer"


class ViewerRequests:
    def __init__(self, scene: Scene, changes: ModelChanges) -> None:
        self._scene, self._changes = scene, changes
        self._pulls: dict[object, tuple[Physical, int, float]] = {}
        self._pullers = itertools.count()
        answers = {
            "pull": self._pull,
            "let_go": lambda client, arguments: self.let_go(client),
            "place_camera": self._place_camera,
            "reset_cameras": self._reset_cameras,
            "gravity": self._set_gravity,
        }
        self.requests = {name: answered(answer, source=_SOURCE) for name, answer in answers.items()}
        self.requests["remove_body"] = Request(self._remove_body, source=_SOURCE)

    def _object(self, number: Any, kind: Any) -> Any:
        found = next((each for each in self._scene.drawing.objects if each.node_number == number), None)
        if not isinstance(found, kind):
            raise CommandError("that object is no longer in the world.")
        return found

    def _pull(self, client: object, arguments: Arguments) -> None:
        """It must be repeated, so that a viewer that freezes lets go."""
        body = self._object(arguments.get("body"), Physical)
        point, target = (np.array(checks.three(arguments.get(key, ()), f"the {key}")) for key in ("point", "target"))
        if client in self._pulls and self._pulls[client][0] is not body:
            self.let_go(client)
        puller = self._pulls[client][1] if client in self._pulls else next(self._pullers)
        body.pull_point(puller, point, target)
        self._pulls[client] = body, puller, time.monotonic() + TIMEOUT

    def let_go(self, client: object) -> None:
        if client in self._pulls:
            body, puller, _ = self._pulls.pop(client)
            if body.is_in_world:
                with self._scene.journal.commands_from(_SOURCE):
                    body.let_go(puller)

    @property
    def is_pulling(self) -> bool:
        return bool(self._pulls)

    def expire(self) -> None:
        for client in [client for client, pull in self._pulls.items() if time.monotonic() > pull[2]]:
            self.let_go(client)

    def _place_camera(self, client: object, arguments: Arguments) -> None:
        self._object(arguments.get("camera"), Camera).set_pose(arguments.get("position"), arguments.get("quaternion"))

    def _reset_cameras(self, client: object, arguments: Arguments) -> None:
        for each in self._scene.roster.of_type(Camera):
            each.reset_state()

    def _set_gravity(self, client: object, arguments: Arguments) -> None:
        self._scene.variables["gravity"] = arguments.get("gravity")

    def _remove_body(self, client: object, arguments: Arguments, reply: Reply) -> None:
        entry = self._object(arguments.get("body"), RigidBody).scene_entry
        self._changes.add(lambda: remove(self._scene.contents, [entry]), reply)
