"""The requests of clients that draw the world, and of the person at a viewer."""

from __future__ import annotations

import itertools
import pickle
import time
from collections.abc import Callable
from typing import Any

import numpy as np

from ambf_sim import __version__
from ambf_sim.description.specs.scenery import PointCloudSpec
from ambf_sim.errors import CommandError
from ambf_sim.model.soft_mesh import SoftMesh
from ambf_sim.runtime.commands.arbitration import TIMEOUT
from ambf_sim.runtime.publishing.frames import Frames
from ambf_sim.runtime.publishing.marks import rows_of
from ambf_sim.scene import checks
from ambf_sim.scene.bodies.fluid import Fluid
from ambf_sim.scene.bodies.mounted import Camera, Optical, Posed
from ambf_sim.scene.bodies.soft_body import SoftBody
from ambf_sim.scene.objects import Physical
from ambf_sim.scene.render_scene import MAX_POINTS, Cloud, Form
from ambf_sim.scene.world import World

Arguments = dict[str, Any]


def _packed(value: object) -> list[Any]:
    """Only the same release reads this, and makes only plain data of it."""
    return [__version__, pickle.dumps(value)]


class Viewing:
    """`requests` are given the client and its arguments, and return the result."""

    def __init__(self, world: World, frames: Frames) -> None:
        self._world, self._frames = world, frames
        self._render_scene: tuple[int, list[str]] = (-1, [])
        self._pulls: dict[object, tuple[Physical, int, float]] = {}
        self._clouds: dict[Cloud, tuple[int, list[str]]] = {}
        self._meshes: dict[SoftMesh, int] = {}
        self._serials = itertools.count()
        self._arriving: dict[object, bytearray] = {}
        self.requests: dict[str, Callable[[object, Arguments], Any]] = {
            "render_scene": self._send_render_scene,
            "clouds": self._send_clouds,
            "forms": self._send_forms,
            "soft_bodies": lambda client, arguments: list(self._shown_soft_bodies()),
            "soft_nodes": self._send_nodes,
            "fluids": lambda client, arguments: list(self._shown_fluids()),
            "fluid_particles": self._send_particles,
            "fluid_counts": lambda client, arguments: self._fluid(arguments).counts._asdict(),
            "height_at": lambda client, arguments: world.height_at(arguments.get("x", ""), arguments.get("y", "")),
            "show_points": self._show_points,
            "cloud_blocks": self._list_cloud_blocks,
            "parameters": lambda client, arguments: {name: each.parameters for name, each in self._optics().items()},
            "set_parameters": self._set_parameters,
            "contacts": lambda client, arguments: world.scene.stage.coupler.contact_forces(),
            "marks": self._send_marks,
            "pull": self._pull,
            "let_go": lambda client, arguments: self._let_go(client),
            "place_camera": self._place_camera,
            "reset_cameras": self._reset_cameras,
            "gravity": self._set_gravity,
            "frame_rate": self._note_frame_rate,
        }

    def node(self, number: Any, kind: Any) -> Any:
        found = next((each for each in self._world.scene.drawing.objects if each.node_number == number), None)
        if not isinstance(found, kind):
            raise CommandError("that object is no longer in the world.")
        return found

    def _send_render_scene(self, client: object, arguments: Arguments) -> list[str]:
        if self._render_scene[0] != self._frames.revision:
            self._render_scene = (
                self._frames.revision,
                _packed((self._frames.revision, self._world.scene.drawing.render_scene, self._frames.pose_slots)),
            )
        return self._render_scene[1]

    def _send_clouds(self, client: object, arguments: Arguments) -> list[tuple[int, list[str] | None]]:
        """Each cloud's serial number, and the cloud unless the client has it."""
        clouds, known = self._world.scene.drawing.clouds.values(), arguments.get("known")
        self._clouds = {each: self._clouds.get(each) or (next(self._serials), _packed(each)) for each in clouds}
        return [
            (serial, None if isinstance(known, list) and serial in known else packed)
            for serial, packed in self._clouds.values()
        ]

    def _send_forms(self, client: object, arguments: Arguments) -> list[str]:
        """By node: its mesh's serial number, and its form; only the positions if the client has that mesh.

        Fluids and rods have no mesh, and the number 0.
        """
        every, known = self._world.scene.drawing.forms(), arguments.get("known")
        forms = {number: each for number, each in every.items() if isinstance(each, Form)}
        self._meshes = {each.mesh: self._meshes.get(each.mesh) or next(self._serials) + 1 for each in forms.values()}
        had = {mesh for mesh, serial in self._meshes.items() if isinstance(known, list) and serial in known}
        return _packed(
            {number: (0, each) for number, each in every.items()}
            | {
                number: (self._meshes[each.mesh], each.positions if each.mesh in had else each)
                for number, each in forms.items()
            }
        )

    def _shown_soft_bodies(self) -> dict[str, SoftBody]:
        return {name: each for name, each in self._world.soft_bodies.items() if not each.passive}

    def _send_nodes(self, client: object, arguments: Arguments) -> tuple[float, Any]:
        positions = checks.look_up(arguments.get("name"), self._shown_soft_bodies(), "a soft body").positions
        return self._world.time, positions

    def _shown_fluids(self) -> dict[str, Fluid]:
        return {name: each for name, each in self._world.fluids.items() if not each.passive}

    def _fluid(self, arguments: Arguments) -> Fluid:
        return checks.look_up(arguments.get("name"), self._shown_fluids(), "a fluid")

    def _send_particles(self, client: object, arguments: Arguments) -> tuple[float, Any]:
        positions = self._fluid(arguments).positions
        return self._world.time, positions

    def _send_marks(self, client: object, arguments: Arguments) -> Any:
        """Of the nodes with the given numbers."""
        numbers, length = arguments.get("nodes"), checks.finite(arguments.get("length"), "a mark's length")
        wanted = {checks.count(number, "a node") for number in numbers} if isinstance(numbers, list) else set()
        shown = [
            each for each in self._world.scene.drawing.objects if isinstance(each, Posed) and each.node_number in wanted
        ]
        with np.errstate(all="ignore"):  # a diverged world is still drawn
            return rows_of(shown, length).astype(np.float32)

    def _show_points(self, client: object, arguments: Arguments) -> None:
        """A large cloud comes in parts, and shows when the last has come."""
        data = self._arriving.pop(client, bytearray()) if arguments.get("is_continued") else bytearray()
        try:
            data += arguments["points"].astype("<f4").tobytes()
            points = np.frombuffer(bytes(data) if arguments["is_last"] else b"", "<f4").reshape(-1, 3)
            name, parent = str(arguments["name"]), arguments["parent"] and str(arguments["parent"])
        except (KeyError, AttributeError, TypeError, ValueError):
            raise CommandError("the points are not laid out as the client sends them.") from None
        if len(data) > 12 * MAX_POINTS:
            raise CommandError(f"a world holds at most {MAX_POINTS:,} points.")
        if arguments["is_last"]:
            self._world.show_points(
                name, points, parent=parent or None, size=arguments.get("size"), color=arguments.get("color")
            )
            self._frames.cloud_revision += 1
        else:
            self._arriving[client] = data

    def _list_cloud_blocks(self, client: object, arguments: Arguments) -> list[str]:
        shown = (each for each in self._world.scene.drawing.objects if not each.passive)
        return [each.name for each in shown if isinstance(each.scene_entry.spec, PointCloudSpec)]

    def _optics(self) -> dict[str, Optical]:
        return {
            each.name: each
            for each in self._world.scene.drawing.objects
            if isinstance(each, Optical) and not each.passive
        }

    def _set_parameters(self, client: object, arguments: Arguments) -> None:
        if not isinstance(values := arguments.get("values"), dict):
            raise CommandError("parameters must come as a mapping from their names to their values.")
        checks.look_up(arguments.get("name"), self._optics(), "a camera or light").set_parameters(**values)

    def _pull(self, client: object, arguments: Arguments) -> None:
        """It must be repeated, so that a viewer that freezes lets go."""
        body = self.node(arguments.get("body"), Physical)
        point, target = (np.array(checks.three(arguments.get(key, ()), f"the {key}")) for key in ("point", "target"))
        if client in self._pulls and self._pulls[client][0] is not body:
            self._let_go(client)
        puller = self._pulls[client][1] if client in self._pulls else next(self._serials)
        body.pull_point(puller, point, target)
        self._pulls[client] = body, puller, time.monotonic() + TIMEOUT

    def _let_go(self, client: object) -> None:
        if client in self._pulls:
            body, puller, _ = self._pulls.pop(client)
            if body.is_in_world:
                body.let_go(puller)

    @property
    def is_pulling(self) -> bool:
        return bool(self._pulls)

    def expire(self) -> None:
        for client in [client for client, pull in self._pulls.items() if time.monotonic() > pull[2]]:
            self._let_go(client)

    def forget(self, client: object) -> None:
        self._let_go(client)
        self._arriving.pop(client, None)

    def _place_camera(self, client: object, arguments: Arguments) -> None:
        self.node(arguments.get("camera"), Camera).set_pose(arguments.get("position"), arguments.get("quaternion"))

    def _reset_cameras(self, client: object, arguments: Arguments) -> None:
        for each in self._world.scene.drawing.objects:
            if isinstance(each, Camera):
                each.reset_state()

    def _set_gravity(self, client: object, arguments: Arguments) -> None:
        self._world.variables["gravity"] = arguments.get("gravity")

    def _note_frame_rate(self, client: object, arguments: Arguments) -> None:
        self._frames.frame_rate = abs(checks.finite(arguments.get("rate"), "a frame rate")), time.monotonic()
