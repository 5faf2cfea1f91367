"""Where a picture is taken from, and through what lens."""

from __future__ import annotations

import math
import zlib
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ambf_client.projection import Projection
from ambf_sim.description.specs.lenses import HeadlightSpec, LensSpec
from ambf_sim.description.specs.scenery import CameraSpec, facing
from ambf_sim.poses import Array, Numbers, Pose, Z, invert, transform, vector

EYES = {"left": -0.5, "right": 0.5}
_TO_OPENGL = transform(np.array([[0.0, 1, 0], [0, 0, 1], [1, 0, 0]]))
_FRAMING_ANGLE = 0.55  # rad


@dataclass(frozen=True, eq=False)
class View:
    """`pose` has AMBF's camera axes, and `projection` OpenGL's."""

    pose: Array
    projection: Array
    size: tuple[int, int]
    lens: LensSpec | None = None
    headlight: tuple[HeadlightSpec, Pose] | None = None
    seed: int = 0  # of its noise
    smoke: float = 0.0  # as in its lens, which the ideal views behind that lack
    is_cut_out: bool = False  # whether its picture is clear where the sky would be

    def seeded(self, name: str, time: float) -> View:
        """So that a run repeats, and no two eyes share their noise."""
        return replace(
            self, seed=zlib.crc32(f"{name} {time:.6f}".encode() + self.projection.tobytes() + self.pose.tobytes())
        )

    @cached_property
    def mapping(self) -> Projection:
        if self.lens and not self.is_orthographic:
            return Projection.of(self.intrinsics, False, self.lens.model, self.lens.coefficients)
        return Projection.of(self.intrinsics, self.is_orthographic)

    @property
    def mask_radius(self) -> float:
        """In pixels, about the principal point."""
        return self.lens.mask * self.size[1] / 2 if self.lens and self.lens.mask else math.inf

    @cached_property
    def is_masked(self) -> NDArray[np.bool_]:
        """For each pixel."""
        (_, _, cx, cy, _), (width, height) = self.mapping.intrinsics, self.size
        squares = (np.arange(width) + 0.5 - cx) ** 2 + (np.arange(height)[:, None] + 0.5 - cy) ** 2
        return np.asarray(squares >= self.mask_radius**2)

    @cached_property
    def matrix(self) -> Array:
        """From the world to clip space."""
        return self.projection @ _TO_OPENGL @ invert(self.pose)

    @property
    def is_orthographic(self) -> bool:
        return bool(self.projection[3, 3])

    @property
    def far(self) -> float:
        scale, shift = self.projection[2, 2:]
        return float((shift - 1) / scale if self.is_orthographic else shift / min(scale + 1, -1e-9))

    @property
    def intrinsics(self) -> Array:
        """For x to the right and y down. An orthographic view has pixels per metre in place of focal lengths."""
        (fx, skew, x, flat_x), (_, fy, y, flat_y) = self.projection[:2]
        half_width, half_height = self.size[0] / 2, self.size[1] / 2
        across, down = (1 + flat_x, 1 - flat_y) if self.is_orthographic else (1 - x, 1 + y)
        rows = (fx, -skew + 0.0, across), (0, fy, down), (0, 0, 1)
        scaled: Array = np.array(rows) * ((half_width,), (half_height,), (1,))
        return scaled

    def point_at(self, x: float, y: float, depth: float) -> Array:
        """In the world, for a place in the picture."""
        right, down = np.nan_to_num(self.mapping.sight(x, y)) * (1 if self.is_orthographic else depth)
        point: Array = (self.pose @ (-depth, right, -down, 1))[:3]
        return point


def perspective(angle: float, aspect: float, near: float, far: float) -> Array:
    """`angle` is vertical."""
    focal, span = 1 / math.tan(angle / 2), near - far
    return np.array(
        [[focal / aspect, 0, 0, 0], [0, focal, 0, 0], [0, 0, (far + near) / span, 2 * far * near / span], [0, 0, -1, 0]]
    )


def _projection(spec: CameraSpec, aspect: float, zoom: float) -> Array:
    near, far = spec.clipping
    projection = perspective(spec.field_of_view, aspect, near, far)
    width, height = spec.window_resolution or spec.image.resolution
    given = spec.intrinsics
    if focal := given.get("fx") or given.get("f") or given.get("fy"):
        projection[0, :3] = 2 * focal / width, 2 * given.get("s", 0) / width, 1 - 2 * given.get("cx", width / 2) / width
        projection[1, 1:3] = 2 * (given.get("fy") or focal) / height, 2 * given.get("cy", height / 2) / height - 1
    elif spec.projection:
        projection = np.array(spec.projection)
    elif spec.orthographic_width:
        scale = 2 / (spec.orthographic_width * zoom)
        return transform(np.diag((scale, scale * aspect, 2 / (near - far))), (0, 0, (far + near) / (near - far)))
    else:
        return projection
    projection[0] *= width / height / aspect  # in a wider picture, pixels keep their shape
    return projection


def camera_view(
    spec: CameraSpec, pose: Array, size: tuple[int, int], eye: str | None = None, zoom: float = 1.0
) -> View:
    """The eyes look straight ahead, and their pictures coincide at the stereo `focal length` unless calibrated."""
    projection = _projection(spec, size[0] / size[1], zoom)
    headlight = (spec.headlight, Pose.of(pose)) if spec.headlight and np.isfinite(pose).all() else None
    if eye:
        offset = EYES[eye] * spec.stereo.get("eye separation", 0.0)
        pose = pose @ transform(None, (0, offset, 0))
        if (focal_length := spec.stereo.get("focal length")) and not (spec.lens and spec.lens.calibration):
            projection[0, 2] -= projection[0, 0] * offset / focal_length
    return View(pose, projection, size, spec.lens, headlight, smoke=spec.lens.smoke if spec.lens else 0.0)


def side_by_side(spec: CameraSpec, pose: Array, size: tuple[int, int], zoom: float = 1.0) -> list[View]:
    """A view for each of the camera's eyes, from left to right. Together they fill `size`."""
    eyes: list[str | None] = [*EYES] if spec.stereo else [None]
    return [camera_view(spec, pose, (max(size[0] // len(eyes), 1), size[1]), eye, zoom) for eye in eyes]


def direction(azimuth: float, elevation: float) -> Array:
    unit: Array = np.array((math.cos(azimuth), math.sin(azimuth), math.tan(elevation))) * math.cos(elevation)
    return unit


def looking_at(position: Numbers, target: Numbers) -> Array:
    return facing(vector(position), np.subtract(position, target), Z).matrix


def framing(
    points: Array, aspect: float, azimuth: float = 0.6, elevation: float = 0.4, angle: float | None = None
) -> tuple[Array, Array]:
    """A pose from which `free_view`, or a lens of this vertical `angle`, shows all these points; and its target."""
    backwards = direction(azimuth, elevation)
    axes = looking_at(backwards, (0, 0, 0))[:3, :3]
    seen = points @ axes
    centre = (seen.min(axis=0) + seen.max(axis=0)) / 2
    reach = np.abs(seen - centre)[:, 1:] / (math.tan((angle or _FRAMING_ANGLE) / 2) * np.array((aspect, 1)) * 0.88)
    distance = max(float((reach.max(axis=1) + seen[:, 0] - centre[0]).max()), 1e-4)
    return transform(axes, axes @ centre + distance * backwards), axes @ centre


def free_view(pose: Array, distance: float, size: tuple[int, int]) -> View:
    """For something that is about `distance` away."""
    return View(pose, perspective(_FRAMING_ANGLE, size[0] / size[1], distance / 50, distance * 200), size)
