"""The World: everything that is simulated, with no clock, socket or window."""

from __future__ import annotations

import math
import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from types import MappingProxyType
from typing import Any

from ambf_sim.errors import CommandError, Origin, listing
from ambf_sim.kinds import KINDS
from ambf_sim.kinematics.solver import checked_frame
from ambf_sim.parameters import settings_from
from ambf_sim.poses import IDENTITY, NO_TURN, ZERO, Array, Numbers, Vector
from ambf_sim.registry import SERVICES
from ambf_sim.scene import checks
from ambf_sim.scene.bodies.fluid import Fluid
from ambf_sim.scene.bodies.joint import Joint
from ambf_sim.scene.bodies.joint_set import JointSet
from ambf_sim.scene.bodies.mounted import Mounted
from ambf_sim.scene.bodies.rigid_body import RigidBody
from ambf_sim.scene.bodies.soft_body import SoftBody
from ambf_sim.scene.clouds import checked_points
from ambf_sim.scene.control.kinematics import Kinematics
from ambf_sim.scene.graph import Node, node_of
from ambf_sim.scene.loading import changes
from ambf_sim.scene.loading.changes import LoadSettings
from ambf_sim.scene.loading.contents import Contents
from ambf_sim.scene.objects import Physical
from ambf_sim.scene.plugins.hooks import PluginHooks, named_class
from ambf_sim.scene.saving.snapshots import Snapshot, as_snapshot
from ambf_sim.scene.scene import Scene
from ambf_sim.scene.sensors.ray_batch import distances_along
from ambf_sim.scene.stepping.stage import Stage
from ambf_sim.scene.variables import Variables
from ambf_sim.scene.variations import FACTORS, checked_trait

__all__ = ["World"]

_TIMESTEPS = (1e-6, 0.1)  # s


