"""A model as an input device's own end-effector: hidden but for its root, and put where the device starts."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

from ambf_sim.description.adf.model import ModelSpec
from ambf_sim.description.specs.bodies import BodySpec
from ambf_sim.description.specs.common import ObjectSpec
from ambf_sim.description.specs.soft_bodies import SoftBodySpec
from ambf_sim.errors import DescriptionError, Origin, quote
from ambf_sim.poses import Pose


class EndEffector(NamedTuple):
    """`root` is a body's identifier."""

    root: str
    location: Pose | None


def as_end_effector(model: ModelSpec, effector: EndEffector) -> ModelSpec:
    bodies = (each for each in model.objects if isinstance(each, BodySpec))
    if (root := next((each for each in bodies if each.identifier == effector.root), None)) is None:
        raise DescriptionError(Origin(model.path).describe(f"it has no body {quote(effector.root)}."))
    location = effector.location or root.location
    shift = location.times(root.location.inverse()) if effector.location else Pose()

    def changed(each: ObjectSpec) -> ObjectSpec:
        if each is root:
            return replace(root, name=f"simulated_device/{root.name}", passive=False, location=location)
        if isinstance(each, BodySpec):
            return replace(each, passive=True, location=shift.times(each.location))
        return replace(each, location=shift.times(each.location)) if isinstance(each, SoftBodySpec) else each

    return replace(model, objects=tuple(map(changed, model.objects)))
