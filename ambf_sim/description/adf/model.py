"""Model files."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from ambf_sim.description.adf.fields import Block, Document, Value
from ambf_sim.description.specs.arms import read_arm
from ambf_sim.description.specs.attachments import read_actuator, read_ghost, read_vehicle
from ambf_sim.description.specs.bodies import read_body
from ambf_sim.description.specs.channels import read_channel
from ambf_sim.description.specs.common import Color, Extras, FileContext, ObjectSpec, read_extras
from ambf_sim.description.specs.fluids import read_fluid
from ambf_sim.description.specs.joints import read_joint
from ambf_sim.description.specs.scenery import read_camera, read_light, read_point_cloud, read_volume
from ambf_sim.description.specs.sensors import read_sensor
from ambf_sim.description.specs.soft_bodies import read_soft_body
from ambf_sim.errors import listing, nearest, quote
from ambf_sim.poses import Vector

MAX_OBJECTS = 20_000

READERS: dict[str, Callable[[Block, FileContext], ObjectSpec]] = {
    "bodies": read_body,
    "soft bodies": read_soft_body,
    "fluids": read_fluid,
    "joints": read_joint,
    "ghost objects": read_ghost,
    "sensors": read_sensor,
    "actuators": read_actuator,
    "vehicles": read_vehicle,
    "arms": read_arm,
    "channels": read_channel,
    "cameras": read_camera,
    "lights": read_light,
    "volumes": read_volume,
    "point clouds": read_point_cloud,
}
HABITUAL_HEADER_KEYS = (
    *("enclosure size", "conversion factor", "camera", "sensor", "randomize constraints", "joint erp", "joint cfm"),
    *("controller", "friction", "range", "visiblity", "cam common configs"),
)


@dataclass(frozen=True, kw_only=True)
class ModelSpec:
    """A model file.

    Attributes:
        objects: The listed blocks, in the order in which they are created.
        top_level_keys: Among them, the identifiers of blocks that no list names.
        missing_collisions: By identifier, the error for a body that cannot do without its missing collision mesh.
    """

    path: Path
    objects: tuple[ObjectSpec, ...]
    ignores_collision: bool = False
    gravity: Vector | None = None
    extras: Extras = Extras()
    top_level_keys: frozenset[str] = frozenset()
    warnings: tuple[str, ...] = ()
    missing_collisions: Mapping[str, str] = field(default_factory=dict)


def read_objects(root: Block, context: FileContext, *lists: str) -> tuple[ObjectSpec, ...]:
    count = sum(len(root.each(key)) for key in lists)
    if count > MAX_OBJECTS:
        raise root.error(f"lists {count:,} objects; the limit is {MAX_OBJECTS:,}.")
    return tuple(READERS[key](block, context) for key in lists for block in root.listed(key))


def _require_a_list(root: Block) -> None:
    if any(key in root for key in (*READERS, "plugins")):
        return
    if "multibody configs" in root:
        raise root.error("is a launch file, not a model. Give it to --launch_file or World.load_launch.")
    for key in root.keys():
        if meant := nearest(key, READERS, cutoff=0.7):
            raise (root.find(key) or root).error(
                f"unknown key, and the file lists no objects. Did you mean {quote(meant)}?"
            )
    raise root.error(f"lists no objects. A model file needs one of {listing(READERS)}.")


def read_model(path: Path, colors: Mapping[str, Color] | None = None) -> ModelSpec:
    return model_of(Document(path, "an ADF model"), colors)


def model_of(document: Document, colors: Mapping[str, Color] | None = None) -> ModelSpec:
    root, path = document.root, document.root.origin.file
    _require_a_list(root)
    context = FileContext(
        namespace=root.get("namespace", Value.text, ""),
        visual_folder=root.get("high resolution path", Value.path, path.parent),
        collision_folder=root.get("low resolution path", Value.path, path.parent),
        colors=colors or {},
    )
    return ModelSpec(
        path=path,
        objects=read_objects(root, context, *READERS),
        ignores_collision=root.get("ignore inter-collision", Value.flag, False),
        gravity=root.optional("gravity", Value.xyz),
        extras=read_extras(root),
        top_level_keys=frozenset(root.keys()),
        warnings=document.finish(HABITUAL_HEADER_KEYS),
        missing_collisions=document.missing_collisions,
    )
