"""What a World holds, as a value. A change makes a new one, so a change that fails leaves nothing behind."""

from __future__ import annotations

import os
from collections.abc import Container, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

from ambf_sim import library
from ambf_sim.description.adf.model import ModelSpec, read_model
from ambf_sim.description.extensions import PluginSpec
from ambf_sim.description.layout import Entry, PlacedModel, place_model
from ambf_sim.description.mimics import resolve_mimics
from ambf_sim.description.missing_meshes import refuse_falling_bodies
from ambf_sim.description.other_formats import refusal_of
from ambf_sim.description.specs.attachments import GhostSpec, VehicleSpec
from ambf_sim.description.specs.bodies import BodySpec
from ambf_sim.description.specs.common import Color, Extras, Reference
from ambf_sim.description.specs.fluids import FluidSpec
from ambf_sim.description.specs.joints import JointSpec
from ambf_sim.description.specs.scenery import MountedSpec
from ambf_sim.description.specs.sensors import MAX_RAYS, ForceTorqueSpec, RaySensorSpec
from ambf_sim.description.specs.shapes import MeshFile
from ambf_sim.description.specs.soft_bodies import SoftBodySpec
from ambf_sim.description.translation import Importer, translated_model
from ambf_sim.errors import DescriptionError, NameLookupError, Origin, quote
from ambf_sim.geometry.outlines import outline_of
from ambf_sim.geometry.ray_layouts import rays_of
from ambf_sim.geometry.solids import Solid, inertial_of, load_collision_meshes, solids_of
from ambf_sim.model.compiler.trees import MAX_TREE_SIZE
from ambf_sim.model.long_chains import Chain, Split, assembled_poses, split_off_chains
from ambf_sim.model.mechanisms import BodyPart, JointPart, Mechanism, mechanisms_of
from ambf_sim.parameters import settings_from
from ambf_sim.poses import Array, Pose
from ambf_sim.registry import IMPORTERS
from ambf_sim.scene.loading import floor
from ambf_sim.scene.loading.notices import Notice, intersections, misfits, native_code, orphans, unsupported
from ambf_sim.scene.loading.traits import Traits, traits_of
from ambf_sim.solvers.bullet.intersections import deep_intersections

