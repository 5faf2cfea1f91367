"""The World: everything that is simulated, with no clock, socket or window."""

from __future__ import annotations

import gc
import itertools
import logging
import os
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from types import MappingProxyType
from typing import Any

import numpy as np

from ambf_sim.description.adf.launch import read_launch
from ambf_sim.description.layout import Entry, public_name, reported_joints
from ambf_sim.description.scaling import scaled_model
from ambf_sim.description.specs.common import Color
from ambf_sim.errors import CommandError, NameLookupError, Origin, listing, quote, suggestion
from ambf_sim.kinematics.solver import checked_frame
from ambf_sim.parameters import settings_from
from ambf_sim.poses import IDENTITY, NO_TURN, ZERO, Array, Numbers, Vector
from ambf_sim.registry import OBJECTS, SERVICES
from ambf_sim.scene import checks, relocation
from ambf_sim.scene.actuators.custom import CustomActuator
from ambf_sim.scene.bodies.fluid import Fluid
from ambf_sim.scene.bodies.joint import Joint
from ambf_sim.scene.bodies.joint_set import JointSet
from ambf_sim.scene.bodies.mounted import Mounted, Posed
from ambf_sim.scene.bodies.rigid_body import RigidBody
from ambf_sim.scene.bodies.soft_body import SoftBody
from ambf_sim.scene.bodies.static_children import riders_of
from ambf_sim.scene.channel import Channel
from ambf_sim.scene.clouds import with_cloud
from ambf_sim.scene.control.kinematics import Kinematics
from ambf_sim.scene.custom import Custom
from ambf_sim.scene.graph import Node, Tree, node_of
from ambf_sim.scene.loading.contents import Contents, import_model
from ambf_sim.scene.objects import SceneObject, Site
from ambf_sim.scene.plugins.base import Model, Plugin, named_class
from ambf_sim.scene.plugins.running import Plugins
from ambf_sim.scene.render_scene import Cloud, Forms, Looks
from ambf_sim.scene.render_scene import Node as DrawnNode
from ambf_sim.scene.sensors.ray_batch import distances_along
from ambf_sim.scene.snapshots import Snapshot, as_snapshot, key_of, mounts_of, require_fit
from ambf_sim.scene.stage import JointLoads, Stage, State, prepare_engine
from ambf_sim.scene.variables import Variables, variables_of
from ambf_sim.scene.variations import FACTORS, Variation, amended, retune, varied

__all__ = ["World"]