class World:
    """A simulation that steps when told to, and repeats exactly. It starts empty, without a floor.

    Args:
        gravity: In m/s^2. A model or body with a `gravity` key keeps its own.
        timestep: In s.
        hulls: Take the convex hull of each moving concave mesh, which loads at once but closes holes.
        namespace: Text put before every namespace.
        allow_plugins: Run the Python files that a model names as its plugins.
    """

    def __init__(
        self,
        gravity: Numbers = (0.0, 0.0, -9.81),
        timestep: float = 0.001,
        *,
        hulls: bool = False,
        namespace: str = "",
        allow_plugins: bool = False,
    ) -> None:
        if not _TIMESTEPS[0] <= checks.finite(timestep, "the timestep") <= _TIMESTEPS[1]:
            raise CommandError(f"the timestep must be from {_TIMESTEPS[0]:g} to {_TIMESTEPS[1]:g} s, not {timestep}.")
        stage, empty = Stage(checks.three(gravity, "gravity"), float(timestep)), Contents(namespace, hulls)
        self.scene = Scene(self, stage, empty, allow_plugins=allow_plugins)

    @classmethod
    def from_snapshot(cls, snapshot: Snapshot | str | os.PathLike[str], *, starts_plugins: bool = True) -> World:
        """A new world at a saved moment, with the models that the snapshot carries. It runs no code from the file.

        The installed plugins that those models name are started, unless `starts_plugins` is false.
        """
        snapshot = as_snapshot(snapshot)
        if (models := snapshot.models) is None:
            raise CommandError("this snapshot is of version 2, and carries no models. Load them, and call restore.")
        if unknown := sorted({kind for kind, _ in snapshot.objects if kind not in KINDS}):
            raise CommandError(
                f"the snapshot has matter of an unknown kind: {listing(unknown)}. Install the package that adds it."
            )
        world = cls(snapshot.gravity, snapshot.timestep, hulls=models.takes_hulls, namespace=models.namespace)
        try:
            world.scene.repeat_changes(models.changes)
            world.scene.plugins.follow(starts_declared=starts_plugins)
            world.restore(snapshot)
        except BaseException:
            world.close()
            raise
        return world

    def __enter__(self) -> World:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self.scene.close()

    @property
    def time(self) -> float:
        """Simulated seconds."""
        return self.scene.stage.steps * self.scene.stage.timestep

    @property
    def timestep(self) -> float:
        return self.scene.stage.timestep

    @property
    def gravity(self) -> Vector:
        return self.scene.stage.gravity

    @property
    def models(self) -> list[str]:
        """The names of the loaded files, as `load` returned them."""
        return list(self.scene.contents.models)

    @property
    def bodies(self) -> Mapping[str, RigidBody]:
        """By public name, passive ones included."""
        return MappingProxyType(self.scene.roster.of_kind("rigid body"))

    @property
    def joints(self) -> Mapping[str, Joint]:
        """By namespace and name, passive ones included."""
        return MappingProxyType(self.scene.roster.of_kind("joint"))

    @property
    def soft_bodies(self) -> Mapping[str, SoftBody]:
        """By public name."""
        return MappingProxyType(self.scene.roster.of_kind("soft body"))

    @property
    def fluids(self) -> Mapping[str, Fluid]:
        """By public name."""
        return MappingProxyType(self.scene.roster.of_kind("fluid"))

    @property
    def objects(self) -> Mapping[str, Any]:
        """All but the joints, by name."""
        return MappingProxyType(self.scene.roster.named)

    @property
    def variables(self) -> Variables:
        return self.scene.variables

    def node(self, path: Any = "/") -> Node:
        """Of the scene graph, by path, or by an object or its name."""
        return node_of(self.scene, path)

    def add_plugin(self, plugin: type[PluginHooks] | str | os.PathLike[str], **settings: Any) -> Any:
        """Start a simulator plugin: a class, a Python file or an installed one's name. None if it gave up or failed."""
        name, kind = named_class(plugin)
        checked = settings_from(kind.parameters, settings, kind.__name__)
        return self.scene.plugins.start(kind, name, checked, self, {}, is_outermost=True)

    def __getitem__(self, name: str) -> Any:
        """The object, other than a joint, with this name, or else the only one whose name contains it."""
        return checks.look_up(name, self.scene.roster.named, "an object")

    def __contains__(self, name: str) -> bool:
        return len(checks.matches(name, self.scene.roster.named)) == 1

    def load(self, path: str | os.PathLike[str], *, scale: float = 1.0, **options: Any) -> str:
        """Add a model file, and return the name by which `remove` knows it. A failed load changes nothing."""
        if not FACTORS[0] <= checks.finite(scale, "the scale") <= FACTORS[1]:
            raise CommandError(f"the scale must be from {FACTORS[0]:g} to {FACTORS[1]:g}, not {scale}.")
        scene, settings = self.scene, LoadSettings(self.scene.contents.colors, float(scale), options)
        scene.adopt(contents := scene.with_file(scene.contents, path, settings, scene.state_if_run()))
        return list(contents.models)[-1]

    def load_launch(self, path: str | os.PathLike[str], indices: Iterable[int] = ()) -> None:
        """Add a launch file's world, with its gravity and floor, and the chosen entries of its menu."""
        if not isinstance(indices, Iterable):
            raise CommandError(f"the menu entries must be a list, such as [{indices!r}].")
        scene, (launch, sources) = self.scene, changes.open_launch(Path(path))
        files, settings = (
            [launch.entry(checks.count(index, "a menu index")) for index in indices],
            LoadSettings(launch.colors),
        )
        contents = scene.contents.with_notices(launch.warnings, launch.extras, Origin(launch.path))
        if launch.world.environment:
            contents = scene.with_file(contents, launch.world.environment, settings)
        contents = changes.launch(contents, launch, sources)
        for file in files:
            contents = scene.with_file(contents, file, settings)
        scene.take_in(contents, launch.world.gravity)
        scene.plugins.start_all(launch.world.scenery.extras.plugins, self)
        scene.plugins.follow()
        scene.plugins.start_all(launch.extras.plugins, self, is_outermost=True)

    def remove(self, model: str) -> None:
        """Take out a loaded file, and the joints, sensors, actuators and vehicles that others attached to it."""
        self.scene.adopt(changes.remove_model(self.scene.contents, model))

    def step(self, count: int = 1) -> None:
        """Advance by `count` time steps. Raises `DivergenceError` if the simulation blows up."""
        count, stage, plugins = checks.count(count, "the number of steps"), self.scene.stage, self.scene.plugins
        while count and plugins.stepping:
            stage.step(1)
            plugins.after_step(stage.timestep)
            count -= 1
        stage.step(count)

    def reset(self, *, bodies_only: bool = False) -> None:
        """Put everything back where it was loaded, at rest. Time runs on, and all commands but grasps stay."""
        self.scene.reset(bodies_only=bodies_only)
        if not bodies_only:
            self.scene.plugins.reset()

    def release(self) -> None:
        """Drop every command."""
        self.scene.release()

    def kinematics(
        self,
        tip: RigidBody | str,
        base: RigidBody | str | None = None,
        *,
        offset: Any = None,
        joints: Iterable[Joint | str] | None = None,
    ) -> Kinematics:
        """Of the frame at `offset` on the body `tip`, seen from the body `base` or the world.

        `joints` are its variables. By default, those that move it, are not passive, and do not follow earlier ones.
        """
        if joints is not None and (isinstance(joints, str) or not isinstance(joints, Iterable)):
            raise CommandError(f"the joints must be a list, such as [{joints!r}].")
        bodies = list(self.bodies.values())
        end = checks.refer(tip, bodies, "a body")
        parts = next(each.joints for each in self.scene.contents.mechanisms if end.part in each.bodies)
        own = [joint for joint in self.joints.values() if joint.part in parts]
        return Kinematics(
            self.scene.stage,
            self.scene.roster,
            end,
            None if base is None else checks.refer(base, bodies, "a body"),
            None if joints is None else [checks.refer(each, own, "a joint of that mechanism") for each in joints],
            (IDENTITY, IDENTITY if offset is None else checked_frame(offset)),
        )

    def joint_set(self, joints: Iterable[Joint | str]) -> JointSet:
        """These joints of one mechanism, to be read, pushed or placed together."""
        wanted, known = [joints] if isinstance(joints, str) else joints, list(self.joints.values())
        found = [checks.refer(each, known, "a joint") for each in wanted]
        parts = {each.part for each in found}
        if (
            not found
            or len(parts) < len(found)
            or not any(parts <= {*each.joints} for each in self.scene.contents.mechanisms)
        ):
            raise CommandError("a joint set needs one or more different joints, all of one mechanism.")
        return JointSet(self.scene.stage, self.scene.roster, found)

    def cast_rays(self, starts: Any, ends: Any, *, ignoring: Iterable[RigidBody] = ()) -> Array:
        """For rows of x, y, z: how far each ray goes before it hits something. Infinite without a hit."""
        return distances_along(self.scene.stage, starts, ends, ignoring)

    def height_at(self, x: float, y: float) -> float | None:
        """The z of the highest height map at this place; None where there is none."""
        x, y = checks.finite(x, "x"), checks.finite(y, "y")
        heights = (body.height_at(x, y) for body in self.bodies.values())
        return max((height for height in heights if height is not None), default=None)

    def show_points(
        self, name: str, points: Any, *, parent: str | None = None, size: float | None = None, color: Any = None
    ) -> None:
        """Draw rows of x, y, z in the frame of the object `parent`, in place of the last points of this name."""
        self.scene.show_points(name, checked_points(points), parent=parent, size=size, color=color)

    def move(
        self, target: Any, shift: Numbers = ZERO, turn: Numbers = NO_TURN, *, along_with: Iterable[Any] = ()
    ) -> None:
        """At once, with all that is attached to it. `turn` is a quaternion, about its origin.

        Both are in world axes; for a camera or a light, in its parent's. `along_with` keep their places beside it.
        """
        if isinstance(along_with, str) or not isinstance(along_with, Iterable):
            raise CommandError(f"along_with must be a list, such as [{along_with!r}].")
        first, motion = self.scene.find(target), checks.pose(shift, turn, "a move")
        if isinstance(first, Mounted) and not along_with:
            first.set_pose(first.position + motion.position, motion.times(first.local_pose).quaternion)
            return
        if not isinstance(first, Physical):
            raise CommandError(f"{first.name} cannot be moved so. Move a body, or a camera or light by itself.")
        movable = self.scene.roster.of_type(Physical)
        self.scene.move(tuple(checks.refer(each, movable, "a body") for each in (first, *along_with)), motion)

    def vary(self, target: Any, **traits: Any) -> None:
        """Set factors on the file's `mass`, `friction`, `stiffness`, `viscosity` and the like, or a `color`."""
        self.scene.vary(
            self.scene.find(target), {trait: checked_trait(trait, value) for trait, value in traits.items()}
        )

    def record(
        self,
        path: str | os.PathLike[str],
        *,
        rate: float = 100.0,
        state_rate: float = math.inf,
        objects: Sequence[str] = (),
        cameras: Sequence[str] = (),
        picture_rate: float = 25.0,
        force: bool = False,
    ) -> AbstractContextManager[None]:
        """Write all that happens in a `with` block to a .bag or .mcap file. It begins with a `snapshot`.

        Args:
            rate: In Hz of simulated time, for tissue, fluid and all else that is only drawn.
            state_rate: The same for AMBF's States, which otherwise come at every step.
            objects: Only those whose names contain one of these, without the models and the first state.
            cameras: Those whose pictures are written too, at `picture_rate`.
            force: Replace the file if it exists.
        """
        recording: AbstractContextManager[None] = SERVICES["recording"](
            self, Path(path), cameras, picture_rate, force=force, objects=objects, rate=rate, state_rate=state_rate
        )
        return recording

    def render(self, size: Sequence[int] = (640, 480), *, azimuth: float = 0.6, elevation: float = 0.4) -> Any:
        """A picture of everything but the floor, as rows of red, green and blue bytes. It needs no camera.

        Args:
            size: Width and height, in pixels.
            azimuth, elevation: Where it is seen from, in rad. The azimuth starts at +x.
        """
        angles = checks.finite(azimuth, "the azimuth"), checks.finite(elevation, "the elevation")
        if abs(angles[1]) > math.pi / 2:
            raise CommandError(f"the elevation is in radians, from -pi/2 to pi/2, not {elevation}.")
        return SERVICES["picture"](self.scene.drawing, size, angles)

    def view(self, *, camera: str | None = None, port: int = 0) -> Any:
        """Show this world in a browser, or in a notebook's cell. It prints the address, and returns a `WebView`.

        Args:
            camera: The one whose picture the page shows at first.
            port: On loopback. By default, any free one.
        """
        return SERVICES["view"](self, camera, checks.count(port, "the port"))

    def snapshot(self) -> Snapshot:
        """Save this moment. Going on from here and going on from `restore` give the same run, bit for bit."""
        self.scene.apply(saved := self.scene.capture())
        return saved

    def restore(self, snapshot: Snapshot | str | os.PathLike[str]) -> None:
        """Return to a saved moment, or the one in a file, with its time, commands and controller state."""
        self.scene.restore(as_snapshot(snapshot))
