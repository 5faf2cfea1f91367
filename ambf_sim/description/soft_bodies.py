"""Soft bodies."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar

from ambf_sim.description.bodies import DEFAULT_MARGIN, read_groups
from ambf_sim.description.common import FileContext, ObjectSpec, Reference, read_common, reference
from ambf_sim.description.fields import Block, Value
from ambf_sim.description.shapes import Appearance, Geometry, read_appearance, read_collision
from ambf_sim.poses import Pose, Vector

_COEFFICIENTS = (
    *("kLST", "kAST", "kVST", "kDP", "kDF", "kMT", "kPR", "kVC", "kDG", "kLF", "kVCF", "kCHR", "kKHR", "kSHR", "kAHR"),
    *("kSRHR_CL", "kSKHR_CL", "kSSHR_CL", "kSR_SPLT_CL", "kSK_SPLT_CL", "kSS_SPLT_CL", "maxvolume", "timescale"),
)
_COUNTS = ("piterations", "viterations", "diterations", "citerations", "bending constraint", "clusters", "flags")


@dataclass(frozen=True)
class Anchor:
    """Nodes tied to a rigid body: where they are at load, or at an offset in its inertial frame."""

    parent: Reference
    nodes: tuple[tuple[int, Vector | None], ...]


@dataclass(frozen=True, kw_only=True, eq=False)
class SoftBodySpec(ObjectSpec):
    """`config` holds the solver's numbers that the file gives, under their ADF keys."""

    kind: ClassVar[str] = "soft body"

    mass: float
    location: Pose
    collision: Geometry
    margin: float
    groups: frozenset[int]
    config: Mapping[str, float]
    fixed_nodes: tuple[int, ...]
    anchors: tuple[Anchor, ...]
    appearance: Appearance


def _anchor(block: Block) -> Anchor:
    placed = [item.block() for item in block.each("nodes with offset")]
    return Anchor(
        reference(block["parent"]),
        (
            *((item.integer(), None) for item in block.each("nodes")),
            *((item["node"].integer(), item["offset"].xyz()) for item in placed),
        ),
    )


def read_soft_body(block: Block, context: FileContext) -> SoftBodySpec:
    block.accept("inertial offset", "gravity", "friction", "damping", "restitution", "randomize constraints")
    config = block.child("config")
    config.accept("cutting", "margin", "bending constraints", *(key for key in config.keys() if "=" in key))
    return SoftBodySpec(
        **read_common(block, context),
        mass=block.get("mass", Value.non_negative, 1.0),
        location=block.get("location", Value.pose, Pose()),
        collision=read_collision(block, context, Pose()),
        margin=block.get("collision margin", Value.non_negative, DEFAULT_MARGIN),
        groups=read_groups(block),
        config={
            **{key: value.number() for key in _COEFFICIENTS if (value := config.find(key))},
            **{key: value.integer() for key in _COUNTS if (value := config.find(key))},
        },
        fixed_nodes=tuple(item.integer() for item in config.each("fixed nodes")),
        anchors=tuple(_anchor(item.block()) for item in config.each("anchors")),
        appearance=read_appearance(block, context),
    )
