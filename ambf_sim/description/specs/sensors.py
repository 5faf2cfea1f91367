"""Sensors."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

from ambf_sim.description.adf.fields import Block, Value
from ambf_sim.description.extensions import read_type
from ambf_sim.description.specs.common import FileContext, Reference, read_common, reference
from ambf_sim.description.specs.scenery import MountedSpec
from ambf_sim.description.specs.shapes import MeshFile, locate_mesh
from ambf_sim.poses import ZERO, Pose, Vector
from ambf_sim.registry import SENSORS

MAX_RAYS = 65_536  # in a world
DEFAULT_MARK_SIZE = 0.02  # m


class Ray(NamedTuple):
    offset: Vector
    direction: Vector


class RayFan(NamedTuple):
    resolution: int
    horizontal_angle: float
    vertical_angle: float
    start_offset: float


class Noise(NamedTuple):
    """Standard deviations for the two halves of a reading. Without a seed, the sensor's name gives one."""

    linear: float = 0.0
    angular: float = 0.0
    seed: int | None = None


@dataclass(frozen=True, kw_only=True)
class Resistance:
    stiffness: float
    static_friction: float
    friction_damping: float
    dynamic_friction: float
    is_variable: bool
    slip_distance: float


@dataclass(frozen=True, kw_only=True, eq=False)
class SensorSpec(MountedSpec):
    kind: ClassVar[str] = "sensor"

    type: str
    visible: bool
    visible_size: float


@dataclass(frozen=True, kw_only=True, eq=False)
class RaySensorSpec(SensorSpec):
    """`rays` is a list, a fan, or a mesh with one ray for each triangle."""

    range: float
    rays: tuple[Ray, ...] | RayFan | MeshFile
    resistance: Resistance


@dataclass(frozen=True, kw_only=True, eq=False)
class ContactSensorSpec(SensorSpec):
    distance_threshold: float
    reports_details: bool


@dataclass(frozen=True, kw_only=True, eq=False)
class ImuSpec(SensorSpec):
    noise: Noise


@dataclass(frozen=True, kw_only=True, eq=False)
class ForceTorqueSpec(SensorSpec):
    """It is on the joint's child. Unless it `is_placed`, it lies at the pivot."""

    joint: Reference
    is_placed: bool
    noise: Noise


@dataclass(frozen=True, kw_only=True, eq=False)
class CustomSensorSpec(SensorSpec):
    settings: Mapping[str, Any]


def _fan(block: Block) -> RayFan:
    resolution, most = block["resolution"].integer(), int(MAX_RAYS**0.5)
    if not 2 <= resolution <= most:
        raise block["resolution"].error(f"must be from 2 to {most}, as the sensor gets its square in rays.")
    angles = block["horizontal angle"].number(), block["vertical angle"].number()
    return RayFan(resolution, *angles, block.get("start offset", Value.number, 0.0))


def _ray_direction(value: Value) -> Vector:
    value.direction()  # refuses zero; but its length stretches the ray
    return value.xyz()


def _rays(block: Block, context: FileContext) -> tuple[Ray, ...] | RayFan | MeshFile:
    array, mesh, fan = block.each("array"), block.find("mesh"), block.optional("parametric", Value.block)
    direction = block.optional("direction", _ray_direction)
    if array:
        items = [item.block() for item in array]
        return tuple(Ray(item.get("offset", Value.xyz, ZERO), _ray_direction(item["direction"])) for item in items)
    if mesh:
        folders = [context.visual_folder, context.collision_folder, block.origin.file.parent]
        path = locate_mesh(mesh, folders, "this sensor has no rays")
        return MeshFile(path=path, origin=mesh.origin) if path else ()
    if fan:
        return _fan(fan)
    if not direction:
        block.warn("has no rays, so it senses nothing. Give it 'array', 'mesh', 'parametric' or 'direction'.")
    return (Ray(ZERO, direction),) if direction else ()


def _pose_or_point(value: Value) -> Pose:
    """Early files give a sensor's location as a bare point."""
    return Pose(value.xyz()) if "x" in value.block() else value.pose()


def _noise(block: Block, *keys: str) -> Noise:
    noise = block.child("noise")
    seed = noise.optional("seed", Value.integer)
    if seed is not None and seed < 0:
        raise noise["seed"].error("must be 0 or more.")
    linear, angular = (noise.get(key, Value.non_negative, 0.0) for key in keys)
    return Noise(linear, angular, seed)


def _ray_sensor(block: Block, context: FileContext, common: dict[str, Any]) -> SensorSpec:
    block.accept("contact damping", "variable")
    friction = block.child("friction")
    return RaySensorSpec(
        **common,
        parent=reference(block["parent"]),
        range=block.get("range", Value.non_negative, 0.5),
        rays=_rays(block, context),
        resistance=Resistance(
            stiffness=block.get("contact stiffness", Value.number, 0.0),
            static_friction=friction.get("static", Value.non_negative, 0.0),
            friction_damping=friction.get("damping", Value.non_negative, 0.1),
            dynamic_friction=friction.get("dynamic", Value.non_negative, 0.0),
            is_variable=friction.get("variable", Value.flag, False),
            slip_distance=block.get("contact area", Value.non_negative, 0.1),
        ),
    )


def _contact_sensor(block: Block, context: FileContext, common: dict[str, Any]) -> SensorSpec:
    block.accept("range")
    return ContactSensorSpec(
        **common,
        parent=reference(block["parent"]),
        distance_threshold=block.get("distance threshold", Value.number, 0.0),
        reports_details=block.get("process contact details", Value.flag, True),
    )


def _imu(block: Block, context: FileContext, common: dict[str, Any]) -> SensorSpec:
    noise = _noise(block, "acceleration", "angular velocity")
    return ImuSpec(**common, parent=reference(block["parent"]), noise=noise)


def _force_torque(block: Block, context: FileContext, common: dict[str, Any]) -> SensorSpec:
    return ForceTorqueSpec(
        **common,
        parent=None,
        joint=reference(block["joint"]),
        is_placed=block.find("location") is not None,
        noise=_noise(block, "force", "torque"),
    )


_READERS: dict[str, Callable[[Block, FileContext, dict[str, Any]], SensorSpec]] = {
    "proximity": _ray_sensor,
    "resistance": _ray_sensor,
    "contact": _contact_sensor,
    "force torque": _force_torque,
    "imu": _imu,
}
_TYPES = {name: name for name in _READERS} | dict.fromkeys(("forcetorque", "force_torque"), "force torque")


def read_sensor(block: Block, context: FileContext) -> SensorSpec:
    block.accept("transparency", "collision group")
    kind, settings = read_type(block, _TYPES, SENSORS)
    common: dict[str, Any] = read_common(block, context) | {
        "type": _TYPES.get(kind, kind),
        "location": block.get("location", _pose_or_point, Pose()),
        "visible": block.get("visible", Value.flag, False),
        "visible_size": block.get("visible size", Value.number, DEFAULT_MARK_SIZE),
    }
    if settings is not None:
        return CustomSensorSpec(**common, parent=reference(block["parent"]), settings=settings)
    return _READERS[common["type"]](block, context, common)
