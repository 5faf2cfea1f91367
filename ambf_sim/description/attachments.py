"""What is attached to rigid bodies: sensors, actuators, ghost objects and vehicles."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, NamedTuple

from ambf_sim.description.bodies import DEFAULT_MARGIN, read_groups
from ambf_sim.description.common import FileContext, ObjectSpec, Reference, read_common, reference
from ambf_sim.description.fields import Block, Value
from ambf_sim.description.shapes import Appearance, Geometry, locate_mesh, read_appearance, read_collision
from ambf_sim.poses import ZERO, Pose, Vector


class Ray(NamedTuple):
    offset: Vector
    direction: Vector


class RayFan(NamedTuple):
    resolution: int
    horizontal_angle: float
    vertical_angle: float
    start_offset: float


@dataclass(frozen=True, kw_only=True)
class Resistance:
    stiffness: float
    static_friction: float
    friction_damping: float
    dynamic_friction: float
    is_variable: bool
    slip_distance: float


@dataclass(frozen=True, kw_only=True, eq=False)
class SensorSpec(ObjectSpec):
    """`rays` is a list, a fan, or a mesh with one ray for each triangle."""

    kind: ClassVar[str] = "sensor"

    type: str
    parent: Reference
    location: Pose
    range: float
    rays: tuple[Ray, ...] | RayFan | Path | None
    resistance: Resistance
    distance_threshold: float
    reports_contact_details: bool
    visible: bool
    visible_size: float


@dataclass(frozen=True, kw_only=True, eq=False)
class ActuatorSpec(ObjectSpec):
    kind: ClassVar[str] = "actuator"

    type: str
    parent: Reference
    location: Pose
    visible: bool
    visible_size: float


@dataclass(frozen=True, kw_only=True, eq=False)
class GhostSpec(ObjectSpec):
    kind: ClassVar[str] = "ghost object"

    parent: Reference | None
    location: Pose
    collision: Geometry
    margin: float
    groups: frozenset[int]
    appearance: Appearance


@dataclass(frozen=True, kw_only=True)
class Wheel:
    body: Reference | None
    mesh: Path | None
    offset: Vector
    down: Vector
    axle: Vector
    radius: float
    stiffness: float
    damping: float
    compression: float
    rest_length: float
    friction: float
    roll_influence: float
    is_front: bool
    steering_limits: tuple[float, float]
    max_engine_power: float
    max_brake_power: float


@dataclass(frozen=True, kw_only=True, eq=False)
class VehicleSpec(ObjectSpec):
    kind: ClassVar[str] = "vehicle"

    chassis: Reference
    wheels: tuple[Wheel, ...]


def _rays(block: Block, context: FileContext) -> tuple[Ray, ...] | RayFan | Path | None:
    array, mesh, fan = block.each("array"), block.find("mesh"), block.optional("parametric", Value.block)
    direction = block.optional("direction", Value.xyz)
    if array:
        return tuple(
            Ray(item.block().get("offset", Value.xyz, ZERO), item.block()["direction"].xyz()) for item in array
        )
    if mesh:
        return locate_mesh(mesh, [context.visual_folder, block.origin.file.parent], "this sensor has no rays")
    if fan:
        angles = fan["horizontal angle"].number(), fan["vertical angle"].number()
        return RayFan(fan["resolution"].integer(), *angles, fan.get("start offset", Value.number, 0.0))
    return (Ray(ZERO, direction),) if direction else None


def _pose_or_point(value: Value) -> Pose:
    """Early files give a sensor's location as a bare point."""
    return Pose(value.xyz()) if "x" in value.block() else value.pose()


def read_sensor(block: Block, context: FileContext) -> SensorSpec:
    block.accept("contact damping", "variable", "transparency", "collision group")
    friction = block.child("friction")
    return SensorSpec(
        **read_common(block, context),
        type=block["type"].choice({name: name for name in ("proximity", "resistance", "contact")}),
        parent=reference(block["parent"]),
        location=block.get("location", _pose_or_point, Pose()),
        range=block.get("range", Value.non_negative, 0.5),
        rays=_rays(block, context),
        resistance=Resistance(
            stiffness=block.get("contact stiffness", Value.number, 0.0),
            static_friction=friction.get("static", Value.number, 0.0),
            friction_damping=friction.get("damping", Value.number, 0.1),
            dynamic_friction=friction.get("dynamic", Value.number, 0.0),
            is_variable=friction.get("variable", Value.flag, False),
            slip_distance=block.get("contact area", Value.number, 0.1),
        ),
        distance_threshold=block.get("distance threshold", Value.number, 0.0),
        reports_contact_details=block.get("process contact details", Value.flag, True),
        visible=block.get("visible", Value.flag, False),
        visible_size=block.get("visible size", Value.number, 0.02),
    )


def read_actuator(block: Block, context: FileContext) -> ActuatorSpec:
    block.accept("max impulse", "tau")
    return ActuatorSpec(
        **read_common(block, context),
        type=block["type"].choice({"constraint": "constraint"}),
        parent=reference(block["parent"]),
        location=block.get("location", Value.pose, Pose()),
        visible=block.get("visible", Value.flag, False),
        visible_size=block.get("visible size", Value.number, 0.02),
    )


def read_ghost(block: Block, context: FileContext) -> GhostSpec:
    block.accept("collision group", "transparency", "mass", "inertial offset")
    return GhostSpec(
        **read_common(block, context),
        parent=block.optional("parent", reference),
        location=block.get("location", Value.pose, Pose()),
        collision=read_collision(block, context, Pose()),
        margin=block.get("collision margin", Value.non_negative, DEFAULT_MARGIN),
        groups=read_groups(block),
        appearance=read_appearance(block, context),
    )


def _wheel(block: Block, context: FileContext) -> Wheel:
    block.accept("width")
    suspension, steering = block.child("suspension"), block.child("steering limits")
    mesh, folders = block.find("mesh"), [context.visual_folder, block.origin.file.parent, Path()]
    return Wheel(
        body=block.optional("body", reference),
        mesh=locate_mesh(mesh, folders, "this wheel is not drawn") if mesh else None,
        offset=block["offset"].xyz(),
        down=block["down direction"].direction(),
        axle=block["axel direction"].direction(),
        radius=block["radius"].positive(),
        stiffness=suspension["stiffness"].non_negative(),
        damping=suspension["damping"].non_negative(),
        compression=suspension["compression"].non_negative(),
        rest_length=suspension["rest length"].non_negative(),
        friction=block["friction"].non_negative(),
        roll_influence=block.get("roll influence", Value.number, 0.0),
        is_front=block.get("front", Value.flag, False),
        steering_limits=(steering.get("low", Value.number, 0.0), steering.get("high", Value.number, 0.0)),
        max_engine_power=block.get("max engine power", Value.non_negative, 0.0),
        max_brake_power=block.get("max brake power", Value.non_negative, 0.0),
    )


def read_vehicle(block: Block, context: FileContext) -> VehicleSpec:
    return VehicleSpec(
        **read_common(block, context),
        chassis=reference(block["chassis"]),
        wheels=tuple(_wheel(item.block(), context) for item in block.each("wheels")),
    )
