"""Finding, or loading, what a device drives."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from typing import TypeVar

from ambf_sim.description.adf.model import ModelSpec
from ambf_sim.description.devices import DeviceSpec
from ambf_sim.description.layout import Entry, find, place_model
from ambf_sim.description.specs.bodies import BodySpec
from ambf_sim.description.specs.common import ObjectSpec, Reference
from ambf_sim.description.specs.soft_bodies import SoftBodySpec
from ambf_sim.errors import DescriptionError, NameLookupError, listing, quote, suggestion
from ambf_sim.poses import Pose
from ambf_sim.scene import checks
from ambf_sim.scene.bodies.rigid_body import RigidBody
from ambf_sim.scene.control.arm import Arm
from ambf_sim.scene.loading.contents import Contents, import_model
from ambf_sim.scene.objects import SceneObject
from ambf_sim.scene.stage import prepare_engine
from ambf_sim.scene.world import World

Named = TypeVar("Named", bound=SceneObject)


def _referred(wanted: Reference, candidates: Iterable[Named], noun: str) -> Named:
    try:
        return checks.refer(wanted.text, list(candidates), noun)
    except NameLookupError as error:
        raise DescriptionError(wanted.origin.describe(str(error))) from None


def _root_of(entries: tuple[Entry, ...], spec: DeviceSpec) -> tuple[BodySpec, list[str]]:
    """And any warning."""
    bodies = {each.key: each for each in entries if isinstance(each.spec, BodySpec)}
    warnings = []
    if wanted := spec.root_link:
        named = (each for each in bodies.values() if wanted.text in (each.spec.identifier, each.spec.name))
        if not (root := next(named, None) or find(wanted.text, bodies)):
            known = [each.spec.identifier for each in bodies.values()]
            problem = f"{quote(wanted.text)} is not one of the model's bodies: {listing(known)}."
            raise DescriptionError(wanted.origin.describe(problem + suggestion(wanted.text, known)))
    else:
        children = {each.ends[1] for each in entries if each.spec.kind == "joint"}
        if not (roots := [each for each in bodies.values() if each not in children]):
            raise DescriptionError(spec.origin.describe("its model has no body without a parent. Give a 'root link'."))
        root = roots[-1]
        if len(roots) > 1:
            problem = f"its model has several bodies with no parent, and {quote(root.spec.identifier)} is driven."
            warnings.append(spec.origin.describe(f"{problem} Choose one with 'root link'."))
    assert isinstance(root.spec, BodySpec)
    return root.spec, warnings


def _as_end_effector(model: ModelSpec, root: BodySpec, location: Pose | None) -> ModelSpec:
    shift = location.times(root.location.inverse()) if location else Pose()

    def changed(each: ObjectSpec) -> ObjectSpec:
        if each is root:
            return replace(
                root, name=f"simulated_device/{root.name}", passive=False, location=location or root.location
            )
        if isinstance(each, BodySpec):
            return replace(each, passive=True, location=shift.times(each.location))
        return replace(each, location=shift.times(each.location)) if isinstance(each, SoftBodySpec) else each

    return replace(model, objects=tuple(map(changed, model.objects)))


def with_end_effector(contents: Contents, spec: DeviceSpec, world: World) -> tuple[Contents, Entry]:
    """Adds the device's own model, and gives its root link."""
    assert spec.model
    model = import_model(spec.model, world.scene.colors)
    root, warnings = _root_of(place_model(model, contents.entries, world.scene.prefix).entries, spec)
    model = replace(_as_end_effector(model, root, spec.location), warnings=(*model.warnings, *warnings))
    contents = contents.with_model(model, world.scene.prefix, world.scene.takes_hulls)
    added = list(contents.models.values())[-1]
    return contents, next(each for each in added if each.spec.kind == root.kind and each.spec.origin == root.origin)


def target_of(spec: DeviceSpec, world: World) -> Arm | RigidBody:
    """The arm if the world has it, or else the root link. A failure changes nothing."""
    if spec.arm:
        try:
            return _referred(spec.arm, (each for each in world.scene.named.values() if isinstance(each, Arm)), "an arm")
        except DescriptionError:
            if not (spec.model or spec.root_link):
                raise
    if not spec.model:
        assert spec.root_link
        return _referred(spec.root_link, world.bodies.values(), "a body")
    contents, root = with_end_effector(world.scene.contents, spec, world)
    prepare_engine(contents.members)
    world.scene.adopt(contents)
    return world.bodies[root.name]