if TYPE_CHECKING:
    from ambf_sim.solvers.fluid.fluid_part import FluidPart
    from ambf_sim.solvers.soft.soft_part import SoftPart

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Contents:
    """`models` maps each loaded file's name to its entries. `split` has the mechanisms that hold long chains.

    `parents` has the body that a body is under, and `plugins` each model's own. `floor` is the bundled one.
    """

    models: Mapping[str, tuple[Entry, ...]] = field(default_factory=dict)
    bodies: Mapping[Entry, BodyPart] = field(default_factory=dict)
    joints: Mapping[Entry, JointPart] = field(default_factory=dict)
    mechanisms: Sequence[Mechanism] = ()
    notices: tuple[Notice, ...] = ()
    ghosts: Mapping[Entry, Solid | None] = field(default_factory=dict)
    rays: Mapping[Entry, Array] = field(default_factory=dict)
    softs: Mapping[Entry, SoftPart] = field(default_factory=dict)
    split: Mapping[Mechanism, Split] = field(default_factory=dict)
    fluids: Mapping[Entry, FluidPart] = field(default_factory=dict)
    parents: Mapping[Entry, Entry] = field(default_factory=dict)
    plugins: Mapping[str, tuple[PluginSpec, ...]] = field(default_factory=dict)
    floor: BodyPart | None = None
    floor_height: float = 0.0

    @cached_property
    def entries(self) -> list[Entry]:
        return [entry for entries in self.models.values() for entry in entries]

    @cached_property
    def members(self) -> list[Mechanism | Chain | SoftPart | FluidPart]:
        """What has a state of its own."""
        rigid = (
            part for each in self.mechanisms for part in (self.split[each].members if each in self.split else [each])
        )
        return [*rigid, *self.softs.values(), *self.fluids.values()]

    @cached_property
    def traits(self) -> dict[tuple[str, str], Traits]:
        return {(entry.spec.kind, entry.key): traits_of(entry, self) for entry in self.entries}

    def with_model(
        self, model: ModelSpec, prefix: str = "", take_hulls: bool = False, *, has_run: bool = False
    ) -> Contents:
        placed = place_model(model, self.entries, prefix)
        refuse_falling_bodies(placed)
        warnings = list(placed.warnings)
        family = object() if model.ignores_collision else None
        bodies = {**self.bodies, **_body_parts(placed, family, take_hulls, warnings)}
        joints = {**self.joints, **_joint_parts(placed, bodies)}
        _check_vehicles((*self.entries, *placed.entries))
        ghosts = {**self.ghosts, **_ghost_solids(placed, take_hulls, warnings)}
        rays = _with_rays(self.rays, placed)
        mechanisms = self._compiled(bodies, joints, (*self.entries, *placed.entries))
        _check_mimics(mechanisms, {joints[entry] for entry in placed.entries if entry in joints})
        softs = {**self.softs, **_soft_parts(placed, family, bodies, mechanisms, warnings)}
        fluids = self.fluids
        if fluids or any(isinstance(entry.spec, FluidSpec) for entry in placed.entries):
            from ambf_sim.scene.bodies.fluid_loading import with_fluids

            fluids = with_fluids(fluids, placed, self.entries, family, mechanisms, list(softs.values()))
        warnings += (*misfits(mechanisms), *orphans(placed, self.entries))
        names = (model.path.stem + str(number or "") for number in range(len(self.models) + 1))
        name = next(name for name in names if name not in self.models)
        notices = (*self.notices, *(Notice(text, text) for text in warnings), *unsupported(model))
        contents = replace(
            self,
            models={**self.models, name: placed.entries},
            bodies=bodies,
            joints=joints,
            mechanisms=mechanisms,
            notices=notices,
            ghosts=ghosts,
            rays=rays,
            softs=softs,
            fluids=fluids,
            parents={**self.parents, **placed.parents},
            plugins={**self.plugins, name: model.extras.plugins},
            floor=self.floor or floor.bundled_floor(bodies[entry] for entry in placed.entries if entry in bodies),
        )
        # A floor that comes after the models must get below them all.
        arrivals = placed.entries if self.floor else contents.entries
        return contents._with_floor_below(arrivals, model, has_run=has_run)._with_chains()

    def with_intersections(self, state: Mapping[Any, Any], ignoring: Set[BodyPart] = frozenset()) -> Contents:
        """Warns of the newest model's bodies that start deep inside any. Members not in `state` are as at load."""
        entries = {body: entry for entry, body in self.bodies.items()}
        rigid = {each: state.get(each, each.initial) for each in self.members if isinstance(each, Mechanism)}
        new = {self.bodies[entry] for entry in list(self.models.values())[-1] if entry in self.bodies}
        depths = {pair: depth for pair, depth in deep_intersections(rigid, new).items() if ignoring.isdisjoint(pair)}
        return replace(self, notices=(*self.notices, *intersections(depths, entries, new)))

    def _with_floor_below(self, entries: Sequence[Entry], model: ModelSpec, *, has_run: bool) -> Contents:
        is_adf = IMPORTERS.get(model.path.suffix.lower()) is read_model
        if not (self.floor and (sinking := floor.height_below(self, entries, is_adf=is_adf, has_run=has_run))):
            return self
        lowered = replace(self, floor_height=sinking[0], notices=(*self.notices, sinking[1]))
        return replace(lowered, mechanisms=lowered._on_floor(self.mechanisms))

    def _on_floor(self, mechanisms: Iterable[Mechanism]) -> list[Mechanism]:
        return [
            floor.starting_at(each, self.floor_height) if each.bodies[0] is self.floor else each for each in mechanisms
        ]

    def with_floor_lowered(self, state: Mapping[Any, Any]) -> dict[Any, Any]:
        """A state of these members, with the floor no higher than they need it."""
        floors = (each for each in state if isinstance(each, Mechanism) and each.bodies[0] is self.floor)
        return {**state, **{each: floor.lowered(each, state[each], self.floor_height) for each in floors}}

    def with_parent(self, body: Entry, parent: Entry | None) -> Contents:
        others = {each: above for each, above in self.parents.items() if each is not body}
        return replace(self, parents=others | ({body: parent} if parent else {}))

    def remounted(self, old: Entry, parent: Entry | None, location: Pose) -> Contents:
        """For an object that is a pose on its parent."""
        assert isinstance(old.spec, MountedSpec)
        spec = replace(old.spec, location=location, parent=Reference(parent.key, old.spec.origin) if parent else None)
        new = replace(old, spec=spec, ends=(parent,) if old.ends and parent else (), is_remounted=True)

        def renamed(parts: Mapping[Entry, T]) -> dict[Entry, T]:
            return {new if entry is old else entry: part for entry, part in parts.items()}

        models = {name: tuple(new if e is old else e for e in entries) for name, entries in self.models.items()}
        return replace(self, models=models, ghosts=renamed(self.ghosts), rays=renamed(self.rays))._with_chains()

    def _with_chains(self) -> Contents:
        """A body that carries anything but joints stays in Bullet."""
        carriers = (end for each in self.entries if each not in self.joints for end in (*each.ends, *each.holders))
        kept = {self.bodies[end] for end in carriers if end in self.bodies}
        found = {each: split_off_chains(each, kept, self.split.get(each)) for each in self.mechanisms}
        return replace(self, split={each: split for each, split in found.items() if split})

    def _compiled(
        self, bodies: Mapping[Entry, BodyPart], joints: Mapping[Entry, JointPart], entries: Iterable[Entry]
    ) -> list[Mechanism]:
        sensed = {joints[entry.ends[1]] for entry in entries if isinstance(entry.spec, ForceTorqueSpec)}
        return self._on_floor(mechanisms_of(list(bodies.values()), list(joints.values()), self.mechanisms, sensed))

    def without_model(self, name: str) -> Contents:
        rest = self.without(self.models[name])
        return replace(rest, models={other: entries for other, entries in rest.models.items() if other != name})

    def without(self, leaving: Sequence[Entry]) -> Contents:
        """What cannot exist without them goes too, whichever file it is from."""
        gone, count = set(leaving), 0
        while count != len(gone):
            count = len(gone)
            gone.update(e for e in self.entries if not gone.isdisjoint(e.ends) or self.parents.get(e) in gone)

        def kept(parts: Mapping[Entry, T]) -> dict[Entry, T]:
            return {entry: part for entry, part in parts.items() if entry not in gone}

        models = {name: tuple(e for e in entries if e not in gone) for name, entries in self.models.items()}
        bodies, joints = kept(self.bodies), kept(self.joints)
        mechanisms = self._compiled(bodies, joints, (entry for entry in self.entries if entry not in gone))
        has_floor = self.floor in bodies.values()
        return replace(
            self,
            models=models,
            bodies=bodies,
            joints=joints,
            mechanisms=mechanisms,
            ghosts=kept(self.ghosts),
            rays=kept(self.rays),
            softs=kept(self.softs),
            fluids=kept(self.fluids),
            parents=kept(self.parents),
            floor=self.floor if has_floor else None,
            floor_height=self.floor_height if has_floor else 0.0,
        )._with_chains()

    def with_notices(self, warnings: Sequence[str], extras: Extras, origin: Origin) -> Contents:
        added = (*(Notice(text, text) for text in warnings), *native_code(extras, origin))
        return replace(self, notices=self.notices + added)


