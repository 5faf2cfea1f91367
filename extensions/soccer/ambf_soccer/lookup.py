"""Bodies by a part of their name, cheaply enough for every step."""

from __future__ import annotations

from ambf_sim import RigidBody, World


class Lookup:
    def __init__(self, world: World) -> None:
        self._world = world
        self._found: dict[str, RigidBody] = {}

    def __call__(self, name: str) -> RigidBody | None:
        """None while the world has no such body, as after its removal."""
        body = self._found.get(name)
        if body is not None and self._world.bodies.get(body.name) is body:
            return body
        if name in self._world and isinstance(body := self._world[name], RigidBody):
            self._found[name] = body
            return body
        return None
