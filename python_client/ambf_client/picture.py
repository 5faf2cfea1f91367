"""What a camera saw."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Mapping, Sequence

import numpy as np

from .projection import Projection

_IMAGES = ("color", "depth", "segmentation", "normals", "disparity", "flow")


@dataclass(frozen=True, eq=False, repr=False)
class Picture:
    """Images are numpy arrays with the top row first, or None where they were not asked for.

    Attributes:
        color: Height x width x 3, uint8 RGB.
        depth: Float32, in m along the view. The background lies at the far clipping plane.
        segmentation: Int32: a key of `names`, or 0 for the background.
        intrinsics: 3 x 3. The pixel in row v and column u has its centre at (u + 0.5, v + 0.5).
        pose: 4 x 4: the camera's frame in the world. It looks along its -x, with y to the right and z up.
        stamp: When the state that was drawn was read, in seconds of Unix time.
        distortion_model, distortion: As in ROS's CameraInfo.
        normals: Height x width x 3, float32, in the camera's frame and on its side of each surface.
        disparity: Float32: how many pixels farther right each point is in the left eye than in the right.
        flow: For each pixel of the earlier picture, how many pixels right and down its point has moved since.
        flow_visible: For each pixel of that picture, whether its point is seen in this one.
        labels: By each key of `names`, its place in `class_names` and in `part_names`.
        serial: Tells it from every other picture.
    """

    color: Any
    depth: Any
    segmentation: Any
    names: Mapping[int, str]
    intrinsics: Any
    is_orthographic: bool
    pose: Any
    sim_time: float
    stamp: float
    distortion_model: str = "plumb_bob"
    distortion: Any = field(default_factory=lambda: np.zeros(5))
    normals: Any = None
    disparity: Any = None
    flow: Any = None
    flow_visible: Any = None
    labels: Mapping[int, Sequence[int]] = field(default_factory=dict)
    class_names: Sequence[str] = ()
    part_names: Sequence[str] = ()
    serial: str = ""

    @property
    def _projection(self) -> Projection:
        coefficients = tuple(self.distortion.tolist())
        return Projection.of(self.intrinsics, self.is_orthographic, self.distortion_model, coefficients)

    @property
    def opencv_intrinsics(self) -> Any:
        """For OpenCV and ROS, in which pixels' centres are at whole numbers."""
        return self.intrinsics - np.array(((0, 0, 0.5), (0, 0, 0.5), (0, 0, 0)))

    @property
    def points(self) -> Any:
        """Height x width x 3, float32: each pixel's point in the camera's frame, so x is minus its depth."""
        return None if self.depth is None else self._projection.points(self.depth)

    def project(self, points: Any) -> Any:
        """Rows of u and v for points in the world, through the lens. They are NaN for one that it cannot show."""
        return self._projection.pixels((np.asarray(points, float) - self.pose[:3, 3]) @ self.pose[:3, :3])

    def _labelled(self, which: int) -> Any:
        if self.segmentation is None:
            return None
        table = np.zeros(max(self.labels, default=0) + 1, np.uint16)
        table[list(self.labels)] = [each[which] for each in self.labels.values()]
        return table[self.segmentation]

    @property
    def classes(self) -> Any:
        """Uint16: each pixel's place in `class_names`."""
        return self._labelled(0)

    @property
    def parts(self) -> Any:
        """Uint16: each pixel's place in `part_names`."""
        return self._labelled(1)

    def __repr__(self) -> str:
        held = [name for name in _IMAGES if getattr(self, name) is not None]
        return f"<Picture at {self.sim_time:.3f} s: {', '.join(held)}>"


BACKGROUND_RULE = "a background must be an array of uint8, of height x width x 3, with sides from 1 to 8192."


def is_image(image: Any) -> bool:
    is_rgb = isinstance(image, np.ndarray) and image.dtype == np.uint8 and image.shape[2:] == (3,)
    return bool(is_rgb and 1 <= min(image.shape[:2]) <= max(image.shape[:2]) <= 8192)


def serial_of(earlier: Picture | None) -> str | None:
    """Anything but a picture has an empty one, which the process that draws refuses."""
    return None if earlier is None else earlier.serial if isinstance(earlier, Picture) else ""
