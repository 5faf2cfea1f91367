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

from ambf_sim.description.common import Color
from ambf_sim.description.launch import read_launch
from ambf_sim.description.layout import Entry, public_name, reported_joints
from ambf_sim.description.scaling import scaled_model
from ambf_sim.errors import CommandError, NameLookupError, Origin, listing, quote, suggestion
from ambf_sim.kinematics.solver import checked_frame
from ambf_sim.parameters import settings_from
from ambf_sim.poses import IDENTITY, NO_TURN, ZERO, Array, Numbers, Vector
from ambf_sim.registry import OBJECTS, SERVICES
from ambf_sim.scene import checks, moving
from ambf_sim.scene.channel import Channel
from ambf_sim.scene.clouds import with_cloud
from ambf_sim.scene.contents import Contents, import_model
from ambf_sim.scene.custom import Custom
from ambf_sim.scene.custom_actuator import CustomActuator
from ambf_sim.scene.fluid import Fluid
from ambf_sim.scene.graph import Node, Tree, node_of
from ambf_sim.scene.joint import Joint
from ambf_sim.scene.joint_set import JointSet
from ambf_sim.scene.kinematics import Kinematics
from ambf_sim.scene.looks import Cloud, Forms, Looks
from ambf_sim.scene.looks import Node as DrawnNode
from ambf_sim.scene.mounted import Mounted, Posed
from ambf_sim.scene.objects import SceneObject, Site
from ambf_sim.scene.plugin import Model, Plugin, named_class
from ambf_sim.scene.plugins import Plugins
from ambf_sim.scene.ray_batch import distances_along
from ambf_sim.scene.riders import riders_of
from ambf_sim.scene.rigid_body import RigidBody
from ambf_sim.scene.snapshots import Snapshot, as_snapshot, key_of, mounts_of, require_fit
from ambf_sim.scene.soft_body import SoftBody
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
        self._stage = Stage(checks.three(gravity, "gravity"), float(timestep))
        self._takes_hulls = hulls
        self._prefix = namespace
        self._name = public_name(namespace, "/ambf/env/World")
        self._colors: Mapping[str, Color] = {}
        self._contents = Contents()
        self._objects: dict[Entry, SceneObject] = {}
        self._named: dict[str, SceneObject] = {}
        self._bodies: dict[str, RigidBody] = {}
        self._soft_bodies: dict[str, SoftBody] = {}
        self._fluids: dict[str, Fluid] = {}
        self._joints: dict[str, Joint] = {}
        self._names_intersections = True  # not in a task, which places its models after it has loaded them
        self._warned: set[str] = set()
        self._numbers = itertools.count(1)
        self._drawn: list[RigidBody | Posed | SoftBody | Fluid] = []
        self._looks = Looks(takes_hulls=hulls)
        self._clouds: Mapping[str, Cloud] = {}
        self._variations: Mapping[Entry, Variation] = {}
        self._known_tree: Tree | None = None
        self._on_change: Callable[[], None] = lambda: None
        self._variables = variables_of(self._stage)
        self._plugins = Plugins(self, may_run_files=allow_plugins)

    def __enter__(self) -> World:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._plugins.close()
        self._stage.close()

    @property
    def time(self) -> float:
        """Simulated seconds."""
        return self._stage.steps * self._stage.timestep

    @property
    def timestep(self) -> float:
        return self._stage.timestep

    @property
    def gravity(self) -> Vector:
        return self._stage.gravity

    @property
    def models(self) -> list[str]:
        """The names of the loaded files, as `load` returned them."""
        return list(self._contents.models)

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
        return self._plugins.start(kind, name, checked, self, {}, is_outermost=True)

    def __getitem__(self, name: str) -> Any:
        """The object, other than a joint, with this name, or else the only one whose name contains it."""
        return checks.look_up(name, self._named, "an object")

    def __contains__(self, name: str) -> bool:
        return len(checks.matches(name, self._named)) == 1

    def load(self, path: str | os.PathLike[str], *, scale: float = 1.0, **options: Any) -> str:
        """Add a model file, and return the name by which `remove` knows it. A failed load changes nothing."""
        if not FACTORS[0] <= checks.finite(scale, "the scale") <= FACTORS[1]:
            raise CommandError(f"the scale must be from {FACTORS[0]:g} to {FACTORS[1]:g}, not {scale}.")
        contents = self._with_file(self._contents, path, self._colors, float(scale), options, self._state_if_run())
        self._adopt(contents)
        return list(contents.models)[-1]

    def load_launch(self, path: str | os.PathLike[str], indices: Iterable[int] = ()) -> None:
        """Add a launch file's world, with its gravity and floor, and the chosen entries of its menu."""
        if not isinstance(indices, Iterable):
            raise CommandError(f"the menu entries must be a list, such as [{indices!r}].")
        launch = read_launch(Path(path))
        files = [launch.entry(checks.count(index, "a menu index")) for index in indices]
        contents = self._contents.with_notices(launch.warnings, launch.extras, Origin(launch.path))
        if launch.world.environment:
            contents = self._with_file(contents, launch.world.environment, launch.colors)
        extras = launch.world.scenery.extras
        scenery = replace(launch.world.scenery, extras=replace(extras, plugins=()))
        if scenery.objects:
            contents = contents.with_model(scenery, self._prefix)
        else:
            contents = contents.with_notices(scenery.warnings, scenery.extras, Origin(scenery.path))
        for file in files:
            contents = self._with_file(contents, file, launch.colors)
        self._take_in(contents)
        self._stage.gravity, self._colors = launch.world.gravity, launch.colors
        self._looks = replace(self._looks, skybox=launch.world.skybox)
        self._name = public_name(self._prefix, launch.world.namespace, "/World")
        self._on_change()
        self._plugins.start_all(extras.plugins, self)
        self._tell_plugins()
        self._plugins.start_all(launch.extras.plugins, self, is_outermost=True)

    def remove(self, model: str) -> None:
        """Take out a loaded file, and the joints, sensors, actuators and vehicles that others attached to it."""
        self._adopt(self._without(model))

    def step(self, count: int = 1) -> None:
        """Advance by `count` time steps. Raises `DivergenceError` if the simulation blows up."""
        count = checks.count(count, "the number of steps")
        while count and self._plugins.stepping:
            self._stage.step(1)
            self._plugins.after_step(self.timestep)
            count -= 1
        self._stage.step(count)

    def reset(self, *, bodies_only: bool = False) -> None:
        """Put everything back where it was loaded, at rest. Time runs on, and all commands but grasps stay."""
        for each in self._objects.values():
            if not (bodies_only and isinstance(each, Mounted)):
                each._reset()
        self._stage.set_state({member: member.initial for member in self._contents.members})
        if not bodies_only:
            self._plugins.reset()

    def release(self) -> None:
        """Drop every command."""
        for each in self._objects.values():
            (each.release if isinstance(each, CustomActuator) else each._release)()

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
        parts = next(each.joints for each in self._contents.mechanisms if end._part in each.bodies)
        own = [joint for joint in self._joints.values() if joint._part in parts]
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
        parts = {each._part for each in found}
        if (
            not found
            or len(parts) < len(found)
            or not any(parts <= {*each.joints} for each in self._contents.mechanisms)
        ):
            raise CommandError("a joint set needs one or more different joints, all of one mechanism.")
        return JointSet(found)

    def cast_rays(self, starts: Any, ends: Any, *, ignoring: Iterable[RigidBody] = ()) -> Array:
        """For rows of x, y, z: how far each ray goes before it hits something. Infinite without a hit."""
        return distances_along(self._stage, starts, ends, ignoring)

    def height_at(self, x: float, y: float) -> float | None:
        """The z of the highest height map at this place; None where there is none."""
        x, y = checks.finite(x, "x"), checks.finite(y, "y")
        heights = (body._height_at(x, y) for body in self._bodies.values())
        return max((height for height in heights if height is not None), default=None)

    def show_points(
        self, name: str, points: Any, *, parent: str | None = None, size: float | None = None, color: Any = None
    ) -> None:
        """Draw rows of x, y, z in the frame of the object `parent`, in place of the last points of this name."""
        self._clouds = with_cloud(self._clouds, self._named, name, points, parent=parent, size=size, color=color)

    def move(
        self, target: Any, shift: Numbers = ZERO, turn: Numbers = NO_TURN, *, along_with: Iterable[Any] = ()
    ) -> None:
        """At once, with all that is attached to it. `turn` is a quaternion, about its origin.

        Both are in world axes; for a camera or a light, in its parent's. `along_with` keep their places beside it.
        """
        if isinstance(along_with, str) or not isinstance(along_with, Iterable):
            raise CommandError(f"along_with must be a list, such as [{along_with!r}].")
        first, motion = self._find(target), checks.pose(shift, turn, "a move")
        if isinstance(first, Mounted) and not along_with:
            first.set_pose(first.position + motion.position, motion.times(first._pose).quaternion)
            return
        if not isinstance(first, moving.Movable):
            raise CommandError(f"{first.name} cannot be moved so. Move a body, or a camera or light by itself.")
        movable: list[moving.Movable] = [*self._stage.touchable.values(), *self._fluids.values()]
        bodies = [checks.refer(each, movable, "a body") for each in (first, *along_with)]
        moving.move(self._stage, self._contents, bodies, *motion)

    def vary(self, target: Any, **traits: Any) -> None:
        """Set factors on the file's `mass`, `friction`, `stiffness`, `viscosity` and the like, or a `color`."""
        entry = self._find(target)._entry
        fluids = [part.spec for part in self._contents.fluids.values()]
        variation = amended(self._variations.get(entry, Variation()), entry.spec, entry.name, traits, fluids)
        self._set_variations({**self._variations, entry: variation})

    def snapshot(self) -> Snapshot:
        """Save this moment. Going on from here and going on from `restore` give the same run, bit for bit."""
        self._restore(saved := self._capture())
        return saved

    def restore(self, snapshot: Snapshot | str | os.PathLike[str]) -> None:
        """Return to a saved moment, or the one in a file, with its time, commands and controller state."""
        snapshot = as_snapshot(snapshot)
        require_fit(snapshot, self.timestep, list(self._objects), self._contents)
        before = {each: each._save() for each in self._objects.values()}
        try:
            self._restore(snapshot)
        except (ValueError, TypeError, LookupError) as error:  # a file that was edited
            for each, saved in before.items():
                each._restore(saved)
            raise CommandError(f"the snapshot is damaged: {error}.") from error

    def _capture(self) -> Snapshot:
        stage, (reactions, efforts) = self._stage, self._stage.loads()
        return Snapshot(
            steps=stage.steps,
            timestep=stage.timestep,
            gravity=stage.gravity,
            objects={key_of(entry): each._save() for entry, each in self._objects.items()},
            structure=tuple(member.structure for member in self._contents.members),
            traits=self._contents.traits,
            coordinates=tuple(stage.state().values()),
            reactions={
                entry.key: reactions[part] for entry, part in self._contents.joints.items() if part in reactions
            },
            efforts={entry.key: efforts[part] for entry, part in self._contents.joints.items() if part in efforts},
            variations={key_of(entry): each for entry, each in self._variations.items() if entry in self._objects},
            noise_key=stage.noise_key,
            mounts=mounts_of(self._objects, self._contents.parents),
            plugins=self._plugins.save(),
        )

    def _restore(self, snapshot: Snapshot) -> None:
        entries = {key_of(entry): entry for entry in self._objects}
        for key, entry in entries.items():
            self._objects[entry]._restore(snapshot.objects[key])
        self._stage.steps, self._stage.gravity = snapshot.steps, snapshot.gravity
        self._stage.noise_key = snapshot.noise_key
        joints = {entry.key: part for entry, part in self._contents.joints.items()}
        loads = JointLoads(
            {joints[key]: reaction for key, reaction in snapshot.reactions.items()},
            {joints[key]: float(effort) for key, effort in snapshot.efforts.items()},
        )
        self._stage.set_state(dict(zip(self._contents.members, snapshot.coordinates, strict=True)), loads)
        self._set_variations({entries[key]: each for key, each in snapshot.variations.items()})
        self._plugins.restore(snapshot.plugins)

    def _find(self, target: Any) -> SceneObject:
        """A joint is meant only if no other object matches as well."""
        if not isinstance(target, str):
            return checks.refer(target, self._stage.objects, "an object")
        every = {**self.joints, **self._named}
        others = [name for name in checks.matches(target, every) if name in self._named]
        found: SceneObject = checks.look_up(target, self._named if others else every, "an object")
        return found

    def _set_variations(self, wanted: Mapping[Entry, Variation]) -> None:
        usual, before = Variation(), self._variations
        changed = [each for each in {**before, **wanted} if before.get(each, usual) != wanted.get(each, usual)]
        contents = self._contents
        parts: dict[Entry, Any] = (
            {**contents.bodies, **contents.joints, **contents.softs, **contents.fluids} if changed else {}
        )
        felt = [
            each for each in changed if each in parts and before.get(each, usual).felt != wanted.get(each, usual).felt
        ]
        if felt:
            self._stage.set_state(self._stage.state(), self._stage.loads())
        self._variations = wanted
        joints = (joint for joint in contents.joints if felt and not set(joint.ends).isdisjoint(felt))
        for entry in {*felt, *joints, *(contents.fluids.keys() & changed)}:  # a fluid's colour mixes into others
            retune(parts[entry], entry.spec, wanted.get(entry, usual))
        if any(before.get(each, usual)[4:] != wanted.get(each, usual)[4:] for each in changed):
            self._index_looks()

    def _state_if_run(self) -> State | None:
        return self._stage.state() if self._stage.steps else None

    def _with_file(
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
            contents = contents.with_model(model, self._prefix, self._takes_hulls, has_run=state is not None)
            prepare_engine(contents.members)
            return contents.with_intersections(state or {}) if self._names_intersections else contents
        finally:
            if was_collecting:
                gc.enable()

    def _without(self, model: str) -> Contents:
        if model not in self.models:
            hint = suggestion(str(model), self.models)
            raise NameLookupError(
                f"no loaded model is called {quote(str(model))}.{hint} Loaded: {listing(self.models, str(model))}."
            )
        return self._contents.without_model(model)

    @property
    def _tree(self) -> Tree:
        self._known_tree = self._known_tree or Tree(self)
        return self._known_tree

    def _adopt(self, contents: Contents) -> None:
        self._take_in(contents)
        self._on_change()
        self._tell_plugins()

    def _tell_plugins(self) -> None:
        models = {
            name: Model(name, tuple(self._objects[entry] for entry in entries if entry in self._objects))
            for name, entries in self._contents.models.items()
        }
        self._plugins.follow(models, self._contents.plugins)

    def _warn_once(self, topic: str, text: str, *, is_warning: bool = True) -> None:
        if topic not in self._warned:
            self._warned.add(topic)
            _log.log(logging.WARNING if is_warning else logging.INFO, "%s", text)

    def _remount(self, contents: Contents, site: Site) -> None:
        for entry in (entry for entry in contents.entries if entry.is_remounted and entry not in self._objects):
            old = next(each for each in self._objects if key_of(each) == key_of(entry))
            each = self._objects[entry] = self._objects.pop(old)
            assert isinstance(each, Posed)
            each._remount(entry, site)
            self._variations = {entry if own is old else own: value for own, value in self._variations.items()}

    def _take_in(self, contents: Contents) -> None:
        site = Site(
            self._stage,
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
            entry: self._objects.get(entry) or factory(entry, site)
            for entry in contents.entries
            if (factory := OBJECTS.get(entry.spec.kind))
        }
        self._stage.set_members(contents.members)
        if contents.floor_height and len(contents.models) > len(self._contents.models):
            self._stage.set_state(contents.with_floor_lowered(self._stage.state()))
        for entry in self._objects.keys() - objects.keys():
            self._objects[entry]._site_stage = None
            self._variables._forget(self._objects[entry])
        self._contents, self._objects = contents, objects
        self._index_objects()
        self._stage.objects, self._stage.mechanisms = list(objects.values()), contents.mechanisms
        self._stage.owners = {body._part: body for body in self._bodies.values()}
        touchable: list[RigidBody | SoftBody] = [*self._bodies.values(), *self._soft_bodies.values()]
        self._stage.touchable = {each._part: each for each in touchable}
        self._index_looks()
        self._known_tree = None
        self._stage.riders = riders_of(self._stage, self._tree) if contents.parents else None
        for owner in (each for each in objects.values() if isinstance(each, Channel | Custom)):
            with self._variables._owned_by(owner):
                owner._define(self._variables)
        for notice in contents.notices:
            self._warn_once(notice.topic, notice.text, is_warning=notice.is_warning)

    def _index_objects(self) -> None:
        joints = {entry: each for entry, each in self._objects.items() if isinstance(each, Joint)}
        self._joints = {entry.name: joint for entry, joint in joints.items()}
        self._named = {entry.name: each for entry, each in self._objects.items() if entry not in joints}
        self._bodies = {name: each for name, each in self._named.items() if isinstance(each, RigidBody)}
        self._soft_bodies = {name: each for name, each in self._named.items() if isinstance(each, SoftBody)}
        self._fluids = {name: each for name, each in self._named.items() if isinstance(each, Fluid)}
        below = reported_joints(joints)
        sensing = defaultdict(list)
        for entry, joint in joints.items():
            for end in entry.ends if joint._part.spec.has_feedback else ():
                sensing[end].append(joint)
        for body in self._bodies.values():
            body._joints = [joints[entry] for entry in below.get(body._entry, ())]
            body._sensing_joints = sensing.get(body._entry, ())

    def _index_looks(self) -> None:
        placed = [each for each in self._named.values() if isinstance(each, RigidBody | Posed)]
        pieces = {piece: each for each in placed if isinstance(each, Posed) for piece in each._pieces}
        self._drawn = [*placed, *pieces, *self._soft_bodies.values(), *self._fluids.values()]
        indices: dict[object, int] = {each: index for index, each in enumerate(self._drawn)}
        models = {entry: model for model, entries in self._contents.models.items() for entry in entries}
        models |= {piece._entry: models[owner._entry] for piece, owner in pieces.items()}
        nodes = []
        for each in self._drawn:
            spec, variation = each._entry.spec, self._variations.get(each._entry, Variation())
            spec = varied(spec, variation) if isinstance(each, Mounted) else spec
            node = DrawnNode(each._number, each.name, models[each._entry], spec, color=variation.color)
            if isinstance(each, CustomActuator):
                node = replace(node, spec=each._plain_spec, has_rods=each._draws)
            if isinstance(each, Posed):
                each._attach(placed)
                nodes.append(replace(node, parent=indices.get(each._parent)))
            else:
                joints = each._joints if isinstance(each, RigidBody) else ()
                nodes.append(replace(node, joints=tuple(joint._part.spec for joint in joints)))
        self._looks = replace(self._looks, nodes=tuple(nodes))

    def _local_poses(self) -> Array:
        self._stage.bodies()  # a new engine places the wheels
        rows = [
            self._stage.body(each._part)[:7] if isinstance(each, RigidBody) else sum(each._pose, ())
            for each in self._drawn
        ]
        return np.array(rows).reshape(-1, 7)

    def _forms(self) -> Forms:
        return {
            each._number: each._form()
            for each in self._drawn
            if isinstance(each, SoftBody | Fluid) or (isinstance(each, CustomActuator) and each._draws)
        }

    def _photograph(self, camera: Any, wanted: Mapping[str, Any]) -> Any:
        poses, times = self._looks.world_poses(self._local_poses()), (self.time, time.time())
        return SERVICES["photography"](
            self, self._looks, poses, self._forms(), self._clouds.values(), self._drawn.index(camera), times, wanted
        )