def import_model(
    path: str | os.PathLike[str], colors: Mapping[str, Color], options: Mapping[str, Any] | None = None
) -> ModelSpec:
    path = library.locate(path)
    try:
        importer: Any = IMPORTERS[path.suffix.lower() if path.is_file() else ".yaml"]
    except (NameLookupError, OSError) as error:
        raise DescriptionError(Origin(path).describe(refusal_of(path) or str(error))) from None
    settings = settings_from(getattr(importer, "parameters", {}), options or {}, f"a {path.suffix} file")
    if Importer in getattr(importer, "__mro__", ()):
        return translated_model(importer().translate(path, settings), path)
    model: ModelSpec = importer(path, colors)
    return model


def _body_parts(placed: PlacedModel, family: object, take_hulls: bool, warnings: list[str]) -> dict[Entry, BodyPart]:
    specs = {entry: entry.spec for entry in placed.entries if isinstance(entry.spec, BodySpec)}
    meshes = load_collision_meshes(specs.values(), warnings.append)
    solids = solids_of(specs.values(), meshes, take_hulls, warnings.append)
    outlines = {path: outline_of(mesh.vertices) for path, mesh in meshes.items()}

    def part_of(spec: BodySpec) -> BodyPart:
        files = spec.collision, *(part.geometry for part in spec.collision_parts)
        outline = sum((outlines.get(each.path, ()) for each in files if isinstance(each, MeshFile)), ())
        gravity = spec.gravity or placed.spec.gravity
        return BodyPart(spec, inertial_of(spec, meshes), solids[spec], gravity, family, outline)

    return {entry: part_of(spec) for entry, spec in specs.items()}


