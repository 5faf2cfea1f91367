"""The preview's other end. The Python that has ambf-sim runs this file, and it ends when its input does.

Each line of input is a request in JSON, and gets one line in reply.
"""

from __future__ import annotations

import json
import logging
import os
import sys
import time
from typing import Any

from ambf_sim import AmbfError, RigidBody, SoftBody, World

_LONGEST_TURN = 0.04  # s: a scene that is slower than real time still moves smoothly
_STEPS_AT_ONCE = 5


class Simulation(logging.Handler):
    """Objects are known by the number of their file and their identifier."""

    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self._world = World()
        self._objects: dict[str, RigidBody | SoftBody] = {}
        self._goals: list[Any] = []
        self._warnings: list[str] = []

    def emit(self, record: logging.LogRecord) -> None:
        self._warnings.append(record.getMessage())

    def _load(self, files: list[str], gravity: list[float]) -> None:
        self._world.close()
        self._world, self._objects, self._goals, self._warnings = World(gravity), {}, [], []
        world = self._world
        for number, file in enumerate(files):
            world.load(file)
            known = set(self._objects.values())
            loaded: list[RigidBody | SoftBody] = [*world.bodies.values(), *world.soft_bodies.values()]
            for each in loaded:
                if each not in known:
                    self._objects.setdefault(f"{number}/{each.identifier}", each)

    def _drive(self, goals: list[Any]) -> None:
        """Each is a joint's parent, its name and a position."""
        if [goal[:2] for goal in goals] != [goal[:2] for goal in self._goals]:
            self._world.release()
        self._goals = goals
        for parent_key, name, position in goals:
            parent = self._objects.get(parent_key)
            if isinstance(parent, RigidBody) and name in parent.joint_names:
                parent.set_joint_positions({name: position})
            else:
                self._warnings.append(f"{name!r} cannot be driven: it is passive, or its parent does not list it.")

    def answer(self, request: dict[str, Any]) -> dict[str, Any]:
        if "files" in request:
            self._load(request["files"], request["gravity"])
        if request["goals"] != self._goals:
            self._drive(request["goals"])
        end, deadline = self._world.time + request["seconds"], time.monotonic() + _LONGEST_TURN
        while self._world.time < end and time.monotonic() < deadline:
            self._world.step(min(_STEPS_AT_ONCE, max(round((end - self._world.time) / self._world.timestep), 1)))
        bodies = {key: each for key, each in self._objects.items() if isinstance(each, RigidBody)}
        softs = {key: each for key, each in self._objects.items() if isinstance(each, SoftBody)}
        return {
            "time": self._world.time,
            "warnings": list(dict.fromkeys(self._warnings)),
            "poses": {key: (each.position.tolist(), each.quaternion.tolist()) for key, each in bodies.items()},
            "surfaces": {
                key: (each.positions.round(7).tolist(), each.triangles.tolist()) for key, each in softs.items()
            },
        }


def main() -> None:
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # the engine prints
    simulation = Simulation()
    logging.getLogger("ambf_sim").addHandler(simulation)
    for line in sys.stdin:
        try:
            reply = simulation.answer(json.loads(line))
        except AmbfError as error:
            reply = {"error": str(error)}
        print(json.dumps(reply), file=replies, flush=True)


if __name__ == "__main__":
    main()
