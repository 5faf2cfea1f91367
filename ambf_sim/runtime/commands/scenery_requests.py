"""What clients and the ROS bridge may ask of point clouds, cameras, lights and terrain."""

from __future__ import annotations

import numpy as np

from ambf_sim.description.specs.scenery import PointCloudSpec
from ambf_sim.errors import CommandError
from ambf_sim.runtime.publishing.frames import Frames
from ambf_sim.runtime.requests import Arguments, answered
from ambf_sim.runtime.transport.server import Access
from ambf_sim.scene import checks
from ambf_sim.scene.bodies.mounted import Optical
from ambf_sim.scene.render_scene import MAX_POINTS
from ambf_sim.scene.world import World


class SceneryRequests:
    def __init__(self, world: World, frames: Frames) -> None:
        self._world, self._frames = world, frames
        self._arriving: dict[object, bytearray] = {}
        self.requests = {
            "height_at": answered(self._height_at, Access.WATCH),
            "show_points": answered(self._show_points, takes_arrays=True),
            "cloud_blocks": answered(self._cloud_blocks),
            "parameters": answered(self._parameters),
            "set_parameters": answered(self._set_parameters),
        }

    def forget(self, client: object) -> None:
        self._arriving.pop(client, None)

    def _height_at(self, client: object, arguments: Arguments) -> float | None:
        return self._world.height_at(arguments.get("x", ""), arguments.get("y", ""))

    def _show_points(self, client: object, arguments: Arguments) -> None:
        """A large cloud comes in parts, and shows when the last has come."""
        data = self._arriving.pop(client, bytearray()) if arguments.get("is_continued") is True else bytearray()
        try:
            data += arguments["points"].astype("<f4", casting="no").reshape(-1, 3).tobytes()
            name, parent = str(arguments["name"]), arguments["parent"] and str(arguments["parent"])
            is_last = bool(arguments["is_last"])
        except (KeyError, AttributeError, TypeError, ValueError):
            raise CommandError("the points are not laid out as the client sends them.") from None
        if len(data) > 12 * MAX_POINTS:
            raise CommandError(f"a world holds at most {MAX_POINTS:,} points.")
        if is_last:
            points = np.frombuffer(data, "<f4").reshape(-1, 3)
            self._world.show_points(
                name, points, parent=parent or None, size=arguments.get("size"), color=arguments.get("color")
            )
            self._frames.cloud_revision += 1
        else:
            self._arriving[client] = data

    def _cloud_blocks(self, client: object, arguments: Arguments) -> list[str]:
        shown = (each for each in self._world.scene.roster.objects if not each.passive)
        return [each.name for each in shown if isinstance(each.scene_entry.spec, PointCloudSpec)]

    def _optics(self) -> dict[str, Optical]:
        return {each.name: each for each in self._world.scene.roster.of_type(Optical) if not each.passive}

    def _parameters(self, client: object, arguments: Arguments) -> dict[str, object]:
        return {name: each.parameters for name, each in self._optics().items()}

    def _set_parameters(self, client: object, arguments: Arguments) -> None:
        if not isinstance(values := arguments.get("values"), dict):
            raise CommandError("parameters must come as a mapping from their names to their values.")
        checks.look_up(arguments.get("name"), self._optics(), "a camera or light").set_parameters(**values)
