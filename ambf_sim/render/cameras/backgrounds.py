"""A real camera's image, behind the scene."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ambf_client.picture import BACKGROUND_RULE, is_image
from ambf_sim.description.specs.scenery import CameraSpec
from ambf_sim.errors import CommandError
from ambf_sim.scene.render_scene import RenderNode

Pixels = NDArray[np.uint8]

_LEEWAY = 0.02  # of its width


def check_background(image: Pixels, camera: RenderNode, size: tuple[int, int] | None = None) -> None:
    """One of another shape would not line up with the scene. `size` is that of a picture that it may match too."""
    if not is_image(image):
        raise CommandError(BACKGROUND_RULE)
    spec, (height, width) = camera.spec, image.shape[:2]
    assert isinstance(spec, CameraSpec)
    if spec.labels:
        raise CommandError(f"{camera.name} draws label pictures, which can have no background.")
    sizes = dict.fromkeys((size or spec.image.resolution, spec.image.resolution))
    if all(abs(across * height / down - width) > max(_LEEWAY * width, 1) for across, down in sizes):
        own = " or ".join(f"{across} x {down}" for across, down in sizes) + " for both eyes" * bool(spec.stereo)
        raise CommandError(
            f"a background of {width} x {height} has another shape than the pictures of {camera.name}, which are "
            f"{own}. Give the camera a 'publish image resolution' of the image's shape."
        )


def _fitted(image: Pixels, size: tuple[int, int]) -> Image.Image:
    """As a camera's view does at another size, it keeps its height and its middle."""
    width = max(round(image.shape[1] * size[1] / image.shape[0]), 1)
    width = size[0] if abs(width - size[0]) <= max(_LEEWAY * width, 1) else width
    scaled, left = Image.fromarray(image).resize((width, size[1]), Image.Resampling.BILINEAR), (width - size[0]) // 2
    return scaled.crop((left, 0, left + size[0], size[1]))


def eyes_share(image: Pixels, spec: CameraSpec, eye: Any) -> Pixels:
    """A stereo camera's has both eyes side by side. The left stands in for the view from between them."""
    half = max(image.shape[1] // 2, 1)
    return image if not spec.stereo else image[:, -half:] if eye == "right" else image[:, :half]


def over(scene: Pixels, image: Pixels) -> Pixels:
    """`scene` is RGBA, and its colours have been multiplied by its opacity."""
    behind = np.asarray(_fitted(image, (scene.shape[1], scene.shape[0])))
    color, clear = np.empty_like(behind), 255 - scene[..., 3].astype(np.uint16)
    for channel in range(3):
        color[..., channel] = np.minimum(scene[..., channel] + (behind[..., channel] * clear + 127) // 255, 255)
    return color
