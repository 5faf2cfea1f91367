"""What a World holds, as a value. A change makes a new one, so a change that fails leaves nothing behind."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from ambf_sim.description.bodies import BodySpec
from ambf_sim.description.common import Color, Extras
from ambf_sim.description.joints import JointSpec
from ambf_sim.description.layout import Entry, PlacedModel, place_model
from ambf_sim.description.model import ModelSpec
from ambf_sim.errors import DescriptionError, NameLookupError, Origin
from ambf_sim.geometry.solids import inertial_of, load_collision_meshes, solids_of
from ambf_sim.physics.parts import BodyPart, JointPart, Mechanism, mechanisms_of
from ambf_sim.registry import IMPORTERS, OBJECTS

_NOTICEABLE_MISFIT = 0.002  # m


@dataclass(frozen=True)
class Notice:
    """A warning. Of those with the same topic, a World gives only the first."""

    topic: str
    text: str


@dataclass(frozen=True, eq=False)
class Contents:
    """`models` maps each loaded file's name to its entries."""

    models: Mapping[str, tuple[Entry, ...]] = field(default_factory=dict)
    bodies: Mapping[Entry, BodyPart] = field(default_factory=dict)
    joints: Mapping[Entry, JointPart] = field(default_factory=dict)
    mechanisms: Sequence[Mechanism] = ()
    notices: tuple[Notice, ...] = ()

    @cached_property
    def entries(self) -> list[Entry]:
        return [entry for entries in self.models.values() for entry in entries]

    def with_model(self, model: ModelSpec, prefix: str = "", take_hulls: bool = False) -> Contents:
        placed = place_model(model, self.entries, prefix)
        warnings = list(placed.warnings)
        bodies = {**self.bodies, **_body_parts(placed, take_hulls, warnings)}
        joints = dict(self.joints)
        for entry in placed.entries:
            if isinstance(entry.spec, JointSpec):
                joints[entry] = JointPart(entry.spec, bodies[entry.ends[0]], bodies[entry.ends[1]])
        mechanisms = mechanisms_of(list(bodies.values()), list(joints.values()), self.mechanisms)
        warnings += _misfits(mechanisms)
        names = (model.path.stem + str(number or "") for number in range(len(self.models) + 1))
        name = next(name for name in names if name not in self.models)
        notices = (*self.notices, *(Notice(text, text) for text in warnings), *_unsupported(model))
        return Contents({**self.models, name: placed.entries}, bodies, joints, mechanisms, notices)

    def without_model(self, name: str) -> Contents:
        rest = self.without(self.models[name])
        return replace(rest, models={other: entries for other, entries in rest.models.items() if other != name})

    def without(self, leaving: Sequence[Entry]) -> Contents:
        """The joints of these bodies go too, whichever file they are from."""
        gone = set(leaving)
        gone.update(joint for joint in self.joints if gone.intersection(joint.ends))
        models = {name: tuple(e for e in entries if e not in gone) for name, entries in self.models.items()}
        bodies = {entry: part for entry, part in self.bodies.items() if entry not in gone}
        joints = {entry: part for entry, part in self.joints.items() if entry not in gone}
        mechanisms = mechanisms_of(list(bodies.values()), list(joints.values()), self.mechanisms)
        return Contents(models, bodies, joints, mechanisms, self.notices)

    def with_notices(self, warnings: Sequence[str], extras: Extras, origin: Origin) -> Contents:
        added = (*(Notice(text, text) for text in warnings), *_native_code(extras, origin))
        return replace(self, notices=self.notices + added)


def import_model(path: str | os.PathLike[str], colors: Mapping[str, Color]) -> ModelSpec:
    path = Path(path)
    try:
        importer = IMPORTERS[path.suffix.lower() if path.is_file() else ".yaml"]
    except (NameLookupError, OSError) as error:
        raise DescriptionError(Origin(path).describe(str(error))) from None
    model: ModelSpec = importer(path, colors)
    return model


def _body_parts(placed: PlacedModel, take_hulls: bool, warnings: list[str]) -> dict[Entry, BodyPart]:
    specs = {entry: entry.spec for entry in placed.entries if isinstance(entry.spec, BodySpec)}
    meshes = load_collision_meshes(specs.values(), warnings.append)
    solids = solids_of(specs.values(), meshes, take_hulls, warnings.append)
    family = object() if placed.spec.ignores_collision else None
    return {
        entry: BodyPart(spec, inertial_of(spec, meshes), solids[spec], spec.gravity or placed.spec.gravity, family)
        for entry, spec in specs.items()
    }


def _misfits(mechanisms: Sequence[Mechanism]) -> Iterator[str]:
    for mechanism in mechanisms:
        for loop in mechanism.plan.loops:
            if loop.misfit > _NOTICEABLE_MISFIT:
                problem = (
                    f"its loop misses closing by {loop.misfit * 1e3:.1f} mm. Check the pivots and limits around it."
                )
                yield mechanism.joints[loop.edge].spec.origin.describe(problem)


def _native_code(extras: Extras, origin: Origin) -> Iterator[Notice]:
    for plugin in extras.plugins:
        yield Notice(f"plugin {plugin}", origin.describe(f"C++ plugins cannot be loaded; going on without {plugin!r}."))
    if extras.has_shaders:
        yield Notice(
            "shaders", origin.describe("custom GLSL shaders cannot be loaded, so the plain materials are drawn.")
        )


def _unsupported(model: ModelSpec) -> Iterator[Notice]:
    yield from _native_code(model.extras, Origin(model.path))
    for spec in model.objects:
        yield from _native_code(spec.extras, spec.origin)
        if OBJECTS.get(spec.kind) is None:
            missing = f"{spec.kind} blocks are read but not simulated in this version."
            yield Notice(spec.kind, spec.origin.describe(missing))