def _joint_parts(placed: PlacedModel, bodies: Mapping[Entry, BodyPart]) -> dict[Entry, JointPart]:
    joints = {
        entry: JointPart(entry.spec, bodies[entry.ends[0]], bodies[entry.ends[1]])
        for entry in placed.entries
        if isinstance(entry.spec, JointSpec)
    }
    for entry, (leader, ratio, offset) in resolve_mimics(placed.entries).items():
        joints[entry] = replace(joints[entry], follows=(joints[leader], ratio, offset))
    return joints


def _check_mimics(mechanisms: Sequence[Mechanism], new: Container[JointPart]) -> None:
    for mechanism in mechanisms:
        geared = {each.follower.edge for each in mechanism.plan.couplings}
        for number, joint in enumerate(mechanism.joints):
            if joint.follows and number not in geared and (joint in new or joint.follows[0] in mechanism.joints):
                problem = (
                    f"it cannot follow {quote(joint.follows[0].spec.name)}. The two must hang from one base, "
                    f"and in a tree of over {MAX_TREE_SIZE} links they must be on one small branch."
                )
                raise DescriptionError(joint.spec.origin.describe(problem))


def _soft_parts(
    placed: PlacedModel,
    family: object,
    bodies: Mapping[Entry, BodyPart],
    mechanisms: Sequence[Mechanism],
    warnings: list[str],
) -> dict[Entry, SoftPart]:
    specs = {entry: entry.spec for entry in placed.entries if isinstance(entry.spec, SoftBodySpec)}
    if not specs:
        return {}
    from ambf_sim.solvers.soft.pace import slowness
    from ambf_sim.solvers.soft.soft_part import soft_part
    from ambf_sim.solvers.soft.units import unit_doubts

    holders = {bodies[each] for entry in specs for each in entry.holders}
    holding = (assembled_poses(each) for each in mechanisms if not holders.isdisjoint(each.bodies))
    placings = {body: (body, pose) for poses in holding for body, pose in poses.items()}
    parts = {
        entry: soft_part(spec, [placings[bodies[each]] for each in entry.holders], placed.spec.gravity, family)
        for entry, spec in specs.items()
    }
    warnings += (text for part in parts.values() for text in (*unit_doubts(part), *slowness(part)))
    return parts


def _ghost_solids(placed: PlacedModel, take_hulls: bool, warnings: list[str]) -> dict[Entry, Solid | None]:
    specs = {entry: entry.spec.as_body for entry in placed.entries if isinstance(entry.spec, GhostSpec)}
    solids = solids_of(
        specs.values(), load_collision_meshes(specs.values(), warnings.append), take_hulls, warnings.append
    )
    return {entry: solids[spec] for entry, spec in specs.items()}


def _with_rays(known: Mapping[Entry, Array], placed: PlacedModel) -> dict[Entry, Array]:
    rays, count = dict(known), sum(each.shape[1] for each in known.values())
    for entry in placed.entries:
        if isinstance(entry.spec, RaySensorSpec):
            rays[entry] = rays_of(entry.spec)
            count += rays[entry].shape[1]
            if count > MAX_RAYS:
                problem = f"its {rays[entry].shape[1]:,} rays take the world past the limit of {MAX_RAYS:,}."
                raise DescriptionError(entry.spec.origin.describe(problem))
    return rays


def _check_vehicles(entries: Sequence[Entry]) -> None:
    taken = {end for entry in entries if not isinstance(entry.spec, VehicleSpec) for end in entry.ends}
    vehicles = [entry for entry in entries if isinstance(entry.spec, VehicleSpec)]
    taken.update(vehicle.ends[0] for vehicle in vehicles)
    for vehicle in vehicles:
        (chassis, *wheels), describe = vehicle.ends, vehicle.spec.origin.describe
        if isinstance(chassis.spec, BodySpec) and not chassis.spec.mass:
            raise DescriptionError(describe(f"its chassis {quote(chassis.key)} is static. Give it a mass."))
        for wheel in wheels:
            if wheel in taken:
                problem = "has a joint, sensor or actuator, or another use. Each wheel needs a loose body of its own."
                raise DescriptionError(describe(f"{quote(wheel.key)} {problem}"))
            taken.add(wheel)
