"""A camera's handle."""

from __future__ import annotations

from typing import Any

from .ambf_base_object import BaseObject
from .errors import CommandRefused
from .handle import finite
from .picture import BACKGROUND_RULE, Picture, is_image, serial_of

__all__ = ["Camera"]


class Camera(BaseObject):
    """Its pose is in the frame of its parent."""

    _kind = "Camera"
    object_type = "CAMERA"

    def capture(
        self,
        *,
        color: bool = True,
        depth: bool = True,
        segmentation: bool = True,
        size: tuple[int, int] | None = None,
        eye: str | None = None,
        effects: bool = True,
        normals: bool = False,
        disparity: bool = False,
        flow_from: Picture | None = None,
        background: Any = None,
    ) -> Picture:
        """Draw the world as it is now.

        `size` is width and height. A stereo `eye` is "left", "right" or "both". `effects` are shadows and smooth edges.
        `flow_from` is an earlier picture, whose pixels are followed into this one. `background` is an RGB image that
        shows in place of the sky.
        """
        if not (background is None or is_image(background)):
            raise CommandRefused(BACKGROUND_RULE)
        wanted = {
            "color": bool(color),
            "depth": bool(depth),
            "segmentation": bool(segmentation),
            "effects": bool(effects),
            "normals": bool(normals),
            "disparity": bool(disparity),
            "flow_from": serial_of(flow_from),
            "background": background,
        }
        sides = None if size is None else [int(side) for side in finite(size, 2, "a width and a height")]
        return self._transport.picture(
            self.binding, {**wanted, "size": sides, "eye": None if eye is None else str(eye)}
        )
