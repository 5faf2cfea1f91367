"""Arms: the joints and frames through which a robot offers the CRTK interface."""

from __future__ import annotations

from dataclasses import dataclass
from typing import ClassVar

from ambf_sim.description.adf.fields import Block, Value
from ambf_sim.description.specs.common import FileContext, ObjectSpec, Reference, read_common, reference
from ambf_sim.poses import Pose


@dataclass(frozen=True, kw_only=True, eq=False)
class ArmSpec(ObjectSpec):
    """Each location is in its own body's frame. The `jaw` joints share the opening equally."""

    kind: ClassVar[str] = "arm"

    base: Reference
    base_location: Pose
    tip: Reference
    tip_location: Pose
    joints: tuple[Reference, ...]
    jaw: tuple[Reference, ...]


def read_arm(block: Block, context: FileContext) -> ArmSpec:
    if not block.each("joints"):
        raise block.error("an arm needs its 'joints': a list of their identifiers, from the base to the tip.")
    return ArmSpec(
        **read_common(block, context),
        base=reference(block["base"]),
        base_location=block.get("base location", Value.pose, Pose()),
        tip=reference(block["tip"]),
        tip_location=block.get("tip location", Value.pose, Pose()),
        joints=tuple(map(reference, block.each("joints"))),
        jaw=tuple(map(reference, block.each("jaw"))),
    )