_TIMESTEPS = (1e-6, 0.1)  # s
_log = logging.getLogger(__name__)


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
        self.scene = self
        self.stage = Stage(checks.three(gravity, "gravity"), float(timestep))
        self.takes_hulls = hulls
        self.prefix = namespace
        self.name = public_name(namespace, "/ambf/env/World")
        self.colors: Mapping[str, Color] = {}
        self.contents = Contents()
        self.objects: dict[Entry, SceneObject] = {}
        self.named: dict[str, SceneObject] = {}
        self._bodies: dict[str, RigidBody] = {}
        self._soft_bodies: dict[str, SoftBody] = {}
        self._fluids: dict[str, Fluid] = {}
        self._joints: dict[str, Joint] = {}
        self.names_intersections = True  # not in a task, which places its models after it has loaded them
        self._warned: set[str] = set()
        self._numbers = itertools.count(1)
        self.drawn: list[RigidBody | Posed | SoftBody | Fluid] = []
        self.looks = Looks(takes_hulls=hulls)
        self.clouds: Mapping[str, Cloud] = {}
        self.variations: Mapping[Entry, Variation] = {}
        self.known_tree: Tree | None = None
        self.on_change: Callable[[], None] = lambda: None
        self._variables = variables_of(self.stage)
        self.plugins = Plugins(self, may_run_files=allow_plugins)

    def __enter__(self) -> World:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self.plugins.close()
        self.stage.close()

    @property
    def time(self) -> float:
        """Simulated seconds."""
        return self.stage.steps * self.stage.timestep

    @property
    def timestep(self) -> float:
        return self.stage.timestep

    @property
    def gravity(self) -> Vector:
        return self.stage.gravity

    @property
    def models(self) -> list[str]:
        """The names of the loaded files, as `load` returned them."""
        return list(self.contents.models)

    @property
    def bodies(self) -> Mapping[str, RigidBody]:
        """By public name, passive ones included."""
        return MappingProxyType(self._bodies)

    @property
    def joints(self) -> Mapping[str, Joint]:
        """By namespace and name, passive ones included."""
        return MappingProxyType(self._joints)

    @property
    def soft_bodies(self) -> Mapping[str, SoftBody]:
        """By public name."""
        return MappingProxyType(self._soft_bodies)

    @property
    def fluids(self) -> Mapping[str, Fluid]:
        """By public name."""
        return MappingProxyType(self._fluids)

    @property
    def variables(self) -> Variables:
        return self._variables

    def node(self, path: Any = "/") -> Node:
        """Of the scene graph, by path, or by an object or its name."""
        return node_of(self, path)

    def add_plugin(self, plugin: type[Plugin] | str | os.PathLike[str], **settings: Any) -> Plugin | None:
        """Start a simulator plugin: a class, a Python file or an installed one's name. None if it gave up or failed."""
        name, kind = named_class(plugin)
        checked = settings_from(kind.parameters, settings, kind.__name__)
        return self.plugins.start(kind, name, checked, self, {}, is_outermost=True)

    def __getitem__(self, name: str) -> Any:
        """The object, other than a joint, with this name, or else the only one whose name contains it."""
        return checks.look_up(name, self.named, "an object")

    def __contains__(self, name: str) -> bool:
        return len(checks.matches(name, self.named)) == 1

    def load(self, path: str | os.PathLike[str], *, scale: float = 1.0, **options: Any) -> str:
        """Add a model file, and return the name by which `remove` knows it. A failed load changes nothing."""
        if not FACTORS[0] <= checks.finite(scale, "the scale") <= FACTORS[1]:
            raise CommandError(f"the scale must be from {FACTORS[0]:g} to {FACTORS[1]:g}, not {scale}.")
        contents = self.with_file(self.contents, path, self.colors, float(scale), options, self.state_if_run())
        self.adopt(contents)
        return list(contents.models)[-1]

    def load_launch(self, path: str | os.PathLike[str], indices: Iterable[int] = ()) -> None:
        """Add a launch file's world, with its gravity and floor, and the chosen entries of its menu."""
        if not isinstance(indices, Iterable):
            raise CommandError(f"the menu entries must be a list, such as [{indices!r}].")
        launch = read_launch(Path(path))
        files = [launch.entry(checks.count(index, "a menu index")) for index in indices]
        contents = self.contents.with_notices(launch.warnings, launch.extras, Origin(launch.path))
        if launch.world.environment:
            contents = self.with_file(contents, launch.world.environment, launch.colors)
        extras = launch.world.scenery.extras
        scenery = replace(launch.world.scenery, extras=replace(extras, plugins=()))
        if scenery.objects:
            contents = contents.with_model(scenery, self.prefix)
        else:
            contents = contents.with_notices(scenery.warnings, scenery.extras, Origin(scenery.path))
        for file in files:
            contents = self.with_file(contents, file, launch.colors)
        self._take_in(contents)
        self.stage.gravity, self.colors = launch.world.gravity, launch.colors
        self.looks = replace(self.looks, skybox=launch.world.skybox)
        self.name = public_name(self.prefix, launch.world.namespace, "/World")
        self.on_change()
        self.plugins.start_all(extras.plugins, self)
        self._tell_plugins()
        self.plugins.start_all(launch.extras.plugins, self, is_outermost=True)

    def remove(self, model: str) -> None:
        """Take out a loaded file, and the joints, sensors, actuators and vehicles that others attached to it."""
        self.adopt(self.without(model))

    def step(self, count: int = 1) -> None:
        """Advance by `count` time steps. Raises `DivergenceError` if the simulation blows up."""
        count = checks.count(count, "the number of steps")
        while count and self.plugins.stepping:
            self.stage.step(1)
            self.plugins.after_step(self.timestep)
            count -= 1
        self.stage.step(count)

    def reset(self, *, bodies_only: bool = False) -> None:
        """Put everything back where it was loaded, at rest. Time runs on, and all commands but grasps stay."""
        for each in self.objects.values():
            if not (bodies_only and isinstance(each, Mounted)):
                each.reset_state()
        self.stage.set_state({member: member.initial for member in self.contents.members})
        if not bodies_only:
            self.plugins.reset()

    def release(self) -> None:
        """Drop every command."""
        for each in self.objects.values():
            (each.release if isinstance(each, CustomActuator) else each.drop_command)()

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
        bodies = list(self._bodies.values())
        end = checks.refer(tip, bodies, "a body")
        parts = next(each.joints for each in self.contents.mechanisms if end.part in each.bodies)
        own = [joint for joint in self._joints.values() if joint.part in parts]
        return Kinematics(
            end,
            None if base is None else checks.refer(base, bodies, "a body"),
            None if joints is None else [checks.refer(each, own, "a joint of that mechanism") for each in joints],
            (IDENTITY, IDENTITY if offset is None else checked_frame(offset)),
        )

    def joint_set(self, joints: Iterable[Joint | str]) -> JointSet:
        """These joints of one mechanism, to be read, pushed or placed together."""
        wanted, known = [joints] if isinstance(joints, str) else joints, list(self._joints.values())
        found = [checks.refer(each, known, "a joint") for each in wanted]
        parts = {each.part for each in found}
        if (
            not found
            or len(parts) < len(found)
            or not any(parts <= {*each.joints} for each in self.contents.mechanisms)
        ):
            raise CommandError("a joint set needs one or more different joints, all of one mechanism.")
        return JointSet(found)

    def cast_rays(self, starts: Any, ends: Any, *, ignoring: Iterable[RigidBody] = ()) -> Array:
        """For rows of x, y, z: how far each ray goes before it hits something. Infinite without a hit."""
        return distances_along(self.stage, starts, ends, ignoring)

    def height_at(self, x: float, y: float) -> float | None:
        """The z of the highest height map at this place; None where there is none."""
        x, y = checks.finite(x, "x"), checks.finite(y, "y")
        heights = (body.height_at(x, y) for body in self._bodies.values())
        return max((height for height in heights if height is not None), default=None)

    def show_points(
        self, name: str, points: Any, *, parent: str | None = None, size: float | None = None, color: Any = None
    ) -> None:
        """Draw rows of x, y, z in the frame of the object `parent`, in place of the last points of this name."""
        self.clouds = with_cloud(self.clouds, self.named, name, points, parent=parent, size=size, color=color)

    def move(
        self, target: Any, shift: Numbers = ZERO, turn: Numbers = NO_TURN, *, along_with: Iterable[Any] = ()
    ) -> None:
        """At once, with all that is attached to it. `turn` is a quaternion, about its origin.

        Both are in world axes; for a camera or a light, in its parent's. `along_with` keep their places beside it.
        """
        if isinstance(along_with, str) or not isinstance(along_with, Iterable):
            raise CommandError(f"along_with must be a list, such as [{along_with!r}].")
        first, motion = self.find(target), checks.pose(shift, turn, "a move")
        if isinstance(first, Mounted) and not along_with:
            first.set_pose(first.position + motion.position, motion.times(first.local_pose).quaternion)
            return
        if not isinstance(first, relocation.Movable):
            raise CommandError(f"{first.name} cannot be moved so. Move a body, or a camera or light by itself.")
        movable: list[relocation.Movable] = [*self.stage.touchable.values(), *self._fluids.values()]
        bodies = [checks.refer(each, movable, "a body") for each in (first, *along_with)]
        relocation.move(self.stage, self.contents, bodies, *motion)

    def vary(self, target: Any, **traits: Any) -> None:
        """Set factors on the file's `mass`, `friction`, `stiffness`, `viscosity` and the like, or a `color`."""
        entry = self.find(target).scene_entry
        fluids = [part.spec for part in self.contents.fluids.values()]
        variation = amended(self.variations.get(entry, Variation()), entry.spec, entry.name, traits, fluids)
        self._set_variations({**self.variations, entry: variation})

    def snapshot(self) -> Snapshot:
        """Save this moment. Going on from here and going on from `restore` give the same run, bit for bit."""
        self.apply(saved := self.capture())
        return saved

    def restore(self, snapshot: Snapshot | str | os.PathLike[str]) -> None:
        """Return to a saved moment, or the one in a file, with its time, commands and controller state."""
        snapshot = as_snapshot(snapshot)
        require_fit(snapshot, self.timestep, list(self.objects), self.contents)
        before = {each: each.save_state() for each in self.objects.values()}
        try:
            self.apply(snapshot)
        except (ValueError, TypeError, LookupError) as error:  # a file that was edited
            for each, saved in before.items():
                each.restore_state(saved)
            raise CommandError(f"the snapshot is damaged: {error}.") from error

    def capture(self) -> Snapshot:
        stage, (reactions, efforts) = self.stage, self.stage.loads()
        return Snapshot(
            steps=stage.steps,
            timestep=stage.timestep,
            gravity=stage.gravity,
            objects={key_of(entry): each.save_state() for entry, each in self.objects.items()},
            structure=tuple(member.structure for member in self.contents.members),
            traits=self.contents.traits,
            coordinates=tuple(stage.state().values()),
            reactions={entry.key: reactions[part] for entry, part in self.contents.joints.items() if part in reactions},
            efforts={entry.key: efforts[part] for entry, part in self.contents.joints.items() if part in efforts},
            variations={key_of(entry): each for entry, each in self.variations.items() if entry in self.objects},
            noise_key=stage.noise_key,
            mounts=mounts_of(self.objects, self.contents.parents),
            plugins=self.plugins.save(),
        )

    def apply(self, snapshot: Snapshot) -> None:
        entries = {key_of(entry): entry for entry in self.objects}
        for key, entry in entries.items():
            self.objects[entry].restore_state(snapshot.objects[key])
        self.stage.steps, self.stage.gravity = snapshot.steps, snapshot.gravity
        self.stage.noise_key = snapshot.noise_key
        joints = {entry.key: part for entry, part in self.contents.joints.items()}
        loads = JointLoads(
            {joints[key]: reaction for key, reaction in snapshot.reactions.items()},
            {joints[key]: float(effort) for key, effort in snapshot.efforts.items()},
        )
        self.stage.set_state(dict(zip(self.contents.members, snapshot.coordinates, strict=True)), loads)
        self._set_variations({entries[key]: each for key, each in snapshot.variations.items()})
        self.plugins.restore(snapshot.plugins)

    def find(self, target: Any) -> SceneObject:
        """A joint is meant only if no other object matches as well."""
        if not isinstance(target, str):
            return checks.refer(target, self.stage.objects, "an object")
        every = {**self.joints, **self.named}
        others = [name for name in checks.matches(target, every) if name in self.named]
        found: SceneObject = checks.look_up(target, self.named if others else every, "an object")
        return found

    def _set_variations(self, wanted: Mapping[Entry, Variation]) -> None:
        usual, before = Variation(), self.variations
        changed = [each for each in {**before, **wanted} if before.get(each, usual) != wanted.get(each, usual)]
        contents = self.contents
        parts: dict[Entry, Any] = (
            {**contents.bodies, **contents.joints, **contents.softs, **contents.fluids} if changed else {}
        )
        felt = [
            each for each in changed if each in parts and before.get(each, usual).felt != wanted.get(each, usual).felt
        ]
        if felt:
            self.stage.set_state(self.stage.state(), self.stage.loads())
        self.variations = wanted
        joints = (joint for joint in contents.joints if felt and not set(joint.ends).isdisjoint(felt))
        for entry in {*felt, *joints, *(contents.fluids.keys() & changed)}:  # a fluid's colour mixes into others
            retune(parts[entry], entry.spec, wanted.get(entry, usual))
        if any(before.get(each, usual)[4:] != wanted.get(each, usual)[4:] for each in changed):
            self.index_looks()

    def state_if_run(self) -> State | None:
        return self.stage.state() if self.stage.steps else None

    def with_file(
        self,
        contents: Contents,
        path: str | os.PathLike[str],
        colors: Mapping[str, Color],
        scale: float = 1.0,
        options: Mapping[str, Any] | None = None,
        state: State | None = None,
    ) -> Contents:
        """Does all the slow work of a load and changes nothing, so it may run beside a loop that is stepping.

        `state` is where things are, if the world has run.
        """
        was_collecting = gc.isenabled()
        gc.disable()  # each full collection would walk all that is read so far, and free none of it
        try:
            model = scaled_model(import_model(path, colors, options), scale)
            contents = contents.with_model(model, self.prefix, self.takes_hulls, has_run=state is not None)
            prepare_engine(contents.members)
            return contents.with_intersections(state or {}) if self.names_intersections else contents
        finally:
            if was_collecting:
                gc.enable()

    def without(self, model: str) -> Contents:
        if model not in self.models:
            hint = suggestion(str(model), self.models)
            raise NameLookupError(
                f"no loaded model is called {quote(str(model))}.{hint} Loaded: {listing(self.models, str(model))}."
            )
        return self.contents.without_model(model)

    @property
    def tree(self) -> Tree:
        self.known_tree = self.known_tree or Tree(self)
        return self.known_tree

    def adopt(self, contents: Contents) -> None:
        self._take_in(contents)
        self.on_change()
        self._tell_plugins()

    def _tell_plugins(self) -> None:
        models = {
            name: Model(name, tuple(self.objects[entry] for entry in entries if entry in self.objects))
            for name, entries in self.contents.models.items()
        }
        self.plugins.follow(models, self.contents.plugins)

    def warn_once(self, topic: str, text: str, *, is_warning: bool = True) -> None:
        if topic not in self._warned:
            self._warned.add(topic)
            _log.log(logging.WARNING if is_warning else logging.INFO, "%s", text)

    def _remount(self, contents: Contents, site: Site) -> None:
        for entry in (entry for entry in contents.entries if entry.is_remounted and entry not in self.objects):
            old = next(each for each in self.objects if key_of(each) == key_of(entry))
            each = self.objects[entry] = self.objects.pop(old)
            assert isinstance(each, Posed)
            each.remount(entry, site)
            self.variations = {entry if own is old else own: value for own, value in self.variations.items()}

    def _take_in(self, contents: Contents) -> None:
        site = Site(
            self.stage,
            contents.bodies,
            contents.joints,
            contents.softs,
            contents.ghosts,
            contents.rays,
            self._numbers,
            self._photograph,
            contents.fluids,
            self,
        )
        self._remount(contents, site)
        objects = {
            entry: self.objects.get(entry) or factory(entry, site)
            for entry in contents.entries
            if (factory := OBJECTS.get(entry.spec.kind))
        }
        self.stage.set_members(contents.members)
        if contents.floor_height and len(contents.models) > len(self.contents.models):
            self.stage.set_state(contents.with_floor_lowered(self.stage.state()))
        for entry in self.objects.keys() - objects.keys():
            self.objects[entry]._site_stage = None
            self._variables._forget(self.objects[entry])
        self.contents, self.objects = contents, objects
        self._index_objects()
        self.stage.objects, self.stage.mechanisms = list(objects.values()), contents.mechanisms
        self.stage.owners = {body.part: body for body in self._bodies.values()}
        touchable: list[RigidBody | SoftBody] = [*self._bodies.values(), *self._soft_bodies.values()]
        self.stage.touchable = {each.part: each for each in touchable}
        self.index_looks()
        self.known_tree = None
        self.stage.riders = riders_of(self.stage, self.tree) if contents.parents else None
        for owner in (each for each in objects.values() if isinstance(each, Channel | Custom)):
            with self._variables._owned_by(owner):
                owner.define_variables(self._variables)
        for notice in contents.notices:
            self.warn_once(notice.topic, notice.text, is_warning=notice.is_warning)

    def _index_objects(self) -> None:
        joints = {entry: each for entry, each in self.objects.items() if isinstance(each, Joint)}
        self._joints = {entry.name: joint for entry, joint in joints.items()}
        self.named = {entry.name: each for entry, each in self.objects.items() if entry not in joints}
        self._bodies = {name: each for name, each in self.named.items() if isinstance(each, RigidBody)}
        self._soft_bodies = {name: each for name, each in self.named.items() if isinstance(each, SoftBody)}
        self._fluids = {name: each for name, each in self.named.items() if isinstance(each, Fluid)}
        below = reported_joints(joints)
        sensing = defaultdict(list)
        for entry, joint in joints.items():
            for end in entry.ends if joint.part.spec.has_feedback else ():
                sensing[end].append(joint)
        for body in self._bodies.values():
            body.listed_joints = [joints[entry] for entry in below.get(body.scene_entry, ())]
            body.sensing_joints = sensing.get(body.scene_entry, ())

    def index_looks(self) -> None:
        placed = [each for each in self.named.values() if isinstance(each, RigidBody | Posed)]
        pieces = {piece: each for each in placed if isinstance(each, Posed) for piece in each.drawn_pieces}
        self.drawn = [*placed, *pieces, *self._soft_bodies.values(), *self._fluids.values()]
        indices: dict[object, int] = {each: index for index, each in enumerate(self.drawn)}
        models = {entry: model for model, entries in self.contents.models.items() for entry in entries}
        models |= {piece.scene_entry: models[owner.scene_entry] for piece, owner in pieces.items()}
        nodes = []
        for each in self.drawn:
            spec, variation = each.scene_entry.spec, self.variations.get(each.scene_entry, Variation())
            spec = varied(spec, variation) if isinstance(each, Mounted) else spec
            node = DrawnNode(each.node_number, each.name, models[each.scene_entry], spec, color=variation.color)
            if isinstance(each, CustomActuator):
                node = replace(node, spec=each._plain_spec, has_rods=each._draws)
            if isinstance(each, Posed):
                each.find_parent(placed)
                nodes.append(replace(node, parent=indices.get(each.parent_object)))
            else:
                joints = each.listed_joints if isinstance(each, RigidBody) else ()
                nodes.append(replace(node, joints=tuple(joint.part.spec for joint in joints)))
        self.looks = replace(self.looks, nodes=tuple(nodes))

    def local_poses(self) -> Array:
        self.stage.bodies()  # a new engine places the wheels
        rows = [
            self.stage.body(each.part)[:7] if isinstance(each, RigidBody) else sum(each.local_pose, ())
            for each in self.drawn
        ]
        return np.array(rows).reshape(-1, 7)

    def forms(self) -> Forms:
        return {
            each.node_number: each._form()
            for each in self.drawn
            if isinstance(each, SoftBody | Fluid) or (isinstance(each, CustomActuator) and each._draws)
        }

    def _photograph(self, camera: Any, wanted: Mapping[str, Any]) -> Any:
        poses, times = self.looks.world_poses(self.local_poses()), (self.time, time.time())
        return SERVICES["photography"](
            self, self.looks, poses, self.forms(), self.clouds.values(), self.drawn.index(camera), times, wanted
        )
