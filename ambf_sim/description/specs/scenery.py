"""What only matters to pictures: cameras, lights, volumes and point clouds."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import ClassVar, NamedTuple

import numpy as np

from ambf_sim.description.adf.fields import Block, Value
from ambf_sim.description.paths import existing_spelling, moved_file
from ambf_sim.description.sources import keep, resolved
from ambf_sim.description.specs.backgrounds import is_overlay_plugin, read_background_topic
from ambf_sim.description.specs.common import FileContext, ObjectSpec, Reference, read_common, reference
from ambf_sim.description.specs.label_shaders import Labels, UnknownShader, labels_of
from ambf_sim.description.specs.lenses import (
    HeadlightSpec,
    LensSpec,
    is_distortion_plugin,
    picture_side,
    read_headlight,
    read_lens,
)
from ambf_sim.description.specs.shapes import Material, read_material
from ambf_sim.description.text import read_text
from ambf_sim.errors import DescriptionError, quote
from ambf_sim.poses import ZERO, Numbers, Pose, Vector, X, Y, Z, cross, transform


@dataclass(frozen=True, kw_only=True, eq=False)
class MountedSpec(ObjectSpec):
    """An object whose `location` is in the frame of its parent, or of the world."""

    parent: Reference | None
    location: Pose


class Stream(NamedTuple):
    is_published: bool
    interval: int
    resolution: tuple[int, int]


@dataclass(frozen=True, kw_only=True, eq=False)
class CameraSpec(MountedSpec):
    """A camera looks along its -x, with y to the right and z up.

    Attributes:
        labels: What its `preprocessing shaders` draw in place of the shaded picture.
        color_refusal: Why it has no colour picture, where its shaders ask for something else.
    """

    kind: ClassVar[str] = "camera"

    target: Vector
    clipping: tuple[float, float]
    field_of_view: float
    orthographic_width: float | None
    stereo: Mapping[str, float]
    visible: bool
    monitor: int
    window_resolution: tuple[int, int] | None
    image: Stream
    depth: Stream
    depth_noise: Mapping[str, float]
    intrinsics: Mapping[str, float]
    projection: tuple[tuple[float, ...], ...]
    mouse_multipliers: Mapping[str, float]
    controlling_devices: tuple[str, ...]
    labels: Labels | None
    color_refusal: str
    publishes_labels: bool = False
    is_inset: bool = False
    lens: LensSpec | None = None
    headlight: HeadlightSpec | None = None
    background_topic: str = ""


@dataclass(frozen=True, kw_only=True, eq=False)
class LightSpec(MountedSpec):
    """A spot light that shines along its +x."""

    kind: ClassVar[str] = "light"

    cutoff_angle: float
    spot_exponent: float
    shadow_quality: int
    attenuation: Mapping[str, float]


@dataclass(frozen=True, kw_only=True, eq=False)
class VolumeSpec(MountedSpec):
    kind: ClassVar[str] = "volume"

    image_folder: Path
    image_prefix: str
    image_format: str
    image_count: int
    size: Vector
    iso_surface: float
    optical_density: float
    color_table: Path | None
    material: Material | None

    def slices(self) -> dict[int, Path]:
        """The pictures that are in the folder now, by their numbers and in order."""
        pattern = re.compile(rf"{re.escape(self.image_prefix)}(\d+)\.{re.escape(self.image_format)}", re.IGNORECASE)
        paths = sorted(self.image_folder.glob("*"))
        numbered = {int(match[1]): path for path in paths if (match := pattern.fullmatch(path.name))}
        return {number: numbered[number] for number in sorted(numbered) if number <= self.image_count}


@dataclass(frozen=True, kw_only=True, eq=False)
class PointCloudSpec(MountedSpec):
    kind: ClassVar[str] = "point cloud"

    point_size: float
    material: Material | None


def facing(position: Vector, forward: Numbers, up: Vector) -> Pose:
    """The frame at `position` whose x is along `forward`, and whose z is as near to `up` as that allows."""
    x = np.array(forward if any(forward) else X, dtype=float)
    x /= np.linalg.norm(x)
    y = next(side for side in (cross(guess, x) for guess in (up, Z, Y)) if np.linalg.norm(side) > 1e-9)
    y /= np.linalg.norm(y)
    return Pose.of(transform(np.column_stack((x, y, cross(x, y))), position))


def _numbers(block: Block, *keys: str) -> dict[str, float]:
    return {key: value.number() for key in keys if (value := block.find(key))}


def _resolution(value: Value) -> tuple[int, int]:
    return picture_side(value.block()["width"]), picture_side(value.block()["height"])


def _clipping(block: Block) -> tuple[float, float]:
    keys = block.child("clipping plane")
    near, far = keys.get("near", Value.number, 0.1), keys.get("far", Value.number, 10.0)
    if 0 < near < far:
        return near, far
    far = far if far > 0 else 10.0
    block["clipping plane"].warn(f"'near' must be above 0 and below 'far', so they are {far / 1000:g} and {far:g}.")
    return far / 1000, far


def _view_angle(value: Value) -> float:
    if 0 < value.number() < math.pi:
        return value.number()
    value.warn("must be between 0 and pi, in radians, so 0.7 is used.")
    return 0.7


def _projection(value: Value) -> tuple[tuple[float, ...], ...]:
    rows = tuple(tuple(cell.number() for cell in row.items()) for row in value.items())
    if [len(row) for row in rows] != [4] * 4 or not (np.linalg.det(rows) and rows[0][0] and rows[1][1] and rows[2][2]):
        raise value.error("must be four rows of four numbers, as OpenGL's projections are.")
    return rows


def _stream(block: Block, what: str, interval: int, resolution: tuple[int, int]) -> Stream:
    return Stream(
        block.get(f"publish {what}", Value.flag, False),
        block.get(f"publish {what} interval", Value.integer, interval),
        block.get(f"publish {what} resolution", _resolution, resolution),
    )


def _shader_source(keys: Block, stage: str) -> str:
    path = keys[stage].path(keys.optional("path", Value.path))
    # The Surgical Robotics Challenge's worlds count one '..' too many.
    file = keys.origin.file
    found = resolved(file, ("shader", path), lambda: existing_spelling(path) or moved_file(path, file.parent))
    return read_text(found or path)


def _labels(block: Block) -> tuple[Labels | None, str]:
    """Or else why the camera has no colour picture: a shaded one would pass for labels, and spoil a data set."""
    if not (value := block.find("preprocessing shaders")):
        return None, ""
    keys = value.block()
    keys.accept("path", "vertex", "fragment")
    try:
        return labels_of(_shader_source(keys, "vertex"), _shader_source(keys, "fragment")), ""
    except UnknownShader as error:
        reason = f"its shader is not one that draws each material's flat colour: {error}."
    except DescriptionError as error:
        reason = f"its shader cannot be read. {error}"
    value.warn(f"the camera {quote(block.get('name', Value.text, block.origin.owner))} gives no picture, as {reason}")
    return None, reason


def read_camera(block: Block, context: FileContext) -> CameraSpec:
    block.accept("multipass")
    block.child("stereo").accept("mode")
    common = read_common(block, context, "depth compute shaders")
    extras, stereo = common["extras"], _numbers(block.child("stereo"), "eye separation", "focal length")
    lens = read_lens(block, extras.plugins)
    others = tuple(each for each in extras.plugins if not (is_distortion_plugin(each) or is_overlay_plugin(each)))
    common["extras"] = replace(extras, plugins=others)
    calibration = lens and lens.calibration
    usual = (calibration.size[0] * (2 if stereo else 1), calibration.size[1]) if calibration else (640, 480)
    position = block.get("location", Value.xyz, ZERO)
    target = block.get("look at", Value.xyz, ZERO)
    window = block.optional("window resolution", _resolution)
    image = _stream(block, "image", 1, window or usual)
    intrinsics = _numbers(block.child("camera intrinsics"), "f", "fx", "fy", "cx", "cy", "s")
    labels, color_refusal = _labels(block)
    return CameraSpec(
        **common,
        parent=block.optional("parent", reference),
        location=facing(position, np.subtract(position, target), block.get("up", Value.xyz, Z)),
        target=target,
        clipping=_clipping(block),
        field_of_view=block.get("field view angle", _view_angle, 0.7),
        orthographic_width=block.optional("orthographic view width", Value.number),
        stereo=stereo,
        visible=block.get("visible", Value.flag, True),
        monitor=block.get("monitor", Value.integer, 0),
        window_resolution=window,
        image=image._replace(is_published=False) if color_refusal else image,
        depth=_stream(block, "depth", 10, image.resolution),
        depth_noise=_numbers(block.child("publish depth noise"), "mean", "std dev", "std_dev", "bias"),
        intrinsics=calibration.intrinsics_at(*(window or image.resolution)) if calibration else intrinsics,
        projection=block.get("projection matrix", _projection, ()),
        mouse_multipliers=_numbers(block.child("mouse control multipliers"), "pan", "rotate", "scroll", "arcball"),
        controlling_devices=tuple(item.text() for item in block.each("controlling devices")),
        labels=labels,
        color_refusal=color_refusal,
        publishes_labels=block.get("publish labels", Value.flag, False),
        is_inset=block.get("inset", Value.flag, False),
        lens=lens,
        headlight=read_headlight(block),
        background_topic=read_background_topic(block, extras.plugins),
    )


def read_light(block: Block, context: FileContext) -> LightSpec:
    block.accept("color", "energy", "type", "visible")
    return LightSpec(
        **read_common(block, context),
        parent=block.optional("parent", reference),
        location=facing(block.get("location", Value.xyz, ZERO), block.get("direction", Value.xyz, ZERO), Z),
        cutoff_angle=block.get("cutoff angle", Value.number, 0.7),
        spot_exponent=block.get("spot exponent", Value.number, 0.7),
        shadow_quality=block.get("shadow quality", Value.integer, 0),
        attenuation=_numbers(block.child("attenuation"), "constant", "linear", "quadratic"),
    )


def read_volume(block: Block, context: FileContext) -> VolumeSpec:
    images, scale = block.child("images"), block.get("scale", Value.positive, 1.0)
    block.optional("quality", Value.number)  # a ray's strides follow the surface, so there is nothing to set
    x, y, z = block.get("dimensions", Value.xyz, (1.0, 1.0, 1.0))
    volume = VolumeSpec(
        **read_common(block, context),
        parent=block.optional("parent", reference),
        location=block.get("location", Value.pose, Pose()),
        image_folder=images.get("path", Value.folder, block.origin.file.parent).absolute(),
        image_prefix=images.get("prefix", Value.text, ""),
        image_format=images.get("format", Value.text, "png"),
        image_count=images.get("count", Value.integer, 0),
        size=(x * scale, y * scale, z * scale),
        iso_surface=block.get("iso-surface value", Value.number, 0.5),
        optical_density=block.get("optical density", Value.number, 1.0),
        color_table=block.optional("color lut", Value.file),
        material=read_material(block, context),
    )
    for path in volume.slices().values():
        keep(path)
    return volume


def read_point_cloud(block: Block, context: FileContext) -> PointCloudSpec:
    return PointCloudSpec(
        **read_common(block, context),
        parent=block.optional("parent", reference),
        location=block.get("location", Value.pose, Pose()),
        point_size=block.get("point size", Value.number, 10.0),
        material=read_material(block, context),
    )
