"""What a camera saw."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Mapping

import numpy as np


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

    @property
    def points(self) -> Any:
        """Height x width x 3, float32: each pixel's point in the camera's frame, so x is minus its depth."""
        if self.depth is None:
            return None
        (fx, skew, cx), (_, fy, cy), _ = self.intrinsics.tolist()
        down = (np.arange(self.depth.shape[0], dtype=np.float32)[:, None] + 0.5 - cy) / fy
        right = (np.arange(self.depth.shape[1], dtype=np.float32) + 0.5 - cx - skew * down) / fx
        scale = np.ones_like(self.depth) if self.is_orthographic else self.depth
        return np.stack((-self.depth, right * scale, -down * scale), axis=-1)

    def __repr__(self) -> str:
        held = [name for name in ("color", "depth", "segmentation") if getattr(self, name) is not None]
        return f"<Picture at {self.sim_time:.3f} s: {', '.join(held)}>"
